//! The Errors tab: one line for each issue, in order, and then anything else worth knowing.

use crate::repair::{Attempt, CutBy, Finish, Run};
use crate::report::diagnostics;
use crate::score::tally;
use crate::text;
use crate::tui::app::App;
use crate::tui::tabs::Tab;

pub fn describe(app: &App) -> String {
    let shows_scratch = app.focus.is_in_front(Tab::Scratch);
    let Some(attempt) = app.shown_attempt() else {
        if shows_scratch {
            return String::new();
        }
        return "F5 runs the task. F6 runs one attempt, and pauses.".into();
    };
    // A scratch copy belongs to no run.
    let run = if shows_scratch { None } else { app.runs.run() };

    let mut lines = Vec::new();
    for (index, issue) in attempt.issues.iter().enumerate() {
        let line = format!("{} {}  {}", index + 1, issue.place, issue.message);
        lines.push(line.replace('\n', " "));
    }
    lines.extend(ending(app, attempt, run));
    for warning in &attempt.warnings {
        lines.push(format!("⚠ Doubtful: {} {}", warning.place, warning.message));
    }
    for damage in &attempt.damage {
        lines.push(format!("⚠ Damage: {} {}", damage.place, damage.message));
    }
    if let Some(run) = run
        && app.runs.is_on_last_attempt()
    {
        lines.extend(against_expect(run));
    }
    lines.extend(notes(attempt));
    lines.join("\n")
}

/// How the attempt ended, where its issues do not say.
fn ending(app: &App, attempt: &Attempt, run: Option<&Run>) -> Option<String> {
    match attempt.finish {
        Finish::Complete if attempt.issues.is_empty() => Some("✓ Passed every check.".into()),
        Finish::Complete => None,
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

fn against_expect(run: &Run) -> Option<String> {
    if run.value.is_none() || run.expect.is_none() {
        return None;
    }
    Some(match tally::failure(run) {
        Some(difference) => format!("⚠ Valid, but not the case's expect. {difference}"),
        None => "✓ It equals the case's expect.".into(),
    })
}

fn notes(attempt: &Attempt) -> Vec<String> {
    let mut notes = Vec::new();
    for warning in &attempt.schema_warnings {
        notes.push(format!("⚠ Schema sent: {warning}"));
    }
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
