//! The task being edited: how it stands on disk, what it compiles to, and what is wrong with it.

mod attachments;
mod compile;
mod examples;
mod foresight;
mod opened;
mod problem;

pub use opened::Opened;
pub use problem::{Problem, ProblemKind};

use super::{Buffers, TabTexts};
use crate::files::save::EditedTask;
use crate::files::task_file::{TASK_FILE, TaskFile};
use crate::files::task_setting::Setting;
use crate::repair::{Job, Loop, Run};
use crate::task::ExamplesLayer;
use crate::task::settings::{Mode, ModelLayer, RepairLayer, Settings, Strategy};
use crate::task::{Attachment, Case, Vars};
use crate::tui::tabs::Tab;
use examples::ExampleNeeds;
use foresight::Foresight;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Workspace {
    /// As on disk.
    file: TaskFile,
    /// The text of the saved tabs, as on disk.
    saved: TabTexts,
    cases: Arc<Vec<Case>>,
    /// The case that the input came from.
    case: Case,
    /// Those on screen. They begin as the case's.
    attachments: Vec<Attachment>,
    input_file: Option<PathBuf>,
    overrides: Overrides,
    /// Those of the pickers, while the task has no file to show them as unsaved in.
    held_choices: Vec<Setting>,
    compiled: Compiled,
    problems: Vec<Problem>,
    request_warnings: Vec<String>,
    foresight: Foresight,
    /// The last settings that could be read, with the overrides.
    settings: Settings,
    /// The same without them, to notice an edit.
    own_settings: Option<Settings>,
    referred_files: Vec<String>,
    /// About the cases, when they were last read again.
    last_warning: Option<String>,
    example_needs: ExampleNeeds,
}

/// Flags and picker choices, which beat the task file.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub model: ModelLayer,
    pub repair: RepairLayer,
    pub examples: ExamplesLayer,
    pub vars: Vars,
    pub agrees_to_download: bool,
}

enum Compiled {
    Broken,
    /// The task is sound, but cannot run on the input on screen.
    InputRefused(Arc<Job>),
    /// With a run that has not begun.
    Ready(Box<Loop>),
}

/// The tabs whose files had changed on disk.
#[derive(Default)]
pub struct Absorbed {
    pub reloaded: Vec<Tab>,
    /// These had unsaved edits, which stay.
    pub kept: Vec<Tab>,
}

impl Workspace {
    pub fn new(mut opened: Opened, overrides: Overrides) -> Self {
        let case = match opened.case.take() {
            Some(given) => given,
            None => opened.cases.first().cloned().unwrap_or_default(),
        };
        Self {
            saved: opened.texts(&case.input),
            file: opened.file,
            cases: Arc::new(opened.cases),
            attachments: case.attachments.clone(),
            case,
            input_file: opened.input_file,
            overrides,
            held_choices: Vec::new(),
            compiled: Compiled::Broken,
            problems: Vec::new(),
            request_warnings: Vec::new(),
            foresight: Foresight::default(),
            settings: Settings::default(),
            own_settings: None,
            referred_files: Vec::new(),
            last_warning: None,
            example_needs: ExampleNeeds::default(),
        }
    }

    /// Takes another task. The overrides stay.
    pub fn start_over(&mut self, opened: Opened) {
        *self = Self::new(opened, std::mem::take(&mut self.overrides));
    }

    pub fn file(&self) -> &TaskFile {
        &self.file
    }

    /// The task's name, to suggest for a file. An app or a record may have given it any text.
    pub fn file_stem(&self) -> String {
        let stem = self.file.name.replace(['/', '\\', '~'], "-");
        match stem.trim_start_matches(['.', '-']) {
            "" => "task".into(),
            stem => stem.into(),
        }
    }

    /// Whether the task is that of a record, and so has no files yet.
    pub fn is_from_record(&self) -> bool {
        self.file.is_built_in && self.file.path == Path::new(TASK_FILE)
    }

    pub fn input_file(&self) -> Option<&PathBuf> {
        self.input_file.as_ref()
    }

    pub fn cases(&self) -> &Arc<Vec<Case>> {
        &self.cases
    }

    pub fn case(&self) -> &Case {
        &self.case
    }

    pub fn has_logged_reply(&self) -> bool {
        self.case.reply.is_some() || self.case.reply_was.is_some()
    }

    pub fn case_index(&self) -> Option<usize> {
        position_of(&self.case, &self.cases)
    }

    /// The label of a run's case as it now is, or else as it was.
    pub fn label_of<'w>(&'w self, run: &'w Run) -> Option<&'w Value> {
        let alike = || self.cases.iter().filter(|case| case.input == run.input);
        let own = alike().find(|case| case.id == run.id);
        // The case on screen may have been renamed since it ran.
        match own.or_else(|| alike().find(|case| case.id == self.case.id)) {
            Some(case) => case.expect.as_ref(),
            None => run.expect.as_ref(),
        }
    }

    /// What history knows this task's batches by.
    pub fn home(&self) -> String {
        if self.file.is_built_in {
            return format!("built in: {}", self.file.name);
        }
        let path = std::path::absolute(&self.file.path).unwrap_or_default();
        path.display().to_string()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn overrides(&self) -> &Overrides {
        &self.overrides
    }

    pub fn override_model(&mut self, model: String) {
        self.overrides.model.name = Some(model);
    }

    pub fn override_mode(&mut self, mode: Mode) {
        self.overrides.model.mode = Some(mode);
    }

    pub fn override_strategy(&mut self, strategy: Strategy) {
        self.overrides.repair.strategy = Some(strategy);
    }

    pub fn hold_choice(&mut self, setting: Setting) {
        self.held_choices.push(setting);
    }

    pub fn take_held_choices(&mut self) -> Vec<Setting> {
        std::mem::take(&mut self.held_choices)
    }

    pub fn job(&self) -> Option<&Arc<Job>> {
        match &self.compiled {
            Compiled::Broken => None,
            Compiled::InputRefused(job) => Some(job),
            Compiled::Ready(unsent) => Some(&unsent.job),
        }
    }

    /// The run that Run would begin.
    pub fn unsent(&self) -> Option<&Loop> {
        match &self.compiled {
            Compiled::Ready(unsent) => Some(unsent),
            Compiled::Broken | Compiled::InputRefused(_) => None,
        }
    }

    /// A mistake comes before any lint.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub fn problems_in(&self, tab: Tab) -> impl Iterator<Item = &Problem> {
        self.problems
            .iter()
            .filter(move |problem| problem.tab == tab)
    }

    /// What the next call would leave out, or not let the model write.
    pub fn request_warnings(&self) -> &[String] {
        &self.request_warnings
    }

    pub fn saved_texts(&self) -> &TabTexts {
        &self.saved
    }

    pub fn is_unsaved(&self, tab: Tab, buffers: &Buffers) -> bool {
        if tab == Tab::Input && self.are_attachments_edited() {
            return true;
        }
        self.saved
            .get(&tab)
            .is_some_and(|saved| saved != buffers[tab].text())
    }

    /// The input on screen as a case. Once edited, it is no longer the case that it came from.
    pub fn current_case(&self, buffers: &Buffers) -> Case {
        let mut case = self.as_run(&self.case);
        case.input = buffers[Tab::Input].text().into();
        case.attachments = self.attachments.clone();
        if self.is_unsaved(Tab::Input, buffers) {
            // The logged reply was to another input.
            case.reply = None;
            case.reply_was = None;
            case.id.clear();
            case.expect = None;
        }
        case
    }

    /// A case with the vars that flags gave.
    pub fn as_run(&self, case: &Case) -> Case {
        let mut case = case.clone();
        case.vars.extend(self.overrides.vars.clone());
        case
    }

    pub fn use_case(&mut self, case: Case, buffers: &mut Buffers) {
        buffers[Tab::Input].set(&case.input);
        buffers[Tab::Input].place_cursor(0, false);
        self.saved.insert(Tab::Input, case.input.clone());
        self.input_file = None;
        self.attachments = case.attachments.clone();
        self.case = case;
    }

    /// All that a save needs to know.
    pub fn edited_task(&self, buffers: &Buffers) -> Result<EditedTask, Problem> {
        Ok(EditedTask {
            on_disk: self.file.clone(),
            edited: self.edited_file(buffers)?,
            cases: self.cases.to_vec(),
            case: Case {
                attachments: self.attachments.clone(),
                ..self.case.clone()
            },
            input: buffers[Tab::Input].text().into(),
            input_file: self.input_file.clone(),
            is_input_edited: self.is_unsaved(Tab::Input, buffers),
        })
    }

    /// Notes that `texts` were written to the task at `path`, with the input as `case`.
    pub fn note_saved(&mut self, path: PathBuf, case: Case, texts: TabTexts) {
        self.file.path = path;
        self.case = case;
        self.saved = texts;
    }

    /// The files to watch for changes from outside.
    pub fn watched(&self) -> Vec<PathBuf> {
        let file = &self.file;
        let mut paths = Vec::new();
        if !file.is_built_in {
            paths.push(file.path.clone());
            paths.push(file.schema_path.clone());
            paths.extend(file.cases_path.clone());
            paths.extend(file.examples_path());
            for name in file.schema_files.keys() {
                paths.push(file.schema_path.with_file_name(name));
            }
        }
        paths.extend(self.input_file.clone());
        paths
    }

    /// A warning that still stands would hide what each later change has to say.
    pub fn news_in(&mut self, warning: Option<String>) -> Option<String> {
        let before = std::mem::replace(&mut self.last_warning, warning.clone());
        warning.filter(|warning| before.as_ref() != Some(warning))
    }

    /// Takes in the same task as it now is on disk. `input` is the text of the input's own file.
    pub fn absorb(
        &mut self,
        opened: Opened,
        input: Option<String>,
        buffers: &mut Buffers,
    ) -> Absorbed {
        if input.is_none()
            && let Some(case) =
                position_of(&self.case, &opened.cases).map(|index| &opened.cases[index])
        {
            if !self.are_attachments_edited() {
                self.attachments = case.attachments.clone();
            }
            self.case = case.clone();
        }
        let mut absorbed = Absorbed::default();
        for (tab, text) in opened.texts(input.as_ref().unwrap_or(&self.case.input)) {
            let is_news = self.saved.get(&tab) != Some(&text) && text != buffers[tab].text();
            if is_news && self.is_unsaved(tab, buffers) {
                absorbed.kept.push(tab);
            } else if is_news {
                buffers[tab].set(&text);
                absorbed.reloaded.push(tab);
            }
            self.saved.insert(tab, text);
        }
        self.file = opened.file;
        self.example_needs.forget_request();
        self.cases = Arc::new(opened.cases);
        absorbed
    }
}

/// Where a case now is. It may have been edited or renamed, and an id may be just a line number.
fn position_of(case: &Case, cases: &[Case]) -> Option<usize> {
    if case.id.is_empty() {
        return None;
    }
    let has_id = |other: &Case| other.id == case.id;
    let has_content = |other: &Case| {
        other.input == case.input && other.vars == case.vars && other.attach == case.attach
    };
    let find = |test: &dyn Fn(&Case) -> bool| cases.iter().position(test);
    find(&|other| has_id(other) && has_content(other))
        .or_else(|| find(&has_content))
        .or_else(|| find(&has_id))
}
