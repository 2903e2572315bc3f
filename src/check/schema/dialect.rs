//! Schemas as OpenAPI and older drafts spell them, put so that the validator, the prompt and strict
//! mode all read what their author meant.

use crate::json::{Path, schema_tree as tree};
use jsonschema::Draft;
use regex::{Captures, Regex};
use serde_json::{Map, Value, json};
use std::sync::LazyLock;

/// Draft 7 and those before it.
pub fn is_old(schema: &Value) -> bool {
    let draft = Draft::default().detect(schema);
    matches!(draft, Draft::Draft4 | Draft::Draft6 | Draft::Draft7)
}

/// Whether an old draft ignores this member of a schema that has a `$ref`.
fn is_lost_beside_reference(keyword: &str) -> bool {
    keyword != "$ref" && !tree::is_annotation(keyword) && tree::KEYWORDS.contains(&keyword)
}

pub fn translate(schema: &mut Value) {
    let names_no_draft = schema.get("$schema").is_none();
    let is_old = is_old(schema);
    tree::walk_mut(schema, &Path::default(), &mut |_, node| {
        if names_no_draft {
            spell_protobuf_anew(node);
            spell_tuple_anew(node);
            spell_bound_anew(node, "exclusiveMinimum", "minimum");
            spell_bound_anew(node, "exclusiveMaximum", "maximum");
        }
        if is_old {
            drop_ignored_limits(node);
            escape_plain_brackets(node);
        }
        allow_null(node);
    });
}

/// OpenAPI by way of protocol buffers has its types in capitals, and its integers in quotes.
fn spell_protobuf_anew(node: &mut Map<String, Value>) {
    let Some(Value::String(name)) = node.get_mut("type") else {
        return;
    };
    if !name.bytes().all(|letter| letter.is_ascii_uppercase()) {
        return;
    }
    name.make_ascii_lowercase();
    let is_integer = name == "integer";
    for (keyword, value) in node {
        if keyword.starts_with("min") || keyword.starts_with("max") {
            unquote_integer(value);
        } else if keyword == "enum" && is_integer {
            for allowed in value.as_array_mut().into_iter().flatten() {
                unquote_integer(allowed);
            }
        }
    }
}

fn unquote_integer(value: &mut Value) {
    if let Some(text) = value.as_str()
        && let Ok(integer) = text.parse::<i64>()
    {
        *value = integer.into();
    }
}

fn spell_tuple_anew(node: &mut Map<String, Value>) {
    if !node.get("items").is_some_and(Value::is_array) || node.contains_key("prefixItems") {
        return;
    }
    for (old, new) in [("items", "prefixItems"), ("additionalItems", "items")] {
        if let Some(value) = node.shift_remove(old) {
            node.insert(new.into(), value);
        }
    }
}

/// OpenAPI 3.0 and draft 4 put a flag beside the bound.
fn spell_bound_anew(node: &mut Map<String, Value>, exclusive: &str, inclusive: &str) {
    let Some(is_exclusive) = node.get(exclusive).and_then(Value::as_bool) else {
        return;
    };
    node.shift_remove(exclusive);
    if is_exclusive && let Some(bound) = node.shift_remove(inclusive) {
        node.insert(exclusive.into(), bound);
    }
}

/// Nothing may claim that these are checked. Subschemas stay, since a `$ref` may point into one.
fn drop_ignored_limits(node: &mut Map<String, Value>) {
    if node.contains_key("$ref") {
        node.retain(|keyword, value| value.is_object() || !is_lost_beside_reference(keyword));
    }
}

/// A bracket with no partner is a plain character in JavaScript and Python, but the old
/// meta-schemas are checked by a stricter grammar.
fn escape_plain_brackets(node: &mut Map<String, Value>) {
    static PIECE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let meaningful = r"\\[pPu]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}";
        Regex::new(&format!(r"{meaningful}|(?<plain>[{{}}\]])")).ok()
    });
    let Some(Value::String(pattern)) = node.get_mut("pattern") else {
        return;
    };
    if let Some(piece) = &*PIECE {
        let escape = |found: &Captures<'_>| match found.name("plain") {
            Some(bracket) => format!(r"\{}", bracket.as_str()),
            None => found[0].to_owned(),
        };
        *pattern = piece.replace_all(pattern, escape).into_owned();
    }
}

/// OpenAPI's `nullable: true`.
fn allow_null(node: &mut Map<String, Value>) {
    let Some(is_nullable) = node.get("nullable").and_then(Value::as_bool) else {
        return;
    };
    node.shift_remove("nullable");
    if !is_nullable {
        return;
    }
    let is_combined = ["$ref", "allOf", "anyOf", "oneOf", "const"]
        .iter()
        .any(|keyword| node.contains_key(*keyword));
    if is_combined {
        let (annotations, limits): (Map<_, _>, Map<_, _>) = std::mem::take(node)
            .into_iter()
            .partition(|(keyword, _)| tree::is_annotation(keyword));
        *node = annotations;
        node.insert("anyOf".into(), json!([limits, {"type": "null"}]));
        return;
    }
    if node.contains_key("type") {
        let mut types = tree::types(node);
        if types.iter().all(|name| name != "null") {
            types.push("null".into());
            node.insert("type".into(), types.into());
        }
    }
    if let Some(Value::Array(allowed)) = node.get_mut("enum")
        && !allowed.contains(&Value::Null)
    {
        allowed.push(Value::Null);
    }
}
