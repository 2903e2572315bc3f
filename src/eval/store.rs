//! The `--out` file, which is also what makes an eval resumable.

use super::lines::{LineSummary, RecordFile, beside};
use crate::error::Result;
use crate::repair::{Outcome, Run};
use crate::wording::{Phrase, counted, phrase};

use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::path::Path;

/// Holds the attempts of cases that have not ended, so that they are not paid for twice.
const PARTIAL: &str = "partial";
/// Holds results that the current task, settings and cases no longer ask for.
const OLD: &str = "old";

/// Two cases with one input share a key, so a line is known by its id as well.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity([u8; 16]);

impl Identity {
    pub fn of(key: &str, id: &str) -> Self {
        let hash = Sha256::new_with_prefix(key).chain_update(id).finalize();
        Self(std::array::from_fn(|index| hash[index]))
    }
}

/// Tidies up after an eval that has nothing left to resume.
pub fn forget_progress(out: &Path) {
    // A pipe or a device has no journal, so a file of that name is the user's.
    if out.is_file() {
        let _ = std::fs::remove_file(beside(out, PARTIAL));
    }
}

#[derive(Default)]
pub struct Store {
    out: Option<RecordFile>,
    journal: Option<RecordFile>,
    /// Sorted.
    finished: Vec<FinishedLine>,
    partial: HashMap<Identity, u64>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FinishedLine {
    identity: Identity,
    offset: u64,
    is_taken: bool,
}

/// The results that an eval asks for. Each can be claimed by one line.
struct Wanted {
    /// Sorted.
    identities: Vec<Identity>,
    is_claimed: Vec<bool>,
}

impl Wanted {
    fn new(mut identities: Vec<Identity>) -> Self {
        identities.sort_unstable();
        Self {
            is_claimed: vec![false; identities.len()],
            identities,
        }
    }

    fn claim(&mut self, offset: u64, line: &LineSummary) -> Option<FinishedLine> {
        let identity = Identity::of(&line.key, &line.id);
        let first = self.identities.partition_point(|other| *other < identity);
        let end = self.identities.partition_point(|other| *other <= identity);
        let free = (first..end).find(|index| !self.is_claimed[*index])?;
        self.is_claimed[free] = true;
        Some(FinishedLine {
            identity,
            offset,
            is_taken: false,
        })
    }
}

impl Store {
    /// Keeps the finished lines that `wanted` asks for, each as often as it asks, and no others.
    pub fn open(path: Option<&Path>, wanted: Vec<Identity>, warn: &dyn Fn(Phrase)) -> Result<Self> {
        let Some(path) = path else {
            return Ok(Self::default());
        };
        // A deleted file means a fresh start.
        let is_fresh = !path.exists();
        let mut out = RecordFile::open(path)?;
        if !path.is_file() {
            return Ok(Self {
                out: Some(out),
                ..Self::default()
            });
        }
        out.lock()?;
        let mut wanted = Wanted::new(wanted);
        let mut finished = Vec::new();
        let mut stale = Vec::new();
        let mut has_lines_to_retry = false;
        out.scan(|offset, line| {
            if matches!(line.outcome, Outcome::ProviderError | Outcome::Cancelled) {
                has_lines_to_retry = true;
            } else if let Some(claimed) = wanted.claim(offset, &line) {
                finished.push(claimed);
            } else {
                stale.push(offset);
            }
        })?;
        let old = beside(path, OLD);
        if is_fresh {
            RecordFile::open_empty(&beside(path, PARTIAL))?;
        } else if old.is_file() {
            finished.extend(bring_back(&old, &mut wanted, &mut out)?);
        }
        if !stale.is_empty() {
            set_aside(&stale, &mut out, &old)?;
            warn(phrase!(
                "{results} in {path} came from another prompt, settings or cases, and moved to \
                 {old}",
                results = counted!(stale.len(), "result"),
                path = path.display(),
                old = old.display()
            ));
        }
        if has_lines_to_retry || !stale.is_empty() {
            out = out.keeping(finished.iter_mut().map(|line| &mut line.offset))?;
        }
        finished.sort_unstable();
        let mut journal = RecordFile::open(&beside(path, PARTIAL))?;
        let mut partial = HashMap::new();
        journal.scan(|offset, line| {
            partial.insert(Identity::of(&line.key, &line.id), offset);
        })?;
        Ok(Self {
            out: Some(out),
            journal: Some(journal),
            finished,
            partial,
        })
    }

    pub fn take_finished(&mut self, identity: Identity) -> Result<Option<Run>> {
        let first = self
            .finished
            .partition_point(|line| line.identity < identity);
        let end = self
            .finished
            .partition_point(|line| line.identity <= identity);
        if let Some(line) = self.finished[first..end]
            .iter_mut()
            .find(|line| !line.is_taken)
            && let Some(out) = &mut self.out
        {
            line.is_taken = true;
            return out.run_at(line.offset).map(Some);
        }
        Ok(None)
    }

    pub fn take_partial(&mut self, identity: Identity) -> Option<Run> {
        let offset = self.partial.remove(&identity)?;
        self.journal.as_mut()?.run_at(offset).ok()
    }

    pub fn add(&mut self, run: &Run) -> Result<()> {
        if let Some(out) = &mut self.out
            && let Err(error) = out.append(&(run.to_json() + "\n"))
        {
            // The journal may still have room, and the calls were paid for.
            self.add_partial(run);
            return Err(error);
        }
        Ok(())
    }

    /// A failure here costs at most a repeated call, and the next `add` reports it.
    pub fn add_partial(&mut self, run: &Run) {
        if let Some(journal) = &mut self.journal {
            let _ = journal.append(&(run.to_json() + "\n"));
        }
    }
}

/// Copies to `out` the results that were set aside and that apply again.
fn bring_back(old: &Path, wanted: &mut Wanted, out: &mut RecordFile) -> Result<Vec<FinishedLine>> {
    let mut old = RecordFile::open(old)?;
    let mut lines = Vec::new();
    old.scan(|offset, line| lines.extend(wanted.claim(offset, &line)))?;
    for line in &mut lines {
        line.offset = out.append(&old.line_at(line.offset)?)?;
    }
    Ok(lines)
}

fn set_aside(offsets: &[u64], out: &mut RecordFile, old: &Path) -> Result<()> {
    let mut old = RecordFile::open(old)?;
    for offset in offsets {
        old.append(&out.line_at(*offset)?)?;
    }
    Ok(())
}
