//! Equality as JSON means it: key order and number spelling do not matter, and no digit is lost.

use serde_json::{Map, Value};
use std::fmt::Write;

pub fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => {
            left == right || canonical_number(left.as_str()) == canonical_number(right.as_str())
        }
        (Value::Array(left), Value::Array(right)) => same_items(left, right),
        (Value::Object(left), Value::Object(right)) => same_members(left, right),
        _ => left == right,
    }
}

fn same_items(left: &[Value], right: &[Value]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(a, b)| same(a, b))
}

fn same_members(left: &Map<String, Value>, right: &Map<String, Value>) -> bool {
    if left.len() != right.len() {
        return false;
    }
    left.iter()
        .all(|(key, member)| right.get(key).is_some_and(|other| same(member, other)))
}

/// A text that is equal for two values exactly when they are the [`same`], for hashing.
pub fn canonical(value: &Value) -> String {
    let mut text = String::new();
    write_canonical(value, &mut text);
    text
}

fn write_canonical(value: &Value, text: &mut String) {
    match value {
        Value::Number(number) => text.push_str(&canonical_number(number.as_str())),
        Value::Array(items) => {
            text.push('[');
            for item in items {
                write_canonical(item, text);
            }
            text.push(']');
        }
        Value::Object(members) => {
            let mut members: Vec<(&String, &Value)> = members.iter().collect();
            members.sort_by_key(|(key, _)| *key);
            text.push('{');
            for (key, member) in members {
                let _ = write!(text, "{key:?}:");
                write_canonical(member, text);
            }
            text.push('}');
        }
        scalar => {
            let _ = write!(text, "{scalar}");
        }
    }
    text.push(',');
}

/// Significant digits and a power of ten: `1.50` and `15e-1` are both `15e-1`.
fn canonical_number(number: &str) -> String {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let Ok(exponent) = exponent.parse::<i64>() else {
        return number.into();
    };
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let mantissa = mantissa.trim_start_matches('-');
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let trimmed = digits.trim_end_matches('0');
    let power = i128::from(exponent) + whole.len() as i128 - trimmed.len() as i128;
    match trimmed.trim_start_matches('0') {
        "" => "0".into(),
        significant => format!("{sign}{significant}e{power}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_and_order_do_not_matter_but_every_digit_does() {
        for (left, right, equal) in [
            ("1.50", "15e-1", true),
            ("100", "1e2", true),
            ("-0.0", "0", true),
            ("0.01", "0.1", false),
            ("90071992547409921", "90071992547409922", false),
            (r#"{"a":1,"b":[2]}"#, r#"{"b":[2.0],"a":1}"#, true),
            ("[1,2]", "[2,1]", false),
            (r#""1""#, "1", false),
        ] {
            let (a, b) = (left.parse().unwrap(), right.parse().unwrap());
            assert_eq!(same(&a, &b), equal, "{left} {right}");
            assert_eq!(canonical(&a) == canonical(&b), equal, "{left} {right}");
        }
    }
}
