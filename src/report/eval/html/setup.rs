//! What each side was run with, and how two differ.

use super::SideSheets;
use crate::task::TaskSpec;
use crate::text::{clip, count};
use serde_json::{Value, json};
use similar::{ChangeTag, TextDiff};
use std::time::Duration;

const PART_CHARS: usize = 20_000;
const LINE_CHARS: usize = 2000;
const MOST_CHANGED_LINES: usize = 60;
/// After this the diff is still true, only longer than it need be.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// The parts that are not empty.
pub fn parts(side: &SideSheets) -> Vec<Value> {
    let mut parts = Vec::new();
    for (title, text) in texts(side) {
        if !text.is_empty() {
            let text = text.replace("\r\n", "\n");
            parts.push(json!({"title": title, "text": clip(&text, PART_CHARS)}));
        }
    }
    parts
}

/// The changed lines of each part that differs.
pub fn differences(before: &SideSheets, now: &SideSheets) -> Vec<Value> {
    let mut parts = Vec::new();
    for ((title, old), (_, new)) in texts(before).into_iter().zip(texts(now)) {
        if old != new {
            parts.push(json!({"title": title, "lines": changed_lines(&old, &new)}));
        }
    }
    parts
}

fn changed_lines(old: &str, new: &str) -> Vec<Value> {
    let old: Vec<&str> = old.lines().collect();
    let new: Vec<&str> = new.lines().collect();
    let diff = TextDiff::configure()
        .timeout(DIFF_TIME)
        .diff_slices(&old, &new);
    let mut lines = Vec::new();
    for change in diff.iter_all_changes() {
        let kind = match change.tag() {
            ChangeTag::Delete => "removed",
            ChangeTag::Insert => "added",
            ChangeTag::Equal => continue,
        };
        lines.push(json!({"kind": kind, "text": clip(change.value(), LINE_CHARS)}));
    }
    if lines.len() > MOST_CHANGED_LINES {
        let more = count(lines.len() - MOST_CHANGED_LINES, "more line");
        lines.truncate(MOST_CHANGED_LINES);
        lines.push(json!({"kind": "gap", "text": more}));
    }
    lines
}

fn texts(side: &SideSheets) -> [(&'static str, String); 11] {
    let task = side.task.as_ref().unwrap_or(&side.judge.task);
    let mut score = String::new();
    if !side.judge.task.score.is_exact() {
        score = members(&json!(side.judge.task.score));
    }
    let mut turns = String::new();
    for turn in &task.messages {
        turns += &format!("[{}]\n{}\n", turn.role, turn.content);
    }
    let mut schema = task.schema.trim().to_owned();
    for (name, text) in &task.schema_files {
        schema += &format!("\n\n{name}\n{}", text.trim());
    }
    let rules = task.rules.iter().map(|rule| format!("{}\n", json!(rule)));
    [
        ("System", task.system.clone()),
        ("Turns", turns),
        ("Prompt", task.prompt.clone()),
        ("Vars", members(&json!(task.vars))),
        ("Examples", members(&json!(task.examples))),
        ("Schema", schema),
        ("Rules", rules.collect()),
        ("Feedback", task.feedback.clone().unwrap_or_default()),
        ("Request", members(&json!(task.request))),
        ("Settings", members(&settings(task))),
        ("Score", score),
    ]
}

/// With every key of the task that has no part of its own, so that no difference goes unseen.
fn settings(task: &TaskSpec) -> Value {
    const SHOWN_APART: [&str; 13] = [
        "name",
        "system",
        "messages",
        "prompt",
        "vars",
        "examples",
        "schema",
        "schema_files",
        "rules",
        "feedback",
        "request",
        "settings",
        "score",
    ];
    let mut settings = json!(task.settings);
    for (key, value) in json!(task).as_object().into_iter().flatten() {
        if !SHOWN_APART.contains(&key.as_str()) {
            settings[key] = value.clone();
        }
    }
    settings
}

/// A line for each member that is set.
fn members(object: &Value) -> String {
    let mut lines = String::new();
    for (key, value) in object.as_object().into_iter().flatten() {
        if !value.is_null() {
            lines += &format!("{key} = {value}\n");
        }
    }
    lines
}
