//! Runs the user's own program on each value that passed the rest.

mod objections;
mod process;

use crate::error::{Error, Result, bail};
use crate::issue::{Issue, Stage};
use crate::limits;
use crate::repair::{Attempt, Job, Outcome, Run};
use crate::task::config::Config;
use crate::task::{TaskSpec, Validator};
use crate::wording::{Language, Phrase, phrase, shown};
use process::ShellEnding;
use serde_json::{Value, json};

/// How much of the end of stderr a crash shows.
const STDERR_LINES: usize = 20;

/// Has the validator judge `attempt`, if there is one and the attempt awaits it. An error is the
/// user's, and leaves the attempt awaiting. Dropping the future ends the program.
pub async fn judge(
    job: &Job,
    input: &str,
    earlier: &[Attempt],
    attempt: &mut Attempt,
) -> Result<()> {
    if let Some(validator) = &job.task.validator
        && let Some(value) = job.awaiting_validator(attempt)
    {
        let issues = ask(validator, value, input, job.task.language).await?;
        job.add_ruling(earlier, attempt, issues)?;
    }
    Ok(())
}

/// Finishes a run that `Job::check` began, which is not valid until then.
pub async fn finish_check(job: &Job, run: &mut Run) -> Result<()> {
    let (Some(_), [attempt]) = (&job.task.validator, run.attempts.as_mut_slice()) else {
        return Ok(());
    };
    judge(job, &run.input, &[], attempt).await?;
    if attempt.is_valid() {
        run.outcome = Outcome::Valid;
        run.value = attempt.value().cloned();
    }
    Ok(())
}

/// The task's default is output too, so it must pass.
pub async fn require_valid_default(task: &TaskSpec, input: &str) -> Result<()> {
    if let (Some(validator), Some(default)) = (&task.validator, &task.default)
        && let Some(issue) = ask(validator, default, input, task.language).await?.first()
    {
        bail!(
            "the validator refuses the default under [repair]; mend {issue}",
            issue
        );
    }
    Ok(())
}

/// For before `History::decide`, which runs the other checks on a correction. It blocks.
pub fn require_valid_correction(config: &Config, id: i64, run: &Run, text: &str) -> Result<()> {
    let Some(stored) = run.task.as_deref() else {
        return Ok(());
    };
    let Some(validator) = config.validator_for(&stored.name) else {
        if run.has_validator {
            bail!(
                "run {id} had a validator, and a record cannot name a command to run; pass \
                 --validator COMMAND, or name one under [validators] in the config",
                id
            );
        }
        return Ok(());
    };
    let job = Job::new(TaskSpec {
        validator: Some(validator),
        ..stored.clone()
    })?;
    let mut checked = job.check(run.case(), text.into())?;
    blocking(finish_check(&job, &mut checked))?;
    let issues = checked.attempts.iter().flat_map(|attempt| &attempt.issues);
    let errors: Vec<String> = issues
        .filter(|issue| issue.stage == Stage::Validator)
        .take(limits::FEEDBACK_ERRORS)
        .map(|issue| format!("- {issue}"))
        .collect();
    if !errors.is_empty() {
        bail!(
            "the correction is not valid, so run {id} still waits:\n{errors}",
            id,
            errors = errors.join("\n")
        );
    }
    Ok(())
}

/// Waits for one of the futures above. It has a thread of its own, since the caller's may be
/// inside a runtime.
pub fn blocking<T: Send>(work: impl Future<Output = Result<T>> + Send) -> Result<T> {
    let wait = || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build();
        runtime.map_err(cannot_start)?.block_on(work)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(limits::STACK_BYTES)
            .spawn_scoped(scope, wait)
            .map_err(cannot_start)?;
        match thread.join() {
            Ok(result) => result,
            Err(panic) => std::panic::resume_unwind(panic),
        }
    })
}

fn cannot_start(error: std::io::Error) -> Error {
    Error::new(phrase!("cannot run the validator: {error}", error))
}

/// The issues that the program finds, with no spans yet. There are none only if it exits with 0.
async fn ask(
    validator: &Validator,
    value: &Value,
    input: &str,
    language: Language,
) -> Result<Vec<Issue>> {
    let limit = Validator::time_limit_of(validator.seconds)?;
    let stdin = format!("{}\n", json!({"value": value, "input": input}));
    let output = process::run(&validator.command, &stdin, limit)
        .await
        .map_err(cannot_start)?;
    let ShellEnding::Exited(status) = output.ending else {
        let cause = phrase!(
            "did not end within {seconds} s; mend it, or raise --validator-timeout",
            seconds = validator.seconds
        );
        return Err(crash(validator, &cause, &output.stderr_end));
    };
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stdout = stdout.trim_start_matches('\u{feff}').trim();
    let cause = match status.code() {
        Some(0) => return Ok(Vec::new()),
        Some(1) if output.stdout.len() > process::STDOUT_BYTES => phrase!(
            "printed more than {limit} MB; print only the errors",
            limit = process::STDOUT_BYTES >> 20
        ),
        // This is how Python and Node end on an uncaught exception.
        Some(1) if stdout.is_empty() => {
            phrase!(
                "exited with 1 and printed nothing, which is a crash; to fail a value, print the \
                 errors on stdout and exit with 1"
            )
        }
        Some(1) => {
            let _speaking = language.speak();
            return Ok(objections::read(stdout, value));
        }
        Some(code) => phrase!(
            "exited with {code}; it must exit with 0 to pass, or 1 to fail",
            code
        ),
        None => phrase!(
            "was ended by {status}; it must exit with 0 to pass, or 1 to fail",
            status
        ),
    };
    Err(crash(validator, &cause, &output.stderr_end))
}

fn stderr_heading() -> Phrase {
    phrase!(". Its stderr ends with:")
}

/// The first line of a validator's crash, without the words that lead to its stderr.
pub fn cause_of(crash: &Error) -> Phrase {
    let heading = stderr_heading();
    crash.message.map(|text| {
        let line = text.lines().next().unwrap_or_default();
        let line = line.trim_end_matches(heading.as_str());
        line.trim_end_matches(&shown(&heading)).into()
    })
}

fn crash(validator: &Validator, cause: &Phrase, stderr: &[u8]) -> Error {
    let mut message = phrase!(
        "the validator `{command}` {cause}",
        command = validator.command,
        cause
    );
    let stderr = String::from_utf8_lossy(stderr);
    let lines: Vec<&str> = stderr.trim_end().lines().collect();
    if !lines.is_empty() {
        message += stderr_heading();
    }
    for line in lines.iter().skip(lines.len().saturating_sub(STDERR_LINES)) {
        message += &format!("\n  {line}");
    }
    Error::new(message)
}
