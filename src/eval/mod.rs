//! Many inputs through the same loop, under several variants at once.

mod store;

pub use store::read_baseline;

use crate::error::{Error, Result};
use crate::files::cases::CaseStream;
use crate::history::Recorder;
use crate::provider::{Failure, FailureKind, Notify, Provider};
use crate::repair::{Job, Loop, Outcome, Run};
use crate::runner;
use crate::score::tally::Tally;
use crate::task::Case;
use futures_util::stream::{FuturesUnordered, StreamExt};
use std::cell::RefCell;
use std::future::Future;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use store::{Store, identity};

/// After this many cases in a row that the provider could not serve, it is taken to be down.
const OUTAGE_CASES: usize = 5;

pub struct Variant {
    pub job: Arc<Job>,
    pub provider: Provider,
}

/// Caps on what one `eval` spends. Cases in flight finish, so each may be passed by a little.
#[derive(Debug, Clone, Default)]
pub struct Budget {
    pub budget_calls: Option<u64>,
    pub budget_tokens: Option<u64>,
    pub budget_cost: Option<f64>,
    pub budget_seconds: Option<f64>,
}

pub struct Eval<'e> {
    pub variants: Vec<Variant>,
    /// Called twice: to count and to run.
    pub cases: &'e dyn Fn() -> Result<CaseStream>,
    pub repeat: usize,
    pub jobs: usize,
    pub out: Option<PathBuf>,
    pub budget: Budget,
    /// Whether rows keep their error text, which costs memory.
    pub keeps_details: bool,
    pub recorder: Recorder,
}

pub enum Event {
    Progress { done: usize, total: usize },
    Warning(String),
}

/// Why an eval ended before its last case.
#[derive(Debug, PartialEq)]
pub enum Halt {
    Interrupted,
    Budget(&'static str),
    Provider(String),
    Mistake(Error),
}

pub struct Summary {
    pub tallies: Vec<Tally>,
    pub halt: Option<Halt>,
    /// Cases that could not be read, or that a rule could not be evaluated on.
    pub mistakes: usize,
    pub resumed: usize,
}

struct Item {
    variant: usize,
    /// The case's place in the file, counting repeats.
    position: usize,
    case: Case,
    key: String,
}

impl Eval<'_> {
    fn items(&self) -> Result<impl Iterator<Item = Result<Item>> + use<>> {
        let (jobs, repeat): (Vec<Arc<Job>>, usize) = (
            self.variants
                .iter()
                .map(|variant| Arc::clone(&variant.job))
                .collect(),
            self.repeat,
        );
        Ok((self.cases)()?
            .enumerate()
            .flat_map(move |(index, case)| match case {
                Err(error) => vec![Err(error)],
                Ok(case) => {
                    let item = |sample: usize, variant: usize| {
                        Ok(Item {
                            variant,
                            position: index * repeat + sample,
                            key: jobs[variant].key(&case, sample),
                            case: case.clone(),
                        })
                    };
                    (0..repeat * jobs.len())
                        .map(|number| item(number / jobs.len(), number % jobs.len()))
                        .collect()
                }
            }))
    }

    pub async fn run(
        mut self,
        notify: Notify<'_>,
        observe: &dyn Fn(Event),
        interrupt: impl Future<Output = ()>,
    ) -> Result<Summary> {
        let mut first_error = None;
        let wanted: Vec<u128> = self
            .items()?
            .filter_map(|item| {
                item.map_err(|error| first_error = first_error.take().or(Some(error)))
                    .ok()
            })
            .map(|item| identity(&item.key, &item.case.id))
            .collect();
        let total = wanted.len();
        if total == 0 {
            return Err(first_error.unwrap_or_else(|| {
                Error::new("there are no cases; pass --cases FILE, or set `cases` in the task")
            }));
        }
        let store = RefCell::new(Store::open(self.out.as_deref(), wanted, &|warning| {
            observe(Event::Warning(warning))
        })?);
        let tallies = self
            .variants
            .iter()
            .map(|variant| Tally::new(&variant.job.task, self.keeps_details))
            .collect();
        let mut summary = Summary {
            tallies,
            halt: None,
            mistakes: 0,
            resumed: 0,
        };
        let (mut items, mut running) = (self.items()?.fuse(), FuturesUnordered::new());
        let (mut done, mut spent, mut unserved, mut history_works) = (0, [0.0; 3], 0, true);
        let time_limit = self
            .budget
            .budget_seconds
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let (mut interrupt, mut time_is_up) = (
            std::pin::pin!(interrupt),
            std::pin::pin!(tokio::time::sleep(time_limit.unwrap_or(Duration::MAX))),
        );
        loop {
            while running.len() < self.jobs && summary.halt.is_none() {
                let item = match items.next() {
                    None => break,
                    Some(Ok(item)) => item,
                    Some(Err(error)) => {
                        summary.mistakes += 1;
                        observe(Event::Warning(error.to_string()));
                        continue;
                    }
                };
                let finished = store
                    .borrow_mut()
                    .finished(identity(&item.key, &item.case.id))?;
                if let Some(run) = finished {
                    summary.tallies[item.variant].add(
                        item.position,
                        &Run {
                            expect: item.case.expect,
                            ..run
                        },
                    );
                    (done, summary.resumed) = (done + 1, summary.resumed + 1);
                } else if let Some(cap) = self.budget.reached(spent) {
                    summary.halt = Some(Halt::Budget(cap));
                } else {
                    running.push(run_item(&self.variants[item.variant], item, &store, notify));
                }
            }
            observe(Event::Progress { done, total });
            let next = tokio::select! {
                biased;
                () = &mut interrupt => Err(Halt::Interrupted),
                () = &mut time_is_up => Err(Halt::Budget("--budget-seconds")),
                next = running.next() => Ok(next),
            };
            let (variant, position, mut run, result) = match next {
                Ok(Some(finished)) => finished,
                Ok(None) => return Ok(summary),
                Err(halt) => {
                    return Ok(Summary {
                        halt: Some(halt),
                        ..summary
                    });
                }
            };
            unserved = if matches!(&result, Ok(Some(failure)) if failure.can_retry()) {
                unserved + 1
            } else {
                0
            };
            match result {
                Ok(Some(failure))
                    if failure.kind == FailureKind::Account || unserved >= OUTAGE_CASES =>
                {
                    return Ok(Summary {
                        halt: Some(Halt::Provider(failure.message)),
                        ..summary
                    });
                }
                Err(error)
                    if run.outcome == Outcome::ProviderError || store.borrow().is_broken() =>
                {
                    return Ok(Summary {
                        halt: Some(Halt::Mistake(error)),
                        ..summary
                    });
                }
                Err(error) => {
                    summary.mistakes += usize::from(error.part != Some(crate::error::Part::Input));
                    observe(Event::Warning(format!("case {}: {error}", run.id)));
                }
                Ok(Some(failure)) => observe(Event::Warning(format!(
                    "case {}: {}",
                    run.id, failure.message
                ))),
                Ok(None) => {}
            }
            if let Some(error) = self
                .recorder
                .store(&mut run)
                .err()
                .filter(|_| std::mem::take(&mut history_works))
            {
                observe(Event::Warning(error.to_string()));
            }
            if let Err(error) = store.borrow_mut().add(&run) {
                return Ok(Summary {
                    halt: Some(Halt::Mistake(error)),
                    ..summary
                });
            }
            let used = [
                run.calls().count() as f64,
                run.tokens() as f64,
                run.calls().filter_map(|call| call.cost).sum(),
            ];
            spent = std::array::from_fn(|index| spent[index] + used[index]);
            summary.tallies[variant].add(position, &run);
            done += 1;
        }
    }
}

impl Budget {
    fn reached(&self, [calls, tokens, cost]: [f64; 3]) -> Option<&'static str> {
        let caps = [
            (
                "--budget-calls",
                self.budget_calls.map(|cap| cap as f64),
                calls,
            ),
            (
                "--budget-tokens",
                self.budget_tokens.map(|cap| cap as f64),
                tokens,
            ),
            ("--budget-cost", self.budget_cost, cost),
        ];
        caps.into_iter()
            .find(|(_, cap, spent)| cap.is_some_and(|cap| *spent >= cap))
            .map(|(name, ..)| name)
    }
}

async fn run_item(
    variant: &Variant,
    item: Item,
    store: &RefCell<Store>,
    notify: Notify<'_>,
) -> (usize, usize, Run, Result<Option<Failure>>) {
    let mut state = match Loop::new(Arc::clone(&variant.job), item.case.clone()) {
        Ok(state) => state,
        Err(error) => {
            return (
                item.variant,
                item.position,
                Run {
                    key: item.key,
                    ..Run::never_sent(&variant.job, item.case, &error)
                },
                Err(error),
            );
        }
    };
    let identity = identity(&item.key, &item.case.id);
    state.run.key = item.key;
    if let Some(partial) = store.borrow_mut().partial(identity) {
        (state.run.attempts, state.run.started) = (partial.attempts, partial.started);
    }
    let mut saved = state.run.attempts.len();
    let save_progress = |state: &Loop| {
        if std::mem::replace(&mut saved, state.run.attempts.len()) < saved
            && state
                .run
                .attempts
                .last()
                .is_some_and(|last| !last.is_valid())
        {
            store.borrow_mut().add_partial(&state.run);
        }
    };
    let result = runner::run(
        &mut state,
        &variant.provider,
        notify,
        save_progress,
        std::future::pending(),
    )
    .await;
    (item.variant, item.position, state.run, result)
}

/// Tidies up after an eval that has nothing left to resume.
pub fn forget_progress(out: &std::path::Path) {
    let _ = std::fs::remove_file(store::beside(out, store::PARTIAL));
}
