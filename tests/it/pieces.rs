//! No piece of a streamed reply is lost, and no cut is forgotten.

use crate::server::{Response, Server};
use crate::{Folder, Ran};
use serde_json::{Value, json};

fn events(events: &[Value]) -> String {
    let lines = events.iter().map(|event| format!("data: {event}\n\n"));
    lines.collect()
}

fn choice(index: u8, content: impl Into<Value>) -> Value {
    json!({"choices": [{"index": index, "delta": {"content": content.into()}}]})
}

fn stop(index: u8) -> Value {
    json!({"choices": [{"index": index, "delta": {}, "finish_reason": "stop"}]})
}

/// One attempt, under a schema that takes any value.
fn run(provider: &str, body: &str, flags: &str) -> Ran {
    let server = Server::scripted(vec![Response::new(200, body)]);
    let folder = Folder::with_settings("[repair]\ntransport_retries = 0");
    folder.write("task/schema.json", "{}");
    let url = &server.url;
    folder.reask(&format!(
        "run task --input x --model {provider}:m --base-url {url} --max-attempts 1 --json {flags}"
    ))
}

#[track_caller]
fn assert_gives_123(provider: &str, body: &str) {
    assert_eq!(run(provider, body, "").json()["value"], 123, "{body}");
}

#[test]
fn every_line_is_read_or_refused() {
    let [one, two, three] = ["1", "2", "3"].map(|digit| events(&[choice(0, digit)]));
    let rest = three + &events(&[stop(0)]) + "data: [DONE]\n\n";
    for start in [
        format!("\u{feff}{one}{two}"),
        format!("{one} {two}"),
        format!("{}\n{}\n", one.trim(), choice(0, "2")),
        format!("{one}: wait\r{two}"),
        format!("{one}{two}").replace('\n', "\r"),
        format!("{one}event: ping\ndata: 12:00\n\n{two}"),
        format!("{one}event: ping\n{two}"),
        format!("{one}data: ping\n\nkeep-alive\nx-trace: 7\n\n{two}"),
    ] {
        assert_gives_123("openai", &(start + &rest));
    }
    for line in [
        two.replace("data:", "dat:"),
        "2\n".into(),
        "data: 2\n\n".into(),
        "upstream died\n".into(),
    ] {
        run("openai", &format!("{one}{line}{rest}"), "")
            .exits(3)
            .says("not this API's JSON");
    }
}

#[test]
fn all_pieces_of_the_first_choice_are_read_and_none_of_another() {
    let both = json!({"choices": [{"delta": {"content": "12"}}, {"delta": {"content": "3"}}]});
    let last = json!({"choices": [{"message": {"content": "123"}, "finish_reason": "stop"}]});
    for stream in [
        vec![both, stop(0)],
        vec![choice(0, "1"), choice(0, 2), choice(0, "3"), stop(0)],
        vec![
            choice(1, "9"),
            choice(0, "12"),
            choice(1, "9"),
            choice(0, "3"),
            stop(1),
            stop(0),
        ],
        vec![choice(0, "1"), choice(1, "2"), choice(2, "3"), stop(3)],
        vec![choice(0, ""), choice(1, "12"), choice(1, "3"), stop(0)],
        vec![choice(0, ""), last.clone()],
        vec![choice(0, "12"), last.clone()],
        vec![choice(0, "123"), last],
    ] {
        assert_gives_123("openai", &events(&stream));
    }
    let unfinished = [choice(0, "1"), choice(1, "9"), choice(0, "2"), stop(1)];
    run("openai", &events(&unfinished), "").exits(3);
}

#[test]
fn a_legacy_function_call_is_a_call() {
    let call = |arguments| json!({"function_call": {"name": "answer", "arguments": arguments}});
    let piece = |arguments| json!({"choices": [{"delta": call(arguments)}]});
    let whole =
        json!({"choices": [{"message": call("{\"n\":1}"), "finish_reason": "function_call"}]});
    for body in [
        events(&[piece("{\"n\""), piece(":1}"), stop(0)]),
        whole.to_string(),
    ] {
        assert_eq!(run("openai", &body, "").json()["value"], json!({"n": 1}));
    }
}

fn message(blocks: &[Value], reasons: &[&str]) -> String {
    let mut all = blocks.to_vec();
    for reason in reasons {
        all.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}}));
    }
    all.push(json!({"type": "message_stop"}));
    events(&all)
}

fn block_delta(delta: Value) -> Value {
    json!({"type": "content_block_delta", "index": 0, "delta": delta})
}

#[test]
fn a_block_neither_replaces_another_nor_needs_a_start() {
    let start =
        |kind| json!({"type": "content_block_start", "index": 0, "content_block": {"type": kind}});
    let text = |text| block_delta(json!({"text": text}));
    for blocks in [
        vec![start("text"), text("12"), start("text"), text("3")],
        vec![text("12"), text("3")],
        vec![start("thinking"), text("12"), start("text"), text("3")],
    ] {
        assert_gives_123("anthropic", &message(&blocks, &["end_turn"]));
    }
    let input = |json| block_delta(json!({"partial_json": json}));
    let calls = [
        start("tool_use"),
        input(r#"{"n":1}"#),
        start("tool_use"),
        input(r#"{"n":2}"#),
    ];
    run("anthropic", &message(&calls, &["tool_use"]), "").exits(1);
}

#[test]
fn a_normal_stop_does_not_undo_a_cut_or_a_refusal() {
    let anthropic = |reason| message(&[block_delta(json!({"text": "12"}))], &[reason, "end_turn"]);
    let candidate = |text, reason| json!({"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": reason}]});
    let gemini = |reason| events(&[candidate("12", reason), candidate("", "STOP")]);
    let item = json!({"type": "message", "status": "incomplete", "content": [{"text": "12"}]});
    let response = json!({"status": "completed", "output": [item]});
    let completed = json!({"type": "response.completed", "response": response});
    let native =
        json!({"choices": [{"finish_reason": "stop", "native_finish_reason": "MAX_TOKENS"}]});
    for (provider, body, outcome) in [
        ("anthropic", anthropic("max_tokens"), "truncated"),
        ("anthropic", anthropic("refusal"), "refused"),
        ("gemini", gemini("MAX_TOKENS"), "truncated"),
        ("gemini", gemini("SAFETY"), "refused"),
        ("openai-responses", response.to_string(), "truncated"),
        ("openai-responses", events(&[completed]), "truncated"),
        ("openai", events(&[choice(0, "12"), native]), "truncated"),
    ] {
        assert_eq!(
            run(provider, &body, "").json()["outcome"],
            outcome,
            "{body}"
        );
    }
}

#[test]
fn a_missing_stop_reason_is_told_from_a_missing_event() {
    let chat = json!({"choices": [{"message": {"content": "12"}, "finish_reason": null}]});
    let ollama = |is_done| json!({"message": {"content": "12"}, "done": is_done});
    for (provider, body, flags, words) in [
        ("openai", chat, "--no-stream", "no stop reason"),
        ("ollama", ollama(true), "", "no stop reason"),
        ("ollama", ollama(false), "", "without its final event"),
    ] {
        run(provider, &body.to_string(), flags).exits(3).says(words);
    }
}
