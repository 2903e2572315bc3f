//! The order in which a batch starts its cases. Variants that differ only in their strategy make
//! the same first call, so it is made once, and each of them goes on from that reply.

use super::batch::{Assignment, Earlier, Listener, Variant};
use crate::error::Result;
use crate::repair::{Attempt, Run};
use crate::task::TaskSpec;
use std::collections::VecDeque;
use std::iter::Peekable;

pub struct Queue<A: Iterator> {
    assignments: Peekable<A>,
    /// For each variant, the first of those that make the same first call.
    eldest: Vec<usize>,
    ready: VecDeque<Entrant>,
}

/// An assignment that can start.
pub struct Entrant {
    pub assignment: Assignment,
    /// The attempts that it already has.
    pub begun: Option<Run>,
    /// Those that wait for its first reply.
    pub twins: Vec<Assignment>,
}

impl Entrant {
    pub fn is_twin(&self) -> bool {
        let first = self.begun.as_ref().and_then(|run| run.attempts.first());
        first.is_some_and(|attempt| attempt.shared)
    }
}

impl<A: Iterator<Item = Result<Assignment>>> Queue<A> {
    pub fn new(assignments: A, variants: &[Variant]) -> Self {
        let mut eldest = Vec::new();
        for (number, variant) in variants.iter().enumerate() {
            let is_twin = |other: &Variant| are_twins(&other.job.task, &variant.job.task);
            eldest.push(
                variants[..number]
                    .iter()
                    .position(is_twin)
                    .unwrap_or(number),
            );
        }
        Self {
            assignments: assignments.peekable(),
            eldest,
            ready: VecDeque::new(),
        }
    }

    pub fn next(&mut self, listener: &mut impl Listener) -> Result<Option<Entrant>> {
        while self.ready.is_empty() {
            match self.assignments.next() {
                None => break,
                Some(Err(error)) => listener.unreadable(error),
                Some(Ok(first)) => self.take_case(first, listener)?,
            }
        }
        Ok(self.ready.pop_front())
    }

    /// Lets twins start, from the first attempt of `run`. If it has none, each makes its own.
    pub fn release(&mut self, twins: Vec<Assignment>, run: &Run) {
        for assignment in twins {
            self.ready.push_back(Entrant {
                assignment,
                begun: from_first_attempt(run),
                twins: Vec::new(),
            });
        }
    }

    /// Queues the case of `first` under every variant that has yet to finish it.
    fn take_case(&mut self, first: Assignment, listener: &mut impl Listener) -> Result<()> {
        let position = first.slot.position;
        let is_same_case = |next: &Result<Assignment>| {
            next.as_ref()
                .is_ok_and(|next| next.slot.position == position)
        };
        let mut assignments = vec![first];
        while let Some(Ok(next)) = self.assignments.next_if(is_same_case) {
            assignments.push(next);
        }

        let mut fresh = Vec::new();
        let mut known: Vec<(usize, Run)> = Vec::new();
        for assignment in assignments {
            let family = self.eldest[assignment.slot.variant];
            match listener.recall(&assignment)? {
                Earlier::Nothing => fresh.push(assignment),
                Earlier::Done(run) => known.push((family, *run)),
                Earlier::Begun(run) => {
                    known.push((family, run.as_ref().clone()));
                    self.ready.push_back(Entrant {
                        assignment,
                        begun: Some(*run),
                        twins: Vec::new(),
                    });
                }
            }
        }
        while let Some(first) = fresh.first() {
            let family = self.eldest[first.slot.variant];
            let is_member = |one: &mut Assignment| self.eldest[one.slot.variant] == family;
            let mut twins: Vec<Assignment> = fresh.extract_if(.., is_member).collect();
            if let Some((_, run)) = known.iter().find(|(own, _)| *own == family) {
                self.release(twins, run);
            } else {
                self.ready.push_back(Entrant {
                    assignment: twins.remove(0),
                    begun: None,
                    twins,
                });
            }
        }
        Ok(())
    }
}

/// Two variants that are the same in all are not, since they are run to see the noise.
fn are_twins(one: &TaskSpec, other: &TaskSpec) -> bool {
    if one.settings.strategy == other.settings.strategy {
        return false;
    }
    let mut alike = other.clone();
    alike.name = one.name.clone();
    alike.settings.strategy = one.settings.strategy;
    alike == *one
}

fn from_first_attempt(run: &Run) -> Option<Run> {
    let first = Attempt {
        shared: true,
        feedback: None,
        feedback_before_edit: None,
        ..run.attempts.first()?.clone()
    };
    Some(Run {
        attempts: vec![first],
        started: run.started,
        ..Run::default()
    })
}
