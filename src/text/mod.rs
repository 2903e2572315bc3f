//! Small helpers for text that came from users and models.

mod blend;
mod excerpt;
mod fold;
mod nearness;
mod suggestion;
mod terminal;

pub use blend::Profile;
pub use excerpt::excerpt;
pub use fold::{FoldedText, fold};
pub use nearness::{NearIndex, Neighbour, hash_of};
pub use suggestion::{nearest, suggest};
pub use terminal::{inert, inert_json, stand_in, width};

use std::borrow::Cow;

/// At most `limit` characters of `text`, with an ellipsis where it was cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The line and column of a byte offset, both from 1, with columns in characters.
pub fn line_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.matches('\n').count() + 1;
    let column = before[last_line_start(before)..].chars().count() + 1;
    (line, column)
}

/// Where the last line of `text` begins.
fn last_line_start(text: &str) -> usize {
    match text.rfind('\n') {
        Some(line_feed) => line_feed + 1,
        None => 0,
    }
}

/// Whether a byte offset parts two letters of one word, or two digits.
pub fn is_in_word(text: &str, offset: usize) -> bool {
    let (before, after) = text.split_at(offset);
    let (Some(before), Some(after)) = (before.chars().next_back(), after.chars().next()) else {
        return false;
    };
    let is_in_number = before.is_ascii_digit() && after.is_ascii_digit();
    let is_voiced = matches!(after, 'ﾞ' | 'ﾟ');
    is_in_number || is_voiced || (is_spaced_letter(before) && is_spaced_letter(after))
}

/// The same, where a run of kanji or of katakana counts as one word too, as `日本銀行` does.
pub fn is_in_compound(text: &str, offset: usize) -> bool {
    let (before, after) = text.split_at(offset);
    let beside = [before.chars().next_back(), after.chars().next()];
    let classes = beside.map(|character| character.map(blend::class_of));
    classes == [Some('字'); 2] || classes == [Some('ア'); 2] || is_in_word(text, offset)
}

/// A Latin, Greek or Cyrillic letter. In other scripts a word may join what comes before and after.
fn is_spaced_letter(character: char) -> bool {
    character.is_alphabetic() && character < '\u{530}'
}

/// `1 error`, `2 errors`.
pub fn count(number: impl std::fmt::Display, noun: &str) -> String {
    let number = number.to_string();
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `420 ms`, `2.1 s`.
pub fn duration(ms: u64) -> String {
    if ms < 1000 {
        format!("{ms} ms")
    } else {
        format!("{:.1} s", ms as f64 / 1000.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        assert_eq!(line_column("a\n日本語x", 11), (2, 4));
        assert_eq!(line_column("日", 1), (1, 1));
    }
}
