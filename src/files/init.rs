//! Starts a new task, from nothing, from a schema, or from an example value.

use super::infer::infer;
use super::task_file::{TASK_FILE, TaskFile};
use super::{locate, read_text, stdin_path, write_atomically};
use crate::check::Checker;
use crate::error::{Error, Result, bail};
use crate::issue::FaultKind;
use crate::json::{self, cleanup};
use crate::task::config::Config;
use crate::text::line_column;
use crate::wording::{Phrase, phrase};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

const FIRST_INPUT: &str = "Aiko Tanaka, 34, moved to Osaka last spring.";

#[derive(Debug, Clone, PartialEq)]
pub enum Start {
    Nothing,
    Schema(PathBuf),
    Example(PathBuf),
    /// The text of an example value.
    Pasted(String),
}

/// Writes `task.toml`, `schema.json` and `cases.jsonl`. It overwrites nothing.
/// `example_model` goes in a comment, to show how a model is named.
pub fn create(folder: &Path, start: &Start, example_model: &str) -> Result<()> {
    let mut referred = BTreeMap::new();
    let mut input = "";
    let schema = match start {
        Start::Nothing => {
            input = FIRST_INPUT;
            schema_for(&json!({"name": "", "age": 0}))
        }
        Start::Schema(path) => {
            let file = read_schema(path)?;
            referred = file.schema_files;
            file.schema
        }
        Start::Example(path) => schema_for(&read_example(path)?),
        Start::Pasted(text) => schema_for(&read_pasted(text)?),
    };
    let task = first_task(example_model);
    let cases = format!("{}\n", json!({"id": "first", "input": input}));
    write_new(folder, [&task, &schema, &cases], &referred)
}

fn first_task(example_model: &str) -> String {
    format!(
        r#"prompt = """
Extract the data from this text.

{{{{ input }}}}"""
schema = "schema.json"
cases = "cases.jsonl"

[model]
# name = "{example_model}"

[repair]
max_attempts = 3
"#
    )
}

fn schema_for(example: &Value) -> String {
    json::pretty(&infer(&[example])) + "\n"
}

/// Refuses a schema that no reply could be checked against.
fn read_schema(path: &Path) -> Result<TaskFile> {
    let mut file = TaskFile::of_schema(path)?;
    if path == stdin_path() {
        if file.schema.trim().is_empty() {
            bail!("nothing came on stdin; check that the command before the pipe prints a schema");
        }
        file.schema_path = "<stdin>".into();
    }
    file.task(&Config::default())
        .and_then(|task| Checker::new(&task))
        .map_err(|error| file.place(&error))?;
    Ok(file)
}

fn read_example(path: &Path) -> Result<Value> {
    let text = read_text(path)?;
    match cleanup::clean(&text, &|_| true) {
        Ok(cleaned) => Ok(cleaned.document.value),
        Err(fault) => {
            let error = Error::new(phrase!(
                "the example {message}",
                message = why_unreadable(&text)
            ))
            .at(fault.span);
            Err(locate(&error, path, &text))
        }
    }
}

fn why_unreadable(text: &str) -> Phrase {
    Phrase::of_model_text(|| {
        let fault = cleanup::clean(text, &|_| true).err();
        fault.map(|fault| fault.message).unwrap_or_default()
    })
}

fn read_pasted(text: &str) -> Result<Value> {
    let fault = match cleanup::clean(text, &|_| true) {
        Ok(cleaned) => return Ok(cleaned.document.value),
        Err(fault) => fault,
    };
    // Cleanup's own words for these speak to a model.
    match fault.kind {
        FaultKind::Empty | FaultKind::NoJson | FaultKind::ReasoningOnly => {
            bail!(
                "the example holds no JSON; paste one whole answer, such as {{\"name\": \"Aiko\", \
                 \"age\": 34}}"
            )
        }
        _ => {
            let (line, column) = line_column(text, fault.span.start);
            bail!(
                "the example, line {line}, column {column}: {message}",
                line,
                column,
                message = why_unreadable(text)
            )
        }
    }
}

/// Writes a task, its schema, its cases and the files that the schema refers to, or none of them
/// if one would replace something else.
pub fn write_new(
    folder: &Path,
    [task, schema, cases]: [&str; 3],
    referred: &BTreeMap<String, String>,
) -> Result<()> {
    let mut files = Vec::new();
    for (name, text) in referred {
        // These names may come from a stranger's record.
        if !stays_inside(Path::new(name)) {
            bail!(
                "the schema refers to {name}, outside the new folder; move that definition under \
                 $defs",
                name
            );
        }
        files.push((name.as_str(), text.as_str()));
    }
    // The task is written last, so that it is never there without its files.
    files.extend([
        ("schema.json", schema),
        ("cases.jsonl", cases),
        (TASK_FILE, task),
    ]);
    // It is looked for first, as the clash that says most.
    for &(name, text) in files.iter().rev() {
        let path = folder.join(name);
        if path.exists() && (name == TASK_FILE || !holds(&path, text)) {
            bail!(
                "{path} is already there; choose another folder",
                path = path.display()
            );
        }
    }
    for (name, text) in files {
        write_atomically(&folder.join(name), text)?;
    }
    Ok(())
}

fn stays_inside(relative: &Path) -> bool {
    let mut components = relative.components();
    components.all(|component| matches!(component, Component::Normal(_)))
}

fn holds(path: &Path, text: &str) -> bool {
    read_text(path).is_ok_and(|held| held == text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_example_is_cleaned_up_and_gives_the_schema() {
        let folder = tempfile::tempdir().unwrap();
        let pasted = "Like this:\n```json\n{\n  'city': '大阪',\n  'days': 3,\n}\n```";
        create(folder.path(), &Start::Pasted(pasted.into()), "a:b").unwrap();
        let schema = read_text(&folder.path().join("schema.json")).unwrap();
        let schema: Value = schema.parse().unwrap();
        assert_eq!(schema["properties"]["city"]["type"], "string");
        assert_eq!(schema["properties"]["days"]["type"], "integer");
    }

    #[test]
    fn a_paste_that_is_no_json_says_so_and_writes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        for (pasted, words) in [
            ("Aiko moved to Osaka.", "holds no JSON; paste one"),
            (" ", "holds no JSON; paste one"),
            ("{\n\"a\": 1,\n\"b\": ", "cut off"),
        ] {
            let error = create(folder.path(), &Start::Pasted(pasted.into()), "a:b").unwrap_err();
            assert!(error.message.contains(words), "{error}");
        }
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
