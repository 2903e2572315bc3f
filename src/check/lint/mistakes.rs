//! Gathers the mistakes in a schema, each with its place in the schema's text.

use crate::error::{Error, Part};
use crate::json::{Document, Locator, Path};
use crate::wording::{Phrase, phrase};

pub struct SchemaMistakes<'d> {
    locator: Locator<'d>,
    errors: Vec<Error>,
    /// The file that is being read, if it is not the schema's own.
    other_file: Option<String>,
}

impl<'d> SchemaMistakes<'d> {
    pub fn new(schema: &'d Document) -> Self {
        Self {
            locator: Locator::new(schema),
            errors: Vec::new(),
            other_file: None,
        }
    }

    /// The mistakes from here on have no place in the schema's text, so they name this file.
    pub fn enter_file(&mut self, name: &str) {
        self.other_file = Some(name.into());
    }

    pub fn add(&mut self, place: Path, message: Phrase) {
        let error = match &self.other_file {
            Some(name) => Error::new(phrase!("in {name}, {message}", name, message)),
            None => Error::new(message).at(self.locator.member(&place)),
        };
        self.errors.push(error.within(Part::Schema));
    }

    pub fn into_errors(self) -> Vec<Error> {
        self.errors
    }
}
