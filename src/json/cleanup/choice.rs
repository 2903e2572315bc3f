//! Picks the answer when a reply holds several values.

use super::asked::Sought;
use super::captions::Caption;
use super::rivals::Rivalry;
use super::{Cleaned, Fault, Parsed};
use crate::issue::FaultKind;
use crate::json::{brief, same};
use crate::text;
use crate::wording::for_model;
use serde_json::{Map, Value};

pub(super) struct Chosen {
    pub index: usize,
    pub warning: Option<Box<Fault>>,
}

/// The one value that fits. With none, the likeliest answer, whose errors are fed back.
pub(super) fn choose(raw: &str, candidates: &[Cleaned], sought: Sought<'_>) -> Parsed<Chosen> {
    let sure = |index| Chosen {
        index,
        warning: None,
    };
    let chosen = likeliest(raw, candidates, sought)?;
    let answer = &candidates[chosen];
    let Some(caption) = Caption::of(raw, answer.span()) else {
        return Ok(sure(chosen));
    };
    let confirms = |other: &Cleaned| {
        Caption::of(raw, other.span()).is_none() && same(other.value(), answer.value())
    };
    if let Some(confirmed) = candidates.iter().position(confirms) {
        return Ok(sure(confirmed));
    }
    if caption == Caption::PossibleExample {
        let message =
            for_model!("may be only an example, by the words around it; give the answer alone");
        return Ok(Chosen {
            index: chosen,
            warning: Some(Fault::new(FaultKind::NotAnswer, answer.span(), message)),
        });
    }
    let name = caption.name();
    let message = for_model!(
        "is given as {name}; give the answer itself, with no words around it",
        name
    );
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
    let rivalry = Rivalry::new(raw, &candidates[first], sought.asked);
    // An example or a first try often fits where the answer after it, with the same keys, does not.
    if let Some(last) = last_with_keys_of(fitting, candidates, &rivalry)
        && !same(candidates[last].value(), fitting)
    {
        return Ok(last);
    }
    // A failed try at the answer makes the value that fits suspect, whichever comes first.
    for other in candidates {
        if rivalry.is_rival(other) {
            return Err(competing(fitting, other));
        }
    }
    Ok(first)
}

/// The members of an object, or of the first item of a list.
pub(super) fn record_of(value: &Value) -> Option<&Map<String, Value>> {
    value.get(0).unwrap_or(value).as_object()
}

fn longest(candidates: &[Cleaned]) -> usize {
    let length = |index: &usize| {
        let span = candidates[*index].span();
        span.end - span.start
    };
    (0..candidates.len()).max_by_key(length).unwrap_or(0)
}

/// The last candidate that has every key of `object`, which must have some. Asides do not count.
fn last_with_keys_of(
    object: &Value,
    candidates: &[Cleaned],
    rivalry: &Rivalry<'_>,
) -> Option<usize> {
    let members = object.as_object()?;
    if members.is_empty() {
        return None;
    }
    candidates.iter().rposition(|one| {
        members.keys().all(|key| one.value().get(key).is_some()) && !rivalry.is_aside(one)
    })
}

fn competing(first: &Value, second: &Cleaned) -> Box<Fault> {
    let message = for_model!(
        "holds two different answers, {first} and {second}; give exactly one",
        first = text::clip(&brief(first), 40),
        second = text::clip(&brief(second.value()), 40)
    );
    Fault::new(FaultKind::Competing, second.span(), message)
}
