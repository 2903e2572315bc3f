//! Words for the types and values that a schema allows: `a string or null`, `one of 1, 2, 3`.

use crate::json::schema_tree as tree;
use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;
use std::fmt;

/// The most choices that one message lists.
pub const MOST_LISTED: usize = 100;
/// How far to look through references and unions for what a missing key takes.
const HINT_DEPTH: usize = 4;

#[derive(Clone, PartialEq)]
pub enum Allowed {
    Null,
    /// Opens with a type or a format: `a string`.
    Described(String),
    /// One value as JSON, or a list of choices.
    Listed(String),
}

impl Allowed {
    fn value(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            other => Self::Listed(other.to_string()),
        }
    }

    fn of_type(name: &str) -> Self {
        match name {
            "null" => Self::Null,
            "integer" | "object" | "array" => Self::Described(format!("an {name}")),
            _ => Self::Described(format!("a {name}")),
        }
    }

    pub fn of_format(format: &str) -> Self {
        Self::Described(match tree::format_pattern(format) {
            Some(pattern) => format!("a real {format} as {pattern}"),
            None if format == "regex" => "a valid regular expression".into(),
            None => format!("a valid {format}"),
        })
    }

    /// One phrase for all of `choices`, without repeats and with null last.
    pub fn any_of(choices: &[Self]) -> Self {
        let mut listed: Vec<&Self> = Vec::new();
        for choice in choices.iter().take(MOST_LISTED) {
            if !listed.contains(&choice) {
                listed.push(choice);
            }
        }
        listed.sort_by_key(|choice| matches!(choice, Self::Null));
        match listed.as_slice() {
            [] => Self::Listed("absent".into()),
            [only] => (*only).clone(),
            [Self::Described(first), second] => Self::Described(format!("{first} or {second}")),
            [first, Self::Null] => Self::Listed(format!("{first} or null")),
            all => {
                let words: Vec<&str> = all.iter().map(|choice| choice.as_str()).collect();
                let mut phrase = format!("one of {}", words.join(", "));
                if choices.len() > MOST_LISTED {
                    phrase += &format!(" and {} more", choices.len() - MOST_LISTED);
                }
                Self::Listed(phrase)
            }
        }
    }

    fn as_str(&self) -> &str {
        match self {
            Self::Null => "null",
            Self::Described(words) | Self::Listed(words) => words,
        }
    }
}

impl fmt::Display for Allowed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// The types or values that an error lists as allowed, if it is of that sort.
pub fn choices(error: &ValidationError<'_>) -> Vec<Allowed> {
    match error.kind() {
        Kind::Type { kind } => match kind {
            TypeKind::Single(only) => vec![Allowed::of_type(&only.to_string())],
            TypeKind::Multiple(types) => types
                .iter()
                .map(|one| Allowed::of_type(&one.to_string()))
                .collect(),
        },
        Kind::Enum { options } => match options.as_array() {
            Some(options) => options.iter().map(Allowed::value).collect(),
            None => Vec::new(),
        },
        Kind::Constant { expected_value } => vec![Allowed::value(expected_value)],
        _ => Vec::new(),
    }
}

/// What to give for a missing key whose schema is `schema`, if that can be said in few words.
pub fn hint(root: &Value, schema: &Value) -> Option<Allowed> {
    hint_at(root, schema, 0)
}

fn hint_at(root: &Value, schema: &Value, depth: usize) -> Option<Allowed> {
    if depth >= HINT_DEPTH {
        return None;
    }
    let members = schema.as_object()?;
    let choices: Vec<Allowed> = if let Some(only) = members.get("const") {
        vec![Allowed::value(only)]
    } else if let Some(options) = schema["enum"].as_array() {
        options.iter().map(Allowed::value).collect()
    } else if let Some(reference) = schema["$ref"].as_str() {
        return hint_at(root, tree::target(root, reference)?, depth + 1);
    } else if let Some(branches) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        // A union multiplies the work, so it counts as two levels.
        branches
            .iter()
            .take(MOST_LISTED)
            .map(|branch| hint_at(root, branch, depth + 2))
            .collect::<Option<_>>()?
    } else {
        let describe = |name: &String| match schema["format"].as_str() {
            Some(format) if name == "string" => Allowed::of_format(format),
            _ => Allowed::of_type(name),
        };
        tree::types(members).iter().map(describe).collect()
    };
    if choices.is_empty() {
        return None;
    }
    Some(Allowed::any_of(&choices))
}
