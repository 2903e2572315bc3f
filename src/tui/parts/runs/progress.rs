//! How a run moves on: a call goes out and comes back, and the run pauses, branches or ends.

use super::{Branch, BranchId, Flight, Runs};
use crate::error::Result;
use crate::repair::{Call, Loop, Outcome, Plan, Run};
use crate::task::settings::Settings;
use crate::tui::action::Pace;
use crate::tui::parts::{TabTexts, Ticket};
use crate::wording::phrase;

impl Runs {
    pub fn selected(&self) -> BranchId {
        self.selected
    }

    pub fn run_of(&self, id: BranchId) -> Option<&Run> {
        let branch = self.trials.get(id.trial)?.branches.get(id.branch)?;
        Some(branch.run())
    }

    fn branch_mut(&mut self, id: BranchId) -> Option<&mut Branch> {
        self.trials.get_mut(id.trial)?.branches.get_mut(id.branch)
    }

    pub fn begin(&mut self, state: Loop, wording: TabTexts) {
        self.add(state, None);
        self.begun_with = wording;
    }

    /// The selected branch's next call. That ends its pause.
    pub fn take_plan(&mut self) -> Option<Result<Plan>> {
        let branch = self.branch_mut(self.selected)?;
        match branch.held.take() {
            Some(plan) => Some(Ok(plan)),
            None => Some(branch.state.plan()),
        }
    }

    /// Notes that a call is out. Returns it, with the loop that is to judge its reply.
    pub fn take_off(
        &mut self,
        ticket: Ticket,
        id: BranchId,
        plan: Plan,
        pace: Pace,
    ) -> Option<(Loop, Call)> {
        let state = &mut self.branch_mut(id)?.state;
        let call = state.call(plan);
        let state = state.clone();
        self.flight = Some(Flight::new(ticket, id, pace, call.request.clone()));
        Some((state, call))
    }

    pub fn flight_mut(&mut self, ticket: Ticket) -> Option<&mut Flight> {
        self.flight
            .as_mut()
            .filter(|flight| flight.ticket == ticket)
    }

    pub fn submit_paste(&mut self, reply: String) {
        if let Some(flight) = &mut self.flight {
            flight.submit_paste(reply);
        }
    }

    /// Notes that a call is back. Returns whose it was, unless it had been given up.
    pub fn land(&mut self, ticket: Ticket) -> Option<(BranchId, Pace)> {
        let flight = self.flight.take_if(|flight| flight.ticket == ticket)?;
        Some((flight.branch, flight.pace))
    }

    pub fn replace(&mut self, id: BranchId, state: Loop) {
        if let Some(branch) = self.branch_mut(id) {
            *branch = Branch { state, held: None };
        }
    }

    /// Takes a later version of the selected run, which an app is making.
    pub fn grow(&mut self, run: Run) {
        if let Some(branch) = self.branch_mut(self.selected) {
            branch.state.run = run;
        }
    }

    pub fn pause(&mut self, id: BranchId, plan: Plan) {
        if let Some(branch) = self.branch_mut(id) {
            branch.held = Some(plan);
        }
    }

    pub fn edit_feedback(&mut self, text: String) {
        if let Some(branch) = self.branch_mut(self.selected)
            && let Some(plan) = &mut branch.held
        {
            plan.edited = Some(text);
        }
    }

    /// Plans the paused call again under new settings. An edit to its feedback stays.
    pub fn replan(&mut self, settings: &Settings) {
        let Some(branch) = self.branch_mut(self.selected) else {
            return;
        };
        let Some(held) = &branch.held else {
            return;
        };
        let mut state = branch.state.clone();
        state.adopt(settings);
        if let Ok(mut plan) = state.plan() {
            plan.edited = held.edited.clone();
            branch.state = state;
            branch.held = Some(plan);
        }
    }

    /// Adds a branch that is paused after the selected attempt, and selects it.
    pub fn branch_off(&mut self, settings: &Settings, wording: TabTexts) -> Result<()> {
        let index = self.attempt_index;
        let Some(trunk) = self.state() else {
            return Ok(());
        };
        let mut state = trunk.branch(index + 1);
        state.adopt(settings);
        let held = Some(state.plan()?);
        let branches = &mut self.trials[self.selected.trial].branches;
        branches.push(Branch { state, held });
        let newest = branches.len() - 1;
        self.select(newest, index);
        self.begun_with = wording;
        Ok(())
    }

    /// Ends the selected run where it is paused.
    pub fn give_up(&mut self) {
        if let Some(branch) = self.branch_mut(self.selected) {
            branch.held = None;
            let reason = phrase!("stopped while paused");
            branch.state.end(Outcome::Cancelled, reason);
        }
    }

    /// The branches that are paused or have a call out.
    pub fn unended(&self) -> Vec<BranchId> {
        let in_flight = self.flight().map(|flight| flight.branch);
        let mut unended = Vec::new();
        for (trial_index, trial) in self.trials.iter().enumerate() {
            for (branch_index, branch) in trial.branches.iter().enumerate() {
                let id = BranchId {
                    trial: trial_index,
                    branch: branch_index,
                };
                if branch.held.is_some() || in_flight == Some(id) {
                    unended.push(id);
                }
            }
        }
        unended
    }

    /// Takes the number that history gave a run, unless another run has its place by now.
    pub fn note_stored(&mut self, id: BranchId, stored: &Run) {
        if let Some(branch) = self.branch_mut(id)
            && branch.state.run.started == stored.started
        {
            branch.state.run.review = stored.review;
        }
    }

    pub fn note_reviewed(&mut self, review_id: i64) {
        for trial in &mut self.trials {
            for branch in &mut trial.branches {
                if branch.state.run.review == Some(review_id) {
                    branch.state.run.review = None;
                }
            }
        }
    }
}
