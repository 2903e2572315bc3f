//! The checks, in order: syntax, schema, rules. Only a value that passed all of them is valid.

mod context;
pub mod damage;
pub mod evidence;
pub mod expect;
mod findings;
pub mod lint;
pub mod rules;
pub mod schema;
#[cfg(test)]
mod tests;

pub use context::{Facts, Locate};

use crate::error::Result;
use crate::issue::Issue;
use crate::json::cleanup::{self, Asked, Cleaned, Edit, Fault, Sought};
use crate::json::{Document, Locator, Path};
use crate::task::TaskSpec;
use crate::wording::Language;
use expect::Latitude;
use rules::RuleSet;
use schema::Schema;
use serde_json::Value;

/// In bytes. A longer reply that passes is not searched for the sketch's words.
const LONGEST_SKETCH: usize = 64 << 10;

/// The result of checking one reply.
#[derive(Debug, Default)]
pub struct Report {
    pub cleanups: Vec<Edit>,
    pub issues: Vec<Issue>,
    /// What speaks against a value that passed.
    pub warnings: Vec<Issue>,
    /// Present if the reply parsed, valid or not.
    pub document: Option<Document>,
}

impl Report {
    fn unparsed(issues: Vec<Issue>) -> Self {
        Self {
            issues,
            ..Self::default()
        }
    }
}

/// A task's schema and rules, compiled once for all its replies.
#[derive(Debug)]
pub struct Checker {
    pub schema: Schema,
    pub rules: RuleSet,
    pub asked: Asked,
    latitude: Latitude,
    /// Of the issues' messages.
    language: Language,
}

impl Checker {
    pub fn new(task: &TaskSpec) -> Result<Self> {
        let schema = Schema::new(task)?;
        let rules = RuleSet::new(&task.rules, &schema.value)?;
        let asked = Asked::by(&schema.value);
        Ok(Self {
            latitude: Latitude::new(&task.score, &schema.value)?,
            schema,
            rules,
            asked,
            language: task.language,
        })
    }

    /// Cleans and checks a reply. An error is the user's: a rule or pattern that cannot be evaluated.
    pub fn check(&self, raw: &str, facts: Facts<'_>) -> Result<Report> {
        let _speaking = self.language.speak();

        match self.read(raw, None) {
            Ok(cleaned) => self.report(cleaned, facts),
            Err(fault) => {
                let issues = self
                    .schema
                    .name_echoes(raw, fault.into_issue(), facts.input);
                Ok(Report::unparsed(issues))
            }
        }
    }

    /// The answer in a reply, not yet checked. `tool` was to be called, if text came instead.
    pub fn read(&self, raw: &str, tool: Option<&str>) -> Result<Cleaned, Box<Fault>> {
        let _speaking = self.language.speak();

        let sought = Sought {
            fits: &|value| self.schema.fits(value),
            asked: &self.asked,
            tool,
        };
        cleanup::clean_for(raw, sought)
    }

    pub fn check_without_cleanup(&self, raw: &str, facts: Facts<'_>) -> Result<Report> {
        let _speaking = self.language.speak();

        match cleanup::strict(raw) {
            Ok(document) => self.report(Cleaned::new(document, Vec::new()), facts),
            Err(fault) => Ok(Report::unparsed(vec![fault.into_issue()])),
        }
    }

    pub fn report(&self, reply: Cleaned, facts: Facts<'_>) -> Result<Report> {
        let _speaking = self.language.speak();

        let document = reply.document;
        let mut locator = Locator::new(&document);
        let mut locate = |path: &Path, with_key| locator.locate(path, with_key);
        let issues = self.check_value(&document.value, facts, &mut locate)?;
        let mut warnings = warnings(reply.warning, &issues);
        let may_be_sketch = document.spans.value.end <= LONGEST_SKETCH;
        if issues.is_empty() && warnings.is_empty() && may_be_sketch {
            warnings = self
                .schema
                .copies(&document.value, facts.input, &mut locate);
        }
        Ok(Report {
            cleanups: reply.edits,
            warnings,
            issues,
            document: Some(document),
        })
    }

    /// Checks a value, placing each issue with `locate`.
    pub fn check_value(
        &self,
        value: &Value,
        facts: Facts<'_>,
        locate: &mut Locate<'_>,
    ) -> Result<Vec<Issue>> {
        let _speaking = self.language.speak();

        let mut issues = self.schema.check(value, locate)?;
        self.schema
            .name_copies(value, facts.input, &mut issues, locate);
        if issues.is_empty() {
            issues = self.rules.check(value, facts, locate)?;
        }
        // In reading order, with a missing key after the members of its object.
        issues.sort_by_key(|issue| issue.span.end);
        Ok(issues)
    }
}

/// Cleanup's warning about a value. Beside `issues` it would be noise, since the value is not output.
pub fn warnings(warning: Option<Box<Fault>>, issues: &[Issue]) -> Vec<Issue> {
    match warning {
        Some(fault) if issues.is_empty() => vec![fault.into_issue()],
        _ => Vec::new(),
    }
}
