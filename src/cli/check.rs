//! `reask check`.

use super::args::CheckArgs;
use super::{Exit, console, setup};
use crate::error::{Error, Result, bail};
use crate::files::{self, stdin_path, task_file::TaskFile};
use crate::repair::{Attempt, Job, Run};
use crate::report::diagnostics;
use crate::task::TaskSpec;
use crate::task::config::Config;
use crate::validator;
use crate::wording::tr;
use std::io::IsTerminal;
use std::path::Path;

/// Returns the run too, once it is printed.
pub fn check(args: &CheckArgs) -> Result<(Exit, Run)> {
    let file = match &args.schema {
        Some(schema) => TaskFile::of_schema(schema)?,
        None => TaskFile::open(args.task.as_deref().unwrap_or_default())?,
    };
    let place = |error: Error| file.place(&error);
    let task = file.task(&validator_config(args)?).map_err(place)?;
    let job = Job::new(task).map_err(place)?;
    setup::warn_of_unchecked(&file, &job);
    let path = reply_path(args)?;
    let given = setup::case(&file, &args.input)?;
    let has_input = given.is_some();
    let mut case = given.unwrap_or_default();
    case.vars.extend(setup::vars(&args.vars)?);

    let reply = files::read_text(path)?;
    let checked = if args.no_cleanup {
        job.check_without_cleanup(case, reply)
    } else {
        job.check(case, reply)
    };
    let mut run = checked.map_err(place)?;
    if job.task.validator.is_some()
        && let Some(exit) = validator::blocking(validate(&job, &mut run))?
    {
        return Ok((exit, run));
    }

    for attempt in &run.attempts {
        let has_findings = !attempt.issues.is_empty() || !attempt.warnings.is_empty();
        if has_findings || !attempt.cleanups.is_empty() {
            console::report(diagnostics::attempt(attempt, &shown_name(path)));
        }
        if !has_input && broke_rule_on_input(attempt, &job.task) {
            console::note(tr!(
                "a rule reads the input, and none was given; pass --input or --input-file"
            ));
        }
    }
    if args.json {
        console::print_json(&run)?;
    } else if let Some(value) = &run.value {
        console::print_json(value)?;
    }
    let exit = match run.value {
        Some(_) => Exit::Success,
        None => Exit::NoValidValue,
    };
    Ok((exit, run))
}

/// Of the user's config, only what names a validator bears on a check.
fn validator_config(args: &CheckArgs) -> Result<Config> {
    let mut config = args.validator.lay_over(Config::default());
    let is_bare_schema = args.schema.is_some() && config.validator.is_none();
    if !is_bare_schema {
        let own = setup::config()?;
        config.validators = own.validators;
        config.validator_seconds = config.validator_seconds.or(own.validator_seconds);
    }
    Ok(config)
}

/// Returns an exit code if Ctrl+C cut it short.
async fn validate(job: &Job, run: &mut Run) -> Result<Option<Exit>> {
    tokio::select! {
        biased;
        () = console::interrupted() => Ok(Some(Exit::Interrupted)),
        result = validator::finish_check(job, run) => result.map(|()| None),
    }
}

fn reply_path(args: &CheckArgs) -> Result<&Path> {
    let path = args.file.as_deref().unwrap_or(stdin_path());
    let stdin_holds_input = args.input.input_file.as_deref() == Some(stdin_path());
    let nothing_is_piped = args.file.is_none() && std::io::stdin().is_terminal();
    if path == stdin_path() && (stdin_holds_input || nothing_is_piped) {
        bail!("there is no reply to check; name its file, or pipe it in");
    }
    Ok(path)
}

fn shown_name(path: &Path) -> String {
    if path == stdin_path() {
        return "<stdin>".into();
    }
    path.display().to_string()
}

/// A guess from the rule's text, which is enough for a hint.
fn broke_rule_on_input(attempt: &Attempt, task: &TaskSpec) -> bool {
    attempt
        .issues
        .iter()
        .filter_map(|issue| task.rules.get(issue.rule?))
        .any(|rule| rule.check.contains("input"))
}
