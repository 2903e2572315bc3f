//! What the words around a value say about whether it is the answer.

use super::chars::{is_space, opens_container, opens_string};
use super::quotes::starts_with_key;
use super::tags::is_element_among_others;
use crate::issue::Span;
use serde_json::Value;

/// How far around a value its line is read. The bound keeps the scan linear.
const NEAR_BYTES: usize = 200;

/// The words by which a sentence leads to a value, as in "the answer is".
const COPULAS: &[&str] = &[" is", " are", "は", "是", "为"];

/// The whole reply on each side of a value.
#[derive(Clone, Copy)]
pub(super) struct Around<'t> {
    before: &'t str,
    after: &'t str,
}

impl<'t> Around<'t> {
    pub fn new(raw: &'t str, value: Span) -> Self {
        Self {
            before: &raw[..value.start],
            after: &raw[value.end..],
        }
    }

    /// Whether `value` is a member, an item or a field of something larger.
    pub fn is_fragment(self, value: &Value) -> bool {
        let before = self.before.trim_end_matches(is_space);
        let after = self.after.trim_start_matches(is_space);
        let follows_entry = ends_with_key(before) || ends_with_item(before);
        let precedes_key = after.starts_with('"') && starts_with_key(after);
        if follows_entry || precedes_key || starts_with_comma_and_entry(after) {
            return true;
        }
        value.is_array() && self.is_field_of_other_format()
    }

    /// Whether `value` is a citation, an index, a range or a tick box in a sentence.
    pub fn is_mere_brackets(self, value: &Value) -> bool {
        if self.opens_line() && self.ends_line() {
            return false;
        }
        match value {
            Value::Object(members) => members.is_empty() && !self.is_introduced(),
            Value::Array(_) if self.is_subscript() => true,
            Value::Array(items) if items.iter().all(Value::is_number) => match items.len() {
                // A citation.
                1 => true,
                // A tick box or a range.
                0 | 2 => !self.is_introduced(),
                _ => !self.is_introduced() && !self.opens_line() && !ends_with_copula(self.lead()),
            },
            _ => false,
        }
    }

    /// Whether the value follows words such as "the answer is" or "it should be".
    pub fn is_stated(self) -> bool {
        let before = self.before.trim_end_matches(' ');
        ends_with_copula(before) || before.ends_with(" be")
    }

    /// Whether the value stands as an answer would: announced, or on a line of its own.
    pub fn is_set_apart(self) -> bool {
        self.is_introduced() || self.is_stated() || (self.opens_line() && self.ends_line())
    }

    /// Whether `value` is in a sentence and only shows a form, as `{"name": "..."}` does.
    pub fn is_template(self, value: &Value) -> bool {
        let Some(members) = value.as_object() else {
            return false;
        };
        let before = self.before.trim_end_matches(' ');
        let is_in_sentence = !before.is_empty() && !before.ends_with(['\n', '>']);
        let is_ellipsis = |member: &Value| matches!(member.as_str(), Some("..." | "…"));
        is_in_sentence && !members.is_empty() && members.values().all(is_ellipsis)
    }

    /// What comes before the value, without the spaces on its line.
    fn lead(self) -> &'t str {
        self.before.trim_end_matches(is_space_in_line)
    }

    /// Whether the value is first on its line, or first after a tag or a fence.
    fn opens_line(self) -> bool {
        let lead = self.lead();
        let without_language = lead.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
        lead.is_empty() || lead.ends_with(['\n', '>']) || without_language.ends_with("```")
    }

    /// Whether the value is last on its line, or last before a tag or a fence.
    fn ends_line(self) -> bool {
        let tail = self.after.trim_start_matches(is_space_in_line);
        tail.is_empty() || tail.starts_with(['\n', '<']) || tail.starts_with("```")
    }

    /// As in `Found: []`.
    fn is_introduced(self) -> bool {
        let lead = self.lead().trim_end_matches('`').trim_end();
        lead.ends_with([':', '：', '='])
    }

    /// As in `data["x"]`.
    fn is_subscript(self) -> bool {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        self.before.ends_with(is_in_name) && !self.before.ends_with("json") && !self.opens_line()
    }

    /// Whether the value is one field of YAML, TOML, XML, a table row or a call,
    /// whose other fields would be lost.
    fn is_field_of_other_format(self) -> bool {
        let near_start = self.before.len().saturating_sub(NEAR_BYTES);
        let near_before = &self.before[self.before.ceil_char_boundary(near_start)..];
        let near_after = &self.after[..self.after.floor_char_boundary(NEAR_BYTES)];
        let mut lines_upwards = near_before.rsplit('\n');
        let line = lines_upwards.next().unwrap_or_default();
        let line_above = lines_upwards.next().unwrap_or_default();
        let line_below = near_after.lines().nth(1).unwrap_or_default();

        let follows_field_name = field_value(line).is_some_and(str::is_empty);
        let is_beside_field = is_filled_field(line_above) || is_filled_field(line_below);
        let is_argument = line.ends_with('=') && line.rfind('(') > line.rfind(')');
        let is_table_cell = line.starts_with('|') && line.trim_end().ends_with('|');
        (follows_field_name && is_beside_field)
            || is_argument
            || is_table_cell
            || is_element_among_others(near_before, self.after)
    }
}

fn is_space_in_line(c: char) -> bool {
    c != '\n' && is_space(c)
}

fn ends_with_copula(text: &str) -> bool {
    COPULAS.iter().any(|copula| text.ends_with(copula))
}

/// Whether `text` ends with `"key":`, standing where a member would and not in a sentence.
fn ends_with_key(text: &str) -> bool {
    if let Some(text) = text.strip_suffix([':', '：'])
        && let Some(text) = text.trim_end().strip_suffix('"')
        && let Some((lead, _key)) = text.rsplit_once('"')
    {
        let lead = lead.trim_end_matches([' ', '\t']);
        return lead.is_empty() || lead.ends_with(['\n', ',']);
    }
    false
}

/// Whether `text` ends with a string or a container, and its comma.
fn ends_with_item(text: &str) -> bool {
    text.strip_suffix(',')
        .is_some_and(|item| item.ends_with(['"', '}', ']']))
}

/// Whether `text` begins with a comma, and then with an entry or a sign that one was cut.
fn starts_with_comma_and_entry(text: &str) -> bool {
    let Some(next) = text.strip_prefix([',', '，']) else {
        return false;
    };
    let next = next.trim_start_matches(is_space);
    let is_cut = next.is_empty() || next.starts_with("..") || next.starts_with(['…', '`']);
    is_cut || next.starts_with(opens_string) || next.starts_with(opens_container)
}

/// The value on a line such as `name: value` or `name = value`.
fn field_value(line: &str) -> Option<&str> {
    let (name, value) = line.split_once([':', '='])?;
    let name = name.trim();
    let is_snake_case = name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    if name.is_empty() || !is_snake_case {
        return None;
    }
    Some(value.trim())
}

fn is_filled_field(line: &str) -> bool {
    field_value(line).is_some_and(|value| !value.is_empty())
}
