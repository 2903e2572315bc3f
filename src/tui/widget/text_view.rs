//! Draws a buffer: line numbers, syntax colours, marks, carets and the real cursor.

use super::rows::{Row, is_escaped};
use super::{Buffer, Mark, Syntax};
use crate::issue::Span;
use crate::tui::theme;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;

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
        let numbers = if look.has_numbers && area.width > 20 {
            if self.text.len() < 3000 { 3 } else { 4 }
        } else {
            0
        };
        let left = area.x + numbers + u16::from(look.has_signs);
        self.drawn.clear();
        // One column is kept for the cursor at the end of a full row.
        let width = usize::from(area.right().saturating_sub(left)).saturating_sub(1);
        if width < 2 || area.height == 0 {
            return None;
        }
        self.rows.set_shape(
            width,
            if self.syntax == Syntax::Marked && width > 12 {
                2
            } else {
                0
            },
        );
        let carets = self
            .highlight
            .as_ref()
            .map(|mark| mark.span)
            .zip(self.caret_label.clone())
            .filter(|_| area.height > 2);
        let page_height = usize::from(area.height) - usize::from(carets.is_some());
        if std::mem::replace(&mut self.page_height, page_height) > page_height {
            let watched = if look.has_cursor {
                Some(Span::new(self.cursor, self.cursor))
            } else {
                self.highlight.as_ref().map(|mark| mark.span)
            };
            self.reveal = self.reveal.or(watched);
        }
        let first = self.first_row();
        let last = self
            .rows
            .nearest(&self.text, first + usize::from(area.height) - 1);
        let shown = Span::new(self.top, self.rows.get(last).end);
        let selection =
            Some(self.selection()).filter(|span| look.has_cursor && span.start < span.end);
        let overlays: Vec<Mark> = self
            .highlight
            .clone()
            .into_iter()
            .chain(
                self.found
                    .into_iter()
                    .chain(selection)
                    .map(|span| Mark::new(span, theme::SELECTED)),
            )
            .collect();
        let marks: Vec<&Mark> = self
            .marks
            .iter()
            .chain(&overlays)
            .filter(|mark| mark.span.start <= shown.end && mark.span.end >= shown.start)
            .collect();
        let cursor_row = look
            .has_cursor
            .then(|| self.rows.index_of(&self.text, self.cursor));
        let caret_row = carets
            .as_ref()
            .map(|(span, _)| self.rows.index_of(&self.text, span.start));
        let (mut y, mut reached) = (area.y, 0);
        for index in first..=last {
            if y >= area.bottom() {
                break;
            }
            let row = self.rows.get(index);
            let x_of = |offset: usize| left + row.column_of(&self.text, offset) as u16;
            if numbers > 0 && row.start == row.line_start {
                let number = (row.line + 1) % 10_usize.pow(numbers.into());
                frame.buffer_mut().set_stringn(
                    area.x,
                    y,
                    format!(
                        "{number:>0$}",
                        usize::from(numbers)
                            - usize::from(number < 10_usize.pow(u32::from(numbers) - 1))
                    ),
                    numbers.into(),
                    theme::DIM,
                );
            }
            let starts_here = |mark: &&&Mark| {
                mark.span.start >= row.start
                    && (mark.span.start < row.end || mark.span.start == row.start)
            };
            if let Some((mark, sign)) = marks
                .iter()
                .rev()
                .filter(starts_here)
                .find_map(|mark| Some((mark, mark.sign?)))
                .filter(|_| look.has_signs)
            {
                frame.buffer_mut().set_string(
                    left - 1,
                    y,
                    sign.to_string(),
                    Style {
                        fg: mark.style.fg,
                        ..theme::STRONG
                    },
                );
            }
            self.draw_row(
                frame,
                row,
                Rect::new(left, y, area.right() - left, 1),
                &marks,
            );
            if cursor_row == Some(index) {
                frame.set_cursor_position((x_of(self.cursor).min(area.right() - 1), y));
            }
            self.drawn.push((y, left, index));
            (y, reached) = (y + 1, row.end);
            if let Some((span, label)) = carets
                .as_ref()
                .filter(|_| caret_row == Some(index) && y < area.bottom())
            {
                let (from, to) = (x_of(span.start).min(area.right() - 1), x_of(span.end));
                let line = format!(
                    "{} {label}",
                    "^".repeat(usize::from(to.saturating_sub(from)).max(1))
                );
                frame.buffer_mut().set_stringn(
                    from,
                    y,
                    line,
                    usize::from(area.right() - from),
                    theme::BAD,
                );
                y += 1;
            }
        }
        let hidden = self.top + self.text.trim_end().len().saturating_sub(reached);
        (hidden > 0).then(|| self.top as f64 / hidden as f64)
    }

    /// Scrolls as little as shows what must be revealed, with a row of context where there is room.
    fn first_row(&mut self) -> usize {
        let mut first = self.rows.index_of(&self.text, self.top);
        if let Some(span) = self.reveal.take() {
            let margin = usize::from(self.page_height > 4);
            let (from, to) = (
                self.rows.index_of(&self.text, span.start),
                self.rows.index_of(
                    &self.text,
                    span.end
                        .min(span.start + 2000)
                        .saturating_sub(1)
                        .max(span.start),
                ),
            );
            let to = self.rows.nearest(&self.text, to + margin);
            first = first
                .max((to + 1).saturating_sub(self.page_height))
                .min(from.saturating_sub(margin));
        }
        self.top = self.rows.get(first).start;
        first
    }

    fn draw_row(&self, frame: &mut Frame<'_>, row: Row, area: Rect, marks: &[&Mark]) {
        let marks: Vec<&&Mark> = marks
            .iter()
            .filter(|mark| mark.span.start < row.end && mark.span.end > row.start)
            .collect();
        let (mut x, mut string) = (
            area.x + row.indent as u16,
            row.in_string.then_some(theme::STRING),
        );
        for (at, cell) in row.cells(&self.text) {
            let base = match self.syntax {
                Syntax::Headed if self.text[row.line_start..].starts_with('─') => theme::ACCENT,
                Syntax::Plain | Syntax::Headed => theme::PLAIN,
                Syntax::Marked => theme::of_mark(&self.text[row.line_start..row.end]),
                Syntax::Json => json_style(&self.text, at, &mut string),
            };
            let style = marks
                .iter()
                .filter(|mark| (mark.span.start..mark.span.end).contains(&at))
                .fold(base, |style, mark| style.patch(mark.style));
            let room = usize::from(area.right().saturating_sub(x));
            match cell.stand_in {
                _ if room < cell.width => return,
                Some(stand_in) => frame.buffer_mut().set_stringn(
                    x,
                    area.y,
                    stand_in.to_string().repeat(cell.width),
                    room,
                    style,
                ),
                None => frame
                    .buffer_mut()
                    .set_stringn(x, area.y, cell.text, room, style),
            };
            x += cell.width as u16;
        }
    }
}

/// The colour at `at`. `string` holds the colour of the string being passed through, if any.
fn json_style(text: &str, at: usize, string: &mut Option<Style>) -> Style {
    let bytes = text.as_bytes();
    let is_quote = |at: usize| bytes[at] == b'"' && !is_escaped(bytes, at);
    match (*string, is_quote(at)) {
        (Some(style), true) => string.take().unwrap_or(style),
        (Some(style), false) => style,
        (None, true) => {
            let end = (at + 1..bytes.len().min(at + 200)).find(|at| is_quote(*at));
            let is_key = end.is_some_and(|end| {
                bytes[end + 1..].iter().take(4).find(|byte| **byte != b' ') == Some(&b':')
            });
            *string.insert(if is_key { theme::KEY } else { theme::STRING })
        }
        (None, false) => {
            let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b".-".contains(byte);
            let word = &bytes[at
                - bytes[..at]
                    .iter()
                    .rev()
                    .take(40)
                    .take_while(is_word)
                    .count()
                ..at + bytes[at..].iter().take(40).take_while(is_word).count()];
            let is_literal = matches!(
                word,
                b"true" | b"false" | b"null" | [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]
            );
            if is_literal && is_word(&&bytes[at]) {
                theme::LITERAL
            } else {
                theme::PLAIN
            }
        }
    }
}
