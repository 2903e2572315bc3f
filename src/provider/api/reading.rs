//! What the wire formats share in reading a reply. None of it panics, whatever a server sends.

use crate::repair::{Finish, Reply, Slip, TOOL_NAME, ToolTurn, Usage};
use serde_json::{Map, Value};

/// The member at `key`, made if absent.
pub fn slot<'v>(object: &'v mut Value, key: &str) -> &'v mut Value {
    if !object.is_object() {
        *object = Value::Object(Map::new());
    }
    &mut object[key]
}

/// The item at `index`, or a new last one if there is none: a server's index allocates nothing.
pub fn item<'v>(list: &'v mut Value, index: &Value) -> &'v mut Value {
    let length = list.as_array().map_or(0, Vec::len);
    match index.as_u64().map(usize::try_from) {
        Some(Ok(index)) if index < length => &mut list[index],
        _ => {
            push(list, Value::Null);
            &mut list[length]
        }
    }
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
pub fn append<'p>(object: &mut Value, key: &str, piece: &'p Value) -> &'p str {
    let Some(piece) = piece.as_str() else {
        return "";
    };
    match slot(object, key) {
        Value::String(text) => text.push_str(piece),
        other => *other = piece.into(),
    }
    piece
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

pub fn arguments_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(json) => json.clone(),
        value => value.to_string(),
    }
}

/// Models put a namespace before the name, as in `functions.answer`, and servers lose the name.
pub fn is_our_tool(name: &str) -> bool {
    let bare = name.rsplit(['.', ':']).next().unwrap_or_default();
    name.is_empty() || bare.trim().eq_ignore_ascii_case(TOOL_NAME)
}

fn is_object(json: &str) -> bool {
    json.parse().is_ok_and(|value: Value| value.is_object())
}

/// Takes the calls to our tool, if there are any, in place of the reply's text. Several go to
/// cleanup together, which refuses them if they differ. `turn` gives what must be sent back.
pub fn with_calls<'v>(
    mut reply: Reply,
    calls: impl Iterator<Item = ToolCall<'v>>,
    turn: impl FnOnce() -> Value,
) -> Reply {
    let calls: Vec<ToolCall<'_>> = calls.collect();
    let Some(first) = calls.first() else {
        return reply;
    };
    let mut answers: Vec<String> = calls
        .iter()
        .filter(|call| is_our_tool(text(call.name)))
        .map(|call| arguments_text(call.arguments))
        .collect();
    if answers.is_empty() {
        reply.text = arguments_text(first.arguments);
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
        answers.len() == calls.len() && calls.iter().all(|call| call.name == TOOL_NAME);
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
