//! The observer, given exchanges that are built by hand.

mod grouping;
mod records;

use super::*;
use crate::repair::Outcome;
use crate::tap::ExchangeEnd;
use hyper::HeaderMap;
use serde_json::{Value, json};

const CHAT: &str = "/v1/chat/completions";
const BAD: &str = r#"{"n": "one"}"#;
const GOOD: &str = r#"{"n": 1}"#;
const FEEDBACK: &str = "Validation Error found:\nn is no integer";
const CALL_MS: u64 = 10;

/// An observer with a folder of its own, and a clock on which each call follows the last.
struct Bench {
    observer: Observer,
    folder: tempfile::TempDir,
    now: jiff::Timestamp,
    warnings: Vec<String>,
}

struct Closed {
    runs: Vec<Run>,
    summary: String,
    warnings: Vec<String>,
    folder: tempfile::TempDir,
}

impl Bench {
    fn new() -> Self {
        Self::with(|_| {})
    }

    fn with(adjust: impl FnOnce(&mut ObserverOptions)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut options = ObserverOptions {
            out: Some(folder.path().join("out.jsonl")),
            secret: "5ecre7pa7h5ecre7pa7h".into(),
            ..ObserverOptions::default()
        };
        options.config.data_folder = folder.path().join("data");
        adjust(&mut options);
        Self {
            observer: Observer::new(options).unwrap(),
            folder,
            now: jiff::Timestamp::now(),
            warnings: Vec::new(),
        }
    }

    fn exchange(&mut self, path: &str, request: &Value, response: impl ToString) -> Exchange {
        self.now += jiff::SignedDuration::from_millis(2 * CALL_MS as i64);
        Exchange {
            url: format!("http://upstream.test{path}").parse().unwrap(),
            request_headers: HeaderMap::new(),
            request_body: request.to_string().into(),
            status: Some(200),
            response_headers: HeaderMap::new(),
            response_body: response.to_string().into(),
            end: ExchangeEnd::Whole,
            started: self.now,
            first_byte_ms: Some(1),
            ms: CALL_MS,
        }
    }

    fn see(&mut self, exchange: Exchange) {
        for news in self.observer.see(exchange) {
            if let TapNews::Warning(warning) = news {
                self.warnings.push(warning);
            }
        }
    }

    fn call(&mut self, path: &str, request: &Value, response: impl ToString) {
        let exchange = self.exchange(path, request, response);
        self.see(exchange);
    }

    fn fail(&mut self, request: &Value, status: u16) {
        let mut exchange = self.exchange(CHAT, request, json!({"error": {"message": "busy"}}));
        exchange.status = Some(status);
        self.see(exchange);
    }

    fn close(self) -> Closed {
        let summary = self.observer.finish().to_string();
        let out = std::fs::read_to_string(self.folder.path().join("out.jsonl")).unwrap();
        Closed {
            runs: out
                .lines()
                .map(|line| Run::from_json(line).unwrap())
                .collect(),
            summary,
            warnings: self.warnings,
            folder: self.folder,
        }
    }
}

impl Closed {
    /// Each run's outcome and number of attempts.
    fn shape(&self) -> Vec<(Outcome, usize)> {
        let runs = self.runs.iter();
        runs.map(|run| (run.outcome, run.attempts.len())).collect()
    }
}

fn schema() -> Value {
    json!({
        "title": "Count",
        "type": "object",
        "properties": {"n": {"type": "integer"}},
        "required": ["n"],
    })
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn assistant(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

fn strict(messages: &[Value]) -> Value {
    let format =
        json!({"type": "json_schema", "json_schema": {"name": "Count", "schema": schema()}});
    json!({"model": "m", "messages": messages, "response_format": format})
}

fn with_tool(messages: &[Value]) -> Value {
    let tool = json!({"type": "function", "function": {"name": "Count", "parameters": schema()}});
    json!({"model": "m", "messages": messages, "tools": [tool], "tool_choice": "required"})
}

fn tool_call(id: &str, name: &str, arguments: &str) -> Value {
    let function = json!({"name": name, "arguments": arguments});
    json!({"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]})
}

fn tool_result(id: &str, text: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": text})
}

fn completion(message: &Value) -> Value {
    json!({
        "choices": [{"message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5},
    })
}

fn says(text: &str) -> Value {
    completion(&assistant(text))
}
