//! The text of `task.toml` in the pieces that the workbench edits, with comments kept.

use crate::error::{Error, Part, Result};
use crate::issue::Span;
use crate::task::settings::Settings;
use crate::task::{SchemaStyle, TaskSpec};
use serde_json::Value;
use toml_edit::{Document, DocumentMut, Item, Table};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pieces {
    pub prompt: String,
    pub system: String,
    /// The `[[rules]]` tables, as TOML.
    pub rules: String,
    /// All the rest, as TOML.
    pub settings: String,
}

pub fn document(source: &str) -> Result<DocumentMut> {
    source.parse().map_err(|error: toml_edit::TomlError| {
        Error::new(error.message().trim()).at(error.span().map(Span::from))
    })
}

pub fn split(source: &str) -> Pieces {
    let mut rest = document(source).unwrap_or_default();
    let mut take = |key: &str| {
        rest.remove(key)
            .and_then(|item| item.as_str().map(String::from))
            .unwrap_or_default()
    };
    let (prompt, system) = (take("prompt"), take("system"));
    let mut rules = DocumentMut::new();
    if let Some(item) = rest.remove("rules") {
        rules.insert("rules", item);
    }
    Pieces {
        prompt,
        system,
        rules: rules.to_string().trim_start().into(),
        settings: rest.to_string().trim_start().into(),
    }
}

/// `original` with the pieces that differ put in. The rules and settings must each be valid TOML.
pub fn join(original: &str, pieces: &Pieces) -> Result<String> {
    let before = split(original);
    let mut whole = document(original).unwrap_or_default();
    for (key, old, new) in [
        ("system", &before.system, &pieces.system),
        ("prompt", &before.prompt, &pieces.prompt),
    ] {
        if old != new {
            let decor = whole
                .get(key)
                .and_then(Item::as_value)
                .map(|value| value.decor().clone());
            whole[key] = toml_edit::value(new);
            whole[key]
                .as_value_mut()
                .into_iter()
                .zip(decor)
                .for_each(|(value, decor)| *value.decor_mut() = decor);
        }
    }
    if before.rules == pieces.rules && before.settings == pieces.settings {
        return Ok(whole.to_string());
    }
    whole.retain(|key, _| key == "prompt" || key == "system");
    whole.set_trailing("");
    // `rules = [...]` is a top-level key, which must come before the first table.
    let rules_are_inline = document(&pieces.rules)?
        .get("rules")
        .is_some_and(Item::is_value);
    let (first, second) = if rules_are_inline {
        (&pieces.rules, &pieces.settings)
    } else {
        (&pieces.settings, &pieces.rules)
    };
    Ok(format!(
        "{}\n{}\n\n{}",
        whole.to_string().trim_end(),
        first.trim_end(),
        second
    )
    .trim_end()
    .to_owned()
        + "\n")
}

/// The place in `source` of an error at `span` within `part`.
pub fn span_of(source: &str, part: Part, span: Option<Span>) -> Option<Span> {
    let parsed = Document::parse(source).ok();
    let item = match part {
        Part::Prompt => parsed.as_ref()?.get("prompt")?,
        Part::System => parsed.as_ref()?.get("system")?,
        Part::Rule(index) => parsed.as_ref()?.get("rules")?.get(index)?.get("check")?,
        _ => return span,
    };
    let whole = Span::from(item.span()?);
    // Escapes shift offsets, so the same occurrence of the same text is looked for.
    let inner = span
        .zip(item.as_str())
        .filter(|_| !matches!(part, Part::Rule(_)))
        .and_then(|(span, text)| {
            let needle = span.of(text);
            let (at, _) = whole
                .of(source)
                .match_indices(needle)
                .nth(text.get(..span.start)?.matches(needle).count())?;
            Some(Span::new(whole.start + at, whole.start + at + needle.len()))
        });
    inner.or(Some(whole))
}

/// A task file that gives this task, with only what differs from the defaults.
pub fn of_task(task: &TaskSpec) -> String {
    let mut whole = DocumentMut::new();
    let style = (task.schema_style != SchemaStyle::Sketch).then(|| task.schema_style.to_string());
    let top = serde_json::json!({
        "system": (!task.system.is_empty()).then_some(&task.system), "prompt": task.prompt, "schema": "schema.json", "schema_style": style,
        "assert_formats": (!task.assert_formats).then_some(false), "max_input_chars": task.max_input_chars,
    });
    whole.extend(table(&top));
    let (mut model, mut repair) = (
        serde_json::json!({}),
        serde_json::json!({"feedback": task.feedback, "default": task.default.as_ref().map(Value::to_string)}),
    );
    let (settings, defaults) = (
        serde_json::json!(task.settings),
        serde_json::json!(Settings::default()),
    );
    for (key, value) in settings
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, value)| defaults[key] != **value)
    {
        match key.as_str() {
            "model" => model["name"] = value.clone(),
            "mode" | "max_tokens" | "temperature" | "stream" | "timeout_seconds" => {
                model[key] = value.clone()
            }
            _ => repair[key] = value.clone(),
        }
    }
    for (name, members) in [
        ("vars", &task.vars.clone().into()),
        ("model", &model),
        ("repair", &repair),
    ] {
        whole.extend(
            Some((name, Item::Table(table(members)))).filter(|_| !table(members).is_empty()),
        );
    }
    if !task.rules.is_empty() {
        whole["rules"] = Item::ArrayOfTables(
            task.rules
                .iter()
                .map(|rule| table(&serde_json::json!(rule)))
                .collect(),
        );
    }
    whole.to_string()
}

fn table(object: &Value) -> Table {
    object
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(key, value)| Some((key, toml_value(value)?)))
        .collect()
}

/// Nothing for null, which TOML lacks.
fn toml_value(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number
            .as_i64()
            .map(toml_edit::Value::from)
            .or(number.as_f64().map(toml_edit::Value::from))?,
        Value::String(text) => text.into(),
        Value::Array(items) => {
            toml_edit::Value::Array(items.iter().filter_map(toml_value).collect())
        }
        Value::Object(_) => table(value).into_inline_table().into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{samples, task_file::TaskFile};
    use crate::task::config::Config;

    const SOURCE: &str = "# mine\nprompt = \"a\\n{{ x }}\" # why\nschema = \"s.json\"\n\n# first\n[[rules]]\ncheck = \"true\"\n\n[model] # fast\nname = \"m\"\n";

    #[test]
    fn an_edit_to_the_prompt_leaves_every_other_byte() {
        assert_eq!(join(SOURCE, &split(SOURCE)).unwrap(), SOURCE);
        assert_eq!(
            join(
                SOURCE,
                &Pieces {
                    prompt: "日本".into(),
                    ..split(SOURCE)
                }
            )
            .unwrap(),
            SOURCE.replace("a\\n{{ x }}", "日本")
        );
    }

    #[test]
    fn an_edit_to_the_rules_keeps_comments_and_settings() {
        let pieces = Pieces {
            rules: split(SOURCE).rules.replace("true", "false"),
            system: "s".into(),
            ..split(SOURCE)
        };
        let joined = join(SOURCE, &pieces).unwrap();
        assert_eq!(split(&joined), pieces);
        assert!(
            ["# mine", "# why", "# first", "# fast"]
                .iter()
                .all(|comment| joined.contains(comment)),
            "{joined}"
        );
    }

    #[test]
    fn errors_are_placed_through_escapes() {
        assert_eq!(
            span_of(SOURCE, Part::Prompt, Some(Span::new(5, 6)))
                .unwrap()
                .of(SOURCE),
            "x"
        );
        assert_eq!(
            span_of(SOURCE, Part::Rule(0), None).unwrap().of(SOURCE),
            "\"true\""
        );
    }

    #[test]
    fn a_recorded_task_can_be_written_back_as_a_file() {
        for name in samples::names() {
            let mut task = TaskFile::sample(name)
                .unwrap()
                .task(&Config::default())
                .unwrap();
            (
                task.settings.temperature,
                task.settings.max_attempts,
                task.default,
            ) = (Some(0.5), 7, Some(serde_json::json!({"a": null})));
            assert_eq!(
                TaskFile::of_task(&task).task(&Config::default()).unwrap(),
                task
            );
        }
    }
}
