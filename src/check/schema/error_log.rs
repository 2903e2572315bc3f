//! Puts the errors of a walk into words, and places them in the reply.

use super::violations::{self, Describer, Holders, Violation};
use crate::check::context::Locate;
use crate::check::findings::Findings;
use crate::issue::{Issue, Stage};
use crate::json::{Path, Step};
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;
use std::collections::HashSet;

pub struct ErrorLog<'s, 'l> {
    pub findings: Findings,
    /// The place in the schema of the first pattern that ran out of steps.
    pub costly_pattern: Option<String>,
    describer: Describer<'s>,
    locate: &'l mut Locate<'l>,
    /// The path of the value that the methods are given.
    path: Path,
    /// The pointers and messages at this path, since several keywords may say the same.
    said: HashSet<(String, String)>,
}

impl<'s, 'l> ErrorLog<'s, 'l> {
    pub fn new(root: &'s Value, locate: &'l mut Locate<'l>) -> Self {
        Self {
            findings: Findings::default(),
            costly_pattern: None,
            describer: Describer::new(root),
            locate,
            path: Path::default(),
            said: HashSet::new(),
        }
    }

    /// Runs `visit` one step further into the value.
    pub fn below(&mut self, step: Step, visit: impl FnOnce(&mut Self)) {
        let said = std::mem::take(&mut self.said);
        self.path.0.push(step);
        visit(self);
        self.path.0.pop();
        self.said = said;
    }

    pub fn error(
        &mut self,
        error: &ValidationError<'_>,
        schema_path: &str,
        holders: Holders<'_, 's>,
        value: &Value,
    ) {
        if matches!(error.kind(), Kind::BacktrackLimitExceeded { .. }) {
            self.costly_pattern.get_or_insert(schema_path.into());
            return;
        }
        let mut described = 0;
        if !self.findings.is_full() {
            for violation in self.describer.describe(error, holders) {
                self.violation(violation, schema_path, value);
                described += 1;
            }
        }
        if self.findings.is_full() {
            let rest = violations::count(error).saturating_sub(described);
            let may_remove = violations::is_mended_by_removal(error.kind());
            self.findings.leave_out(rest, may_remove);
        }
    }

    /// The keys that `error` lists, apart from those that are excused.
    pub fn unevaluated_keys(
        &mut self,
        error: &ValidationError<'_>,
        schema_path: &str,
        holder: &Value,
        value: &Value,
        is_excused: &dyn Fn(&str) -> bool,
    ) {
        let Kind::UnevaluatedProperties { unexpected } = error.kind() else {
            return;
        };
        for key in unexpected.iter().filter(|key| !is_excused(key)) {
            let message = self.describer.extra_key(key, holder, value);
            let violation = Violation::extra_key(error, key, message);
            self.violation(violation, schema_path, value);
        }
    }

    pub fn violation(&mut self, violation: Violation, schema_path: &str, value: &Value) {
        if self.findings.is_full() {
            self.findings.leave_out(1, violation.may_remove);
            return;
        }
        let below = Path::from_pointer(&violation.pointer, value);
        if !self
            .said
            .insert((violation.pointer, violation.message.clone()))
        {
            return;
        }
        let path = self.path.join(&below);
        // A missing key takes the span of its object.
        let span = (self.locate)(&path, violation.is_about_key);
        self.findings.push(Issue {
            schema_path: Some(schema_path.into()),
            may_remove: violation.may_remove,
            ..path.issue(Stage::Schema, violation.kind, span, violation.message)
        });
    }
}
