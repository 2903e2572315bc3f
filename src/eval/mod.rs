//! Many inputs through the same loop, under several variants at once.

mod baseline;
pub mod batch;
mod budget;
pub mod lines;
mod queue;
mod store;

pub use baseline::EarlierEval;
pub use batch::{Halt, Variant};
pub use budget::{Budget, Cap};
pub use store::forget_progress;

use crate::error::{Error, Part, Result};
use crate::files::cases::CaseStream;
use crate::history::Recorder;
use crate::provider::Notify;
use crate::repair::Run;
use crate::report::eval::{CaseDetail, SideSheets};
use crate::score::tally::Tally;
use crate::wording::{Phrase, phrase};
use batch::{Assignment, Batch, Earlier, Finished, Listener, Slot, Trouble, assignments};
use std::path::PathBuf;
use store::{Identity, Store};

/// What `reask eval` runs: a batch whose results are counted, stored and can be resumed.
pub struct Eval<'e> {
    pub variants: Vec<Variant>,
    /// Called twice: to count and to run.
    pub cases: &'e dyn Fn() -> Result<CaseStream>,
    pub repeat: usize,
    pub jobs: usize,
    pub out: Option<PathBuf>,
    pub budget: Budget,
    pub detail: CaseDetail,
    pub recorder: Recorder,
}

pub enum EvalEvent {
    Progress { done: usize, total: usize },
    Warning(Phrase),
}

pub struct Summary {
    pub tallies: Vec<Tally>,
    /// One for each tally, and empty unless attempts are kept.
    pub sheets: Vec<SideSheets>,
    pub halt: Option<Halt>,
    /// Cases that could not be read, or that a rule could not be evaluated on.
    pub mistakes: usize,
    pub resumed: usize,
}

impl Eval<'_> {
    pub async fn run(
        self,
        notify: Notify<'_>,
        observe: &dyn Fn(EvalEvent),
        interrupt: impl Future<Output = ()>,
    ) -> Result<Summary> {
        let wanted = self.identities()?;
        let total = wanted.len();
        let warn = |warning| observe(EvalEvent::Warning(warning));
        let store = Store::open(self.out.as_deref(), wanted, &warn)?;
        let keeps_errors = self.detail == CaseDetail::Error;
        let tally = |variant: &Variant| Tally::new(&variant.job.task, keeps_errors);
        let sheets = |variant: &Variant| SideSheets::judged_by(&variant.job);
        let mut scorer = Scorer {
            summary: Summary {
                tallies: self.variants.iter().map(tally).collect(),
                sheets: self.variants.iter().map(sheets).collect(),
                halt: None,
                mistakes: 0,
                resumed: 0,
            },
            variants: &self.variants,
            detail: self.detail,
            store,
            recorder: self.recorder,
            has_warned_of_history: false,
            done: 0,
            total,
            observe,
        };
        let batch = Batch {
            variants: &self.variants,
            at_once: self.jobs,
            budget: self.budget,
            notify,
        };
        let assignments = assignments((self.cases)()?, &self.variants, self.repeat);
        let halt = batch.run(assignments, &mut scorer, interrupt).await?;
        Ok(Summary {
            halt,
            ..scorer.summary
        })
    }

    /// Of all that is to be run. With nothing to run, the error says why.
    fn identities(&self) -> Result<Vec<Identity>> {
        let mut identities = Vec::new();
        let mut first_error = None;
        for assignment in assignments((self.cases)()?, &self.variants, self.repeat) {
            match assignment {
                Ok(assignment) => {
                    identities.push(Identity::of(&assignment.key, &assignment.case.id))
                }
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        if identities.is_empty() {
            let advice =
                phrase!("there are no cases; pass --cases FILE, or set `cases` in the task");
            return Err(first_error.unwrap_or_else(|| Error::new(advice)));
        }
        Ok(identities)
    }
}

/// Counts each result, and writes it to `--out` and to history.
struct Scorer<'s> {
    summary: Summary,
    variants: &'s [Variant],
    detail: CaseDetail,
    store: Store,
    recorder: Recorder,
    has_warned_of_history: bool,
    done: usize,
    total: usize,
    observe: &'s dyn Fn(EvalEvent),
}

impl Scorer<'_> {
    fn warn(&self, warning: Phrase) {
        (self.observe)(EvalEvent::Warning(warning));
    }

    fn count(&mut self, slot: Slot, run: &Run) {
        let checker = &self.variants[slot.variant].job.checker;
        self.summary.tallies[slot.variant].add(slot.position, run, checker);
        if self.detail == CaseDetail::Attempts {
            self.summary.sheets[slot.variant].add(slot.position, run);
        }
        self.done += 1;
    }
}

impl Listener for Scorer<'_> {
    fn recall(&mut self, assignment: &Assignment) -> Result<Earlier> {
        let identity = Identity::of(&assignment.key, &assignment.case.id);
        if let Some(mut run) = self.store.take_finished(identity)? {
            // A label may have been corrected since.
            run.expect = assignment.case.expect.clone();
            self.count(assignment.slot, &run);
            self.summary.resumed += 1;
            return Ok(Earlier::Done(Box::new(run)));
        }
        match self.store.take_partial(identity) {
            Some(run) => Ok(Earlier::Begun(Box::new(run))),
            None => Ok(Earlier::Nothing),
        }
    }

    fn unreadable(&mut self, error: Error) {
        self.summary.mistakes += 1;
        self.warn(error.message.clone());
    }

    fn attempted(&mut self, run: &Run) {
        self.store.add_partial(run);
    }

    fn finished(&mut self, finished: Finished) -> Result<()> {
        let Finished {
            slot,
            mut run,
            trouble,
        } = finished;
        match trouble {
            Some(Trouble::Unsent(error) | Trouble::Unjudged(error)) => {
                // An input that is too long is a failed case, not a fault of the task.
                if error.part != Some(Part::Input) {
                    self.summary.mistakes += 1;
                }
                self.warn(phrase!("case {id}: {error}", id = run.id, error));
            }
            Some(Trouble::Unserved(failure)) => self.warn(phrase!(
                "case {id}: {error}",
                id = run.id,
                error = failure.message
            )),
            None => {}
        }
        let checker = &self.variants[slot.variant].job.checker;
        if let Err(error) = self.recorder.store_with(&mut run, checker)
            && !self.has_warned_of_history
        {
            self.has_warned_of_history = true;
            self.warn(error.message.clone());
        }
        self.store.add(&run)?;
        self.count(slot, &run);
        Ok(())
    }

    fn waiting(&mut self) {
        (self.observe)(EvalEvent::Progress {
            done: self.done,
            total: self.total,
        });
    }
}
