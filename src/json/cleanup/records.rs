//! Objects given one after another, where a list of them was asked for.

use super::asked::{RootKind, Sought};
use super::{Cleaned, Edit, EditKind, Fault, Parsed};
use crate::issue::{FaultKind, Span};
use crate::json::same;
use crate::json::spans::{Document, Spans};
use crate::wording::for_model;
use serde_json::Value;

/// The candidates as they are, or the one list that they make. `removals` are the edits around them.
pub(super) fn join(
    raw: &str,
    candidates: Vec<Cleaned>,
    removals: &[Edit],
    sought: Sought<'_>,
) -> Parsed<Vec<Cleaned>> {
    let [first, .., last] = &candidates[..] else {
        return Ok(candidates);
    };
    let is_record = |one: &Cleaned| one.value().is_object() && !(sought.fits)(one.value());
    if sought.asked.root != RootKind::List || !candidates.iter().all(is_record) {
        return Ok(candidates);
    }

    let span = Span::new(first.span().start, last.span().end);
    let between = |pair: &[Cleaned]| Span::new(pair[0].span().end, pair[1].span().start).of(raw);
    let are_adjacent = candidates
        .windows(2)
        .all(|pair| between(pair).trim().is_empty());
    // No bracket says that the list is whole, so words after it may stand for more.
    let may_go_on = removals
        .iter()
        .any(|edit| edit.kind == EditKind::Prose && edit.span.start >= span.end);
    let may_be_one_repeated = candidates
        .iter()
        .all(|one| same(one.value(), first.value()));
    if !are_adjacent || may_go_on || may_be_one_repeated {
        let count = candidates.len();
        let message = for_model!(
            "holds {count} separate objects; give one array of all the items",
            count
        );
        return Err(Fault::new(FaultKind::Fragment, span, message));
    }
    Ok(vec![list_of(candidates, span)])
}

fn list_of(records: Vec<Cleaned>, span: Span) -> Cleaned {
    let mut items = Vec::new();
    let mut children = Vec::new();
    let mut edits = vec![Edit::new(EditKind::MissingList, span)];
    for record in records {
        items.push(record.document.value);
        children.push(record.document.spans);
        edits.extend(record.edits);
    }
    let spans = Spans {
        value: span,
        member_start: span.start,
        children: children.into(),
    };
    let value = Value::Array(items);
    Cleaned::new(Document { value, spans }, edits)
}
