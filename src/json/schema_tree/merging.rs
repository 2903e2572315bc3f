//! Two schemas as one, where no keyword of one contradicts the other's.

use super::is_annotation;
use serde_json::{Map, Value};

/// Adds `part` to `node` so that both hold. Returns false, changing nothing, if they clash.
pub fn merge(node: &mut Map<String, Value>, part: &Value) -> bool {
    let Some(part) = part.as_object() else {
        // The schema `true` adds nothing.
        return *part == true;
    };
    for (keyword, added) in part {
        if let Some(own) = node.get(keyword)
            && clashes(keyword, own, added)
        {
            return false;
        }
    }
    for (keyword, added) in part {
        match node.get_mut(keyword) {
            Some(own) => combine(keyword, own, added),
            None => {
                node.insert(keyword.clone(), added.clone());
            }
        }
    }
    true
}

fn clashes(keyword: &str, own: &Value, added: &Value) -> bool {
    match (keyword, own, added) {
        ("properties", Value::Object(own), Value::Object(added)) => added
            .iter()
            .any(|(name, schema)| own.get(name).is_some_and(|other| other != schema)),
        ("required", _, _) => false,
        _ => own != added && !is_annotation(keyword),
    }
}

/// Joins two values of a keyword that do not clash. Of two annotations, `own` stays.
fn combine(keyword: &str, own: &mut Value, added: &Value) {
    match (keyword, own, added) {
        ("properties", Value::Object(own), Value::Object(added)) => own.extend(added.clone()),
        ("required", Value::Array(own), Value::Array(added)) if own != added => {
            own.retain(|name| !added.contains(name));
            own.extend(added.clone());
        }
        _ => {}
    }
}
