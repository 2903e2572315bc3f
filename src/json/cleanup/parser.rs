//! Reads one value, forgiving only what has a single reading.

use super::{Cleaned, Edit, EditKind, Fault, Parsed, number, string};
use crate::issue::{FaultKind, Span};
use crate::json::spans::{Document, Spans};
use crate::json::{Step, brief, same};
use crate::{limits, text};
use serde_json::{Map, Value};

pub(super) struct Parser<'t> {
    pub text: &'t str,
    pub at: usize,
    pub edits: Vec<Edit>,
    /// The opening brackets that have not been closed.
    pub open: Vec<char>,
    /// What has been read so far, which tells broken data from prose that holds brackets.
    pub seen: Seen,
    /// The first invalid escape, and whether some valid one may have been meant literally too.
    pub bare_backslash: Option<Span>,
    pub has_lookalike: bool,
    /// When set, strings note (decoded offset, raw offset) wherever the two drift apart.
    pub offsets: Option<Vec<(usize, usize)>>,
    /// The size of the last object. The next is often its like, and spare room is most of a large value's memory.
    last_members: usize,
}

#[derive(Default, Clone, Copy)]
pub(super) struct Seen {
    pub quoted: bool,
    pub key: bool,
    pub scalar: bool,
}

/// The ASCII punctuation that a character stands for.
pub(super) fn narrow(c: char) -> char {
    match c {
        '｛' => '{',
        '｝' => '}',
        '［' => '[',
        '］' => ']',
        '：' => ':',
        '，' | '、' => ',',
        other => other,
    }
}

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '-' | '.' | '・')
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, at: usize) -> Self {
        Self {
            text,
            at,
            edits: Vec::new(),
            open: Vec::new(),
            seen: Seen::default(),
            bare_backslash: None,
            has_lookalike: false,
            offsets: None,
            last_members: 0,
        }
    }

    /// Reads a text that is one value and no more.
    pub fn whole(text: &'t str) -> Parsed<Cleaned> {
        let mut parser = Self::new(text, 0);
        parser.skip_space();
        let mut cleaned = parser.cleaned()?;
        parser.skip_space();
        if parser.peek().is_some() {
            return Err(parser.unexpected("nothing after the value"));
        }
        cleaned.edits.append(&mut parser.edits);
        Ok(cleaned)
    }

    pub fn cleaned(&mut self) -> Parsed<Cleaned> {
        let (value, spans) = self.value()?;
        Ok(Cleaned {
            document: Document { value, spans },
            edits: std::mem::take(&mut self.edits),
        })
    }

    pub fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// Records an edit from `start` to here.
    pub fn edited(&mut self, kind: EditKind, start: usize) {
        self.edits.push(Edit {
            kind,
            span: Span::new(start, self.at),
        });
    }

    /// Takes a punctuation mark, in either width.
    #[inline]
    fn eat(&mut self, mark: char) -> bool {
        let Some(found) = self.peek().filter(|c| narrow(*c) == mark) else {
            return false;
        };
        self.at += found.len_utf8();
        if found != mark {
            self.edited(EditKind::FullWidth, self.at - found.len_utf8());
        }
        true
    }

    fn value(&mut self) -> Parsed<(Value, Spans)> {
        let start = self.at;
        let (value, children) = match self.peek().map(narrow) {
            Some('{') => self.object()?,
            Some('[') => self.array('[', ']')?,
            Some('(') if !self.open.is_empty() => self.tuple()?,
            Some(',' | '}' | ']') => {
                return Err(self.fault_here(FaultKind::MissingValue, "has no value; give one"));
            }
            first => {
                let scalar = match first {
                    Some(c) if string::opens(c) => Value::String(self.string(false)?),
                    Some('u') if self.rest().starts_with("u'") => {
                        self.at += 1;
                        self.edited(EditKind::PythonLiteral, start);
                        Value::String(self.string(false)?)
                    }
                    Some(c) if number::starts(c) => self.number()?,
                    _ => self.literal()?,
                };
                self.seen.scalar = true;
                (scalar, Vec::new())
            }
        };
        Ok((
            value,
            Spans {
                value: Span::new(start, self.at),
                member_start: start,
                children: children.into(),
            },
        ))
    }

    fn enter(&mut self, opener: char) -> Parsed<()> {
        if self.open.len() >= limits::NESTING {
            return Err(self.fault_here(
                FaultKind::TooDeep,
                &format!("is nested deeper than the limit of {}", limits::NESTING),
            ));
        }
        self.eat(opener);
        self.open.push(opener);
        Ok(())
    }

    /// Skips to the first entry. Returns whether the container is already closed.
    fn is_empty(&mut self, closer: char) -> Parsed<bool> {
        let edits = self.edits.len();
        self.skip_trivia()?;
        let comment = self.edits[edits..]
            .iter()
            .find(|edit| edit.kind == EditKind::Comment)
            .map(|edit| edit.span);
        match (self.eat(closer), comment) {
            (true, Some(span)) => Err(Fault::new(
                FaultKind::Placeholder,
                span,
                "holds only a comment; write out the data, or leave it empty",
            )),
            (closed, _) => Ok(closed),
        }
    }

    fn object(&mut self) -> Parsed<(Value, Vec<Spans>)> {
        self.enter('{')?;
        let doubled = self.peek() == Some('{');
        if doubled {
            self.enter('{')?;
            self.edited(EditKind::DoubledBrace, self.at - 1);
        }
        let (mut members, mut children) = (
            Map::with_capacity(self.last_members),
            Vec::with_capacity(self.last_members),
        );
        let mut closed = self.is_empty('}')?;
        while !closed {
            let start = self.at;
            let key = self.key()?;
            let inside = |mut fault: Box<Fault>| {
                fault.reversed_path.push(Step::Key(key.clone()));
                fault
            };
            let (value, spans) = self.member_value().map_err(inside)?;
            let span = Span::new(start, self.at);
            let earlier = members.get(&key);
            if let Some(earlier) = earlier.filter(|earlier| !same(earlier, &value)) {
                let message = format!(
                    "is given twice, as {} and as {}; give it once",
                    brief(earlier),
                    brief(&value)
                );
                return Err(inside(Fault::new(FaultKind::DuplicateKey, span, message)));
            }
            closed = self.separator('}', &value).map_err(inside)?;
            if earlier.is_some() {
                self.edits.push(Edit {
                    kind: EditKind::RepeatedMember,
                    span,
                });
            } else {
                members.insert(key, value);
                children.push(Spans {
                    member_start: start,
                    ..spans
                });
            }
        }
        self.open.pop();
        if doubled {
            if self.peek() != Some('}') {
                return Err(self.unexpected("a second } to match {{"));
            }
            self.at += 1;
            self.edited(EditKind::DoubledBrace, self.at - 1);
            self.open.pop();
        }
        self.last_members = members.len().min(8);
        Ok((Value::Object(members), children))
    }

    fn key(&mut self) -> Parsed<String> {
        if self.peek().is_some_and(string::opens) {
            return self.string(true);
        }
        let start = self.at;
        let word = self.word();
        if !word.contains(|c: char| c.is_alphanumeric() || c == '_') || word.starts_with("..") {
            return Err(self.unexpected("a key in double quotes"));
        }
        self.at += word.len();
        self.edited(EditKind::BareKey, start);
        Ok(word.into())
    }

    fn member_value(&mut self) -> Parsed<(Value, Spans)> {
        self.skip_trivia()?;
        if matches!(self.peek().map(narrow), Some(',' | '}')) {
            return Err(
                self.fault_here(FaultKind::MissingValue, "is a key with no value; give one")
            );
        }
        if !self.eat(':') {
            return Err(self.unexpected("a colon after the key"));
        }
        self.seen.key = true;
        self.skip_trivia()?;
        self.value()
    }

    fn array(&mut self, opener: char, closer: char) -> Parsed<(Value, Vec<Spans>)> {
        self.enter(opener)?;
        let (mut items, mut children) = (Vec::new(), Vec::new());
        let mut closed = self.is_empty(closer)?;
        while !closed {
            let index = items.len();
            let inside = |mut fault: Box<Fault>| {
                fault.reversed_path.push(Step::Index(index));
                fault
            };
            let (item, spans) = self.value().map_err(inside)?;
            closed = self.separator(closer, &item).map_err(inside)?;
            // Growing by itself, a list would begin with room for four.
            if items.is_empty() {
                let room = 2 - usize::from(closed);
                items.reserve_exact(room);
                children.reserve_exact(room);
            }
            items.push(item);
            children.push(spans);
        }
        self.open.pop();
        Ok((Value::Array(items), children))
    }

    fn tuple(&mut self) -> Parsed<(Value, Vec<Spans>)> {
        let start = self.at;
        let (value, children) = self.array('(', ')')?;
        // `(1)` is a number in brackets, or an accountant's minus one.
        if children.len() == 1 && !self.text[children[0].value.end..self.at].contains(',') {
            return Err(Fault::new(
                FaultKind::Expression,
                Span::new(start, self.at),
                "is an expression; write its result as a JSON value",
            ));
        }
        self.edited(EditKind::PythonLiteral, start);
        Ok((value, children))
    }

    /// Reads what follows an entry. Returns whether that closed the container.
    fn separator(&mut self, closer: char, previous: &Value) -> Parsed<bool> {
        let end = self.at;
        self.skip_trivia()?;
        let comma = self.at;
        if self.eat(',') {
            let span = Span::new(comma, self.at);
            self.skip_trivia()?;
            let closed = self.eat(closer);
            if closed {
                self.edits.push(Edit {
                    kind: EditKind::TrailingComma,
                    span,
                });
            }
            return Ok(closed);
        }
        if self.eat(closer) {
            return Ok(true);
        }
        if !self.comma_is_implied(closer, previous, &self.text[end..self.at]) {
            return Err(self.unexpected(&format!("a comma or {closer}")));
        }
        self.edits.push(Edit {
            kind: EditKind::MissingComma,
            span: Span::new(end, end),
        });
        Ok(false)
    }

    /// `[1 000]`, `[1 -2]` and `["a" "b"]` each have another reading, so they do not count.
    fn comma_is_implied(&self, closer: char, previous: &Value, gap: &str) -> bool {
        let Some(next) = self.peek().map(narrow) else {
            return false;
        };
        let after_container = previous.is_array() || previous.is_object();
        if closer == '}' {
            let is_apart = after_container || !gap.is_empty() || string::opens(next);
            return is_apart && next != '-' && string::starts_with_key(self.rest());
        }
        let is_literal = ["true", "false", "null"].contains(&self.word().to_lowercase().as_str());
        let is_value =
            is_literal || string::opens(next) || next.is_ascii_digit() || matches!(next, '{' | '[');
        let is_apart = gap.contains('\n')
            || after_container
            || next == '{'
            || previous.is_boolean()
            || previous.is_null();
        is_value && is_apart
    }

    fn literal(&mut self) -> Parsed<Value> {
        let (start, word) = (self.at, self.word());
        let is = |name: &str| word.eq_ignore_ascii_case(name);
        let value = match word {
            _ if is("true") => Value::Bool(true),
            _ if is("false") => Value::Bool(false),
            // A lower-case `none` is as likely a word that lost its quotes.
            _ if is("null") || word == "None" => Value::Null,
            _ => return Err(self.unexpected("a JSON value")),
        };
        self.at += word.len();
        if !matches!(word, "true" | "false" | "null") {
            self.edited(EditKind::PythonLiteral, start);
        }
        Ok(value)
    }

    pub fn word(&self) -> &'t str {
        let rest = self.rest();
        &rest[..rest.find(|c| !is_word(c)).unwrap_or(rest.len())]
    }

    /// A fault on the word or character that comes next.
    pub fn fault_here(&self, kind: FaultKind, message: &str) -> Box<Fault> {
        let length = self.word().len().max(self.peek().map_or(0, char::len_utf8));
        Fault::new(kind, Span::new(self.at, self.at + length), message)
    }

    pub fn cut_off(&self, from: usize) -> Box<Fault> {
        let end = self.text.trim_end().len();
        let start = self
            .text
            .floor_char_boundary(from.min(end.saturating_sub(1)));
        Fault::new(
            FaultKind::CutOff,
            Span::new(start, end),
            "is cut off before the JSON ends; give the whole value",
        )
    }

    /// Names the cause behind a token that does not belong here.
    pub fn unexpected(&self, expected: &str) -> Box<Fault> {
        let (rest, word) = (self.rest(), self.word());
        let token = self
            .fault_here(FaultKind::Unexpected, "")
            .span
            .of(self.text);
        let after = &rest[token.len()..];
        let unsigned = word.trim_start_matches('-').to_lowercase();
        let got = text::clip(token, 40);
        let (kind, message) =
            if ["nan", "inf", "infinity"].contains(&unsigned.as_str()) || rest.starts_with('∞') {
                (
                    FaultKind::NonFinite,
                    format!("is {got}, which JSON does not have; give a finite number"),
                )
            } else if rest.starts_with("..")
                || rest.starts_with(['…', '⋯', '<'])
                || unsigned.trim_end_matches('.') == "etc"
            {
                (
                    FaultKind::Placeholder,
                    "is a placeholder; write out the real data".into(),
                )
            } else if rest.is_empty()
                || rest.starts_with("```")
                || (!word.is_empty() && !self.open.is_empty() && after.trim_start().is_empty())
            {
                return self.cut_off(self.at);
            } else if rest.starts_with(['+', '-', '*', '/', '×', '÷', '%', '^', '|', '?'])
                || after.starts_with('(')
                || word == "new"
            {
                (
                    FaultKind::Expression,
                    "is an expression; write its result as a JSON value".into(),
                )
            } else {
                (
                    FaultKind::Unexpected,
                    format!("expected {expected}; got {got}"),
                )
            };
        self.fault_here(kind, &message)
    }
}
