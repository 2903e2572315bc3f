//! A run that is valid, and yet wrong or damaged, says so wherever it is told of.

use crate::Folder;
use crate::server::Server;
use serde_json::json;

const WRONG: &str = r#"{"n": 2, "note": "秘密"}"#;
const ALL_FORMS: [&str; 3] = [
    "history show 1",
    "history export 1 --format markdown",
    "history export 1 --format html",
];

fn labelled(settings: &str) -> Folder {
    let folder = Folder::with_settings(&format!("cases = 'cases.jsonl'\n{settings}"));
    folder.write_cases([("x", json!({"n": 1}))]);
    folder
}

/// The word for each run's ending, oldest first.
fn endings(folder: &Folder) -> Vec<String> {
    let listed = folder.reask("history").exits(0).out;
    let word = |line: &str| line.split_whitespace().nth(3).unwrap().to_owned();
    listed.lines().rev().map(word).collect()
}

#[test]
fn every_wrong_field_and_the_label_are_told() {
    let folder = labelled("");
    let ran = folder.against(&Server::replying(&[WRONG]), "run task --case 1");
    let ran = ran.exits(0).says(r#"the label is {"n": 1}"#);
    let told = ALL_FORMS.map(|arguments| folder.reask(arguments).exits(0));
    assert!(
        told[1]
            .out
            .contains("## Label\n\n```text\n{\n  \"n\": 1\n}")
    );
    assert!(told[2].out.contains("<mark>2</mark>"));
    for ran in told.into_iter().chain([ran]) {
        ran.says("valid but wrong after 1 attempt · 2 wrong fields")
            .says("n: expected 1; got 2")
            .says("note: expected nothing; got ");
    }
}

#[test]
fn history_lists_it_as_wrong_even_with_no_text_kept() {
    for level in ["full", "metadata"] {
        let folder = labelled("");
        folder.write("home/config.toml", format!("history = '{level}'"));
        for (reply, arguments) in [
            (WRONG, "run task --case 1"),
            (WRONG, "eval task"),
            (r#"{"n": 1}"#, "eval task"),
            (WRONG, "run task --input unlabelled"),
            ("no", "run task --case 1"),
        ] {
            folder.against(&Server::replying(&[reply]), arguments);
        }
        assert_eq!(
            endings(&folder),
            ["wrong", "wrong", "valid", "valid", "invalid"]
        );
        let entries = folder.reask("history --json").json();
        let entries = entries.as_array().unwrap();
        let correct: Vec<_> = entries.iter().rev().map(|one| &one["correct"]).collect();
        assert_eq!(json!(correct), json!([false, false, true, null, false]));
        assert_eq!(entries[4]["outcome"], "valid");
        let has_text = folder.read("home/history.sqlite").contains("秘密");
        assert_eq!(has_text, level == "full");
    }
}

#[test]
fn what_the_score_lets_differ_is_not_wrong() {
    let folder = labelled("[score]\nignore = ['/note']\ntolerance = { '/n' = 1 }");
    let ran = folder.against(&Server::replying(&[WRONG]), "run task --case 1");
    assert!(!ran.says("valid after 1 attempt").err.contains("wrong"));
    assert_eq!(endings(&folder), ["valid"]);
}

#[test]
fn runs_that_version_1_kept_whole_are_judged_when_it_is_opened() {
    let folder = labelled("");
    for reply in [WRONG, r#"{"n": 1}"#] {
        folder.against(&Server::replying(&[reply]), "run task --case 1");
    }
    let record = |id| folder.reask(&format!("history export {id}")).out;
    let records = [Some(record(1)), Some(record(2)), Some("{".into()), None];
    let version_1 = include_bytes!("../data/v1/history.sqlite");
    folder.write("home/history.sqlite", version_1);
    let database = rusqlite::Connection::open(folder.path("home/history.sqlite")).unwrap();
    let columns = "at, task, prompt_version, model, outcome, result, attempts, tokens, ms, paths";
    let sql = format!("INSERT INTO runs ({columns}, record) SELECT {columns}, ? FROM runs LIMIT 1");
    for record in records {
        database.execute(&sql, [record]).unwrap();
    }
    drop(database);
    let endings = endings(&folder);
    let (old, added) = endings.split_at(endings.len() - 4);
    assert_eq!(old[0], "valid");
    assert_eq!(added, ["wrong", "valid", "valid", "valid"]);
    folder.against(&Server::replying(&[WRONG]), "run task --case 1");
    assert_eq!(folder.reask("history --json").json()[0]["correct"], false);
}

#[test]
fn damage_is_named_for_as_long_as_the_value_carries_it() {
    let first = r#"{"n": "1", "note": "太郎"}"#;
    let second = r#"{"n": 1.5, "note": "Taro"}"#;
    let folder = Folder::new();
    let kept = Server::replying(&[first, second, r#"{"n": 1, "note": "Taro"}"#]);
    folder
        .against(&kept, "run task --input x")
        .exits(0)
        .says(r#"note changed from "太郎" to "Taro", and no later attempt restored it"#)
        .says("valid after 3 attempts · damage to note");
    for arguments in ALL_FORMS {
        folder.reask(arguments).says("damage to note");
    }
    let restored = Server::replying(&[first, second, r#"{"n": 1, "note": "太郎"}"#]);
    let ran = folder.against(&restored, "run task --input x").exits(0);
    assert!(!ran.err.contains("damage to"), "{}", ran.err);
}
