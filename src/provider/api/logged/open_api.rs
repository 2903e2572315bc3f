//! Gemini's older spelling of a schema, which comes from OpenAPI.

use super::spot::snake_case;
use serde_json::{Map, Value, json};

/// Counts are 64-bit numbers, which may come as strings.
const COUNTS: [&str; 6] = [
    "minItems",
    "maxItems",
    "minLength",
    "maxLength",
    "minProperties",
    "maxProperties",
];
const OTHER_KEYWORDS: [&str; 3] = ["anyOf", "additionalProperties", "propertyOrdering"];

pub fn to_json_schema(schema: &Value) -> Value {
    let Some(members) = schema.as_object() else {
        return schema.clone();
    };
    let mut converted = Map::new();
    for (key, value) in members {
        let keyword = keyword_of(key);
        if let Some(value) = converted_value(keyword, value) {
            converted.insert(keyword.into(), value);
        }
    }
    if schema["nullable"] == true {
        allow_null(&mut converted);
    }
    converted.into()
}

fn keyword_of(key: &str) -> &str {
    let mut known = COUNTS.into_iter().chain(OTHER_KEYWORDS);
    match key {
        "defs" => "$defs",
        "ref" => "$ref",
        _ => known.find(|known| snake_case(known) == key).unwrap_or(key),
    }
}

/// Nothing, for what has no place in a JSON Schema.
fn converted_value(keyword: &str, value: &Value) -> Option<Value> {
    Some(match (keyword, value) {
        ("nullable" | "propertyOrdering", _) => return None,
        ("type", Value::String(name)) if name == "TYPE_UNSPECIFIED" => return None,
        ("format", Value::String(name)) if name == "enum" => return None,
        ("type", Value::String(name)) => name.to_lowercase().into(),
        ("$ref", Value::String(target)) => target.replacen("#/defs/", "#/$defs/", 1).into(),
        ("items" | "additionalProperties", _) => to_json_schema(value),
        ("anyOf", Value::Array(options)) => options.iter().map(to_json_schema).collect(),
        ("properties" | "$defs", Value::Object(named)) => named
            .iter()
            .map(|(name, schema)| (name.clone(), to_json_schema(schema)))
            .collect(),
        (_, Value::String(count)) if COUNTS.contains(&keyword) => count.parse::<u64>().ok()?.into(),
        _ => value.clone(),
    })
}

fn allow_null(schema: &mut Map<String, Value>) {
    if let Some(kind) = schema.get_mut("type")
        && kind.is_string()
        && kind != "null"
    {
        *kind = json!([kind, "null"]);
    }
    if let Some(Value::Array(options)) = schema.get_mut("enum") {
        options.push(Value::Null);
    }
    if let Some(Value::Array(options)) = schema.get_mut("anyOf") {
        options.push(json!({"type": "null"}));
    }
}
