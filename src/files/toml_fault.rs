//! Parses TOML, and says what is wrong with it in the user's terms.

use crate::error::{Error, Result};
use crate::issue::Span;
use crate::text;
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

    fn message(&self) -> String {
        match self {
            Self::UnknownKey { name, known } => {
                format!("unknown key `{name}`; {}", text::suggest(name, known))
            }
            Self::UnknownValue { name, known } => {
                format!("unknown value `{name}`; {}", text::suggest(name, known))
            }
            Self::MissingKey(name) => format!("`{name}` is missing; add it"),
            Self::Other(message) => without_rust_types(message),
        }
    }
}

fn without_rust_types(message: &str) -> String {
    message
        .replace("u32", "a whole number")
        .replace("u64", "a whole number")
        .replace("usize", "a whole number")
        .replace("f64", "a number")
}
