//! Backslashes in strings: JSON's escapes, Python's, and those that were meant literally.

use super::chars::is_space;
use super::parser::Parser;
use super::string::OpenString;
use super::{EditKind, Fault, Parsed};
use crate::issue::{FaultKind, Span};
use crate::wording::for_model;

/// Valid escapes that are more likely the start of a Windows path or of a LaTeX command.
const LOOKALIKES: &[&str] = &[
    r":\t", r":\r", r":\new", r"\b", r"\f", r"\times", r"\theta", r"\text", r"\right", r"\rho",
    r"\neq",
];

/// The hex digits after `\u`.
const UNIT_DIGITS: usize = 4;

impl Parser<'_> {
    /// Reads what follows a backslash into `string`.
    pub fn escape(&mut self, string: &mut OpenString) -> Parsed<()> {
        let start = self.at - 1;
        let Some(letter) = self.peek() else {
            return Err(Fault::cut_off(self.text, start));
        };
        self.at += letter.len_utf8();
        let unescaped = match letter {
            '"' | '/' | '\\' => letter,
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' if starts_with_hex(self.rest(), UNIT_DIGITS) => self.code_point(start)?,
            _ => self.invalid_escape(letter, start, string)?,
        };
        if self.may_be_literal_backslash(letter) {
            string.has_doubtful_escape = true;
        }
        string.decoded.push(unescaped);
        Ok(())
    }

    /// Whether the valid escape just read could be a backslash and a letter, as in `C:\new`.
    fn may_be_literal_backslash(&self, letter: char) -> bool {
        match letter {
            '\\' | 'b' | 'f' => true,
            'n' | 'r' | 't' => self.peek().is_some_and(|next| next.is_ascii_lowercase()),
            _ => false,
        }
    }

    /// What was meant by the backslash at `start`, whose `letter` makes no JSON escape.
    fn invalid_escape(
        &mut self,
        letter: char,
        start: usize,
        string: &mut OpenString,
    ) -> Parsed<char> {
        if string.closer == '\''
            && let Some(escaped) = self.python_escape(letter)
        {
            self.edited(EditKind::PythonLiteral, start);
            return Ok(escaped);
        }
        if letter == '\'' || letter == string.closer {
            self.edited(EditKind::InvalidEscape, start);
            return Ok(letter);
        }
        let span = self.span_from(start);
        if is_foreign_escape(letter, self.rest()) {
            let message = for_model!(
                "has an escape that JSON lacks; write the character itself, or a literal \
                     backslash as \\\\"
            );
            return Err(Fault::new(FaultKind::BadEscape, span, message));
        }
        // The backslash stands for itself, so the letter is read again as text.
        self.edited(EditKind::InvalidEscape, start);
        string.bare_backslash.get_or_insert(span);
        self.at = start + 1;
        Ok('\\')
    }

    /// Takes the digits after `\x` or `\U`, as Python's repr writes what it cannot print.
    fn python_escape(&mut self, letter: char) -> Option<char> {
        let digits = match letter {
            'x' => 2,
            'U' => 8,
            _ => return None,
        };
        let escaped = char::from_u32(leading_hex(self.rest(), digits)?)?;
        // repr escapes no printable character below U+0100, so `\x64` is part of a path.
        let is_printable = !escaped.is_control() && !is_space(escaped);
        if letter == 'x' && is_printable {
            return None;
        }
        self.at += digits;
        Some(escaped)
    }

    /// Reads the four digits after `\u`, and the second half of a surrogate pair.
    fn code_point(&mut self, start: usize) -> Parsed<char> {
        let first = leading_unit(self.rest());
        self.at += UNIT_DIGITS;
        let second = self.rest().strip_prefix(r"\u").and_then(leading_unit);
        let units = first.into_iter().chain(second);
        let Some(Ok(decoded)) = char::decode_utf16(units).next() else {
            let message = for_model!("has half of a surrogate pair; write the character itself");
            return Err(Fault::new(
                FaultKind::BadEscape,
                self.span_from(start),
                message,
            ));
        };
        if decoded.len_utf16() == 2 {
            self.at += r"\u".len() + UNIT_DIGITS;
        }
        Ok(decoded)
    }

    /// Fails if bare backslashes cast doubt on valid escapes: on any doubtful one in the same
    /// string, or on a path or a formula in another. `string` was read from `start` to here.
    pub fn refuse_mixed_backslashes(&mut self, string: &OpenString, start: usize) -> Parsed<()> {
        if self.bare_backslash.is_none() {
            self.bare_backslash = string.bare_backslash;
        }
        if string.has_doubtful_escape {
            if let Some(backslash) = string.bare_backslash {
                return Err(mixed_backslashes(backslash));
            }
            if has_lookalike(&self.text[start..self.at]) {
                self.has_lookalike_escape = true;
            }
        }
        if self.has_lookalike_escape
            && let Some(backslash) = self.bare_backslash
        {
            return Err(mixed_backslashes(backslash));
        }
        Ok(())
    }
}

fn has_lookalike(written: &str) -> bool {
    let without_escaped_backslashes = written.replace(r"\\", "");
    LOOKALIKES
        .iter()
        .any(|lookalike| without_escaped_backslashes.contains(lookalike))
}

fn mixed_backslashes(bare_backslash: Span) -> Box<Fault> {
    let message = r"mixes escapes with bare backslashes; write each literal backslash as \\";
    Fault::new(FaultKind::BadEscape, bare_backslash, message)
}

/// An escape in Markdown, Python or JavaScript, where keeping the backslash alters the text.
fn is_foreign_escape(letter: char, after: &str) -> bool {
    match letter {
        '_' | '\n' | '\r' => true,
        'x' => starts_with_hex(after, 2),
        'U' => starts_with_hex(after, 8),
        'u' => starts_with_hex(after, 2) || after.starts_with('{'),
        _ => false,
    }
}

fn starts_with_hex(text: &str, digits: usize) -> bool {
    let lead = text.as_bytes().get(..digits);
    lead.is_some_and(|lead| lead.iter().all(u8::is_ascii_hexdigit))
}

/// The number that the first `digits` of `text` spell in hex.
fn leading_hex(text: &str, digits: usize) -> Option<u32> {
    let mut number = 0;
    for digit in text.get(..digits)?.chars() {
        number = number * 16 + digit.to_digit(16)?;
    }
    Some(number)
}

/// The UTF-16 unit that `text` begins with, in hex.
fn leading_unit(text: &str) -> Option<u16> {
    leading_hex(text, UNIT_DIGITS)?.try_into().ok()
}
