//! Where each part of a schema lies, and where its references lead.

use crate::json::{Path, children, schema_tree as tree};
use jsonschema::{Draft, Registry};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

/// The name under which a subschema can refer to the schema that it was taken from.
const ROOT_URI: &str = "json-schema:///reask-root";
const ESCAPED_IN_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/');

pub struct SchemaPlaces<'s> {
    root: &'s Value,
    pub registry: Registry<'s>,
    /// By address, since equal subschemas in two places are not the same one.
    pointers: HashMap<*const Value, String>,
}

impl<'s> SchemaPlaces<'s> {
    pub fn new(root: &'s Value, draft: Draft) -> Option<Self> {
        let builder = Registry::new().add(ROOT_URI, root).ok()?;
        let registry = builder.draft(draft).prepare().ok()?;
        let mut pointers = HashMap::new();
        index_pointers(root, String::new(), &mut pointers);
        Some(Self {
            root,
            registry,
            pointers,
        })
    }

    /// Whether a `$dynamicRef` can lead to several places, by the way that was taken to it.
    pub fn has_shifting_anchor(&self) -> bool {
        let mut seen = HashSet::new();
        let mut is_shifting = false;
        tree::walk(self.root, &mut |_, node| {
            if let Some(name) = node["$dynamicAnchor"].as_str()
                && !seen.insert(name)
            {
                // The outermost anchor wins, so one in the root's own document settles it.
                is_shifting |= self.target("", "$ref", &format!("#{name}")).is_none();
            }
        });
        is_shifting
    }

    /// A schema that means what `node` does in its place.
    pub fn link(&self, node: &Value) -> Value {
        if node.is_boolean() {
            return node.clone();
        }
        json!({"$ref": format!("{ROOT_URI}{}", fragment(self.pointer(node)))})
    }

    pub fn pointer(&self, node: &Value) -> &str {
        let pointer = self.pointers.get(&std::ptr::from_ref(node));
        pointer.map_or("", String::as_str)
    }

    pub fn draft_at(&self, pointer: &str) -> Option<Draft> {
        let root = self.registry.resolver(root_uri()?);
        let (_, _, draft) = root.lookup(&fragment(pointer)).ok()?.into_inner();
        Some(draft)
    }

    /// What a reference at `pointer` leads to, if that is a part of the schema.
    pub fn target(&self, pointer: &str, keyword: &str, reference: &str) -> Option<&'s Value> {
        let root = self.registry.resolver(root_uri()?);
        let holder = root.lookup(&fragment(pointer)).ok()?;
        let found = match keyword {
            "$dynamicRef" => holder.resolver().lookup_dynamic_ref(reference),
            "$recursiveRef" => holder.resolver().lookup_recursive_ref(),
            _ => holder.resolver().lookup(reference),
        };
        let address = std::ptr::from_ref(found.ok()?.contents());
        self.root.pointer(self.pointers.get(&address)?)
    }
}

fn root_uri() -> Option<jsonschema::Uri<String>> {
    jsonschema::uri::from_str(ROOT_URI).ok()
}

fn fragment(pointer: &str) -> String {
    format!("#{}", utf8_percent_encode(pointer, ESCAPED_IN_LINK))
}

/// A reference may point anywhere, so this takes in all that could be a schema.
fn index_pointers(node: &Value, pointer: String, pointers: &mut HashMap<*const Value, String>) {
    for (step, child) in children(node) {
        if child.is_object() || child.is_array() || child.is_boolean() {
            let below = Path(vec![step]).pointer();
            index_pointers(child, format!("{pointer}{below}"), pointers);
        }
    }
    pointers.insert(node, pointer);
}
