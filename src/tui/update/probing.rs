//! Selecting a value or a token of the reply, to see its place in the input and its odds.

use crate::issue::Span;
use crate::json::{self, Locator, Path};
use crate::repair::Attempt;
use crate::tui::action::{Direction, Probing};
use crate::tui::app::{App, Stale};
use crate::tui::content::evidence;
use crate::tui::parts::Probed;
use crate::tui::tabs::{Pane, Tab};
use crate::tui::theme;
use crate::tui::widget::Mark;
use crate::wording::tr;

const MOST_VALUES: usize = 2000;

pub fn perform(app: &mut App, action: Probing) {
    read_values(app);
    match action {
        Probing::Value(direction) => step_value(app, direction),
        Probing::Token(direction) => step_token(app, direction),
    }
}

/// Selects what was clicked in the reply.
pub fn point_at(app: &mut App, offset: usize) {
    read_values(app);
    let holds = |span: Span| (span.start..span.end).contains(&offset);
    let value = app.probe.values().iter().position(|(_, span)| holds(*span));
    let tokens = app
        .shown_attempt()
        .map_or(&[][..], |attempt| &attempt.logprobs);
    let token = tokens.iter().position(|token| holds(token.span));
    if let Some(probed) = value.map(Probed::Value).or(token.map(Probed::Token)) {
        select(app, probed);
    }
}

fn read_values(app: &mut App) {
    if let Some(attempt) = app.shown_attempt()
        && !app.probe.is_on(&attempt.raw)
    {
        let values = values_of(app, attempt).unwrap_or_default();
        let reply = attempt.raw.clone();
        app.probe.start(&reply, values);
    }
}

/// A value that the reply does not hold where the result has it, as in a patch, has no span.
fn values_of(app: &App, attempt: &Attempt) -> Option<Vec<(Path, Span)>> {
    let checker = &app.runs.state()?.job.checker;
    let written = checker
        .read(&attempt.raw, None)
        .ok()
        .map(|cleaned| cleaned.document);
    let mut locator = written.as_ref().map(Locator::new);
    let mut values = Vec::new();
    for (path, value) in json::leaves(attempt.value()?).take(MOST_VALUES) {
        let is_there = written
            .as_ref()
            .is_some_and(|one| path.get(&one.value) == Some(value));
        let span = match &mut locator {
            Some(locator) if is_there => locator.value(&path),
            _ => Span::default(),
        };
        values.push((path, span));
    }
    Some(values)
}

fn step_value(app: &mut App, direction: Direction) {
    let count = app.probe.values().len();
    if count == 0 {
        return app.say(tr!("This reply has no value to select."));
    }
    let current = match app.probe.selected() {
        Some(Probed::Value(index)) => Some(index),
        _ => None,
    };
    select(app, Probed::Value(beside(current, direction, count)));
}

fn step_token(app: &mut App, direction: Direction) {
    let tokens = app
        .shown_attempt()
        .map_or(&[][..], |attempt| &attempt.logprobs);
    if tokens.is_empty() {
        return app.say(tr!("This reply has no logprobs. Put `logprobs = true` under [model] in Settings, and run again."));
    }
    let index = match (app.probe.selected(), evidence::finding(app)) {
        (Some(Probed::Token(index)), _) => direction.around(index, tokens.len()),
        // From a value, the way leads into its own tokens.
        (_, Some(value)) => {
            let first = tokens.partition_point(|token| token.span.end <= value.in_reply.start);
            first.min(tokens.len() - 1)
        }
        _ => beside(None, direction, tokens.len()),
    };
    select(app, Probed::Token(index));
}

fn beside(current: Option<usize>, direction: Direction, count: usize) -> usize {
    match (current, direction) {
        (Some(index), _) => direction.around(index, count),
        (None, Direction::Forward) => 0,
        (None, Direction::Back) => count - 1,
    }
}

fn select(app: &mut App, probed: Probed) {
    app.probe.select(probed);
    app.show_tab(app.focus.reply_tab());
    if let Probed::Value(_) = probed {
        app.focus.bring_to_front(Tab::Input);
    }
    app.touch(Stale::Content);
}

/// Lights the selection in the reply and in the input. It lasts while the user stays on that reply.
pub fn highlight(app: &mut App) {
    let is_on_it = app
        .shown_attempt()
        .is_some_and(|attempt| app.probe.is_on(&attempt.raw));
    let is_elsewhere = app.focus.pane() == Pane::Errors || app.focus.is_editing();
    if !is_on_it || is_elsewhere {
        app.probe.clear();
    }
    let lit = |span| Mark::signed(span, theme::SELECTED, '▶');
    let finding = evidence::finding(app);
    let in_input = match &finding {
        Some(finding) => finding.in_input,
        None if app.shows_own_run() && !app.focus.edits(Tab::Input) => {
            app.grading.place_in_input(app.runs.issue_index())
        }
        None => None,
    };
    app.buffers[Tab::Input].set_highlight(in_input.map(lit));
    if let Some(finding) = finding {
        app.buffers[Tab::Errors].highlight = None;
        let reply = &mut app.buffers[app.focus.reply_tab()];
        reply.caret_label = None;
        reply.set_highlight(Some(lit(finding.in_reply)));
    }
}
