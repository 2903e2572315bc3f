//! A reply that runs on: it ends in blanks, or in one text written again and again.
//!
//! An answer may be repetitive by right, so a reply that the model finished is never looked at
//! here, and a repetition that the schema or the prompt accounts for is none.

mod repetition;
#[cfg(test)]
mod tests;

pub use repetition::Repetition;

use super::{CutBy, Finish, Loop, Reply};
use crate::issue::{Issue, IssueKind, Span, Stage};
use crate::json::Path;
use crate::json::cleanup::{Edit, EditKind};
use crate::limits;
use crate::task::settings::Mode;
use crate::text::clip;
use crate::wording::for_model;
use serde_json::Value;

/// A reply that was cut off ran on if it ends in this many blanks or line breaks, which is more
/// than indentation explains.
const CUT_BLANKS: usize = 200;
const CUT_LINE_BREAKS: usize = 20;
/// Or if a repetition is this long, and took at least half of it.
const CUT_REPEATED_BYTES: usize = 100;
const QUOTED_CHARS: usize = 60;

#[derive(Debug, PartialEq)]
pub enum Runaway {
    Blanks(Span),
    Repeats(Repetition),
}

/// What a model was asked for.
#[derive(Clone, Copy)]
pub struct Brief<'q> {
    pub schema: &'q Value,
    pub prompt: &'q str,
}

impl Runaway {
    /// In a reply that is still coming. A wrong guess would lose the reply, so this takes far more
    /// evidence, and leaves a repetition to the token limit where the user has set one.
    pub fn is_under_way(text: &str, brief: Brief<'_>, may_stop_repetition: bool) -> bool {
        if blanks_at_end(text, limits::BLANKS, limits::LINE_BREAKS).is_some() {
            return true;
        }
        may_stop_repetition
            && text.len() >= limits::REPEATED_BYTES
            && Repetition::at_end(text).is_some_and(|repetition| {
                repetition.bytes() >= limits::REPEATED_BYTES && !brief.calls_for(&repetition, text)
            })
    }

    fn in_cut_text(text: &str, cut_by: CutBy, brief: Brief<'_>) -> Option<Self> {
        if let Some(span) = blanks_at_end(text, CUT_BLANKS, CUT_LINE_BREAKS) {
            return Some(Self::Blanks(span));
        }
        let repetition = Repetition::at_end(text)?;
        let took_the_room = repetition.bytes() >= CUT_REPEATED_BYTES.max(text.len() / 2);
        let ran_on = match cut_by {
            CutBy::Runaway => true,
            CutBy::TokenLimit | CutBy::Context => {
                took_the_room && !brief.calls_for(&repetition, text)
            }
        };
        if !ran_on {
            None
        } else if repetition.unit.trim().is_empty() {
            Some(Self::Blanks(repetition.span))
        } else {
            Some(Self::Repeats(repetition))
        }
    }

    /// `part` names the text that it was found in.
    fn issue(self, part: &str) -> Issue {
        let (span, how) = match self {
            Self::Blanks(span) => (span, for_model!("ran on in blanks")),
            Self::Repeats(Repetition { unit, times, span }) => {
                let unit = clip(unit.trim(), QUOTED_CHARS).replace('\n', " ");
                (
                    span,
                    for_model!("repeated `{unit}` {times} times", unit, times),
                )
            }
        };
        let message = for_model!("{part} {how} until it was cut off", part, how);
        Path::default().issue(Stage::Syntax, IssueKind::Runaway, span, message)
    }
}

impl Brief<'_> {
    /// Whether the repetition at the end of `text` may be the right answer, so far as it goes.
    fn calls_for(self, repetition: &Repetition, text: &str) -> bool {
        let is_in_one_string = ends_in_string(text) && !repetition.unit.contains('"');
        let times = repetition.times;
        let has_room = if is_in_one_string {
            let length = times * repetition.unit.chars().count();
            has_bound(self.schema, ["minLength", "maxLength"], length)
        } else {
            // An item for each line of the input may well be the same every time.
            has_bound(self.schema, ["minItems", "maxItems"], times)
                || self.prompt.lines().count() >= times
        };
        has_room || self.repeats_too(repetition)
    }

    fn repeats_too(self, repetition: &Repetition) -> bool {
        let values = repetition.values();
        // The unit may begin in the middle of what the prompt repeats.
        let is_as_frequent =
            |value: &&str| self.prompt.matches(value).count() + 1 >= repetition.times;
        !values.is_empty() && values.iter().all(is_as_frequent)
    }
}

/// Whether any part of `schema` sets one of `keywords` to `size` or more.
fn has_bound(schema: &Value, keywords: [&str; 2], size: usize) -> bool {
    let is_inside = |part| has_bound(part, keywords, size);
    match schema {
        Value::Object(members) => {
            let mut bounds = keywords.iter().filter_map(|name| schema[name].as_f64());
            bounds.any(|bound| bound >= size as f64) || members.values().any(is_inside)
        }
        Value::Array(items) => items.iter().any(is_inside),
        _ => false,
    }
}

/// Inside a string, blanks are data, and are not counted here.
fn blanks_at_end(text: &str, blanks: usize, line_breaks: usize) -> Option<Span> {
    let span = trailing_blanks(text);
    let end = span.of(text);
    let are_many = end.chars().count() >= blanks || end.matches('\n').count() >= line_breaks;
    if are_many && !ends_in_string(text) {
        Some(span)
    } else {
        None
    }
}

fn trailing_blanks(text: &str) -> Span {
    Span::new(text.trim_end().len(), text.len())
}

/// No JSON string holds a line break, so only the last line is read.
fn ends_in_string(text: &str) -> bool {
    let mut is_inside = false;
    let mut line = Span::of_line_at(text, text.len()).of(text).bytes();
    while let Some(byte) = line.next() {
        if byte == b'"' {
            is_inside = !is_inside;
        } else if byte == b'\\' {
            line.next();
        }
    }
    is_inside
}

/// The edit that shows what followed a value that [`Loop::keep_whole_value`] kept.
pub(super) fn blanks_edit(text: &str) -> Edit {
    Edit {
        kind: EditKind::EndlessBlanks,
        span: trailing_blanks(text),
    }
}

impl Loop {
    fn brief(&self) -> Brief<'_> {
        Brief {
            schema: &self.job.checker.schema.value,
            prompt: self.turns.last().map_or("", |prompt| &prompt.text),
        }
    }

    /// A reply counts as complete if it is one whole value and only blanks were cut off. With any
    /// prose, the value might be a draft.
    pub(super) fn keep_whole_value(&self, reply: &mut Reply, mode: Mode) {
        // A stream that was hung up on does not say which tool it called.
        let lacks_its_call = mode == Mode::Tool && reply.tool_turn.is_none();
        if reply.finish != Finish::Truncated || lacks_its_call {
            return;
        }
        let runaway = Runaway::in_cut_text(&reply.text, reply.cut_by, self.brief());
        if let Some(Runaway::Blanks(_)) = runaway
            && let Ok(cleaned) = self.job.checker.read(&reply.text, None)
            && cleaned
                .edits
                .iter()
                .all(|edit| edit.kind == EditKind::CodeFence)
        {
            reply.finish = Finish::Complete;
            reply.cut_by = CutBy::Runaway;
        }
    }

    /// What is wrong with a reply that was cut off, if it is more than a lack of room.
    pub(super) fn runaway_issue(
        &self,
        text: &str,
        reasoning: &str,
        cut_by: CutBy,
    ) -> Option<Issue> {
        if let Some(runaway) = Runaway::in_cut_text(text, cut_by, self.brief()) {
            return Some(runaway.issue(&for_model!("the reply")));
        }
        if !text.trim().is_empty() {
            return None;
        }
        let runaway = Runaway::in_cut_text(reasoning, cut_by, self.brief())?;
        Some(Issue {
            span: Span::default(),
            ..runaway.issue(&for_model!("the reasoning"))
        })
    }
}
