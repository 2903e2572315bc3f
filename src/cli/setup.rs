//! From arguments to what the engine takes.

use super::args::{ChoiceArgs, Common, InputArgs};
use super::console;
use crate::check::lint;
use crate::error::{Result, bail};
use crate::files::task_file::TaskFile;
use crate::files::{self, cases::loose_value};
use crate::provider::{BaseUrl, Connector, split_model};
use crate::repair::{Job, Run};
use crate::task::config::Config;
use crate::task::{Attachment, Case, Vars};
use crate::text;
use crate::wording::tr;
use std::sync::Arc;

const RESERVED_VARS: [&str; 4] = ["input", "schema", "value", "output"];
/// How many of a task's ids are offered in place of a mistyped one.
const IDS_SUGGESTED: usize = 30;

pub fn config() -> Result<Config> {
    files::config::load(&crate::provider::api::names())
}

pub fn vars(assignments: &[String]) -> Result<Vars> {
    let mut vars = Vars::new();
    for assignment in assignments {
        let (name, value) = match assignment.split_once('=') {
            Some((name, value)) if !name.trim().is_empty() => (name.trim(), value),
            _ => bail!(
                "--var {assignment} is not NAME=VALUE; write it as in --var limit=50",
                assignment
            ),
        };
        if RESERVED_VARS.contains(&name) {
            bail!(
                "`{name}` is reask's own variable; give the var another name",
                name
            );
        }
        vars.insert(name.into(), loose_value(value));
    }
    Ok(vars)
}

/// The files of `--attach`, for [`Case::add_attachments`].
pub fn attachments(common: &Common) -> Result<Vec<Attachment>> {
    let paths = common.attach.iter();
    paths.map(|path| files::attachment::read(path)).collect()
}

/// A task's files, with its examples if a flag asks for any.
pub fn open(task: &str, choice: &ChoiceArgs) -> Result<TaskFile> {
    let mut file = TaskFile::open(task)?;
    if !choice.examples_layer().is_empty() && file.examples.is_none() {
        file.read_examples_as(encoding_rs::UTF_8);
    }
    Ok(file)
}

/// The task with the flags laid over it.
pub fn job(
    file: &TaskFile,
    config: &Config,
    choice: &ChoiceArgs,
    common: &Common,
) -> Result<Arc<Job>> {
    let mut task = file.task(config).map_err(|error| file.place(&error))?;
    let (model, repair) = common.layers(choice);
    task.settings.apply(&model, &repair);
    // Said before the file is blamed, since a flag may be the cause.
    task.settings.validate()?;
    choice.examples_layer().apply(&mut task.examples);
    file.supply_examples(&mut task)
        .map_err(|error| file.place(&error))?;
    Job::new(task).map_err(|error| file.place(&error))
}

/// `job` under the settings that `recording` was asked with. The flags still beat them.
pub fn job_for_replay(
    job: &Job,
    recording: &Run,
    choice: &ChoiceArgs,
    common: &Common,
) -> Result<Arc<Job>> {
    let mut task = job.task.as_ref().clone();
    recording.restore_settings(&mut task.settings);
    let (model, repair) = common.layers(choice);
    task.settings.apply(&model, &repair);
    Job::new(task)
}

/// Tells where the schema checks less than it says, since a pass then means less too.
pub fn warn_of_unchecked(file: &TaskFile, job: &Job) {
    const MOST_TOLD: usize = 3;

    let warnings = lint::unchecked(&job.checker.schema);
    for warning in warnings.iter().take(MOST_TOLD) {
        console::warning(file.place(warning));
    }
    if warnings.len() > MOST_TOLD {
        let more = warnings.len() - MOST_TOLD;
        console::warning(tr!("and {more} more; `reask lint` lists them all", more));
    }
}

pub fn warn_of_examples(job: &Job) {
    if let Some(warning) = job.unfit_examples() {
        console::warning(warning);
    }
}

/// Tells, before any call, what the schema that this mode sends does not let the model write.
pub fn warn_of_schema_sent(connector: &Connector, job: &Job) {
    for warning in connector.request_warnings(&job.task, &job.checker.schema.value) {
        console::warning(warning);
    }
}

/// `model` is the one that `--base-url` was given for. Without one, it applies to any.
pub fn connector(config: Config, common: &Common, model: &str) -> Connector {
    let mut connector = Connector::new(config);
    if let Some(url) = &common.base_url {
        let mut base_url = BaseUrl::for_any_provider(url);
        if !model.is_empty() {
            let (provider, _) = split_model(model);
            base_url.provider = Some(provider.into());
        }
        connector.base_url = Some(base_url);
    }
    connector
}

/// The input that the flags name, if they name one.
pub fn case(file: &TaskFile, args: &InputArgs) -> Result<Option<Case>> {
    if let Some(id) = &args.case {
        return case_with_id(file, id).map(Some);
    }
    if let Some(path) = &args.input_file {
        return Ok(Some(Case::of(&files::read_text(path)?)));
    }
    Ok(args.input.as_deref().map(Case::of))
}

fn case_with_id(file: &TaskFile, id: &str) -> Result<Case> {
    let mut other_ids = Vec::new();
    let mut first_error = None;
    for case in file.cases(encoding_rs::UTF_8)? {
        // Another case's missing file must not keep this one from running.
        let case = match case {
            Ok(case) => case,
            Err(error) => {
                first_error.get_or_insert(error);
                continue;
            }
        };
        if case.id == id {
            return Ok(case);
        }
        if other_ids.len() < IDS_SUGGESTED {
            other_ids.push(case.id);
        }
    }
    if let Some(error) = first_error {
        bail!(
            "the task has no case `{id}` that can be read; {error}",
            id,
            error
        );
    }
    let known: Vec<&str> = other_ids.iter().map(String::as_str).collect();
    bail!(
        "the task has no case `{id}`; {advice}",
        id,
        advice = text::suggest(id, &known)
    )
}
