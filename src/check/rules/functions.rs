//! The operators and functions of rules. Every number is an exact decimal.

use super::evaluate::{Evaluator, Trouble};
use crate::json::{brief, canonical, same};
use crate::text;
use cel::common::ast::operators as op;
use regex::Regex;
use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::Value;
use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::RangeInclusive;

/// Each function with the number of arguments it takes. `x.f(y)` is `f(x, y)`.
const FUNCTIONS: &[(&str, RangeInclusive<usize>)] = &[
    ("size", 1..=1),
    ("sum", 1..=1),
    ("min", 1..=9),
    ("max", 1..=9),
    ("distinct", 1..=1),
    ("join", 1..=2),
    ("abs", 1..=1),
    ("round", 1..=2),
    ("floor", 1..=1),
    ("ceil", 1..=1),
    ("int", 1..=1),
    ("double", 1..=1),
    ("string", 1..=1),
    ("contains", 2..=2),
    ("startsWith", 2..=2),
    ("endsWith", 2..=2),
    ("matches", 2..=2),
    ("split", 2..=2),
    ("replace", 3..=3),
    ("lowerAscii", 1..=1),
    ("upperAscii", 1..=1),
    ("trim", 1..=1),
    ("timestamp", 1..=1),
    ("duration", 1..=1),
];

pub fn require(name: &str, arguments: usize) -> Result<(), String> {
    match FUNCTIONS.iter().find(|(known, _)| *known == name) {
        _ if !name.starts_with(char::is_alphabetic) => Ok(()),
        Some((_, counts)) if counts.contains(&arguments) => Ok(()),
        Some((_, counts)) => Err(format!(
            "`{name}` takes {}, counting the one before the dot; got {arguments}",
            text::count(counts.start(), "argument")
        )),
        None => Err(format!(
            "there is no function `{name}`; {}",
            text::suggest(
                name,
                &FUNCTIONS
                    .iter()
                    .map(|(known, _)| *known)
                    .collect::<Vec<_>>()
            )
        )),
    }
}

pub fn compile_pattern(pattern: &str) -> Result<Regex, String> {
    Regex::new(&with_ascii_classes(pattern)).map_err(|error| {
        format!(
            "the pattern {pattern} is not valid ({})",
            error.to_string().lines().last().unwrap_or_default()
        )
    })
}

/// CEL's patterns are RE2's, where `\d` is 0 to 9. The regex crate would let `３` pass.
fn with_ascii_classes(pattern: &str) -> String {
    let (mut ascii, mut rest) = (String::new(), pattern);
    while let Some((before, after)) = rest.split_once('\\') {
        let (escape, tail) =
            rest[before.len()..].split_at(1 + after.chars().next().map_or(0, char::len_utf8));
        ascii += before;
        ascii += match escape {
            r"\d" => "[0-9]",
            r"\D" => "[^0-9]",
            r"\w" => "[0-9A-Za-z_]",
            r"\W" => "[^0-9A-Za-z_]",
            r"\s" => r"[\t\n\f\r\x20]",
            r"\S" => r"[^\t\n\f\r\x20]",
            r"\b" => r"(?-u:\b)",
            r"\B" => r"(?-u:\B)",
            other => other,
        };
        rest = tail;
    }
    ascii + rest
}

/// The steps that reading or copying all of a value costs.
pub fn weight(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / 16,
        Value::Array(items) => items.iter().map(|item| 3 + weight(item)).sum(),
        Value::Object(members) => members.values().map(|member| 6 + weight(member)).sum(),
        _ => 0,
    }
}

/// A string without its quotes; anything else as JSON.
pub fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}

pub fn whole_number(value: &Value) -> Option<usize> {
    decimal(value)
        .ok()
        .filter(Decimal::is_integer)?
        .try_into()
        .ok()
}

fn mistake<T>(message: String) -> Result<T, Trouble> {
    Err(Trouble::Rule(message))
}

fn wrong_type<T>(value: &Value, needed: &str) -> Result<T, Trouble> {
    let advice = if value.is_null() {
        "allow for null first, as in `value == null || …`"
    } else {
        "check the types in the rule"
    };
    mistake(format!("{} is not {needed}; {advice}", brief(value)))
}

fn decimal(value: &Value) -> Result<Decimal, Trouble> {
    let Value::Number(number) = value else {
        return wrong_type(value, "a number");
    };
    let digits = number.as_str();
    let exact = match digits.split_once(['e', 'E']) {
        Some((mantissa, _)) => {
            Decimal::from_str_exact(mantissa).and_then(|_| Decimal::from_scientific(digits))
        }
        None => Decimal::from_str_exact(digits),
    };
    exact.map_err(|_| Trouble::HugeNumber(brief(value)))
}

fn number(result: Option<Decimal>) -> Result<Value, Trouble> {
    let parsed = result.and_then(|decimal| decimal.to_string().parse().ok());
    parsed
        .map(Value::Number)
        .ok_or_else(|| Trouble::HugeNumber("a result".into()))
}

fn string(value: &Value) -> Result<&str, Trouble> {
    value
        .as_str()
        .map_or_else(|| wrong_type(value, "a string"), Ok)
}

fn list(value: &Value) -> Result<&[Value], Trouble> {
    value
        .as_array()
        .map_or_else(|| wrong_type(value, "a list"), |items| Ok(items.as_slice()))
}

fn order(left: &Value, right: &Value) -> Result<Ordering, Trouble> {
    if left.is_string() {
        Ok(string(left)?.cmp(string(right)?))
    } else {
        Ok(decimal(left)?.cmp(&decimal(right)?))
    }
}

fn holds(container: &Value, item: &Value) -> Result<bool, Trouble> {
    match container {
        Value::Object(members) => Ok(members.contains_key(&plain(item))),
        Value::String(text) => Ok(text.contains(string(item)?)),
        _ => Ok(list(container)?.iter().any(|other| same(other, item))),
    }
}

pub fn apply(
    evaluator: &Evaluator<'_>,
    name: &str,
    arguments: &[&Value],
) -> Result<Value, Trouble> {
    let is_search = matches!(name, op::IN | "contains");
    let cost = |value: &&Value| match value {
        Value::Array(_) | Value::Object(_) if name == "size" => 1,
        Value::String(text) if is_search => text.len() / 1024,
        _ => weight(value),
    };
    evaluator.spend(arguments.iter().map(cost).sum())?;
    Ok(match (name, arguments) {
        (op::EQUALS, [a, b]) => same(a, b).into(),
        (op::NOT_EQUALS, [a, b]) => (!same(a, b)).into(),
        (op::LESS, [a, b]) => order(a, b)?.is_lt().into(),
        (op::LESS_EQUALS, [a, b]) => order(a, b)?.is_le().into(),
        (op::GREATER, [a, b]) => order(a, b)?.is_gt().into(),
        (op::GREATER_EQUALS, [a, b]) => order(a, b)?.is_ge().into(),
        (op::IN, [item, container]) | ("contains", [container, item]) => {
            holds(container, item)?.into()
        }
        (op::ADD, [Value::String(a), b]) => [a, string(b)?].concat().into(),
        (op::ADD, [Value::Array(a), b]) => [a, list(b)?].concat().into(),
        ("size", [Value::String(text)]) => text.chars().count().into(),
        ("size", [Value::Object(members)]) => members.len().into(),
        ("size", [items]) => list(items)?.len().into(),
        ("distinct", [items]) => {
            let mut seen = HashSet::new();
            list(items)?
                .iter()
                .filter(|item| seen.insert(canonical(item)))
                .cloned()
                .collect()
        }
        ("min" | "max", _) => {
            let items: Vec<&Value> = if let [items] = arguments {
                list(items)?.iter().collect()
            } else {
                arguments.to_vec()
            };
            let Some((first, rest)) = items.split_first() else {
                return mistake(format!(
                    "`{name}` of an empty list has no value; test size() first"
                ));
            };
            rest.iter()
                .try_fold(*first, |best, item| {
                    Ok(if order(item, best)?.is_lt() == (name == "min") {
                        *item
                    } else {
                        best
                    })
                })?
                .clone()
        }
        ("string", [value]) => plain(value).into(),
        ("join", [items, separator @ ..]) => {
            let (items, separator) = (
                list(items)?,
                separator.first().map_or(Ok(""), |text| string(text))?,
            );
            evaluator.spend(items.len() * separator.len() / 16)?;
            items
                .iter()
                .map(plain)
                .collect::<Vec<_>>()
                .join(separator)
                .into()
        }
        ("int" | "double", [Value::String(text)]) => match text.trim().parse() {
            Ok(parsed) => arithmetic(name, &[&Value::Number(parsed)])?,
            Err(_) => {
                return mistake(format!(
                    "{} does not hold a number; test it with matches() first",
                    brief(arguments[0])
                ));
            }
        },
        (
            "startsWith" | "endsWith" | "matches" | "split" | "replace" | "lowerAscii"
            | "upperAscii" | "trim" | "timestamp" | "duration",
            _,
        ) => textual(
            evaluator,
            name,
            &arguments
                .iter()
                .map(|value| string(value))
                .collect::<Result<Vec<_>, _>>()?,
        )?,
        _ => arithmetic(name, arguments)?,
    })
}

fn arithmetic(name: &str, arguments: &[&Value]) -> Result<Value, Trouble> {
    if let ("sum", [items]) = (name, arguments) {
        let terms: Vec<Decimal> = list(items)?.iter().map(decimal).collect::<Result<_, _>>()?;
        return number(
            terms
                .into_iter()
                .try_fold(Decimal::ZERO, Decimal::checked_add),
        );
    }
    let numbers: Vec<Decimal> = arguments
        .iter()
        .map(|value| decimal(value))
        .collect::<Result<_, _>>()?;
    let round = |value: &Decimal, places: u32| {
        Some(value.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero))
    };
    number(match (name, numbers.as_slice()) {
        (op::DIVIDE | op::MODULO, [_, zero]) if zero.is_zero() => {
            return mistake("it divides by zero; test the divisor first".into());
        }
        (op::ADD, [a, b]) => a.checked_add(*b),
        (op::SUBSTRACT, [a, b]) => a.checked_sub(*b),
        (op::MULTIPLY, [a, b]) => a.checked_mul(*b),
        (op::DIVIDE, [a, b]) => a.checked_div(*b),
        (op::MODULO, [a, b]) => a.checked_rem(*b),
        (op::NEGATE, [a]) => Some(-*a),
        ("abs", [a]) => Some(a.abs()),
        ("floor", [a]) => Some(a.floor()),
        ("ceil", [a]) => Some(a.ceil()),
        ("int", [a]) => Some(a.trunc()),
        ("double", [a]) => Some(*a),
        ("round", [a]) => round(a, 0),
        ("round", [a, places]) => match u32::try_from(*places) {
            Ok(places) => round(a, places),
            Err(_) => return mistake("`round` takes a number of decimal places from 0 up".into()),
        },
        _ => return mistake(format!("rules do not have `{name}`")),
    })
}

fn textual(evaluator: &Evaluator<'_>, name: &str, texts: &[&str]) -> Result<Value, Trouble> {
    let seconds = |nanoseconds: i128| {
        number(
            Decimal::try_from_i128_with_scale(nanoseconds, 9)
                .ok()
                .map(|seconds| seconds.normalize()),
        )
    };
    Ok(match (name, texts) {
        ("startsWith", [text, start]) => text.starts_with(start).into(),
        ("endsWith", [text, end]) => text.ends_with(end).into(),
        ("split", [text, separator]) => {
            evaluator.spend(4 * text.matches(separator).count())?;
            text.split(separator)
                .filter(|part| !separator.is_empty() || !part.is_empty())
                .collect()
        }
        ("replace", [text, from, to]) => {
            evaluator.spend(text.matches(from).count() * to.len() / 16)?;
            text.replace(from, to).into()
        }
        ("lowerAscii", [text]) => text.to_ascii_lowercase().into(),
        ("upperAscii", [text]) => text.to_ascii_uppercase().into(),
        ("trim", [text]) => text.trim().into(),
        ("matches", [text, pattern]) => {
            let mut patterns = evaluator.patterns.borrow_mut();
            if !patterns.contains_key(*pattern) {
                evaluator.spend(10_000)?;
                patterns.insert(
                    (*pattern).into(),
                    compile_pattern(pattern).map_err(Trouble::Rule)?,
                );
            }
            patterns
                .get(*pattern)
                .is_some_and(|regex| regex.is_match(text))
                .into()
        }
        ("timestamp", [text]) => {
            match text
                .parse::<jiff::Timestamp>()
                .or_else(|_| jiff::tz::Offset::UTC.to_timestamp(text.parse()?))
            {
                Ok(time) => seconds(time.as_nanosecond())?,
                Err(_) => {
                    return mistake(format!(
                        "\"{}\" is not a date as YYYY-MM-DD or a time as in RFC 3339; give it a `format` in the schema",
                        text::clip(text, 40)
                    ));
                }
            }
        }
        ("duration", [text]) => match text.parse::<jiff::SignedDuration>() {
            Ok(duration) => seconds(duration.as_nanos())?,
            Err(_) => {
                return mistake(format!(
                    "\"{}\" is not a duration; write it as \"72h\" or \"1h30m\"",
                    text::clip(text, 40)
                ));
            }
        },
        _ => return mistake(format!("rules do not have `{name}`")),
    })
}
