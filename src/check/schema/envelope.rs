//! A schema copied with the request or the tool around it. Taken whole, it would accept anything.

use crate::json::Document;
use serde_json::Value;

/// The keys that lead from a request, a response format or a tool towards its schema.
const HOLDERS: [&str; 6] = [
    "response_format",
    "json_schema",
    "output_config",
    "text",
    "format",
    "function",
];
const SCHEMA_KEYS: [&str; 4] = ["schema", "parameters", "input_schema", "inputSchema"];
/// An envelope has none of these.
const SIGNS_OF_SCHEMA: [&str; 9] = [
    "properties",
    "required",
    "items",
    "enum",
    "const",
    "$ref",
    "allOf",
    "anyOf",
    "oneOf",
];
const JSON_TYPES: [&str; 7] = [
    "object", "array", "string", "number", "integer", "boolean", "null",
];

/// The schema inside, with its places in the whole text. Any other document comes back as it is.
pub fn unwrap(document: Document) -> Document {
    let Some(positions) = way_in(&document.value) else {
        return document;
    };
    let mut value = &document.value;
    let mut spans = &document.spans;
    for position in positions {
        let (Some(child), Some(child_spans)) = (nth(value, position), spans.children.get(position))
        else {
            return document;
        };
        value = child;
        spans = child_spans;
    }
    Document {
        value: value.clone(),
        spans: spans.clone(),
    }
}

fn nth(container: &Value, position: usize) -> Option<&Value> {
    match container {
        Value::Object(members) => members.values().nth(position),
        other => other.get(position),
    }
}

/// The position of each member or item on the way to the schema.
fn way_in(envelope: &Value) -> Option<Vec<usize>> {
    // Of several tools, none can be taken for the one that is meant.
    if let Some([only]) = envelope.as_array().map(Vec::as_slice) {
        return Some([vec![0], way_in(only)?].concat());
    }
    if is_schema(envelope) {
        return None;
    }
    for (position, (key, member)) in envelope.as_object()?.iter().enumerate() {
        let key = key.as_str();
        let leads_on = key == "tools" || HOLDERS.contains(&key);
        if leads_on && let Some(rest) = way_in(member) {
            return Some([vec![position], rest].concat());
        }
        if (leads_on || SCHEMA_KEYS.contains(&key)) && holds_whole_schema(key, member) {
            return Some(vec![position]);
        }
    }
    None
}

/// Under `text` or `format`, a plain type is more likely a field that lacks its `properties`.
fn holds_whole_schema(key: &str, member: &Value) -> bool {
    is_schema(member) && (SCHEMA_KEYS.contains(&key) || member.get("properties").is_some())
}

fn is_schema(node: &Value) -> bool {
    let has_json_type = match &node["type"] {
        Value::String(name) => JSON_TYPES.contains(&name.as_str()),
        other => other.is_array(),
    };
    has_json_type || SIGNS_OF_SCHEMA.iter().any(|key| node.get(key).is_some())
}
