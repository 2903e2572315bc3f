//! The one driver for many cases. `reask eval` and the cases screen are its two listeners, so
//! they agree on what runs at once, which failures end a batch, and what cancelling loses.

use super::budget::{Budget, Cap, Spent};
use super::queue::{Entrant, Queue};
use crate::error::{Error, Result};
use crate::provider::{Failure, FailureKind, Notify, Provider};
use crate::repair::{Job, Loop, Next, Outcome, Run};
use crate::runner::{self, Standing};
use crate::task::{Case, Shown};
use crate::wording::Phrase;
use futures_util::stream::{FuturesUnordered, StreamExt};
use std::future::pending;
use std::pin::pin;
use std::sync::Arc;

/// After this many cases in a row that the provider could not serve, it is taken to be down.
const OUTAGE_CASES: usize = 5;

/// One way to run the cases: a task under some settings, and its provider.
pub struct Variant {
    pub job: Arc<Job>,
    pub provider: Provider,
}

pub struct Batch<'b> {
    pub variants: &'b [Variant],
    /// Cases in flight at once.
    pub at_once: usize,
    pub budget: Budget,
    pub notify: Notify<'b>,
}

/// One case under one variant.
pub struct Assignment {
    pub slot: Slot,
    pub case: Case,
    /// Picked once, for both the key and the call.
    pub examples: Shown,
    pub key: String,
}

/// Where a result belongs.
#[derive(Clone, Copy)]
pub struct Slot {
    pub variant: usize,
    /// The case's place among the cases, counting repeats.
    pub position: usize,
}

/// A case that has ended, well or not.
pub struct Finished {
    pub slot: Slot,
    pub run: Run,
    pub trouble: Option<Trouble>,
}

/// What kept a model from having its full chance at a case.
pub enum Trouble {
    /// A mistake of the user's was found before any call.
    Unsent(Error),
    /// A mistake of the user's showed later, such as a rule that cannot run on this reply.
    Unjudged(Error),
    Unserved(Failure),
}

/// Why a batch ended before its last case.
#[derive(Debug, PartialEq)]
pub enum Halt {
    Interrupted,
    Budget(Cap),
    Provider(Phrase),
    Mistake(Error),
}

/// What an earlier batch left of an assignment.
pub enum Earlier {
    Nothing,
    /// Attempts that need not be paid for again.
    Begun(Box<Run>),
    Done(Box<Run>),
}

pub trait Listener {
    /// Asked before each assignment is started.
    fn recall(&mut self, _assignment: &Assignment) -> Result<Earlier> {
        Ok(Earlier::Nothing)
    }

    /// Asked before each call. With a no, that case is dropped, and the batch ends as over budget.
    fn allows_call(&mut self) -> bool {
        true
    }

    /// A case could not be read. The batch goes on.
    fn unreadable(&mut self, _error: Error) {}

    /// A run has one more attempt, and goes on.
    fn attempted(&mut self, _run: &Run) {}

    /// An error ends the batch.
    fn finished(&mut self, finished: Finished) -> Result<()>;

    /// This case's trouble would be every case's, so the batch ends with it.
    fn halted_by(&mut self, _finished: Finished) {}

    /// Nothing more can happen until a call comes back.
    fn waiting(&mut self) {}
}

/// A case between two of its calls.
struct Underway {
    slot: Slot,
    state: Loop,
    /// Those that wait for its first reply.
    twins: Vec<Assignment>,
}

#[allow(
    clippy::large_enum_variant,
    reason = "there is one for each call in flight"
)]
enum Advance {
    GoesOn(Underway),
    /// With those that waited for its first reply.
    Ended(Finished, Vec<Assignment>),
}

/// What the cases so far mean for those to come.
#[derive(Default)]
struct Ledger {
    spent: Spent,
    unserved_in_a_row: usize,
}

impl Batch<'_> {
    /// Returns why the batch ended early, if it did. An interruption drops the calls in flight.
    pub async fn run(
        &self,
        assignments: impl Iterator<Item = Result<Assignment>>,
        listener: &mut impl Listener,
        interrupt: impl Future<Output = ()>,
    ) -> Result<Option<Halt>> {
        let mut queue = Queue::new(assignments.fuse(), self.variants);
        let mut interrupt = pin!(interrupt);
        let mut time_is_up = pin!(tokio::time::sleep(self.budget.time()));
        let mut in_flight = FuturesUnordered::new();
        let mut ledger = Ledger::default();
        // Once a cap is reached, the cases in flight finish and no other starts.
        let mut reached = None;
        loop {
            while reached.is_none() && in_flight.len() < self.at_once {
                let Some(entrant) = queue.next(listener)? else {
                    break;
                };
                // The twin of a case that was paid for is not a new case.
                if !entrant.is_twin() {
                    reached = self.budget.reached(ledger.spent);
                }
                if reached.is_some() {
                    break;
                }
                let started = self.start(entrant);
                if started.needs_call() && !listener.allows_call() {
                    reached = Some(Cap::Calls);
                    break;
                }
                in_flight.push(self.advance(started));
            }
            listener.waiting();
            let advance = tokio::select! {
                biased;
                () = &mut interrupt => return Ok(Some(Halt::Interrupted)),
                () = &mut time_is_up => return Ok(Some(Halt::Budget(Cap::Seconds))),
                advance = in_flight.next() => advance,
            };
            match advance {
                None => return Ok(reached.map(Halt::Budget)),
                Some(Advance::GoesOn(mut underway)) => {
                    listener.attempted(&underway.state.run);
                    queue.release(std::mem::take(&mut underway.twins), &underway.state.run);
                    if listener.allows_call() {
                        in_flight.push(self.advance(Advance::GoesOn(underway)));
                    } else {
                        reached = Some(Cap::Calls);
                    }
                }
                Some(Advance::Ended(finished, twins)) => {
                    queue.release(twins, &finished.run);
                    if let Some(halt) = ledger.settle(finished, listener) {
                        return Ok(Some(halt));
                    }
                }
            }
        }
    }

    fn start(&self, entrant: Entrant) -> Advance {
        let Entrant {
            assignment,
            begun,
            twins,
        } = entrant;
        let Assignment {
            slot,
            case,
            examples,
            key,
        } = assignment;
        let job = &self.variants[slot.variant].job;
        let mut state = match Loop::with_examples(Arc::clone(job), case.clone(), examples) {
            Ok(state) => state,
            Err(error) => {
                let run = Run {
                    key,
                    ..Run::never_sent(job, case, &error)
                };
                let trouble = Some(Trouble::Unsent(error));
                return Advance::Ended(Finished { slot, run, trouble }, twins);
            }
        };
        state.run.key = key;
        if let Some(begun) = begun {
            state.run.attempts = begun.attempts;
            state.run.started = begun.started;
        }
        Advance::GoesOn(Underway { slot, state, twins })
    }

    /// Takes a case one call further.
    async fn advance(&self, so_far: Advance) -> Advance {
        let Advance::GoesOn(mut underway) = so_far else {
            return so_far;
        };
        let provider = &self.variants[underway.slot.variant].provider;
        let trouble = match one_call(&mut underway.state, provider, self.notify).await {
            Ok(Standing::Answered) => return Advance::GoesOn(underway),
            Ok(Standing::Ended) => None,
            Ok(Standing::Unserved(failure)) => Some(Trouble::Unserved(failure)),
            Err(error) => Some(Trouble::Unjudged(error)),
        };
        let finished = Finished {
            slot: underway.slot,
            run: underway.state.run,
            trouble,
        };
        Advance::Ended(finished, underway.twins)
    }
}

impl Advance {
    fn needs_call(&self) -> bool {
        match self {
            Self::GoesOn(underway) => underway.state.reason_to_stop().is_none(),
            Self::Ended(..) => false,
        }
    }
}

/// Each case `repeat` times under each variant. A case that cannot be read gives one error.
pub fn assignments(
    cases: impl Iterator<Item = Result<Case>>,
    variants: &[Variant],
    repeat: usize,
) -> impl Iterator<Item = Result<Assignment>> {
    cases.enumerate().flat_map(move |(index, case)| {
        let case = match case {
            Ok(case) => case,
            Err(error) => return vec![Err(error)],
        };
        let mut assignments = Vec::new();
        for sample in 0..repeat {
            for (number, variant) in variants.iter().enumerate() {
                let examples = variant.job.examples_for(&case);
                assignments.push(Ok(Assignment {
                    slot: Slot {
                        variant: number,
                        position: index * repeat + sample,
                    },
                    key: variant.job.key(&case, &examples, sample),
                    case: case.clone(),
                    examples,
                }));
            }
        }
        assignments
    })
}

/// A run that this call settles is ended at once, so that no interruption can come between.
async fn one_call(state: &mut Loop, provider: &Provider, notify: Notify<'_>) -> Result<Standing> {
    if let Next::Ask(plan) = state.next()? {
        let call = state.call(plan);
        match runner::step(state, call, provider, notify, pending()).await? {
            Standing::Answered => {}
            ended => return Ok(ended),
        }
    }
    match state.reason_to_stop() {
        Some((outcome, reason)) => {
            state.end(outcome, reason);
            Ok(Standing::Ended)
        }
        None => Ok(Standing::Answered),
    }
}

impl Ledger {
    /// Hands a case to the listener, and returns why the batch must end, if it must.
    fn settle(&mut self, finished: Finished, listener: &mut impl Listener) -> Option<Halt> {
        self.spent.add(&finished.run);
        if let Some(halt) = self.halt_after(&finished) {
            listener.halted_by(finished);
            return Some(halt);
        }
        listener.finished(finished).err().map(Halt::Mistake)
    }

    fn halt_after(&mut self, finished: &Finished) -> Option<Halt> {
        match &finished.trouble {
            Some(Trouble::Unserved(failure)) if failure.can_retry() => self.unserved_in_a_row += 1,
            _ => self.unserved_in_a_row = 0,
        }
        match finished.trouble.as_ref()? {
            Trouble::Unserved(failure)
                if failure.kind == FailureKind::Account
                    || self.unserved_in_a_row >= OUTAGE_CASES =>
            {
                Some(Halt::Provider(failure.message.clone()))
            }
            // The provider cannot do what the settings ask, or the validator cannot run.
            Trouble::Unjudged(error)
                if finished.run.outcome == Outcome::ProviderError
                    || finished.run.validator_crashed() =>
            {
                Some(Halt::Mistake(error.clone()))
            }
            _ => None,
        }
    }
}
