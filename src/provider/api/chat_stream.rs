//! Folds a Chat Completions stream into a whole reply. The servers that copy the API differ in
//! which fields they repeat, leave blank or leave out from one event to the next.

use super::chat_errors::PASSING_STOPS;
use super::openai_chat::{Content, finish_of};
use super::reading::{append, arguments_text, item, items, keep, list, slot, text};
use crate::repair::Finish;
use serde_json::{Value, json};

/// A piece belongs to one of this many latest calls, so that a flood of calls stays cheap.
const OPEN_CALLS: usize = 32;

/// Returns what the event added to the answer.
pub fn absorb(whole: &mut Value, event: &Value) -> String {
    for counts in [&event["usage"], &event["x_groq"]["usage"]] {
        let names = ["prompt_tokens", "completion_tokens", "total_tokens"];
        keep(slot(whole, "usage"), counts, &names);
    }
    let piece = &event["choices"][0];
    let choice = item(slot(whole, "choices"), &0.into());
    add_finish_reason(choice, text(&piece["finish_reason"]));

    let delta = &piece["delta"];
    let message = slot(choice, "message");
    let mut added = add_content(message, &delta["content"]);
    for key in ["refusal", "reasoning", "reasoning_content"] {
        append(message, key, &delta[key]);
    }
    for detail in items(&delta["reasoning_details"]) {
        add_reasoning_detail(list(slot(message, "reasoning_details")), detail);
    }
    for piece in items(&delta["tool_calls"]) {
        added += &add_to_calls(list(slot(message, "tool_calls")), piece);
    }
    added
}

/// Some gateways close every stream with `stop`, even one that was cut off or failed.
fn add_finish_reason(choice: &mut Value, reason: &str) {
    let earlier = text(&choice["finish_reason"]);
    let has_failed = matches!(finish_of(earlier), Finish::Truncated | Finish::Refused)
        || PASSING_STOPS.contains(&earlier);
    let is_blank = matches!(reason.trim(), "" | "null");
    if !has_failed && !is_blank {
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
    let arguments = arguments_text(&piece["function"]["arguments"]);
    append(function, "arguments", &arguments.into()).into()
}

/// The call with the piece's id, or else with its index, or else the last.
fn likeliest_call(calls: &[Value], piece: &Value) -> Option<usize> {
    let oldest = calls.len().saturating_sub(OPEN_CALLS);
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
    let arguments = arguments_text(&piece["function"]["arguments"]);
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
