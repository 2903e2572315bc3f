//! Tests of a keyword's value, which the APIs use to say what their strict modes accept.

use serde_json::Value;

pub const COMMON_FORMATS: &[&str] = &[
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
];

/// Whether a keyword can be copied as it is, with no reference inside to lose its target.
pub(super) fn holds_no_schema(keyword: &str, value: &Value) -> bool {
    !value.is_object() && !keyword.starts_with('$')
}

/// Whether an `enum` holds no array and no object.
pub(super) fn lists_scalars(options: &Value) -> bool {
    let mut options = options.as_array().into_iter().flatten();
    options.all(|option| !option.is_array() && !option.is_object())
}

/// Whether a pattern does without look-around, word boundaries and back-references.
pub fn is_plain_pattern(pattern: &str) -> bool {
    !uses_any(
        pattern,
        &["(?=", "(?!", "(?<", r"\b", r"\B", r"\1", r"\2", r"\k"],
    )
}

pub fn uses_any(pattern: &str, constructs: &[&str]) -> bool {
    constructs
        .iter()
        .any(|construct| pattern.contains(construct))
}

/// The same pattern with `\d` spelt out, since not every server's grammar knows it.
pub(super) fn without_digit_class(pattern: &str) -> String {
    let mut result = String::new();
    let mut in_class = false;
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            in_class = c == '[' || (in_class && c != ']');
            result.push(c);
            continue;
        }
        match chars.next() {
            Some('d') if in_class => result += "0-9",
            Some('d') => result += "[0-9]",
            Some(escaped) => result.extend([c, escaped]),
            None => result.push(c),
        }
    }
    result
}
