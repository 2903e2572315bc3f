//! The five panes, side by side or one at a time.

use super::{draw_lines, draw_scrolled, frame_block, span, wrap};
use crate::text::line_column;
use crate::text::width;
use crate::tui::app::{App, Target};
use crate::tui::tabs::{Pane, Tab};
use crate::tui::theme;
use crate::tui::widget::text_view::Look;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

/// Below this, panes would be too small to read.
const SMALLEST_SPLIT: (u16, u16) = (72, 13);

pub fn draw(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    if app.is_zoomed || area.width < SMALLEST_SPLIT.0 || area.height < SMALLEST_SPLIT.1 {
        return pane(frame, app, app.focus, area);
    }
    let [left, right] = Layout::horizontal([
        Constraint::Length((area.width * 2 / 5).max(37)),
        Constraint::Fill(1),
    ])
    .areas(area);
    let [request, contract] =
        Layout::vertical([Constraint::Fill(1), Constraint::Fill(1)]).areas(left);
    // The two lower panes take what their text needs, up to a share, and the reply has the rest.
    let needed = |tab: Tab, most: u16| {
        (wrap(
            app.buffers[tab].text(),
            right.width.saturating_sub(6),
            most.into(),
        )
        .len() as u16
            + 2)
        .clamp(4, most.max(4))
    };
    let feedback_share = if app.focus == Pane::Feedback { 2 } else { 3 };
    let lower = [
        Constraint::Length(needed(Tab::Errors, area.height * 3 / 10)),
        Constraint::Length(needed(Tab::Feedback, area.height / feedback_share)),
    ];
    let [output, errors, feedback] =
        Layout::vertical([Constraint::Fill(1), lower[0], lower[1]]).areas(right);
    for (which, area) in Pane::ALL
        .into_iter()
        .zip([request, contract, output, errors, feedback])
    {
        pane(frame, app, which, area);
    }
}

fn pane(frame: &mut Frame<'_>, app: &mut App, pane: Pane, area: Rect) {
    let (tab, is_focused) = (app.front[pane as usize], app.focus == pane);
    let is_editing = is_focused && app.is_editing;
    let mut block = frame_block(is_focused);
    if let Some(state) = state(app, tab, is_editing) {
        block = block.title_bottom(
            Line::from(span(
                &format!(" {state} "),
                theme::WARNING.remove_modifier(ratatui::style::Modifier::DIM),
            ))
            .right_aligned(),
        );
    }
    let mut inner = block.inner(area);
    frame.render_widget(block, area);
    app.targets.push((area, Target::Pane(pane)));
    tabs(
        frame,
        app,
        pane,
        Rect {
            x: inner.x,
            width: inner.width,
            height: area.height.min(1),
            ..area
        },
    );
    inner.height -= problem(frame, app, tab, inner);
    let is_waiting = tab == Tab::Raw && app.runs.is_live();
    let buffer = &mut app.buffers[tab];
    if buffer.text().is_empty() && !is_waiting {
        let hint = Rect {
            x: inner.x + 1,
            width: inner.width.saturating_sub(1),
            ..inner
        }
        .intersection(inner);
        draw_lines(
            frame,
            &wrap(tab.when_empty(), hint.width, 8),
            theme::DIM,
            hint,
        );
    }
    let has_numbers = matches!(
        tab,
        Tab::Schema | Tab::Rules | Tab::Settings | Tab::Raw | Tab::Scratch
    ) && !buffer.text().is_empty();
    draw_scrolled(
        frame,
        buffer,
        inner,
        Look {
            has_numbers,
            has_signs: true,
            has_cursor: is_editing && app.dialog.is_none() && app.help.is_none(),
        },
    );
}

/// A few words on the bottom border about what the tab is showing.
fn state(app: &App, tab: Tab, is_editing: bool) -> Option<&'static str> {
    let attempt = app.runs.attempt();
    Some(match tab {
        _ if is_editing => "editing",
        Tab::Errors if app.shows_scratch() => "of the scratch copy",
        Tab::Errors if app.runs.rechecked.is_some() => "rechecked",
        Tab::Feedback if app.runs.holds_feedback() => {
            if app.runs.plan()?.edited.is_some() {
                "edited, not sent yet"
            } else {
                "not sent yet"
            }
        }
        Tab::Feedback if attempt?.feedback_before_edit.is_some() => "edited by you",
        Tab::Sent if attempt.is_none() => "not sent yet",
        _ => return None,
    })
}

fn tabs(frame: &mut Frame<'_>, app: &mut App, pane: Pane, area: Rect) {
    let front = app.front[pane as usize];
    let title = |tab: Tab| {
        let is_broken = app
            .workspace
            .problems
            .iter()
            .any(|problem| problem.tab == tab && problem.is_fatal);
        format!(
            "{}{}",
            tab.title(),
            if is_broken {
                "✗"
            } else if app.is_unsaved(tab) {
                "*"
            } else {
                ""
            }
        )
    };
    let mut tabs: Vec<(Tab, String)> = app
        .tabs(pane)
        .into_iter()
        .map(|tab| (tab, title(tab)))
        .collect();
    let needed = |tabs: &[(Tab, String)], gap: usize| {
        tabs.iter()
            .map(|(_, title)| width(title) + gap)
            .sum::<usize>()
            + usize::from(gap == 1)
    };
    let is_roomy = needed(&tabs, 3) <= usize::from(area.width) + 1;
    while !is_roomy && tabs.len() > 1 && needed(&tabs, 1) > usize::from(area.width) {
        tabs.remove(if tabs[0].0 == front {
            tabs.len() - 1
        } else {
            0
        });
    }
    let (mut x, is_alone) = (area.x, tabs.len() == 1);
    for (position, (tab, title)) in tabs.into_iter().enumerate() {
        let text = match (tab == front && !is_alone, is_roomy) {
            (true, true) => format!("[{title}]"),
            (false, true) => format!(" {title} "),
            (true, false) => format!("[{title}]"),
            _ => title,
        };
        let separator = if position > 0 { "│" } else { "" };
        let style = if tab != front {
            theme::DIM
        } else if app.focus == pane {
            theme::ACCENT
        } else {
            theme::STRONG
        };
        let cell =
            Rect::new(x, area.y, (width(separator) + width(&text)) as u16, 1).intersection(area);
        frame
            .buffer_mut()
            .set_style(cell, ratatui::style::Style::reset());
        frame.render_widget(
            Line::from(vec![span(separator, theme::DIM), span(&text, style)]),
            cell,
        );
        app.targets.push((cell, Target::Tab(tab)));
        x += cell.width;
    }
}

/// Writes the tab's mistake or lint nearest the cursor at the foot of `area`. Returns the rows used.
fn problem(frame: &mut Frame<'_>, app: &App, tab: Tab, area: Rect) -> u16 {
    let problems: Vec<_> = app
        .workspace
        .problems
        .iter()
        .filter(|problem| problem.tab == tab)
        .collect();
    let buffer = &app.buffers[tab];
    let Some(nearest) = problems.iter().min_by_key(|problem| {
        (
            !problem.is_fatal,
            problem.span.map(|span| span.start.abs_diff(buffer.cursor)),
        )
    }) else {
        return 0;
    };
    let (mark, style) = if nearest.is_fatal {
        ("✗", theme::BAD)
    } else {
        ("⚠", theme::WARNING)
    };
    let line = nearest
        .span
        .map(|span| format!("line {}: ", line_column(buffer.text(), span.start).0))
        .unwrap_or_default();
    let others = if problems.len() > 1 {
        format!(" (+{})", problems.len() - 1)
    } else {
        String::new()
    };
    let lines = wrap(
        &format!("{mark} {line}{}{others}", nearest.message),
        area.width,
        usize::from(area.height * 3 / 5).max(1),
    );
    let height = (lines.len() as u16).min(area.height);
    draw_lines(
        frame,
        &lines,
        style,
        Rect {
            y: area.bottom() - height,
            height,
            ..area
        },
    );
    height
}
