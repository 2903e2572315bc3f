//! `$ref`: other files, and broken references.

use super::read;
use crate::error::{Error, Result, bail};
use crate::json::{Document, Locator, Path, schema_tree as tree};
use crate::wording::{Phrase, phrase};
use crate::{limits, text};
use percent_encoding::{CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

/// The file and the fragment of a reference. Either may be empty.
fn split(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}

/// The file that a reference in `from` names, as a path from the schema's folder.
fn file_of(reference: &str, from: &str) -> Option<String> {
    let (file, _) = split(reference);
    if file.is_empty() || file.contains(':') || file.starts_with('/') {
        return None;
    }
    let file = percent_decode_str(file).decode_utf8_lossy();
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in file.split('/').filter(|part| *part != ".") {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    Some(parts.join("/"))
}

/// The files that `schema` refers to. `from` is its own file, or empty for the task's schema.
pub fn files_named(schema: &Value, from: &str) -> Vec<String> {
    let mut files = Vec::new();
    tree::walk(schema, &mut |_, node| {
        if let Some(reference) = node["$ref"].as_str()
            && let Some(file) = file_of(reference, from)
        {
            files.push(file);
        }
    });
    files
}

/// `root` with `files` under `$defs`, so that the sketch and strict mode see all of it.
pub fn bundle(root: &Value, files: &BTreeMap<String, String>) -> Result<Value> {
    let mut bundled = root.clone();
    if files.is_empty() {
        return Ok(bundled);
    }
    if files.len() > limits::SCHEMA_FILES {
        bail!(
            "the schema refers to more files than the limit of {limit}; move some of them under \
             `$defs`",
            limit = limits::SCHEMA_FILES
        );
    }
    point_into_bundle(&mut bundled, "", files);
    for (file, source) in files {
        let mut schema = parse_file(file, source)?;
        point_into_bundle(&mut schema, file, files);
        tree::make_embeddable(&mut schema);
        if let Some(definitions) = definitions(&mut bundled) {
            definitions.insert(definition_name(file), schema);
        }
    }
    Ok(bundled)
}

fn parse_file(file: &str, source: &str) -> Result<Value> {
    let document = read::parse(source).map_err(|error| {
        let (line, _) = text::line_column(source, error.span.unwrap_or_default().start);
        Error::new(phrase!(
            "{path}, line {line}: {error}",
            path = file,
            line,
            error
        ))
    })?;
    Ok(document.value)
}

/// The `$defs` of `schema`, added if it has none.
fn definitions(schema: &mut Value) -> Option<&mut Map<String, Value>> {
    schema
        .as_object_mut()?
        .entry("$defs")
        .or_insert(Value::Object(Map::new()))
        .as_object_mut()
}

fn definition_name(file: &str) -> String {
    file.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "__")
}

/// Rewrites the references of `schema`, which came from the file `from`.
fn point_into_bundle(schema: &mut Value, from: &str, files: &BTreeMap<String, String>) {
    tree::walk_mut(schema, &Path::default(), &mut |_, node| {
        let Some(Value::String(reference)) = node.get_mut("$ref") else {
            return;
        };
        let (_, fragment) = split(reference);
        if let Some(file) = file_of(reference, from)
            && files.contains_key(&file)
        {
            *reference = bundled_reference(&file, fragment);
        } else if reference.starts_with('#') && !from.is_empty() {
            *reference = bundled_reference(from, fragment);
        }
    });
}

fn bundled_reference(file: &str, fragment: &str) -> String {
    let is_anchor = !fragment.is_empty() && !fragment.starts_with('/');
    if is_anchor {
        return format!("#{fragment}");
    }
    let name = definition_name(file);
    format!("#/$defs/{}{fragment}", utf8_percent_encode(&name, CONTROLS))
}

/// Advice about a reference that the validator could not follow, at its place if it can be found.
pub fn explain(cause: &str, schema: &Document) -> Error {
    let mut found = None;
    tree::walk(&schema.value, &mut |path, node| {
        if found.is_none()
            && let Some(reference) = node["$ref"].as_str()
            && let Some(advice) = advice(reference, cause, &schema.value)
        {
            let span = Locator::new(schema).member(&path.key("$ref"));
            found = Some(
                Error::new(phrase!("`$ref` {reference} {advice}", reference, advice)).at(span),
            );
        }
    });
    found.unwrap_or_else(|| {
        Error::new(phrase!(
            "the schema has a reference that cannot be followed offline: {cause}",
            cause
        ))
    })
}

/// What is wrong with `reference`, if it is the broken one.
fn advice(reference: &str, cause: &str, root: &Value) -> Option<Phrase> {
    let (file, _) = split(reference);
    let file = file.trim_start_matches(['.', '/']);
    if file.is_empty() {
        return match tree::target(root, reference) {
            Some(_) => None,
            None => Some(phrase!("points at nothing; check the name under `$defs`")),
        };
    }
    // The validator gives no place for a broken reference, but its text names the file.
    if !cause.contains(file) {
        None
    } else if file.contains("://") {
        Some(phrase!(
            "is remote, and reask never fetches a schema; save it in the task's folder and refer \
             to that file"
        ))
    } else {
        Some(phrase!("is not a file in the task's folder; put it there"))
    }
}
