//! `$ref`: other files, broken references, and loops without end.

use crate::error::{Error, Result};
use crate::json::{Path, Step, schema_tree as tree};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

/// How many references may lead from one to the next before a value is looked into.
const LONGEST_CHAIN: usize = 200;

/// The file that a reference in `from` names, from the schema's folder, and the fragment.
fn file_of<'r>(reference: &'r str, from: &str) -> Option<(String, &'r str)> {
    let (file, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    if file.is_empty() || file.contains(':') || file.starts_with('/') {
        return None;
    }
    let file = percent_encoding::percent_decode_str(file).decode_utf8_lossy();
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in file.split('/').filter(|part| *part != ".") {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    Some((parts.join("/"), fragment))
}

/// The files that `schema`, itself at `from`, refers to.
pub fn files_named(schema: &Value, from: &str) -> Vec<String> {
    let mut files = Vec::new();
    tree::walk(schema, &mut |_, node| {
        files.extend(
            node["$ref"]
                .as_str()
                .and_then(|reference| file_of(reference, from))
                .map(|(file, _)| file),
        )
    });
    files
}

/// `root` with `files` under `$defs`, so that the sketch and strict mode see all of it.
pub fn bundle(root: &Value, files: &BTreeMap<String, String>) -> Result<Value> {
    let mut bundled = root.clone();
    if files.is_empty() {
        return Ok(bundled);
    }
    let key = |file: &str| file.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "__");
    let local = |file: &str, fragment: &str| match fragment.chars().next() {
        None | Some('/') => format!(
            "#/$defs/{}{fragment}",
            percent_encoding::utf8_percent_encode(&key(file), percent_encoding::CONTROLS)
        ),
        Some(_) => format!("#{fragment}"),
    };
    let rewrite = |schema: &mut Value, from: &str| {
        tree::walk_mut(schema, &Path::default(), &mut |_, node| {
            let Some(Value::String(reference)) = node.get_mut("$ref") else {
                return;
            };
            match (file_of(reference, from), reference.strip_prefix('#')) {
                (Some((file, fragment)), _) if files.contains_key(&file) => {
                    *reference = local(&file, fragment)
                }
                (_, Some(fragment)) if !from.is_empty() => *reference = local(from, fragment),
                _ => {}
            }
        });
    };
    rewrite(&mut bundled, "");
    for (file, text) in files {
        let mut schema = super::parse(text)
            .map_err(|error| {
                let (line, _) =
                    crate::text::line_column(text, error.span.unwrap_or_default().start);
                Error::new(format!("{file}, line {line}: {error}"))
            })?
            .value;
        rewrite(&mut schema, file);
        if let Some(node) = schema.as_object_mut() {
            node.retain(|keyword, _| !matches!(keyword.as_str(), "$id" | "id" | "$schema"));
        }
        if let Some(Value::Object(definitions)) = bundled
            .as_object_mut()
            .map(|root| root.entry("$defs").or_insert(serde_json::json!({})))
        {
            definitions.insert(key(file), schema);
        }
    }
    Ok(bundled)
}

/// The place of a `$ref` that comes back to itself while still looking at the same value.
pub fn endless(root: &Value) -> Option<Path> {
    let mut is_open: HashMap<*const Value, bool> = HashMap::new();
    let mut found = None;
    tree::walk(root, &mut |path, node| {
        if found.is_none() && node.get("$ref").is_some() && loops(root, node, &mut is_open, 0) {
            found = Some(path.key("$ref"));
        }
    });
    found
}

fn loops(
    root: &Value,
    node: &Value,
    is_open: &mut HashMap<*const Value, bool>,
    depth: usize,
) -> bool {
    // Under another `$id`, `#` means another document, which the validator resolves.
    if node.get("$id").is_some() && !std::ptr::eq(node, root) {
        return false;
    }
    if let Some(open) = is_open.get(&std::ptr::from_ref(node)) {
        return *open;
    }
    is_open.insert(node, true);
    const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
    let same_value = |steps: &Path| matches!(steps.0.first(), Some(Step::Key(key)) if IN_PLACE.contains(&key.as_str()));
    let combined = tree::children(node)
        .into_iter()
        .filter(|(steps, _)| same_value(steps))
        .map(|(_, child)| child);
    let referred = node["$ref"]
        .as_str()
        .and_then(|reference| tree::target(root, reference));
    let found = depth > LONGEST_CHAIN
        || combined
            .chain(referred)
            .any(|next| loops(root, next, is_open, depth + 1));
    is_open.insert(node, false);
    found
}

/// Advice about a reference that the validator could not follow, and its place if it can be found.
pub fn explain(cause: &str, root: &Value) -> (String, Option<Path>) {
    let mut found = None;
    tree::walk(root, &mut |path, node| {
        let Some(reference) = node["$ref"].as_str().filter(|_| found.is_none()) else {
            return;
        };
        let file = reference
            .split('#')
            .next()
            .unwrap_or_default()
            .trim_start_matches(['.', '/']);
        let advice = match file {
            "" if tree::target(root, reference).is_none() => {
                "points at nothing; check the name under `$defs`"
            }
            _ if file.is_empty() || !cause.contains(file) => return,
            _ if file.contains("://") => {
                "is remote, and reask never fetches a schema; save it in the task's folder and refer to that file"
            }
            _ => "is not a file in the task's folder; put it there",
        };
        found = Some((
            format!("`$ref` {reference} {advice}"),
            Some(path.key("$ref")),
        ));
    });
    found.unwrap_or_else(|| {
        (
            format!("the schema has a reference that cannot be followed offline: {cause}"),
            None,
        )
    })
}
