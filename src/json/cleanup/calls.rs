//! A call to a tool that was written out as text. Only its arguments can be the answer.

use super::asked::{Asked, Sought};
use super::chars::is_word;
use super::parser::Parser;
use super::{Cleaned, Edit, EditKind, Fault, Parsed, encoded};
use crate::issue::{FaultKind, Span};
use crate::json::{Document, brief};
use crate::wording::for_model;
use serde_json::{Map, Value};

const NAME_KEYS: &[&str] = &["name", "tool", "tool_name", "function", "action"];

const ARGUMENTS_KEYS: &[&str] = &[
    "arguments",
    "parameters",
    "args",
    "params",
    "input",
    "tool_input",
    "action_input",
];

/// A call may lie under any of these, and under several in turn.
const ENVELOPE_KEYS: &[&str] = &[
    "tool_calls",
    "tool_call",
    "function",
    "function_call",
    "functionCall",
    "tool_use",
];

/// What else a call or its envelope may hold.
const BOOKKEEPING_KEYS: &[&str] = &["id", "call_id", "type", "index", "role", "content"];

/// What chat templates write on each side of a tool's name, up to the arguments.
const NAME_MARKS: &[(&str, &str)] = &[("<function=", ">"), ("", "[ARGS]"), ("", "(")];

pub(super) struct WrittenCall<'v> {
    name: &'v str,
    arguments: &'v Value,
    /// The keys that lead to the arguments.
    keys: Vec<&'v str>,
    /// The same way, by position among items or members.
    positions: Vec<usize>,
}

impl<'v> WrittenCall<'v> {
    pub fn of(mut value: &'v Value) -> Option<Self> {
        let mut keys = Vec::new();
        let mut positions = Vec::new();
        loop {
            if let Some([only]) = value.as_array().map(Vec::as_slice) {
                positions.push(0);
                value = only;
                continue;
            }
            let members = value.as_object()?;
            let (position, key, inner) = payload(members)?;
            keys.push(key);
            positions.push(position);
            if ARGUMENTS_KEYS.contains(&key) {
                let name = NAME_KEYS
                    .iter()
                    .find_map(|key| members.get(*key)?.as_str())?;
                return Some(Self {
                    name,
                    arguments: inner,
                    keys,
                    positions,
                });
            }
            value = inner;
        }
    }

    /// Whether the schema describes a value of this form, as one for planning calls would.
    pub fn is_asked_for(&self, sought: Sought<'_>) -> bool {
        self.keys.iter().any(|key| sought.asked.names(key))
    }

    /// Whether the arguments have a key that was `asked` for.
    pub fn holds_keys(&self, asked: &Asked) -> bool {
        match self.arguments.as_str().map(Parser::whole) {
            Some(Ok(decoded)) => asked.names_a_key_of(decoded.value()),
            _ => asked.names_a_key_of(self.arguments),
        }
    }
}

/// The one member that holds the arguments or the rest of the call, with its position.
fn payload(members: &Map<String, Value>) -> Option<(usize, &str, &Value)> {
    let mut found = None;
    for (position, (key, value)) in members.iter().enumerate() {
        let key = key.as_str();
        let is_name = NAME_KEYS.contains(&key) && value.is_string();
        if is_name || BOOKKEEPING_KEYS.contains(&key) {
            continue;
        }
        let is_encoded = value.as_str().is_some_and(|text| text.starts_with('{'));
        let holds_json = value.is_object() || value.is_array() || is_encoded;
        let leads_on = ARGUMENTS_KEYS.contains(&key) || ENVELOPE_KEYS.contains(&key);
        if found.is_some() || !holds_json || !leads_on {
            return None;
        }
        found = Some((position, key, value));
    }
    found
}

/// The arguments, if `candidate` is a call to the tool that was to be called.
/// A call to any other tool is a fault.
pub(super) fn unwrap(raw: &str, candidate: Cleaned, sought: Sought<'_>) -> Parsed<Cleaned> {
    let Some(tool) = sought.tool else {
        return Ok(candidate);
    };
    let span = candidate.span();
    let Some(call) = WrittenCall::of(candidate.value()) else {
        return match name_before(&raw[..span.start]) {
            Some(name) if !is_name_of(tool, name) => Err(other_tool(name, tool, span)),
            _ => Ok(candidate),
        };
    };
    let is_right_tool = is_name_of(tool, call.name);
    if !is_right_tool && call.is_asked_for(sought) {
        return Ok(candidate);
    }
    if !is_right_tool {
        return Err(other_tool(call.name, tool, span));
    }

    let positions = call.positions;
    let mut edits = candidate.edits;
    let mut document = candidate.document;
    for position in positions {
        document = into_child(document, position);
    }
    let inner = document.spans.value;
    for side in [span.start..inner.start, inner.end..span.end] {
        edits.push(Edit::new(EditKind::ToolCall, side.into()));
    }
    let arguments = encoded::decode(raw, Cleaned::new(document, edits), &|_| false);
    if arguments.value().is_string() {
        let message =
            for_model!("is a call whose arguments are not valid JSON; give them as one JSON value");
        return Err(Fault::new(FaultKind::NotAnswer, inner, message));
    }
    Ok(arguments)
}

/// Some models put a namespace first, as in `functions.answer`.
fn is_name_of(tool: &str, name: &str) -> bool {
    name.rsplit('.').next() == Some(tool)
}

/// The tool's name that `text` ends with, as in `<function=search>` and `search(`.
fn name_before(text: &str) -> Option<&str> {
    NAME_MARKS.iter().find_map(|(opener, closer)| {
        let with_name = text.trim_end().strip_suffix(closer)?;
        let lead = with_name.trim_end_matches(|c: char| c.is_ascii() && is_word(c));
        let name = &with_name[lead.len()..];
        (lead.ends_with(opener) && !name.is_empty()).then_some(name)
    })
}

fn into_child(parent: Document, position: usize) -> Document {
    let value = match parent.value {
        Value::Array(items) => items.into_iter().nth(position),
        Value::Object(members) => members.into_values().nth(position),
        _ => None,
    };
    let spans = parent.spans.children.into_iter().nth(position);
    Document {
        value: value.unwrap_or_default(),
        spans: spans.unwrap_or_default(),
    }
}

fn other_tool(name: &str, tool: &str, span: Span) -> Box<Fault> {
    let name = brief(&name.into());
    let message = for_model!(
        "calls {name}, and there is no such tool; call \"{tool}\" with the JSON",
        name,
        tool
    );
    Fault::new(FaultKind::NotAnswer, span, message)
}
