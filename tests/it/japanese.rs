//! The interface's language and the task's, and what neither may change.

use crate::server::{Response, Server};
use crate::{Folder, Ran};
use serde_json::{Value, json};

const BAD: &str = r#"{"n": "三", "note": "a"}"#;
const GOOD: &str = r#"{"n":3,"note":"a"}"#;
const JAPANESE_TASK: &str = "language = \"ja\"\n";

fn in_language(language: &str, settings: &str) -> Folder {
    Folder::with_settings(settings).with_variable("REASK_LANG", language)
}

fn has_japanese(text: &str) -> bool {
    text.chars().any(|c| ('ぁ'..='ヿ').contains(&c))
}

/// Three English words in a row, which no name, flag or value makes.
fn has_english(text: &str) -> bool {
    let words = regex::Regex::new("[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}").unwrap();
    words.is_match(text)
}

/// Without what differs between any two runs.
fn timeless(mut value: Value) -> Value {
    match &mut value {
        Value::Object(members) => {
            members.retain(|key, _| !["started", "ms", "wait_ms", "wire"].contains(&key.as_str()));
            for member in members.values_mut() {
                *member = timeless(member.take());
            }
        }
        Value::Array(items) => {
            for item in items {
                *item = timeless(item.take());
            }
        }
        _ => {}
    }
    value
}

fn bodies(server: &Server) -> Vec<Value> {
    let requests = server.requests().into_iter();
    requests.map(|request| request.body).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn the_variable_beats_the_locale() {
    for (asked, all, lang, is_japanese) in [
        ("", "", "", false),
        ("", "", "ja_JP.UTF-8", true),
        ("", "C", "ja_JP.UTF-8", false),
        ("", "ja_JP.eucJP", "en_GB.UTF-8", true),
        ("", "", "jv_ID", false),
        ("en", "ja_JP.UTF-8", "", false),
        ("ja", "C", "", true),
        ("ja_JP.UTF-8", "", "", true),
    ] {
        let folder = in_language(asked, "")
            .with_variable("LC_ALL", all)
            .with_variable("LANG", lang);
        let ran = folder.reask("run nowhere").exits(2);
        assert_eq!(has_japanese(&ran.err), is_japanese, "{asked} {all} {lang}");
    }
}

#[test]
fn an_unknown_language_is_named() {
    let ran = in_language("fr", "").reask("lint task");
    ran.exits(0).says("REASK_LANG");
    let ran = in_language("en", "language = \"jp\"").reask("lint task");
    ran.exits(2).says("unknown value `jp`").says("ja");
}

#[test]
fn every_commands_help_is_japanese() {
    let folder = in_language("ja", "");
    let english = Folder::new().reask("--help").exits(0).out;
    let (_, listed) = english.split_once("Commands:\n").unwrap();
    let lines = listed.lines().take_while(|line| !line.is_empty());
    let commands = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    for command in commands.chain(["history export", "review correct"]) {
        let help = folder.reask(&format!("help {command}")).exits(0).out;
        assert!(help.contains("使い方: reask"), "{help}");
        for line in help.lines().filter(|line| !line.contains("reask ")) {
            assert!(!has_english(line) && !line.contains("default:"), "{line}");
        }
    }
    folder.reask("run -h").exits(0).says("[選択肢: append, ");
    folder.reask("--version").exits(0).says("reask 0.");
}

#[test]
fn mistakes_are_told_in_japanese_with_the_same_exit_code() {
    for (arguments, settings, words) in [
        ("run", "", "<TASK> の指定が必要です"),
        ("run task --mode strct", "", "`strict` の間違い"),
        ("run task --inptu x", "", "`--input` の間違い"),
        ("run task --input a --case b", "", "同時に指定できません"),
        ("run task --input", "", "値が必要です"),
        ("eval task --min-valid 7", "", "百分率"),
        ("history lst", "", "`lst` というコマンドはありません"),
        ("run task --input x", "", "モデルが選ばれていません"),
        ("lint task", "max_input_chars = 'x'", "整数"),
        ("lint task", "casse = 1", "`cases` の間違い"),
        ("lint task", "[[rules]]\ncheck = 'a = 1'", "比較には =="),
        (
            "lint task",
            "[score]\nignore = ['/nott']",
            "`note` の間違い",
        ),
    ] {
        in_language("en", settings).reask(arguments).exits(2);
        let ran = in_language("ja", settings).reask(arguments);
        ran.exits(2).says(words);
    }
    let folder = in_language("ja", "");
    folder.write("task/schema.json", r#"{"type": "object",}"#);
    folder.reask("lint task").exits(2).says("末尾のカンマ");
}

#[test]
fn the_interface_changes_no_request_record_or_exit_code() {
    let refusal = || Response::new(401, json!({"error": {"message": "Bad key"}}));
    let outage = || Response::new(500, "down");
    let scripts: [(&dyn Fn() -> Vec<Response>, &str); 3] = [
        (
            &|| vec![Response::chat(BAD), Response::chat(BAD)],
            "同じ応答",
        ),
        (
            &|| vec![outage(), Response::chat(BAD), refusal()],
            "のキーと",
        ),
        (
            &|| vec![Response::chat("{n: }"), Response::chat(GOOD)],
            "試行 2",
        ),
    ];
    for settings in ["", JAPANESE_TASK] {
        for (script, words) in scripts {
            let run_in = |language: &str| -> (Ran, Vec<Value>, Value) {
                let server = Server::scripted(script());
                let folder = in_language(language, settings);
                let ran = folder.against(&server, "run task --input x --mode strict --json");
                let stored = folder.reask("history export").exits(0).json();
                (ran, bodies(&server), timeless(stored))
            };
            let (english, english_bodies, english_stored) = run_in("en");
            let (japanese, japanese_bodies, japanese_stored) = run_in("ja");
            assert_eq!(english_bodies, japanese_bodies);
            assert_eq!(english_stored, japanese_stored);
            assert_eq!(timeless(english.json()), timeless(japanese.json()));
            japanese.exits(english.code).says(words);
        }
    }
}

#[test]
fn lint_gives_the_same_json_in_either_language() {
    let lint = |language: &str, flags: &str| {
        let folder = in_language(language, "");
        folder.write(
            "task/schema.json",
            r#"{"properties": {"a": {"mininum": 1}}}"#,
        );
        folder
            .reask(&format!("lint task --model openai:m {flags}"))
            .exits(1)
    };
    assert_eq!(lint("en", "--json").out, lint("ja", "--json").out);
    let text = lint("ja", "").says("`minimum` の間違い").out;
    assert!(!has_english(&text), "{text}");
}

#[test]
fn a_key_is_hidden_in_the_translation_too() {
    const KEY: &str = "sk-0123456789abcdefghij";
    let complaint = json!({"error": {"message": format!("Bad key {KEY}")}});
    let server = Server::scripted(vec![Response::new(401, complaint)]);
    let folder = in_language("ja", "").with_variable("OPENAI_API_KEY", KEY);
    let ran = folder.against(&server, "run task --input x").exits(3);
    assert!(has_japanese(&ran.err) && !ran.err.contains(KEY), "{ran:?}");
}

#[test]
fn a_japanese_task_is_asked_and_corrected_in_japanese() {
    let server = Server::replying(&[BAD, r#"{"n": 3}"#]);
    let folder = in_language("en", JAPANESE_TASK);
    let ran = folder.against(&server, "run task --input x --strategy patch --json");
    let record = ran.exits(0).json();
    let requests = server.requests();
    insta::assert_snapshot!(requests[1].turns().join("\n--\n"));
    assert_eq!(record["attempts"][0]["issues"][0]["kind"], "type");
    assert_eq!(record["task"]["language"], "ja");
}

#[test]
fn only_japanese_changes_the_key() {
    let key = |settings: &str| {
        let server = Server::replying(&[GOOD]);
        let ran = in_language("en", settings).against(&server, "run task --input x --json");
        ran.exits(0).json()["key"].take()
    };
    assert_eq!(key(""), key("language = \"en\""));
    assert_ne!(key(""), key(JAPANESE_TASK));
}

#[test]
fn each_kind_of_issue_keeps_its_kind_and_place_and_is_worded_in_japanese() {
    let schema = json!({
        "type": "object",
        "properties": {
            "n": {"type": "integer", "minimum": 1},
            "tags": {"type": "array", "maxItems": 1, "uniqueItems": true},
            "day": {"type": ["string", "null"], "format": "date"},
            "size": {"enum": ["S", "M"]},
        },
        "required": ["n"],
        "additionalProperties": false,
    });
    let issues = |language: &str, reply: &str| -> Vec<Value> {
        let rule = "[[rules]]\ncheck = 'output.n < size(input) + 9'";
        let folder = in_language("en", &format!("language = '{language}'\n{rule}"));
        folder.write("task/schema.json", schema.to_string());
        let ran = folder.piping("check --task task --json", reply).exits(1);
        ran.json()["attempts"][0]["issues"]
            .as_array()
            .unwrap()
            .clone()
    };
    for reply in [
        "Sorry.",
        r#"{"n": 1"#,
        r#"{"n": 1 + 2}"#,
        r#"{"n" 1}"#,
        r#"{"n": integer, "size": "S" | "M"}"#,
        r#"{"tags": [1, 1], "day": "2026-02-30", "sise": 1}"#,
        r#"{"n": 0, "size": "L"}"#,
        r#"{"answer": {"n": 1}}"#,
        r#"{"n": 99}"#,
    ] {
        let (mut english, mut japanese) = (issues("en", reply), issues("ja", reply));
        for issue in &mut japanese {
            let message = issue["message"].take().to_string();
            assert!(
                has_japanese(&message) && !has_english(&message),
                "{message}"
            );
        }
        for issue in &mut english {
            issue["message"].take();
        }
        assert_eq!(english, japanese);
    }
}

#[test]
fn a_copy_of_a_japanese_note_is_recognised() {
    let folder = in_language("en", JAPANESE_TASK);
    for note in ["省略可", "1〜5", "最小 1", "3 未満"] {
        let reply = format!(r#"{{"n": 1, "note": "a" ({note})}}"#);
        let ran = folder.piping("check --task task", &reply);
        ran.exits(1).says("見本の注記を写しています");
    }
}

fn labelled_folder(language: &str) -> Folder {
    let folder = in_language(language, "cases = 'cases.jsonl'");
    folder.write_cases([
        ("right", json!({"n": 3})),
        ("wrong", json!({"n": 4})),
        ("never", json!({"n": 5})),
    ]);
    folder
}

fn model_that_fails_one_case() -> Server {
    Server::new(|request, _| {
        let is_hopeless = request.body.to_string().contains("never");
        Response::chat(if is_hopeless { BAD } else { r#"{"n": 3}"# })
    })
}

#[test]
fn an_evals_formats_for_programs_do_not_follow_the_interface() {
    let server = model_that_fails_one_case();
    for format in ["json", "csv", "junit", "html"] {
        let arguments = format!("eval task --format {format} --out out.jsonl");
        let folder = labelled_folder("ja");
        let japanese = folder.against(&server, &arguments).exits(0);
        assert!(!has_japanese(&japanese.out), "{format}");
        assert!(!has_japanese(&folder.read("out.jsonl")));

        // It is resumed, so even the times are the same.
        let folder = folder.with_variable("REASK_LANG", "en");
        let english = folder.against(&server, &arguments).exits(0);
        assert_eq!(english.out, japanese.out, "{format}");
        let folder = folder.with_variable("REASK_LANG", "ja");
        for arguments in [
            "history --json",
            "stats --json",
            "history export --format markdown",
        ] {
            assert!(!has_japanese(&folder.reask(arguments).exits(0).out));
        }
    }
}

#[test]
fn an_eval_and_its_history_are_told_in_japanese() {
    let folder = labelled_folder("ja");
    let eval = folder.against(&model_that_fails_one_case(), "eval task");
    let eval = eval.exits(0).says("期待値 4、実際の値 3");
    for ran in [eval, folder.reask("history"), folder.reask("stats")] {
        assert!(
            has_japanese(&ran.out) || ran.out.contains("試行"),
            "{ran:?}"
        );
        assert!(!has_english(&ran.out), "{ran:?}");
    }
    folder.write(
        "task/cases.jsonl",
        "{\"input\": \"a\"}\n{\"input\": \"b\",}",
    );
    let ran = folder.against(&model_that_fails_one_case(), "eval task");
    ran.exits(2).says("2 行目").says("末尾のカンマ");
}
