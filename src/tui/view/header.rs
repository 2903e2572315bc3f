//! The top row: the task and its settings, and facts about the run.

use super::span;
use crate::gallery;
use crate::provider::WithoutHttp;
use crate::text::{duration, width};
use crate::tui::app::App;
use crate::tui::theme;
use crate::wording::{counted, marked, shown, tr, translated};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

pub fn draw(frame: &mut Frame<'_>, app: &App, area: Rect) {
    let mut name = format!(" {}", app.workspace.file().name);
    if app.has_unsaved_edits() {
        name += &tr!(" (unsaved)");
    }
    let left = Line::from(vec![
        span(&name, theme::ACCENT),
        span(&settings(app), theme::PLAIN),
    ]);

    // What an app is doing must show, however long the names are.
    let feed = span(&feed(app), theme::STRONG);
    let widths = [Constraint::Fill(1), Constraint::Length(feed.width() as u16)];
    let [area, corner] = Layout::horizontal(widths).areas(area);
    frame.render_widget(feed, corner);

    let room = usize::from(area.width).saturating_sub(left.width() + 3);
    let mut facts = facts(app);
    while width(&facts.join(" · ")) > room {
        facts.pop();
    }
    let right = span(&format!("{} ", facts.join(" · ")), theme::PLAIN);
    frame.render_widget(Line::from(right).right_aligned(), area);
    frame.render_widget(left, area);
}

fn settings(app: &App) -> String {
    if app.awaits_first_call() {
        return String::new();
    }
    if app.feed.shown().is_some()
        && let Some(state) = app.runs.state()
    {
        // The strategy is the app's own.
        let settings = &state.settings;
        return tr!(
            " · {model} · {mode} mode",
            model = short_name(&settings.model),
            mode = settings.mode
        );
    }
    if let (Some(exhibit), Some(state)) = (app.explanation(), app.runs.state())
        && !app.focus.shows_cases()
    {
        let settings = &state.settings;
        let (number, entries) = gallery::position(&exhibit.name).unwrap_or_default();
        return tr!(
            " · {name} {number}/{entries} · {mode} mode · {strategy}",
            name = exhibit.name,
            number,
            entries,
            mode = settings.mode,
            strategy = settings.strategy
        );
    }
    let settings = app.workspace.settings();
    let model = short_name(&settings.model);
    tr!(
        " · {model} · {mode} mode · {strategy}",
        model,
        mode = settings.mode,
        strategy = settings.strategy
    )
}

fn feed(app: &App) -> String {
    let feed = &app.feed;
    let mut facts = Vec::new();
    match feed.shown() {
        Some(number) => facts.push(tr!(
            "run {number}/{trials}",
            number = feed.ordinal(number),
            trials = feed.run_count()
        )),
        None if feed.is_tap() => {
            facts.push(tr!("tap: {runs}", runs = counted!(feed.run_count(), "run")))
        }
        None => return String::new(),
    }
    if feed.is_tap() && feed.shown().is_some() {
        facts.push(shown(counted!(feed.call_count(), "call")));
        let state = if app.follows_tap() {
            marked!("live")
        } else {
            marked!("held")
        };
        facts.push(translated(state).into());
    }
    if feed.warning_count() > 0 {
        facts.push(format!("⚠ {}", feed.warning_count()));
    }
    format!(" {} ", facts.join(" · "))
}

fn short_name(model: &str) -> &str {
    if model.is_empty() {
        return translated(marked!("no model"));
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
        facts.push(tr!(
            "run {number}/{trials}",
            number = app.runs.trial_index() + 1,
            trials
        ));
    }
    if let Some(index) = app.workspace.case_index() {
        let cases = app.workspace.cases().len();
        facts.push(tr!("case {number}/{cases}", number = index + 1, cases));
    }
    if let Some(run) = app.runs.run() {
        if run.tokens() > 0 {
            facts.push(shown(counted!(run.tokens(), "token")));
        }
        if run.ms() > 0 {
            facts.push(duration(run.ms()));
        }
    }
    facts
}
