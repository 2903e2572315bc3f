//! A value together with the place of each of its parts in the text it was read from.

use super::{Path, Step};
use crate::issue::Span;
use serde_json::{Map, Value};
use std::collections::HashMap;

/// An object with no more members than this is searched, not indexed.
const MOST_SEARCHED_MEMBERS: usize = 32;

#[derive(Debug, Clone)]
pub struct Document {
    pub value: Value,
    pub spans: Spans,
}

/// Mirrors a value: `children` are in the order of its items or members.
#[derive(Debug, Clone, Default)]
pub struct Spans {
    pub value: Span,
    /// Where the key starts, for a member; where the value does, otherwise.
    pub member_start: usize,
    pub children: Box<[Spans]>,
}

impl Spans {
    /// The value, with its key if it has one.
    pub fn member(&self) -> Span {
        Span::new(self.member_start, self.value.end)
    }

    pub fn remap(&mut self, offset: &impl Fn(usize) -> usize) {
        self.value = Span::new(offset(self.value.start), offset(self.value.end));
        self.member_start = offset(self.member_start);
        for child in &mut self.children {
            child.remap(offset);
        }
    }
}

/// Finds spans by path. It indexes wide objects once, so that many look-ups stay linear.
pub struct Locator<'d> {
    document: &'d Document,
    /// The position of each key, by the address of its object.
    wide_objects: HashMap<*const Map<String, Value>, HashMap<&'d str, usize>>,
}

impl<'d> Locator<'d> {
    pub fn new(document: &'d Document) -> Self {
        Self {
            document,
            wide_objects: HashMap::new(),
        }
    }

    /// The value at `path`, or its nearest ancestor that exists.
    pub fn value(&mut self, path: &Path) -> Span {
        self.find(path).value
    }

    /// The same, with its key.
    pub fn member(&mut self, path: &Path) -> Span {
        self.find(path).member()
    }

    pub fn locate(&mut self, path: &Path, with_key: bool) -> Span {
        if with_key {
            self.member(path)
        } else {
            self.value(path)
        }
    }

    fn find(&mut self, path: &Path) -> &'d Spans {
        let mut value = &self.document.value;
        let mut spans = &self.document.spans;
        for step in &path.0 {
            if let Some(child) = step.get(value)
                && let Some(position) = self.position(value, step)
                && let Some(child_spans) = spans.children.get(position)
            {
                value = child;
                spans = child_spans;
            } else {
                break;
            }
        }
        spans
    }

    /// Where the child at `step` comes among the children of `parent`.
    fn position(&mut self, parent: &'d Value, step: &Step) -> Option<usize> {
        match step {
            Step::Index(index) => Some(*index),
            Step::Key(key) => self.position_of_key(parent.as_object()?, key),
        }
    }

    fn position_of_key(&mut self, members: &'d Map<String, Value>, key: &str) -> Option<usize> {
        if members.len() <= MOST_SEARCHED_MEMBERS {
            return members.keys().position(|other| other == key);
        }
        let positions = self
            .wide_objects
            .entry(members)
            .or_insert_with(|| members.keys().map(String::as_str).zip(0..).collect());
        positions.get(key).copied()
    }
}
