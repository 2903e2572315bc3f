//! Strings in any quotes. `escape` reads their backslashes, and `quotes` finds where they end.

use super::chars::{closing_quote, is_json_control};
use super::parser::{Anchor, Parser};
use super::quotes::QuoteMeaning;
use super::{EditKind, Fault, Parsed};
use crate::issue::{FaultKind, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StringRole {
    Key,
    Value,
}

/// The string being read, and what has been met inside it.
pub(super) struct OpenString {
    pub role: StringRole,
    pub opener: char,
    pub closer: char,
    pub decoded: String,
    /// How many inner quotations have been opened and not closed.
    pub open_quotations: usize,
    /// Whether a `"` is open inside a string in other quotes.
    pub has_open_plain_quote: bool,
    /// The first backslash that began no escape.
    pub bare_backslash: Option<Span>,
    /// Whether a valid escape could as well be a literal backslash, as in `C:\new`.
    pub has_doubtful_escape: bool,
}

impl OpenString {
    fn new(role: StringRole, opener: char) -> Self {
        Self {
            role,
            opener,
            closer: closing_quote(opener).unwrap_or('"'),
            decoded: String::new(),
            open_quotations: 0,
            has_open_plain_quote: false,
            bare_backslash: None,
            has_doubtful_escape: false,
        }
    }

    /// The first special character in `text`, and where it is.
    fn next_special(&self, text: &str) -> Option<(usize, char)> {
        if self.opener != '"' {
            return text.char_indices().find(|(_, c)| self.is_special(*c));
        }
        // In plain quotes they are all ASCII, so the text need not be decoded.
        let bytes = text.as_bytes();
        let at = bytes
            .iter()
            .position(|byte| matches!(byte, ..b' ' | b'"' | b'\\'))?;
        Some((at, bytes[at].into()))
    }

    /// Whether `c` needs more than to be copied.
    fn is_special(&self, c: char) -> bool {
        is_json_control(c) || c == '\\' || c == '"' || c == self.closer || c == self.opener
    }
}

impl Parser<'_> {
    pub fn string(&mut self, role: StringRole) -> Parsed<String> {
        let start = self.at;
        let opener = self.peek().unwrap_or('"');
        self.at += opener.len_utf8();
        let mut string = OpenString::new(role, opener);
        loop {
            let Some(special) = self.copy_until_special(&mut string) else {
                // In prose, an apostrophe opens nothing.
                if opener == '"' {
                    self.seen.string = true;
                }
                return Err(Fault::cut_off(self.text, start));
            };
            if special == string.closer && self.is_at_plain_end(&string) {
                self.at += special.len_utf8();
                break;
            }
            if self.end_at_curly_quote(special, &mut string) {
                break;
            }
            let special_start = self.at;
            self.at += special.len_utf8();
            if special == '\\' {
                self.escape(&mut string)?;
                continue;
            }
            if is_json_control(special) {
                self.edited(EditKind::ControlCharacter, special_start);
            } else {
                match self.judge_quote(special, &mut string) {
                    QuoteMeaning::End => break,
                    QuoteMeaning::Text => {}
                    QuoteMeaning::Unescaped => self.edited(EditKind::InnerQuote, special_start),
                    QuoteMeaning::Ambiguous => {
                        return Err(ambiguous_quote(self.span_from(special_start)));
                    }
                }
            }
            string.decoded.push(special);
        }

        self.seen.string = true;
        self.refuse_mixed_backslashes(&string, start)?;
        if opener != '"' {
            self.edited(EditKind::Quotes, start);
        }
        Ok(string.decoded)
    }

    /// Copies plain text into `string`. Returns the character that stopped it, which is not taken.
    fn copy_until_special(&mut self, string: &mut OpenString) -> Option<char> {
        if let Some(anchors) = &mut self.anchors {
            anchors.push(Anchor {
                decoded: string.decoded.len(),
                raw: self.at,
            });
        }
        let rest = self.rest();
        let (length, special) = string.next_special(rest)?;
        string.decoded.push_str(&rest[..length]);
        self.at += length;
        Some(special)
    }
}

fn ambiguous_quote(quote: Span) -> Box<Fault> {
    let message = r#"has a quote that may or may not end the string; escape inner quotes as \""#;
    Fault::new(FaultKind::AmbiguousQuote, quote, message)
}
