//! Strings: other quotes, raw control characters, bad escapes and unescaped inner quotes.

use super::parser::{Parser, is_word, narrow};
use super::trivia::{is_space, starts_comment};
use super::{EditKind, Fault, Parsed, number};
use crate::issue::{FaultKind, Span};

/// How far to look past a quote to judge it. The bound keeps the scan linear.
const LOOKAHEAD_BYTES: usize = 256;

/// Valid escapes that are more likely the start of a Windows path or of a LaTeX command.
const LOOKALIKES: &[&str] = &[
    r":\t", r":\r", r":\new", r"\b", r"\f", r"\times", r"\theta", r"\text", r"\right", r"\rho",
    r"\neq",
];

fn closer(opener: char) -> Option<char> {
    match opener {
        '"' | '\'' | '＂' | '＇' | '”' | '’' => Some(opener),
        '“' => Some('”'),
        '„' => Some('“'),
        '‘' => Some('’'),
        '「' => Some('」'),
        _ => None,
    }
}

pub(super) fn opens(c: char) -> bool {
    closer(c).is_some()
}

/// Whether `text` begins with a key and its colon.
pub(super) fn starts_with_key(text: &str) -> bool {
    let mut chars = text[..text.floor_char_boundary(LOOKAHEAD_BYTES)].chars();
    let after = match chars.next() {
        Some(first) if opens(first) => chars
            .as_str()
            .split_once(|c| Some(c) == closer(first) || c == '"')
            .map(|(_, after)| after),
        Some(first) if is_word(first) => Some(chars.as_str().trim_start_matches(is_word)),
        _ => None,
    };
    after.is_some_and(|after| after.trim_start_matches(is_space).starts_with([':', '：']))
}

fn python_escape(kind: char, rest: &str) -> Option<(char, usize)> {
    let digits = if kind == 'x' { 2 } else { 8 };
    let hex = rest
        .get(..digits)
        .filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    // repr escapes no printable character below U+0100, so `\x64` is part of a path.
    char::from_u32(u32::from_str_radix(hex, 16).ok()?)
        .filter(|c| kind == 'U' || c.is_control() || is_space(*c))
        .map(|c| (c, digits))
}

/// What has been met inside the string being read.
#[derive(Default)]
struct Inside {
    /// Unclosed inner quotations.
    quotes: usize,
    /// Whether a `"` is open inside a string in other quotes.
    plain_quote: bool,
    invalid_escape: Option<Span>,
    /// A valid escape that could as well be a literal backslash, as in `C:\new`.
    doubtful_escape: bool,
}

impl Parser<'_> {
    /// How offsets in the decoded string at `start` map to offsets in `text`.
    pub fn string_offsets(text: &str, start: usize) -> Vec<(usize, usize)> {
        let mut parser = Parser::new(text, start);
        parser.offsets = Some(Vec::new());
        let _ = parser.cleaned();
        parser.offsets.unwrap_or_default()
    }

    pub fn string(&mut self, is_key: bool) -> Parsed<String> {
        let start = self.at;
        let opener = self.peek().unwrap_or('"');
        let closer = closer(opener).unwrap_or('"');
        self.at += opener.len_utf8();
        let (mut decoded, mut inside) = (String::new(), Inside::default());
        loop {
            if let Some(offsets) = &mut self.offsets {
                offsets.push((decoded.len(), self.at));
            }
            let rest = self.rest();
            let special = |c: char| c < ' ' || c == '\\' || c == '"' || c == closer || c == opener;
            let Some((plain, c)) = rest.char_indices().find(|(_, c)| special(*c)) else {
                // In prose, an apostrophe opens nothing.
                self.seen.quoted |= opener == '"';
                return Err(self.cut_off(start));
            };
            decoded.push_str(&rest[..plain]);
            let here = self.at + plain;
            self.at = here + c.len_utf8();
            if c == '\\' {
                self.escape(closer, &mut decoded, &mut inside)?;
                continue;
            }
            if c < ' ' {
                self.edited(EditKind::ControlCharacter, here);
            } else if self.quote_ends_string(c, (opener, closer), is_key, &decoded, &mut inside)? {
                break;
            }
            decoded.push(c);
        }
        self.seen.quoted = true;
        // One string with bare backslashes casts doubt on a path or a formula in another.
        let written = &self.text[start..self.at];
        self.bare_backslash = self.bare_backslash.or(inside.invalid_escape);
        self.has_lookalike |= inside.doubtful_escape
            && LOOKALIKES
                .iter()
                .any(|mark| written.replace(r"\\", "").contains(mark));
        if let Some(span) = inside
            .invalid_escape
            .filter(|_| inside.doubtful_escape)
            .or(self.bare_backslash.filter(|_| self.has_lookalike))
        {
            return Err(Fault::new(
                FaultKind::BadEscape,
                span,
                r"mixes escapes with bare backslashes; write each literal backslash as \\",
            ));
        }
        if opener != '"' {
            self.edited(EditKind::Quotes, start);
        }
        Ok(decoded)
    }

    /// Judges the quote just read. In valid JSON the first unescaped one always ends the string.
    fn quote_ends_string(
        &mut self,
        quote: char,
        (opener, closer): (char, char),
        is_key: bool,
        decoded: &str,
        inside: &mut Inside,
    ) -> Parsed<bool> {
        let here = self.at - quote.len_utf8();
        let ambiguous = Span::new(here, self.at);
        let ambiguous = || {
            Fault::new(
                FaultKind::AmbiguousQuote,
                ambiguous,
                r#"has a quote that may or may not end the string; escape inner quotes as \""#,
            )
        };
        let (before, after) = (
            decoded.chars().next_back().unwrap_or(' '),
            self.peek().unwrap_or(' '),
        );
        if quote != closer {
            // Models open with a curly quote and close with a plain one, or with the opener again.
            let is_double = matches!(opener, '“' | '”' | '„' | '＂');
            if (quote == opener || is_double)
                && inside.quotes == 0
                && !inside.plain_quote
                && self.could_end_string(is_key)
            {
                return Ok(true);
            }
            if quote == opener {
                inside.quotes += 1;
            } else {
                inside.plain_quote = !inside.plain_quote;
            }
            return Ok(false);
        }
        if inside.quotes > 0 && opener != closer {
            inside.quotes -= 1;
            return if self.could_end_string(is_key) {
                Err(ambiguous())
            } else {
                Ok(false)
            };
        }
        let is_apostrophe =
            matches!(quote, '\'' | '’') && before.is_alphabetic() && after.is_ascii_alphabetic();
        if is_apostrophe && !self.could_end_string(is_key) {
            // Part of a word, so it pairs with nothing.
        } else if inside.quotes > 0 {
            let closes_pair = !is_space(before)
                && !",:{[".contains(narrow(before))
                && !after.is_ascii_alphanumeric()
                && narrow(after) != ':';
            if !closes_pair || self.could_end_string(is_key) {
                return Err(ambiguous());
            }
            inside.quotes -= 1;
        } else if is_key || self.open.is_empty() {
            return Ok(true);
        } else {
            // `"a" or "b"` and `"a "+b+" c"` are not quotations: those open at the start of a word.
            let starts_word = after.is_alphanumeric() || (before == '=' && "/#.".contains(after));
            let opens_pair = starts_word && !before.is_ascii_alphanumeric();
            let stands_alone =
                (quote == '"' && before.is_ascii_digit()) || (quote == '\'' && before == 's');
            let is_inch_or_plural = stands_alone && self.rest_of_string_is_plain(quote);
            if !(opens_pair || is_inch_or_plural) || self.could_end_string(is_key) {
                return Ok(true);
            }
            inside.quotes += usize::from(opens_pair);
        }
        self.edited(EditKind::InnerQuote, here);
        Ok(false)
    }

    /// Whether a few plain words run from here to a closing quote, as after `15"` in `"15" screen"`.
    fn rest_of_string_is_plain(&self, quote: char) -> bool {
        let Some((words, _)) = self.ahead().split_once(quote) else {
            return false;
        };
        words.starts_with(' ')
            && words.ends_with(char::is_alphanumeric)
            && words
                .chars()
                .all(|c| c.is_alphanumeric() || c == ' ' || c == '-')
    }

    fn ahead(&self) -> &str {
        let rest = self.rest();
        &rest[..rest.floor_char_boundary(LOOKAHEAD_BYTES)]
    }

    /// Whether what follows would make sense after the end of a string.
    fn could_end_string(&self, is_key: bool) -> bool {
        let ahead = self.ahead().trim_start_matches(is_space);
        let mut chars = ahead.chars();
        let Some(next) = chars.next().map(narrow) else {
            return true;
        };
        let in_object = self.open.last() == Some(&'{');
        let then = chars.as_str().trim_start_matches(is_space);
        match next {
            _ if is_key => next == ':',
            '}' | ']' => true,
            ')' => self.open.last() == Some(&'('),
            ',' => match then.chars().next().map(narrow) {
                None | Some('}' | ']') => true,
                _ if starts_comment(then) => true,
                _ if in_object => starts_with_key(then),
                Some(first) => {
                    opens(first)
                        || number::starts(first)
                        || "{[(".contains(first)
                        || ["true", "false", "null", "True", "False", "None"]
                            .iter()
                            .any(|word| then.starts_with(word))
                }
            },
            _ => {
                starts_comment(ahead)
                    || (in_object && starts_with_key(ahead))
                    || (opens(next) && self.ahead().starts_with(['\n', '\r']))
            }
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self, closer: char, decoded: &mut String, inside: &mut Inside) -> Parsed<()> {
        let start = self.at - 1;
        let Some(c) = self.peek() else {
            return Err(self.cut_off(start));
        };
        self.at += c.len_utf8();
        let hex_follows = |digits: usize| {
            self.rest()
                .bytes()
                .take(digits)
                .filter(u8::is_ascii_hexdigit)
                .count()
                == digits
        };
        let unescaped = match c {
            '"' | '/' | '\\' => c,
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' if hex_follows(4) => self.code_point(start)?,
            // As Python's repr writes what it cannot print.
            'x' | 'U'
                if closer == '\''
                    && let Some((escaped, digits)) = python_escape(c, self.rest()) =>
            {
                self.at += digits;
                self.edited(EditKind::PythonLiteral, start);
                escaped
            }
            _ if c == '\'' || c == closer => {
                self.edited(EditKind::InvalidEscape, start);
                c
            }
            // Escapes in Markdown, Python or JavaScript, where keeping the backslash alters the text.
            _ if matches!(c, '_' | '\n' | '\r')
                || (c == 'x' && hex_follows(2))
                || (c == 'U' && hex_follows(8))
                || (c == 'u' && (hex_follows(2) || self.peek() == Some('{'))) =>
            {
                return Err(Fault::new(
                    FaultKind::BadEscape,
                    Span::new(start, self.at),
                    r"has an escape that JSON lacks; write the character itself, or a literal backslash as \\",
                ));
            }
            _ => {
                self.edited(EditKind::InvalidEscape, start);
                inside
                    .invalid_escape
                    .get_or_insert(Span::new(start, self.at));
                self.at = start + 1;
                '\\'
            }
        };
        inside.doubtful_escape |= c == '\\'
            || "bf".contains(c)
            || ("nrt".contains(c) && self.peek().is_some_and(|next| next.is_ascii_lowercase()));
        decoded.push(unescaped);
        Ok(())
    }

    /// Reads the four digits after `\u`, and the second half of a surrogate pair.
    fn code_point(&mut self, start: usize) -> Parsed<char> {
        let unit = |text: &str| {
            text.get(..4)
                .filter(|hex| !hex.starts_with('+'))
                .and_then(|hex| u16::from_str_radix(hex, 16).ok())
        };
        let first = unit(self.rest()).unwrap_or_default();
        self.at += 4;
        let second = self.rest().strip_prefix("\\u").and_then(unit);
        match char::decode_utf16([first].into_iter().chain(second)).next() {
            Some(Ok(c)) => {
                self.at += 6 * (c.len_utf16() - 1);
                Ok(c)
            }
            _ => Err(Fault::new(
                FaultKind::BadEscape,
                Span::new(start, self.at),
                "has half of a surrogate pair; write the character itself",
            )),
        }
    }
}
