//! What the user's validator said of values that came from no call: rechecks and scratch copies.

use crate::error::Result;
use crate::repair::{Attempt, Job};
use crate::task::Validator;
use serde_json::Value;
use std::collections::VecDeque;

const RULINGS_KEPT: usize = 16;

/// All that a ruling depends on.
#[derive(Clone, PartialEq)]
pub struct Petition {
    validator: Validator,
    input: String,
    /// The places of its errors are in this text.
    raw: String,
    value: Value,
}

impl Petition {
    /// Nothing, if the validator has no say in this attempt or has had it.
    pub fn of(job: &Job, input: &str, attempt: &Attempt) -> Option<Self> {
        let value = job.awaiting_validator(attempt)?.clone();
        Some(Self {
            validator: job.task.validator.clone()?,
            input: input.into(),
            raw: attempt.raw.clone(),
            value,
        })
    }
}

#[derive(Default)]
pub struct Rulings {
    /// Newest first, each with the attempt as judged, or the validator's crash.
    known: VecDeque<(Petition, Result<Attempt>)>,
    pending: Option<Petition>,
}

impl Rulings {
    pub fn of(&self, petition: &Petition) -> Option<&Result<Attempt>> {
        let (_, ruling) = self.known.iter().find(|(known, _)| known == petition)?;
        Some(ruling)
    }

    /// Returns whether the validator must be run for it.
    pub fn ask(&mut self, petition: &Petition) -> bool {
        if self.pending.as_ref() == Some(petition) || self.of(petition).is_some() {
            return false;
        }
        self.pending = Some(petition.clone());
        true
    }

    pub fn put(&mut self, petition: Petition, ruling: Result<Attempt>) {
        self.pending.take_if(|pending| *pending == petition);
        self.known.push_front((petition, ruling));
        self.known.truncate(RULINGS_KEPT);
    }

    /// The user may have changed their program since.
    pub fn forget(&mut self) {
        self.known.clear();
    }
}
