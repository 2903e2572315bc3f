//! Where a schema checks less than its text says. These are told on every run, not only by lint.

use super::mistakes::SchemaMistakes;
use super::{drafts, formats, keywords};
use crate::check::schema::Schema;
use crate::error::Error;
use crate::json::{Path, schema_tree as tree};
use crate::wording::phrase;
use serde_json::Value;

/// Only the findings that say the schema checks less than its author thinks.
pub fn unchecked(schema: &Schema) -> Vec<Error> {
    let root = &schema.document.value;
    let mut mistakes = SchemaMistakes::new(&schema.document);
    limitless(root, &mut mistakes);
    tree::walk(root, &mut |path, node| {
        ignored(root, path, node, &mut mistakes);
    });
    // The definitions that were not written here are the files that `$ref` names.
    for (name, file) in schema.value["$defs"].as_object().into_iter().flatten() {
        if root["$defs"].get(name).is_none() {
            mistakes.enter_file(name);
            let start = Path::default().key("$defs").key(name);
            tree::walk(file, &mut |path, node| {
                ignored(&schema.value, &start.join(path), node, &mut mistakes);
            });
        }
    }
    [schema.passed_over.clone(), mistakes.into_errors()].concat()
}

fn ignored(root: &Value, path: &Path, node: &Value, mistakes: &mut SchemaMistakes<'_>) {
    keywords::ignored(path, node, mistakes);
    formats::ignored(path, node, mistakes);
    drafts::ignored(root, path, node, mistakes);
}

fn limitless(root: &Value, mistakes: &mut SchemaMistakes<'_>) {
    let limits_nothing = |keyword: &String| {
        tree::is_annotation(keyword) || !tree::KEYWORDS.contains(&keyword.as_str())
    };
    // An empty schema says plainly that it means this.
    if let Some(members) = root.as_object()
        && !members.is_empty()
        && members.keys().all(limits_nothing)
    {
        let message = phrase!(
            "the schema has no keyword that limits a value, so any JSON passes; give it `type` \
             and `properties`, or a `$ref` to the definition that is meant"
        );
        mistakes.add(Path::default(), message);
    }
}
