//! Picks the answer when a reply holds several values.

use super::{Cleaned, Fault, Parsed};
use crate::issue::FaultKind;
use crate::json::{brief, same};
use crate::text;
use serde_json::Value;

/// The index of the one value that fits.
/// With none, that of the likeliest answer, whose errors are fed back.
pub(super) fn choose(candidates: &[Cleaned], fits: &dyn Fn(&Value) -> bool) -> Parsed<usize> {
    if candidates.len() == 1 {
        return Ok(0);
    }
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
    Ok(first)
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
