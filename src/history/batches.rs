//! Runs that were made together, from the cases screen.

use super::History;
use crate::error::Result;
use crate::repair::Run;
use jiff::Timestamp;
use rusqlite::params;

/// What is known of a batch without reading its runs.
#[derive(Debug, Clone, PartialEq)]
pub struct BatchNote {
    /// No two batches share it.
    pub started: Timestamp,
    /// Where its task is.
    pub home: String,
    pub name: String,
    /// Its model, mode and strategy, in words.
    pub settings: String,
    /// The same for tasks that send the same requests and judge their replies alike.
    pub version: String,
}

impl History {
    /// Oldest first.
    pub fn batches(&self, home: &str) -> Result<Vec<BatchNote>> {
        let sql = "SELECT started, name, settings, version FROM batches
                   WHERE home = ? ORDER BY started";
        self.select(sql, [home], |row| {
            Ok(BatchNote {
                started: Timestamp::from_microsecond(row.get(0)?).unwrap_or_default(),
                home: home.into(),
                name: row.get(1)?,
                settings: row.get(2)?,
                version: row.get(3)?,
            })
        })
    }

    /// In the order in which they ended.
    pub fn runs_of_batch(&self, started: Timestamp) -> Result<Vec<Run>> {
        let sql = "SELECT run FROM batch_runs WHERE batch = ? ORDER BY run";
        let ids = self.select(sql, [started.as_microsecond()], |row| row.get(0))?;
        ids.into_iter().map(|id| self.run(id)).collect()
    }

    pub fn rename_batch(&self, started: Timestamp, name: &str) -> Result<()> {
        let sql = "UPDATE batches SET name = ? WHERE started = ?";
        self.change(sql, params![name, started.as_microsecond()])
    }

    /// A batch is stored with its first run, and goes with its last.
    pub(super) fn add_to_batch(&self, note: &BatchNote, run: i64) -> Result<()> {
        let started = note.started.as_microsecond();
        self.change(
            "INSERT OR IGNORE INTO batches VALUES (?, ?, ?, ?, ?)",
            params![started, note.home, note.name, note.settings, note.version],
        )?;
        self.change("INSERT INTO batch_runs VALUES (?, ?)", [run, started])
    }

    fn change(&self, sql: &str, values: impl rusqlite::Params) -> Result<()> {
        self.connection
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute(values))
            .map_err(|error| self.failed(&error))?;
        Ok(())
    }
}
