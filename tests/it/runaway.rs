//! Replies that run on in blanks or in a loop, and replies that only look so.

use crate::Folder;
use crate::server::{Delivery, Response, Server};
use serde_json::{Value, json};

const ANSWER: &str = r#"{"n":1}"#;
const RUN: &str = "run task --input x --json";

/// One event of a stream, in the format of `provider`.
fn event(provider: &str, text: &str) -> String {
    let event = match provider {
        "openai" => json!({"choices": [{"delta": {"content": text}}]}),
        "openai-responses" => json!({"type": "response.output_text.delta", "delta": text}),
        "anthropic" => {
            let delta = json!({"type": "text_delta", "text": text});
            json!({"type": "content_block_delta", "index": 0, "delta": delta})
        }
        "gemini" => json!({"candidates": [{"content": {"parts": [{"text": text}]}}]}),
        _ => return format!("{}\n", json!({"message": {"content": text}, "done": false})),
    };
    format!("data: {event}\n\n")
}

fn endless(provider: &str, text: &str) -> Response {
    Response::new(200, event(provider, text)).delivered(Delivery::Endless)
}

/// The pieces in an event each, and then the end.
fn streamed(pieces: &[&str], finish: &str) -> Response {
    let events: String = pieces.iter().map(|piece| event("openai", piece)).collect();
    let end = json!({"choices": [{"delta": {}, "finish_reason": finish}]});
    Response::new(200, format!("{events}data: {end}\n\ndata: [DONE]\n\n"))
}

fn each(run: &Value, field: &str) -> Vec<Value> {
    let attempts = run["attempts"].as_array().unwrap();
    attempts.iter().map(|one| one[field].clone()).collect()
}

#[test]
fn endless_blanks_are_hung_up_on_at_every_provider() {
    for provider in [
        "openai",
        "openai-responses",
        "anthropic",
        "gemini",
        "ollama",
    ] {
        let url = Server::scripted(vec![endless(provider, " \n")]).url;
        let flags = format!("--max-tokens 90000 --model {provider}:m --base-url {url}");
        let ran = Folder::new().reask(&format!("{RUN} --max-attempts 1 {flags}"));
        let run = ran.exits(1).says("ran on in blanks").json();
        assert_eq!(run["outcome"], "truncated");
        assert_eq!(run["attempts"][0]["cut_by"], "runaway");
    }
}

#[test]
fn an_endless_loop_is_hung_up_on_and_fed_back_without_its_text() {
    let server = Server::scripted(vec![
        endless("openai", "and so on, "),
        Response::chat(ANSWER),
    ]);
    let folder = Folder::new();
    folder.write(
        "home/config.toml",
        "[prices.'openai:m']\ninput = 1\noutput = 1",
    );
    let ran = folder.against(&server, RUN).exits(0);
    let run = ran.json();
    assert_eq!(each(&run, "ask"), ["first", "regenerate"]);
    assert!(run["attempts"][0]["cost"].as_f64().unwrap() > 0.016);
    let sent = server.requests()[1].body.to_string();
    assert!(sent.contains("repeated `and so on,`"), "{sent}");
    assert!(sent.len() < 1000);

    folder.write("run.json", &ran.out);
    let replayed = folder.reask(&format!("{RUN} --model replay:run.json"));
    assert_eq!(
        each(&replayed.exits(0).json(), "issues"),
        each(&run, "issues")
    );
}

#[test]
fn a_loop_is_neither_given_more_tokens_nor_continued() {
    let looped = streamed(&[r#"{"note": ""#, &"la ".repeat(100)], "length");
    for (setting, calls) in [("grow", 2), ("continue", 2), ("stop", 1)] {
        let folder = Folder::with_settings(&format!("[repair]\non_truncation = '{setting}'"));
        let server = Server::scripted(vec![looped.clone()]);
        let ran = folder.against(&server, &format!("{RUN} --max-tokens 100"));
        let run = ran.exits(1).says("repeated `la` 100 times").json();
        assert_eq!(each(&run, "max_tokens"), vec![100; calls]);
        assert_eq!(each(&run, "ask"), ["first", "regenerate"][..calls]);
    }
}

#[test]
fn a_loop_in_the_reasoning_is_named() {
    let delta = json!({"reasoning_content": "Wait, no. ".repeat(50)});
    let event = json!({"choices": [{"delta": delta, "finish_reason": "length"}]});
    let server = Server::scripted(vec![Response::new(200, format!("data: {event}\n\n"))]);
    let ran = Folder::new().against(&server, &format!("{RUN} --max-tokens 100"));
    let run = ran.exits(1).says("the reasoning repeated").json();
    assert_eq!(each(&run, "max_tokens"), [100, 100]);
}

#[test]
fn a_whole_value_before_the_blanks_is_taken_on_the_record() {
    let blanks = "\n".repeat(300);
    for response in [
        streamed(&[ANSWER, &blanks[..50]], "length"),
        streamed(&["```json\n", ANSWER, "\n```", &blanks[..50]], "length"),
        Response::stalled(&format!("{ANSWER}{blanks}")),
    ] {
        let server = Server::scripted(vec![response]);
        let run = Folder::new().against(&server, RUN).exits(0).json();
        assert_eq!(run["value"].to_string(), ANSWER);
        let edits = run["attempts"][0]["cleanups"].as_array().unwrap();
        assert_eq!(edits.last().unwrap()["kind"], "endless_blanks");
    }
}

#[test]
fn anything_less_than_a_whole_value_before_the_blanks_is_not_taken() {
    for start in [r#"{"n": 1"#, r#"For example {"n": 1}"#, r#"{"n": 1} {"n":"#] {
        let server = Server::scripted(vec![streamed(&[start, &"\n".repeat(50)], "length")]);
        let ran = Folder::new().against(&server, "run task --input x");
        ran.exits(1)
            .says("✗ runaway")
            .says("ran on in blanks")
            .prints("");
    }
}

#[test]
fn a_repetitive_answer_is_left_to_finish() {
    let folder = Folder::new();
    let zeros = "0, ".repeat(100);
    for (schema, hundreds, flags) in [
        (json!({"type": "array"}), 150, ""),
        (json!({"type": "array"}), 600, "--max-tokens 200000"),
        (json!({"type": "array", "minItems": 60_000}), 600, ""),
    ] {
        folder.write("task/schema.json", schema.to_string());
        let pieces = [vec!["["], vec![zeros.as_str(); hundreds], vec!["0]"]].concat();
        let server = Server::scripted(vec![streamed(&pieces, "stop").delivered(Delivery::ByLine)]);
        let ran = folder.against(&server, &format!("run task --input x {flags}"));
        assert_eq!(ran.exits(0).json(), json!(vec![0; 100 * hundreds + 1]));
    }
}

#[test]
fn a_repetition_that_the_schema_calls_for_gets_more_tokens() {
    let folder = Folder::new();
    folder.write("task/schema.json", r#"{"type": "array", "minItems": 150}"#);
    let server = Server::scripted(vec![
        streamed(&["[", &"0, ".repeat(100)], "length"),
        Response::chat(&json!(vec![0; 150]).to_string()),
    ]);
    let ran = folder.against(&server, &format!("{RUN} --max-tokens 200"));
    assert_eq!(each(&ran.exits(0).json(), "max_tokens"), [200, 400]);
}

fn against_ollama(response: Response) -> crate::Ran {
    let url = Server::scripted(vec![response]).url;
    Folder::new().reask(&format!(
        "{RUN} --max-tokens 100 --model ollama:m --base-url {url}"
    ))
}

#[test]
fn ollamas_full_context_is_told_from_its_token_limit() {
    let cut_after = |written: u32| {
        let message = json!({"content": "{\"n\""});
        let end = json!({"message": message, "done": true, "done_reason": "length", "eval_count": written});
        against_ollama(Response::new(200, end)).exits(1)
    };
    let full = cut_after(60).says("context is full").json();
    assert_eq!(each(&full, "max_tokens"), [100]);
    assert_eq!(each(&cut_after(100).json(), "max_tokens"), [100, 200]);
}

#[test]
fn a_loop_that_ollama_gave_up_on_is_not_taken_for_a_broken_stream() {
    let events = event("ollama", "{\"note\": \"so") + &event("ollama", "!").repeat(31);
    let ran = against_ollama(Response::new(200, events));
    let run = ran.exits(1).says("repeated `!` 31 times").json();
    assert_eq!(each(&run, "ask"), ["first", "regenerate"]);
}
