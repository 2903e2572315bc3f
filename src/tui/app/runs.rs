//! The runs on screen, their branches, and which attempt is selected.

use crate::gallery::Exhibit;
use crate::repair::{Attempt, Loop, Plan};
use tokio::sync::oneshot;

#[derive(Default)]
pub struct Runs {
    /// Oldest first.
    pub trials: Vec<Trial>,
    pub trial: usize,
    pub branch: usize,
    pub index: usize,
    pub issue: usize,
    pub flight: Option<Flight>,
    /// The selected branch's attempts under the schema and rules as edited.
    pub rechecked: Option<Vec<Attempt>>,
    pub prefers_record: bool,
    /// The text of the task and input when the latest run or branch began.
    pub begun_with: Vec<String>,
}

/// One press of Run, with the branches that grew from it.
pub struct Trial {
    pub branches: Vec<Branch>,
    pub gallery: Option<Exhibit>,
}

pub struct Branch {
    pub state: Loop,
    /// The call that a paused run is about to make.
    pub held: Option<Plan>,
}

/// The call that is out.
pub struct Flight {
    pub id: u64,
    pub trial: usize,
    pub branch: usize,
    pub request: crate::repair::Request,
    /// What has come so far.
    pub attempt: Attempt,
    pub status: String,
    pub pauses_after: bool,
    pub paste: Option<oneshot::Sender<String>>,
}

impl Runs {
    pub fn add(&mut self, state: Loop, gallery: Option<Exhibit>) {
        self.trials.push(Trial {
            branches: vec![Branch { state, held: None }],
            gallery,
        });
        self.select(self.trials.len() - 1, 0, 0);
    }

    pub fn select(&mut self, trial: usize, branch: usize, index: usize) {
        (self.trial, self.branch, self.issue) = (trial, branch, 0);
        self.index = index.min(self.calls(branch).count().saturating_sub(1));
    }

    pub fn branches(&self) -> &[Branch] {
        self.trials
            .get(self.trial)
            .map_or(&[], |trial| &trial.branches)
    }

    pub fn branch_count(&self) -> usize {
        self.branches().len()
    }

    pub fn branch(&self) -> Option<&Branch> {
        self.branches().get(self.branch)
    }

    pub fn branch_mut(&mut self) -> Option<&mut Branch> {
        self.trials
            .get_mut(self.trial)?
            .branches
            .get_mut(self.branch)
    }

    pub fn flight_on(&self, branch: usize) -> Option<&Flight> {
        self.flight
            .as_ref()
            .filter(|flight| (flight.trial, flight.branch) == (self.trial, branch))
    }

    /// A branch's calls as recorded, and then the one in flight.
    pub fn calls(&self, branch: usize) -> impl Iterator<Item = &Attempt> {
        let recorded = self
            .branches()
            .get(branch)
            .into_iter()
            .flat_map(|branch| branch.state.run.calls());
        recorded.chain(self.flight_on(branch).map(|flight| &flight.attempt))
    }

    /// A call as it is shown: rechecked, where that applies.
    pub fn shown(&self, branch: usize, index: usize) -> Option<&Attempt> {
        self.rechecked
            .as_ref()
            .filter(|_| branch == self.branch)
            .and_then(|attempts| attempts.get(index))
            .or_else(|| self.calls(branch).nth(index))
    }

    pub fn attempt(&self) -> Option<&Attempt> {
        self.shown(self.branch, self.index)
    }

    pub fn is_live(&self) -> bool {
        self.flight_on(self.branch).is_some() && self.index + 1 == self.calls(self.branch).count()
    }

    pub fn can_branch(&self) -> bool {
        self.branch()
            .is_some_and(|branch| self.index < branch.state.run.attempts.len())
    }

    /// The paused plan, if the selected attempt is the one that it follows.
    pub fn plan(&self) -> Option<&Plan> {
        self.branch()
            .filter(|branch| self.index + 1 == branch.state.run.attempts.len())?
            .held
            .as_ref()
    }

    pub fn holds_feedback(&self) -> bool {
        self.plan().is_some_and(|plan| plan.feedback.is_some())
    }
}

/// `A`, `B`, …
pub fn branch_name(index: usize) -> char {
    char::from(b'A' + (index % 26) as u8)
}
