//! The body under `[request]`, as a person writes it and as a server receives it.

use crate::Folder;
use crate::server::Server;
use serde_json::{Value, json};

fn folder_with(body: &str) -> Folder {
    Folder::with_settings(&format!(
        "[model]\nmode = \"strict\"\nmax_tokens = 50\n\
         [request]\napi = \"openai\"\nname = \"Count\"\nmode = \"strict\"\nbody = '''{body}'''\n"
    ))
}

const BODY: &str = r#"{
  "model": "<model>",
  "messages": [
    {"role": "developer", "content": "<system>"},
    {"role": "user", "content": [{"type": "text", "text": "<prompt>"}]}
  ],
  "max_completion_tokens": "<max_tokens>",
  "reasoning_effort": "xhigh",
  "user": null,
  "response_format": {"type": "json_schema", "json_schema": {"name": "<name>", "schema": "<schema>"}}
}"#;

#[test]
fn the_apps_body_is_sent_and_repairs_follow_it() {
    let server = Server::replying(&[r#"{"n": "x"}"#, r#"{"n": 1}"#]);
    let ran = folder_with(BODY).against(&server, "run task");
    assert_eq!(ran.code, 0, "{ran:?}");
    let requests = server.requests();
    let schema: Value = crate::SCHEMA.parse().unwrap();
    assert_eq!(
        requests[0].body,
        json!({
            "model": "m",
            "messages": [
                {"role": "developer", "content": "Be brief."},
                {"role": "user", "content": [{"type": "text", "text": "Count."}]},
            ],
            "max_completion_tokens": 50,
            "reasoning_effort": "xhigh",
            "user": null,
            "stream": true,
            "stream_options": {"include_usage": true},
            "response_format": {"type": "json_schema", "json_schema": {"name": "Count", "schema": schema}},
        })
    );
    let turns = requests[1].body["messages"].as_array().unwrap();
    let roles: Vec<&Value> = turns.iter().map(|turn| &turn["role"]).collect();
    assert_eq!(roles, ["developer", "user", "assistant", "user"]);
}

#[test]
fn flags_win_over_the_apps_body() {
    let server = Server::replying(&[r#"{"n": 1}"#]);
    let flags = "run task --max-tokens 9 --reasoning low --mode json";
    assert_eq!(folder_with(BODY).against(&server, flags).code, 0);
    let body = &server.requests()[0].body;
    assert_eq!(body["max_completion_tokens"], 9);
    assert_eq!(body.get("max_tokens"), None);
    assert_eq!(body["reasoning_effort"], "low");
    assert_eq!(body["response_format"], json!({"type": "json_object"}));
}

#[test]
fn a_mistake_in_the_body_is_named_before_any_call() {
    for (body, words) in [
        ("{".into(), "is not JSON"),
        ("{}".into(), "has no user's turn"),
        (BODY.replace("<prompt>", "Hi"), "/messages/1/content/0/text"),
        (
            BODY.replace("\"user\": null", "\"api_key\": \"k\""),
            "/api_key",
        ),
    ] {
        let server = Server::replying(&[r#"{"n": 1}"#]);
        let ran = folder_with(&body).against(&server, "run task");
        assert_ne!(ran.code, 0);
        assert!(ran.err.contains(words), "{ran:?}");
        assert!(server.requests().is_empty());
    }
}
