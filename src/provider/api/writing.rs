//! What the wire formats share in building a request.

use super::Draft;
use crate::provider::complaint::Complaint;
use crate::repair::{Message, Role, ToolTurn};
use crate::task::Attachment;
use crate::task::settings::Mode;
use crate::wording::{Phrase, phrase};
use serde_json::{Value, json};

pub fn tool_description(draft: &Draft<'_>) -> Option<Value> {
    draft.by_default("Gives the answer as structured data.".into())
}

/// A conversation, with the feedback on a tool call told apart from a user's turn.
pub enum Turn<'m> {
    Text(&'m Message),
    /// The model's call, and the errors that answer it.
    Tool(&'m ToolTurn, &'m str),
    /// An example's answer in `tool` mode: a call with this id and these arguments. Every API
    /// wants a result after it, which is [`ACCEPTED`].
    Example(String, Value),
}

pub const ACCEPTED: &str = "ok";

pub fn turns(messages: &[Message], mode: Mode) -> Vec<Turn<'_>> {
    let mut turns = Vec::new();
    let mut messages = messages.iter();
    while let Some(message) = messages.next() {
        match &message.tool_turn {
            Some(call) => {
                let errors = messages.next().map_or("", |answer| &answer.text);
                turns.push(Turn::Tool(call, errors));
            }
            None if mode == Mode::Tool && message.is_example_answer() => {
                // Some servers take only ids of nine letters and digits.
                let id = format!("call{:05}", turns.len());
                turns.push(Turn::Example(id, message.text.parse().unwrap_or_default()));
            }
            None => turns.push(Turn::Text(message)),
        }
    }
    turns
}

/// The system turns at the start, for an API that takes them apart, and the rest.
pub fn split_system(messages: &[Message]) -> (&[Message], &[Message]) {
    let system = messages.iter().take_while(|turn| turn.role == Role::System);
    messages.split_at(system.count())
}

/// A turn's attachments and then its text, which is the order that providers advise.
pub fn parts_of(
    message: &Message,
    file_part: impl Fn(&Attachment) -> Value,
    text_part: impl Fn(&str) -> Value,
) -> Vec<Value> {
    let mut parts: Vec<Value> = message.attachments.iter().map(file_part).collect();
    // An empty text part is refused.
    if parts.is_empty() || !message.text.is_empty() {
        parts.push(text_part(&message.text));
    }
    parts
}

/// A turn whose content is its text, or a list of parts if it has attachments.
pub fn message_with(
    message: &Message,
    file_part: impl Fn(&Attachment) -> Value,
    text_part: impl Fn(&str) -> Value,
) -> Value {
    if message.attachments.is_empty() {
        return plain_message(message);
    }
    json!({"role": message.role, "content": parts_of(message, file_part, text_part)})
}

pub fn text_part(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// An object of those members that have a value.
pub fn object<const N: usize>(members: [(&str, Option<Value>); N]) -> Value {
    let mut object = json!({});
    for (key, value) in members {
        set(&mut object, key, value);
    }
    object
}

pub fn plain_message(message: &Message) -> Value {
    json!({"role": message.role, "content": message.text})
}

/// Sets a field only if there is a value for it.
pub fn set(object: &mut Value, key: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        *super::reading::slot(object, key) = value.into();
    }
}

/// Takes one step from the named tool to `any_tool`, and from that to `free_choice`, if the server
/// objects to `tool_choice`. With only one tool, the first step forces the same call.
pub fn weaken_tool_choice(
    body: &mut Value,
    objection: &Complaint,
    any_tool: Option<Value>,
    free_choice: Value,
) -> Option<Phrase> {
    let choice = body.get_mut("tool_choice")?;
    if *choice == free_choice || !objection.is_about("tool_choice") {
        return None;
    }
    if let Some(any_tool) = any_tool
        && *choice != any_tool
    {
        *choice = any_tool;
        return Some(phrase!(
            "the server refuses a tool_choice that names a tool, so any call is required"
        ));
    }
    *choice = free_choice;
    Some(phrase!(
        "this model cannot be forced to call a tool, so it is only offered one"
    ))
}
