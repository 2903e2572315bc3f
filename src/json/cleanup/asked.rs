//! What cleanup knows of the answer that was asked for.

use crate::json::{Step, schema_tree};
use serde_json::Value;
use std::collections::HashSet;

const OTHER_KEYS_KEYWORDS: &[&str] = &[
    "additionalProperties",
    "patternProperties",
    "unevaluatedProperties",
];

/// The answer to look for in one reply.
#[derive(Clone, Copy)]
pub struct Sought<'q> {
    pub fits: &'q dyn Fn(&Value) -> bool,
    pub asked: &'q Asked,
    /// The tool that was to be called, when text came instead.
    pub tool: Option<&'q str>,
}

/// The top of a schema. The default is that of a schema which says nothing.
#[derive(Debug, Clone, Default)]
pub struct Asked {
    pub(super) root: RootKind,
    /// The keys that are named for the root, or for its items if it is a list.
    pub(super) keys: HashSet<String>,
    invites_other_keys: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum RootKind {
    Object,
    List,
    #[default]
    Any,
}

impl Asked {
    pub fn by(schema: &Value) -> Self {
        let mut nodes = schema_tree::alternatives(schema, vec![schema]);
        let root = RootKind::of(&nodes);
        if root == RootKind::List {
            let items = schema_tree::descend(schema, nodes, &Step::Index(0));
            nodes = schema_tree::alternatives(schema, items);
        }

        let mut asked = Self {
            root,
            ..Self::default()
        };
        for node in nodes {
            if let Some(properties) = node["properties"].as_object() {
                asked.keys.extend(properties.keys().cloned());
            }
            if let Some(required) = node["required"].as_array() {
                let names = required.iter().filter_map(Value::as_str);
                asked.keys.extend(names.map(String::from));
            }
            asked.invites_other_keys |= OTHER_KEYS_KEYWORDS
                .iter()
                .any(|keyword| node.get(keyword).is_some_and(|others| others != false));
        }
        asked
    }

    /// A patch is an object whose keys are paths, but models often send the whole value instead.
    pub fn as_patch(&self) -> Self {
        Self {
            root: RootKind::Any,
            keys: self.keys.clone(),
            invites_other_keys: true,
        }
    }

    pub(super) fn names(&self, key: &str) -> bool {
        self.keys.contains(key)
    }

    pub(super) fn names_a_key_of(&self, value: &Value) -> bool {
        let members = value.as_object();
        members.is_some_and(|members| members.keys().any(|key| self.names(key)))
    }

    /// Whether the answer is an object, or a list of them.
    pub(super) fn wants_records(&self) -> bool {
        match self.root {
            RootKind::Object => true,
            RootKind::List => !self.keys.is_empty(),
            RootKind::Any => false,
        }
    }

    /// Whether the author listed the keys, and any others are allowed only by oversight.
    pub(super) fn lists_its_keys(&self) -> bool {
        !self.keys.is_empty() && !self.invites_other_keys
    }
}

impl RootKind {
    fn of(nodes: &[&Value]) -> Self {
        let nodes = nodes.iter().filter_map(|node| node.as_object());
        let types: Vec<String> = nodes.flat_map(schema_tree::types).collect();
        let has = |name: &str| types.iter().any(|kind| kind == name);
        match (has("object"), has("array")) {
            (true, false) => Self::Object,
            (false, true) => Self::List,
            _ => Self::Any,
        }
    }
}
