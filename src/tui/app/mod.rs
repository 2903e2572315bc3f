//! The workbench's state. Events change it and queue effects; it touches no file or socket itself.

mod browse;
pub mod cases;
mod choices;
mod content;
pub mod dialog;
mod diff;
mod input;
mod navigation;
mod running;
pub mod runs;
mod saving;
mod sharing;
pub mod workspace;

use super::effect::{Effect, Update};
use super::tabs::{Buffers, Pane, Tab};
use super::widget::Buffer;
use crate::error::Result;
use crate::history::Recorder;
use crate::provider::Connector;
use crate::repair::Attempt;
use crate::task::Vars;
use crate::task::settings::{ModelLayer, RepairLayer};
use ratatui::layout::Rect;

pub struct App {
    pub connector: Connector,
    pub overrides: Overrides,
    pub workspace: workspace::Workspace,
    pub buffers: Buffers,
    pub runs: runs::Runs,
    pub cases: cases::Cases,
    pub dialog: Option<dialog::Dialog>,
    pub help: Option<Buffer>,
    pub notice: Option<Notice>,
    pub focus: Pane,
    /// The tab on top in each pane.
    pub front: [Tab; Pane::ALL.len()],
    pub is_editing: bool,
    pub is_zoomed: bool,
    pub has_mouse: bool,
    pub has_colour: bool,
    pub is_quitting: bool,
    /// What the last frame put where, for the mouse.
    pub targets: Vec<(Rect, Target)>,
    pub effects: Vec<Effect>,
    /// The verdict on the scratch copy, while there is one.
    scratch: Option<Attempt>,
    after_model: Option<choices::AfterModel>,
    query: String,
    /// Set while the gallery plays by itself.
    playing: Option<u64>,
    last_id: u64,
    stale: Stale,
}

/// Flags and picker choices, which beat the task file.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub model: ModelLayer,
    pub repair: RepairLayer,
    pub vars: Vars,
    pub agrees_to_download: bool,
}

pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Copy)]
pub enum Target {
    Pane(Pane),
    Tab(Tab),
    Attempt { branch: usize, index: usize },
    Item(usize),
    CaseList,
    Key(&'static str),
}

/// What must be worked out again before the next frame. Each implies those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stale {
    Nothing,
    Selection,
    Content,
    Task,
}

impl App {
    pub fn new(connector: Connector, overrides: Overrides, opened: workspace::Opened) -> Self {
        let mut app = Self {
            has_mouse: connector.config.mouse.unwrap_or(true),
            connector,
            overrides,
            workspace: workspace::Workspace::new(opened.file.clone()),
            buffers: Buffers::default(),
            runs: runs::Runs::default(),
            cases: cases::Cases::default(),
            dialog: None,
            help: None,
            notice: None,
            focus: Pane::Request,
            front: Tab::FIRST,
            is_editing: false,
            is_zoomed: false,
            has_colour: true,
            is_quitting: false,
            targets: Vec::new(),
            effects: Vec::new(),
            scratch: None,
            after_model: None,
            query: String::new(),
            playing: None,
            last_id: 0,
            stale: Stale::Task,
        };
        app.open(opened);
        app
    }

    /// Brings everything derived up to date. Called before a frame, so a burst of keys costs one pass.
    pub fn refresh(&mut self) {
        let stale = std::mem::replace(&mut self.stale, Stale::Nothing);
        if stale >= Stale::Task {
            self.compile();
        }
        if stale >= Stale::Content {
            self.fill_panes();
        }
        if stale >= Stale::Selection {
            self.highlight_selection();
        }
    }

    fn touch(&mut self, stale: Stale) {
        self.stale = self.stale.max(stale);
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice {
            text: text.into(),
            is_error: false,
        });
    }

    pub fn complain(&mut self, problem: impl std::fmt::Display) {
        self.notice = Some(Notice {
            text: problem.to_string(),
            is_error: true,
        });
    }

    /// Does `work` off the drawing thread, then `done` with its result. An error becomes a notice.
    fn on_disk<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Recorder) -> Result<T> + Send + 'static,
        done: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        self.effects
            .push(Effect::Disk(Box::new(|recorder| -> Update {
                let result = work(recorder);
                Box::new(|app| match result {
                    Ok(value) => done(app, value),
                    Err(error) => app.complain(error),
                })
            })));
    }

    /// The focused tab.
    pub fn tab(&self) -> Tab {
        self.front[self.focus as usize]
    }

    pub fn is_busy(&self) -> bool {
        self.runs.flight.is_some() || self.cases.running.is_some()
    }
}
