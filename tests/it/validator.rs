//! `--validator`: the user's own program as the last check.
#![cfg(unix)]

use crate::server::Server;
use crate::{Folder, REASK, Ran, finish, wait_until};
use serde_json::{Value, json};
use std::process::Stdio;

/// Passes only `n` = 2, and keeps what it was given.
const WANTS_TWO: &str = r#"tee -a seen | grep -q '"n":2' && exit 0
echo '[{"path": "/n", "message": "must be two"}]'
exit 1"#;
const FLAG: &str = "--validator ./v";

fn with_script(folder: Folder, script: &str) -> Folder {
    folder.write("v", format!("#!/bin/sh\n{script}\n"));
    finish(folder.command("chmod").args(["+x", "v"]), "").exits(0);
    folder
}

fn run(folder: &Folder, replies: &[&str], flags: &str) -> Ran {
    let server = Server::replying(replies);
    folder.against(&server, &format!("run task --input hi {flags}"))
}

/// The text of the raw reply that an attempt's first issue lights.
fn lit(attempt: &Value) -> &str {
    let end = |side: usize| attempt["issues"][0]["span"][side].as_u64().unwrap() as usize;
    &attempt["raw"].as_str().unwrap()[end(0)..end(1)]
}

#[test]
fn its_errors_are_lit_and_fed_back() {
    let folder = with_script(Folder::new(), WANTS_TWO);
    let replies = ["{}", "説明\n```json\n{'n': 17}\n```", r#"{"n": 2}"#];
    let record = run(&folder, &replies, &format!("{FLAG} --json"));
    let record = record.exits(0).says("must be two").json();
    let failed = &record["attempts"][1];
    assert_eq!(failed["issues"][0]["stage"], "validator");
    assert_eq!(lit(failed), "17");
    assert!(failed["feedback"].as_str().unwrap().contains("must be two"));
    assert_eq!(record["value"], json!({"n": 2}));
    // It never saw the reply that broke the schema.
    assert_eq!(
        folder.read("seen"),
        "{\"value\":{\"n\":17},\"input\":\"hi\"}\n{\"value\":{\"n\":2},\"input\":\"hi\"}\n"
    );
}

#[test]
fn its_errors_are_patched() {
    let folder = with_script(Folder::new(), WANTS_TWO);
    let replies = [r#"{"n": 1, "note": "a"}"#, r#"{"n": 33}"#, r#"{"n": 2}"#];
    let record = run(
        &folder,
        &replies,
        &format!("{FLAG} --strategy patch --json"),
    );
    let record = record.exits(0).json();
    assert_eq!(record["value"], json!({"n": 2, "note": "a"}));
    assert_eq!(record["attempts"][1]["patch_paths"], json!(["/n"]));
    assert_eq!(lit(&record["attempts"][1]), "33");
}

#[test]
fn a_crash_is_the_users_mistake_and_never_a_pass() {
    for (script, words) in [
        ("echo KeyError >&2; exit 1", "KeyError"),
        ("echo '[]'; exit 3", "exited with 3"),
        ("kill -9 $$", "the validator `./v`"),
        ("no-such-program", "not found"),
        ("head -c 5000000 /dev/zero; exit 1", "more than 4 MB"),
    ] {
        let folder = with_script(Folder::new(), script);
        let ran = run(&folder, &[r#"{"n": 41}"#], FLAG).exits(2).prints("");
        ran.says(words).says(r#"{"n": 41}"#);
    }
}

#[test]
fn any_output_with_exit_1_fails_the_value() {
    for (output, words) in [("[]", "gave no reason"), ("too dear", "too dear")] {
        let folder = with_script(Folder::new(), &format!("echo '{output}'; exit 1"));
        let ran = run(&folder, &[r#"{"n": 2}"#], FLAG);
        ran.exits(1).prints("").says(words);
    }
}

#[test]
fn full_pipes_stop_neither_side() {
    let noisy = "head -c 300000 /dev/zero; head -c 300000 /dev/zero >&2; cat > seen";
    for script in [noisy, "exit 0"] {
        let folder = with_script(Folder::new(), script);
        let reply = json!({"n": 1, "note": "x".repeat(300_000)}).to_string();
        let ran = folder.piping(&format!("check --task task {FLAG}"), &reply);
        ran.exits(0).prints(&reply);
    }
}

const HANGS: &str = "sleep 600 &\necho $! > child\nwait";

fn wait_for_child_to_end(folder: &Folder) {
    let child = folder.read("child");
    wait_until("the validator's child to end", || {
        let state = finish(
            folder
                .command("ps")
                .args(["-o", "stat=", "-p", child.trim()]),
            "",
        );
        state.out.trim().is_empty() || state.out.trim().starts_with('Z')
    });
}

#[test]
fn the_time_limit_ends_its_children() {
    let folder = with_script(Folder::new(), HANGS);
    let ran = run(
        &folder,
        &[r#"{"n": 2}"#],
        &format!("{FLAG} --validator-timeout 1"),
    );
    ran.exits(2).prints("").says("did not end within 1 s");
    wait_for_child_to_end(&folder);
}

#[test]
fn a_cancel_is_no_pass_and_ends_its_children() {
    let server = Server::replying(&[r#"{"n": 2}"#]);
    let run = format!(
        "run task --input hi --model openai:m --base-url {}",
        server.url
    );
    for command in [run.as_str(), "check reply --task task"] {
        let folder = with_script(Folder::new(), HANGS);
        folder.write("reply", r#"{"n": 2}"#);
        folder.write("child", "");
        let mut reask = folder.command(REASK);
        reask.args(format!("{command} {FLAG}").split(' '));
        let reask = reask
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until("the validator", || folder.read("child").ends_with('\n'));
        let interrupt = format!("kill -INT {}", reask.id());
        finish(folder.command("sh").args(["-c", &interrupt]), "").exits(0);
        let output = reask.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stdout), (Some(130), vec![]));
        wait_for_child_to_end(&folder);
    }
}

#[test]
fn a_bad_command_or_time_limit_is_refused_before_any_call() {
    let folder = Folder::new();
    let server = Server::replying(&[r#"{"n": 2}"#]);
    for seconds in ["0", "-1", "nan", "1e30"] {
        let flags = format!("run task --input hi {FLAG} --validator-timeout {seconds}");
        folder.against(&server, &flags).exits(2).says("time limit");
    }
    let ran = folder.against(&server, "run task --input hi --validator=");
    ran.exits(2).says("command is empty");
    assert!(server.requests().is_empty());
    folder.write("home/config.toml", "validator_seconds = 0\n");
    folder
        .reask("history")
        .exits(2)
        .says("config.toml")
        .says("time limit");
}

#[test]
fn only_a_flag_or_the_config_names_one() {
    let folder = with_script(Folder::with_settings("validator = \"./v\"\n"), WANTS_TWO);
    run(&folder, &[r#"{"n": 1}"#], "")
        .exits(2)
        .says("[validators]");

    let folder = with_script(Folder::new(), WANTS_TWO);
    folder.write("home/config.toml", "[validators]\ntask = \"./v\"\n");
    run(&folder, &[r#"{"n": 1}"#], "")
        .exits(1)
        .says("must be two");
    folder
        .piping("check --task task", r#"{"n": 1}"#)
        .exits(1)
        .prints("");
    folder
        .piping("check --task task", r#"{"n": 2}"#)
        .exits(0)
        .prints(r#"{"n":2}"#);
    folder
        .piping("check --task task --validator true", r#"{"n": 1}"#)
        .exits(0);
    let bare = format!("check --schema task/schema.json --no-cleanup {FLAG}");
    folder
        .piping(&bare, r#"{"n": 1}"#)
        .exits(1)
        .says("must be two");
}

#[test]
fn a_replay_is_judged_afresh_and_a_record_runs_nothing() {
    let folder = with_script(Folder::new(), WANTS_TWO);
    let passed = run(&folder, &[r#"{"n": 1}"#], "--json").exits(0);
    folder.write("passed.json", passed.out);
    let ran = folder.reask(&format!("run task --model replay:passed.json {FLAG}"));
    assert_ne!(ran.prints("").says("must be two").code, 0);

    let judged = run(&folder, &[r#"{"n": 2}"#], &format!("{FLAG} --json")).exits(0);
    folder.write("judged.json", judged.out);
    folder.write("seen", "");
    folder.reask("run task --model replay:judged.json").exits(0);
    assert_eq!(folder.read("seen"), "");
}

#[test]
fn the_default_must_pass_it() {
    let settings = "[repair]\non_exhausted = \"default\"\ndefault = { n = 0 }\n";
    let folder = with_script(Folder::with_settings(settings), WANTS_TWO);
    run(&folder, &["{}"], FLAG)
        .exits(2)
        .prints("")
        .says("refuses the default");
    run(&folder, &["{}"], "--validator true")
        .exits(4)
        .prints(r#"{"n":0}"#);
}

#[test]
fn a_correction_must_pass_it() {
    let settings = "[repair]\non_exhausted = \"review\"\n";
    let folder = with_script(Folder::with_settings(settings), WANTS_TWO);
    run(&folder, &["{}"], FLAG).exits(1);
    let correct = format!("review correct 1 {FLAG}");
    folder
        .piping("review correct 1", r#"{"n": 1}"#)
        .exits(2)
        .says("had a validator");
    folder
        .piping(&correct, r#"{"n": 1}"#)
        .exits(2)
        .says("must be two");
    folder.piping(&correct, r#"{"n": 2}"#).exits(0);
}

#[test]
fn an_eval_counts_its_failures_and_stops_at_a_crash() {
    let folder = with_script(Folder::new(), WANTS_TWO);
    folder.write(
        "cases.jsonl",
        "{\"input\": \"a\"}\n{\"input\": \"b\"}\n{\"input\": \"c\"}\n",
    );
    let eval = "eval task --cases cases.jsonl --jobs 1 --min-valid 1";
    let server = Server::replying(&[r#"{"n": 1}"#]);
    folder
        .against(&server, &format!("{eval} {FLAG}"))
        .exits(1)
        .says("0 of 3");

    let server = Server::replying(&[r#"{"n": 1}"#]);
    let ran = folder.against(&server, &format!("{eval} --validator false"));
    ran.exits(2).says("printed nothing");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn logged_replies_are_judged_by_it() {
    let folder = with_script(Folder::new(), WANTS_TWO);
    let case = |n: u8| json!({"input": n.to_string(), "reply": json!({"n": n}).to_string()});
    folder.write("cases.jsonl", format!("{}\n{}\n", case(1), case(2)));
    let eval = format!("eval task --cases cases.jsonl --model logged --min-valid 1 {FLAG}");
    folder.reask(&eval).exits(1).says("1 of 2");
}

#[test]
fn an_evals_validators_run_side_by_side() {
    // Each waits for the other.
    let script = "touch started.$$\nuntil [ $(ls started.* | wc -l) -ge 2 ]; do sleep 0.05; done";
    let folder = with_script(Folder::new(), script);
    folder.write("cases.jsonl", "{\"input\": \"a\"}\n{\"input\": \"b\"}\n");
    let eval = format!("eval task --cases cases.jsonl --jobs 2 --min-valid 1 {FLAG}");
    folder
        .against(&Server::replying(&[r#"{"n": 1}"#]), &eval)
        .exits(0);
}

#[test]
fn init_reads_a_schema_from_stdin() {
    let folder = Folder::new();
    folder.piping("init new --schema -", crate::SCHEMA).exits(0);
    assert_eq!(folder.read("new/schema.json"), crate::SCHEMA);
    folder
        .piping("init other --schema -", "")
        .exits(2)
        .says("nothing came on stdin");
    assert!(!folder.path("other").exists());
}

fn follow_recipe(folder: &Folder, interpreter: &str, name: &str) {
    let recipe = format!("{}/docs/recipes/{name}", env!("CARGO_MANIFEST_DIR"));
    folder.write(name, std::fs::read(recipe).unwrap());
    let schema = finish(folder.command(interpreter).args([name, "schema"]), "").exits(0);
    folder.piping("init order --schema -", &schema.out).exits(0);
    let order = |name: &str| json!({"items": [{"name": name, "quantity": 2}]});
    let server = Server::replying(&[&order("tea").to_string(), &order("緑茶").to_string()]);
    let mut reask = folder.command(REASK);
    reask.args("run order --input 緑茶を2つ --json --model openai:m --base-url".split(' '));
    reask.args([
        &server.url,
        "--validator",
        &format!("'{interpreter}' {name}"),
    ]);
    let record = finish(&mut reask, "")
        .exits(0)
        .says("must be copied")
        .json();
    assert_eq!(record["attempts"][0]["issues"][0]["path"], "/items/0/name");
    assert_eq!(lit(&record["attempts"][0]), "\"tea\"");
    assert_eq!(record["value"], order("緑茶"));
}

#[test]
#[ignore = "needs APPS_PYTHON, with pydantic"]
fn the_pydantic_recipe_works() {
    let python = std::env::var("APPS_PYTHON").unwrap();
    follow_recipe(&Folder::new(), &python, "pydantic_validator.py");
}

#[test]
#[ignore = "needs node, and APPS_NODE_MODULES with zod"]
fn the_zod_recipe_works() {
    let folder = Folder::new();
    let modules = std::env::var("APPS_NODE_MODULES").unwrap();
    std::os::unix::fs::symlink(modules, folder.path("node_modules")).unwrap();
    follow_recipe(&folder, "node", "zod_validator.mjs");
}
