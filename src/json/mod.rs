//! JSON as models write it: cleanup, places in the text, and paths in the value.

mod alignment;
pub mod cleanup;
mod compare;
pub mod diff;
pub mod outline;
mod path;
pub mod schema_tree;
mod spans;

pub use compare::{canonical, same};
pub use path::{Path, Step, children, leaves};
pub use spans::{Document, Locator};

use crate::text::clip;
use rust_decimal::Decimal;
use serde_json::{Number, Value};

/// The characters of a value that a message shows.
const BRIEF_CHARS: usize = 80;
/// Room for more than that many characters, however wide, so that a cut always shows.
const BRIEF_BYTES: usize = 5 * BRIEF_CHARS;

/// A value as JSON, short enough for a message.
pub fn brief(value: &Value) -> String {
    if let Value::String(text) = value {
        return Value::from(clip(text, BRIEF_CHARS)).to_string();
    }
    // A full buffer stops the writer, so a huge value costs no more than a small one.
    let mut buffer = [0_u8; BRIEF_BYTES];
    let mut free = &mut buffer[..];
    let _ = serde_json::to_writer(&mut free, value);
    let written = BRIEF_BYTES - free.len();
    let json = String::from_utf8_lossy(&buffer[..written]);
    clip(&json, BRIEF_CHARS).into_owned()
}

/// Nothing for a number that is too large.
pub fn decimal(number: &Number) -> Option<Decimal> {
    let written = number.as_str();
    let plain = written.parse().ok();
    plain.or_else(|| Decimal::from_scientific(written).ok())
}

/// A value on one line, spaced as models write it.
pub fn one_line(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(one_line).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| {
                format!("{}: {}", Value::from(key.as_str()), one_line(value))
            };
            let members: Vec<String> = members.iter().map(member).collect();
            format!("{{{}}}", members.join(", "))
        }
        plain => plain.to_string(),
    }
}

/// A value as indented JSON.
pub fn pretty(value: &Value) -> String {
    format!("{value:#}")
}

/// For `deserialize_with`: a present `null` is `Some(Null)`, since `null` can be a valid answer.
pub fn present<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Value>, D::Error> {
    serde::Deserialize::deserialize(from).map(Some)
}

/// A TOML value as JSON. A date becomes the string that spells it.
pub fn from_toml(value: &toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) => (*number).into(),
        toml::Value::Boolean(flag) => (*flag).into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.iter().map(from_toml).collect(),
        toml::Value::Table(members) => members
            .iter()
            .map(|(key, member)| (key.clone(), from_toml(member)))
            .collect(),
    }
}
