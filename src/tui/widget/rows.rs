//! Wraps text into rows, lazily: only as far as is looked at, and again only from an edit on.

use crate::text::stand_in;
use ratatui::buffer::CellWidth;
use unicode_segmentation::UnicodeSegmentation;

const TAB_WIDTH: usize = 2;
/// A word longer than this is broken, not moved down.
const LONGEST_WORD: usize = 24;

#[derive(Debug, Clone, Copy, Default)]
pub struct Row {
    pub start: usize,
    pub end: usize,
    /// From 0.
    pub line: usize,
    pub line_start: usize,
    /// Blank columns before a wrapped row.
    pub indent: usize,
    /// Whether the row begins inside a JSON string.
    pub in_string: bool,
}

/// One thing that takes room on screen.
pub struct Cell<'t> {
    pub text: &'t str,
    pub width: usize,
    /// What is drawn in place of a character that must stay inert.
    pub stand_in: Option<char>,
}

/// The cell that `text` begins with.
pub fn first_cell(text: &str) -> Option<Cell<'_>> {
    let mut chars = text.chars();
    let first = chars.next()?;
    // Grapheme rules are slow, and ASCII, kana and kanji never join with one another.
    let is_wide = |c: char| matches!(c, '\u{3041}'..='\u{3096}' | '\u{30a1}'..='\u{30fe}' | '\u{4e00}'..='\u{9fff}' | '、' | '。');
    let is_simple = |c: char| c.is_ascii() || is_wide(c);
    let single = &text[..first.len_utf8()];
    Some(match stand_in(first) {
        _ if first == '\t' => Cell {
            text: single,
            width: TAB_WIDTH,
            stand_in: Some(' '),
        },
        Some(stand_in) => Cell {
            text: single,
            width: 1,
            stand_in: Some(stand_in),
        },
        None if is_simple(first) && chars.next().is_none_or(is_simple) => Cell {
            text: single,
            width: 1 + usize::from(is_wide(first)),
            stand_in: None,
        },
        None => {
            let grapheme = text.graphemes(true).next().unwrap_or(single);
            let width = usize::from(grapheme.cell_width());
            Cell {
                text: grapheme,
                width: width.max(1),
                stand_in: (width == 0).then_some('�'),
            }
        }
    })
}

impl Row {
    pub fn cells<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, Cell<'t>)> + use<'t> {
        let (mut at, end) = (self.start, self.end);
        std::iter::from_fn(move || {
            let cell = first_cell(text.get(at..end)?)?;
            at += cell.text.len();
            Some((at - cell.text.len(), cell))
        })
    }

    pub fn column_of(&self, text: &str, offset: usize) -> usize {
        self.indent
            + self
                .cells(text)
                .take_while(|(at, _)| *at < offset)
                .map(|(_, cell)| cell.width)
                .sum::<usize>()
    }

    pub fn offset_of(&self, text: &str, column: usize) -> usize {
        let (mut reached, mut last) = (self.indent, self.start);
        for (at, cell) in self.cells(text) {
            (reached, last) = (reached + cell.width, at);
            if reached > column {
                return at;
            }
        }
        // The end of a wrapped row is the start of the next.
        if line_break(&text[self.end..]).is_some() || self.end == text.len() {
            self.end
        } else {
            last
        }
    }
}

fn line_break(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'\n', ..] => Some(1),
        [b'\r', b'\n', ..] => Some(2),
        _ => None,
    }
}

#[derive(Debug, Default)]
pub struct Rows {
    /// Columns, and the indent of wrapped rows.
    shape: (usize, usize),
    known: Vec<Row>,
    is_complete: bool,
}

impl Rows {
    pub fn set_shape(&mut self, width: usize, indent: usize) {
        if self.shape != (width, indent) {
            *self = Self {
                shape: (width, indent),
                ..Self::default()
            };
        }
    }

    pub fn forget_from(&mut self, offset: usize) {
        // An edit can pull a word back up to the row above.
        self.known.truncate(
            self.known
                .partition_point(|row| row.start <= offset)
                .saturating_sub(2),
        );
        self.is_complete = false;
    }

    /// A row that `index_of` or `nearest` has returned.
    pub fn get(&self, index: usize) -> Row {
        self.known.get(index).copied().unwrap_or_default()
    }

    /// `index`, or the last row if there are fewer.
    pub fn nearest(&mut self, text: &str, index: usize) -> usize {
        while self.known.len() <= index && self.wrap_next(text) {}
        index.min(self.known.len().saturating_sub(1))
    }

    pub fn index_of(&mut self, text: &str, offset: usize) -> usize {
        while self.known.last().is_none_or(|last| last.start <= offset) && self.wrap_next(text) {}
        self.known
            .partition_point(|row| row.start <= offset)
            .saturating_sub(1)
    }

    fn wrap_next(&mut self, text: &str) -> bool {
        let (width, indent) = (
            if self.shape.0 == 0 { 80 } else { self.shape.0 },
            self.shape.1,
        );
        let mut row = match self.known.last() {
            None => Row::default(),
            Some(last) if self.is_complete || last.end == text.len() => {
                self.is_complete = true;
                return false;
            }
            Some(last) => match line_break(&text[last.end..]) {
                Some(length) => Row {
                    start: last.end + length,
                    line: last.line + 1,
                    line_start: last.end + length,
                    ..Row::default()
                },
                None => {
                    let bytes = text.as_bytes();
                    let quotes = (last.start..last.end)
                        .filter(|at| bytes[*at] == b'"' && !is_escaped(bytes, *at))
                        .count();
                    // Wrapped rows hang under the start of their line.
                    let leading = bytes[last.line_start..]
                        .iter()
                        .take(width / 3)
                        .take_while(|byte| **byte == b' ')
                        .count();
                    Row {
                        start: last.end,
                        indent: indent + leading,
                        in_string: last.in_string ^ (quotes % 2 == 1),
                        ..*last
                    }
                }
            },
        };
        let (mut used, mut after_space) = (row.indent, None);
        row.end = row.start;
        loop {
            // Reaching an error deep in a reply wraps all before it, so plain ASCII is passed in runs.
            // The run's last character may join the one after it.
            let rest = &text.as_bytes()[row.end..];
            let plain = rest
                .iter()
                .take((width + 1).saturating_sub(used))
                .take_while(|byte| matches!(byte, b' '..=b'~'))
                .count()
                .saturating_sub(1);
            if let Some(space) = rest[..plain].iter().rposition(|byte| *byte == b' ') {
                after_space = Some((row.end + space + 1, used + space + 1));
            }
            (used, row.end) = (used + plain, row.end + plain);
            let rest = &text[row.end..];
            let Some(cell) = first_cell(rest).filter(|_| line_break(rest).is_none()) else {
                break;
            };
            if used + cell.width > width && row.end > row.start {
                // A space between words hangs in the cursor's spare column, so that no row begins with it.
                row.end += usize::from(
                    cell.text == " " && rest[1..].starts_with(|c: char| !c.is_whitespace()),
                );
                let is_mid_word = cell.width == 1 && cell.text != " ";
                row.end = after_space
                    .filter(|(_, column)| {
                        is_mid_word && used - column <= LONGEST_WORD && *column > width / 3
                    })
                    .map_or(row.end, |(at, _)| at);
                break;
            }
            (used, row.end) = (used + cell.width, row.end + cell.text.len());
            if cell.text == " " || cell.width > 1 {
                after_space = Some((row.end, used));
            }
        }
        self.known.push(row);
        true
    }
}

pub fn is_escaped(bytes: &[u8], at: usize) -> bool {
    bytes[..at]
        .iter()
        .rev()
        .take_while(|byte| **byte == b'\\')
        .count()
        % 2
        == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wraps_at_spaces_and_between_wide_characters() {
        let (text, mut rows) = ("one two three\r\n日本語のｶﾞ文章です\n", Rows::default());
        rows.set_shape(9, 0);
        let last = rows.nearest(text, usize::MAX);
        let shown: Vec<&str> = (0..=last)
            .map(|index| &text[rows.get(index).start..rows.get(index).end])
            .collect();
        assert_eq!(
            shown,
            ["one two ", "three", "日本語の", "ｶﾞ文章で", "す", ""]
        );
        rows.set_shape(7, 0);
        let last = rows.nearest(text, 1);
        assert_eq!(&text[rows.get(last).start..rows.get(last).end], "three");
    }
}
