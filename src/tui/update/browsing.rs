//! Opening other things: tasks, earlier runs, and history.

use super::{feed, gallery, saving, task};
use crate::error::Result;
use crate::files::init::Start;
use crate::files::samples;
use crate::files::task_file::TaskFile;
use crate::gallery::Exhibit;
use crate::history::Entry;
use crate::repair::{Job, Loop, Origin, Run};
use crate::report;
use crate::task::TaskSpec;
use crate::tui::action::{Action, Browsing, Departure, HistoryView, Question, StartFile};
use crate::tui::app::{App, Stale};
use crate::tui::content::diff;
use crate::tui::effect::DiskJob;
use crate::tui::parts::{Choice, Dialog, Opened, branch_name};
use crate::tui::tabs::Tab;
use crate::wording::{marked, shown, tr, translated};
use std::path::PathBuf;
use std::sync::Arc;

impl StartFile {
    pub fn start(self, path: PathBuf) -> Start {
        match self {
            Self::Schema => Start::Schema(path),
            Self::Example => Start::Example(path),
        }
    }
}

pub fn perform(app: &mut App, action: Browsing) {
    match action {
        Browsing::AskTask => app.outbox.push_disk(DiskJob::FindTasks),
        Browsing::AskNewTask => app.overlay.open(Dialog::text(
            &tr!("A folder for the new task"),
            "my-task",
            Question::FolderForNewTask,
        )),
        Browsing::AskStartFile { folder, file } => {
            let question = Question::FileToStartFrom { folder, file };
            app.overlay
                .open(Dialog::text(&tr!("Which file?"), "", question));
        }
        Browsing::AskPastedExample(folder) => {
            let question = Question::ExampleToStartFrom { folder };
            let dialog = Dialog::text(&tr!("Paste or type one answer, as JSON"), "", question);
            app.overlay.open(dialog.taking_many_lines());
        }
        Browsing::AskRun => ask_run(app),
        Browsing::ShowTrial(index) => show_trial(app, index),
        Browsing::AskExhibit => gallery::ask(app),
        Browsing::StepGallery(direction) => gallery::step(app, direction),
        Browsing::AskHistory(view) => app.outbox.push_disk(DiskJob::ListHistory(view)),
        Browsing::LoadRun { id, awaits_review } => {
            app.outbox.push_disk(DiskJob::LoadRun { id, awaits_review });
        }
        Browsing::LeaveFor(departure) => saving::guard_edits(app, departure),
    }
}

/// Leaves at once, whatever is unsaved.
pub fn depart(app: &mut App, departure: Departure) {
    match departure {
        Departure::Quit => app.is_quitting = true,
        Departure::OpenTask(name) => app.outbox.push_disk(DiskJob::OpenTask(name)),
        Departure::CreateTask { folder, start } => {
            app.outbox.push_disk(DiskJob::CreateTask { folder, start });
        }
        Departure::OpenExhibit(name) => gallery::open(app, &name),
        Departure::PlayGallery => gallery::play(app),
        Departure::OpenRecord(run) => show_with_own_task(app, *run),
        Departure::TakeAsTask(run) => feed::take_as_task(app, *run),
        Departure::ShowFromFeed(number) => feed::show(app, number),
    }
}

fn choice(label: impl Into<String>, action: Browsing) -> Choice {
    Choice::new(label, Action::Browse(action))
}

pub fn offer_tasks(app: &mut App, folders: Vec<String>) {
    let task = |name: &str| choice(name, Browsing::LeaveFor(Departure::OpenTask(name.into())));
    let mut choices = Vec::new();
    for folder in &folders {
        choices.push(task(folder).detail(tr!("in this folder")));
    }
    for sample in samples::names() {
        if folders.iter().all(|folder| folder != sample) {
            choices.push(task(sample).detail(tr!("sample")));
        }
    }
    let dialog = Dialog::list(&tr!("Open a task, or type its path"), choices);
    app.overlay.open(dialog.or_typed(Question::TaskToOpen));
}

pub fn ask_start(app: &mut App, folder: String) {
    let from_file = |file| Browsing::AskStartFile {
        folder: folder.clone(),
        file,
    };
    let from_nothing = Browsing::LeaveFor(Departure::CreateTask {
        folder: folder.clone(),
        start: Start::Nothing,
    });
    let choices = vec![
        choice(tr!("A small sample: a name and an age"), from_nothing).key('n'),
        choice(
            tr!("An example value that I paste"),
            Browsing::AskPastedExample(folder.clone()),
        )
        .key('p'),
        choice(tr!("A JSON Schema file"), from_file(StartFile::Schema)).key('s'),
        choice(
            tr!("An example value in a file"),
            from_file(StartFile::Example),
        )
        .key('e'),
    ];
    app.overlay.open(Dialog::menu(&tr!("Start from"), choices));
}

fn ask_run(app: &mut App) {
    let mut choices = Vec::new();
    let mut before = None;
    for (index, branches) in app.runs.trials().enumerate() {
        let Some((trunk, others)) = branches.split_first() else {
            continue;
        };
        let run = trunk.run();
        let mut label = format!("{} {}", index + 1, shown(report::summary(run)));
        for (number, branch) in (1..).zip(others) {
            label += &format!(" · {} {}", branch_name(number), shown(branch.run().outcome));
        }
        let choice = choice(label, Browsing::ShowTrial(index))
            .detail(&run.id)
            .preview(diff::between_runs(before, run));
        choices.push(choice);
        before = Some(run);
    }
    // The newest comes first.
    choices.reverse();
    let current = choices.len().saturating_sub(app.runs.trial_index() + 1);
    app.overlay
        .open(Dialog::list(&tr!("Earlier runs"), choices).starting_at(current));
}

fn show_trial(app: &mut App, index: usize) {
    app.runs.select_trial(index);
    app.touch(Stale::Task);
    app.say(tr!(
        "Showing run {number}. U restores its prompt.",
        number = index + 1
    ));
}

/// Puts a finished run on screen.
pub fn show_run(app: &mut App, state: Loop, exhibit: Option<Exhibit>) {
    app.feed.let_go();
    app.runs.add(state, exhibit);
    app.focus.bring_to_front(Tab::Raw);
    app.show_tab(Tab::Errors);
    app.touch(Stale::Task);
}

pub fn offer_history(app: &mut App, view: HistoryView, entries: Vec<(String, Entry)>) {
    let (title, when_empty) = match view {
        HistoryView::All => (marked!("History"), marked!("No runs are stored.")),
        HistoryView::AwaitingReview => (
            marked!("Waiting for review"),
            marked!("No runs wait for review."),
        ),
    };
    if entries.is_empty() {
        return app.say(translated(when_empty));
    }
    let mut choices = Vec::new();
    for (line, entry) in entries {
        let load = Browsing::LoadRun {
            id: entry.id,
            awaits_review: entry.awaits_review(),
        };
        choices.push(choice(line, load));
    }
    app.overlay.open(Dialog::list(translated(title), choices));
}

pub fn show_stored(app: &mut App, run: Box<Run>) {
    // An app may give one name to many prompts.
    if run.origin != Origin::Tapped && run.task_name() == app.workspace.file().name {
        show_beside_task(app, *run);
    } else {
        saving::guard_edits(app, Departure::OpenRecord(run));
    }
}

pub fn show_beside_task(app: &mut App, run: Run) {
    if let Some(state) = reopen(app, run) {
        show_record(app, state);
    }
}

pub fn show_with_own_task(app: &mut App, run: Run) {
    let own_task = run.task.clone();
    if let Some(state) = reopen(app, run) {
        let task = own_task.as_ref().unwrap_or(&state.job.task);
        let opened = Opened {
            case: Some(state.run.case()),
            ..Opened::read(TaskFile::of_task(task))
        };
        task::open(app, opened);
        show_record(app, state);
    }
}

fn show_record(app: &mut App, state: Loop) {
    if !app.is_unsaved(Tab::Input) {
        task::use_case(app, state.run.case());
    }
    show_run(app, state, None);
}

/// A saved run exactly as it was recorded. If it cannot be opened, the user is told why.
pub fn reopen(app: &mut App, run: Run) -> Option<Loop> {
    let job: Result<_> = match (&run.task, app.workspace.job()) {
        (Some(own), _) => job_of_record(app, own, &run.origin),
        (None, Some(open)) => Ok(open.clone()),
        (None, None) => {
            app.complain(tr!(
                "This record does not hold its task, and the open task has an error."
            ));
            return None;
        }
    };
    match job.and_then(|job| Loop::reopen(job, run)) {
        Ok(state) => Some(state),
        Err(error) => {
            app.complain(tr!("This run cannot be opened: {error}", error));
            None
        }
    }
}

fn job_of_record(app: &App, own: &TaskSpec, origin: &Origin) -> Result<Arc<Job>> {
    let task = TaskSpec {
        // A record names no command, and a branch from it must still meet the user's.
        validator: app.connector().config.validator_for(&own.name),
        ..own.clone()
    };
    match Job::new(task) {
        // An app may send a schema that reask cannot use. Its calls are still worth seeing.
        Err(_) if *origin == Origin::Tapped => Job::new(TaskSpec::default()),
        job => job,
    }
}
