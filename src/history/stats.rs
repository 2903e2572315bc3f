//! The repair rate over time, and the changes in it that are not chance.

use super::Entry;
use crate::score::{self, readable, share};
use crate::text::count;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The latest runs, up to this many and up to half, are tested against those before them.
const RECENT: usize = 50;
const FEWEST_TO_TEST: usize = 10;
/// One-sided, at 1%.
const SIGNIFICANT_Z: f64 = 2.326;
/// A path is dominant when it fails in this share of runs, and in at least so many.
const DOMINANT: (f64, usize) = (0.25, 5);
const DAYS_CHARTED: usize = 14;

#[derive(Debug, Serialize)]
pub struct Stats {
    pub groups: Vec<Group>,
    pub alerts: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Group {
    task: String,
    prompt_version: String,
    model: String,
    #[serde(flatten)]
    total: Rates,
    days: BTreeMap<String, Rates>,
    top_paths: Vec<PathCount>,
    advice: Option<String>,
}

#[derive(Debug, Serialize)]
struct Rates {
    runs: usize,
    /// The share of runs whose first reply was not accepted.
    repair_rate: f64,
    failed: usize,
    attempts_to_success: Option<f64>,
}

#[derive(Debug, Serialize)]
struct PathCount {
    path: String,
    count: usize,
}

fn needed_repair(entry: &Entry) -> bool {
    entry.attempts > 1 || entry.outcome != "valid"
}

fn rates(entries: &[&Entry]) -> Rates {
    let attempts: Vec<u32> = entries
        .iter()
        .filter(|entry| entry.outcome == "valid")
        .map(|entry| entry.attempts)
        .collect();
    let mean = (!attempts.is_empty())
        .then(|| f64::from(attempts.iter().sum::<u32>()) / attempts.len() as f64);
    let repaired = entries.iter().filter(|entry| needed_repair(entry)).count();
    Rates {
        runs: entries.len(),
        repair_rate: share(repaired, entries.len()),
        failed: entries.len() - attempts.len(),
        attempts_to_success: mean,
    }
}

/// In how many runs each path failed.
fn path_counts(entries: &[&Entry]) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for path in entries.iter().flat_map(|entry| {
        entry
            .paths
            .iter()
            .map(|failing| &failing.path)
            .collect::<BTreeSet<_>>()
    }) {
        *counts.entry(path.clone()).or_default() += 1;
    }
    counts
}

fn dominant(entries: &[&Entry]) -> Option<(String, usize)> {
    score::top(&path_counts(entries), 1)
        .pop()
        .filter(|(_, count)| share(*count, entries.len()) >= DOMINANT.0 && *count >= DOMINANT.1)
}

fn grouped<'e, K: Ord>(
    entries: &[&'e Entry],
    key: impl Fn(&'e Entry) -> K,
) -> BTreeMap<K, Vec<&'e Entry>> {
    let mut groups: BTreeMap<K, Vec<&Entry>> = BTreeMap::new();
    entries
        .iter()
        .for_each(|entry| groups.entry(key(entry)).or_default().push(entry));
    groups
}

impl Stats {
    /// `entries` are newest first. Outages and cancellations say nothing about a prompt, and are left out.
    pub fn of(entries: &[Entry]) -> Self {
        let entries: Vec<&Entry> = entries
            .iter()
            .rev()
            .filter(|entry| {
                entry.attempts > 0
                    && !matches!(entry.outcome.as_str(), "provider_error" | "cancelled")
            })
            .collect();
        let mut groups: Vec<Vec<&Entry>> = grouped(&entries, |entry| {
            (&entry.task, &entry.prompt_version, &entry.model)
        })
        .into_values()
        .collect();
        groups.sort_by_key(|group| (&group[0].task, group[0].id));
        // Across prompt versions, since an edit is the likeliest cause of a rise.
        let alerts = grouped(&entries, |entry| (&entry.task, &entry.model))
            .values()
            .flat_map(|entries| alerts(entries))
            .collect();
        Self {
            groups: groups.iter().map(|entries| group(entries)).collect(),
            alerts,
        }
    }
}

fn group(entries: &[&Entry]) -> Group {
    let zone = jiff::tz::TimeZone::system();
    let days = grouped(entries, |entry| zone.to_datetime(entry.at).date());
    let advice = dominant(entries).map(|(path, count)| {
        let source = entries
            .iter()
            .rev()
            .flat_map(|entry| &entry.paths)
            .find(|failing| failing.path == path)
            .and_then(|failing| failing.source.clone());
        let fix = source.map_or("tighten the prompt's output rules, or use strict mode".into(), |source| {
            format!("look at {source}, and say in the prompt or in a `description` what belongs there")
        });
        format!(
            "{} fails in {count} of {} runs. More retries will not cure that: {fix}",
            readable(&path),
            entries.len()
        )
    });
    Group {
        task: entries[0].task.clone(),
        prompt_version: entries[0].prompt_version.clone(),
        model: entries[0].model.clone(),
        total: rates(entries),
        days: days
            .into_iter()
            .map(|(day, entries)| (day.to_string(), rates(&entries)))
            .collect(),
        top_paths: score::top(&path_counts(entries), 5)
            .into_iter()
            .map(|(path, count)| PathCount { path, count })
            .collect(),
        advice,
    }
}

fn alerts(entries: &[&Entry]) -> Vec<String> {
    let (before, recent) = entries.split_at(entries.len() - RECENT.min(entries.len() / 2));
    if recent.len() < FEWEST_TO_TEST {
        return Vec::new();
    }
    // A two-proportion z-test.
    let rise = |was: usize, now: usize| {
        let (pooled, from, to) = (
            share(was + now, entries.len()),
            share(was, before.len()),
            share(now, recent.len()),
        );
        let error =
            (pooled * (1.0 - pooled) * (1.0 / before.len() as f64 + 1.0 / recent.len() as f64))
                .sqrt();
        (to - from > SIGNIFICANT_Z * error).then(|| {
            format!(
                "from {:.0}% to {:.0}% in the last {} runs",
                from * 100.0,
                to * 100.0,
                recent.len()
            )
        })
    };
    let repaired = |entries: &[&Entry]| entries.iter().filter(|entry| needed_repair(entry)).count();
    let subject = format!("{} on {}", entries[0].task, entries[0].model);
    let rate = rise(repaired(before), repaired(recent))
        .map(|rise| format!("{subject}: the repair rate rose {rise}"));
    let is_new =
        |(path, _): &(String, usize)| dominant(before).is_none_or(|(earlier, _)| earlier != *path);
    let path = dominant(recent).filter(is_new).and_then(|(path, now)| {
        let rise = rise(path_counts(before).get(&path).copied().unwrap_or(0), now)?;
        Some(format!(
            "{subject}: {} is the new dominant error path, up {rise}",
            readable(&path)
        ))
    });
    rate.into_iter().chain(path).collect()
}

impl std::fmt::Display for Stats {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let row = |name: &str, rates: &Rates| {
            let attempts = rates
                .attempts_to_success
                .map_or("–".into(), |mean| format!("{mean:.2}"));
            format!(
                "  {name:<10} {} {:>3.0}% {:>7} {:>7} {attempts:>9}",
                score::bar(rates.repair_rate, 20),
                rates.repair_rate * 100.0,
                rates.runs,
                rates.failed
            )
        };
        for group in &self.groups {
            writeln!(
                out,
                "{} · prompt {} · {}",
                group.task, group.prompt_version, group.model
            )?;
            writeln!(
                out,
                "  {:<10} {:<25} {:>7} {:>7} {:>9}",
                "", "repair rate", "runs", "failed", "attempts"
            )?;
            for (day, rates) in group
                .days
                .iter()
                .skip(group.days.len().saturating_sub(DAYS_CHARTED))
            {
                writeln!(out, "{}", row(day, rates))?;
            }
            writeln!(out, "{}", row("in all", &group.total))?;
            for PathCount { path, count: runs } in &group.top_paths {
                writeln!(out, "  {:>10} {}", count(runs, "run"), readable(path))?;
            }
            writeln!(
                out,
                "{}",
                group
                    .advice
                    .as_ref()
                    .map(|advice| format!("  {advice}\n"))
                    .unwrap_or_default()
            )?;
        }
        self.alerts
            .iter()
            .try_for_each(|alert| writeln!(out, "ALERT {alert}"))
    }
}
