//! The structure of a JSON Schema: its subschemas, references and keywords.

use super::{Path, Step};
use serde_json::{Map, Value};
use std::collections::HashSet;

const ONE_SCHEMA: &[&str] = &[
    "items",
    "additionalItems",
    "additionalProperties",
    "unevaluatedItems",
    "unevaluatedProperties",
    "propertyNames",
    "contains",
    "not",
    "if",
    "then",
    "else",
    "contentSchema",
];
const SCHEMA_LISTS: &[&str] = &["allOf", "anyOf", "oneOf", "prefixItems", "items"];
const SCHEMA_MAPS: &[&str] = &[
    "properties",
    "patternProperties",
    "$defs",
    "definitions",
    "dependentSchemas",
    "dependencies",
];

/// Every keyword of drafts 4 to 2020-12.
pub const KEYWORDS: &[&str] = &[
    "$schema",
    "$id",
    "id",
    "$ref",
    "$anchor",
    "$dynamicRef",
    "$dynamicAnchor",
    "$recursiveRef",
    "$recursiveAnchor",
    "$vocabulary",
    "$comment",
    "$defs",
    "definitions",
    "title",
    "description",
    "default",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
    "type",
    "enum",
    "const",
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "minContains",
    "maxContains",
    "minItems",
    "maxItems",
    "uniqueItems",
    "properties",
    "patternProperties",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "required",
    "minProperties",
    "maxProperties",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "contentEncoding",
    "contentMediaType",
    "contentSchema",
];

/// Whether a keyword leaves the set of valid values as it is.
pub fn is_annotation(keyword: &str) -> bool {
    matches!(
        keyword,
        "$schema"
            | "$id"
            | "id"
            | "$anchor"
            | "$comment"
            | "$defs"
            | "definitions"
            | "title"
            | "description"
            | "default"
            | "examples"
            | "deprecated"
            | "readOnly"
            | "writeOnly"
    )
}

/// How a value of this `format` is written.
pub fn format_pattern(format: &str) -> Option<&'static str> {
    match format {
        "date" => Some("YYYY-MM-DD"),
        "date-time" => Some("YYYY-MM-DDThh:mm:ssZ"),
        "time" => Some("hh:mm:ssZ"),
        _ => None,
    }
}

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

/// The direct subschemas of `schema`, each with its path from it.
pub fn children(schema: &Value) -> Vec<(Path, &Value)> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let is = |keywords: &[&str]| keywords.contains(&keyword.as_str());
        let path = || Path::default().key(keyword);
        match value {
            Value::Array(items) if is(SCHEMA_LISTS) => found.extend(
                items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| (path().index(index), item)),
            ),
            Value::Object(members) if is(SCHEMA_MAPS) => found.extend(
                members
                    .iter()
                    .map(|(name, member)| (path().key(name), member)),
            ),
            Value::Object(_) if is(ONE_SCHEMA) => found.push((path(), value)),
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
        pending.extend(
            children(node)
                .into_iter()
                .rev()
                .map(|(steps, child)| (Path([path.0.clone(), steps.0].concat()), child)),
        );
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
            walk_mut(child, &Path([path.0.clone(), steps.0].concat()), visit);
        }
    }
}

/// What a local reference points at.
pub fn target<'s>(root: &'s Value, reference: &str) -> Option<&'s Value> {
    let fragment =
        percent_encoding::percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy();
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

/// `schema` and the schemas that may apply to the same value through `$ref` and the combiners.
pub fn alternatives<'s>(root: &'s Value, schemas: Vec<&'s Value>) -> Vec<&'s Value> {
    let (mut found, mut pending, mut seen) = (
        Vec::new(),
        std::collections::VecDeque::from(schemas),
        HashSet::new(),
    );
    while let Some(node) = pending.pop_front() {
        if seen.insert(std::ptr::from_ref(node)) {
            found.push(node);
            pending.extend(
                node["$ref"]
                    .as_str()
                    .and_then(|reference| target(root, reference)),
            );
            pending.extend(
                ["allOf", "anyOf", "oneOf"]
                    .iter()
                    .filter_map(|keyword| node[keyword].as_array())
                    .flatten(),
            );
            pending.extend(
                ["then", "else"]
                    .iter()
                    .filter_map(|keyword| node.get(keyword)),
            );
        }
    }
    found
}

/// The subschemas of `schemas` that describe the child at `step`.
pub fn descend<'s>(root: &'s Value, schemas: Vec<&'s Value>, step: &Step) -> Vec<&'s Value> {
    let child = |node: &'s Value| match step {
        Step::Key(key) => node["properties"].get(key).or(node
            .get("additionalProperties")
            .filter(|schema| schema.is_object())),
        Step::Index(index) => node["prefixItems"]
            .get(index)
            .or(node["items"].get(index))
            .or(node.get("items").filter(|schema| schema.is_object())),
    };
    alternatives(root, schemas)
        .into_iter()
        .filter_map(child)
        .collect()
}

/// Adds `part` to `node` so that both hold. Returns false, changing nothing, if they clash.
pub fn merge(node: &mut Map<String, Value>, part: &Value) -> bool {
    let Some(part) = part.as_object() else {
        return *part == true;
    };
    let clashes = |(keyword, value): (&String, &Value)| match (node.get(keyword), value) {
        (None, _) => false,
        (Some(Value::Object(own)), Value::Object(added)) if keyword == "properties" => added
            .iter()
            .any(|(name, schema)| own.get(name).is_some_and(|other| other != schema)),
        (Some(own), _) => own != value && keyword != "required" && !is_annotation(keyword),
    };
    if part.iter().any(clashes) {
        return false;
    }
    for (keyword, value) in part {
        match (node.entry(keyword).or_insert_with(|| value.clone()), value) {
            (Value::Object(own), Value::Object(added)) if keyword == "properties" => {
                own.extend(added.clone())
            }
            (Value::Array(own), Value::Array(added)) if keyword == "required" && own != added => {
                own.retain(|name| !added.contains(name));
                own.extend(added.clone());
            }
            _ => {}
        }
    }
    true
}
