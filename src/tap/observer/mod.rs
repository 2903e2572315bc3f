//! From the calls that passed through the proxy to runs.
//!
//! `seen` reads a call, `open_runs` finds the run that it goes on with, and `growing` judges it.

mod checks;
mod demand;
mod encoding;
mod fingerprint;
mod growing;
mod link;
mod open_runs;
mod remarks;
mod secrets;
mod seen;
mod store;
mod summary;
#[cfg(test)]
mod tests;
mod warnings;

pub use summary::TapSummary;

use super::Exchange;
use crate::error::{Error, Result};
use crate::history::Recorder;
use crate::repair::{Ask, Run};
use crate::task::TaskSpec;
use crate::task::config::Config;
use crate::wording::phrase;
use checks::TapChecks;
use growing::GrowingRun;
use open_runs::{OpenRuns, Predecessor};
use seen::{SeenAnswer, SeenCall};
use std::path::PathBuf;
use store::TapStore;
use warnings::TapWarnings;

/// What a front end may show while the tap is open.
#[derive(Debug)]
pub enum TapNews {
    /// A run began, or gained an attempt. `number` is the same for all its versions.
    Run { number: usize, run: Box<Run> },
    /// Something that could not be recorded or checked.
    Warning(String),
    /// Worth saying, and no fault.
    Note(String),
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
    config: Config,
    secret: String,
    checks: TapChecks,
    open: OpenRuns,
    runs_begun: usize,
    store: TapStore,
    summary: TapSummary,
    warnings: TapWarnings,
    news: Vec<TapNews>,
}

impl Observer {
    pub fn new(options: ObserverOptions) -> Result<Self> {
        let checks = TapChecks::new(options.fallback)?;
        let recorder = Recorder::new(&options.config, options.no_history);
        Ok(Self {
            store: TapStore::open(recorder, options.out)?,
            config: options.config,
            secret: options.secret,
            checks,
            open: OpenRuns::default(),
            runs_begun: 0,
            summary: TapSummary::default(),
            warnings: TapWarnings::default(),
            news: Vec::new(),
        })
    }

    pub fn see(&mut self, exchange: Exchange) -> Vec<TapNews> {
        self.summary.calls += 1;
        if let Err(error) = self.record(&exchange) {
            self.warnings
                .add(phrase!("a call was not recorded: {error}", error));
        }
        while let Some(run) = self.open.take_stale(exchange.started) {
            close(&run, &mut self.store, &mut self.summary, &mut self.warnings);
        }
        let mut news = std::mem::take(&mut self.news);
        news.extend(self.warnings.take().into_iter().map(TapNews::Warning));
        news
    }

    pub fn finish(mut self) -> TapSummary {
        for run in self.open.into_all() {
            close(&run, &mut self.store, &mut self.summary, &mut self.warnings);
        }
        self.summary.warnings = self.warnings.take();
        self.summary
    }

    fn record(&mut self, exchange: &Exchange) -> Result<()> {
        let call = SeenCall::read(exchange, &self.config, &self.secret).map_err(Error::new)?;
        let stems = fingerprint::stems(&call.request);
        let key = stems.first().map_or(0, |whole| whole.key);
        let (mut run, ask) = match self.open.take_predecessor(&call, &stems) {
            Some(predecessor) => self.go_on(predecessor, &call),
            None if self.begins_run(&call) => (self.begin(&call, key)?, Ask::First),
            None => {
                self.summary.other_calls += 1;
                return Ok(());
            }
        };
        if let SeenAnswer::Unreadable(reason) = &call.answer {
            self.warnings.add(reason);
        }
        run.add(&call, key, ask, &mut self.warnings);
        self.publish(run);
        Ok(())
    }

    fn begins_run(&self, call: &SeenCall) -> bool {
        let reply = call.reply().map_or("", |reply| &reply.text);
        !call.is_no_answer() && self.checks.apply_to(&call.request, reply)
    }

    fn begin(&mut self, call: &SeenCall, key: u64) -> Result<GrowingRun> {
        let judged = (self.checks).begin(&call.request, &self.config, &mut self.warnings)?;
        self.runs_begun += 1;
        Ok(GrowingRun::begin(self.runs_begun, judged, call, key))
    }

    fn go_on(&mut self, predecessor: Predecessor, call: &SeenCall) -> (GrowingRun, Ask) {
        let Predecessor { mut run, end, link } = predecessor;
        if let Some(other) = run.split_after(end, self.runs_begun + 1) {
            self.runs_begun += 1;
            self.publish(other);
        }
        let ask = run.follow(link, call);
        (run, ask)
    }

    fn publish(&mut self, mut growing: GrowingRun) {
        let run = Box::new(growing.run().clone());
        self.store
            .update(&run, &mut growing.row, &mut self.warnings);
        let number = growing.number;
        self.news.push(TapNews::Run { number, run });
        self.open.put(growing);
    }
}

fn close(
    run: &GrowingRun,
    store: &mut TapStore,
    summary: &mut TapSummary,
    warnings: &mut TapWarnings,
) {
    store.close(run.run(), warnings);
    summary.add(run.run());
}
