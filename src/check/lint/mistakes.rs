//! Gathers the mistakes in a schema, each with its place in the schema's text.

use crate::error::{Error, Part};
use crate::json::{Document, Locator, Path};

pub struct SchemaMistakes<'d> {
    locator: Locator<'d>,
    errors: Vec<Error>,
}

impl<'d> SchemaMistakes<'d> {
    pub fn new(schema: &'d Document) -> Self {
        Self {
            locator: Locator::new(schema),
            errors: Vec::new(),
        }
    }

    pub fn add(&mut self, place: Path, message: impl Into<String>) {
        let span = self.locator.member(&place);
        let error = Error::new(message).within(Part::Schema).at(span);
        self.errors.push(error);
    }

    pub fn into_errors(self) -> Vec<Error> {
        self.errors
    }
}
