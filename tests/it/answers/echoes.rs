//! A reply that copies the prompt's sketch is told so, at each place.

use super::{accepts, check, refuses, warns};
use crate::Folder;
use crate::server::Server;
use serde_json::{Value, json};

const ORDER: &str = r#"{"type": "object", "required": ["size"], "additionalProperties": false,
    "properties": {
        "size": {"enum": ["small", "large"]},
        "name": {"type": "string", "description": "who ordered"},
        "cups": {"type": ["integer", "null"], "minimum": 1},
        "day": {"type": "string", "format": "date"},
        "tags": {"type": "array", "items": {"type": "string"}}}}"#;

/// The sketch that a model is really sent.
fn sketch_of(schema: &Value) -> String {
    let server = Server::replying(&["no"]);
    let folder = Folder::with_settings("[repair]\nmax_attempts = 1");
    folder.write("task/schema.json", schema.to_string());
    folder.against(&server, "run task --input x").exits(1);
    let body = &server.requests()[0].body;
    let prompt = body["messages"][1]["content"].as_str().unwrap();
    prompt.split_once("in this shape:\n").unwrap().1.into()
}

/// `place: message` for each error and warning.
fn findings(schema: &str, reply: &str) -> Vec<String> {
    let attempt = &check(schema, reply)["attempts"][0];
    let lists = ["issues", "warnings"].map(|name| attempt[name].as_array());
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |issue: &Value| format!("{}: {}", text(&issue["place"]), text(&issue["message"]));
    lists.into_iter().flatten().flatten().map(line).collect()
}

/// Feeds the sketch back, bare and in a fence. Each of `keys` must be named, and nothing else said.
fn assert_named(schema: &Value, keys: &[&String]) {
    let sketch = sketch_of(schema);
    for reply in [sketch.clone(), format!("```json\n{sketch}\n```")] {
        let found = findings(&schema.to_string(), &reply);
        assert!(!found.is_empty(), "{reply}");
        for line in &found {
            assert!(
                line.contains(": copies the sketch's"),
                "{reply}\n{found:#?}"
            );
            assert!(!line.contains(['|', '<']), "{line}");
        }
        for key in keys {
            let is_named = found.iter().any(|line| line.starts_with(*key));
            assert!(is_named, "{key} in {reply}\n{found:#?}");
        }
    }
}

fn assert_named_whole_and_by_field(schema: &Value) {
    let fields = schema["properties"].as_object().unwrap();
    assert_named(schema, &fields.keys().collect::<Vec<_>>());
    for (key, field) in fields {
        let mut alone = schema.clone();
        alone["properties"] = json!({key: field});
        alone["required"] = json!([key]);
        assert_named(&alone, &[key]);
    }
}

#[test]
fn the_sketch_of_each_sample_is_named_whole_and_by_field() {
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/sample_schemas");
    let mut count = 0;
    for entry in std::fs::read_dir(samples).unwrap() {
        if let Ok(text) = std::fs::read_to_string(entry.unwrap().path().join("schema.json")) {
            assert_named_whole_and_by_field(&text.parse().unwrap());
            count += 1;
        }
    }
    assert!(count >= 6);
}

#[test]
fn all_that_a_sketch_can_draw_is_named() {
    assert_named_whole_and_by_field(&json!({
        "type": "object",
        "properties": {
            "id": {"type": "integer", "minimum": 1, "description": "番号, or the \"buyer's\" (own) id"},
            "level": {"enum": [1, 2, 3]},
            "ok": {"type": "boolean"},
            "what": {},
            "bag": {"type": "object"},
            "day": {"type": ["string", "null"], "format": "date"},
            "at": {"type": "string", "format": "date-time"},
            "code": {"type": "string", "pattern": "^[A-Z]{2}\\(['a-z]+$"},
            "tags": {"type": "array", "items": {"enum": ["a", "b"]}, "uniqueItems": true},
            "pair": {"prefixItems": [{"type": "number"}], "items": {"type": "string"}},
            "pay": {"oneOf": [
                {"properties": {"kind": {"const": "card"}}, "required": ["kind"]},
                {"properties": {"kind": {"const": "cash"}}, "required": ["kind"]}]},
            "tree": {"$ref": "#/$defs/node"},
            "stock": {"type": "object", "additionalProperties": {"type": "integer"}},
            "codes": {"type": "object", "patternProperties": {"^[a-z]{1,3}:": {"type": "number"}}},
            "other": {"not": {"const": 1}}
        },
        "required": ["id", "level", "day", "tree"],
        "$defs": {"node": {"properties": {"children": {"items": {"$ref": "#/$defs/node"}}}}}
    }));
    for root in [
        json!({"enum": ["yes", "no"]}),
        json!({"type": "integer", "maximum": 9}),
        json!({"type": "array", "items": {"type": "string"}}),
        json!({"type": "array", "items": {"$ref": "#"}}),
        json!({"type": "object", "additionalProperties": {"type": "number"}}),
        json!({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}),
        json!({"properties": {"n": {"type": "integer"}}, "examples": [{"n": 1}]}),
    ] {
        assert_named(&root, &[]);
    }
}

#[test]
fn one_echo_among_good_values_gets_its_own_advice() {
    let choose = r#"size: copies the sketch's alternatives; choose one of "small" or "large""#;
    for size in [
        r#""small" | "large""#,
        r#""small | large""#,
        "'small'|'large'",
        "small | large",
    ] {
        let reply = format!(r#"Here it is: {{"name": "Mira", "size": {size}, "cups": 2}}"#);
        assert_eq!(findings(ORDER, &reply), [choose], "{reply}");
    }
    for (member, kind, advice) in [
        (
            r#""cups": 2 | null"#,
            "sketch_echo",
            "or null if the text gives none",
        ),
        (
            r#""cups": integer"#,
            "unexpected",
            "in place of the word integer",
        ),
        (
            r#""cups": "integer""#,
            "type",
            "in place of the word integer",
        ),
        (
            r#""cups": 2 (at least 1)"#,
            "unexpected",
            "give the value alone",
        ),
        (
            r#""name": "Mira" (who ordered)"#,
            "unexpected",
            "give the value alone",
        ),
        (
            r#""name"?: "Mira""#,
            "sketch_echo",
            r#"the key as "name" alone"#,
        ),
        (
            r#""name?": "Mira""#,
            "additionalProperties",
            r#"the key as "name" alone"#,
        ),
        (
            r#""day": "YYYY-MM-DD""#,
            "format",
            "digits in place of the letters",
        ),
        (
            r#""tags": ["a", ...]"#,
            "placeholder",
            "write out the real data",
        ),
        (r#""cups": 1 + 2"#, "expression", "write its result"),
        (r#""cups": 4 | 1"#, "expression", "write its result"),
        (r#""name": "a" || "b""#, "expression", "write its result"),
    ] {
        let reply = format!(r#"{{"size": "small", {member}}}"#);
        refuses(ORDER, kind, &[&reply]);
        let found = findings(ORDER, &reply);
        assert!(found.len() == 1 && found[0].contains(advice), "{found:?}");
    }
}

#[test]
fn every_echo_is_named_at_once_beside_a_real_fault() {
    let reply =
        r#"{"cups": 1 + 2, "size": "small" | "large", "name": "string", "tags": [string, ...]}"#;
    let found = findings(ORDER, reply);
    let places: Vec<_> = found
        .iter()
        .flat_map(|line| line.split(':').next())
        .collect();
    assert_eq!(places, ["cups", "size", "name", "tags[0]", "tags[1]"]);
    assert!(found[0].contains("is an expression"));
    let quoted = findings(ORDER, r#"{"size": "small | large", "name": "string"}"#);
    assert_eq!(quoted.len(), 2, "{quoted:?}");
}

#[test]
fn a_copy_that_passes_is_a_warning_unless_it_is_data() {
    let task = reask::Task::from_schema(ORDER).unwrap();
    for name in ["string", "who ordered", "Mira (optional)"] {
        let reply = json!({"size": "small", "name": name}).to_string();
        warns(ORDER, "placeholder", &reply);
        let run = task.check(&reply, &format!("By {}.", name.to_uppercase()));
        let run = serde_json::to_value(run.unwrap()).unwrap();
        assert_eq!(run["attempts"][0]["warnings"], Value::Null, "{name}");
    }
    for name in ["a | b", "number", "Mira (Oslo)"] {
        let value = json!({"size": "small", "name": name});
        accepts(ORDER, value.clone(), &[&value.to_string()]);
    }
    let types = r#"{"items": {"type": "string", "enum": ["string", "number"]}}"#;
    accepts(types, json!(["string"]), &[r#"["string"]"#]);
}

#[test]
fn the_model_is_told_and_mends_it() {
    let good = r#"{"size":"large"}"#;
    let server = Server::replying(&[r#"{"size": "small" | "large"}"#, good]);
    let folder = Folder::new();
    folder.write("task/schema.json", ORDER);
    folder
        .against(&server, "run task --input x")
        .exits(0)
        .prints(good);
    let body = &server.requests()[1].body;
    let feedback = body["messages"][3]["content"].as_str().unwrap();
    assert!(
        feedback.contains(r#"choose one of "small" or "large""#),
        "{feedback}"
    );
}
