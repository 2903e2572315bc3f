//! Formats that promise a check which nothing makes.

use super::mistakes::SchemaMistakes;
use crate::check::schema::formats;
use crate::json::{Path, schema_tree as tree};
use crate::text;
use crate::wording::phrase;
use serde_json::Value;

/// These say what a string is for, and any string will do.
const ANY_TEXT: [&str; 7] = [
    "password",
    "binary",
    "path",
    "file-path",
    "directory-path",
    "textarea",
    "markdown",
];
/// These say how a number is stored.
const STORAGE: [&str; 6] = ["int32", "int64", "uint32", "uint64", "float", "double"];

pub fn ignored(path: &Path, node: &Value, mistakes: &mut SchemaMistakes<'_>) {
    let Some(format) = node["format"].as_str() else {
        return;
    };
    let message = if !may_be_string(node) {
        if !formats::is_checked(format) {
            return;
        }
        phrase!(
            "the format `{format}` is for strings only, so it is ignored here; change `type`",
            format
        )
    } else if formats::is_checked(format) || needs_no_check(format, node) {
        return;
    } else {
        let fix = match text::nearest(format, formats::STANDARD.iter().copied()) {
            Some(near) => phrase!("did you mean `{near}`?", near),
            None => phrase!("add a `pattern` beside it"),
        };
        phrase!(
            "the format `{format}` is unknown, so it is not checked; {fix}",
            format,
            fix
        )
    };
    mistakes.add(path.key("format"), message);
}

/// Too common in generated schemas, and too seldom broken, to be told on every run.
pub fn unbounded(path: &Path, node: &Value, mistakes: &mut SchemaMistakes<'_>) {
    let has_limit = ["maximum", "exclusiveMaximum", "enum"]
        .iter()
        .any(|keyword| node.get(keyword).is_some());
    if let Some(format @ ("int32" | "uint32")) = node["format"].as_str()
        && !has_limit
    {
        let message = phrase!(
            "a number too large for `{format}` passes; add `maximum`",
            format
        );
        mistakes.add(path.key("format"), message);
    }
}

fn may_be_string(node: &Value) -> bool {
    let types = node.as_object().map(tree::types).unwrap_or_default();
    types.is_empty() || types.iter().any(|name| name.eq_ignore_ascii_case("string"))
}

fn needs_no_check(format: &str, node: &Value) -> bool {
    // A number's digits in a string are not checked by `type`.
    let is_storage = STORAGE.contains(&format) && node.get("type").is_none();
    // Zod puts several patterns under `allOf`.
    let mut pieces = node["allOf"].as_array().into_iter().flatten();
    is_storage || ANY_TEXT.contains(&format) || spells_out(node) || pieces.any(spells_out)
}

/// Whether another keyword says which strings pass, so that the format only gives them a name.
fn spells_out(node: &Value) -> bool {
    ["pattern", "enum", "const"]
        .iter()
        .any(|keyword| node.get(keyword).is_some())
}
