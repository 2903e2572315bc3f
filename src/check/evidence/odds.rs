//! How likely the model found what it wrote.

use super::{FieldDoubt, FieldDoubtKind, MOST_FIELDS};
use crate::issue::Span;
use crate::json::{self, Document, Locator};
use serde::{Deserialize, Serialize};

/// A value with a token less likely than this is doubted.
const UNLIKELY: f64 = 0.5;

/// One token of a reply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TokenOdds {
    /// In the reply. It may begin or end inside a character.
    pub span: Span,
    pub logprob: f64,
    /// The likeliest tokens in its place, with their log-probabilities.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<(String, f64)>,
}

impl TokenOdds {
    /// How many alternatives are asked for and kept.
    pub const ALTERNATIVES: usize = 5;

    pub fn chance(&self) -> f64 {
        self.logprob.exp()
    }

    pub fn is_unlikely(&self) -> bool {
        self.chance() < UNLIKELY
    }

    /// Its span, widened to whole characters.
    pub fn span_in(&self, reply: &str) -> Span {
        Span::new(
            reply.floor_char_boundary(self.span.start),
            reply.ceil_char_boundary(self.span.end),
        )
    }
}

/// The index of the least likely token of a value that is written at `span`. A string's quotes
/// do not count, since their tokens hold the punctuation around them too.
pub fn least_likely(tokens: &[TokenOdds], reply: &str, mut span: Span) -> Option<usize> {
    let written = span.of(reply);
    if written.len() > 2 && written.starts_with('"') {
        span = Span::new(span.start + 1, span.end - 1);
    }
    let first = tokens.partition_point(|token| token.span.end <= span.start);
    let end = tokens.partition_point(|token| token.span.start < span.end);
    (first..end).min_by(|a, b| tokens[*a].logprob.total_cmp(&tokens[*b].logprob))
}

pub fn unlikely_values(tokens: &[TokenOdds], reply: &str, document: &Document) -> Vec<FieldDoubt> {
    let mut doubts = Vec::new();
    if tokens.is_empty() {
        return doubts;
    }
    let mut locator = Locator::new(document);
    for (path, _) in json::leaves(&document.value).take(MOST_FIELDS) {
        if let Some(token) = least_likely(tokens, reply, locator.value(&path))
            && tokens[token].is_unlikely()
        {
            doubts.push(FieldDoubt {
                path: path.pointer(),
                kind: FieldDoubtKind::Unlikely,
            });
        }
    }
    doubts
}
