//! The `--out` file, which is also what makes an eval resumable.

use crate::error::{Error, Result, bail};
use crate::files::{cannot_read, cannot_write};
use crate::repair::{Outcome, Run};
use crate::score::tally::Tally;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// Holds the attempts of cases that have not ended, so that they are not paid for twice.
pub const PARTIAL: &str = "partial";
/// Holds results that the current task, settings and cases no longer ask for.
const OLD: &str = "old";

/// Two cases with one input share a key, so a line is known by its id as well.
pub fn identity(key: &str, id: &str) -> u128 {
    Sha256::new_with_prefix(key)
        .chain_update(id)
        .finalize()
        .iter()
        .take(16)
        .fold(0, |hash, byte| hash << 8 | u128::from(*byte))
}

pub fn beside(out: &Path, suffix: &str) -> PathBuf {
    let mut name = out.as_os_str().to_owned();
    name.push(format!(".{suffix}"));
    name.into()
}

#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    id: String,
    key: String,
    outcome: Outcome,
}

#[derive(Default)]
pub struct Store {
    out: Option<Lines>,
    journal: Option<Lines>,
    /// (identity, offset) of each finished line, sorted. A line that has been used has no offset.
    finished: Vec<(u128, Option<u64>)>,
    partial: HashMap<u128, u64>,
    is_broken: bool,
}

impl Store {
    /// Keeps the finished lines that `wanted` asks for, each as often as it asks, and no others.
    pub fn open(path: Option<&Path>, mut wanted: Vec<u128>, warn: &dyn Fn(String)) -> Result<Self> {
        let Some(path) = path else {
            return Ok(Self::default());
        };
        let existed = path.exists();
        let mut out = Lines::open(path)?;
        if !path.is_file() {
            return Ok(Self {
                out: Some(out),
                ..Self::default()
            });
        }
        if matches!(out.file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            bail!(
                "another eval is writing {}; wait for it, or choose another --out",
                path.display()
            );
        }
        wanted.sort_unstable();
        let mut is_taken = vec![false; wanted.len()];
        let (mut finished, mut stale, mut to_retry) = (Vec::new(), Vec::new(), 0);
        let mut claim = |header: &Header| {
            let identity = identity(&header.key, &header.id);
            let same = (wanted.partition_point(|other| *other < identity)..wanted.len())
                .take_while(|at| wanted[*at] == identity);
            let free = same.into_iter().find(|at| !is_taken[*at])?;
            is_taken[free] = true;
            Some(identity)
        };
        out.scan(&mut |offset, header| {
            if matches!(header.outcome, Outcome::ProviderError | Outcome::Cancelled) {
                to_retry += 1;
            } else if let Some(identity) = claim(&header) {
                finished.push((identity, Some(offset)));
            } else {
                stale.push(offset);
            }
        })?;
        // Results that were set aside come back when they apply again. A deleted file means a fresh start.
        if existed && beside(path, OLD).is_file() {
            let (mut old, mut restored) = (Lines::open(&beside(path, OLD))?, Vec::new());
            old.scan(&mut |offset, header| {
                restored.extend(claim(&header).map(|identity| (identity, offset)))
            })?;
            for (identity, offset) in restored {
                finished.push((identity, Some(out.append(&old.line_at(offset)?)?)));
            }
        }
        if !stale.is_empty() {
            let mut old = Lines::open(&beside(path, OLD))?;
            stale
                .iter()
                .try_for_each(|offset| old.append(&out.line_at(*offset)?).map(drop))?;
            warn(format!(
                "{} in {} came from another prompt, settings or cases, and moved to {}",
                crate::text::count(stale.len(), "result"),
                path.display(),
                old.path.display()
            ));
        }
        if stale.len() + to_retry > 0 {
            out = out.keeping(&mut finished)?;
        }
        finished.sort_unstable();
        if !existed {
            super::forget_progress(path);
        }
        let (mut journal, mut partial) = (Lines::open(&beside(path, PARTIAL))?, HashMap::new());
        journal.scan(&mut |offset, header| {
            partial.extend([(identity(&header.key, &header.id), offset)])
        })?;
        Ok(Self {
            out: Some(out),
            journal: Some(journal),
            finished,
            partial,
            is_broken: false,
        })
    }

    pub fn finished(&mut self, identity: u128) -> Result<Option<Run>> {
        let first = self
            .finished
            .partition_point(|(other, _)| *other < identity);
        let offset = self.finished[first..]
            .iter_mut()
            .take_while(|(other, _)| *other == identity)
            .find_map(|(_, offset)| offset.take());
        offset
            .zip(self.out.as_mut())
            .map(|(offset, out)| out.run_at(offset))
            .transpose()
    }

    pub fn partial(&mut self, identity: u128) -> Option<Run> {
        self.journal
            .as_mut()?
            .run_at(self.partial.remove(&identity)?)
            .ok()
    }

    pub fn add(&mut self, run: &Run) -> Result<()> {
        let Some(out) = &mut self.out else {
            return Ok(());
        };
        let written = out.append(&(run.to_json() + "\n")).map(drop);
        if written.is_err() {
            self.is_broken = true;
            self.add_partial(run);
        }
        written
    }

    /// A failure here costs at most a repeated call, and the next `add` reports it.
    pub fn add_partial(&mut self, run: &Run) {
        if let Some(journal) = &mut self.journal {
            let _ = journal.append(&(run.to_json() + "\n"));
        }
    }

    pub fn is_broken(&self) -> bool {
        self.is_broken
    }
}

/// A file of records, one a line.
struct Lines {
    file: File,
    path: PathBuf,
    length: u64,
}

impl Lines {
    fn open(path: &Path) -> Result<Self> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options
            .read(!path.exists() || path.is_file())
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

    /// Visits each record. Half a last line, as a kill or a full disk leaves it, is cut off.
    fn scan(&mut self, visit: &mut dyn FnMut(u64, Header)) -> Result<()> {
        let (mut reader, mut line, mut offset) = (BufReader::new(&self.file), Vec::new(), 0);
        for number in 1_u64.. {
            line.clear();
            reader
                .read_until(b'\n', &mut line)
                .map_err(|error| cannot_read(&self.path, &error))?;
            const START: &[u8] = br#"{"version":"#;
            match serde_json::from_slice(&line) {
                Ok(header) if line.ends_with(b"\n") => visit(offset, header),
                _ if !line.ends_with(b"\n")
                    && (line.starts_with(START) || START.starts_with(&line)) =>
                {
                    break;
                }
                _ if line.trim_ascii().is_empty() => {}
                _ => bail!(
                    "{}, line {number}: this is not a result of `reask eval`, so the file was left as it is; choose \
                     another --out",
                    self.path.display()
                ),
            }
            offset += line.len() as u64;
        }
        self.length = offset;
        self.file
            .set_len(offset)
            .map_err(|error| cannot_write(&self.path, &error))
    }

    fn line_at(&mut self, offset: u64) -> Result<String> {
        let mut line = String::new();
        self.file
            .seek(SeekFrom::Start(offset))
            .and_then(|_| BufReader::new(&self.file).read_line(&mut line))
            .map_err(|error| cannot_read(&self.path, &error))?;
        Ok(line)
    }

    fn run_at(&mut self, offset: u64) -> Result<Run> {
        Run::from_json(&self.line_at(offset)?)
            .map_err(|error| Error::new(format!("a line of {} is {error}", self.path.display())))
    }

    /// Adds a whole line or nothing, and returns its offset.
    fn append(&mut self, line: &str) -> Result<u64> {
        if let Err(error) = self.file.write_all(line.as_bytes()) {
            let _ = self.file.set_len(self.length);
            return Err(cannot_write(&self.path, &error));
        }
        self.length += line.len() as u64;
        Ok(self.length - line.len() as u64)
    }

    /// Replaces the file, in one step, by the lines at these offsets, and updates the offsets.
    fn keeping(mut self, lines: &mut [(u128, Option<u64>)]) -> Result<Self> {
        let temporary = beside(&self.path, "new");
        let _ = std::fs::remove_file(&temporary);
        let mut kept = Self::open(&temporary)?;
        for offset in lines.iter_mut().filter_map(|(_, offset)| offset.as_mut()) {
            *offset = kept.append(&self.line_at(*offset)?)?;
        }
        let _ = kept.file.try_lock();
        kept.file
            .sync_all()
            .and_then(|()| std::fs::rename(&temporary, &self.path))
            .map_err(|error| cannot_write(&self.path, &error))?;
        Ok(Self {
            path: self.path,
            ..kept
        })
    }
}

/// One tally for each variant in an earlier `--out`.
pub fn read_baseline(path: &Path) -> Result<Vec<Tally>> {
    let mut tallies: Vec<Tally> = Vec::new();
    for (index, line) in BufReader::new(crate::files::open(path)?)
        .lines()
        .enumerate()
    {
        let line = line.map_err(|error| cannot_read(path, &error))?;
        if line.trim().is_empty() {
            continue;
        }
        let run = Run::from_json(&line).map_err(|_| {
            Error::new(format!(
                "{}, line {}: this is not a run record; give the --out of an earlier eval",
                path.display(),
                index + 1
            ))
        })?;
        let fresh = Tally::new(&run.task.clone().unwrap_or_default(), false);
        let at = tallies
            .iter()
            .position(|tally| tally.variant == fresh.variant)
            .unwrap_or_else(|| {
                tallies.push(fresh);
                tallies.len() - 1
            });
        tallies[at].add(index, &run);
    }
    if tallies.is_empty() {
        bail!(
            "{} holds no results; give the --out of an earlier eval",
            path.display()
        );
    }
    Ok(tallies)
}
