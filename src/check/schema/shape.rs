//! Two mistakes about the whole reply, which a list of per-key errors would only obscure.

use super::Schema;
use crate::issue::IssueKind;
use serde_json::Value;

/// The kind and message, if the reply echoes the schema or wraps the answer in a needless key.
pub fn diagnose(schema: &Schema, value: &Value, error_count: usize) -> Option<(IssueKind, String)> {
    if echoes(&schema.value, value) {
        return Some((
            IssueKind::SchemaEcho,
            "echoes the schema instead of answering; give the data that the schema describes"
                .into(),
        ));
    }
    let (key, inner) = value
        .as_object()
        .filter(|members| members.len() == 1 && error_count > 0)?
        .iter()
        .next()?;
    let is_container = inner.is_object() || inner.is_array();
    let is_expected = schema.value["properties"].get(key).is_some();
    let is_wrapper = is_container && !is_expected && schema.fits(inner);
    is_wrapper.then(|| {
        (
            IssueKind::Wrapped,
            format!(
                "wraps the answer in the needless key {}; give its content alone",
                Value::from(key.as_str())
            ),
        )
    })
}

/// Whether `value` is a schema for the same keys. A lax schema would pass its own echo.
pub fn echoes(schema: &Value, value: &Value) -> bool {
    let asks_for = |key: &str| schema["properties"].get(key).is_some();
    if schema["type"] == "array" {
        return value["type"] == "array" && value["items"].is_object();
    }
    let (Some(expected), Some(given)) = (
        schema["properties"].as_object(),
        value["properties"].as_object(),
    ) else {
        return false;
    };
    let looks_like_schema =
        value["type"] == "object" || value.get("$schema").is_some() || value["required"].is_array();
    looks_like_schema
        && !asks_for("properties")
        && given.keys().any(|key| expected.contains_key(key))
}
