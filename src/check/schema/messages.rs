//! Words for each kind of schema error: what is allowed, and what came.

use super::allowed::{self, Allowed};
use crate::json::brief;
use crate::text::{self, count};
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

pub const MATCH_JUST_ONE: &str = "match exactly one alternative, but matches several";

/// The message for an error that is about the value at its own place.
pub fn requirement(error: &ValidationError<'_>) -> String {
    let value = error.instance().as_ref();
    let sized = |bound: &str, limit: u64, unit: &str| {
        let limit = count(limit, unit);
        format!("must have {bound} {limit}; got {}", size(value))
    };
    let length = |bound: &str, limit: u64| {
        format!("{} in {}", sized(bound, limit, "character"), brief(value))
    };
    match error.kind() {
        Kind::MinLength { limit } => length("at least", *limit),
        Kind::MaxLength { limit } => length("at most", *limit),
        Kind::MinItems { limit } => sized("at least", *limit, "item"),
        Kind::MaxItems { limit } => sized("at most", *limit, "item"),
        Kind::AdditionalItems { limit } => sized("at most", *limit as u64, "item"),
        Kind::MinProperties { limit } => sized("at least", *limit, "key"),
        Kind::MaxProperties { limit } => sized("at most", *limit, "key"),
        Kind::FalseSchema => format!("is not allowed here; remove it; got {}", brief(value)),
        _ => match demand(error) {
            Some(demand) => format!("must {demand}; got {}", brief(value)),
            None => text::clip(&error.to_string(), 200).into_owned(),
        },
    }
}

/// The same, with what `node`, which holds the broken keyword, can add.
pub fn requirement_in(node: &Value, error: &ValidationError<'_>) -> String {
    // The validator was given only a reference to this schema.
    if matches!(error.kind(), Kind::Not { .. })
        && let Some(forbidden) = node.get("not")
    {
        return format!(
            "must not match {}; got {}",
            brief(forbidden),
            brief(error.instance())
        );
    }
    // In place of a malformed string, null may do.
    if matches!(error.kind(), Kind::Format { .. } | Kind::Pattern { .. })
        && let Some(types) = node["type"].as_array()
        && types.iter().any(|name| name == "null")
        && let Some(demand) = demand(error)
    {
        return format!("must {demand}, or null; got {}", brief(error.instance()));
    }
    requirement(error)
}

/// The message for a key of `object` that `node` does not allow.
pub fn extra_key(key: &str, node: &Value, object: &Value) -> String {
    if let Some(properties) = node["properties"].as_object() {
        let absent = properties
            .keys()
            .map(String::as_str)
            .filter(|name| object.get(name).is_none());
        if let Some(name) = text::nearest(key, absent) {
            return format!("is not an allowed key; rename it to {}", Value::from(name));
        }
    }
    "is not an allowed key; remove it".into()
}

/// The words that follow "must".
fn demand(error: &ValidationError<'_>) -> Option<String> {
    let demand = match error.kind() {
        Kind::Type { .. } | Kind::Enum { .. } | Kind::Constant { .. } => {
            format!("be {}", allowed::choices(error).phrase())
        }
        Kind::Format { format } => format!("be {}", Allowed::of_format(format)),
        Kind::Pattern { pattern } => format!("match the pattern {pattern}"),
        Kind::Minimum { limit } => format!("be at least {limit}"),
        Kind::Maximum { limit } => format!("be at most {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("be above {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("be below {limit}"),
        Kind::MultipleOf { multiple_of } => format!("be a multiple of {multiple_of}"),
        Kind::Contains => "hold an item that matches `contains`".into(),
        Kind::MinContains { limit } => {
            format!("hold at least {} matching `contains`", count(limit, "item"))
        }
        Kind::MaxContains { limit } => {
            format!("hold at most {} matching `contains`", count(limit, "item"))
        }
        Kind::UnevaluatedItems { unexpected } => {
            let items = unexpected.join(", ");
            format!("not hold the extra items {}", text::clip(&items, 80))
        }
        Kind::Not { schema } => format!("not match {}", brief(schema)),
        Kind::OneOfMultipleValid { .. } => MATCH_JUST_ONE.into(),
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => "match one of the alternatives".into(),
        Kind::ContentEncoding { content_encoding } => format!("be encoded as {content_encoding}"),
        Kind::ContentMediaType { content_media_type } => format!("hold {content_media_type}"),
        _ => return None,
    };
    Some(demand)
}

fn size(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.len(),
        Value::Object(members) => members.len(),
        Value::String(text) => text.chars().count(),
        _ => 0,
    }
}
