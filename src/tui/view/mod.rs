//! Draws the app: a plain function for each part of the screen.

mod cases;
mod chrome;
mod panes;
mod popup;
mod timeline;

use super::app::App;
use super::theme;
use super::widget::Buffer;
use super::widget::rows::Rows;
use super::widget::text_view::Look;
use crate::text::stand_in;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType};

pub fn draw(frame: &mut Frame<'_>, app: &mut App) {
    app.targets.clear();
    let area = frame.area();
    let timeline = if app.cases.is_shown {
        Vec::new()
    } else {
        timeline::lines(app, area)
    };
    let status = chrome::status(app).map(|(text, style)| {
        (
            wrap(
                &text,
                area.width.saturating_sub(2),
                if area.height > 12 { 4 } else { 1 },
            ),
            style,
        )
    });
    let heights = [
        1,
        timeline.len() as u16,
        0,
        status.as_ref().map_or(0, |(lines, _)| lines.len() as u16),
        1,
    ];
    let constraints = heights.into_iter().enumerate().map(|(index, height)| {
        if index == 2 {
            Constraint::Fill(1)
        } else {
            Constraint::Length(height)
        }
    });
    let [header, top, body, bottom, footer] = Layout::vertical(constraints).areas(area);
    chrome::header(frame, app, header);
    timeline::draw(frame, app, timeline, top);
    if app.cases.is_shown {
        cases::draw(frame, app, body)
    } else {
        panes::draw(frame, app, body)
    }
    if let Some((lines, style)) = status {
        draw_lines(
            frame,
            &lines,
            style,
            bottom.inner(ratatui::layout::Margin::new(1, 0)),
        );
    }
    chrome::footer(frame, app, footer);
    popup::draw(
        frame,
        app,
        Rect {
            height: area.height.saturating_sub(1),
            ..area
        },
    );
    if !app.has_colour {
        theme::strip_colours(frame.buffer_mut());
    }
}

/// Text for one row of the screen. All that is not drawn through a buffer goes through here.
fn span(text: &str, style: Style) -> Span<'static> {
    Span::styled(
        text.chars()
            .take(500)
            .map(|c| {
                if matches!(c, '\n' | '\t') {
                    ' '
                } else {
                    stand_in(c).unwrap_or(c)
                }
            })
            .collect::<String>(),
        style,
    )
}

/// At most `most` rows of `text`.
fn wrap(text: &str, width: u16, most: usize) -> Vec<String> {
    let mut rows = Rows::default();
    rows.set_shape(usize::from(width).max(2), 0);
    let last = rows.nearest(text, most.saturating_sub(1));
    (0..=last)
        .map(|index| text[rows.get(index).start..rows.get(index).end].into())
        .collect()
}

fn draw_lines(frame: &mut Frame<'_>, lines: &[String], style: Style, area: Rect) {
    lines
        .iter()
        .zip(area.rows())
        .for_each(|(line, row)| frame.render_widget(span(line, style), row));
}

fn frame_block(is_focused: bool) -> Block<'static> {
    // The focused pane differs in shape, not only in colour.
    if is_focused {
        Block::bordered()
            .border_type(BorderType::Thick)
            .border_style(theme::KEY)
    } else {
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(theme::DIM)
    }
}

/// Draws a buffer inside a border, with a scrollbar's thumb on that border.
fn draw_scrolled(frame: &mut Frame<'_>, buffer: &mut Buffer, inner: Rect, look: Look) {
    if let Some(position) = buffer.draw(frame, inner, look) {
        let y = inner.y + (position * f64::from(inner.height.saturating_sub(1))).round() as u16;
        frame.render_widget(
            Span::raw("█"),
            Rect::new(inner.right(), y, 1, 1).intersection(frame.area()),
        );
    }
}
