//! A task as a short program on its provider's SDK.

use super::placement::Placement;
use super::{differences, first_request};
use crate::error::{Error, Result};
use crate::json::outline::StandIns;
use crate::limits;
use crate::provider::api::programs::{ProgramLanguage, Sdk};
use crate::provider::api::{self, Api, Preview};
use crate::provider::{Connector, split_model, strict};
use crate::repair::{Job, Loop};
use crate::task::examples::Pick;
use crate::task::settings::Settings;
use crate::task::{Case, ExamplePool, Examples, TaskSpec};
use crate::wording::phrase;
use jsonschema::Draft;
use minijinja::{Environment, context};
use serde_json::Value;
use std::sync::Arc;

const PYTHON: &str = include_str!("../../assets/export/program.py.jinja");
const TYPESCRIPT: &str = include_str!("../../assets/export/program.ts.jinja");

pub fn write(language: ProgramLanguage, state: &Loop, connector: &Connector) -> Result<String> {
    let job = job_for_any_input(state)?;
    let request_for = |input: &str| -> Result<Preview> {
        let case = Case {
            input: input.into(),
            ..state.run.case()
        };
        first_request(Loop::new(Arc::clone(&job), case)?, connector)
    };
    let first = request_for(&state.run.input)?;
    let placement = Placement::find(&state.run.input, |input| Ok(request_for(input)?.body))?;
    let sdk = Sdk::of(first.api)?;
    let schema: &Value = &job.checker.schema.value;
    let stand_ins = stand_ins(&job, first.api);

    let named_part = |value: &Value| {
        if value == schema && schema.get("type").is_some() {
            return Some("SCHEMA".into());
        }
        placement.source(language, value)
    };
    let request = language.literal(&sdk.request(language, placement.body.clone()), &named_part);
    let (_, model) = split_model(&state.settings.model);
    let parts = context! {
        differences => differences::of(state, &placement, stand_ins),
        max_attempts => state.settings.max_attempts,
        most_errors => limits::FEEDBACK_ERRORS,
        schema => language.literal(schema, &|_| None),
        draft => draft_name(schema),
        checks_formats => job.task.assert_formats && schema.to_string().contains(r#""format":""#),
        null_means_absent => stand_ins.null_means_absent,
        client => sdk.client(language, &first)?,
        model => language.string(api::bare_model_name(model)),
        request => language.indented(&request),
    };
    fill(language, sdk, parts)
        .map_err(|error| Error::new(phrase!("cannot write the program: {error}", error)))
}

/// Unstreamed, with the same examples for every input, and without the checks that could refuse an input.
fn job_for_any_input(state: &Loop) -> Result<Arc<Job>> {
    Job::new(TaskSpec {
        settings: Settings {
            stream: false,
            ..state.settings.clone()
        },
        max_input_chars: None,
        rules: Vec::new(),
        examples: Some(Examples {
            count: state.run.examples.len(),
            pick: Pick::First,
            pool: ExamplePool::new(state.run.examples.clone()),
            file: None,
        }),
        ..state.job.task.as_ref().clone()
    })
}

/// An app's own schema is sent as it is written.
fn stand_ins(job: &Job, api: &dyn Api) -> StandIns {
    let task = &job.task;
    let mode = task.settings.mode;
    let app = task.request.as_ref();
    if app.is_some_and(|app| app.api == api.name() && app.asks_in(mode)) {
        return StandIns::default();
    }
    match strict::for_mode(&job.checker.schema.value, api, mode) {
        Ok(Some(relaxed)) => relaxed.stand_ins,
        _ => StandIns::default(),
    }
}

/// As Ajv's modules divide the drafts.
fn draft_name(schema: &Value) -> &'static str {
    match Draft::default().detect(schema) {
        Draft::Draft4 => "4",
        Draft::Draft6 | Draft::Draft7 => "7",
        Draft::Draft201909 => "2019",
        _ => "2020",
    }
}

fn fill(
    language: ProgramLanguage,
    sdk: &Sdk,
    parts: minijinja::Value,
) -> Result<String, minijinja::Error> {
    let mut templates = Environment::new();
    templates.add_template("program", language.pick(PYTHON, TYPESCRIPT))?;
    Ok(templates.render_str(sdk.template(language), parts)? + "\n")
}
