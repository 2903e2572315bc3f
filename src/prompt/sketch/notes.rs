//! The keywords that a sketch cannot draw, in words.

use super::Undrawn;
use super::drawing::join_json;
use crate::json::schema_tree::{KEYWORDS, is_annotation};
use crate::wording::{for_model, marked_for_model, translated_for_model};
use serde_json::{Map, Value};

/// The keywords of a lower and an upper bound, and what follows the numbers.
const RANGES: [(&str, &str, &str); 4] = [
    ("minimum", "maximum", ""),
    ("minLength", "maxLength", marked_for_model!(" characters")),
    ("minItems", "maxItems", marked_for_model!(" items")),
    ("minProperties", "maxProperties", marked_for_model!(" keys")),
];

/// Each note but a description.
const NOTES: [&str; 13] = [
    marked_for_model!("optional"),
    marked_for_model!("{low} to {high}{unit}"),
    marked_for_model!("at least {low}{unit}"),
    marked_for_model!("at most {high}{unit}"),
    marked_for_model!("above {value}"),
    marked_for_model!("below {value}"),
    marked_for_model!("a multiple of {value}"),
    marked_for_model!("matches {pattern}"),
    marked_for_model!("format: {value}"),
    marked_for_model!("no duplicates"),
    marked_for_model!("default {value}"),
    marked_for_model!("e.g. {examples}"),
    marked_for_model!("must also satisfy {keywords}"),
];

pub fn optional() -> &'static str {
    translated_for_model("optional")
}

/// Whether `text` begins as one of the notes that are worded here.
pub fn is_note(text: &str) -> bool {
    NOTES.iter().any(|note| begins_as(text, note))
}

/// Whether `text` begins as the message with this key does, in the task's language. A placeholder
/// at the very start stands for a number.
pub(super) fn begins_as(text: &str, key: &str) -> bool {
    let mut pieces = translated_for_model(key).split(['{', '}']).step_by(2);
    let opening = pieces.next().unwrap_or_default();
    if !opening.is_empty() {
        return text.starts_with(opening);
    }
    let halves = pieces.next().and_then(|words| text.split_once(words));
    halves.is_some_and(|(number, _)| number.parse::<f64>().is_ok())
}

pub fn in_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The notes for what is left of a schema. A constraint that has no wording is quoted as JSON.
pub(super) fn of(mut node: Undrawn) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(description) = node.shift_remove("description") {
        notes.push(one_line(&description));
    }
    modernise_bound(&mut node, "exclusiveMinimum", "minimum");
    modernise_bound(&mut node, "exclusiveMaximum", "maximum");
    for (low, high, unit) in RANGES {
        let unit = translated_for_model(unit);
        match (node.shift_remove(low), node.shift_remove(high)) {
            (Some(low), Some(high)) => {
                notes.push(for_model!("{low} to {high}{unit}", low, high, unit))
            }
            (Some(low), None) => notes.push(for_model!("at least {low}{unit}", low, unit)),
            (None, Some(high)) => notes.push(for_model!("at most {high}{unit}", high, unit)),
            (None, None) => {}
        }
    }

    let mut unworded = Map::new();
    for (keyword, value) in node {
        if let Some(note) = wording(&keyword, &value) {
            notes.push(note);
        } else if is_worth_quoting(&keyword, &value) {
            unworded.insert(keyword, value);
        }
    }
    if !unworded.is_empty() {
        notes.push(for_model!(
            "must also satisfy {keywords}",
            keywords = Value::Object(unworded)
        ));
    }
    notes
}

/// Draft 4 marks a bound as exclusive with a flag beside it. Later drafts give the number there.
fn modernise_bound(node: &mut Undrawn, exclusive: &str, inclusive: &str) {
    let Some(&Value::Bool(is_exclusive)) = node.get(exclusive) else {
        return;
    };
    node.shift_remove(exclusive);
    if is_exclusive && let Some(bound) = node.shift_remove(inclusive) {
        node.insert(exclusive.into(), bound);
    }
}

fn wording(keyword: &str, value: &Value) -> Option<String> {
    let note = match keyword {
        "exclusiveMinimum" => for_model!("above {value}", value),
        "exclusiveMaximum" => for_model!("below {value}", value),
        "multipleOf" => for_model!("a multiple of {value}", value),
        "pattern" => for_model!(
            "matches {pattern}",
            pattern = value.as_str().unwrap_or_default()
        ),
        "format" => for_model!("format: {value}", value = one_line(value)),
        "uniqueItems" if *value == true => for_model!("no duplicates"),
        "default" => for_model!("default {value}", value),
        "examples" => {
            let examples = value.as_array().map_or(&[][..], Vec::as_slice);
            for_model!("e.g. {examples}", examples = join_json(examples, ", "))
        }
        _ => return None,
    };
    Some(note)
}

fn is_worth_quoting(keyword: &str, value: &Value) -> bool {
    // It constrains only when true, and then it has a wording.
    if keyword == "uniqueItems" {
        return false;
    }
    let is_constraint = KEYWORDS.contains(&keyword) && !is_annotation(keyword);
    is_constraint && *value != false
}

fn one_line(value: &Value) -> String {
    match value {
        Value::String(text) => in_one_line(text),
        other => other.to_string(),
    }
}
