//! The cases that differ between two tallies.

use super::{CaseScore, Tally};
use crate::score::{Effort, PairedTest};
use std::cmp::Ordering;
use std::collections::HashMap;

/// The ids of the cases that got better and worse, of so many that both sides ran.
#[derive(Debug, Default)]
pub struct Comparison<'t> {
    pub better: Vec<&'t str>,
    pub worse: Vec<&'t str>,
    pub in_common: usize,
    /// Of being right, or of being valid for a case with no label.
    pub test: PairedTest,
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
                comparison.test.add(now.compare_successes(was));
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
            mean.valid += u64::from(row.effort != Effort::Failed);
            if let Some(is_right) = row.is_right {
                *mean.right.get_or_insert(0) += u64::from(is_right);
            }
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
    valid: u64,
    right: Option<u64>,
    repeats: u64,
}

impl MeanMerit {
    /// Cross-multiplied, so that nothing is rounded.
    fn compare(&self, other: &Self) -> Ordering {
        (self.sum * other.repeats).cmp(&(other.sum * self.repeats))
    }

    fn compare_successes(&self, other: &Self) -> Ordering {
        let (own, others) = self
            .right
            .zip(other.right)
            .unwrap_or((self.valid, other.valid));
        (own * other.repeats).cmp(&(others * self.repeats))
    }
}
