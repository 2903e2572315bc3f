//! Why cleanup refused a text.

use crate::issue::{FaultKind, Issue, IssueKind, Span, Stage};
use crate::json::{Path, Step};
use crate::wording::for_model;

/// Why a text cannot be read without guessing.
#[derive(Debug, Clone)]
pub struct Fault {
    pub kind: FaultKind,
    pub span: Span,
    pub message: String,
    /// Innermost step first, as the parser unwinds.
    pub(super) reversed_path: Vec<Step>,
}

impl Fault {
    pub(in crate::json) fn new(
        kind: FaultKind,
        span: Span,
        message: impl Into<String>,
    ) -> Box<Self> {
        Box::new(Self {
            kind,
            span,
            message: message.into(),
            reversed_path: Vec::new(),
        })
    }

    /// `text` ends too early. The span runs from `from` to its end, or is its last character.
    pub(super) fn cut_off(text: &str, from: usize) -> Box<Self> {
        let end = text.trim_end().len();
        let start = text.floor_char_boundary(from.min(end.saturating_sub(1)));
        let message = for_model!("is cut off before the JSON ends; give the whole value");
        Self::new(FaultKind::CutOff, Span::new(start, end), message)
    }

    pub(super) fn placeholder(span: Span) -> Box<Self> {
        let message = for_model!("is a placeholder; write out the real data");
        Self::new(FaultKind::Placeholder, span, message)
    }

    pub(super) fn expression(span: Span) -> Box<Self> {
        let message = for_model!("is an expression; write its result as a JSON value");
        Self::new(FaultKind::Expression, span, message)
    }

    pub(super) fn fragment(span: Span) -> Box<Self> {
        let message =
            for_model!("is only a piece of a larger, broken value; give one whole JSON value");
        Self::new(FaultKind::Fragment, span, message)
    }

    /// The same fault, as seen from the container that holds it at `step`.
    pub(super) fn under(mut self: Box<Self>, step: Step) -> Box<Self> {
        self.reversed_path.push(step);
        self
    }

    pub fn into_issue(self) -> Issue {
        let path = Path(self.reversed_path.into_iter().rev().collect());
        let kind = IssueKind::Syntax(self.kind);
        path.issue(Stage::Syntax, kind, self.span, self.message)
    }
}
