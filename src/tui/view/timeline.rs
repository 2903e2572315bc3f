//! The attempts of each branch, the stages of the selected one, and the gallery's two lines.

use super::{CRAMPED_HEIGHT, span};
use crate::issue::Stage;
use crate::repair::{Attempt, Finish, Origin};
use crate::text::{duration, width};
use crate::tui::app::App;
use crate::tui::parts::{PageKind, Runs, Target, branch_name};
use crate::tui::theme;
use crate::wording::{counted, marked, shown, tr, translated};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

const BRANCHES_SHOWN: usize = 3;
/// A screen must be higher than this for other branches and the gallery's lines.
const MODEST_HEIGHT: u16 = 16;
const ARROW: &str = " ─▶ ";

/// A piece of a row, and what a click on it means.
pub struct Chip {
    span: Span<'static>,
    target: Option<Target>,
}

impl Chip {
    fn plain(text: &str, style: Style) -> Self {
        Self {
            span: span(text, style),
            target: None,
        }
    }

    fn width(&self) -> usize {
        width(&self.span.content)
    }
}

fn row_width(row: &[Chip]) -> usize {
    row.iter().map(Chip::width).sum()
}

pub fn rows(app: &App, screen: Rect) -> Vec<Vec<Chip>> {
    if app.focus.shows_cases() || app.overlay.shows(PageKind::Tap) {
        return Vec::new();
    }
    let runs = &app.runs;
    let columns = usize::from(screen.width);
    let is_high = screen.height > MODEST_HEIGHT;
    let shown = if is_high { BRANCHES_SHOWN } else { 1 };
    let first = (runs.branch_index() + 1).saturating_sub(shown);
    let mut rows: Vec<Vec<Chip>> = (first..runs.branches().len())
        .take(shown)
        .map(|branch| branch_row(app, branch, columns))
        .collect();
    let Some(selected) = rows.get_mut(runs.branch_index() - first) else {
        let words = match app.cases.shown() {
            Some(batch) => tr!(" No run is open. F4 shows {name}.", name = batch.note.name),
            None => tr!(" No run yet."),
        };
        return vec![vec![Chip::plain(&words, theme::DIM)]];
    };

    // The stages go at the right of their branch, or else below.
    let stages = match app.shown_attempt() {
        Some(attempt) => stages(app, attempt),
        None => Vec::new(),
    };
    let gap = columns.saturating_sub(row_width(selected) + row_width(&stages) + 1);
    if gap >= 2 {
        selected.push(Chip::plain(&" ".repeat(gap), theme::PLAIN));
        selected.extend(stages);
    } else if screen.height > CRAMPED_HEIGHT {
        rows.push(stages);
    }
    if is_high && let Some(exhibit) = app.explanation() {
        let line = |text: &str, style| vec![Chip::plain(&format!(" {text}"), style)];
        rows.push(line(&exhibit.failure, theme::STRONG));
        rows.push(line(&exhibit.remedy, theme::PLAIN));
    }
    rows
}

fn branch_row(app: &App, branch: usize, columns: usize) -> Vec<Chip> {
    let runs = &app.runs;
    let is_selected = branch == runs.branch_index();
    let lead = if runs.branches().len() == 1 {
        " ".into()
    } else if is_selected {
        format!(" ▶{} ", branch_name(branch))
    } else {
        format!("  {} ", branch_name(branch))
    };
    let chips: Vec<Chip> = (0..runs.call_count(branch))
        .filter_map(|index| attempt_chip(app, branch, index))
        .collect();
    let must_show = if is_selected {
        runs.attempt_index()
    } else {
        chips.len().saturating_sub(1)
    };
    let first = first_that_fits(&chips, must_show, columns.saturating_sub(width(&lead)));

    let mut row = vec![Chip::plain(&lead, theme::STRONG)];
    if first > 0 {
        row.push(Chip::plain("… ", theme::DIM));
    }
    for (position, chip) in chips.into_iter().skip(first).enumerate() {
        if position > 0 {
            row.push(Chip::plain(ARROW, theme::DIM));
        }
        row.push(chip);
    }
    row.push(Chip::plain(&tail(runs, branch), theme::WARNING));
    if is_selected && !app.shows_own_run() {
        row.push(Chip::plain(&tr!("  (of another input)"), theme::WARNING));
    }
    row
}

/// Early attempts give way until the one that must show fits.
fn first_that_fits(chips: &[Chip], must_show: usize, columns: usize) -> usize {
    for first in 0..must_show {
        let shown = chips.iter().take(must_show + 1).skip(first);
        let needed: usize = shown.map(|chip| chip.width() + width(ARROW)).sum();
        if needed <= columns {
            return first;
        }
    }
    must_show
}

fn attempt_chip(app: &App, branch: usize, index: usize) -> Option<Chip> {
    let runs = &app.runs;
    let attempt = runs.shown(branch, index)?;
    let run = runs.branches()[branch].run();
    let is_last = index + 1 == run.attempts.len();
    let wrong = app.grading.wrong_in(branch);
    let verdict = match attempt.finish {
        Finish::Unfinished if runs.flight_on(branch).is_some() => tr!("… running"),
        Finish::Unfinished => format!("✗ {}", shown(run.outcome)),
        _ if app.awaits_validator(attempt) => tr!("⚠ not validated"),
        _ if is_last && wrong > 0 => tr!("⚠ valid, wrong ×{wrong}", wrong),
        _ => shown(attempt.label()),
    };
    let mut text = format!("{} {verdict}", index + 1);
    if !attempt.warnings.is_empty() {
        text += &tr!(" ⚠ doubtful");
    }
    if !attempt.damage.is_empty() || (is_last && !run.lasting_damage().is_empty()) {
        text += &tr!(" ⚠ damage");
    }
    if !attempt.retries.is_empty() {
        text += &tr!(" (waited)");
    }
    if attempt.feedback_before_edit.is_some() {
        text += " ✎";
    }
    let mut style = theme::of_mark(&verdict);
    if branch == runs.branch_index() && index == runs.attempt_index() {
        text = format!("[{text}]");
        style = style.patch(theme::STRONG);
    }
    Some(Chip {
        span: span(&text, style),
        target: Some(Target::Attempt { branch, index }),
    })
}

/// What follows a branch's attempts.
fn tail(runs: &Runs, index: usize) -> String {
    let branch = &runs.branches()[index];
    let mut tail = String::new();
    if branch.held().is_some() {
        tail += &format!("{ARROW}{}", tr!("paused"));
    }
    if index == runs.branch_index() && runs.is_rechecked() {
        tail += &tr!("  (rechecked)");
    }
    if index == 0 {
        // A stored run says that it is one.
        match &branch.run().origin {
            Origin::Live => {}
            Origin::Recorded(model) => tail += &tr!("  (recording of {model})", model),
            Origin::Scripted => tail += &tr!("  (scripted recording)"),
            other => tail += &format!("  ({})", shown(other)),
        }
    }
    tail
}

fn stages(app: &App, attempt: &Attempt) -> Vec<Chip> {
    let mut row = Vec::new();
    if attempt.finish == Finish::Complete {
        let edits = counted!(attempt.cleanups.len(), "edit");
        row.push(Chip::plain(&tr!(" cleanup {edits}", edits), theme::PLAIN));
        let failed_stage = attempt.failed_stage();
        let mut stages = vec![
            (Stage::Syntax, marked!("syntax")),
            (Stage::Schema, marked!("schema")),
            (Stage::Rule, marked!("rules")),
        ];
        if app.has_validator() || attempt.validator.is_some() {
            stages.push((Stage::Validator, marked!("validator")));
        }
        for (stage, name) in stages {
            let mark = match failed_stage {
                Some(failed) if failed == stage => "✗",
                Some(failed) if failed < stage => "–",
                _ if stage == Stage::Validator && attempt.validator.is_none() => "?",
                _ => "✓",
            };
            row.push(Chip::plain(
                &format!(" › {} ", translated(name)),
                theme::PLAIN,
            ));
            row.push(Chip::plain(mark, theme::of_mark(mark)));
        }
    }
    if attempt.tokens() > 0 {
        push_fact(&mut row, &shown(counted!(attempt.tokens(), "token")));
    }
    if attempt.ms > 0 {
        push_fact(&mut row, &duration(attempt.ms));
    }
    row
}

fn push_fact(row: &mut Vec<Chip>, fact: &str) {
    let separator = if row.is_empty() { " " } else { " · " };
    row.push(Chip::plain(&format!("{separator}{fact}"), theme::DIM));
}

pub fn draw(frame: &mut Frame<'_>, app: &mut App, rows: Vec<Vec<Chip>>, area: Rect) {
    for (row, line) in rows.into_iter().zip(area.rows()) {
        let mut x = line.x;
        for chip in row {
            let cell = Rect::new(x, line.y, chip.width() as u16, 1).intersection(line);
            x = x.saturating_add(cell.width);
            frame.render_widget(chip.span, cell);
            if let Some(target) = chip.target {
                app.mouse.add_target(cell, target);
            }
        }
    }
}
