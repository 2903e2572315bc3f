//! One table of scenarios against every provider, streamed byte by byte and not streamed.

use crate::server::{Delivery, Request, Response, Server};
use crate::wire_formats::{Ending, Ending::*, PROVIDERS, body};
use crate::{Folder, Ran, attachments_sent, finish};
use serde_json::{Value, json};

const GOOD: &str = r#"{"n":1,"note":"日本🍵"}"#;
const BAD: &str = r#"{"n":"one"}"#;
const KEY: &str = "sk-test-0123456789abcdef";

#[derive(Clone)]
enum Step {
    Says(&'static str, Ending),
    Fails(u16, &'static str),
}
use Step::{Fails, Says};

fn folder() -> Folder {
    Folder::new()
        .with_variable("OPENAI_API_KEY", KEY)
        .with_variable("ANTHROPIC_API_KEY", KEY)
        .with_variable("GEMINI_API_KEY", KEY)
        .with_variable("OLLAMA_API_KEY", KEY)
}

fn serve(provider: &'static str, steps: Vec<Step>) -> Server {
    Server::new(
        move |request, number| match &steps[number.min(steps.len() - 1)] {
            Says(text, ending) => {
                Response::new(200, body(provider, text, *ending, request.streams()))
                    .delivered(Delivery::ByteByByte)
            }
            Fails(status, text) => Response::new(*status, text),
        },
    )
}

fn play(
    folder: &Folder,
    provider: &'static str,
    flags: &str,
    steps: Vec<Step>,
) -> (Ran, Vec<Request>) {
    let server = serve(provider, steps);
    let ran = folder.reask(&format!(
        "run task --input x --json --model {provider}:m --base-url {} {flags}",
        server.url
    ));
    (ran, server.requests())
}

/// The flags for a streamed reply, and for a whole one.
const STREAMING_FLAGS: [&str; 2] = ["", "--no-stream"];

fn each_provider(test: impl Fn(&Folder, &'static str, &str) + Sync) {
    let test = &test;
    std::thread::scope(|scope| {
        for provider in PROVIDERS {
            for flags in STREAMING_FLAGS {
                std::thread::Builder::new()
                    .name(format!("{provider} {flags}"))
                    .spawn_scoped(scope, move || test(&folder(), provider, flags))
                    .unwrap();
            }
        }
    });
}

#[test]
fn conformance() {
    let ok = || Says(GOOD, Complete);
    // (steps, outcome, attempts, requests, words on stderr)
    let table = [
        (vec![ok()], "valid", 1, 1, "25 tokens"),
        (
            vec![Says(BAD, Complete), ok()],
            "valid",
            2,
            2,
            "n: must be an integer",
        ),
        (
            vec![Says(GOOD, Truncated), ok()],
            "valid",
            2,
            2,
            "truncated",
        ),
        (
            vec![Says("", Truncated)],
            "truncated",
            3,
            3,
            "reasoning used the whole",
        ),
        (vec![Says(GOOD, Refused)], "refused", 1, 1, "refused"),
        (
            vec![Says(GOOD, Unknown)],
            "provider_error",
            0,
            1,
            "something_new",
        ),
        (vec![Says(GOOD, Cut), ok()], "valid", 1, 2, "may be cut off"),
        (vec![Says(GOOD, Error), ok()], "valid", 1, 2, "Overloaded"),
        (
            vec![Fails(429, "slow down"), Fails(408, ""), ok()],
            "valid",
            1,
            3,
            "trying again in 1 ms",
        ),
        (
            vec![Fails(503, "down")],
            "provider_error",
            0,
            3,
            "Gave up after 3 calls",
        ),
        (
            vec![Fails(400, r#"{"error": {"message": "bad field"}}"#)],
            "provider_error",
            0,
            1,
            "bad field",
        ),
        (vec![Fails(401, "no")], "provider_error", 0, 1, "_API_KEY"),
        (vec![Fails(403, "no")], "provider_error", 0, 1, "_API_KEY"),
        (
            vec![Fails(404, r#"{"error": "no such model"}"#)],
            "provider_error",
            0,
            1,
            "model's name",
        ),
        (
            vec![Fails(429, r#"{"error": {"type": "insufficient_quota"}}"#)],
            "provider_error",
            0,
            1,
            "waiting will not help",
        ),
        (
            vec![Fails(
                429,
                r#"{"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}"#,
            )],
            "provider_error",
            0,
            1,
            "waiting will not help",
        ),
        (
            vec![Fails(
                429,
                r#"{"error": {"details": [{"violations": [{"quotaId": "RequestsPerDay"}]}]}}"#,
            )],
            "provider_error",
            0,
            1,
            "waiting will not help",
        ),
        (
            vec![Fails(
                400,
                r#"{"error": {"message": "prompt is too long"}}"#,
            )],
            "provider_error",
            0,
            1,
            "shorten the input",
        ),
        (
            vec![
                Fails(
                    400,
                    r#"{"error": {"code": "json_validate_failed", "failed_generation": "{n: 1.5}"}}"#,
                ),
                ok(),
            ],
            "valid",
            2,
            2,
            "must be an integer",
        ),
    ];
    each_provider(|folder, provider, flags| {
        for (steps, outcome, attempts, requests, words) in &table {
            // Ollama has no way to say that it refused.
            if provider == "ollama" && *outcome == "refused" {
                continue;
            }
            // The second reply has 5 tokens of the 10 allowed, which from Ollama is a full context.
            let (attempts, requests) = if provider == "ollama" && *outcome == "truncated" {
                (&2, &2)
            } else {
                (attempts, requests)
            };
            let (code, value) = match *outcome {
                "valid" => (0, Some(GOOD)),
                "provider_error" => (3, None),
                _ => (1, None),
            };
            let (ran, sent) = play(folder, provider, flags, steps.clone());
            let ran = ran.says(words).exits(code);
            let run = ran.json();
            assert_eq!(
                (
                    run["outcome"].as_str().unwrap(),
                    run["attempts"].as_array().unwrap().len(),
                    sent.len()
                ),
                (*outcome, *attempts, *requests),
                "{}",
                ran.err
            );
            assert_eq!(run.get("value").map(Value::to_string).as_deref(), value);
        }
    });
}

#[test]
fn the_record_holds_the_body_as_sent_and_no_option_that_was_not_set() {
    each_provider(|folder, provider, flags| {
        let (ran, sent) = play(
            folder,
            provider,
            flags,
            vec![Fails(500, ""), Says(BAD, Complete), Says(GOOD, Complete)],
        );
        let attempts = &ran.json()["attempts"];
        assert_eq!(
            [&attempts[0]["request"], &attempts[1]["request"]],
            [&sent[1].body, &sent[2].body]
        );
        assert_eq!(attempts[0]["reasoning"], "hmm");
        assert!(!sent[0].body.to_string().contains("temperature") && sent[0].head.contains(KEY));
        assert_eq!(
            sent[0].header("idempotency-key").unwrap(),
            sent[1].header("idempotency-key").unwrap()
        );
        assert_ne!(
            sent[1].header("idempotency-key"),
            sent[2].header("idempotency-key")
        );
    });
}

const MODES: [&str; 4] = ["prompt", "json", "strict", "tool"];

/// The second request of a repair, or why there is none.
fn repair_request(provider: &'static str, mode: &str, flags: &str) -> Result<Request, String> {
    let ending = if mode == "tool" { ToolCall } else { Complete };
    let temperature = if provider == "anthropic" {
        ""
    } else {
        "--temperature 0.5"
    };
    let (ran, sent) = play(
        &folder(),
        provider,
        &format!("{flags} --mode {mode} --max-tokens 99 {temperature}"),
        vec![Says(BAD, ending), Says(GOOD, ending)],
    );
    if sent.is_empty() {
        return Err(ran.exits(2).err);
    }
    ran.exits(0);
    Ok(sent[1].clone())
}

#[test]
fn each_mode_has_its_shape_and_tool_errors_answer_the_call_as_received() {
    for provider in PROVIDERS {
        let mut shown = String::new();
        for mode in MODES {
            let text = match repair_request(provider, mode, "") {
                Ok(request) => {
                    let request_line = request.head.lines().next().unwrap();
                    format!("{request_line}\n{}\n", request.body)
                }
                Err(error) => error,
            };
            shown += &format!("{mode}: {text}\n");
        }
        insta::assert_snapshot!(provider, shown);
    }
}

#[test]
#[ignore = "needs the providers' Python SDKs; SDK_PYTHON names the interpreter"]
fn requests_match_the_sdk_types() {
    let mut requests = Vec::new();
    for provider in PROVIDERS {
        for flags in STREAMING_FLAGS {
            for mode in MODES {
                if let Ok(request) = repair_request(provider, mode, flags) {
                    requests.push(json!([provider, request.body]));
                }
            }
        }
        requests.push(json!([provider, crate::examples::tool_request(provider)]));
        if provider != "anthropic" {
            requests.push(json!([
                provider,
                crate::doubts::run_with_logprobs(provider, "").1
            ]));
        }
        for body in attachments_sent::fullest_requests(provider) {
            requests.push(json!([provider, body]));
        }
    }
    let mut python = std::process::Command::new(std::env::var("SDK_PYTHON").unwrap());
    finish(
        python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sdk_types.py")),
        &Value::from(requests).to_string(),
    )
    .exits(0)
    .says("67 requests");
}

#[test]
fn the_meeting_sample_goes_out_in_strict_mode_and_is_checked_against_the_original() {
    const TOO_SHORT: &str =
        r#"{"tasks":[{"title":"","assignee":null,"due_date":null,"priority":"low"}]}"#;
    for provider in PROVIDERS {
        let server = serve(
            provider,
            vec![Says(TOO_SHORT, Complete), Says(r#"{"tasks":[]}"#, Complete)],
        );
        let ran = folder()
            .reask(&format!(
                "run meeting_tasks --case launch --mode strict --model {provider}:m --base-url {}",
                server.url
            ))
            .exits(0)
            .says("at least 1 character");
        let drops_lengths = matches!(provider, "anthropic" | "gemini");
        assert_eq!(ran.err.contains("title/minLength: not sent"), drops_lengths);
        assert_eq!(
            server.requests()[0].body.to_string().contains("minLength"),
            !drops_lengths
        );
    }
}

#[test]
fn a_model_that_cannot_be_forced_is_offered_the_tool() {
    let (ran, sent) = play(
        &folder(),
        "anthropic",
        "--mode tool",
        vec![
            Fails(
                400,
                r#"{"error": {"message": "tool_choice: type tool is not supported"}}"#,
            ),
            Says(GOOD, ToolCall),
        ],
    );
    assert_eq!(
        ran.exits(0).says("cannot be forced").json()["attempts"][0]["request"],
        sent[1].body
    );
    assert_eq!(sent[1].body["tool_choice"], json!({"type": "auto"}));
}

#[test]
fn an_echoed_key_reaches_no_output_and_no_file() {
    each_provider(|folder, provider, flags| {
        for step in [
            Fails(401, r#"{"error": "bad key sk-test-0123456789abcdef"}"#),
            Says(r#"{"n":1,"note":"sk-test-0123456789abcdef"}"#, Complete),
        ] {
            let (ran, _) = play(folder, provider, flags, vec![step]);
            let ran = ran.exits(3);
            let everything = [
                ran.out,
                ran.err,
                folder.reask("history export").out,
                folder.read("home/history.sqlite"),
            ]
            .concat();
            assert!(!everything.contains(&KEY[..12]) && !everything.contains(&KEY[12..]));
        }
    });
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::replying(&[GOOD]);
    let server = Server::scripted(vec![Response {
        headers: format!("location: {}\r\n", elsewhere.url),
        ..Response::new(307, "")
    }]);
    folder()
        .against(&server, "run task --input x")
        .exits(3)
        .says("follows no redirect");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_named_endpoint_brings_its_key_headers_body_and_price() {
    let server = Server::replying(&[BAD]);
    let folder = folder().with_variable("OWN_KEY", "own-0123456789");
    let endpoint = format!(
        "[endpoints.own]\nurl = '{}/v2'\nkey_env = 'OWN_KEY'\nheaders = {{ x-title = 'a' }}\nbody = {{ seed = 7 }}\n",
        server.url
    );
    folder.write(
        "home/config.toml",
        format!(
            "[model]\nname = 'own:m'\n{endpoint}[prices.'own:m']\ninput = 1000\noutput = 2000.0"
        ),
    );
    assert_eq!(
        folder
            .reask("run task --input x --max-cost 0.03 --json")
            .exits(1)
            .says("0.03 is spent")
            .json()["outcome"],
        "over_budget"
    );
    let sent = &server.requests()[0];
    assert!(sent.head.starts_with("post /v2/chat/completions"));
    assert_eq!(
        (
            sent.header("authorization"),
            sent.header("x-title"),
            &sent.body["seed"]
        ),
        (Some("bearer own-0123456789"), Some("a"), &json!(7))
    );
    folder
        .against(&server, "run task --input x --max-cost 1")
        .exits(2)
        .says("needs a price");
}

#[test]
fn a_proxy_from_the_environment_carries_the_call() {
    let proxy = Server::replying(&[GOOD]);
    folder()
        .with_variable("HTTP_PROXY", &proxy.url)
        .reask("run task --input x --model openai:m --base-url http://model.invalid/v1")
        .exits(0);
    assert!(
        proxy.requests()[0]
            .head
            .starts_with("post http://model.invalid/v1/chat/completions")
    );
}
