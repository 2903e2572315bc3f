//! Runs that were saved to a file.

use super::{decode, read_bytes, read_encoded};
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::repair::{Origin, Run};
use crate::wording::{Phrase, phrase};
use std::path::{Path, PathBuf};

/// A smaller record is read whole before anyone would notice.
const SLOW_BYTES: usize = 2 << 20;
/// A record holds each reply several times over.
const FILE_BYTES: usize = 16 * limits::TEXT_BYTES;

pub struct SavedRun {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl SavedRun {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path, FILE_BYTES)?;
        Ok(Self {
            path: path.into(),
            bytes,
        })
    }

    pub fn run(&self) -> Result<Run> {
        let text = decode(&self.path, &self.bytes, encoding_rs::UTF_8)?;
        Run::from_json(&text).map_err(|error| {
            Error::new(phrase!(
                "{path} is {error}",
                path = self.path.display(),
                error
            ))
        })
    }

    /// Something to look at in the meantime, if `run` will be slow.
    pub fn glimpse(&self) -> Option<Run> {
        if self.bytes.len() < SLOW_BYTES {
            return None;
        }
        Run::glimpse(&self.bytes)
    }
}

/// A file with one record a line, as `tap --out` and `eval --out` write it.
pub struct SavedRuns {
    pub runs: Vec<Run>,
    /// How many lines came before those that were read.
    pub unread: usize,
    /// What is wrong with each line that is no record.
    pub faults: Vec<Phrase>,
}

impl SavedRuns {
    /// Whether these are the results of cases, as `eval --out` writes them.
    pub fn is_of_an_eval(&self) -> bool {
        self.runs.iter().all(|run| {
            let is_case = !run.id.is_empty() && run.task.is_some();
            is_case && run.origin != Origin::Tapped && run.branched_after.is_none()
        })
    }

    /// Reads no more than the last `most`.
    pub fn read(path: &Path, most: usize) -> Result<Self> {
        let text = read_encoded(path, encoding_rs::UTF_8, FILE_BYTES)?;
        let mut lines: Vec<(usize, &str)> = (1..).zip(text.lines()).collect();
        lines.retain(|(_, line)| !line.trim().is_empty());
        let path = path.display();
        let mut file = Self {
            runs: Vec::new(),
            unread: lines.len().saturating_sub(most),
            faults: Vec::new(),
        };
        for (number, line) in lines.into_iter().skip(file.unread) {
            match Run::from_json(line) {
                Ok(run) => file.runs.push(run),
                Err(error) => file.faults.push(phrase!(
                    "{path}, line {number}, is {error}",
                    path,
                    number,
                    error
                )),
            }
        }
        if !file.runs.is_empty() {
            return Ok(file);
        }
        match file.faults.first() {
            Some(fault) => bail!("{fault}. For a log of calls, use `reask import`", fault),
            None => bail!(
                "{path} holds no runs; `reask tap --out {path}` records some",
                path
            ),
        }
    }
}
