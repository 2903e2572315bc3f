//! The Errors tab: one line for each issue, in order, and then anything else worth knowing.

use crate::check::damage::Damage;
use crate::issue::Issue;
use crate::repair::{Attempt, CutBy, Finish, Run};
use crate::report::diagnostics;
use crate::tui::app::App;
use crate::tui::parts::{Problem, ProblemKind};
use crate::tui::tabs::Tab;
use crate::wording::{Phrase, counted, shown, tr};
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
            return tr!("Waiting for your app's first call. V shows the variables to set.");
        }
        let mut lines = schema_warnings(app, &[]);
        lines.push(tr!("F5 runs the task. F6 runs one attempt, and pauses."));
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
        lines.push(warning_line(warning));
    }
    for damage in damage(app, attempt, run) {
        lines.push(damage_line(damage));
    }
    lines.extend(doubts(attempt));
    if let Some(state) = app.runs.state()
        && let Some(lack) = diagnostics::lack_of_logprobs(attempt, &state.settings)
    {
        lines.push(tr!("⚠ {sentence}.", sentence = capitalised(&shown(lack))));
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
        Finish::Complete if unchecked(app).is_empty() => Some(tr!("✓ Passed every check.")),
        Finish::Complete => Some(tr!("✓ Passed, but not all is checked.")),
        Finish::Truncated if attempt.runaway().is_some() => Some(tr!(
            "✗ It ran on, so it is not checked, and the token limit is not raised."
        )),
        Finish::Truncated if attempt.cut_by == CutBy::Context => Some(tr!(
            "✗ Cut off by a full context, so it is not checked and never accepted."
        )),
        Finish::Truncated => Some(tr!(
            "✗ Cut off by the token limit, so it is not checked and never accepted."
        )),
        Finish::Refused => Some(tr!("✗ Refused ({reason}).", reason = attempt.stop_reason)),
        Finish::Unfinished if app.runs.is_live() => None,
        Finish::Unfinished => Some(format!("✗ {}", shown(run?.reason_to_show()))),
    }
}

fn unvalidated(app: &App) -> String {
    let Some(petition) = app.petition() else {
        return tr!(
            "⚠ Passed the schema and rules. The validator has not judged it; x runs it on a copy."
        );
    };
    match app.rulings.of(&petition) {
        Some(Err(crash)) => format!("✗ {}", shown(crash)),
        Some(Ok(_)) | None => tr!("… Passed the schema and rules. Waiting for the validator."),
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
            lines.push(format!("? {}", shown(doubt.describe(value))));
        }
        lines.push(tr!("  The keys . and , select each value."));
    }
    lines
}

fn against_label(app: &App, attempt: &Attempt) -> Option<String> {
    let label = app.workspace.label_of(app.runs.run()?)?;
    if !attempt.is_valid() {
        return None;
    }
    if app.grading.fields().is_empty() {
        return Some(tr!("✓ It equals the label."));
    }
    let label = text::clip(&json::one_line(label), LABEL_CHARS).into_owned();
    Some(tr!("⚠ Valid, but wrong. The label is {label}", label))
}

pub fn warning_line(warning: &Issue) -> String {
    tr!(
        "⚠ Doubtful: {place} {message}",
        place = warning.place,
        message = warning.message
    )
}

pub fn damage_line(damage: &Damage) -> String {
    tr!(
        "⚠ Damage: {place} {message}",
        place = damage.place,
        message = damage.message
    )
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
        lines.push(tr!("⚠ Schema: {message}", message = problem.message));
    }
    if unchecked.len() > UNCHECKED_LISTED {
        let more = unchecked.len() - UNCHECKED_LISTED;
        lines.push(tr!("⚠ And {more} more; `reask lint` lists them all.", more));
    }
    for warning in sent {
        lines.push(tr!("⚠ Schema sent: {warning}", warning));
    }
    // Those are about reask's next call, and nobody has asked for one of a run in the feed.
    if app.feed.shown().is_some() {
        return lines;
    }
    if let Some(refusal) = app.workspace.refusal()
        && !app
            .runs
            .run()
            .is_some_and(|run| run.reason.contains(refusal.as_str()))
    {
        lines.push(tr!("⚠ Cannot be sent: {refusal}", refusal));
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
        notes.push(tr!(
            "~ Cleanup: {summary}",
            summary = attempt.cleanup_summary()
        ));
    }
    for retry in &attempt.retries {
        notes.push(format!("~ {}", shown(diagnostics::retry(retry))));
    }
    if !attempt.relaxed.is_empty() {
        let keywords = counted!(attempt.relaxed.len(), "keyword");
        notes.push(tr!("~ Strict mode relaxed {keywords}; see Wire.", keywords));
    }
    notes
}
