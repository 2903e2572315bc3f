//! The rows above the footer, which say what is going on or what went wrong.

use super::{CRAMPED_HEIGHT, wrap};
use crate::repair::{Outcome, Plan, Run};
use crate::tui::app::App;
use crate::tui::content::evidence;
use crate::tui::parts::Notice;
use crate::tui::tabs::Pane;
use crate::tui::theme;
use crate::wording::{self, tr};
use ratatui::layout::Rect;
use ratatui::style::Style;

pub fn rows(app: &App, screen: Rect) -> (Vec<String>, Style) {
    let Some((text, style)) = status(app) else {
        return (Vec::new(), theme::PLAIN);
    };
    let most = if screen.height > CRAMPED_HEIGHT { 4 } else { 1 };
    (wrap(&text, screen.width.saturating_sub(2), most), style)
}

fn status(app: &App) -> Option<(String, Style)> {
    match app.notice() {
        Some(Notice::Complaint(text)) => return Some((format!("✗ {text}"), theme::BAD)),
        Some(Notice::Remark(text)) => return Some((text.clone(), theme::STRONG)),
        None => {}
    }
    if let Some(flight) = app.runs.flight() {
        return Some((format!("… {}", flight.status()), theme::ACCENT));
    }
    if app.improving.is_running() {
        return Some((app.improving.status(), theme::ACCENT));
    }
    if app.focus.shows_cases() {
        return None;
    }
    if let Some(finding) = evidence::finding(app) {
        return Some((finding.words, theme::STRONG));
    }
    let branch = app.runs.branch()?;
    if let Some(plan) = branch.held() {
        return Some((paused(app, plan), theme::WARNING));
    }
    if app.runs.is_rechecked() {
        let text = tr!("Rechecked against your edits, with no model call. o shows the record.");
        return Some((text, theme::WARNING));
    }
    let run = branch.run();
    if run.review.is_some() {
        let text = tr!(
            "This {outcome} run waits for review.",
            outcome = run.outcome
        );
        return Some((text, theme::WARNING));
    }
    Some((failure(app, run)?, theme::BAD))
}

fn paused(app: &App, plan: &Plan) -> String {
    let is_on_feedback = app.focus.pane() == Pane::Feedback && app.runs.holds_feedback();
    if !app.can_continue() {
        tr!("Paused, but the task or input has changed, so F5 and F6 start a new run.")
    } else if let Some(advice) = repetition(app) {
        tr!(
            "Paused, and {advice}. s switches strategy, and M mode.",
            advice
        )
    } else if is_on_feedback && !app.focus.is_editing() {
        tr!("Paused. Enter edits the feedback, s switches strategy, and F6 sends it.")
    } else {
        tr!("Paused. Next is {plan}.", plan = plan.summary())
    }
}

fn repetition(app: &App) -> Option<String> {
    app.runs
        .state()?
        .repetition_advice(app.runs.attempt_index())
        .map(wording::shown)
}

/// Why the run failed, unless the screen says so already.
fn failure(app: &App, run: &Run) -> Option<String> {
    let is_in_errors = run.unfinished.is_some() && app.runs.attempt_index() == run.attempts.len();
    let is_story_unfinished = app.explanation().is_some() && !app.runs.is_on_last_attempt();
    if run.outcome == Outcome::Valid || is_in_errors || is_story_unfinished {
        return None;
    }
    let mut text = format!("✗ {}", wording::shown(run.reason_to_show()));
    if run.default.is_some() {
        text += &tr!(". `reask run` would print the task's default.");
    }
    Some(text)
}
