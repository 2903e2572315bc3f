//! What is left of a reply once its containers and wrappers are known.

use super::chars::{is_json_space, is_space};
use super::parser::Parser;
use super::{Cleaned, Edit, EditKind, Fault};
use crate::issue::{FaultKind, Span};
use crate::wording::for_model;

/// A part of the reply that the scan has accounted for.
enum Known {
    Value(Span),
    Wrapper(Edit),
}

impl Known {
    fn span(&self) -> Span {
        match self {
            Self::Value(span) => *span,
            Self::Wrapper(edit) => edit.span,
        }
    }
}

/// The edits that remove all but the `values`: the `wrappers` and the prose, in order.
pub(super) fn removals(raw: &str, values: &[Cleaned], wrappers: Vec<Edit>) -> Vec<Edit> {
    let values = values.iter().map(|value| Known::Value(value.span()));
    let wrappers = wrappers.into_iter().map(Known::Wrapper);
    let mut parts: Vec<Known> = values.chain(wrappers).collect();
    parts.sort_by_key(|part| part.span().start);

    let mut edits = Vec::new();
    let mut gap_start = 0;
    for part in parts {
        let span = part.span();
        remove_gap(raw, Span::new(gap_start, span.start), &mut edits);
        if let Known::Wrapper(edit) = part {
            edits.push(edit);
        }
        gap_start = span.end;
    }
    remove_gap(raw, Span::new(gap_start, raw.len()), &mut edits);
    edits
}

/// Adds the edit that removes `gap`, unless it is only space that JSON allows.
fn remove_gap(raw: &str, gap: Span, edits: &mut Vec<Edit>) {
    let text = gap.of(raw).trim_start_matches(is_json_space);
    let start = gap.end - text.len();
    let text = text.trim_end_matches(is_json_space);
    if text.is_empty() {
        return;
    }
    let kind = if text.chars().all(is_space) {
        EditKind::InvisibleSpace
    } else {
        EditKind::Prose
    };
    edits.push(Edit::new(kind, Span::new(start, start + text.len())));
}

/// Takes out of `edits` the prose that is really a string, a number or a literal.
/// One counts only when fenced, or when nothing else is said.
pub(super) fn take_lone_scalars(raw: &str, edits: &mut Vec<Edit>) -> Vec<Cleaned> {
    let prose = edits.iter().filter(|edit| edit.kind == EditKind::Prose);
    let is_alone = prose.count() == 1;
    let mut is_fenced = false;
    let mut scalars = Vec::new();
    edits.retain(|edit| {
        if edit.kind == EditKind::CodeFence {
            is_fenced = !is_fenced;
        }
        let may_be_value = edit.kind == EditKind::Prose && (is_alone || is_fenced);
        if may_be_value && let Some(scalar) = value_at(raw, edit.span) {
            scalars.push(scalar);
            return false;
        }
        true
    });
    scalars
}

/// The value that fills `span`.
fn value_at(raw: &str, span: Span) -> Option<Cleaned> {
    let mut value = Parser::whole(span.of(raw)).ok()?;
    value.remap(&|offset| span.start + offset);
    Some(value)
}

/// The fault of a reply that `edits` remove altogether.
pub(super) fn nothing_found(raw: &str, edits: &[Edit]) -> Box<Fault> {
    let has = |kind: EditKind| edits.iter().any(|edit| edit.kind == kind);
    let whole = Span::new(0, raw.len());
    if has(EditKind::Prose) {
        let message = for_model!("holds no JSON; reply with the JSON value");
        Fault::new(FaultKind::NoJson, whole, message)
    } else if has(EditKind::Reasoning) {
        let message = for_model!("holds reasoning but no answer; give the JSON after it");
        Fault::new(FaultKind::ReasoningOnly, whole, message)
    } else {
        let message = for_model!("is empty; reply with the JSON value");
        Fault::new(FaultKind::Empty, whole, message)
    }
}
