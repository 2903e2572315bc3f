//! The keys of `task.toml`.

use super::config::require_version;
use super::toml_fault::{self, TomlFault};
use crate::error::{Error, Result, bail};
use crate::issue::Span;
use crate::json;
use crate::task::config::Config;
use crate::task::settings::{ModelLayer, RepairLayer, Settings};
use crate::task::{AppRequest, Examples, FixedTurn, Rule, SchemaStyle, Scoring, TaskSpec};
use crate::wording::{Language, phrase};
use serde::Deserialize;
use serde_json::Value;
use toml::de::{DeTable, DeValue};

const VERSION: u32 = 1;
/// An unknown key that holds one of these is taken for a try at setting up a connection.
const CONNECTION_WORDS: [&str; 5] = ["url", "key", "endpoint", "header", "host"];

/// It has no key for an address or an API key, so a stranger's task cannot send one anywhere.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskTable {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    system: String,
    #[serde(default)]
    messages: Vec<FixedTurn>,
    prompt: String,
    pub schema: String,
    pub cases: Option<String>,
    pub sheet: Option<String>,
    schema_style: Option<SchemaStyle>,
    output_rules: Option<String>,
    #[serde(default)]
    language: Language,
    assert_formats: Option<bool>,
    max_input_chars: Option<usize>,
    #[serde(default)]
    vars: toml::Table,
    #[serde(default)]
    model: ModelLayer,
    #[serde(default)]
    repair: RepairLayer,
    #[serde(default)]
    rules: Vec<Rule>,
    request: Option<AppRequest>,
    pub examples: Option<Examples>,
    #[serde(default)]
    score: Scoring,
}

impl TaskTable {
    pub fn parse(source: &str) -> Result<Self> {
        require_version(source, VERSION)?;
        toml::from_str(source).map_err(|error| explain(&error))
    }

    /// The task over the user's config, less its name and its schema, which other files give.
    pub(super) fn into_task(self, source: &str, config: &Config) -> Result<TaskSpec> {
        let mut settings = match self.request {
            Some(_) => settings_under_an_app(config),
            None => config.settings(),
        };
        settings.apply(&self.model, &self.repair);
        let mut vars = json::from_toml(&self.vars.into());
        if let Ok(document) = DeTable::parse(source)
            && let Some(written) = document.get_ref().get("vars")
        {
            restore_digits(&mut vars, written.get_ref());
        }
        let Value::Object(vars) = vars else {
            bail!("[vars] must be a table")
        };
        Ok(TaskSpec {
            system: self.system,
            messages: self.messages,
            prompt: self.prompt,
            schema_style: self.schema_style.unwrap_or(SchemaStyle::Sketch),
            output_rules: self.output_rules,
            language: self.language,
            assert_formats: self.assert_formats.unwrap_or(true),
            max_input_chars: self.max_input_chars,
            vars,
            rules: self.rules,
            feedback: self.repair.feedback.or(config.repair.feedback.clone()),
            default: self.repair.default.as_ref().map(default_value),
            settings,
            request: self.request,
            examples: self.examples,
            score: self.score,
            ..TaskSpec::default()
        })
    }
}

/// What an app left out of its request stays out, whatever the user's config would add.
fn settings_under_an_app(config: &Config) -> Settings {
    let model = ModelLayer {
        name: config.model.name.clone(),
        stream: config.model.stream,
        timeout_seconds: config.model.timeout_seconds,
        ..ModelLayer::default()
    };
    let mut settings = Settings::default();
    settings.apply(&model, &config.repair);
    settings
}

/// TOML reads `3.10` as a float, which has forgotten its last digit.
fn restore_digits(value: &mut Value, written: &DeValue<'_>) {
    match (value, written) {
        (Value::Number(number), DeValue::Float(float)) => {
            let digits = float.as_str().trim_start_matches('+');
            if !digits.contains(['e', 'E'])
                && let Ok(exact) = digits.parse()
            {
                *number = exact;
            }
        }
        (Value::Array(items), DeValue::Array(written)) => {
            for (item, written) in items.iter_mut().zip(written.iter()) {
                restore_digits(item, written.get_ref());
            }
        }
        (Value::Object(members), DeValue::Table(written)) => {
            for (key, member) in members {
                if let Some(written) = written.get(key.as_str()) {
                    restore_digits(member, written.get_ref());
                }
            }
        }
        _ => {}
    }
}

fn explain(error: &toml::de::Error) -> Error {
    let TomlFault::UnknownKey { name, .. } = TomlFault::of(error) else {
        return toml_fault::explain(error);
    };
    let advice = if name.contains("validator") {
        phrase!(
            "a task cannot name a command to run: pass --validator COMMAND, or put `TASK_NAME = \
             \"COMMAND\"` under [validators] in your config"
        )
    } else if CONNECTION_WORDS.iter().any(|word| name.contains(word)) {
        phrase!(
            "a task cannot set an address or a key: use --base-url, the environment or your config"
        )
    } else {
        return toml_fault::explain(error);
    };
    Error::new(phrase!("unknown key `{name}`; {advice}", name, advice))
        .at(error.span().map(Span::from))
}

/// TOML has no null, so a default may be given as a string of JSON.
fn default_value(given: &toml::Value) -> Value {
    let value = json::from_toml(given);
    if let Some(text) = value.as_str()
        && let Ok(parsed) = text.parse()
    {
        return parsed;
    }
    value
}
