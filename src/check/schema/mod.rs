//! Compiles a JSON Schema and checks values against it.

mod messages;
pub mod references;
mod shape;

use super::Locate;
use crate::error::{Error, Part, Result};
use crate::issue::{Issue, IssueKind, Span, Stage};
use crate::json::{Document, Locator, Path, cleanup};
use crate::task::TaskSpec;
use crate::{limits, text};
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{PatternOptions, ValidationError, Validator};
use serde_json::Value;
use std::sync::Arc;

#[derive(Debug)]
pub struct Schema {
    /// Self-contained: files named by `$ref` are under `$defs`.
    pub value: Arc<Value>,
    /// As written.
    pub document: Document,
    validator: Validator,
}

/// Reads the text of a schema, or of a file that it refers to.
pub fn parse(text: &str) -> Result<Document> {
    if text.len() > limits::SCHEMA_BYTES {
        return Err(Error::new(format!(
            "the schema is larger than the limit of {} MB; split the task",
            limits::SCHEMA_BYTES >> 20
        )));
    }
    cleanup::strict(text).map_err(|fault| {
        let issue = fault.into_issue();
        let place = if issue.path.is_empty() {
            "it"
        } else {
            &issue.place
        };
        Error::new(
            format!("the schema is not valid JSON: {place} {}", issue.message)
                .replace(": it expected", ": expected"),
        )
        .at(issue.span)
    })
}

impl Schema {
    pub fn new(task: &TaskSpec) -> Result<Self> {
        Self::compile(task).map_err(|error| error.within(Part::Schema))
    }

    fn compile(task: &TaskSpec) -> Result<Self> {
        let document = parse(&task.schema)?;
        let value = references::bundle(&document.value, &task.schema_files)?;
        if let Some(path) = references::endless(&value) {
            let message = "this `$ref` leads back to itself without end; put it under `properties` or `items`";
            return Err(Error::new(message).at(Locator::new(&document).member(&path)));
        }
        let validator = jsonschema::options()
            .offline()
            .should_validate_formats(task.assert_formats)
            .with_pattern_options(
                PatternOptions::fancy_regex().backtrack_limit(limits::PATTERN_STEPS),
            )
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
        Locator::new(&self.document).member(&Path::from_pointer(pointer, &self.document.value))
    }

    pub fn check(&self, value: &Value, locate: &mut Locate<'_>) -> Result<Vec<Issue>> {
        let mut findings = Vec::new();
        for error in self.validator.iter_errors(value) {
            messages::describe(&error, &self.value, &mut findings);
        }
        if let Some(costly) = findings
            .iter()
            .find(|finding| finding.kind == messages::COSTLY_PATTERN)
        {
            let message = format!(
                "this pattern backtracks past the limit of {} steps; remove its nested repeats",
                limits::PATTERN_STEPS
            );
            return Err(Error::new(message)
                .within(Part::Schema)
                .at(self.locate(&costly.schema_path)));
        }
        if let Some((kind, message)) = shape::diagnose(self, value, findings.len()) {
            let root = Path::default();
            return Ok(vec![Issue {
                may_remove: true,
                ..root.issue(Stage::Schema, kind, locate(&root, false), message)
            }]);
        }
        let mut seen = std::collections::HashSet::new();
        let issues = findings.into_iter().filter_map(|finding| {
            let path = Path::from_pointer(&finding.pointer, value);
            // A missing key takes the span of its object.
            let span = locate(&path, finding.is_about_key);
            let issue = path.issue(
                Stage::Schema,
                IssueKind::Keyword(finding.kind),
                span,
                finding.message,
            );
            let is_new = seen.insert((finding.pointer, issue.message.clone()));
            is_new.then_some(Issue {
                schema_path: Some(finding.schema_path),
                may_remove: finding.may_remove,
                ..issue
            })
        });
        Ok(issues.collect())
    }
}

/// Says what is wrong with a schema that does not compile, and where.
fn explain(error: &ValidationError<'_>, document: &Document) -> Error {
    let mut locator = Locator::new(document);
    if let Kind::Referencing(cause) = error.kind() {
        let (message, path) = references::explain(&cause.to_string(), &document.value);
        return Error::new(message).at(path.map(|path| locator.member(&path)));
    }
    let mut findings = Vec::new();
    messages::describe(error, &Value::Null, &mut findings);
    let (pointer, message) = findings.into_iter().next().map_or_else(
        || (String::new(), error.to_string()),
        |finding| (finding.pointer, finding.message),
    );
    let path = Path::from_pointer(&pointer, &document.value);
    Error::new(format!(
        "in the schema, {path} {}",
        text::clip(&message, 300)
    ))
    .at(locator.value(&path))
}
