//! What a subschema asks by itself, written as a schema.

use super::places::SchemaPlaces;
use super::subschemas::CompiledSubschema;
use crate::json::schema_tree as tree;
use serde_json::{Map, Value, json};

/// The schema behind [`CompiledSubschema::own_errors`].
pub fn of(subschema: &CompiledSubschema<'_>, places: &SchemaPlaces<'_>) -> Value {
    let Some(members) = subschema.node.as_object() else {
        return subschema.node.clone();
    };
    let mut own = Map::new();
    for (keyword, value) in members {
        if subschema.get(keyword).is_none() || tree::is_annotation(keyword) {
            continue;
        }
        let kept = match keyword.as_str() {
            "allOf" | "anyOf" | "oneOf" | "if" | "then" | "else" | "dependentSchemas"
            | "contentSchema" => continue,
            // With no target in the schema, it names a meta-schema, which the validator holds.
            "$ref" if subschema.targets.is_empty() => value.clone(),
            other if other.starts_with('$') => continue,
            // These stay, empty, since their neighbours depend on what they cover.
            "properties" | "patternProperties" | "dependencies" => each_member(value, &blank),
            "prefixItems" | "items" => each_item(value, &blank),
            "additionalProperties" | "additionalItems" if value.is_object() => json!({}),
            "not" | "contains" | "propertyNames" | "unevaluatedProperties" | "unevaluatedItems" => {
                places.link(value)
            }
            _ => value.clone(),
        };
        own.insert(keyword.clone(), kept);
    }
    if own.contains_key("unevaluatedProperties") || own.contains_key("unevaluatedItems") {
        own.insert("anyOf".into(), evaluators(subschema, places));
    }
    own.into()
}

/// Branches of a union that never fails, and marks as evaluated what `subschema` would.
fn evaluators(subschema: &CompiledSubschema<'_>, places: &SchemaPlaces<'_>) -> Value {
    let link = |schema: &Value| places.link(schema);
    let mut branches = vec![json!({})];
    branches.extend(subschema.targets.iter().copied().map(link));
    for keyword in ["allOf", "anyOf", "oneOf"] {
        branches.extend(subschema.list(keyword).unwrap_or_default().iter().map(link));
    }
    if let Some(dependents) = subschema.get("dependentSchemas") {
        branches.push(json!({"dependentSchemas": each_member(dependents, &link)}));
    }
    let mut conditional = json!({});
    for keyword in ["if", "then", "else"] {
        if let Some(schema) = subschema.get(keyword) {
            conditional[keyword] = link(schema);
        }
    }
    branches.push(conditional);
    branches.into()
}

/// A list of keys under `dependencies` is no schema, and stays.
fn blank(schema: &Value) -> Value {
    if schema.is_array() {
        return schema.clone();
    }
    json!({})
}

fn each_member(schemas: &Value, replace: &dyn Fn(&Value) -> Value) -> Value {
    let members = schemas.as_object().into_iter().flatten();
    members
        .map(|(name, schema)| (name.clone(), replace(schema)))
        .collect()
}

/// Takes one schema too, as `items` does.
fn each_item(schemas: &Value, replace: &dyn Fn(&Value) -> Value) -> Value {
    match schemas {
        Value::Array(schemas) => schemas.iter().map(replace).collect(),
        schema => replace(schema),
    }
}
