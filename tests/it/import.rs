//! `reask import`: each format is imported and run, and what a server gets is held against the log.

use crate::server::{Response, Server};
use crate::wire_formats::{self, Ending};
use crate::{Folder, SCHEMA};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

const KEY: &str = "sk-never-copy-this-0123456789";
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const GOOD: &str = r#"{"n": 1}"#;

fn schema() -> Value {
    SCHEMA.parse().unwrap()
}

fn chat(user: impl Into<Value>) -> Value {
    json!({
        "model": "m",
        "messages": [
            {"role": "system", "content": "Keep {{ braces }} and {% tags %}.\n"},
            {"role": "user", "content": user.into()},
        ],
        "temperature": 0.2,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "Count", "strict": true, "schema": schema()},
        },
    })
}

fn chats() -> Vec<Value> {
    let inputs = [
        "It's \"two\" cats!",
        "犬が三匹 {{ input }} \u{fffd}",
        "$HOME `id` \\",
    ];
    inputs
        .map(|input| chat(format!("Count these:\n\n{input}")))
        .into()
}

fn response(text: &str, ending: Ending) -> Value {
    wire_formats::body("openai", text, ending, false)
        .parse()
        .unwrap()
}

fn lines(values: impl IntoIterator<Item = Value>) -> String {
    values
        .into_iter()
        .map(|value| format!("{value}\n"))
        .collect()
}

fn with_log(log: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.write("log", log);
    folder
}

fn cases(folder: &Folder, task: &str) -> Vec<Value> {
    let text = folder.read(&format!("{task}/cases.jsonl"));
    text.lines().map(|line| line.parse().unwrap()).collect()
}

fn server_of(provider: &'static str) -> Server {
    Server::new(move |request, _| {
        let has_tool = request.body.get("tools").is_some();
        let ending = if has_tool {
            Ending::ToolCall
        } else {
            Ending::Complete
        };
        Response::new(
            200,
            wire_formats::body(provider, GOOD, ending, request.streams()),
        )
    })
}

/// The first body of each case. `task` may have flags after it.
fn sent(folder: &Folder, provider: &'static str, task: &str) -> Vec<Value> {
    let server = server_of(provider);
    let url = &server.url;
    let ran = folder.reask(&format!(
        "eval {task} --base-url {url} --jobs 1 --max-attempts 1"
    ));
    assert!(ran.code < 2, "{ran:?}");
    server
        .requests()
        .into_iter()
        .map(|request| unstreamed(request.body))
        .collect()
}

fn unstreamed(mut body: Value) -> Value {
    body.as_object_mut()
        .unwrap()
        .retain(|key, _| !key.starts_with("stream"));
    body
}

/// Imports `log` as `out`, which must send `bodies` and hold no key.
#[track_caller]
fn round_trip(log: impl AsRef<[u8]>, bodies: &[Value]) -> Folder {
    let folder = with_log(log);
    let ran = folder
        .reask("import log out")
        .exits(0)
        .says("Every case sends");
    let written = folder.read("out/task.toml") + &folder.read("out/cases.jsonl");
    assert!(!written.contains(KEY) && !written.contains("example") && !ran.err.contains(KEY));
    assert_eq!(sent(&folder, "openai", "out"), bodies);
    folder
}

#[test]
fn bodies_are_sent_again_however_they_were_saved() {
    let bodies = chats();
    let log = lines(bodies.clone());
    let folder = round_trip(&log, &bodies);
    assert_eq!(
        cases(&folder, "out")[0],
        json!({"id": "1", "input": "It's \"two\" cats!"})
    );
    assert_eq!(
        folder.read("out/schema.json").parse::<Value>().unwrap(),
        schema()
    );

    round_trip(format!("{:#}", bodies[0]), &bodies[..1]);
    round_trip(json!(bodies).to_string(), &bodies);
    let windows = format!("\u{feff}{:#}", json!(bodies)).replace('\n', "\r\n");
    round_trip(&windows, &bodies);
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    round_trip(utf16, &bodies);
    folder.piping("import - piped", &log).exits(0);
    assert_eq!(cases(&folder, "piped"), cases(&folder, "out"));
}

#[test]
fn every_api_is_sent_again_and_its_reply_is_read() {
    let user = |text: &str| json!([{"role": "user", "content": text}]);
    for provider in wire_formats::PROVIDERS {
        let request = |text: &str| match provider {
            "openai" => json!({"url": "/v1/chat/completions", "body": chat(text)}),
            "openai-responses" => json!({"model": "m", "instructions": "Count.", "input": text}),
            "anthropic" => json!({"url": "/v1/messages", "body": {
                "model": "m", "max_tokens": 50, "system": "Count.", "messages": user(text),
                "tools": [{"name": "answer", "input_schema": schema()}],
                "tool_choice": {"type": "tool", "name": "answer"},
            }}),
            "gemini" => {
                json!({"url": format!("/v1beta/models/m:generateContent?key={KEY}"), "body": {
                    "contents": [{"role": "user", "parts": [{"text": text}, {"text": "Count them."}]}],
                }})
            }
            _ => {
                json!({"url": "/api/chat", "body": {"model": "m", "messages": user(text), "format": schema()}})
            }
        };
        let ending = if provider == "anthropic" {
            Ending::ToolCall
        } else {
            Ending::Complete
        };
        let requests = [request("a cat"), request("two\ndogs")];
        let folder = with_log(lines(requests.iter().zip([false, true]).map(|(request, streams)| {
            json!({"request": request, "response": wire_formats::body(provider, GOOD, ending, streams)})
        })));
        folder
            .reask("import log out")
            .exits(0)
            .says("Wrote out: 2 cases, 2 with a logged reply");
        let bodies = requests.map(|request| request.get("body").unwrap_or(&request).clone());
        assert_eq!(sent(&folder, provider, "out"), bodies);
        let run = folder.reask("run out --case 2 --model logged").exits(0);
        assert_eq!(run.json(), json!({"n": 1}), "{provider}");
    }
}

#[test]
fn a_curl_command_is_read_and_never_run() {
    for body in chats() {
        let quoted = format!("'{}'", body.to_string().replace('\'', r"'\''"));
        let escaped = body.to_string().replace('\\', r"\\").replace('\'', r"\'");
        let escaped = escaped.replace('!', r"\u0021");
        let url = format!("https://me:{KEY}@llm.example/v1/chat/completions?key={KEY}");
        for command in [
            format!(
                "$ curl '{url}' \\\r\n  -H \"Authorization: Bearer {KEY}\" \\ \r\n  -d {quoted}\r\n"
            ),
            format!("# it's copied\ncurl -u me:{KEY} --data-raw $'{escaped}' --url '{url}' | jq ."),
            format!("curl '{url}' -H \"x: $(touch ran)\" --json @- <<'EOF'\n{body:#}\nEOF\n"),
        ] {
            let folder = round_trip(command, std::slice::from_ref(&body));
            assert!(!folder.path("ran").exists());
        }
    }
    let folder = Folder::new();
    folder.write(
        "in/call.sh",
        "curl llm.example:8000/v1/chat/completions --data-binary @body.json",
    );
    folder
        .reask("import in/call.sh out")
        .exits(2)
        .says("no such file");
    folder.write("in/body.json", chat("a").to_string());
    folder
        .reask("import in/call.sh out")
        .exits(0)
        .says("--base-url http://llm.example:8000/v1");
    assert_eq!(sent(&folder, "openai", "out"), [chat("a")]);
}

#[test]
fn logged_replies_are_judged_with_no_call() {
    let bodies = ["a", "b", "c", "d", "e", "f"].map(chat);
    let wrapped = json!({"headers": {"authorization": KEY}, "body": bodies[2].to_string()});
    let error = json!({"error": {"message": format!("bad key {KEY}")}});
    let log = lines([
        json!({"request": bodies[0], "response": error}),
        json!({"request": bodies[1].to_string(), "response": response(r#"{"n": "x"}"#, Ending::Complete).to_string()}),
        json!({"request": wrapped, "response": {"status": 200, "body": response(GOOD, Ending::Truncated)}}),
        json!({"request": bodies[3], "response": response("No.", Ending::Refused)}),
        json!({"request": bodies[4], "response": wire_formats::body("openai", GOOD, Ending::Cut, true)}),
        json!({"request": bodies[5], "response": response(GOOD, Ending::Complete)}),
    ]);
    let folder = round_trip(log, &bodies);
    folder.reask("eval out --model logged --jobs 1 --out runs.jsonl");
    let runs = folder.read("runs.jsonl");
    let outcomes: Vec<Value> = runs
        .lines()
        .map(|run| run.parse::<Value>().unwrap()["outcome"].take())
        .collect();
    assert_eq!(
        outcomes,
        [
            "provider_error",
            "invalid",
            "truncated",
            "refused",
            "invalid",
            "valid"
        ]
    );
    folder
        .reask("run out --case 1 --model logged")
        .exits(3)
        .says("no logged `reply`");
    folder
        .reask("run out --case 2 --model logged")
        .exits(1)
        .says("must be an integer");
}

#[test]
fn a_batch_is_joined_with_its_output() {
    let bodies = chats();
    let line = |(body, id)| json!({"custom_id": id, "method": "POST", "url": "/v1/chat/completions", "body": body});
    let folder = round_trip(lines(bodies.iter().zip(["x", "y", "z"]).map(line)), &bodies);
    let output = |id: &str, text: &str| {
        let response = json!({"status_code": 200, "body": response(text, Ending::Complete)});
        json!({"id": "r", "custom_id": id, "response": response, "error": null})
    };
    let failed = json!({"custom_id": "y", "response": null, "error": {"code": "batch_expired"}});
    folder.write(
        "output",
        lines([output("z", "3"), failed, output("x", "1"), output("w", "0")]),
    );
    let ran = folder.reask("import log joined --replies output").exits(0);
    ran.says("line 2: no `reply`")
        .says("line 4: skipped in output");
    let replies: Vec<Value> = cases(&folder, "joined")
        .iter()
        .map(|case| json!([case["id"], case["reply"]]))
        .collect();
    assert_eq!(json!(replies), json!([["x", "1"], ["y", null], ["z", "3"]]));
    folder
        .reask("import output alone")
        .exits(2)
        .says("lines 1-4")
        .says("--replies");
    assert!(!folder.path("alone").exists());
}

#[test]
fn a_fine_tuning_files_answers_are_expected() {
    let user = |text: &str| json!({"role": "user", "content": text});
    let said = |text: &str| json!({"role": "assistant", "content": text, "weight": 1});
    let called = json!({"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": "{\"n\": 2}"}}]});
    let folder = with_log(lines([
        json!({"messages": [user("a"), said(GOOD)]}),
        json!({"messages": [user("b"), called]}),
        json!({"input": {"messages": [user("c")]}, "preferred_output": [said("{\"n\": 3}")], "non_preferred_output": [said("{}")]}),
        json!({"messages": [user("d"), said("Four.")]}),
    ]));
    let ran = folder
        .reask("import log out")
        .exits(0)
        .says("line 4: no `expect`");
    ran.says("names no model").says("only syntax is checked");
    let expected: Vec<Value> = cases(&folder, "out")
        .iter()
        .map(|case| case["expect"]["n"].clone())
        .collect();
    assert_eq!(json!(expected), json!([1, 2, 3, null]));

    folder
        .reask("import log checked --schema task/schema.json")
        .exits(0);
    assert_eq!(folder.read("checked/schema.json").trim(), SCHEMA);
    let bodies = ["a", "b", "c", "d"].map(|text| json!({"model": "m", "messages": [user(text)]}));
    assert_eq!(sent(&folder, "openai", "checked --model openai:m"), bodies);
}

#[test]
fn an_archive_gives_its_model_calls() {
    let reply = BASE64_STANDARD.encode(response(GOOD, Ending::Complete).to_string());
    let entry = |method: &str, path: &str, body: &Value| {
        let headers = json!([{"name": "Authorization", "value": KEY}]);
        json!({
            "request": {"method": method, "url": format!("https://llm.example{path}"), "headers": headers, "postData": {"text": body.to_string()}},
            "response": {"status": 200, "content": {"text": reply, "encoding": "base64"}},
        })
    };
    let bodies = chats();
    let mut entries = vec![
        entry("OPTIONS", "/v1/chat/completions", &Value::Null),
        entry(
            "POST",
            "/v1/embeddings",
            &json!({"model": "e", "input": "a"}),
        ),
    ];
    entries.extend(
        bodies
            .iter()
            .map(|body| entry("POST", "/v1/chat/completions", body)),
    );
    let archive =
        json!({"log": {"version": "1.2", "pages": [{"id": 1.5}], "entries": entries}}).to_string();
    let folder = round_trip(&archive, &bodies);
    assert_eq!(cases(&folder, "out")[0]["reply"], GOOD);
    let ran = folder
        .piping("import - cut", &archive[..archive.len() - 20])
        .exits(0);
    ran.says("2 other calls")
        .says("entry 5: skipped")
        .says("2 cases");
}

#[test]
fn a_run_record_gives_its_first_call() {
    let folder = Folder::new();
    let server = Server::replying(&["{}", GOOD]);
    let record = folder
        .against(&server, "run task --input cats --json")
        .exits(0);
    folder
        .piping("import - out", &record.out)
        .exits(0)
        .says(&server.url);
    assert_eq!(
        sent(&folder, "openai", "out"),
        [unstreamed(server.requests().remove(0).body)]
    );
    folder
        .reask("run out --case 1 --model logged")
        .exits(1)
        .says("error[schema]");

    folder.write("a.png", BASE64_STANDARD.decode(PNG).unwrap());
    let record = folder.against(&server, "run task --input cats --attach a.png --json");
    folder
        .piping("import - seen", &record.out)
        .exits(0)
        .says("attachment's bytes")
        .says("1 of 1 case would not");
}

#[test]
fn attachments_become_files() {
    let bodies = [&b""[..], b"2"].map(|extra| {
        let bytes = [&BASE64_STANDARD.decode(PNG).unwrap(), extra].concat();
        let url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(bytes));
        chat(json!([{"type": "text", "text": "Count."}, {"type": "image_url", "image_url": {"url": url}}]))
    });
    let folder = round_trip(lines(bodies.clone()), &bodies);
    assert!(!folder.read("out/task.toml").contains(&PNG[..40]));
    folder
        .reask("run out --case 1 --model paste --mode prompt")
        .exits(2)
        .says("takes no attachments");
    folder
        .reask("run task --input a --model paste --seed 1")
        .exits(2)
        .says("cannot set seed");
}

#[test]
fn different_prompts_are_different_tasks_and_retries_are_none() {
    let people =
        ["Ann met Bo.", "Cy left."].map(|text| chat(format!("Extract the people:\n{text}")));
    let moods = ["Great!", "Awful."].map(|text| chat(format!("Classify the mood:\n{text}")));
    let mut retry = people[0].clone();
    let turns = [
        json!({"role": "assistant", "content": "{}"}),
        json!({"role": "user", "content": "Mend it."}),
    ];
    retry["messages"].as_array_mut().unwrap().extend(turns);
    let mut larger = people[0].clone();
    larger["model"] = json!("large");
    let first = json!({"request": people[0], "response": response("{ }", Ending::Complete)});
    let folder = with_log(lines(
        [&first, &moods[0], &retry, &people[1], &moods[1], &larger].map(Value::clone),
    ));
    folder
        .reask("import log out")
        .exits(0)
        .says("3 different prompts")
        .says("line 3: skipped: a retry");
    assert_eq!(sent(&folder, "openai", "out/extract-people"), people);
    assert_eq!(sent(&folder, "openai", "out/classify-mood"), moods);
    assert_eq!(sent(&folder, "openai", "out/count-large"), [larger]);
    folder
        .reask("import log all --keep-retries")
        .exits(0)
        .says("4 different prompts");
}

#[test]
fn what_varies_elsewhere_is_a_var_or_is_listed() {
    let body = |day: u8| {
        let mut body = chat(format!("{day} cats"));
        body["messages"][0]["content"] = json!(format!("Today is 2026-03-0{day}. Count."));
        body
    };
    let bodies = [1, 2, 3].map(body);
    let folder = round_trip(lines(bodies.clone()), &bodies);
    assert_eq!(
        cases(&folder, "out")[1]["vars"],
        json!({"date": "2026-03-02"})
    );

    let log = lines([1, 2, 3].map(|day| {
        let mut body = body(day);
        body["user"] = json!(format!("user-{day}"));
        body["api_key"] = json!(KEY);
        body
    }));
    let ran = folder.piping("import - lossy", &log).exits(0);
    let ran = ran
        .says("lines 1-3: not as logged: /user is left out")
        .says("/api_key");
    assert!(!ran.err.contains(KEY) && !folder.read("lossy/task.toml").contains(KEY));
    assert_eq!(sent(&folder, "openai", "lossy"), bodies);
}

#[test]
fn a_bad_line_is_named_and_the_rest_go_on() {
    let (a, b) = (chat("a"), chat("b"));
    let mut log =
        format!("oops {KEY}\n{{\"model\": \"m\",\n{a}\n\n{{\"level\": 3}}\n").into_bytes();
    log.extend(b"{\"input\": \"\xff\"}\n");
    log.extend(format!("{b}\n{{\"mod").bytes());
    let folder = round_trip(log, &[a, b]);
    let ran = folder
        .reask("import log again")
        .says("line 1: skipped: this is not JSON");
    let ran = ran
        .says("lines 2, 8: skipped: the JSON is cut off")
        .says("line 5: skipped");
    ran.says("line 6: skipped: the text is not UTF-8");
    for useless in ["", "[]", "hello"] {
        folder
            .piping("import - none", useless)
            .exits(2)
            .says("nothing was written");
    }
    assert!(!folder.path("none").exists());
}

#[test]
fn nothing_is_overwritten_or_left_half_written() {
    let folder = with_log(lines(chats()));
    folder
        .reask("import log task")
        .exits(2)
        .says("task.toml is already there");
    folder.write("out/schema.json", "mine");
    folder
        .reask("import log out")
        .exits(2)
        .says("schema.json is already there");
    assert_eq!(folder.read("out/schema.json"), "mine");
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 1);
}
