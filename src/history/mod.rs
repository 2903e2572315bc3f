//! Every run, in SQLite under the data folder.

mod open;
pub mod review;
pub mod stats;

use crate::error::{Error, Result, bail};
use crate::repair::{Outcome, Run};
use crate::score::{self, Effort};
use crate::task::config::{Config, HistoryLevel};
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::path::PathBuf;

const PATHS_PER_RUN: usize = 20;

pub struct History {
    connection: Connection,
    path: PathBuf,
}

/// A run as history lists it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Entry {
    pub id: i64,
    pub at: jiff::Timestamp,
    pub task: String,
    pub prompt_version: String,
    pub model: String,
    pub outcome: String,
    pub result: String,
    pub attempts: u32,
    pub tokens: i64,
    pub ms: i64,
    pub paths: Vec<Failing>,
    pub review: Option<String>,
    /// The case's id or the start of the input, where whole runs are kept.
    pub about: Option<String>,
}

/// A path that failed in a run, and the schema keyword or rule that it broke.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Failing {
    pub path: String,
    pub kind: String,
    pub source: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub task: Option<String>,
    pub model: Option<String>,
    pub since: Option<jiff::Timestamp>,
    pub awaiting_review: bool,
    pub limit: Option<u32>,
}

impl Entry {
    pub fn line(&self) -> String {
        let at = self
            .at
            .to_zoned(jiff::tz::TimeZone::system())
            .strftime("%Y-%m-%d %H:%M")
            .to_string();
        let about = self
            .about
            .as_ref()
            .map(|about| format!(" · {about}").replace('\n', " "))
            .unwrap_or_default();
        let review = self
            .review
            .as_ref()
            .map(|state| format!(" · review {state}"))
            .unwrap_or_default();
        format!(
            "{:>5}  {at}  {:<14} {:<10}  {} · {}{review}{about}",
            self.id,
            self.outcome,
            crate::text::count(self.attempts, "attempt"),
            self.task,
            self.model
        )
    }
}

impl History {
    fn failed(&self, error: rusqlite::Error) -> Error {
        open::explain(&self.path, &error)
    }

    fn add(&self, run: &Run, level: HistoryLevel, review: bool) -> Result<i64> {
        let is_full = level == HistoryLevel::Full;
        let task = run.task.as_deref();
        let wording = task.map(|task| {
            serde_json::json!([
                task.system,
                task.prompt,
                task.schema,
                task.rules,
                task.feedback
            ])
            .to_string()
        });
        let version = crate::text::hex(&Sha256::digest(wording.unwrap_or_default())[..4]);
        let model = run.calls().last().map_or("", |call| &call.model);
        let paths = serde_json::to_string(&failing(run, is_full)).unwrap_or_default();
        let at = run
            .started
            .unwrap_or_else(jiff::Timestamp::now)
            .as_millisecond();
        let number = |count: u64| i64::try_from(count).unwrap_or(i64::MAX);
        let sql = "INSERT INTO runs
            (at, task, prompt_version, model, outcome, result, attempts, tokens, ms, paths, review, record, about)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let (outcome, result, attempts) = (
            run.outcome.to_string().replace(' ', "_"),
            Effort::of(run).to_string(),
            number(run.attempts.len() as u64),
        );
        let values = params![
            at,
            run.task_name(),
            version,
            model,
            outcome,
            result,
            attempts,
            number(run.tokens()),
            number(run.ms()),
            paths,
            review.then_some(review::PENDING),
            is_full.then(|| run.to_json()),
            is_full.then(|| crate::text::clip(
                if run.id.is_empty() {
                    &run.input
                } else {
                    &run.id
                },
                30
            ))
        ];
        self.connection
            .prepare_cached(sql)
            .and_then(|mut statement| statement.insert(values))
            .map_err(|error| self.failed(error))
    }

    /// Newest first.
    pub fn list(&self, filter: &Filter) -> Result<Vec<Entry>> {
        let pending = if filter.awaiting_review {
            "AND review = 'pending'"
        } else {
            ""
        };
        let sql = format!(
            "SELECT id, at, task, prompt_version, model, outcome, result, attempts, tokens, ms, paths, review, about
             FROM runs WHERE (?1 IS NULL OR task = ?1) AND (?2 IS NULL OR model = ?2) AND (?3 IS NULL OR at >= ?3)
             {pending} ORDER BY id DESC LIMIT ?4"
        );
        let values = params![
            filter.task,
            filter.model,
            filter.since.map(jiff::Timestamp::as_millisecond),
            filter.limit.map_or(-1, i64::from)
        ];
        let entry = |row: &rusqlite::Row<'_>| {
            Ok(Entry {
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
            })
        };
        self.connection
            .prepare(&sql)
            .and_then(|mut statement| statement.query_map(values, entry)?.collect())
            .map_err(|error| self.failed(error))
    }

    /// The distinct values of the `task` or `model` column.
    pub fn names(&self, column: &'static str) -> Result<Vec<String>> {
        let statement = self
            .connection
            .prepare(&format!("SELECT DISTINCT {column} FROM runs LIMIT 1000"));
        statement
            .and_then(|mut statement| statement.query_map([], |row| row.get(0))?.collect())
            .map_err(|error| self.failed(error))
    }

    /// Nothing if only the run's metadata was kept.
    pub fn stored(&self, id: i64) -> Result<Option<Run>> {
        let record: Option<Option<String>> = self
            .connection
            .query_row("SELECT record FROM runs WHERE id = ?", [id], |row| {
                row.get(0)
            })
            .optional()
            .map_err(|error| self.failed(error))?;
        let Some(record) = record else {
            bail!("history has no run {id}; `reask history` lists them")
        };
        record
            .map(|record| {
                Run::from_json(&record)
                    .map_err(|error| Error::new(format!("run {id} in history is {error}")))
            })
            .transpose()
    }

    pub fn run(&self, id: i64) -> Result<Run> {
        self.stored(id)?.ok_or_else(|| {
            Error::new(format!(
                "only the metadata of run {id} was kept; set history = \"full\" in the config to keep whole runs"
            ))
        })
    }

    /// Returns how many there were. Their text is overwritten in the file, not just unlisted.
    pub fn delete(&mut self, ids: &[i64]) -> Result<usize> {
        let delete = |connection: &mut Connection| {
            connection.pragma_update(None, "secure_delete", true)?;
            let transaction = connection.transaction()?;
            let count = ids
                .iter()
                .map(|id| transaction.execute("DELETE FROM runs WHERE id = ?", [id]))
                .sum::<rusqlite::Result<usize>>()?;
            transaction.commit()?;
            connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(count))
        };
        delete(&mut self.connection).map_err(|error| self.failed(error))
    }
}

fn failing(run: &Run, is_full: bool) -> BTreeSet<Failing> {
    // A key that the schema does not name is the model's own text, and may be personal.
    let is_named = |token: &str| {
        token.is_empty()
            || run.task.as_ref().is_some_and(|task| {
                task.schema_files
                    .values()
                    .chain([&task.schema])
                    .any(|schema| schema.contains(&format!("\"{token}\"")))
            })
    };
    let mut found = BTreeSet::new();
    for issue in run
        .attempts
        .iter()
        .flat_map(|attempt| attempt.issues.iter().take(1000))
    {
        let path = score::folded(issue)
            .split('/')
            .map(|token| {
                if is_full || is_named(token) {
                    token
                } else {
                    "*"
                }
            })
            .collect::<Vec<_>>()
            .join("/");
        let source = issue.rule.map(|rule| format!("rule {}", rule + 1)).or(issue
            .schema_path
            .as_ref()
            .map(|pointer| format!("the schema at {pointer}")));
        if found.len() < PATHS_PER_RUN {
            found.insert(Failing {
                path,
                kind: issue.kind.clone(),
                source,
            });
        }
    }
    found
}

/// Stores runs for a front end. It opens the database only when there is something to store.
pub struct Recorder {
    folder: PathBuf,
    level: HistoryLevel,
    history: Option<History>,
}

impl Recorder {
    pub fn new(config: &Config, no_history: bool) -> Self {
        let level = if no_history {
            HistoryLevel::Off
        } else {
            config.history.unwrap_or(HistoryLevel::Full)
        };
        Self {
            folder: config.data_folder.clone(),
            level,
            history: None,
        }
    }

    /// Stores a run, and queues it if its task asks for review. An error is only ever a warning:
    /// the result stands.
    pub fn store(&mut self, run: &mut Run) -> Result<()> {
        let review = run.needs_review() && self.level == HistoryLevel::Full;
        if self.level != HistoryLevel::Off
            && (run.calls().next().is_some() || run.outcome != Outcome::Cancelled)
        {
            let history = match &mut self.history {
                Some(history) => history,
                empty => empty.insert(History::open(&self.folder)?),
            };
            run.review = Some(history.add(run, self.level, review)?).filter(|_| review);
        }
        if run.needs_review() && !review {
            bail!(
                "the run was not queued for review, because history is not keeping whole runs; drop --no-history, \
                 or set history = \"full\""
            );
        }
        Ok(())
    }
}
