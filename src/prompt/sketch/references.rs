//! The names that a sketch gives to schemas which it does not draw in place.

use crate::json::schema_tree as tree;
use serde_json::Value;
use std::collections::HashMap;

/// A schema that is drawn once, after the root.
#[derive(Clone)]
pub(super) struct NamedSchema<'s> {
    pub name: String,
    pub schema: &'s Value,
}

#[derive(Default)]
pub(super) struct References<'s> {
    /// How often each `$ref` occurs.
    uses: HashMap<&'s str, usize>,
    /// In the order in which they were named.
    named: Vec<NamedSchema<'s>>,
    /// Their names by address, since one schema can be referred to in several ways.
    names: HashMap<*const Value, String>,
    /// How many of `named` have been handed out to be defined.
    defined: usize,
}

impl<'s> References<'s> {
    pub fn count(root: &'s Value) -> Self {
        let mut references = Self::default();
        tree::walk(root, &mut |_, node| {
            if let Some(Value::String(reference)) = node.get("$ref") {
                *references.uses.entry(reference).or_default() += 1;
            }
        });
        references
    }

    pub fn is_used_once(&self, reference: &str) -> bool {
        self.uses.get(reference) == Some(&1)
    }

    /// The name of `target`. The first reference to reach it gives it one.
    pub fn name(&mut self, reference: &str, target: &'s Value) -> String {
        let address = std::ptr::from_ref(target);
        if let Some(name) = self.names.get(&address) {
            return name.clone();
        }
        let mut name = type_name(reference);
        if self.named.iter().any(|other| other.name == name) {
            name += &self.named.len().to_string();
        }
        self.names.insert(address, name.clone());
        self.named.push(NamedSchema {
            name: name.clone(),
            schema: target,
        });
        name
    }

    pub fn next_to_define(&mut self) -> Option<NamedSchema<'s>> {
        let next = self.named.get(self.defined)?.clone();
        self.defined += 1;
        Some(next)
    }
}

/// `Node` for `#/$defs/node`, and `Root` for `#`.
pub fn type_name(reference: &str) -> String {
    let last = reference.rsplit(['/', '#']).next().unwrap_or_default();
    if last.is_empty() {
        return "Root".into();
    }
    let mut name = last.trim_end_matches(".json").to_owned();
    if let Some(initial) = name.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    name
}
