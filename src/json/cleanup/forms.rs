//! What stands for a value when a model describes a form, as in `{a: number}`.

use serde_json::Value;

const TYPE_NAMES: &[&str] = &[
    "string",
    "str",
    "number",
    "integer",
    "int",
    "float",
    "boolean",
    "bool",
    "array",
    "list",
    "object",
    "value",
    "数字",
    "整数",
    "数値",
    "字符串",
    "文字列",
];

pub(super) fn is_type_name(word: &str) -> bool {
    TYPE_NAMES
        .iter()
        .any(|name| name.eq_ignore_ascii_case(word))
}

/// Whether `text` begins with a type's name, `<name>` or an ellipsis.
pub(super) fn starts_with_form(text: &str) -> bool {
    let word = text.split(|c: char| !c.is_alphanumeric()).next();
    text.starts_with(['<', '…']) || text.starts_with("..") || word.is_some_and(is_type_name)
}

/// Whether `value` holds something, and all of it only stands for data.
pub(super) fn is_form(value: &Value) -> bool {
    match value {
        Value::String(text) => starts_with_form(text),
        Value::Array(items) => !items.is_empty() && items.iter().all(is_form),
        Value::Object(members) => {
            is_schema(value) || (!members.is_empty() && members.values().all(is_form))
        }
        _ => false,
    }
}

fn is_schema(value: &Value) -> bool {
    let has_parts = value["properties"].is_object() || value["items"].is_object();
    has_parts && value["type"].as_str().is_some_and(is_type_name)
}
