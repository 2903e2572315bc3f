//! Object schemas that let in more keys, or fewer, than their author meant.

use super::mistakes::SchemaMistakes;
use crate::json::{Path, Step, schema_tree as tree};
use crate::text;
use crate::wording::phrase;
use serde_json::{Map, Value};
use std::collections::HashSet;

pub fn lint(root: &Value, path: &Path, node: &Value, mistakes: &mut SchemaMistakes<'_>) {
    let owner = owner_of_piece(root, path);
    if let Some(required) = node["required"].as_array() {
        let declared = property_names(root, owner.unwrap_or(node));
        undeclared_required(path, required, &declared, mistakes);
    }
    closed_across_all_of(root, path, node, mistakes);
    let is_combined = node.get("allOf").is_some() || node.get("$ref").is_some();
    if owner.is_none() && !is_combined {
        left_lax(path, node, mistakes);
    }
}

/// The schema that the one at `path` is only a piece of. A piece need not be complete.
fn owner_of_piece<'r>(root: &'r Value, path: &Path) -> Option<&'r Value> {
    let at = |steps: &[Step]| Path(steps.to_vec()).get(root);
    match path.0.as_slice() {
        [steps @ .., Step::Key(keyword), Step::Index(_)] => match keyword.as_str() {
            "allOf" => at(steps),
            // A branch stands alone, unless the properties are declared beside the union.
            "anyOf" | "oneOf" => at(steps).filter(|owner| owner.get("properties").is_some()),
            _ => None,
        },
        // A property may be named `if`.
        [.., Step::Key(parent), _] if parent == "properties" => None,
        [steps @ .., Step::Key(keyword)] => match keyword.as_str() {
            "if" | "then" | "else" | "not" => at(steps),
            _ => None,
        },
        _ => None,
    }
}

fn property_names<'r>(root: &'r Value, schema: &'r Value) -> Vec<&'r str> {
    tree::alternatives(root, vec![schema])
        .into_iter()
        .filter_map(|alternative| alternative["properties"].as_object())
        .flat_map(Map::keys)
        .map(String::as_str)
        .collect()
}

fn undeclared_required(
    path: &Path,
    required: &[Value],
    declared: &[&str],
    mistakes: &mut SchemaMistakes<'_>,
) {
    let declared_set: HashSet<&str> = declared.iter().copied().collect();
    for (index, name) in required.iter().enumerate() {
        if let Some(name) = name.as_str()
            && !declared_set.contains(name)
        {
            let fix = match text::nearest(name, declared.iter().copied()) {
                Some(near) => phrase!("did you mean `{near}`?", near),
                None => phrase!("add it under `properties`"),
            };
            let message = phrase!(
                "`{name}` is required but is not a property; {fix}",
                name,
                fix
            );
            mistakes.add(path.key("required").index(index), message);
        }
    }
}

fn closed_across_all_of(
    root: &Value,
    path: &Path,
    node: &Value,
    mistakes: &mut SchemaMistakes<'_>,
) {
    let Some(pieces) = node.get("allOf") else {
        return;
    };
    let names = property_names(root, node);
    let mut report = |place: &Path, piece: &Value| {
        if let Some(name) = first_forbidden(root, piece, &names) {
            let message = phrase!(
                "`additionalProperties: false` does not see across `allOf`, so it forbids \
                 `{name}`; use `unevaluatedProperties: false` beside `allOf`",
                name
            );
            mistakes.add(place.key("additionalProperties"), message);
        }
    };
    if let Some(pieces) = pieces.as_array() {
        for (index, piece) in pieces.iter().enumerate() {
            report(&path.key("allOf").index(index), piece);
        }
    }
    report(path, node);
}

/// The first of `names` that `piece`, or the schema that it refers to, does not let in.
fn first_forbidden<'n>(root: &Value, piece: &Value, names: &[&'n str]) -> Option<&'n str> {
    let schema = piece["$ref"]
        .as_str()
        .and_then(|reference| tree::target(root, reference))
        .unwrap_or(piece);
    if schema["additionalProperties"] != false {
        return None;
    }
    names
        .iter()
        .copied()
        .find(|name| schema["properties"].get(name).is_none())
}

fn left_lax(path: &Path, node: &Value, mistakes: &mut SchemaMistakes<'_>) {
    if node["properties"].as_object().is_none_or(Map::is_empty) {
        return;
    }
    if node.get("required").is_none() {
        let message = phrase!(
            "no key is required, so `{{}}` passes; add `required`, or `\"required\": []` if that \
             is meant"
        );
        mistakes.add(path.key("properties"), message);
    }
    if node.get("additionalProperties").is_none() && node.get("unevaluatedProperties").is_none() {
        let message = phrase!(
            "invented and misspelt keys pass; add `\"additionalProperties\": false`, or `true` if \
             that is meant"
        );
        mistakes.add(path.key("properties"), message);
    }
}
