//! The five panes, side by side or one at a time.

use super::{
    attachments, draw_lines, draw_scrolled, focused_border, resting_border, span, tab_bar, wrap,
};
use crate::text::count;
use crate::tui::app::App;
use crate::tui::parts::{Problem, ProblemKind, Target};
use crate::tui::tabs::{Pane, Tab};
use crate::tui::theme;
use crate::tui::widget::text_view::Look;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect, Size};
use ratatui::style::Modifier;
use ratatui::text::Line;

/// Below this, panes would be too small to read.
const SMALLEST_SPLIT: Size = Size::new(72, 13);
const NARROWEST_LEFT: u16 = 37;
const LOWEST_PANE: u16 = 4;
/// The borders, the signs and the indent of a wrapped row.
const COLUMNS_BESIDE_TEXT: u16 = 6;
const NUMBER_COLUMNS: u16 = 3;

pub fn draw(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    let is_small = area.width < SMALLEST_SPLIT.width || area.height < SMALLEST_SPLIT.height;
    if is_small || app.focus.is_zoomed() {
        return draw_pane(frame, app, app.focus.pane(), area);
    }
    let left_width = (area.width * 2 / 5).max(NARROWEST_LEFT);
    let [left, right] =
        Layout::horizontal([Constraint::Length(left_width), Constraint::Fill(1)]).areas(area);
    let [request, contract] = Layout::vertical([Constraint::Fill(1); 2]).areas(left);

    // The two lower panes take what their text needs, up to a share, and the reply has the rest.
    let feedback_share = if app.focus.pane() == Pane::Feedback {
        area.height / 2
    } else {
        area.height / 3
    };
    let feedback_height = height_for(app, Tab::Feedback, right.width, feedback_share);
    // The errors also get the rows that a short reply would leave blank.
    let spare = area
        .height
        .saturating_sub(feedback_height + output_height(app, right));
    let errors_share = spare.max(area.height * 3 / 10);
    let [output, errors, feedback] = Layout::vertical([
        Constraint::Fill(1),
        Constraint::Length(height_for(app, Tab::Errors, right.width, errors_share)),
        Constraint::Length(feedback_height),
    ])
    .areas(right);

    draw_pane(frame, app, Pane::Request, request);
    draw_pane(frame, app, Pane::Contract, contract);
    draw_pane(frame, app, Pane::Output, output);
    draw_pane(frame, app, Pane::Errors, errors);
    draw_pane(frame, app, Pane::Feedback, feedback);
}

/// The rows that the output pane has a use for.
fn output_height(app: &App, area: Rect) -> u16 {
    let tab = app.focus.front(Pane::Output);
    if app.is_editable(tab) {
        return area.height;
    }
    let width = area.width.saturating_sub(NUMBER_COLUMNS);
    // The carets under the selected error take a row.
    height_for(app, tab, width, area.height) + 1
}

fn height_for(app: &App, tab: Tab, width: u16, most: u16) -> u16 {
    let text_width = width.saturating_sub(COLUMNS_BESIDE_TEXT);
    let rows = wrap(app.buffers[tab].text(), text_width, most.into()).len() as u16;
    (rows + 2).min(most).max(LOWEST_PANE)
}

fn draw_pane(frame: &mut Frame<'_>, app: &mut App, pane: Pane, area: Rect) {
    let tab = app.focus.front(pane);
    let mut border = if app.focus.pane() == pane {
        focused_border()
    } else {
        resting_border()
    };
    if let Some(caption) = caption(app, tab) {
        let style = theme::WARNING.remove_modifier(Modifier::DIM);
        let caption = Line::from(span(&format!(" {caption} "), style));
        border = border.title_bottom(caption.right_aligned());
    }
    let mut inner = border.inner(area);
    frame.render_widget(border, area);
    app.mouse.add_target(area, Target::Pane(pane));
    let top_border = Rect::new(inner.x, area.y, inner.width, area.height.min(1));
    tab_bar::draw(frame, app, pane, top_border);
    inner.height -= draw_problem(frame, app, tab, inner);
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
        let lines = wrap(tab.when_empty(), hint.width, 8);
        draw_lines(frame, &lines, theme::DIM, hint);
    }
    let look = Look {
        has_numbers: tab.has_line_numbers() && !is_empty,
        has_signs: true,
        has_cursor: app.focus.edits(tab) && !app.overlay.is_open(),
    };
    draw_scrolled(frame, &mut app.buffers[tab], inner, look);
}

/// A few words on the bottom border about what the tab is showing.
fn caption(app: &App, tab: Tab) -> Option<String> {
    let runs = &app.runs;
    let caption = match tab {
        _ if app.focus.edits(tab) => "editing",
        Tab::Prompt => return examples_caption(app),
        Tab::Errors if app.focus.is_in_front(Tab::Scratch) => "of the scratch copy",
        Tab::Errors if runs.is_rechecked() => "rechecked",
        Tab::Feedback if runs.holds_feedback() => match runs.plan()?.edited {
            Some(_) => "edited, not sent yet",
            None => "not sent yet",
        },
        Tab::Feedback if runs.attempt()?.feedback_before_edit.is_some() => "edited by you",
        Tab::Sent if runs.attempt().is_none() => "not sent yet",
        _ => return None,
    };
    Some(caption.into())
}

fn examples_caption(app: &App) -> Option<String> {
    match app.workspace.unsent()?.run.examples.len() {
        0 => None,
        shown => Some(format!("after {}; v shows them", count(shown, "example"))),
    }
}

/// Writes the tab's worst problem at the foot of `area`, and returns the rows used.
fn draw_problem(frame: &mut Frame<'_>, app: &App, tab: Tab, area: Rect) -> u16 {
    let buffer = &app.buffers[tab];
    let problems: Vec<&Problem> = app.workspace.problems_in(tab).collect();
    let nearest = problems.iter().min_by_key(|problem| {
        let distance = problem.span.map(|span| span.start.abs_diff(buffer.cursor));
        // While the user types, any lint can be read by moving to it.
        let kind = match problem.kind {
            ProblemKind::Unchecked if app.focus.edits(tab) => ProblemKind::Advice,
            kind => kind,
        };
        (kind, distance)
    });
    let Some(problem) = nearest else {
        return 0;
    };
    let (mark, style) = if problem.is_fatal() {
        ('✗', theme::BAD)
    } else {
        ('⚠', theme::WARNING)
    };
    let mut text = format!("{mark} {}", problem.describe(&app.buffers));
    if problems.len() > 1 {
        text += &format!(" (+{})", problems.len() - 1);
    }

    let lines = wrap(&text, area.width, usize::from(area.height * 3 / 5).max(1));
    let height = (lines.len() as u16).min(area.height);
    let foot = Rect::new(area.x, area.bottom() - height, area.width, height);
    draw_lines(frame, &lines, style, foot);
    height
}
