//! A tab's mistakes and lints, at the foot of its pane.

use super::{span, wrap};
use crate::text::width;
use crate::tui::app::App;
use crate::tui::parts::{Problem, ProblemKind};
use crate::tui::tabs::Tab;
use crate::tui::theme;
use crate::wording::{marked, translated};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;

/// For a lint in a pane that the user is not in.
const ROWS_AT_REST: usize = 2;

/// Returns the rows used.
pub fn draw(frame: &mut Frame<'_>, app: &App, tab: Tab, area: Rect) -> u16 {
    let problems = worst_first(app, tab);
    let Some(worst) = problems.first() else {
        return 0;
    };
    let is_focused = app.focus.pane() == tab.pane();
    let mut room = usize::from(area.height * 3 / 5).max(1);
    if !is_focused && !worst.is_fatal() {
        room = room.min(ROWS_AT_REST);
    }
    let lists_all = is_focused && !app.focus.is_editing();

    let mut rows: Vec<(String, Style)> = Vec::new();
    let mut begun = 0;
    for problem in &problems {
        if rows.len() >= room || (begun > 0 && !lists_all) {
            break;
        }
        let (mark, style) = look_of(problem);
        let text = format!("{mark} {}", problem.describe(&app.buffers));
        for row in wrap(&text, area.width, room + 1) {
            rows.push((row, style));
        }
        begun += 1;
    }
    let is_cut = rows.len() > room;
    rows.truncate(room);
    let note = note_of_rest(app, problems.len() - begun, is_cut, lists_all);
    if let Some((last, _)) = rows.last_mut() {
        *last = ending_in(last, &note, is_cut, area.width);
    }

    let height = (rows.len() as u16).min(area.height);
    let foot = Rect::new(area.x, area.bottom() - height, area.width, height);
    for ((text, style), row) in rows.iter().zip(foot.rows()) {
        frame.render_widget(span(text, *style), row);
    }
    height
}

fn worst_first(app: &App, tab: Tab) -> Vec<&Problem> {
    let cursor = app.buffers[tab].cursor;
    let mut problems: Vec<&Problem> = app.workspace.problems_in(tab).collect();
    problems.sort_by_key(|problem| {
        let distance = problem.span.map(|span| span.start.abs_diff(cursor));
        // While the user types, any lint can be read by moving to it.
        let kind = match problem.kind {
            ProblemKind::Unchecked if app.focus.edits(tab) => ProblemKind::Advice,
            kind => kind,
        };
        (kind, distance)
    });
    problems
}

fn look_of(problem: &Problem) -> (char, Style) {
    if problem.is_fatal() {
        ('✗', theme::BAD)
    } else {
        ('⚠', theme::WARNING)
    }
}

/// How many problems are out of view and, where the user is looking for them, how to see them.
fn note_of_rest(app: &App, hidden: usize, is_cut: bool, lists_all: bool) -> String {
    let mut parts = Vec::new();
    if hidden > 0 {
        parts.push(format!("+{hidden}"));
    }
    if lists_all && (hidden > 0 || is_cut) {
        let way = if app.focus.is_zoomed() {
            marked!("`reask lint` lists all")
        } else {
            marked!("z zooms")
        };
        parts.push(translated(way).into());
    }
    if parts.is_empty() {
        return String::new();
    }
    format!(" ({})", parts.join("; "))
}

/// The row gives way to the note.
fn ending_in(row: &str, note: &str, is_cut: bool, columns: u16) -> String {
    let room = usize::from(columns).saturating_sub(width(note));
    let mut kept = row.trim_end().to_owned();
    if is_cut || width(&kept) > room {
        while !kept.is_empty() && width(&kept) >= room {
            kept.pop();
        }
        kept.push('…');
    }
    kept + note
}
