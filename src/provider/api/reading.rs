//! What the wire formats share in reading a reply. None of it panics, whatever a server sends.

use crate::repair::{Reply, ToolTurn, Usage};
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

pub fn push(list: &mut Value, item: Value) {
    match list {
        Value::Array(items) => items.push(item),
        other => *other = vec![item].into(),
    }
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

/// Copies those of the named members of `from` that are not null.
pub fn keep(whole: &mut Value, from: &Value, keys: &[&str]) {
    for key in keys {
        if !from[key].is_null() {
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

pub struct ToolCall<'v> {
    pub id: &'v Value,
    /// A string of JSON, or the value itself.
    pub arguments: &'v Value,
}

/// Takes the tool calls, if there are any, in place of the reply's text. Several go to cleanup
/// together, which refuses them if they differ. `turn` gives what must be sent back.
pub fn with_calls<'v>(
    mut reply: Reply,
    calls: impl Iterator<Item = ToolCall<'v>>,
    turn: impl FnOnce() -> Value,
) -> Reply {
    let mut call_ids = Vec::new();
    let mut texts = Vec::new();
    for call in calls {
        call_ids.push(call.id.as_str().map(String::from));
        texts.push(match call.arguments {
            Value::String(json) => json.clone(),
            value => value.to_string(),
        });
    }
    if !texts.is_empty() {
        reply.text = texts.join("\n");
        reply.tool_turn = Some(ToolTurn {
            turn: turn(),
            call_ids,
        });
    }
    reply
}
