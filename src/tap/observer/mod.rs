//! From the calls that passed through the proxy to runs.

use super::Exchange;
use crate::error::Result;
use crate::repair::{Job, Run};
use crate::task::TaskSpec;
use crate::task::config::Config;
use std::fmt;
use std::path::PathBuf;

/// What a front end may show while the tap is open.
#[derive(Debug)]
pub enum TapNews {
    /// A run began, or gained an attempt. `number` is the same for all its versions.
    Run { number: usize, run: Box<Run> },
    /// Something that could not be recorded or checked.
    Warning(String),
}

#[derive(Default)]
pub struct ObserverOptions {
    pub config: Config,
    pub no_history: bool,
    /// From `--schema` or `--task`, for a request that holds no schema.
    pub fallback: Option<TaskSpec>,
    pub out: Option<PathBuf>,
    /// The unguessable part of the tap's address.
    pub secret: String,
}

/// It blocks on the disk and on the validator, so it needs a thread of its own.
pub struct Observer {
    summary: TapSummary,
}

#[derive(Debug, Default)]
pub struct TapSummary {
    pub calls: usize,
    /// What went wrong as the last runs were written.
    pub warnings: Vec<String>,
}

impl Observer {
    pub fn new(options: ObserverOptions) -> Result<Self> {
        options.fallback.map(Job::new).transpose()?;
        let summary = TapSummary::default();
        Ok(Self { summary })
    }

    pub fn see(&mut self, _exchange: Exchange) -> Vec<TapNews> {
        self.summary.calls += 1;
        Vec::new()
    }

    pub fn finish(self) -> TapSummary {
        self.summary
    }
}

impl fmt::Display for TapSummary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} calls", self.calls)
    }
}
