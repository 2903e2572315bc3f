//! Writes the task that a record holds as a `task.toml`.

use crate::task::settings::Settings;
use crate::task::{SchemaStyle, TaskSpec};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

/// A task file that gives this task, with only what differs from the defaults.
pub fn to_toml(task: &TaskSpec) -> String {
    let mut document = DocumentMut::new();
    document.extend(table(&top_level(task)));
    let sections = Sections::of(task);
    add_table(&mut document, "vars", &json!(task.vars));
    add_table(&mut document, "model", &sections.model);
    add_table(&mut document, "repair", &sections.repair);
    if !task.rules.is_empty() {
        let rules = task.rules.iter().map(|rule| table(&json!(rule)));
        document["rules"] = Item::ArrayOfTables(rules.collect());
    }
    document.to_string()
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
    fn of(task: &TaskSpec) -> Self {
        let mut model = json!({});
        let mut repair = json!({
            "feedback": task.feedback,
            "default": task.default.as_ref().map(Value::to_string),
        });
        let settings = json!(task.settings);
        let defaults = json!(Settings::default());
        for (key, value) in members(&settings) {
            if *value == defaults[key] {
                continue;
            }
            match key.as_str() {
                "model" => model["name"] = value.clone(),
                "mode" | "max_tokens" | "temperature" | "stream" | "timeout_seconds" => {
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
