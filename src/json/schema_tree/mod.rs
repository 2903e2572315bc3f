//! The structure of a JSON Schema: its subschemas, references and keywords.

mod keywords;
mod merging;

pub use keywords::{KEYWORDS, format_pattern, is_annotation};
pub use merging::merge;

use super::{Path, Step};
use keywords::{ONE_SCHEMA, SCHEMA_LISTS, SCHEMA_MAPS};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use std::collections::{HashSet, VecDeque};

/// The types that a node names, or that its keywords imply.
pub fn types(node: &Map<String, Value>) -> Vec<String> {
    let has = |keywords: &[&str]| keywords.iter().any(|keyword| node.contains_key(*keyword));
    match node.get("type") {
        Some(Value::String(kind)) => vec![kind.clone()],
        Some(Value::Array(kinds)) => kinds
            .iter()
            .filter_map(Value::as_str)
            .map(String::from)
            .collect(),
        _ if has(&["properties", "required"]) => vec!["object".into()],
        _ if has(&["items", "prefixItems"]) => vec!["array".into()],
        _ => Vec::new(),
    }
}

/// The direct subschemas of `schema` that are objects, each with its path from it.
pub fn children(schema: &Value) -> Vec<(Path, &Value)> {
    let Some(node) = schema.as_object() else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for (keyword, value) in node {
        let keyword = keyword.as_str();
        let path = || Path::default().key(keyword);
        match value {
            Value::Array(items) if SCHEMA_LISTS.contains(&keyword) => {
                for (index, item) in items.iter().enumerate() {
                    found.push((path().index(index), item));
                }
            }
            Value::Object(members) if SCHEMA_MAPS.contains(&keyword) => {
                for (name, member) in members {
                    found.push((path().key(name), member));
                }
            }
            Value::Object(_) if ONE_SCHEMA.contains(&keyword) => found.push((path(), value)),
            _ => {}
        }
    }
    found.retain(|(_, child)| child.is_object());
    found
}

/// Visits `root` and every subschema, parents first.
pub fn walk<'s>(root: &'s Value, visit: &mut dyn FnMut(&Path, &'s Value)) {
    let mut pending = vec![(Path::default(), root)];
    while let Some((path, node)) = pending.pop() {
        visit(&path, node);
        // Reversed, so that the first child is popped first.
        for (steps, child) in children(node).into_iter().rev() {
            pending.push((path.join(&steps), child));
        }
    }
}

/// The same, for changing them. Subschemas that a visit adds are visited too.
pub fn walk_mut(
    node: &mut Value,
    path: &Path,
    visit: &mut dyn FnMut(&Path, &mut Map<String, Value>),
) {
    let Some(members) = node.as_object_mut() else {
        return;
    };
    visit(path, members);
    let below: Vec<Path> = children(node).into_iter().map(|(steps, _)| steps).collect();
    for steps in below {
        if let Some(child) = node.pointer_mut(&steps.pointer()) {
            walk_mut(child, &path.join(&steps), visit);
        }
    }
}

/// Takes out what would make `schema` a document of its own inside another, and so change `#`.
pub fn make_embeddable(schema: &mut Value) {
    if let Some(members) = schema.as_object_mut() {
        members.retain(|keyword, _| !matches!(keyword.as_str(), "$id" | "id" | "$schema"));
    }
}

/// What a local reference points at.
pub fn target<'s>(root: &'s Value, reference: &str) -> Option<&'s Value> {
    let fragment = percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy();
    if fragment.is_empty() || fragment.starts_with('/') {
        return root.pointer(&fragment);
    }
    let mut found = None;
    walk(root, &mut |_, node| {
        if node["$anchor"] == *fragment || node["$id"] == reference {
            found = Some(node);
        }
    });
    found
}

/// `schemas`, and those that may apply to the same value through `$ref` and the combiners.
pub fn alternatives<'s>(root: &'s Value, schemas: Vec<&'s Value>) -> Vec<&'s Value> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = VecDeque::from(schemas);
    while let Some(node) = pending.pop_front() {
        // References may form a loop.
        let is_new = seen.insert(std::ptr::from_ref(node));
        if !is_new {
            continue;
        }
        found.push(node);
        if let Some(reference) = node["$ref"].as_str() {
            pending.extend(target(root, reference));
        }
        for keyword in ["allOf", "anyOf", "oneOf"] {
            if let Some(branches) = node[keyword].as_array() {
                pending.extend(branches);
            }
        }
        pending.extend(node.get("then"));
        pending.extend(node.get("else"));
    }
    found
}

/// The subschemas of `schemas` that describe the child at `step`.
pub fn descend<'s>(root: &'s Value, schemas: Vec<&'s Value>, step: &Step) -> Vec<&'s Value> {
    alternatives(root, schemas)
        .into_iter()
        .filter_map(|node| schema_of_child(node, step))
        .collect()
}

/// The schema that `node` gives the child at `step` alone, or else the one for all other children.
fn schema_of_child<'s>(node: &'s Value, step: &Step) -> Option<&'s Value> {
    let own = match step {
        Step::Key(key) => node["properties"].get(key),
        Step::Index(index) => node["prefixItems"].get(index).or(node["items"].get(index)),
    };
    let others = match step {
        Step::Key(_) => node.get("additionalProperties"),
        Step::Index(_) => node.get("items"),
    };
    own.or(others.filter(|schema| schema.is_object()))
}
