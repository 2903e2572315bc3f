//! Compiles a JSON Schema and checks values against it.

mod allowed;
pub mod dialect;
mod envelope;
mod messages;
mod read;
pub mod references;
mod shape;
#[cfg(test)]
mod tests;
mod violations;

pub use read::parse;

use super::context::Locate;
use crate::error::{Error, Part, Result};
use crate::issue::{Issue, IssueKind, Span, Stage};
use crate::json::{Document, Locator, Path};
use crate::task::TaskSpec;
use crate::{limits, text};
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{PatternOptions, ValidationError, Validator};
use serde_json::Value;
use std::collections::HashSet;
use std::sync::Arc;
use violations::{Violation, ViolationKind};

#[derive(Debug)]
pub struct Schema {
    /// Self-contained: files named by `$ref` are under `$defs`.
    pub value: Arc<Value>,
    /// As written, without any envelope.
    pub document: Document,
    validator: Validator,
}

impl Schema {
    pub fn new(task: &TaskSpec) -> Result<Self> {
        Self::compile(task).map_err(|error| error.within(Part::Schema))
    }

    fn compile(task: &TaskSpec) -> Result<Self> {
        let document = envelope::unwrap(parse(&task.schema)?);
        let mut value = references::bundle(&document.value, &task.schema_files)?;
        if let Some(path) = references::endless(&value) {
            let message = "this `$ref` leads back to itself without end; \
                           put it under `properties` or `items`";
            return Err(Error::new(message).at(Locator::new(&document).member(&path)));
        }
        let patterns = PatternOptions::fancy_regex().backtrack_limit(limits::PATTERN_STEPS);
        dialect::translate(&mut value);
        let mut options = jsonschema::options()
            .offline()
            .should_validate_formats(task.assert_formats)
            .with_pattern_options(patterns);
        if dialect::is_old(&value) {
            for (name, check) in dialect::newest_formats(&value) {
                options = options.with_format(name, move |text| check.is_valid(&text.into()));
            }
        }
        let validator = options
            .build(&value)
            .map_err(|error| explain(&error, &document))?;
        Ok(Self {
            value: Arc::new(value),
            document,
            validator,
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
        let mut violations = Vec::new();
        for error in self.validator.iter_errors(value) {
            violations::describe(&error, &self.value, &mut violations);
        }
        self.refuse_costly_pattern(&violations)?;
        if shape::echoes(&self.value, value) {
            return Ok(vec![shape::echo_issue(locate)]);
        }
        if let Some((key, content)) = shape::wrapper(&self.value, value) {
            let is_needless = if violations.is_empty() {
                shape::hides_the_keys(&self.value, content)
            } else {
                self.fits(content)
            };
            if is_needless {
                return Ok(vec![shape::wrapper_issue(key, locate)]);
            }
        }
        Ok(distinct_issues(violations, value, locate))
    }

    fn refuse_costly_pattern(&self, violations: &[Violation]) -> Result<()> {
        let Some(costly) = violations
            .iter()
            .find(|violation| matches!(violation.kind, ViolationKind::CostlyPattern))
        else {
            return Ok(());
        };
        let message = format!(
            "this pattern backtracks past the limit of {} steps; remove its nested repeats",
            limits::PATTERN_STEPS
        );
        let span = self.locate(&costly.schema_path);
        Err(Error::new(message).within(Part::Schema).at(span))
    }
}

/// One issue for each message at each place, however many keywords say the same.
fn distinct_issues(
    violations: Vec<Violation>,
    value: &Value,
    locate: &mut Locate<'_>,
) -> Vec<Issue> {
    let mut seen = HashSet::new();
    let mut issues = Vec::new();
    for violation in violations {
        let path = Path::from_pointer(&violation.pointer, value);
        if !seen.insert((violation.pointer, violation.message.clone())) {
            continue;
        }
        let kind = match violation.kind {
            ViolationKind::MissingKey { .. } => IssueKind::Required,
            ViolationKind::CostlyPattern => IssueKind::Keyword("pattern".into()),
            ViolationKind::Keyword(keyword) => IssueKind::Keyword(keyword),
        };
        // A missing key takes the span of its object.
        let span = locate(&path, violation.is_about_key);
        issues.push(Issue {
            schema_path: Some(violation.schema_path),
            may_remove: violation.may_remove,
            ..path.issue(Stage::Schema, kind, span, violation.message)
        });
    }
    issues
}

/// Says what is wrong with a schema that does not compile, and where.
fn explain(error: &ValidationError<'_>, document: &Document) -> Error {
    if let Kind::Referencing(cause) = error.kind() {
        return references::explain(&cause.to_string(), document);
    }
    let placed = |pointer: &str, message: &str| {
        let path = Path::from_pointer(pointer, &document.value);
        let message = format!("in the schema, {path} {}", text::clip(message, 300));
        Error::new(message).at(Locator::new(document).value(&path))
    };
    // The schema is the value here, and what it broke is the meta-schema, which is not at hand.
    let mut violations = Vec::new();
    violations::describe(error, &Value::Null, &mut violations);
    match violations.first() {
        Some(first) => placed(&first.pointer, &first.message),
        None => placed("", &error.to_string()),
    }
}
