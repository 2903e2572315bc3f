//! The runs that a search has paid for, so that it can go on after a kill. The search is
//! deterministic, so it starts again and finds its earlier runs here.

use crate::error::Result;
use crate::eval::batch::Earlier;
use crate::eval::lines::{RecordFile, beside};
use crate::files::cannot_write;
use crate::repair::{Outcome, Run};
use serde_json::json;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub struct Journal {
    file: RecordFile,
    path: PathBuf,
    /// The key of the line that is written before each call of this search.
    call_mark: String,
    /// The latest state of each run, by its key.
    runs: HashMap<String, Run>,
    calls: u64,
}

impl Journal {
    /// `search` names the task and its cases, so that another search's calls are not counted.
    pub fn open(out: &Path, search: &str) -> Result<Self> {
        let unwritable = |error| cannot_write(out, &error);
        let folder: PathBuf = std::path::absolute(out)
            .map_err(unwritable)?
            .components()
            .collect();
        std::fs::create_dir_all(folder.parent().unwrap_or(&folder)).map_err(unwritable)?;
        let path = beside(&folder, "partial");
        let mut file = RecordFile::open(&path)?;
        file.lock()?;

        let call_mark = format!("call {search}");
        let mut calls = 0;
        let mut offsets = HashMap::new();
        file.scan(|offset, line| {
            calls += u64::from(line.key == call_mark);
            offsets.insert(line.key, offset);
        })?;
        let mut runs = HashMap::new();
        for (key, offset) in offsets {
            runs.insert(key, file.run_at(offset)?);
        }
        Ok(Self {
            file,
            path,
            call_mark,
            runs,
            calls,
        })
    }

    /// With those that a kill cut off.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    pub fn note_call(&mut self) -> Result<()> {
        let line = json!({"version": 1, "key": self.call_mark, "outcome": Outcome::Cancelled});
        self.file.append(&format!("{line}\n"))?;
        self.calls += 1;
        Ok(())
    }

    pub fn keep(&mut self, run: &Run) -> Result<()> {
        self.file.append(&(run.to_json() + "\n"))?;
        self.runs.insert(run.key.clone(), run.clone());
        Ok(())
    }

    pub fn recall(&self, key: &str) -> Earlier {
        match self.runs.get(key) {
            None => Earlier::Nothing,
            Some(run) if run.outcome == Outcome::Cancelled => Earlier::Begun(Box::new(run.clone())),
            Some(run) => Earlier::Done(Box::new(run.clone())),
        }
    }

    pub fn has_reply(&self) -> bool {
        self.runs.values().any(|run| !run.attempts.is_empty())
    }

    /// For a search that has ended.
    pub fn remove(self) {
        drop(self.file);
        let _ = std::fs::remove_file(self.path);
    }
}
