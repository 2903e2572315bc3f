//! `reask lint`.

use super::args::LintArgs;
use super::{Exit, console, setup};
use crate::check::{Checker, lint};
use crate::error::{Error, Part, Result};
use crate::files::cases::unscored_columns;
use crate::files::task_file::TaskFile;
use crate::json::Path;
use crate::named::Named;
use crate::provider::api::Api;
use crate::provider::{Connector, strict};
use crate::repair::Job;
use crate::report::diagnostics::Diagnostic;
use crate::task::settings::Mode;
use crate::task::{TaskSpec, Vars};

use crate::wording::{Phrase, counted, phrase, shown};
use serde_json::{Value, json};

const CASES_READ: usize = 1000;

pub fn lint(args: &LintArgs) -> Result<Exit> {
    let config = setup::config()?;
    let file = TaskFile::open(&args.task)?;
    let place = |error: Error| file.place(&error);
    let task = file.task(&config).map_err(place)?;
    let checker = Checker::new(&task).map_err(place)?;
    let mut vars = task.vars.clone();
    vars.extend(setup::vars(&args.vars)?);

    let mut report = LintReport::default();
    report.read_cases(&file, &mut vars);
    report.lint_task(&task, &checker, &vars);
    report.lint_examples(&file, task.clone());
    if let Some((model, mode)) = model_and_mode(args, &task) {
        match Connector::new(config).api_of(model)? {
            Some(api) => report.lint_schema_sent(&checker, api, mode),
            None => report.notes.push(Error::new(phrase!(
                "{model} has no {mode} mode",
                model,
                mode = mode.name()
            ))),
        }
    }

    if args.json {
        console::print_json(&report.json(&file))?;
    } else {
        console::print_text(&report.text(&file))?;
    }
    if report.findings.is_empty() {
        Ok(Exit::Success)
    } else {
        Ok(Exit::NoValidValue)
    }
}

/// The model and the mode whose schema is to be linted, if any.
fn model_and_mode<'a>(args: &'a LintArgs, task: &'a TaskSpec) -> Option<(&'a str, Mode)> {
    let mode = args.mode.unwrap_or(task.settings.mode);
    let sends_schema = matches!(mode, Mode::Strict | Mode::Tool);
    match &args.model {
        Some(model) if sends_schema => Some((model, mode)),
        Some(model) => Some((model, Mode::Strict)),
        None if sends_schema && !task.settings.model.is_empty() => {
            Some((&task.settings.model, mode))
        }
        None => None,
    }
}

#[derive(Default)]
struct LintReport {
    findings: Vec<Error>,
    /// These do not change the exit code.
    notes: Vec<Error>,
}

impl LintReport {
    /// Finds the cases that cannot be read, and adds the vars of the rest to `vars`.
    fn read_cases(&mut self, file: &TaskFile, vars: &mut Vars) {
        let cases = match file.cases(encoding_rs::UTF_8) {
            Ok(cases) => cases,
            Err(error) => {
                self.findings.push(error);
                return;
            }
        };
        let mut read = Vec::new();
        for case in cases.take(CASES_READ) {
            match case {
                Ok(case) => read.push(case),
                Err(error) => self.findings.push(error),
            }
        }
        for case in &read {
            case.declare_vars(vars);
        }
        let unscored = unscored_columns(read.iter(), &|| file.vars_in_use());
        self.notes.extend(unscored.map(Error::new));
    }

    fn lint_task(&mut self, task: &TaskSpec, checker: &Checker, vars: &Vars) {
        self.findings.extend(lint::lint(task, checker, vars));
        // This would often only repeat an earlier finding.
        if self.findings.is_empty()
            && let Err(error) = require_runnable(task, vars)
        {
            self.findings.push(error);
        }
    }

    fn lint_examples(&mut self, file: &TaskFile, mut task: TaskSpec) {
        if let Err(error) = file.supply_examples(&mut task) {
            self.findings.push(error);
        } else if let Ok(job) = Job::new(task) {
            self.findings.extend(job.unfit_examples().map(Error::new));
        }
    }

    fn lint_schema_sent(&mut self, checker: &Checker, api: &dyn Api, mode: Mode) {
        let in_schema = |message: Phrase, pointer: &str| {
            Error::new(message)
                .within(Part::Schema)
                .at(checker.schema.locate(pointer))
        };
        let relaxed = match strict::for_mode(&checker.schema.value, api, mode) {
            Ok(relaxed) => relaxed.unwrap_or_default(),
            Err(refusal) => {
                self.findings.push(in_schema(refusal, ""));
                return;
            }
        };
        let placed = |(path, remark): &(Path, Phrase)| {
            let message = phrase!(
                "{name} in {mode} mode: {path} {remark}",
                name = api.name(),
                mode = mode.name(),
                path,
                remark
            );
            in_schema(message, &path.pointer())
        };
        self.findings.extend(relaxed.warnings.iter().map(placed));
        self.notes.extend(relaxed.notes.iter().map(placed));
    }

    fn json(&self, file: &TaskFile) -> Value {
        let entry =
            |error: &Error| json!({"message": error.message, "text": file.place(error).message});
        let findings: Value = self.findings.iter().map(entry).collect();
        let notes: Value = self.notes.iter().map(entry).collect();
        json!({"findings": findings, "notes": notes})
    }

    fn text(&self, file: &TaskFile) -> String {
        let mut out = String::new();
        for finding in &self.findings {
            out += &format!("{}\n\n", Diagnostic::warning(file.place(finding)));
        }
        for note in &self.notes {
            out += &format!("{}\n\n", Diagnostic::note(file.place(note)));
        }
        let warnings = counted!(self.findings.len(), "warning");
        out + &format!("{}: {}\n", file.name, shown(warnings))
    }
}

fn require_runnable(task: &TaskSpec, vars: &Vars) -> Result<()> {
    Job::new(task.clone())?.require_valid_default("", vars)
}
