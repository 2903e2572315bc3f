//! A run that was saved to a file.

use super::{decode, read_bytes};
use crate::error::{Error, Result};
use crate::limits;
use crate::repair::Run;
use std::path::{Path, PathBuf};

/// A smaller record is read whole before anyone would notice.
const SLOW_BYTES: usize = 2 << 20;

pub struct SavedRun {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl SavedRun {
    pub fn read(path: &Path) -> Result<Self> {
        // A record holds each reply several times over.
        let bytes = read_bytes(path, 16 * limits::TEXT_BYTES)?;
        Ok(Self {
            path: path.into(),
            bytes,
        })
    }

    pub fn run(&self) -> Result<Run> {
        let text = decode(&self.path, &self.bytes, encoding_rs::UTF_8)?;
        Run::from_json(&text)
            .map_err(|error| Error::new(format!("{} is {error}", self.path.display())))
    }

    /// Something to look at in the meantime, if `run` will be slow.
    pub fn glimpse(&self) -> Option<Run> {
        if self.bytes.len() < SLOW_BYTES {
            return None;
        }
        Run::glimpse(&self.bytes)
    }
}
