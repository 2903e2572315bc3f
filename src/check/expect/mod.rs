//! A value held against a case's `expect`, field by field. It is right if no field differs.

mod latitude;
mod pairing;
mod walk;

pub use latitude::Latitude;

use super::Checker;
use crate::json::{Path, brief};
use crate::wording::phrase;
use serde_json::Value;
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grade {
    Right,
    /// Both say that there is nothing, as with `null` or `[]`. It earns no credit in F1.
    RightlyEmpty,
    Wrong,
    Invented,
    Missed,
}

#[derive(Debug, Clone)]
pub struct GradedField<'v> {
    /// In the value, or in `expect` for an item that the value lacks.
    pub path: Path,
    pub grade: Grade,
    pub expected: Option<&'v Value>,
    pub got: Option<&'v Value>,
}

impl GradedField<'_> {
    pub fn differs(&self) -> bool {
        !matches!(self.grade, Grade::Right | Grade::RightlyEmpty)
    }
}

impl fmt::Display for GradedField<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let in_words = |value: Option<&Value>| match value {
            Some(value) => brief(value).into(),
            None => phrase!("nothing"),
        };
        let expected = in_words(self.expected);
        let got = in_words(self.got);
        phrase!(
            "{path}: expected {expected}; got {got}",
            path = self.path,
            expected,
            got
        )
        .fmt(formatter)
    }
}

impl Checker {
    /// `value` is a valid one. Without one, every field is missed.
    pub fn grade<'v>(&self, expect: &'v Value, value: Option<&'v Value>) -> Vec<GradedField<'v>> {
        walk::grade(self, expect, value)
    }

    /// Only those in which a valid value differs from its label.
    pub fn wrong_fields<'v>(&self, expect: &'v Value, value: &'v Value) -> Vec<GradedField<'v>> {
        let mut fields = self.grade(expect, Some(value));
        fields.retain(GradedField::differs);
        fields
    }
}
