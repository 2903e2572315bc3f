//! Everything that the workbench can ask of the world. Only `world` carries these out.

use super::parts::{BranchId, Deed, Opened, Petition, TabTexts, Ticket};
use super::tabs::Tab;
use crate::export::Target;
use crate::files::amend::{Amendment, Revision};
use crate::files::init::Start;
use crate::files::save::{SavePlan, Saved};
use crate::files::task_file::TaskFile;
use crate::history::review::{Decision, ReviewState};
use crate::history::{BatchNote, Entry};
use crate::repair::{Attempt, Call, Job, Loop, Run};
use crate::report::eval::ReportSide;
use crate::task::{Attachment, Case};
use crate::tui::action::{AfterSave, Export, ExportKind, HistoryView, ImproveOrder};
use jiff::Timestamp;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub enum Effect {
    Call {
        ticket: Ticket,
        state: Box<Loop>,
        call: Box<Call>,
    },
    RunCases {
        ticket: Ticket,
        job: Arc<Job>,
        cases: Vec<Case>,
    },
    Improve(Ticket, Box<ImproveErrand>),
    /// Ends the call, the batch or the search that is out.
    Cancel,
    ListModels(String),
    Disk(Box<DiskJob>),
    ScheduleSlide(Ticket, Duration),
    ExportTask(Target, Box<Loop>),
    /// Builds its first request, and sends nothing.
    TryRequest(Ticket, Box<Loop>),
    /// Takes the place of the one before, if that is still out.
    Validate(Box<Hearing>),
    MakePreview(Attachment),
    Copy(String),
    OpenEditor(Tab),
    CaptureMouse(bool),
}

/// All that a search for a better task needs, but for its providers.
pub struct ImproveErrand {
    /// As edited.
    pub file: TaskFile,
    pub job: Arc<Job>,
    pub cases: Vec<Case>,
    pub order: ImproveOrder,
    pub out: PathBuf,
}

/// A change to one case in the user's file.
pub struct CaseEdit {
    pub file: TaskFile,
    pub case: Case,
    pub amendment: Amendment,
    pub deed: Deed,
}

pub struct ReportOrder {
    pub path: PathBuf,
    pub shown: ReportSide,
    pub baseline: Option<ReportSide>,
}

/// A value for the user's validator.
pub struct Hearing {
    pub petition: Petition,
    pub job: Arc<Job>,
    pub input: String,
    pub attempt: Attempt,
}

/// Work on files or history. It is done in order, off the drawing thread.
pub enum DiskJob {
    FindTasks,
    OpenTask(String),
    CreateTask {
        folder: String,
        start: Start,
    },
    Reload {
        file: TaskFile,
        input_file: Option<PathBuf>,
    },
    ReadReferences(TaskFile),
    /// With the file that `[examples]` names.
    ReadExamples(TaskFile, Option<String>),
    /// With the path, or paths, as typed.
    ReadAttachments(String),
    Save {
        plan: Box<SavePlan>,
        texts: TabTexts,
        then: AfterSave,
    },
    RememberModel(String),
    /// Stops short of replacing a file.
    Export(Export),
    ExportOver(Export),
    StoreCase(Box<Run>),
    StoreInBatch(BatchNote, Box<Run>, Arc<Job>),
    /// With where their task is.
    ListBatches(String),
    ReadBatch(Timestamp),
    RenameBatch(Timestamp, String),
    WriteReport(Box<ReportOrder>),
    Amend(Box<CaseEdit>),
    /// With what it had done, in words.
    Unamend(Revision, String),
    StoreBranch(BranchId, Box<Run>),
    ListHistory(HistoryView),
    LoadRun {
        id: i64,
        awaits_review: bool,
    },
    Decide(i64, Decision),
}

/// What came of a [`DiskJob`].
pub enum DiskDone {
    Nothing,
    TasksFound(Vec<String>),
    TaskOpened(Opened),
    /// With the text of the input's file, if it has one.
    Reloaded(Opened, Option<String>),
    ReferencesRead(TaskFile),
    ExamplesRead(TaskFile),
    AttachmentsRead(Vec<Attachment>),
    Saved {
        saved: Box<Saved>,
        opened: Opened,
        texts: TabTexts,
        then: AfterSave,
    },
    /// With the path of the config that now names it.
    ModelRemembered(PathBuf),
    Exported(PathBuf, ExportKind),
    ExportWouldReplace(Export),
    BranchStored(BranchId, Box<Run>),
    /// With where their task is.
    BatchesListed(String, Vec<BatchNote>),
    BatchRead(Timestamp, Vec<Run>),
    Amended(Revision, Deed),
    Unamended(String),
    /// Each entry with its line, which takes the system's time zone to write.
    HistoryListed(HistoryView, Vec<(String, Entry)>),
    RunLoaded(Box<Run>),
    Decided {
        id: i64,
        state: ReviewState,
    },
}

/// The effects that wait to be carried out.
#[derive(Default)]
pub struct Outbox {
    effects: Vec<Effect>,
    last_ticket: Ticket,
}

impl Outbox {
    pub fn push(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn push_disk(&mut self, job: DiskJob) {
        self.push(Effect::Disk(Box::new(job)));
    }

    pub fn take(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn new_ticket(&mut self) -> Ticket {
        self.last_ticket = self.last_ticket.next();
        self.last_ticket
    }
}
