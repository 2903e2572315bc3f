//! What passes through the tap, and when.

use super::{CHAT, CHUNKED, OK, Tap, Upstream, chunk, records, response};
use crate::Folder;
use crate::wire_formats::{self, Ending, PROVIDERS};
use serde_json::json;
use std::io::Write;

const RECORDING: &str = "--schema task/schema.json --out runs.jsonl";

fn set_up(flags: &str) -> (Folder, Upstream, Tap) {
    let (folder, upstream) = (Folder::new(), Upstream::new());
    let tap = Tap::before(&upstream, &folder, flags);
    (folder, upstream, tap)
}

fn chat_reply(text: &str) -> String {
    wire_formats::body("openai", text, Ending::Complete, false)
}

/// The variable, the path and the body of a call.
fn call(provider: &str, streams: bool) -> (&'static str, &'static str, String) {
    let messages = json!([{"role": "user", "content": format!("数えて {provider} {streams}")}]);
    let chat = json!({"model": "m", "max_tokens": 9, "messages": messages, "stream": streams});
    let responses = json!({"model": "m", "input": messages, "stream": streams});
    let contents =
        json!({"contents": [{"role": "user", "parts": [{"text": streams.to_string()}]}]});
    let gemini = "GOOGLE_GEMINI_BASE_URL";
    let (variable, path, body) = match provider {
        "openai" => (CHAT, "/chat/completions", chat),
        "openai-responses" => (CHAT, "/responses", responses),
        "anthropic" => ("ANTHROPIC_BASE_URL", "/v1/messages?beta=true", chat),
        "gemini" if streams => (
            gemini,
            "/v1/models/m:streamGenerateContent?alt=sse",
            contents,
        ),
        "gemini" => (gemini, "/v1beta/models/m:generateContent", contents),
        _ => ("OLLAMA_HOST", "/api/chat", chat),
    };
    (variable, path, format!("{body:#}\n"))
}

#[test]
fn each_apis_calls_pass_unchanged_and_are_recorded() {
    let (folder, upstream, tap) = set_up(RECORDING);
    for provider in PROVIDERS {
        for streams in [false, true] {
            let (variable, path, body) = call(provider, streams);
            let reply = wire_formats::body(provider, r#"{"n": 3}"#, Ending::Complete, streams);
            let mut app = tap.post(variable, path, &body);
            let request = upstream.answer(200, &reply);
            assert_eq!(request.head[0], format!("POST {path} HTTP/1.1"));
            assert_eq!(request.text(), body);
            assert_eq!(app.message().text(), reply);
        }
    }
    tap.close()
        .says("10 calls")
        .says("run ")
        .says("reask runs.jsonl");
    let runs = records(&folder);
    assert_eq!(runs.len(), 10);
    for run in runs {
        assert_eq!(run["value"], json!({"n": 3}), "{run}");
    }
}

#[test]
fn headers_and_statuses_pass_and_no_key_is_added_or_kept() {
    let folder = Folder::new().with_variable("OPENAI_API_KEY", "sk-of-reask-0123456789");
    let upstream = Upstream::new();
    let tap = Tap::before(&upstream, &folder, RECORDING);
    let (_, path, body) = call("openai", false);
    let path = format!("{path}?key=in-query-0123456789&a=%20+b");
    let length = format!("content-length: {}", body.len());
    let own = [
        "accept: text/x",
        "x-api-key: in-header-0123456789",
        "x-twice: 1",
        "x-twice: 2",
        &length,
    ];
    let mut app = tap.connect().sending(format!(
        "{}{}\r\nconnection: x-hop\r\nx-hop: 1\r\nproxy-authorization: p\r\n\r\n{body}",
        tap.head("POST", CHAT, &path),
        own.join("\r\n")
    ));
    let mut server = upstream.accept();
    let mut head = server.message().head;
    assert_eq!(head.remove(0), format!("POST {path} HTTP/1.1"));
    head.retain(|line| *line != format!("host: {}", upstream.host()));
    assert_eq!(head, own);

    let head = [
        "HTTP/1.1 429 Slow Down",
        "retry-after: 7",
        "set-cookie: a=1",
        "set-cookie: b=2",
        "content-length: 2",
    ];
    server.send(head.join("\r\n") + "\r\nkeep-alive: timeout=5\r\n\r\nno");
    let answer = app.message();
    assert_eq!(answer.head, head);
    assert_eq!(answer.text(), "no");
    let kept = tap.close().err + &folder.read("runs.jsonl") + &folder.read("home/history.sqlite");
    assert!(kept.contains("429") && !kept.contains("-0123456789"));
}

#[test]
fn a_compressed_reply_passes_compressed_and_is_still_checked() {
    let (folder, upstream, tap) = set_up(RECORDING);
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer
        .write_all(chat_reply(r#"{"n": 3}"#).as_bytes())
        .unwrap();
    let packed = packer.finish().unwrap();
    let mut app = tap.chat("Count.");
    let mut server = upstream.accept();
    server.message();
    server.send("HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\n");
    server.send(format!("content-length: {}\r\n\r\n", packed.len()));
    server.send(&packed);
    assert_eq!(app.message().body, packed);
    tap.close();
    assert_eq!(records(&folder)[0]["value"], json!({"n": 3}));
}

#[test]
fn each_piece_reaches_the_app_before_the_next_is_sent() {
    let (_folder, upstream, tap) = set_up("");
    let mut app = tap.chat("Count.");
    let mut server = upstream.accept();
    server.message();
    server.send(CHUNKED);
    assert_eq!(app.head()[0], "HTTP/1.1 200 OK");
    for piece in ["d", "ata: 一\n\n", "data: [DONE]\n\n", ""] {
        server.send(chunk(piece));
        assert_eq!(app.chunk(), piece);
    }
}

#[test]
fn other_calls_pass_unrecorded_and_an_upload_is_not_held_back() {
    let (folder, upstream, tap) = set_up(RECORDING);
    let calls = [
        ("GET", "/chat/completions?limit=1"),
        ("DELETE", "/files/a%2Fb"),
        ("GET", "/"),
    ];
    for (method, path) in calls {
        let mut app = tap.connect().sending(tap.head(method, CHAT, path) + "\r\n");
        let head = upstream.answer(200, "ok").head;
        assert_eq!(head[0], format!("{method} {path} HTTP/1.1"));
        assert!(!head.concat().contains("transfer-encoding"), "{head:?}");
        assert_eq!(app.message().text(), "ok");
    }

    let head = tap.head("POST", CHAT, "/files") + "content-length: 10\r\n\r\n";
    let mut app = tap.connect().sending(head);
    app.send("first");
    let mut server = upstream.accept();
    assert!(server.head().contains(&"content-length: 10".into()));
    assert_eq!(server.bytes(5), b"first");
    app.send(" half");
    assert_eq!(server.bytes(5), b" half");
    server.send(OK);
    assert_eq!(app.message().text(), "ok");

    let mut app = tap
        .connect()
        .sending(tap.head("HEAD", CHAT, "/files/a") + "\r\n");
    server.message();
    server.send("HTTP/1.1 200 OK\r\ncontent-length: 77\r\n\r\n");
    assert_eq!(app.head(), ["HTTP/1.1 200 OK", "content-length: 77"]);
    tap.close().says("no model call came through");
    assert_eq!(folder.read("runs.jsonl"), "");
}

#[test]
fn a_websocket_passes() {
    let (_folder, upstream, tap) = set_up("");
    let upgrade = "connection: upgrade\r\nupgrade: websocket\r\n\r\n";
    let mut app = tap
        .connect()
        .sending(tap.head("GET", CHAT, "/realtime") + upgrade);
    let mut server = upstream.accept();
    assert!(server.head().contains(&"upgrade: websocket".into()));
    server.send(format!("HTTP/1.1 101 Switching Protocols\r\n{upgrade}"));
    assert!(app.head().contains(&"upgrade: websocket".into()));
    app.send("ping");
    assert_eq!(server.bytes(4), b"ping");
    server.send("pong");
    assert_eq!(app.bytes(4), b"pong");
}

#[test]
fn a_call_too_large_to_keep_still_passes() {
    let (_folder, upstream, tap) = set_up("");
    let large = "x".repeat(65 << 20);
    std::thread::scope(|scope| {
        let server = scope.spawn(|| upstream.answer(200, &large));
        let answer = tap.post(CHAT, "/chat/completions", &large).message();
        assert!(answer.body == large.as_bytes());
        assert!(server.join().unwrap().body == large.as_bytes());
    });
    tap.close().says("too large");
}

#[test]
fn a_stream_that_breaks_breaks_for_the_app_after_what_came() {
    let (folder, upstream, tap) = set_up(RECORDING);
    let mut app = tap.chat("Count.");
    let mut server = upstream.accept();
    server.message();
    server.send(CHUNKED.to_owned() + &chunk("data: {"));
    drop(server);
    app.head();
    assert_eq!(app.chunk(), "data: {");
    app.assert_closed();
    tap.close();
    assert_eq!(records(&folder)[0]["outcome"], "provider_error");
}

#[test]
fn an_upstream_that_gives_no_answer_is_a_502_that_names_it() {
    let (_folder, upstream, tap) = set_up("");
    let mut app = tap.post(CHAT, "/chat/completions?key=secret", "{}");
    upstream.accept().message();
    let answer = app.message();
    assert_eq!(answer.head[0], "HTTP/1.1 502 Bad Gateway");
    let cause = format!("cannot reach {}: connection closed", upstream.url());
    assert!(answer.text().contains(&cause), "{}", answer.text());
    assert!(!answer.text().contains("secret"));
}

#[test]
fn an_upstream_that_is_down_is_a_502_too() {
    // The port is taken, and nothing listens on it.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let flags = format!("--upstream http://{}", socket.local_addr().unwrap());
    let folder = Folder::new();
    let tap = Tap::open(&folder, &flags);
    let answer = tap.chat("Count.").message();
    assert!(answer.head[0].contains("502") && answer.text().contains("refused"));
}

#[test]
fn an_app_that_hangs_up_cancels_the_call() {
    let (_folder, upstream, tap) = set_up("");
    for has_begun in [false, true] {
        let mut app = tap.chat("Count.");
        let mut server = upstream.accept();
        server.message();
        if has_begun {
            server.send(CHUNKED);
            app.head();
        }
        drop(app);
        server.assert_closed();
    }
    tap.close().says("2 calls");
}

#[test]
fn a_connection_is_used_again_unless_its_server_drops_them() {
    let (_folder, upstream, tap) = set_up("");
    let request = tap.request(CHAT, "/chat/completions", "{}");
    let mut app = tap.connect().sending(&request);
    let mut server = upstream.accept();
    for reply in [OK.to_owned(), OK.replace("OK", "OK\r\nserver: llama.cpp")] {
        server.message();
        server.send(reply);
        assert_eq!(app.message().text(), "ok");
        app.send(&request);
    }
    upstream.answer(200, "on a new one");
    assert_eq!(app.message().text(), "on a new one");
}

#[test]
fn fifty_calls_are_held_at_once_and_not_mixed_up() {
    let (folder, upstream, tap) = set_up(RECORDING);
    let apps: Vec<_> = (0..50).map(|n| tap.chat(&n.to_string())).collect();
    let servers: Vec<_> = apps.iter().map(|_| upstream.accept()).collect();
    for mut server in servers.into_iter().rev() {
        let request: serde_json::Value = server.message().text().parse().unwrap();
        let n = request["messages"][0]["content"].as_str().unwrap();
        server.send(response(200, &chat_reply(&format!(r#"{{"n": {n}}}"#))));
    }
    for (n, mut app) in apps.into_iter().enumerate() {
        assert_eq!(
            app.message().text(),
            chat_reply(&format!(r#"{{"n": {n}}}"#))
        );
    }
    tap.close();
    let runs = records(&folder);
    assert_eq!(runs.len(), 50);
    for run in runs {
        let asked = format!(r#""content":"{}""#, run["value"]["n"]);
        assert!(run["attempts"][0]["request"].to_string().contains(&asked));
    }
}

#[test]
fn a_stuck_check_holds_up_no_call() {
    let (folder, upstream) = (Folder::new(), Upstream::new());
    let script =
        "cat >/dev/null; touch begun; until [ -e go ] || [ ! -e begun ]; do sleep 0.02; done";
    folder.write("stuck", format!("#!/bin/sh\n{script}\n"));
    let made_runnable = folder.command("chmod").args(["+x", "stuck"]).status();
    assert!(made_runnable.unwrap().success());
    let tap = Tap::before(
        &upstream,
        &folder,
        &format!("{RECORDING} --validator ./stuck"),
    );
    for text in ["a", "b", "c"] {
        let mut app = tap.chat(text);
        upstream.answer(200, &chat_reply(r#"{"n": 3}"#));
        assert_eq!(app.message().text(), chat_reply(r#"{"n": 3}"#));
        crate::wait_until("the check", || folder.path("begun").exists());
    }
    folder.write("go", "");
    tap.close();
    let outcomes: Vec<_> = records(&folder)
        .iter()
        .map(|run| run["outcome"].clone())
        .collect();
    assert_eq!(outcomes, ["valid"; 3]);
}
