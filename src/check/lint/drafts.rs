//! Real keywords that have no effect in the schema's draft, or without their partner.

use super::mistakes::SchemaMistakes;
use crate::json::{Path, Step, schema_tree as tree};
use crate::wording::{Phrase, phrase};
use jsonschema::Draft;
use serde_json::Value;

/// These limit no value in the newest draft either, so an older one loses nothing.
const HARMLESS: [&str; 6] = [
    "$vocabulary",
    "$dynamicAnchor",
    "$recursiveAnchor",
    "contentEncoding",
    "contentMediaType",
    "contentSchema",
];

pub fn ignored(root: &Value, path: &Path, node: &Value, mistakes: &mut SchemaMistakes<'_>) {
    let Some(members) = node.as_object() else {
        return;
    };
    let draft = draft_at(root, path);
    for keyword in members.keys() {
        if let Some(reason) = why_ignored(keyword, node, draft) {
            let message = phrase!("`{keyword}` is ignored {reason}", keyword, reason);
            mistakes.add(path.key(keyword), message);
        }
    }
}

/// A subschema may name a draft of its own.
fn draft_at(root: &Value, path: &Path) -> Draft {
    let mut draft = Draft::default().detect(root);
    let mut node = root;
    for step in &path.0 {
        node = match step {
            Step::Key(key) => &node[key],
            Step::Index(index) => &node[index],
        };
        draft = draft.detect(node);
    }
    draft
}

/// With the next step.
fn why_ignored(keyword: &str, node: &Value, draft: Draft) -> Option<Phrase> {
    let has = |partner: &str| node.get(partner).is_some();
    let is_limit = tree::KEYWORDS.contains(&keyword) && !tree::is_annotation(keyword);
    if !is_limit || keyword == "$ref" || HARMLESS.contains(&keyword) {
        return None;
    }
    let reason = match keyword {
        _ if draft <= Draft::Draft7 && has("$ref") => {
            phrase!(
                "beside `$ref` in the draft that `$schema` names; put both under `allOf`, or \
                 remove `$schema`"
            )
        }
        "$recursiveRef" if draft != Draft::Draft201909 => {
            phrase!("outside draft 2019-09; use `$ref`")
        }
        _ if !draft.is_known_keyword(keyword) => {
            phrase!("since it is newer than the draft that `$schema` names; remove `$schema`")
        }
        "then" | "else" if !has("if") => phrase!("without `if`; add that beside it"),
        "if" if !has("then") && !has("else") => {
            phrase!("without `then` or `else`; add one beside it")
        }
        "minContains" | "maxContains" if !has("contains") => {
            phrase!(
                "without `contains`; add that, or count all items with `minItems` and `maxItems`"
            )
        }
        "additionalItems" if !node["items"].is_array() => {
            phrase!("unless `items` is a list of schemas; use `items` or `maxItems`")
        }
        _ => return None,
    };
    Some(reason)
}
