//! The five panes, side by side or one at a time.

use super::added::{self, AddedView};
use super::{
    attachments, draw_lines, draw_scrolled, focused_border, heights, problems, resting_border,
    span, tab_bar, wrap,
};
use crate::tui::app::App;
use crate::tui::parts::Target;
use crate::tui::tabs::{Pane, Tab};
use crate::tui::theme;
use crate::tui::widget::text_view::Look;
use crate::wording::{counted, marked, shown, tr, translated};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect, Size};
use ratatui::style::Modifier;
use ratatui::text::Line;

/// Below this, panes would be too small to read.
const SMALLEST_SPLIT: Size = Size::new(72, 13);
const NARROWEST_LEFT: u16 = 37;

pub fn draw(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    let is_small = area.width < SMALLEST_SPLIT.width || area.height < SMALLEST_SPLIT.height;
    if is_small || app.focus.is_zoomed() {
        return draw_pane(frame, app, app.focus.pane(), area);
    }
    let left_width = (area.width * 2 / 5).max(NARROWEST_LEFT);
    let [left, right] =
        Layout::horizontal([Constraint::Length(left_width), Constraint::Fill(1)]).areas(area);
    let [request, contract] = Layout::vertical([Constraint::Fill(1); 2]).areas(left);
    let heights = heights::of_right_column(app, right);
    let [output, errors, feedback] = Layout::vertical(heights.map(Constraint::Length)).areas(right);

    draw_pane(frame, app, Pane::Request, request);
    draw_pane(frame, app, Pane::Contract, contract);
    draw_pane(frame, app, Pane::Output, output);
    draw_pane(frame, app, Pane::Errors, errors);
    draw_pane(frame, app, Pane::Feedback, feedback);
}

fn draw_pane(frame: &mut Frame<'_>, app: &mut App, pane: Pane, area: Rect) {
    let tab = app.focus.front(pane);
    let border = if app.focus.pane() == pane {
        focused_border()
    } else {
        resting_border()
    };
    let mut inner = border.inner(area);
    frame.render_widget(border, area);
    app.mouse.add_target(area, Target::Pane(pane));
    let top_border = Rect::new(inner.x, area.y, inner.width, area.height.min(1));
    tab_bar::draw(frame, app, pane, top_border);
    inner.height -= problems::draw(frame, app, tab, inner);
    if tab == Tab::Input {
        let rows = attachments::draw(frame, app, inner);
        inner.y += rows;
        inner.height -= rows;
    }

    let is_empty = app.buffers[tab].text().is_empty();
    if is_empty {
        let indented = Rect {
            x: inner.x + 1,
            width: inner.width.saturating_sub(1),
            ..inner
        };
        let hint = indented.intersection(inner);
        let lines = wrap(&tab.when_empty(), hint.width, 8);
        draw_lines(frame, &lines, theme::DIM, hint);
    }
    let look = Look {
        has_numbers: tab.has_line_numbers() && !is_empty,
        has_signs: true,
        has_cursor: app.focus.edits(tab) && !app.overlay.is_open(),
    };
    draw_scrolled(frame, &mut app.buffers[tab], inner, look);
    let added = match tab {
        Tab::Prompt => added::draw(frame, app, inner),
        _ => AddedView::Whole,
    };
    if let Some(bottom_border) = area.inner(Margin::new(1, 0)).rows().next_back() {
        draw_captions(frame, app, tab, added, bottom_border);
    }
}

fn draw_captions(frame: &mut Frame<'_>, app: &App, tab: Tab, added: AddedView, row: Rect) {
    if tab == Tab::Input {
        let length = counted!(app.buffers[tab].text().chars().count(), "character");
        frame.render_widget(span(&format!(" {} ", shown(length)), theme::DIM), row);
    }
    if let Some(caption) = caption(app, tab, added) {
        let style = theme::WARNING.remove_modifier(Modifier::DIM);
        let caption = Line::from(span(&format!(" {caption} "), style));
        frame.render_widget(caption.right_aligned(), row);
    }
}

/// A few words on the bottom border about what the tab is showing.
fn caption(app: &App, tab: Tab, added: AddedView) -> Option<String> {
    let runs = &app.runs;
    let caption = match tab {
        _ if app.focus.edits(tab) => marked!("editing"),
        Tab::Prompt => return prompt_caption(app, added),
        Tab::Errors if app.focus.is_in_front(Tab::Scratch) => marked!("of the scratch copy"),
        Tab::Errors if runs.is_rechecked() => marked!("rechecked"),
        Tab::Feedback if runs.holds_feedback() => match runs.plan()?.edited {
            Some(_) => marked!("edited, not sent yet"),
            None => marked!("not sent yet"),
        },
        Tab::Feedback if runs.attempt()?.feedback_before_edit.is_some() => marked!("edited by you"),
        Tab::Sent if runs.attempt().is_none() => marked!("not sent yet"),
        _ => return None,
    };
    Some(translated(caption).into())
}

/// What the model gets besides the prompt, where the pane does not show it.
fn prompt_caption(app: &App, added: AddedView) -> Option<String> {
    let shown = app.workspace.unsent()?.run.examples.len();
    let examples = counted!(shown, "example");
    match (shown, added) {
        (0, AddedView::Whole) => None,
        (0, AddedView::Start) => Some(tr!("v shows the rest")),
        (0, AddedView::Hidden) => Some(tr!("reask adds text; v shows it")),
        (_, AddedView::Hidden) => Some(tr!("adds text, {examples}; v shows", examples)),
        (_, _) => Some(tr!("after {examples}; v shows them", examples)),
    }
}
