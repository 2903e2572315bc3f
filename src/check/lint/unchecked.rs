//! Where a schema checks less than its text says. These are told on every run, not only by lint.

use super::keywords;
use super::mistakes::SchemaMistakes;
use crate::check::schema::{Schema, dialect};
use crate::json::{Path, schema_tree as tree};
use serde_json::Value;

pub fn lint(schema: &Schema, path: &Path, node: &Value, mistakes: &mut SchemaMistakes<'_>) {
    keywords::ignored(path, node, mistakes);
    let Some(members) = node.as_object() else {
        return;
    };
    if members.contains_key("$ref") && dialect::is_old(&schema.document.value) {
        for keyword in members.keys() {
            if dialect::is_lost_beside_reference(keyword) {
                let message = format!(
                    "`{keyword}` is ignored beside `$ref` in the draft that `$schema` names; put \
                     both under `allOf`, or remove `$schema`"
                );
                mistakes.add(path.key(keyword), message);
            }
        }
    }
    let limits_nothing = |keyword: &String| {
        tree::is_annotation(keyword) || !tree::KEYWORDS.contains(&keyword.as_str())
    };
    // An empty schema says plainly that it means this.
    if path.0.is_empty() && !members.is_empty() && members.keys().all(limits_nothing) {
        let message = "the schema has no keyword that limits a value, so any JSON passes; give it \
                       `type` and `properties`, or a `$ref` to the definition that is meant";
        mistakes.add(path.clone(), message);
    }
}
