//! One object of a log: a body, a request with its response, a line of a batch or of a
//! fine-tuning file, or a run record.

use super::not_json;
use crate::import::entry::{Found, LogEntry, LoggedAnswer};
use crate::repair::Run;
use crate::wording::{Phrase, phrase};
use serde_json::Value;

const REQUEST_KEYS: [&str; 3] = ["request", "request_body", "requestBody"];
const RESPONSE_KEYS: [&str; 3] = ["response", "response_body", "responseBody"];
/// Where a body stands beside its address and its headers.
const BODY_KEYS: [&str; 4] = ["body", "params", "json", "data"];
const URL_KEYS: [&str; 3] = ["url", "path", "endpoint"];
const CONVERSATION_KEYS: [&str; 3] = ["messages", "contents", "input"];

pub fn read(object: Value) -> Found {
    if object["attempts"].is_array() && object.get("version").is_some() {
        return match Run::from_json(&object.to_string()) {
            Ok(run) => Found::in_run(&run),
            Err(error) => Found::Bad(error.message),
        };
    }
    let has_request = member(&object, &REQUEST_KEYS).or(member(&object, &BODY_KEYS));
    if object.get("custom_id").is_some() && has_request.is_none() && !is_body(&object) {
        return Found::ReplyAlone;
    }
    match entry_in(object) {
        Ok(entry) => Found::Call(Box::new(entry)),
        Err(problem) => Found::Bad(problem),
    }
}

fn entry_in(object: Value) -> Result<LogEntry, Phrase> {
    if let Some(preferred) = object.get("preferred_output") {
        let mut entry = LogEntry::of(object["input"].clone(), None);
        entry.answer = LoggedAnswer::Taught(taught_text(&preferred[0]));
        return Ok(entry);
    }
    let request = match member(&object, &REQUEST_KEYS) {
        Some(request) => parsed(request)?,
        None if is_body(&object) => return Ok(bare_body(object)),
        None => object.clone(),
    };
    let url = member(&request, &URL_KEYS).or(member(&object, &URL_KEYS));
    let body = match member(&request, &BODY_KEYS) {
        Some(body) if !is_body(&request) => parsed(body)?,
        _ => request.clone(),
    };
    let mut entry = LogEntry::of(body, url.and_then(Value::as_str));
    entry.id = id_of(&object);
    entry.answer = response_in(&object);
    Ok(entry)
}

/// A body with no model that ends in an answer is an example to train on.
fn bare_body(mut body: Value) -> LogEntry {
    let mut answer = response_in(&body);
    if let Some(members) = body.as_object_mut() {
        members.retain(|key, _| !RESPONSE_KEYS.contains(&key.as_str()));
    }
    if body.get("model").is_none()
        && let Some(turn) = take_last_answer(&mut body)
    {
        answer = LoggedAnswer::Taught(taught_text(&turn));
    }
    let mut entry = LogEntry::of(body, None);
    entry.answer = answer;
    entry
}

/// Leaves the turns that came before the answer.
fn take_last_answer(body: &mut Value) -> Option<Value> {
    let key = CONVERSATION_KEYS.iter().find(|key| body[key].is_array())?;
    let turns = body.get_mut(key)?.as_array_mut()?;
    let last = turns.iter().rposition(|turn| turn["role"] != "tool")?;
    if !matches!(turns.get(last)?["role"].as_str()?, "assistant" | "model") {
        return None;
    }
    let answer = turns.drain(last..).next();
    // The weight is for the trainer, and no part of a request.
    for turn in turns.iter_mut().filter_map(Value::as_object_mut) {
        turn.shift_remove("weight");
    }
    answer
}

/// The arguments of a turn's tool call, or else its text.
fn taught_text(turn: &Value) -> String {
    let calls = [
        "/tool_calls/0/function/arguments",
        "/function_call/arguments",
        "/parts/0/functionCall/args",
    ];
    let call = calls.iter().find_map(|place| turn.pointer(place));
    if let Some(arguments) = call {
        return as_text(arguments);
    }
    match member(turn, &["content", "parts"]) {
        Some(Value::Array(parts)) => parts.iter().filter_map(|p| p["text"].as_str()).collect(),
        Some(content) => as_text(content),
        None => String::new(),
    }
}

pub fn id_of(object: &Value) -> Option<String> {
    member(object, &["custom_id", "id"]).map(as_text)
}

/// The response's body, without the status and headers that may be around it.
pub fn response_in(object: &Value) -> LoggedAnswer {
    let batch_result = object.pointer("/result/message");
    let Some(response) = member(object, &RESPONSE_KEYS).or(batch_result) else {
        return match member(object, &["error", "result"]) {
            Some(_) => LoggedAnswer::Failed,
            None => LoggedAnswer::Absent,
        };
    };
    // The text of a stream is no JSON, and stays as it is.
    let response = parsed(response).unwrap_or_else(|_| response.clone());
    LoggedAnswer::Response(as_text(member(&response, &["body"]).unwrap_or(&response)))
}

fn is_body(object: &Value) -> bool {
    member(object, &CONVERSATION_KEYS).is_some()
}

fn member<'v>(object: &'v Value, keys: &[&str]) -> Option<&'v Value> {
    let mut members = keys.iter().filter_map(|key| object.get(key));
    members.find(|member| !member.is_null())
}

/// Loggers often keep a body as a string.
fn parsed(value: &Value) -> Result<Value, Phrase> {
    let Some(text) = value.as_str() else {
        return Ok(value.clone());
    };
    serde_json::from_str(text)
        .map_err(|error| phrase!("in the request, {error}", error = not_json(&error)))
}

fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
