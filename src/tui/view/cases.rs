//! The cases screen: a grid of results, the bars, the top paths, and the list.

use super::{READING, draw_scrolled, focused_border, resting_border, span};
use crate::score::tally::Tally;
use crate::score::{self, Effort};
use crate::task::Case;
use crate::tui::action::CaseFilter;
use crate::tui::app::App;
use crate::tui::parts::{CaseBoard, CaseSign, Target};
use crate::tui::theme;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Modifier;
use ratatui::text::Line;
use ratatui::widgets::{Block, Paragraph};

const GRID_ROWS: usize = 3;
const SUMMARY_HEIGHT: u16 = 7;
const BARS_WIDTH: u16 = 47;
const PATHS_SHOWN: usize = 5;

pub fn draw(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    let board = &app.cases;
    let cases = app.workspace.cases();
    let grid = grid(board, cases, area.width);
    let has_room_for_summary = area.height > 2 * SUMMARY_HEIGHT;
    let [top, summary, list] = Layout::vertical([
        Constraint::Length(grid.len() as u16 + 2),
        Constraint::Length(if has_room_for_summary {
            SUMMARY_HEIGHT
        } else {
            0
        }),
        Constraint::Fill(1),
    ])
    .areas(area);
    let [left, right] =
        Layout::horizontal([Constraint::Length(BARS_WIDTH), Constraint::Fill(1)]).areas(summary);

    draw_panel(frame, &progress(board, cases), grid, top);
    let tally = board.tally();
    let mut title = match tally.f1() {
        Some(f1) => format!("Results, F1 {f1:.2}"),
        None => "Results".into(),
    };
    if board.before().is_some() {
        title += ", against before the last edit";
    }
    draw_panel(frame, &title, bars(board), left);
    if tally.all_fields.faults() > 0 {
        draw_panel(frame, "Wrong, invented, missed", top_fields(tally), right);
    } else {
        draw_panel(frame, "Top error paths", top_paths(tally), right);
    }
    draw_list(frame, app, list);
}

fn titled(border: Block<'static>, title: &str) -> Block<'static> {
    let style = theme::STRONG.remove_modifier(Modifier::DIM);
    border.title(span(&format!(" {title} "), style))
}

fn draw_panel(frame: &mut Frame<'_>, title: &str, lines: Vec<Line<'_>>, area: Rect) {
    let border = titled(resting_border(), title);
    frame.render_widget(Paragraph::new(lines).block(border), area);
}

fn grid(board: &CaseBoard, cases: &[Case], width: u16) -> Vec<Line<'static>> {
    let per_row = usize::from(width.saturating_sub(3) / 2).max(1);
    // A grid too large for its rows follows the results as they come.
    let rows_done = board.tally().rows.len().div_ceil(per_row);
    let cell = |case| {
        let symbol = format!(" {}", board.sign_of(case).symbol());
        span(&symbol, theme::of_mark(&symbol))
    };
    cases
        .chunks(per_row)
        .skip(rows_done.saturating_sub(GRID_ROWS))
        .take(GRID_ROWS)
        .map(|row| row.iter().map(cell).collect())
        .collect()
}

fn progress(board: &CaseBoard, cases: &[Case]) -> String {
    let done = cases
        .iter()
        .filter(|case| board.sign_of(case) != CaseSign::NotRun)
        .count();
    let mut text = format!("{done} of {} run", cases.len());
    if board.is_running() {
        text += ", running…";
    } else if let Some(test) = board.test() {
        text += &format!(" · {test}");
    }
    text
}

fn bars(board: &CaseBoard) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let tally = board.tally();
    for effort in Effort::ALL {
        let label = match effort {
            Effort::FirstTry => "✓ first try",
            Effort::AfterCleanup => "~ after cleanup",
            Effort::AfterRepair => "↻ after repair",
            Effort::Failed => "✗ failed",
        };
        let was = board.before().map(|before| before.with_effort(effort));
        lines.push(bar(label, tally.with_effort(effort), tally.rows.len(), was));
    }
    let (right, labelled) = tally.right();
    let was = board.before().map(|before| before.right().0);
    lines.push(bar("  right (⚠ not)", right, labelled, was));
    lines
}

fn bar(label: &str, count: usize, total: usize, was: Option<usize>) -> Line<'static> {
    let bar = score::bar(score::share(count, total), 12);
    let mut text = format!(" {label:<16}{bar} {count}/{total}");
    if let Some(was) = was {
        text += &format!("  was {was}");
    }
    Line::from(span(&text, theme::of_mark(label)))
}

fn top_paths(tally: &Tally) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (path, count) in score::top(&tally.paths, PATHS_SHOWN) {
        let text = format!("{count:>4} {}", score::readable(&path));
        lines.push(Line::from(span(&text, theme::PLAIN)));
    }
    lines
}

/// The worst fields, and then the top error paths as far as there is room.
fn top_fields(tally: &Tally) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (path, field) in tally.worst_fields().into_iter().take(PATHS_SHOWN) {
        if field.faults() > 0 {
            let counts = format!("{:>3}{:>4}{:>4}", field.wrong, field.invented, field.missed);
            let text = format!("{counts} {}", score::readable(path));
            lines.push(Line::from(span(&text, theme::PLAIN)));
        }
    }
    if !tally.paths.is_empty() {
        lines.truncate(PATHS_SHOWN - 2);
        lines.push(Line::from(span(" Top error paths", theme::STRONG)));
        lines.extend(top_paths(tally));
    }
    lines
}

fn draw_list(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    let title = match app.cases.filter() {
        CaseFilter::All => "Cases".into(),
        CaseFilter::Failures => "Cases that failed or are wrong".into(),
        CaseFilter::Path(path) => format!("Cases with an error at {}", score::readable(path)),
    };
    let border = titled(focused_border(), &title);
    let inner = border.inner(area);
    frame.render_widget(border, area);
    draw_scrolled(frame, app.cases.list_mut().buffer_mut(), inner, READING);
    app.mouse.add_target(inner, Target::CaseList);
}
