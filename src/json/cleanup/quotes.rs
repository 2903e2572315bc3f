//! Tells the quote that ends a string from one that a model left unescaped inside it.

use super::chars::{closing_quote, is_space, is_word, narrow, opens_string};
use super::parser::Parser;
use super::string::{OpenString, StringRole};
use super::trivia::starts_comment;
use super::{EditKind, number};

/// How far to look past a quote to judge it. The bound keeps the scan linear.
const LOOKAHEAD_BYTES: usize = 256;

const MOST_INCH_DIGITS: usize = 2;

const LITERALS: &[&str] = &["true", "false", "null", "True", "False", "None"];

pub(super) enum QuoteMeaning {
    /// It ends the string.
    End,
    /// It is part of the string and needs no escape, as `"` is in `'say "hi"'`.
    Text,
    /// It is part of the string, and should have been escaped.
    Unescaped,
    Ambiguous,
}

/// A quote in a string, and the character on each side of it.
#[derive(Clone, Copy)]
struct QuoteInText {
    before: char,
    quote: char,
    after: char,
}

impl QuoteInText {
    /// As in `it's`.
    fn is_apostrophe(self) -> bool {
        matches!(self.quote, '\'' | '’')
            && self.before.is_alphabetic()
            && self.after.is_ascii_alphabetic()
    }

    /// As in `15"` and `dogs'`.
    fn may_be_inch_or_possessive(self) -> bool {
        matches!((self.before, self.quote), ('0'..='9', '"') | ('s', '\''))
    }

    /// `"a" or "b"` and `"a "+b+" c"` are not quotations: those open at the start of a word.
    fn may_open_quotation(self) -> bool {
        let starts_word = self.after.is_alphanumeric() && !self.before.is_ascii_alphanumeric();
        let starts_link = self.before == '=' && matches!(self.after, '/' | '#' | '.');
        starts_word || starts_link
    }

    fn may_close_quotation(self) -> bool {
        let follows_punctuation = matches!(narrow(self.before), ',' | ':' | '{' | '[');
        let follows_text = !is_space(self.before) && !follows_punctuation;
        let starts_word = self.after.is_ascii_alphanumeric();
        let ends_key = narrow(self.after) == ':';
        follows_text && !starts_word && !ends_key
    }
}

impl Parser<'_> {
    /// Whether the closer that comes next is followed as in tidy JSON, which needs no judging.
    #[inline]
    pub fn is_at_plain_end(&self, string: &OpenString) -> bool {
        let [b'"', after @ ..] = &self.text.as_bytes()[self.at..] else {
            return false;
        };
        let is_followed_so = match after.trim_ascii_start() {
            [b':', ..] => string.role == StringRole::Key,
            [b'}' | b']', ..] => true,
            [b',', next @ ..] => next.trim_ascii_start().starts_with(b"\""),
            _ => false,
        };
        is_followed_so && string.open_quotations == 0
    }

    /// Ends `string` at the curly quote just copied, as in `"quince”,`, if the `special` character
    /// that comes next shows that its plain closer is not coming. Returns whether it did.
    pub fn end_at_curly_quote(&mut self, special: char, string: &mut OpenString) -> bool {
        let is_plain_value = string.opener == '"' && string.role == StringRole::Value;
        if !is_plain_value || string.open_quotations > 0 || !matches!(special, '\n' | '\r' | '"') {
            return false;
        }
        let with_quote = without_comma(&string.decoded);
        let Some(text) = with_quote.strip_suffix(['”', '“']) else {
            return false;
        };
        let has_comma = string.decoded[with_quote.len()..].contains(',');
        let after_quote = without_comma(&self.text[..self.at]);
        // The quote may have been written as an escape.
        if !after_quote.ends_with(['”', '“']) || has_open_curly_quote(text) || may_be_inches(text)
        {
            return false;
        }
        let is_certain = if special == '"' {
            has_comma && self.is_at_quoted_key(self.rest())
        } else {
            self.next_line_goes_on(has_comma)
        };
        if is_certain {
            string.decoded.truncate(text.len());
            self.at = after_quote.len();
            self.edited(EditKind::Quotes, self.at - '”'.len_utf8());
        }
        is_certain
    }

    /// Whether the next line closes the container, or holds its next entry.
    fn next_line_goes_on(&self, has_comma: bool) -> bool {
        let line = lookahead(self.rest()).trim_start_matches(is_space);
        if self.is_directly_in('{') {
            return line.starts_with('}') || self.is_at_quoted_key(line);
        }
        let item = line.strip_prefix('"');
        let is_item = has_comma && item.is_some_and(|item| item.starts_with(char::is_alphanumeric));
        self.is_directly_in('[') && (line.starts_with(']') || is_item)
    }

    fn is_at_quoted_key(&self, text: &str) -> bool {
        self.is_directly_in('{') && text.starts_with('"') && starts_with_key(text)
    }

    /// Judges the quote just read. In valid JSON the first unescaped one always ends the string.
    pub fn judge_quote(&self, quote: char, string: &mut OpenString) -> QuoteMeaning {
        if quote != string.closer {
            return self.judge_other_quote(quote, string);
        }
        let is_in_quotation = string.open_quotations > 0;
        // The inner pair of `“a “b” c”`.
        if is_in_quotation && string.opener != string.closer {
            if self.could_end(string) {
                return QuoteMeaning::Ambiguous;
            }
            string.open_quotations -= 1;
            return QuoteMeaning::Text;
        }

        let quote = QuoteInText {
            before: string.decoded.chars().next_back().unwrap_or(' '),
            quote,
            after: self.peek().unwrap_or(' '),
        };
        // Part of a word, so it pairs with nothing.
        if quote.is_apostrophe() && !self.could_end(string) {
            return QuoteMeaning::Unescaped;
        }
        if is_in_quotation {
            if !quote.may_close_quotation() || self.could_end(string) {
                return QuoteMeaning::Ambiguous;
            }
            string.open_quotations -= 1;
            return QuoteMeaning::Unescaped;
        }
        if string.role == StringRole::Key || !self.is_in_container() {
            return QuoteMeaning::End;
        }
        // German opens a quotation with „, and models close it with a plain quote.
        let closes_curly = quote.quote == '"' && has_open_curly_quote(&string.decoded);
        if closes_curly && quote.may_close_quotation() && !self.could_end(string) {
            return QuoteMeaning::Unescaped;
        }
        if quote.may_open_quotation() && !self.could_end(string) {
            string.open_quotations += 1;
            return QuoteMeaning::Unescaped;
        }
        let is_inch_or_possessive =
            quote.may_be_inch_or_possessive() && self.plain_words_lead_to(quote.quote);
        if is_inch_or_possessive && !self.could_end(string) {
            return QuoteMeaning::Unescaped;
        }
        QuoteMeaning::End
    }

    /// Judges a quote that is not the string's closer: its opener again, or a plain `"`.
    fn judge_other_quote(&self, quote: char, string: &mut OpenString) -> QuoteMeaning {
        // Models open with a curly quote and close with a plain one, or with the opener again.
        let is_opener = quote == string.opener;
        let may_stand_for_closer = is_opener || matches!(string.opener, '“' | '”' | '„' | '＂');
        let is_in_quotation = string.open_quotations > 0 || string.has_open_plain_quote;
        if may_stand_for_closer && !is_in_quotation && self.could_end(string) {
            return QuoteMeaning::End;
        }
        if is_opener {
            string.open_quotations += 1;
        } else {
            string.has_open_plain_quote = !string.has_open_plain_quote;
        }
        QuoteMeaning::Text
    }

    /// Whether a few plain words run from here to `quote`, as after `15"` in `"15" screen"`.
    fn plain_words_lead_to(&self, quote: char) -> bool {
        let Some((words, _)) = lookahead(self.rest()).split_once(quote) else {
            return false;
        };
        let is_plain = |c: char| c.is_alphanumeric() || c == ' ' || c == '-';
        words.starts_with(' ')
            && words.ends_with(char::is_alphanumeric)
            && words.chars().all(is_plain)
    }

    /// Whether what follows would make sense if `string` ended here.
    fn could_end(&self, string: &OpenString) -> bool {
        let ahead = lookahead(self.rest()).trim_start_matches(is_space);
        let mut chars = ahead.chars();
        let Some(next) = chars.next().map(narrow) else {
            return true;
        };
        if string.role == StringRole::Key {
            return next == ':';
        }
        match next {
            '}' | ']' => true,
            ')' => self.is_directly_in('('),
            ',' => self.could_follow_comma(chars.as_str().trim_start_matches(is_space)),
            _ => {
                let is_member = self.is_directly_in('{') && starts_with_key(ahead);
                let is_string_below = opens_string(next) && self.rest().starts_with(['\n', '\r']);
                is_member || is_string_below || starts_comment(ahead)
            }
        }
    }

    fn could_follow_comma(&self, text: &str) -> bool {
        let Some(first) = text.chars().next().map(narrow) else {
            return true;
        };
        if matches!(first, '}' | ']') || starts_comment(text) {
            return true;
        }
        if self.is_directly_in('{') {
            return starts_with_key(text);
        }
        opens_string(first)
            || number::starts(first)
            || matches!(first, '{' | '[' | '(')
            || LITERALS.iter().any(|literal| text.starts_with(literal))
    }

    fn is_directly_in(&self, bracket: char) -> bool {
        self.open_brackets.last() == Some(&bracket)
    }
}

/// Whether the last double quote in `text` opens a quotation, as `“` does unless it closes a `„`.
fn has_open_curly_quote(text: &str) -> bool {
    let mut quotes = text.rmatches(['„', '“', '”', '"']);
    match quotes.next() {
        Some("„") => true,
        Some("“") => quotes.next() != Some("„"),
        _ => false,
    }
}

/// Whether `text` ends with a small number of its own, after which `”` may be a unit.
fn may_be_inches(text: &str) -> bool {
    let lead = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = text.len() - lead.len();
    (1..=MOST_INCH_DIGITS).contains(&digits) && (lead.is_empty() || lead.ends_with([' ', '.', 'x']))
}

/// Without the comma that `text` ends with, and the spaces after it.
fn without_comma(text: &str) -> &str {
    let text = text.trim_end_matches(' ');
    text.strip_suffix(',').unwrap_or(text)
}

/// Whether `text` begins with a key and its colon.
pub(super) fn starts_with_key(text: &str) -> bool {
    let Some(after) = strip_key(lookahead(text)) else {
        return false;
    };
    after.trim_start_matches(is_space).starts_with([':', '：'])
}

/// What follows the quoted or bare word that `text` begins with.
fn strip_key(text: &str) -> Option<&str> {
    let mut chars = text.chars();
    let first = chars.next()?;
    if let Some(closer) = closing_quote(first) {
        let (_key, after) = chars.as_str().split_once([closer, '"'])?;
        Some(after)
    } else if is_word(first) {
        Some(text.trim_start_matches(is_word))
    } else {
        None
    }
}

fn lookahead(text: &str) -> &str {
    &text[..text.floor_char_boundary(LOOKAHEAD_BYTES)]
}
