//! The top of the cases screen: which batch this is, how it did, and how it compares.

use super::{resting_border, span, titled};
use crate::score::{self, Effort};
use crate::tui::app::App;
use crate::tui::content::{batch_words, case_rows};
use crate::tui::parts::CaseBoard;
use crate::tui::theme;
use crate::wording::{marked, shown, tr, translated};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

/// From this height on, there is room for the grid and the charts.
const TALL: u16 = 30;
const GRID_ROWS: usize = 2;
const CHARTS_HEIGHT: u16 = 7;
const BARS_WIDTH: u16 = 44;
const PATHS_SHOWN: usize = 5;
const PATHS_IN_A_LINE: usize = 3;

/// Returns the rest of `area`.
pub fn draw(frame: &mut Frame<'_>, app: &App, area: Rect) -> Rect {
    let board = &app.cases;
    let has_results = board.totals().cases > 0;
    let has_charts = area.height >= TALL && has_results;
    let mut lines = vec![heading(board)];
    if app.workspace.job().is_none() {
        let warning = tr!("✗ The task as edited has a mistake, which F5 shows.");
        lines.push(line(&warning, theme::BAD));
    }
    if has_results {
        lines.extend(facts(board));
    }
    if has_charts {
        lines.extend(grid(board, area.width));
    } else {
        lines.extend(hotspots_in_a_line(board));
    }
    lines.truncate(usize::from(area.height / 2).max(1));
    let [top, charts, rest] = Layout::vertical([
        Constraint::Length(lines.len() as u16),
        Constraint::Length(if has_charts { CHARTS_HEIGHT } else { 0 }),
        Constraint::Fill(1),
    ])
    .areas(area);
    frame.render_widget(Paragraph::new(lines), top);

    let widths = [
        Constraint::Length(BARS_WIDTH),
        Constraint::Fill(1),
        Constraint::Fill(1),
    ];
    let [left, middle, right] = Layout::horizontal(widths).areas(charts);
    draw_panel(frame, marked!("Results"), bars(board), left);
    draw_panel(
        frame,
        marked!("Wrong, invented, missed"),
        top_fields(board),
        middle,
    );
    draw_panel(frame, marked!("Top error paths"), top_paths(board), right);
    rest
}

fn line(text: &str, style: Style) -> Line<'static> {
    Line::from(span(&format!(" {text}"), style))
}

fn heading(board: &CaseBoard) -> Line<'static> {
    let progress = tr!(
        "{done} of {total} run",
        done = board.totals().cases,
        total = board.cases().len()
    );
    let Some(batch) = board.shown() else {
        return line(
            &tr!("{progress}. F5 runs the cases that are listed.", progress),
            theme::STRONG,
        );
    };
    let mut heading = line(&format!("{} · {progress} ", batch.note.name), theme::STRONG);
    if board.is_running() {
        heading.push_span(span(&tr!("· running… "), theme::ACCENT));
    } else if !batch.is_read() {
        heading.push_span(span(&tr!("· reading… "), theme::ACCENT));
    } else if board.is_out_of_date(batch) {
        heading.push_span(span(&tr!("· ⚠ out of date "), theme::WARNING));
    }
    heading.push_span(span(&format!("· {}", batch.note.settings), theme::PLAIN));
    heading
}

fn facts(board: &CaseBoard) -> Vec<Line<'static>> {
    let totals = board.totals();
    let mut lines = vec![line(&batch_words::results(totals), theme::PLAIN)];
    let (Some(duel), Some(opponent)) = (board.duel(), batch_words::opponent(board)) else {
        lines.push(line(&batch_words::spending(totals), theme::PLAIN));
        return lines;
    };
    lines.push(line(&opponent, theme::STRONG));
    if duel.now.cases > 0 {
        let style = match duel.test.fixed.cmp(&duel.test.broken) {
            std::cmp::Ordering::Greater => theme::GOOD,
            std::cmp::Ordering::Less => theme::BAD,
            std::cmp::Ordering::Equal => theme::PLAIN,
        };
        lines.push(line(&shown(duel.test), style));
        lines.push(line(&batch_words::movement(duel), theme::PLAIN));
    }
    if !duel.newly_wrong.is_empty() {
        let fields = first_paths(duel.newly_wrong.iter().map(|(path, count)| (path, *count)));
        lines.push(line(&tr!("Newly wrong: {fields}", fields), theme::BAD));
    }
    lines
}

/// `city 5, state 2`.
fn first_paths<'p>(counts: impl Iterator<Item = (&'p String, usize)>) -> String {
    let entry = |(path, count): (&String, usize)| format!("{} {count}", score::readable(path));
    let entries: Vec<String> = counts.take(PATHS_IN_A_LINE).map(entry).collect();
    entries.join(", ")
}

fn hotspots_in_a_line(board: &CaseBoard) -> Option<Line<'static>> {
    let spots = board.hotspots();
    let wrong_fields = spots.wrong_fields.iter();
    let fields = first_paths(wrong_fields.map(|(path, field)| (path, field.faults())));
    let errors = first_paths(spots.error_paths.iter().map(|(path, count)| (path, *count)));
    let mut parts = Vec::new();
    if !fields.is_empty() {
        parts.push(tr!("Wrong: {fields}", fields));
    }
    if !errors.is_empty() {
        parts.push(tr!("Errors: {errors}", errors));
    }
    parts.first()?;
    Some(line(&parts.join(" · "), theme::WARNING))
}

fn grid(board: &CaseBoard, width: u16) -> Vec<Line<'static>> {
    let per_row = usize::from(width.saturating_sub(1) / 2).max(1);
    // A grid too large for its rows follows the results as they come.
    let rows_done = board.totals().cases.div_ceil(per_row);
    let first = rows_done.saturating_sub(GRID_ROWS) * per_row;
    let cases: Vec<usize> = (first..board.cases().len())
        .take(GRID_ROWS * per_row)
        .collect();
    let cell = |case: &usize| {
        let symbol = format!(" {}", case_rows::symbol(board.result(*case)));
        span(&symbol, theme::of_mark(&symbol))
    };
    let rows = cases.chunks(per_row);
    rows.map(|row| row.iter().map(cell).collect()).collect()
}

fn draw_panel(frame: &mut Frame<'_>, title: &str, lines: Vec<Line<'_>>, area: Rect) {
    let border = titled(resting_border(), translated(title));
    frame.render_widget(Paragraph::new(lines).block(border), area);
}

fn bars(board: &CaseBoard) -> Vec<Line<'static>> {
    let totals = board.totals();
    let mut lines = Vec::new();
    for effort in Effort::ALL {
        let name = batch_words::effort_name(effort);
        lines.push(bar(name, totals.with_effort(effort), totals.cases));
    }
    lines.push(bar(
        marked!("⚠ valid, wrong"),
        totals.wrong,
        totals.labelled,
    ));
    lines
}

fn bar(name: &str, count: usize, total: usize) -> Line<'static> {
    let name = case_rows::padded(translated(name), 16);
    let bar = score::bar(score::share(count, total), 12);
    line(
        &format!("{name}{bar} {count}/{total}"),
        theme::of_mark(&name),
    )
}

fn top_fields(board: &CaseBoard) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (path, field) in board.hotspots().wrong_fields.iter().take(PATHS_SHOWN) {
        let counts = format!("{:>3}{:>4}{:>4}", field.wrong, field.invented, field.missed);
        lines.push(line(
            &format!("{counts} {}", score::readable(path)),
            theme::PLAIN,
        ));
    }
    lines
}

fn top_paths(board: &CaseBoard) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (path, count) in board.hotspots().error_paths.iter().take(PATHS_SHOWN) {
        lines.push(line(
            &format!("{count:>3} {}", score::readable(path)),
            theme::PLAIN,
        ));
    }
    lines
}
