//! What lies between tokens: spaces and comments.

use super::parser::Parser;
use super::{EditKind, Fault, Parsed};
use crate::issue::Span;

/// Words by which a comment says that it stands in for data.
const OMISSION_WORDS: &[&str] = &[
    "omitted",
    "remaining",
    "rest",
    "more",
    "etc",
    "truncated",
    "elided",
    "snip",
    "snipped",
    "brevity",
    "todo",
    "continued",
    "continues",
    "others",
    "additional",
    "placeholder",
];
const OMISSION_MARKS: &[&str] = &[
    "...",
    "…",
    "⋯",
    "・・・",
    "so on",
    "go here",
    "goes here",
    "same as",
    "same for",
    "not shown",
    "略",
    "残り",
    "以下同",
    "続く",
    "他の",
    "その他",
    "其余",
    "其他",
    "更多",
    "等等",
];

pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}')
}

pub(super) fn starts_comment(text: &str) -> bool {
    // Without the space, `#fff` would be data thrown away.
    text.starts_with("//") || text.starts_with("/*") || text.starts_with("# ")
}

fn stands_for_data(comment: &str) -> bool {
    let comment = comment.to_lowercase();
    OMISSION_MARKS.iter().any(|mark| comment.contains(mark))
        || comment
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|word| OMISSION_WORDS.contains(&word))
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

    pub fn skip_trivia(&mut self) -> Parsed<()> {
        self.skip_space();
        while starts_comment(self.rest()) {
            let (start, rest) = (self.at, self.rest());
            self.at += match rest.strip_prefix("/*") {
                Some(body) => body.find("*/").ok_or_else(|| self.cut_off(start))? + 4,
                None => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            };
            let span = Span::new(start, self.at);
            let comment = span.of(self.text);
            if stands_for_data(comment) {
                return Err(Fault::new(
                    "placeholder",
                    span,
                    "has a comment in place of data; write out all of it",
                ));
            }
            let divisor = comment.strip_prefix("//").map(|body| body.trim().trim_end_matches(','));
            let after_digit =
                self.text[..start].trim_end_matches(' ').ends_with(|c: char| c.is_ascii_digit());
            if after_digit && divisor.is_some_and(|divisor| divisor.parse::<f64>().is_ok()) {
                return Err(Fault::new(
                    "expression",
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
