//! CEL's conversions from one type to another. A time or a duration is a number of seconds.

use super::errors::{Evaluated, Unevaluable, mistake};
use super::values::{decimal, exact_decimal, huge_result, number, plain, string};
use crate::json::brief;
use crate::text;
use crate::wording::phrase;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;
use serde_json::Value;

const NANOSECONDS_IN: [(&str, i64); 8] = [
    ("h", 3_600_000_000_000),
    ("m", 60_000_000_000),
    ("s", 1_000_000_000),
    ("ms", 1_000_000),
    ("us", 1_000),
    ("\u{b5}s", 1_000),
    ("\u{3bc}s", 1_000),
    ("ns", 1),
];

/// A number loses its fraction, but a string must spell a whole number.
pub fn to_int(value: &Value) -> Evaluated<Decimal> {
    let converted = to_double(value)?;
    if let Value::String(text) = value
        && !is_digits(unsigned(text.trim()))
    {
        return Err(mistake(phrase!(
            "{value} does not hold a whole number; read it with double(), and int() that",
            value = brief(value)
        )));
    }
    Ok(converted.trunc())
}

pub fn to_uint(value: &Value) -> Evaluated<Decimal> {
    if to_double(value)? < Decimal::ZERO {
        let shown = brief(value);
        return Err(mistake(phrase!(
            "{shown} is negative; read it with int()",
            shown
        )));
    }
    to_int(value)
}

/// Unlike JSON, a string may have a plus, leading zeros, or no digit on one side of the point.
pub fn to_double(value: &Value) -> Evaluated<Decimal> {
    let Value::String(text) = value else {
        return decimal(value);
    };
    let text = text.trim();
    if !spells_a_number(text) {
        return Err(mistake(phrase!(
            "{value} does not hold a number; test it with matches() first",
            value = brief(value)
        )));
    }
    exact_decimal(text).ok_or_else(|| Unevaluable::HugeNumber(brief(value)))
}

fn spells_a_number(text: &str) -> bool {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let digits = unsigned(mantissa).replacen('.', "", 1);
    is_digits(&digits) && is_digits(unsigned(exponent))
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Equal numbers give equal text, however they were spelt.
pub fn to_text(value: &Value) -> String {
    if value.is_number()
        && let Ok(exact) = decimal(value)
    {
        return exact.normalize().to_string();
    }
    plain(value)
}

pub fn to_bool(value: &Value) -> Evaluated<bool> {
    if let Value::Bool(flag) = value {
        return Ok(*flag);
    }
    match string(value)? {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false),
        _ => Err(mistake(phrase!(
            "{value} does not hold true or false; compare it with == instead",
            value = brief(value)
        ))),
    }
}

/// Seconds since 1970. A date or time without an offset is in UTC.
pub fn to_timestamp(value: &Value) -> Evaluated<Value> {
    if value.is_number() {
        return Ok(value.clone());
    }
    let text = string(value)?;
    let in_utc = || Offset::UTC.to_timestamp(text.parse()?);
    match text.parse::<Timestamp>().or_else(|_| in_utc()) {
        Ok(time) => seconds(time.as_nanosecond()),
        Err(_) => Err(mistake(phrase!(
            "\"{text}\" is not a date as YYYY-MM-DD or a time as in RFC 3339; give it a `format` \
             in the schema",
            text = text::clip(text, 40)
        ))),
    }
}

pub fn to_duration(value: &Value) -> Evaluated<Value> {
    if value.is_number() {
        return Ok(value.clone());
    }
    let text = string(value)?;
    if let Ok(duration) = text.parse::<SignedDuration>() {
        return seconds(duration.as_nanos());
    }
    match sum_of_units(text) {
        Some(nanoseconds) => seconds(nanoseconds),
        None => Err(mistake(phrase!(
            "\"{text}\" is not a duration; write it as \"72h\" or \"1h30m\"",
            text = text::clip(text, 40)
        ))),
    }
}

/// The nanoseconds in the forms that CEL has and jiff lacks: `0`, `.5s`, `1.5h10m` and `30m1h`.
fn sum_of_units(text: &str) -> Option<i128> {
    let mut rest = unsigned(text);
    if rest == "0" {
        return Some(0);
    }
    let is_in_amount = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = Decimal::ZERO;
    loop {
        let (amount, after) = rest.split_at(rest.find(|c| !is_in_amount(c))?);
        let (unit, after) = after.split_at(after.find(is_in_amount).unwrap_or(after.len()));
        let (_, scale) = NANOSECONDS_IN.iter().find(|(name, _)| *name == unit)?;
        let part = exact_decimal(amount)?.checked_mul((*scale).into())?;
        total = total.checked_add(part)?;
        rest = after;
        if rest.is_empty() {
            break;
        }
    }
    if text.starts_with('-') {
        total = -total;
    }
    total.trunc().try_into().ok()
}

fn seconds(nanoseconds: i128) -> Evaluated<Value> {
    let seconds = Decimal::try_from_i128_with_scale(nanoseconds, 9).map_err(|_| huge_result())?;
    number(seconds.normalize())
}
