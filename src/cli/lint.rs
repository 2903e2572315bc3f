//! `reask lint`.

use super::args::LintArgs;
use super::{Exit, console, setup};
use crate::check::{Checker, lint};
use crate::error::{Error, Part, Result};
use crate::files::task_file::TaskFile;
use crate::provider::{Connector, strict};
use crate::repair::Job;
use crate::task::settings::Mode;
use crate::text;

pub fn lint(args: &LintArgs) -> Result<Exit> {
    let (config, file) = (setup::config()?, TaskFile::open(&args.task)?);
    let place = |error: Error| file.place(&error);
    let task = file.task(&config).map_err(place)?;
    let checker = Checker::new(&task).map_err(place)?;
    let mut vars = task.vars.clone();
    vars.extend(setup::vars(&args.vars)?);
    let mut findings = Vec::new();
    for case in file
        .cases(encoding_rs::UTF_8)
        .unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
        .take(1000)
    {
        case.map_or_else(|error| findings.push(error), |case| vars.extend(case.vars));
    }
    findings.extend(lint::lint(&task, &checker, &vars));
    if findings.is_empty() {
        findings.extend(
            Job::new(task.clone())
                .and_then(|job| job.require_valid_default("", &vars))
                .err(),
        );
    }
    let mut notes = Vec::new();
    let own_model = Some(&task.settings.model).filter(|model| {
        !model.is_empty() && args.mode.unwrap_or(task.settings.mode) == Mode::Strict
    });
    if let Some(model) = args.model.as_ref().or(own_model) {
        let in_schema = |message: String, pointer: &str| {
            Error::new(message)
                .within(Part::Schema)
                .at(checker.schema.locate(pointer))
        };
        match Connector::new(config)
            .api_of(model)?
            .map(|api| (api, strict::relax(&checker.schema.value, api)))
        {
            Some((api, relaxed)) => {
                findings.extend(relaxed.refusal.map(|refusal| in_schema(refusal, "")));
                notes.extend(relaxed.notes.iter().map(|(path, note)| {
                    in_schema(
                        format!("{} in strict mode: {path} {note}", api.name()),
                        &path.pointer(),
                    )
                }));
            }
            None => notes.push(Error::new(format!("{model} has no strict mode"))),
        }
    }
    if args.json {
        let shown = |errors: &[Error]| {
            errors
                .iter()
                .map(|error| serde_json::json!({"message": error.message, "text": file.place(error).message}))
                .collect::<Vec<_>>()
        };
        console::print_json(
            &serde_json::json!({"findings": shown(&findings), "notes": shown(&notes)}),
        )?;
    } else {
        let lines = findings
            .iter()
            .map(|finding| ("warning", finding))
            .chain(notes.iter().map(|note| ("note", note)));
        let report: String = lines
            .map(|(label, error)| format!("{label}: {}\n\n", file.place(error)))
            .collect();
        console::print_text(&format!(
            "{report}{}: {}\n",
            file.name,
            text::count(findings.len(), "warning")
        ))?;
    }
    Ok(if findings.is_empty() {
        Exit::Success
    } else {
        Exit::NoValidValue
    })
}
