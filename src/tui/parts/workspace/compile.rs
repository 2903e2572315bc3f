//! From the text in the tabs to a task that can run.

use super::{Compiled, Problem, ProblemKind, Workspace};
use crate::check::schema::references;
use crate::check::{lint, schema};
use crate::error::Error;
use crate::files::task_file::{TaskFile, TaskTable};
use crate::files::task_text::{self, Pieces};
use crate::files::{parse_toml, turns_text};
use crate::issue::Span;
use crate::provider::Connector;
use crate::repair::{Job, Loop};
use crate::task::Rule;
use crate::task::config::Config;
use crate::task::settings::Settings;
use crate::tui::parts::Buffers;
use crate::tui::tabs::Tab;
use crate::wording::{self, phrase};
use std::sync::Arc;

/// The one key that a task needs and that the Settings tab does not hold.
const SETTINGS_LEAD: &str = "prompt = ''\n";

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesTab {
    #[serde(default, rename = "rules")]
    _rules: Vec<Rule>,
}

impl Workspace {
    /// The task's files as they would be saved.
    pub fn edited_file(&self, buffers: &Buffers) -> Result<TaskFile, Problem> {
        let pieces = Pieces {
            prompt: buffers[Tab::Prompt].text().into(),
            system: buffers[Tab::System].text().into(),
            rules: buffers[Tab::Rules].text().into(),
            settings: buffers[Tab::Settings].text().into(),
        };
        // Each piece is parsed alone first, so that an error's span is in its own tab.
        parse_toml::<RulesTab>(&pieces.rules)
            .map_err(|error| Problem::in_tab(Tab::Rules, error))?;
        TaskTable::parse(&format!("{SETTINGS_LEAD}{}", pieces.settings))
            .map_err(|error| Problem::in_tab(Tab::Settings, without_lead(error)))?;
        if task_text::document(&pieces.settings).is_ok_and(|keys| keys.contains_key("messages")) {
            let error = Error::new(phrase!(
                "`messages` are edited in the Turns tab; move them there"
            ));
            return Err(Problem::in_tab(Tab::Settings, error));
        }

        let unplaced = |error: Error| Problem::in_tab(Tab::Settings, error.at(None));
        let source = task_text::join(&self.file.source, &pieces).map_err(unplaced)?;
        let source = turns_text::write(&source, buffers[Tab::Turns].text())
            .map_err(|error| Problem::in_tab(Tab::Turns, error))?;
        TaskTable::parse(&source).map_err(unplaced)?;
        Ok(TaskFile {
            source,
            schema: buffers[Tab::Schema].text().into(),
            ..self.file.clone()
        })
    }

    pub fn compile(&mut self, buffers: &Buffers, connector: &Connector) {
        self.problems.clear();
        self.request_warnings.clear();
        match self.compile_job(buffers, &connector.config) {
            Ok(job) => {
                let schema = &job.checker.schema.value;
                let warnings = connector.request_warnings(&job.task, schema);
                self.request_warnings = warnings.iter().map(wording::shown).collect();
                if !buffers[Tab::Input].text().is_empty() {
                    self.request_warnings
                        .extend(job.unsent_input().map(wording::shown));
                }
                self.request_warnings
                    .extend(self.example_needs.warning_of(&job));
                self.prepare_run(job, buffers);
            }
            Err(problem) => {
                self.compiled = Compiled::Broken;
                self.problems.push(problem);
            }
        }
    }

    fn compile_job(&mut self, buffers: &Buffers, config: &Config) -> Result<Arc<Job>, Problem> {
        let placed = |error| Problem::mistake(error, buffers);
        let mut task = self.edited_file(buffers)?.task(config).map_err(placed)?;
        self.drop_outdated_overrides(&task.settings);
        task.settings
            .apply(&self.overrides.model, &self.overrides.repair);
        self.settings = task.settings.clone();
        self.supply_examples(&mut task).map_err(placed)?;
        Job::new(task).map_err(placed)
    }

    /// An edit in the Settings tab is newer than any flag or picker.
    fn drop_outdated_overrides(&mut self, own: &Settings) {
        let Some(before) = self.own_settings.replace(own.clone()) else {
            return;
        };
        if before.model != own.model {
            self.overrides.model.name = None;
        }
        if before.mode != own.mode {
            self.overrides.model.mode = None;
        }
        if before.strategy != own.strategy {
            self.overrides.repair.strategy = None;
        }
    }

    fn prepare_run(&mut self, job: Arc<Job>, buffers: &Buffers) {
        let case = self.current_case(buffers);
        let mut vars = job.task.vars.clone();
        case.declare_vars(&mut vars);
        let unchecked = lint::unchecked(&job.checker.schema);
        let mut advice = lint::advice(&job.task, &job.checker, &vars);
        match Loop::new(Arc::clone(&job), case) {
            Ok(unsent) => self.compiled = Compiled::Ready(Box::new(unsent)),
            Err(error) => {
                advice.retain(|finding| *finding != error);
                self.problems.push(Problem::mistake(error, buffers));
                self.compiled = Compiled::InputRefused(job);
            }
        }
        for (kind, findings) in [
            (ProblemKind::Unchecked, unchecked),
            (ProblemKind::Advice, advice),
        ] {
            for finding in findings {
                self.problems.push(Problem::lint(kind, finding, buffers));
            }
        }
    }

    /// The task with its schema as edited, if that now names other files with `$ref`.
    pub fn take_new_references(&mut self, buffers: &Buffers) -> Option<TaskFile> {
        let text = buffers[Tab::Schema].text();
        if !text.contains("$ref") {
            return None;
        }
        let document = schema::parse(text).ok()?;
        let named = references::files_named(&document.value, "");
        if named == self.referred_files {
            return None;
        }
        self.referred_files = named;
        Some(TaskFile {
            schema: text.into(),
            ..self.file.clone()
        })
    }

    pub fn absorb_references(&mut self, read: TaskFile) {
        if read.path == self.file.path {
            self.file.schema_files = read.schema_files;
        }
    }
}

fn without_lead(error: Error) -> Error {
    let lead = SETTINGS_LEAD.len();
    match error.span {
        Some(span) if span.start >= lead => error.at(Span::new(span.start - lead, span.end - lead)),
        _ => error.at(None),
    }
}
