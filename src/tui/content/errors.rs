//! The Errors tab: one line for each issue, in order, and then anything else worth knowing.

use crate::check::damage::Damage;
use crate::repair::{Attempt, CutBy, Finish, Run};
use crate::report::diagnostics;
use crate::tui::app::App;
use crate::tui::parts::{Problem, ProblemKind};
use crate::tui::tabs::Tab;
use crate::wording::{Phrase, shown};
use crate::{json, text};

const UNCHECKED_LISTED: usize = 5;
const FIELDS_LISTED: usize = 100;
const LABEL_CHARS: usize = 2000;

pub fn describe(app: &App) -> String {
    let shows_scratch = app.focus.is_in_front(Tab::Scratch);
    let Some(attempt) = app.shown_attempt() else {
        if shows_scratch {
            return String::new();
        }
        if app.awaits_first_call() {
            return "Waiting for your app's first call. V shows the variables to set.".into();
        }
        let mut lines = schema_warnings(app, &[]);
        lines.push("F5 runs the task. F6 runs one attempt, and pauses.".into());
        return lines.join("\n");
    };
    // A scratch copy belongs to no run.
    let run = if shows_scratch { None } else { app.runs.run() };

    let mut lines = Vec::new();
    for (index, issue) in app.issues().iter().enumerate() {
        let line = format!("{} {}  {}", index + 1, issue.place, issue.message);
        lines.push(line.replace('\n', " "));
    }
    if app.grading.fields().is_empty() {
        lines.extend(ending(app, attempt, run));
    }
    lines.extend(against_label(app, attempt));
    for warning in &attempt.warnings {
        lines.push(format!("⚠ Doubtful: {} {}", warning.place, warning.message));
    }
    for damage in damage(app, attempt, run) {
        lines.push(format!("⚠ Damage: {} {}", damage.place, damage.message));
    }
    lines.extend(doubts(attempt));
    if let Some(state) = app.runs.state()
        && let Some(lack) = diagnostics::lack_of_logprobs(attempt, &state.settings)
    {
        lines.push(format!("⚠ {}.", capitalised(lack)));
    }
    lines.extend(schema_warnings(app, &attempt.schema_warnings));
    lines.extend(notes(attempt));
    lines.join("\n")
}

/// How the attempt ended, where its issues do not say.
fn ending(app: &App, attempt: &Attempt, run: Option<&Run>) -> Option<String> {
    match attempt.finish {
        Finish::Complete if !attempt.issues.is_empty() => None,
        Finish::Complete if app.awaits_validator(attempt) => Some(unvalidated(app)),
        Finish::Complete if unchecked(app).is_empty() => Some("✓ Passed every check.".into()),
        Finish::Complete => Some("✓ Passed, but not all is checked.".into()),
        Finish::Truncated if attempt.runaway().is_some() => {
            Some("✗ It ran on, so it is not checked, and the token limit is not raised.".into())
        }
        Finish::Truncated if attempt.cut_by == CutBy::Context => {
            Some("✗ Cut off by a full context, so it is not checked and never accepted.".into())
        }
        Finish::Truncated => {
            Some("✗ Cut off by the token limit, so it is not checked and never accepted.".into())
        }
        Finish::Refused => Some(format!("✗ Refused ({}).", attempt.stop_reason)),
        Finish::Unfinished if app.runs.is_live() => None,
        Finish::Unfinished => Some(format!("✗ {}", run?.reason)),
    }
}

fn unvalidated(app: &App) -> String {
    let Some(petition) = app.petition() else {
        return "⚠ Passed the schema and rules. The validator has not judged it; x runs it on a copy.".into();
    };
    match app.rulings.of(&petition) {
        Some(Err(crash)) => format!("✗ {crash}"),
        Some(Ok(_)) | None => "… Passed the schema and rules. Waiting for the validator.".into(),
    }
}

/// Beside errors they would be noise, since that value is not output.
fn doubts(attempt: &Attempt) -> Vec<String> {
    let mut lines = Vec::new();
    if attempt.issues.is_empty()
        && !attempt.doubts.is_empty()
        && let Some(value) = attempt.value()
    {
        for doubt in attempt.doubts.iter().take(FIELDS_LISTED) {
            lines.push(format!("? {}", doubt.describe(value)));
        }
        lines.push("  The keys . and , select each value.".into());
    }
    lines
}

fn against_label(app: &App, attempt: &Attempt) -> Option<String> {
    let label = app.workspace.label_of(app.runs.run()?)?;
    if !attempt.is_valid() {
        return None;
    }
    if app.grading.fields().is_empty() {
        return Some("✓ It equals the label.".into());
    }
    let label = text::clip(&json::one_line(label), LABEL_CHARS).into_owned();
    Some(format!("⚠ Valid, but wrong. The label is {label}"))
}

/// The accepted value also answers for what earlier repairs did to it.
fn damage<'a>(app: &App, attempt: &'a Attempt, run: Option<&'a Run>) -> Vec<&'a Damage> {
    let mut all: Vec<&Damage> = attempt.damage.iter().collect();
    if let Some(run) = run
        && app.runs.is_on_last_attempt()
    {
        for lasting in run.lasting_damage() {
            if !all.contains(&lasting) {
                all.push(lasting);
            }
        }
    }
    all
}

fn unchecked(app: &App) -> Vec<&Problem> {
    app.workspace
        .problems_in(Tab::Schema)
        .filter(|problem| problem.kind == ProblemKind::Unchecked)
        .collect()
}

/// What the schema does not check, and what the model could not write (`sent`) or will not be able to.
fn schema_warnings(app: &App, sent: &[Phrase]) -> Vec<String> {
    let mut lines = Vec::new();
    let unchecked = unchecked(app);
    for problem in unchecked.iter().take(UNCHECKED_LISTED) {
        lines.push(format!("⚠ Schema: {}", problem.message));
    }
    if unchecked.len() > UNCHECKED_LISTED {
        let more = unchecked.len() - UNCHECKED_LISTED;
        lines.push(format!("⚠ And {more} more; `reask lint` lists them all."));
    }
    for warning in sent {
        lines.push(format!("⚠ Schema sent: {warning}"));
    }
    // Those are about reask's next call, and nobody has asked for one of a run in the feed.
    if app.feed.shown().is_some() {
        return lines;
    }
    if let Some(refusal) = app.workspace.refusal()
        && !app
            .runs
            .run()
            .is_some_and(|run| run.reason.contains(refusal))
    {
        lines.push(format!("⚠ Cannot be sent: {refusal}"));
    }
    for warning in app.workspace.request_warnings() {
        if !sent.iter().any(|said| warning.ends_with(&shown(said))) {
            lines.push(format!("⚠ {}", capitalised(warning)));
        }
    }
    lines
}

fn capitalised(sentence: &str) -> String {
    let mut letters = sentence.chars();
    let first = letters.next().map(|letter| letter.to_ascii_uppercase());
    first.into_iter().chain(letters).collect()
}

fn notes(attempt: &Attempt) -> Vec<String> {
    let mut notes = Vec::new();
    if !attempt.cleanups.is_empty() {
        notes.push(format!("~ Cleanup: {}", attempt.cleanup_summary()));
    }
    for retry in &attempt.retries {
        notes.push(format!("~ {}", diagnostics::retry(retry)));
    }
    if !attempt.relaxed.is_empty() {
        let keywords = text::count(attempt.relaxed.len(), "keyword");
        notes.push(format!("~ Strict mode relaxed {keywords}; see Wire."));
    }
    notes
}
