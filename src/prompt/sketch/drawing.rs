//! The text of one part of a sketch, and the ways to put parts together.

use serde_json::Value;

/// Models copy the layout that they are shown, and one line costs the fewest tokens.
const LONGEST_LINE: usize = 200;

/// How the schema that allows every value is drawn.
const ANY: &str = "any";

pub(super) struct Drawing {
    text: String,
    /// What the text cannot show, such as `at least 1`.
    notes: Vec<String>,
}

impl Drawing {
    pub fn of(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            notes: Vec::new(),
        }
    }

    pub fn any() -> Self {
        Self::of(ANY)
    }

    /// `entries` between brackets: on one line if they fit, or else on a line each.
    pub fn enclosed(open: char, entries: &[String], close: char) -> Self {
        let line = entries.join(", ");
        if line.len() <= LONGEST_LINE && !line.contains('\n') {
            return Self::of(format!("{open}{line}{close}"));
        }
        let indented = entries.join(",\n").replace('\n', "\n  ");
        Self::of(format!("{open}\n  {indented}\n{close}"))
    }

    /// `a | b`
    pub fn union(mut branches: Vec<Self>) -> Self {
        if branches.len() == 1 {
            return branches.remove(0);
        }
        let branches: Vec<String> = branches.into_iter().map(Self::with_notes).collect();
        Self::of(branches.join(" | "))
    }

    /// `self & a & b`, without a leading `any`.
    pub fn intersect(mut self, mut others: Vec<Self>) -> Self {
        if self.text == ANY && !others.is_empty() {
            self = others.remove(0);
        }
        for other in others {
            self.text += &format!(" & {}", other.text);
            self.notes.extend(other.notes);
        }
        self
    }

    pub fn prepend_notes(&mut self, notes: Vec<String>) {
        self.notes.splice(0..0, notes);
    }

    /// The notes go in brackets, not in a comment, which small models would copy.
    pub fn with_notes(self) -> String {
        if self.notes.is_empty() {
            self.text
        } else {
            format!("{} ({})", self.text, self.notes.join("; "))
        }
    }
}

pub(super) fn join_json(values: &[Value], separator: &str) -> String {
    let values: Vec<String> = values.iter().map(Value::to_string).collect();
    values.join(separator)
}
