//! Folds a Chat Completions stream into a whole reply. The servers that copy the API differ in
//! which fields they repeat, leave blank or leave out from one event to the next.

use super::chat_errors::{OVERFLOW_STOPS, PASSING_STOPS};
use super::gemini::BAD_CALLS;
use super::openai_chat::{Content, finish_of, has_legacy_call, stop_reason};
use super::reading::{
    OPEN_PARTS, append, first, is_first_choice, items, keep, list, slot, text, written,
};
use crate::repair::Finish;
use serde_json::{Value, json};

/// Where the pieces of all choices are folded into one, once there is more than the first.
const JOINED: &str = "joined_choices";

/// Returns what the event added to the answer.
pub fn absorb(whole: &mut Value, event: &Value) -> String {
    for counts in [&event["usage"], &event["x_groq"]["usage"]] {
        let names = ["prompt_tokens", "completion_tokens", "total_tokens"];
        keep(slot(whole, "usage"), counts, &names);
    }
    let mut added = String::new();
    for piece in items(&event["choices"]) {
        if !is_first_choice(piece) || !whole[JOINED].is_null() {
            let joined = add_to_joined(whole, piece);
            if !is_first_choice(piece) && !has_answer(&whole["choices"][0]) {
                added += &joined;
            }
        }
        if is_first_choice(piece) {
            added += &add_piece(first(slot(whole, "choices")), piece);
        }
    }
    added
}

/// The choice to read. Another `index` means another answer, except from servers that count their
/// events or blocks with it. There it never goes back, and the first choice is not whole.
pub fn choice_of(whole: &Value) -> &Value {
    let first = &whole["choices"][0];
    let joined = &whole[JOINED];
    let is_whole = has_answer(first) && !first["finish_reason"].is_null();
    if is_whole || joined.is_null() || joined["went_back"] == true {
        first
    } else {
        joined
    }
}

fn has_answer(choice: &Value) -> bool {
    let message = &choice["message"];
    !is_blank(&message["content"]) || !message["tool_calls"].is_null()
}

fn add_to_joined(whole: &mut Value, piece: &Value) -> String {
    if whole[JOINED].is_null() {
        *slot(whole, JOINED) = whole["choices"][0].clone();
    }
    let joined = slot(whole, JOINED);
    let added = add_piece(joined, piece);
    if !added.is_empty() {
        if piece["index"].as_u64().unwrap_or(0) < joined["index"].as_u64().unwrap_or(0) {
            *slot(joined, "went_back") = true.into();
        }
        keep(joined, piece, &["index"]);
    }
    added
}

fn add_piece(choice: &mut Value, piece: &Value) -> String {
    let reason = stop_reason(piece);
    add_finish_reason(choice, reason);
    for token in items(&piece["logprobs"]["content"]) {
        list(slot(slot(choice, "logprobs"), "content")).push(token.clone());
    }
    let message = slot(choice, "message");
    let mut added = add_delta(message, &piece["delta"]);
    if !reason.is_empty() {
        added += &add_last_message(message, piece);
    } else if piece["delta"].is_null() {
        added += &add_delta(message, &piece["message"]);
    }
    added
}

fn add_delta(message: &mut Value, delta: &Value) -> String {
    let mut added = add_content(message, &delta["content"]);
    for key in ["refusal", "reasoning", "reasoning_content"] {
        if delta[key].is_string() {
            append(message, key, &delta[key]);
        }
    }
    for detail in items(&delta["reasoning_details"]) {
        add_reasoning_detail(list(slot(message, "reasoning_details")), detail);
    }
    for piece in items(&delta["tool_calls"]) {
        added += &add_to_calls(list(slot(message, "tool_calls")), piece);
    }
    if has_legacy_call(delta) {
        let piece = json!({"function": delta["function_call"]});
        added += &add_to_calls(list(slot(message, "tool_calls")), &piece);
    }
    added
}

/// A last event may hold the whole `message`, of which only what is new is added.
fn add_last_message(message: &mut Value, piece: &Value) -> String {
    let Value::Object(mut news) = piece["message"].clone() else {
        return String::new();
    };
    news.retain(|key, _| is_blank(&message[key]));
    if !message["tool_calls"].is_null() {
        news.shift_remove("function_call");
    }
    let so_far = text(&message["content"]);
    if !so_far.is_empty() {
        let content = Content::of(&piece["message"]["content"]).answer;
        if let Some(rest) = content.strip_prefix(so_far) {
            news.insert("content".into(), rest.into());
        } else if piece["delta"].is_null() {
            news.insert("content".into(), content.into());
        }
    }
    add_delta(message, &news.into())
}

/// Some gateways close every stream with `stop`, even one that was cut off or failed.
fn add_finish_reason(choice: &mut Value, reason: &str) {
    let earlier = text(&choice["finish_reason"]);
    let has_failed = matches!(finish_of(earlier), Finish::Truncated | Finish::Refused)
        || [PASSING_STOPS, OVERFLOW_STOPS, BAD_CALLS]
            .iter()
            .any(|stops| stops.contains(&earlier));
    if !has_failed && !reason.is_empty() {
        *slot(choice, "finish_reason") = reason.into();
    }
}

fn add_content(message: &mut Value, content: &Value) -> String {
    if content.is_null() {
        return String::new();
    }
    let content = Content::of(content);
    // Thinking does not go under `reasoning_content`, which is sent back.
    append(message, "reasoning", &content.thinking.into());
    append(message, "refusal", &content.refusal.into());
    append(message, "content", &content.answer.into()).into()
}

/// OpenRouter streams a block of reasoning in pieces, and its signature holds only for the whole.
fn add_reasoning_detail(details: &mut Vec<Value>, piece: &Value) {
    let Some(block) = details
        .last_mut()
        .filter(|block| continues_block(block, piece))
    else {
        details.push(piece.clone());
        return;
    };
    for key in ["text", "summary"] {
        append(block, key, &piece[key]);
    }
    keep(block, piece, &["id", "format", "signature"]);
}

fn continues_block(block: &Value, piece: &Value) -> bool {
    let is_prose = matches!(text(&piece["type"]), "reasoning.text" | "reasoning.summary");
    is_prose
        && block["type"] == piece["type"]
        && block["index"] == piece["index"]
        && !differ(&block["signature"], &piece["signature"])
}

/// Returns the arguments in the piece.
fn add_to_calls(calls: &mut Vec<Value>, piece: &Value) -> String {
    let position = match likeliest_call(calls, piece) {
        Some(position) if !begins_another(&calls[position], piece) => position,
        _ => {
            calls.push(json!({"index": piece["index"]}));
            calls.len() - 1
        }
    };
    let call = &mut calls[position];
    if is_blank(&call["id"]) {
        keep(call, piece, &["id"]);
    }
    keep(call, piece, &["extra_content"]);
    let function = slot(call, "function");
    // A name comes once, in pieces, or again with every piece.
    if function["name"] != piece["function"]["name"] {
        append(function, "name", &piece["function"]["name"]);
    }
    let arguments = written(&piece["function"]["arguments"]);
    append(function, "arguments", &arguments.into()).into()
}

/// The call with the piece's id, or else with its index, or else the last.
fn likeliest_call(calls: &[Value], piece: &Value) -> Option<usize> {
    let oldest = calls.len().saturating_sub(OPEN_PARTS);
    (oldest..calls.len()).max_by_key(|position| {
        let shares = |key| !is_blank(&piece[key]) && calls[*position][key] == piece[key];
        (shares("id"), shares("index"))
    })
}

/// No one sign is enough: there are servers that give every piece a new index, a new id or the
/// name again, and servers that give every call the same index.
fn begins_another(call: &Value, piece: &Value) -> bool {
    let has_new_id = differ(&call["id"], &piece["id"]);
    let has_new_index = differ(&call["index"], &piece["index"]);
    let has_name = !is_blank(&piece["function"]["name"]);
    if has_new_id && has_new_index && has_name {
        return true;
    }
    let so_far = text(&call["function"]["arguments"]);
    if differ(&call["function"]["name"], &piece["function"]["name"]) {
        // Otherwise it is the rest of the name.
        return has_new_id || !so_far.is_empty();
    }
    let arguments = written(&piece["function"]["arguments"]);
    let looks_like_a_start = if arguments.is_empty() {
        has_new_id && has_name
    } else {
        arguments.trim_start().starts_with('{') && (has_new_id || has_new_index || has_name)
    };
    looks_like_a_start && is_whole_object(so_far)
}

fn is_whole_object(arguments: &str) -> bool {
    arguments.trim_end().ends_with('}') && arguments.parse::<Value>().is_ok()
}

fn is_blank(field: &Value) -> bool {
    field.is_null() || field == ""
}

/// Whether both are given, and are not the same.
fn differ(one: &Value, other: &Value) -> bool {
    !is_blank(one) && !is_blank(other) && one != other
}
