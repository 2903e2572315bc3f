//! Objects, arrays and Python's tuples, and the commas between their entries.

use super::chars::{is_space, narrow, opens_string};
use super::parser::Parser;
use super::quotes::starts_with_key;
use super::string::StringRole;
use super::{Edit, EditKind, Fault, Parsed};
use crate::issue::{FaultKind, Span};
use crate::json::spans::{Document, Spans};
use crate::json::{Step, brief, same};
use crate::limits;
use crate::wording::for_model;
use serde_json::{Map, Value};

/// The most members that an object is given room for in advance.
const MOST_RESERVED_MEMBERS: usize = 8;

/// What comes next in a container.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Upcoming {
    Entry,
    /// Nothing: the closing bracket has been taken.
    End,
}

impl Parser<'_> {
    pub fn object(&mut self) -> Parsed<Document> {
        let start = self.at;
        self.enter('{')?;
        // Format strings spell a brace as two, and models copy them.
        // A server that starts the reply for the model may repeat the first, on a line of its own.
        let is_outermost = self.open_brackets.len() == 1;
        if is_outermost && self.rest().trim_start_matches(is_space).starts_with('{') {
            self.skip_space();
        }
        let is_doubled = self.peek() == Some('{');
        if is_doubled {
            self.enter('{')?;
            self.edited(EditKind::DoubledBrace, self.at - 1);
        }

        let mut members = Map::with_capacity(self.object_capacity);
        let mut children = Vec::with_capacity(self.object_capacity);
        let mut upcoming = self.skip_to_first_entry('}')?;
        while upcoming == Upcoming::Entry {
            upcoming = self.member(&mut members, &mut children)?;
        }
        self.leave();

        if is_doubled {
            self.close_doubled_brace(start)?;
        }
        self.object_capacity = members.len().min(MOST_RESERVED_MEMBERS);
        Ok(self.document_from(start, Value::Object(members), children))
    }

    /// Takes the second `}` of the object at `start`. The outermost object may do without.
    fn close_doubled_brace(&mut self, start: usize) -> Parsed<()> {
        let is_outermost = self.open_brackets.len() == 1;
        let written = &self.text[start..self.at];
        let after = self.rest().trim_start_matches(is_space);
        if is_outermost && after.starts_with('}') {
            self.skip_space();
        }
        if self.peek() == Some('}') {
            self.skip_as(EditKind::DoubledBrace, "}".len());
        } else {
            // `{{"a": {"b": 1}}` may be a format string that was cut off after a member.
            let may_be_cut = written.starts_with("{{") && written.ends_with("}}");
            let goes_on = after.starts_with(|c| matches!(narrow(c), ',' | '{') || opens_string(c));
            if !is_outermost || may_be_cut || goes_on {
                return Err(self.unexpected(&for_model!("a second }} to match {{{{")));
            }
        }
        self.leave();
        Ok(())
    }

    /// Adds one member to an object, and reads the separator after it.
    fn member(
        &mut self,
        members: &mut Map<String, Value>,
        children: &mut Vec<Spans>,
    ) -> Parsed<Upcoming> {
        let start = self.at;
        let key = self.key()?;
        let under_key = |fault: Box<Fault>| fault.under(Step::Key(key.clone()));
        let Document { value, mut spans } = self.colon_and_value().map_err(under_key)?;
        let span = self.span_from(start);

        let earlier = members.get(&key);
        if let Some(earlier) = earlier
            && !same(earlier, &value)
        {
            return Err(under_key(duplicate_key(span, earlier, &value)));
        }
        let upcoming = self.separator('}', &value).map_err(under_key)?;
        if earlier.is_some() {
            self.edits.push(Edit::new(EditKind::RepeatedMember, span));
        } else {
            spans.member_start = start;
            members.insert(key, value);
            children.push(spans);
        }
        Ok(upcoming)
    }

    fn key(&mut self) -> Parsed<String> {
        if self.peek().is_some_and(opens_string) {
            return self.string(StringRole::Key);
        }
        let word = self.next_word();
        let has_name = word.contains(|c: char| c.is_alphanumeric() || c == '_');
        let is_ellipsis = word.starts_with("..");
        if !has_name || is_ellipsis {
            return Err(self.unexpected(&for_model!("a key in double quotes")));
        }
        self.skip_as(EditKind::BareKey, word.len());
        Ok(word.into())
    }

    fn colon_and_value(&mut self) -> Parsed<Document> {
        self.skip_trivia()?;
        if matches!(self.peek().map(narrow), Some(',' | '}')) {
            let message = for_model!("is a key with no value; give one");
            return Err(Fault::new(
                FaultKind::MissingValue,
                self.next_token(),
                message,
            ));
        }
        if !self.eat(':') {
            return Err(self.unexpected(&for_model!("a colon after the key")));
        }
        self.seen.key = true;
        self.skip_trivia()?;
        self.value()
    }

    pub fn array(&mut self, opener: char, closer: char) -> Parsed<Document> {
        let start = self.at;
        self.enter(opener)?;
        let mut items = Vec::new();
        let mut children = Vec::new();
        let mut upcoming = self.skip_to_first_entry(closer)?;
        while upcoming == Upcoming::Entry {
            let index = items.len();
            let under_index = |fault: Box<Fault>| fault.under(Step::Index(index));
            let Document { value, spans } = self.value().map_err(under_index)?;
            upcoming = self.separator(closer, &value).map_err(under_index)?;
            // Growing by itself, a list would begin with room for four.
            if items.is_empty() {
                let room = match upcoming {
                    Upcoming::End => 1,
                    Upcoming::Entry => 2,
                };
                items.reserve_exact(room);
                children.reserve_exact(room);
            }
            items.push(value);
            children.push(spans);
        }
        self.leave();
        Ok(self.document_from(start, Value::Array(items), children))
    }

    pub fn tuple(&mut self) -> Parsed<Document> {
        let start = self.at;
        let tuple = self.array('(', ')')?;
        // `(1)` is a number in brackets, or an accountant's minus one.
        if let [only] = &*tuple.spans.children
            && !self.text[only.value.end..self.at].contains(',')
        {
            return Err(Fault::expression(self.span_from(start)));
        }
        self.edited(EditKind::PythonLiteral, start);
        Ok(tuple)
    }

    fn enter(&mut self, opener: char) -> Parsed<()> {
        if self.open_brackets.len() >= limits::NESTING {
            let message = for_model!(
                "is nested deeper than the limit of {limit}",
                limit = limits::NESTING
            );
            return Err(Fault::new(FaultKind::TooDeep, self.next_token(), message));
        }
        self.eat(opener);
        self.open_brackets.push(opener);
        Ok(())
    }

    fn leave(&mut self) {
        self.open_brackets.pop();
    }

    fn skip_to_first_entry(&mut self, closer: char) -> Parsed<Upcoming> {
        let edits_before = self.edits.len();
        self.skip_trivia()?;
        if !self.eat(closer) {
            return Ok(Upcoming::Entry);
        }
        for edit in &self.edits[edits_before..] {
            if edit.kind == EditKind::Comment {
                let message =
                    for_model!("holds only a comment; write out the data, or leave it empty");
                return Err(Fault::new(FaultKind::Placeholder, edit.span, message));
            }
        }
        Ok(Upcoming::End)
    }

    /// Reads what follows the entry whose value is `previous`.
    fn separator(&mut self, closer: char, previous: &Value) -> Parsed<Upcoming> {
        let entry_end = self.at;
        self.skip_trivia()?;
        let gap_end = self.at;
        if self.eat(',') {
            let comma = self.span_from(gap_end);
            self.skip_trivia()?;
            if !self.eat(closer) {
                return Ok(Upcoming::Entry);
            }
            self.edits.push(Edit::new(EditKind::TrailingComma, comma));
            return Ok(Upcoming::End);
        }
        if self.eat(closer) {
            return Ok(Upcoming::End);
        }

        let gap = &self.text[entry_end..gap_end];
        let comma_is_implied = match closer {
            '}' => self.is_at_another_member(previous, gap),
            _ => self.is_at_another_item(previous, gap),
        };
        if !comma_is_implied {
            return Err(self.unexpected(&for_model!("a comma or {closer}", closer)));
        }
        let missing = Span::new(entry_end, entry_end);
        self.edits.push(Edit::new(EditKind::MissingComma, missing));
        Ok(Upcoming::Entry)
    }

    /// Whether a member begins here, although only `gap` parts it from the value before.
    fn is_at_another_member(&self, previous: &Value, gap: &str) -> bool {
        let Some(next) = self.peek() else {
            return false;
        };
        let is_apart = is_container(previous) || !gap.is_empty() || opens_string(next);
        is_apart && next != '-' && starts_with_key(self.rest())
    }

    /// The same for an item.
    /// `[1 000]`, `[1 -2]` and `["a" "b"]` each have another reading, so they do not count.
    fn is_at_another_item(&self, previous: &Value, gap: &str) -> bool {
        let Some(next) = self.peek().map(narrow) else {
            return false;
        };
        let word = self.next_word().to_lowercase();
        let is_literal = matches!(word.as_str(), "true" | "false" | "null");
        let is_value = is_literal || opens_string(next) || matches!(next, '0'..='9' | '{' | '[');
        let previous_could_go_on = previous.is_number() || previous.is_string();
        let is_apart = !previous_could_go_on || gap.contains('\n') || next == '{';
        is_value && is_apart
    }
}

fn is_container(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

fn duplicate_key(member: Span, first: &Value, second: &Value) -> Box<Fault> {
    let first = brief(first);
    let second = brief(second);
    let message = for_model!(
        "is given twice, as {first} and as {second}; give it once",
        first,
        second
    );
    Fault::new(FaultKind::DuplicateKey, member, message)
}
