//! What the wire formats share in reading a reply. None of it panics, whatever a server sends.

use crate::repair::{Finish, Reply, Slip, ToolTurn, Usage};
use serde_json::{Map, Value};
use std::borrow::Cow;

/// A piece belongs to one of this many latest calls or blocks, so that a flood of them stays cheap.
pub const OPEN_PARTS: usize = 32;

/// The member at `key`, made if absent.
pub fn slot<'v>(object: &'v mut Value, key: &str) -> &'v mut Value {
    if !object.is_object() {
        *object = Value::Object(Map::new());
    }
    &mut object[key]
}

/// The first item of a list, made if absent.
pub fn first(items: &mut Value) -> &mut Value {
    let items = list(items);
    if items.is_empty() {
        items.push(Value::Null);
    }
    &mut items[0]
}

/// The items of a list, made if absent.
pub fn list(value: &mut Value) -> &mut Vec<Value> {
    match value {
        Value::Array(items) => items,
        other => {
            *other = Value::Array(Vec::new());
            list(other)
        }
    }
}

pub fn push(items: &mut Value, item: Value) {
    list(items).push(item);
}

/// Adds a streamed piece to the string at `key`, and returns the piece.
pub fn append<'p>(object: &mut Value, key: &str, piece: &'p Value) -> Cow<'p, str> {
    if piece.is_null() {
        return Cow::Borrowed("");
    }
    let piece = written(piece);
    match slot(object, key) {
        Value::String(text) => text.push_str(&piece),
        other => *other = piece.as_ref().into(),
    }
    piece
}

/// What a model wrote. Some servers send a piece that looks like JSON, such as `4`, as that value.
pub fn written(piece: &Value) -> Cow<'_, str> {
    match piece {
        Value::Null => Cow::Borrowed(""),
        Value::String(text) => Cow::Borrowed(text),
        value => Cow::Owned(value.to_string()),
    }
}

/// Whether a choice is the first, where a server may write several.
pub fn is_first_choice(choice: &Value) -> bool {
    choice["index"].as_u64().unwrap_or(0) == 0
}

/// Copies those of the named members of `from` that are neither null nor blank.
pub fn keep(whole: &mut Value, from: &Value, keys: &[&str]) {
    for key in keys {
        if !from[key].is_null() && from[key] != "" {
            *slot(whole, key) = from[key].clone();
        }
    }
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Adds up the named counts. Nothing if the server gave none of them.
pub fn usage(counts: &Value, inputs: &[&str], outputs: &[&str]) -> Option<Usage> {
    let total = |keys: &[&str]| {
        keys.iter()
            .filter_map(|key| counts[key].as_u64())
            .reduce(u64::saturating_add)
    };
    let input = total(inputs);
    let output = total(outputs);
    if input.is_none() && output.is_none() {
        return None;
    }
    Some(Usage {
        input: input.unwrap_or(0),
        output: output.unwrap_or(0),
    })
}

/// The same for an API with a `total_tokens`. Some servers count reasoning in the total alone.
pub fn usage_with_total(counts: &Value, input: &str, output: &str) -> Option<Usage> {
    let mut counted = usage(counts, &[input], &[output])?;
    let total = counts["total_tokens"].as_u64().unwrap_or(0);
    counted.output = counted.output.max(total.saturating_sub(counted.input));
    Some(counted)
}

pub struct ToolCall<'v> {
    pub id: &'v Value,
    pub name: &'v Value,
    /// A string of JSON, or the value itself.
    pub arguments: &'v Value,
}

/// Models put a namespace before the name, as in `functions.answer`, and servers lose the name.
pub fn is_our_tool(name: &str, tool_name: &str) -> bool {
    let bare = name.rsplit(['.', ':']).next().unwrap_or_default();
    name.is_empty() || name == tool_name || bare.trim().eq_ignore_ascii_case(tool_name)
}

fn is_object(json: &str) -> bool {
    json.parse().is_ok_and(|value: Value| value.is_object())
}

/// Takes the calls to our tool, if there are any, in place of the reply's text. Several go to
/// cleanup together, which refuses them if they differ. `turn` gives what must be sent back.
pub fn with_calls<'v>(
    mut reply: Reply,
    tool_name: Option<&str>,
    calls: impl Iterator<Item = ToolCall<'v>>,
    turn: impl FnOnce() -> Value,
) -> Reply {
    let calls: Vec<ToolCall<'_>> = calls.collect();
    let Some(first) = calls.first() else {
        return reply;
    };
    let tool_name = tool_name.unwrap_or(text(first.name));
    let mut answers: Vec<String> = calls
        .iter()
        .filter(|call| is_our_tool(text(call.name), tool_name))
        .map(|call| written(call.arguments).into_owned())
        .collect();
    if answers.is_empty() {
        reply.text = written(first.arguments).into();
        reply.slip = Some(Slip::OtherTool(text(first.name).into()));
        return reply;
    }
    answers.retain(|answer| !answer.trim().is_empty());
    reply.text = answers.join("\n");
    let all_are_objects = answers.iter().all(|answer| is_object(answer));
    if answers.len() > 1 && !all_are_objects {
        reply.slip = Some(Slip::BrokenCalls);
    }
    // Servers refuse a history with a broken or unknown call, so such a turn goes back as text.
    let all_are_answers =
        answers.len() == calls.len() && calls.iter().all(|call| call.name == tool_name);
    if all_are_objects && all_are_answers {
        let id = |call: &ToolCall<'_>| call.id.as_str().map(String::from);
        reply.tool_turn = Some(ToolTurn {
            turn: turn(),
            call_ids: calls.iter().map(id).collect(),
        });
    }
    reply
}

/// A server that forces JSON from the first token never sees the end of the model's thinking, and
/// files the answer under it. JSON amid other reasoning is a draft, and is not taken.
pub fn or_from_reasoning(mut reply: Reply) -> Reply {
    let has_only_reasoning = reply.text.trim().is_empty() && !reply.reasoning.trim().is_empty();
    if reply.finish != Finish::Complete || reply.slip.is_some() || !has_only_reasoning {
        return reply;
    }
    if let Ok(Value::Object(_) | Value::Array(_)) = reply.reasoning.parse() {
        reply.text = reply.reasoning.clone();
        reply.slip = Some(Slip::AnswerAsReasoning);
    } else {
        reply.slip = Some(Slip::OnlyReasoning);
    }
    reply
}

/// A reply that the server turned down, and did not pass on.
pub fn rejected(words: &str) -> Reply {
    Reply {
        slip: Some(Slip::Rejected(words.into())),
        ..Reply::new("", Finish::Complete)
    }
}

/// The same for a reply whose reasoning and usage came all the same.
pub fn as_rejected(reply: Reply, words: &str) -> Reply {
    Reply {
        reasoning: reply.reasoning,
        stop_reason: reply.stop_reason,
        usage: reply.usage,
        ..rejected(words)
    }
}
