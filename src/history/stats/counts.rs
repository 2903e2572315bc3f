//! Counts over a set of runs.

use crate::history::Entry;
use crate::repair::Outcome;
use crate::score::{self, share};
use serde::Serialize;
use std::collections::{BTreeSet, HashMap};

/// A path is dominant when it fails in this share of runs, and in at least so many.
const DOMINANT_SHARE: f64 = 0.25;
const DOMINANT_RUNS: usize = 5;

#[derive(Debug, Serialize)]
pub struct Rates {
    pub runs: usize,
    /// The share of runs whose first reply was not accepted.
    pub repair_rate: f64,
    pub failed: usize,
    /// The mean over the runs that ended valid.
    pub attempts_to_success: Option<f64>,
}

/// In how many runs a path failed.
#[derive(Debug, Serialize)]
pub struct PathCount {
    pub path: String,
    pub count: usize,
}

impl Rates {
    pub fn of(entries: &[&Entry]) -> Self {
        let valid = entries
            .iter()
            .filter(|entry| entry.outcome == Outcome::Valid);
        let attempts: Vec<u32> = valid.map(|entry| entry.attempts).collect();
        Self {
            runs: entries.len(),
            repair_rate: share(needing_repair(entries), entries.len()),
            failed: entries.len() - attempts.len(),
            attempts_to_success: mean(&attempts),
        }
    }
}

fn mean(numbers: &[u32]) -> Option<f64> {
    if numbers.is_empty() {
        return None;
    }
    let sum: f64 = numbers.iter().copied().map(f64::from).sum();
    Some(sum / numbers.len() as f64)
}

/// How many of the runs did not have their first reply accepted.
pub fn needing_repair(entries: &[&Entry]) -> usize {
    entries
        .iter()
        .filter(|entry| entry.attempts > 1 || entry.outcome != Outcome::Valid)
        .count()
}

/// How many of the runs failed at `path`.
pub fn failing_at(entries: &[&Entry], path: &str) -> usize {
    entries
        .iter()
        .filter(|entry| entry.paths.iter().any(|failing| failing.path == path))
        .count()
}

/// The paths that failed in most runs, most first.
pub fn top_paths(entries: &[&Entry], limit: usize) -> Vec<PathCount> {
    let mut counts = HashMap::new();
    for entry in entries {
        let paths: BTreeSet<&String> = entry.paths.iter().map(|failing| &failing.path).collect();
        for path in paths {
            *counts.entry(path).or_default() += 1;
        }
    }
    let top = score::top(&counts, limit).into_iter();
    top.map(|(path, count)| PathCount {
        path: path.clone(),
        count,
    })
    .collect()
}

pub fn dominant_path(entries: &[&Entry]) -> Option<PathCount> {
    let top = top_paths(entries, 1).pop()?;
    if top.count < DOMINANT_RUNS || share(top.count, entries.len()) < DOMINANT_SHARE {
        return None;
    }
    Some(top)
}
