//! Compiles a JSON Schema and checks values against it.

mod allowed;
mod chains;
pub mod dialect;
mod echo;
mod envelope;
mod error_log;
pub mod formats;
mod messages;
mod own_keywords;
mod places;
mod read;
pub mod references;
mod shape;
mod subschemas;
#[cfg(test)]
mod tests;
mod unions;
mod violations;
mod walk;
#[cfg(test)]
mod walk_tests;

pub use read::parse;

use super::context::Locate;
use crate::error::{Error, Part, Result};
use crate::issue::{Issue, Span, Stage};
use crate::json::{Document, Locator, Path};
use crate::task::TaskSpec;
use crate::wording::{Phrase, phrase};
use crate::{limits, text};
use error_log::ErrorLog;
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{PatternOptions, ValidationError, ValidationOptions, Validator};
use serde_json::Value;
use std::sync::Arc;
use subschemas::Subschemas;
use violations::{Describer, Holders};

#[derive(Debug)]
pub struct Schema {
    /// Self-contained: files named by `$ref` are under `$defs`.
    pub value: Arc<Value>,
    /// As written, without any envelope.
    pub document: Document,
    /// A warning for each other schema in that envelope.
    pub passed_over: Vec<Error>,
    validator: Validator,
    /// For compiling subschemas as the whole was.
    options: ValidationOptions<'static>,
    vocabulary: echo::Vocabulary,
}

impl Schema {
    pub fn new(task: &TaskSpec) -> Result<Self> {
        Self::compile(task).map_err(|error| error.within(Part::Schema))
    }

    fn compile(task: &TaskSpec) -> Result<Self> {
        let (document, passed_over) = envelope::unwrap(parse(&task.schema)?);
        let mut value = references::bundle(&document.value, &task.schema_files)?;
        if let Some((path, fault)) = chains::first_fault(&value) {
            return Err(Error::new(fault.to_string()).at(Locator::new(&document).member(&path)));
        }
        let patterns = PatternOptions::fancy_regex().backtrack_limit(limits::PATTERN_STEPS);
        dialect::translate(&mut value);
        let options = jsonschema::options()
            .offline()
            .should_validate_formats(task.assert_formats)
            .with_pattern_options(patterns);
        let options = formats::add_checks(options, &value);
        let validator = options
            .build(&value)
            .map_err(|error| explain(&error, &document))?;
        Ok(Self {
            vocabulary: echo::Vocabulary::of(&value),
            value: Arc::new(value),
            document,
            passed_over,
            validator,
            options,
        })
    }

    pub fn fits(&self, value: &Value) -> bool {
        self.validator.is_valid(value) && !shape::echoes(&self.value, value)
    }

    /// The place of a keyword in the schema's text.
    pub fn locate(&self, pointer: &str) -> Span {
        let path = Path::from_pointer(pointer, &self.document.value);
        Locator::new(&self.document).member(&path)
    }

    /// The issues in `value`. An error is the schema's own fault.
    pub fn check(&self, value: &Value, locate: &mut Locate<'_>) -> Result<Vec<Issue>> {
        let is_valid = self.validator.is_valid(value);
        let issues = if is_valid {
            Vec::new()
        } else {
            self.errors_in(value, locate)?
        };
        if shape::echoes(&self.value, value) {
            return Ok(vec![shape::echo_issue(locate)]);
        }
        if let Some((key, content)) = shape::wrapper(&self.value, value) {
            let is_needless = if is_valid {
                shape::hides_the_keys(&self.value, content)
            } else {
                self.fits(content) && !shape::fits_by_default(&self.value, content)
            };
            if is_needless {
                return Ok(vec![shape::wrapper_issue(key, locate)]);
            }
        }
        Ok(issues)
    }

    /// The issues of a value that is known to be invalid.
    fn errors_in(&self, value: &Value, locate: &mut Locate<'_>) -> Result<Vec<Issue>> {
        let root = self.value.as_ref();
        let subschemas = Subschemas::new(root, self.validator.draft(), self.options.clone());
        let mut log = ErrorLog::new(root, locate);
        if let Some(subschemas) = &subschemas {
            walk::log_errors(subschemas, root, value, &mut log);
        }
        // An invalid value must have an issue, so with none from a walk the validator lists them.
        if log.findings.total() == 0 && log.costly_pattern.is_none() {
            for error in self.validator.iter_errors(value) {
                log.error(
                    &error,
                    error.schema_path().as_str(),
                    Holders::UNKNOWN,
                    value,
                );
            }
        }
        if let Some(pointer) = &log.costly_pattern {
            let message = phrase!(
                "this pattern backtracks past the limit of {limit} steps; remove its nested \
                 repeats",
                limit = limits::PATTERN_STEPS
            );
            return Err(Error::new(message)
                .within(Part::Schema)
                .at(self.locate(pointer)));
        }
        Ok(log.findings.into_issues(Stage::Schema, locate))
    }
}

/// Says what is wrong with a schema that does not compile, and where.
fn explain(error: &ValidationError<'_>, document: &Document) -> Error {
    if let Kind::Referencing(cause) = error.kind() {
        return references::explain(&cause.to_string(), document);
    }
    // The schema is the value here, and what it broke is the meta-schema, which is not at hand.
    let first_violation = || {
        let violations = Describer::new(&Value::Null).describe(error, Holders::UNKNOWN);
        violations.into_iter().next()
    };
    let pointer = first_violation().map(|first| first.pointer);
    let path = Path::from_pointer(&pointer.unwrap_or_default(), &document.value);
    let message = Phrase::of_model_text(|| match first_violation() {
        Some(first) => first.message,
        None => error.to_string(),
    });
    let message = message.map(|message| text::clip(message, 300).into());
    let message = phrase!("in the schema, {path} {message}", path, message);
    Error::new(message).at(Locator::new(document).value(&path))
}
