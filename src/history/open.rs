//! Opens the database, and brings an older one up to date.

use super::{History, old_runs};
use crate::error::{Error, Result, bail};
use crate::files::cannot_write;
use crate::wording::phrase;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};
use std::path::Path;
use std::time::Duration;

const FILE: &str = "history.sqlite";

/// Step `n` takes a database from version `n` to `n + 1`. A released step never changes.
const MIGRATIONS: &[&str] = &[
    "
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        at INTEGER NOT NULL,
        task TEXT NOT NULL,
        prompt_version TEXT NOT NULL,
        model TEXT NOT NULL,
        outcome TEXT NOT NULL,
        result TEXT NOT NULL,
        attempts INTEGER NOT NULL,
        tokens INTEGER NOT NULL,
        ms INTEGER NOT NULL,
        paths TEXT NOT NULL,
        about TEXT,
        review TEXT,
        reviewed_value TEXT,
        record TEXT
    );
    CREATE INDEX runs_in_review ON runs (review) WHERE review IS NOT NULL;",
    "ALTER TABLE runs ADD COLUMN correct INTEGER;",
    "
    CREATE TABLE batches (
        started INTEGER PRIMARY KEY,
        home TEXT NOT NULL,
        name TEXT NOT NULL,
        settings TEXT NOT NULL,
        version TEXT NOT NULL
    );
    CREATE TABLE batch_runs (run INTEGER PRIMARY KEY, batch INTEGER NOT NULL);
    CREATE INDEX runs_of_batch ON batch_runs (batch);
    CREATE TRIGGER run_leaves_batch AFTER DELETE ON runs BEGIN
        DELETE FROM batch_runs WHERE run = old.id;
    END;
    CREATE TRIGGER batch_goes_with_last_run AFTER DELETE ON batch_runs
    WHEN NOT EXISTS (SELECT 1 FROM batch_runs WHERE batch = old.batch) BEGIN
        DELETE FROM batches WHERE started = old.batch;
    END;",
];

impl History {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        create_private(folder, &path).map_err(|error| cannot_write(&path, &error))?;
        let mut connection = Connection::open(&path).map_err(|error| explain(&path, &error))?;
        match prepare(&mut connection).map_err(|error| explain(&path, &error))? {
            Database::Usable => Ok(Self { connection, path }),
            Database::Newer(version) => bail!(
                "the history in {path} is of version {version}, and this reask reads up to \
                 {newest}; upgrade reask. It was left as it is",
                path = path.display(),
                version,
                newest = MIGRATIONS.len()
            ),
            Database::Foreign => bail!(
                "{path} is a database, but not reask's history; move it away. It was left as it is",
                path = path.display()
            ),
        }
    }

    /// For reading: creates nothing if there is no history yet.
    pub fn existing(folder: &Path) -> Result<Option<Self>> {
        if !folder.join(FILE).exists() {
            return Ok(None);
        }
        Self::open(folder).map(Some)
    }
}

/// What the file turned out to hold.
enum Database {
    Usable,
    Newer(usize),
    Foreign,
}

fn prepare(connection: &mut Connection) -> rusqlite::Result<Database> {
    connection.busy_timeout(Duration::from_secs(10))?;
    if version(connection)? < MIGRATIONS.len() {
        // Another process may be doing the same, so the version is read again under the lock.
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let from = version(&transaction)?;
        if from == 0 && has_tables(&transaction)? {
            return Ok(Database::Foreign);
        }
        for (step, reached) in MIGRATIONS.iter().zip(1_u32..).skip(from) {
            transaction.execute_batch(step)?;
            transaction.pragma_update(None, "user_version", reached)?;
        }
        if from == 1 {
            old_runs::judge(&transaction)?;
        }
        transaction.commit()?;
    }
    let found = version(connection)?;
    if found > MIGRATIONS.len() {
        return Ok(Database::Newer(found));
    }
    // The switch is refused while another process writes. The next opening makes it instead.
    let _ = connection.pragma_update(None, "journal_mode", "WAL");
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    Ok(Database::Usable)
}

fn version(connection: &Connection) -> rusqlite::Result<usize> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok(version as usize)
}

fn has_tables(connection: &Connection) -> rusqlite::Result<bool> {
    let sql = "SELECT count(*) > 0 FROM sqlite_master";
    connection.query_row(sql, [], |row| row.get(0))
}

/// Inputs may hold personal data. SQLite gives its side files the same mode.
fn create_private(folder: &Path, file: &Path) -> std::io::Result<()> {
    let mut folders = std::fs::DirBuilder::new();
    let mut files = std::fs::OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folders.mode(0o700);
        files.mode(0o600);
    }
    folders.recursive(true).create(folder)?;
    // Closing a second handle on an open database would drop this process's locks on it.
    match files.write(true).create_new(true).open(file) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

pub(super) fn explain(path: &Path, error: &rusqlite::Error) -> Error {
    Error::new(match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => phrase!(
            "the history in {path} is damaged ({error}); move it away to start a new one. It was \
             left as it is",
            path = path.display(),
            error
        ),
        _ => phrase!(
            "cannot use the history in {path}: {error}; check its permissions and the free space",
            path = path.display(),
            error
        ),
    })
}
