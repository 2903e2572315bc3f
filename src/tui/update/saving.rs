//! Saving the task and its cases, and asking before edits are lost. `files::save` does the writing.

use super::browsing::{self};
use super::{keeping, labelling, task};
use crate::files::save::{Addition, Destination, EditedTask, InputFate, SavePlan, Saved};
use crate::json;
use crate::task::case::{edge_cases, unused_id};
use crate::tui::action::{
    Action, AfterSave, Departure, LabelAction, Question, SaveRequest, Saving,
};
use crate::tui::app::{App, Stale};
use crate::tui::content::diff;
use crate::tui::effect::DiskJob;
use crate::tui::parts::{Choice, Dialog, Opened, TabTexts};
use crate::tui::tabs::Tab;
use crate::wording::{counted, shown, tr};
use std::path::{Path, PathBuf};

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
        Saving::Confirmed(request) => save(app, *request),
        Saving::WithInput(fate, request) => {
            if let Some(edited) = edited_task(app) {
                write(app, edited, Destination::InPlace, fate, *request);
            }
        }
        Saving::ThenLeave(departure) => save(app, SaveRequest::plain(AfterSave::Leave(departure))),
        Saving::DiscardAndLeave(departure) => browsing::depart(app, departure),
    }
}

fn ask_folder_for_copy(app: &mut App) {
    app.overlay.open(Dialog::text(
        &tr!("Save a copy of the task in which folder?"),
        &format!("{}-copy", app.workspace.file_stem()),
        Question::FolderToSaveIn(Box::new(SaveRequest::plain(AfterSave::Nothing))),
    ));
}

fn save_input_as_case(app: &mut App) {
    // It is a case already, so only its label can be news.
    if app.case_at_hand().is_some() && !app.workspace.file().is_built_in {
        return labelling::perform(app, LabelAction::Accept);
    }
    let Some(edited) = edited_task(app) else {
        return;
    };
    // A sample or a record is saved as a copy, which has a file of cases of its own.
    if !app.workspace.file().is_built_in
        && let Some(refusal) = edited.refusal_of_cases()
    {
        return app.complain(refusal);
    }
    let mut case = app.workspace.current_case(&app.buffers);
    if let Some(run) = app.runs.run()
        && run.input == case.input
        && app.workspace.has_attachments(&run.attachments)
        && run.value.is_some()
    {
        case.expect = run.value.clone();
    }
    let cases = app.workspace.cases();
    let known = cases
        .iter()
        .find(|known| known.id == case.id && known.input == case.input && known.vars == case.vars);
    if known.is_none() {
        case.id = unused_id(cases);
    }
    let mut label_change = None;
    if let Some(old) = known.and_then(|known| known.expect.as_ref())
        && let Some(new) = &case.expect
        && !json::same(old, new)
    {
        label_change = Some(diff::changed_values(old, new, &[]).join("\n"));
    }
    let title = tr!(
        "The case {id} has another expect. Replace it?",
        id = case.id
    );

    let id = &case.id;
    let mut notice = match case.expect {
        Some(_) => tr!(
            "Saved the case {id}, with the accepted value as expect.",
            id
        ),
        None => tr!(
            "Saved the case {id}, with no expect, since no value was accepted.",
            id
        ),
    };
    if Tab::saved().any(|tab| tab != Tab::Input && app.is_unsaved(tab)) {
        notice += &tr!(" Your edits to the task were saved with it.");
    }
    let request = SaveRequest {
        addition: Addition::Input(case),
        then: AfterSave::Say(notice),
    };
    let Some(change) = label_change else {
        return save(app, request);
    };
    let replace = Action::Save(Saving::Confirmed(Box::new(request)));
    let yes = Choice::new(tr!("Yes, take this run's value"), replace);
    let dialog = Dialog::confirmation(&title, tr!("No, keep the label"), yes, &change);
    app.overlay.open(dialog);
}

fn add_edge_cases(app: &mut App) {
    let workspace = &app.workspace;
    let limit = workspace.job().and_then(|job| job.task.max_input_chars);
    let sample = app.buffers[Tab::Input].text();
    let mut added = edge_cases(sample, limit, workspace.case());
    added.retain(|edge| workspace.cases().iter().all(|known| known.id != edge.id));
    let notice = tr!("Added {cases}.", cases = counted!(added.len(), "edge case"));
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
            &tr!("This task is a sample or a record. Save it in which folder?"),
            &app.workspace.file_stem(),
            Question::FolderToSaveIn(Box::new(request)),
        ));
        return;
    }
    let Some(edited) = edited_task(app) else {
        return;
    };
    match (&request.addition, edited.plain_input_fate()) {
        (Addition::Input(_), _) => write(
            app,
            edited,
            Destination::InPlace,
            InputFate::NewCase,
            request,
        ),
        (_, Some(fate)) => write(app, edited, Destination::InPlace, fate, request),
        (_, None) => ask_input_fate(app, &edited, &request),
    }
}

fn ask_input_fate(app: &mut App, edited: &EditedTask, request: &SaveRequest) {
    let saving = |fate| Action::Save(Saving::WithInput(fate, Box::new(request.clone())));
    let task_only = Choice::new(tr!("Save the task only"), saving(InputFate::NotSaved)).key('t');
    if let Some(refusal) = edited.refusal_of_cases() {
        let choices = vec![task_only.preview(shown(refusal))];
        let title = &tr!("The input has changed, and cannot be saved.");
        return app.overlay.open(Dialog::menu(title, choices));
    }
    let mut choices =
        vec![Choice::new(tr!("Add it as a new case"), saving(InputFate::NewCase)).key('a')];
    if let Some(case) = edited.replaceable_case() {
        let label = tr!("Replace the case {id}", id = case.id);
        choices.push(Choice::new(label, saving(InputFate::OverItsCase)).key('r'));
    }
    choices.push(task_only);
    app.overlay.open(Dialog::menu(
        &tr!("The input has changed. Where should it go?"),
        choices,
    ));
}

/// A copy replaces nothing, so there is nothing to ask.
pub fn save_in(app: &mut App, folder: PathBuf, request: SaveRequest) {
    keeping::write_held_choices(app);
    if let Some(edited) = edited_task(app) {
        let fate = edited.plain_input_fate().unwrap_or(InputFate::NewCase);
        write(app, edited, Destination::NewFolder(folder), fate, request);
    }
}

/// If it cannot be saved, the user is shown why.
fn edited_task(app: &mut App) -> Option<EditedTask> {
    match app.workspace.edited_task(&app.buffers) {
        Ok(edited) => Some(edited),
        Err(mut problem) => {
            problem.message = tr!("Not saved: {problem}", problem = problem.message);
            task::show_problem(app, problem);
            None
        }
    }
}

fn write(
    app: &mut App,
    mut task: EditedTask,
    destination: Destination,
    input_fate: InputFate,
    request: SaveRequest,
) {
    app.feed.let_go();
    let mut texts = app.buffers.saved_texts();
    if input_fate == InputFate::NotSaved {
        texts.insert(Tab::Input, task.case.input.clone());
        task.case.attachments = app.workspace.case().attachments.clone();
    }
    let plan = SavePlan {
        task,
        destination,
        addition: request.addition,
        input_fate,
    };
    app.outbox.push_disk(DiskJob::Save {
        plan: Box::new(plan),
        texts,
        then: request.then,
    });
}

/// `texts` are those that were written. The user may have typed on since.
pub fn finish(app: &mut App, saved: Saved, opened: Opened, texts: TabTexts, then: AfterSave) {
    let path = opened.file.path.clone();
    let mut notice = match &then {
        AfterSave::Say(notice) => notice.clone(),
        AfterSave::Nothing | AfterSave::Leave(_) => tr!("Saved."),
    };
    if saved.is_input_rescued {
        notice += &tr!(" The input is the case {id}.", id = saved.case.id);
    }
    notice += &list_files(&saved.written, opened.file.folder());
    if saved.input.is_some() && !saved.case.attachments.is_empty() {
        notice += &tr!(" An input's own file holds no attachments; + saves them in a case.");
    }
    if app.workspace.job().is_none() {
        notice += &tr!(" The task has a mistake, which F5 shows.");
    }
    app.workspace.note_saved(path, saved.case, texts);
    task::absorb(app, opened, saved.input);
    app.say(notice);
    app.touch(Stale::Task);
    if let AfterSave::Leave(departure) = then {
        browsing::depart(app, departure);
    }
}

fn list_files(written: &[PathBuf], folder: &Path) -> String {
    let mut inside = Vec::new();
    let mut sentences = String::new();
    for path in written {
        match path.strip_prefix(folder) {
            Ok(name) => inside.push(name.display().to_string()),
            Err(_) => sentences += &tr!(" Wrote {path}.", path = path.display()),
        }
    }
    if written.is_empty() {
        tr!(" No file needed a change.")
    } else if inside.is_empty() {
        sentences
    } else if folder.as_os_str().is_empty() {
        tr!(
            " Wrote {names}.{sentences}",
            names = inside.join(", "),
            sentences
        )
    } else {
        tr!(
            " Wrote {names} in {folder}.{sentences}",
            names = inside.join(", "),
            folder = folder.display(),
            sentences
        )
    }
}

/// Leaves at once, or after asking if that would lose edits.
pub fn guard_edits(app: &mut App, departure: Departure) {
    let unsaved: Vec<Tab> = Tab::saved().filter(|tab| app.is_unsaved(*tab)).collect();
    if unsaved.is_empty() {
        return browsing::depart(app, departure);
    }
    let titles = task::titles(&unsaved, ", ");
    let (title, saving, discarding) = match departure {
        Departure::Quit => (
            tr!("Unsaved edits in {titles}. Really quit?", titles),
            tr!("Save, then quit"),
            tr!("Yes, quit without saving"),
        ),
        _ => (
            tr!("Unsaved edits in {titles}. Really leave?", titles),
            tr!("Save, then leave"),
            tr!("Yes, leave without saving"),
        ),
    };
    let save = Action::Save(Saving::ThenLeave(departure.clone()));
    let discard = Action::Save(Saving::DiscardAndLeave(departure));
    let choices = vec![
        Choice::new(saving, save).key('s'),
        Choice::new(discarding, discard).key('y'),
        Choice::new(tr!("No, keep editing"), Action::Nothing).key('n'),
    ];

    app.overlay.open(Dialog::menu(&title, choices));
}
