//! An attempt as a compiler would report it.

use crate::issue::Issue;
use crate::issue::Stage;
use crate::json;
use crate::limits::FEEDBACK_ERRORS;
use crate::repair::{Attempt, CutBy, Finish, Retry, Run};
use crate::task::settings::Settings;
use crate::text::{self, excerpt};
use crate::wording::{Phrase, phrase, shown, tr};
use std::collections::HashSet;
use std::fmt::{self, Display};

/// One message for a person. The label is kept apart so that a terminal can colour it.
pub struct Diagnostic {
    pub label: Option<DiagnosticLabel>,
    /// Without a last line feed.
    pub text: String,
}

#[derive(Clone, Copy)]
pub enum DiagnosticLabel {
    Error,
    /// An error in a reply, with the stage that found it.
    Issue(Stage),
    Warning,
    Damage,
    /// A field of a valid value that differs from the label.
    Wrong,
    Note,
}

impl Diagnostic {
    pub fn error(text: impl Display) -> Self {
        Self::labelled(DiagnosticLabel::Error, text)
    }

    pub fn warning(text: impl Display) -> Self {
        Self::labelled(DiagnosticLabel::Warning, text)
    }

    pub fn note(text: impl Display) -> Self {
        Self::labelled(DiagnosticLabel::Note, text)
    }

    fn labelled(label: DiagnosticLabel, text: impl Display) -> Self {
        Self {
            label: Some(label),
            text: shown(text),
        }
    }

    fn plain(text: impl Display) -> Self {
        Self {
            label: None,
            text: shown(text),
        }
    }
}

impl Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(label) = self.label {
            write!(formatter, "{label}: ")?;
        }
        formatter.write_str(&self.text)
    }
}

impl Display for DiagnosticLabel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error => formatter.write_str("error"),
            Self::Issue(stage) => write!(formatter, "error[{}]", stage.name()),
            Self::Warning => formatter.write_str("warning"),
            Self::Damage => formatter.write_str("warning[damage]"),
            Self::Wrong => formatter.write_str("warning[wrong]"),
            Self::Note => formatter.write_str("note"),
        }
    }
}

/// The verdict, edits, errors and damage of an attempt. `name` stands where a file's would.
pub fn attempt(attempt: &Attempt, name: &str) -> Vec<Diagnostic> {
    let mut found = vec![Diagnostic::plain(format_args!(
        "{name}: {}",
        attempt.label()
    ))];
    if !attempt.cleanups.is_empty() {
        let mended = attempt.cleanup_summary();
        found.push(Diagnostic::note(phrase!(
            "cleanup mended: {mended}",
            mended
        )));
    }
    if attempt.finish == Finish::Truncated && attempt.runaway().is_none() {
        found.push(truncation(attempt));
    }
    for issue in attempt.issues.iter().take(FEEDBACK_ERRORS) {
        let lines = format!("{issue}\n{}", excerpt(name, &attempt.raw, issue.span));
        let text = lines.strip_suffix('\n').unwrap_or(&lines);
        found.push(Diagnostic::labelled(
            DiagnosticLabel::Issue(issue.stage),
            text,
        ));
    }
    found.extend(ruling(attempt).map(Diagnostic::note));
    for warning in &attempt.warnings {
        let lines = format!("{warning}\n{}", excerpt(name, &attempt.raw, warning.span));
        found.push(Diagnostic::warning(lines.trim_end_matches('\n')));
    }
    if attempt.issues.is_empty()
        && let Some(value) = attempt.value()
    {
        for doubt in attempt.doubts.iter().take(FEEDBACK_ERRORS) {
            found.push(Diagnostic::note(phrase!(
                "doubt: {doubt}",
                doubt = doubt.describe(value)
            )));
        }
        found.extend(left_out(attempt.doubts.len(), phrase!("doubts")));
    }
    for damage in attempt.damage.iter().take(FEEDBACK_ERRORS) {
        let text = phrase!("{damage}, and no error asked for that", damage);
        found.push(Diagnostic::labelled(DiagnosticLabel::Damage, text));
    }
    found.extend(errors_left_out(&attempt.issues));
    found.extend(left_out(attempt.damage.len(), phrase!("damaged places")));
    found
}

/// What the user's own program made of the value, if it was asked.
pub fn ruling(attempt: &Attempt) -> Option<Phrase> {
    let command = attempt.validator.as_ref()?;
    let mut objections = attempt.issues.iter();
    Some(if attempt.finish == Finish::Unfinished {
        phrase!(
            "the validator `{command}` gave no verdict on this value",
            command
        )
    } else if objections.any(|issue| issue.kind == Stage::Validator.name()) {
        phrase!("the validator `{command}` failed this value", command)
    } else {
        phrase!("the validator `{command}` passed this value", command)
    })
}

pub fn lack_of_logprobs(attempt: &Attempt, settings: &Settings) -> Option<Phrase> {
    let was_served = attempt.wire.is_some() && attempt.finish == Finish::Complete;
    let lacks_them = settings.logprobs && was_served && attempt.logprobs.is_empty();
    lacks_them.then_some(phrase!(
        "the server gave no logprobs, so no value is doubted as unlikely"
    ))
}

fn truncation(cut: &Attempt) -> Diagnostic {
    if cut.cut_by == CutBy::Context {
        return Diagnostic::note(phrase!("cut off because the model's context is full"));
    }
    match cut.max_tokens {
        Some(limit) => Diagnostic::note(phrase!("cut off by the token limit of {limit}", limit)),
        None => Diagnostic::note(phrase!("cut off by the token limit")),
    }
}

fn errors_left_out(issues: &[Issue]) -> Option<Diagnostic> {
    let kept = issues
        .iter()
        .filter(|issue| issue.left_out.is_none())
        .count();
    if kept == issues.len() {
        return left_out(kept, phrase!("errors"));
    }
    let more = Issue::count(issues.get(FEEDBACK_ERRORS..)?);
    Some(Diagnostic::note(phrase!(
        "{more} more errors; --json lists them up to the limit of {kept}",
        more,
        kept
    )))
}

fn left_out(total: usize, what: Phrase) -> Option<Diagnostic> {
    if total <= FEEDBACK_ERRORS {
        return None;
    }
    let more = total - FEEDBACK_ERRORS;
    Some(Diagnostic::note(phrase!(
        "{more} more {what}; --json lists them all",
        more,
        what
    )))
}

/// What the model was told about an attempt, if anything.
pub fn feedback(attempt: &Attempt) -> Option<Diagnostic> {
    let text = indent(attempt.feedback.as_ref()?);
    let heading = match attempt.feedback_before_edit {
        Some(_) => phrase!("fed back, as edited"),
        None => phrase!("fed back"),
    };
    Some(Diagnostic::note(format_args!("{heading}:\n{text}")))
}

pub fn retry(retry: &Retry) -> Phrase {
    phrase!(
        "{reason}; trying again in {time}",
        reason = retry.reason,
        time = text::duration(retry.wait_ms)
    )
}

pub fn ending(run: &Run) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    if !run.reason.is_empty() {
        found.push(Diagnostic::error(run.reason_to_show()));
    }
    found.extend(earlier_damage(run));
    found.extend(against_label(run));
    found.push(Diagnostic::plain(super::summary(run)));
    found
}

/// The damage in the value that the last attempt does not itself report.
fn earlier_damage(run: &Run) -> Vec<Diagnostic> {
    let mut lasting = run.lasting_damage();
    if let Some(last) = run.attempts.last() {
        let just_told: HashSet<String> = last.damage.iter().map(ToString::to_string).collect();
        lasting.retain(|damage| !just_told.contains(&damage.to_string()));
    }
    let mut found = Vec::new();
    for damage in lasting.iter().take(FEEDBACK_ERRORS) {
        let text = phrase!("{damage}, and no later attempt restored it", damage);
        found.push(Diagnostic::labelled(DiagnosticLabel::Damage, text));
    }
    found.extend(left_out(lasting.len(), phrase!("damaged places")));
    found
}

fn against_label(run: &Run) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for field in run.wrong_fields().unwrap_or_default() {
        found.push(Diagnostic::labelled(DiagnosticLabel::Wrong, field));
    }
    if !found.is_empty()
        && let Some(label) = &run.expect
    {
        let label = json::one_line(label);
        found.push(Diagnostic::note(phrase!("the label is {label}", label)));
    }
    found
}

/// A finished run from start to end, with each reply.
pub fn run(run: &Run) -> String {
    let mut out = String::new();
    for file in super::attachments(run) {
        out += &tr!("attached: {file}\n", file);
    }
    for (call, number) in run.calls().zip(1_usize..) {
        for wait in &call.retries {
            out += &lines([Diagnostic::warning(retry(wait))]);
        }
        out += &tr!("reply {number}:\n{raw}\n", number, raw = indent(&call.raw));
        out += &lines(attempt(call, &tr!("attempt {number}", number)));
        out += &lines(feedback(call));
        out += "\n";
    }
    out + &lines(ending(run))
}

fn lines(diagnostics: impl IntoIterator<Item = Diagnostic>) -> String {
    let diagnostics = diagnostics.into_iter();
    diagnostics.map(|one| format!("{one}\n")).collect()
}

/// Sets a text of any number of lines under its heading.
pub fn indent(text: &str) -> String {
    format!("  {}", text.replace('\n', "\n  "))
}
