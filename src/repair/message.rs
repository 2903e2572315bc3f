//! A conversation, in the same form for every provider.

use crate::task::{Attachment, Role};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_turn: Option<ToolTurn>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// The id of the example that this turn is the question or the answer of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
}

impl Message {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self {
            role,
            text: text.into(),
            tool_turn: None,
            attachments: Vec::new(),
            example: None,
        }
    }

    pub fn is_example_answer(&self) -> bool {
        self.example.is_some() && self.role == Role::Assistant
    }
}

/// A turn that called the tool, as received: ids, thinking and signatures must go back unchanged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolTurn {
    pub turn: Value,
    pub call_ids: Vec<Option<String>>,
}

/// A conversation as one text, for reading or for pasting into a chat window.
pub fn transcript(messages: &[Message]) -> String {
    if let [only] = messages {
        return only.text.clone();
    }
    let turns: Vec<String> = messages
        .iter()
        .map(|message| format!("[{}]\n{}", message.role, message.text))
        .collect();
    turns.join("\n\n")
}
