//! Small helpers for text that came from users and models.

mod excerpt;

pub use excerpt::excerpt;

use std::borrow::Cow;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The columns that `text` takes on a terminal. A test in `tui` holds this to what is drawn.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.graphemes(true).map(grapheme_width).sum()
}

fn grapheme_width(grapheme: &str) -> usize {
    if grapheme.len() == 1 {
        return 1;
    }
    // Unicode gives these half-width marks no column, and terminals give them one.
    grapheme.width() + grapheme.matches(['ﾞ', 'ﾟ']).count()
}

/// The visible stand-in for a character that a terminal would obey or hide, if it is one.
pub fn stand_in(c: char) -> Option<char> {
    match c {
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)),
        '\x7f' => Some('␡'),
        // C1 controls, then the marks that reorder text or take no room.
        '\u{80}'..='\u{9f}'
        | '\u{61c}'
        | '\u{200b}'
        | '\u{200e}'
        | '\u{200f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2060}'
        | '\u{2066}'..='\u{2069}'
        | '\u{feff}' => Some('�'),
        _ => None,
    }
}

/// `text` made safe for a terminal. Line feeds and tabs stay.
pub fn inert(text: &str) -> Cow<'_, str> {
    let replace = |c: char| stand_in(c).filter(|_| c != '\n' && c != '\t');
    if text.chars().all(|c| replace(c).is_none()) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| replace(c).unwrap_or(c)).collect()
}

/// JSON text that is safe for a terminal and still means the same.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    let needs_escape = |c: char| c > '~' && stand_in(c).is_some();
    if json.is_ascii() && !json.contains('\x7f') || !json.contains(needs_escape) {
        return Cow::Borrowed(json);
    }
    let mut escaped = String::with_capacity(json.len());
    json.chars().for_each(|c| {
        if needs_escape(c) {
            escaped += &format!("\\u{:04x}", u32::from(c))
        } else {
            escaped.push(c)
        }
    });
    escaped.into()
}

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
    let line_start = before.rfind('\n').map_or(0, |at| at + 1);
    (
        before.matches('\n').count() + 1,
        before[line_start..].chars().count() + 1,
    )
}

/// The known word that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = word.chars().count();
    // No known word is this long, and edit distance is quadratic.
    if length > 64 {
        return None;
    }
    let word = word.to_lowercase();
    known
        .into_iter()
        .map(|other| {
            (
                strsim::damerau_levenshtein(&word, &other.to_lowercase()),
                other,
            )
        })
        .filter(|(distance, _)| *distance <= (length / 3).max(1) && *distance < length)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, other)| other)
}

/// The end of a message about an unknown name: the nearest known one, or else all of them.
pub fn suggest(word: &str, known: &[&str]) -> String {
    match nearest(word, known.iter().copied()) {
        Some(other) => format!("did you mean `{other}`?"),
        None if known.is_empty() => "none is defined".into(),
        None => format!("choose from {}", known.join(", ")),
    }
}

/// `1 error`, `2 errors`.
pub fn count(number: impl std::fmt::Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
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
    fn escape_sequences_become_visible() {
        assert_eq!(inert("a\x1b[2J\r\u{9b}\u{202e}\n日"), "a␛[2J␍��\n日");
    }

    #[test]
    fn columns_count_characters() {
        assert_eq!(line_column("a\n日本語x", 11), (2, 4));
        assert_eq!(line_column("日", 1), (1, 1));
    }

    #[test]
    fn suggestions_are_near_or_list_everything() {
        assert_eq!(
            suggest("promt", &["prompt", "schema"]),
            "did you mean `prompt`?"
        );
        assert_eq!(
            suggest("zzz", &["prompt", "schema"]),
            "choose from prompt, schema"
        );
    }
}
