//! What a log holds, whatever its format.

use crate::repair::{Attempt, Finish, Reply, Run, Slip};
use crate::task::TaskSpec;
use crate::task::case::ReplyFault;
use crate::wording::{Phrase, phrase};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// Where in its log something stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Whence {
    Line(u64),
    /// Of an archive, which may be all on one line, or of a list of runs.
    Entry(u64),
}

impl Whence {
    pub fn number(self) -> u64 {
        match self {
            Self::Line(number) | Self::Entry(number) => number,
        }
    }
}

pub enum Found {
    Call(Box<LogEntry>),
    /// What is wrong with it.
    Bad(Phrase),
    /// A call that asks no model for a reply.
    OtherTraffic,
    /// A line of a batch's output.
    ReplyAlone,
}

pub struct LogEntry {
    pub body: Value,
    /// As logged, so it may hold a key.
    pub url: Option<String>,
    pub id: Option<String>,
    pub answer: LoggedAnswer,
    pub expect: Option<Value>,
    /// For a request that has none of its own.
    pub schema: Option<GivenSchema>,
}

#[derive(Serialize, Deserialize)]
pub enum LoggedAnswer {
    Absent,
    /// The call failed, and there is no response to read.
    Failed,
    /// The body of the response: JSON, or the text of a stream.
    Response(String),
    /// A reply that has been read before.
    Read(String, Option<ReplyFault>),
    /// What a fine-tuning file wants the model to answer.
    Taught(String),
}

impl LoggedAnswer {
    pub fn of(reply: Reply) -> Self {
        let slip = reply.slip.as_ref();
        // A case cannot say what the slip was, and its text must not pass for an answer.
        let has_slipped = slip.is_some_and(|slip| *slip != Slip::AnswerAsReasoning);
        let fault = match reply.finish {
            Finish::Unfinished if reply.text.is_empty() => return Self::Failed,
            Finish::Complete if !has_slipped => None,
            Finish::Complete | Finish::Unfinished => Some(ReplyFault::Unfinished),
            Finish::Truncated => Some(ReplyFault::Truncated),
            Finish::Refused => Some(ReplyFault::Refused),
        };
        Self::Read(reply.text, fault)
    }
}

/// A schema from outside the request, with the files that it refers to.
#[derive(Clone, Serialize, Deserialize)]
pub struct GivenSchema {
    pub text: String,
    pub files: BTreeMap<String, String>,
}

impl GivenSchema {
    /// Nothing for a task that takes any value.
    pub fn of(task: &TaskSpec) -> Option<Self> {
        (task.schema.trim() != "{}").then(|| Self {
            text: task.schema.clone(),
            files: task.schema_files.clone(),
        })
    }
}

impl LogEntry {
    pub fn of(body: Value, url: Option<&str>) -> Self {
        Self {
            body,
            url: url.map(String::from),
            id: None,
            answer: LoggedAnswer::Absent,
            expect: None,
            schema: None,
        }
    }
}

impl Found {
    /// A run's first call.
    pub fn in_run(run: &Run) -> Self {
        let is_whole = |call: &&Attempt| call.request.is_object() && call.wire.is_some();
        let Some(first) = run.calls().next().filter(is_whole) else {
            return Self::Bad(phrase!(
                "the run's record holds no HTTP request: none was made, or only metadata was kept"
            ));
        };
        Self::Call(Box::new(LogEntry {
            body: first.request.clone(),
            url: first.wire.as_ref().map(|wire| wire.url.clone()),
            id: Some(run.id.clone()),
            answer: LoggedAnswer::of(first.own_reply()),
            expect: run.expect.clone(),
            schema: run.task.as_deref().and_then(GivenSchema::of),
        }))
    }
}
