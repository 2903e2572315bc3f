//! One pass over a reply that collects every value which could be the answer.

use super::context::{
    is_field_of_other_format, is_fragment, is_mere_brackets, is_stated, is_template,
};
use super::parser::{Parser, Seen, narrow};
use super::trivia::is_space;
use super::wrappers::{self, Mark};
use super::{Cleaned, Edit, EditKind, Fault, Parsed};
use crate::issue::{FaultKind, Span};
use crate::json::Step;
use std::collections::HashSet;

/// A bracket in prose that has not been closed.
struct OpenBracket {
    opener: char,
    values_before: usize,
    /// Set if it began like data, so that leaving it open means a broken value.
    fault: Option<Box<Fault>>,
}

#[derive(Default)]
struct Scan<'t> {
    raw: &'t str,
    at: usize,
    values: Vec<Cleaned>,
    /// The top-level keys of those values, and whether one is a list. Searching them each time would be quadratic.
    keys: HashSet<String>,
    has_list: bool,
    marks: Vec<Edit>,
    brackets: Vec<OpenBracket>,
    /// The best account of why nothing was found.
    near_miss: Option<Box<Fault>>,
}

/// The candidate values, at least one, and the edits that remove everything around them.
pub(super) fn find(raw: &str) -> Parsed<(Vec<Cleaned>, Vec<Edit>)> {
    let starts_like_container = raw
        .trim_start_matches(is_space)
        .chars()
        .next()
        .is_some_and(|c| "{[".contains(narrow(c)));
    if !starts_like_container && let Ok(scalar) = Parser::whole(raw) {
        return Ok((vec![scalar], Vec::new()));
    }
    let mut scan = Scan {
        raw,
        ..Scan::default()
    };
    while let Err(fault) = scan.run() {
        // A broken draft is no fault if it turns out to have been reasoning.
        scan.at += wrappers::last_reasoning_end(&raw[scan.at..]).ok_or(fault)?;
    }
    if let Some(fault) = scan
        .brackets
        .iter_mut()
        .find_map(|bracket| bracket.fault.take())
    {
        return Err(fault);
    }
    let opens_another = |edit: &&Edit| {
        edit.kind == EditKind::CodeFence
            && edit.span.end == raw.trim_end().len()
            && edit.span.of(raw).ends_with(char::is_alphabetic)
    };
    if let Some(fence) = scan.marks.last().filter(opens_another) {
        return Err(Parser::new(raw, 0).cut_off(fence.span.start));
    }
    let mut edits = scan.surroundings();
    if scan.values.is_empty() {
        scan.values = lone_scalars(raw, &mut edits);
    }
    if scan.values.is_empty() {
        return Err(scan.near_miss.unwrap_or_else(|| nothing_found(raw, &edits)));
    }
    Ok((scan.values, edits))
}

impl Scan<'_> {
    fn run(&mut self) -> Parsed<()> {
        while let Some(c) = self.raw[self.at..].chars().next() {
            let start = self.at;
            match (wrappers::mark(&self.raw[start..]), narrow(c)) {
                (Some(Mark::Skip(kind, length)), _) => {
                    self.at += length;
                    self.marks.push(Edit {
                        kind,
                        span: Span::new(start, self.at),
                    });
                }
                (Some(Mark::ReasoningEnd(length)), _) => {
                    let marks = vec![Edit {
                        kind: EditKind::Reasoning,
                        span: Span::new(0, start + length),
                    }];
                    *self = Scan {
                        raw: self.raw,
                        at: start + length,
                        marks,
                        ..Scan::default()
                    };
                }
                (Some(Mark::UnclosedReasoning), _) => {
                    self.at = self.raw.len();
                    return Err(Fault::new(
                        FaultKind::ReasoningOnly,
                        Span::new(start, self.at),
                        "ends inside a reasoning block; finish it and give the JSON",
                    ));
                }
                (None, '{' | '[') => self.container()?,
                (None, '"') if self.encoded_container() => {}
                (None, mark) => {
                    self.at += c.len_utf8();
                    self.close(mark, Span::new(start, self.at))?;
                }
            }
        }
        Ok(())
    }

    fn container(&mut self) -> Parsed<()> {
        let start = self.at;
        let mut parser = Parser::new(self.raw, start);
        let result = parser.cleaned();
        self.at = parser.at;
        let mut fault = match result {
            Ok(value) => return self.keep(value),
            Err(fault) => fault,
        };
        let Seen {
            quoted,
            key,
            scalar,
        } = parser.seen;
        let is_form = !scalar
            && (fault.kind == FaultKind::Placeholder
                || ["string", "number", "integer", "boolean"].contains(&fault.span.of(self.raw)));
        let has_data = quoted
            || (scalar
                && (key || matches!(fault.kind, FaultKind::Placeholder | FaultKind::NonFinite)));
        // After an example, a broken value with one of its keys is the real answer.
        let redoes_earlier = fault.reversed_path.last().is_some_and(|step| match step {
            Step::Key(name) => key && self.keys.contains(name),
            Step::Index(_) => key && self.has_list,
        });
        if matches!(fault.kind, FaultKind::CutOff | FaultKind::TooDeep)
            || ((has_data || redoes_earlier) && !is_form)
        {
            self.at = start;
            return Err(fault);
        }
        let after_fault = self.raw[fault.span.end..].chars().next().map(narrow);
        let began_like_data = key
            || scalar
            || matches!(after_fault, Some(',' | '"'))
            || matches!(
                fault.kind,
                FaultKind::Placeholder | FaultKind::NonFinite | FaultKind::BadNumber
            );
        if began_like_data || self.raw[..start].trim_end().is_empty() {
            self.near_miss.get_or_insert_with(|| fault.clone());
        }
        fault.reversed_path.clear();
        let mut fault = began_like_data.then_some(fault);
        let values_before = self.values.len();
        self.brackets
            .extend(parser.open.into_iter().map(|opener| OpenBracket {
                opener,
                values_before,
                fault: fault.take(),
            }));
        Ok(())
    }

    /// Takes a string here if it holds a whole array or object.
    fn encoded_container(&mut self) -> bool {
        if !self.raw[self.at + 1..].starts_with(['{', '[']) || self.raw[..self.at].ends_with('\\') {
            return false;
        }
        let mut parser = Parser::new(self.raw, self.at);
        let holds_json = |one: &Cleaned| {
            one.document
                .value
                .as_str()
                .is_some_and(|text| text.contains('"') && Parser::whole(text).is_ok())
        };
        let Some(string) = parser.cleaned().ok().filter(holds_json) else {
            return false;
        };
        self.at = parser.at;
        self.values.push(string);
        true
    }

    fn keep(&mut self, found: Cleaned) -> Parsed<()> {
        let span = found.document.spans.value;
        let (before, after) = (&self.raw[..span.start], &self.raw[span.end..]);
        let value = &found.document.value;
        let corrects_a_list = is_stated(before)
            && value.is_array()
            && self
                .values
                .last()
                .is_some_and(|last| last.document.value.is_array());
        if is_mere_brackets(value, before, after) && !corrects_a_list {
            return Ok(());
        }
        if is_template(value, before) {
            self.near_miss.get_or_insert_with(|| {
                Fault::new(
                    FaultKind::Placeholder,
                    span,
                    "is a placeholder; write out the real data",
                )
            });
            return Ok(());
        }
        if self.brackets.is_empty()
            && (is_fragment(before, after)
                || (value.is_array() && is_field_of_other_format(before, after)))
        {
            return Err(fragment(span));
        }
        self.keys.extend(
            value
                .as_object()
                .into_iter()
                .flat_map(|members| members.keys().cloned()),
        );
        self.has_list |= value.is_array();
        self.values.push(found);
        Ok(())
    }

    fn close(&mut self, mark: char, span: Span) -> Parsed<()> {
        // `)` ends the interval `[0, 1)`.
        let closes = match (mark, self.brackets.last()) {
            ('}' | ']', None) if self.raw[..span.start].ends_with(":-") => false,
            ('}' | ']', _) => true,
            (')', Some(open)) => {
                open.opener == '('
                    || (open.opener == '['
                        && self.raw[..span.start].ends_with(|c: char| c.is_ascii_digit()))
            }
            _ => false,
        };
        if !closes {
            return Ok(());
        }
        match self.brackets.pop() {
            Some(bracket) if self.values.len() > bracket.values_before => {
                let inner = self.values[bracket.values_before].document.spans.value;
                self.values.truncate(bracket.values_before);
                self.near_miss.get_or_insert_with(|| fragment(inner));
            }
            None if !self.values.is_empty() => {
                return Err(Fault::new(
                    FaultKind::Fragment,
                    span,
                    "closes a bracket that was never opened; give one whole JSON value",
                ));
            }
            _ => {}
        }
        Ok(())
    }

    /// The marks, and the prose between them and the values, in order.
    fn surroundings(&mut self) -> Vec<Edit> {
        let marks = self.marks.drain(..).map(|edit| (edit.span, Some(edit)));
        let mut taken: Vec<(Span, Option<Edit>)> = self
            .values
            .iter()
            .map(|one| (one.document.spans.value, None))
            .chain(marks)
            .collect();
        taken.sort_by_key(|(span, _)| span.start);
        taken.push((Span::new(self.raw.len(), self.raw.len()), None));
        let (mut edits, mut from) = (Vec::new(), 0);
        for (span, mark) in taken {
            let gap = &self.raw[from..span.start];
            let start = span.start - gap.trim_start_matches([' ', '\n', '\r', '\t']).len();
            let gap = gap.trim_matches([' ', '\n', '\r', '\t']);
            if !gap.is_empty() {
                let kind = if gap.chars().all(is_space) {
                    EditKind::InvisibleSpace
                } else {
                    EditKind::Prose
                };
                edits.push(Edit {
                    kind,
                    span: Span::new(start, start + gap.len()),
                });
            }
            edits.extend(mark);
            from = span.end;
        }
        edits
    }
}

fn fragment(span: Span) -> Box<Fault> {
    Fault::new(
        FaultKind::Fragment,
        span,
        "is only a piece of a larger, broken value; give one whole JSON value",
    )
}

/// A string, number or literal counts only when fenced, or when nothing else is said.
fn lone_scalars(raw: &str, edits: &mut Vec<Edit>) -> Vec<Cleaned> {
    let kinds: Vec<EditKind> = edits.iter().map(|edit| edit.kind).collect();
    let is_alone = kinds
        .iter()
        .filter(|kind| **kind == EditKind::Prose)
        .count()
        == 1;
    let (mut scalars, mut fences) = (Vec::new(), 0_usize);
    edits.retain(|edit| {
        fences += usize::from(edit.kind == EditKind::CodeFence);
        let may_be_value = edit.kind == EditKind::Prose && (is_alone || fences % 2 == 1);
        let Some(mut scalar) = may_be_value
            .then(|| Parser::whole(edit.span.of(raw)).ok())
            .flatten()
        else {
            return true;
        };
        scalar.remap(&|offset| offset + edit.span.start);
        scalars.push(scalar);
        false
    });
    scalars
}

fn nothing_found(raw: &str, edits: &[Edit]) -> Box<Fault> {
    let has = |kind: EditKind| edits.iter().any(|edit| edit.kind == kind);
    let (kind, message) = if has(EditKind::Prose) {
        (
            FaultKind::NoJson,
            "holds no JSON; reply with the JSON value",
        )
    } else if has(EditKind::Reasoning) {
        (
            FaultKind::ReasoningOnly,
            "holds reasoning but no answer; give the JSON after it",
        )
    } else {
        (FaultKind::Empty, "is empty; reply with the JSON value")
    };
    Fault::new(kind, Span::new(0, raw.len()), message)
}
