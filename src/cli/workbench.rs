//! `reask` and `reask demo`.

use super::args::{Cli, DemoArgs};
use super::{Exit, console};
use crate::error::{Result, bail};
use crate::gallery;
use crate::report::diagnostics;

pub async fn open(_: Cli) -> Result<Exit> {
    bail!("give a command; `reask --help` lists them")
}

pub async fn demo(args: DemoArgs) -> Result<Exit> {
    let entry = gallery::entry(args.name.as_deref().unwrap_or(gallery::WELCOME))?;
    console::print_text(&diagnostics::run(&entry.play()?.run)).map(|()| Exit::Success)
}
