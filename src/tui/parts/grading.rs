//! How the valid values on screen differ from their case's label.

use crate::issue::{Issue, Span};

#[derive(Default)]
pub struct Grading {
    /// Of the attempt that is shown. They have the form of errors, to be selected and lit like them.
    fields: Vec<Issue>,
    /// For each of those, where the input has the value that is expected, or else the one given.
    places: Vec<Option<Span>>,
    /// For each branch, how many fields of its last attempt are wrong.
    counts: Vec<usize>,
}

impl Grading {
    pub fn new(fields: Vec<(Issue, Option<Span>)>, counts: Vec<usize>) -> Self {
        let (fields, places) = fields.into_iter().unzip();
        Self {
            fields,
            places,
            counts,
        }
    }

    pub fn fields(&self) -> &[Issue] {
        &self.fields
    }

    pub fn place_in_input(&self, field: usize) -> Option<Span> {
        *self.places.get(field)?
    }

    pub fn wrong_in(&self, branch: usize) -> usize {
        self.counts.get(branch).copied().unwrap_or(0)
    }
}
