//! `reask tap` as a proxy. Each test plays both the app and the upstream, a step at a time.
#![cfg(unix)]

mod command;
mod in_terminal;
mod passing;
mod routes;

use crate::{Folder, REASK, Ran};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

const CHAT: &str = "OPENAI_BASE_URL";
const CHUNKED: &str = "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n";
const OK: &str = "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok";

/// A tap with no command.
struct Tap {
    child: Child,
    variables: BTreeMap<String, String>,
}

impl Tap {
    fn open(folder: &Folder, arguments: &str) -> Self {
        let mut child = folder
            .command(REASK)
            .arg("tap")
            .args(arguments.split_whitespace())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut variables = BTreeMap::new();
        for line in BufReader::new(child.stdout.take().unwrap()).lines().take(4) {
            let line = line.unwrap();
            let (name, url) = line["export ".len()..].split_once('=').unwrap();
            variables.insert(name.into(), url.trim_matches('\'').into());
        }
        Self { child, variables }
    }

    fn before(upstream: &Upstream, folder: &Folder, flags: &str) -> Self {
        Self::open(folder, &format!("--upstream {} {flags}", upstream.url()))
    }

    /// The host and the path in an SDK's variable.
    fn address(&self, variable: &str) -> (&str, &str) {
        let address = &self.variables[variable]["http://".len()..];
        address.split_at(address.find('/').unwrap())
    }

    fn connect(&self) -> Connection {
        Connection::of(TcpStream::connect(self.address(CHAT).0).unwrap())
    }

    /// The head of a request to `path` under the address in `variable`, without its empty line.
    fn head(&self, method: &str, variable: &str, path: &str) -> String {
        let (host, base) = self.address(variable);
        format!("{method} {base}{path} HTTP/1.1\r\nhost: {host}\r\n")
    }

    fn request(&self, variable: &str, path: &str, body: &str) -> String {
        let head = self.head("POST", variable, path);
        format!("{head}content-length: {}\r\n\r\n{body}", body.len())
    }

    fn post(&self, variable: &str, path: &str, body: &str) -> Connection {
        self.connect().sending(self.request(variable, path, body))
    }

    fn chat(&self, text: &str) -> Connection {
        let body = json!({"model": "m", "messages": [{"role": "user", "content": text}]});
        self.post(CHAT, "/chat/completions", &body.to_string())
    }

    fn close(mut self) -> Ran {
        signal(&self.child, "TERM");
        let mut err = String::new();
        let mut stderr = self.child.stderr.take().unwrap();
        stderr.read_to_string(&mut err).unwrap();
        let code = self.child.wait().unwrap().code().unwrap();
        let out = String::new();
        Ran { code, out, err }.exits(0)
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn signal(child: &Child, name: &str) {
    let kill = format!("kill -s {name} {}", child.id());
    let status = std::process::Command::new("sh")
        .args(["-c", &kill])
        .status();
    assert!(status.unwrap().success());
}

fn records(folder: &Folder) -> Vec<Value> {
    let lines = folder.read("runs.jsonl");
    lines.lines().map(|line| line.parse().unwrap()).collect()
}

struct Upstream(TcpListener);

impl Upstream {
    fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    fn host(&self) -> String {
        self.0.local_addr().unwrap().to_string()
    }

    fn url(&self) -> String {
        format!("http://{}", self.host())
    }

    #[track_caller]
    fn accept(&self) -> Connection {
        let mut accepted = None;
        crate::wait_until("a connection", || {
            accepted = self.0.accept().ok();
            accepted.is_some()
        });
        Connection::of(accepted.unwrap().0)
    }

    /// Takes one call on a new connection, answers it and hangs up.
    fn answer(&self, status: u16, body: &str) -> Message {
        let mut connection = self.accept();
        let request = connection.message();
        connection.send(response(status, body));
        request
    }
}

fn response(status: u16, body: &str) -> String {
    let length = body.len();
    format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}")
}

fn chunk(text: &str) -> String {
    format!("{:x}\r\n{text}\r\n", text.len())
}

struct Connection(BufReader<TcpStream>);

struct Message {
    /// The first line, and then the headers.
    head: Vec<String>,
    body: Vec<u8>,
}

impl Message {
    fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }
}

impl Connection {
    fn of(stream: TcpStream) -> Self {
        stream.set_nonblocking(false).unwrap();
        let patience = Some(Duration::from_secs(60));
        stream.set_read_timeout(patience).unwrap();
        Self(BufReader::new(stream))
    }

    fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    fn sending(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.send(bytes);
        self
    }

    fn head(&mut self) -> Vec<String> {
        let lines = (&mut self.0).lines().map(Result::unwrap);
        lines.take_while(|line| !line.is_empty()).collect()
    }

    fn bytes(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.0.read_exact(&mut bytes).unwrap();
        bytes
    }

    fn chunk(&mut self) -> String {
        let length = usize::from_str_radix(&self.line(), 16).unwrap();
        let text = String::from_utf8(self.bytes(length)).unwrap();
        self.line();
        text
    }

    fn line(&mut self) -> String {
        (&mut self.0).lines().next().unwrap().unwrap()
    }

    /// One that has a `content-length`, or no body.
    fn message(&mut self) -> Message {
        let head = self.head();
        let length = head
            .iter()
            .find_map(|line| line.strip_prefix("content-length: "));
        let body = self.bytes(length.map_or(0, |length| length.parse().unwrap()));
        Message { head, body }
    }

    #[track_caller]
    fn assert_closed(&mut self) {
        assert_eq!(self.0.fill_buf().unwrap(), b"");
    }
}
