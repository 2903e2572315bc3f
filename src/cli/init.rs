//! `reask init`.

use super::args::InitArgs;
use super::{Exit, console};
use crate::error::Result;
use crate::files::init::{self, Start};
use crate::provider::api::EXAMPLE_MODEL;
use crate::wording::tr;

pub fn init(args: InitArgs) -> Result<Exit> {
    let start = match (args.schema, args.example) {
        (Some(schema), _) => Start::Schema(schema),
        (None, Some(example)) => Start::Example(example),
        (None, None) => Start::Nothing,
    };
    init::create(&args.dir, &start, EXAMPLE_MODEL)?;
    console::tell(&tr!(
        "Wrote task.toml, schema.json and cases.jsonl. Open them with `reask {dir}`\n",
        dir = args.dir.display()
    ));
    Ok(Exit::Success)
}
