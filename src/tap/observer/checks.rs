//! Chooses what a call's replies are checked against, and compiles each schema once.

use super::demand;
use super::warnings::TapWarnings;
use crate::error::Result;
use crate::import::exact::whole_task;
use crate::json;
use crate::provider::api::logged::{LoggedRequest, embedded_schema};
use crate::repair::{Job, Loop, Origin, Run};
use crate::task::config::Config;
use crate::task::settings::Mode;
use crate::task::{AppRequest, SchemaStyle, TaskSpec};
use crate::text::clip;
use crate::wording::{Phrase, phrase};
use serde_json::Value;
use std::collections::HashMap;
use std::sync::Arc;

const MOST_JOBS: usize = 128;
const NAME_CHARS: usize = 60;
const UNNAMED: &str = "tapped";
/// What libraries call every schema, so that its own title says more.
const STOCK_NAMES: [&str; 4] = ["final_result", "response", "answer", "output"];

pub struct TapChecks {
    fallback: Option<Arc<Job>>,
    /// By the task's name, the tool's name and the schema.
    jobs: HashMap<[String; 3], CachedJob>,
    uses: u64,
}

struct CachedJob {
    job: Result<Arc<Job>, Phrase>,
    last_use: u64,
}

/// A run with no calls yet, in the loop that will judge them.
pub struct Judged {
    pub state: Loop,
    /// Why no reply can be judged.
    pub obstacle: Option<Phrase>,
}

impl TapChecks {
    pub fn new(fallback: Option<TaskSpec>) -> Result<Self> {
        Ok(Self {
            fallback: fallback
                .map(|task| Job::new(checks_of(&task)))
                .transpose()?,
            jobs: HashMap::new(),
            uses: 0,
        })
    }

    /// Whether the call is for JSON, and is not plain chat.
    pub fn apply_to(&self, request: &LoggedRequest, reply: &str) -> bool {
        request.schema.is_some()
            || request.settings.mode != Mode::Prompt
            || self.fallback.is_some()
            || embedded_schema(&request.messages).is_some()
            || demand::asks_for_json(&request.messages, reply)
    }

    pub fn begin(
        &mut self,
        request: &LoggedRequest,
        config: &Config,
        warnings: &mut TapWarnings,
    ) -> Result<Judged> {
        let (mut task, case) = whole_task(request);
        self.set_checks(&mut task, request, warnings);
        task.validator = config.validator_for(&task.name);
        let compiled = self
            .job(&task)
            .and_then(|job| Loop::new(job, case.clone()).map_err(|error| error.message));
        let (mut state, obstacle) = match compiled {
            Ok(state) => (state, None),
            Err(error) => {
                let name = &task.name;
                let obstacle = phrase!(
                    "the replies for `{name}` cannot be checked: {error}",
                    name,
                    error
                );
                warnings.add(&obstacle);
                let idle = Loop::new(Job::new(TaskSpec::default())?, Default::default())?;
                (idle, Some(obstacle))
            }
        };
        state.run = Run {
            origin: Origin::Tapped,
            ..Run::begin(Arc::new(task), case)
        };
        Ok(Judged { state, obstacle })
    }

    fn set_checks(&self, task: &mut TaskSpec, request: &LoggedRequest, warnings: &mut TapWarnings) {
        let mut schema = request.schema.clone();
        if let Some(fallback) = &self.fallback {
            let given = &fallback.checker.schema.value;
            if schema.as_ref().is_none_or(|own| json::same(own, given)) {
                copy_checks(&fallback.task, task);
                task.name = match fallback.task.name.as_str() {
                    "" => name_of(request, given),
                    name => name.into(),
                };
                return;
            }
            warnings.add(phrase!(
                "a request has a schema of its own, so that is checked in place of --schema or \
                 --task"
            ));
        }
        if schema.is_none() {
            schema = embedded_schema(&request.messages);
        }
        if schema.is_none() {
            warnings.add(phrase!(
                "a request holds no schema, so only syntax is checked; give --schema"
            ));
        }
        let schema = schema.unwrap_or_else(|| Value::Object(Default::default()));
        task.schema = json::pretty(&schema);
        task.name = name_of(request, &schema);
    }

    fn job(&mut self, task: &TaskSpec) -> Result<Arc<Job>, Phrase> {
        let key = [&task.name, task.tool_name(), &task.schema].map(String::from);
        if self.jobs.len() >= MOST_JOBS && !self.jobs.contains_key(&key) {
            let oldest = self.jobs.values().map(|cached| cached.last_use).min();
            self.jobs
                .retain(|_, cached| Some(cached.last_use) != oldest);
        }
        let cached = self.jobs.entry(key).or_insert_with(|| CachedJob {
            job: Job::new(checks_of(task)).map_err(|error| error.message),
            last_use: 0,
        });
        self.uses += 1;
        cached.last_use = self.uses;
        cached.job.clone()
    }
}

/// The part of a task that bears on a verdict, which many prompts may share.
fn checks_of(task: &TaskSpec) -> TaskSpec {
    let mut checks = TaskSpec {
        name: task.name.clone(),
        schema_style: SchemaStyle::None,
        validator: task.validator.clone(),
        request: Some(AppRequest {
            name: Some(task.tool_name().into()),
            ..AppRequest::default()
        }),
        ..TaskSpec::default()
    };
    copy_checks(task, &mut checks);
    checks
}

fn copy_checks(from: &TaskSpec, to: &mut TaskSpec) {
    to.language = from.language;
    to.schema = from.schema.clone();
    to.schema_files = from.schema_files.clone();
    to.assert_formats = from.assert_formats;
    to.rules = from.rules.clone();
    to.vars.extend(from.vars.clone());
}

/// It may become a folder's name.
fn name_of(request: &LoggedRequest, schema: &Value) -> String {
    let own = request.schema_name.as_deref();
    let telling = own.filter(|name| !STOCK_NAMES.contains(name));
    let name = telling.or(schema["title"].as_str()).or(own);
    let name = clip(name.unwrap_or_default(), NAME_CHARS);
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        return UNNAMED.into();
    }
    words.join("-")
}
