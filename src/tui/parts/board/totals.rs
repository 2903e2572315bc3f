//! What the results of a batch add up to, alone and against another.

use super::batch::CaseBatch;
use super::result::{CaseGrade, CaseResult};
use crate::score::{self, Effort, FieldScore, PairedTest};
use std::collections::{BTreeMap, HashMap};

/// Models can invent keys without end.
const PATHS_LISTED: usize = 100;

#[derive(Default)]
pub struct BatchTotals {
    pub cases: usize,
    pub labelled: usize,
    pub right: usize,
    pub wrong: usize,
    pub damaged: usize,
    pub fields: FieldScore,
    pub tokens: u64,
    pub cost: f64,
    pub median_ms: u64,
    /// In the order of `Effort`.
    efforts: [usize; Effort::ALL.len()],
}

impl BatchTotals {
    pub fn of<'r>(results: impl Iterator<Item = &'r CaseResult>) -> Self {
        let mut totals = Self::default();
        let mut times = Vec::new();
        for result in results {
            totals.cases += 1;
            totals.labelled += usize::from(result.is_labelled());
            totals.right += usize::from(result.grade == CaseGrade::Right);
            totals.wrong += usize::from(result.grade == CaseGrade::Wrong);
            totals.damaged += usize::from(result.is_damaged);
            totals.fields.absorb(result.fields);
            totals.tokens = totals.tokens.saturating_add(result.tokens);
            totals.cost += result.cost;
            totals.efforts[result.effort as usize] += 1;
            times.push(result.ms);
        }
        if let Some(last) = times.len().checked_sub(1) {
            let (_, median, _) = times.select_nth_unstable(last / 2);
            totals.median_ms = *median;
        }
        totals
    }

    pub fn with_effort(&self, effort: Effort) -> usize {
        self.efforts[effort as usize]
    }
}

/// Where a batch goes wrong, by folded path, with the worst first.
#[derive(Default)]
pub struct Hotspots {
    pub wrong_fields: Vec<(String, FieldScore)>,
    pub error_paths: Vec<(String, usize)>,
}

impl Hotspots {
    pub fn of(batch: &CaseBatch) -> Self {
        let mut fields: BTreeMap<&str, FieldScore> = BTreeMap::new();
        let mut errors: HashMap<&str, usize> = HashMap::new();
        for result in batch.results() {
            for (path, score) in &result.wrong_fields {
                fields.entry(path).or_default().absorb(*score);
            }
            for path in &result.error_paths {
                *errors.entry(path).or_default() += 1;
            }
        }
        let mut fields: Vec<_> = fields.into_iter().collect();
        fields.sort_by_key(|(_, score)| std::cmp::Reverse(score.faults()));
        fields.truncate(PATHS_LISTED);
        Self {
            wrong_fields: with_own_paths(fields),
            error_paths: with_own_paths(score::top(&errors, PATHS_LISTED)),
        }
    }
}

fn with_own_paths<T>(counts: Vec<(&str, T)>) -> Vec<(String, T)> {
    let own = |(path, count): (&str, T)| (path.to_owned(), count);
    counts.into_iter().map(own).collect()
}

/// Two batches, on the cases that both ran.
pub struct Duel {
    pub now: BatchTotals,
    pub was: BatchTotals,
    pub test: PairedTest,
    /// How many cases lost each field, with the worst first.
    pub newly_wrong: Vec<(String, usize)>,
}

impl Duel {
    pub fn of(shown: &CaseBatch, baseline: &CaseBatch, cases: usize) -> Self {
        let mut test = PairedTest::default();
        let mut pairs = Vec::new();
        let mut newly_wrong: HashMap<&str, usize> = HashMap::new();
        for case in 0..cases {
            if let Some((now, was)) = shared(shown, baseline, case) {
                test.add(now.is_success().cmp(&was.is_success()));
                pairs.push((now, was));
                for path in now.newly_wrong(was) {
                    *newly_wrong.entry(path).or_default() += 1;
                }
            }
        }
        Self {
            now: BatchTotals::of(pairs.iter().map(|(now, _)| *now)),
            was: BatchTotals::of(pairs.iter().map(|(_, was)| *was)),
            test,
            newly_wrong: with_own_paths(score::top(&newly_wrong, PATHS_LISTED)),
        }
    }
}

/// An outage says nothing of a prompt, so a case that was not served is not compared.
pub(super) fn shared<'b>(
    shown: &'b CaseBatch,
    baseline: &'b CaseBatch,
    case: usize,
) -> Option<(&'b CaseResult, &'b CaseResult)> {
    let now = shown.result(case)?;
    let was = baseline.result(case)?;
    (!now.is_unserved && !was.is_unserved).then_some((now, was))
}
