//! The runs that one version of a task gave, each matched to its case.

use super::result::CaseResult;
use super::yardstick::Yardstick;
use crate::history::BatchNote;
use crate::repair::{Outcome, Run};
use crate::task::{Case, TaskSpec};
use crate::tui::action::CaseContent;
use std::collections::HashMap;

pub struct CaseBatch {
    pub note: BatchNote,
    /// Nothing while they are only in history.
    runs: Option<Vec<Run>>,
    /// The indices of the first `indexed` runs.
    by_content: HashMap<CaseContent, Vec<usize>>,
    indexed: usize,
    /// In the order of the cases.
    results: Vec<Option<CaseResult>>,
}

impl CaseBatch {
    pub fn new(note: BatchNote, runs: Option<Vec<Run>>) -> Self {
        Self {
            note,
            runs,
            by_content: HashMap::new(),
            indexed: 0,
            results: Vec::new(),
        }
    }

    pub fn is_read(&self) -> bool {
        self.runs.is_some()
    }

    fn runs(&self) -> &[Run] {
        self.runs.as_deref().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.runs.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn is_all_unserved(&self) -> bool {
        let is_unserved = |run: &Run| run.outcome == Outcome::ProviderError;
        self.is_read() && self.runs().iter().all(is_unserved)
    }

    pub fn task(&self) -> Option<&TaskSpec> {
        self.runs().first()?.task.as_deref()
    }

    pub fn result(&self, case: usize) -> Option<&CaseResult> {
        self.results.get(case)?.as_ref()
    }

    pub fn results(&self) -> impl Iterator<Item = &CaseResult> {
        self.results.iter().flatten()
    }

    pub fn run(&self, case: usize) -> Option<&Run> {
        self.runs().get(self.result(case)?.run)
    }

    pub(super) fn add(&mut self, runs: Vec<Run>) {
        self.runs.get_or_insert_default().extend(runs);
    }

    pub(super) fn forget_results(&mut self) {
        self.by_content.clear();
        self.indexed = 0;
        self.results.clear();
    }

    /// Only a case whose run or label has changed is judged again.
    pub(super) fn judge(&mut self, cases: &[Case], contents: &[CaseContent], by: &Yardstick) {
        let runs = self.runs.as_deref().unwrap_or_default();
        for (index, run) in runs.iter().enumerate().skip(self.indexed) {
            let alike = self.by_content.entry(by.content_of_run(run)).or_default();
            alike.push(index);
        }
        self.indexed = runs.len();

        self.results.resize_with(cases.len(), || None);
        for ((case, content), result) in cases.iter().zip(contents).zip(&mut self.results) {
            let alike = self.by_content.get(content).map_or(&[][..], Vec::as_slice);
            let own = alike.iter().rfind(|index| runs[**index].id == case.id);
            let Some(&index) = own.or(alike.last()) else {
                *result = None;
                continue;
            };
            let still_holds = |old: &CaseResult| old.run == index && old.label == case.expect;
            if !result.as_ref().is_some_and(still_holds) {
                let label = case.expect.as_ref();
                *result = Some(CaseResult::of(index, &runs[index], label, &by.job.checker));
            }
        }
    }
}
