//! Cuts text into the things that take room on screen.

use crate::text::stand_in;
use ratatui::buffer::CellWidth;
use unicode_segmentation::UnicodeSegmentation;

const TAB_WIDTH: usize = 2;

/// A grapheme, or one character that must stay inert.
pub struct Glyph<'t> {
    pub text: &'t str,
    /// In columns, and at least 1.
    pub width: usize,
    /// What is drawn, if `text` itself must not be.
    pub stand_in: Option<StandIn>,
}

#[derive(Clone, Copy)]
pub enum StandIn {
    /// In each column.
    Symbol(char),
    /// For a character that has no look of its own: its code, as in `<200b>`.
    Code(char),
}

pub fn code_of(c: char) -> String {
    format!("<{:04x}>", u32::from(c))
}

impl<'t> Glyph<'t> {
    /// The glyph that `text` begins with.
    pub fn first_of(text: &'t str) -> Option<Self> {
        let mut chars = text.chars();
        let first = chars.next()?;
        let first_text = &text[..first.len_utf8()];
        if first == '\t' {
            return Some(Self::replaced(first_text, TAB_WIDTH, ' '));
        }
        if let Some(stand_in) = stand_in(first) {
            if first.is_ascii() {
                return Some(Self::replaced(first_text, 1, stand_in));
            }
            return Some(Self::coded(first_text, first));
        }
        // Grapheme rules are slow, and most text does not need them.
        if is_simple(first) && chars.next().is_none_or(is_simple) {
            let width = if first.is_ascii() { 1 } else { 2 };
            return Some(Self::visible(first_text, width));
        }
        let grapheme = text.graphemes(true).next().unwrap_or(first_text);
        Some(match grapheme.cell_width() {
            0 => Self::coded(first_text, first),
            width => Self::visible(grapheme, width.into()),
        })
    }

    fn visible(text: &'t str, width: usize) -> Self {
        Self {
            text,
            width,
            stand_in: None,
        }
    }

    fn replaced(text: &'t str, width: usize, stand_in: char) -> Self {
        Self {
            text,
            width,
            stand_in: Some(StandIn::Symbol(stand_in)),
        }
    }

    fn coded(text: &'t str, c: char) -> Self {
        Self {
            text,
            width: code_of(c).len(),
            stand_in: Some(StandIn::Code(c)),
        }
    }
}

/// ASCII, kana and kanji never join with one another, and all but ASCII are two columns wide.
fn is_simple(c: char) -> bool {
    matches!(
        c,
        '\0'..='\x7f'
            | '\u{3041}'..='\u{3096}' // Hiragana
            | '\u{30a1}'..='\u{30fe}' // Katakana
            | '\u{4e00}'..='\u{9fff}' // Kanji
            | '、'
            | '。'
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_measured_as_ratatui_draws_it() {
        for (text, columns) in [
            ("", 0),
            ("plain ASCII", 11),
            ("日本語", 6),
            ("ｶﾞ", 2),
            ("ﾊﾟ", 2),
            ("ﾞ", 1),
            ("👍", 2),
            ("👍\u{1f3fd}", 2),
            ("👨\u{200d}👩\u{200d}👧", 2),
            ("🇯🇵", 2),
            ("❤\u{fe0f}", 2),
            ("1\u{fe0f}\u{20e3}", 2),
            ("e\u{301}", 1),
            ("か\u{3099}", 2),
            ("a日ｶﾞ👍e\u{301}ﾊﾟ", 10),
        ] {
            assert_eq!(usize::from(text.cell_width()), columns, "{text:?}");
            assert_eq!(crate::text::width(text), columns, "{text:?}");
        }
    }
}
