//! What the wire formats share in building a request.

use crate::provider::complaint::Complaint;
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

/// Takes one step from the named tool to `any_tool`, and from that to `free_choice`, if the server
/// objects to `tool_choice`. With only one tool, the first step forces the same call.
pub fn weaken_tool_choice(
    body: &mut Value,
    objection: &Complaint,
    any_tool: Option<Value>,
    free_choice: Value,
) -> Option<&'static str> {
    let choice = body.get_mut("tool_choice")?;
    if *choice == free_choice || !objection.is_about("tool_choice") {
        return None;
    }
    if let Some(any_tool) = any_tool
        && *choice != any_tool
    {
        *choice = any_tool;
        return Some("the server refuses a tool_choice that names a tool, so any call is required");
    }
    *choice = free_choice;
    Some("this model cannot be forced to call a tool, so it is only offered one")
}
