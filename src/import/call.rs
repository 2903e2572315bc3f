//! A usable call, with its reply read and nothing left of its headers or its query.

use super::address;
use super::entry::{Found, GivenSchema, LogEntry, LoggedAnswer, Whence};
use crate::error::{Error, Result};
use crate::json::cleanup;
use crate::provider::api::logged::{LoggedRequest, api_of_path};
use crate::provider::api::{lacks_bytes, reply_in_response};
use crate::task::case::ReplyFault;
use crate::task::settings::Mode;
use crate::wording::{Phrase, phrase};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize)]
pub struct ImportedCall {
    pub whence: Whence,
    pub id: Option<String>,
    pub body: Value,
    pub path: Option<String>,
    pub base_url: Option<String>,
    pub schema: Option<GivenSchema>,
    pub reply: Option<String>,
    pub reply_was: Option<ReplyFault>,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "crate::json::present"
    )]
    pub expect: Option<Value>,
}

/// The error is what the entry turns out to be.
pub fn request_in(entry: &LogEntry) -> Result<LoggedRequest, Found> {
    let body = &entry.body;
    let path = entry.url.as_deref().map(address::path_of);
    // A gateway may have a path of its own, but other calls have an `input` or `messages` too.
    let is_other = match &path {
        Some(path) if api_of_path(path).is_some() => false,
        Some(path) => {
            let has_turns = body.get("messages").or(body.get("contents")).is_some();
            !has_turns || path.to_lowercase().ends_with("tokens")
        }
        None => body["model"]
            .as_str()
            .is_some_and(|name| name.contains("embed")),
    };
    if is_other {
        return Err(Found::OtherTraffic);
    }
    LoggedRequest::read(body.clone(), path.as_deref()).map_err(Found::Bad)
}

impl ImportedCall {
    /// With what the user should know of it.
    pub fn new(whence: Whence, entry: LogEntry, request: &LoggedRequest) -> (Self, Option<Phrase>) {
        let url = entry.url.as_deref();
        let mut call = Self {
            whence,
            id: entry.id.filter(|id| !id.is_empty()),
            body: entry.body,
            path: url.map(address::path_of),
            base_url: url.and_then(|url| address::base_url(url, request.api)),
            schema: entry.schema,
            reply: None,
            reply_was: None,
            expect: entry.expect,
        };
        let remark = call.take(entry.answer, request);
        (call, remark)
    }

    fn take(&mut self, answer: LoggedAnswer, request: &LoggedRequest) -> Option<Phrase> {
        match answer {
            LoggedAnswer::Absent => None,
            // The server's own words are not shown, since they may quote a key.
            LoggedAnswer::Failed => Some(phrase!(
                "no `reply`: the response is an error, or holds nothing that the API sends"
            )),
            LoggedAnswer::Response(body) => {
                let is_tool = request.settings.mode == Mode::Tool;
                let tool = request.schema_name.as_deref().filter(|_| is_tool);
                let reply = reply_in_response(request.api, tool, body.as_bytes());
                self.take(
                    reply.map_or(LoggedAnswer::Failed, LoggedAnswer::of),
                    request,
                )
            }
            LoggedAnswer::Read(text, fault) => {
                self.reply = Some(text);
                self.reply_was = fault;
                None
            }
            LoggedAnswer::Taught(text) => {
                let document = cleanup::strict(unfenced(&text));
                self.expect = document.ok().map(|document| document.value);
                match self.expect {
                    Some(_) => None,
                    None => Some(phrase!("no `expect`: the answer is not JSON")),
                }
            }
        }
    }

    pub fn request(&self) -> Result<LoggedRequest> {
        LoggedRequest::read(self.body.clone(), self.path.as_deref()).map_err(Error::new)
    }

    pub fn lacks_bytes(&self) -> bool {
        lacks_bytes(&self.body)
    }
}

fn unfenced(answer: &str) -> &str {
    let inside = answer.trim().strip_prefix("```");
    let inside = inside.and_then(|rest| rest.strip_suffix("```"));
    inside.map_or(answer, |inside| inside.trim_start_matches("json"))
}
