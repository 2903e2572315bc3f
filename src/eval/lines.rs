//! A file of run records, one a line, that a kill or a full disk cannot leave unreadable.

use crate::error::{Error, Result, bail};
use crate::files::{cannot_read, cannot_write};
use crate::repair::{Outcome, Run};
use crate::wording::phrase;
use serde::Deserialize;
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// How every record begins.
const RECORD_START: &[u8] = br#"{"version":"#;

/// As much of a record as says whose it is, and whether it counts.
#[derive(Deserialize)]
pub struct LineSummary {
    #[serde(default)]
    pub id: String,
    pub key: String,
    pub outcome: Outcome,
}

pub struct RecordFile {
    file: File,
    path: PathBuf,
    length: u64,
}

/// `out.jsonl` with `.suffix` added.
pub fn beside(out: &Path, suffix: &str) -> PathBuf {
    let mut name = out.as_os_str().to_owned();
    name.push(format!(".{suffix}"));
    name.into()
}

impl RecordFile {
    pub fn open(path: &Path) -> Result<Self> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let is_pipe_or_device = path.exists() && !path.is_file();
        let file = options
            .read(!is_pipe_or_device)
            .append(true)
            .create(true)
            .open(path)
            .map_err(|error| cannot_write(path, &error))?;
        Ok(Self {
            length: file.metadata().map_or(0, |metadata| metadata.len()),
            file,
            path: path.into(),
        })
    }

    /// Drops the records that the file holds. One that holds anything else is an error.
    pub fn open_empty(path: &Path) -> Result<Self> {
        Self::open(path)?.scan(|_, _| {})?;
        std::fs::remove_file(path).map_err(|error| cannot_write(path, &error))?;
        Self::open(path)
    }

    pub fn lock(&self) -> Result<()> {
        // A file system that has no locks is used without one.
        if let Err(TryLockError::WouldBlock) = self.file.try_lock() {
            bail!(
                "another eval is writing {path}; wait for it, or choose another --out",
                path = self.path.display()
            );
        }
        Ok(())
    }

    /// Visits each record with its offset. Half a last line is cut off.
    pub fn scan(&mut self, mut visit: impl FnMut(u64, LineSummary)) -> Result<()> {
        let mut reader = BufReader::new(&self.file);
        let mut line = Vec::new();
        let mut offset = 0;
        let mut has_results = false;
        for number in 1_u64.. {
            line.clear();
            reader
                .read_until(b'\n', &mut line)
                .map_err(|error| cannot_read(&self.path, &error))?;
            let is_whole = line.ends_with(b"\n");
            let begins_as_record =
                line.starts_with(RECORD_START) || RECORD_START.starts_with(&line);
            if !is_whole && begins_as_record {
                break;
            }
            if is_whole && let Ok(summary) = serde_json::from_slice(&line) {
                visit(offset, summary);
                has_results = true;
            } else if line.starts_with(b"{") && (begins_as_record || has_results) {
                bail!(
                    "{path}, line {number}: this result is damaged, so the file was left as it \
                     is; remove that line, and the other results are kept",
                    path = self.path.display(),
                    number
                );
            } else if !line.trim_ascii().is_empty() {
                bail!(
                    "{path}, line {number}: this is not a result of `reask eval`, so the file was \
                     left as it is; choose another --out",
                    path = self.path.display(),
                    number
                );
            }
            offset += line.len() as u64;
        }
        self.length = offset;
        self.file
            .set_len(offset)
            .map_err(|error| cannot_write(&self.path, &error))
    }

    pub fn line_at(&mut self, offset: u64) -> Result<String> {
        let unreadable = |error| cannot_read(&self.path, &error);
        let mut line = String::new();
        self.file
            .seek(SeekFrom::Start(offset))
            .map_err(unreadable)?;
        BufReader::new(&self.file)
            .read_line(&mut line)
            .map_err(unreadable)?;
        Ok(line)
    }

    pub fn run_at(&mut self, offset: u64) -> Result<Run> {
        Run::from_json(&self.line_at(offset)?).map_err(|error| {
            Error::new(phrase!(
                "a line of {path} is {error}",
                path = self.path.display(),
                error
            ))
        })
    }

    /// Adds a whole line or nothing, and returns its offset.
    pub fn append(&mut self, line: &str) -> Result<u64> {
        let offset = self.length;
        if let Err(error) = self.file.write_all(line.as_bytes()) {
            let _ = self.file.set_len(offset);
            return Err(cannot_write(&self.path, &error));
        }
        self.length += line.len() as u64;
        Ok(offset)
    }

    /// Replaces the file, in one step, by the lines at these offsets, and updates the offsets.
    pub fn keeping<'o>(mut self, offsets: impl Iterator<Item = &'o mut u64>) -> Result<Self> {
        let temporary = beside(&self.path, "new");
        let mut kept = Self::open_empty(&temporary)?;
        for offset in offsets {
            *offset = kept.append(&self.line_at(*offset)?)?;
        }
        let _ = kept.file.try_lock();
        let unwritable = |error| cannot_write(&self.path, &error);
        kept.file.sync_all().map_err(unwritable)?;
        std::fs::rename(&temporary, &self.path).map_err(unwritable)?;
        Ok(Self {
            path: self.path,
            ..kept
        })
    }
}
