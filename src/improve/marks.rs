//! How a task did on some cases.

use crate::check::Checker;
use crate::repair::{Run, Usage};
use crate::score::{self, FieldScore};
use crate::wording::phrase;
use std::fmt;

#[derive(Debug, Clone, Copy, Default)]
pub struct Marks {
    pub cases: usize,
    pub right: usize,
    pub fields: FieldScore,
    calls: u64,
    tokens: u64,
}

impl Marks {
    pub fn of<'r>(runs: impl Iterator<Item = &'r Run>, checker: &Checker) -> Self {
        let mut marks = Self::default();
        for run in runs {
            marks.cases += 1;
            marks.right += usize::from(score::is_right(checker, run) == Some(true));
            for field in score::graded(checker, run).unwrap_or_default() {
                marks.fields.add(&field);
            }
            for call in &run.attempts {
                let usage = call
                    .usage
                    .unwrap_or_else(|| Usage::estimate(&call.messages, &call.raw));
                marks.calls += 1;
                marks.tokens = marks
                    .tokens
                    .saturating_add(usage.input)
                    .saturating_add(usage.output);
            }
        }
        marks
    }

    pub fn tokens_a_call(&self) -> u64 {
        self.tokens / self.calls.max(1)
    }
}

impl fmt::Display for Marks {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        phrase!(
            "{right} of {cases} right, F1 {f1}",
            right = self.right,
            cases = self.cases,
            f1 = format!("{:.2}", self.fields.f1())
        )
        .fmt(formatter)
    }
}
