//! A run as history lists it.

use super::review::ReviewState;
use crate::repair::Outcome;
use crate::score::{self, Effort};
use crate::wording::{counted, shown, tr};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Entry {
    pub id: i64,
    pub at: jiff::Timestamp,
    pub task: String,
    pub prompt_version: String,
    pub model: String,
    pub outcome: Outcome,
    pub result: Effort,
    pub attempts: u32,
    pub tokens: i64,
    pub ms: i64,
    pub paths: Vec<Failing>,
    pub review: Option<ReviewState>,
    /// The case's id or the start of the input, where whole runs are kept.
    pub about: Option<String>,
    /// Whether it gave its label's value. Nothing, if it had no label or was never judged.
    pub correct: Option<bool>,
}

/// A path that failed in a run, and the schema keyword or rule that it broke.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Failing {
    pub path: String,
    pub kind: String,
    pub source: Option<String>,
}

impl Entry {
    /// In the order in which [`Self::from_row`] takes them.
    pub(super) const COLUMNS: &str = "id, at, task, prompt_version, model, outcome, result, \
        attempts, tokens, ms, paths, review, about, correct";

    pub(super) fn from_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            at: jiff::Timestamp::from_millisecond(row.get(1)?).unwrap_or_default(),
            task: row.get(2)?,
            prompt_version: row.get(3)?,
            model: row.get(4)?,
            outcome: row.get(5)?,
            result: row.get(6)?,
            attempts: row.get(7)?,
            tokens: row.get(8)?,
            ms: row.get(9)?,
            paths: serde_json::from_str(&row.get::<_, String>(10)?).unwrap_or_default(),
            review: row.get(11)?,
            about: row.get(12)?,
            correct: row.get(13)?,
        })
    }

    pub fn awaits_review(&self) -> bool {
        self.review == Some(ReviewState::Pending)
    }

    fn ending(&self) -> &'static str {
        match (self.outcome, self.correct) {
            (Outcome::Valid, Some(false)) => "wrong",
            (outcome, _) => score::outcome_name(outcome),
        }
    }

    pub fn line(&self) -> String {
        let local_time = self.at.to_zoned(jiff::tz::TimeZone::system());
        let mut line = format!(
            "{:>5}  {}  {:<14} {:<10}  {} · {}",
            self.id,
            local_time.strftime("%Y-%m-%d %H:%M"),
            self.ending(),
            shown(counted!(self.attempts, "attempt")),
            self.task,
            self.model
        );
        if let Some(state) = self.review {
            line += &tr!(" · review {state}", state = state.in_words());
        }
        if let Some(about) = &self.about {
            line += &format!(" · {}", about.replace('\n', " "));
        }
        line
    }
}
