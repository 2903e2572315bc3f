//! Tells the quote that ends a string from one that a model left unescaped inside it.

use super::chars::{closing_quote, is_space, is_word, narrow, opens_string};
use super::number;
use super::parser::Parser;
use super::string::{OpenString, StringRole};
use super::trivia::starts_comment;

/// How far to look past a quote to judge it. The bound keeps the scan linear.
const LOOKAHEAD_BYTES: usize = 256;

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
