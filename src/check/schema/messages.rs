//! Words for each kind of schema error: the place, what is allowed, and what came.

use crate::json::{Path, brief, canonical, schema_tree as tree};
use crate::text::{self, count};
use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;
use std::collections::HashMap;

pub const COSTLY_PATTERN: &str = "costly_pattern";
const LISTED_VALUES: usize = 100;

pub struct Finding {
    pub pointer: String,
    pub schema_path: String,
    pub kind: String,
    pub message: String,
    pub is_about_key: bool,
    pub may_remove: bool,
}

/// Adds the findings that one validator error amounts to.
pub fn describe(error: &ValidationError<'_>, root: &Value, findings: &mut Vec<Finding>) {
    let (value, pointer, schema_path) = (
        error.instance().as_ref(),
        error.instance_path().as_str(),
        error.schema_path().as_str(),
    );
    let node = schema_path
        .rsplit_once('/')
        .and_then(|(parent, _)| root.pointer(parent))
        .unwrap_or(&Value::Null);
    let finding = |message: String| Finding {
        pointer: pointer.into(),
        schema_path: schema_path.into(),
        kind: error.kind().keyword().into(),
        message,
        is_about_key: false,
        may_remove: false,
    };
    let child = |key: &str| format!("{pointer}{}", Path::default().key(key).pointer());
    let extra_key = |key: &str, message: String| Finding {
        pointer: child(key),
        is_about_key: true,
        may_remove: true,
        ..finding(message)
    };
    match error.kind() {
        Kind::Required { property } => {
            let key = property.as_str().unwrap_or_default();
            let hint = node["properties"]
                .get(key)
                .and_then(|schema| expectation(root, schema, 0));
            let message = hint.map_or_else(
                || "is missing".into(),
                |hint| format!("is missing; give {hint}"),
            );
            findings.push(Finding {
                pointer: child(key),
                ..finding(message)
            });
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            findings.extend(
                unexpected
                    .iter()
                    .map(|key| extra_key(key, not_allowed(key, node, value))),
            );
        }
        // With no `properties` beside it, the validator reports a closed object as one false schema.
        Kind::FalseSchema
            if schema_path.ends_with("/additionalProperties")
                && root.pointer(schema_path) == Some(&Value::Bool(false)) =>
        {
            findings.push(Finding {
                may_remove: true,
                ..finding("must have no keys; remove them".into())
            });
        }
        Kind::PropertyNames { error: inner } => {
            let key = inner.instance().as_str().unwrap_or_default();
            findings.push(extra_key(
                key,
                format!("is not an allowed key: a key {}", requirement(inner)),
            ));
        }
        Kind::UniqueItems => {
            let mut first_seen: HashMap<String, usize> = HashMap::new();
            for (index, item) in value.as_array().into_iter().flatten().enumerate() {
                let first = *first_seen.entry(canonical(item)).or_insert(index);
                if first != index {
                    let message = format!("must not repeat item {first}; got {}", brief(item));
                    findings.push(Finding {
                        pointer: format!("{pointer}/{index}"),
                        may_remove: true,
                        ..finding(message)
                    });
                }
            }
        }
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            let before = findings.len();
            match closest_branch(context, pointer, root) {
                Closest::Branch(closest) => findings.extend(closest),
                Closest::Choice {
                    pointer,
                    allowed,
                    got,
                } => findings.push(Finding {
                    pointer,
                    ..finding(format!("must be {allowed}; got {got}"))
                }),
            }
            // An error must never vanish in the wording.
            if findings.len() == before {
                findings.push(finding(requirement(error)));
            }
        }
        Kind::BacktrackLimitExceeded { .. } => findings.push(Finding {
            kind: COSTLY_PATTERN.into(),
            ..finding(String::new())
        }),
        kind => {
            let may_remove = matches!(
                kind,
                Kind::MaxItems { .. }
                    | Kind::MaxProperties { .. }
                    | Kind::AdditionalItems { .. }
                    | Kind::UnevaluatedItems { .. }
                    | Kind::MaxContains { .. }
                    | Kind::FalseSchema
            );
            let mut message = requirement(error);
            let allows_null = node["type"]
                .as_array()
                .is_some_and(|kinds| kinds.contains(&"null".into()));
            if allows_null && matches!(kind, Kind::Format { .. } | Kind::Pattern { .. }) {
                message = message.replacen("; got ", ", or null; got ", 1);
            }
            findings.push(Finding {
                may_remove,
                ..finding(message)
            });
        }
    }
}

fn not_allowed(key: &str, node: &Value, object: &Value) -> String {
    let absent = node["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name.as_str())
        .filter(|name| object.get(name).is_none());
    match text::nearest(key, absent) {
        Some(name) => format!("is not an allowed key; rename it to {}", Value::from(name)),
        None => "is not an allowed key; remove it".into(),
    }
}

fn requirement(error: &ValidationError<'_>) -> String {
    let value = error.instance().as_ref();
    let size = value
        .as_array()
        .map(Vec::len)
        .or(value.as_object().map(serde_json::Map::len))
        .or(value.as_str().map(|text| text.chars().count()))
        .unwrap_or_default();
    let sized = |bound: &str, limit: &u64, unit: &str| {
        format!("must have {bound} {}; got {size}", count(limit, unit))
    };
    let allowed = match error.kind() {
        Kind::Type { .. } | Kind::Enum { .. } | Kind::Constant { .. } => {
            format!("be {}", join_choices(&choices(error)))
        }
        Kind::Format { format } => format!("be {}", format_words(format)),
        Kind::Pattern { pattern } => format!("match the pattern {pattern}"),
        Kind::Minimum { limit } => format!("be at least {limit}"),
        Kind::Maximum { limit } => format!("be at most {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("be above {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("be below {limit}"),
        Kind::MultipleOf { multiple_of } => format!("be a multiple of {multiple_of}"),
        Kind::MinLength { limit } => {
            return format!(
                "{} in {}",
                sized("at least", limit, "character"),
                brief(value)
            );
        }
        Kind::MaxLength { limit } => {
            return format!(
                "{} in {}",
                sized("at most", limit, "character"),
                brief(value)
            );
        }
        Kind::MinItems { limit } => return sized("at least", limit, "item"),
        Kind::MaxItems { limit } => return sized("at most", limit, "item"),
        Kind::AdditionalItems { limit } => return sized("at most", &(*limit as u64), "item"),
        Kind::MinProperties { limit } => return sized("at least", limit, "key"),
        Kind::MaxProperties { limit } => return sized("at most", limit, "key"),
        Kind::Contains => "hold an item that matches `contains`".into(),
        Kind::MinContains { limit } => {
            format!("hold at least {} matching `contains`", count(limit, "item"))
        }
        Kind::MaxContains { limit } => {
            format!("hold at most {} matching `contains`", count(limit, "item"))
        }
        Kind::UnevaluatedItems { unexpected } => {
            format!(
                "not hold the extra items {}",
                text::clip(&unexpected.join(", "), 80)
            )
        }
        Kind::Not { schema } => format!("not match {}", brief(schema)),
        Kind::OneOfMultipleValid { .. } => {
            "match exactly one alternative, but matches several".into()
        }
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => "match one of the alternatives".into(),
        Kind::FalseSchema => {
            return format!("is not allowed here; remove it; got {}", brief(value));
        }
        Kind::ContentEncoding { content_encoding } => format!("be encoded as {content_encoding}"),
        Kind::ContentMediaType { content_media_type } => format!("hold {content_media_type}"),
        _ => return text::clip(&error.to_string(), 200).into_owned(),
    };
    format!("must {allowed}; got {}", brief(value))
}

/// The types or values that an error lists as allowed, if it is of that sort.
fn choices(error: &ValidationError<'_>) -> Vec<String> {
    match error.kind() {
        Kind::Type {
            kind: TypeKind::Single(kind),
        } => vec![type_words(&kind.to_string())],
        Kind::Type {
            kind: TypeKind::Multiple(kinds),
        } => kinds
            .iter()
            .map(|kind| type_words(&kind.to_string()))
            .collect(),
        Kind::Enum { options } => options
            .as_array()
            .into_iter()
            .flatten()
            .map(Value::to_string)
            .collect(),
        Kind::Constant { expected_value } => vec![expected_value.to_string()],
        _ => Vec::new(),
    }
}

fn join_choices(choices: &[String]) -> String {
    let mut listed: Vec<&str> = Vec::new();
    for choice in choices.iter().take(LISTED_VALUES) {
        if !listed.contains(&choice.as_str()) {
            listed.push(choice);
        }
    }
    listed.sort_by_key(|choice| *choice == "null");
    let more = choices
        .len()
        .checked_sub(LISTED_VALUES + 1)
        .map(|more| format!(" and {} more", more + 1))
        .unwrap_or_default();
    match listed.as_slice() {
        [] => "absent".into(),
        [only] => (*only).into(),
        [first, second] if first.starts_with('a') || *second == "null" => {
            format!("{first} or {second}")
        }
        all => format!("one of {}{more}", all.join(", ")),
    }
}

fn type_words(kind: &str) -> String {
    match kind {
        "null" => "null".into(),
        "integer" | "object" | "array" => format!("an {kind}"),
        _ => format!("a {kind}"),
    }
}

fn format_words(format: &str) -> String {
    match tree::format_pattern(format) {
        Some(pattern) => format!("a real {format} as {pattern}"),
        None if format == "regex" => "a valid regular expression".into(),
        None => format!("a valid {format}"),
    }
}

/// What to give for a missing key.
fn expectation(root: &Value, schema: &Value, depth: usize) -> Option<String> {
    let node = schema.as_object().filter(|_| depth < 4)?;
    let choices: Vec<String> = if let Some(only) = node.get("const") {
        vec![only.to_string()]
    } else if let Some(options) = schema["enum"].as_array() {
        options.iter().map(Value::to_string).collect()
    } else if let Some(reference) = schema["$ref"].as_str() {
        return expectation(root, tree::target(root, reference)?, depth + 1);
    } else if let Some(branches) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        branches
            .iter()
            .take(LISTED_VALUES)
            .map(|branch| expectation(root, branch, depth + 2))
            .collect::<Option<_>>()?
    } else {
        let words = |kind: &String| {
            schema["format"]
                .as_str()
                .filter(|_| kind == "string")
                .map_or_else(|| type_words(kind), format_words)
        };
        tree::types(node).iter().map(words).collect()
    };
    (!choices.is_empty()).then(|| join_choices(&choices))
}

enum Closest {
    Branch(Vec<Finding>),
    /// Every branch fails on one type or tag, so the choice itself is the error.
    Choice {
        pointer: String,
        allowed: String,
        got: String,
    },
}

fn closest_branch(branches: &[Vec<ValidationError<'_>>], pointer: &str, root: &Value) -> Closest {
    // A wrong type here, or a wrong constant one level down, shows that a branch was not meant.
    let rules_out = |error: &&ValidationError<'_>| {
        let below = error
            .instance_path()
            .as_str()
            .strip_prefix(pointer)
            .unwrap_or_default();
        let is_tag = !matches!(error.kind(), Kind::Type { .. })
            && choices(error).len() == 1
            && below.matches('/').count() == 1;
        is_tag || (below.is_empty() && !choices(error).is_empty())
    };
    let blockers: Vec<Option<&ValidationError<'_>>> = branches
        .iter()
        .map(|errors| errors.iter().find(rules_out))
        .collect();
    let all_blocked: Option<Vec<&ValidationError<'_>>> = blockers.iter().copied().collect();
    if let Some(blockers) = all_blocked
        && let Some(deepest) = blockers
            .iter()
            .max_by_key(|error| error.instance_path().as_str().len())
    {
        let here = blockers
            .iter()
            .filter(|error| error.instance_path() == deepest.instance_path());
        let allowed = join_choices(&here.flat_map(|error| choices(error)).collect::<Vec<_>>());
        return Closest::Choice {
            pointer: deepest.instance_path().as_str().into(),
            allowed,
            got: brief(deepest.instance()),
        };
    }
    let open = branches
        .iter()
        .zip(blockers)
        .filter(|(_, blocker)| blocker.is_none())
        .map(|(errors, _)| {
            let mut findings = Vec::new();
            errors
                .iter()
                .for_each(|error| describe(error, root, &mut findings));
            findings
        });
    let mut open: Vec<Vec<Finding>> = open.collect();
    open.sort_by_key(Vec::len);
    let mut closest = if open.is_empty() {
        Vec::new()
    } else {
        open.remove(0)
    };
    // A missing tag must not steer the model to whichever branch came first.
    for missing in closest
        .iter_mut()
        .filter(|finding| finding.kind == "required")
    {
        let elsewhere = open
            .iter()
            .flatten()
            .filter(|other| other.kind == "required" && other.pointer == missing.pointer);
        for hint in elsewhere
            .filter_map(|other| other.message.strip_prefix("is missing; give "))
            .take(LISTED_VALUES)
        {
            if !missing.message.contains(hint) {
                missing.message += &format!(" or {hint}");
            }
        }
    }
    Closest::Branch(closest)
}
