//! The fields in which a valid value differs from its label.

use crate::check::Checker;
use crate::check::evidence::Finder;
use crate::check::expect::GradedField;
use crate::issue::{Issue, IssueKind, Span, Stage};
use crate::json::{self, Locator, brief};
use crate::repair::{Attempt, Run};
use crate::text::line_column;
use crate::tui::app::App;
use crate::tui::parts::Grading;
use crate::wording::tr;
use serde_json::Value;

const FIELDS_LISTED: usize = 500;

/// By `[score]` and the label as they now are.
pub fn grading(app: &App) -> Grading {
    let runs = &app.runs;
    let own_job = runs.state().map(|state| &state.job);
    let (Some(job), Some(run)) = (app.workspace.job().or(own_job), runs.run()) else {
        return Grading::default();
    };
    let Some(label) = app.workspace.label_of(run) else {
        return Grading::default();
    };
    let checker = &job.checker;
    let mut counts = Vec::new();
    for (index, branch) in runs.branches().iter().enumerate() {
        let last = runs.shown(index, branch.run().attempts.len().saturating_sub(1));
        counts.push(last.map_or(0, |last| of_attempt(checker, label, last).len()));
    }
    let mut fields = Vec::new();
    if let Some(attempt) = app.shown_attempt() {
        fields = placed(checker, run, attempt, &of_attempt(checker, label, attempt));
    }
    Grading::new(fields, counts)
}

fn of_attempt<'v>(
    checker: &Checker,
    label: &'v Value,
    attempt: &'v Attempt,
) -> Vec<GradedField<'v>> {
    match attempt.value() {
        Some(value) if attempt.is_valid() => checker.wrong_fields(label, value),
        _ => Vec::new(),
    }
}

/// Each as an error at its place in the reply, with its place in the input.
fn placed(
    checker: &Checker,
    run: &Run,
    attempt: &Attempt,
    fields: &[GradedField<'_>],
) -> Vec<(Issue, Option<Span>)> {
    if fields.is_empty() {
        return Vec::new();
    }
    // A patch holds only a part of its value, so its places say nothing.
    let written = match checker.read(&attempt.raw, None) {
        Ok(cleaned) if attempt.patch_paths.is_empty() => Some(cleaned.document),
        _ => None,
    };
    let mut in_reply = written.as_ref().map(Locator::new);
    let mut in_input = Finder::new(&run.input);
    let mut placed = Vec::new();
    for field in fields.iter().take(FIELDS_LISTED) {
        let span = in_reply.as_mut().map(|reply| reply.value(&field.path));
        let mut sides = field.expected.into_iter().chain(field.got);
        let place = sides.find_map(|value| in_input.find(value));
        let mut message = describe(field, fields);
        if let Some(place) = place {
            let (line, column) = line_column(&run.input, place.start);
            message += &tr!(" (input {line}:{column})", line, column);
        }
        let kind = match field.got {
            Some(_) => IssueKind::Keyword("const".into()),
            None => IssueKind::Required,
        };
        let issue = field
            .path
            .issue(Stage::Schema, kind, span.unwrap_or_default(), message);
        placed.push((issue, place));
    }
    placed
}

/// `expected "Paris"; got nothing; it went to region`.
pub fn describe(field: &GradedField<'_>, all: &[GradedField<'_>]) -> String {
    let shown = |value: Option<&Value>| value.map_or(tr!("nothing"), brief);
    let mut words = tr!(
        "expected {expected}; got {got}",
        expected = shown(field.expected),
        got = shown(field.got)
    );
    let holds_it = |other: &&GradedField<'_>| match (field.expected, other.got) {
        (Some(expected @ Value::String(_)), Some(got)) => json::same(expected, got),
        _ => false,
    };
    if let Some(other) = all.iter().take(FIELDS_LISTED).find(holds_it) {
        words += &tr!("; it went to {path}", path = other.path);
    }
    words
}
