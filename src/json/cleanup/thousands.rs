//! Commas in a list that may be thousands separators, as in `[1,250, 2,500]`.

use super::Fault;
use crate::issue::{FaultKind, Span};
use crate::json::spans::Spans;
use crate::text;
use crate::wording::for_model;
use serde_json::Value;

const GROUP_DIGITS: usize = 3;

/// The fault of a list that has space after some commas, and none only where digits are grouped.
/// With no space anywhere, as in `[255,128,100]`, nothing says that a comma is special.
pub(super) fn find(raw: &str, items: &[Value], spans: &[Spans]) -> Option<Box<Fault>> {
    if !items.iter().any(Value::is_number) {
        return None;
    }
    let mut first_group = None;
    let mut has_spaced_comma = false;
    for pair in spans.windows(2) {
        let left = pair[0].value;
        let right = pair[1].value;
        if Span::new(left.end, right.start).of(raw) != "," {
            has_spaced_comma = true;
        } else if are_groups(left.of(raw), right.of(raw)) {
            first_group.get_or_insert(Span::new(left.start, right.end));
        } else {
            return None;
        }
    }
    let span = first_group?;
    if !has_spaced_comma {
        return None;
    }
    let message = for_model!(
        "has {numbers}, which may be one number or two; write numbers without thousands \
         separators, and a space after each comma",
        numbers = text::clip(span.of(raw), 40)
    );
    Some(Fault::new(FaultKind::BadNumber, span, message))
}

fn are_groups(left: &str, right: &str) -> bool {
    let left = left.trim_start_matches('-');
    let right = right.split('.').next().unwrap_or(right);
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let leads_group = left.len() <= GROUP_DIGITS && left != "0" && is_digits(left);
    leads_group && right.len() == GROUP_DIGITS && is_digits(right)
}
