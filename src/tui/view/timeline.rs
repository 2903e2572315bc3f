//! The attempts of each branch, the stages of the selected one, and the gallery's two lines.

use super::span;
use crate::issue::Stage;
use crate::repair::{Attempt, Finish};
use crate::text::width;
use crate::text::{count, duration};
use crate::tui::app::runs::branch_name;
use crate::tui::app::{App, Target};
use crate::tui::theme;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

const BRANCHES_SHOWN: usize = 3;
const ARROW: &str = " ─▶ ";

pub type Row = Vec<(Span<'static>, Option<Target>)>;

fn plain(text: &str, style: Style) -> (Span<'static>, Option<Target>) {
    (span(text, style), None)
}

fn row_width(row: &Row) -> usize {
    row.iter().map(|(span, _)| width(&span.content)).sum()
}

pub fn lines(app: &App, screen: Rect) -> Vec<Row> {
    let (runs, columns) = (&app.runs, usize::from(screen.width));
    let shown = if screen.height > 16 {
        BRANCHES_SHOWN
    } else {
        1
    };
    let first = (runs.branch + 1).saturating_sub(shown);
    let mut rows: Vec<Row> = (first..runs.branch_count().min(first + shown))
        .map(|branch| attempts(app, branch, columns))
        .collect();
    let Some(selected) = rows.get_mut(runs.branch - first) else {
        return vec![vec![plain(" No run yet.", theme::DIM)]];
    };
    let stages = app.subject().map(stages).unwrap_or_default();
    match columns.checked_sub(row_width(selected) + row_width(&stages) + 1) {
        Some(gap) if gap >= 2 => selected.extend(
            [plain(&" ".repeat(gap), theme::PLAIN)]
                .into_iter()
                .chain(stages),
        ),
        _ if screen.height > 12 => rows.push(stages),
        _ => {}
    }
    if let Some([failure, remedy]) = app.explanation().filter(|_| screen.height > 16) {
        rows.extend([
            vec![plain(&format!(" {failure}"), theme::STRONG)],
            vec![plain(&format!(" {remedy}"), theme::PLAIN)],
        ]);
    }
    rows
}

fn attempts(app: &App, number: usize, columns: usize) -> Row {
    let (runs, branch) = (&app.runs, &app.runs.branches()[number]);
    let (run, total) = (&branch.state.run, runs.calls(number).count());
    let chip = |index: usize| {
        let attempt = runs.shown(number, index)?;
        let verdict = match attempt.finish {
            Finish::Unfinished if runs.flight_on(number).is_some() => "… running".into(),
            Finish::Unfinished => format!("✗ {}", run.outcome),
            _ => attempt.verdict(),
        };
        let notes = [
            (!attempt.damage.is_empty(), " ⚠ damage"),
            (!attempt.retries.is_empty(), " (waited)"),
            (attempt.feedback_before_edit.is_some(), " ✎"),
        ];
        let text = format!(
            "{} {verdict}{}",
            index + 1,
            notes
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, note)| *note)
                .collect::<String>()
        );
        let is_selected = (number, index) == (runs.branch, runs.index);
        let style = if is_selected {
            theme::of_mark(&verdict).patch(theme::STRONG)
        } else {
            theme::of_mark(&verdict)
        };
        Some((
            span(
                &if is_selected {
                    format!("[{text}]")
                } else {
                    text
                },
                style,
            ),
            Some(Target::Attempt {
                branch: number,
                index,
            }),
        ))
    };
    let lead = if runs.branch_count() > 1 {
        format!(
            " {}{} ",
            if number == runs.branch { "▶" } else { " " },
            branch_name(number)
        )
    } else {
        " ".into()
    };
    let is_rechecked = number == runs.branch && runs.rechecked.is_some();
    let tail = [
        (branch.held.is_some(), format!("{ARROW}paused")),
        (is_rechecked, "  (rechecked)".into()),
        (
            !run.origin.is_live() && number == 0,
            format!("  ({})", label(&run.origin.to_string())),
        ),
    ];
    let tail: String = tail
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, text)| text)
        .collect();
    // Early attempts give way until the selected one fits.
    let focus = if number == runs.branch {
        runs.index
    } else {
        total.saturating_sub(1)
    };
    let reach = |from: usize| {
        (from..=focus)
            .filter_map(chip)
            .map(|(span, _)| width(&span.content) + 4)
            .sum::<usize>()
            + lead.len()
    };
    let from = (0..focus)
        .find(|from| reach(*from) <= columns)
        .unwrap_or(focus);
    let mut row = vec![
        plain(&lead, theme::STRONG),
        plain(if from > 0 { "… " } else { "" }, theme::DIM),
    ];
    for index in from..total {
        row.extend(
            (index > from)
                .then(|| plain(ARROW, theme::DIM))
                .into_iter()
                .chain(chip(index)),
        );
    }
    row.push(plain(&tail, theme::WARNING));
    row
}

/// A stored run says that it is one in the first word.
fn label(label: &str) -> String {
    match label.strip_prefix("recorded from ") {
        Some(model) => format!("recording of {model}"),
        None if label == "scripted" => "scripted recording".into(),
        None => label.into(),
    }
}

fn stages(attempt: &Attempt) -> Row {
    let mut row = Vec::new();
    if attempt.finish == Finish::Complete {
        row.push(plain(
            &format!(" cleanup {}", count(attempt.cleanups.len(), "edit")),
            theme::PLAIN,
        ));
        for (stage, name) in [
            (Stage::Syntax, "syntax"),
            (Stage::Schema, "schema"),
            (Stage::Rule, "rules"),
        ] {
            let mark = match attempt.failed_stage() {
                Some(failed) if failed == stage => "✗",
                Some(failed) if failed < stage => "–",
                _ => "✓",
            };
            row.extend([
                plain(&format!(" › {name} "), theme::PLAIN),
                plain(mark, theme::of_mark(mark)),
            ]);
        }
    }
    let facts = [
        (attempt.tokens() > 0).then(|| count(attempt.tokens(), "token")),
        (attempt.ms > 0).then(|| duration(attempt.ms)),
    ];
    for fact in facts.into_iter().flatten() {
        row.push(plain(
            &format!(" {}{fact}", if row.is_empty() { "" } else { "· " }),
            theme::DIM,
        ));
    }
    row
}

pub fn draw(frame: &mut Frame<'_>, app: &mut App, rows: Vec<Row>, area: Rect) {
    for (row, line) in rows.into_iter().zip(area.rows()) {
        let mut x = line.x;
        for (span, target) in row {
            let cell = Rect::new(x, line.y, width(&span.content) as u16, 1).intersection(line);
            x = x.saturating_add(cell.width);
            frame.render_widget(span, cell);
            app.targets.extend(target.map(|target| (cell, target)));
        }
    }
}
