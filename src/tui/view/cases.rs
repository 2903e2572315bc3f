//! The cases screen: what the batch adds up to, the list, and the selected case.

use super::{READING, batch_summary, draw_scrolled, focused_border, resting_border, span, titled};
use crate::tui::app::App;
use crate::tui::content::{batch_words, case_rows};
use crate::tui::parts::{CaseBoard, Target};
use crate::tui::theme;
use crate::tui::widget::Syntax;
use crate::wording::{marked, tr, translated};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

/// From this width on, the selected case is beside the list, and not under it.
const WIDE: u16 = 130;
/// With fewer rows than this, the list has them all.
const ROOM_FOR_BOTH: u16 = 9;

pub fn draw(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    if app.focus.is_zoomed() {
        return draw_preview(frame, app, area);
    }
    let rest = batch_summary::draw(frame, app, area);
    let [list, preview] = if rest.width >= WIDE {
        Layout::horizontal([Constraint::Fill(1); 2]).areas(rest)
    } else if rest.height < ROOM_FOR_BOTH {
        [rest, Rect::default()]
    } else {
        // A short list leaves its rows to the case.
        let needed = app.cases.rows().len().clamp(1, usize::from(rest.height)) as u16 + 2;
        let height = needed.min(rest.height / 2);
        Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(rest)
    };
    draw_list(frame, app, list);
    draw_preview(frame, app, preview);
}

fn draw_list(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    let board = &mut app.cases;
    let mut border = titled(focused_border(), &list_title(board));
    if !board.rows().is_empty() {
        let position = format!(" {}/{} ", board.selected_row() + 1, board.rows().len());
        border = border.title_bottom(Line::from(position).right_aligned());
    }
    let inner = border.inner(area);
    frame.render_widget(border, area);
    if board.rows().is_empty() {
        let hint = if board.is_narrowed() {
            marked!(" No case matches. p chooses another filter, and Esc clears a search.")
        } else {
            marked!(" This task has no cases. In the panes, + saves the input as one.")
        };
        frame.render_widget(span(translated(hint), theme::DIM), inner);
    }

    let top = board.scroll_to_fit(inner.height.into());
    let end = board.rows().len().min(top + usize::from(inner.height));
    let lines = case_rows::of(board, &board.rows()[top.min(end)..end]);
    for ((row, line), place) in (top..).zip(lines).zip(inner.rows()) {
        let style = theme::of_mark(&line);
        if row == board.selected_row() {
            frame.render_widget(span(&format!("▶{line}"), style), place);
            frame.buffer_mut().set_style(place, theme::SELECTED);
        } else {
            frame.render_widget(span(&format!(" {line}"), style), place);
        }
        app.mouse.add_target(place, Target::CaseRow(row));
    }
}

fn list_title(board: &CaseBoard) -> String {
    let mut title = batch_words::filter_name(board.filter());
    if !board.query().is_empty() {
        title += &tr!(", with \"{query}\"", query = board.query());
    }
    title
}

fn draw_preview(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    let board = &mut app.cases;
    let id = board
        .selected_case()
        .map_or("", |case| &board.cases()[case].id);
    let border = if app.focus.is_zoomed() {
        titled(focused_border(), id)
    } else {
        titled(resting_border(), id)
    };
    let inner = border.inner(area);
    frame.render_widget(border, area);
    board.preview_mut().syntax = Syntax::Marked;
    draw_scrolled(frame, board.preview_mut(), inner, READING);
    app.mouse.add_target(inner, Target::CasePreview);
}
