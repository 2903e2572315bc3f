//! The cases screen: run them all, filter them, and open one.

use super::choosing::{self};
use super::{browsing, refresh, task};
use crate::provider::WithoutHttp;
use crate::tui::action::{Action, AfterModel, CaseAction, CaseFilter};
use crate::tui::app::{App, Stale};
use crate::tui::effect::{DiskJob, Effect};
use crate::tui::message::BatchNews;
use crate::tui::parts::{Choice, Dialog, Ticket};
use crate::{score, text};
use ratatui::layout::Position;

const PATHS_LISTED: usize = 100;

pub fn perform(app: &mut App, action: CaseAction) {
    match action {
        CaseAction::Show => {
            app.focus.show_cases();
            app.touch(Stale::Content);
        }
        CaseAction::Leave => app.focus.show_panes(),
        CaseAction::RunAll => run_all(app),
        CaseAction::OpenSelected => open_selected(app),
        CaseAction::ToggleFailures => match app.cases.filter() {
            CaseFilter::All => set_filter(app, CaseFilter::Failures),
            CaseFilter::Failures | CaseFilter::Path(_) => set_filter(app, CaseFilter::All),
        },
        CaseAction::AskPath => ask_path(app),
        CaseAction::Filter(filter) => set_filter(app, filter),
    }
}

pub fn run_all(app: &mut App) {
    refresh(app);
    let workspace = &app.workspace;
    let Some(job) = workspace.job().cloned() else {
        return task::show_first_problem(app);
    };
    let model = &job.task.settings.model;
    if workspace.cases().is_empty() {
        return app
            .complain("This task has no cases. Esc goes back, and + saves the input as one.");
    }
    if model.is_empty() {
        return choosing::ask_model(app, AfterModel::RunCases);
    }
    if WithoutHttp::of(model) == Some(WithoutHttp::Paste) {
        return app.complain("`paste` runs one input at a time. Press m to choose another model.");
    }
    let cases = workspace.cases().iter();
    let cases = cases.map(|case| workspace.as_run(case)).collect();
    let ticket = app.outbox.new_ticket();
    app.cases.start(ticket, job.clone());
    app.outbox.push(Effect::RunCases { ticket, job, cases });
    app.touch(Stale::Content);
}

pub fn take_news(app: &mut App, ticket: Ticket, news: BatchNews) {
    if !app.cases.awaits(ticket) {
        return;
    }
    match news {
        BatchNews::Status(status) => app.say(status),
        BatchNews::CaseFinished(finished) => {
            if let Some(run) = app.cases.add(*finished) {
                let run = Box::new(run.clone());
                app.outbox.push_disk(DiskJob::StoreCase(run));
            }
            app.touch(Stale::Content);
        }
        BatchNews::Ended(problem) => {
            app.cases.stop();
            match problem {
                Some(problem) => app.complain(problem),
                None => app.clear_notice(),
            }
        }
    }
}

/// The first click selects a case, and the second opens it.
pub fn click(app: &mut App, at: Position) {
    let list = app.cases.list_mut();
    match list.row_at(at.x, at.y) {
        Some(row) if row == list.selected_row() => open_selected(app),
        Some(row) => list.select(row),
        None => {}
    }
}

fn open_selected(app: &mut App) {
    let Some(index) = app.cases.list().selected_case() else {
        return;
    };
    choosing::switch_case(app, index);
    if let Some(state) = app.cases.state_of(&app.workspace.case().id) {
        browsing::show_run(app, state.clone(), None);
    }
}

fn set_filter(app: &mut App, filter: CaseFilter) {
    app.cases.set_filter(filter);
    app.touch(Stale::Content);
}

fn ask_path(app: &mut App) {
    let filtering = |filter| Action::Cases(CaseAction::Filter(filter));
    let mut choices = Vec::new();
    for (path, count) in score::top(&app.cases.tally().paths, PATHS_LISTED) {
        let choice = Choice::new(score::readable(&path), filtering(CaseFilter::Path(path)));
        choices.push(choice.detail(text::count(count, "error")));
    }
    choices.push(Choice::new(
        "Any path: show all",
        filtering(CaseFilter::All),
    ));
    app.overlay
        .open(Dialog::list("Show the cases with an error at", choices));
}
