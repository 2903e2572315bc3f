//! Parses TOML, and says what is wrong with it in the user's terms.

use crate::error::{Error, Result};
use crate::issue::Span;
use crate::text;
use crate::wording::{Phrase, phrase};
use serde::de::DeserializeOwned;

/// Parses TOML. An unknown key or value is answered with the nearest known one.
pub fn parse_toml<T: DeserializeOwned>(source: &str) -> Result<T> {
    toml::from_str(source).map_err(|error| explain(&error))
}

pub fn explain(error: &toml::de::Error) -> Error {
    Error::new(TomlFault::of(error).message()).at(error.span().map(Span::from))
}

pub enum TomlFault<'e> {
    UnknownKey { name: &'e str, known: Vec<&'e str> },
    UnknownValue { name: &'e str, known: Vec<&'e str> },
    MissingKey(&'e str),
    Other(&'e str),
}

impl<'e> TomlFault<'e> {
    /// serde gives its errors only as text. This is the one place that reads that text.
    pub fn of(error: &'e toml::de::Error) -> Self {
        let message = error.message().trim();
        let mut quoted = message.split('`').skip(1).step_by(2);
        let Some(name) = quoted.next() else {
            return Self::Other(message);
        };
        let known = quoted.collect();
        if message.starts_with("unknown field") {
            Self::UnknownKey { name, known }
        } else if message.starts_with("unknown variant") {
            Self::UnknownValue { name, known }
        } else if message.starts_with("missing field") {
            Self::MissingKey(name)
        } else {
            Self::Other(message)
        }
    }

    fn message(&self) -> Phrase {
        match self {
            Self::UnknownKey { name, known } => {
                phrase!(
                    "unknown key `{name}`; {advice}",
                    name,
                    advice = text::suggest(name, known)
                )
            }
            Self::UnknownValue { name, known } => {
                phrase!(
                    "unknown value `{name}`; {advice}",
                    name,
                    advice = text::suggest(name, known)
                )
            }
            Self::MissingKey(name) => phrase!("`{name}` is missing; add it", name),
            Self::Other(message) => in_plain_words(message),
        }
    }
}

fn in_plain_words(message: &str) -> Phrase {
    let Some((fault, wanted)) = message.rsplit_once(", expected ") else {
        return without_rust_types(message).into();
    };
    let wanted = match wanted {
        "u32" | "u64" | "usize" => phrase!("a whole number"),
        "f64" => phrase!("a number"),
        "a string" => phrase!("a string"),
        "a boolean" => phrase!("a boolean"),
        "a sequence" => phrase!("a sequence"),
        other => without_rust_types(other).into(),
    };
    match fault.split_once(": ") {
        Some(("invalid type", got)) => {
            phrase!("invalid type: {got}, expected {wanted}", got, wanted)
        }
        Some(("invalid value", got)) => {
            phrase!("invalid value: {got}, expected {wanted}", got, wanted)
        }
        _ => without_rust_types(message).into(),
    }
}

fn without_rust_types(message: &str) -> String {
    message
        .replace("u32", "a whole number")
        .replace("u64", "a whole number")
        .replace("usize", "a whole number")
        .replace("f64", "a number")
}
