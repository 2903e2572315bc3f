//! The thread that does all work on files and history, in the order in which it was asked for.

use super::{Courier, typed_path};
use crate::error::{Error, Result};
use crate::files::task_file::{TASK_FILE, TaskFile};
use crate::files::{self, init};
use crate::history::review::Decision;
use crate::history::{Filter, History, Recorder};
use crate::limits;
use crate::provider::api;
use crate::report;
use crate::task::config::Config;
use crate::tui::action::{Export, ExportKind, HistoryView};
use crate::tui::effect::{DiskDone, DiskJob};
use crate::tui::message::AppMessage;
use crate::tui::parts::Opened;
use crate::validator;
use crate::wording::phrase;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

const HISTORY_LISTED: u32 = 1000;
/// A home folder can hold a great many, and the list must come at once.
const NAMES_LOOKED_AT: usize = 2000;

pub struct DiskThread {
    jobs: mpsc::Sender<DiskJob>,
    thread: JoinHandle<()>,
}

struct Disk {
    config: Arc<Config>,
    recorder: Recorder,
}

impl DiskThread {
    pub fn start(config: Arc<Config>, recorder: Recorder, courier: Courier) -> Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let mut disk = Disk { config, recorder };
        let work = move || {
            for job in queue {
                courier.send(AppMessage::Disk(disk.work(job).map(Box::new)));
            }
        };
        let thread = thread::Builder::new()
            .stack_size(limits::STACK_BYTES)
            .spawn(work)
            .map_err(|error| Error::new(phrase!("cannot start: {error}", error)))?;
        Ok(Self { jobs, thread })
    }

    pub fn push(&self, job: DiskJob) {
        // The thread ends only with a panic, and that ends the process.
        let _ = self.jobs.send(job);
    }

    /// Waits for all that is queued.
    pub fn finish(self) {
        drop(self.jobs);
        let _ = self.thread.join();
    }
}

impl Disk {
    fn work(&mut self, job: DiskJob) -> Result<DiskDone> {
        match job {
            DiskJob::FindTasks => Ok(DiskDone::TasksFound(tasks_nearby())),
            DiskJob::OpenTask(name) => open_task(&name),
            DiskJob::CreateTask { folder, start } => {
                init::create(folder.as_ref(), &start, api::EXAMPLE_MODEL)?;
                open_task(&folder)
            }
            DiskJob::Reload { file, input_file } => reload(file, input_file),
            DiskJob::ReadReferences(mut file) => {
                file.read_references()?;
                Ok(DiskDone::ReferencesRead(file))
            }
            DiskJob::ReadExamples(mut file, named) => {
                file.read_examples(named, encoding_rs::UTF_8);
                Ok(DiskDone::ExamplesRead(file))
            }
            DiskJob::ReadAttachments(typed) => {
                let mut attachments = Vec::new();
                for path in typed_path::files_named(&typed)? {
                    attachments.push(files::attachment::read(&path)?);
                }
                Ok(DiskDone::AttachmentsRead(attachments))
            }
            DiskJob::Save { plan, texts, then } => {
                let saved = Box::new(plan.write()?);
                let opened = Opened::read(TaskFile::read(saved.path.clone(), false)?);
                Ok(DiskDone::Saved {
                    saved,
                    opened,
                    texts,
                    then,
                })
            }
            DiskJob::RememberModel(model) => {
                files::config::remember_model(&self.config.path, &model)?;
                Ok(DiskDone::ModelRemembered(self.config.path.clone()))
            }
            DiskJob::Export(export) if export.path.exists() => {
                Ok(DiskDone::ExportWouldReplace(export))
            }
            DiskJob::Export(export) | DiskJob::ExportOver(export) => {
                files::write_atomically(&export.path, &export.text)?;
                Ok(DiskDone::Exported(export.path, export.kind))
            }
            DiskJob::StoreCase(mut run) => {
                self.recorder.store(&mut run)?;
                Ok(DiskDone::Nothing)
            }
            DiskJob::StoreInBatch(batch, mut run, job) => {
                self.recorder.store_in(&batch, &mut run, &job.checker)?;
                Ok(DiskDone::Nothing)
            }
            DiskJob::ListBatches(home) => {
                let mut notes = Vec::new();
                if let Some(history) = History::existing(&self.config.data_folder)? {
                    notes = history.batches(&home)?;
                }
                Ok(DiskDone::BatchesListed(home, notes))
            }
            DiskJob::ReadBatch(started) => {
                let runs = self.history()?.runs_of_batch(started)?;
                Ok(DiskDone::BatchRead(started, runs))
            }
            DiskJob::RenameBatch(started, name) => {
                if let Some(history) = History::existing(&self.config.data_folder)? {
                    history.rename_batch(started, &name)?;
                }
                Ok(DiskDone::Nothing)
            }
            DiskJob::WriteReport(order) => self.work(DiskJob::Export(Export {
                text: report::eval::html_of(order.baseline.as_ref(), &order.shown),
                path: order.path,
                kind: ExportKind::Other,
            })),
            DiskJob::Amend(edit) => {
                let revision = files::amend::amend(&edit.file, &edit.case, &edit.amendment)?;
                Ok(DiskDone::Amended(revision, edit.deed))
            }
            DiskJob::Unamend(revision, deed) => {
                revision.undo()?;
                Ok(DiskDone::Unamended(deed))
            }
            DiskJob::StoreBranch(id, mut run) => {
                self.recorder.store(&mut run)?;
                Ok(DiskDone::BranchStored(id, run))
            }
            DiskJob::ListHistory(view) => self.list_history(view),
            DiskJob::LoadRun { id, awaits_review } => {
                let mut run = self.history()?.run(id)?;
                run.review = if awaits_review { Some(id) } else { None };
                Ok(DiskDone::RunLoaded(Box::new(run)))
            }
            DiskJob::Decide(id, decision) => {
                if let Decision::Correct(text) = &decision {
                    let run = self.history()?.run(id)?;
                    validator::require_valid_correction(&self.config, id, &run, text)?;
                }
                let state = self.history()?.decide(id, &decision)?;
                Ok(DiskDone::Decided { id, state })
            }
        }
    }

    fn history(&self) -> Result<History> {
        History::open(&self.config.data_folder)
    }

    fn list_history(&self, view: HistoryView) -> Result<DiskDone> {
        let filter = Filter {
            awaiting_review: matches!(view, HistoryView::AwaitingReview),
            limit: Some(HISTORY_LISTED),
            ..Filter::default()
        };
        let mut entries = Vec::new();
        if let Some(history) = History::existing(&self.config.data_folder)? {
            for entry in history.list(&filter)? {
                entries.push((entry.line(), entry));
            }
        }
        Ok(DiskDone::HistoryListed(view, entries))
    }
}

/// The current folder and those in it, where they hold a task.
fn tasks_nearby() -> Vec<String> {
    let mut names = vec![".".to_owned()];
    if let Ok(entries) = std::fs::read_dir(".") {
        for entry in entries.flatten().take(NAMES_LOOKED_AT) {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.retain(|name| Path::new(name).join(TASK_FILE).is_file());
    names.sort();
    names
}

fn open_task(name: &str) -> Result<DiskDone> {
    Ok(DiskDone::TaskOpened(Opened::read(TaskFile::open(name)?)))
}

fn reload(mut file: TaskFile, input_file: Option<PathBuf>) -> Result<DiskDone> {
    if !file.is_built_in {
        file = TaskFile::read(file.path, false)?;
    }
    let input = match input_file {
        Some(path) => Some(files::read_text(&path)?),
        None => None,
    };
    Ok(DiskDone::Reloaded(Opened::read(file), input))
}
