//! Colours JSON by looking only nearby, so that broken and very long replies are coloured too.

use crate::tui::theme;
use ratatui::style::Style;

// How far to look, in bytes.
const LONGEST_KEY: usize = 200;
const FURTHEST_COLON: usize = 4;
const LONGEST_LITERAL: usize = 40;

/// Gives the colours of one row, from left to right.
pub struct JsonStyler {
    /// The colour of the string being passed through, if any.
    string: Option<Style>,
}

impl JsonStyler {
    pub fn new(starts_in_string: bool) -> Self {
        let string = if starts_in_string {
            Some(theme::STRING)
        } else {
            None
        };
        Self { string }
    }

    /// Must be called for each glyph in turn, so that it sees every quote.
    pub fn style_at(&mut self, bytes: &[u8], at: usize) -> Style {
        if let Some(style) = self.string {
            if is_quote(bytes, at) {
                self.string = None;
            }
            style
        } else if is_quote(bytes, at) {
            let style = if opens_key(bytes, at) {
                theme::KEY
            } else {
                theme::STRING
            };
            self.string = Some(style);
            style
        } else if is_in_literal(bytes, at) {
            theme::LITERAL
        } else {
            theme::PLAIN
        }
    }
}

/// Whether the byte at `at` opens or closes a string.
pub fn is_quote(bytes: &[u8], at: usize) -> bool {
    bytes[at] == b'"' && !is_escaped(bytes, at)
}

fn is_escaped(bytes: &[u8], at: usize) -> bool {
    let before = bytes[..at].iter().rev();
    let backslashes = before.take_while(|byte| **byte == b'\\').count();
    backslashes % 2 == 1
}

/// Whether a colon follows the string that opens at `open`.
fn opens_key(bytes: &[u8], open: usize) -> bool {
    let limit = bytes.len().min(open + LONGEST_KEY);
    let Some(close) = (open + 1..limit).find(|at| is_quote(bytes, *at)) else {
        return false;
    };
    let mut after = bytes[close + 1..].iter().take(FURTHEST_COLON);
    after.find(|byte| **byte != b' ') == Some(&b':')
}

/// Whether `at` is in a number, `true`, `false` or `null`.
fn is_in_literal(bytes: &[u8], at: usize) -> bool {
    if !is_word_byte(bytes[at]) {
        return false;
    }
    let start = at - word_length(bytes[..at].iter().rev());
    let end = at + word_length(bytes[at..].iter());
    matches!(
        &bytes[start..end],
        b"true" | b"false" | b"null" | [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]
    )
}

fn word_length<'b>(bytes: impl Iterator<Item = &'b u8>) -> usize {
    bytes
        .take(LONGEST_LITERAL)
        .take_while(|byte| is_word_byte(**byte))
        .count()
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-')
}
