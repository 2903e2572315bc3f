//! A run held against its own label, under the `[score]` that it was made with.

use super::Run;
use crate::check::Checker;
use crate::check::expect::GradedField;
use crate::json;

impl Run {
    /// The fields in which the value differs from the label. Nothing, if the run lacks either.
    ///
    /// It may compile the schema, so a caller with many runs and a checker should ask that.
    pub(crate) fn wrong_fields(&self) -> Option<Vec<GradedField<'_>>> {
        let expect = self.expect.as_ref()?;
        let value = self.value.as_ref()?;
        if json::same(expect, value) {
            return Some(Vec::new());
        }
        let checker = Checker::new(self.task.as_ref()?).ok()?;
        Some(checker.wrong_fields(expect, value))
    }
}
