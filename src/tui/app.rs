//! The workbench's state: its parts, and the questions that take more than one of them to answer.

use super::effect::Outbox;
use super::parts::{
    Buffers, CaseBoard, Feed, Focus, Grading, Improving, Labelling, Mouse, Notice, Opened, Overlay,
    Overrides, Petition, Previews, Probe, Rulings, Runs, Slideshow, TabTexts, Workspace,
};
use super::tabs::{Pane, Tab, TabKind};
use crate::error::Result;
use crate::files::record::SavedRuns;
use crate::gallery::Exhibit;
use crate::issue::Issue;
use crate::provider::Connector;
use crate::repair::{Attempt, Origin, Run};
use crate::tap::observer::TapNews;
use crate::wording::shown;
use std::fmt::Display;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinHandle;

/// What the workbench starts with.
pub struct Launch {
    pub connector: Connector,
    pub overrides: Overrides,
    pub opened: Opened,
    pub first_view: FirstView,
    pub has_mouse: bool,
    pub has_colour: bool,
}

/// What is on screen when the workbench opens.
pub enum FirstView {
    Task,
    Record(Box<Run>),
    /// The first attempt of a large record, and the reading of the whole, which is under way.
    Glimpse(Box<Run>, JoinHandle<Result<Run>>),
    Records(SavedRuns),
    Tap {
        news: UnboundedReceiver<TapNews>,
        variables: Vec<(String, String)>,
    },
    Exhibit(String),
    GalleryList,
    /// From this entry on.
    PlayingGallery(String),
}

/// Each part keeps its own fields private. Nothing here touches a file or a socket.
pub struct App {
    pub workspace: Workspace,
    pub buffers: Buffers,
    pub runs: Runs,
    pub cases: CaseBoard,
    pub labelling: Labelling,
    pub grading: Grading,
    pub feed: Feed,
    pub improving: Improving,
    pub rulings: Rulings,
    pub previews: Previews,
    pub probe: Probe,
    pub focus: Focus,
    pub overlay: Overlay,
    pub slideshow: Slideshow,
    pub mouse: Mouse,
    pub outbox: Outbox,
    pub is_quitting: bool,
    connector: Connector,
    notice: Option<Notice>,
    stale: Stale,
}

/// What must be worked out again before the next frame. Each implies those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stale {
    Nothing,
    Highlight,
    Content,
    Task,
}

impl App {
    pub fn new(connector: Connector, workspace: Workspace, mouse: Mouse) -> Self {
        Self {
            buffers: Buffers::holding(workspace.saved_texts()),
            workspace,
            runs: Runs::default(),
            cases: CaseBoard::default(),
            labelling: Labelling::default(),
            grading: Grading::default(),
            feed: Feed::default(),
            improving: Improving::default(),
            previews: Previews::default(),
            probe: Probe::default(),
            rulings: Rulings::default(),
            focus: Focus::default(),
            overlay: Overlay::Nothing,
            slideshow: Slideshow::default(),
            mouse,
            outbox: Outbox::default(),
            is_quitting: false,
            connector,
            notice: None,
            stale: Stale::Task,
        }
    }

    pub fn connector(&self) -> &Connector {
        &self.connector
    }

    pub fn compile(&mut self) {
        self.workspace.compile(&self.buffers, &self.connector);
    }

    /// The board is left as it is while nothing shows it, so that typing costs it nothing.
    pub fn update_board(&mut self) {
        let workspace = &self.workspace;
        let given_vars = &workspace.overrides().vars;
        self.cases
            .follow(workspace.job(), workspace.cases(), given_vars);
    }

    /// The index of the case that the user is on. An edited input is no case.
    pub fn case_at_hand(&self) -> Option<usize> {
        if self.focus.shows_cases() {
            self.cases.selected_case()
        } else if self.is_unsaved(Tab::Input) {
            None
        } else {
            self.workspace.case_index()
        }
    }

    /// Whether the run on screen is of the input on screen.
    pub fn shows_own_run(&self) -> bool {
        self.runs.run().is_some_and(|run| {
            run.input == self.buffers[Tab::Input].text()
                && self.workspace.has_attachments(&run.attachments)
        })
    }

    pub fn touch(&mut self, stale: Stale) {
        self.stale = self.stale.max(stale);
    }

    pub fn stale(&self) -> Stale {
        self.stale
    }

    pub fn take_stale(&mut self) -> Stale {
        std::mem::replace(&mut self.stale, Stale::Nothing)
    }

    pub fn notice(&self) -> Option<&Notice> {
        self.notice.as_ref()
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::Remark(text.into()));
    }

    pub fn complain(&mut self, problem: impl Display) {
        self.notice = Some(Notice::Complaint(shown(problem)));
    }

    pub fn clear_notice(&mut self) {
        self.notice = None;
    }

    /// Focuses a tab, from wherever the user is.
    pub fn show_tab(&mut self, tab: Tab) {
        self.focus.show(tab);
        self.touch(Stale::Content);
    }

    /// The tabs that a pane has just now.
    pub fn tabs(&self, pane: Pane) -> Vec<Tab> {
        let is_there = |tab: &Tab| match tab {
            _ if self.focus.is_in_front(*tab) => true,
            Tab::Scratch => self.runs.has_scratch(),
            Tab::Paste => self.runs.awaits_paste(),
            _ => true,
        };
        pane.tabs().filter(is_there).collect()
    }

    pub fn is_editable(&self, tab: Tab) -> bool {
        match tab.kind() {
            TabKind::Saved | TabKind::Typed => true,
            TabKind::Derived => tab == Tab::Feedback && self.runs.holds_feedback(),
        }
    }

    pub fn is_unsaved(&self, tab: Tab) -> bool {
        self.workspace.is_unsaved(tab, &self.buffers)
    }

    pub fn has_unsaved_edits(&self) -> bool {
        Tab::saved().any(|tab| self.is_unsaved(tab))
    }

    pub fn is_busy(&self) -> bool {
        self.runs.flight().is_some() || self.cases.is_running() || self.improving.is_running()
    }

    /// What a run cannot take in once it has begun. Its settings it can.
    pub fn wording(&self) -> TabTexts {
        let mut texts = self.buffers.saved_texts();
        texts.remove(&Tab::Settings);
        for attachment in self.workspace.attachments() {
            *texts.entry(Tab::Input).or_default() += &attachment.sha256;
        }
        texts
    }

    /// A paused run keeps the task and input that it began with, so an edit means a new run.
    pub fn can_continue(&self) -> bool {
        self.runs.is_paused()
            && !self.focus.shows_cases()
            && self.runs.was_begun_with(&self.wording())
    }

    /// Whether the checks on screen differ from those that judged the selected run.
    pub fn can_recheck(&self) -> bool {
        match (self.workspace.job(), self.runs.state()) {
            (Some(job), Some(state)) => !job.task.checks_like(&state.job.task),
            _ => false,
        }
    }

    /// Whether the user's own program has a say in the attempts on screen.
    pub fn has_validator(&self) -> bool {
        let jobs = [
            self.workspace.job(),
            self.runs.state().map(|state| &state.job),
        ];
        jobs.into_iter()
            .flatten()
            .any(|job| job.task.validator.is_some())
    }

    /// Whether an attempt has passed all but a validator that has not judged it.
    pub fn awaits_validator(&self, attempt: &Attempt) -> bool {
        self.has_validator() && attempt.is_valid() && attempt.validator.is_none()
    }

    /// What the validator has yet to say of the scratch copy or the recheck on screen.
    pub fn petition(&self) -> Option<Petition> {
        if !self.focus.is_in_front(Tab::Scratch) && !self.runs.is_rechecked() {
            return None;
        }
        Petition::of(
            self.workspace.job()?,
            &self.runs.run()?.input,
            self.shown_attempt()?,
        )
    }

    pub fn shows_tapped_run(&self) -> bool {
        self.runs
            .run()
            .is_some_and(|run| run.origin == Origin::Tapped)
    }

    pub fn awaits_first_call(&self) -> bool {
        self.feed.is_following() && self.runs.run().is_none()
    }

    /// Whether a new run of the app's would take the panes. It never takes them from an edit.
    pub fn follows_tap(&self) -> bool {
        self.feed.is_following()
            && !self.has_unsaved_edits()
            && !self.focus.is_editing()
            && !self.focus.is_in_front(Tab::Scratch)
            && !self.focus.shows_cases()
    }

    /// The attempt whose errors are on screen.
    pub fn shown_attempt(&self) -> Option<&Attempt> {
        if self.focus.is_in_front(Tab::Scratch) {
            self.runs.scratch()
        } else {
            self.runs.attempt()
        }
    }

    /// That attempt's errors, or else its wrong fields.
    pub fn issues(&self) -> &[Issue] {
        match self.shown_attempt() {
            Some(attempt) if attempt.issues.is_empty() => self.grading.fields(),
            Some(attempt) => &attempt.issues,
            None => &[],
        }
    }

    pub fn selected_issue(&self) -> Option<&Issue> {
        self.issues().get(self.runs.issue_index())
    }

    /// The gallery entry whose words describe the branch on screen.
    pub fn explanation(&self) -> Option<&Exhibit> {
        if self.runs.branch_index() == 0 {
            self.runs.exhibit()
        } else {
            None
        }
    }
}
