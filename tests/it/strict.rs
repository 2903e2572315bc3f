//! Schemas that a provider takes only in another form, from the request to the value.

use crate::server::{Response, Server};
use crate::wire_formats::{Ending, body};
use crate::{Folder, Ran};
use serde_json::{Value, json};

fn stock() -> Value {
    json!({
        "type": "object",
        "properties": {"stock": {"$ref": "#/components/counts"}, "note": {"type": "string"}},
        "required": ["stock"],
        "components": {"counts": {"type": "object", "additionalProperties": {"type": "integer", "not": {"const": 0}}}},
    })
}

fn play(
    schema: &Value,
    provider: &'static str,
    flags: &str,
    replies: &'static [&str],
) -> (Ran, Server) {
    let ending = if flags.contains("tool") {
        Ending::ToolCall
    } else {
        Ending::Complete
    };
    let server = Server::new(move |request, number| {
        let reply = replies[number.min(replies.len() - 1)];
        Response::new(200, body(provider, reply, ending, request.streams()))
    });
    let folder = Folder::new();
    folder.write("task/schema.json", schema.to_string());
    let ran = folder.reask(&format!(
        "run task --input x --json --model {provider}:m --base-url {} {flags}",
        server.url
    ));
    (ran, server)
}

#[test]
fn a_map_comes_back_from_pairs_on_the_record_with_its_errors_in_place() {
    let replies = &[
        r#"{"stock": [{"key": "釘", "value": 4}, {"key": "釘", "value": 5}], "note": null}"#,
        r#"{"stock": [{"key": "釘", "value": 4}, {"key": "nuts", "value": 0}], "note": null}"#,
        r#"{"stock": [{"key": "釘", "value": 4}, {"key": "nuts", "value": 9}], "note": null}"#,
    ];
    let (ran, _) = play(&stock(), "openai", "--mode strict", replies);
    let run = ran.exits(0).says("map written as pairs").json();
    assert_eq!(run["value"], json!({"stock": {"釘": 4, "nuts": 9}}));
    assert_eq!(run["attempts"][0]["issues"][0]["kind"], "duplicate_key");
    let issue = &run["attempts"][1]["issues"][0];
    assert_eq!(issue["path"], "/stock/nuts");
    assert_eq!(issue["span"][0], replies[1].find('0').unwrap());

    let folder = Folder::new();
    folder.write("task/schema.json", stock().to_string());
    folder.write("run.json", run.to_string());
    let replayed = folder.reask("run task --model replay:run.json").exits(0);
    assert_eq!(replayed.json(), run["value"]);
}

#[test]
fn a_patch_in_strict_mode_has_its_stand_ins_turned_back_too() {
    let replies = &[
        r#"{"note": "a"}"#,
        r#"{"stock": [{"key": "nuts", "value": 9}]}"#,
    ];
    let (ran, server) = play(
        &stock(),
        "openai",
        "--mode strict --strategy patch",
        replies,
    );
    let value = json!({"note": "a", "stock": {"nuts": 9}});
    assert_eq!(ran.exits(0).json()["value"], value);
    let sent = &server.requests()[1].body["response_format"]["json_schema"]["schema"];
    assert!(jsonschema::is_valid(sent, &replies[1].parse().unwrap()));
}

#[test]
fn a_patch_through_a_tool_has_keys_that_every_provider_takes() {
    let replies = &[r#"{"stock": {"釘": "four"}}"#, r#"{"1-stock.": 4}"#];
    let (ran, server) = play(
        &stock(),
        "anthropic",
        "--mode tool --strategy patch",
        replies,
    );
    assert_eq!(ran.exits(0).json()["value"], json!({"stock": {"釘": 4}}));
    let sent = &server.requests()[1].body["tools"][0]["input_schema"];
    assert!(jsonschema::is_valid(sent, &replies[1].parse().unwrap()));
}

#[test]
fn a_key_that_may_be_null_is_left_out_where_only_that_passes() {
    let schema = json!({
        "type": "object",
        "properties": {"mail": {"type": ["string", "null"]}, "phone": {"type": "string"}},
        "oneOf": [{"required": ["mail"]}, {"required": ["phone"]}],
    });
    let replies = &[r#"{"mail": null, "phone": "1"}"#];
    let (ran, _) = play(&schema, "openai-responses", "--mode strict", replies);
    assert_eq!(ran.exits(0).json()["value"], json!({"phone": "1"}));
}

#[test]
fn what_the_model_cannot_write_is_said_before_the_call_and_recorded() {
    let mut schema = stock();
    schema["additionalProperties"] = json!({"type": "string"});
    let (ran, _) = play(&schema, "anthropic", "--mode strict", &[r#"{"stock": []}"#]);
    let warning = "/additionalProperties: the model can write only the named keys";
    let run = ran
        .exits(0)
        .says(&format!("warning: in strict mode, {warning}"))
        .json();
    let recorded = run["attempts"][0]["schema_warnings"][0].as_str().unwrap();
    assert!(recorded.starts_with(warning));
    assert_eq!(run["value"], json!({"stock": {}}));
}
