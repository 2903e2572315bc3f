//! Fixed turns, an app's own request, attachments and logged replies, from the files to the record.

use crate::Folder;
use crate::server::{Response, Server};
use serde_json::{Value, json};

const VALID: &str = r#"{"n": 1}"#;
const INVALID: &str = r#"{"n": "one"}"#;
const TURNS: &str = r#"
[[messages]]
role = "user"
content = "Count {{ what }}."

[[messages]]
role = "assistant"
content = '{"n": 2}'
"#;

fn pdf(words: &str) -> String {
    format!("%PDF-1.4\n{words}\n%%EOF\n")
}

/// The records in `out.jsonl`.
fn records(folder: &Folder) -> Vec<Value> {
    let lines = folder.read("out.jsonl");
    lines.lines().map(|line| line.parse().unwrap()).collect()
}

fn names(holder: &Value) -> Vec<&str> {
    let files = holder["attachments"].as_array().into_iter().flatten();
    files.map(|file| file["name"].as_str().unwrap()).collect()
}

fn cut_off(text: &str) -> Response {
    let event = json!({"choices": [{"delta": {"content": text}, "finish_reason": "length"}]});
    Response::new(200, format!("data: {event}\n\ndata: [DONE]\n\n"))
}

#[test]
fn every_way_of_asking_again_keeps_the_turns_and_the_attachments() {
    let folder = Folder::with_settings(TURNS);
    folder.write("scan.pdf", pdf("secret"));
    for (flags, first, second) in [
        ("--strategy append", Response::chat(INVALID), VALID),
        ("--strategy regenerate", Response::chat(INVALID), VALID),
        ("--strategy patch", Response::chat(INVALID), VALID),
        ("--strategy resample", Response::chat(INVALID), VALID),
        ("--on-truncation grow", cut_off(r#"{"n""#), VALID),
        ("--on-truncation continue", cut_off(r#"{"n""#), ": 1}"),
    ] {
        let server = Server::scripted(vec![first, Response::chat(second)]);
        let command = format!("run task --var what=cats --attach scan.pdf --json {flags}");
        let ran = folder.against(&server, &command).exits(0);
        assert!(!ran.err.contains("input is empty"), "{}", ran.err);
        assert_eq!(server.requests().len(), 2, "{flags}");
        for request in server.requests() {
            let turns = &request.body["messages"];
            assert_eq!(turns[0]["content"], "Be brief.");
            assert_eq!(turns[1], json!({"role": "user", "content": "Count cats."}));
            assert_eq!(turns[2]["content"], r#"{"n": 2}"#);
            assert!(turns[3].to_string().contains("JVBERi0"), "{flags}");
        }
        assert_eq!(
            names(&ran.json()["attempts"][1]["messages"][3]),
            ["scan.pdf"]
        );
        assert!(!ran.out.contains("JVBERi0"), "{}", ran.out);
    }
}

#[test]
fn what_a_turn_places_is_not_appended() {
    let turn = "[[messages]]\nrole = 'system'\ncontent = '{{ input }} {{ schema }}'";
    let server = Server::replying(&[VALID]);
    let folder = Folder::with_settings(turn);
    folder.against(&server, "run task --input cats").exits(0);
    let turns = &server.requests()[0].body["messages"];
    assert!(
        turns[1]["content"]
            .as_str()
            .unwrap()
            .starts_with("cats Reply")
    );
    assert_eq!(turns[2]["content"], "Count.");
}

#[test]
fn a_mistake_in_a_turn_is_placed_in_the_file() {
    let folder = Folder::with_settings(TURNS);
    let server = Server::replying(&[VALID]);
    let ran = folder.against(&server, "run task --input x");
    ran.exits(2).says("`what`").says("task.toml:7:21");
    folder.reask("lint task").exits(1).says("task.toml:7:21");

    folder.write("cases.csv", "input,what\nx,\n");
    let ran = folder.against(&server, "eval task --cases cases.csv");
    ran.exits(0);
    assert_eq!(
        server.requests()[0].body["messages"][1]["content"],
        "Count ."
    );
}

#[test]
fn an_apps_request_has_nothing_added_or_trimmed() {
    let folder = Folder::new();
    let task = "prompt = \"a\\r\\n\\u001b{{ input }}\\r\\n\"\nschema = 'schema.json'\n\
                [model]\nstop = 'END'\n[request]\napi = 'openai'";
    folder.write("task/task.toml", task);
    folder.write("home/config.toml", "[model]\ntemperature = 0.5");
    for mode in ["prompt", "json", "strict", "tool"] {
        let server = Server::replying(&[VALID]);
        let command = format!("run task --input b --mode {mode}");
        folder.against(&server, &command).exits(0);
        let body = &server.requests()[0].body;
        let prompt = json!({"role": "user", "content": "a\r\n\u{1b}b\r\n"});
        assert_eq!(body["messages"], json!([prompt]), "{mode}");
        assert_eq!(body["stop"], json!(["END"]));
        assert_eq!(body.get("temperature"), None);
    }
    folder.write("task/task.toml", task.replace("{{ input }}", ""));
    let ran = folder.against(&Server::replying(&[VALID]), "run task --input b");
    ran.exits(0).says("the input is not sent");
}

#[test]
fn a_replay_needs_no_bytes_and_keeps_the_settings() {
    let folder = Folder::new();
    folder.write("scan.pdf", pdf("a"));
    let command = "run task --attach scan.pdf --seed 7 --top-p 0.5 --json";
    let ran = folder.against(&Server::replying(&[INVALID, VALID]), command);
    folder.write("run.json", ran.exits(0).out);
    std::fs::remove_file(folder.path("scan.pdf")).unwrap();
    let ran = folder.reask("run task --model replay:run.json --json");
    let record = ran.exits(0).json();
    assert_eq!(names(&record), ["scan.pdf"]);
    assert_eq!(record["task"]["settings"]["seed"], 7);
    assert_eq!(record["task"]["settings"]["top_p"], json!(0.5));
}

#[test]
fn cases_attach_files_in_every_format() {
    let folder = Folder::new();
    folder.write("data/scans/請求 1.pdf", pdf("one"));
    folder.write("data/scans/2.txt", pdf("two"));
    let both = ["請求 1.pdf", "2.txt"];
    let mut keys = Vec::new();
    for (name, text) in [
        (
            "c.jsonl",
            r#"{"attach": ["scans/請求 1.pdf", "./scans/2.txt"]}"#,
        ),
        ("c.csv", "input,Attach\n,scans/請求 1.pdf; scans\\2.txt\n"),
        (
            "c.tsv",
            "id\tattach\na\t\"scans/請求 1.pdf\r\nscans/2.txt\"\n",
        ),
        (
            "d.tsv",
            "id\tattach\nb\t[\"scans/請求 1.pdf\", \"scans/2.txt\"]\n",
        ),
    ] {
        folder.write(&format!("data/{name}"), text);
        let server = Server::replying(&[VALID]);
        let command = format!("eval task --cases data/{name} --out out.jsonl");
        folder.against(&server, &command).exits(0);
        let record = records(&folder).pop().unwrap();
        assert_eq!(names(&record), both, "{name}");
        assert!(server.requests()[0].body.to_string().contains("JVBERi0"));
        keys.push(record["key"].clone());
        std::fs::remove_file(folder.path("out.jsonl")).unwrap();
    }
    assert!(keys.iter().all(|key| *key == keys[0]));

    let server = Server::replying(&[VALID]);
    let command = "eval task --cases data/scans --jobs 1 --out out.jsonl";
    folder.against(&server, command).exits(0);
    assert_eq!(names(&records(&folder)[0]), ["2.txt"]);
    let command = format!(
        "eval task --cases - --model openai:m --base-url {}",
        server.url
    );
    let piped = r#"{"attach": "data/scans/2.txt"}"#;
    folder.piping(&command, piped).exits(0);
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_changed_attachment_is_run_again_and_the_flag_goes_with_every_case() {
    let folder = Folder::new();
    folder.write("c.csv", "input,attach\na,a.pdf\nb,\n");
    folder.write("form.pdf", pdf("form"));
    let server = Server::replying(&[VALID]);
    let command = "eval task --cases c.csv --attach form.pdf --jobs 1 --out out.jsonl";
    for (words, calls) in [("old", 2), ("old", 2), ("new", 3)] {
        folder.write("a.pdf", pdf(words));
        folder.against(&server, command).exits(0);
        assert_eq!(server.requests().len(), calls);
    }
    for record in records(&folder) {
        assert_eq!(names(&record).last(), Some(&"form.pdf"));
    }
}

#[test]
fn a_bad_attachment_fails_its_own_case_by_line() {
    let folder = Folder::with_settings("cases = 'c.jsonl'");
    folder.write("outside.pdf", pdf("private"));
    folder.write("task/good.pdf", pdf("good"));
    folder.write("task/empty.png", "");
    folder.write("task/notes.pdf", "plain text");
    folder.write("task/scans/a.pdf", pdf("a"));
    let huge = std::fs::File::create(folder.path("task/huge.pdf")).unwrap();
    huge.set_len(1 << 30).unwrap();
    let outside = folder.path("outside.pdf");
    let mut bad = vec![
        ("../outside.pdf", "outside the folder"),
        (outside.to_str().unwrap(), "outside the folder"),
        ("missing.pdf", "check the path"),
        ("empty.png", "is empty"),
        ("notes.pdf", "not an image or a PDF"),
        ("scans", "is a folder"),
        ("huge.pdf", "limit of 100 MB"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path("task/link.pdf")).unwrap();
        bad.push(("link.pdf", "outside the folder"));
    }
    let mut lines = String::new();
    for (path, _) in bad.iter().chain(&[("good.pdf", "")]) {
        lines += &format!("{}\n", json!({"id": path, "attach": path}));
    }
    folder.write("task/c.jsonl", lines);
    let server = Server::replying(&[VALID]);
    let ran = folder.against(&server, "eval task").exits(2);
    for ((_, words), number) in bad.iter().zip(1..) {
        let place = format!("c.jsonl, line {number}:");
        let says = |line: &str| line.contains(&place) && line.contains(words);
        assert!(ran.err.lines().any(says), "{words}: {}", ran.err);
    }
    assert_eq!(server.requests().len(), 1);
    folder.against(&server, "run task --case good.pdf").exits(0);
    let ran = folder.against(&server, "run task --attach task/notes.pdf");
    ran.exits(2).says("not an image or a PDF");
}

#[test]
fn a_column_that_the_task_reads_stays_its_var() {
    let folder = Folder::new();
    let task = "prompt = '{{ attach }} {{ reply }} {{ reply_was }}'\nschema = 'schema.json'";
    folder.write("task/task.toml", task);
    folder.write("c.csv", "input,attach,reply,reply_was\nx,no,Thanks,late\n");
    let server = Server::replying(&[VALID]);
    folder.against(&server, "eval task --cases c.csv").exits(0);
    let prompt = server.requests()[0].body["messages"][0]["content"].to_string();
    assert!(prompt.starts_with("\"no Thanks late"), "{prompt}");
}

#[test]
fn a_logged_reply_is_judged_once() {
    let folder = Folder::new();
    let cases = [
        json!({"input": "a", "reply": VALID}),
        json!({"input": "a", "reply": INVALID}),
        json!({"input": "a", "reply": VALID, "reply_was": "truncated"}),
        json!({"input": "a", "reply_was": "refused"}),
        json!({"input": "a", "reply": VALID, "reply_was": "unfinished"}),
    ];
    folder.write("c.json", json!(cases).to_string());
    let table = "input\treply\treply_was\na\t{\"n\": 1}\t\na\t{\"n\": []}\t\n\
                 a\t{\"n\": 1}\tTruncated\na\t\trefused\na\t{\"n\": 1}\tlost\n";
    folder.write("c.tsv", table);
    for file in ["c.json", "c.tsv"] {
        let command = format!("eval task --cases {file} --model logged --jobs 1 --out out.jsonl");
        folder.reask(&command).exits(0);
        let records = records(&folder);
        let outcomes: Vec<&Value> = records.iter().map(|record| &record["outcome"]).collect();
        assert_eq!(
            outcomes,
            ["valid", "invalid", "truncated", "refused", "invalid"]
        );
        assert!(
            records
                .iter()
                .all(|record| record["attempts"].as_array().unwrap().len() == 1)
        );
        assert_ne!(records[0]["key"], records[1]["key"]);
        assert_ne!(records[0]["key"], records[2]["key"]);
        std::fs::remove_file(folder.path("out.jsonl")).unwrap();
    }
}
