//! What lies between tokens: spaces and comments.

use super::parser::Parser;
use super::{EditKind, Fault, Parsed};
use crate::issue::{FaultKind, Span};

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
const HINTS: &[&str] = &[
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

pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace()
        || matches!(
            c,
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}'
        )
}

pub(super) fn starts_comment(text: &str) -> bool {
    // Without the space, `#fff` would be data thrown away.
    text.starts_with("//") || text.starts_with("/*") || text.starts_with("# ")
}

fn stands_for_data(text: &str, span: Span) -> bool {
    let comment = span.of(text).to_lowercase();
    let (before, after) = (
        text[..span.start].trim_end_matches([' ', '\t']),
        text[span.end..].trim_start(),
    );
    let (has_own_line, follows_comma, is_last) = (
        before.ends_with('\n'),
        before.trim_end().ends_with(','),
        after.starts_with([']', '}']),
    );
    let hints = HINT_MARKS.iter().any(|mark| comment.contains(mark))
        || comment
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|word| HINTS.contains(&word));
    let could_be_entry = has_own_line
        || after.starts_with(']')
        || (follows_comma && (is_last || comment.starts_with("/*")));
    OMISSIONS.iter().any(|mark| comment.contains(mark))
        || comment
            .trim_start_matches(['/', '*', '#', ' '])
            .starts_with(['.', '…'])
        || (hints && could_be_entry)
        || (has_own_line && follows_comma && is_last && !comment.contains('"'))
}

impl Parser<'_> {
    pub fn skip_space(&mut self) {
        loop {
            self.at += self
                .rest()
                .bytes()
                .take_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t'))
                .count();
            let (start, rest) = (self.at, self.rest());
            self.at += rest
                .find(|c: char| !is_space(c) || matches!(c, ' ' | '\n' | '\r' | '\t'))
                .unwrap_or(rest.len());
            if self.at == start {
                return;
            }
            self.edited(EditKind::InvisibleSpace, start);
        }
    }

    /// Inlined, since most tokens follow at once or after one space.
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

    fn skip_spaces_and_comments(&mut self) -> Parsed<()> {
        self.skip_space();
        while starts_comment(self.rest()) {
            let (start, rest) = (self.at, self.rest());
            self.at += match rest.strip_prefix("/*") {
                Some(body) => body.find("*/").ok_or_else(|| self.cut_off(start))? + 4,
                None => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            };
            let span = Span::new(start, self.at);
            let comment = span.of(self.text);
            if stands_for_data(self.text, span) {
                return Err(Fault::new(
                    FaultKind::Placeholder,
                    span,
                    "has a comment in place of data; write out all of it",
                ));
            }
            let divisor = comment
                .strip_prefix("//")
                .map(|body| body.trim().trim_end_matches(','));
            let after_digit = self.text[..start]
                .trim_end_matches(' ')
                .ends_with(|c: char| c.is_ascii_digit());
            if after_digit && divisor.is_some_and(|divisor| divisor.parse::<f64>().is_ok()) {
                return Err(Fault::new(
                    FaultKind::Expression,
                    span,
                    "may be a division; write its result as a JSON value",
                ));
            }
            self.edited(EditKind::Comment, start);
            self.skip_space();
        }
        Ok(())
    }
}
