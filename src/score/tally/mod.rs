//! The counts for one variant.

mod comparison;
mod failure;

pub use comparison::Comparison;
pub use failure::failure;

use crate::check::Checker;
use crate::check::expect::GradedField;
use crate::repair::{Outcome, Run};
use crate::score::{self, Effort, FieldScore};
use crate::task::TaskSpec;
use crate::text::clip;
use crate::wording::Phrase;
use std::collections::{BTreeMap, HashMap};

/// Models can invent keys without end.
const MOST_PATHS: usize = 2000;
const WRONG_CASES_KEPT: usize = 1000;
const ERROR_CHARS: usize = 300;

#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub variant: VariantName,
    pub rows: Vec<CaseScore>,
    /// How many cases had a repair that changed what no error asked for.
    pub damaged: usize,
    pub cost: Option<f64>,
    /// How many errors there were at each folded path, over all attempts.
    pub paths: HashMap<String, usize>,
    /// For each folded path that a label or a labelled case's value has.
    pub fields: BTreeMap<String, FieldScore>,
    pub all_fields: FieldScore,
    /// How many first replies were paid for by another variant.
    pub shared_calls: usize,
    /// The id and the reason of the earliest cases that are valid and wrong, by their position.
    pub wrong_cases: BTreeMap<usize, (String, Phrase)>,
    keeps_details: bool,
}

/// What sets the variants of an eval apart.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct VariantName {
    pub task: String,
    pub model: String,
    pub mode: String,
    pub strategy: String,
    pub examples: String,
}

#[derive(Debug, Clone)]
pub struct CaseScore {
    pub position: usize,
    pub id: Box<str>,
    /// A hash of the input, vars and files. Cases are paired by it, since an id may be just a line number.
    content: u64,
    pub outcome: Outcome,
    pub effort: Effort,
    pub is_right: Option<bool>,
    pub attempts: u32,
    pub calls: u32,
    pub tokens: u64,
    pub ms: u64,
    /// Why the case did not come out right, in a tally that keeps details.
    pub error: Option<Box<str>>,
    /// What speaks against the value, though it passed.
    pub warning: Option<Box<str>>,
}

impl VariantName {
    pub fn of(task: &TaskSpec) -> Self {
        Self {
            task: task.name.clone(),
            model: task.settings.model.clone(),
            mode: task.settings.mode.to_string(),
            strategy: task.settings.strategy.to_string(),
            examples: task
                .examples
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default(),
        }
    }

    pub fn parts(&self) -> [&str; 5] {
        let examples = match self.examples.as_str() {
            "" => "no examples",
            some => some,
        };
        [
            &self.task,
            &self.model,
            &self.mode,
            &self.strategy,
            examples,
        ]
    }
}

impl CaseScore {
    fn of(position: usize, run: &Run) -> Self {
        Self {
            position,
            id: run.id.as_str().into(),
            content: score::case_hash(run),
            outcome: run.outcome,
            effort: Effort::of(run),
            is_right: None,
            attempts: run.attempts.len().try_into().unwrap_or(u32::MAX),
            calls: run.calls().count().try_into().unwrap_or(u32::MAX),
            tokens: run.tokens(),
            ms: run.ms(),
            error: None,
            warning: warning(run),
        }
    }
}

fn warning(run: &Run) -> Option<Box<str>> {
    if run.outcome != Outcome::Valid {
        return None;
    }
    let warning = run.attempts.last()?.warnings.first()?;
    Some(clip(&warning.to_string(), ERROR_CHARS).into())
}

impl Tally {
    pub fn new(task: &TaskSpec, keeps_details: bool) -> Self {
        Self {
            variant: VariantName::of(task),
            keeps_details,
            ..Self::default()
        }
    }

    /// `checker` says what is right.
    pub fn add(&mut self, position: usize, run: &Run, checker: &Checker) {
        let mut row = CaseScore::of(position, run);
        self.count_error_paths(run);
        if let Some(fields) = score::graded(checker, run) {
            row.is_right = Some(!fields.iter().any(GradedField::differs));
            self.count_fields(&fields);
        }
        self.shared_calls += run.calls().filter(|call| call.shared).count();
        if run
            .attempts
            .iter()
            .any(|attempt| !attempt.damage.is_empty())
        {
            self.damaged += 1;
        }
        if run.calls().any(|call| call.cost.is_some()) {
            *self.cost.get_or_insert(0.0) += run.cost();
        }
        let is_valid_and_wrong = row.is_right == Some(false) && run.value.is_some();
        if (self.keeps_details || is_valid_and_wrong)
            && let Some(error) = failure(checker, run)
        {
            let error = error.map(|error| clip(error, ERROR_CHARS).into());
            if self.keeps_details {
                row.error = Some(error.as_str().into());
            }
            if is_valid_and_wrong {
                self.wrong_cases.insert(position, (run.id.clone(), error));
            }
        }
        if self.wrong_cases.len() > WRONG_CASES_KEPT {
            self.wrong_cases.pop_last();
        }
        self.rows.push(row);
    }

    fn count_error_paths(&mut self, run: &Run) {
        for issue in run.attempts.iter().flat_map(|attempt| &attempt.issues) {
            let path = score::folded(issue);
            if self.paths.len() < MOST_PATHS || self.paths.contains_key(&path) {
                *self.paths.entry(path).or_default() += 1;
            }
        }
    }

    fn count_fields(&mut self, fields: &[GradedField<'_>]) {
        for field in fields {
            self.all_fields.add(field);
            let path = field.path.folded();
            if self.fields.len() < MOST_PATHS || self.fields.contains_key(&path) {
                self.fields.entry(path).or_default().add(field);
            }
        }
    }

    /// Over all fields. Nothing, if no case has a label.
    pub fn f1(&self) -> Option<f64> {
        let (_, labelled) = self.right();
        (labelled > 0).then(|| self.all_fields.f1())
    }

    /// The most faults first.
    pub fn worst_fields(&self) -> Vec<(&str, FieldScore)> {
        let fields = self.fields.iter();
        let mut fields: Vec<_> = fields
            .map(|(path, field)| (path.as_str(), *field))
            .collect();
        fields.sort_by_key(|(_, field)| std::cmp::Reverse(field.faults()));
        fields
    }

    pub fn count(&self, test: impl Fn(&CaseScore) -> bool) -> usize {
        self.rows.iter().filter(|row| test(row)).count()
    }

    pub fn with_effort(&self, effort: Effort) -> usize {
        self.count(|row| row.effort == effort)
    }

    /// (right, cases with an `expect`).
    pub fn right(&self) -> (usize, usize) {
        let right = self.count(|row| row.is_right == Some(true));
        let expected = self.count(|row| row.is_right.is_some());
        (right, expected)
    }

    pub fn total(&self, field: impl Fn(&CaseScore) -> u64) -> u64 {
        self.rows.iter().map(field).fold(0, u64::saturating_add)
    }

    /// The time within which `percent` of the cases were done.
    pub fn latency_ms(&self, percent: usize) -> u64 {
        let mut times: Vec<u64> = self.rows.iter().map(|row| row.ms).collect();
        times.sort_unstable();
        let rank = (times.len() * percent).div_ceil(100);
        times.get(rank.saturating_sub(1)).copied().unwrap_or(0)
    }

    /// How many cases took each number of attempts.
    pub fn histogram(&self) -> BTreeMap<u32, usize> {
        let mut counts = BTreeMap::new();
        for row in &self.rows {
            *counts.entry(row.attempts).or_default() += 1;
        }
        counts
    }

    /// The id and the warning of each case with a doubtful value, in the order of the cases.
    pub fn warnings(&self) -> Vec<(&str, &str)> {
        let rows = self.ordered().into_iter();
        rows.filter_map(|row| Some((&*row.id, row.warning.as_deref()?)))
            .collect()
    }

    /// The rows in the order of the cases, not of their finishing.
    pub fn ordered(&self) -> Vec<&CaseScore> {
        let mut rows: Vec<&CaseScore> = self.rows.iter().collect();
        rows.sort_by_key(|row| row.position);
        rows
    }
}

impl std::fmt::Display for VariantName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut parts = self.parts().to_vec();
        if self.examples.is_empty() {
            parts.pop();
        }
        formatter.write_str(&parts.join(" · "))
    }
}
