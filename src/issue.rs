//! What can be wrong with a reply, and where.

use serde::{Deserialize, Serialize};

/// A range of bytes, stored as `[start, end]`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[usize; 2]", into = "[usize; 2]")]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The text in this span, or nothing if the span does not fit it.
    pub fn of(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or_default()
    }
}

impl From<[usize; 2]> for Span {
    fn from([start, end]: [usize; 2]) -> Self {
        Self { start, end }
    }
}

impl From<Span> for [usize; 2] {
    fn from(span: Span) -> Self {
        [span.start, span.end]
    }
}

impl From<std::ops::Range<usize>> for Span {
    fn from(range: std::ops::Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

/// The check that found an issue. They run in this order, each only if the one before passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    Syntax,
    Schema,
    Rule,
}

impl Stage {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Schema => "schema",
            Self::Rule => "rule",
        }
    }
}

/// One reason why a reply was not accepted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Issue {
    pub stage: Stage,
    /// The schema keyword, or the name of the fault: `enum`, `cut_off`, `rule`.
    #[serde(default)]
    pub kind: String,
    /// A JSON Pointer into the value.
    pub path: String,
    /// The same path as people and models read it: `tasks[0].priority`.
    #[serde(default)]
    pub place: String,
    /// Bytes of the raw reply.
    pub span: Span,
    /// What is allowed, and what came.
    pub message: String,
    /// A JSON Pointer to the schema keyword that was broken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) schema_path: Option<String>,
    /// The index of the rule that was broken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rule: Option<usize>,
    /// Whether deleting is a fair way to mend this, and so is not damage.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) may_remove: bool,
}

impl std::fmt::Display for Issue {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.place, self.message)
    }
}
