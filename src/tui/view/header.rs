//! The top row: the task and its settings, and facts about the run.

use super::span;
use crate::provider::WithoutHttp;
use crate::text::{count, duration};
use crate::tui::app::App;
use crate::tui::theme;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

pub fn draw(frame: &mut Frame<'_>, app: &App, area: Rect) {
    let mut name = format!(" {}", app.workspace.file().name);
    if app.has_unsaved_edits() {
        name += " (unsaved)";
    }
    let settings = app.workspace.settings();
    let model = short_name(&settings.model);
    let settings = format!(
        " · {model} · {} mode · {}",
        settings.mode, settings.strategy
    );
    let left = Line::from(vec![
        span(&name, theme::ACCENT),
        span(&settings, theme::PLAIN),
    ]);

    let room = usize::from(area.width).saturating_sub(left.width() + 3);
    let mut facts = facts(app);
    while facts.join(" · ").chars().count() > room {
        facts.pop();
    }
    let right = span(&format!("{} ", facts.join(" · ")), theme::PLAIN);
    frame.render_widget(Line::from(right).right_aligned(), area);
    frame.render_widget(left, area);
}

fn short_name(model: &str) -> &str {
    if model.is_empty() {
        return "no model";
    }
    if WithoutHttp::of(model) == Some(WithoutHttp::Local)
        && let Some((_, name)) = model.rsplit_once('/')
    {
        return name;
    }
    model
}

/// The last give way first.
fn facts(app: &App) -> Vec<String> {
    let mut facts = Vec::new();
    if app.focus.shows_cases() {
        return facts;
    }
    let trials = app.runs.trial_count();
    if trials > 1 {
        facts.push(format!("run {}/{trials}", app.runs.trial_index() + 1));
    }
    if let Some(index) = app.workspace.case_index() {
        let cases = app.workspace.cases().len();
        facts.push(format!("case {}/{cases}", index + 1));
    }
    if let Some(run) = app.runs.run() {
        if run.tokens() > 0 {
            facts.push(count(run.tokens(), "token"));
        }
        if run.ms() > 0 {
            facts.push(duration(run.ms()));
        }
    }
    facts
}
