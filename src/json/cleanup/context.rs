//! What the words around a value say about whether it is the answer.

use super::parser::narrow;
use super::string::{opens, starts_with_key};
use super::trivia::is_space;
use super::wrappers::is_element_among_others;
use serde_json::Value;

/// How far around a value its line is read. The bound keeps the scan linear.
const NEAR_BYTES: usize = 200;

/// Whether the text around a value shows it to be a member or an item of something larger.
pub fn is_fragment(before: &str, after: &str) -> bool {
    let (before, after) = (
        before.trim_end_matches(is_space),
        after.trim_start_matches(is_space),
    );
    let follows_key = before
        .strip_suffix([':', '：'])
        .and_then(|text| text.trim_end().strip_suffix('"'))
        .and_then(|text| text.rsplit_once('"'))
        .is_some_and(|(lead, _)| {
            let lead = lead.trim_end_matches([' ', '\t']);
            lead.is_empty() || lead.ends_with(['\n', ','])
        });
    let follows_item = before
        .strip_suffix(',')
        .is_some_and(|text| text.ends_with(['"', '}', ']']));
    let precedes_entry = after
        .strip_prefix([',', '，'])
        .map(|text| text.trim_start_matches(is_space))
        .is_some_and(|text| {
            text.is_empty()
                || text.starts_with("..")
                || text.starts_with(|c: char| opens(c) || "{[`…".contains(narrow(c)))
        });
    follows_key
        || follows_item
        || precedes_entry
        || (after.starts_with('"') && starts_with_key(after))
}

/// Whether a value is a citation, an index, a range or a tick box in a sentence.
pub fn is_mere_brackets(value: &Value, before: &str, after: &str) -> bool {
    let is_blank = |c: char| c != '\n' && is_space(c);
    let (lead, tail) = (
        before.trim_end_matches(is_blank),
        after.trim_start_matches(is_blank),
    );
    let opens_line = lead.is_empty()
        || lead.ends_with(['\n', '>'])
        || lead
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric())
            .ends_with("```");
    let ends_line = tail.is_empty() || tail.starts_with(['\n', '<']) || tail.starts_with("```");
    let is_introduced = lead
        .trim_end_matches('`')
        .trim_end()
        .ends_with([':', '：', '=']);
    match value {
        _ if opens_line && ends_line => false,
        Value::Object(members) => members.is_empty() && !is_introduced,
        Value::Array(_)
            if !opens_line
                && before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                && !before.ends_with("json") =>
        {
            true
        }
        Value::Array(items) if items.iter().all(Value::is_number) => match items.len() {
            1 => true,
            0 | 2 => !is_introduced,
            _ => {
                !is_introduced
                    && !opens_line
                    && ![" is", " are", "は", "是", "为"]
                        .iter()
                        .any(|verb| lead.ends_with(verb))
            }
        },
        _ => false,
    }
}

/// Whether `before` ends as in "the answer is".
pub fn is_stated(before: &str) -> bool {
    [" is", " are", " be", "は", "是", "为"]
        .iter()
        .any(|verb| before.trim_end_matches(' ').ends_with(verb))
}

/// Whether a value in a sentence only shows a form, as `{"name": "..."}` does.
pub fn is_template(value: &Value, before: &str) -> bool {
    let is_blank = |member: &Value| matches!(member.as_str(), Some("..." | "…"));
    before
        .trim_end_matches(' ')
        .ends_with(|c: char| !"\n>".contains(c))
        && value
            .as_object()
            .is_some_and(|members| !members.is_empty() && members.values().all(is_blank))
}

/// Whether a list is one field of YAML, TOML, XML, a table row or a call, whose other fields would be lost.
pub fn is_field_of_other_format(before: &str, after: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(NEAR_BYTES))..];
    let mut lines = near.rsplit('\n');
    let line = lines.next().unwrap_or_default();
    let field_value = |line: &'_ str| {
        let (name, value) = line.split_once([':', '='])?;
        (!name.trim().is_empty()
            && name
                .trim()
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
        .then(|| value.trim().len())
    };
    let neighbours = [
        lines.next(),
        after[..after.floor_char_boundary(NEAR_BYTES)]
            .lines()
            .nth(1),
    ];
    let is_field = field_value(line) == Some(0)
        && neighbours
            .into_iter()
            .flatten()
            .any(|other| field_value(other) > Some(0));
    is_field
        || is_element_among_others(near, after)
        || (line.ends_with('=') && line.rfind('(') > line.rfind(')'))
        || (line.starts_with('|') && line.trim_end().ends_with('|'))
}
