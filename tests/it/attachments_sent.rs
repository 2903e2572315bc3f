//! Images, PDFs, fixed turns and sampling settings, as each API gets them or is said not to.

use crate::server::{Response, Server};
use crate::wire_formats::{Ending, PROVIDERS, body};
use crate::{Folder, Ran};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const GOOD: &str = r#"{"n":1}"#;
const BAD: &str = r#"{"n":"one"}"#;
const MB: usize = 1 << 20;
const PDF: &[u8] =
    b"%PDF-1.4\n1 0 obj << /Type /Catalog >> endobj\ntrailer << /Root 1 0 R >>\n%%EOF\n";

/// The start of a PNG, and then bytes that use all of base64's alphabet.
fn png(width: u32, size: usize) -> Vec<u8> {
    let start = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".as_slice();
    let mut bytes = [start, &width.to_be_bytes(), &1_u32.to_be_bytes()].concat();
    bytes.extend((0..=255).cycle().take(size - bytes.len()));
    bytes
}

fn turns(turns: &[(&str, &str)]) -> String {
    let table = |(role, text): &(&str, &str)| {
        format!("[[messages]]\nrole = \"{role}\"\ncontent = \"{text}\"\n")
    };
    turns.iter().map(table).collect()
}

fn folder_with(settings: &str) -> Folder {
    let folder = Folder::with_settings(settings);
    folder.write("scan.png", png(8, 900));
    folder.write("請求書.pdf", PDF);
    folder
}

fn run(folder: &Folder, provider: &str, server: &Server, flags: &str) -> (Ran, Vec<Value>) {
    let url = &server.url;
    let ran = folder.reask(&format!(
        "run task --input x --json --model {provider}:m --base-url {url} {flags}"
    ));
    let requests = server.requests().into_iter();
    (ran, requests.map(|request| request.body).collect())
}

/// A run that needs one repair, and its requests.
fn play(folder: &Folder, provider: &'static str, flags: &str) -> (Ran, Vec<Value>) {
    let server = Server::new(move |request, number| {
        let text = if number == 0 { BAD } else { GOOD };
        let reply = body(provider, text, Ending::Complete, request.streams());
        Response::new(200, reply)
    });
    run(folder, provider, &server, flags)
}

#[track_caller]
fn refuses(folder: &Folder, provider: &'static str, flags: &str, words: &str) {
    let (ran, sent) = play(folder, provider, flags);
    ran.exits(2).says(words);
    assert!(sent.is_empty());
}

fn files_for(provider: &str) -> &'static str {
    match provider {
        "ollama" => "--attach scan.png",
        _ => "--attach scan.png --attach 請求書.pdf",
    }
}

fn settings_for(provider: &str) -> &'static str {
    match provider {
        "anthropic" => "--stop END",
        "openai-responses" => "--top-p 0.9",
        _ => "--top-p 0.9 --seed 7 --stop END",
    }
}

fn turns_for(provider: &str) -> String {
    let mut fixed = vec![
        ("system", "S2"),
        ("assistant", "A1"),
        ("user", "U1"),
        ("user", "U2"),
    ];
    if provider != "gemini" {
        fixed.push(("system", "S3"));
    }
    turns(&fixed)
}

/// Requests with all that a provider takes, for the check against its SDK.
pub fn fullest_requests(provider: &'static str) -> Vec<Value> {
    let folder = folder_with(&turns_for(provider));
    let flags = format!("{} {}", files_for(provider), settings_for(provider));
    let mut requests = Vec::new();
    for level in ["none", "low", "medium", "high"] {
        let flags = format!("{flags} --mode strict --reasoning {level}");
        let (ran, mut sent) = play(&folder, provider, &flags);
        ran.exits(0);
        requests.push(sent.remove(1));
    }
    requests
}

#[track_caller]
fn assert_no_bytes(folder: &Folder, ran: &Ran) {
    let mut everything = format!("{}{}", ran.out, ran.err);
    let mut folders = vec![folder.path("home")];
    while let Some(place) = folders.pop() {
        for entry in std::fs::read_dir(place).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
            } else {
                everything += &String::from_utf8_lossy(&std::fs::read(path).unwrap());
            }
        }
    }
    assert!(everything.contains("SQLite format"));
    for bytes in [&png(8, 900), PDF] {
        let encoded = BASE64_STANDARD.encode(bytes);
        assert!(!everything.contains(&encoded[..40]));
        assert!(!everything.contains(&encoded[60..100]));
    }
}

#[test]
fn every_call_carries_the_bytes_and_nothing_stored_does() {
    let image = BASE64_STANDARD.encode(png(8, 900));
    let pdf = BASE64_STANDARD.encode(PDF);
    let image_url = format!("data:image/png;base64,{image}");
    let pdf_url = format!("data:application/pdf;base64,{pdf}");
    let source = |kind, data| json!({"type": "base64", "media_type": kind, "data": data});
    let table = [
        (
            "/messages/1/content",
            json!([
                {"type": "image_url", "image_url": {"url": image_url}},
                {"type": "file", "file": {"filename": "請求書.pdf", "file_data": pdf_url}},
            ]),
        ),
        (
            "/input/0/content",
            json!([
                {"type": "input_image", "image_url": image_url, "detail": "auto"},
                {"type": "input_file", "filename": "請求書.pdf", "file_data": pdf_url},
            ]),
        ),
        (
            "/messages/0/content",
            json!([
                {"type": "image", "source": source("image/png", &image)},
                {"type": "document", "source": source("application/pdf", &pdf)},
            ]),
        ),
        (
            "/contents/0/parts",
            json!([
                {"inlineData": {"mimeType": "image/png", "data": image}},
                {"inlineData": {"mimeType": "application/pdf", "data": pdf}},
            ]),
        ),
        ("/messages/1/images", json!([image])),
    ];
    let hash = Sha256::digest(png(8, 900));
    let note = format!("[bytes not stored: scan.png, 900 bytes, sha256 {hash:x}]");
    for (provider, (place, files)) in PROVIDERS.into_iter().zip(table) {
        let folder = folder_with("");
        let (ran, sent) = play(&folder, provider, files_for(provider));
        let ran = ran.exits(0);
        assert_eq!(sent.len(), 2);
        for request in sent {
            let mut parts = request.pointer(place).unwrap().as_array().unwrap().clone();
            if provider != "ollama" {
                let last = parts.pop().unwrap();
                assert!(last["text"].as_str().unwrap().starts_with("Count."));
            }
            assert_eq!(Value::from(parts), files, "{provider}");
        }
        let shown = ran.json()["attempts"][1]["request"].to_string();
        assert!(shown.contains(&note), "{shown}");
        assert_no_bytes(&folder, &ran);
    }
}

#[test]
fn a_retry_has_the_bytes_and_an_error_that_echoes_them_does_not() {
    let server = Server::new(|request, number| {
        let (status, words) = match number {
            0 => (400, "unknown field stream_options".into()),
            1 => (503, format!("busy: {}", request.body["messages"][1])),
            _ => (422, format!("bad: {}", request.body["messages"][1])),
        };
        let error = json!({"error": {"message": words, "input": request.body}});
        Response::new(status, error)
    });
    let folder = folder_with("");
    let (ran, sent) = run(&folder, "openai", &server, files_for("openai"));
    let ran = ran.exits(3).says("HTTP 422").says("[bytes not stored");
    assert_eq!(sent.len(), 3);
    assert!(sent[2]["stream_options"].is_null());
    assert_eq!(sent[2]["messages"], sent[0]["messages"]);
    assert_no_bytes(&folder, &ran);
}

#[test]
fn an_attachment_past_a_limit_is_refused_before_any_call() {
    let folder = folder_with("");
    folder.write("moving.gif", b"GIF89a\x01\0\x01\0\0\0\0;");
    folder.write("wide.png", png(8001, 99));
    folder.write("page.png", png(2001, 99));
    folder.write("heavy.png", png(8, 8 * MB));
    folder.write("long.pdf", [PDF, &vec![b' '; 6 * MB]].concat());
    let many = |name: &str, times: usize| format!("--attach {name} ").repeat(times);
    for (provider, name, times, words) in [
        ("ollama", "請求書.pdf", 1, "請求書.pdf is a PDF"),
        ("gemini", "moving.gif", 1, "moving.gif is image/gif"),
        ("anthropic", "wide.png", 1, "at most 8000 pixels a side"),
        ("anthropic", "page.png", 21, "at most 2000 pixels a side"),
        ("anthropic", "scan.png", 601, "at most 600"),
        ("anthropic", "heavy.png", 1, "an image of at most 10 MB"),
        ("anthropic", "long.pdf", 4, "at most 32 MB in a request"),
    ] {
        refuses(&folder, provider, &many(name, times), words);
    }
    play(&folder, "anthropic", &many("page.png", 20)).0.exits(0);
}

#[test]
fn settings_go_out_in_each_spelling() {
    let table = [
        json!({"/top_p": 0.9, "/seed": 7, "/stop": ["END"], "/reasoning_effort": "low"}),
        json!({"/top_p": 0.9, "/reasoning": {"effort": "low"}}),
        json!({
            "/stop_sequences": ["END"],
            "/output_config/effort": "low",
            "/output_config/format/type": "json_schema",
        }),
        json!({
            "/generationConfig/topP": 0.9,
            "/generationConfig/seed": 7,
            "/generationConfig/stopSequences": ["END"],
            "/generationConfig/thinkingConfig": {"thinkingLevel": "LOW"},
        }),
        json!({"/options": {"top_p": 0.9, "seed": 7, "stop": ["END"]}, "/think": "low"}),
    ];
    let off = [
        ("/reasoning_effort", json!("none")),
        ("/reasoning/effort", json!("none")),
        ("/thinking/type", json!("disabled")),
        ("/generationConfig/thinkingConfig/thinkingBudget", json!(0)),
        ("/think", json!(false)),
    ];
    let folder = Folder::new();
    for ((provider, fields), (place, off)) in PROVIDERS.into_iter().zip(table).zip(off) {
        let flags = format!("{} --mode strict --reasoning low", settings_for(provider));
        let (_, sent) = play(&folder, provider, &flags);
        for (place, value) in fields.as_object().unwrap() {
            assert_eq!(sent[1].pointer(place), Some(value), "{provider} {place}");
        }
        let (_, sent) = play(&folder, provider, "--reasoning none");
        assert_eq!(sent[0].pointer(place), Some(&off), "{provider}");
    }
}

#[test]
fn a_setting_that_cannot_be_sent_is_refused_before_any_call() {
    let five = "--stop a --stop b --stop c --stop d --stop e";
    let folder = Folder::new();
    for (provider, flags, words) in [
        ("openai", five, "at most 4 stop sequences"),
        ("openai-responses", "--seed 1", "takes no seed"),
        ("openai-responses", "--stop a", "takes no stop"),
        ("anthropic", "--top-p 1", "takes no top_p"),
        ("anthropic", "--seed 1", "takes no seed"),
        ("anthropic", "--reasoning minimal", "low, medium or high"),
        ("gemini", &format!("{five} --stop f"), "at most 5"),
        ("gemini", "--seed 2147483648", "to 2147483647"),
        ("ollama", "--reasoning minimal", "low, medium or high"),
    ] {
        refuses(&folder, provider, flags, words);
    }
    let late = Folder::with_settings(&turns_for("openai"));
    refuses(&late, "gemini", "", "system text only before the other");
}

#[test]
fn fixed_turns_keep_their_order_and_roles() {
    let turn = |role, text| json!({"role": role, "content": text});
    let later = [
        turn("assistant", "A1"),
        turn("user", "U1"),
        turn("user", "U2"),
        turn("system", "S3"),
    ];
    let system = [turn("system", "Be brief."), turn("system", "S2")];
    for provider in PROVIDERS {
        let folder = Folder::with_settings(&turns_for(provider));
        let sent = play(&folder, provider, "").1.remove(0);
        let (key, expected) = match provider {
            "openai-responses" => {
                assert_eq!(sent["instructions"], "Be brief.");
                ("input", [&system[1..], &later].concat())
            }
            "anthropic" => {
                let blocks = ["Be brief.", "S2"].map(|text| json!({"type": "text", "text": text}));
                assert_eq!(sent["system"], json!(blocks));
                ("messages", later.to_vec())
            }
            "gemini" => {
                let parts = json!([{"text": "Be brief."}, {"text": "S2"}]);
                assert_eq!(sent["systemInstruction"]["parts"], parts);
                let turn = |(role, text)| json!({"role": role, "parts": [{"text": text}]});
                let turns = [("model", "A1"), ("user", "U1"), ("user", "U2")];
                ("contents", turns.map(turn).to_vec())
            }
            _ => ("messages", [&system[..], &later].concat()),
        };
        let (prompt, fixed) = sent[key].as_array().unwrap().split_last().unwrap();
        assert_eq!(fixed, expected, "{provider}");
        assert_eq!(prompt["role"], "user");
    }
}

#[test]
fn a_reply_that_ends_on_a_stop_sequence_is_complete() {
    let reply = body("anthropic", GOOD, Ending::Complete, true);
    let reply = reply.replace("end_turn", "stop_sequence");
    let server = Server::scripted(vec![Response::new(200, reply)]);
    let (ran, _) = run(&Folder::new(), "anthropic", &server, "--stop END");
    assert_eq!(ran.exits(0).json()["attempts"][0]["finish"], "complete");
}

#[test]
fn an_apps_own_tool_is_offered_read_and_answered_by_its_name() {
    for provider in PROVIDERS {
        let request = format!("[request]\napi = \"{provider}\"\nname = \"Row\"\nmode = \"tool\"");
        let server = Server::new(move |request, number| {
            let text = if number == 0 { BAD } else { GOOD };
            let reply = body(provider, text, Ending::ToolCall, request.streams());
            Response::new(200, reply.replace("\"answer\"", "\"Row\""))
        });
        let flags = "--mode tool --temperature 0.5";
        let (ran, sent) = run(&Folder::with_settings(&request), provider, &server, flags);
        let record = ran.exits(0).json();
        assert_eq!(record["attempts"][0]["issues"][0]["path"], "/n");
        assert!(sent[1]["tools"].to_string().contains("\"Row\""));
        let repair = sent[1].to_string();
        assert!(repair.contains("\"temperature\":0.5"), "{repair}");
        for default in ["\"answer\"", "description", "store", "shift", "4096"] {
            assert!(!repair.contains(default), "{repair}");
        }
    }
}

#[test]
fn an_apps_request_is_never_weakened_and_is_left_out_only_with_a_note() {
    let folder = Folder::with_settings("[request]\napi = \"anthropic\"\nmode = \"tool\"");
    let error = json!({"error": {"message": "tool_choice: type tool is not supported"}});
    let server = Server::scripted(vec![Response::new(400, error)]);
    let (ran, sent) = run(&folder, "anthropic", &server, "--mode tool");
    ran.exits(3).says("tool_choice");
    assert_eq!(sent.len(), 1);

    let (ran, sent) = play(&folder, "ollama", "");
    ran.exits(0).says("[request] is for the `anthropic` API");
    assert_eq!(sent[0]["truncate"], false);
}
