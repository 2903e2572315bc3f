//! Against real servers and the built-in model. They assert facts of protocol, never the model's wit.

use crate::tap_apps::tap_app;
use crate::{Folder, finish};
use serde_json::Value;

fn protocol_facts(folder: &Folder, model: &str, modes: &[&str]) {
    // Unoptimised, the built-in model would take minutes for a token.
    let reask = std::env::var("OPTIMISED_REASK").unwrap();
    let run = |flags: &str| {
        let arguments = format!("run task --input apples --json --temperature 0 {model} {flags}");
        finish(folder.command(&reask).args(arguments.split(' ')), "").json()
    };
    let cut = run("--max-tokens 2 --max-attempts 2");
    assert_eq!(cut["outcome"], "truncated", "{cut}");
    assert_eq!(
        [0, 1].map(|index| cut["attempts"][index]["usage"]["output"].as_u64()),
        [Some(2), Some(4)]
    );
    // No reply can pass the task's rule, so there must be a feedback turn.
    let fed_back = run("--max-tokens 200 --max-attempts 2");
    let first = &fed_back["attempts"][0];
    let second = &fed_back["attempts"][1];
    let quoted = |text: &Value| text.to_string().trim_matches('"').to_owned();
    assert!(
        second["request"]
            .to_string()
            .contains(&quoted(&first["feedback"]))
            && first["feedback"].is_string(),
        "{fed_back}"
    );
    assert!(
        second["retries"].as_array().is_none_or(Vec::is_empty),
        "a closed connection was reused: {second}"
    );
    assert!(second["usage"]["input"].as_u64() > first["usage"]["input"].as_u64());
    assert_eq!(
        run("--max-tokens 200 --max-attempts 1 --no-stream")["attempts"][0]["finish"],
        "complete"
    );
    let attempt = &run("--max-tokens 20 --max-attempts 1 --logprobs")["attempts"][0];
    let tokens = attempt["logprobs"].as_array().unwrap();
    assert_eq!(
        tokens.last().unwrap()["span"][1],
        attempt["raw"].as_str().unwrap().len(),
        "{attempt}"
    );
    // Not always the likeliest, even at temperature 0, since Ollama penalises a repeated token.
    for token in tokens {
        let alternatives = token["alternatives"].as_array().unwrap();
        assert!(
            alternatives.iter().any(|one| one[1] == token["logprob"]),
            "{token}"
        );
    }
    for mode in modes {
        let attempt =
            &run(&format!("--max-tokens 200 --max-attempts 1 --mode {mode}"))["attempts"][0];
        assert_eq!(attempt["wire"]["status"], 200, "{mode}");
        assert!(
            *mode != "strict" || attempt["issues"][0]["stage"] == "rule",
            "{attempt}"
        );
    }
}

fn folder() -> Folder {
    let folder = Folder::with_settings("[[rules]]\ncheck = 'false'");
    folder.write(
        "task/schema.json",
        r#"{"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}"#,
    );
    folder
}

#[test]
#[ignore = "needs tests/model-servers; MODEL_SERVERS holds what it printed"]
fn llama_cpp_and_ollama() {
    let servers = std::env::var("MODEL_SERVERS").unwrap();
    assert_eq!(servers.lines().count(), 2);
    for model in servers.lines() {
        protocol_facts(&folder(), model, &["json", "strict"]);
        let meeting = folder()
            .reask(&format!(
                "run meeting_tasks --case launch --mode strict --max-attempts 1 --max-tokens 30 --json {model}"
            ))
            .json();
        assert_eq!(meeting["attempts"][0]["wire"]["status"], 200, "{meeting}");
        let folder = folder();
        folder.write("long.txt", "1 2 3 4 5 6 7 8 9 ".repeat(1500));
        folder
            .reask(&format!("run task --input-file long.txt {model}"))
            .exits(3)
            .says("does not fit the model's context");
    }
}

#[test]
#[ignore = "needs MODEL_SERVERS, and APPS_PYTHON with instructor"]
fn instructor_through_the_tap_to_llama_cpp() {
    let servers = std::env::var("MODEL_SERVERS").unwrap();
    let flags = servers
        .lines()
        .find_map(|line| line.strip_prefix("--model openai:"));
    let (model, url) = flags.unwrap().split_once(" --base-url ").unwrap();
    let (ran, runs) = tap_app(url, &format!("never_satisfied.py {model}"));
    assert_eq!(runs.len(), 1, "{ran:?}");
    let attempts = runs[0]["attempts"].as_array().unwrap();
    assert!(attempts.len() > 1, "{}", runs[0]);
    ran.prints(&attempts.len().to_string());
    let feedback = attempts[0]["feedback"].as_str().unwrap();
    assert!(feedback.contains("look at the apple again"), "{feedback}");
}

#[cfg(feature = "local")]
#[test]
#[ignore = "needs a model's folder in LOCAL_MODEL, and a release build in OPTIMISED_REASK"]
fn the_built_in_model() {
    protocol_facts(
        &folder(),
        &format!("--model local:{}", std::env::var("LOCAL_MODEL").unwrap()),
        &[],
    );
}
