//! Two mistakes about the whole reply, which a list of per-key errors would only obscure.

use crate::check::context::Locate;
use crate::issue::{Issue, IssueKind, Stage};
use crate::json::{Path, schema_tree};
use crate::wording::for_model;
use serde_json::Value;

/// Whether `value` is a schema for the same keys. A lax schema would pass its own echo.
pub fn echoes(schema: &Value, value: &Value) -> bool {
    if schema["type"] == "array" {
        return value["type"] == "array" && value["items"].is_object();
    }
    let Some(expected) = schema["properties"].as_object() else {
        return false;
    };
    let Some(given) = value["properties"].as_object() else {
        return false;
    };
    let looks_like_schema =
        value["type"] == "object" || value.get("$schema").is_some() || value["required"].is_array();
    looks_like_schema
        && !expected.contains_key("properties")
        && given.keys().any(|key| expected.contains_key(key))
}

/// The only member of `value`, if it is an object or array under a key that `schema` lacks.
pub fn wrapper<'v>(schema: &Value, value: &'v Value) -> Option<(&'v str, &'v Value)> {
    let members = value.as_object()?;
    let (key, content) = members.iter().next()?;
    let is_container = content.is_object() || content.is_array();
    let is_expected = schema["properties"].get(key).is_some();
    if members.len() == 1 && is_container && !is_expected {
        Some((key, content))
    } else {
        None
    }
}

/// Whether `content` would fit only because `schema` says nothing of its like.
pub fn fits_by_default(schema: &Value, content: &Value) -> bool {
    let nodes = schema_tree::alternatives(schema, vec![schema]);
    let has = |keyword: &str| nodes.iter().any(|node| node.get(keyword).is_some());
    let Some(members) = content.as_object() else {
        return !has("type") && !has("items") && !has("prefixItems");
    };
    // In a map, any key may be data.
    let is_map = nodes.iter().any(|node| {
        node["additionalProperties"].is_object() || node["patternProperties"].is_object()
    });
    is_map && !has("required") && (members.is_empty() || !has("type"))
}

/// Whether a wrapper passed only because every key is optional and other keys were not thought of.
pub fn hides_the_keys(schema: &Value, content: &Value) -> bool {
    let invites_other_keys = [
        "additionalProperties",
        "patternProperties",
        "unevaluatedProperties",
    ]
    .iter()
    .any(|keyword| schema.get(keyword).is_some());
    let Some(expected) = schema["properties"].as_object() else {
        return false;
    };
    !invites_other_keys && expected.keys().any(|key| content.get(key).is_some())
}

pub fn echo_issue(locate: &mut Locate<'_>) -> Issue {
    let message = for_model!(
        "echoes the schema instead of answering; give the data that the schema describes"
    );
    at_root(IssueKind::SchemaEcho, message, locate)
}

pub fn wrapper_issue(key: &str, locate: &mut Locate<'_>) -> Issue {
    let key = Value::from(key);
    let message = for_model!(
        "wraps the answer in the needless key {key}; give its content alone",
        key
    );
    at_root(IssueKind::Wrapped, message, locate)
}

fn at_root(kind: IssueKind, message: String, locate: &mut Locate<'_>) -> Issue {
    let root = Path::default();
    Issue {
        may_remove: true,
        ..root.issue(Stage::Schema, kind, locate(&root, false), message)
    }
}
