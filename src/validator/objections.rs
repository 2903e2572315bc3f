//! What a validator printed about a value that it fails, as issues.

use crate::issue::{Issue, IssueKind, Span, Stage};
use crate::json::{Path, Step};
use crate::text::clip;
use crate::wording::for_model;
use serde_json::Value;

/// A message goes to the model, and is paid for.
const MESSAGE_CHARS: usize = 4000;
/// Pydantic's `type`s and Zod's `code`s that are fairly mended by deleting.
const ASKS_FOR_LESS: [&str; 4] = [
    "extra_forbidden",
    "too_long",
    "too_big",
    "unrecognized_keys",
];

/// There is always one at least, since the value has failed.
pub fn read(stdout: &str, value: &Value) -> Vec<Issue> {
    let whole = |message: &str| issue(&Path::default(), message);
    match serde_json::from_str(stdout) {
        Ok(Value::Array(list)) if list.is_empty() => {
            vec![whole(&for_model!(
                "was refused by the validator, which gave no reason"
            ))]
        }
        Ok(Value::Array(list)) => list.iter().map(|one| objection(one, value)).collect(),
        Ok(one) if message(&one).is_some() => vec![objection(&one, value)],
        _ => vec![whole(stdout)],
    }
}

fn message(objection: &Value) -> Option<&str> {
    let named = objection.get("message").or(objection.get("msg"));
    let message = named.unwrap_or(objection).as_str()?;
    Some(message).filter(|message| !message.trim().is_empty())
}

fn objection(objection: &Value, value: &Value) -> Issue {
    let (path, absent) = match (objection.get("loc"), objection.get("path")) {
        (Some(loc), _) => follow_loc(&segments(loc, value), value),
        (None, Some(path)) => follow(&segments(path, value), value),
        (None, None) => (Path::default(), None),
    };
    let mut text = match message(objection) {
        Some(message) => message.to_owned(),
        None => objection.to_string(),
    };
    // "Field required" is of no use without the field.
    if let Some(absent) = absent {
        text = format!("{absent}: {text}");
    }
    let code = objection.get("type").or(objection.get("code"));
    let code = code.and_then(Value::as_str).unwrap_or_default();
    Issue {
        may_remove: ASKS_FOR_LESS.contains(&code),
        ..issue(&path, &text)
    }
}

fn issue(path: &Path, message: &str) -> Issue {
    let message = clip(message, MESSAGE_CHARS).into_owned();
    path.issue(
        Stage::Validator,
        IssueKind::Validator,
        Span::default(),
        message,
    )
}

/// The parts of a list, a JSON Pointer, a key, or `items[0].name`.
fn segments(path: &Value, value: &Value) -> Vec<String> {
    match path {
        Value::Array(parts) => parts.iter().map(segment).collect(),
        Value::String(pointer) if pointer.starts_with('/') || pointer.starts_with("#/") => {
            Path::tokens(pointer).collect()
        }
        Value::String(key) if value.get(key).is_some() => vec![key.clone()],
        Value::String(dotted) => dotted
            .split(['.', '[', ']'])
            .filter(|part| !matches!(*part, "" | "$" | "#"))
            .map(String::from)
            .collect(),
        Value::Number(index) => vec![index.to_string()],
        _ => Vec::new(),
    }
}

fn segment(part: &Value) -> String {
    match part {
        Value::String(key) => key.clone(),
        index => index.to_string(),
    }
}

fn child<'v>(parent: &'v Value, segment: &str) -> Option<(Step, &'v Value)> {
    let step = match parent {
        Value::Array(_) => Step::Index(segment.parse().ok()?),
        _ => Step::Key(segment.into()),
    };
    let child = step.get(parent)?;
    Some((step, child))
}

/// The nearest path that is there, and the rest, which is not.
fn follow(segments: &[String], value: &Value) -> (Path, Option<String>) {
    let mut path = Path::default();
    let mut here = value;
    let mut rest = segments;
    while let [segment, after @ ..] = rest
        && let Some((step, below)) = child(here, segment)
    {
        path.0.push(step);
        here = below;
        rest = after;
    }
    (path, Some(rest.join(".")).filter(|rest| !rest.is_empty()))
}

/// The same for Pydantic, which puts the names of a union's branch and of validators among the keys.
fn follow_loc(segments: &[String], value: &Value) -> (Path, Option<String>) {
    let mut path = Path::default();
    let mut here = value;
    let mut absent = None;
    for (position, segment) in segments.iter().enumerate() {
        let next = segments.get(position + 1);
        absent = None;
        match child(here, segment) {
            Some((_, below)) if next.is_some_and(|next| is_tag(segment, here, below, next)) => {}
            Some((step, below)) => {
                path.0.push(step);
                here = below;
            }
            None if here.is_object() && !segment.contains('[') => absent = Some(segment.clone()),
            None => {}
        }
    }
    (path, absent)
}

/// A branch's tag may be a key as well, as in `{"type": "text", "text": "…", "lang": "…"}`.
fn is_tag(segment: &str, here: &Value, below: &Value, next: &str) -> bool {
    let mut members = here
        .as_object()
        .into_iter()
        .flat_map(|object| object.values());
    members.any(|member| member == segment) && child(below, next).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn said(stdout: &str) -> Vec<String> {
        let value = json!({
            "items": [{"qty": 0}],
            "a/b": {"0": 1},
            "block": {"type": "text", "text": "hi", "lang": "xx"},
        });
        let issues = read(stdout, &value);
        issues
            .iter()
            .map(|issue| format!("{}|{}", issue.path, issue.message))
            .collect()
    }

    #[test]
    fn every_spelling_of_a_path_leads_to_the_value() {
        for (place, expected) in [
            (r#""path": "/items/0/qty""#, "/items/0/qty|m"),
            (r#""path": "/a~1b/0""#, "/a~1b/0|m"),
            (r#""path": "$.items[0].qty""#, "/items/0/qty|m"),
            (r#""path": "a/b""#, "/a~1b|m"),
            (r#""path": ["items", 0, "qty"]"#, "/items/0/qty|m"),
            (r#""path": ["items", 7, "qty"]"#, "/items|7.qty: m"),
            (r#""path": []"#, "|m"),
            (r#""path": null"#, "|m"),
            (
                r#""loc": ["items", "list[Item]", 0, "Item", "qty", "int"]"#,
                "/items/0/qty|m",
            ),
            (
                r#""loc": ["items", 0, "function-after[check(), Item]"]"#,
                "/items/0|m",
            ),
            (r#""loc": ["items", 0, "price"]"#, "/items/0|price: m"),
            (r#""loc": ["block", "text", "text"]"#, "/block/text|m"),
            (r#""loc": ["block", "text", "lang"]"#, "/block/lang|m"),
            (r#""loc": ["block", "text", "font"]"#, "/block|font: m"),
        ] {
            assert_eq!(said(&format!(r#"[{{{place}, "msg": "m"}}]"#)), [expected]);
        }
    }

    #[test]
    fn anything_else_is_about_the_whole_value() {
        assert_eq!(said("too dear"), ["|too dear"]);
        assert_eq!(said(r#"["a", {"b": 1}]"#), ["|a", r#"|{"b":1}"#]);
        assert_eq!(said(r#"{"ok": false}"#), [r#"|{"ok": false}"#]);
        assert_eq!(said("[]").len(), 1);
    }
}
