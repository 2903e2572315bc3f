//! What the wire formats share in building a request.

use crate::repair::{Message, Role, ToolTurn};
use serde_json::{Value, json};

pub const TOOL_DESCRIPTION: &str = "Gives the answer as structured data.";

/// A conversation, with the feedback on a tool call told apart from a user's turn.
pub enum Turn<'m> {
    Text(&'m Message),
    /// The model's call, and the errors that answer it.
    Tool(&'m ToolTurn, &'m str),
}

pub fn turns(messages: &[Message]) -> Vec<Turn<'_>> {
    let mut turns = Vec::new();
    let mut messages = messages.iter();
    while let Some(message) = messages.next() {
        match &message.tool_turn {
            Some(call) => {
                let errors = messages.next().map_or("", |answer| &answer.text);
                turns.push(Turn::Tool(call, errors));
            }
            None => turns.push(Turn::Text(message)),
        }
    }
    turns
}

/// The system text, for an API that takes it apart, and the rest.
pub fn split_system(messages: &[Message]) -> (Option<&str>, &[Message]) {
    match messages.split_first() {
        Some((first, rest)) if first.role == Role::System => (Some(&first.text), rest),
        _ => (None, messages),
    }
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

/// Puts `weaker` in place of the body's `tool_choice`, if the server complained of that field.
pub fn weaken_tool_choice(body: &mut Value, complaint: &str, weaker: Value) -> bool {
    let names_the_field = complaint
        .to_lowercase()
        .replace(' ', "_")
        .contains("tool_choice");
    if names_the_field
        && let Some(choice) = body.get_mut("tool_choice")
        && *choice != weaker
    {
        *choice = weaker;
        return true;
    }
    false
}
