//! Runs cases within the budget. No call is made twice, and none without a line in the journal.

use super::journal::Journal;
use super::{ImproveNews, Observe};
use crate::error::{Error, Result};
use crate::eval::batch::{
    Assignment, Batch, Earlier, Finished, Listener, Slot, Trouble, assignments,
};
use crate::eval::{Budget, Halt, Variant};
use crate::provider::Notify;
use crate::repair::Run;
use crate::task::Case;
use std::collections::HashSet;
use std::future::pending;

pub struct Purse<'p> {
    pub journal: Journal,
    pub at_once: usize,
    pub notify: Notify<'p>,
    pub observe: Observe<'p>,
    /// The keys of the runs that the search has used.
    pub used: HashSet<String>,
    /// Their calls. The search plans by this, which a kill does not change.
    pub spent: u64,
}

impl Purse<'_> {
    /// For each case, its run under each variant. The list ends at the first case that `cap` kept
    /// from finishing.
    pub async fn run(
        &mut self,
        variants: &[Variant],
        cases: &[Case],
        cap: u64,
    ) -> Result<Vec<Vec<Run>>, Halt> {
        let batch = Batch {
            variants,
            at_once: self.at_once,
            budget: Budget::default(),
            notify: self.notify,
        };
        let mut collector = Collector {
            purse: self,
            cap,
            runs: vec![vec![None; variants.len()]; cases.len()],
            halt: None,
        };
        let assignments: Vec<_> = assignments(cases.iter().cloned().map(Ok), variants, 1).collect();
        let ended = batch
            .run(assignments.into_iter(), &mut collector, pending())
            .await;
        match collector.halt.or(ended.map_err(Halt::Mistake)?) {
            None | Some(Halt::Budget(_)) => {}
            Some(halt) => return Err(halt),
        }
        let rows = collector.runs.into_iter();
        let rows: Vec<Vec<Run>> = rows.map_while(|row| row.into_iter().collect()).collect();
        for run in rows.iter().flatten() {
            if self.used.insert(run.key.clone()) {
                self.spent += run.calls().filter(|call| !call.shared).count() as u64;
            }
        }
        Ok(rows)
    }
}

struct Collector<'c, 'p> {
    purse: &'c mut Purse<'p>,
    cap: u64,
    runs: Vec<Vec<Option<Run>>>,
    halt: Option<Halt>,
}

impl Collector<'_, '_> {
    fn put(&mut self, slot: Slot, run: Run) {
        self.runs[slot.position][slot.variant] = Some(run);
    }

    fn halt_on(&mut self, written: Result<()>) {
        if let Err(error) = written {
            self.halt = Some(Halt::Mistake(error));
        }
    }
}

impl Listener for Collector<'_, '_> {
    fn recall(&mut self, assignment: &Assignment) -> Result<Earlier> {
        let mut earlier = self.purse.journal.recall(&assignment.key);
        if let Earlier::Done(run) = &mut earlier {
            // A label may have been corrected since.
            run.expect = assignment.case.expect.clone();
            self.put(assignment.slot, run.as_ref().clone());
        }
        Ok(earlier)
    }

    fn allows_call(&mut self) -> bool {
        if self.halt.is_some() || self.purse.journal.calls() >= self.cap {
            return false;
        }
        let noted = self.purse.journal.note_call();
        self.halt_on(noted);
        (self.purse.observe)(ImproveNews::Calls(self.purse.journal.calls()));
        self.halt.is_none()
    }

    fn attempted(&mut self, run: &Run) {
        let kept = self.purse.journal.keep(run);
        self.halt_on(kept);
    }

    fn finished(&mut self, finished: Finished) -> Result<()> {
        // A request that is refused is the candidate's fault. An outage is not, and must not be scored.
        if let Some(Trouble::Unserved(failure)) = &finished.trouble
            && failure.can_retry()
        {
            self.halt = Some(Halt::Provider(failure.message.clone()));
            return Err(Error::new(failure.message.clone()));
        }
        self.purse.journal.keep(&finished.run)?;
        // An experiment is nothing for a person to review.
        if !finished.run.needs_review() {
            (self.purse.observe)(ImproveNews::Ran(&finished.run));
        }
        self.put(finished.slot, finished.run);
        Ok(())
    }
}
