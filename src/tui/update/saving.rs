//! Saving the task and its cases, and asking before edits are lost. `files::save` does the writing.

use super::browsing::{self};
use super::task;
use crate::files::save::{Addition, Destination, SavePlan, Saved};
use crate::task::case::{edge_cases, unused_id};
use crate::text;
use crate::tui::action::{Action, AfterSave, Departure, Question, SaveRequest, Saving};
use crate::tui::app::{App, Stale};
use crate::tui::effect::DiskJob;
use crate::tui::parts::{Choice, Dialog, Opened, TabTexts};
use crate::tui::tabs::Tab;
use std::path::PathBuf;

impl SaveRequest {
    fn plain(then: AfterSave) -> Self {
        Self {
            addition: Addition::Nothing,
            then,
        }
    }
}

pub fn perform(app: &mut App, action: Saving) {
    match action {
        Saving::Task => save(app, SaveRequest::plain(AfterSave::Nothing)),
        Saving::Copy => ask_folder_for_copy(app),
        Saving::InputAsCase => save_input_as_case(app),
        Saving::EdgeCases => add_edge_cases(app),
        Saving::ThenLeave(departure) => save(app, SaveRequest::plain(AfterSave::Leave(departure))),
        Saving::DiscardAndLeave(departure) => browsing::depart(app, departure),
    }
}

fn ask_folder_for_copy(app: &mut App) {
    app.overlay.open(Dialog::text(
        "Save a copy of the task in which folder?",
        &format!("{}-copy", app.workspace.file().name),
        Question::FolderToSaveIn(Box::new(SaveRequest::plain(AfterSave::Nothing))),
    ));
}

fn save_input_as_case(app: &mut App) {
    let mut case = app.workspace.current_case(&app.buffers);
    if let Some(run) = app.runs.run()
        && run.input == case.input
        && run.value.is_some()
    {
        case.expect = run.value.clone();
    }
    let cases = app.workspace.cases();
    let is_known = cases
        .iter()
        .any(|known| known.id == case.id && known.input == case.input);
    if !is_known {
        case.id = unused_id(cases);
    }

    let label = match case.expect {
        Some(_) => "with the accepted value as expect",
        None => "with no expect, since no value was accepted",
    };
    let mut notice = format!("Saved the case {}, {label}.", case.id);
    if Tab::saved().any(|tab| tab != Tab::Input && app.is_unsaved(tab)) {
        notice += " Your edits to the task were saved with it.";
    }
    let request = SaveRequest {
        addition: Addition::Input(case),
        then: AfterSave::Say(notice),
    };
    save(app, request);
}

fn add_edge_cases(app: &mut App) {
    let workspace = &app.workspace;
    let limit = workspace.job().and_then(|job| job.task.max_input_chars);
    let sample = app.buffers[Tab::Input].text();
    let mut added = edge_cases(sample, limit, &workspace.case().vars);
    added.retain(|edge| workspace.cases().iter().all(|known| known.id != edge.id));
    let notice = format!("Added {}.", text::count(added.len(), "edge case"));
    let request = SaveRequest {
        addition: Addition::Others(added),
        then: AfterSave::Say(notice),
    };
    save(app, request);
}

fn save(app: &mut App, request: SaveRequest) {
    let file = app.workspace.file();
    if file.is_built_in {
        app.overlay.open(Dialog::text(
            "This task is a sample or a record. Save it in which folder?",
            &file.name,
            Question::FolderToSaveIn(Box::new(request)),
        ));
    } else {
        write(app, Destination::InPlace, request);
    }
}

pub fn save_in(app: &mut App, folder: PathBuf, request: SaveRequest) {
    write(app, Destination::NewFolder(folder), request);
}

fn write(app: &mut App, destination: Destination, request: SaveRequest) {
    let edited_task = match app.workspace.edited_task(&app.buffers) {
        Ok(edited_task) => edited_task,
        Err(mut problem) => {
            problem.message = format!("Not saved: {}", problem.message);
            return task::show_problem(app, problem);
        }
    };
    let plan = SavePlan {
        task: edited_task,
        destination,
        addition: request.addition,
    };
    app.outbox.push_disk(DiskJob::Save {
        plan: Box::new(plan),
        texts: app.buffers.saved_texts(),
        then: request.then,
    });
}

/// `texts` are those that were written. The user may have typed on since.
pub fn finish(app: &mut App, saved: Saved, opened: Opened, texts: TabTexts, then: AfterSave) {
    let path = opened.file.path.clone();
    let mut notice = format!("Saved {}.", path.display());
    if saved.is_input_rescued {
        notice += &format!(" The input is the case {}.", saved.case.id);
    }
    app.workspace.note_saved(path, saved.case, texts);
    task::absorb(app, opened, saved.input);
    app.say(notice);
    app.touch(Stale::Task);
    match then {
        AfterSave::Nothing => {}
        AfterSave::Say(notice) => app.say(notice),
        AfterSave::Leave(departure) => browsing::depart(app, departure),
    }
}

/// Leaves at once, or after asking if that would lose edits.
pub fn guard_edits(app: &mut App, departure: Departure) {
    let unsaved: Vec<Tab> = Tab::saved().filter(|tab| app.is_unsaved(*tab)).collect();
    if unsaved.is_empty() {
        return browsing::depart(app, departure);
    }
    let verb = match departure {
        Departure::Quit => "quit",
        _ => "leave",
    };
    let save = Action::Save(Saving::ThenLeave(departure.clone()));
    let discard = Action::Save(Saving::DiscardAndLeave(departure));
    let choices = vec![
        Choice::new(format!("Save, then {verb}"), save).key('s'),
        Choice::new(format!("Yes, {verb} without saving"), discard).key('y'),
        Choice::new("No, keep editing", Action::Nothing).key('n'),
    ];
    let titles = task::titles(&unsaved, ", ");
    let title = format!("Unsaved edits in {titles}. Really {verb}?");
    app.overlay.open(Dialog::menu(&title, choices));
}
