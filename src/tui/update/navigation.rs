//! Moving between panes, tabs, attempts, errors and matches.

use super::{editing, running};
use crate::tui::action::{Direction, Navigation, Question};
use crate::tui::app::{App, Stale};
use crate::tui::commands;
use crate::tui::content::marks;
use crate::tui::effect::Effect;
use crate::tui::parts::{Dialog, PageKind};
use crate::tui::tabs::{Pane, Tab, TabKind};
use crate::wording::tr;

pub fn perform(app: &mut App, action: Navigation) {
    match action {
        Navigation::Show(tab) => app.show_tab(tab),
        Navigation::Pane(direction) => step_pane(app, direction),
        Navigation::Tab(direction) => step_tab(app, direction),
        Navigation::Attempt(direction) => step_attempt(app, direction),
        Navigation::Line(direction) => step_lines(app, direction.step()),
        Navigation::Page(direction) => step_lines(app, direction.step() * page_rows(app)),
        Navigation::Edge(direction) => step_lines(app, direction.step() * isize::MAX),
        Navigation::NextBranch => next_branch(app),
        Navigation::SourceOfIssue => go_to_source(app),
        Navigation::AskSearch => ask_search(app),
        Navigation::Match(direction) => step_match(app, direction),
        Navigation::BackOut => back_out(app),
        Navigation::ToggleZoom => app.focus.toggle_zoom(),
        Navigation::ToggleRecheck => {
            app.runs.toggle_preference_for_record();
            app.touch(Stale::Content);
        }
        Navigation::ToggleMouse => toggle_mouse(app),
        Navigation::Help => app.overlay.open_page(PageKind::Help, &commands::help()),
    }
}

fn step_pane(app: &mut App, direction: Direction) {
    let index = direction.around(app.focus.pane() as usize, Pane::ALL.len());
    app.focus.move_to(Pane::ALL[index]);
    app.touch(Stale::Highlight);
}

fn step_tab(app: &mut App, direction: Direction) {
    let tabs = app.tabs(app.focus.pane());
    if tabs.len() == 1 {
        return step_attempt(app, direction);
    }
    if let Some(index) = tabs.iter().position(|tab| *tab == app.focus.tab()) {
        app.show_tab(tabs[direction.around(index, tabs.len())]);
    }
}

pub fn step_attempt(app: &mut App, direction: Direction) {
    let index = app.runs.attempt_index();
    let index = index.saturating_add_signed(direction.step());
    select_attempt(app, app.runs.branch_index(), index);
}

fn next_branch(app: &mut App) {
    let branch = Direction::Forward.around(app.runs.branch_index(), app.runs.branches().len());
    select_attempt(app, branch, app.runs.attempt_index());
}

pub fn select_attempt(app: &mut App, branch: usize, index: usize) {
    if branch == app.runs.branch_index() {
        app.touch(Stale::Content);
    } else {
        // A paused branch takes up the settings as they now are.
        app.touch(Stale::Task);
    }
    app.runs.select(branch, index);
    app.focus.put_scratch_away();
    if app.focus.tab().kind() == TabKind::Derived {
        app.focus.stop_editing();
    }
}

fn step_issue(app: &mut App, step: isize) {
    app.probe.clear();
    let index = app.runs.issue_index().saturating_add_signed(step);
    app.runs.select_issue(index, app.issues().len());
    app.touch(Stale::Highlight);
}

fn step_lines(app: &mut App, step: isize) {
    if app.focus.shows_cases() && app.focus.is_zoomed() {
        return app.cases.preview_mut().scroll(step);
    }
    if app.focus.shows_cases() {
        return app.cases.step(step);
    }
    let tab = app.focus.tab();
    let issue_before = app.runs.issue_index();
    if tab == Tab::Errors {
        step_issue(app, step);
    }
    // Past the last error lie the notes under it.
    if app.runs.issue_index() == issue_before {
        app.buffers[tab].scroll(step);
    }
}

fn page_rows(app: &App) -> isize {
    if app.focus.shows_cases() {
        app.cases.page()
    } else {
        app.buffers[app.focus.tab()].page()
    }
}

fn go_to_source(app: &mut App) {
    match marks::source_of_issue(app) {
        Some((tab, span)) => {
            app.show_tab(tab);
            app.buffers[tab].place_cursor(span.start, false);
        }
        None => editing::open_scratch(app),
    }
}

fn ask_search(app: &mut App) {
    let title = tr!("Search {tab}", tab = app.focus.tab().title());
    let dialog = Dialog::text(&title, app.buffers.query(), Question::Search);
    app.overlay.open(dialog);
}

pub fn search_for(app: &mut App, query: String) {
    app.buffers.set_query(query);
    step_match(app, Direction::Forward);
}

fn step_match(app: &mut App, direction: Direction) {
    if app.buffers.query().is_empty() {
        return step_issue(app, direction.step());
    }
    let tab = app.focus.tab();
    match app.buffers.search(tab, direction) {
        Some((number, count)) => app.say(tr!(
            "Match {number} of {count}. n and N move; Esc clears.",
            number,
            count
        )),
        None => app.complain(tr!(
            "{tab} has no \"{query}\".",
            tab = tab.title(),
            query = app.buffers.query()
        )),
    }
}

fn back_out(app: &mut App) {
    if !app.buffers.query().is_empty() {
        app.buffers.clear_search();
    } else if app.probe.selected().is_some() {
        app.probe.clear();
    } else if app.focus.is_zoomed() {
        app.focus.toggle_zoom();
    } else if app.runs.plan().is_some() {
        running::ask_to_give_up(app);
    }
}

fn toggle_mouse(app: &mut App) {
    app.mouse.toggle();
    app.outbox.push(Effect::CaptureMouse(app.mouse.is_on()));
    if app.mouse.is_on() {
        app.say(tr!("The mouse is on."));
    } else {
        app.say(tr!(
            "The mouse is off, so the terminal can select text. `mouse = false` in the config \
             keeps it so."
        ));
    }
}
