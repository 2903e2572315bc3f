//! Words for the types and values that a schema allows: `a string or null`, `one of 1, 2, 3`.

use crate::json::schema_tree as tree;
use crate::wording::for_model;
use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;
use std::collections::HashSet;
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
            "integer" => Self::Described(for_model!("an integer")),
            "object" => Self::Described(for_model!("an object")),
            "array" => Self::Described(for_model!("an array")),
            "string" => Self::Described(for_model!("a string")),
            "number" => Self::Described(for_model!("a number")),
            "boolean" => Self::Described(for_model!("a boolean")),
            _ => Self::Described(for_model!("a {name}", name)),
        }
    }

    pub fn of_format(format: &str) -> Self {
        Self::Described(match tree::format_pattern(format) {
            Some(pattern) => for_model!("a real {format} as {pattern}", format, pattern),
            None if format == "regex" => for_model!("a valid regular expression"),
            None => for_model!("a valid {format}", format),
        })
    }

    fn as_str(&self) -> &str {
        match self {
            Self::Null => "null",
            Self::Described(words) | Self::Listed(words) => words,
        }
    }
}

/// The first choices, as many as a message lists, and a count of the rest.
#[derive(Clone, Default)]
pub struct AllowedList {
    listed: Vec<Allowed>,
    unlisted: usize,
}

impl AllowedList {
    fn of_values(values: &[Value]) -> Self {
        let mut list: Self = values
            .iter()
            .take(MOST_LISTED)
            .map(Allowed::value)
            .collect();
        list.unlisted = values.len().saturating_sub(MOST_LISTED);
        list
    }

    pub fn len(&self) -> usize {
        self.listed.len() + self.unlisted
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    pub fn append(&mut self, other: Self) {
        self.unlisted += other.unlisted;
        for choice in other.listed {
            if self.listed.contains(&choice) {
                continue;
            }
            if self.listed.len() < MOST_LISTED {
                self.listed.push(choice);
            } else {
                self.unlisted += 1;
            }
        }
    }

    pub fn without(mut self, other: &Self) -> Self {
        self.listed.retain(|choice| !other.listed.contains(choice));
        self
    }

    /// One phrase for all the choices, without repeats and with null last.
    pub fn phrase(&self) -> Allowed {
        let mut seen = HashSet::new();
        let mut listed: Vec<&Allowed> = self.listed.iter().collect();
        listed.retain(|choice| seen.insert(choice.as_str()));
        listed.sort_by_key(|choice| matches!(choice, Allowed::Null));
        match listed.as_slice() {
            [] => Allowed::Listed(for_model!("absent")),
            [only] => (*only).clone(),
            [Allowed::Described(first), second] => {
                Allowed::Described(for_model!("{first} or {second}", first, second))
            }
            [first, Allowed::Null] => Allowed::Listed(for_model!("{first} or null", first)),
            all => {
                let words: Vec<&str> = all.iter().map(|choice| choice.as_str()).collect();
                let mut phrase = for_model!("one of {words}", words = words.join(", "));
                if self.unlisted > 0 {
                    phrase += &for_model!(" and {unlisted} more", unlisted = self.unlisted);
                }
                Allowed::Listed(phrase)
            }
        }
    }
}

impl FromIterator<Allowed> for AllowedList {
    fn from_iter<I: IntoIterator<Item = Allowed>>(choices: I) -> Self {
        let mut choices = choices.into_iter();
        Self {
            listed: choices.by_ref().take(MOST_LISTED).collect(),
            unlisted: choices.count(),
        }
    }
}

impl fmt::Display for Allowed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// The types or values that an error lists as allowed, if it is of that sort.
pub fn choices(error: &ValidationError<'_>) -> AllowedList {
    match error.kind() {
        Kind::Type { kind } => match kind {
            TypeKind::Single(only) => AllowedList::from_iter([Allowed::of_type(&only.to_string())]),
            TypeKind::Multiple(types) => types
                .iter()
                .map(|one| Allowed::of_type(&one.to_string()))
                .collect(),
        },
        Kind::Enum { options } => match options.as_array() {
            Some(options) => AllowedList::of_values(options),
            None => AllowedList::default(),
        },
        Kind::Constant { expected_value } => {
            AllowedList::from_iter([Allowed::value(expected_value)])
        }
        _ => AllowedList::default(),
    }
}

/// What to give for a missing key whose schema is `schema`. Empty if that takes many words.
pub fn hint(root: &Value, schema: &Value) -> AllowedList {
    hint_at(root, schema, 0).unwrap_or_default()
}

fn hint_at(root: &Value, schema: &Value, depth: usize) -> Option<AllowedList> {
    if depth >= HINT_DEPTH {
        return None;
    }
    let members = schema.as_object()?;
    let choices = if let Some(only) = members.get("const") {
        AllowedList::from_iter([Allowed::value(only)])
    } else if let Some(options) = schema["enum"].as_array() {
        AllowedList::of_values(options)
    } else if let Some(reference) = schema["$ref"].as_str() {
        return hint_at(root, tree::target(root, reference)?, depth + 1);
    } else if let Some(branches) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        // A union multiplies the work, so it counts as two levels.
        branches
            .iter()
            .take(MOST_LISTED)
            .map(|branch| Some(hint_at(root, branch, depth + 2)?.phrase()))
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
    Some(choices)
}
