//! From arguments to what the engine takes.

use super::args::{Choice, Common, InputArgs};
use crate::error::{Result, bail};
use crate::files::task_file::TaskFile;
use crate::files::{self, table::loose_value};
use crate::provider::{BaseUrl, Connector, split_model};
use crate::repair::Job;
use crate::task::config::Config;
use crate::task::{Case, Vars};
use crate::text;
use std::sync::Arc;

pub fn config() -> Result<Config> {
    files::config::load(&crate::provider::api::names())
}

pub fn vars(assignments: &[String]) -> Result<Vars> {
    let parse = |assignment: &String| match assignment.split_once('=') {
        Some((name @ ("input" | "schema" | "value" | "output"), _)) => {
            bail!("`{name}` is reask's own variable; give the var another name")
        }
        Some((name, value)) if !name.trim().is_empty() => {
            Ok((name.trim().into(), loose_value(value)))
        }
        _ => bail!("--var {assignment} is not NAME=VALUE; write it as in --var limit=50"),
    };
    assignments.iter().map(parse).collect()
}

/// The task with the flags laid over it.
pub fn job(file: &TaskFile, config: &Config, choice: &Choice, common: &Common) -> Result<Arc<Job>> {
    let mut task = file.task(config).map_err(|error| file.place(&error))?;
    let (model, repair) = common.layers(choice);
    task.settings.apply(&model, &repair);
    // Said before the file is blamed, since a flag may be the cause.
    task.settings.validate()?;
    Job::new(task).map_err(|error| file.place(&error))
}

/// `model` is the one that `--base-url` was given for. Without one, it applies to any.
pub fn connector(config: Config, common: &Common, model: &str) -> Connector {
    let provider = (!model.is_empty()).then(|| split_model(model).0.to_owned());
    Connector {
        base_url: common.base_url.clone().map(|url| BaseUrl { url, provider }),
        ..Connector::new(config)
    }
}

/// The input that the flags name, if they name one.
pub fn case(file: &TaskFile, args: &InputArgs) -> Result<Option<Case>> {
    if let Some(id) = &args.case {
        let mut ids = Vec::new();
        for case in file.cases(encoding_rs::UTF_8)? {
            match case? {
                case if case.id == *id => return Ok(Some(case)),
                case => ids.extend((ids.len() < 30).then_some(case.id)),
            }
        }
        bail!(
            "the task has no case `{id}`; {}",
            text::suggest(id, &ids.iter().map(String::as_str).collect::<Vec<_>>())
        );
    }
    let from_file = args
        .input_file
        .as_deref()
        .map(files::read_text)
        .transpose()?;
    Ok(from_file.or(args.input.clone()).map(|input| Case {
        input,
        ..Case::default()
    }))
}
