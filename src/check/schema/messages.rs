//! Words for each kind of schema error: what is allowed, and what came.

use super::allowed::{self, Allowed};
use crate::json::brief;
use crate::text;
use crate::wording::for_model;
use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

pub fn match_just_one() -> String {
    for_model!("match exactly one alternative, but matches several")
}

/// The message for an error that is about the value at its own place.
pub fn requirement(error: &ValidationError<'_>) -> String {
    let value = error.instance().as_ref();
    let at_least = |limit: String| {
        for_model!(
            "must have at least {limit}; got {size}",
            limit,
            size = size(value)
        )
    };
    let at_most = |limit: String| {
        for_model!(
            "must have at most {limit}; got {size}",
            limit,
            size = size(value)
        )
    };
    let with_text =
        |message: String| for_model!("{message} in {value}", message, value = brief(value));
    match error.kind() {
        Kind::MinLength { limit } => with_text(at_least(characters(*limit))),
        Kind::MaxLength { limit } => with_text(at_most(characters(*limit))),
        Kind::MinItems { limit } => at_least(items(*limit)),
        Kind::MaxItems { limit } => at_most(items(*limit)),
        Kind::AdditionalItems { limit } => at_most(items(*limit as u64)),
        Kind::MinProperties { limit } => at_least(keys(*limit)),
        Kind::MaxProperties { limit } => at_most(keys(*limit)),
        Kind::FalseSchema => for_model!(
            "is not allowed here; remove it; got {value}",
            value = brief(value)
        ),
        _ => match demand(error) {
            Some(demand) => for_model!("must {demand}; got {value}", demand, value = brief(value)),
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
        return for_model!(
            "must not match {forbidden}; got {value}",
            forbidden = brief(forbidden),
            value = brief(error.instance())
        );
    }
    // In place of a malformed string, null may do.
    if matches!(error.kind(), Kind::Format { .. } | Kind::Pattern { .. })
        && let Some(types) = node["type"].as_array()
        && types.iter().any(|name| name == "null")
        && let Some(demand) = demand(error)
    {
        return for_model!(
            "must {demand}, or null; got {value}",
            demand,
            value = brief(error.instance())
        );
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
            return for_model!(
                "is not an allowed key; rename it to {name}",
                name = Value::from(name)
            );
        }
    }
    for_model!("is not an allowed key; remove it")
}

/// The words that follow "must".
fn demand(error: &ValidationError<'_>) -> Option<String> {
    let demand = match error.kind() {
        Kind::Type { .. } | Kind::Enum { .. } | Kind::Constant { .. } => {
            for_model!("be {allowed}", allowed = allowed::choices(error).phrase())
        }
        Kind::Format { format } => for_model!("be {allowed}", allowed = Allowed::of_format(format)),
        Kind::Pattern { pattern } => for_model!("match the pattern {pattern}", pattern),
        Kind::Minimum { limit } => for_model!("be at least {limit}", limit),
        Kind::Maximum { limit } => for_model!("be at most {limit}", limit),
        Kind::ExclusiveMinimum { limit } => for_model!("be above {limit}", limit),
        Kind::ExclusiveMaximum { limit } => for_model!("be below {limit}", limit),
        Kind::MultipleOf { multiple_of } => {
            for_model!("be a multiple of {multiple_of}", multiple_of)
        }
        Kind::Contains => for_model!("hold an item that matches `contains`"),
        Kind::MinContains { limit } => {
            for_model!(
                "hold at least {items} matching `contains`",
                items = items(*limit)
            )
        }
        Kind::MaxContains { limit } => {
            for_model!(
                "hold at most {items} matching `contains`",
                items = items(*limit)
            )
        }
        Kind::UnevaluatedItems { unexpected } => {
            let items = unexpected.join(", ");
            for_model!(
                "not hold the extra items {items}",
                items = text::clip(&items, 80)
            )
        }
        Kind::Not { schema } => for_model!("not match {schema}", schema = brief(schema)),
        Kind::OneOfMultipleValid { .. } => match_just_one(),
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => {
            for_model!("match one of the alternatives")
        }
        Kind::ContentEncoding { content_encoding } => {
            for_model!("be encoded as {content_encoding}", content_encoding)
        }
        Kind::ContentMediaType { content_media_type } => {
            for_model!("hold {content_media_type}", content_media_type)
        }
        _ => return None,
    };
    Some(demand)
}

fn characters(number: u64) -> String {
    match number {
        1 => for_model!("1 character"),
        _ => for_model!("{number} characters", number),
    }
}

fn items(number: u64) -> String {
    match number {
        1 => for_model!("1 item"),
        _ => for_model!("{number} items", number),
    }
}

fn keys(number: u64) -> String {
    match number {
        1 => for_model!("1 key"),
        _ => for_model!("{number} keys", number),
    }
}

fn size(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.len(),
        Value::Object(members) => members.len(),
        Value::String(text) => text.chars().count(),
        _ => 0,
    }
}
