//! Picks the answer when a reply holds several values.

use super::asked::{Asked, Sought};
use super::captions::Caption;
use super::forms::is_form;
use super::{Cleaned, Fault, Parsed};
use crate::issue::FaultKind;
use crate::json::{brief, same};
use crate::text;
use serde_json::{Map, Value};

/// The index of the one value that fits.
/// With none, that of the likeliest answer, whose errors are fed back.
pub(super) fn choose(raw: &str, candidates: &[Cleaned], sought: Sought<'_>) -> Parsed<usize> {
    let chosen = likeliest(raw, candidates, sought)?;
    let answer = &candidates[chosen];
    let Some(caption) = Caption::of(raw, answer.span()) else {
        return Ok(chosen);
    };
    let confirms = |other: &Cleaned| {
        Caption::of(raw, other.span()).is_none() && same(other.value(), answer.value())
    };
    if let Some(confirmed) = candidates.iter().position(confirms) {
        return Ok(confirmed);
    }
    let name = caption.name();
    let message = format!("is given as {name}; give the answer itself, with no words around it");
    Err(Fault::new(FaultKind::NotAnswer, answer.span(), message))
}

fn likeliest(raw: &str, candidates: &[Cleaned], sought: Sought<'_>) -> Parsed<usize> {
    if candidates.len() == 1 {
        return Ok(0);
    }
    let fits = sought.fits;
    let Some(first) = candidates.iter().position(|one| fits(one.value())) else {
        return Ok(longest(candidates));
    };
    let fitting = candidates[first].value();
    for other in &candidates[first + 1..] {
        if fits(other.value()) && !same(fitting, other.value()) {
            return Err(competing(fitting, other));
        }
    }
    // An example or a first try often fits where the answer after it, with the same keys, does not.
    if let Some(last) = last_with_keys_of(fitting, candidates)
        && !same(candidates[last].value(), fitting)
    {
        return Ok(last);
    }
    // A failed try at the answer makes the value that fits suspect, whichever comes first.
    for other in candidates {
        if contradicts(other.value(), fitting, sought.asked)
            && Caption::of(raw, other.span()).is_none()
        {
            return Err(competing(fitting, other));
        }
    }
    Ok(first)
}

/// Whether `other` answers the same question as `answer`, with other data.
fn contradicts(other: &Value, answer: &Value, asked: &Asked) -> bool {
    if is_form(other) || same(other, answer) {
        return false;
    }
    match (other, answer) {
        (Value::Array(items), Value::Array(answer_items)) => {
            let (Some(item), Some(answer_item)) = (items.first(), answer_items.first()) else {
                return items.iter().any(|item| asked.names_a_key_of(item));
            };
            match (item.as_object(), answer_item.as_object()) {
                (Some(record), Some(answer)) => record.keys().any(|key| answer.contains_key(key)),
                (None, None) => item.is_array() == answer_item.is_array(),
                _ => false,
            }
        }
        (_, Value::Object(answer)) => {
            let differs = |value: &Value| {
                record_of(value).is_some_and(|record| differs_at_a_key(record, answer, asked))
            };
            differs(other) || only_member(other).is_some_and(differs)
        }
        _ => false,
    }
}

fn differs_at_a_key(
    record: &Map<String, Value>,
    answer: &Map<String, Value>,
    asked: &Asked,
) -> bool {
    record.iter().any(|(key, value)| match answer.get(key) {
        Some(answered) => !same(value, answered) && !is_form(value),
        None => asked.names(key) && !is_form(value),
    })
}

/// The members of an object, or of the first item of a list.
pub(super) fn record_of(value: &Value) -> Option<&Map<String, Value>> {
    value.get(0).unwrap_or(value).as_object()
}

/// What may be the answer under a needless key.
fn only_member(value: &Value) -> Option<&Value> {
    let members = value.as_object()?;
    if members.len() != 1 {
        return None;
    }
    members.values().next()
}

fn longest(candidates: &[Cleaned]) -> usize {
    let length = |index: &usize| {
        let span = candidates[*index].span();
        span.end - span.start
    };
    (0..candidates.len()).max_by_key(length).unwrap_or(0)
}

/// The last candidate that has every key of `object`, which must have some.
fn last_with_keys_of(object: &Value, candidates: &[Cleaned]) -> Option<usize> {
    let members = object.as_object()?;
    if members.is_empty() {
        return None;
    }
    candidates
        .iter()
        .rposition(|one| members.keys().all(|key| one.value().get(key).is_some()))
}

fn competing(first: &Value, second: &Cleaned) -> Box<Fault> {
    let message = format!(
        "holds two different answers, {} and {}; give exactly one",
        text::clip(&brief(first), 40),
        text::clip(&brief(second.value()), 40)
    );
    Fault::new(FaultKind::Competing, second.span(), message)
}
