//! The part of a schema that each provider's strict mode accepts. Replies are always checked
//! against the original, so what is left out here is still enforced by the loop.

use super::api::ApiKind;
use crate::json::{Path, schema_tree as tree};
use serde_json::{Map, Value, json};

const HOSTED_FORMATS: &[&str] = &[
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
];
const GRAMMAR_FORMATS: &[&str] = &["date-time", "time", "date", "uuid"];
/// llama.cpp fails on a bound this high.
const GRAMMAR_REPEATS: u64 = 2000;

#[derive(Debug)]
pub struct Relaxed {
    pub schema: Value,
    /// Each difference from the original, at the keyword that it concerns.
    pub notes: Vec<(Path, String)>,
    /// Why the schema cannot be sent at all.
    pub refusal: Option<String>,
    pub null_means_absent: bool,
}

impl Relaxed {
    pub fn usable(self) -> Result<Self, String> {
        self.refusal.clone().map_or(Ok(self), Err)
    }

    pub fn summary(&self) -> Vec<String> {
        self.notes
            .iter()
            .map(|(path, note)| format!("{}: {note}", path.pointer()))
            .collect()
    }
}

pub fn relax(original: &Value, kind: ApiKind) -> Relaxed {
    let mut relaxed = Relaxed {
        schema: Value::Null,
        notes: Vec::new(),
        refusal: refusal(original, kind),
        null_means_absent: false,
    };
    let mut schema = if original.is_object() {
        original.clone()
    } else {
        json!({})
    };
    // Providers want the root written out.
    if let (Some(target), Some(root)) = (
        original["$ref"]
            .as_str()
            .and_then(|reference| tree::target(original, reference)),
        schema.as_object_mut(),
    ) {
        root.shift_remove("$ref");
        tree::merge(root, target);
    }
    let mut objects = Vec::new();
    tree::walk_mut(&mut schema, &Path::default(), &mut |path, node| {
        let mut note =
            |keyword: &str, text: &str| relaxed.notes.push((path.key(keyword), text.into()));
        combine(original, node, kind, &mut note);
        node.retain(|keyword, value| {
            let is_kept = accepts(kind, keyword, value);
            if !is_kept
                && !tree::is_annotation(keyword)
                && tree::KEYWORDS.contains(&keyword.as_str())
            {
                note(keyword, "not sent; reask checks it");
            }
            is_kept
        });
        if let Some(Value::String(pattern)) = node.get_mut("pattern") {
            *pattern = without_digit_class(pattern);
        }
        if tree::types(node).iter().any(|name| name == "object")
            && matches!(
                kind,
                ApiKind::Chat | ApiKind::Responses | ApiKind::Anthropic
            )
        {
            close(node, &mut note);
            objects.push(path.clone());
        }
    });
    // Innermost first, since this moves what lies below.
    for path in objects.iter().rev().filter(|_| kind != ApiKind::Anthropic) {
        if let Some(Value::Object(node)) = schema.pointer_mut(&path.pointer()) {
            relaxed.null_means_absent |= require_all(node, &mut |keyword, text| {
                relaxed.notes.push((path.key(keyword), text.into()))
            });
        }
    }
    Relaxed { schema, ..relaxed }
}

fn refusal(schema: &Value, kind: ApiKind) -> Option<String> {
    let root = schema["$ref"]
        .as_str()
        .and_then(|reference| tree::target(schema, reference))
        .unwrap_or(schema);
    let is_object = root
        .as_object()
        .is_some_and(|root| tree::types(root) == ["object"] || root.contains_key("allOf"));
    match kind {
        ApiKind::Responses if !is_object => {
            Some("OpenAI's strict mode needs an object at the root; wrap the schema in one, or use prompt mode".into())
        }
        ApiKind::Anthropic if is_recursive(schema, schema, &mut Vec::new(), &mut Default::default()) => {
            Some("Anthropic's strict mode refuses a recursive schema; use tool or prompt mode".into())
        }
        _ => None,
    }
}

fn is_recursive<'s>(
    root: &'s Value,
    node: &'s Value,
    open: &mut Vec<&'s str>,
    cleared: &mut std::collections::HashSet<&'s str>,
) -> bool {
    let mut references = Vec::new();
    tree::walk(node, &mut |_, one| references.extend(one["$ref"].as_str()));
    references.into_iter().any(|reference| {
        if open.contains(&reference) || open.len() > crate::limits::NESTING {
            return true;
        }
        open.push(reference);
        let found = cleared.insert(reference)
            && tree::target(root, reference)
                .is_some_and(|target| is_recursive(root, target, open, cleared));
        open.pop();
        found
    })
}

/// Rewrites the ways of combining schemas into the ones that every provider takes.
fn combine(
    root: &Value,
    node: &mut Map<String, Value>,
    kind: ApiKind,
    note: &mut dyn FnMut(&str, &str),
) {
    if let Some(Value::Array(parts)) = node.shift_remove("allOf") {
        // A part that refers on is left as a reference, so that merging cannot loop.
        let merged = parts
            .iter()
            .filter(|part| {
                tree::merge(
                    node,
                    part["$ref"]
                        .as_str()
                        .and_then(|reference| tree::target(root, reference))
                        .filter(|target| !target.to_string().contains("$ref"))
                        .unwrap_or(part),
                )
            })
            .count();
        note(
            "allOf",
            if merged == parts.len() {
                "merged into one schema"
            } else {
                "partly sent; reask checks it"
            },
        );
    }
    if let Some(branches) = node.shift_remove("oneOf") {
        node.entry("anyOf").or_insert(branches);
        note("oneOf", "sent as anyOf");
    }
    if node.contains_key("anyOf") && node.contains_key("properties") {
        node.shift_remove("anyOf");
        note("anyOf", "not sent beside properties; reask checks it");
    }
    if node.contains_key("anyOf") {
        node.shift_remove("type");
    }
    if node.contains_key("$ref") {
        node.retain(|keyword, _| {
            let is_kept = matches!(keyword.as_str(), "$ref" | "$defs" | "definitions");
            if !is_kept && !tree::is_annotation(keyword) {
                note(keyword, "not sent beside $ref; reask checks it");
            }
            is_kept
        });
    }
    if let Some(only) = node
        .get("const")
        .filter(|_| kind == ApiKind::Gemini)
        .cloned()
    {
        node.shift_remove("const");
        node.insert("enum".into(), json!([only]));
    }
    // OpenAI wants a type everywhere.
    let literals = node
        .get("enum")
        .and_then(Value::as_array)
        .map(Vec::as_slice)
        .or(node.get("const").map(std::slice::from_ref));
    let implied = if literals.is_some_and(|values| values.iter().all(Value::is_string)) {
        Some("string".into())
    } else {
        tree::types(node).pop()
    };
    if let Some(implied) = implied.filter(|_| !node.contains_key("anyOf")) {
        node.entry("type").or_insert(implied.into());
    }
}

/// Chat Completions is also spoken by llama.cpp and Ollama, so it gets what both kinds accept.
fn accepts(kind: ApiKind, keyword: &str, value: &Value) -> bool {
    use ApiKind::{Anthropic, Chat, Gemini, Ollama};
    let is_grammar = matches!(kind, Chat | Ollama);
    let text = value.as_str().unwrap_or_default();
    match keyword {
        "type"
        | "properties"
        | "required"
        | "additionalProperties"
        | "anyOf"
        | "$ref"
        | "$defs"
        | "definitions"
        | "title"
        | "description"
        | "const" => true,
        "items" => value.is_object(),
        "prefixItems" => matches!(kind, Gemini | Ollama),
        "enum" => value.as_array().into_iter().flatten().all(|option| {
            option.is_string()
                || option.is_number()
                || (kind != Gemini && !option.is_array() && !option.is_object())
        }),
        "minimum" | "maximum" => kind != Anthropic,
        "exclusiveMinimum" | "exclusiveMaximum" => {
            value.is_number() && !matches!(kind, Anthropic | Gemini)
        }
        "multipleOf" => !matches!(kind, Anthropic | Gemini | Ollama),
        "minLength" | "maxLength" | "minItems" | "maxItems" if is_grammar => {
            value.as_u64().is_some_and(|bound| bound < GRAMMAR_REPEATS)
        }
        "minLength" | "maxLength" => !matches!(kind, Anthropic | Gemini),
        "minItems" if kind == Anthropic => value.as_u64().is_some_and(|bound| bound <= 1),
        "minItems" | "maxItems" => kind != Anthropic,
        "pattern" => {
            let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
            let is_plain = !has(&["(?=", "(?!", "(?<", r"\b", r"\B", r"\1", r"\2", r"\k"]);
            let suits_grammar = text.starts_with('^')
                && text.ends_with('$')
                && !has(&["(?", r"\w", r"\W", r"\s", r"\S", r"\D", r"\p", r"\P"]);
            kind != Gemini && is_plain && (!is_grammar || suits_grammar)
        }
        "format" if kind == Ollama => GRAMMAR_FORMATS.contains(&text),
        "format" => {
            kind == Gemini || HOSTED_FORMATS.contains(&text) || (kind == Anthropic && text == "uri")
        }
        _ => false,
    }
}

/// The same pattern with `\d` spelt out, since `\d` crashes llama.cpp's grammar.
fn without_digit_class(pattern: &str) -> String {
    let (mut result, mut chars, mut in_class) = (String::new(), pattern.chars(), false);
    while let Some(c) = chars.next() {
        match (c, if c == '\\' { chars.next() } else { None }) {
            (_, Some('d')) => result += if in_class { "0-9" } else { "[0-9]" },
            (_, Some(escaped)) => result.extend([c, escaped]),
            _ => {
                in_class = c == '[' || (in_class && c != ']');
                result.push(c);
            }
        }
    }
    result
}

fn close(node: &mut Map<String, Value>, note: &mut dyn FnMut(&str, &str)) {
    if node.insert("additionalProperties".into(), false.into()) != Some(false.into()) {
        note(
            "additionalProperties",
            "sent as false, so the model can add no other key",
        );
    }
    node.entry("properties").or_insert(json!({}));
}

/// Returns whether some optional key had to be made nullable.
fn require_all(node: &mut Map<String, Value>, note: &mut dyn FnMut(&str, &str)) -> bool {
    let required = node
        .get("required")
        .and_then(Value::as_array)
        .cloned()
        .unwrap_or_default();
    let (mut names, mut optional) = (Vec::new(), Vec::new());
    for (name, schema) in node
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten()
    {
        names.push(Value::from(name.as_str()));
        if !required.iter().any(|other| other == name) {
            optional.push(name.clone());
            *schema = json!({"anyOf": [schema, {"type": "null"}]});
        }
    }
    node.insert("required".into(), names.into());
    if !optional.is_empty() {
        note(
            "required",
            &format!(
                "{} sent as required and nullable; a null there is read as absent",
                optional.join(", ")
            ),
        );
    }
    !optional.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::named::Named;

    #[test]
    fn each_provider_gets_its_own_subset_and_the_user_is_told() {
        let schema = json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "required": ["title", "kind"], "properties": {
            "title": {"type": "string", "maxLength": 5000, "pattern": "^\\d[\\d-]+$"},
            "kind": {"oneOf": [{"const": "a"}, {"type": "integer", "minimum": 1, "not": {"const": 3}}]},
            "tags": {"type": "array", "items": {"type": "string", "format": "uri"}, "uniqueItems": true, "minItems": 2}}});
        let describe = |kind: &ApiKind| {
            let relaxed = relax(&schema, *kind);
            format!(
                "{kind}\n{}\n{}\n\n",
                relaxed.schema,
                relaxed.summary().join("\n")
            )
        };
        insta::assert_snapshot!(ApiKind::ALL.iter().map(describe).collect::<String>());
    }

    #[test]
    fn what_cannot_be_sent_is_refused_with_advice() {
        let outline = json!({"type": "object", "properties": {"children": {"type": "array", "items": {"$ref": "#"}}}});
        assert!(
            relax(&outline, ApiKind::Anthropic)
                .usable()
                .unwrap_err()
                .contains("recursive")
        );
        assert!(relax(&outline, ApiKind::Responses).usable().is_ok());
        assert!(
            relax(&json!({"type": "array"}), ApiKind::Responses)
                .usable()
                .unwrap_err()
                .contains("object at the root")
        );
    }
}
