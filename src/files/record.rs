//! A run that was saved to a file.

use super::read_encoded;
use crate::error::{Error, Result};
use crate::limits;
use crate::repair::Run;
use std::path::{Path, PathBuf};

/// A smaller record is read whole before anyone would notice.
const SLOW_BYTES: usize = 2 << 20;

pub struct SavedRun {
    path: PathBuf,
    text: String,
}

impl SavedRun {
    pub fn read(path: &Path) -> Result<Self> {
        // A record holds each reply several times over.
        let text = read_encoded(path, encoding_rs::UTF_8, 16 * limits::TEXT_BYTES)?;
        Ok(Self {
            path: path.into(),
            text,
        })
    }

    pub fn run(&self) -> Result<Run> {
        Run::from_json(&self.text)
            .map_err(|error| Error::new(format!("{} is {error}", self.path.display())))
    }

    /// Something to look at in the meantime, if `run` will be slow.
    pub fn glimpse(&self) -> Option<Run> {
        if self.text.len() < SLOW_BYTES {
            return None;
        }
        Run::glimpse(&self.text)
    }
}
