//! The keywords that a sketch cannot draw, in words.

use super::Undrawn;
use super::drawing::join_json;
use crate::json::schema_tree::{KEYWORDS, is_annotation};
use serde_json::{Map, Value};

/// The keywords of a lower and an upper bound, and what follows the numbers.
const RANGES: [(&str, &str, &str); 4] = [
    ("minimum", "maximum", ""),
    ("minLength", "maxLength", " characters"),
    ("minItems", "maxItems", " items"),
    ("minProperties", "maxProperties", " keys"),
];

/// How each note begins, but for a description and a range.
const OPENINGS: [&str; 12] = [
    "optional",
    "at least ",
    "at most ",
    "above ",
    "below ",
    "a multiple of ",
    "matches ",
    "format: ",
    "no duplicates",
    "default ",
    "e.g. ",
    "must also satisfy ",
];

/// Whether `text` begins as one of the notes that are worded here.
pub fn is_note(text: &str) -> bool {
    let range = text.split_once(" to ");
    let is_range = range.is_some_and(|(low, _)| low.parse::<f64>().is_ok());
    is_range || OPENINGS.iter().any(|opening| text.starts_with(opening))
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
        match (node.shift_remove(low), node.shift_remove(high)) {
            (Some(low), Some(high)) => notes.push(format!("{low} to {high}{unit}")),
            (Some(low), None) => notes.push(format!("at least {low}{unit}")),
            (None, Some(high)) => notes.push(format!("at most {high}{unit}")),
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
        notes.push(format!("must also satisfy {}", Value::Object(unworded)));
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
        "exclusiveMinimum" => format!("above {value}"),
        "exclusiveMaximum" => format!("below {value}"),
        "multipleOf" => format!("a multiple of {value}"),
        "pattern" => format!("matches {}", value.as_str().unwrap_or_default()),
        "format" => format!("format: {}", one_line(value)),
        "uniqueItems" if *value == true => "no duplicates".into(),
        "default" => format!("default {value}"),
        "examples" => match value {
            Value::Array(examples) => format!("e.g. {}", join_json(examples, ", ")),
            _ => "e.g. ".into(),
        },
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
