//! What speaks for or against each field of a value that may well be valid.

use crate::issue::Span;
use crate::named::named_enum;
use serde::{Deserialize, Serialize};

/// Where a field's value stands in the input.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub path: String,
    pub span: Span,
}

/// A reason to look at a field. It never fails a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FieldDoubt {
    pub path: String,
    pub kind: FieldDoubtKind,
}

named_enum!(FieldDoubtKind { NotInInput = "not_in_input", Unlikely = "unlikely" });

/// One token of a reply, and how likely the model found it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TokenOdds {
    /// In the reply. It may begin or end inside a character.
    pub span: Span,
    pub logprob: f64,
    /// The likeliest tokens in its place, with their log-probabilities.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<(String, f64)>,
}
