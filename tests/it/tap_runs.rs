//! The runs that `reask tap` makes of an app's calls, and what can be done with them after.
#![cfg(unix)]

use crate::server::{Response, Server};
use crate::{Folder, REASK, Ran, SCHEMA, wait_until};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

const BAD: &str = r#"{"n": "one"}"#;
const GOOD: &str = r#"{"n": 1}"#;
const KEY: &str = "sk-app-0123456789";

struct OpenTap {
    child: Child,
    address: String,
}

impl OpenTap {
    fn before(server: &Server, folder: &Folder) -> Self {
        let mut child = folder
            .command(REASK)
            .args(["tap", "--out", "runs.jsonl", "--upstream", &server.url])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        let line = lines.find(|line| line.as_ref().unwrap().contains("OPENAI_BASE_URL"));
        let line = line.unwrap().unwrap();
        let address = line.split_once("http://").unwrap().1.trim_end_matches('\'');
        let address = address.into();
        Self { child, address }
    }

    /// Sends turns that are the user's and the model's by turns, and returns the response.
    fn ask(&self, turns: &[&str]) -> String {
        let roles = ["user", "assistant"].into_iter().cycle();
        let message = |(text, role)| json!({"role": role, "content": text});
        let messages: Vec<Value> = turns.iter().zip(roles).map(message).collect();
        let schema = json!({"name": "Count", "schema": SCHEMA.parse::<Value>().unwrap()});
        let format = json!({"type": "json_schema", "json_schema": schema});
        let body =
            json!({"model": "m", "stream": true, "messages": messages, "response_format": format});
        let body = body.to_string();
        let (host, path) = self.address.split_once('/').unwrap();
        let request = format!(
            "POST /{path}/chat/completions HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n\
             authorization: Bearer {KEY}\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(host).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn close(mut self) -> Ran {
        let kill = format!("kill {}", self.child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        let mut err = String::new();
        let mut stderr = self.child.stderr.take().unwrap();
        stderr.read_to_string(&mut err).unwrap();
        let code = self.child.wait().unwrap().code().unwrap();
        let out = String::new();
        Ran { code, out, err }.exits(0)
    }
}

impl Drop for OpenTap {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn a_tapped_run_is_shown_counted_and_replayed() {
    let server = Server::scripted(vec![
        Response::new(429, json!({"error": {"message": format!("slow, {KEY}")}})),
        Response::chat(BAD),
        Response::chat(GOOD),
    ]);
    let folder = Folder::new();
    let tap = OpenTap::before(&server, &folder);
    tap.ask(&["Sheep {{ x }}"]);
    tap.ask(&["Sheep {{ x }}"]);
    tap.ask(&["Sheep {{ x }}", BAD, "Digits, please."]);
    let secret = tap.address.split('/').nth(1).unwrap().to_owned();
    let closed = tap.close().says("3 calls · 1 run").says("1 repaired");
    assert!(!closed.err.contains(KEY));

    let record = folder.read("runs.jsonl");
    assert!(!record.contains(KEY) && !record.contains(&secret));
    let run: Value = record.parse().unwrap();
    assert_eq!(run["label"], "tapped");
    assert_eq!(run["attempts"][1]["request"], server.requests()[2].body);
    let shown = folder.reask("history show 1").exits(0);
    shown.says("status 429").says("Digits, please.");
    let stats = folder.reask("stats --json").exits(0).json();
    assert_eq!(stats["groups"][0]["task"], "Count");
    assert_eq!(stats["groups"][0]["repair_rate"], 1.0);
    let replayed = folder.piping("run task --model replay:runs.jsonl", "Sheep");
    assert_eq!(replayed.exits(0).json(), json!({"n": 1}));
}

#[test]
fn history_has_a_run_before_the_tap_ends_and_after_a_kill() {
    let server = Server::replying(&[BAD]);
    let folder = Folder::new();
    let tap = OpenTap::before(&server, &folder);
    tap.ask(&["Sheep"]);
    wait_until("the run", || folder.reask("history").out.contains("Sheep"));
    drop(tap);
    folder.reask("history show 1").says("error[schema]");
}

#[test]
fn fifty_apps_with_one_prompt_each_get_their_own_run() {
    let server =
        Server::new(
            |request, number| match request.body["messages"][2]["content"].as_str() {
                Some(feedback) => Response::chat(&format!(r#"{{"n": {feedback}}}"#)),
                None => Response::chat(&format!(r#"{{"n": "<{number}>"}}"#)),
            },
        );
    let folder = Folder::new();
    let tap = OpenTap::before(&server, &folder);
    std::thread::scope(|scope| {
        for _ in 0..50 {
            scope.spawn(|| {
                let response = tap.ask(&["Sheep"]);
                let number = response.split(['<', '>']).nth(1).unwrap();
                tap.ask(&["Sheep", &format!(r#"{{"n": "<{number}>"}}"#), number]);
            });
        }
    });
    tap.close().says("100 calls · 50 runs").says("50 repaired");
    for line in folder.read("runs.jsonl").lines() {
        let run: Value = line.parse().unwrap();
        let number = &run["value"]["n"];
        assert_eq!(run["attempts"][0]["parsed"]["n"], format!("<{number}>"));
    }
}

#[test]
fn a_replay_keeps_the_apps_rejection() {
    let server = Server::replying(&[GOOD, r#"{"n": 2}"#]);
    let folder = Folder::new();
    let tap = OpenTap::before(&server, &folder);
    tap.ask(&["Sheep"]);
    tap.ask(&["Sheep", GOOD, "Validation error: too few"]);
    tap.close().says("1 repaired");
    let replayed = folder.piping("run task --model replay:runs.jsonl", "Sheep");
    assert_eq!(replayed.exits(0).json(), json!({"n": 2}));
}
