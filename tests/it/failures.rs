//! Each failure is put down to its real cause, and told in the server's own words.

use crate::server::{Response, Server};
use crate::streams::{call, stream};
use crate::wire_formats::{Ending, PROVIDERS, body};
use crate::{Folder, Ran};
use serde_json::{Value, json};

const GOOD: &str = r#"{"n":1}"#;
const CASES: usize = 8;

fn error(status: u16, error: Value) -> Response {
    Response::new(status, json!({"error": error}))
}

fn with_header(header: &str, response: Response) -> Response {
    Response {
        headers: format!("{header}\r\n{}", response.headers),
        ..response
    }
}

fn run(folder: &Folder, provider: &str, server: &Server, flags: &str) -> Ran {
    let url = &server.url;
    folder.reask(&format!(
        "run task --input x --model {provider}:m --base-url {url} {flags}"
    ))
}

/// What an eval says, and how many calls it makes, if every call meets `response`.
fn eval(input: &str, response: Response) -> (Ran, usize) {
    let folder = Folder::new();
    let case = |number| format!("{}\n", json!({"input": format!("{input} {number}")}));
    folder.write("cases.jsonl", (0..CASES).map(case).collect::<String>());
    let server = Server::scripted(vec![response]);
    let ran = folder.against(&server, "eval task --cases cases.jsonl --jobs 1");
    (ran, server.requests().len())
}

#[test]
fn a_fault_of_the_account_ends_an_eval() {
    let uncoded = |message| json!({"type": "invalid_request_error", "message": message});
    let passed_on = json!({"error": uncoded("Your credit balance is too low.")}).to_string();
    for (status, fault, advice) in [
        (
            400,
            uncoded("Your credit balance is too low."),
            "billing page",
        ),
        (
            400,
            uncoded("You have reached your specified workspace API usage limits."),
            "billing page",
        ),
        (
            400,
            json!({"message": "Provider returned error", "metadata": {"raw": passed_on}}),
            "billing page",
        ),
        (
            403,
            json!({"metadata": {"limit_source": "openrouter_key_limit"}}),
            "billing page",
        ),
        (400, json!({"type": "budget_exceeded"}), "billing page"),
        (
            429,
            json!({"type": "exceeded_current_quota_error"}),
            "billing page",
        ),
        (400, json!({"status": "FAILED_PRECONDITION"}), "region"),
        (400, json!({"type": "invalid_model"}), "model's name"),
        (400, uncoded("a/b is not a valid model ID"), "model's name"),
        (400, json!("Incorrect API key provided: x"), "Check the key"),
        (402, json!({"message": "Pay up"}), "Add credit"),
        (
            400,
            json!({"details": [{"reason": "API_KEY_INVALID"}]}),
            "Check the key",
        ),
        (
            200,
            json!({"type": "invalid_request_error", "code": "invalid_api_key"}),
            "Check the key",
        ),
        (200, json!({"type": "not_found_error"}), "model's name"),
    ] {
        let (ran, calls) = eval("x", error(status, fault));
        ran.exits(3).says(advice);
        assert_eq!(calls, 1, "{advice}");
    }
}

#[test]
fn a_block_on_one_input_does_not_end_an_eval() {
    for metadata in [
        json!({"patterns": ["ignore"]}),
        json!({"reasons": ["violence"], "flagged_input": "insufficient_quota perDay"}),
        json!({"error_type": "content_policy_violation"}),
    ] {
        let block = error(
            403,
            json!({"code": 403, "message": "No", "metadata": metadata}),
        );
        assert_eq!(eval("x", block).1, CASES);
    }
}

#[test]
fn a_word_in_the_prompt_does_not_change_the_cause() {
    let block = error(403, json!({"message": "Input flagged by moderation"}));
    assert_eq!(eval("For moderation, list flagged people", block).1, CASES);
}

#[test]
fn too_large_a_request_is_named_and_is_final_for_that_input_alone() {
    for (status, message, advice) in [
        (
            429,
            "Request too large for m on tokens per min",
            "shorten the input",
        ),
        (413, "No", "shorten the input"),
        (
            400,
            "input length and `max_tokens` exceed context limit",
            "model's context",
        ),
    ] {
        let fault = error(status, json!({"message": message}));
        assert_eq!(eval("x", fault.clone()).1, CASES, "{message}");
        run(&Folder::new(), "openai", &Server::scripted(vec![fault]), "")
            .exits(3)
            .says(advice);
    }
}

#[test]
fn a_limit_that_reask_raised_too_far_is_named_as_its_own() {
    let cut = stream(&[json!({"content": "{"})], "length");
    let server = Server::scripted(vec![cut, error(400, json!({"message": "At most 300"}))]);
    run(&Folder::new(), "openai", &server, "--max-tokens 200")
        .exits(3)
        .says("raised max_tokens to 400")
        .says("max_tokens_ceiling");
}

#[test]
fn a_body_with_no_reply_in_it_is_shown() {
    let server = Server::scripted(vec![Response::new(200, json!({"note": "too many zebras"}))]);
    let folder = Folder::with_settings("[repair]\ntransport_retries = 0");
    for provider in PROVIDERS {
        for flags in ["", "--no-stream"] {
            run(&folder, provider, &server, flags)
                .exits(3)
                .says("too many zebras");
        }
    }
}

#[test]
fn echoed_words_decide_nothing() {
    for words in [
        "pricePerDay",
        "insufficient_quota",
        "spend_limit",
        "API key not valid",
        "Your credit balance is too low",
        "maximum context length",
        "tool_choice",
        "stream_options",
    ] {
        let fault =
            json!({"type": "invalid_request_error", "message": format!("Bad key '{words}'")});
        let server = Server::scripted(vec![error(400, fault)]);
        let folder = Folder::new();
        folder.write(
            "task/schema.json",
            json!({"type": "object", "properties": {words: {}}}).to_string(),
        );
        run(&folder, "openai", &server, "--mode tool")
            .exits(3)
            .says("Check the mode and settings");
        assert_eq!(server.requests().len(), 1, "{words}");
    }
}

#[test]
fn the_servers_words_reach_the_user_in_any_shape() {
    let raw = json!({"error": {"message": "too many zebras"}}).to_string();
    let upstream = json!({"error": {"code": 400, "message": "Failed", "metadata": {"raw": raw}}});
    let labelled = json!({"object": "error", "message": "too many zebras", "code": 400});
    let listed = json!({"detail": [{"loc": ["body", "n"], "msg": "too many zebras"}]});
    let folder = Folder::with_settings("[repair]\ntransport_retries = 0");
    for (status, text) in [
        (400, upstream.to_string()),
        (200, upstream.to_string()),
        (200, format!("data: {upstream}\n\n")),
        (200, format!("data: {labelled}\n\ndata: [DONE]\n\n")),
        (400, format!("data: {labelled}\n\n")),
        (422, listed.to_string()),
        (200, listed.to_string()),
        (
            400,
            json!({"error": "Bad Request", "message": "too many zebras"}).to_string(),
        ),
        (
            200,
            "event: error\ndata: {\"message\": \"too many zebras\"}\n\n".into(),
        ),
        (200, "event: error\ndata: too many zebras\n\n".into()),
        (200, "error: {\"message\": \"too many zebras\"}\n\n".into()),
        (
            200,
            json!({"base_resp": {"status_code": 1, "status_msg": "too many zebras"}}).to_string(),
        ),
        (
            200,
            json!({"code": 401, "msg": "too many zebras", "success": false}).to_string(),
        ),
        (200, "<p>too many zebras</p>".into()),
    ] {
        let server = Server::scripted(vec![Response::new(status, &text)]);
        let ran = run(&folder, "openai", &server, "")
            .exits(3)
            .says("too many zebras");
        assert!(!ran.err.contains('{'), "{text}: {}", ran.err);
    }
}

#[test]
fn the_server_decides_what_is_sent_again() {
    let plain = |status| error(status, json!({"message": "no"}));
    let in_flight = json!({"metadata": {"limit_source": "openrouter_in_flight_budget"}});
    for (first, code, calls) in [
        (with_header("x-should-retry: true", plain(400)), 0, 2),
        (with_header("x-should-retry: false", plain(429)), 3, 1),
        (with_header("x-should-retry: false", plain(503)), 3, 1),
        (error(402, in_flight), 0, 2),
        (
            error(429, json!({"message": "input token count per minute"})),
            0,
            2,
        ),
        (
            Response {
                headers: "retry-after: 3600\r\n".into(),
                ..plain(429)
            },
            3,
            1,
        ),
    ] {
        let server = Server::scripted(vec![first, Response::chat(GOOD)]);
        run(&Folder::new(), "openai", &server, "").exits(code);
        assert_eq!(server.requests().len(), calls);
    }
}

#[test]
fn a_slip_that_the_server_reports_is_fed_back() {
    let groq = |generation: Value| {
        let fault = json!({"code": "tool_use_failed", "message": "n is no integer", "failed_generation": generation});
        error(400, fault)
    };
    let unparsed = json!("error parsing tool call: raw='{\"n\": }', err=invalid character");
    let malformed =
        json!({"finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": "no such call"});
    let native =
        json!({"finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL"});
    let not_json = json!({"code": 500, "message": "Failed to parse tool call arguments as JSON"});
    for (provider, first, feedback) in [
        ("openai", error(500, not_json), "Failed to parse"),
        (
            "openai",
            Response::new(200, json!({"choices": [native]})),
            "MALFORMED",
        ),
        (
            "openai",
            stream(&[], "function_call_filter: MALFORMED_FUNCTION_CALL"),
            "MALFORMED",
        ),
        ("openai", groq(Value::Null), "n is no integer"),
        ("openai", groq(json!("")), "n is no integer"),
        (
            "openai",
            groq(json!("<function=search>{\"n\":2}</function>")),
            "calls `search`",
        ),
        ("ollama", error(500, unparsed.clone()), "has these errors"),
        ("ollama", error(200, unparsed), "has these errors"),
        (
            "gemini",
            Response::new(200, json!({"candidates": [malformed]})),
            "no such call",
        ),
    ] {
        let good = Response::new(200, body(provider, GOOD, Ending::ToolCall, true));
        let server = Server::scripted(vec![first.clone(), good]);
        let ran = run(&Folder::new(), provider, &server, "--mode tool --json").exits(0);
        assert_eq!(ran.json()["value"], json!({"n": 1}));
        let repair = server.requests()[1].body.to_string();
        assert!(repair.contains(feedback), "{repair}");
    }
}

#[test]
fn a_field_that_the_server_refuses_is_dropped_or_weakened_in_plain_sight() {
    let server = Server::new(|request, _| {
        if request.body.get("stream_options").is_some() {
            let detail = json!([{"loc": ["body", "stream_options"], "msg": "Not permitted"}]);
            Response::new(
                422,
                json!({"object": "error", "message": {"detail": detail}}),
            )
        } else if request.body["tool_choice"].is_object() {
            error(400, json!("Invalid tool_choice type"))
        } else {
            call("answer", GOOD)
        }
    });
    let ran = run(&Folder::new(), "openai", &server, "--mode tool --json")
        .exits(0)
        .says("refuses stream_options")
        .says("any call is required");
    let sent = &server.requests()[2].body;
    assert_eq!(sent["tool_choice"], "required");
    assert_eq!(&ran.json()["attempts"][0]["request"], sent);
}

#[test]
fn weakening_a_field_comes_to_an_end() {
    let server = Server::scripted(vec![error(
        400,
        json!({"param": "tool_choice", "message": "No"}),
    )]);
    run(&Folder::new(), "openai", &server, "--mode tool").exits(3);
    let sent = server.requests();
    assert_eq!(
        (sent.len(), &sent[2].body["tool_choice"]),
        (3, &json!("auto"))
    );
}

#[test]
fn json_mode_puts_the_word_where_the_responses_api_looks() {
    let reply = body("openai-responses", GOOD, Ending::Complete, true);
    let server = Server::scripted(vec![Response::new(200, reply)]);
    let folder = Folder::new();
    let task = "system = '{{ schema }}'\nprompt = '{{ input }}'\nschema = 'schema.json'";
    folder.write("task/task.toml", task);
    run(&folder, "openai-responses", &server, "--mode json").exits(0);
    let sent = &server.requests()[0].body;
    assert!(sent["input"].to_string().contains("JSON") && sent["instructions"].is_null());
}

#[test]
fn reasoning_is_counted_once_wherever_the_server_puts_it() {
    for completion in [10, 600] {
        let usage =
            json!({"prompt_tokens": 20, "completion_tokens": completion, "total_tokens": 620});
        let choice = json!({"delta": {"content": GOOD}, "finish_reason": "stop"});
        let event = json!({"choices": [choice], "usage": usage});
        let server = Server::scripted(vec![Response::new(200, format!("data: {event}\n\n"))]);
        let ran = run(&Folder::new(), "openai", &server, "--json");
        assert_eq!(
            ran.json()["attempts"][0]["usage"],
            json!({"input": 20, "output": 600})
        );
    }
}

#[test]
fn an_auth_token_goes_as_a_bearer_unless_there_is_a_key() {
    const TOKEN: &str = "token-0123456789";
    let reply = body("anthropic", GOOD, Ending::Complete, true);
    let server = Server::scripted(vec![Response::new(200, reply)]);
    let folder = Folder::new().with_variable("ANTHROPIC_AUTH_TOKEN", TOKEN);
    let ran = run(&folder, "anthropic", &server, "--json").says("Bearer $ANTHROPIC_AUTH_TOKEN");
    assert!(!ran.out.contains(TOKEN));
    run(
        &folder.with_variable("ANTHROPIC_API_KEY", "key"),
        "anthropic",
        &server,
        "",
    )
    .exits(0);
    let sent = server.requests();
    let credentials =
        |number: usize| ["authorization", "x-api-key"].map(|name| sent[number].header(name));
    assert_eq!(credentials(0), [Some("bearer token-0123456789"), None]);
    assert_eq!(credentials(1), [None, Some("key")]);
}
