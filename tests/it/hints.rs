//! The terms that labelled cases know, named after each prompt.

use crate::Folder;
use crate::server::Server;
use serde_json::{Value, json};

const REPLY: &str = r#"{"n": 1}"#;

fn cases() -> Vec<(&'static str, Value)> {
    vec![
        ("green tea, two", json!({"n": 2, "note": "green tea"})),
        ("one green tea", json!({"n": 1, "note": "green tea"})),
        ("珈琲を三つ", json!({"n": 3, "note": "珈琲"})),
        ("cocoa", json!({"n": "unfit", "note": "cocoa"})),
        ("some milk", json!({"n": 1, "note": "milk"})),
        ("SOME milk", json!({"n": 1, "note": "milk"})),
    ]
}

fn folder(settings: &str) -> Folder {
    let table = "cases = 'cases.jsonl'\n[examples]\npick = 'hinted'";
    let folder = Folder::with_settings(&format!("{settings}\n{table}"));
    folder.write_cases(cases());
    folder
}

/// The turns of the user, without the instruction.
fn prompts(folder: &Folder, flags: &str) -> Vec<String> {
    let server = Server::replying(&[REPLY]);
    folder
        .against(&server, &format!("run task {flags}"))
        .exits(0);
    let requests = server.requests();
    let turns = requests[0].turns().into_iter();
    let prompts = turns.filter_map(|turn| turn.strip_prefix("Count.\n\n"));
    prompts.map(String::from).collect()
}

#[test]
fn an_input_is_followed_by_its_known_terms_in_the_tasks_language() {
    for (settings, last) in [
        ("", "熱い珈琲\n\nKnown terms: {\"note\": \"珈琲\"}"),
        (
            "language = 'ja'",
            "熱い珈琲\n\n既知の語句: {\"note\": \"珈琲\"}",
        ),
    ] {
        let prompts = prompts(&folder(settings), "--input 熱い珈琲");
        assert_eq!(prompts.last().unwrap(), last);
    }
    let matching = prompts(&folder(""), "--input 熱い珈琲 --pick matching");
    assert_eq!(matching.last().unwrap(), "熱い珈琲");
}

#[test]
fn an_example_is_hinted_only_by_the_other_cases() {
    let mut prompts = prompts(&folder(""), "--input water");
    prompts.sort();
    let expected = [
        "SOME milk",
        "green tea, two\n\nKnown terms: {\"note\": \"green tea\"}",
        "one green tea\n\nKnown terms: {\"note\": \"green tea\"}",
        "some milk",
        "water",
        "珈琲を三つ",
    ];
    assert_eq!(prompts, expected);
}

#[test]
fn neither_a_cases_own_label_nor_one_that_breaks_the_schema_gives_a_hint() {
    let folder = folder("");
    for (flags, last) in [
        ("--case 3", "珈琲を三つ"),
        ("--case 5", "some milk"),
        ("--input cocoa!", "cocoa!"),
    ] {
        assert_eq!(prompts(&folder, flags).last().unwrap(), last);
    }
    // Only the first case could tell the second's hint.
    assert!(prompts(&folder, "--case 1").contains(&"one green tea".into()));
}

#[test]
fn the_last_example_has_the_field_of_a_known_term_however_rare() {
    let folder = folder("");
    let rice = |n: u32| (format!("send rice by boat, {n}"), json!({"n": n}));
    let mut cases: Vec<(String, Value)> = (1..12).map(rice).collect();
    cases.push(("tea".into(), json!({"n": 1, "note": "tea"})));
    let nearest = "send rice by boat, and teak";
    cases.push((nearest.into(), json!({"n": 12})));
    folder.write_cases(cases);
    folder.write("input.txt", "send rice by boat, and tea");
    let only_example = |pick: &str| {
        let flags = format!("--input-file input.txt --examples 1 --pick {pick}");
        prompts(&folder, &flags).remove(0)
    };
    assert_eq!(only_example("hinted"), "tea");
    assert_eq!(only_example("matching"), nearest);
}

#[test]
fn a_changed_hint_runs_the_case_again_though_its_examples_are_the_same() {
    let folder = folder("");
    let mut cases = cases();
    cases.push(("an oolong", json!({"n": 1, "note": "oolong"})));
    folder.write("new.jsonl", r#"{"input": "one green tea and oolong"}"#);
    let server = Server::replying(&[REPLY]);
    let command = "eval task --cases new.jsonl --examples 1 --out out";
    for (note, calls) in [("oolong", 1), ("oolong", 1), ("other", 2)] {
        cases[6].1["note"] = json!(note);
        folder.write_cases(cases.clone());
        folder.against(&server, command).exits(0);
        assert_eq!(server.requests().len(), calls);
    }
    let requests = server.requests();
    assert_eq!(requests[0].turns()[..3], requests[1].turns()[..3]);
}

#[test]
fn an_exported_request_has_the_hint_and_a_program_says_that_it_has_none() {
    let folder = folder("");
    let export = |format: &str| {
        let command = format!("export task --case 1 --model openai:m --format {format}");
        folder.reask(&command).exits(0).out
    };
    assert!(export("json").contains("Known terms"));
    let program = export("python");
    assert!(program.contains("It sends no hints") && !program.contains("Known terms"));
}
