//! The one text widget behind every pane: a buffer, its wrapped rows, and how it is drawn.

pub mod editor;
pub mod rows;
pub mod text_view;

use crate::issue::Span;
use ratatui::style::Style;
use rows::Rows;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Plain,
    Json,
    /// Each line takes its style from its first mark, and wraps with an indent.
    Marked,
    /// Plain, with headings.
    Headed,
}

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
    pub found: Option<Span>,
    pub cursor: usize,
    /// The other end of the selection.
    anchor: Option<usize>,
    history: editor::History,
    rows: Rows,
    /// Users flip between two attempts to compare them, and a long reply is slow to wrap again.
    shown_before: (String, Rows),
    /// The offset of the first row shown.
    top: usize,
    /// What the next drawing must bring into view.
    reveal: Option<Span>,
    page_height: usize,
    /// The screen row of each row drawn, with its left edge and its index.
    drawn: Vec<(u16, u16, usize)>,
}

impl Buffer {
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
        } else {
            let old = std::mem::take(self);
            let (text, rows) = if old.shown_before.0 == text {
                old.shown_before
            } else {
                (text.into(), Rows::default())
            };
            *self = Self {
                text,
                rows,
                shown_before: (old.text, old.rows),
                syntax: old.syntax,
                ..Self::default()
            };
        }
    }

    pub fn append(&mut self, text: &str) {
        if !text.is_empty() {
            self.rows.forget_from(self.text.len());
            self.text += text;
        }
    }

    pub fn reveal(&mut self, span: Span) {
        self.reveal = Some(span);
    }

    /// Sets the highlight, and brings it into view if it moved.
    pub fn set_highlight(&mut self, mark: Option<Mark>) {
        if let Some(mark) = mark
            .as_ref()
            .filter(|mark| self.highlight.as_ref() != Some(mark))
        {
            self.reveal(mark.span);
        }
        self.highlight = mark;
    }

    pub fn scroll(&mut self, rows: isize) {
        let wanted = self
            .rows
            .index_of(&self.text, self.top)
            .saturating_add_signed(rows);
        let height = self.page_height.max(1);
        let last = self
            .rows
            .nearest(&self.text, wanted.saturating_add(height - 1));
        self.top = self
            .rows
            .get(wanted.min((last + 1).saturating_sub(height)))
            .start;
    }

    pub fn page(&self) -> isize {
        self.page_height.saturating_sub(1).max(1).cast_signed()
    }

    /// The offset drawn at a place on screen.
    pub fn offset_at(&mut self, column: u16, row: u16) -> Option<usize> {
        let (_, left, index) = *self.drawn.iter().rev().find(|(y, ..)| *y <= row)?;
        let index = self.rows.nearest(&self.text, index);
        Some(
            self.rows
                .get(index)
                .offset_of(&self.text, column.saturating_sub(left).into()),
        )
    }

    /// Moves to the next or the previous match. Returns its number and how many there are.
    pub fn search(&mut self, query: &str, forwards: bool) -> Option<(usize, usize)> {
        let pattern = regex::RegexBuilder::new(&regex::escape(query))
            .case_insensitive(true)
            .build()
            .ok()?;
        let matches: Vec<Span> = pattern
            .find_iter(&self.text)
            .map(|found| found.range().into())
            .collect();
        let index = match self.found {
            Some(current) if forwards => {
                matches.partition_point(|span| span.start <= current.start)
            }
            Some(current) => {
                matches.partition_point(|span| span.start < current.start)
                    + matches.len().saturating_sub(1)
            }
            None => matches.partition_point(|span| span.start < self.top),
        };
        let index = index.checked_rem(matches.len());
        self.found = index.map(|index| matches[index]);
        let found = self.found?;
        (self.cursor, self.anchor, self.reveal) = (found.start, None, Some(found));
        Some((index? + 1, matches.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_text_shown_has_its_own_rows() {
        let mut buffer = Buffer::default();
        let (words, lines) = ("one two three", "日\n本\n語");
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
