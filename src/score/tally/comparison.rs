//! The cases that differ between two tallies.

use super::{CaseScore, Tally};
use crate::score::Effort;
use std::cmp::Ordering;
use std::collections::HashMap;

/// The ids of the cases that got better and worse, of so many that both sides ran.
#[derive(Debug, Default)]
pub struct Comparison<'t> {
    pub better: Vec<&'t str>,
    pub worse: Vec<&'t str>,
    pub in_common: usize,
}

impl Tally {
    pub fn against(&self, before: &Self) -> Comparison<'_> {
        let mut comparison = Comparison::default();
        let mut merits = self.merits();
        let earlier_merits = before.merits();
        for row in self.ordered() {
            // Removed, so that a case counts once however often it was repeated.
            if let Some(now) = merits.remove(&row.content)
                && let Some(was) = earlier_merits.get(&row.content)
            {
                comparison.in_common += 1;
                match now.compare(was) {
                    Ordering::Greater => comparison.better.push(&row.id),
                    Ordering::Less => comparison.worse.push(&row.id),
                    Ordering::Equal => {}
                }
            }
        }
        comparison
    }

    /// By the hash of each case's content.
    fn merits(&self) -> HashMap<u64, MeanMerit> {
        let mut merits: HashMap<u64, MeanMerit> = HashMap::new();
        for row in &self.rows {
            let mean = merits.entry(row.content).or_default();
            mean.sum += merit(row);
            mean.repeats += 1;
        }
        merits
    }
}

/// Right beats valid, and valid beats cheap.
fn merit(row: &CaseScore) -> u64 {
    let ease = match row.effort {
        Effort::FirstTry => 3,
        Effort::AfterCleanup => 2,
        Effort::AfterRepair => 1,
        Effort::Failed => 0,
    };
    if row.is_right == Some(true) {
        ease + 4
    } else {
        ease
    }
}

#[derive(Default)]
struct MeanMerit {
    sum: u64,
    repeats: u64,
}

impl MeanMerit {
    /// Cross-multiplied, so that nothing is rounded.
    fn compare(&self, other: &Self) -> Ordering {
        (self.sum * other.repeats).cmp(&(other.sum * self.repeats))
    }
}
