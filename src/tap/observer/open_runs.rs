//! The runs that an app may yet add to, indexed by the requests that would do so.

use super::fingerprint::Stem;
use super::growing::GrowingRun;
use super::link::{Evidence, Link, Sequel};
use super::seen::SeenCall;
use jiff::{SignedDuration, Timestamp};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Long enough for a slow model to answer a retry, since a call is seen only as it ends.
const LONGEST_SILENCE: SignedDuration = SignedDuration::from_mins(15);
pub const MOST_RUNS: usize = 1000;
const MOST_BYTES: usize = 256 << 20;
/// So many are kept whatever their size, so that large calls made at once keep their retries.
const FEWEST_RUNS: usize = 64;

#[derive(Default)]
pub struct OpenRuns {
    /// By a number that rises each time a run is put here, so the stalest is first.
    runs: BTreeMap<u64, GrowingRun>,
    slots_by_key: HashMap<u64, BTreeSet<u64>>,
    slots_used: u64,
    bytes: usize,
}

/// A run, and the loose end of it that a call answers.
pub struct Predecessor {
    pub run: GrowingRun,
    pub end: usize,
    pub link: Link,
}

impl OpenRuns {
    pub fn put(&mut self, run: GrowingRun) {
        self.slots_used += 1;
        for key in run.keys() {
            let slots = self.slots_by_key.entry(key).or_default();
            slots.insert(self.slots_used);
        }
        self.bytes += run.bytes;
        self.runs.insert(self.slots_used, run);
    }

    fn take(&mut self, slot: u64) -> Option<GrowingRun> {
        let run = self.runs.remove(&slot)?;
        for key in run.keys() {
            if let Some(slots) = self.slots_by_key.get_mut(&key) {
                slots.remove(&slot);
                if slots.is_empty() {
                    self.slots_by_key.remove(&key);
                }
            }
        }
        self.bytes -= run.bytes;
        Some(run)
    }

    /// Takes out the run that `call` most surely goes on with.
    pub fn take_predecessor(&mut self, call: &SeenCall, stems: &[Stem<'_>]) -> Option<Predecessor> {
        let mut links = Vec::new();
        for stem in stems {
            if let Some(slots) = self.slots_by_key.get(&stem.key)
                && let Some(sequel) = Sequel::of(call, stem)
            {
                links.extend(
                    slots
                        .iter()
                        .filter_map(|slot| self.best_in(*slot, &sequel, call)),
                );
            }
        }
        // Of equals, the first has the longest stem.
        let best = links.into_iter().min_by_key(|found| Reverse(found.rank))?;
        Some(Predecessor {
            run: self.take(best.slot)?,
            end: best.end,
            link: best.link,
        })
    }

    fn best_in(&self, slot: u64, sequel: &Sequel<'_>, call: &SeenCall) -> Option<Contender> {
        let run = self.runs.get(&slot)?;
        let ends = run.ends.iter().enumerate();
        let contenders = ends.filter_map(|(index, end)| {
            // An overtaken end is still open, since answering it splits the run.
            if run.is_full() && end.overtaken.is_none() {
                return None;
            }
            let link = end.link(sequel)?;
            let rank = Sureness {
                evidence: link.evidence,
                is_in_time: end.is_just_before(call),
                had_failed: !end.has_passed(),
                is_last_of_run: end.overtaken.is_none(),
                ended: end.ended,
            };
            Some(Contender {
                slot,
                end: index,
                link,
                rank,
            })
        });
        contenders.max_by_key(|contender| contender.rank)
    }

    /// The stalest run, if it has waited too long or there is no room for it.
    pub fn take_stale(&mut self, now: Timestamp) -> Option<GrowingRun> {
        let (slot, run) = self.runs.first_key_value()?;
        let count = self.runs.len();
        let is_full = count > MOST_RUNS || (count > FEWEST_RUNS && self.bytes > MOST_BYTES);
        if is_full || now.duration_since(run.last_seen) > LONGEST_SILENCE {
            return self.take(*slot);
        }
        None
    }

    /// In the order in which they began.
    pub fn into_all(self) -> Vec<GrowingRun> {
        let mut runs: Vec<GrowingRun> = self.runs.into_values().collect();
        runs.sort_by_key(|run| run.number);
        runs
    }
}

struct Contender {
    slot: u64,
    end: usize,
    link: Link,
    rank: Sureness,
}

/// Compared field by field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sureness {
    evidence: Evidence,
    is_in_time: bool,
    had_failed: bool,
    is_last_of_run: bool,
    /// An app retries at once, so the latest is the likeliest.
    ended: Timestamp,
}
