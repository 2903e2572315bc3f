//! Folds a Responses stream into a whole reply. The API gives the output three times: in deltas,
//! item by item, and in the final event. The servers that copy it leave out any of the three.

use super::Delta;
use super::reading::{OPEN_PARTS, append, first, items, keep, list, push, slot, text, written};
use serde_json::{Value, json};

/// The items as their deltas built them.
const PIECED: &str = "pieced_items";
/// The items that were sent whole when they were done.
const DONE: &str = "done_items";
/// The logprobs that came with the deltas. They lack the `bytes` that those of a whole item have.
pub const TOKENS: &str = "streamed_logprobs";

pub fn absorb(whole: &mut Value, event: &Value) -> Delta {
    let delta = &event["delta"];
    match text(&event["type"]) {
        "response.output_item.added" => push(slot(whole, PIECED), event["item"].clone()),
        "response.output_item.done" => push(slot(whole, DONE), event["item"].clone()),
        "response.output_text.delta" => {
            for token in items(&event["logprobs"]) {
                push(slot(whole, TOKENS), token.clone());
            }
            return Delta::of(append(part_for(whole, event), "text", delta));
        }
        "response.refusal.delta" => {
            let part = part_for(whole, event);
            *slot(part, "type") = "refusal".into();
            append(part, "refusal", delta);
        }
        "response.function_call_arguments.delta" => {
            let call = item_for(whole, event, "function_call");
            return Delta::of(append(call, "arguments", delta));
        }
        "response.completed" | "response.incomplete" | "response.failed" => {
            finish(whole, &event["response"]);
            return Delta::FINAL;
        }
        _ => {}
    }
    Delta::default()
}

/// The item of this kind with the event's id, or else the latest, or else a new one.
fn item_for<'w>(whole: &'w mut Value, event: &Value, kind: &str) -> &'w mut Value {
    let pieced = list(slot(whole, PIECED));
    let found = (pieced.len().saturating_sub(OPEN_PARTS)..pieced.len())
        .filter(|position| pieced[*position]["type"] == kind)
        .max_by_key(|position| pieced[*position]["id"] == event["item_id"]);
    let position = found.unwrap_or(pieced.len());
    if found.is_none() {
        pieced.push(json!({"type": kind}));
    }
    &mut pieced[position]
}

fn part_for<'w>(whole: &'w mut Value, event: &Value) -> &'w mut Value {
    let part = first(slot(item_for(whole, event, "message"), "content"));
    if part.is_null() {
        *part = json!({"type": "output_text"});
    }
    part
}

fn finish(whole: &mut Value, response: &Value) {
    // A later `completed` does not undo a cut.
    if let "" | "completed" = text(&whole["status"]) {
        keep(whole, response, &["status"]);
    }
    keep(whole, response, &["incomplete_details", "error", "usage"]);
    let mut output = fullest_output(whole, &response["output"]);
    // The final event may be the only one to say that an item was cut.
    let is_cut = items(&whole[DONE])
        .chain(items(&response["output"]))
        .any(is_incomplete);
    if is_cut && let Some(last) = output.iter_mut().rfind(|item| item["type"] != "reasoning") {
        *slot(last, "status") = "incomplete".into();
    }
    *slot(whole, "output") = output.into();
}

/// Whether a part of the answer was cut, which a completed response may hold too.
pub fn is_incomplete(item: &Value) -> bool {
    item["status"] == "incomplete" && item["type"] != "reasoning"
}

/// Of the three, the one that holds all of the answer. Deltas count only if the final event has none.
fn fullest_output(whole: &Value, last: &Value) -> Vec<Value> {
    let done = &whole[DONE];
    let sent = if done.is_null() || answer_length(last) > answer_length(done) {
        last
    } else {
        done
    };
    if answer_length(last) > 0 || answer_length(sent) >= answer_length(&whole[PIECED]) {
        return items(sent).cloned().collect();
    }
    let reasoning = items(sent).filter(|item| item["type"] == "reasoning");
    let answers = items(&whole[PIECED]).filter(|item| item["type"] != "reasoning");
    reasoning.chain(answers).cloned().collect()
}

fn answer_length(output: &Value) -> usize {
    let mut length = 0;
    for item in items(output).filter(|item| item["type"] != "reasoning") {
        length += written(&item["arguments"]).len();
        for part in items(&item["content"]) {
            length += written(&part["text"]).len() + text(&part["refusal"]).len();
        }
    }
    length
}
