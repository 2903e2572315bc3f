//! The run record: what `run --json` prints, history stores and `replay` plays.

mod attempt;
mod glimpse;
mod label;
mod lasting;
mod lazy;
mod origin;

pub use attempt::Attempt;
pub use origin::Origin;

use super::Job;
use crate::error::{Error, Result, bail};
use crate::task::settings::OnExhausted;
use crate::task::{Attachment, Case, ExamplePool, Hints, TaskSpec, Vars};
use crate::wording::{Phrase, phrase};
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
    /// The same, if it has a translation. That is never stored.
    #[serde(skip)]
    pub(crate) translated_reason: Option<Phrase>,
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
    #[serde(rename = "label", skip_serializing_if = "Origin::is_live")]
    pub(crate) origin: Origin,
    /// How many attempts this run shares with the one that it branched from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) branched_after: Option<usize>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) input: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) attachments: Vec<Attachment>,
    #[serde(skip_serializing_if = "Vars::is_empty")]
    pub(crate) vars: Vars,
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "crate::json::present"
    )]
    pub(crate) expect: Option<Value>,
    /// The labelled cases that were shown, so that a branch can show the same.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) examples: Vec<Case>,
    #[serde(skip_serializing_if = "Hints::is_empty")]
    pub(crate) hints: Hints,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) task: Option<Arc<TaskSpec>>,
    /// Whether the task had a validator. The command is not kept, since a record may not name one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_validator: bool,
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
        let name = match self {
            Self::Valid => phrase!("valid"),
            Self::Invalid => phrase!("invalid"),
            Self::Truncated => phrase!("truncated"),
            Self::Refused => phrase!("refused"),
            Self::OverBudget => phrase!("over budget"),
            Self::ProviderError => phrase!("provider error"),
            Self::Cancelled => phrase!("cancelled"),
        };
        name.fmt(formatter)
    }
}

impl Run {
    pub(crate) fn begin(task: Arc<TaskSpec>, case: Case) -> Self {
        let Case {
            id,
            input,
            vars,
            blank: _,
            expect,
            attach: _,
            attachments,
            reply: _,
            reply_was: _,
        } = case;
        Self {
            version: VERSION,
            id,
            input,
            vars,
            expect,
            attachments,
            has_validator: task.validator.is_some(),
            task: Some(task),
            ..Self::default()
        }
    }

    /// The record of a case that a mistake kept from being sent.
    pub(crate) fn never_sent(job: &Job, case: Case, mistake: &Error) -> Self {
        let mut run = Self::begin(Arc::clone(&job.task), case);
        run.outcome = Outcome::Invalid;
        run.set_reason(mistake.message.clone());
        run
    }

    pub(crate) fn set_reason(&mut self, reason: Phrase) {
        self.reason = reason.as_str().into();
        self.translated_reason = reason.is_translated().then_some(reason);
    }

    /// The reason, which is shown in the interface's language unless it was read from a record.
    pub(crate) fn reason_to_show(&self) -> Phrase {
        match &self.translated_reason {
            Some(translated) if *translated == self.reason => translated.clone(),
            _ => self.reason.as_str().into(),
        }
    }

    /// Reads a record that this or an earlier reask wrote.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct VersionField {
            version: u32,
        }
        let not_a_record = |error: serde_json::Error| {
            Error::new(phrase!(
                "not a run record ({error}); make one with `reask run --json`",
                error
            ))
        };
        let run = serde_json::from_str::<Self>(text);
        // A newer record may not parse, and its version is then the cause to name.
        let version = match &run {
            Ok(run) if run.version > 0 => run.version,
            _ => {
                serde_json::from_str::<VersionField>(text)
                    .map_err(not_a_record)?
                    .version
            }
        };
        if version > VERSION {
            bail!(
                "a run record of version {version}, and this reask reads up to {newest}; upgrade \
                 reask",
                version,
                newest = VERSION
            );
        }
        let mut run = run.map_err(not_a_record)?;
        if let Some(task) = &mut run.task
            && let Some(examples) = &mut Arc::make_mut(task).examples
        {
            examples.pool = ExamplePool::new(run.examples.clone());
        }
        Ok(run)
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
            attachments: self.attachments.clone(),
            ..Case::default()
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

    pub(crate) fn cost(&self) -> f64 {
        self.calls().filter_map(|call| call.cost).sum()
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
        let Some(task) = &self.task else {
            return false;
        };
        if self.value.is_some() {
            task.settings.require_approval
        } else {
            task.settings.on_exhausted == OnExhausted::Review && self.is_exhausted()
        }
    }

    pub(crate) fn task_name(&self) -> &str {
        self.task.as_ref().map_or("", |task| &task.name)
    }
}
