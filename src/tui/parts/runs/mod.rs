//! The runs on screen, their branches, and which attempt is selected.

mod flight;
mod progress;

use super::TabTexts;
use crate::gallery::Exhibit;
use crate::repair::{Attempt, Loop, Plan, Run};
use flight::Flight;

#[derive(Default)]
pub struct Runs {
    /// Oldest first.
    trials: Vec<Trial>,
    selected: BranchId,
    attempt_index: usize,
    issue_index: usize,
    flight: Option<Flight>,
    /// The selected branch's attempts under the schema and rules as edited.
    rechecked: Option<Vec<Attempt>>,
    prefers_record: bool,
    scratch: Scratch,
    /// The task and input when the latest run or branch began.
    begun_with: TabTexts,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BranchId {
    trial: usize,
    branch: usize,
}

/// One press of Run, with the branches that grew from it.
struct Trial {
    branches: Vec<Branch>,
    exhibit: Option<Exhibit>,
}

pub struct Branch {
    state: Loop,
    /// The call that a paused run is about to make.
    held: Option<Plan>,
}

/// The verdict on the user's own copy of a reply.
#[derive(Default)]
enum Scratch {
    #[default]
    NeverOpened,
    /// A mistake in the task keeps it from being judged.
    Unjudged,
    Judged(Box<Attempt>),
}

impl Branch {
    pub fn run(&self) -> &Run {
        &self.state.run
    }

    pub fn held(&self) -> Option<&Plan> {
        self.held.as_ref()
    }
}

impl Runs {
    /// Adds a trial, and selects it.
    pub fn add(&mut self, state: Loop, exhibit: Option<Exhibit>) {
        let branches = vec![Branch { state, held: None }];
        self.trials.push(Trial { branches, exhibit });
        self.select_trial(self.trials.len() - 1);
    }

    pub fn trial_count(&self) -> usize {
        self.trials.len()
    }

    /// The branches of each, of which the first is the run that it began with.
    pub fn trials(&self) -> impl Iterator<Item = &[Branch]> {
        self.trials.iter().map(|trial| trial.branches.as_slice())
    }

    pub fn trial_index(&self) -> usize {
        self.selected.trial
    }

    pub fn branch_index(&self) -> usize {
        self.selected.branch
    }

    pub fn attempt_index(&self) -> usize {
        self.attempt_index
    }

    pub fn issue_index(&self) -> usize {
        self.issue_index
    }

    pub fn select_trial(&mut self, trial: usize) {
        self.selected.trial = trial;
        self.select(0, 0);
    }

    /// An index past the last call selects the last.
    pub fn select(&mut self, branch: usize, index: usize) {
        self.selected.branch = branch;
        self.attempt_index = index.min(self.call_count(branch).saturating_sub(1));
        self.issue_index = 0;
    }

    pub fn select_last_call(&mut self) {
        self.select(self.selected.branch, usize::MAX);
    }

    pub fn select_issue(&mut self, index: usize, count: usize) {
        self.issue_index = index.min(count.saturating_sub(1));
    }

    /// Of the selected trial.
    pub fn branches(&self) -> &[Branch] {
        match self.trials.get(self.selected.trial) {
            Some(trial) => &trial.branches,
            None => &[],
        }
    }

    pub fn exhibit(&self) -> Option<&Exhibit> {
        self.trials.get(self.selected.trial)?.exhibit.as_ref()
    }

    pub fn branch(&self) -> Option<&Branch> {
        self.branches().get(self.selected.branch)
    }

    pub fn state(&self) -> Option<&Loop> {
        Some(&self.branch()?.state)
    }

    pub fn run(&self) -> Option<&Run> {
        self.branch().map(Branch::run)
    }

    pub fn flight(&self) -> Option<&Flight> {
        self.flight.as_ref()
    }

    pub fn flight_on(&self, branch: usize) -> Option<&Flight> {
        let id = BranchId {
            branch,
            ..self.selected
        };
        self.flight().filter(|flight| flight.branch == id)
    }

    pub fn awaits_paste(&self) -> bool {
        self.flight().is_some_and(Flight::awaits_paste)
    }

    /// A branch's calls as recorded, and then the one in flight.
    fn calls(&self, branch: usize) -> impl Iterator<Item = &Attempt> {
        let recorded = self.branches().get(branch).map(|one| one.run().calls());
        let in_flight = self.flight_on(branch).map(Flight::so_far);
        recorded.into_iter().flatten().chain(in_flight)
    }

    pub fn call_count(&self, branch: usize) -> usize {
        self.calls(branch).count()
    }

    /// A call as it is shown: rechecked, where that applies.
    pub fn shown(&self, branch: usize, index: usize) -> Option<&Attempt> {
        if branch == self.selected.branch
            && let Some(rechecked) = &self.rechecked
            && let Some(attempt) = rechecked.get(index)
        {
            return Some(attempt);
        }
        self.calls(branch).nth(index)
    }

    pub fn attempt(&self) -> Option<&Attempt> {
        self.shown(self.selected.branch, self.attempt_index)
    }

    /// Whether the selected call is the one in flight.
    pub fn is_live(&self) -> bool {
        let branch = self.selected.branch;
        self.flight_on(branch).is_some() && self.attempt_index + 1 == self.call_count(branch)
    }

    /// Whether the selected call is the last that was judged.
    pub fn is_on_last_attempt(&self) -> bool {
        self.run()
            .is_some_and(|run| self.attempt_index + 1 == run.attempts.len())
    }

    pub fn can_branch(&self) -> bool {
        self.run()
            .is_some_and(|run| self.attempt_index < run.attempts.len())
    }

    pub fn is_paused(&self) -> bool {
        self.branch().is_some_and(|branch| branch.held.is_some())
    }

    pub fn was_begun_with(&self, wording: &TabTexts) -> bool {
        self.begun_with == *wording
    }

    /// The paused plan, if the selected attempt is the one that it follows.
    pub fn plan(&self) -> Option<&Plan> {
        if self.is_on_last_attempt() {
            self.branch()?.held()
        } else {
            None
        }
    }

    pub fn holds_feedback(&self) -> bool {
        self.plan().is_some_and(|plan| plan.feedback.is_some())
    }

    /// The selected run's number in history, if it waits there for a person.
    pub fn review_id(&self) -> Option<i64> {
        self.run()?.review
    }

    pub fn is_rechecked(&self) -> bool {
        self.rechecked.is_some()
    }

    pub fn set_rechecked(&mut self, attempts: Option<Vec<Attempt>>) {
        self.rechecked = attempts;
    }

    pub fn prefers_record(&self) -> bool {
        self.prefers_record
    }

    pub fn toggle_preference_for_record(&mut self) {
        self.prefers_record = !self.prefers_record;
    }

    pub fn has_scratch(&self) -> bool {
        !matches!(self.scratch, Scratch::NeverOpened)
    }

    pub fn scratch(&self) -> Option<&Attempt> {
        match &self.scratch {
            Scratch::Judged(attempt) => Some(attempt),
            Scratch::NeverOpened | Scratch::Unjudged => None,
        }
    }

    pub fn set_scratch(&mut self, judged: Option<Attempt>) {
        self.scratch = match judged {
            Some(attempt) => Scratch::Judged(Box::new(attempt)),
            None => Scratch::Unjudged,
        };
    }
}

/// `A`, `B`, …
pub fn branch_name(index: usize) -> char {
    char::from(b'A' + (index % 26) as u8)
}
