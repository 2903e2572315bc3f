//! What can be wrong with a reply, and where.

use crate::named::{Named, named_enum};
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

    /// The line that holds `offset`, without its line break.
    pub(crate) fn of_line_at(text: &str, offset: usize) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        let rest = after.find('\n').unwrap_or(after.len());
        Self::new(start, before.len() + rest)
    }

    /// The line with this index, from 0.
    pub(crate) fn of_line(text: &str, index: usize) -> Self {
        let start = text.split_inclusive('\n').take(index).map(str::len).sum();
        Self::of_line_at(text, start)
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
    /// The user's own program.
    Validator,
}

impl Stage {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Schema => "schema",
            Self::Rule => "rule",
            Self::Validator => "validator",
        }
    }
}

named_enum!(
    /// Why no value could be read from a reply.
    FaultKind {
        AmbiguousQuote = "ambiguous_quote",
        BadEscape = "bad_escape",
        BadNumber = "bad_number",
        Competing = "competing",
        CutOff = "cut_off",
        DuplicateKey = "duplicate_key",
        Empty = "empty",
        Expression = "expression",
        Fragment = "fragment",
        MissingValue = "missing_value",
        NoJson = "no_json",
        NonFinite = "non_finite",
        NotAnswer = "not_answer",
        NotJson = "not_json",
        Placeholder = "placeholder",
        ReasoningOnly = "reasoning_only",
        Rejected = "rejected",
        SketchEcho = "sketch_echo",
        TooDeep = "too_deep",
        TooLarge = "too_large",
        Unexpected = "unexpected",
        WrongCall = "wrong_call",
    }
);

/// What an issue is about. [`Issue::kind`] holds its name, as records and the library give it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IssueKind {
    Syntax(FaultKind),
    /// A key is missing.
    Required,
    /// Any other schema keyword is broken.
    Keyword(String),
    /// The reply is the schema itself.
    SchemaEcho,
    /// The answer lies under a needless key.
    Wrapped,
    Rule,
    /// The user's own program objects.
    Validator,
    /// A repair changed what no error asked it to.
    Damage,
    /// Stands for the errors past the limit.
    MoreErrors,
    /// The reply ran on in blanks or in a loop until it was cut off.
    Runaway,
}

impl IssueKind {
    pub fn name(&self) -> &str {
        match self {
            Self::Syntax(fault) => fault.name(),
            Self::Required => "required",
            Self::Keyword(keyword) => keyword,
            Self::SchemaEcho => "schema_echo",
            Self::Wrapped => "wrapped",
            Self::Rule => "rule",
            Self::Validator => "validator",
            Self::Damage => "damage",
            Self::MoreErrors => "more_errors",
            Self::Runaway => "runaway",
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
    /// How many errors past the limit this one stands for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) left_out: Option<usize>,
}

impl Issue {
    /// How many errors `issues` stand for.
    pub(crate) fn count(issues: &[Self]) -> usize {
        issues.iter().map(|issue| issue.left_out.unwrap_or(1)).sum()
    }

    pub(crate) fn is(&self, kind: IssueKind) -> bool {
        self.kind == kind.name()
    }
}

impl std::fmt::Display for Issue {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.place, self.message)
    }
}
