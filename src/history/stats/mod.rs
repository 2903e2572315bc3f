//! The repair rate over time.

mod alerts;
mod counts;

pub use counts::{PathCount, Rates};

use super::Entry;
use crate::repair::Outcome;
use crate::score::readable;
use crate::wording::{Phrase, phrase};
use serde::Serialize;
use std::collections::BTreeMap;

const TOP_PATHS: usize = 5;

#[derive(Debug, Serialize)]
pub struct Stats {
    pub groups: Vec<RunGroup>,
    pub alerts: Vec<Phrase>,
}

/// The runs of one task, prompt and model.
#[derive(Debug, Serialize)]
pub struct RunGroup {
    pub task: String,
    pub prompt_version: String,
    pub model: String,
    #[serde(flatten)]
    pub total: Rates,
    pub days: BTreeMap<String, Rates>,
    pub top_paths: Vec<PathCount>,
    pub advice: Option<Phrase>,
}

impl Stats {
    /// `entries` are newest first.
    pub fn of(entries: &[Entry]) -> Self {
        let oldest_first = entries.iter().rev();
        let entries: Vec<&Entry> = oldest_first
            .filter(|entry| tells_of_prompt(entry))
            .collect();

        let by_prompt = grouped(&entries, |entry| {
            (&entry.task, &entry.prompt_version, &entry.model)
        });
        let mut groups: Vec<Vec<&Entry>> = by_prompt.into_values().collect();
        groups.sort_by_key(|group| (&group[0].task, group[0].id));

        // Across prompt versions, since an edit is the likeliest cause of a rise.
        let by_model = grouped(&entries, |entry| (&entry.task, &entry.model));
        Self {
            groups: groups.iter().map(|group| RunGroup::of(group)).collect(),
            alerts: by_model
                .values()
                .flat_map(|group| alerts::find(group))
                .collect(),
        }
    }
}

impl RunGroup {
    /// `entries` is not empty.
    fn of(entries: &[&Entry]) -> Self {
        let zone = jiff::tz::TimeZone::system();
        let mut days = BTreeMap::new();
        for (day, of_day) in grouped(entries, |entry| zone.to_datetime(entry.at).date()) {
            days.insert(day.to_string(), Rates::of(&of_day));
        }
        let first = entries[0];
        Self {
            task: first.task.clone(),
            prompt_version: first.prompt_version.clone(),
            model: first.model.clone(),
            total: Rates::of(entries),
            days,
            top_paths: counts::top_paths(entries, TOP_PATHS),
            advice: advice(entries),
        }
    }
}

/// Outages and cancellations say nothing about a prompt.
fn tells_of_prompt(entry: &Entry) -> bool {
    entry.attempts > 0 && !matches!(entry.outcome, Outcome::ProviderError | Outcome::Cancelled)
}

fn grouped<'e, K: Ord>(
    entries: &[&'e Entry],
    key: impl Fn(&'e Entry) -> K,
) -> BTreeMap<K, Vec<&'e Entry>> {
    let mut groups: BTreeMap<K, Vec<&Entry>> = BTreeMap::new();
    for entry in entries {
        groups.entry(key(entry)).or_default().push(entry);
    }
    groups
}

/// What to do about a dominant path, if there is one.
fn advice(entries: &[&Entry]) -> Option<Phrase> {
    let PathCount { path, count } = counts::dominant_path(entries)?;
    let mut newest_first = entries.iter().rev().flat_map(|entry| &entry.paths);
    let latest = newest_first.find(|failing| failing.path == path)?;
    let fix = match &latest.source {
        Some(source) => phrase!(
            "look at {source}, and say in the prompt or in a `description` what belongs there",
            source
        ),
        None => phrase!("tighten the prompt's output rules, or use strict mode"),
    };
    Some(phrase!(
        "{path} fails in {count} of {total} runs. More retries will not cure that: {fix}",
        path = readable(&path),
        count,
        total = entries.len(),
        fix
    ))
}
