//! Where each value stands in the input, and how likely it was.

use crate::Folder;
use crate::server::{Response, Server};
use serde_json::{Value, json};

const TOKENS: [(&str, f64); 5] = [
    ("{\"note\": \"", -3.0),
    ("東", -0.01),
    ("京", -2.0),
    ("\", \"n\": ", -3.0),
    ("2}", -0.01),
];

#[test]
fn a_value_has_a_source_or_a_doubt_unless_it_is_exempt() {
    let folder = Folder::with_settings("[vars]\nteam = ['Sato']\n[score]\nignore = ['/summary']");
    let schema = json!({"$defs": {"size": {"enum": ["S", "L"]}}, "properties": {
        "sizes": {"items": {"$ref": "#/$defs/size"}}, "day": {"type": "string", "format": "date"},
        "summary": {"type": "string"}, "cups": {"type": "integer", "format": "int32"}}});
    folder.write("task/schema.json", schema.to_string());
    let reply = json!({"shop": "abc商事", "total": 1200, "who": "Mira", "cups": 7, "sizes": ["L"],
        "day": "2026-03-02", "ok": true, "none": null, "owner": "Sato", "summary": "A sale"});
    let input = "ＡＢＣ商事へ1,200円";
    let server = Server::replying(&[&reply.to_string()]);
    let command = format!("run task --json --input {input}");
    let ran = folder
        .against(&server, &command)
        .exits(0)
        .says("doubt: who \"Mira\" is not in the input");
    let attempt = &ran.json()["attempts"][0];
    assert_eq!(
        attempt["sources"],
        json!([{"path": "/shop", "span": [0, 15]}, {"path": "/total", "span": [18, 23]}])
    );
    assert_eq!(
        attempt["doubts"],
        json!([{"path": "/who", "kind": "not_in_input"}, {"path": "/cups", "kind": "not_in_input"}])
    );
    let checked = folder.piping(
        &format!("check --task task --json --input {input}"),
        &reply.to_string(),
    );
    assert_eq!(
        checked.exits(0).json()["attempts"][0]["doubts"],
        attempt["doubts"]
    );

    folder.write("scan.pdf", "%PDF-1.4");
    let with_scan = folder
        .against(&server, &format!("{command} --attach scan.pdf"))
        .json();
    assert_eq!(with_scan["attempts"][0]["doubts"], Value::Null);
}

/// A reply of these tokens, or one event of it.
fn piece(provider: &str, tokens: &[(&str, f64)], streams: bool) -> Value {
    let text: String = tokens.iter().map(|(token, _)| *token).collect();
    let entries = |key: &str| -> Vec<Value> {
        let entry = |(token, logprob): &(&str, f64)| json!({"token": token, key: logprob, "top_logprobs": [{"token": "北", key: -0.5}]});
        tokens.iter().map(entry).collect()
    };
    let is_last = text.ends_with('}');
    let usual = entries("logprob");
    match provider {
        "openai" => json!({"choices": [{
            (if streams { "delta" } else { "message" }): {"content": text},
            "logprobs": {"content": usual}, "finish_reason": is_last.then_some("stop")}]}),
        "openai-responses" if streams => {
            json!({"type": "response.output_text.delta", "delta": text, "logprobs": usual})
        }
        "openai-responses" => json!({"status": "completed", "output": [
            {"type": "message", "content": [{"type": "output_text", "text": text, "logprobs": usual}]}]}),
        "gemini" => {
            let chosen = entries("logProbability");
            let top: Vec<Value> = chosen
                .iter()
                .map(|one| json!({"candidates": one["top_logprobs"]}))
                .collect();
            json!({"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": is_last.then_some("STOP"),
                "logprobsResult": {"chosenCandidates": chosen, "topCandidates": top}}]})
        }
        _ => {
            json!({"message": {"content": text}, "logprobs": usual, "done": is_last, "done_reason": is_last.then_some("stop")})
        }
    }
}

/// The run, and the request, which is also held against the SDK's types.
pub fn run_with_logprobs(provider: &'static str, flags: &str) -> (Value, Value) {
    let server = Server::new(move |request, _| {
        if !request.streams() {
            return Response::new(200, piece(provider, &TOKENS, false));
        }
        let mut events: Vec<Value> = TOKENS
            .chunks(1)
            .map(|one| piece(provider, one, true))
            .collect();
        if provider == "openai-responses" {
            events.push(json!({"type": "response.completed", "response": {"status": "completed"}}));
        }
        let lead = if provider == "ollama" { "" } else { "data: " };
        Response::new(
            200,
            events
                .iter()
                .map(|event| format!("{lead}{event}\n\n"))
                .collect::<String>(),
        )
    });
    let command = format!(
        "run task --input 東京に2つ --json --logprobs --model {provider}:m --base-url {} {flags}",
        server.url
    );
    (
        Folder::new().reask(&command).exits(0).json(),
        server.requests().remove(0).body,
    )
}

#[test]
fn each_api_is_asked_in_its_own_way_and_only_a_values_own_tokens_count() {
    for (provider, asked) in [
        ("openai", "/logprobs"),
        ("openai-responses", "/include/0"),
        ("gemini", "/generationConfig/responseLogprobs"),
        ("ollama", "/logprobs"),
    ] {
        for flags in ["", "--no-stream"] {
            let (run, request) = run_with_logprobs(provider, flags);
            assert!(request.pointer(asked).is_some(), "{request}");
            let attempt = &run["attempts"][0];
            assert_eq!(
                attempt["doubts"],
                json!([{"path": "/note", "kind": "unlikely"}]),
                "{provider} {flags}"
            );
            let token = json!({"span": [13, 16], "logprob": -2.0, "alternatives": [["北", -0.5]]});
            assert_eq!(attempt["logprobs"][2], token, "{provider} {flags}");
        }
    }
}

#[test]
fn a_lack_of_logprobs_is_said() {
    let server = Server::replying(&[r#"{"n": 1}"#]);
    let folder = Folder::new();
    let command = "run task --input 1 --logprobs";
    folder
        .against(&server, &format!("{command} --mode tool"))
        .exits(2)
        .says("a tool call comes with no logprobs");
    folder
        .reask(&format!(
            "{command} --model anthropic:m --base-url {}",
            server.url
        ))
        .exits(2)
        .says("gives no logprobs");
    assert!(server.requests().is_empty());
    folder
        .against(&server, command)
        .exits(0)
        .says("the server gave no logprobs");
}
