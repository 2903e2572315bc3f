//! The wire formats read the other way: what a request that an app sent asks for.

mod anthropic;
mod blank;
mod conversation;
mod dialect;
mod embedded;
mod form;
mod gemini;
mod knobs;
mod ollama;
mod open_api;
mod openai_chat;
mod openai_responses;
mod reshape;
mod secrets;
pub mod sequel;
mod spot;
mod turns;

pub use embedded::embedded_schema;
pub use form::without_streaming;
pub use reshape::reshape;

use super::Api;
use crate::repair::{Message, Role};
use crate::task::settings::{Mode, Settings};
use crate::wording::{Phrase, phrase};
use dialect::{DIALECTS, Dialect};
use serde_json::Value;
use spot::Spot;

/// A request that an app sent, in the same form for every provider.
#[derive(Clone)]
pub struct LoggedRequest {
    pub api: &'static dyn Api,
    /// As logged.
    pub body: Value,
    /// The system text first. A tool's result is a user's turn, after one with a `tool_turn`.
    pub messages: Vec<Message>,
    /// That of the response format, or of the forced or only tool.
    pub schema: Option<Value>,
    /// The name of that format or tool.
    pub schema_name: Option<String>,
    /// The model as `PROVIDER:NAME`, the mode, `stream`, and whatever else a setting can hold.
    pub settings: Settings,
}

impl LoggedRequest {
    /// The API is told by the path, which may be a whole URL, or else by the body's shape.
    pub fn read(body: Value, url_path: Option<&str>) -> Result<Self, Phrase> {
        let path = bare_path(url_path.unwrap_or_default());
        let root = Spot::root(&body);
        let by_shape = || DIALECTS.iter().copied().find(|one| one.recognises(&root));
        let Some(dialect) = dialect_of_path(&path).or_else(by_shape) else {
            return Err(phrase!(
                "this is no request for a reply: it has no `messages`, `input` or `contents`"
            ));
        };
        let messages = turns::messages_of(dialect, &root);
        if !messages.iter().any(|message| message.role == Role::User) {
            let place = dialect.places().conversation;
            return Err(phrase!(
                "the request has no user's turn in `{place}`",
                place
            ));
        }
        let asking = dialect::asking(dialect, &root);
        let mut settings = Settings {
            model: model_of(dialect, &root, &path),
            mode: asking.as_ref().map_or(Mode::Prompt, |asking| asking.mode),
            stream: dialect.streams(&root, &path),
            ..Settings::default()
        };
        knobs::read(dialect.places(), &root, &mut settings);
        let (schema, name) = asking.map_or((None, None), |asking| (asking.schema, asking.name));
        Ok(Self {
            api: dialect.api(),
            messages,
            schema: schema.map(|schema| dialect.json_schema(&schema)),
            schema_name: name.map(|name| name.text().into()),
            settings,
            body,
        })
    }

    fn dialect(&self) -> &'static dyn Dialect {
        dialect::dialect_of(self.api).unwrap_or(&openai_chat::ChatRequests)
    }

    /// The system text, the turns before the last of the user's, and that one.
    pub fn opening(&self) -> (&str, &[Message], Option<&Message>) {
        let (system, rest) = match self.messages.split_first() {
            Some((first, rest)) if first.role == Role::System => (first.text.as_str(), rest),
            _ => ("", self.messages.as_slice()),
        };
        let last = rest.iter().rposition(|message| message.role == Role::User);
        let (turns, rest) = rest.split_at(last.unwrap_or(rest.len()));
        (system, turns, rest.first())
    }
}

/// The API whose calls for a reply go to this path or URL.
pub fn api_of_path(path: &str) -> Option<&'static dyn Api> {
    dialect_of_path(&bare_path(path)).map(Dialect::api)
}

fn dialect_of_path(path: &str) -> Option<&'static dyn Dialect> {
    DIALECTS.iter().copied().find(|one| one.serves(path))
}

fn bare_path(url: &str) -> String {
    let path = url.split(['?', '#']).next().unwrap_or_default();
    let path = path.trim_matches('/').replace("%3A", ":");
    format!("/{path}")
}

/// Empty if none is named, as in a line of a fine-tuning file.
fn model_of(dialect: &dyn Dialect, body: &Spot<'_>, path: &str) -> String {
    let name = match body.at("model").text() {
        "" => dialect.model_in_path(path),
        name => Some(name.into()),
    };
    name.map_or(String::new(), |name| {
        format!("{}:{name}", dialect.api().name())
    })
}
