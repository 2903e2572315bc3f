//! Text as a terminal shows it: how wide it is, and with nothing that the terminal would obey.

use std::borrow::Cow;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Unicode's pictures of the control characters, `␀` to `␟`, begin here.
const CONTROL_PICTURES: u32 = 0x2400;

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
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(c)),
        '\x7f' => Some('␡'),
        '\u{80}'..='\u{9f}' => Some('�'),
        // Marks that take no room: a space, and two that forbid a break.
        '\u{200b}' => Some('␣'),
        '\u{2060}' | '\u{feff}' => Some('‿'),
        '\u{2028}' | '\u{2029}' => Some('␤'),
        // Marks that reorder text: to the right, to the left, as its letters go, and back again.
        '\u{200e}' | '\u{202a}' | '\u{202d}' | '\u{2066}' => Some('⇢'),
        '\u{61c}' | '\u{200f}' | '\u{202b}' | '\u{202e}' | '\u{2067}' => Some('⇠'),
        '\u{2068}' => Some('⇄'),
        '\u{202c}' | '\u{2069}' => Some('↲'),
        _ => None,
    }
}

/// `text` made safe for a terminal. Line feeds and tabs stay.
pub fn inert(text: &str) -> Cow<'_, str> {
    let replacement = |c: char| match c {
        '\n' | '\t' => None,
        _ => stand_in(c),
    };
    if text.chars().all(|c| replacement(c).is_none()) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| replacement(c).unwrap_or(c)).collect()
}

/// JSON text that is safe for a terminal and still means the same.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    let needs_escape = |c: char| c > '~' && stand_in(c).is_some();
    // Most JSON is ASCII, which is far quicker to test for.
    let is_plain_ascii = json.is_ascii() && !json.contains('\x7f');
    if is_plain_ascii || !json.contains(needs_escape) {
        return Cow::Borrowed(json);
    }
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if needs_escape(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_become_visible() {
        assert_eq!(inert("a\x1b[2J\r\u{9b}\u{202e}\n日"), "a␛[2J␍�⇠\n日");
    }
}
