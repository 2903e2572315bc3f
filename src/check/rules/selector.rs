//! A rule's `path`, which selects the values that the rule is about.

use crate::json::{Path, Step, schema_tree as tree};
use crate::text;
use crate::wording::{Phrase, phrase};
use serde_json::{Map, Value};

/// Every item or member.
const ANY: &str = "*";

/// Reads `/tasks/*/title` or `tasks[*].title`. A path that the schema forbids would never fire.
pub fn parse(path: &str, schema: &Value) -> Result<Vec<String>, Phrase> {
    let tokens = tokens(path);
    let mut here = vec![schema];
    for token in &tokens {
        let mut below = tree::descend(schema, here.clone(), &Step::Key(token.clone()));
        if let Some(index) = as_index(token) {
            below.extend(tree::descend(schema, here, &Step::Index(index)));
        } else if below.is_empty() {
            require_open(&tree::alternatives(schema, here), token, path)?;
        }
        here = below;
    }
    Ok(tokens)
}

fn tokens(path: &str) -> Vec<String> {
    if path == "/" {
        return Vec::new();
    }
    if path.starts_with('/') {
        return Path::tokens(path).collect();
    }
    path.trim_start_matches('$')
        .split(['.', '[', ']', '/'])
        .filter(|token| !token.is_empty())
        .map(String::from)
        .collect()
}

/// The array item that `token` may mean. The first stands for any.
fn as_index(token: &str) -> Option<usize> {
    if token == ANY {
        return Some(0);
    }
    token.parse().ok()
}

/// None of `schemas` describes `key`, which is fine only if they leave their keys open.
fn require_open(schemas: &[&Value], key: &str, path: &str) -> Result<(), Phrase> {
    let has_patterns = |schema: &&Value| schema.get("patternProperties").is_some();
    if schemas.iter().any(has_patterns) {
        return Ok(());
    }
    let known: Vec<&str> = schemas
        .iter()
        .filter_map(|schema| schema["properties"].as_object())
        .flat_map(Map::keys)
        .map(String::as_str)
        .collect();
    if !known.is_empty() {
        return Err(phrase!(
            "the schema has no property `{key}` in the path {path}; {advice}",
            key,
            path,
            advice = text::suggest(key, &known)
        ));
    }
    if schemas.iter().any(|schema| schema["type"] == "array") {
        return Err(phrase!(
            "the path {path} meets an array before `{key}`; write `*/{key}` for every item",
            path,
            key
        ));
    }
    Ok(())
}

/// One value that a rule is about.
pub struct Selected<'v> {
    pub path: Path,
    pub value: &'v Value,
    /// Null, for the root.
    pub parent: &'v Value,
}

impl Selected<'_> {
    /// The position of the innermost array item that the value lies in.
    pub fn index(&self) -> Option<usize> {
        self.path.0.iter().rev().find_map(|step| match step {
            Step::Index(index) => Some(*index),
            Step::Key(_) => None,
        })
    }
}

/// Each value of `root` that `tokens` lead to, in reading order.
pub fn select<'v>(tokens: &[String], root: &'v Value) -> Vec<Selected<'v>> {
    let mut selected = vec![Selected {
        path: Path::default(),
        value: root,
        parent: &Value::Null,
    }];
    for token in tokens {
        for parent in std::mem::take(&mut selected) {
            for step in steps(token, parent.value) {
                if let Some(value) = step.get(parent.value) {
                    selected.push(Selected {
                        path: parent.path.then(step),
                        value,
                        parent: parent.value,
                    });
                }
            }
        }
    }
    selected
}

/// The steps into `value` that `token` stands for.
fn steps(token: &str, value: &Value) -> Vec<Step> {
    match value {
        Value::Array(items) if token == ANY => (0..items.len()).map(Step::Index).collect(),
        Value::Object(members) if token == ANY => members.keys().cloned().map(Step::Key).collect(),
        Value::Array(_) => match token.parse() {
            Ok(index) => vec![Step::Index(index)],
            Err(_) => Vec::new(),
        },
        _ => vec![Step::Key(token.into())],
    }
}

/// Whether `tokens` lead to `path`, or to something that holds it.
pub fn covers(tokens: &[String], path: &Path) -> bool {
    let stands_for = |(token, step): (&String, &Step)| match step {
        _ if token == ANY => true,
        Step::Key(key) => token == key,
        Step::Index(index) => token.parse() == Ok(*index),
    };
    tokens.len() <= path.0.len() && tokens.iter().zip(&path.0).all(stands_for)
}
