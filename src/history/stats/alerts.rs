//! The changes in recent runs that are not chance.

use super::counts::{dominant_path, failing_at, needing_repair};
use crate::history::Entry;
use crate::score::{readable, share};
use crate::wording::{Phrase, phrase};

/// The latest runs, up to this many and up to half, are tested against those before them.
const RECENT: usize = 50;
const FEWEST_TO_TEST: usize = 10;
/// One-sided, at 1%.
const SIGNIFICANT_Z: f64 = 2.326;

/// `entries` are of one task and model, oldest first.
pub fn find(entries: &[&Entry]) -> Vec<Phrase> {
    let recent_count = RECENT.min(entries.len() / 2);
    if recent_count < FEWEST_TO_TEST {
        return Vec::new();
    }
    let (before, recent) = entries.split_at(entries.len() - recent_count);
    let periods = Periods { before, recent };
    let subject = phrase!(
        "{task} on {model}",
        task = entries[0].task,
        model = entries[0].model
    );

    let mut alerts = Vec::new();
    if let Some(rise) = periods.rise_in(needing_repair) {
        alerts.push(phrase!(
            "{subject}: the repair rate rose {rise}",
            subject,
            rise
        ));
    }
    if let Some(path) = periods.newly_dominant_path()
        && let Some(rise) = periods.rise_in(|entries| failing_at(entries, &path))
    {
        let path = readable(&path);
        alerts.push(phrase!(
            "{subject}: {path} is the new dominant error path, up {rise}",
            subject,
            path,
            rise
        ));
    }
    alerts
}

struct Periods<'e> {
    before: &'e [&'e Entry],
    recent: &'e [&'e Entry],
}

impl Periods<'_> {
    /// The rise in the share of runs that `count` counts, if it passes a two-proportion z-test.
    fn rise_in(&self, count: impl Fn(&[&Entry]) -> usize) -> Option<Phrase> {
        let was = count(self.before);
        let now = count(self.recent);
        let from = share(was, self.before.len());
        let to = share(now, self.recent.len());
        let pooled = share(was + now, self.before.len() + self.recent.len());
        let weight = 1.0 / self.before.len() as f64 + 1.0 / self.recent.len() as f64;
        let standard_error = (pooled * (1.0 - pooled) * weight).sqrt();
        if to - from <= SIGNIFICANT_Z * standard_error {
            return None;
        }
        Some(phrase!(
            "from {from}% to {to}% in the last {count} runs",
            from = format!("{:.0}", from * 100.0),
            to = format!("{:.0}", to * 100.0),
            count = self.recent.len()
        ))
    }

    fn newly_dominant_path(&self) -> Option<String> {
        let now = dominant_path(self.recent)?;
        match dominant_path(self.before) {
            Some(earlier) if earlier.path == now.path => None,
            _ => Some(now.path),
        }
    }
}
