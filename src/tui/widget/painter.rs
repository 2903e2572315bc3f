//! Draws one row of a buffer: its number, its sign, its coloured text and the carets under it.

use super::glyph::{StandIn, code_of};
use super::json_style::JsonStyler;
use super::rows::TextRow;
use super::{Mark, Syntax};
use crate::issue::Span;
use crate::tui::theme;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;

/// Where a buffer's parts go, from left to right. A part that is not shown has no width.
#[derive(Clone, Copy)]
pub struct TextLayout {
    pub numbers: Rect,
    pub signs: Rect,
    pub text: Rect,
}

/// A row of `^` under a span, and a label after it.
pub struct Carets {
    pub span: Span,
    pub label: String,
    /// The index of the row that they go under.
    pub row: usize,
}

pub struct RowPainter<'b> {
    pub layout: TextLayout,
    pub text: &'b str,
    pub syntax: Syntax,
    /// Later ones are drawn over earlier ones.
    pub marks: Vec<&'b Mark>,
}

impl RowPainter<'_> {
    pub fn draw_row(&self, frame: &mut Frame<'_>, row: TextRow, y: u16) {
        if self.layout.numbers.width > 0 && row.start == row.line_start {
            self.draw_number(frame, row, y);
        }
        if self.layout.signs.width > 0 {
            self.draw_sign(frame, row, y);
        }
        self.draw_text(frame, row, y);
    }

    pub fn draw_carets(&self, frame: &mut Frame<'_>, row: TextRow, y: u16, carets: &Carets) {
        let from = self.visible_x_of(row, carets.span.start);
        let to = self.x_of(row, carets.span.end);
        let count = usize::from(to.saturating_sub(from)).max(1);
        let line = format!("{} {}", "^".repeat(count), carets.label);
        let room = self.room_from(from);
        let screen = frame.buffer_mut();
        screen.set_stringn(from, y, line, room, theme::BAD);
    }

    /// The screen column of `offset`, or the last one if it is further right.
    pub fn visible_x_of(&self, row: TextRow, offset: usize) -> u16 {
        self.x_of(row, offset).min(self.layout.text.right() - 1)
    }

    fn x_of(&self, row: TextRow, offset: usize) -> u16 {
        self.layout.text.x + row.column_of(self.text, offset) as u16
    }

    fn room_from(&self, x: u16) -> usize {
        self.layout.text.right().saturating_sub(x).into()
    }

    /// A long number takes the blank column after it, and a longer one loses its first digits.
    fn draw_number(&self, frame: &mut Frame<'_>, row: TextRow, y: u16) {
        let area = self.layout.numbers;
        let number = (row.line + 1) % 10_usize.pow(area.width.into());
        let room = usize::from(area.width);
        let label = format!("{number:>width$}", width = room - 1);
        let screen = frame.buffer_mut();
        screen.set_stringn(area.x, y, label, room, theme::DIM);
    }

    /// Draws the sign of the topmost mark that has one and starts in `row`.
    fn draw_sign(&self, frame: &mut Frame<'_>, row: TextRow, y: u16) {
        for mark in self.marks.iter().rev() {
            let start = mark.span.start;
            // An empty row contains no offset, but a mark can still start there.
            let starts_here = start == row.start || (row.start..row.end).contains(&start);
            if starts_here && let Some(sign) = mark.sign {
                let style = Style {
                    fg: mark.style.fg,
                    ..theme::STRONG
                };
                let screen = frame.buffer_mut();
                screen.set_string(self.layout.signs.x, y, sign.to_string(), style);
                return;
            }
        }
    }

    fn draw_text(&self, frame: &mut Frame<'_>, row: TextRow, y: u16) {
        let marks: Vec<&Mark> = self
            .marks
            .iter()
            .copied()
            .filter(|mark| mark.span.start < row.end && mark.span.end > row.start)
            .collect();
        let screen = frame.buffer_mut();
        let mut json = JsonStyler::new(row.in_string);
        let mut x = self.layout.text.x + row.indent as u16;
        for (at, glyph) in row.glyphs(self.text) {
            let room = self.room_from(x);
            if room < glyph.width {
                return;
            }
            let mut style = match self.syntax {
                Syntax::Headed if self.text[row.line_start..].starts_with('─') => theme::ACCENT,
                Syntax::Plain | Syntax::Headed => theme::PLAIN,
                Syntax::Marked => theme::of_mark(&self.text[row.line_start..row.end]),
                Syntax::Json => json.style_at(self.text.as_bytes(), at),
            };
            for mark in &marks {
                if (mark.span.start..mark.span.end).contains(&at) {
                    style = style.patch(mark.style);
                }
            }
            match glyph.stand_in {
                None => screen.set_stringn(x, y, glyph.text, room, style),
                Some(StandIn::Symbol(symbol)) => {
                    let filler = symbol.to_string().repeat(glyph.width);
                    screen.set_stringn(x, y, filler, room, style)
                }
                // The style tells it from the same letters typed out.
                Some(StandIn::Code(c)) => {
                    screen.set_stringn(x, y, code_of(c), room, style.patch(theme::MENDED))
                }
            };
            x += glyph.width as u16;
        }
    }
}
