//! The header, the status line and the footer.

use super::span;
use crate::repair::Outcome;
use crate::text::{count, duration};
use crate::tui::app::{App, Target};
use crate::tui::commands::COMMANDS;
use crate::tui::tabs::Pane;
use crate::tui::theme;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

pub fn header(frame: &mut Frame<'_>, app: &App, area: Rect) {
    let (workspace, settings) = (&app.workspace, &app.workspace.settings);
    let run = app
        .runs
        .branch()
        .map(|branch| &branch.state.run)
        .filter(|_| !app.cases.is_shown);
    let model = if settings.model.is_empty() {
        "no model"
    } else {
        settings
            .model
            .rsplit_once('/')
            .filter(|_| settings.model.starts_with("local:"))
            .map_or(&*settings.model, |(_, name)| name)
    };
    let name = format!(
        " {}{}",
        workspace.file.name,
        if app.has_unsaved_edits() {
            " (unsaved)"
        } else {
            ""
        }
    );
    let left = Line::from(vec![
        span(&name, theme::ACCENT),
        span(
            &format!(
                " · {model} · {} mode · {}",
                settings.mode, settings.strategy
            ),
            theme::PLAIN,
        ),
    ]);
    let case = workspace
        .cases
        .iter()
        .position(|case| case.id == workspace.case.id)
        .filter(|_| !app.cases.is_shown);
    let mut facts: Vec<String> = [
        (app.runs.trials.len() > 1 && run.is_some())
            .then(|| format!("run {}/{}", app.runs.trial + 1, app.runs.trials.len())),
        case.map(|index| format!("case {}/{}", index + 1, workspace.cases.len())),
        run.filter(|run| run.tokens() > 0)
            .map(|run| count(run.tokens(), "token")),
        run.filter(|run| run.ms() > 0).map(|run| duration(run.ms())),
    ]
    .into_iter()
    .flatten()
    .collect();
    while !facts.is_empty()
        && left.width() + facts.join(" · ").chars().count() + 3 > usize::from(area.width)
    {
        facts.pop();
    }
    frame.render_widget(
        Line::from(span(&format!("{} ", facts.join(" · ")), theme::PLAIN)).right_aligned(),
        area,
    );
    frame.render_widget(left, area);
}

pub fn status(app: &App) -> Option<(String, Style)> {
    if let Some(notice) = &app.notice {
        return Some(if notice.is_error {
            (format!("✗ {}", notice.text), theme::BAD)
        } else {
            (notice.text.clone(), theme::STRONG)
        });
    }
    if let Some(flight) = &app.runs.flight {
        return Some((format!("… {}", flight.status), theme::ACCENT));
    }
    let branch = app.runs.branch().filter(|_| !app.cases.is_shown)?;
    let run = &branch.state.run;
    Some(match &branch.held {
        Some(_) if !app.can_continue() => (
            "Paused, but the task or input has changed, so F5 and F6 start a new run.".into(),
            theme::WARNING,
        ),
        Some(_) if app.focus == Pane::Feedback && app.runs.holds_feedback() && !app.is_editing => (
            "Paused. Enter edits the feedback, s switches strategy, and F6 sends it.".into(),
            theme::WARNING,
        ),
        Some(plan) => (
            format!("Paused. Next is {}.", plan.summary()),
            theme::WARNING,
        ),
        None if app.runs.rechecked.is_some() => (
            "Rechecked against your edits, with no model call. o shows the record.".into(),
            theme::WARNING,
        ),
        None if run.review.is_some() => (
            format!("This {} run waits for review.", run.outcome),
            theme::WARNING,
        ),
        None if app.explanation().is_some()
            || run.outcome == Outcome::Valid
            || run.unfinished.is_some() && app.runs.index == run.attempts.len() =>
        {
            return None;
        }
        None if run.default.is_some() => (
            format!(
                "✗ {}. `reask run` would print the task's default.",
                run.reason
            ),
            theme::BAD,
        ),
        None => (format!("✗ {}", run.reason), theme::BAD),
    })
}

pub fn footer(frame: &mut Frame<'_>, app: &mut App, area: Rect) {
    // Of two commands for one purpose, the footer shows the more exact.
    let hinted = COMMANDS.iter().filter(|command| {
        !command.hint.is_empty() && (command.hint != "edit" || app.focus != Pane::Feedback)
    });
    let mut hints: Vec<(&'static str, &str)> = match (&app.dialog, &app.help) {
        (Some(_), _) => vec![("↑↓", "select"), ("Enter", "choose"), ("Esc", "close")],
        (_, Some(_)) => vec![("↑↓", "scroll"), ("Esc", "close")],
        _ => hinted
            .filter_map(|command| Some((command.live_keys(app).next()?, command.hint)))
            .collect(),
    };
    let shown = |key: &'static str| if key == "F8" { "F7/F8" } else { key };
    let width =
        |(key, hint): &(&'static str, &str)| (shown(key).chars().count() + hint.len() + 3) as u16;
    // The last two lead to all the others, so they stay.
    while hints.len() > 2 && hints.iter().map(width).sum::<u16>() > area.width + 1 {
        hints.remove(hints.len() - 3);
    }
    let mut x = area.x;
    for hint in hints {
        let cell = Rect::new(x, area.y, width(&hint), 1).intersection(area);
        frame.render_widget(
            Line::from(vec![
                span(&format!(" {}", shown(hint.0)), theme::ACCENT),
                span(&format!(" {}", hint.1), theme::PLAIN),
            ]),
            cell,
        );
        app.targets.push((cell, Target::Key(hint.0)));
        x += width(&hint);
    }
}
