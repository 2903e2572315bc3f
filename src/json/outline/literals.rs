//! The types and the listed values that several subschemas allow together.

use super::conjunction::Subschema;
use crate::json::{same, schema_tree as tree};
use serde_json::Value;

const TYPES: [&str; 7] = [
    "string", "number", "integer", "boolean", "null", "array", "object",
];

pub enum AllowedTypes {
    Any,
    /// By `type`, `enum` or `const`.
    Stated(Vec<&'static str>),
    Implied(&'static str),
}

pub fn is_of_type(value: &Value, name: &str) -> bool {
    match value {
        Value::String(_) => name == "string",
        Value::Number(number) => {
            let is_whole = number.as_f64().is_some_and(|number| number.fract() == 0.0);
            name == "number" || (name == "integer" && is_whole)
        }
        Value::Bool(_) => name == "boolean",
        Value::Null => name == "null",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

/// The values that every `enum` and `const` allows, if there is one.
pub fn listed<'s>(subschemas: &[Subschema<'s>]) -> Option<Vec<&'s Value>> {
    let mut lists: Vec<Vec<&Value>> = Vec::new();
    for subschema in subschemas {
        if let Value::Array(options) = &subschema.node["enum"] {
            lists.push(options.iter().collect());
        }
        if let Some(only) = subschema.node.get("const") {
            lists.push(vec![only]);
        }
    }
    let mut allowed = lists.pop()?;
    for list in lists {
        allowed.retain(|value| list.iter().any(|other| same(value, other)));
    }
    Some(allowed)
}

pub fn types(subschemas: &[Subschema<'_>], listed: Option<&[&Value]>) -> AllowedTypes {
    let mut names = TYPES.to_vec();
    let mut is_stated = false;
    for subschema in subschemas {
        if let Some(node) = subschema.node.as_object()
            && node.contains_key("type")
        {
            let stated = tree::types(node);
            let allows = |name: &str| stated.iter().any(|one| one == name);
            names.retain(|name| allows(name) || (*name == "integer" && allows("number")));
            is_stated = true;
        }
    }
    if let Some(listed) = listed {
        names.retain(|name| listed.iter().any(|value| is_of_type(value, name)));
        is_stated = true;
    }
    if !is_stated {
        return implied(subschemas);
    }
    if names.contains(&"number") {
        names.retain(|name| *name != "integer");
    }
    // Models lean to the first alternative, and null is seldom the answer.
    names.sort_by_key(|name| *name == "null");
    AllowedTypes::Stated(names)
}

fn implied(subschemas: &[Subschema<'_>]) -> AllowedTypes {
    let has = |keyword: &str| subschemas.iter().any(|one| one.node.get(keyword).is_some());
    if has("properties") || has("patternProperties") || has("additionalProperties") {
        AllowedTypes::Implied("object")
    } else if has("items") || has("prefixItems") {
        AllowedTypes::Implied("array")
    } else {
        AllowedTypes::Any
    }
}
