//! An eval resumes by its keys, so the keys of a release must never change.
//! The literals here, and the files in `tests/data/v1/eval`, came from commit 2cb4988.

use crate::Folder;
use crate::server::Server;
use serde_json::Value;

const CASES: &str = r#"{"id": "plain", "input": "three"}
{"id": "with-vars", "input": "三つ\n\"quoted\"", "vars": {"z": [1.50, null], "limit": 5}}
"#;

const EVERY_SETTING: &str = r#"
schema_style = "json"
assert_formats = false
max_input_chars = 500

[vars]
limit = 9
day = 2026-03-02

[model]
mode = "json"
max_tokens = 64
temperature = 0.7

[repair]
max_attempts = 5
strategy = "patch"
on_truncation = "continue"
on_damage = "reject"
on_exhausted = "default"
default = { n = 0 }
require_approval = true
max_tokens_ceiling = 1000
max_total_tokens = 9000
max_seconds = 600
max_cost = 2.5
feedback = "直して: {{ issues }}"

[[rules]]
check = "output.n >= 0"

[[rules]]
path = "/n"
check = "value <= limit"
message = "must be at most {{ limit }}"
may_remove = false
"#;

/// The keys in the order of the cases.
fn keys(folder: &Folder, flags: &str) -> Vec<String> {
    folder.write("cases.jsonl", CASES);
    folder.write(
        "home/config.toml",
        "[prices.'openai:m']\ninput = 1.0\noutput = 1.0",
    );
    let command = format!("eval task --cases cases.jsonl --jobs 1 --out out.jsonl {flags}");
    folder
        .against(&Server::replying(&[r#"{"n": 1}"#]), &command)
        .exits(0);
    let key = |line: &str| {
        line.parse::<Value>().unwrap()["key"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    folder.read("out.jsonl").lines().map(key).collect()
}

#[test]
fn the_keys_of_a_plain_task_stay() {
    let expected = [
        "fe3ad5fa79c703ab8e64b3fc1c86d0a4",
        "b868bb8f247a882f9dfa2088dda0b53f",
        "520840cae470190f67b0c92b18189aff",
        "fded946aec24550320331f51a604c292",
    ];
    assert_eq!(keys(&Folder::new(), "--repeat 2"), expected);
}

#[test]
fn the_keys_of_a_task_with_every_setting_stay() {
    let expected = [
        "d6694d132e8307a245bbf8fd323b138f",
        "4997c5f36c980ab3dcf536580a2eccc2",
    ];
    assert_eq!(keys(&Folder::with_settings(EVERY_SETTING), ""), expected);
}

#[test]
fn the_keys_of_a_task_with_flags_and_a_schema_in_two_files_stay() {
    let folder = Folder::new();
    folder.write("task/task.toml", "prompt = ''\nschema = 'schema.json'");
    folder.write(
        "task/schema.json",
        r#"{"properties": {"n": {"$ref": "count.json"}}}"#,
    );
    folder.write("task/count.json", r#"{"type": "integer"}"#);
    let expected = [
        "68c95766410fd1895f6192b2acb24db4",
        "990f16df83721fd1330958338e979b75",
    ];
    assert_eq!(
        keys(&folder, "--temperature 0 --strategy resample --var unit=kg"),
        expected
    );
}

#[test]
fn what_cannot_change_an_answer_changes_no_key() {
    let transport = "[model]\ntimeout_seconds = 7\n[repair]\ntransport_retries = 9";
    assert_eq!(
        keys(&Folder::with_settings(transport), ""),
        keys(&Folder::new(), "")
    );
}

#[test]
fn the_results_of_version_1_resume_with_no_call() {
    let stored = |name: &str| {
        std::fs::read_to_string(format!(
            "{}/tests/data/v1/{name}",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap()
    };
    let folder = Folder::new();
    folder.write("task/task.toml", stored("task.toml"));
    folder.write("task/schema.json", stored("schema.json"));
    folder.write("cases.jsonl", stored("eval/cases.jsonl"));
    folder.write("out.jsonl", stored("eval/out.jsonl"));
    let server = Server::replying(&["never asked for"]);
    let ran = folder.against(
        &server,
        "eval task --cases cases.jsonl --out out.jsonl --json",
    );
    let results = ran.exits(0).says("4 results taken from --out").json();
    assert_eq!(server.requests().len(), 0);
    assert_eq!(folder.read("out.jsonl"), stored("eval/out.jsonl"));
    for count in ["first_try", "after_cleanup", "after_repair", "failed"] {
        assert_eq!(results["variants"][0][count], 1, "{count}");
    }
}

#[test]
fn a_logged_reply_leaves_a_live_models_keys_as_they_were() {
    let key = |name: &str, cases: &str| {
        let folder = Folder::new();
        folder.write(name, cases);
        let command = format!("eval task --cases {name} --out out.jsonl");
        folder
            .against(&Server::replying(&[r#"{"n": 1}"#]), &command)
            .exits(0);
        folder.read("out.jsonl").parse::<Value>().unwrap()["key"].clone()
    };
    // A table's unread columns were hashed as vars.
    assert_eq!(
        key("c.csv", "input,reply,reply_was,attach\nx,Thanks,late,\n"),
        key(
            "c.jsonl",
            r#"{"input": "x", "vars": {"reply": "Thanks", "reply_was": "late"}}"#
        )
    );
    assert_eq!(
        key(
            "c.jsonl",
            r#"{"input": "x", "reply": "{}", "reply_was": "refused", "attach": []}"#
        ),
        key("c.jsonl", r#"{"input": "x"}"#)
    );
}
