//! The results of running all cases, beside those from before the last edit.

use super::Ticket;
use super::case_list::CaseList;
use crate::eval::batch::Finished;
use crate::repair::{Job, Loop, Run};
use crate::score::tally::{self, Tally};
use crate::score::{self, Effort, PairedTest};
use crate::task::Case;
use crate::text::{clip, width};
use crate::tui::action::CaseFilter;
use std::collections::HashMap;
use std::sync::Arc;

const ID_COLUMNS: usize = 24;

#[derive(Default)]
pub struct CaseBoard {
    running: Option<Ticket>,
    /// That of the latest batch.
    job: Option<Arc<Job>>,
    /// By case id.
    results: HashMap<String, CaseResult>,
    tally: Tally,
    /// The batch before the task was last changed.
    before: Option<Tally>,
    test: Option<PairedTest>,
    filter: CaseFilter,
    list: CaseList,
}

enum CaseResult {
    /// With its sign and its line, which are worked out once.
    Ran(Box<Loop>, CaseSign, String),
    /// With the reason.
    Unsent(String),
}

/// How a case stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaseSign {
    NotRun,
    FirstTry,
    AfterCleanup,
    AfterRepair,
    Wrong,
    Failed,
}

impl CaseSign {
    fn of(state: &Loop) -> Self {
        match Effort::of(&state.run) {
            Effort::Failed => Self::Failed,
            _ if score::is_right(&state.job.checker, &state.run) == Some(false) => Self::Wrong,
            Effort::AfterRepair => Self::AfterRepair,
            Effort::AfterCleanup => Self::AfterCleanup,
            Effort::FirstTry => Self::FirstTry,
        }
    }

    /// Each has its own shape, so none needs colour.
    pub fn symbol(self) -> char {
        match self {
            Self::NotRun => '·',
            Self::FirstTry => '✓',
            Self::AfterCleanup => '~',
            Self::AfterRepair => '↻',
            Self::Wrong => '⚠',
            Self::Failed => '✗',
        }
    }
}

impl CaseBoard {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn awaits(&self, ticket: Ticket) -> bool {
        self.running == Some(ticket)
    }

    pub fn start(&mut self, ticket: Ticket, job: Arc<Job>) {
        let last = std::mem::replace(&mut self.tally, Tally::new(&job.task, false));
        let has_changed = self.job.as_ref().is_some_and(|old| old.task != job.task);
        if has_changed && !last.rows.is_empty() {
            self.before = Some(last);
        }
        self.results.clear();
        self.running = Some(ticket);
        self.job = Some(job);
    }

    pub fn stop(&mut self) {
        self.running = None;
        self.test = self
            .before
            .as_ref()
            .map(|before| self.tally.against(before).test);
    }

    /// Returns the case's run, if it was sent.
    pub fn add(&mut self, finished: Finished) -> Option<&Run> {
        let job = Arc::clone(self.job.as_ref()?);
        let id = finished.run.id.clone();
        self.tally
            .add(finished.slot.position, &finished.run, &job.checker);
        let result = match Loop::reopen(job, finished.run) {
            Ok(state) => {
                let sign = CaseSign::of(&state);
                let failure = tally::failure(&state.job.checker, &state.run).unwrap_or_default();
                let line = format!("{:<14}{failure}", Effort::of(&state.run).words());
                CaseResult::Ran(Box::new(state), sign, line)
            }
            Err(error) => CaseResult::Unsent(error.to_string()),
        };
        self.results.insert(id.clone(), result);
        Some(&self.state_of(&id)?.run)
    }

    pub fn state_of(&self, id: &str) -> Option<&Loop> {
        match self.results.get(id)? {
            CaseResult::Ran(state, ..) => Some(state),
            CaseResult::Unsent(_) => None,
        }
    }

    pub fn sign_of(&self, case: &Case) -> CaseSign {
        match self.results.get(&case.id) {
            None => CaseSign::NotRun,
            Some(CaseResult::Unsent(_)) => CaseSign::Failed,
            Some(CaseResult::Ran(_, sign, _)) => *sign,
        }
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    pub fn before(&self) -> Option<&Tally> {
        self.before.as_ref()
    }

    /// Whether the last edit made a difference beyond chance.
    pub fn test(&self) -> Option<PairedTest> {
        self.test
    }

    pub fn filter(&self) -> &CaseFilter {
        &self.filter
    }

    pub fn set_filter(&mut self, filter: CaseFilter) {
        self.filter = filter;
        self.list.select(0);
    }

    pub fn list(&self) -> &CaseList {
        &self.list
    }

    pub fn list_mut(&mut self) -> &mut CaseList {
        &mut self.list
    }

    /// Writes the list anew from the task's cases as they now are.
    pub fn fill_list(&mut self, cases: &[Case]) {
        self.forget_changed(cases);
        let changes = self.changes();
        let id_width = |case: &Case| width(&clip(&case.id, ID_COLUMNS));
        let widest_id = cases.iter().map(id_width).max().unwrap_or(0);
        let mut rows = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            if !self.passes_filter(case) {
                continue;
            }
            let line = format!(
                "{} {}{}  {}{}",
                self.sign_of(case).symbol(),
                clip(&case.id, ID_COLUMNS),
                " ".repeat(widest_id - id_width(case)),
                changes.get(case.id.as_str()).unwrap_or(&""),
                clip(&self.describe(case), 160)
            );
            rows.push((index, line.replace('\n', " ")));
        }
        self.list.show(rows);
    }

    /// A run says nothing of a case whose input has changed since.
    fn forget_changed(&mut self, cases: &[Case]) {
        let inputs: HashMap<&str, &str> = cases
            .iter()
            .map(|case| (case.id.as_str(), case.input.as_str()))
            .collect();
        self.results.retain(|id, result| match result {
            CaseResult::Ran(state, ..) => {
                inputs.get(id.as_str()) == Some(&state.run.input.as_str())
            }
            CaseResult::Unsent(_) => true,
        });
    }

    /// By case id, the words for how it differs from before.
    fn changes(&self) -> HashMap<&str, &'static str> {
        let mut changes = HashMap::new();
        if let Some(before) = &self.before {
            let comparison = self.tally.against(before);
            for id in comparison.better {
                changes.insert(id, "▲ better  ");
            }
            for id in comparison.worse {
                changes.insert(id, "▼ worse  ");
            }
        }
        changes
    }

    fn passes_filter(&self, case: &Case) -> bool {
        match &self.filter {
            CaseFilter::All => true,
            CaseFilter::Failures => {
                matches!(self.sign_of(case), CaseSign::Failed | CaseSign::Wrong)
            }
            CaseFilter::Path(path) => self
                .state_of(&case.id)
                .is_some_and(|state| has_error_at(&state.run, path)),
        }
    }

    fn describe(&self, case: &Case) -> String {
        match self.results.get(&case.id) {
            None => clip(&case.input, 40).into_owned(),
            Some(CaseResult::Unsent(line) | CaseResult::Ran(_, _, line)) => line.clone(),
        }
    }
}

fn has_error_at(run: &Run, path: &str) -> bool {
    run.attempts
        .iter()
        .flat_map(|attempt| &attempt.issues)
        .any(|issue| score::folded(issue) == path)
}
