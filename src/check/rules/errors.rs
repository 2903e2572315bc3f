//! The ways in which a rule can fail to give an answer.

use crate::error::{Error, Part};
use crate::limits;
use crate::wording::{Phrase, phrase};
use std::fmt;

/// An error that lies in the rule at `index`.
pub fn in_rule(index: usize, problem: impl fmt::Display) -> Error {
    Error::new(phrase!(
        "rule {number}: {problem}",
        number = index + 1,
        problem
    ))
    .within(Part::Rule(index))
}

/// Why an expression has no value.
#[derive(Debug)]
pub enum Unevaluable {
    /// The rule's fault, with advice.
    Mistake(Phrase),
    /// The reply's fault: a number that exact arithmetic cannot hold.
    HugeNumber(String),
    TooCostly,
}

pub type Evaluated<T> = Result<T, Unevaluable>;

impl fmt::Display for Unevaluable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mistake(message) => message.fmt(formatter),
            Self::HugeNumber(number) => number.fmt(formatter),
            Self::TooCostly => phrase!(
                "it takes more than the limit of {limit} steps; avoid loops inside loops",
                limit = limits::RULE_STEPS
            )
            .fmt(formatter),
        }
    }
}

pub fn mistake(message: impl Into<Phrase>) -> Unevaluable {
    Unevaluable::Mistake(message.into())
}

/// For a node that the parser's tree has room for, and that parsing a rule never lets through.
pub fn unknown_syntax() -> Unevaluable {
    mistake(phrase!("it uses syntax that rules do not have"))
}
