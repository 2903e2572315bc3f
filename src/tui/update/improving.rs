//! Searching for a better task: what to spend, how it goes, and what came of it.

use super::{choosing, refresh, task};
use crate::improve::{Improvement, USUAL_BUDGET};
use crate::tui::action::{
    Action, AfterModel, Browsing, Departure, ImproveAction, ImproveOrder, Question,
};
use crate::tui::app::App;
use crate::tui::effect::{DiskJob, Effect, ImproveErrand};
use crate::tui::message::SearchNews;
use crate::tui::parts::{Choice, Dialog, Improving, Overlay, PageKind, Ticket};
use crate::wording::{Phrase, shown, tr};
use std::path::PathBuf;

pub fn perform(app: &mut App, action: ImproveAction) {
    match action {
        ImproveAction::AskBudget if app.improving.is_running() => show_progress(app),
        ImproveAction::AskBudget => ask_budget(app),
        ImproveAction::AskFolder(order) => ask_folder(app, order),
    }
}

pub fn ask_budget(app: &mut App) {
    refresh(app);
    if app.workspace.job().is_none() {
        return task::show_first_problem(app);
    }
    if app.workspace.settings().model.is_empty() {
        return choosing::ask_model(app, AfterModel::Improve);
    }
    let title = &tr!("Improve the task. The most calls to make");
    app.overlay.open(Dialog::text(
        title,
        &USUAL_BUDGET.to_string(),
        Question::Budget,
    ));
}

pub fn ask_teacher(app: &mut App, typed: &str) {
    // An IME types its digits at full width.
    let Ok(budget) = crate::text::fold(typed).parse::<u32>().map(u64::from) else {
        return app.complain(tr!(
            "`{typed}` is not a number of calls. Press I to try again.",
            typed
        ));
    };
    let order = ImproveOrder {
        budget,
        teacher: None,
    };
    let none = Choice::new(
        tr!("No teacher"),
        Action::Improve(ImproveAction::AskFolder(order)),
    );
    let dialog = Dialog::list(
        &tr!("Type PROVIDER:NAME for a model to rewrite the prompt"),
        vec![none],
    );
    app.overlay
        .open(dialog.or_typed(Question::Teacher { budget }));
}

pub fn ask_folder(app: &mut App, order: ImproveOrder) {
    let suggestion = format!("{}-improved", app.workspace.file_stem());
    let question = Question::FolderForImproved(order);
    app.overlay.open(Dialog::text(
        &tr!("A folder for the better task"),
        &suggestion,
        question,
    ));
}

pub fn start(app: &mut App, order: ImproveOrder, out: PathBuf) {
    let workspace = &app.workspace;
    let (Some(job), Ok(file)) = (workspace.job(), workspace.edited_file(&app.buffers)) else {
        return task::show_first_problem(app);
    };
    let cases = workspace
        .cases()
        .iter()
        .map(|case| workspace.as_run(case))
        .collect();
    let ticket = app.outbox.new_ticket();
    app.improving = Improving::start(ticket, order.budget);
    let errand = ImproveErrand {
        file,
        job: job.clone(),
        cases,
        order,
        out,
    };
    app.outbox.push(Effect::Improve(ticket, Box::new(errand)));
    show_progress(app);
}

fn show_progress(app: &mut App) {
    app.overlay
        .open_page(PageKind::Improving, &app.improving.page());
}

pub fn take_news(app: &mut App, ticket: Ticket, news: SearchNews) {
    if !app.improving.awaits(ticket) {
        return;
    }
    match news {
        SearchNews::Stage(stage) => app.improving.set_stage(stage),
        SearchNews::Calls(calls) => app.improving.set_calls(calls),
        SearchNews::Noted(line) => app.improving.note(line),
        SearchNews::Ran(run) => app.outbox.push_disk(DiskJob::StoreCase(run)),
        SearchNews::Ended(result) => {
            app.improving.stop();
            if app.overlay.shows(PageKind::Improving) {
                app.overlay.close();
            }
            match result {
                Ok(improvement) => offer(app, &improvement),
                Err(error) => app.complain(error),
            }
        }
    }
    if let Overlay::Page(PageKind::Improving, page) = &mut app.overlay {
        page.show(&app.improving.page());
    }
}

fn offer(app: &mut App, improvement: &Improvement) {
    let report = tr!(
        "{finding}\n── What was tried\n{log}",
        finding = improvement.text(),
        log = shown(Phrase::join(&improvement.log, "\n"))
    );
    let mut choices = Vec::new();
    if let Some(folder) = improvement.folder() {
        let open = Browsing::LeaveFor(Departure::OpenTask(folder.display().to_string()));
        choices
            .push(Choice::new(tr!("Open the better task"), Action::Browse(open)).preview(&report));
    }
    choices.push(Choice::new(tr!("Stay with this task"), Action::Nothing).preview(&report));
    app.overlay
        .open(Dialog::menu(&tr!("Improve has ended"), choices));
    app.say(shown(improvement.verdict()));
}
