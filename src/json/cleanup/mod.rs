//! Finds the answer in a reply and mends its form. It never invents, drops or alters data:
//! wherever a text has two readings, the reply is refused.

mod candidates;
mod context;
mod number;
mod parser;
mod string;
#[cfg(test)]
mod tests;
mod trivia;
mod wrappers;

use super::{Document, Path, same};
use crate::issue::{FaultKind, Issue, IssueKind, Span, Stage};
use crate::{limits, text};
use parser::Parser;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One edit that cleanup made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub kind: EditKind,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EditKind {
    CodeFence,
    Prose,
    Reasoning,
    WrapperToken,
    OtherCandidate,
    RepeatedAnswer,
    RepeatedMember,
    TrailingComma,
    MissingComma,
    Comment,
    Quotes,
    FullWidth,
    PythonLiteral,
    BareKey,
    ControlCharacter,
    InvalidEscape,
    InnerQuote,
    InvisibleSpace,
    DoubledBrace,
    NumberForm,
    DoubleEncoded,
    StandInNull,
}

impl EditKind {
    /// What was found, and whether mending it removes it, rather than rewrites it.
    fn facts(self) -> (&'static str, bool) {
        match self {
            Self::CodeFence => ("code fence", true),
            Self::Prose => ("prose", true),
            Self::Reasoning => ("reasoning block", true),
            Self::WrapperToken => ("wrapper token", true),
            Self::OtherCandidate => ("other JSON value", true),
            Self::RepeatedAnswer => ("repeated answer", true),
            Self::RepeatedMember => ("repeated member", true),
            Self::TrailingComma => ("trailing comma", true),
            Self::Comment => ("comment", true),
            Self::InvisibleSpace => ("invisible space", true),
            Self::DoubledBrace => ("doubled brace", true),
            Self::StandInNull => ("null for an absent key", true),
            Self::MissingComma => ("missing comma", false),
            Self::Quotes => ("non-JSON quotes", false),
            Self::FullWidth => ("full-width punctuation", false),
            Self::PythonLiteral => ("Python literal", false),
            Self::BareKey => ("unquoted key", false),
            Self::ControlCharacter => ("raw control character", false),
            Self::InvalidEscape => ("invalid escape", false),
            Self::InnerQuote => ("unescaped quote", false),
            Self::NumberForm => ("loose number spelling", false),
            Self::DoubleEncoded => ("double-encoded JSON", false),
        }
    }

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub fn removes(self) -> bool {
        self.facts().1
    }
}

/// Why a text cannot be read without guessing.
#[derive(Debug, Clone)]
pub struct Fault {
    pub kind: FaultKind,
    pub span: Span,
    pub message: String,
    /// Innermost step first, as the parser unwinds.
    reversed_path: Vec<super::Step>,
}

impl Fault {
    fn new(kind: FaultKind, span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            kind,
            span,
            message: message.into(),
            reversed_path: Vec::new(),
        })
    }

    pub fn into_issue(self) -> Issue {
        Path(self.reversed_path.into_iter().rev().collect()).issue(
            Stage::Syntax,
            IssueKind::Syntax(self.kind),
            self.span,
            self.message,
        )
    }
}

type Parsed<T> = Result<T, Box<Fault>>;

/// A value, and the edits that reading it took.
#[derive(Debug, Clone)]
pub struct Cleaned {
    pub document: Document,
    pub edits: Vec<Edit>,
}

impl Cleaned {
    /// Moves every span from the text that was parsed to the text that holds it.
    fn remap(&mut self, offset: &impl Fn(usize) -> usize) {
        self.document.spans.remap(offset);
        self.edits
            .iter_mut()
            .for_each(|edit| edit.span = Span::new(offset(edit.span.start), offset(edit.span.end)));
    }
}

/// Reads the one answer in `raw`. Among several values, `fits` picks.
pub fn clean(raw: &str, fits: &dyn Fn(&Value) -> bool) -> Parsed<Cleaned> {
    if raw.len() > limits::TEXT_BYTES {
        let message = format!(
            "is larger than the limit of {} MB",
            limits::TEXT_BYTES >> 20
        );
        return Err(Fault::new(FaultKind::TooLarge, Span::default(), message));
    }
    if let Some(cleaned) = encoded_without_quotes(raw, fits) {
        return Ok(cleaned);
    }
    let (found, mut edits) = candidates::find(raw)?;
    let mut found: Vec<Cleaned> = found
        .into_iter()
        .map(|one| decode(raw, one, fits))
        .collect();
    let chosen = found.swap_remove(choose(&found, fits)?);
    edits.extend(found.iter().map(|other| {
        let repeated = same(&other.document.value, &chosen.document.value);
        let kind = if repeated {
            EditKind::RepeatedAnswer
        } else {
            EditKind::OtherCandidate
        };
        Edit {
            kind,
            span: other.document.spans.value,
        }
    }));
    edits.extend(chosen.edits);
    edits.sort_by_key(|edit| edit.span.start);
    Ok(Cleaned {
        document: chosen.document,
        edits,
    })
}

/// Reads `text` as JSON and nothing else: whatever cleanup would mend is the fault.
pub fn strict(text: &str) -> Parsed<Document> {
    let cleaned = match Parser::whole(text) {
        Ok(cleaned) => cleaned,
        // Cleanup's reading names a fence or prose, where the parser only sees a bad character.
        Err(_) if text.trim().is_empty() => {
            return Err(Fault::new(
                FaultKind::Empty,
                Span::default(),
                "is empty; give a JSON value",
            ));
        }
        Err(fault) => clean(text, &|_| true).map_err(|_| fault)?,
    };
    match cleaned
        .edits
        .iter()
        .find(|edit| edit.kind != EditKind::RepeatedMember)
    {
        None => Ok(cleaned.document),
        Some(edit) => {
            let step = if edit.kind.removes() {
                "remove it"
            } else {
                "write it as plain JSON"
            };
            Err(Fault::new(
                FaultKind::NotJson,
                edit.span,
                format!("is not plain JSON ({}); {step}", edit.kind.name()),
            ))
        }
    }
}

/// The index of the one value that fits. With none, the likeliest answer, whose errors are fed back.
fn choose(found: &[Cleaned], fits: &dyn Fn(&Value) -> bool) -> Parsed<usize> {
    if found.len() == 1 {
        return Ok(0);
    }
    let mut fitting = found
        .iter()
        .map(|one| &one.document)
        .enumerate()
        .filter(|(_, one)| fits(&one.value));
    let Some((index, first)) = fitting.next() else {
        let length = |one: &Cleaned| one.document.spans.value.end - one.document.spans.value.start;
        return Ok(found
            .iter()
            .enumerate()
            .max_by_key(|(_, one)| length(one))
            .map_or(0, |(index, _)| index));
    };
    match fitting.find(|(_, other)| !same(&first.value, &other.value)) {
        // An example or a first try often fits where the answer after it, with the same keys, does not.
        None => {
            let keys = first
                .value
                .as_object()
                .filter(|members| !members.is_empty());
            let redoes = |later: &Value| {
                keys.is_some_and(|members| members.keys().all(|key| later.get(key).is_some()))
            };
            let last = found.iter().rposition(|one| redoes(&one.document.value));
            Ok(last
                .filter(|last| !same(&found[*last].document.value, &first.value))
                .unwrap_or(index))
        }
        Some((_, other)) => {
            let (a, b) = (super::brief(&first.value), super::brief(&other.value));
            let message = format!(
                "holds two different answers, {} and {}; give exactly one",
                text::clip(&a, 40),
                text::clip(&b, 40)
            );
            Err(Fault::new(FaultKind::Competing, other.spans.value, message))
        }
    }
}

/// `{\"a\": 1}`: the inside of an encoded string.
fn encoded_without_quotes(raw: &str, fits: &dyn Fn(&Value) -> bool) -> Option<Cleaned> {
    let is_escaped =
        raw.starts_with(['{', '[']) && raw.find('"').is_some_and(|at| raw[..at].ends_with('\\'));
    let quoted = is_escaped.then(|| format!("\"{}\"", raw.trim_end()))?;
    let mut cleaned = decode(&quoted, Parser::whole(&quoted).ok()?, fits);
    cleaned.remap(&|offset| offset.saturating_sub(1).min(raw.trim_end().len()));
    (!cleaned.document.value.is_string()).then_some(cleaned)
}

/// Unwraps JSON that was encoded as a string, unless a string is what was asked for.
fn decode(raw: &str, outer: Cleaned, fits: &dyn Fn(&Value) -> bool) -> Cleaned {
    let Value::String(text) = &outer.document.value else {
        return outer;
    };
    if !text.trim_start().starts_with(['{', '[', '"']) || fits(&outer.document.value) {
        return outer;
    }
    let Ok(inner) = Parser::whole(text) else {
        return outer;
    };
    let mut inner = decode(text, inner, fits);
    if inner.document.value.is_string() {
        return outer;
    }
    let span = outer.document.spans.value;
    let offsets = Parser::string_offsets(raw, span.start);
    let in_raw = |decoded: usize| match offsets
        .partition_point(|(at, _)| *at <= decoded)
        .checked_sub(1)
    {
        Some(index) => offsets[index].1 + (decoded - offsets[index].0),
        None => span.start,
    };
    inner.remap(&in_raw);
    inner.edits.push(Edit {
        kind: EditKind::DoubleEncoded,
        span,
    });
    inner.edits.extend(outer.edits);
    inner
}
