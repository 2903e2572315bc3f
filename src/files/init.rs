//! Starts a new task, from nothing, from a schema, or from an example value.

use super::task_file::{TASK_FILE, TaskFile};
use super::{locate, read_text, write_atomically};
use crate::check::Checker;
use crate::error::{Error, Result, bail};
use crate::json::{self, cleanup};
use crate::task::config::Config;
use serde_json::{Map, Value, json};
use std::path::Path;

const TASK: &str = r#"prompt = """
Extract the data from this text.

{{ input }}"""
schema = "schema.json"
cases = "cases.jsonl"

[model]
# name = "ollama:qwen3"

[repair]
max_attempts = 3
"#;
const FIRST_INPUT: &str = "Aiko Tanaka, 34, moved to Osaka last spring.";

#[derive(Debug, Clone, PartialEq)]
pub enum Start {
    Nothing,
    Schema(std::path::PathBuf),
    Example(std::path::PathBuf),
}

/// Writes `task.toml`, `schema.json` and `cases.jsonl`. It overwrites nothing.
pub fn create(folder: &Path, start: &Start) -> Result<()> {
    let mut referred = std::collections::BTreeMap::new();
    let (schema, input) = match start {
        Start::Nothing => (
            json::pretty(&infer(&[&json!({"name": "", "age": 0})])) + "\n",
            FIRST_INPUT,
        ),
        Start::Schema(path) => {
            let file = TaskFile::of_schema(path)?;
            file.task(&Config::default())
                .and_then(|task| Checker::new(&task))
                .map_err(|error| file.place(&error))?;
            referred = file.schema_files;
            (file.schema, "")
        }
        Start::Example(path) => {
            let text = read_text(path)?;
            let example = cleanup::clean(&text, &|_| true).map_err(|fault| {
                locate(
                    &Error::new(format!("the example {}", fault.message)).at(fault.span),
                    path,
                    &text,
                )
            })?;
            (json::pretty(&infer(&[&example.document.value])) + "\n", "")
        }
    };
    let cases = format!("{}\n", json!({"id": "first", "input": input}));
    write_new(folder, [TASK, &schema, &cases], &referred)
}

/// Writes a task, its schema, its cases and the files that the schema refers to, or none of them
/// if one would replace something else.
pub fn write_new(
    folder: &Path,
    [task, schema, cases]: [&str; 3],
    referred: &std::collections::BTreeMap<String, String>,
) -> Result<()> {
    // These names may come from a stranger's record.
    if let Some(name) = referred.keys().find(|name| {
        !Path::new(name)
            .components()
            .all(|part| matches!(part, std::path::Component::Normal(_)))
    }) {
        bail!(
            "the schema refers to {name}, outside the new folder; move that definition under $defs"
        );
    }
    let own = [
        ("schema.json", schema),
        ("cases.jsonl", cases),
        (TASK_FILE, task),
    ];
    let files: Vec<(&str, &str)> = referred
        .iter()
        .map(|(name, text)| (name.as_str(), text.as_str()))
        .chain(own)
        .collect();
    let clashes = |(name, text): &&(&str, &str)| {
        folder.join(name).exists()
            && (*name == TASK_FILE || read_text(&folder.join(name)).ok().as_deref() != Some(text))
    };
    if let Some((name, _)) = files.iter().rev().find(clashes) {
        bail!(
            "{} is already there; choose another folder",
            folder.join(name).display()
        );
    }
    files
        .iter()
        .try_for_each(|(name, text)| write_atomically(&folder.join(name), text))
}

/// A schema that all of `examples` fit.
fn infer(examples: &[&Value]) -> Value {
    let kind = |value: &Value| match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_)
            if examples
                .iter()
                .filter_map(|other| other.as_number())
                .all(|number| !number.as_str().contains(['.', 'e', 'E'])) =>
        {
            "integer"
        }
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    let mut kinds: Vec<&str> = examples.iter().map(|value| kind(value)).collect();
    kinds.sort_by_key(|kind| (*kind == "null", *kind));
    kinds.dedup();
    let mut schema = match kinds.as_slice() {
        [] => return json!({}),
        // A lone null says only that the value may be absent. Text is the likeliest filling.
        ["null"] => json!({"type": ["string", "null"]}),
        [only] => json!({"type": only}),
        several => json!({"type": several}),
    };
    let is_date = |text: &str| text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok();
    if kinds.contains(&"string")
        && examples
            .iter()
            .filter_map(|value| value.as_str())
            .all(is_date)
    {
        schema["format"] = "date".into();
    }
    if kinds.contains(&"array") {
        schema["items"] = infer(
            &examples
                .iter()
                .filter_map(|value| value.as_array())
                .flatten()
                .collect::<Vec<_>>(),
        );
    }
    let objects: Vec<&Map<String, Value>> = examples
        .iter()
        .filter_map(|value| value.as_object())
        .collect();
    if !objects.is_empty() {
        let mut properties = Map::new();
        for key in objects.iter().flat_map(|object| object.keys()) {
            properties.entry(key).or_insert_with(|| {
                infer(
                    &objects
                        .iter()
                        .filter_map(|object| object.get(key))
                        .collect::<Vec<_>>(),
                )
            });
        }
        let required: Value = properties
            .keys()
            .filter(|key| objects.iter().all(|object| object.contains_key(*key)))
            .cloned()
            .collect();
        (
            schema["properties"],
            schema["required"],
            schema["additionalProperties"],
        ) = (properties.into(), required, false.into());
    }
    schema
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_merged_into_one_schema() {
        let item = json!({"type": "object", "required": ["n", "day"], "additionalProperties": false,
            "properties": {"n": {"type": "number"}, "day": {"type": ["string", "null"], "format": "date"}, "note": {"type": "string"}}});
        assert_eq!(
            infer(&[&json!([{"n": 1, "day": "2026-01-02"}, {"n": 1.5, "day": null, "note": "x"}])]),
            json!({"type": "array", "items": item})
        );
    }
}
