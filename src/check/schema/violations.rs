//! Turns the validator's errors into ones at the place that needs mending. The validator points
//! at the parent for a missing or extra key.

use super::allowed::{self, AllowedList, MOST_LISTED};
use super::messages;
use crate::issue::IssueKind;
use crate::json::{Path, brief, canonical};
use crate::limits;
use crate::wording::for_model;
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;
use std::collections::HashMap;

/// One way in which a value breaks its schema.
pub struct Violation {
    /// From the value that the validator was given.
    pub pointer: String,
    pub kind: IssueKind,
    pub message: String,
    pub is_about_key: bool,
    pub may_remove: bool,
}

impl Violation {
    pub fn of_keyword(keyword: &str, pointer: String, message: String) -> Self {
        Self {
            pointer,
            kind: IssueKind::Keyword(keyword.into()),
            message,
            is_about_key: false,
            may_remove: false,
        }
    }

    fn new(error: &ValidationError<'_>, message: String) -> Self {
        let pointer = error.instance_path().as_str().into();
        Self {
            may_remove: is_mended_by_removal(error.kind()),
            ..Self::of_keyword(error.kind().keyword(), pointer, message)
        }
    }

    pub fn several_fit(value: &Value) -> Self {
        let message = for_model!(
            "must {demand}; got {value}",
            demand = messages::match_just_one(),
            value = brief(value)
        );
        Self::of_keyword("oneOf", String::new(), message)
    }

    pub fn extra_key(error: &ValidationError<'_>, key: &str, message: String) -> Self {
        Self {
            pointer: pointer_to_member(error, key),
            is_about_key: true,
            ..Self::new(error, message)
        }
    }
}

/// The subschemas from which an error's message takes its advice.
#[derive(Clone, Copy)]
pub struct Holders<'r, 's> {
    /// The one that holds the broken keyword.
    pub own: &'s Value,
    /// Those of the other branches that could be meant.
    pub rivals: &'r [&'s Value],
}

impl Holders<'_, '_> {
    pub const UNKNOWN: Self = Self {
        own: &Value::Null,
        rivals: &[],
    };
}

/// Words the errors of one value.
pub struct Describer<'s> {
    root: &'s Value,
    /// What a missing key takes, by the address of its schema.
    hints: HashMap<*const Value, AllowedList>,
    extra_keys_seen: usize,
    names_compared: usize,
}

impl<'s> Describer<'s> {
    pub fn new(root: &'s Value) -> Self {
        Self {
            root,
            hints: HashMap::new(),
            extra_keys_seen: 0,
            names_compared: 0,
        }
    }

    /// The violations that one validator error amounts to, up to the limit of errors.
    pub fn describe(
        &mut self,
        error: &ValidationError<'_>,
        holders: Holders<'_, 's>,
    ) -> Vec<Violation> {
        match error.kind() {
            Kind::Required { property } => {
                let key = property.as_str().unwrap_or_default();
                vec![Violation {
                    pointer: pointer_to_member(error, key),
                    kind: IssueKind::Required,
                    ..Violation::new(error, self.missing_key(key, holders))
                }]
            }
            Kind::AdditionalProperties { unexpected }
            | Kind::UnevaluatedProperties { unexpected } => {
                let mut found = Vec::new();
                for key in unexpected.iter().take(limits::ERRORS) {
                    let message = self.extra_key(key, holders.own, error.instance());
                    found.push(Violation::extra_key(error, key, message));
                }
                found
            }
            Kind::FalseSchema if forbids_every_key(error, holders.own) => {
                vec![Violation::new(
                    error,
                    for_model!("must have no keys; remove them"),
                )]
            }
            Kind::PropertyNames { error: inner } => {
                let key = inner.instance().as_str().unwrap_or_default();
                let requirement = messages::requirement(inner);
                let message = for_model!("is not an allowed key: a key {requirement}", requirement);
                vec![Violation::extra_key(error, key, message)]
            }
            Kind::UniqueItems => repeated_items(error),
            Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
                self.failed_union(error, context)
            }
            _ => vec![Violation::new(
                error,
                messages::requirement_in(holders.own, error),
            )],
        }
    }

    /// A missing tag must not steer the model to whichever branch came first, so it offers them all.
    fn missing_key(&mut self, key: &str, holders: Holders<'_, 's>) -> String {
        let mut offered = self.hint(holders.own, key);
        let mut phrases = Vec::new();
        if !offered.is_empty() {
            phrases.push(offered.phrase().to_string());
        }
        for rival in holders.rivals {
            let further = self.hint(rival, key).without(&offered);
            if !further.is_empty() && offered.len() <= MOST_LISTED && requires(rival, key) {
                phrases.push(further.phrase().to_string());
                offered.append(further);
            }
        }
        if phrases.is_empty() {
            return for_model!("is missing");
        }
        for_model!(
            "is missing; give {choices}",
            choices = phrases.join(&for_model!(" or "))
        )
    }

    fn hint(&mut self, holder: &'s Value, key: &str) -> AllowedList {
        let schema = &holder["properties"][key];
        let hint = self.hints.entry(schema);
        hint.or_insert_with(|| allowed::hint(self.root, schema))
            .clone()
    }

    /// Comparing each extra key with each allowed one is quadratic, so it stops at a limit. The
    /// keys that feedback has room for are always compared.
    pub fn extra_key(&mut self, key: &str, holder: &Value, object: &Value) -> String {
        self.extra_keys_seen += 1;
        self.names_compared += holder["properties"]
            .as_object()
            .map_or(0, |names| names.len());
        if self.extra_keys_seen > limits::FEEDBACK_ERRORS
            && self.names_compared > limits::NAME_COMPARISONS
        {
            return for_model!("is not an allowed key; rename or remove it");
        }
        messages::extra_key(key, holder, object)
    }

    /// A union that the validator went into by itself, as it does in a meta-schema. `branches` has
    /// the errors of each. The one that was meant is the first that takes a value of this type.
    fn failed_union(
        &mut self,
        union: &ValidationError<'_>,
        branches: &[Vec<ValidationError<'_>>],
    ) -> Vec<Violation> {
        let mut wanted = AllowedList::default();
        for errors in branches {
            let choices = errors
                .iter()
                .filter(|error| error.instance_path() == union.instance_path())
                .map(allowed::choices)
                .find(|choices| !choices.is_empty());
            let Some(choices) = choices else {
                let describe = |error| self.describe(error, Holders::UNKNOWN);
                return errors.iter().flat_map(describe).collect();
            };
            wanted.append(choices);
        }
        let message = for_model!(
            "must be {allowed}; got {value}",
            allowed = wanted.phrase(),
            value = brief(union.instance())
        );
        vec![Violation::new(union, message)]
    }
}

/// How many violations an error amounts to, without the cost of wording them.
pub fn count(error: &ValidationError<'_>) -> usize {
    match error.kind() {
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            unexpected.len()
        }
        Kind::UniqueItems => repeats(error.instance()).count().max(1),
        _ => 1,
    }
}

fn pointer_to_member(error: &ValidationError<'_>, key: &str) -> String {
    let member = Path::default().key(key).pointer();
    format!("{}{member}", error.instance_path().as_str())
}

fn requires(holder: &Value, key: &str) -> bool {
    let mut required = holder["required"].as_array().into_iter().flatten();
    required.any(|name| name == key)
}

/// With no `properties` beside it, the validator reports a closed object as one false schema.
fn forbids_every_key(error: &ValidationError<'_>, holder: &Value) -> bool {
    error.schema_path().as_str() == "/additionalProperties"
        && holder["additionalProperties"] == false
}

pub fn is_mended_by_removal(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::MaxItems { .. }
            | Kind::MaxProperties { .. }
            | Kind::AdditionalItems { .. }
            | Kind::AdditionalProperties { .. }
            | Kind::UnevaluatedItems { .. }
            | Kind::UnevaluatedProperties { .. }
            | Kind::PropertyNames { .. }
            | Kind::MaxContains { .. }
            | Kind::UniqueItems
            | Kind::FalseSchema
    )
}

/// The index of each item that repeats an earlier one, and the index of that one.
fn repeats(list: &Value) -> impl Iterator<Item = (usize, usize)> {
    let mut first_seen: HashMap<String, usize> = HashMap::new();
    let items = list.as_array().into_iter().flatten().enumerate();
    items
        .map(move |(index, item)| (index, *first_seen.entry(canonical(item)).or_insert(index)))
        .filter(|(index, first)| index != first)
}

fn repeated_items(error: &ValidationError<'_>) -> Vec<Violation> {
    let list = error.instance().as_ref();
    let mut found = Vec::new();
    for (index, first) in repeats(list).take(limits::ERRORS) {
        let message = for_model!(
            "must not repeat item {first}; got {value}",
            first,
            value = brief(&list[index])
        );
        found.push(Violation {
            pointer: format!("{}/{index}", error.instance_path().as_str()),
            ..Violation::new(error, message)
        });
    }
    // An error must never vanish in the wording.
    if found.is_empty() {
        found.push(Violation::new(error, messages::requirement(error)));
    }
    found
}
