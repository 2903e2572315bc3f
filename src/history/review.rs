//! A person's decision on a run. reask records it, and never acts on a result itself.

use super::History;
use crate::error::{Result, bail};
use crate::limits;
use crate::named::named_enum;
use crate::repair::{Job, Loop, Run};
use crate::wording::{Phrase, phrase};
use rusqlite::params;
use serde::Serialize;
use serde_json::Value;

named_enum!(
    /// Where a run that was sent to review stands.
    ReviewState {
        Pending = "pending",
        Approved = "approved",
        Corrected = "corrected",
        Rejected = "rejected",
    }
);

impl ReviewState {
    pub fn in_words(self) -> Phrase {
        match self {
            Self::Pending => phrase!("pending"),
            Self::Approved => phrase!("approved"),
            Self::Corrected => phrase!("corrected"),
            Self::Rejected => phrase!("rejected"),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Decision {
    Approve,
    /// With the corrected JSON, which is checked as a reply would be.
    Correct(String),
    Reject,
}

/// A line of `reask review export`.
#[derive(Debug, Serialize)]
pub struct ReviewedValue {
    /// The run's idempotency key.
    key: String,
    /// The case's id.
    id: String,
    task: String,
    /// The run's id in history.
    pub run: i64,
    review: ReviewState,
    value: Value,
}

impl History {
    /// Returns the run's new state.
    pub fn decide(&self, id: i64, decision: &Decision) -> Result<ReviewState> {
        let run = self.run(id)?;
        match decision {
            Decision::Approve => {
                let Some(value) = &run.value else {
                    bail!(
                        "run {id} has no valid value to approve; correct it, or reject it",
                        id
                    )
                };
                self.settle(id, ReviewState::Approved, Some(value))
            }
            Decision::Correct(text) => {
                let value = check_correction(id, &run, text)?;
                self.settle(id, ReviewState::Corrected, Some(&value))
            }
            Decision::Reject => self.settle(id, ReviewState::Rejected, None),
        }
    }

    fn settle(&self, id: i64, state: ReviewState, value: Option<&Value>) -> Result<ReviewState> {
        let sql = "UPDATE runs SET review = ?, reviewed_value = ? WHERE id = ? AND review = ?";
        let values = params![state, value.map(Value::to_string), id, ReviewState::Pending];
        let changed = self.connection.execute(sql, values);
        if changed.map_err(|error| self.failed(&error))? == 0 {
            bail!(
                "run {id} is not waiting for review; `reask review` lists those that are",
                id
            );
        }
        Ok(state)
    }

    /// The approved and corrected values, oldest first.
    pub fn approved(&self) -> Result<Vec<ReviewedValue>> {
        let sql = "SELECT id, review, reviewed_value FROM runs WHERE review IN (?, ?) ORDER BY id";
        let states = [ReviewState::Approved, ReviewState::Corrected];
        let rows: Vec<(i64, ReviewState, String)> =
            self.select(sql, states, |row| row.try_into())?;
        let mut values = Vec::new();
        for (id, review, text) in rows {
            let run = self.run(id)?;
            let Ok(value) = text.parse() else {
                bail!(
                    "the reviewed value of run {id} is damaged; delete that run",
                    id
                )
            };
            values.push(ReviewedValue {
                task: run.task_name().into(),
                key: run.key,
                id: run.id,
                run: id,
                review,
                value,
            });
        }
        Ok(values)
    }
}

fn check_correction(id: i64, run: &Run, text: &str) -> Result<Value> {
    let Some(task) = run.task.as_deref() else {
        bail!(
            "run {id} does not hold its task, so a correction cannot be checked; reject it",
            id
        )
    };
    let state = Loop::new(Job::new(task.clone())?, run.case())?;
    let report = state.job.checker.check(text, state.facts())?;
    if report.issues.is_empty()
        && let Some(document) = report.document
    {
        return Ok(document.value);
    }
    let shown = report.issues.iter().take(limits::FEEDBACK_ERRORS);
    let errors: Vec<String> = shown.map(|issue| format!("- {issue}")).collect();
    bail!(
        "the correction is not valid, so run {id} still waits:\n{errors}",
        id,
        errors = errors.join("\n")
    )
}
