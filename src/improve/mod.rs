//! `reask improve`: finds a task that gives more right answers, and tests that it does on cases
//! that the search never saw.

mod changes;
mod copying;
mod finding;
mod journal;
mod marks;
mod output;
mod purse;
mod race;
mod search;
mod split;
mod teacher;

pub use finding::Improvement;

use crate::error::{Result, bail};
use crate::eval::{Halt, Variant};
use crate::files::task_file::TaskFile;
use crate::provider::{Connector, Notify, Provider, WithoutHttp};
use crate::repair::{Job, Loop, Run};
use crate::score::{self, PairedTest};
use crate::task::settings::{Mode, Settings};
use crate::task::{Case, ExamplePool, TaskSpec};
use crate::wording::{Phrase, phrase};
use finding::SearchEnd;
use journal::Journal;
use marks::Marks;
use purse::Purse;
use race::Runner;
use search::Search;
use split::Split;
use std::path::PathBuf;
use std::sync::Arc;

pub const USUAL_BUDGET: u64 = 400;
/// The test has at most one case for so many calls of the budget.
const CALLS_A_TEST_CASE: u64 = 5;
const FEWEST_CALLS: u64 = 50;

pub struct Improve {
    pub file: TaskFile,
    /// The task, with any flags laid over it.
    pub job: Arc<Job>,
    pub cases: Vec<Case>,
    pub connector: Connector,
    pub provider: Provider,
    /// Its job holds only its settings.
    pub teacher: Option<Variant>,
    pub budget: u64,
    pub at_once: usize,
    pub out: PathBuf,
}

pub enum ImproveNews<'n> {
    Stage(Phrase),
    /// How many have been made.
    Calls(u64),
    /// A line on a candidate.
    Noted(Phrase),
    Ran(&'n Run),
}

pub type Observe<'o> = &'o (dyn Fn(ImproveNews<'_>) + Sync);

/// A teacher has its provider's own defaults, since the task's settings are for another model.
pub fn teacher(connector: &Connector, model: &str, student: &Settings) -> Result<Variant> {
    require_live(model)?;
    let mut settings = Settings {
        model: model.into(),
        max_attempts: 2,
        stream: student.stream,
        timeout_seconds: student.timeout_seconds,
        ..Settings::default()
    };
    if connector.api_of(model)?.is_some() {
        settings.mode = Mode::Strict;
    }
    let provider = connector.connect(&settings)?;
    let task = TaskSpec {
        name: "improve's teacher".into(),
        settings,
        ..TaskSpec::default()
    };
    Ok(Variant {
        job: Job::new(task)?,
        provider,
    })
}

fn require_live(model: &str) -> Result<()> {
    match WithoutHttp::of(model) {
        None | Some(WithoutHttp::Local) => Ok(()),
        Some(other) => {
            bail!(
                "improve makes many new calls, which `{other}` cannot; choose a live model",
                other
            )
        }
    }
}

impl Improve {
    /// If the future is dropped or halts, the same search goes on from where it was.
    pub async fn run(&self, notify: Notify<'_>, observe: Observe<'_>) -> Result<Improvement, Halt> {
        let (split, original, pool) = self.prepare().map_err(Halt::Mistake)?;
        let mut improvement = Improvement {
            ending: SearchEnd::TooFewCalls(FEWEST_CALLS),
            calls: 0,
            parts: (split.examples.len(), split.choosing.len()),
            log: Vec::new(),
            before: Marks::default(),
            after: Marks::default(),
            test: PairedTest::default(),
        };
        if self.budget < FEWEST_CALLS {
            return Ok(improvement);
        }
        let test_cases = split
            .test
            .len()
            .min((self.budget / CALLS_A_TEST_CASE) as usize);
        let first = &split.test[0];
        let key = original.key(first, &original.examples_for(first), 0);
        let mut purse = Purse {
            journal: Journal::open(&self.out, &key).map_err(Halt::Mistake)?,
            at_once: self.at_once,
            notify,
            observe,
            used: Default::default(),
            spent: 0,
        };
        observe(ImproveNews::Calls(purse.journal.calls()));
        let start = Runner::new(phrase!("the task as it is"), Arc::clone(&original));
        let mut search = Search {
            plan: self,
            purse: &mut purse,
            pool,
            choosing: &split.choosing,
            test_cases,
            original: start.clone(),
            leader: start,
            log: Vec::new(),
            is_out_of_calls: false,
        };
        let searched = search.run().await;
        let best = search.leader.job;
        improvement.log = search.log;
        if let Err(halt) = searched {
            // With nothing served there is nothing to go on from, and the refusals must not be recalled.
            if improvement.log.is_empty() && !purse.journal.has_reply() {
                purse.journal.remove();
            }
            return Err(halt);
        }

        improvement.ending = SearchEnd::NothingBetter;
        if !Arc::ptr_eq(&best, &original) {
            observe(ImproveNews::Stage(phrase!(
                "Testing on {test_cases} cases",
                test_cases
            )));
            let variants = [self.variant(&original), self.variant(&best)];
            let rows = purse
                .run(&variants, &split.test[..test_cases], self.budget)
                .await?;
            self.judge(&rows, &best.task, &mut improvement)
                .map_err(Halt::Mistake)?;
        }
        improvement.calls = purse.journal.calls();
        purse.journal.remove();
        Ok(improvement)
    }

    /// Finds every mistake that can be found without a call. The task's own examples are then
    /// held to the same pool as any candidate's, so that they give away no answer of the test.
    fn prepare(&self) -> Result<(Split, Arc<Job>, Arc<ExamplePool>)> {
        let mut task = self.job.task.as_ref().clone();
        require_live(&task.settings.model)?;
        output::require_free(&self.out)?;
        let own_examples = task
            .examples
            .as_ref()
            .map_or(&[][..], |own| own.pool.cases());
        let split = Split::of(&self.cases, own_examples)?;
        for case in split.choosing.iter().chain(&split.test) {
            if let Err(error) = Loop::new(Arc::clone(&self.job), case.clone()) {
                bail!(
                    "case {id}: {error}",
                    id = case.id,
                    error = self.file.place(&error)
                );
            }
        }
        let pool = ExamplePool::new(split.examples.clone());
        if let Some(examples) = &mut task.examples {
            examples.pool = Arc::clone(&pool);
        }
        Ok((split, Job::new(task)?, pool))
    }

    /// Each row is one test case, before and after.
    fn judge(
        &self,
        rows: &[Vec<Run>],
        best: &TaskSpec,
        improvement: &mut Improvement,
    ) -> Result<()> {
        let checker = &self.job.checker;
        improvement.before = Marks::of(rows.iter().map(|row| &row[0]), checker);
        improvement.after = Marks::of(rows.iter().map(|row| &row[1]), checker);
        for row in rows {
            let [before, after] = [&row[0], &row[1]].map(|run| score::is_right(checker, run));
            improvement.test.add(after.cmp(&before));
        }
        improvement.ending = SearchEnd::NotShown;
        if improvement.test.shows_gain() {
            improvement.ending = SearchEnd::Written {
                diff: output::write(self, best)?,
                folder: self.out.clone(),
            };
        }
        Ok(())
    }

    fn variant(&self, job: &Arc<Job>) -> Variant {
        Variant {
            job: Arc::clone(job),
            provider: self.provider.clone(),
        }
    }
}
