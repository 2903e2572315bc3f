//! The ways in which a rule can fail to give an answer.

use crate::error::{Error, Part};
use crate::limits;
use std::fmt;

/// An error that lies in the rule at `index`.
pub fn in_rule(index: usize, problem: impl fmt::Display) -> Error {
    Error::new(format!("rule {}: {problem}", index + 1)).within(Part::Rule(index))
}

/// Why an expression has no value.
#[derive(Debug)]
pub enum Unevaluable {
    /// The rule's fault, with advice.
    Mistake(String),
    /// The reply's fault: a number that exact arithmetic cannot hold.
    HugeNumber(String),
    TooCostly,
}

pub type Evaluated<T> = Result<T, Unevaluable>;

impl fmt::Display for Unevaluable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mistake(message) | Self::HugeNumber(message) => formatter.write_str(message),
            Self::TooCostly => write!(
                formatter,
                "it takes more than the limit of {} steps; avoid loops inside loops",
                limits::RULE_STEPS
            ),
        }
    }
}

pub fn mistake(message: impl Into<String>) -> Unevaluable {
    Unevaluable::Mistake(message.into())
}

/// For a node that the parser's tree has room for, and that parsing a rule never lets through.
pub fn unknown_syntax() -> Unevaluable {
    mistake("it uses syntax that rules do not have")
}
