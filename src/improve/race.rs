//! Candidates side by side on the same cases, with those that fall behind dropped as it goes.

use crate::check::Checker;
use crate::repair::{Job, Run};
use crate::score::{self, FieldScore};
use crate::wording::Phrase;
use std::sync::Arc;

/// A candidate is dropped once it is this many standard errors behind. That is quick to drop, as
/// a budget is better spent on the close ones, and the test at the end guards the claim.
const BEHIND: f64 = 1.0;
/// Added to the sum of squares, so that a few cases that happen to agree do not look certain.
const SPREAD_ASSUMED: f64 = 0.1;
/// The holder is kept until it has lost on this many cases, so that no change rests on a fluke.
const FEWEST_LOSSES: usize = 3;

#[derive(Clone)]
pub struct Runner {
    /// What sets it apart from the task that it was made from.
    pub name: Phrase,
    pub job: Arc<Job>,
    /// On the race's first cases.
    pub runs: Vec<Run>,
    merits: Vec<f64>,
}

impl Runner {
    pub fn new(name: Phrase, job: Arc<Job>) -> Self {
        Self {
            name,
            job,
            runs: Vec::new(),
            merits: Vec::new(),
        }
    }

    pub fn add(&mut self, run: Run, checker: &Checker) {
        self.merits.push(merit(checker, &run));
        self.runs.push(run);
    }

    fn total(&self) -> f64 {
        self.merits.iter().sum()
    }

    fn is_behind(&self, best: &Self) -> bool {
        let pairs = best.merits.iter().zip(&self.merits);
        let gaps: Vec<f64> = pairs.map(|(best, own)| best - own).collect();
        let cases = gaps.len() as f64;
        let mean = gaps.iter().sum::<f64>() / cases;
        let squares: f64 = gaps.iter().map(|gap| (gap - mean).powi(2)).sum();
        mean > BEHIND * (squares + SPREAD_ASSUMED).sqrt() / cases
    }

    fn losses_to(&self, best: &Self) -> usize {
        let pairs = best.merits.iter().zip(&self.merits);
        pairs.filter(|(best, own)| best > own).count()
    }

    /// With no runs yet, a guess.
    pub fn calls_a_case(&self) -> f64 {
        if self.runs.is_empty() {
            return 1.25;
        }
        score::share(
            self.runs.iter().flat_map(Run::calls).count(),
            self.runs.len(),
        )
    }
}

/// Half for being right, and half for the fields, which tell more on few cases.
fn merit(checker: &Checker, run: &Run) -> f64 {
    if run.value.is_none() {
        return 0.0;
    }
    let fields = FieldScore::of(&score::graded(checker, run).unwrap_or_default());
    (f64::from(fields.faults() == 0) + fields.f1()) / 2.0
}

pub struct Race {
    /// The holder comes first, for as long as it stands.
    pub running: Vec<Runner>,
    pub dropped: Vec<Runner>,
    holder_stands: bool,
}

impl Race {
    /// `holder` is the best so far.
    pub fn new(holder: &Runner, challengers: Vec<Runner>) -> Self {
        let mut running = vec![Runner::new(holder.name.clone(), Arc::clone(&holder.job))];
        running.extend(challengers);
        Self {
            running,
            dropped: Vec::new(),
            holder_stands: true,
        }
    }

    pub fn is_decided(&self) -> bool {
        self.running.len() == 1
    }

    /// Until the race `is_settling`, the holder stays, and so do those that make no difference.
    pub fn drop_laggards(&mut self, is_settling: bool) {
        let best = self.running[self.best()].clone();
        let mut kept: Vec<Runner> = Vec::new();
        for (index, runner) in std::mem::take(&mut self.running).into_iter().enumerate() {
            let is_holder = index == 0 && self.holder_stands;
            let is_needless =
                is_settling && kept.iter().any(|earlier| earlier.merits == runner.merits);
            let may_go = !is_holder || (is_settling && runner.losses_to(&best) >= FEWEST_LOSSES);
            if is_needless || (may_go && runner.is_behind(&best)) {
                self.holder_stands &= !is_holder;
                self.dropped.push(runner);
            } else {
                kept.push(runner);
            }
        }
        self.running = kept;
    }

    /// Of equals, the first.
    fn best(&self) -> usize {
        let by_total = |a: &usize, b: &usize| {
            self.running[*b]
                .total()
                .total_cmp(&self.running[*a].total())
        };
        (0..self.running.len()).min_by(by_total).unwrap_or(0)
    }

    /// The holder keeps its place unless it was dropped.
    pub fn winner(&self) -> &Runner {
        let index = if self.holder_stands { 0 } else { self.best() };
        &self.running[index]
    }
}
