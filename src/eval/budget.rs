//! Caps on what one batch spends. Cases in flight finish, so each may be passed by a little.

use crate::repair::Run;
use std::time::Duration;

#[derive(Debug, Clone, Copy, Default)]
pub struct Budget {
    pub calls: Option<u64>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
    pub seconds: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cap {
    Calls,
    Tokens,
    Cost,
    Seconds,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Spent {
    calls: u64,
    tokens: u64,
    cost: f64,
}

impl Spent {
    pub fn add(&mut self, run: &Run) {
        for call in run.calls().filter(|call| !call.shared) {
            self.calls += 1;
            self.tokens = self.tokens.saturating_add(call.tokens());
            self.cost += call.cost.unwrap_or(0.0);
        }
    }
}

impl Budget {
    pub(super) fn reached(&self, spent: Spent) -> Option<Cap> {
        if self.calls.is_some_and(|cap| spent.calls >= cap) {
            Some(Cap::Calls)
        } else if self.tokens.is_some_and(|cap| spent.tokens >= cap) {
            Some(Cap::Tokens)
        } else if self.cost.is_some_and(|cap| spent.cost >= cap) {
            Some(Cap::Cost)
        } else {
            None
        }
    }

    pub(super) fn time(&self) -> Duration {
        match self.seconds.map(Duration::try_from_secs_f64) {
            Some(Ok(limit)) => limit,
            _ => Duration::MAX,
        }
    }
}
