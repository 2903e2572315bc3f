//! Draws a buffer: lays it out, scrolls to what must be seen, and paints the rows in view.

use super::painter::{Carets, RowPainter, TextLayout};
use super::{Buffer, DrawnRow, Mark, Syntax};
use crate::issue::Span;
use crate::tui::theme;
use ratatui::Frame;
use ratatui::layout::Rect;

// The least room, in columns or in rows, in which each extra is worth the room it takes.
const WIDTH_FOR_NUMBERS: u16 = 21;
const WIDTH_FOR_INDENT: usize = 13;
const HEIGHT_FOR_CARETS: u16 = 3;
const HEIGHT_FOR_MARGIN: usize = 5;

/// From this many bytes on, line numbers get another column. Counting lines would read them all.
const LONG_TEXT: usize = 3000;
/// Only this many bytes of a span are brought into view, so that a huge one is not all wrapped.
const LONGEST_REVEAL: usize = 2000;

/// What is drawn beside the text.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub has_numbers: bool,
    /// A column for the signs of marks.
    pub has_signs: bool,
    pub has_cursor: bool,
}

impl Buffer {
    /// Returns how far down the text is scrolled, from 0 to 1, if some of it is out of view.
    pub fn draw(&mut self, frame: &mut Frame<'_>, area: Rect, look: Look) -> Option<f64> {
        self.drawn.clear();
        let layout = self.lay_out(area, look);
        // One column is kept for the cursor at the end of a full row.
        let width = usize::from(layout.text.width).saturating_sub(1);
        if width < 2 || area.height == 0 {
            return None;
        }
        let is_indented = self.syntax == Syntax::Marked && width >= WIDTH_FOR_INDENT;
        let indent = if is_indented { 2 } else { 0 };
        self.rows.set_shape(width, indent);

        let carets = self.carets(area);
        let caret_height = if carets.is_some() { 1 } else { 0 };
        self.set_page_height(usize::from(area.height) - caret_height, look);
        self.draw_rows(frame, layout, look, carets);
        self.scrolled_fraction()
    }

    fn lay_out(&self, area: Rect, look: Look) -> TextLayout {
        let number_width = if !look.has_numbers || area.width < WIDTH_FOR_NUMBERS {
            0
        } else if self.text.len() < LONG_TEXT {
            3
        } else {
            4
        };
        let sign_width = if look.has_signs { 1 } else { 0 };
        let text_width = area.width.saturating_sub(number_width + sign_width);

        let columns = |x, width| Rect { x, width, ..area };
        let numbers = columns(area.x, number_width);
        let signs = columns(numbers.right(), sign_width);
        let text = columns(signs.right(), text_width);
        TextLayout {
            numbers,
            signs,
            text,
        }
    }

    fn carets(&mut self, area: Rect) -> Option<Carets> {
        if area.height < HEIGHT_FOR_CARETS {
            return None;
        }
        let span = self.highlight.as_ref()?.span;
        Some(Carets {
            span,
            label: self.caret_label.clone()?,
            row: self.row_of(span.start),
        })
    }

    /// When the page shrinks, what the reader was watching stays in view.
    fn set_page_height(&mut self, height: usize, look: Look) {
        if height < self.page_height && self.reveal.is_none() {
            if look.has_cursor {
                self.reveal(self.cursor_span());
            } else if let Some(mark) = &self.highlight {
                self.reveal(mark.span);
            }
        }
        self.page_height = height;
    }

    fn draw_rows(
        &mut self,
        frame: &mut Frame<'_>,
        layout: TextLayout,
        look: Look,
        carets: Option<Carets>,
    ) {
        let area = layout.text;
        let first = self.settle_top();
        let last = self.nearest_row(first + usize::from(area.height) - 1);
        let cursor_row = if look.has_cursor {
            Some(self.row_of(self.cursor))
        } else {
            None
        };

        let shown = Span::new(self.top, self.rows.get(last).end);
        let overlays = self.overlays(look);
        let marks = self.marks.iter().chain(&overlays);
        let painter = RowPainter {
            layout,
            text: &self.text,
            syntax: self.syntax,
            marks: marks.filter(|mark| touches(mark.span, shown)).collect(),
        };

        let mut y = area.y;
        for index in first..=last {
            if y >= area.bottom() {
                break;
            }
            let row = self.rows.get(index);
            painter.draw_row(frame, row, y);
            if cursor_row == Some(index) {
                frame.set_cursor_position((painter.visible_x_of(row, self.cursor), y));
            }
            self.drawn.push(DrawnRow {
                index,
                x: area.x,
                y,
            });
            y += 1;

            if let Some(carets) = &carets
                && carets.row == index
                && y < area.bottom()
            {
                painter.draw_carets(frame, row, y, carets);
                y += 1;
            }
        }
    }

    /// Moves `top` to the start of a row, after any scrolling that is due, and returns that row.
    fn settle_top(&mut self) -> usize {
        let mut first = self.row_of(self.top);
        if let Some(span) = self.reveal.take() {
            first = self.first_row_showing(span, first);
        }
        self.top = self.rows.get(first).start;
        first
    }

    /// Scrolls from `first` as little as shows `span`, with a row of context where there is room.
    fn first_row_showing(&mut self, span: Span, first: usize) -> usize {
        let has_margin = self.page_height >= HEIGHT_FOR_MARGIN;
        let margin = if has_margin { 1 } else { 0 };
        let length = span.end.saturating_sub(span.start).min(LONGEST_REVEAL);
        let start_row = self.row_of(span.start);
        let end_row = self.row_of(span.start + length.saturating_sub(1));

        let bottom = self.nearest_row(end_row + margin);
        let earliest = (bottom + 1).saturating_sub(self.page_height);
        let latest = start_row.saturating_sub(margin);
        // Of a span that is taller than the page, the start is shown.
        first.max(earliest).min(latest)
    }

    /// What is drawn over the buffer's own marks.
    fn overlays(&self, look: Look) -> Vec<Mark> {
        let mut overlays = Vec::new();
        if let Some(highlight) = &self.highlight {
            overlays.push(highlight.clone());
        }
        if let Some(found) = self.found {
            overlays.push(Mark::new(found, theme::SELECTED));
        }
        let selection = self.selection();
        if look.has_cursor && selection.start < selection.end {
            overlays.push(Mark::new(selection, theme::SELECTED));
        }
        overlays
    }

    /// Counts bytes, since the rows below the page have not been wrapped.
    fn scrolled_fraction(&self) -> Option<f64> {
        let last_row = self.rows.get(self.drawn.last()?.index);
        let above = self.top;
        let below = self.text.trim_end().len().saturating_sub(last_row.end);
        match above + below {
            0 => None,
            hidden => Some(above as f64 / hidden as f64),
        }
    }
}

fn touches(a: Span, b: Span) -> bool {
    a.start <= b.end && b.start <= a.end
}
