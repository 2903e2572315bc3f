//! Everything that the user can ask for.

use super::tabs::Tab;
use crate::export::Target;
use crate::files::init::Start;
use crate::files::save::{Addition, InputFate};
use crate::json::Path;
use crate::repair::Run;
use crate::task::examples::Pick;
use crate::task::settings::{Mode, Strategy};
use crate::task::{Attachment, Case};
use serde_json::Value;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use tokio::sync::mpsc;

/// What the user can ask for, by a key or in a dialog. Each kind has its own file in `update`.
#[derive(Clone)]
pub enum Action {
    Navigate(Navigation),
    Probe(Probing),
    Edit(Editing),
    Attach(Attaching),
    Run(Running),
    Choose(Choosing),
    Cases(CaseAction),
    Batch(BatchAction),
    Label(LabelAction),
    Improve(ImproveAction),
    Browse(Browsing),
    Feed(FeedAction),
    Review(Reviewing),
    Save(Saving),
    Share(Sharing),
    /// The "No" of a menu.
    Nothing,
}

#[derive(Clone)]
pub enum Navigation {
    Show(Tab),
    Pane(Direction),
    Tab(Direction),
    Attempt(Direction),
    Line(Direction),
    Page(Direction),
    Edge(Direction),
    NextBranch,
    SourceOfIssue,
    AskSearch,
    Match(Direction),
    BackOut,
    ToggleZoom,
    ToggleRecheck,
    ToggleMouse,
    Help,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

impl Direction {
    pub fn step(self) -> isize {
        match self {
            Self::Back => -1,
            Self::Forward => 1,
        }
    }

    /// The index beside `index` among `count`, going round at the ends.
    pub fn around(self, index: usize, count: usize) -> usize {
        (index + count).saturating_add_signed(self.step()) % count.max(1)
    }
}

#[derive(Clone)]
pub enum Probing {
    Value(Direction),
    Token(Direction),
}

#[derive(Clone)]
pub enum Editing {
    Start,
    Stop,
    OpenScratch,
    OpenEditor,
    Revert,
    RestorePrompt,
    KeepFeedback,
    EditOutputRules,
    TidyJson,
}

#[derive(Clone)]
pub enum Attaching {
    AskFile,
    AskRemoval,
    Remove(Attachment),
}

#[derive(Clone)]
pub enum Running {
    /// Starts a run, or goes on with the paused one.
    Go(Pace),
    Cancel,
    SubmitPaste,
    Branch,
    GiveUp,
    AgreeToDownload(mpsc::UnboundedSender<bool>),
}

/// How far a run goes by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    ToTheEnd,
    OneAttempt,
}

#[derive(Clone)]
pub enum Choosing {
    AskCommand,
    AskModel,
    AskMode,
    AskStrategy,
    AskExamples,
    AskPick,
    AskCase,
    Provider(String, AfterModel),
    Model(String, AfterModel),
    Mode(Mode),
    Strategy(Strategy),
    Examples(usize),
    Pick(Pick),
    Case(usize),
}

/// What was waiting for a model to be chosen.
#[derive(Clone, Copy)]
pub enum AfterModel {
    Nothing,
    Go(Pace),
    RunCases,
    Improve,
}

#[derive(Clone)]
pub enum CaseAction {
    Show,
    /// Or clears the search, if there is one.
    Leave,
    OpenSelected,
    /// To a case that is wrong or has no valid value.
    StepFailures(Direction),
    ToggleFailures,
    AskFilter,
    AskSearch,
    Filter(CaseFilter),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum CaseFilter {
    #[default]
    All,
    /// Wrong, or with no valid value.
    Failures,
    Wrong,
    Invalid,
    Damaged,
    /// The most doubtful first.
    Unlabelled,
    NotRun,
    Fixed,
    Broken,
    /// With a folded path, like the next two.
    WrongAt(String),
    NewlyWrongAt(String),
    ErrorAt(String),
    /// Those that were listed when a batch began, since their results are about to change.
    Picked(HashSet<CaseContent>),
}

/// A hash of what a case gives the model. A run belongs to a case by this, since an id may be
/// changed, or be just a line number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CaseContent(pub u64);

#[derive(Clone)]
pub enum BatchAction {
    /// Goes on with the batch on screen, or begins one if nothing is left of that.
    Run,
    RunAfresh,
    AskShown,
    AskBaseline,
    Show(usize),
    CompareWith(Option<usize>),
    AskName,
    ShowDifferences,
    AskReportPath,
}

#[derive(Clone)]
pub enum LabelAction {
    Accept,
    Skip,
    Mend,
    AskField(Arc<LabelDraft>),
    AskValue(Arc<LabelDraft>, Path),
    /// With the field's row in the list.
    RemoveField(Arc<LabelDraft>, Path, usize),
    Save(Arc<LabelDraft>),
    AskId,
    Delete,
    Undo,
}

/// A label that has not been saved yet.
#[derive(Clone)]
pub struct LabelDraft {
    pub case: Case,
    pub value: Value,
}

#[derive(Clone)]
pub enum ImproveAction {
    /// Or shows the search that is under way.
    AskBudget,
    AskFolder(ImproveOrder),
}

/// What the user has chosen for a search so far.
#[derive(Clone)]
pub struct ImproveOrder {
    pub budget: u64,
    pub teacher: Option<String>,
}

#[derive(Clone)]
pub enum Browsing {
    AskTask,
    AskNewTask,
    AskStartFile {
        folder: String,
        file: StartFile,
    },
    AskPastedExample(String),
    AskRun,
    ShowTrial(usize),
    AskExhibit,
    StepGallery(Direction),
    AskHistory(HistoryView),
    LoadRun {
        id: i64,
        awaits_review: bool,
    },
    /// Asks first, if edits would be lost.
    LeaveFor(Departure),
}

/// A way of leaving the task on screen.
#[derive(Clone)]
pub enum Departure {
    Quit,
    OpenTask(String),
    CreateTask {
        folder: String,
        start: Start,
    },
    OpenExhibit(String),
    PlayGallery,
    /// With the task that it holds.
    OpenRecord(Box<Run>),
    /// The same, to work on that task.
    TakeAsTask(Box<Run>),
    /// One of the runs of a tap or of a file, by its number.
    ShowFromFeed(usize),
}

/// For the runs of a tap, or of a file of records.
#[derive(Clone)]
pub enum FeedAction {
    AskRun,
    Step(Direction),
    ToggleFollowing,
    TakeAsTask,
    ShowVariables,
    CopyVariables,
}

#[derive(Clone, Copy)]
pub enum HistoryView {
    All,
    AwaitingReview,
}

/// A kind of file that a new task can start from.
#[derive(Clone, Copy)]
pub enum StartFile {
    Schema,
    Example,
}

#[derive(Clone)]
pub enum Reviewing {
    Approve,
    Correct,
    Reject,
}

#[derive(Clone)]
pub enum Saving {
    Task,
    Copy,
    InputAsCase,
    EdgeCases,
    /// A save that the user has confirmed.
    Confirmed(Box<SaveRequest>),
    /// A save in place, once the user has said what becomes of the input.
    WithInput(InputFate, Box<SaveRequest>),
    ThenLeave(Departure),
    DiscardAndLeave(Departure),
}

#[derive(Clone)]
pub struct SaveRequest {
    pub addition: Addition,
    pub then: AfterSave,
}

/// What to do once saving has worked.
#[derive(Clone)]
pub enum AfterSave {
    Nothing,
    Say(String),
    Leave(Departure),
}

#[derive(Clone)]
pub enum Sharing {
    Copy,
    CopyCurl,
    AskExport(ExportFormat),
    ExportTask(Target),
    CopyExport(String),
    /// The path is a suggestion.
    AskExportPath(Export),
    Replace(Export),
}

#[derive(Clone, Copy)]
pub enum ExportFormat {
    Record,
    Markdown,
    Html,
}

#[derive(Clone)]
pub struct Export {
    pub path: PathBuf,
    pub text: String,
    pub kind: ExportKind,
}

#[derive(Clone, Copy)]
pub enum ExportKind {
    Record,
    Other,
}

/// What a dialog wants typed.
pub enum Question {
    Search,
    SearchCases,
    NameOfBatch,
    FileForReport,
    ValueOfField(Arc<LabelDraft>, Path),
    IdOfCase(Box<Case>),
    Model(AfterModel),
    ModelOf { provider: String, then: AfterModel },
    TaskToOpen,
    Budget,
    Teacher { budget: u64 },
    FolderForImproved(ImproveOrder),
    FileToAttach,
    FolderForNewTask,
    FileToStartFrom { folder: String, file: StartFile },
    ExampleToStartFrom { folder: String },
    FolderToSaveIn(Box<SaveRequest>),
    FileToExportTo(ExportFormat, Box<Run>),
    FileToExportTaskTo(Export),
}
