//! JSON as models write it: cleanup, places in the text, and paths in the value.

pub mod cleanup;
mod compare;
pub mod diff;
mod path;
pub mod schema_tree;
mod spans;

pub use compare::{canonical, same};
pub use path::{Path, Step};
pub use spans::{Document, Locator};

use serde_json::Value;

/// A value as JSON, short enough for a message.
pub fn brief(value: &Value) -> String {
    match value {
        Value::String(text) => Value::from(crate::text::clip(text, 80)).to_string(),
        other => {
            // A full buffer stops the writer, so a huge value costs no more than a small one.
            let mut buffer = [0_u8; 400];
            let mut free = &mut buffer[..];
            let _ = serde_json::to_writer(&mut free, other);
            let written = 400 - free.len();
            crate::text::clip(&String::from_utf8_lossy(&buffer[..written]), 80).into_owned()
        }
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
