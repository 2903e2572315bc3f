//! Writes a task that is held as data as a `task.toml`.

use super::task_text::{self, Pieces};
use crate::error::Result;
use crate::task::settings::Settings;
use crate::task::{SchemaStyle, TaskSpec};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

/// A task file that gives this task, with only what differs from the defaults.
pub fn to_toml(task: &TaskSpec) -> String {
    let mut document = DocumentMut::new();
    document.extend(table(&top_level(task)));
    if !task.messages.is_empty() {
        let turns = task.messages.iter().map(|turn| table(&json!(turn)));
        document["messages"] = Item::ArrayOfTables(turns.collect());
    }
    let sections = Sections::of(task, &Settings::default());
    add_table(&mut document, "vars", &json!(task.vars));
    add_table(&mut document, "model", &sections.model);
    add_table(&mut document, "repair", &sections.repair);
    if !task.rules.is_empty() {
        let rules = task.rules.iter().map(|rule| table(&json!(rule)));
        document["rules"] = Item::ArrayOfTables(rules.collect());
    }
    if let Some(examples) = &task.examples {
        add_table(&mut document, "examples", &json!(examples));
    }
    add_table(&mut document, "score", &json!(task.score));
    // Even an empty one says that nothing is to be added to the prompt.
    if let Some(request) = &task.request {
        document["request"] = Item::Table(table(&json!(request)));
    }
    document.to_string()
}

/// `source`, which gives `before`, with the templates, settings and examples of `after`. Its
/// comments stay.
pub fn rewrite(source: &str, before: &TaskSpec, after: &TaskSpec) -> Result<String> {
    let pieces = Pieces {
        prompt: after.prompt.clone(),
        system: after.system.clone(),
        ..task_text::split(source)
    };
    let mut document = task_text::document(&task_text::join(source, &pieces)?)?;
    if after.schema_style != before.schema_style {
        document["schema_style"] = toml_edit::value(after.schema_style.to_string());
    }
    let settings = TaskSpec {
        settings: after.settings.clone(),
        ..TaskSpec::default()
    };
    let sections = Sections::of(&settings, &before.settings);
    if after.examples.is_none() {
        document.remove("examples");
    }
    for (name, keys) in [
        ("model", sections.model),
        ("repair", sections.repair),
        ("examples", json!(after.examples)),
    ] {
        for (key, value) in table(&keys) {
            document.entry(name).or_insert(toml_edit::table())[key.as_str()] = value;
        }
    }
    Ok(document.to_string())
}

fn top_level(task: &TaskSpec) -> Value {
    let mut keys = json!({});
    if !task.system.is_empty() {
        keys["system"] = json!(task.system);
    }
    keys["prompt"] = json!(task.prompt);
    keys["schema"] = json!("schema.json");
    if task.schema_style != SchemaStyle::Sketch {
        keys["schema_style"] = json!(task.schema_style);
    }
    keys["output_rules"] = json!(task.output_rules);
    if !task.language.is_english() {
        keys["language"] = json!(task.language);
    }
    if !task.assert_formats {
        keys["assert_formats"] = json!(false);
    }
    keys["max_input_chars"] = json!(task.max_input_chars);
    keys
}

/// The settings, dealt out to the two tables that hold them.
struct Sections {
    model: Value,
    repair: Value,
}

impl Sections {
    /// With those that differ from `usual`.
    fn of(task: &TaskSpec, usual: &Settings) -> Self {
        let mut model = json!({});
        let mut repair = json!({
            "feedback": task.feedback,
            "default": task.default.as_ref().map(Value::to_string),
        });
        let settings = json!(task.settings);
        let defaults = json!(usual);
        for (key, value) in members(&settings) {
            if *value == defaults[key] {
                continue;
            }
            match key.as_str() {
                "model" => model["name"] = value.clone(),
                "mode" | "max_tokens" | "temperature" | "top_p" | "seed" | "stop" | "reasoning"
                | "logprobs" | "stream" | "timeout_seconds" => {
                    model[key] = value.clone();
                }
                _ => repair[key] = value.clone(),
            }
        }
        Self { model, repair }
    }
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn add_table(document: &mut DocumentMut, name: &str, object: &Value) {
    let table = table(object);
    if !table.is_empty() {
        document[name] = Item::Table(table);
    }
}

fn table(object: &Value) -> Table {
    members(object)
        .filter_map(|(key, value)| Some((key, toml_value(value)?)))
        .collect()
}

/// Nothing for null, which TOML lacks.
fn toml_value(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            // Parsed from its digits, so that 3.10 stays 3.10.
            None => match number.as_str().parse() {
                Ok(written) => written,
                Err(_) => number.as_f64()?.into(),
            },
        },
        Value::String(text) => text.into(),
        Value::Array(items) => {
            toml_edit::Value::Array(items.iter().filter_map(toml_value).collect())
        }
        Value::Object(_) => table(value).into_inline_table().into(),
    })
}

#[cfg(test)]
mod tests {
    use crate::files::{samples, task_file::TaskFile};
    use crate::task::config::Config;
    use crate::task::settings::Reasoning;
    use crate::task::{AppRequest, FixedTurn, Role, TaskSpec};

    #[test]
    fn an_apps_request_comes_back_exactly() {
        let texts = [
            "",
            "\na\r\nb\r",
            "a\n\n",
            "\0\u{1b}\u{7f}\t",
            "'\"\"\"\\\n日本'",
        ];
        for text in texts {
            let mut task = TaskSpec {
                system: text.into(),
                prompt: text.into(),
                output_rules: Some(text.into()),
                language: crate::wording::Language::Japanese,
                request: Some(AppRequest::default()),
                ..TaskSpec::default()
            };
            for role in [Role::User, Role::Assistant, Role::System] {
                let content = text.into();
                task.messages.push(FixedTurn { role, content });
            }
            task.settings.top_p = Some(1.0);
            task.settings.seed = Some(i64::MIN);
            task.settings.stop = vec![text.into(), "END".into()];
            task.settings.reasoning = Some(Reasoning::None);
            let file = TaskFile::of_task(&task);
            assert_eq!(file.task(&Config::default()).unwrap(), task);
        }
    }

    #[test]
    fn a_recorded_task_can_be_written_back_as_a_file() {
        for name in samples::names() {
            let file = TaskFile::sample(name).unwrap();
            let mut task = file.task(&Config::default()).unwrap();
            task.settings.temperature = Some(0.5);
            task.settings.max_attempts = 7;
            task.default = Some(serde_json::json!({"a": null}));
            assert_eq!(
                TaskFile::of_task(&task).task(&Config::default()).unwrap(),
                task
            );
        }
    }
}
