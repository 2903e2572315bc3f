//! Stores runs, keeping as much of each as the user allows.

use super::review::ReviewState;
use super::{BatchNote, Failing, History};
use crate::check::Checker;
use crate::error::{Result, bail};
use crate::issue::Issue;
use crate::repair::{Outcome, Run};
use crate::score::{self, Effort};
use crate::task::TaskSpec;
use crate::task::config::{Config, HistoryLevel};
use crate::text;
use rusqlite::params;
use serde_json::json;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::path::PathBuf;

const PATHS_PER_RUN: usize = 20;
const ISSUES_PER_ATTEMPT: usize = 1000;
const ABOUT_CHARS: usize = 30;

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
        self.store_judged(run, None, is_right_by_own_task)
    }

    /// The same, for one of many runs whose task is already compiled.
    pub fn store_with(&mut self, run: &mut Run, checker: &Checker) -> Result<()> {
        self.store_judged(run, None, |run| score::is_right(checker, run))
    }

    /// The same, as part of a batch. Only whole runs are of use to one.
    pub fn store_in(&mut self, batch: &BatchNote, run: &mut Run, checker: &Checker) -> Result<()> {
        let batch = (self.level == HistoryLevel::Full).then_some(batch);
        self.store_judged(run, batch, |run| score::is_right(checker, run))
    }

    fn store_judged(
        &mut self,
        run: &mut Run,
        batch: Option<&BatchNote>,
        judge: impl Fn(&Run) -> Option<bool>,
    ) -> Result<()> {
        let level = self.level;
        if level != HistoryLevel::Off && !was_cancelled_before_any_call(run) {
            let id = self.history()?.put(None, run, judge(run), level)?;
            run.review = review_state(run, level).and(Some(id));
            if let Some(batch) = batch {
                self.history()?.add_to_batch(batch, id)?;
            }
        }
        if run.needs_review() && level != HistoryLevel::Full {
            bail!(
                "the run was not queued for review, because history is not keeping whole runs; \
                 drop --no-history, or set history = \"full\""
            );
        }
        Ok(())
    }

    /// Stores a run that may yet gain attempts. `row` is set the first time, and rewritten after.
    pub fn store_growing(&mut self, run: &Run, row: &mut Option<i64>) -> Result<()> {
        let level = self.level;
        if level != HistoryLevel::Off {
            let is_right = is_right_by_own_task(run);
            *row = Some(self.history()?.put(*row, run, is_right, level)?);
        }
        Ok(())
    }

    fn history(&mut self) -> Result<&History> {
        match &mut self.history {
            Some(history) => Ok(history),
            unopened => Ok(unopened.insert(History::open(&self.folder)?)),
        }
    }
}

impl History {
    /// Adds a run, or rewrites the one in `row` unless the user has deleted it. Returns its id.
    fn put(
        &self,
        row: Option<i64>,
        run: &Run,
        is_right: Option<bool>,
        level: HistoryLevel,
    ) -> Result<i64> {
        let columns = "at, task, prompt_version, model, outcome, result, attempts, tokens, ms, \
            paths, review, record, about, correct";
        let places = "?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15";
        let sql = match row {
            Some(_) => format!("UPDATE runs SET ({columns}) = ({places}) WHERE id = ?1"),
            None => format!("INSERT INTO runs (id, {columns}) VALUES (?1, {places})"),
        };
        let started = run.started.unwrap_or_else(jiff::Timestamp::now);
        let mut record = None;
        let mut about = None;
        if level == HistoryLevel::Full {
            record = Some(run.to_json());
            about = Some(text::clip(id_or_input(run), ABOUT_CHARS));
        }
        let values = params![
            row,
            started.as_millisecond(),
            run.task_name(),
            prompt_version(run.task.as_deref()),
            run.calls().last().map_or("", |call| &call.model),
            run.outcome,
            Effort::of(run),
            sql_integer(run.attempts.len()),
            sql_integer(run.tokens()),
            sql_integer(run.ms()),
            serde_json::to_string(&failing_paths(run, level)).unwrap_or_default(),
            review_state(run, level),
            record,
            about,
            is_right,
        ];
        self.connection
            .prepare_cached(&sql)
            .and_then(|mut statement| statement.execute(values))
            .map_err(|error| self.failed(&error))?;
        Ok(row.unwrap_or_else(|| self.connection.last_insert_rowid()))
    }
}

fn is_right_by_own_task(run: &Run) -> Option<bool> {
    if run.expect.is_some() && run.value.is_none() {
        return Some(false);
    }
    Some(run.wrong_fields()?.is_empty())
}

fn was_cancelled_before_any_call(run: &Run) -> bool {
    run.outcome == Outcome::Cancelled && run.calls().next().is_none()
}

/// A person can only review a run that is kept whole.
fn review_state(run: &Run, level: HistoryLevel) -> Option<ReviewState> {
    if run.needs_review() && level == HistoryLevel::Full {
        Some(ReviewState::Pending)
    } else {
        None
    }
}

fn id_or_input(run: &Run) -> &str {
    if run.id.is_empty() {
        &run.input
    } else {
        &run.id
    }
}

fn sql_integer(count: impl TryInto<i64>) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

/// A short hash of all that the model is told, by which `stats` sets one wording apart from another.
fn prompt_version(task: Option<&TaskSpec>) -> String {
    let mut wording = String::new();
    if let Some(task) = task {
        wording = json!([
            task.system,
            task.prompt,
            task.schema,
            task.rules,
            task.feedback
        ])
        .to_string();
        // Only where there are any, so that the versions in a stored history stay as they are.
        if !task.messages.is_empty() || task.examples.is_some() {
            wording += &json!([task.messages, task.examples]).to_string();
        }
    }
    text::hex(&Sha256::digest(wording)[..4])
}

fn failing_paths(run: &Run, level: HistoryLevel) -> BTreeSet<Failing> {
    let mut found = BTreeSet::new();
    for attempt in &run.attempts {
        for issue in attempt.issues.iter().take(ISSUES_PER_ATTEMPT) {
            let mut path = score::folded(issue);
            if level != HistoryLevel::Full {
                path = without_invented_keys(&path, run.task.as_deref());
            }
            found.insert(Failing {
                path,
                kind: issue.kind.clone(),
                source: what_was_broken(issue),
            });
            if found.len() == PATHS_PER_RUN {
                return found;
            }
        }
    }
    found
}

/// A key that the schema does not name is the model's own text, and may be personal.
fn without_invented_keys(path: &str, task: Option<&TaskSpec>) -> String {
    let mut tokens = Vec::new();
    for token in path.split('/') {
        if token.is_empty() || task.is_some_and(|task| schema_names(task, token)) {
            tokens.push(token);
        } else {
            tokens.push("*");
        }
    }
    tokens.join("/")
}

fn schema_names(task: &TaskSpec, key: &str) -> bool {
    let quoted = format!("\"{key}\"");
    let mut schemas = task.schema_files.values().chain([&task.schema]);
    schemas.any(|schema| schema.contains(&quoted))
}

fn what_was_broken(issue: &Issue) -> Option<String> {
    if let Some(index) = issue.rule {
        return Some(format!("rule {}", index + 1));
    }
    let pointer = issue.schema_path.as_ref()?;
    Some(format!("the schema at {pointer}"))
}
