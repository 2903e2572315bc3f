//! A person's decision on a run. reask records it, and never acts on a result itself.

use super::History;
use crate::error::{Error, Result, bail};
use crate::repair::{Job, Loop};
use rusqlite::params;
use serde_json::{Value, json};

pub const PENDING: &str = "pending";

#[derive(Debug, Clone, PartialEq)]
pub enum Decision {
    Approve,
    /// With the corrected JSON, which is checked as a reply would be.
    Correct(String),
    Reject,
}

impl History {
    /// Returns the run's new state.
    pub fn decide(&self, id: i64, decision: &Decision) -> Result<&'static str> {
        let run = self.run(id)?;
        let (state, value) = match (decision, &run.value, &run.task) {
            (Decision::Reject, ..) => ("rejected", None),
            (Decision::Approve, Some(value), _) => ("approved", Some(value.to_string())),
            (Decision::Approve, None, _) => {
                bail!("run {id} has no valid value to approve; correct it, or reject it")
            }
            (Decision::Correct(_), _, None) => {
                bail!(
                    "run {id} does not hold its task, so a correction cannot be checked; reject it"
                )
            }
            (Decision::Correct(text), _, Some(task)) => {
                let state = Loop::new(Job::new((**task).clone())?, run.case())?;
                let report = state.job.checker.check(text, state.facts())?;
                let Some(document) = report.document.filter(|_| report.issues.is_empty()) else {
                    let errors: Vec<String> = report
                        .issues
                        .iter()
                        .take(crate::limits::FEEDBACK_ERRORS)
                        .map(|issue| format!("- {issue}"))
                        .collect();
                    return Err(Error::new(format!(
                        "the correction is not valid, so run {id} still waits:\n{}",
                        errors.join("\n")
                    )));
                };
                ("corrected", Some(document.value.to_string()))
            }
        };
        let changed = self.connection.execute(
            "UPDATE runs SET review = ?, reviewed_value = ? WHERE id = ? AND review = ?",
            params![state, value, id, PENDING],
        );
        if changed.map_err(|error| self.failed(error))? == 0 {
            bail!("run {id} is not waiting for review; `reask review` lists those that are");
        }
        Ok(state)
    }

    /// The approved and corrected values, oldest first, each with its idempotency key.
    pub fn approved(&self) -> Result<Vec<Value>> {
        let sql = "SELECT id, review, reviewed_value FROM runs WHERE review IN ('approved', 'corrected') ORDER BY id";
        let rows = self
            .connection
            .prepare(sql)
            .and_then(|mut statement| statement.query_map([], |row| row.try_into())?.collect());
        let rows: Vec<(i64, String, String)> = rows.map_err(|error| self.failed(error))?;
        let line = |(number, review, value): (i64, String, String)| {
            let run = self.run(number)?;
            let value: Value = value.parse().map_err(|_| {
                Error::new(format!(
                    "the reviewed value of run {number} is damaged; delete that run"
                ))
            })?;
            Ok(json!({
                "key": run.key,
                "id": run.id,
                "task": run.task_name(),
                "run": number,
                "review": review,
                "value": value,
            }))
        };
        rows.into_iter().map(line).collect()
    }
}
