//! The wire formats, a file each. They build bodies and read replies, and do no I/O.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod responses;

use crate::named::named_enum;
use crate::repair::record::{ToolTurn, Usage};
use crate::repair::{Finish, Message, Role};
use crate::task::settings::Mode;
use serde_json::{Map, Value};

named_enum!(
    /// A wire format, under the name of the provider that defines it.
    ApiKind { Chat = "openai", Responses = "openai-responses", Anthropic = "anthropic", Gemini = "gemini", Ollama = "ollama" }
);

pub fn names() -> Vec<&'static str> {
    <ApiKind as crate::named::Named>::ALL
        .iter()
        .map(|kind| crate::named::Named::name(*kind))
        .collect()
}

impl ApiKind {
    pub fn api(self) -> &'static dyn Api {
        match self {
            Self::Chat => &chat::Chat,
            Self::Responses => &responses::Responses,
            Self::Anthropic => &anthropic::Anthropic,
            Self::Gemini => &gemini::Gemini,
            Self::Ollama => &ollama::Ollama,
        }
    }
}

/// Where a provider's own SDK looks for its address and key.
pub struct Defaults {
    pub url: &'static str,
    pub url_variable: &'static str,
    /// In order of precedence.
    pub key_variables: &'static [&'static str],
    pub key_header: &'static str,
    pub headers: &'static [(&'static str, &'static str)],
    pub models_path: &'static str,
}

pub struct Request<'r> {
    pub model: &'r str,
    pub messages: &'r [Message],
    pub mode: Mode,
    pub schema: &'r Value,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    pub stream: bool,
    /// What Chat Completions calls the token limit on this server.
    pub limit_field: &'r str,
}

#[derive(Debug, Default)]
pub struct Reply {
    pub text: String,
    pub reasoning: String,
    /// Nothing for a stop reason that is missing, unknown or an error: those are never success.
    pub finish: Option<Finish>,
    pub stop_reason: String,
    pub usage: Option<Usage>,
    pub tool_turn: Option<ToolTurn>,
}

/// What one stream event added.
#[derive(Default)]
pub struct Delta {
    pub text: String,
    pub is_final: bool,
}

pub trait Api: Sync {
    fn defaults(&self) -> Defaults;
    fn path(&self, request: &Request<'_>) -> String;
    /// An error says what this API cannot do.
    fn body(&self, request: &Request<'_>) -> Result<Value, String>;
    /// Builds up, event by event, the body that an unstreamed call would have returned.
    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta;
    fn read(&self, whole: &Value) -> Reply;

    /// A limit to send when the user set none, for an API that requires one.
    fn required_limit(&self) -> Option<u32> {
        None
    }

    /// A weaker `tool_choice`, for a model that refuses to be forced.
    fn unforced_tool_choice(&self) -> Option<Value> {
        None
    }
}

const TOOL_DESCRIPTION: &str = "Gives the answer as structured data.";

/// A conversation, with the feedback on a tool call told apart from a user's turn.
enum Turn<'m> {
    Text(&'m Message),
    /// The model's call, and the errors that answer it.
    Tool(&'m ToolTurn, &'m str),
}

fn turns(messages: &[Message]) -> Vec<Turn<'_>> {
    let mut messages = messages.iter();
    let next = || {
        let message = messages.next()?;
        Some(match &message.tool_turn {
            Some(call) => Turn::Tool(call, messages.next().map_or("", |answer| &answer.text)),
            None => Turn::Text(message),
        })
    };
    std::iter::from_fn(next).collect()
}

/// The system text, for an API that takes it apart, and the rest.
fn split_system(messages: &[Message]) -> (Option<&str>, &[Message]) {
    match messages.split_first() {
        Some((first, rest)) if first.role == Role::System => (Some(&first.text), rest),
        _ => (None, messages),
    }
}

fn plain_message(message: &Message) -> Value {
    serde_json::json!({"role": message.role, "content": message.text})
}

/// Sets a field only if the user set it.
fn set(object: &mut Value, key: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        *slot(object, key) = value.into();
    }
}

/// The member at `key`, made if absent. Indexing would panic on what a server might send.
fn slot<'v>(object: &'v mut Value, key: &str) -> &'v mut Value {
    if !object.is_object() {
        *object = Value::Object(Map::new());
    }
    &mut object[key]
}

/// The item at `index`, or a new last one if there is none: a server's index allocates nothing.
fn item<'v>(list: &'v mut Value, index: &Value) -> &'v mut Value {
    let mut all = if let Value::Array(all) = list.take() {
        all
    } else {
        Vec::new()
    };
    let index = index
        .as_u64()
        .and_then(|index| usize::try_from(index).ok())
        .map_or(all.len(), |index| index.min(all.len()));
    if index == all.len() {
        all.push(Value::Null);
    }
    *list = all.into();
    &mut list[index]
}

/// Adds a streamed piece to the string at `key`, and returns the piece.
fn append<'p>(object: &mut Value, key: &str, piece: &'p Value) -> &'p str {
    let Some(piece) = piece.as_str() else {
        return "";
    };
    match slot(object, key) {
        Value::String(text) => text.push_str(piece),
        other => *other = piece.into(),
    }
    piece
}

/// Copies the members of `from` that are not null.
fn keep(whole: &mut Value, from: &Value, keys: &[&str]) {
    for key in keys {
        set(
            whole,
            key,
            from.get(key).filter(|value| !value.is_null()).cloned(),
        );
    }
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn usage(counts: &Value, inputs: &[&str], outputs: &[&str]) -> Option<Usage> {
    let total = |keys: &[&str]| {
        keys.iter()
            .filter_map(|key| counts[key].as_u64())
            .reduce(u64::saturating_add)
    };
    let (input, output) = (total(inputs), total(outputs));
    input.or(output).map(|_| Usage {
        input: input.unwrap_or_default(),
        output: output.unwrap_or_default(),
    })
}

impl Reply {
    /// Takes the tool calls, as (id, arguments), in place of the text. Several go to cleanup
    /// together, which refuses them if they differ.
    fn with_calls<'v>(
        mut self,
        turn: impl FnOnce() -> Value,
        calls: impl Iterator<Item = (&'v Value, &'v Value)>,
    ) -> Self {
        let arguments = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), String::from)
        };
        let (call_ids, texts): (Vec<_>, Vec<_>) = calls
            .map(|(id, value)| (id.as_str().map(String::from), arguments(value)))
            .unzip();
        if !texts.is_empty() {
            self.text = texts.join("\n");
            self.tool_turn = Some(ToolTurn {
                turn: turn(),
                call_ids,
            });
        }
        self
    }
}
