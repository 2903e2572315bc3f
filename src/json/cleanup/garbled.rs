//! Valid escapes that ate a letter: `\frac` and `C:\temp` with one backslash, or `\u0000e9` for é.
//!
//! Mending one would be a guess, since a tab or a line feed may be meant. The model is asked.

use super::Fault;
use super::doubt::{Doubt, Odds};
use super::string::StringRole;
use super::{latex, paths};
use crate::issue::{FaultKind, Span};
use crate::text;
use crate::wording::for_model;

/// How far around an escape the signs of a formula or a path are looked for. The bound keeps the
/// scan linear.
const NEAR_BYTES: usize = 80;

/// What terminals start their colour codes with, right against the text.
const TERMINAL_ESCAPE: char = '\x1b';

/// A control character in a decoded string, and the text on each side of it.
#[derive(Clone, Copy)]
pub(super) struct Control<'t> {
    pub before: &'t str,
    pub character: char,
    pub after: &'t str,
    /// How many ASCII letters `after` begins with.
    letters: usize,
}

/// What speaks against the string `text`, which was written at `span`.
pub(super) fn doubt(text: &str, span: Span, role: StringRole) -> Option<Doubt> {
    let mut slight = None;
    for control in controls(text) {
        let ate_letter = control.ate_letter();
        if ate_letter == Some(Odds::Certain) {
            return Some(Doubt::Grave(control.as_backslash(span)));
        }
        // In a key, such a character may well join the parts of a name.
        if role == StringRole::Value && control.is_garbled_code() {
            return Some(Doubt::Grave(control.in_word(span)));
        }
        if slight.is_some() {
            continue;
        }
        if ate_letter.is_some() {
            slight = Some(control.as_backslash(span));
        } else if control.is_stray() {
            slight = Some(control.in_word(span));
        }
    }
    slight.map(Doubt::Slight)
}

pub(super) fn controls(text: &str) -> impl Iterator<Item = Control<'_>> {
    let bytes = text.bytes().enumerate();
    bytes
        .filter(|(_, byte)| *byte < b' ')
        .map(|(at, byte)| Control {
            before: &text[..at],
            character: byte.into(),
            after: &text[at + 1..],
            letters: text[at + 1..]
                .bytes()
                .take_while(u8::is_ascii_alphabetic)
                .count(),
        })
}

impl<'t> Control<'t> {
    /// The letter of the escape that gives this character.
    fn letter(self) -> Option<char> {
        match self.character {
            '\x08' => Some('b'),
            '\x0c' => Some('f'),
            '\n' => Some('n'),
            '\r' => Some('r'),
            '\t' => Some('t'),
            _ => None,
        }
    }

    /// The letters that follow, and what follows them.
    pub fn split_after_letters(self) -> (&'t str, &'t str) {
        self.after.split_at(self.letters)
    }

    pub fn near_before(self) -> &'t str {
        let start = self.before.len().saturating_sub(NEAR_BYTES);
        &self.before[self.before.ceil_char_boundary(start)..]
    }

    pub fn near_after(self) -> &'t str {
        &self.after[..self.after.floor_char_boundary(NEAR_BYTES)]
    }

    fn ate_letter(self) -> Option<Odds> {
        let (letters, _) = self.split_after_letters();
        // A backspace has no other business before a word.
        if self.character == '\x08' && letters.len() > 1 {
            return Some(Odds::Certain);
        }
        if self.letter().is_none() || !self.after.starts_with(char::is_lowercase) {
            return None;
        }
        latex::begins_command(self).max(paths::begins_step(self))
    }

    fn as_backslash(self, span: Span) -> Box<Fault> {
        let letter = self.letter().unwrap_or(self.character);
        let (letters, _) = self.split_after_letters();
        let word = format!("{letter}{}", text::clip(letters, 20));
        let message = for_model!(
            "has \\{word}, in which JSON reads \\{letter} as a control character; write each \
             literal backslash twice, as in \\\\{word}",
            word,
            letter
        );
        Fault::new(FaultKind::BadEscape, span, message)
    }

    pub fn spells_one_of(self, words: &[&str]) -> bool {
        let Some(letter) = self.letter() else {
            return false;
        };
        let (letters, _) = self.split_after_letters();
        words.iter().any(|word| match word.as_bytes() {
            [first, rest @ ..] => char::from(*first) == letter && rest == letters.as_bytes(),
            [] => false,
        })
    }

    /// Whether this is an accented letter's code with too many zeros: `\u0000e9` or `\u000e9`.
    fn is_garbled_code(self) -> bool {
        let is_hex = |byte: &u8| byte.is_ascii_hexdigit();
        match (self.character, self.after.as_bytes()) {
            ('\0', [b'c'..=b'f' | b'C'..=b'F', second, ..]) => is_hex(second),
            ('\x0e' | '\x0f', [first, ..]) => is_hex(first),
            _ => false,
        }
    }

    /// Whether a character that text has no use for stands against a word.
    fn is_stray(self) -> bool {
        let is_layout = matches!(self.character, '\n' | '\r' | '\t' | TERMINAL_ESCAPE);
        let touches_word = self.before.ends_with(char::is_alphanumeric)
            || self.after.starts_with(char::is_alphanumeric);
        !is_layout && touches_word
    }

    fn in_word(self, span: Span) -> Box<Fault> {
        let code = u32::from(self.character);
        let message = for_model!(
            "has the control character \\u{code} in a word, where a letter may have been garbled; \
             write the letter itself, without an escape",
            code = format!("{code:04x}")
        );
        Fault::new(FaultKind::BadEscape, span, message)
    }
}
