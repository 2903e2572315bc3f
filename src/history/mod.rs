//! Every run, in SQLite under the data folder.

mod batches;
mod columns;
mod entry;
mod old_runs;
mod open;
mod recorder;
pub mod review;
pub mod stats;

pub use batches::BatchNote;
pub use entry::{Entry, Failing};
pub use recorder::Recorder;

use crate::error::{Error, Result, bail};
use crate::named::named_enum;
use crate::repair::Run;
use rusqlite::{Connection, OptionalExtension, Params, params};
use std::path::PathBuf;

pub struct History {
    connection: Connection,
    path: PathBuf,
}

/// Which runs to list.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub task: Option<String>,
    pub model: Option<String>,
    pub since: Option<jiff::Timestamp>,
    pub awaiting_review: bool,
    pub limit: Option<u32>,
}

named_enum!(
    /// The columns that runs can be picked by name in.
    NameColumn { Task = "task", Model = "model" }
);

impl History {
    /// Newest first.
    pub fn list(&self, filter: &Filter) -> Result<Vec<Entry>> {
        const NO_LIMIT: i64 = -1;
        // Not a parameter like the rest, so that SQLite can use its index of reviews.
        let pending = if filter.awaiting_review {
            "AND review = 'pending'"
        } else {
            ""
        };
        let sql = format!(
            "SELECT {} FROM runs
             WHERE (?1 IS NULL OR task = ?1)
               AND (?2 IS NULL OR model = ?2)
               AND (?3 IS NULL OR at >= ?3)
               {pending}
             ORDER BY id DESC LIMIT ?4",
            Entry::COLUMNS
        );
        let values = params![
            filter.task,
            filter.model,
            filter.since.map(jiff::Timestamp::as_millisecond),
            filter.limit.map_or(NO_LIMIT, i64::from)
        ];
        self.select(&sql, values, Entry::from_row)
    }

    /// The distinct values in a column.
    pub fn names(&self, column: NameColumn) -> Result<Vec<String>> {
        let sql = format!("SELECT DISTINCT {column} FROM runs LIMIT 1000");
        self.select(&sql, [], |row| row.get(0))
    }

    /// Nothing if only the run's metadata was kept.
    pub fn stored(&self, id: i64) -> Result<Option<Run>> {
        let sql = "SELECT record FROM runs WHERE id = ?";
        let found = self.connection.query_row(sql, [id], |row| row.get(0));
        let record: String = match found.optional().map_err(|error| self.failed(&error))? {
            Some(Some(record)) => record,
            Some(None) => return Ok(None),
            None => bail!("history has no run {id}; `reask history` lists them", id),
        };
        match Run::from_json(&record) {
            Ok(run) => Ok(Some(run)),
            Err(error) => bail!("run {id} in history is {error}", id, error),
        }
    }

    pub fn run(&self, id: i64) -> Result<Run> {
        match self.stored(id)? {
            Some(run) => Ok(run),
            None => bail!(
                "only the metadata of run {id} was kept; set history = \"full\" in the config to \
                 keep whole runs",
                id
            ),
        }
    }

    /// Returns how many there were. Their text is overwritten in the file, not just unlisted.
    pub fn delete(&mut self, ids: &[i64]) -> Result<usize> {
        erase(&mut self.connection, ids).map_err(|error| self.failed(&error))
    }

    fn select<T>(
        &self,
        sql: &str,
        values: impl Params,
        read_row: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.connection
            .prepare(sql)
            .and_then(|mut statement| statement.query_map(values, read_row)?.collect())
            .map_err(|error| self.failed(&error))
    }

    fn failed(&self, error: &rusqlite::Error) -> Error {
        open::explain(&self.path, error)
    }
}

fn erase(connection: &mut Connection, ids: &[i64]) -> rusqlite::Result<usize> {
    connection.pragma_update(None, "secure_delete", true)?;
    let transaction = connection.transaction()?;
    let mut count = 0;
    for id in ids {
        count += transaction.execute("DELETE FROM runs WHERE id = ?", [id])?;
    }
    transaction.commit()?;
    // Pages that were split long ago still hold copies in their unused space.
    connection.execute_batch("VACUUM")?;
    // The write-ahead log holds copies of the text.
    connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
    Ok(count)
}
