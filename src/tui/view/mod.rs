//! Draws the app: a plain function for each part of the screen.

mod added;
mod attachments;
mod batch_summary;
mod cases;
mod footer;
mod header;
mod heights;
mod panes;
mod popup;
mod problems;
mod status;
mod tab_bar;
mod timeline;

use super::app::App;
use super::content::tap_page;
use super::parts::{Overlay, PageKind};
use super::theme;
use super::widget::Buffer;
use super::widget::rows::Rows;
use super::widget::text_view::Look;
use crate::text::stand_in;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType};

/// No terminal is wider.
const LONGEST_ROW: usize = 500;
/// On a screen no higher than this, the status and the timeline get one row each.
const CRAMPED_HEIGHT: u16 = 12;

/// For text that is only read.
const READING: Look = Look {
    has_numbers: false,
    has_signs: true,
    has_cursor: false,
};

pub fn draw(frame: &mut Frame<'_>, app: &mut App) {
    app.mouse.forget_targets();
    let screen = frame.area();
    let timeline_rows = timeline::rows(app, screen);
    let (status_rows, status_style) = status::rows(app, screen);
    let [header, top, body, bottom, footer] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Length(timeline_rows.len() as u16),
        Constraint::Fill(1),
        Constraint::Length(status_rows.len() as u16),
        Constraint::Length(1),
    ])
    .areas(screen);

    header::draw(frame, app, header);
    timeline::draw(frame, app, timeline_rows, top);
    if let Overlay::Page(PageKind::Tap, page) = &mut app.overlay {
        // With no border at its sides, the terminal's own selection takes only the text.
        page.show(&tap_page::describe(&app.feed, body.width));
        page.draw(frame, body.inner(Margin::new(0, 1)), Look::default());
    } else if app.focus.shows_cases() {
        cases::draw(frame, app, body);
    } else {
        panes::draw(frame, app, body);
    }
    let status = bottom.inner(Margin::new(1, 0));
    draw_lines(frame, &status_rows, status_style, status);
    footer::draw(frame, app, footer);
    let above_footer = Rect {
        height: screen.height.saturating_sub(1),
        ..screen
    };
    popup::draw(frame, app, above_footer);
}

/// Text for one row of the screen. All that is not drawn through a buffer goes through here.
fn span(text: &str, style: Style) -> Span<'static> {
    let harmless = |character: char| match character {
        '\n' | '\t' => ' ',
        _ => stand_in(character).unwrap_or(character),
    };
    let text: String = text.chars().take(LONGEST_ROW).map(harmless).collect();
    Span::styled(text, style)
}

/// At most `most` rows of `text`.
fn wrap(text: &str, width: u16, most: usize) -> Vec<String> {
    let mut rows = Rows::default();
    rows.set_shape(usize::from(width).max(2), 0);
    let last = rows.nearest(text, most.saturating_sub(1));
    (0..=last)
        .map(|index| rows.get(index))
        .map(|row| text[row.start..row.end].into())
        .collect()
}

fn draw_lines(frame: &mut Frame<'_>, lines: &[String], style: Style, area: Rect) {
    for (line, row) in lines.iter().zip(area.rows()) {
        frame.render_widget(span(line, style), row);
    }
}

/// It differs from [`resting_border`] in shape, not only in colour.
fn focused_border() -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Thick)
        .border_style(theme::KEY)
}

fn resting_border() -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(theme::DIM)
}

fn titled(border: Block<'static>, title: &str) -> Block<'static> {
    let style = theme::STRONG.remove_modifier(Modifier::DIM);
    border.title(span(&format!(" {title} "), style))
}

/// Draws a buffer inside a border, with a scrollbar's thumb on that border.
fn draw_scrolled(frame: &mut Frame<'_>, buffer: &mut Buffer, inner: Rect, look: Look) {
    if let Some(position) = buffer.draw(frame, inner, look) {
        let travel = f64::from(inner.height.saturating_sub(1));
        let y = inner.y + (position * travel).round() as u16;
        let thumb = Rect::new(inner.right(), y, 1, 1).intersection(frame.area());
        frame.render_widget(Span::raw("█"), thumb);
    }
}
