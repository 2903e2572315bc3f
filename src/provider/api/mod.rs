//! The wire formats, a file each. They build bodies and read replies, and do no I/O.
//!
//! A vendor is named only in its own file and in this one, and the rest of the crate asks through
//! [`Api`]. Gateways pass on other vendors' errors, so what any API says of errors is tried on
//! the errors of all. To add one, write its file and put it in [`APIS`].

mod anthropic;
mod attached;
mod chat_errors;
mod chat_stream;
mod draft;
mod gemini;
mod inline;
pub mod logged;
mod logprobs;
mod ollama;
mod openai_chat;
mod openai_responses;
pub mod programs;
mod reading;
mod response;
mod responses_stream;
#[cfg(test)]
mod tests;
mod writing;

pub use super::preview::{Preview, body_of};
pub use attached::attachments;
pub use draft::{Abilities, Draft, body_for};
pub use inline::{decode_inline, lacks_bytes, without_bytes, without_bytes_of, without_echoes};
pub use response::{reply_in_any_error, reply_in_response};

use super::complaint::Complaint;
use super::failure::Cause;
use super::strict::StrictRules;
use crate::repair::Reply;
use crate::wording::{Phrase, phrase};
use reqwest::header::HeaderMap;
use serde_json::Value;
use std::time::Duration;

/// The one list of vendors.
pub const APIS: &[&dyn Api] = &[
    &openai_chat::Chat,
    &openai_responses::Responses,
    &anthropic::Anthropic,
    &gemini::Gemini,
    &ollama::Ollama,
];

/// The format of an endpoint that names none.
pub const USUAL: &dyn Api = &openai_chat::Chat;

/// A model to show in advice.
pub const EXAMPLE_MODEL: &str = "ollama:qwen3";

/// What to suggest for a model that the built-in one cannot run.
#[cfg(feature = "local")]
pub const MODEL_RUNNERS: &str = crate::wording::marked!("Ollama or llama.cpp");

/// A 404 often means that the server speaks another API, so this covers them all.
pub fn not_found_advice() -> Phrase {
    phrase!(
        "Check the model's name (for Ollama, `ollama pull` it) and the base URL, which ends in \
         /v1 only for OpenAI's API"
    )
}

pub fn names() -> Vec<&'static str> {
    APIS.iter().map(|api| api.name()).collect()
}

pub fn named(name: &str) -> Option<&'static dyn Api> {
    APIS.iter().copied().find(|api| api.name() == name)
}

/// A model's name without the folder that some listings put before it.
pub fn bare_model_name(listed: &str) -> &str {
    listed.trim_start_matches("models/")
}

pub trait Api: Sync {
    /// As in `--model NAME:…`, and in an endpoint's `api`.
    fn name(&self) -> &'static str;

    /// As a sentence names it.
    fn title(&self) -> &'static str {
        self.name()
    }

    fn defaults(&self) -> Defaults;

    fn abilities(&self) -> Abilities;

    fn strict_rules(&self) -> StrictRules;

    /// Why a tool may not have this key at its root.
    fn tool_key_problem(&self, _key: &str) -> Option<Phrase> {
        None
    }

    fn path(&self, draft: &Draft<'_>) -> String;

    /// Of a draft that its abilities allow.
    fn body(&self, draft: &Draft<'_>) -> Value;

    /// Adds what asks for each token's likelihood. Returns whether the API has a way to.
    fn ask_for_logprobs(&self, _body: &mut Value) -> bool {
        false
    }

    /// Builds up, event by event, the body that an unstreamed call would have returned.
    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta;

    /// A stop reason that is missing, unknown or an error gives an unfinished reply. With no
    /// `tool_name`, the tool that is called first is the right one.
    fn read(&self, whole: &Value, tool_name: Option<&str>) -> Reply;

    /// Whether a stream has had its final event, for an API in which that may lack a stop reason.
    fn has_ended(&self, _whole: &Value) -> bool {
        false
    }

    /// Says what cut a reply to `body`, for an API whose stop reason does not.
    fn explain_cut(&self, _body: &Value, _reply: &mut Reply) {}

    fn error_signs(&self) -> ErrorSigns {
        ErrorSigns::default()
    }

    /// The reply in an error, where that is really the model's slip or refusal.
    fn reply_in_error(&self, _error: &Value, _tool_name: Option<&str>) -> Option<Reply> {
        None
    }

    /// The wait that an error asks for in its body.
    fn wait_in_error(&self, _error: &Value) -> Option<Duration> {
        None
    }

    /// Drops or weakens a field that reask can do without, if the server objects to it.
    /// Returns what to tell the user, if the body changed.
    fn simplify(&self, _body: &mut Value, _objection: &Complaint) -> Option<Phrase> {
        None
    }

    /// The same for a field that only concerns streaming, and so may go from an app's request too.
    fn simplify_stream(&self, _body: &mut Value, _objection: &Complaint) -> Option<Phrase> {
        None
    }

    /// Where the list of models goes on after this page.
    fn next_models_path(&self, _page: &Value) -> Option<String> {
        None
    }

    /// Whether these headers are of a server that closes connections that it offered to keep.
    fn drops_connections(&self, _response: &HeaderMap) -> bool {
        false
    }

    /// The token limit's field at this host, for an API whose servers differ on it.
    fn limit_field(&self, _host: &str) -> &'static str {
        "max_tokens"
    }
}

/// Where a provider's own SDK looks for its address and key.
pub struct Defaults {
    pub url: &'static str,
    pub url_variable: &'static str,
    /// The port of an address that is given as a bare host, if the SDK takes one.
    pub bare_host_port: Option<u16>,
    /// In order of precedence.
    pub key_variables: &'static [&'static str],
    /// Read if none of those is set, and sent as a bearer token.
    pub token_variable: Option<&'static str>,
    /// Whether the server at `url` refuses a call that has no key.
    pub needs_key: bool,
    pub key_header: &'static str,
    pub headers: &'static [(&'static str, &'static str)],
    pub models_path: &'static str,
}

/// How an API's errors show their cause, where the status does not.
#[derive(Default)]
pub struct ErrorSigns {
    pub causes: &'static [(Sign, Cause)],
    /// Parts of codes, and the status that each stands for in an error that comes inside a 200.
    pub statuses: &'static [(&'static str, u16)],
    /// Stop reasons that mean a full context.
    pub overflow_stops: &'static [&'static str],
    /// Stop reasons that another try may not meet.
    pub passing_stops: &'static [&'static str],
}

/// Something to look for in an error. Texts are in lower case.
#[derive(Clone, Copy)]
pub enum Sign {
    /// A part of one of its codes.
    Code(&'static str),
    /// The whole of one, where a longer code may mean something else.
    WholeCode(&'static str),
    /// A JSON Pointer to a field that it has.
    Field(&'static str),
    /// How its message begins, for a cause that the provider gives no code.
    Opening(&'static str),
    /// The same for words anywhere in its message, under one of these statuses. They do not count
    /// where the error quotes them.
    Words(&'static [u16], &'static str),
}

impl Sign {
    /// Words count for less than any code.
    pub fn is_in_words(self) -> bool {
        matches!(self, Self::Opening(_) | Self::Words(..))
    }
}

/// The statuses under which servers turn down a request that they cannot run.
const CANNOT_RUN: &[u16] = &[400, 413, 422, 500];

/// What one stream event added.
#[derive(Default)]
pub struct Delta {
    pub text: String,
    pub is_final: bool,
}

impl Delta {
    const FINAL: Self = Self {
        text: String::new(),
        is_final: true,
    };

    fn of(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            is_final: false,
        }
    }
}
