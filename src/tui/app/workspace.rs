//! The task being edited: its buffers, what they compile to, and what is wrong with them.

use super::{App, Stale};
use crate::check::schema::references;
use crate::check::{Checker, lint};
use crate::error::{Error, Part, Result};
use crate::files::task_file::{TaskFile, TaskTable};
use crate::files::task_text::{self, Pieces};
use crate::files::{self, parse_toml};
use crate::issue::Span;
use crate::repair::{Job, Loop};
use crate::task::settings::Settings;
use crate::task::{Case, Rule, TaskSpec};
use crate::tui::tabs::{Buffers, Pane, Tab};
use std::path::PathBuf;
use std::sync::Arc;

/// More than this belong to `reask eval`.
const MOST_CASES: usize = 5000;

/// A task as read from disk.
pub struct Opened {
    pub file: TaskFile,
    pub cases: Vec<Case>,
    pub case: Option<Case>,
    pub input_file: Option<PathBuf>,
    pub warning: Option<String>,
}

impl Opened {
    pub fn read(file: TaskFile) -> Self {
        let (mut cases, mut warning) = (Vec::new(), None);
        for case in file
            .cases(encoding_rs::UTF_8)
            .unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
        {
            match case {
                _ if cases.len() == MOST_CASES => {
                    warning = Some(format!(
                        "Only the first {MOST_CASES} cases are loaded; `reask eval` runs them all."
                    ));
                    break;
                }
                Ok(case) => cases.push(case),
                Err(error) => warning = warning.or(Some(error.to_string())),
            }
        }
        Self {
            file,
            cases,
            case: None,
            input_file: None,
            warning,
        }
    }

    fn texts(&self, input: &str) -> [String; Tab::SAVED.len()] {
        let Pieces {
            prompt,
            system,
            rules,
            settings,
        } = task_text::split(&self.file.source);
        [
            prompt,
            input.into(),
            system,
            self.file.schema.clone(),
            rules,
            settings,
        ]
    }
}

pub struct Problem {
    pub tab: Tab,
    pub span: Option<Span>,
    pub message: String,
    /// Whether it keeps the task from running. Lint does not.
    pub is_fatal: bool,
}

pub struct Workspace {
    /// As on disk.
    pub file: TaskFile,
    /// The text of `Tab::SAVED` as on disk.
    pub saved: [String; Tab::SAVED.len()],
    pub cases: Vec<Case>,
    /// The case that the input came from.
    pub case: Case,
    pub input_file: Option<PathBuf>,
    pub job: Option<Arc<Job>>,
    /// The last settings that could be read, with the overrides.
    pub settings: Settings,
    /// The same without them, to notice an edit.
    own_settings: Option<Settings>,
    /// A run that has not begun, for previews.
    pub unsent: Option<Loop>,
    pub problems: Vec<Problem>,
    referred_files: Vec<String>,
}

impl Workspace {
    pub fn new(file: TaskFile) -> Self {
        let (case, settings) = (Case::default(), Settings::default());
        Self {
            file,
            saved: Default::default(),
            cases: Vec::new(),
            case,
            input_file: None,
            job: None,
            settings,
            own_settings: None,
            unsent: None,
            problems: Vec::new(),
            referred_files: Vec::new(),
        }
    }

    /// The files to watch for changes from outside.
    pub fn watched(&self) -> Vec<PathBuf> {
        let file = &self.file;
        let referred = file
            .schema_files
            .keys()
            .map(|name| file.schema_path.with_file_name(name));
        let own = [file.path.clone(), file.schema_path.clone()]
            .into_iter()
            .chain(file.cases_path.clone())
            .chain(referred);
        own.filter(|_| !file.is_built_in)
            .chain(self.input_file.clone())
            .collect()
    }
}

impl App {
    /// Starts afresh on a task.
    pub fn open(&mut self, opened: Opened) {
        let case = opened
            .case
            .clone()
            .or(opened.cases.first().cloned())
            .unwrap_or_default();
        let saved = opened.texts(&case.input);
        self.buffers = Buffers::default();
        Tab::SAVED
            .iter()
            .zip(&saved)
            .for_each(|(tab, text)| self.buffers[*tab].show(text));
        self.workspace = Workspace {
            saved,
            case,
            cases: opened.cases,
            input_file: opened.input_file,
            ..Workspace::new(opened.file)
        };
        (self.runs, self.cases, self.scratch, self.is_editing) =
            (Default::default(), Default::default(), None, false);
        (self.focus, self.front) = (Pane::Request, Tab::FIRST);
        opened
            .warning
            .into_iter()
            .for_each(|warning| self.complain(warning));
        self.touch(Stale::Task);
        self.refresh();
    }

    pub fn is_unsaved(&self, tab: Tab) -> bool {
        Tab::SAVED
            .iter()
            .zip(&self.workspace.saved)
            .any(|(other, saved)| *other == tab && self.buffers[tab].text() != saved)
    }

    pub fn has_unsaved_edits(&self) -> bool {
        Tab::SAVED.iter().any(|tab| self.is_unsaved(*tab))
    }

    pub fn revert(&mut self) {
        let tab = self.tab();
        if let Some(index) = Tab::SAVED.iter().position(|other| *other == tab) {
            self.buffers[tab].set(&self.workspace.saved[index]);
            self.edited(tab);
        }
    }

    /// The input on screen as a case.
    pub fn current_case(&self) -> Case {
        let is_edited = self.is_unsaved(Tab::Input);
        let Case {
            id,
            mut vars,
            expect,
            ..
        } = self.workspace.case.clone();
        vars.extend(self.overrides.vars.clone());
        Case {
            id: if is_edited { String::new() } else { id },
            input: self.buffers[Tab::Input].text().into(),
            vars,
            expect: expect.filter(|_| !is_edited),
        }
    }

    pub fn use_case(&mut self, case: Case) {
        self.buffers[Tab::Input].set(&case.input);
        self.buffers[Tab::Input].place_cursor(0, false);
        (self.workspace.saved[1], self.workspace.input_file) = (case.input.clone(), None);
        self.workspace.case = case;
        self.touch(Stale::Task);
    }

    /// The task's files as they would be saved.
    pub fn edited_file(&self) -> Result<TaskFile, Problem> {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Rules {
            #[serde(default, rename = "rules")]
            _rules: Vec<Rule>,
        }
        // Each piece is parsed alone first, so that an error's span is in its own tab.
        const LEAD: &str = "prompt = ''\n";
        let text = |tab: Tab| self.buffers[tab].text().to_owned();
        let fatal = |tab: Tab, shift: usize| {
            move |error: Error| {
                let span = error
                    .span
                    .filter(|span| span.start >= shift)
                    .map(|span| Span::new(span.start - shift, span.end - shift));
                Problem {
                    tab,
                    span,
                    message: error.message,
                    is_fatal: true,
                }
            }
        };
        let pieces = Pieces {
            prompt: text(Tab::Prompt),
            system: text(Tab::System),
            rules: text(Tab::Rules),
            settings: text(Tab::Settings),
        };
        parse_toml::<Rules>(&pieces.rules).map_err(fatal(Tab::Rules, 0))?;
        TaskTable::parse(&format!("{LEAD}{}", pieces.settings))
            .map_err(fatal(Tab::Settings, LEAD.len()))?;
        let source = task_text::join(&self.workspace.file.source, &pieces)
            .and_then(|source| TaskTable::parse(&source).map(|_| source));
        Ok(TaskFile {
            source: source.map_err(fatal(Tab::Settings, usize::MAX))?,
            schema: text(Tab::Schema),
            ..self.workspace.file.clone()
        })
    }

    pub(super) fn compile(&mut self) {
        let task = self.edited_file().and_then(|file| {
            file.task(&self.connector.config)
                .map_err(|error| self.problem(error, true))
        });
        (self.workspace.job, self.workspace.unsent) = (None, None);
        self.workspace.problems = match task {
            Ok(task) => self.compile_task(task),
            Err(problem) => vec![problem],
        };
        self.read_new_references();
        self.replan();
    }

    fn compile_task(&mut self, mut task: TaskSpec) -> Vec<Problem> {
        // An edit in the Settings tab is newer than any flag or picker.
        if let Some(before) = self.workspace.own_settings.replace(task.settings.clone()) {
            self.overrides
                .model
                .name
                .take_if(|_| before.model != task.settings.model);
            self.overrides
                .model
                .mode
                .take_if(|_| before.mode != task.settings.mode);
            self.overrides
                .repair
                .strategy
                .take_if(|_| before.strategy != task.settings.strategy);
        }
        task.settings
            .apply(&self.overrides.model, &self.overrides.repair);
        self.workspace.settings = task.settings.clone();
        let job = match Job::new(task) {
            Ok(job) => job,
            Err(error) => return vec![self.problem(error, true)],
        };
        let case = self.current_case();
        let findings = findings(&job.task, &job.checker, &case);
        let unsent = Loop::new(Arc::clone(&job), case);
        let fatal = unsent.as_ref().err().cloned();
        (self.workspace.job, self.workspace.unsent) = (Some(job), unsent.ok());
        let warnings = findings
            .into_iter()
            .filter(|finding| Some(finding) != fatal.as_ref())
            .map(|finding| self.problem(finding, false));
        fatal
            .clone()
            .map(|error| self.problem(error, true))
            .into_iter()
            .chain(warnings)
            .collect()
    }

    fn problem(&self, error: Error, is_fatal: bool) -> Problem {
        let (tab, span) = match error.part {
            Some(Part::Prompt) => (Tab::Prompt, error.span),
            Some(Part::System) => (Tab::System, error.span),
            Some(Part::Input) => (Tab::Input, None),
            Some(Part::Schema) => (Tab::Schema, error.span),
            Some(rule @ Part::Rule(_)) => (
                Tab::Rules,
                task_text::span_of(self.buffers[Tab::Rules].text(), rule, None),
            ),
            Some(Part::Settings) | None => (Tab::Settings, None),
        };
        Problem {
            tab,
            span,
            message: error.message,
            is_fatal,
        }
    }

    /// Takes the user to a mistake.
    pub(super) fn show_problem(
        &mut self,
        Problem {
            tab, span, message, ..
        }: &Problem,
    ) {
        self.show_tab(*tab);
        span.inspect(|span| self.buffers[*tab].place_cursor(span.start, false));
        self.complain(message);
    }

    pub(super) fn show_mistake(&mut self, error: Error) {
        if error.part.is_some() {
            self.show_problem(&self.problem(error, true))
        } else {
            self.complain(error)
        }
    }

    /// The compiled task, or else its first mistake is shown.
    pub(super) fn require_job(&mut self, with_input: bool) -> Option<Arc<Job>> {
        self.refresh();
        let job = self
            .workspace
            .job
            .clone()
            .filter(|_| !with_input || self.workspace.unsent.is_some());
        let problems = std::mem::take(&mut self.workspace.problems);
        problems
            .iter()
            .take(usize::from(job.is_none()))
            .for_each(|problem| self.show_problem(problem));
        self.workspace.problems = problems;
        job
    }

    fn read_new_references(&mut self) {
        let schema = self.buffers[Tab::Schema].text();
        let parsed = schema
            .contains("$ref")
            .then(|| crate::check::schema::parse(schema).ok())
            .flatten();
        let Some(named) = parsed
            .map(|document| references::files_named(&document.value, ""))
            .filter(|named| *named != self.workspace.referred_files)
        else {
            return;
        };
        self.workspace.referred_files = named;
        let mut file = TaskFile {
            schema: schema.into(),
            ..self.workspace.file.clone()
        };
        let read = move |_: &mut _| {
            file.read_references();
            Ok(file)
        };
        self.on_disk(read, |app, file| {
            if file.path == app.workspace.file.path {
                app.workspace.file.schema_files = file.schema_files;
                app.touch(Stale::Task);
            }
        });
    }

    /// Reads the files again, because one of them changed.
    pub fn reload(&mut self) {
        let (known, input_file) = (
            self.workspace.file.clone(),
            self.workspace.input_file.clone(),
        );
        let read = move |_: &mut _| {
            let file = if known.is_built_in {
                known
            } else {
                TaskFile::read(known.path, false)?
            };
            Ok((
                Opened::read(file),
                input_file.as_deref().map(files::read_text).transpose()?,
            ))
        };
        self.on_disk(read, |app, (opened, input)| app.absorb(opened, input));
    }

    /// Takes in what is on disk. A tab with unsaved edits keeps them.
    pub(super) fn absorb(&mut self, opened: Opened, input: Option<String>) {
        if opened.file.path != self.workspace.file.path {
            return;
        }
        if let Some(case) = opened
            .cases
            .iter()
            .find(|case| case.id == self.workspace.case.id && input.is_none())
        {
            self.workspace.case = case.clone();
        }
        let texts = opened.texts(input.as_ref().unwrap_or(&self.workspace.case.input));
        let (mut reloaded, mut kept) = (Vec::new(), Vec::new());
        for (index, (tab, text)) in Tab::SAVED.into_iter().zip(texts).enumerate() {
            if text != self.workspace.saved[index] && text != self.buffers[tab].text() {
                if self.is_unsaved(tab) {
                    kept.push(tab.title());
                } else {
                    self.buffers[tab].set(&text);
                    reloaded.push(tab.title());
                }
            }
            self.workspace.saved[index] = text;
        }
        if !kept.is_empty() {
            self.complain(format!(
                "{} changed on disk. Your edits are kept: Ctrl+S overwrites the file, \
                 and \"Revert this pane\" takes its text.",
                kept.join(" and ")
            ));
        } else if !reloaded.is_empty() {
            self.say(format!("Reloaded {} from disk.", reloaded.join(" and ")));
        }
        opened
            .warning
            .into_iter()
            .for_each(|warning| self.complain(warning));
        (self.workspace.file, self.workspace.cases) = (opened.file, opened.cases);
        self.touch(Stale::Task);
    }
}

fn findings(task: &TaskSpec, checker: &Checker, case: &Case) -> Vec<Error> {
    let mut vars = task.vars.clone();
    vars.extend(case.vars.clone());
    lint::lint(task, checker, &vars)
}
