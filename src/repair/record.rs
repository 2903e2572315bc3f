//! The run record: what `run --json` prints, history stores and `replay` plays.

use crate::check::damage::Damage;
use crate::error::{Error, Result, bail};
use crate::issue::{Issue, Stage};
use crate::json::cleanup::Edit;
use crate::named::named_enum;
use crate::task::settings::{Mode, OnExhausted};
use crate::task::{Case, TaskSpec, Vars};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;

const VERSION: u32 = 1;

/// Everything that happened to one input.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Run {
    pub version: u32,
    /// The case's id.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// The same for the same task, settings and input.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub key: String,
    pub outcome: Outcome,
    /// Present only when the outcome is valid.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "crate::json::present"
    )]
    pub value: Option<Value>,
    /// Why it ended without a value, and what to try.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    pub attempts: Vec<Attempt>,
    /// A last call that failed, was cancelled or could not be judged. It is not an attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) unfinished: Option<Attempt>,
    /// The task's default, when it was printed in place of a value.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "crate::json::present"
    )]
    pub(crate) default: Option<Value>,
    /// The run's number in history, when it waits there for a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) review: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) started: Option<jiff::Timestamp>,
    /// Says that the replies were not live: `scripted`, `recorded from …`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) label: String,
    /// How many attempts this run shares with the one that it branched from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) branched_after: Option<usize>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) input: String,
    #[serde(skip_serializing_if = "Vars::is_empty")]
    pub(crate) vars: Vars,
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "crate::json::present"
    )]
    pub(crate) expect: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) task: Option<Arc<TaskSpec>>,
}

/// How a run ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    Valid,
    Invalid,
    Truncated,
    Refused,
    OverBudget,
    ProviderError,
    /// Also a run that has not ended yet.
    #[default]
    Cancelled,
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(match self {
            Self::Valid => "valid",
            Self::Invalid => "invalid",
            Self::Truncated => "truncated",
            Self::Refused => "refused",
            Self::OverBudget => "over budget",
            Self::ProviderError => "provider error",
            Self::Cancelled => "cancelled",
        })
    }
}

/// One call and the verdict on its reply.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Attempt {
    /// The body as sent.
    pub request: Value,
    /// The reply, byte for byte.
    pub raw: String,
    pub(crate) cleanups: Vec<Edit>,
    pub issues: Vec<Issue>,
    pub(crate) damage: Vec<Damage>,
    /// The text sent back after this attempt.
    pub feedback: Option<String>,
    /// What reask had written, if the user edited the feedback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) feedback_before_edit: Option<String>,
    pub(crate) ask: Ask,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) max_tokens: Option<u32>,
    /// The request's conversation, in the same form for every provider.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) messages: Vec<Message>,
    /// The pointers that a patch was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) patch_paths: Vec<String>,
    /// Where this call's text begins in `raw`, after the cut-off text that it continues.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) continued_at: Option<usize>,
    /// How the schema sent in strict mode differs from the task's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) relaxed: Vec<String>,
    /// Whether the provider was told to write null for an optional key that it leaves out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) null_means_absent: bool,
    pub(crate) finish: Finish,
    /// The provider's own word for why it stopped.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) stop_reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) reasoning: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tool_turn: Option<ToolTurn>,
    /// The value that was checked, valid or not: after cleanup, and after merging a patch.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "crate::json::present"
    )]
    pub(crate) parsed: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cost: Option<f64>,
    pub(crate) ms: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) retries: Vec<Retry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) wire: Option<Wire>,
}

/// What a call asked for.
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    #[default]
    Complete,
    Truncated,
    Refused,
    /// Only for `Run::unfinished`.
    Unfinished,
}

named_enum!(Role { System = "system", User = "user", Assistant = "assistant" });

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_turn: Option<ToolTurn>,
}

impl Message {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self {
            role,
            text: text.into(),
            tool_turn: None,
        }
    }
}

/// A turn that called the tool, as received: ids, thinking and signatures must go back unchanged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolTurn {
    pub turn: Value,
    pub call_ids: Vec<Option<String>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
}

/// A transport failure, and the wait before the call was sent again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Retry {
    pub reason: String,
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

impl Run {
    pub(crate) fn begin(task: Arc<TaskSpec>, case: Case) -> Self {
        let Case {
            id,
            input,
            vars,
            expect,
        } = case;
        Self {
            version: VERSION,
            id,
            input,
            vars,
            expect,
            task: Some(task),
            ..Self::default()
        }
    }

    /// The record of a case that a mistake kept from being sent.
    pub(crate) fn never_sent(job: &super::Job, case: Case, mistake: &Error) -> Self {
        Self {
            outcome: Outcome::Invalid,
            reason: mistake.to_string(),
            ..Self::begin(Arc::clone(&job.task), case)
        }
    }

    /// Reads a record that this or an earlier reask wrote.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let not_a_record = |error: serde_json::Error| {
            Error::new(format!(
                "not a run record ({error}); make one with `reask run --json`"
            ))
        };
        let run = serde_json::from_str::<Self>(text);
        // A newer record may not parse, and its version is then the cause to name.
        let version = match &run {
            Ok(run) if run.version > 0 => run.version,
            _ => {
                serde_json::from_str::<Header>(text)
                    .map_err(not_a_record)?
                    .version
            }
        };
        if version > VERSION {
            bail!(
                "a run record of version {version}, and this reask reads up to {VERSION}; upgrade reask"
            );
        }
        run.map_err(not_a_record)
    }

    /// The record as one line of JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub(crate) fn case(&self) -> Case {
        Case {
            id: self.id.clone(),
            input: self.input.clone(),
            vars: self.vars.clone(),
            expect: self.expect.clone(),
        }
    }

    /// The attempts, and then the unfinished call.
    pub(crate) fn calls(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().chain(&self.unfinished)
    }

    pub(crate) fn tokens(&self) -> u64 {
        self.calls()
            .map(Attempt::tokens)
            .fold(0, u64::saturating_add)
    }

    pub(crate) fn ms(&self) -> u64 {
        self.calls()
            .map(|call| call.ms)
            .fold(0, u64::saturating_add)
    }

    /// Whether the model had its chances and gave no valid value.
    pub(crate) fn is_exhausted(&self) -> bool {
        matches!(
            self.outcome,
            Outcome::Invalid | Outcome::Truncated | Outcome::Refused | Outcome::OverBudget
        ) && self.calls().next().is_some()
    }

    /// Whether the task wants a person to look at this result.
    pub(crate) fn needs_review(&self) -> bool {
        self.task.as_ref().is_some_and(|task| {
            if self.value.is_some() {
                task.settings.require_approval
            } else {
                task.settings.on_exhausted == OnExhausted::Review && self.is_exhausted()
            }
        })
    }

    pub(crate) fn task_name(&self) -> &str {
        self.task.as_ref().map_or("", |task| &task.name)
    }
}

impl Attempt {
    pub(crate) fn is_valid(&self) -> bool {
        self.finish == Finish::Complete && self.issues.is_empty() && self.parsed.is_some()
    }

    pub(crate) fn failed_stage(&self) -> Option<Stage> {
        self.issues.iter().map(|issue| issue.stage).min()
    }

    pub(crate) fn tokens(&self) -> u64 {
        self.usage
            .map_or(0, |usage| usage.input.saturating_add(usage.output))
    }

    /// `✓ valid`, `✗ schema ×2`, `✗ truncated`.
    pub(crate) fn verdict(&self) -> String {
        match (self.finish, self.failed_stage(), self.issues.len()) {
            (Finish::Truncated, ..) => "✗ truncated".into(),
            (Finish::Refused, ..) => "✗ refused".into(),
            (Finish::Unfinished, ..) => "– unfinished".into(),
            (_, None, _) => "✓ valid".into(),
            (_, Some(stage), 1) => format!("✗ {}", stage.name()),
            (_, Some(stage), count) => format!("✗ {} ×{count}", stage.name()),
        }
    }

    /// The kinds of cleanup edit, each with its count: `code fence ×2, prose`.
    pub(crate) fn cleanup_summary(&self) -> String {
        let mut counts = std::collections::BTreeMap::new();
        self.cleanups
            .iter()
            .for_each(|edit| *counts.entry(edit.kind).or_insert(0_usize) += 1);
        let names = counts.into_iter().map(|(kind, count)| {
            if count == 1 {
                kind.name().into()
            } else {
                format!("{} ×{count}", kind.name())
            }
        });
        names.collect::<Vec<String>>().join(", ")
    }
}

/// A conversation as one text, for reading or for pasting into a chat window.
pub fn transcript(messages: &[Message]) -> String {
    match messages {
        [only] => only.text.clone(),
        _ => messages
            .iter()
            .map(|message| format!("[{}]\n{}", message.role, message.text))
            .collect::<Vec<_>>()
            .join("\n\n"),
    }
}
