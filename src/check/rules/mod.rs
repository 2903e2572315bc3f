//! Business rules in CEL. The `cel` crate parses them, and `evaluate` runs them, because that
//! crate computes in binary floats, where `19.99 - 5.00` is not `14.99`, and has no cost limit.

mod conversions;
mod cost;
mod errors;
mod evaluate;
mod explain;
mod functions;
mod nodes;
mod operators;
mod parse;
mod patterns;
pub(super) mod selector;
#[cfg(test)]
mod tests;
mod values;

use super::context::{Facts, Locate};
use super::findings::Findings;
use crate::error::{Error, Result};
use crate::issue::{Issue, IssueKind, Stage};
use crate::json::brief;
use crate::prompt::template::{self, Binding, Template};
use crate::task::{Rule, Vars};
use crate::text;
use crate::wording::{for_model, phrase};
use errors::{Unevaluable, in_rule};
use evaluate::Evaluator;
use parse::Expression;
use selector::Selected;
use serde_json::Value;
use std::cell::OnceCell;
use std::collections::BTreeSet;

/// What every rule can name, beside the vars.
const VARIABLES: [&str; 6] = ["value", "output", "input", "parent", "index", "earlier"];

#[derive(Debug)]
pub struct RuleSet(Vec<CompiledRule>);

impl RuleSet {
    pub fn new(rules: &[Rule], schema: &Value) -> Result<Self> {
        let expressions = parse::all(rules)?;
        let mut compiled = Vec::new();
        for (index, (rule, expression)) in rules.iter().zip(expressions).enumerate() {
            compiled.push(CompiledRule::new(index, rule, expression, schema)?);
        }
        Ok(Self(compiled))
    }

    /// An error for each name that a rule uses and `vars` lacks, so that no call is spent on it.
    pub fn undefined(&self, vars: &Vars) -> Vec<Error> {
        let mut known = VARIABLES.to_vec();
        known.extend(vars.keys().map(String::as_str));
        self.0
            .iter()
            .flat_map(|rule| rule.undefined(&known))
            .collect()
    }

    /// The names that the rules and their messages would take from the vars.
    pub fn vars_read(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for rule in &self.0 {
            names.extend(rule.expression.reads.variables.iter().cloned());
            if let Some(message) = &rule.message {
                names.extend(message.variables().cloned());
            }
        }
        // Only `parent` and `index` give way to a var.
        names.retain(|name| !matches!(name.as_str(), "value" | "output" | "input" | "earlier"));
        names
    }

    /// An error for each `output.NAME` that the schema does not have.
    pub fn unknown_fields(&self, schema: &Value) -> Vec<Error> {
        let mut errors = Vec::new();
        for rule in &self.0 {
            for field in &rule.expression.reads.fields {
                if let Err(problem) = selector::parse(&format!("/{field}"), schema) {
                    errors.push(in_rule(rule.index, problem));
                }
            }
        }
        errors
    }

    /// The issues in `output`. An error is a rule's own fault.
    pub fn check(
        &self,
        output: &Value,
        facts: Facts<'_>,
        locate: &mut Locate<'_>,
    ) -> Result<Vec<Issue>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let mut findings = Findings::default();
        let input = Value::from(facts.input);
        // Converted for messages at most once, however many values fail.
        let output_binding = OnceCell::new();
        for rule in &self.0 {
            let mut evaluator = Evaluator::new(output, &input, facts.vars);
            for selected in selector::select(&rule.selector, output) {
                evaluator.move_to(&selected);
                let Some(message) = rule.objection(&selected, &evaluator, &output_binding)? else {
                    continue;
                };
                let path = &selected.path;
                findings.push(Issue {
                    rule: Some(rule.index),
                    may_remove: rule.may_remove,
                    ..path.issue(Stage::Rule, IssueKind::Rule, locate(path, false), message)
                });
            }
        }
        Ok(findings.into_issues(Stage::Rule, locate))
    }
}

#[derive(Debug)]
struct CompiledRule {
    /// Its position among the task's rules.
    index: usize,
    /// The keys and indices of its path, with `*` for any.
    selector: Vec<String>,
    expression: Expression,
    message: Option<Template>,
    /// The text of the expression, on one line.
    source: String,
    may_remove: bool,
}

impl CompiledRule {
    fn new(index: usize, rule: &Rule, expression: Expression, schema: &Value) -> Result<Self> {
        let selector =
            selector::parse(&rule.path, schema).map_err(|problem| in_rule(index, problem))?;
        let message = match &rule.message {
            Some(source) => Some(Template::new(source).map_err(|error| in_rule(index, error))?),
            None => None,
        };
        let words: Vec<&str> = rule.check.split_whitespace().collect();
        // Such a rule is most likely about duplicates, which are mended by deleting one.
        let reads_earlier = expression.reads.variables.contains("earlier");
        Ok(Self {
            index,
            selector,
            expression,
            message,
            source: words.join(" "),
            may_remove: rule.may_remove.unwrap_or(reads_earlier),
        })
    }

    fn undefined(&self, known: &[&str]) -> Vec<Error> {
        let mut errors = Vec::new();
        for name in &self.expression.reads.variables {
            if known.contains(&name.as_str()) {
                continue;
            }
            let problem = phrase!(
                "`{name}` is not a variable set under [vars], by the case or by --var (a field of \
                 the reply is `output.{name}`); {advice}",
                name,
                advice = text::suggest(name, known)
            );
            errors.push(in_rule(self.index, problem));
        }
        if let Some(message) = &self.message {
            for error in message.undefined(known) {
                errors.push(in_rule(self.index, error));
            }
        }
        errors
    }

    /// What to tell the model about `selected`, unless it passes.
    fn objection(
        &self,
        selected: &Selected<'_>,
        evaluator: &Evaluator<'_>,
        output_binding: &OnceCell<Binding>,
    ) -> Result<Option<String>> {
        match evaluator.test(&self.expression.tree) {
            Ok(true) => Ok(None),
            Ok(false) => {
                let demand = self.demand(evaluator, output_binding)?;
                Ok(Some(self.with_values(demand, selected.value, evaluator)))
            }
            Err(Unevaluable::HugeNumber(number)) => Ok(Some(for_model!(
                "holds {number}, which has too many digits to check; use at most 28",
                number
            ))),
            Err(cause) => {
                let problem = phrase!(
                    "`{source}` cannot be evaluated at {path}: {cause}",
                    source = self.source,
                    path = selected.path,
                    cause
                );
                Err(in_rule(self.index, problem))
            }
        }
    }

    /// The rule's own message filled in, or else its expression.
    fn demand(
        &self,
        evaluator: &Evaluator<'_>,
        output_binding: &OnceCell<Binding>,
    ) -> Result<String> {
        let Some(message) = &self.message else {
            return Ok(for_model!("must satisfy `{source}`", source = self.source));
        };
        let bind = |name: &str| {
            let value = evaluator.variable(name).ok()?;
            Some(template::variable(&value))
        };
        let lookup = |name: &str| {
            if name != "output" {
                return bind(name);
            }
            let output = output_binding.get_or_init(|| bind(name).unwrap_or_default());
            Some(output.clone())
        };
        message
            .render(&lookup, &Vec::new)
            .map_err(|error| in_rule(self.index, error))
    }

    /// `message`, followed by the values involved and what came.
    fn with_values(&self, mut message: String, value: &Value, evaluator: &Evaluator<'_>) -> String {
        let is_shown = |name: &str| self.message.as_ref().is_some_and(|own| own.uses(name));
        let involved = explain::involved(&self.expression.tree, evaluator, &is_shown);
        if !involved.is_empty() {
            message += &format!(" ({})", involved.join(", "));
        }
        let is_whole_reply = self.selector.is_empty() && (value.is_object() || value.is_array());
        if !is_whole_reply {
            message += &for_model!("; got {value}", value = brief(value));
        }
        message
    }
}
