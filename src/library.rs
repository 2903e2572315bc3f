//! What the library offers to other programs: run a task, and check a reply.

use crate::error::Result;
use crate::files::config;
use crate::files::task_file::TaskFile;
use crate::provider::{BaseUrl, Connector, api};
use crate::repair::{Job, Loop, Run};
use crate::task::config::Config;
use crate::task::{Case, TaskSpec};
use crate::{runner, validator};
use std::future::pending;
use std::sync::{Arc, OnceLock};

/// A prompt, a schema, rules and settings, ready to run.
#[derive(Debug, Clone)]
pub struct Task {
    task: TaskSpec,
    config: Config,
    base_url: Option<String>,
    job: OnceLock<Result<Arc<Job>>>,
}

impl Task {
    /// Opens a `.toml` file, a folder that holds `task.toml`, or a built-in sample by name.
    /// The user's config applies, as it does for the `reask` command.
    pub fn open(task: &str) -> Result<Self> {
        let config = config::load(&api::names())?;
        let file = TaskFile::open(task)?;
        let place = |error| file.place(&error);
        let mut spec = file.task(&config).map_err(place)?;
        file.supply_examples(&mut spec).map_err(place)?;
        Self::new(spec, config).map_err(place)
    }

    /// A task whose whole prompt is the input and this JSON Schema. It reads no file.
    pub fn from_schema(schema: &str) -> Result<Self> {
        Self::new(
            TaskSpec {
                schema: schema.into(),
                ..TaskSpec::default()
            },
            Config::default(),
        )
    }

    fn new(task: TaskSpec, config: Config) -> Result<Self> {
        let ready = Self {
            task,
            config,
            base_url: None,
            job: OnceLock::new(),
        };
        ready.job()?;
        Ok(ready)
    }

    fn job(&self) -> Result<Arc<Job>> {
        self.job.get_or_init(|| Job::new(self.task.clone())).clone()
    }

    /// Chooses the model, as `PROVIDER:NAME`.
    #[must_use]
    pub fn with_model(mut self, model: &str) -> Self {
        self.task.settings.model = model.into();
        Self {
            job: OnceLock::new(),
            ..self
        }
    }

    /// Sets the provider's address, as `--base-url` does.
    #[must_use]
    pub fn with_base_url(self, url: &str) -> Self {
        Self {
            base_url: Some(url.into()),
            ..self
        }
    }

    /// Puts one input through the loop, on a tokio runtime. Nothing is stored in history.
    ///
    /// An error is the caller's mistake. A model's or a provider's failure is the run's outcome.
    pub async fn run(&self, input: &str) -> Result<Run> {
        let connector = Connector {
            base_url: self.base_url.as_deref().map(BaseUrl::for_any_provider),
            ..Connector::new(self.config.clone())
        };
        let provider = connector.connect(&self.task.settings)?;
        let mut state = Loop::new(self.job()?, Case::of(input))?;
        runner::run(&mut state, &provider, &|_| {}, |_, _| {}, pending()).await?;
        Ok(state.run)
    }

    /// Cleans and checks one reply, with no model. Rules see `input` as the input.
    ///
    /// If the user's config names a validator for the task, this waits for it.
    pub fn check(&self, reply: &str, input: &str) -> Result<Run> {
        let job = self.job()?;
        let mut run = job.check(Case::of(input), reply.into())?;
        if job.task.validator.is_some() {
            validator::blocking(validator::finish_check(&job, &mut run))?;
        }
        Ok(run)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::task::Validator;

    fn task_with(command: &str) -> Task {
        let validator = Validator {
            command: command.into(),
            seconds: Validator::USUAL_SECONDS,
        };
        let task = TaskSpec {
            validator: Some(validator),
            ..TaskSpec::default()
        };
        Task::new(task, Config::default()).unwrap()
    }

    #[tokio::test]
    async fn check_waits_for_the_validator_even_inside_a_runtime() {
        let value = |command| task_with(command).check("[1]", "").map(|run| run.value);
        assert_eq!(value("true"), Ok(Some(serde_json::json!([1]))));
        assert_eq!(value("echo no; exit 1"), Ok(None));
        assert!(value("exit 2").is_err());
    }
}
