//! The user's own mistakes, as opposed to a model's, which are issues.

use crate::issue::Span;
use crate::wording::Phrase;

/// A mistake in arguments, task, schema, rule, config or input. Its text names the next step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub(crate) message: Phrase,
    pub(crate) part: Option<Part>,
    /// Where in that part's text.
    pub(crate) span: Option<Span>,
}

/// The pieces of a task that a mistake can lie in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Prompt,
    System,
    /// One of the fixed turns.
    Turn(usize),
    Input,
    Schema,
    Rule(usize),
    Settings,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: impl Into<Phrase>) -> Self {
        Self {
            message: message.into(),
            part: None,
            span: None,
        }
    }

    pub(crate) fn within(mut self, part: Part) -> Self {
        self.part = Some(part);
        self
    }

    pub(crate) fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.span = span.into();
        self
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.message.fmt(formatter)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with a message that is written as for `phrase!`.
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::error::Error::new($crate::wording::phrase!($($message)+)))
    };
}
pub(crate) use bail;
