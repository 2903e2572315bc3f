//! Reads one value, forgiving only what has a single reading.
//!
//! This file holds the parser's state and its first step. `containers`, `string`, `number`,
//! `trivia` and `unexpected` each add the methods for their part of the grammar.

use super::chars::{is_word, narrow, opens_string};
use super::string::StringRole;
use super::{Cleaned, Edit, EditKind, Fault, Parsed, number};
use crate::issue::{FaultKind, Span};
use crate::json::spans::{Document, Spans};
use crate::wording::for_model;
use serde_json::Value;

pub(super) struct Parser<'t> {
    pub text: &'t str,
    /// The offset of the next byte to read.
    pub at: usize,
    pub edits: Vec<Edit>,
    /// The opening brackets that have not been closed.
    pub open_brackets: Vec<char>,
    pub seen: Seen,
    /// The first backslash, in any string, that began no escape.
    pub bare_backslash: Option<Span>,
    /// Whether a valid escape, in any string, looks like part of a path or a formula.
    pub has_lookalike_escape: bool,
    /// When set, a string adds an anchor wherever its two offsets may have drifted apart.
    pub anchors: Option<Vec<Anchor>>,
    /// The room to give the next object, which is often like the last.
    /// Spare room is most of a large value's memory.
    pub object_capacity: usize,
}

/// What has been read so far, which tells broken data from prose that holds brackets.
#[derive(Default, Clone, Copy)]
pub(super) struct Seen {
    /// A string, whether key or value.
    pub string: bool,
    /// A key with its colon.
    pub key: bool,
    /// A value that is not a container.
    pub scalar: bool,
}

/// One place in a string, as an offset in its decoded form and as one in the parser's text.
pub(super) struct Anchor {
    pub decoded: usize,
    pub raw: usize,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, at: usize) -> Self {
        Self {
            text,
            at,
            edits: Vec::new(),
            open_brackets: Vec::new(),
            seen: Seen::default(),
            bare_backslash: None,
            has_lookalike_escape: false,
            anchors: None,
            object_capacity: 0,
        }
    }

    /// Reads a text that is one value and no more.
    pub fn whole(text: &'t str) -> Parsed<Cleaned> {
        let mut parser = Self::new(text, 0);
        parser.skip_space();
        let mut cleaned = parser.cleaned()?;
        parser.skip_space();
        if parser.peek().is_some() {
            return Err(parser.unexpected(&for_model!("nothing after the value")));
        }
        cleaned.edits.append(&mut parser.edits);
        Ok(cleaned)
    }

    /// Reads the next value, and hands over the edits made so far.
    pub fn cleaned(&mut self) -> Parsed<Cleaned> {
        let document = self.value()?;
        let edits = std::mem::take(&mut self.edits);
        Ok(Cleaned::new(document, edits))
    }

    pub fn value(&mut self) -> Parsed<Document> {
        match self.peek().map(narrow) {
            Some('{') => self.object(),
            Some('[') => self.array('[', ']'),
            Some('(') if self.is_in_container() => self.tuple(),
            Some(',' | '}' | ']') => {
                let message = for_model!("has no value; give one");
                Err(Fault::new(
                    FaultKind::MissingValue,
                    self.next_token(),
                    message,
                ))
            }
            first => self.scalar(first),
        }
    }

    fn scalar(&mut self, first: Option<char>) -> Parsed<Document> {
        let start = self.at;
        let value = match first {
            Some(c) if opens_string(c) => Value::String(self.string(StringRole::Value)?),
            Some('u') if self.rest().starts_with("u'") => {
                self.skip_as(EditKind::PythonLiteral, "u".len());
                Value::String(self.string(StringRole::Value)?)
            }
            Some(c) if number::starts(c) => Value::Number(self.number()?),
            _ => self.literal()?,
        };
        self.seen.scalar = true;
        Ok(self.document_from(start, value, Vec::new()))
    }

    fn literal(&mut self) -> Parsed<Value> {
        let word = self.next_word();
        // A lower-case `none` is as likely a word that lost its quotes.
        let value = if word.eq_ignore_ascii_case("null") || word == "None" {
            Value::Null
        } else if word.eq_ignore_ascii_case("true") {
            Value::Bool(true)
        } else if word.eq_ignore_ascii_case("false") {
            Value::Bool(false)
        } else {
            return Err(self.unexpected(&for_model!("a JSON value")));
        };
        if matches!(word, "true" | "false" | "null") {
            self.at += word.len();
        } else {
            self.skip_as(EditKind::PythonLiteral, word.len());
        }
        Ok(value)
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// The run of accepted characters that comes next. It is not taken.
    pub fn next_while(&self, accepts: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let length = rest.find(|c| !accepts(c)).unwrap_or(rest.len());
        &rest[..length]
    }

    pub fn next_word(&self) -> &'t str {
        self.next_while(is_word)
    }

    /// The next word, or else the next character: what a fault here points at.
    pub fn next_token(&self) -> Span {
        let char_length = self.peek().map_or(0, char::len_utf8);
        let length = self.next_word().len().max(char_length);
        Span::new(self.at, self.at + length)
    }

    pub fn is_in_container(&self) -> bool {
        !self.open_brackets.is_empty()
    }

    /// Takes a punctuation mark, in either width. Returns whether it was there.
    #[inline]
    pub fn eat(&mut self, mark: char) -> bool {
        match self.peek() {
            Some(next) if next == mark => self.at += next.len_utf8(),
            Some(next) if narrow(next) == mark => {
                self.skip_as(EditKind::FullWidth, next.len_utf8());
            }
            _ => return false,
        }
        true
    }

    /// Takes `length` bytes, and records an edit over them.
    pub fn skip_as(&mut self, kind: EditKind, length: usize) {
        let start = self.at;
        self.at += length;
        self.edited(kind, start);
    }

    /// Records an edit from `start` to here.
    pub fn edited(&mut self, kind: EditKind, start: usize) {
        self.edits.push(Edit::new(kind, self.span_from(start)));
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }

    /// The `value` that was read from `start` to here, with its spans.
    pub fn document_from(&self, start: usize, value: Value, children: Vec<Spans>) -> Document {
        let spans = Spans {
            value: self.span_from(start),
            member_start: start,
            children: children.into(),
        };
        Document { value, spans }
    }
}
