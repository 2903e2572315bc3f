//! The one text widget behind every pane: a buffer, its wrapped rows, and how it is drawn.

mod editor;
mod glyph;
mod json_style;
mod painter;
pub mod rows;
pub mod text_view;
mod undo;

use crate::issue::Span;
use ratatui::style::Style;
use regex::RegexBuilder;
use rows::Rows;
use undo::UndoLog;

/// How a text is coloured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Plain,
    Json,
    /// Each line is coloured by the symbol it begins with, such as ✓, and wraps with an indent.
    Marked,
    /// Plain, except for headings, which begin with ─.
    Headed,
}

/// A style laid over part of the text.
#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    pub span: Span,
    pub style: Style,
    /// Shown beside the row where the span starts.
    pub sign: Option<char>,
}

impl Mark {
    pub fn new(span: Span, style: Style) -> Self {
        Self {
            span,
            style,
            sign: None,
        }
    }

    pub fn signed(span: Span, style: Style, sign: char) -> Self {
        Self {
            span,
            style,
            sign: Some(sign),
        }
    }
}

/// A text, and the state of viewing and editing it. Offsets are in bytes.
#[derive(Debug, Default)]
pub struct Buffer {
    text: String,
    pub syntax: Syntax,
    /// Later ones are drawn over earlier ones.
    pub marks: Vec<Mark>,
    /// The selected error or row, drawn last.
    pub highlight: Option<Mark>,
    /// A label to draw under the highlight, after a row of carets.
    pub caret_label: Option<String>,
    /// The current match of a search.
    pub found: Option<Span>,
    pub cursor: usize,
    /// The other end of the selection.
    anchor: Option<usize>,
    undo_log: UndoLog,
    rows: Rows,
    /// Users flip between two attempts to compare them, and a long reply is slow to wrap again.
    shown_before: WrappedText,
    /// The offset of the first row shown.
    top: usize,
    /// What the next drawing must bring into view.
    reveal: Option<Span>,
    /// How many rows of text the last drawing had room for.
    page_height: usize,
    /// From top to bottom, to find what the mouse points at.
    drawn: Vec<DrawnRow>,
}

#[derive(Debug, Default)]
struct WrappedText {
    text: String,
    rows: Rows,
}

/// Where on screen a row's text was drawn.
#[derive(Debug, Clone, Copy)]
struct DrawnRow {
    index: usize,
    x: u16,
    y: u16,
}

impl Buffer {
    /// A buffer with the cursor at the end of `text`.
    pub fn with(text: &str) -> Self {
        Self {
            text: text.into(),
            cursor: text.len(),
            ..Self::default()
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Shows another text, with no undo. Text that only grew keeps its place.
    pub fn show(&mut self, text: &str) {
        if let Some(added) = text.strip_prefix(&self.text) {
            self.append(added);
            return;
        }
        let old = std::mem::take(self);
        self.syntax = old.syntax;
        if old.shown_before.text == text {
            self.text = old.shown_before.text;
            self.rows = old.shown_before.rows;
        } else {
            self.text = text.into();
        }
        self.shown_before = WrappedText {
            text: old.text,
            rows: old.rows,
        };
    }

    pub fn append(&mut self, text: &str) {
        if !text.is_empty() {
            self.rows.forget_from(self.text.len());
            self.text += text;
        }
    }

    /// Has the next drawing scroll to `span`.
    pub fn reveal(&mut self, span: Span) {
        self.reveal = Some(span);
    }

    /// Sets the highlight, and brings it into view if it moved.
    pub fn set_highlight(&mut self, mark: Option<Mark>) {
        if mark != self.highlight
            && let Some(mark) = &mark
        {
            self.reveal(mark.span);
        }
        self.highlight = mark;
    }

    /// Scrolls down, or up if `rows` is negative, but no further than keeps the page full.
    pub fn scroll(&mut self, rows: isize) {
        let wanted = self.row_of(self.top).saturating_add_signed(rows);
        let height = self.page_height.max(1);
        let last = self.nearest_row(wanted.saturating_add(height - 1));
        let first = wanted.min((last + 1).saturating_sub(height));
        self.top = self.rows.get(first).start;
    }

    /// How many rows a page key moves. One row stays in view, for the reader to keep their place.
    pub fn page(&self) -> isize {
        self.page_height.saturating_sub(1).max(1).cast_signed()
    }

    /// The offset drawn at a place on screen.
    pub fn offset_at(&mut self, column: u16, row: u16) -> Option<usize> {
        let drawn = *self.drawn.iter().rfind(|drawn| drawn.y <= row)?;
        // The text may have changed since it was drawn.
        let index = self.nearest_row(drawn.index);
        let column = usize::from(column.saturating_sub(drawn.x));
        Some(self.rows.get(index).offset_of(&self.text, column))
    }

    /// Moves to the next or the previous match. Returns its number and how many there are.
    pub fn search(&mut self, query: &str, forwards: bool) -> Option<(usize, usize)> {
        let pattern = RegexBuilder::new(&regex::escape(query))
            .case_insensitive(true)
            .build()
            .ok()?;
        let matches: Vec<Span> = pattern
            .find_iter(&self.text)
            .map(|found| found.range().into())
            .collect();
        if matches.is_empty() {
            self.found = None;
            return None;
        }

        let count = matches.len();
        let first_from = |offset| matches.partition_point(|span| span.start < offset);
        // The search goes round at both ends.
        let index = match self.found {
            None => first_from(self.top) % count,
            Some(current) if forwards => first_from(current.start + 1) % count,
            Some(current) => (first_from(current.start) + count - 1) % count,
        };
        let found = matches[index];
        self.found = Some(found);
        self.place_cursor(found.start, false);
        self.reveal(found);
        Some((index + 1, count))
    }

    fn cursor_span(&self) -> Span {
        Span::new(self.cursor, self.cursor)
    }

    /// The index of the row that holds `offset`.
    fn row_of(&mut self, offset: usize) -> usize {
        self.rows.index_of(&self.text, offset)
    }

    /// `index`, or the last row if there are fewer.
    fn nearest_row(&mut self, index: usize) -> usize {
        self.rows.nearest(&self.text, index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_text_shown_has_its_own_rows() {
        let mut buffer = Buffer::default();
        let words = "one two three";
        let lines = "日\n本\n語";
        for (text, width, expected) in [
            (words, 9, "one two |three"),
            (lines, 9, "日|本|語"),
            (words, 9, "one two |three"),
            ("other", 9, "other"),
            (words, 20, words),
            (lines, 20, "日|本|語"),
        ] {
            buffer.show(text);
            buffer.rows.set_shape(width, 0);
            let last = buffer.rows.nearest(text, usize::MAX);
            let rows = (0..=last).map(|index| buffer.rows.get(index));
            assert_eq!(
                rows.map(|row| &buffer.text[row.start..row.end])
                    .collect::<Vec<_>>()
                    .join("|"),
                expected
            );
        }
    }
}
