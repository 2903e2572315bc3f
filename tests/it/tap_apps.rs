//! Real libraries through `reask tap`, against a scripted model. The apps are in `tests/apps`.

use crate::server::{Delivery, Request, Response, Server};
use crate::{Folder, REASK, Ran, finish};
use serde_json::{Value, json};

const WRONG: &str = r#"{"name": "愛子", "age": "young"}"#;
const RIGHT: &str = r#"{"name": "愛子", "age": 34}"#;
const KEY: &str = "sk-of-the-app-0123456789";

/// What a script printed under the tap, and the runs that it made. `app` is its file and arguments.
pub fn tap_app(upstream: &str, app: &str) -> (Ran, Vec<Value>) {
    let folder = Folder::new();
    let (script, arguments) = app.split_once(' ').unwrap_or((app, ""));
    let mut command = folder.command(REASK);
    command
        .args(["tap", "--upstream", upstream, "--out", "runs.jsonl", "--"])
        .arg(std::env::var("APPS_PYTHON").unwrap())
        .arg(format!(
            "{}/tests/apps/{script}",
            env!("CARGO_MANIFEST_DIR")
        ))
        .args(arguments.split_whitespace())
        .envs(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"].map(|name| (name, KEY)));
    let ran = finish(&mut command, "").exits(0);
    let lines = folder.read("runs.jsonl");
    assert!(!lines.contains(KEY) && !folder.read("home/history.sqlite").contains(KEY));
    (
        ran,
        lines.lines().map(|line| line.parse().unwrap()).collect(),
    )
}

#[test]
#[ignore = "needs APPS_PYTHON, with instructor, pydantic-ai, openai and anthropic"]
fn each_librarys_retries_make_one_run_with_its_own_feedback() {
    let server = Server::new(|request, _| model(request));
    let (ran, runs) = tap_app(&server.url, "retrying.py");
    let person: Value = RIGHT.parse().unwrap();
    let results = ran.json();
    let results = results.as_object().unwrap();
    assert_eq!(results.len(), 16);
    for (app, result) in results {
        assert_eq!(*result, person, "{app}");
        let is_its = |run: &&Value| run["attempts"][0]["request"].to_string().contains(app);
        let own: Vec<&Value> = runs.iter().filter(is_its).collect();
        assert_eq!(own.len(), 1, "{app}: {}", ran.err);
        assert_eq!(own[0]["value"], person, "{app}: {}", own[0]["reason"]);
        let attempts = own[0]["attempts"].as_array().unwrap();
        if app.ends_with("right at once") {
            assert_eq!(attempts.len(), 1, "{app}");
            continue;
        }
        assert_eq!(attempts.len(), 2, "{app}");
        assert_eq!(attempts[0]["issues"][0]["path"], "/age", "{app}");
        let feedback = attempts[0]["feedback"].as_str().unwrap_or_default();
        assert!(
            feedback.contains("should be a valid integer"),
            "{app}: {feedback}"
        );
    }
    assert_eq!(runs.len(), results.len());
    assert!(server.requests().iter().all(|call| call.head.contains(KEY)));
}

#[test]
#[ignore = "needs APPS_PYTHON, with google-genai and ollama"]
fn googles_and_ollamas_sdks_keep_the_path_in_their_variables() {
    let server = Server::new(|request, _| {
        let text = r#"{"n": 3}"#;
        let message = json!({"role": "assistant", "content": text});
        let content = json!({"role": "model", "parts": [{"text": text}]});
        let ollama = json!({"message": message, "done": true, "done_reason": "stop"});
        let gemini = json!({"candidates": [{"content": content, "finishReason": "STOP"}]});
        if request.head.starts_with("post /api/chat ") {
            Response::new(200, format!("{ollama}\n"))
        } else if request.streams() {
            Response::new(200, format!("data: {gemini}\n\n"))
        } else {
            Response::new(200, gemini)
        }
    });
    let (ran, runs) = tap_app(&server.url, "other_sdks.py");
    ran.prints(&[r#"{"n": 3}"#; 4].join("\n"));
    let values: Vec<&Value> = runs.iter().map(|run| &run["value"]).collect();
    assert_eq!(values, [&json!({"n": 3}); 4]);
}

/// Wrong until it is shown its mistake. Its replies have every field that the SDKs require.
fn model(request: &Request) -> Response {
    let asked = request.body.to_string();
    let is_right = asked.contains("young") || asked.contains("right at once");
    let text = if is_right { RIGHT } else { WRONG };
    let tool = &request.body["tools"][0];
    let tool = tool["name"].as_str().or(tool["function"]["name"].as_str());
    let (whole, events) = match request.head.split([' ', '?']).nth(1).unwrap() {
        "/chat/completions" => chat(text, tool),
        "/responses" => responses(text, tool),
        _ => messages(text, tool),
    };
    let (kind, body) = if request.streams() {
        ("text/event-stream", stream(&events))
    } else {
        ("application/json", whole.to_string())
    };
    Response {
        headers: format!("content-type: {kind}\r\n"),
        ..Response::new(200, body).delivered(Delivery::ByLine)
    }
}

fn stream(events: &[Value]) -> String {
    let mut body = String::new();
    for event in events {
        body += &match event["type"].as_str() {
            Some(kind) => format!("event: {kind}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\ndata: [DONE]\n\n"),
        };
    }
    body
}

fn chat(text: &str, tool: Option<&str>) -> (Value, Vec<Value>) {
    let call = json!({
        "index": 0, "id": "c1", "type": "function", "function": {"name": tool, "arguments": text},
    });
    let (message, finish) = match tool {
        Some(_) => (
            json!({"role": "assistant", "tool_calls": [call]}),
            "tool_calls",
        ),
        None => (json!({"role": "assistant", "content": text}), "stop"),
    };
    let completion = |object: &str, field: &str| {
        json!({
            "id": "r", "object": object, "created": 1, "model": "m",
            "choices": [{"index": 0, field: message, "finish_reason": finish}],
            "usage": {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 25},
        })
    };
    let chunk = completion("chat.completion.chunk", "delta");
    (completion("chat.completion", "message"), vec![chunk])
}

fn responses(text: &str, tool: Option<&str>) -> (Value, Vec<Value>) {
    let item = |text: &str| match tool {
        Some(name) => json!({
            "type": "function_call", "id": "i", "call_id": "c1", "name": name, "arguments": text,
        }),
        None => json!({
            "type": "message", "id": "i", "role": "assistant", "status": "completed",
            "content": [{"type": "output_text", "text": text, "annotations": []}],
        }),
    };
    let response = |status: &str, output: Value| {
        json!({
            "id": "r", "object": "response", "created_at": 1, "model": "m",
            "status": status, "output": output,
        })
    };
    let whole = response("completed", json!([item(text)]));
    let delta = match tool {
        Some(_) => "response.function_call_arguments.delta",
        None => "response.output_text.delta",
    };
    let events = vec![
        json!({"type": "response.created", "response": response("in_progress", json!([]))}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": item("")}),
        json!({"type": delta, "item_id": "i", "output_index": 0, "content_index": 0, "delta": text}),
        json!({"type": "response.output_item.done", "output_index": 0, "item": item(text)}),
        json!({"type": "response.completed", "response": whole}),
    ];
    (whole, events)
}

fn messages(text: &str, tool: Option<&str>) -> (Value, Vec<Value>) {
    let call = |input: Value| json!({"type": "tool_use", "id": "c1", "name": tool, "input": input});
    let (block, empty, delta, stop) = match tool {
        Some(_) => (
            call(text.parse().unwrap()),
            call(json!({})),
            json!({"type": "input_json_delta", "partial_json": text}),
            "tool_use",
        ),
        None => (
            json!({"type": "text", "text": text}),
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
    };
    let usage = json!({"input_tokens": 20, "output_tokens": 5});
    let message = |content: Value, stop: Option<&str>| {
        json!({
            "id": "r", "type": "message", "role": "assistant", "model": "m",
            "content": content, "stop_reason": stop, "usage": usage,
        })
    };
    let events = vec![
        json!({"type": "message_start", "message": message(json!([]), None)}),
        json!({"type": "content_block_start", "index": 0, "content_block": empty}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ];
    (message(json!([block]), Some(stop)), events)
}
