use crate::server::{Response, Server};
use crate::{Folder, REASK, finish};
use serde_json::{Value, json};

const BAD: &str = "はい:\n{\"n\": \"三\", \"note\": \"a\"}";
const GOOD: &str = r#"{"n":3,"note":"a"}"#;

#[test]
fn stdout_holds_the_value_alone_and_stderr_tells_the_story() {
    let ran = Folder::new()
        .against(
            &Server::replying(&[BAD, r#"{"n":3}"#]),
            "run task --input x",
        )
        .exits(0)
        .prints(r#"{"n":3}"#);
    insta::assert_snapshot!(ran.err.split(" tokens").next().unwrap());
}

#[test]
fn the_record_has_the_documented_shape_and_replays() {
    let folder = Folder::new();
    let ran = folder
        .against(&Server::replying(&[BAD, GOOD]), "run task --input x --json")
        .exits(0);
    let first = &ran.json()["attempts"][0];
    assert_eq!(
        (&ran.json()["version"], &first["raw"], &first["cleanups"]),
        (
            &json!(1),
            &json!(BAD),
            &json!([{"kind": "prose", "span": [0, 7]}])
        )
    );
    assert_eq!(
        (
            &first["issues"][0]["stage"],
            &first["issues"][0]["path"],
            &first["issues"][0]["span"]
        ),
        (&json!("schema"), &json!("/n"), &json!([14, 19]))
    );
    assert_eq!(ran.json()["attempts"][1]["feedback"], Value::Null);
    folder.write("saved.json", &ran.out);
    folder
        .reask("run task --model replay:saved.json")
        .exits(0)
        .prints(GOOD)
        .says("replayed");
    folder.write("task/schema.json", r#"{"type": "array"}"#);
    folder
        .reask("run task --model replay:saved.json")
        .exits(3)
        .prints("")
        .says("no more");
}

#[test]
fn schema_style_sends_a_sketch_the_whole_schema_or_nothing() {
    let sent = |style: &str| {
        let server = Server::replying(&[GOOD]);
        Folder::with_settings(&format!("schema_style = '{style}'"))
            .against(&server, "run task --input x")
            .exits(0);
        server.requests()[0].body["messages"][1]["content"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert!(sent("sketch").contains(r#"{"n": integer"#));
    let whole = sent("json");
    assert_eq!(
        whole[whole.find('{').unwrap()..].parse::<Value>().unwrap(),
        crate::SCHEMA.parse::<Value>().unwrap()
    );
    assert_eq!(sent("none").trim_end(), "Count.\n\nx");
}

#[test]
fn flags_beat_the_task_which_beats_the_config() {
    let folder = Folder::with_settings("[model]\nmax_tokens = 20\ntemperature = 0.2");
    let server = Server::replying(&[GOOD]);
    folder.write(
        "home/config.toml",
        "[model]\nmax_tokens = 10\ntemperature = 0.1\nmode = 'json'",
    );
    folder
        .piping(
            &format!(
                "run task --temperature 0.3 --model openai:m --base-url {}",
                server.url
            ),
            "from stdin",
        )
        .exits(0);
    let body = &server.requests()[0].body;
    assert_eq!(
        (
            body["max_tokens"].to_string(),
            body["temperature"].to_string()
        ),
        ("20".into(), "0.3".into())
    );
    assert!(body.get("response_format").is_some() && body.to_string().contains("from stdin"));
}

#[test]
fn a_mistake_is_placed_and_spends_no_call() {
    let server = Server::replying(&[GOOD]);
    for (settings, flags, words) in [
        (
            "[repair]\nmax_atempts = 2",
            "",
            "did you mean `max_attempts`?\n --> task/task.toml:5:1",
        ),
        ("[repair]\nstrategy = 'apend'", "", "did you mean `append`?"),
        (
            "[model]\nbase_url = 'http://x'",
            "",
            "a task cannot set an address or a key",
        ),
        ("[[rules]]\ncheck = 'value.n >'", "", "rule 1"),
        (
            "[[rules]]\ncheck = 'value.n < limit'",
            "",
            "`limit` is not a variable",
        ),
        (
            "[repair]\nfeedback = '{{ erors }}'",
            "",
            "did you mean `errors`?",
        ),
        (
            "[repair]\non_exhausted = 'default'\ndefault = { n = 'x' }",
            "",
            "the default under [repair] is not valid",
        ),
        ("max_input_chars = 2", "", "the input has 3 characters"),
        ("version = 9", "", "upgrade reask"),
        ("", "--max-attempts 0", "from 1 to 100"),
        ("", "--var x", "NAME=VALUE"),
    ] {
        Folder::with_settings(settings)
            .against(&server, &format!("run task --input 日本語 {flags}"))
            .exits(2)
            .says(words)
            .prints("");
    }
    Folder::new()
        .reask("run task --input x")
        .exits(2)
        .says("no model is chosen");
    Folder::new()
        .reask("run task --input x --model opnai:m")
        .exits(2)
        .says("did you mean `openai`?");
    Folder::new()
        .reask("run invoce")
        .exits(2)
        .says("did you mean `invoice`?");
    assert!(server.requests().is_empty());
}

#[test]
fn a_rule_that_cannot_be_evaluated_ends_the_run_and_shows_the_reply() {
    let server = Server::replying(&[GOOD]);
    Folder::with_settings("[[rules]]\ncheck = 'output.note > 1'")
        .against(&server, "run task --input x")
        .exits(2)
        .says(GOOD)
        .says("task.toml:5")
        .prints("");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_default_is_printed_with_its_own_exit_code_and_never_as_the_value() {
    let folder =
        Folder::with_settings("[repair]\non_exhausted = 'default'\ndefault = '{\"n\": 0}'");
    let server = Server::replying(&[BAD]);
    folder
        .against(&server, "run task --input x")
        .exits(4)
        .prints(r#"{"n":0}"#)
        .says("not the model's answer");
    assert_eq!(
        folder
            .against(&server, "run task --input x --json")
            .exits(4)
            .json()
            .get("value"),
        None
    );
    folder
        .against(
            &Server::scripted(vec![Response::new(401, "")]),
            "run task --input x",
        )
        .exits(3)
        .prints("");
}

#[test]
fn the_time_budget_ends_a_call_in_flight() {
    let run = Folder::new()
        .against(
            &Server::scripted(vec![Response::stalled("{")]),
            "run task --input x --max-seconds 0.5 --json",
        )
        .exits(1)
        .json();
    assert_eq!(run["outcome"], "over_budget");
}

#[test]
fn escape_sequences_from_a_model_are_inert() {
    let ran = Folder::new()
        .against(
            &Server::replying(&[
                "\x1b]0;x\x07{\"n\": \"\u{9b}2J\"}",
                "{\"n\": 1, \"note\": \"\u{9b}\"}",
            ]),
            "run task --input x",
        )
        .exits(0);
    assert!(!format!("{}{}", ran.out, ran.err).contains(['\x1b', '\x07', '\u{9b}']));
    assert_eq!(ran.json()["note"], "\u{9b}");
}

#[test]
fn paste_runs_the_loop_with_no_server() {
    Folder::new()
        .piping(
            "run task --input x --model paste",
            &format!("{BAD}\n.\n{GOOD}\n"),
        )
        .exits(0)
        .prints(GOOD)
        .says("[assistant]");
}

#[test]
fn without_a_terminal_the_workbench_points_to_run() {
    Folder::new().reask("").exits(2).says("reask run");
}

#[test]
fn init_starts_a_task_that_lints_clean_and_overwrites_nothing() {
    let folder = Folder::new();
    folder.write(
        "example.json",
        r#"{"名前": "a", "tags": [{"on": "2026-01-02"}]}"#,
    );
    for (name, flags) in [
        ("a", ""),
        ("b", "--schema task/schema.json"),
        ("c", "--example example.json"),
    ] {
        folder.reask(&format!("init {name} {flags}")).exits(0);
        folder.reask(&format!("lint {name}")).exits(0);
    }
    folder.reask("check example.json --task c").exits(0);
    folder.write("list.json", r#"{"items": {"$ref": "task/schema.json"}}"#);
    folder.reask("init d --schema list.json").exits(0);
    folder
        .piping("check --task d", "[{}]")
        .exits(1)
        .says("[0].n: is missing");
    folder.reask("init task").exits(2).says("already there");
}

#[test]
fn the_gallery_and_completions_work_without_a_terminal() {
    let folder = Folder::new();
    assert!(
        folder
            .reask("demo --list")
            .exits(0)
            .out
            .lines()
            .any(|line| line.starts_with("money-rule "))
    );
    folder
        .reask("demo money-rule")
        .exits(0)
        .says("19.99 - 5.00 = 14.99")
        .says("scripted");
    finish(folder.command(REASK).args(["completions", "bash"]), "")
        .exits(0)
        .says("--max-attempts");
}

#[test]
fn the_library_runs_a_task() {
    let server = Server::replying(&[BAD, GOOD]);
    let task = reask::Task::from_schema(crate::SCHEMA)
        .unwrap()
        .with_model("openai:m")
        .with_base_url(&server.url);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    // Spawning holds the future to being `Send`.
    let running = runtime.spawn(async move { task.run("x").await });
    let run = runtime.block_on(running).unwrap().unwrap();
    assert_eq!(
        (run.outcome, run.attempts.len(), run.value),
        (reask::Outcome::Valid, 2, GOOD.parse().ok())
    );
}

#[test]
fn a_replay_needs_none_of_the_flags_of_its_run() {
    let reply = |text: &str, finish: &str| {
        let choice = json!({"message": {"content": text}, "finish_reason": finish});
        Response::new(200, json!({"choices": [choice]}))
    };
    let whole = |text| reply(text, "stop");
    let call = r#"<tool_call>{"name": "answer", "arguments": {"n": 1}}</tool_call>"#;
    for (flags, responses) in [
        ("--mode tool", vec![whole(call)]),
        (
            "--on-truncation continue",
            vec![reply(r#"{"n""#, "length"), whole(": 1}")],
        ),
        ("--strategy patch", vec![whole(BAD), whole(r#"{"/n": 1}"#)]),
        ("--max-attempts 4", ["a", "b", "c", GOOD].map(whole).into()),
    ] {
        let folder = Folder::new();
        let arguments = format!("run task --input x --json --no-stream {flags}");
        let ran = folder
            .against(&Server::scripted(responses), &arguments)
            .exits(0);
        folder.write("saved.json", &ran.out);
        let replay = "run task --json --model replay:saved.json";
        let replayed = folder.reask(replay).exits(0);
        assert_eq!(replayed.json()["value"], ran.json()["value"], "{flags}");
        let other_flags = format!("{replay} --mode prompt --strategy append --on-truncation grow");
        folder.reask(&other_flags).exits(0);
    }
}
