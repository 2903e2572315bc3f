//! Batches: running one, choosing which two are compared, and handing them over.

use super::{choosing, refresh, task};
use crate::history::BatchNote;
use crate::provider::WithoutHttp;
use crate::repair::{Job, Run};
use crate::report::eval::ReportSide;
use crate::tui::action::{Action, AfterModel, BatchAction, CaseFilter, Question};
use crate::tui::app::{App, Stale};
use crate::tui::content::batch_words;
use crate::tui::effect::{DiskJob, Effect, ReportOrder};
use crate::tui::message::BatchNews;
use crate::tui::parts::{CaseBatch, Choice, Dialog, PageKind, Ticket, version_of};
use crate::wording::{counted, tr};
use jiff::{SignedDuration, Timestamp};
use std::path::PathBuf;
use std::sync::Arc;

pub fn perform(app: &mut App, action: BatchAction) {
    refresh(app);
    app.update_board();
    let shown = app.cases.shown_index();
    match action {
        BatchAction::Run => run(app),
        BatchAction::RunAfresh => run_afresh(app),
        BatchAction::AskShown => ask_shown(app),
        BatchAction::AskBaseline => ask_baseline(app),
        BatchAction::Show(index) if app.cases.baseline_index() == Some(index) => {
            show(app, Some(index), shown);
        }
        BatchAction::Show(index) => show(app, Some(index), app.cases.baseline_index()),
        BatchAction::CompareWith(baseline) => show(app, shown, baseline),
        BatchAction::AskName => ask_name(app),
        BatchAction::ShowDifferences => {
            let page = batch_words::differences(&app.cases);
            app.overlay.open_page(PageKind::Differences, &page);
        }
        BatchAction::AskReportPath => {
            let suggestion = format!("{}-report.html", app.workspace.file_stem());
            let dialog = Dialog::text(
                &tr!("Save the report as"),
                &suggestion,
                Question::FileForReport,
            );
            app.overlay.open(dialog);
        }
    }
    app.touch(Stale::Content);
}

fn run(app: &mut App) {
    let board = &app.cases;
    let goes_on = board
        .shown()
        .is_some_and(|batch| !board.is_out_of_date(batch));
    let mut left = board.rows().to_vec();
    left.retain(|case| board.passes(*case, &CaseFilter::NotRun));
    if !goes_on || left.is_empty() {
        return run_afresh(app);
    }
    if board.shown().is_some_and(|batch| !batch.is_read()) {
        return app.say(tr!(
            "This batch is still being read. Press F5 again in a moment."
        ));
    }
    if let Some(job) = runnable_job(app) {
        send(app, job, &left);
    }
}

fn run_afresh(app: &mut App) {
    let Some(job) = runnable_job(app) else {
        return;
    };
    let listed = app.cases.rows().to_vec();
    if listed.is_empty() {
        return app.complain(tr!("No case is listed. p chooses another filter."));
    }
    let note = new_note(app, &job, None);
    app.cases.push(CaseBatch::new(note, Some(Vec::new())));
    send(app, job, &listed);
}

/// If there is none, the user is shown why, or asked for what is lacking.
fn runnable_job(app: &mut App) -> Option<Arc<Job>> {
    let Some(job) = app.workspace.job().cloned() else {
        task::show_first_problem(app);
        return None;
    };
    let model = &job.task.settings.model;
    if app.workspace.cases().is_empty() {
        app.complain(tr!(
            "This task has no cases. Esc goes back, and + saves the input as one."
        ));
    } else if model.is_empty() {
        choosing::ask_model(app, AfterModel::RunCases);
    } else if WithoutHttp::of(model) == Some(WithoutHttp::Paste) {
        app.complain(tr!(
            "`paste` runs one input at a time. Press m to choose another model."
        ));
    } else {
        return Some(job);
    }
    None
}

pub fn new_note(app: &App, job: &Job, name: Option<String>) -> BatchNote {
    let batches = app.cases.batches();
    // History keeps microseconds, and tells batches apart by them.
    let mut started =
        Timestamp::from_microsecond(Timestamp::now().as_microsecond()).unwrap_or_default();
    if let Some(last) = batches.last() {
        started = started.max(last.note.started + SignedDuration::from_micros(1));
    }
    BatchNote {
        started,
        home: app.workspace.home(),
        name: name.unwrap_or_else(|| format!("batch {}", batches.len() + 1)),
        settings: batch_words::settings(&job.task),
        version: version_of(job),
    }
}

fn send(app: &mut App, job: Arc<Job>, chosen: &[usize]) {
    let board = &mut app.cases;
    // A filter that goes by results would drop its cases as they are run again.
    let is_steady = matches!(board.filter(), CaseFilter::Unlabelled | CaseFilter::All);
    if !is_steady || !board.query().is_empty() {
        let listed = board.rows().iter();
        let picked = listed.filter_map(|case| board.content(*case)).collect();
        board.narrow(CaseFilter::Picked(picked), String::new());
    }
    let workspace = &app.workspace;
    let as_run = |index: &usize| workspace.as_run(&workspace.cases()[*index]);
    let cases = chosen.iter().map(as_run).collect();
    let ticket = app.outbox.new_ticket();
    app.cases.start(ticket);
    app.outbox.push(Effect::RunCases { ticket, job, cases });
}

pub fn take_news(app: &mut App, ticket: Ticket, news: BatchNews) {
    if !app.cases.awaits(ticket) {
        return;
    }
    match news {
        BatchNews::Status(status) => app.say(status),
        BatchNews::CaseFinished(finished) => {
            let run = finished.run;
            let note = app.cases.add(run.clone()).cloned();
            if let Some((note, job)) = note.zip(app.cases.job().cloned())
                && run.calls().next().is_some()
            {
                let store = DiskJob::StoreInBatch(note, Box::new(run), job);
                app.outbox.push_disk(store);
            }
        }
        BatchNews::Ended(problem) => {
            app.cases.stop();
            read_those_on_screen(app);
            match problem {
                Some(problem) => app.complain(problem),
                None => app.clear_notice(),
            }
        }
    }
    app.touch(Stale::Content);
}

/// Asks history for the batches of the task on screen.
pub fn look_for_stored(app: &mut App) {
    if !app.workspace.cases().is_empty() {
        let home = app.workspace.home();
        app.outbox.push_disk(DiskJob::ListBatches(home));
    }
}

pub fn take_stored(app: &mut App, home: &str, notes: Vec<BatchNote>) {
    // Another task may have been opened in the meantime.
    if home == app.workspace.home() && !notes.is_empty() {
        let unread = |note| CaseBatch::new(note, None);
        app.cases
            .put_before(notes.into_iter().map(unread).collect());
        read_those_on_screen(app);
    }
}

pub fn take_read(app: &mut App, started: Timestamp, runs: Vec<Run>) {
    app.cases.take_read(started, runs);
    app.touch(Stale::Content);
}

fn show(app: &mut App, shown: Option<usize>, baseline: Option<usize>) {
    app.cases.show(shown, baseline);
    read_those_on_screen(app);
}

pub fn read_those_on_screen(app: &mut App) {
    for started in app.cases.unread() {
        app.outbox.push_disk(DiskJob::ReadBatch(started));
    }
    app.touch(Stale::Content);
}

/// Newest first, without the one on screen.
fn other_batches(app: &App, action: fn(usize) -> BatchAction) -> Vec<Choice> {
    let board = &app.cases;
    let mut choices = Vec::new();
    for (index, batch) in board.batches().iter().enumerate().rev() {
        if board.shown_index() != Some(index) {
            let note = &batch.note;
            let label = format!("{} · {}", note.name, note.settings);
            let age = batch_words::age(note.started, Timestamp::now());
            choices.push(Choice::new(label, Action::Batch(action(index))).detail(age));
        }
    }
    choices
}

fn ask_shown(app: &mut App) {
    let choices = other_batches(app, BatchAction::Show);
    app.overlay
        .open(Dialog::list(&tr!("Show which batch?"), choices));
}

fn ask_baseline(app: &mut App) {
    let mut choices = other_batches(app, |index| BatchAction::CompareWith(Some(index)));
    let alone = Action::Batch(BatchAction::CompareWith(None));
    choices.push(Choice::new(tr!("No comparison"), alone));
    app.overlay
        .open(Dialog::list(&tr!("Compare with which batch?"), choices));
}

fn ask_name(app: &mut App) {
    if let Some(batch) = app.cases.shown() {
        let dialog = Dialog::text(
            &tr!("Name this batch"),
            &batch.note.name,
            Question::NameOfBatch,
        );
        app.overlay.open(dialog);
    }
}

pub fn rename(app: &mut App, name: String) {
    if let Some(note) = app.cases.rename(name) {
        let job = DiskJob::RenameBatch(note.started, note.name.clone());
        app.outbox.push_disk(job);
    }
}

pub fn write_report(app: &mut App, path: PathBuf) {
    app.update_board();
    let side = |batch: Option<&CaseBatch>| side_of(app, batch?);
    let Some(shown) = side(app.cases.shown()) else {
        return app.complain(tr!(
            "This batch has no results to report. F5 runs the cases."
        ));
    };
    let baseline = side(app.cases.baseline());
    app.say(tr!(
        "Writing {cases}…",
        cases = counted!(shown.runs.len(), "case")
    ));
    app.outbox
        .push_disk(DiskJob::WriteReport(Box::new(ReportOrder {
            path,
            shown,
            baseline,
        })));
}

/// With the ids and labels as they now are, so that the report says what the screen says.
fn side_of(app: &App, batch: &CaseBatch) -> Option<ReportSide> {
    let mut runs = Vec::new();
    for (index, case) in app.cases.cases().iter().enumerate() {
        if let Some(run) = batch.run(index) {
            let case = app.workspace.as_run(case);
            runs.push(Run {
                id: case.id,
                expect: case.expect,
                vars: case.vars,
                ..run.clone()
            });
        }
    }
    runs.first()?;
    Some(ReportSide {
        name: batch.note.name.clone(),
        job: Arc::clone(app.cases.job()?),
        runs,
    })
}
