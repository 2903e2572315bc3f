//! What each message does to the `App`. There is a file for each feature.

mod attaching;
mod batches;
mod browsing;
mod cases;
mod choosing;
mod editing;
mod eval_file;
mod feed;
mod gallery;
mod improving;
mod input;
mod keeping;
mod labelling;
mod mending;
mod navigation;
mod probing;
mod refresh;
mod reviewing;
mod running;
mod saving;
mod sharing;
mod start;
mod task;

pub use feed::catch_up;
pub use refresh::refresh;
pub use running::wind_down;
pub use start::{Awaited, show_first, start};

use super::app::{App, Stale};
use super::effect::{DiskDone, DiskJob};
use super::message::AppMessage;
use crate::files::expand_home;
use crate::files::init::Start;
use crate::tui::action::{Action, Departure, ImproveOrder, Question};
use std::path::PathBuf;

/// Returns whether the screen may have changed.
pub fn update(app: &mut App, message: AppMessage) -> bool {
    match message {
        AppMessage::Input(event) => return input::take(app, event),
        AppMessage::InputEnded => {
            app.is_quitting = true;
            return false;
        }
        AppMessage::FilesChanged => {
            task::reload(app);
            return false;
        }
        AppMessage::Tap(news) => feed::take_news(app, news),
        AppMessage::PreviewMade(hash, preview) => app.previews.put(hash, preview),
        AppMessage::TaskExported(target, Ok(text)) => sharing::offer_export(app, target, text),
        AppMessage::RequestTried(ticket, refusal) => {
            if !app.workspace.note_tried(ticket, refusal) {
                return false;
            }
            app.touch(Stale::Content);
        }
        AppMessage::Validated(petition, ruling) => {
            app.rulings.put(*petition, ruling.map(|attempt| *attempt));
            app.touch(Stale::Content);
        }
        AppMessage::Call(ticket, news) => running::take_news(app, ticket, news),
        AppMessage::Batch(ticket, news) => batches::take_news(app, ticket, news),
        AppMessage::Improve(ticket, news) => improving::take_news(app, ticket, news),
        AppMessage::ConsentNeeded(question, answer) => running::ask_consent(app, &question, answer),
        AppMessage::ModelsListed { provider, models } => {
            choosing::offer_models(app, &provider, models);
        }
        AppMessage::Disk(Ok(done)) => take_from_disk(app, *done),
        AppMessage::Disk(Err(error)) => {
            app.labelling.stop_waiting();
            app.complain(error);
        }
        AppMessage::TaskExported(_, Err(error)) => app.complain(error),
        AppMessage::WholeRecordRead(run) => start::replace_glimpse(app, *run),
        AppMessage::EditorClosed(tab, text) => editing::take_from_editor(app, tab, text),
        AppMessage::SlideIsDue(ticket) => gallery::next_slide(app, ticket),
    }
    true
}

fn perform(app: &mut App, action: Action) {
    match action {
        Action::Navigate(action) => navigation::perform(app, action),
        Action::Probe(action) => probing::perform(app, action),
        Action::Edit(action) => editing::perform(app, action),
        Action::Attach(action) => attaching::perform(app, action),
        Action::Run(action) => running::perform(app, action),
        Action::Choose(action) => choosing::perform(app, action),
        Action::Cases(action) => cases::perform(app, action),
        Action::Batch(action) => batches::perform(app, action),
        Action::Label(action) => labelling::perform(app, action),
        Action::Improve(action) => improving::perform(app, action),
        Action::Browse(action) => browsing::perform(app, action),
        Action::Feed(action) => feed::perform(app, action),
        Action::Review(action) => reviewing::perform(app, action),
        Action::Save(action) => saving::perform(app, action),
        Action::Share(action) => sharing::perform(app, action),
        Action::Nothing => {}
    }
}

fn answer(app: &mut App, question: Question, text: String) {
    match question {
        Question::Search => navigation::search_for(app, text),
        Question::SearchCases => cases::search_for(app, text),
        Question::NameOfBatch => batches::rename(app, text),
        Question::FileForReport => batches::write_report(app, expand_home(text).into()),
        Question::ValueOfField(draft, path) => mending::take_value(app, &draft, &path, &text),
        Question::IdOfCase(case) => labelling::rename(app, *case, text),
        Question::Model(then) => choosing::use_model(app, text, then),
        Question::ModelOf { provider, then } => {
            choosing::use_model(app, choosing::model_of(&provider, &text), then);
        }
        Question::TaskToOpen => saving::guard_edits(app, Departure::OpenTask(expand_home(text))),
        Question::Budget => improving::ask_teacher(app, &text),
        Question::Teacher { budget } => improving::ask_folder(
            app,
            ImproveOrder {
                budget,
                teacher: Some(text),
            },
        ),
        Question::FolderForImproved(order) => {
            improving::start(app, order, expand_home(text).into())
        }
        Question::FileToAttach => app.outbox.push_disk(DiskJob::ReadAttachments(text)),
        Question::FolderForNewTask => browsing::ask_start(app, expand_home(text)),
        Question::FileToStartFrom { folder, file } => {
            let start = file.start(PathBuf::from(expand_home(text)));
            saving::guard_edits(app, Departure::CreateTask { folder, start });
        }
        Question::ExampleToStartFrom { folder } => {
            let start = Start::Pasted(text);
            saving::guard_edits(app, Departure::CreateTask { folder, start });
        }
        Question::FolderToSaveIn(request) => {
            saving::save_in(app, expand_home(text).into(), *request);
        }
        Question::FileToExportTaskTo(mut export) => {
            export.path = expand_home(text).into();
            app.outbox.push_disk(DiskJob::Export(export));
        }
        Question::FileToExportTo(format, run) => {
            sharing::export(app, expand_home(text).into(), format, *run);
        }
    }
}

fn take_from_disk(app: &mut App, done: DiskDone) {
    match done {
        DiskDone::Nothing => {}
        DiskDone::TasksFound(folders) => browsing::offer_tasks(app, folders),
        DiskDone::TaskOpened(opened) => {
            running::cancel(app);
            task::open(app, opened);
        }
        DiskDone::Reloaded(opened, input) => {
            task::absorb(app, opened, input);
            labelling::conclude(app);
        }
        DiskDone::ReferencesRead(file) => {
            app.workspace.absorb_references(file);
            app.touch(Stale::Task);
        }
        DiskDone::ExamplesRead(file) => {
            app.workspace.absorb_examples(file);
            app.touch(Stale::Task);
        }
        DiskDone::AttachmentsRead(attachments) => attaching::attach(app, attachments),
        DiskDone::Saved {
            saved,
            opened,
            texts,
            then,
        } => saving::finish(app, *saved, opened, texts, then),
        DiskDone::ModelRemembered(path) => choosing::report_default_model(app, &path),
        DiskDone::Exported(path, kind) => sharing::report_export(app, &path, kind),
        DiskDone::ExportWouldReplace(export) => sharing::ask_to_replace(app, export),
        DiskDone::BranchStored(id, run) => app.runs.note_stored(id, &run),
        DiskDone::BatchesListed(home, notes) => batches::take_stored(app, &home, notes),
        DiskDone::BatchRead(started, runs) => batches::take_read(app, started, runs),
        DiskDone::Amended(revision, deed) => labelling::report(app, revision, deed),
        DiskDone::Unamended(deed) => labelling::report_undo(app, &deed),
        DiskDone::HistoryListed(view, entries) => browsing::offer_history(app, view, entries),
        DiskDone::RunLoaded(run) => browsing::show_stored(app, run),
        DiskDone::Decided { id, state } => reviewing::report(app, id, state),
    }
}
