//! One pass over a reply that collects every value which could be the answer.

use super::asked::Asked;
use super::chars::{is_space, narrow, opens_container};
use super::choice::record_of;
use super::context::Around;
use super::forms::is_type_name;
use super::parser::{Parser, Seen};
use super::wrappers::{self, Wrapper};
use super::{Cleaned, Edit, EditKind, Fault, Parsed, programs, surroundings};
use crate::issue::{FaultKind, Span};
use crate::wording::for_model;

pub(super) struct Candidates {
    /// At least one.
    pub values: Vec<Cleaned>,
    /// The edits that remove everything around the values.
    pub edits: Vec<Edit>,
    /// The outermost brackets that were passed over as prose.
    pub unread: Vec<Span>,
}

pub(super) fn find(raw: &str, asked: &Asked) -> Parsed<Candidates> {
    let starts_like_container = raw
        .trim_start_matches(is_space)
        .starts_with(opens_container);
    if !starts_like_container && let Ok(scalar) = Parser::whole(raw) {
        return Ok(Candidates {
            values: vec![scalar],
            edits: Vec::new(),
            unread: Vec::new(),
        });
    }
    let mut scan = Scan::new(raw, 0);
    while let Err(fault) = scan.run() {
        // A broken draft is no fault if it turns out to have been reasoning.
        let Some(distance) = wrappers::last_reasoning_end(scan.rest()) else {
            return Err(scan.broken_list.unwrap_or(fault));
        };
        scan.at += distance;
    }
    scan.finish(asked)
}

/// A bracket in prose that has not been closed.
struct OpenBracket {
    opener: char,
    /// Where the text that could not be read began.
    start: usize,
    /// How many values had been found when it opened.
    values_before: usize,
    /// Set if it began like data, so that leaving it open means a broken value.
    fault: Option<Box<Fault>>,
}

#[derive(Default)]
struct Scan<'t> {
    raw: &'t str,
    at: usize,
    values: Vec<Cleaned>,
    has_fenced_value: bool,
    unread: Vec<Span>,
    /// The first list of plain items that broke, such as `["large" or so]`.
    /// It is prose if objects were asked for and given.
    broken_list: Option<Box<Fault>>,
    wrappers: Vec<Edit>,
    brackets: Vec<OpenBracket>,
    /// The best account of why nothing was found.
    near_miss: Option<Box<Fault>>,
}

impl<'t> Scan<'t> {
    fn new(raw: &'t str, at: usize) -> Self {
        Self {
            raw,
            at,
            ..Self::default()
        }
    }

    fn rest(&self) -> &'t str {
        &self.raw[self.at..]
    }

    fn run(&mut self) -> Parsed<()> {
        while let Some(next) = self.rest().chars().next() {
            if let Some(wrapper) = Wrapper::starting(self.rest()) {
                self.skip_wrapper(wrapper)?;
            } else if opens_container(next) {
                self.read_container()?;
            } else if next == '"'
                && let Some(string) = self.encoded_container()
            {
                self.at = string.span().end;
                self.values.push(string);
            } else {
                self.skip_prose(next)?;
            }
        }
        Ok(())
    }

    fn finish(mut self, asked: &Asked) -> Parsed<Candidates> {
        if let Some(fault) = self.broken_list.take() {
            let has_record = self
                .values
                .iter()
                .any(|one| record_of(one.value()).is_some());
            if !asked.wants_records() || !has_record {
                return Err(fault);
            }
        }
        for bracket in &mut self.brackets {
            if let Some(fault) = bracket.fault.take() {
                return Err(fault);
            }
        }
        if let Some(last) = self.wrappers.last()
            && is_opening_fence_at_end(self.raw, last)
        {
            return Err(Fault::cut_off(self.raw, last.span.start));
        }

        let mut values = self.values;
        let mut edits = surroundings::removals(self.raw, &values, self.wrappers);
        if values.is_empty() {
            values = surroundings::take_lone_scalars(self.raw, &mut edits);
        }
        if values.is_empty() {
            let nothing_found = || surroundings::nothing_found(self.raw, &edits);
            return Err(self.near_miss.unwrap_or_else(nothing_found));
        }
        Ok(Candidates {
            values,
            edits,
            unread: self.unread,
        })
    }

    fn skip_wrapper(&mut self, wrapper: Wrapper) -> Parsed<()> {
        let start = self.at;
        match wrapper {
            Wrapper::Skip { kind, length } => {
                self.at += length;
                let span = Span::new(start, self.at);
                self.wrappers.push(Edit::new(kind, span));
                if self.has_fenced_value
                    && let Some(length) = programs::length(span.of(self.raw), self.rest())
                {
                    self.read_program(self.at + length);
                }
            }
            Wrapper::ReasoningEnd { length } => {
                // Whatever was found so far was only a draft.
                *self = Self::new(self.raw, start + length);
                let reasoning = Span::new(0, self.at);
                self.wrappers
                    .push(Edit::new(EditKind::Reasoning, reasoning));
            }
            Wrapper::UnclosedReasoning => {
                self.at = self.raw.len();
                let span = Span::new(start, self.at);
                let message =
                    for_model!("ends inside a reasoning block; finish it and give the JSON");
                return Err(Fault::new(FaultKind::ReasoningOnly, span, message));
            }
        }
        Ok(())
    }

    /// Code need not be JSON, so only its whole values count: one may be a second answer.
    fn read_program(&mut self, end: usize) {
        let mut program = Self::new(&self.raw[..end], self.at);
        let _ = program.run();
        self.values.append(&mut program.values);
        self.at = end;
    }

    /// Reads from an opening bracket, which begins a value, a broken answer or only prose.
    fn read_container(&mut self) -> Parsed<()> {
        let mut parser = Parser::new(self.raw, self.at);
        match parser.cleaned() {
            Ok(value) => {
                self.at = parser.at;
                self.consider(value)
            }
            Err(fault) if matches!(fault.kind, FaultKind::CutOff | FaultKind::TooDeep) => {
                Err(fault)
            }
            Err(fault) => {
                if self.holds_data(&fault, parser.seen) {
                    if parser.seen.key || parser.open_brackets != ['['] {
                        return Err(fault);
                    }
                    self.broken_list.get_or_insert_with(|| fault.clone());
                }
                self.skip_as_prose(parser, fault);
                Ok(())
            }
        }
    }

    /// Whether the parser had met data, and not only prose or a form, when it met `fault`.
    fn holds_data(&self, fault: &Fault, seen: Seen) -> bool {
        let is_placeholder = fault.kind == FaultKind::Placeholder;
        let is_type_name = is_type_name(fault.span.of(self.raw));
        let only_shows_form = !seen.scalar && (is_placeholder || is_type_name);
        if only_shows_form {
            return false;
        }

        let stands_for_value = is_placeholder || fault.kind == FaultKind::NonFinite;
        seen.string || (seen.scalar && (seen.key || stands_for_value))
    }

    /// Goes on from where `parser` failed, keeping track of the brackets that it left open.
    fn skip_as_prose(&mut self, parser: Parser<'_>, mut fault: Box<Fault>) {
        let began_like_data = self.began_like_data(&fault, parser.seen);
        let opens_reply = self.raw[..self.at].trim_end().is_empty();
        if self.near_miss.is_none() && (began_like_data || opens_reply) {
            self.near_miss = Some(fault.clone());
        }
        let start = self.at;
        self.at = parser.at;
        self.pass_over(start);

        let outermost = self.brackets.len();
        for opener in parser.open_brackets {
            self.brackets.push(OpenBracket {
                opener,
                start,
                values_before: self.values.len(),
                fault: None,
            });
        }
        if began_like_data && let Some(bracket) = self.brackets.get_mut(outermost) {
            fault.reversed_path.clear();
            bracket.fault = Some(fault);
        }
    }

    /// Records the text from `start` to here as unread, in place of the parts of it that were.
    fn pass_over(&mut self, start: usize) {
        while self.unread.last().is_some_and(|part| part.start >= start) {
            self.unread.pop();
        }
        self.unread.push(Span::new(start, self.at));
    }

    fn began_like_data(&self, fault: &Fault, seen: Seen) -> bool {
        let after_fault = self.raw[fault.span.end..].chars().next().map(narrow);
        let ends_like_entry = matches!(after_fault, Some(',' | '"'));
        let is_bad_value = matches!(
            fault.kind,
            FaultKind::Placeholder | FaultKind::NonFinite | FaultKind::BadNumber
        );
        // A string that went astray may have swallowed the start of an answer.
        let has_string = seen.string || fault.kind == FaultKind::AmbiguousQuote;
        seen.key || seen.scalar || has_string || ends_like_entry || is_bad_value
    }

    /// The string whose quote comes next, if it holds a whole array or object.
    fn encoded_container(&self) -> Option<Cleaned> {
        let is_escaped = self.raw[..self.at].ends_with('\\');
        let after_quote = self.rest().strip_prefix('"')?;
        if is_escaped || !after_quote.starts_with(['{', '[']) {
            return None;
        }
        let string = Parser::new(self.raw, self.at).cleaned().ok()?;
        let text = string.value().as_str()?;
        if !text.contains('"') || Parser::whole(text).is_err() {
            return None;
        }
        Some(string)
    }

    /// Keeps `found` as a candidate, unless the text around it says that it is none.
    fn consider(&mut self, found: Cleaned) -> Parsed<()> {
        let value = found.value();
        let around = Around::new(self.raw, found.span());
        let follows_list = self
            .values
            .last()
            .is_some_and(|last| last.value().is_array());
        let corrects_list = follows_list && value.is_array() && around.is_stated();
        if around.is_mere_brackets(value) && !corrects_list {
            return Ok(());
        }
        if around.is_template(value) {
            self.near_miss
                .get_or_insert_with(|| Fault::placeholder(found.span()));
            return Ok(());
        }
        if self.brackets.is_empty() && around.is_fragment(value) {
            return Err(Fault::fragment(found.span()));
        }
        self.has_fenced_value |= self.rest().trim_start().starts_with("```");
        self.values.push(found);
        Ok(())
    }

    /// Takes one character of prose, which may close a bracket.
    fn skip_prose(&mut self, next: char) -> Parsed<()> {
        let closes_bracket = self.closes_bracket(next);
        let start = self.at;
        self.at += next.len_utf8();
        if closes_bracket {
            self.close_bracket(Span::new(start, self.at))?;
        }
        Ok(())
    }

    fn closes_bracket(&self, next: char) -> bool {
        let before = &self.raw[..self.at];
        let innermost = self.brackets.last().map(|bracket| bracket.opener);
        match (innermost, narrow(next)) {
            // `:-]` is a smiley.
            (None, '}' | ']') => !before.ends_with(":-"),
            (Some(_), '}' | ']') | (Some('('), ')') => true,
            // `[0, 1)` is an interval.
            (Some('['), ')') => before.ends_with(|c: char| c.is_ascii_digit()),
            _ => false,
        }
    }

    fn close_bracket(&mut self, closer: Span) -> Parsed<()> {
        let Some(bracket) = self.brackets.pop() else {
            if self.values.is_empty() {
                return Ok(());
            }
            let message =
                for_model!("closes a bracket that was never opened; give one whole JSON value");
            return Err(Fault::new(FaultKind::Fragment, closer, message));
        };
        self.pass_over(bracket.start);
        // The values inside the brackets are only pieces of what could not be read.
        if let Some(first_inside) = self.values.get(bracket.values_before) {
            self.near_miss
                .get_or_insert_with(|| Fault::fragment(first_inside.span()));
            self.values.truncate(bracket.values_before);
        }
        Ok(())
    }
}

/// Whether `wrapper` ends the reply and is a fence with a language, so that another value was due.
fn is_opening_fence_at_end(raw: &str, wrapper: &Edit) -> bool {
    wrapper.kind == EditKind::CodeFence
        && wrapper.span.end == raw.trim_end().len()
        && wrapper.span.of(raw).ends_with(char::is_alphabetic)
}
