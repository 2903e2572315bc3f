//! The cases screen: moving through the cases, narrowing the list, and opening one.

use super::{browsing, choosing};
use crate::tui::action::{Action, CaseAction, CaseFilter, Direction, Question};
use crate::tui::app::{App, Stale};
use crate::tui::content::batch_words;
use crate::tui::parts::{Choice, Dialog};
use crate::wording::tr;

pub fn perform(app: &mut App, action: CaseAction) {
    app.update_board();
    match action {
        CaseAction::Show => show(app),
        CaseAction::Leave if app.cases.query().is_empty() => app.focus.show_panes(),
        CaseAction::Leave => search_for(app, String::new()),
        CaseAction::OpenSelected => open_selected(app),
        CaseAction::StepFailures(direction) => step_failures(app, direction),
        CaseAction::ToggleFailures => match app.cases.filter() {
            CaseFilter::All => set_filter(app, CaseFilter::Failures),
            _ => set_filter(app, CaseFilter::All),
        },
        CaseAction::AskFilter => ask_filter(app),
        CaseAction::AskSearch => app.overlay.open(Dialog::text(
            &tr!("Search the ids, inputs, replies and labels"),
            app.cases.query(),
            Question::SearchCases,
        )),
        CaseAction::Filter(filter) => set_filter(app, filter),
    }
    app.touch(Stale::Content);
}

fn show(app: &mut App) {
    if let Some(case) = app.case_at_hand() {
        app.cases.select_case(case);
    }
    app.focus.show_cases();
}

/// The first click selects a case, and the second opens it.
pub fn click(app: &mut App, row: usize) {
    if row == app.cases.selected_row() {
        open_selected(app);
    } else {
        app.cases.select_row(row);
    }
}

fn open_selected(app: &mut App) {
    if let Some(case) = app.cases.selected_case() {
        open(app, case);
    }
}

/// Puts a case in the panes, with its run in the batch on screen.
fn open(app: &mut App, index: usize) {
    choosing::switch_case(app, index);
    let Some(mut run) = app.cases.run(index).cloned() else {
        return;
    };
    let case = app.workspace.case();
    run.id = case.id.clone();
    run.expect = case.expect.clone();
    // A stored run has lost the bytes of its files.
    run.attachments = case.attachments.clone();
    let has_value = run.value.is_some();
    if let Some(state) = browsing::reopen(app, run) {
        browsing::show_run(app, state, None);
        if has_value {
            app.runs.select_last_call();
        }
    }
}

/// Selects a case on the cases screen, or opens it in the panes, whichever the user is on.
pub fn go_to(app: &mut App, case: usize) {
    let is_listed = app.cases.select_case(case);
    if !app.focus.shows_cases() {
        open(app, case);
    } else if !is_listed {
        app.cases.narrow(CaseFilter::All, String::new());
        app.cases.select_case(case);
    }
    app.touch(Stale::Content);
}

/// Among the cases that are listed, if any of those failed.
fn step_failures(app: &mut App, direction: Direction) {
    let board = &app.cases;
    let has_failed = |case: &usize| board.result(*case).is_some_and(|one| !one.is_success());
    let mut failures: Vec<usize> = board.rows().iter().copied().filter(has_failed).collect();
    if failures.is_empty() {
        failures = board.passing(&CaseFilter::Failures);
    }
    if failures.is_empty() {
        return app.say(match board.shown() {
            Some(_) => tr!("No case of this batch is wrong or invalid."),
            None => tr!("No batch has been run. F4 and then F5 runs all cases."),
        });
    }
    let here = app.case_at_hand().or(app.workspace.case_index());
    let next = match direction {
        Direction::Forward => failures.iter().position(|case| Some(*case) > here),
        Direction::Back => failures.iter().rposition(|case| Some(*case) < here),
    };
    let round_the_end = match direction {
        Direction::Forward => 0,
        Direction::Back => failures.len() - 1,
    };
    let position = next.unwrap_or(round_the_end);
    app.say(tr!(
        "Wrong or invalid: {number} of {total}.",
        number = position + 1,
        total = failures.len()
    ));
    go_to(app, failures[position]);
}

fn set_filter(app: &mut App, filter: CaseFilter) {
    app.cases.narrow(filter, app.cases.query().into());
}

pub fn search_for(app: &mut App, query: String) {
    app.cases.narrow(app.cases.filter().clone(), query);
    app.touch(Stale::Content);
}

/// It offers only what would list a case.
fn ask_filter(app: &mut App) {
    let board = &app.cases;
    let choice = |filter: CaseFilter, count: usize| {
        let label = batch_words::filter_name(&filter);
        Choice::new(label, Action::Cases(CaseAction::Filter(filter))).detail(count.to_string())
    };
    let mut choices = vec![choice(CaseFilter::All, board.cases().len())];
    for filter in [
        CaseFilter::Broken,
        CaseFilter::Fixed,
        CaseFilter::Wrong,
        CaseFilter::Invalid,
        CaseFilter::Damaged,
        CaseFilter::Unlabelled,
        CaseFilter::NotRun,
    ] {
        let count = board.passing(&filter).len();
        if count > 0 {
            choices.push(choice(filter, count));
        }
    }
    if let Some(duel) = board.duel() {
        for (path, count) in &duel.newly_wrong {
            choices.push(choice(CaseFilter::NewlyWrongAt(path.clone()), *count));
        }
    }
    let hotspots = board.hotspots();
    for (path, field) in &hotspots.wrong_fields {
        choices.push(choice(CaseFilter::WrongAt(path.clone()), field.faults()));
    }
    for (path, count) in &hotspots.error_paths {
        choices.push(choice(CaseFilter::ErrorAt(path.clone()), *count));
    }
    app.overlay
        .open(Dialog::list(&tr!("Show which cases?"), choices));
}
