//! Edits one object of JSON Lines or of a JSON array, in the style in which it is written.

use super::change::{Amendment, HeldCase, TextPatch, escaped, whole_lines};
use crate::files::cases::{Splitter, parse_case};
use crate::issue::Span;
use crate::json::{self, cleanup};
use crate::wording::{Phrase, phrase};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::PrettyFormatter;
use std::io::Cursor;

pub struct JsonCases<'t> {
    text: &'t str,
    pub cases: Vec<HeldCase>,
    /// Of each case.
    spans: Vec<Span>,
}

impl<'t> JsonCases<'t> {
    pub fn read(text: &'t str) -> Self {
        let mut cases = Vec::new();
        let mut spans = Vec::new();
        let objects = Splitter::new(Box::new(Cursor::new(text.to_owned())));
        for (object, number) in objects.zip(1..) {
            let length = object.text.as_ref().map_or(0, String::len);
            spans.push(Span::new(object.start, object.start + length));
            cases.push(HeldCase {
                line: object.line,
                case: object.text.and_then(|text| parse_case(&text, number)),
            });
        }
        Self { text, cases, spans }
    }

    pub fn patches(&self, target: usize, amendment: &Amendment) -> Result<Vec<TextPatch>, Phrase> {
        let span = self.spans[target];
        let object = WrittenObject::read(self.text, span)?;
        let patch = match amendment {
            Amendment::Label(label) => object.set("expect", label, NewMember::Last),
            Amendment::Rename(id) => object.set("id", &id.trim().into(), NewMember::First),
            Amendment::Delete => TextPatch::remove(with_separator(self.text, span)),
        };
        Ok(vec![patch])
    }
}

/// An object with the comma and the line that would be left over without it.
fn with_separator(text: &str, object: Span) -> Span {
    let before = text[..object.start].trim_end();
    let after = text[object.end..].trim_start();
    if let Some(rest) = after.strip_prefix(',') {
        let end = text.len() - rest.trim_start_matches(' ').len();
        let span = Span::new(object.start, end);
        return whole_lines(text, span).unwrap_or(span);
    }
    if let Some(earlier) = before.strip_suffix(',') {
        return Span::new(earlier.trim_end().len(), object.end);
    }
    whole_lines(text, object).unwrap_or(object)
}

/// Where a key goes that the object does not have yet.
enum NewMember {
    First,
    Last,
}

#[derive(Clone)]
struct WrittenMember {
    /// As the reader takes it: trimmed, and in lower case.
    name: String,
    start: usize,
    value: Span,
}

struct WrittenObject<'t> {
    text: &'t str,
    /// Of the opening brace.
    start: usize,
    members: Vec<WrittenMember>,
    first: WrittenMember,
}

impl<'t> WrittenObject<'t> {
    fn read(text: &'t str, span: Span) -> Result<Self, Phrase> {
        let mut document = cleanup::strict(span.of(text)).map_err(|fault| fault.message)?;
        document.spans.remap(&|offset| span.start + offset);
        let keys = document.value.as_object().into_iter().flatten();
        let mut members = Vec::new();
        for ((key, _), spans) in keys.zip(&document.spans.children) {
            members.push(WrittenMember {
                name: key.trim().to_lowercase(),
                start: spans.member_start,
                value: spans.value,
            });
        }
        let first = members
            .first()
            .cloned()
            .ok_or(phrase!("the case is empty"))?;
        Ok(Self {
            text,
            start: span.start,
            members,
            first,
        })
    }

    fn set(&self, name: &str, value: &Value, place: NewMember) -> TextPatch {
        // Of `Expect` and `expect`, the reader takes the later.
        if let Some(member) = self.members.iter().rfind(|member| member.name == name) {
            let was_on_one_line = !member.value.of(self.text).contains('\n');
            let is_container = member.value.of(self.text).starts_with(['{', '[']);
            let spelt = if is_container && was_on_one_line {
                self.on_one_line(value)
            } else {
                self.like_its_members(value)
            };
            return TextPatch::replace(member.value, spelt);
        }
        let member = format!(
            "\"{name}\":{}{}",
            self.space(),
            self.like_its_members(value)
        );
        let gap = self.line_start().unwrap_or(self.space());
        match place {
            NewMember::First => TextPatch::insert(self.first.start, format!("{member},{gap}")),
            NewMember::Last => {
                let last = self.members.last().unwrap_or(&self.first);
                TextPatch::insert(last.value.end, format!(",{gap}{member}"))
            }
        }
    }

    /// What follows a colon.
    fn space(&self) -> &'static str {
        if self.text[..self.first.value.start].ends_with(':') {
            ""
        } else {
            " "
        }
    }

    /// The line break and the indent before each member, if they are on lines of their own.
    fn line_start(&self) -> Option<&'t str> {
        let gap = self.text.get(self.start + 1..self.first.start)?;
        let line_break = gap.rfind("\r\n").or_else(|| gap.rfind('\n'))?;
        Some(&gap[line_break..])
    }

    fn on_one_line(&self, value: &Value) -> String {
        if self.space().is_empty() {
            escaped(&value.to_string())
        } else {
            escaped(&json::one_line(value))
        }
    }

    fn like_its_members(&self, value: &Value) -> String {
        let Some(line_start) = self.line_start() else {
            return self.on_one_line(value);
        };
        let indent = line_start.trim_start_matches(['\r', '\n']);
        let own_line = Span::of_line_at(self.text, self.start).of(self.text);
        let own_indent = own_line.len() - own_line.trim_start().len();
        let step = indent.get(own_indent..).unwrap_or(indent);
        escaped(&indented(value, step)).replace('\n', line_start)
    }
}

fn indented(value: &Value, step: &str) -> String {
    let mut bytes = Vec::new();
    let formatter = PrettyFormatter::with_indent(step.as_bytes());
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, formatter);
    // Writing to memory cannot fail.
    let _ = value.serialize(&mut serializer);
    String::from_utf8_lossy(&bytes).into_owned()
}
