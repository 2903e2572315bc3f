//! Which cases are listed, in what order, and which is selected.

use super::CaseBoard;
use super::result::{CaseChange, CaseGrade};
use crate::repair::Run;
use crate::tui::action::CaseFilter;
use regex::{Regex, RegexBuilder};
use std::cmp::Reverse;

#[derive(Default)]
pub(super) struct CaseList {
    filter: CaseFilter,
    query: String,
    /// For each row, the index of its case.
    rows: Vec<usize>,
    selected: usize,
    /// The first row in view.
    top: usize,
    height: usize,
}

impl CaseBoard {
    pub fn filter(&self) -> &CaseFilter {
        &self.list.filter
    }

    pub fn query(&self) -> &str {
        &self.list.query
    }

    pub fn is_narrowed(&self) -> bool {
        self.list.filter != CaseFilter::All || !self.list.query.is_empty()
    }

    pub fn narrow(&mut self, filter: CaseFilter, query: String) {
        let is_queue = filter == CaseFilter::Unlabelled;
        self.list.filter = filter;
        self.list.query = query;
        let selected = self.selected_case();
        self.list_rows();
        self.select_row(0);
        if !is_queue && let Some(case) = selected {
            self.select_case(case);
        }
    }

    /// The indices of the cases that are listed.
    pub fn rows(&self) -> &[usize] {
        &self.list.rows
    }

    pub fn selected_row(&self) -> usize {
        self.list.selected
    }

    pub fn selected_case(&self) -> Option<usize> {
        self.list.rows.get(self.list.selected).copied()
    }

    pub fn select_row(&mut self, row: usize) {
        self.list.selected = row.min(self.list.rows.len().saturating_sub(1));
    }

    /// Returns whether it is listed.
    pub fn select_case(&mut self, case: usize) -> bool {
        let row = self.list.rows.iter().position(|other| *other == case);
        self.select_row(row.unwrap_or(self.list.selected));
        row.is_some()
    }

    pub fn step(&mut self, rows: isize) {
        self.select_row(self.list.selected.saturating_add_signed(rows));
    }

    pub fn page(&self) -> isize {
        self.list.height.saturating_sub(1).max(1).cast_signed()
    }

    /// Scrolls as little as shows the selected row, and returns the first row in view.
    pub fn scroll_to_fit(&mut self, height: usize) -> usize {
        let list = &mut self.list;
        list.height = height;
        list.top = list.top.max((list.selected + 1).saturating_sub(height));
        list.top = list.top.min(list.rows.len().saturating_sub(height));
        list.top = list.top.min(list.selected);
        list.top
    }

    /// The selection stays on its case, if that is still listed.
    pub(super) fn relist(&mut self) {
        let selected = self.selected_case();
        self.list_rows();
        if let Some(case) = selected {
            self.select_case(case);
        }
    }

    fn list_rows(&mut self) {
        let mut rows = self.passing(&self.list.filter);
        if let Some(pattern) = pattern_for(&self.list.query) {
            rows.retain(|case| self.mentions(*case, &pattern));
        }
        self.list.rows = rows;
    }

    /// The indices of the cases that a filter lets through, in its order.
    pub fn passing(&self, filter: &CaseFilter) -> Vec<usize> {
        let mut cases: Vec<usize> = (0..self.cases.len()).collect();
        cases.retain(|case| self.passes(*case, filter));
        if *filter == CaseFilter::Unlabelled {
            cases.sort_by_cached_key(|case| Reverse(self.doubtfulness(*case)));
        }
        cases
    }

    /// A case with no value ranks low, since it has no reply to accept.
    fn doubtfulness(&self, case: usize) -> Option<(bool, usize, u8)> {
        let result = self.result(case)?;
        let has_value = result.grade != CaseGrade::Failed;
        Some((has_value, result.doubts, result.effort as u8))
    }

    pub fn passes(&self, case: usize, filter: &CaseFilter) -> bool {
        match (filter, self.result(case)) {
            (CaseFilter::All, _) => true,
            (CaseFilter::Unlabelled, _) => self.cases[case].expect.is_none(),
            (CaseFilter::NotRun, result) => result.is_none_or(|result| result.is_unserved),
            (CaseFilter::Picked(picked), _) => {
                self.content(case).is_some_and(|one| picked.contains(&one))
            }
            (_, None) => false,
            (CaseFilter::Failures, Some(result)) => !result.is_success(),
            (CaseFilter::Wrong, Some(result)) => result.grade == CaseGrade::Wrong,
            (CaseFilter::Invalid, Some(result)) => result.grade == CaseGrade::Failed,
            (CaseFilter::Damaged, Some(result)) => result.is_damaged,
            (CaseFilter::Fixed, Some(_)) => self.change(case) == Some(CaseChange::Fixed),
            (CaseFilter::Broken, Some(_)) => self.change(case) == Some(CaseChange::Broken),
            (CaseFilter::WrongAt(path), Some(result)) => result.is_wrong_at(path),
            (CaseFilter::NewlyWrongAt(path), Some(_)) => self
                .now_and_before(case)
                .is_some_and(|(now, was)| now.newly_wrong(was).contains(path.as_str())),
            (CaseFilter::ErrorAt(path), Some(result)) => result.error_paths.contains(path),
        }
    }

    /// In its id, its input, its label or its last reply.
    fn mentions(&self, index: usize, pattern: &Regex) -> bool {
        let case = &self.cases[index];
        let last_reply = |run: &Run| {
            let last = run.attempts.last();
            last.is_some_and(|last| pattern.is_match(&last.raw))
        };
        pattern.is_match(&case.id)
            || pattern.is_match(&case.input)
            || self.run(index).is_some_and(last_reply)
            || (case.expect.as_ref()).is_some_and(|label| pattern.is_match(&label.to_string()))
    }
}

fn pattern_for(query: &str) -> Option<Regex> {
    if query.is_empty() {
        return None;
    }
    let mut pattern = RegexBuilder::new(&regex::escape(query));
    pattern.case_insensitive(true).build().ok()
}
