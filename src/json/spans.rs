//! A value together with the place of each of its parts in the text it was read from.

use super::{Path, Step};
use crate::issue::Span;
use serde_json::{Map, Value};
use std::collections::HashMap;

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
    pub fn remap(&mut self, offset: &impl Fn(usize) -> usize) {
        self.value = Span::new(offset(self.value.start), offset(self.value.end));
        self.member_start = offset(self.member_start);
        self.children
            .iter_mut()
            .for_each(|child| child.remap(offset));
    }
}

/// Finds spans by path. It indexes wide objects once, so that many look-ups stay linear.
pub struct Locator<'d> {
    document: &'d Document,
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
        let spans = self.find(path);
        Span::new(spans.member_start, spans.value.end)
    }

    pub fn locate(&mut self, path: &Path, with_key: bool) -> Span {
        if with_key {
            self.member(path)
        } else {
            self.value(path)
        }
    }

    fn find(&mut self, path: &Path) -> &'d Spans {
        let (mut value, mut spans) = (&self.document.value, &self.document.spans);
        for step in &path.0 {
            let position = match (step, value) {
                (Step::Index(index), _) => Some(*index),
                (Step::Key(key), Value::Object(members)) => self.position(members, key),
                _ => None,
            };
            match (
                step.get(value),
                position.and_then(|at| spans.children.get(at)),
            ) {
                (Some(child), Some(child_spans)) => (value, spans) = (child, child_spans),
                _ => break,
            }
        }
        spans
    }

    fn position(&mut self, members: &'d Map<String, Value>, key: &str) -> Option<usize> {
        if members.len() <= 32 {
            return members.keys().position(|other| other == key);
        }
        let index = || members.keys().map(String::as_str).zip(0..).collect();
        self.wide_objects
            .entry(members)
            .or_insert_with(index)
            .get(key)
            .copied()
    }
}
