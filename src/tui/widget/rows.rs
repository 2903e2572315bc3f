//! Wraps text into rows, lazily: only as far as is looked at, and again only from an edit on.

use super::glyph::Glyph;
use super::json_style::is_quote;

/// Lets the cursor move in a buffer that has not been drawn yet.
const DEFAULT_WIDTH: usize = 80;
/// A word longer than this is broken, not moved down.
const LONGEST_WORD: usize = 24;

/// As much of a line as fits across the screen. `start` and `end` leave out the line break.
#[derive(Debug, Clone, Copy, Default)]
pub struct TextRow {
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

impl TextRow {
    /// Each glyph, with its offset in `text`.
    pub fn glyphs<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, Glyph<'t>)> + use<'t> {
        let mut next = self.start;
        let end = self.end;
        std::iter::from_fn(move || {
            let at = next;
            let glyph = Glyph::first_of(text.get(at..end)?)?;
            next += glyph.text.len();
            Some((at, glyph))
        })
    }

    pub fn column_of(&self, text: &str, offset: usize) -> usize {
        let before = self.glyphs(text).take_while(|(at, _)| *at < offset);
        let width: usize = before.map(|(_, glyph)| glyph.width).sum();
        self.indent + width
    }

    pub fn offset_of(&self, text: &str, column: usize) -> usize {
        let mut reached = self.indent;
        let mut last_glyph = self.start;
        for (at, glyph) in self.glyphs(text) {
            reached += glyph.width;
            if reached > column {
                return at;
            }
            last_glyph = at;
        }
        // The end of a wrapped row is the start of the next, so the cursor stops short of it.
        let ends_line = self.end == text.len() || line_break(&text[self.end..]).is_some();
        if ends_line { self.end } else { last_glyph }
    }

    fn ends_in_string(&self, text: &str) -> bool {
        let quotes = (self.start..self.end).filter(|at| is_quote(text.as_bytes(), *at));
        let has_odd_quotes = quotes.count() % 2 == 1;
        self.in_string != has_odd_quotes
    }
}

/// The rows of one text. Its owner passes that text in, and calls `forget_from` when it changes.
#[derive(Debug, Default)]
pub struct Rows {
    /// In columns, or 0 until it is set.
    width: usize,
    /// How much further in than their line wrapped rows begin.
    indent: usize,
    /// The first rows, as many as have been needed.
    known: Vec<TextRow>,
}

impl Rows {
    pub fn set_shape(&mut self, width: usize, indent: usize) {
        if self.width != width || self.indent != indent {
            *self = Self {
                width,
                indent,
                known: Vec::new(),
            };
        }
    }

    pub fn forget_from(&mut self, offset: usize) {
        // An edit can pull a word back up to the row above.
        let row_above = self.known_index_of(offset).saturating_sub(1);
        self.known.truncate(row_above);
    }

    /// A row that `index_of` or `nearest` has returned.
    pub fn get(&self, index: usize) -> TextRow {
        self.known.get(index).copied().unwrap_or_default()
    }

    /// `index`, or the last row if there are fewer.
    pub fn nearest(&mut self, text: &str, index: usize) -> usize {
        while self.known.len() <= index
            && let Some(row) = self.next_row(text)
        {
            self.known.push(row);
        }
        index.min(self.known.len().saturating_sub(1))
    }

    /// The row that holds `offset`.
    pub fn index_of(&mut self, text: &str, offset: usize) -> usize {
        while self.known.last().is_none_or(|last| last.start <= offset)
            && let Some(row) = self.next_row(text)
        {
            self.known.push(row);
        }
        self.known_index_of(offset)
    }

    fn known_index_of(&self, offset: usize) -> usize {
        let begun = self.known.partition_point(|row| row.start <= offset);
        begun.saturating_sub(1)
    }

    fn width(&self) -> usize {
        match self.width {
            0 => DEFAULT_WIDTH,
            width => width,
        }
    }

    /// The row after the known ones, unless they reach the end of `text`.
    fn next_row(&self, text: &str) -> Option<TextRow> {
        let mut row = match self.known.last() {
            None => TextRow::default(),
            Some(last) if last.end == text.len() => return None,
            Some(last) => self.begin_row_after(last, text),
        };
        row.end = find_end(&row, text, self.width());
        Some(row)
    }

    /// The row after `last`, still empty.
    fn begin_row_after(&self, last: &TextRow, text: &str) -> TextRow {
        if let Some(length) = line_break(&text[last.end..]) {
            let start = last.end + length;
            return TextRow {
                start,
                end: start,
                line: last.line + 1,
                line_start: start,
                indent: 0,
                in_string: false,
            };
        }
        // Wrapped rows hang under the start of their line.
        let leading_spaces = text.as_bytes()[last.line_start..]
            .iter()
            .take(self.width() / 3)
            .take_while(|byte| **byte == b' ')
            .count();
        TextRow {
            start: last.end,
            indent: self.indent + leading_spaces,
            in_string: last.ends_in_string(text),
            ..*last
        }
    }
}

/// A place in a row.
#[derive(Clone, Copy)]
struct RowPoint {
    offset: usize,
    column: usize,
}

impl RowPoint {
    fn after_ascii(self, length: usize) -> Self {
        Self {
            offset: self.offset + length,
            column: self.column + length,
        }
    }

    fn after(self, glyph: &Glyph<'_>) -> Self {
        Self {
            offset: self.offset + glyph.text.len(),
            column: self.column + glyph.width,
        }
    }
}

/// Where `row` ends: with its line, or else between words if that looks well.
fn find_end(row: &TextRow, text: &str, width: usize) -> usize {
    let mut end = RowPoint {
        offset: row.start,
        column: row.indent,
    };
    // The last place after a space or a wide glyph.
    let mut word_start = None;
    loop {
        // Reaching an error deep in a reply wraps all before it, so ASCII is passed in runs.
        let room = width.saturating_sub(end.column);
        let run = ascii_run(&text.as_bytes()[end.offset..], room);
        if let Some(space) = run.iter().rposition(|byte| *byte == b' ') {
            word_start = Some(end.after_ascii(space + 1));
        }
        end = end.after_ascii(run.len());

        let rest = &text[end.offset..];
        if line_break(rest).is_some() {
            return end.offset;
        }
        let Some(glyph) = Glyph::first_of(rest) else {
            return end.offset;
        };
        let is_first = end.offset == row.start;
        if end.column + glyph.width > width && !is_first {
            return wrap_point(text, end, &glyph, word_start, width);
        }
        end = end.after(&glyph);
        if glyph.text == " " || glyph.width > 1 {
            word_start = Some(end);
        }
    }
}

/// Where a row ends when `glyph`, which is at `edge`, does not fit in it.
fn wrap_point(
    text: &str,
    edge: RowPoint,
    glyph: &Glyph<'_>,
    word_start: Option<RowPoint>,
    width: usize,
) -> usize {
    if glyph.text == " " {
        // A space between words hangs in the cursor's spare column, so that no row begins with it.
        let after = edge.offset + 1;
        if text[after..].starts_with(|c: char| !c.is_whitespace()) {
            return after;
        }
    } else if glyph.width == 1
        && let Some(start) = word_start
        && moves_down(start, edge, width)
    {
        return start.offset;
    }
    edge.offset
}

/// Whether a word that the edge would cut goes whole to the next row.
fn moves_down(word_start: RowPoint, edge: RowPoint, width: usize) -> bool {
    let is_short = edge.column - word_start.column <= LONGEST_WORD;
    let leaves_enough_behind = word_start.column > width / 3;
    is_short && leaves_enough_behind
}

/// Up to `room` bytes from the start of `bytes`, each of which is a glyph one column wide.
fn ascii_run(bytes: &[u8], room: usize) -> &[u8] {
    let printable = bytes
        .iter()
        .take(room + 1)
        .take_while(|byte| matches!(byte, b' '..=b'~'))
        .count();
    // The last may join the character after it.
    &bytes[..printable.saturating_sub(1)]
}

/// The length of the line break that `text` begins with, if it does.
fn line_break(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'\n', ..] => Some(1),
        [b'\r', b'\n', ..] => Some(2),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wraps_at_spaces_and_between_wide_characters() {
        let text = "one two three\r\n日本語のｶﾞ文章です\n";
        let mut rows = Rows::default();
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
