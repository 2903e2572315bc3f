//! JSON values as rules see them. Every number is an exact decimal.

use super::errors::{Evaluated, Unevaluable, mistake};
use crate::json::{brief, same};
use crate::text;
use crate::wording::{Phrase, for_model, phrase};
use rust_decimal::Decimal;
use serde_json::Value;
use std::cmp::Ordering;

fn wrong_type(value: &Value, needed: Phrase) -> Unevaluable {
    let advice = if value.is_null() {
        phrase!("allow for null first, as in `value == null || …`")
    } else {
        phrase!("check the types in the rule")
    };
    mistake(phrase!(
        "{value} is not {needed}; {advice}",
        value = brief(value),
        needed,
        advice
    ))
}

pub fn string(value: &Value) -> Evaluated<&str> {
    value
        .as_str()
        .ok_or_else(|| wrong_type(value, phrase!("a string")))
}

pub fn list(value: &Value) -> Evaluated<&[Value]> {
    match value {
        Value::Array(items) => Ok(items),
        other => Err(wrong_type(other, phrase!("a list"))),
    }
}

pub fn decimal(value: &Value) -> Evaluated<Decimal> {
    let Value::Number(number) = value else {
        return Err(wrong_type(value, phrase!("a number")));
    };
    exact_decimal(number.as_str()).ok_or_else(|| Unevaluable::HugeNumber(brief(value)))
}

pub fn exact_decimal(digits: &str) -> Option<Decimal> {
    let Some((mantissa, _exponent)) = digits.split_once(['e', 'E']) else {
        return Decimal::from_str_exact(digits).ok();
    };
    // `from_scientific` alone would round a mantissa that is too long.
    Decimal::from_str_exact(mantissa).ok()?;
    Decimal::from_scientific(digits).ok()
}

/// The error for arithmetic that overflowed.
pub fn huge_result() -> Unevaluable {
    Unevaluable::HugeNumber(for_model!("a result"))
}

pub fn number(decimal: Decimal) -> Evaluated<Value> {
    match decimal.to_string().parse() {
        Ok(number) => Ok(Value::Number(number)),
        Err(_) => Err(huge_result()),
    }
}

/// A string without its quotes; anything else as JSON.
pub fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub fn order(left: &Value, right: &Value) -> Evaluated<Ordering> {
    match left {
        Value::String(left) => Ok(left.as_str().cmp(string(right)?)),
        _ => Ok(decimal(left)?.cmp(&decimal(right)?)),
    }
}

/// Whether `item` is a key of an object, a part of a text or an item of a list.
pub fn holds(container: &Value, item: &Value) -> Evaluated<bool> {
    match container {
        Value::Object(members) => Ok(members.contains_key(&plain(item))),
        Value::String(text) => Ok(text.contains(string(item)?)),
        _ => Ok(list(container)?.iter().any(|other| same(other, item))),
    }
}

/// The item or member of `container` at `key`.
pub fn child<'c>(container: &'c Value, key: &Value) -> Evaluated<&'c Value> {
    let found = match container {
        Value::Array(items) => as_index(key).and_then(|index| items.get(index)),
        _ => container.get(plain(key)),
    };
    found.ok_or_else(|| no_such_child(container, key))
}

fn as_index(value: &Value) -> Option<usize> {
    let number = decimal(value).ok()?;
    if !number.is_integer() {
        return None;
    }
    number.try_into().ok()
}

fn no_such_child(container: &Value, key: &Value) -> Unevaluable {
    let advice = if let Some(members) = container.as_object()
        && let Some(name) = key.as_str()
        && let Some(near) = text::nearest(name, members.keys().map(String::as_str))
    {
        phrase!("did you mean `{near}`?", near)
    } else {
        phrase!("test for it first, with has(), size() or `!= null`")
    };
    let container = brief(container);
    mistake(phrase!(
        "there is no {key} in {container}; {advice}",
        key,
        container,
        advice
    ))
}
