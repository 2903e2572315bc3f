//! `reask run` and `reask check`.

use super::args::{CheckArgs, RunArgs};
use super::{Exit, console, setup};
use crate::error::{Error, Result, bail};
use crate::files::{self, task_file::TaskFile};
use crate::history::Recorder;
use crate::provider::Progress;
use crate::repair::{Job, Loop, Outcome, Run};
use crate::report::diagnostics;
use crate::runner::{self, Moment};
use crate::task::Case;
use crate::task::config::Config;
use std::io::IsTerminal;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

pub async fn run(args: RunArgs) -> Result<Exit> {
    let (config, file) = (setup::config()?, TaskFile::open(&args.task)?);
    let job = setup::job(&file, &config, &args.choice, &args.common)?;
    let mut recorder = Recorder::new(&config, args.common.no_history);
    let provider = setup::connector(config, &args.common, "").connect(&job.task.settings)?;
    let mut case = match setup::case(&file, &args.input)?.or(provider.recording().map(Run::case)) {
        Some(case) => case,
        None if std::io::stdin().is_terminal() || job.task.settings.model.starts_with("paste") => {
            bail!("there is no input; pass --input TEXT, --input-file FILE or --case ID")
        }
        None => Case::of(&files::read_text(Path::new("-"))?),
    };
    console::tell(if case.input.is_empty() && case.id.is_empty() {
        "note: the input is empty\n"
    } else {
        ""
    });
    case.vars.extend(setup::vars(&args.common.vars)?);
    let mut state = Loop::new(job, case).map_err(|error| file.place(&error))?;

    let has_told = AtomicBool::new(false);
    let notify = |progress: Progress<'_>| match progress {
        Progress::Sent(attempt)
            if !attempt.relaxed.is_empty() && !has_told.swap(true, Ordering::Relaxed) =>
        {
            console::tell(&format!(
                "note: the schema was relaxed for strict mode; replies are checked against the original\n  {}\n",
                attempt.relaxed.join("\n  ")
            ));
        }
        progress => console::show(progress, args.common.yes),
    };
    let report = |moment: Moment, state: &Loop| {
        let done = state.run.attempts.len();
        let last = state.run.attempts.last();
        match moment {
            Moment::AfterVerdict => {
                if let Some(last) = last {
                    console::tell(&diagnostics::attempt(last, &format!("attempt {done}")))
                }
            }
            Moment::BeforeCall => {
                console::tell(&last.map(diagnostics::feedback).unwrap_or_default());
                console::status(&format!(
                    "attempt {}: asking {}",
                    done + 1,
                    state.settings.model
                ));
            }
        }
    };
    let result = runner::run(
        &mut state,
        &provider,
        &notify,
        report,
        console::interrupted(),
    )
    .await;
    let mut run = state.run;
    if let Err(error) = &result {
        // The reply was paid for, so it is shown even though it could not be judged.
        console::tell(
            &run.unfinished
                .iter()
                .filter(|call| !call.raw.is_empty())
                .map(|call| format!("note: the reply was:\n{}\n", call.raw))
                .collect::<String>(),
        );
        return Err(file.place(error));
    }
    if let Err(error) = recorder.store(&mut run) {
        console::tell(&format!("warning: {error}\n"));
    }
    console::tell(&diagnostics::ending(&run));
    finish(&run, args.json)
}

fn finish(run: &Run, as_json: bool) -> Result<Exit> {
    if let Some(id) = run.review {
        console::tell(&format!(
            "note: sent to review; see `reask review show {id}`\n"
        ));
    }
    let (printed, exit) = match (run.outcome, &run.default) {
        (Outcome::Valid, _) if !run.needs_review() => (run.value.as_ref(), Exit::Success),
        (Outcome::ProviderError, _) => (None, Exit::Provider),
        (Outcome::Cancelled, _) => (None, Exit::Interrupted),
        (_, Some(default)) => {
            console::tell("warning: this is the task's default, not the model's answer\n");
            (Some(default), Exit::DefaultPrinted)
        }
        _ => (None, Exit::NoValidValue),
    };
    if as_json {
        console::print_json(run)?
    } else {
        printed.map_or(Ok(()), console::print_json)?
    }
    Ok(exit)
}

pub fn check(args: &CheckArgs) -> Result<Exit> {
    let file = match &args.schema {
        Some(schema) => TaskFile::of_schema(schema)?,
        None => TaskFile::open(args.task.as_deref().unwrap_or_default())?,
    };
    let place = |error: Error| file.place(&error);
    let job = file
        .task(&Config::default())
        .and_then(Job::new)
        .map_err(place)?;
    let path = args.file.as_deref().unwrap_or(Path::new("-"));
    let is_stdin = path == Path::new("-");
    if is_stdin
        && (args.input.input_file.as_deref() == Some(path)
            || (args.file.is_none() && std::io::stdin().is_terminal()))
    {
        bail!("there is no reply to check; name its file, or pipe it in");
    }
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
    let run = checked.map_err(place)?;
    for attempt in run
        .attempts
        .iter()
        .filter(|attempt| !attempt.issues.is_empty() || !attempt.cleanups.is_empty())
    {
        console::tell(&diagnostics::attempt(
            attempt,
            &if is_stdin {
                "<stdin>".into()
            } else {
                path.display().to_string()
            },
        ));
        if !has_input
            && attempt
                .issues
                .iter()
                .filter_map(|issue| job.task.rules.get(issue.rule?))
                .any(|rule| rule.check.contains("input"))
        {
            console::tell(
                "note: a rule reads the input, and none was given; pass --input or --input-file\n",
            );
        }
    }
    if args.json {
        console::print_json(&run)?
    } else {
        run.value.as_ref().map_or(Ok(()), console::print_json)?
    }
    let exit = if run.value.is_some() {
        Exit::Success
    } else {
        Exit::NoValidValue
    };
    // The process is about to end, and freeing a large value takes as long as reading it.
    std::mem::forget(run);
    Ok(exit)
}
