//! How one case came out in one batch, by its label as it now is.

use crate::check::Checker;
use crate::repair::{Outcome, Run};
use crate::score::{self, Effort, FieldScore};
use serde_json::Value;
use std::cmp::Ordering;
use std::collections::BTreeSet;

pub struct CaseResult {
    /// Its index among the batch's runs.
    pub(super) run: usize,
    /// The one that it was judged by.
    pub(super) label: Option<Value>,
    pub effort: Effort,
    pub grade: CaseGrade,
    pub fields: FieldScore,
    /// By folded path. A run with no value has none, since every field would be among them.
    pub wrong_fields: Vec<(String, FieldScore)>,
    /// Folded, once for each error of each attempt.
    pub error_paths: Vec<String>,
    /// How many things speak against the value.
    pub doubts: usize,
    pub is_damaged: bool,
    /// The provider failed, so the model has yet to have its chance.
    pub is_unserved: bool,
    pub tokens: u64,
    pub cost: f64,
    pub ms: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaseGrade {
    Right,
    Wrong,
    /// Valid, with nothing to hold it against.
    Unlabelled,
    Failed,
}

/// How a case differs from the batch that it is compared with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaseChange {
    Fixed,
    Broken,
    /// It came out the same, with less effort.
    Easier,
    Harder,
}

impl CaseResult {
    pub(super) fn of(index: usize, run: &Run, label: Option<&Value>, checker: &Checker) -> Self {
        let mut fields = Vec::new();
        if let Some(label) = label {
            fields = checker.grade(label, run.value.as_ref());
        }
        let mut wrong_fields = Vec::new();
        for field in &fields {
            if field.differs() && run.value.is_some() {
                let score = FieldScore::of(std::slice::from_ref(field));
                wrong_fields.push((field.path.folded(), score));
            }
        }
        let grade = match (&run.value, label) {
            (None, _) => CaseGrade::Failed,
            (Some(_), None) => CaseGrade::Unlabelled,
            (Some(_), Some(_)) if wrong_fields.is_empty() => CaseGrade::Right,
            (Some(_), Some(_)) => CaseGrade::Wrong,
        };
        let issues = run.attempts.iter().flat_map(|attempt| &attempt.issues);
        let last = run.attempts.last();
        let damage = run.lasting_damage().len();
        Self {
            run: index,
            label: label.cloned(),
            effort: Effort::of(run),
            grade,
            fields: FieldScore::of(&fields),
            wrong_fields,
            error_paths: issues.map(score::folded).collect(),
            doubts: damage + last.map_or(0, |last| last.doubts.len() + last.warnings.len()),
            is_damaged: damage > 0,
            is_unserved: matches!(run.outcome, Outcome::ProviderError | Outcome::Cancelled),
            tokens: run.tokens(),
            cost: run.cost(),
            ms: run.ms(),
        }
    }

    pub fn is_labelled(&self) -> bool {
        self.label.is_some()
    }

    /// Right, or valid for a case with no label.
    pub fn is_success(&self) -> bool {
        matches!(self.grade, CaseGrade::Right | CaseGrade::Unlabelled)
    }

    pub fn change_from(&self, before: &Self) -> Option<CaseChange> {
        let saved_effort = (before.effort as u8).cmp(&(self.effort as u8));
        match (self.is_success().cmp(&before.is_success()), saved_effort) {
            (Ordering::Greater, _) => Some(CaseChange::Fixed),
            (Ordering::Less, _) => Some(CaseChange::Broken),
            (Ordering::Equal, Ordering::Greater) => Some(CaseChange::Easier),
            (Ordering::Equal, Ordering::Less) => Some(CaseChange::Harder),
            (Ordering::Equal, Ordering::Equal) => None,
        }
    }

    pub fn is_wrong_at(&self, path: &str) -> bool {
        self.wrong_paths().any(|other| other == path)
    }

    /// The folded paths that were right before, each once.
    /// A case can be wrong both times and still get worse.
    pub fn newly_wrong(&self, before: &Self) -> BTreeSet<&str> {
        if before.grade == CaseGrade::Failed {
            return BTreeSet::new();
        }
        let wrong_before: BTreeSet<&str> = before.wrong_paths().collect();
        let paths = self.wrong_paths();
        paths.filter(|path| !wrong_before.contains(path)).collect()
    }

    fn wrong_paths(&self) -> impl Iterator<Item = &str> {
        self.wrong_fields.iter().map(|(path, _)| path.as_str())
    }

    /// Each has its own shape, so none needs colour.
    pub fn symbol(&self) -> char {
        match self.effort {
            _ if self.grade == CaseGrade::Wrong => '⚠',
            Effort::FirstTry => '✓',
            Effort::AfterCleanup => '~',
            Effort::AfterRepair => '↻',
            Effort::Failed => '✗',
        }
    }
}
