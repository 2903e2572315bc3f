//! Replies as the servers that copy Chat Completions really send them.

use crate::server::{Response, Server};
use crate::{Folder, Ran};
use serde_json::{Value, json};

const GOOD: &str = r#"{"n":1}"#;

pub fn stream(deltas: &[Value], reason: &str) -> Response {
    let mut body = String::new();
    for delta in deltas {
        body += &format!("data: {}\n\n", json!({"choices": [{"delta": delta}]}));
    }
    let end = json!({"choices": [{"delta": {}, "finish_reason": reason}]});
    Response::new(200, format!("{body}data: {end}\n\ndata: [DONE]\n\n"))
}

fn piece(index: u8, id: &str, name: &str, arguments: &str) -> Value {
    let function = json!({"name": name, "arguments": arguments});
    json!({"tool_calls": [{"index": index, "id": id, "function": function}]})
}

pub fn call(name: &str, arguments: &str) -> Response {
    stream(&[piece(0, "call_1", name, arguments)], "tool_calls")
}

fn run(flags: &str, responses: Vec<Response>) -> (Ran, Server) {
    let server = Server::scripted(responses);
    let ran = Folder::new().against(&server, &format!("run task --input x --json {flags}"));
    (ran, server)
}

#[test]
fn other_engines_stop_reasons_are_understood() {
    for (reason, outcome) in [
        ("eos", "valid"),
        ("eos_token", "valid"),
        ("STOP", "valid"),
        ("end_turn", "valid"),
        ("MAX_TOKENS", "truncated"),
        ("model_length", "provider_error"),
        ("", "provider_error"),
    ] {
        let server = Server::scripted(vec![stream(&[json!({"content": GOOD})], reason)]);
        let folder = Folder::with_settings("[repair]\ntransport_retries = 0");
        let ran = folder.against(&server, "run task --input x --json");
        assert_eq!(ran.json()["outcome"], outcome, "{reason}");
    }
}

#[test]
fn an_answer_filed_under_reasoning_is_taken_and_said_but_a_draft_is_not() {
    let reasoning = |text: &str| stream(&[json!({"reasoning_content": text})], "stop");
    let (ran, _) = run("", vec![reasoning(GOOD)]);
    let ran = ran.exits(0).says("answer sent as reasoning");
    assert_eq!(ran.json()["value"], json!({"n": 1}));

    let (ran, _) = run(
        "",
        vec![reasoning(r#"Maybe {"n": 2}"#), Response::chat(GOOD)],
    );
    let ran = ran.exits(0).says("came as reasoning");
    assert_eq!(ran.json()["value"], json!({"n": 1}));
}

#[test]
fn a_call_to_another_tool_is_fed_back_and_is_no_answer_on_replay_either() {
    let responses = vec![call("search", r#"{"n":2}"#), call("functions.answer", GOOD)];
    let (ran, server) = run("--mode tool", responses);
    assert_eq!(ran.json()["value"], json!({"n": 1}));
    let feedback = server.requests()[1].body["messages"][3]["content"].to_string();
    assert!(feedback.contains("calls `search`"), "{feedback}");

    let folder = Folder::new();
    folder.write("run.json", &ran.out);
    let replayed = folder.reask("run task --input x --model replay:run.json --json");
    assert_eq!(replayed.json()["value"], json!({"n": 1}));
}

#[test]
fn a_call_that_a_server_would_refuse_to_see_again_goes_back_as_text() {
    for (id, arguments) in [
        ("call_1", r#"{"n": }"#),
        ("call_1", "[1]"),
        ("", r#"{"n":"x"}"#),
    ] {
        let first = stream(&[piece(0, id, "answer", arguments)], "tool_calls");
        let (ran, server) = run("--mode tool", vec![first, call("answer", GOOD)]);
        ran.exits(0);
        let messages = &server.requests()[1].body["messages"];
        assert_eq!(
            messages[2],
            json!({"role": "assistant", "content": arguments})
        );
        assert_eq!(messages[3]["role"], "user");
    }
}

#[test]
fn calls_may_interleave_and_a_name_may_come_in_pieces() {
    let deltas = [
        piece(0, "a", "ans", ""),
        piece(0, "", "wer", r#"{"n""#),
        piece(1, "b", "search", r#"{"n""#),
        piece(0, "", "", ":1}"),
        piece(1, "", "", ":2}"),
    ];
    let (ran, _) = run("--mode tool", vec![stream(&deltas, "tool_calls")]);
    assert_eq!(ran.json()["value"], json!({"n": 1}));
}

#[test]
fn pieces_that_pass_for_separate_calls_never_become_an_altered_value() {
    let deltas = [
        piece(0, "a", "answer", r#"{"n":1,"note":"gre"#),
        piece(1, "b", "answer", r#"en"}"#),
    ];
    let (ran, _) = run("--mode tool", vec![stream(&deltas, "tool_calls")]);
    ran.exits(1).says("several tool calls");
}

#[test]
fn half_a_character_is_never_dropped() {
    let event = r#"{"choices": [{"delta": {"content": "{\"n\":1,\"note\":\"\ud83c"}}]}"#;
    let mut body = format!("data: {event}\n\n").into_bytes();
    body.extend(Response::chat(r#""}"#).body);
    let server = Server::scripted(vec![Response {
        body,
        ..Response::new(200, "")
    }]);
    Folder::with_settings("[repair]\ntransport_retries = 0")
        .against(&server, "run task --input x")
        .exits(3)
        .says("half of a character");
}

#[test]
fn a_blank_error_beside_a_reply_is_none() {
    for error in [json!(""), json!({}), json!({"code": 0, "message": ""})] {
        let choice = json!({"message": {"content": GOOD}, "finish_reason": "stop"});
        let body = json!({"error": error, "choices": [choice]});
        run("", vec![Response::new(200, body)]).0.exits(0);
    }
}
