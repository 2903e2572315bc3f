//! `reask run`.

use super::args::RunArgs;
use super::{Exit, console, progress, setup};
use crate::error::{Error, Result, bail};
use crate::files;
use crate::history::Recorder;
use crate::provider::{Progress, Provider, WithoutHttp};
use crate::repair::{Loop, Outcome, Run};
use crate::report::diagnostics::{self, Diagnostic};
use crate::runner::{self, Moment};
use crate::task::{Attachment, Case};
use crate::wording::{Phrase, tr};
use serde_json::Value;
use std::io::IsTerminal;
use std::sync::Once;

pub async fn run(args: RunArgs) -> Result<Exit> {
    let config = args.common.validator.lay_over(setup::config()?);
    let file = setup::open(&args.task, &args.choice)?;
    let mut job = setup::job(&file, &config, &args.choice, &args.common)?;
    setup::warn_of_unchecked(&file, &job);
    setup::warn_of_examples(&job);
    let mut recorder = Recorder::new(&config, args.common.no_history);
    let connector = setup::connector(config, &args.common, "");
    let provider = connector.connect(&job.task.settings)?;
    if let Some(recording) = provider.recording() {
        job = setup::job_for_replay(&job, recording, &args.choice, &args.common)?;
    }
    setup::warn_of_schema_sent(&connector, &job);

    let attachments = setup::attachments(&args.common)?;
    let mut case = match setup::case(&file, &args.input)? {
        Some(case) => case,
        None => unnamed_case(&provider, &job.task.settings.model, &attachments)?,
    };
    case.add_attachments(&attachments);
    if case.input.is_empty() && case.id.is_empty() && case.attachments.is_empty() {
        console::note(tr!("the input is empty"));
    }
    if !case.input.is_empty()
        && let Some(warning) = job.unsent_input()
    {
        console::warning(warning);
    }
    case.vars.extend(setup::vars(&args.common.vars)?);

    let place = |error: Error| file.place(&error);
    let state = Loop::new(job, case).map_err(place)?;
    let mut run = drive(state, &provider, &args).await.map_err(place)?;
    if let Err(error) = recorder.store(&mut run) {
        console::warning(error);
    }
    console::report(diagnostics::ending(&run));

    let (value, exit) = conclude(&run);
    if args.json {
        console::print_json(&run)?;
    } else if let Some(value) = value {
        console::print_json(value)?;
    }
    Ok(exit)
}

/// The input when no flag names one: that of a replayed run, or else standard input.
fn unnamed_case(provider: &Provider, model: &str, attachments: &[Attachment]) -> Result<Case> {
    if let Some(recording) = provider.recording() {
        return Ok(recording.case());
    }
    let replies_come_on_stdin = WithoutHttp::of(model) == Some(WithoutHttp::Paste);
    if replies_come_on_stdin || std::io::stdin().is_terminal() {
        if !attachments.is_empty() {
            return Ok(Case::default());
        }
        bail!("there is no input; pass --input TEXT, --input-file FILE or --case ID");
    }
    Ok(Case::of(&files::read_text(files::stdin_path())?))
}

/// Runs the loop to its end, and tells of each step.
async fn drive(mut state: Loop, provider: &Provider, args: &RunArgs) -> Result<Run> {
    let relaxation_told = Once::new();
    let notify = |progress: Progress<'_>| match progress {
        Progress::Sent(trace) if !trace.relaxed.is_empty() => {
            relaxation_told.call_once(|| tell_relaxation(&trace.relaxed));
        }
        progress => progress::show(progress, args.common.yes),
    };
    let interrupted = console::interrupted();
    if let Err(error) = runner::run(&mut state, provider, &notify, narrate, interrupted).await {
        // The reply was paid for, so it is shown even though it could not be judged.
        if let Some(call) = &state.run.unfinished
            && !call.raw.is_empty()
        {
            console::note(tr!("the reply was:\n{raw}", raw = call.raw));
        }
        return Err(error);
    }
    Ok(state.run)
}

fn tell_relaxation(notes: &[Phrase]) {
    console::note(tr!(
        "the schema was rewritten for the provider; replies are checked against the original\n  \
         {notes}",
        notes = Phrase::join(notes, "\n  ")
    ));
}

fn narrate(moment: Moment, state: &Loop) {
    let done = state.run.attempts.len();
    let last = state.run.attempts.last();
    match moment {
        Moment::BeforeCall => {
            console::report(last.and_then(diagnostics::feedback));
            let model = &state.settings.model;
            console::status(&tr!(
                "attempt {number}: asking {model}",
                number = done + 1,
                model
            ));
        }
        Moment::AfterVerdict => {
            if let Some(last) = last {
                console::report(diagnostics::attempt(
                    last,
                    &tr!("attempt {number}", number = done),
                ));
                console::report(
                    diagnostics::lack_of_logprobs(last, &state.settings).map(Diagnostic::warning),
                );
            }
        }
    }
}

/// The value to print and the exit code. Says so if the model's own value is held back.
fn conclude(run: &Run) -> (Option<&Value>, Exit) {
    if let Some(id) = run.review {
        console::note(tr!("sent to review; see `reask review show {id}`", id));
    }
    match (run.outcome, &run.default) {
        (Outcome::Valid, _) if !run.needs_review() => (run.value.as_ref(), Exit::Success),
        (Outcome::ProviderError, _) => (None, Exit::Provider),
        (Outcome::Cancelled, _) => (None, Exit::Interrupted),
        (_, Some(default)) => {
            console::warning(tr!("this is the task's default, not the model's answer"));
            (Some(default), Exit::DefaultPrinted)
        }
        (_, None) => (None, Exit::NoValidValue),
    }
}
