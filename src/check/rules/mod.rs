//! Business rules in CEL. The `cel` crate parses them, and `evaluate` runs them, because that
//! crate computes in binary floats, where `19.99 - 5.00` is not `14.99`, and has no cost limit.

mod evaluate;
mod explain;
mod functions;
mod parse;
#[cfg(test)]
mod tests;

use super::{Facts, Locate};
use crate::error::{Error, Part, Result};
use crate::issue::{Issue, Stage};
use crate::json::{Path, Step, brief, schema_tree as tree};
use crate::prompt::template::{self, Binding, Template};
use crate::task::{Rule, Vars};
use crate::text;
use evaluate::{Evaluator, Trouble};
use parse::Expression;
use serde_json::Value;
use std::cell::OnceCell;

/// What every rule can name, beside the vars.
const VARIABLES: [&str; 6] = ["value", "output", "input", "parent", "index", "earlier"];

#[derive(Debug)]
pub struct Rules(Vec<Compiled>);

#[derive(Debug)]
struct Compiled {
    /// Keys and indices, with `*` for any.
    pattern: Vec<String>,
    expression: Expression,
    message: Option<Template>,
    source: String,
    may_remove: bool,
}

fn in_rule(index: usize, problem: impl std::fmt::Display) -> Error {
    Error::new(format!("rule {}: {problem}", index + 1)).within(Part::Rule(index))
}

impl Rules {
    pub fn new(rules: &[Rule], schema: &Value) -> Result<Self> {
        let expressions = parse::all(rules)?;
        let compiled =
            rules
                .iter()
                .zip(expressions)
                .enumerate()
                .map(|(index, (rule, expression))| {
                    Ok(Compiled {
                        pattern: pattern(&rule.path, schema)
                            .map_err(|problem| in_rule(index, problem))?,
                        message: rule
                            .message
                            .as_deref()
                            .map(Template::new)
                            .transpose()
                            .map_err(|error| in_rule(index, error))?,
                        source: rule.check.split_whitespace().collect::<Vec<_>>().join(" "),
                        may_remove: rule
                            .may_remove
                            .unwrap_or(expression.reads.variables.contains("earlier")),
                        expression,
                    })
                });
        compiled.collect::<Result<_>>().map(Self)
    }

    /// An error for each name that a rule uses and `vars` lacks, so that no call is spent on it.
    pub fn undefined(&self, vars: &Vars) -> Vec<Error> {
        let known: Vec<&str> = VARIABLES
            .into_iter()
            .chain(vars.keys().map(String::as_str))
            .collect();
        let mut errors = Vec::new();
        for (index, rule) in self.0.iter().enumerate() {
            for name in rule
                .expression
                .reads
                .variables
                .iter()
                .filter(|name| !known.contains(&name.as_str()))
            {
                errors.push(in_rule(
                    index,
                    format!(
                        "`{name}` is not a variable set under [vars], by the case or by --var (a field of the reply is \
                         `output.{name}`); {}",
                        text::suggest(name, &known)
                    ),
                ));
            }
            errors.extend(
                rule.message
                    .iter()
                    .flat_map(|message| message.undefined(&known))
                    .map(|error| in_rule(index, error)),
            );
        }
        errors
    }

    /// An error for each `output.NAME` that the schema does not have.
    pub fn unknown_fields(&self, schema: &Value) -> Vec<Error> {
        let mut errors = Vec::new();
        for (index, rule) in self.0.iter().enumerate() {
            let fields = rule.expression.reads.fields.iter();
            let problems = fields.filter_map(|field| pattern(&format!("/{field}"), schema).err());
            errors.extend(problems.map(|problem| in_rule(index, problem)));
        }
        errors
    }

    pub fn check(
        &self,
        output: &Value,
        facts: Facts<'_>,
        locate: &mut Locate<'_>,
    ) -> Result<Vec<Issue>> {
        let mut issues = Vec::new();
        if self.0.is_empty() {
            return Ok(issues);
        }
        let (input, whole) = (Value::from(facts.input), OnceCell::new());
        for (number, rule) in self.0.iter().enumerate() {
            let mut evaluator = Evaluator::new(output, &input, facts.vars);
            for (path, value, parent) in matches(&rule.pattern, output) {
                let index = path.0.iter().rev().find_map(|step| {
                    if let Step::Index(index) = step {
                        Some(*index)
                    } else {
                        None
                    }
                });
                evaluator.move_to(value, parent, index);
                let message = match evaluator.test(&rule.expression.tree) {
                    Ok(true) => continue,
                    Ok(false) => rule
                        .failure(&evaluator, value, &whole)
                        .map_err(|error| in_rule(number, error))?,
                    Err(Trouble::HugeNumber(number)) => {
                        format!(
                            "holds {number}, which has too many digits to check; use at most 28"
                        )
                    }
                    Err(trouble) => {
                        return Err(in_rule(
                            number,
                            format!("`{}` cannot be evaluated at {path}: {trouble}", rule.source),
                        ));
                    }
                };
                let issue = path.issue(
                    Stage::Rule,
                    crate::issue::IssueKind::Rule,
                    locate(&path, false),
                    message,
                );
                issues.push(Issue {
                    rule: Some(number),
                    may_remove: rule.may_remove,
                    ..issue
                });
            }
        }
        Ok(issues)
    }
}

impl Compiled {
    /// The rule's message, the values involved, and what came.
    fn failure(
        &self,
        evaluator: &Evaluator<'_>,
        value: &Value,
        whole: &OnceCell<Binding>,
    ) -> Result<String> {
        let lookup = |name: &str| {
            let convert = || {
                evaluator
                    .variable(name)
                    .ok()
                    .map(|value| template::value(&value))
            };
            if name == "output" {
                Some(whole.get_or_init(|| convert().unwrap_or_default()).clone())
            } else {
                convert()
            }
        };
        let mut message = match &self.message {
            Some(template) => template.render(&lookup, &Vec::new)?,
            None => format!("must satisfy `{}`", self.source),
        };
        let is_shown = |name: &str| {
            self.message
                .as_ref()
                .is_some_and(|template| template.uses(name))
        };
        let involved = explain::involved(&self.expression.tree, evaluator, &is_shown);
        if !involved.is_empty() {
            message += &format!(" ({})", involved.join(", "));
        }
        if !self.pattern.is_empty() || !(value.is_object() || value.is_array()) {
            message += &format!("; got {}", brief(value));
        }
        Ok(message)
    }
}

/// Reads `/tasks/*/title` or `tasks[*].title`. A path that the schema forbids would never fire.
fn pattern(path: &str, schema: &Value) -> Result<Vec<String>, String> {
    let tokens: Vec<String> = match path {
        "/" => Vec::new(),
        _ if path.starts_with('/') => Path::tokens(path).collect(),
        _ => path
            .trim_start_matches('$')
            .split(['.', '[', ']', '/'])
            .filter(|token| !token.is_empty())
            .map(String::from)
            .collect(),
    };
    let mut here = vec![schema];
    for token in &tokens {
        let nodes = tree::alternatives(schema, here.clone());
        let index = if token == "*" {
            Some(0)
        } else {
            token.parse().ok()
        };
        let items = index.map(|index| tree::descend(schema, here.clone(), &Step::Index(index)));
        here = [
            tree::descend(schema, here, &Step::Key(token.clone())),
            items.unwrap_or_default(),
        ]
        .concat();
        let keys: Vec<&str> = nodes
            .iter()
            .filter_map(|node| node["properties"].as_object())
            .flatten()
            .map(|(key, _)| key.as_str())
            .collect();
        if !here.is_empty()
            || index.is_some()
            || nodes
                .iter()
                .any(|node| node.get("patternProperties").is_some())
        {
            continue;
        }
        if !keys.is_empty() {
            return Err(format!(
                "the schema has no property `{token}` in the path {path}; {}",
                text::suggest(token, &keys)
            ));
        }
        if nodes.iter().any(|node| node["type"] == "array") {
            return Err(format!(
                "the path {path} meets an array before `{token}`; write `*/{token}` for every item"
            ));
        }
    }
    Ok(tokens)
}

/// Each value that `pattern` matches, with its path and its container.
fn matches<'v>(pattern: &[String], root: &'v Value) -> Vec<(Path, &'v Value, &'v Value)> {
    let mut found = vec![(Path::default(), root, &Value::Null)];
    for token in pattern {
        let expand = |(path, value, _): (Path, &'v Value, &'v Value)| {
            let steps: Vec<Step> = match value {
                Value::Array(items) if token == "*" => (0..items.len()).map(Step::Index).collect(),
                Value::Array(_) => token.parse().map(Step::Index).into_iter().collect(),
                Value::Object(members) if token == "*" => {
                    members.keys().cloned().map(Step::Key).collect()
                }
                _ => vec![Step::Key(token.clone())],
            };
            steps.into_iter().filter_map(move |step| {
                step.get(value).map(|child| (path.then(step), child, value))
            })
        };
        found = found.into_iter().flat_map(expand).collect();
    }
    found
}
