//! `reask export`.

use super::args::{ChoiceArgs, Common, InputArgs, one_of};
use super::{Exit, console, setup};
use crate::error::{Error, Result, bail};
use crate::export::{self, Target};
use crate::files::task_file::TaskFile;
use crate::repair::Loop;
use crate::task::Case;
use crate::wording::tr;
use clap::Args;

#[derive(Debug, Args)]
#[command(after_help = tr!("Example:\n  reask export my-task --format python > extract.py"))]
pub struct ExportArgs {
    /// A .toml file, a folder that holds task.toml, or a sample's name
    task: String,
    /// json and curl give the first request; python and typescript, a program that retries
    #[arg(long, value_parser = one_of::<Target>(), default_value = "json")]
    format: Target,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    common: Common,
}

pub async fn export(args: ExportArgs) -> Result<Exit> {
    let config = args.common.validator.lay_over(setup::config()?);
    let file = setup::open(&args.task, &args.choice)?;
    let job = setup::job(&file, &config, &args.choice, &args.common)?;
    let connector = setup::connector(config, &args.common, "");
    let mut case = match setup::case(&file, &args.input)? {
        Some(case) => case,
        None => unnamed_case(&file, &args)?,
    };
    case.vars.extend(setup::vars(&args.common.vars)?);
    case.add_attachments(&setup::attachments(&args.common)?);

    let place = |error: Error| file.place(&error);
    let state = Loop::new(job, case).map_err(place)?;
    let text = export::render(args.format, &state, &connector).map_err(place)?;
    for warning in connector.request_warnings(&state.job.task, &state.job.checker.schema.value) {
        console::warning(warning);
    }
    console::print(&text)?;
    Ok(Exit::Success)
}

/// The input when no flag names one.
fn unnamed_case(file: &TaskFile, args: &ExportArgs) -> Result<Case> {
    // As for `run`, an attachment may be the whole input.
    if !args.common.attach.is_empty() {
        return Ok(Case::default());
    }
    if let Some(case) = file.cases(encoding_rs::UTF_8)?.next().transpose()? {
        let id = &case.id;
        console::note(tr!(
            "no input was given, so this is for the task's first case, `{id}`",
            id
        ));
        return Ok(case);
    }
    match args.format {
        // A program takes its own.
        Target::Python | Target::TypeScript => Ok(Case::default()),
        Target::Json | Target::Curl => {
            bail!(
                "there is no input, and the task has no case; pass --input TEXT or --input-file \
                 FILE"
            )
        }
    }
}
