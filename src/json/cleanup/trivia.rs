//! What lies between tokens: spaces and comments.

use super::chars::{is_json_space, is_space};
use super::parser::Parser;
use super::{EditKind, Fault, Parsed};
use crate::issue::{FaultKind, Span};
use crate::wording::for_model;

/// By these, a comment says that data was left out, wherever it stands.
const OMISSIONS: &[&str] = &[
    "omit",
    "truncated",
    "elided",
    "snip",
    "brevity",
    "placeholder",
    "so on",
    "go here",
    "goes here",
    "not shown",
    "rest of",
    "略",
    "以下同",
    "类推",
];

/// These say so only where an entry could have stood: `3 // remaining stock` is a plain remark.
const HINT_WORDS: &[&str] = &[
    "remaining",
    "rest",
    "more",
    "etc",
    "todo",
    "continue",
    "continued",
    "continues",
    "others",
    "additional",
    "repeat",
    "similar",
    "same",
    "items",
];

/// Hints that need not be whole words.
const HINT_MARKS: &[&str] = &[
    "...",
    "…",
    "⋯",
    "・・・",
    "残り",
    "続く",
    "繰り返",
    "他の",
    "その他",
    "其余",
    "其他",
    "更多",
    "等等",
];

impl Parser<'_> {
    /// Skips spaces and comments. Inlined, since most tokens follow at once or after one space.
    #[inline]
    pub fn skip_trivia(&mut self) -> Parsed<()> {
        let starts_token = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'/' | b'#');
        match self.text.as_bytes()[self.at..] {
            [first, ..] if starts_token(first) => {}
            [b' ', second, ..] if starts_token(second) => self.at += 1,
            _ => self.skip_spaces_and_comments()?,
        }
        Ok(())
    }

    /// Skips spaces, with an edit for each run of those that JSON does not allow.
    pub fn skip_space(&mut self) {
        loop {
            let bytes = self.rest().bytes();
            self.at += bytes.take_while(|&byte| is_json_space(byte.into())).count();

            let start = self.at;
            let invisible = self.next_while(|c| is_space(c) && !is_json_space(c));
            if invisible.is_empty() {
                return;
            }
            self.at += invisible.len();
            self.edited(EditKind::InvisibleSpace, start);
        }
    }

    fn skip_spaces_and_comments(&mut self) -> Parsed<()> {
        self.skip_space();
        while starts_comment(self.rest()) {
            self.skip_comment()?;
            self.skip_space();
        }
        Ok(())
    }

    fn skip_comment(&mut self) -> Parsed<()> {
        let start = self.at;
        let Some(length) = comment_length(self.rest()) else {
            return Err(Fault::cut_off(self.text, start));
        };
        self.at += length;

        let span = self.span_from(start);
        if stands_for_data(self.text, span) {
            let message = for_model!("has a comment in place of data; write out all of it");
            return Err(Fault::new(FaultKind::Placeholder, span, message));
        }
        if may_be_division(self.text, span) {
            let message = for_model!("may be a division; write its result as a JSON value");
            return Err(Fault::new(FaultKind::Expression, span, message));
        }
        self.edited(EditKind::Comment, start);
        Ok(())
    }
}

pub(super) fn starts_comment(text: &str) -> bool {
    // Without the space, `#fff` would be data thrown away.
    text.starts_with("//") || text.starts_with("/*") || text.starts_with("# ")
}

/// The length of the comment that `text` begins with, or nothing if it is never closed.
fn comment_length(text: &str) -> Option<usize> {
    match text.strip_prefix("/*") {
        Some(body) => Some("/*".len() + body.find("*/")? + "*/".len()),
        None => Some(text.find(['\n', '\r']).unwrap_or(text.len())),
    }
}

/// Whether the comment at `span` takes the place of data that was left out.
fn stands_for_data(text: &str, span: Span) -> bool {
    let comment = span.of(text).to_lowercase();
    let body = comment.trim_start_matches(['/', '*', '#', ' ']);
    if body.starts_with(['.', '…']) || OMISSIONS.iter().any(|mark| comment.contains(mark)) {
        return true;
    }

    let before = text[..span.start].trim_end_matches([' ', '\t']);
    let after = text[span.end..].trim_start();
    let has_own_line = before.ends_with('\n');
    let follows_comma = before.trim_end().ends_with(',');
    let is_last = after.starts_with([']', '}']);
    let ends_list = after.starts_with(']');
    let is_block = comment.starts_with("/*");

    let could_be_entry = has_own_line || ends_list || (follows_comma && (is_last || is_block));
    if could_be_entry && has_hint(&comment) {
        return true;
    }
    // The comma promised another entry. With a quote, the comment is one that was struck out.
    has_own_line && follows_comma && is_last && !comment.contains('"')
}

fn has_hint(comment: &str) -> bool {
    let mut words = comment.split(|c: char| !c.is_ascii_alphabetic());
    HINT_MARKS.iter().any(|mark| comment.contains(mark))
        || words.any(|word| HINT_WORDS.contains(&word))
}

/// Whether the comment at `span` could be Python's `10 // 3`.
fn may_be_division(text: &str, span: Span) -> bool {
    let Some(body) = span.of(text).strip_prefix("//") else {
        return false;
    };
    let dividend = text[..span.start].trim_end_matches(' ');
    let divisor = body.trim().trim_end_matches(',');
    dividend.ends_with(|c: char| c.is_ascii_digit()) && divisor.parse::<f64>().is_ok()
}
