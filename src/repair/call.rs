//! What passes between the loop and a provider: a request goes out, and a reply comes back with
//! a trace of the call.

use super::{Message, Slip, ToolTurn};
use crate::check::evidence::TokenOdds;
use crate::json::outline::StandIns;
use crate::task::TaskSpec;
use crate::task::settings::{Mode, Settings};
use crate::wording::Phrase;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;

/// A request, with what else a provider needs to send it.
#[derive(Debug, Clone)]
pub struct Call {
    pub request: Request,
    /// How many attempts came before.
    pub number: usize,
    /// The schema for `strict` and `tool` mode.
    pub schema: Arc<Value>,
    pub settings: Settings,
    pub task: Arc<TaskSpec>,
    /// The case's logged reply.
    pub logged: Option<Reply>,
}

/// What the loop asks of a model, in the same form for every provider.
#[derive(Debug, Clone)]
pub struct Request {
    pub ask: Ask,
    /// `PROVIDER:NAME`.
    pub model: String,
    pub mode: Mode,
    pub max_tokens: Option<u32>,
    pub messages: Vec<Message>,
    /// The ids of the examples among them.
    pub examples: Vec<String>,
    /// The pointers that a patch is asked for.
    pub patch_paths: Vec<String>,
}

/// Why a call is made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    #[default]
    First,
    Append,
    Regenerate,
    Patch,
    Resample,
    /// The same again with a higher token limit.
    Grow,
    Continue,
}

/// What a model answered.
#[derive(Debug, Clone)]
pub struct Reply {
    pub text: String,
    pub finish: Finish,
    pub cut_by: CutBy,
    /// The provider's own word for why it stopped.
    pub stop_reason: String,
    pub reasoning: String,
    pub tool_turn: Option<ToolTurn>,
    pub slip: Option<Slip>,
    pub usage: Option<Usage>,
    /// Empty, unless they were asked for and line up with `text`.
    pub logprobs: Vec<TokenOdds>,
    /// Where this call's part of `text` begins, after the cut-off text that it continues.
    pub continued_at: Option<usize>,
}

impl Reply {
    pub fn new(text: impl Into<String>, finish: Finish) -> Self {
        Self {
            text: text.into(),
            finish,
            cut_by: CutBy::default(),
            stop_reason: String::new(),
            reasoning: String::new(),
            tool_turn: None,
            slip: None,
            usage: None,
            logprobs: Vec::new(),
            continued_at: None,
        }
    }
}

/// Nothing has come yet.
impl Default for Reply {
    fn default() -> Self {
        Self::new("", Finish::Unfinished)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    #[default]
    Complete,
    Truncated,
    Refused,
    /// The call is still out, broke off, or stopped for a reason that does not mean an answer.
    Unfinished,
}

/// What ended a reply that the model did not.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CutBy {
    #[default]
    TokenLimit,
    /// The prompt and the reply filled the model's context.
    Context,
    /// It was stopped for running on in blanks or in a loop.
    Runaway,
}

impl CutBy {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
}

impl Usage {
    /// For a call of which the server reported none.
    pub fn estimate(messages: &[Message], reply: &str) -> Self {
        const BYTES_PER_TOKEN: u64 = 4;
        let sent: usize = messages.iter().map(|message| message.text.len()).sum();
        Self {
            input: sent as u64 / BYTES_PER_TOKEN,
            output: reply.len() as u64 / BYTES_PER_TOKEN,
        }
    }
}

/// The log of one call. A provider writes it as it goes, so that it is true at whichever moment
/// the call fails or is cancelled.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    /// The body as sent.
    pub body: Value,
    /// The token limit that the provider uses where the request has none.
    pub default_limit: Option<u32>,
    /// How the schema sent in strict mode differs from the task's.
    pub relaxed: Vec<Phrase>,
    /// What the model cannot write under that schema, or the provider may refuse in it.
    pub schema_warnings: Vec<Phrase>,
    pub stand_ins: StandIns,
    /// The conversation as sent, if the examples' answers had to be written with stand-ins.
    pub messages: Option<Vec<Message>>,
    /// As much of the reply as has come.
    pub received: Reply,
    pub retries: Vec<Retry>,
    pub wire: Option<Wire>,
    pub ms: u64,
    pub cost: Option<f64>,
}

/// A transport failure, and the wait before the call was sent again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Retry {
    pub reason: Phrase,
    pub wait_ms: u64,
}

/// The HTTP side of a call. A key appears only as the name of its variable.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wire {
    pub url: String,
    pub request_headers: Vec<(String, String)>,
    /// The environment variable whose `$NAME` stands for the key in the headers.
    pub key_variable: Option<String>,
    pub status: Option<u16>,
    pub response_headers: Vec<(String, String)>,
    pub first_byte_ms: Option<u64>,
    pub body: String,
}
