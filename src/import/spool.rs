//! A list that is kept on disk, so that a log of any length can be gone through again and again.

use crate::error::{Error, Result};
use crate::files;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::marker::PhantomData;

/// Everything is pushed before anything is read. The file has no name, and goes with the process.
pub struct Spool<T> {
    file: BufWriter<File>,
    length: u64,
    items: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Spool<T> {
    pub fn new() -> Result<Self> {
        Ok(Self {
            file: BufWriter::new(tempfile::tempfile().map_err(failed)?),
            length: 0,
            items: PhantomData,
        })
    }

    /// Returns the item's place.
    pub fn push(&mut self, item: &T) -> Result<u64> {
        let mut line = serde_json::to_vec(item).map_err(failed)?;
        line.push(b'\n');
        self.file.write_all(&line).map_err(failed)?;
        let place = self.length;
        self.length += line.len() as u64;
        Ok(place)
    }

    pub fn at(&mut self, place: u64) -> Result<T> {
        match self.starting_at(place)?.next() {
            Some(first) => Ok(first?.1),
            None => Err(failed(io::ErrorKind::UnexpectedEof)),
        }
    }

    pub fn all(&mut self) -> Result<impl Iterator<Item = Result<T>>> {
        Ok(self.placed()?.map(|placed| Ok(placed?.1)))
    }

    /// Each item with its place.
    pub fn placed(&mut self) -> Result<impl Iterator<Item = Result<(u64, T)>>> {
        self.starting_at(0)
    }

    fn starting_at(&mut self, mut next: u64) -> Result<impl Iterator<Item = Result<(u64, T)>>> {
        self.file.seek(SeekFrom::Start(next)).map_err(failed)?;
        let lines = BufReader::new(self.file.get_ref()).lines();
        Ok(lines.map(move |line| {
            let line = line.map_err(failed)?;
            let place = next;
            next += line.len() as u64 + 1;
            Ok((place, serde_json::from_str(&line).map_err(failed)?))
        }))
    }
}

fn failed(error: impl Into<io::Error>) -> Error {
    files::cannot_write(&std::env::temp_dir(), &error.into())
}
