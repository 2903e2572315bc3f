//! Valid escapes that ate a letter: `\frac` and `C:\temp` with one backslash, or `\u0000e9` for é.
//!
//! Mending one would be a guess, since a tab or a line feed may be meant. The model is asked.

use super::Fault;
use super::doubt::Doubt;
use super::string::StringRole;
use crate::issue::{FaultKind, Span};
use crate::text;

/// How far around an escape the signs of a formula are looked for. The bound keeps the scan linear.
const NEAR_BYTES: usize = 80;

/// LaTeX commands that are no word without their first letter.
const COMMANDS: &[&str] = &[
    "forall",
    "frac",
    "nabla",
    "neq",
    "newcommand",
    "newline",
    "nexists",
    "ngeq",
    "nleq",
    "noindent",
    "nonumber",
    "notin",
    "rangle",
    "rbrace",
    "rceil",
    "rfloor",
    "rho",
    "right",
    "rightarrow",
    "rightleftharpoons",
    "rvert",
    "tanh",
    "textbf",
    "textit",
    "textrm",
    "texttt",
    "tfrac",
    "therefore",
    "theta",
    "tilde",
    "times",
    "triangle",
];

/// Those that could be a control character and a word, so that they count only in a formula.
const SHORT_COMMANDS: &[&str] = &[
    "flat", "footnote", "ne", "neg", "ni", "nmid", "not", "nu", "ref", "rm", "tag", "tan", "tau",
    "text", "to", "top",
];

/// Common folders whose first letter makes an escape.
const FOLDERS: &[&str] = &[
    "files", "fonts", "new", "node", "reports", "repos", "temp", "test", "tmp", "tools",
];

/// What terminals start their colour codes with, right against the text.
const TERMINAL_ESCAPE: char = '\x1b';

/// A control character in a decoded string, and the text on each side of it.
#[derive(Clone, Copy)]
struct Control<'t> {
    before: &'t str,
    character: char,
    after: &'t str,
}

/// What speaks against the string `text`, which was written at `span`.
pub(super) fn doubt(text: &str, span: Span, role: StringRole) -> Option<Doubt> {
    let mut slight = None;
    for control in controls(text) {
        if control.ate_letter() {
            return Some(Doubt::Grave(control.as_backslash(span)));
        }
        // In a key, such a character may well join the parts of a name.
        if role == StringRole::Value && control.is_garbled_code() {
            return Some(Doubt::Grave(control.in_word(span)));
        }
        if slight.is_some() {
            continue;
        }
        if control.may_have_eaten_letter() {
            slight = Some(control.as_backslash(span));
        } else if control.is_stray() {
            slight = Some(control.in_word(span));
        }
    }
    slight.map(Doubt::Slight)
}

fn controls(text: &str) -> impl Iterator<Item = Control<'_>> {
    let bytes = text.bytes().enumerate();
    bytes
        .filter(|(_, byte)| *byte < b' ')
        .map(|(at, byte)| Control {
            before: &text[..at],
            character: byte.into(),
            after: &text[at + 1..],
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
    fn split_after_letters(self) -> (&'t str, &'t str) {
        let letters = self.after.bytes().take_while(u8::is_ascii_alphabetic);
        self.after.split_at(letters.count())
    }

    fn ate_letter(self) -> bool {
        let (letters, tail) = self.split_after_letters();
        if letters.is_empty() || self.letter().is_none() {
            return false;
        }
        // A backspace has no other business before a word.
        (self.character == '\x08' && letters.len() > 1)
            || self.spells_one_of(COMMANDS)
            || (self.spells_one_of(SHORT_COMMANDS) && is_in_formula(self.before, tail))
            || self.follows_drive()
    }

    /// As in `a \to b` and `docs\report`. Text seldom has a space before a break, or a lone return.
    fn may_have_eaten_letter(self) -> bool {
        let stands_apart = self.before.is_empty() || self.before.ends_with(' ');
        let is_lone_return = self.character == '\r' && self.after.starts_with(char::is_lowercase);
        is_lone_return || (stands_apart && self.spells_one_of(SHORT_COMMANDS))
    }

    fn as_backslash(self, span: Span) -> Box<Fault> {
        let letter = self.letter().unwrap_or(self.character);
        let (letters, _) = self.split_after_letters();
        let word = format!("{letter}{}", text::clip(letters, 20));
        let message = format!(
            "has \\{word}, in which JSON reads \\{letter} as a control character; \
             write each literal backslash twice, as in \\\\{word}"
        );
        Fault::new(FaultKind::BadEscape, span, message)
    }

    fn spells_one_of(self, words: &[&str]) -> bool {
        let Some(letter) = self.letter() else {
            return false;
        };
        let (letters, _) = self.split_after_letters();
        words.iter().any(|word| {
            word.len() == letters.len() + 1 && word.starts_with(letter) && word.ends_with(letters)
        })
    }

    /// As in `C:\temp`, but not in `Q:\nwhy` or `Plan C:\nwait`.
    fn follows_drive(self) -> bool {
        let Some(with_drive) = self.before.strip_suffix(':') else {
            return false;
        };
        let Some(lead) = with_drive.strip_suffix(|c: char| matches!(c, 'C'..='H' | 'c' | 'd'))
        else {
            return false;
        };
        if lead.is_empty() {
            return self.after.starts_with(|c: char| c.is_ascii_lowercase());
        }
        !lead.ends_with(char::is_alphanumeric) && self.spells_one_of(FOLDERS)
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
        let message = format!(
            "has the control character \\u{code:04x} in a word, where a letter may have been \
             garbled; write the letter itself, without an escape"
        );
        Fault::new(FaultKind::BadEscape, span, message)
    }
}

/// Whether a command between `before` and `after` takes an argument, or lies within `$…$`.
fn is_in_formula(before: &str, after: &str) -> bool {
    if after.starts_with(['{', '^', '(']) || after.starts_with("_{") {
        return true;
    }
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(NEAR_BYTES))..];
    let after = &after[..after.floor_char_boundary(NEAR_BYTES)];
    let line = after.split('\n').next().unwrap_or(after);
    let Some((_, after_dollar)) = line.split_once('$') else {
        return false;
    };
    // A sign before a word or a number begins a variable or a price, and `e)` is a bullet.
    let closes = !after_dollar.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '{');
    let is_bullet = after.starts_with([')', '.']);
    before.contains('$') && closes && !is_bullet
}
