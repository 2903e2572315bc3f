//! Turns the validator's errors into ones at the place that needs mending. The validator points
//! at the parent for a missing or extra key, and at the whole union for an error in one branch.

use super::allowed::{self, Allowed, MOST_LISTED};
use super::messages;
use crate::json::{Path, brief, canonical};
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;
use std::collections::HashMap;

/// One way in which a value breaks its schema.
pub struct Violation {
    pub pointer: String,
    pub schema_path: String,
    pub kind: ViolationKind,
    pub message: String,
    pub is_about_key: bool,
    pub may_remove: bool,
}

pub enum ViolationKind {
    /// `hint` is what the message says to give.
    MissingKey {
        hint: Option<String>,
    },
    /// A `pattern` ran out of steps, which is the schema's fault.
    CostlyPattern,
    Keyword(String),
}

impl Violation {
    fn new(error: &ValidationError<'_>, message: String) -> Self {
        Self {
            pointer: error.instance_path().as_str().into(),
            schema_path: error.schema_path().as_str().into(),
            kind: ViolationKind::Keyword(error.kind().keyword().into()),
            message,
            is_about_key: false,
            may_remove: false,
        }
    }

    fn missing_key(error: &ValidationError<'_>, key: &str, root: &Value) -> Self {
        let schema = &enclosing_schema(error, root)["properties"][key];
        let hint = allowed::hint(root, schema).map(|allowed| allowed.to_string());
        let message = match &hint {
            Some(hint) => format!("is missing; give {hint}"),
            None => "is missing".into(),
        };
        Self {
            pointer: pointer_to_member(error, key),
            kind: ViolationKind::MissingKey { hint },
            ..Self::new(error, message)
        }
    }

    fn extra_key(error: &ValidationError<'_>, key: &str, message: String) -> Self {
        Self {
            pointer: pointer_to_member(error, key),
            is_about_key: true,
            may_remove: true,
            ..Self::new(error, message)
        }
    }

    /// What to give, if this says that the key at `pointer` is missing.
    fn hint_for(&self, pointer: &str) -> Option<&str> {
        match &self.kind {
            ViolationKind::MissingKey { hint } if self.pointer == pointer => hint.as_deref(),
            _ => None,
        }
    }
}

/// Adds the violations that one validator error amounts to.
pub fn describe(error: &ValidationError<'_>, root: &Value, found: &mut Vec<Violation>) {
    match error.kind() {
        Kind::Required { property } => {
            let key = property.as_str().unwrap_or_default();
            found.push(Violation::missing_key(error, key, root));
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let node = enclosing_schema(error, root);
            for key in unexpected {
                let message = messages::extra_key(key, node, error.instance());
                found.push(Violation::extra_key(error, key, message));
            }
        }
        Kind::FalseSchema if forbids_every_key(error, root) => found.push(Violation {
            may_remove: true,
            ..Violation::new(error, "must have no keys; remove them".into())
        }),
        Kind::PropertyNames { error: inner } => {
            let key = inner.instance().as_str().unwrap_or_default();
            let requirement = messages::requirement(inner);
            let message = format!("is not an allowed key: a key {requirement}");
            found.push(Violation::extra_key(error, key, message));
        }
        Kind::UniqueItems => repeated_items(error, found),
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            found.extend(failed_union(error, context, root));
        }
        Kind::BacktrackLimitExceeded { .. } => found.push(Violation {
            kind: ViolationKind::CostlyPattern,
            ..Violation::new(error, String::new())
        }),
        kind => {
            let message = messages::requirement_in(enclosing_schema(error, root), error);
            found.push(Violation {
                may_remove: is_mended_by_removal(kind),
                ..Violation::new(error, message)
            });
        }
    }
}

/// The subschema that holds the broken keyword, or null.
fn enclosing_schema<'r>(error: &ValidationError<'_>, root: &'r Value) -> &'r Value {
    let parent = error.schema_path().as_str().rsplit_once('/');
    parent
        .and_then(|(parent, _keyword)| root.pointer(parent))
        .unwrap_or(&Value::Null)
}

fn pointer_to_member(error: &ValidationError<'_>, key: &str) -> String {
    let member = Path::default().key(key).pointer();
    format!("{}{member}", error.instance_path().as_str())
}

/// With no `properties` beside it, the validator reports a closed object as one false schema.
fn forbids_every_key(error: &ValidationError<'_>, root: &Value) -> bool {
    let keyword = error.schema_path().as_str();
    keyword.ends_with("/additionalProperties") && root.pointer(keyword) == Some(&Value::Bool(false))
}

fn is_mended_by_removal(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::MaxItems { .. }
            | Kind::MaxProperties { .. }
            | Kind::AdditionalItems { .. }
            | Kind::UnevaluatedItems { .. }
            | Kind::MaxContains { .. }
            | Kind::FalseSchema
    )
}

fn repeated_items(error: &ValidationError<'_>, found: &mut Vec<Violation>) {
    let Some(items) = error.instance().as_array() else {
        return;
    };
    let mut first_seen: HashMap<String, usize> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        let first = *first_seen.entry(canonical(item)).or_insert(index);
        if first != index {
            let message = format!("must not repeat item {first}; got {}", brief(item));
            found.push(Violation {
                pointer: format!("{}/{index}", error.instance_path().as_str()),
                may_remove: true,
                ..Violation::new(error, message)
            });
        }
    }
}

/// The violations of the branch that was most likely meant. `branches` has the errors of each.
fn failed_union(
    union: &ValidationError<'_>,
    branches: &[Vec<ValidationError<'_>>],
    root: &Value,
) -> Vec<Violation> {
    let mut blockers = Vec::new();
    let mut candidates = Vec::new();
    for errors in branches {
        if let Some(blocker) = errors.iter().find(|error| rules_out_branch(error, union)) {
            blockers.push(blocker);
            continue;
        }
        let mut violations = Vec::new();
        for error in errors {
            describe(error, root, &mut violations);
        }
        candidates.push(violations);
    }
    let violations = if candidates.is_empty() {
        Vec::from_iter(wrong_choice(union, &blockers))
    } else {
        closest(candidates)
    };
    // An error must never vanish in the wording.
    if violations.is_empty() {
        return vec![Violation::new(union, messages::requirement(union))];
    }
    violations
}

/// A wrong type at the union, or a wrong constant one level down, shows that a branch was not meant.
fn rules_out_branch(error: &ValidationError<'_>, union: &ValidationError<'_>) -> bool {
    let place = error.instance_path().as_str();
    let below = place
        .strip_prefix(union.instance_path().as_str())
        .unwrap_or_default();
    if below.is_empty() {
        return !allowed::choices(error).is_empty();
    }
    below.matches('/').count() == 1
        && !matches!(error.kind(), Kind::Type { .. })
        && allowed::choices(error).len() == 1
}

/// Every branch fails on one type or tag, so the choice itself is the error.
fn wrong_choice(
    union: &ValidationError<'_>,
    blockers: &[&ValidationError<'_>],
) -> Option<Violation> {
    let deepest = blockers
        .iter()
        .max_by_key(|blocker| blocker.instance_path().as_str().len())?;
    let choices: Vec<Allowed> = blockers
        .iter()
        .filter(|blocker| blocker.instance_path() == deepest.instance_path())
        .flat_map(|blocker| allowed::choices(blocker))
        .collect();
    let allowed = Allowed::any_of(&choices);
    let message = format!("must be {allowed}; got {}", brief(deepest.instance()));
    Some(Violation {
        pointer: deepest.instance_path().as_str().into(),
        ..Violation::new(union, message)
    })
}

/// The branch with the fewest violations.
fn closest(mut branches: Vec<Vec<Violation>>) -> Vec<Violation> {
    branches.sort_by_key(Vec::len);
    let Some((closest, others)) = branches.split_first_mut() else {
        return Vec::new();
    };
    for violation in closest.iter_mut() {
        add_hints(violation, others);
    }
    std::mem::take(closest)
}

/// A missing tag must not steer the model to whichever branch came first, so it offers them all.
fn add_hints(missing: &mut Violation, other_branches: &[Vec<Violation>]) {
    let ViolationKind::MissingKey { hint: own_hint } = &mut missing.kind else {
        return;
    };
    let hints = other_branches
        .iter()
        .flatten()
        .filter_map(|other| other.hint_for(&missing.pointer));
    for hint in hints.take(MOST_LISTED) {
        let is_said_already = missing.message.contains(hint);
        if is_said_already {
            continue;
        }
        let addition = format!(" or {hint}");
        missing.message += &addition;
        // An enclosing union may offer this hint in its turn.
        if let Some(own_hint) = own_hint {
            *own_hint += &addition;
        }
    }
}
