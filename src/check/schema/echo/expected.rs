//! What the schema has at one place, and so what the sketch drew there.

use crate::json::{Path, Step, schema_tree as tree};
use crate::prompt::sketch;
use serde_json::Value;

pub(super) struct Expected<'s> {
    nodes: Vec<&'s Value>,
    pub is_optional: bool,
}

impl<'s> Expected<'s> {
    pub fn at(root: &'s Value, path: &Path) -> Self {
        let mut nodes = tree::alternatives(root, vec![root]);
        let mut is_optional = false;
        for step in &path.0 {
            is_optional = matches!(step, Step::Key(key) if !is_required(&nodes, key));
            let mut below = tree::descend(root, nodes.clone(), step);
            if below.is_empty() && matches!(step, Step::Key(_)) {
                let maps = nodes.iter().map(|node| &node["patternProperties"]);
                below.extend(
                    maps.filter_map(Value::as_object)
                        .flat_map(|map| map.values()),
                );
            }
            nodes = tree::alternatives(root, below);
        }
        Self { nodes, is_optional }
    }

    fn texts(&self, keyword: &'static str) -> impl Iterator<Item = &'s str> {
        self.nodes
            .iter()
            .filter_map(move |node| node[keyword].as_str())
    }

    /// The values that `enum` and `const` list.
    pub fn choices(&self) -> Vec<&'s Value> {
        let mut choices = Vec::new();
        for node in &self.nodes {
            choices.extend(node.get("const"));
            choices.extend(node["enum"].as_array().into_iter().flatten());
        }
        choices
    }

    /// Whether `text` spells one of the choices.
    pub fn offers(&self, text: &str) -> bool {
        let literal = text.parse::<Value>().ok();
        let is_it = |choice: &&Value| **choice == *text || literal.as_ref() == Some(*choice);
        self.choices().iter().any(is_it)
    }

    /// Whether the schema's author gave `text` as a value.
    pub fn suggests(&self, text: &str) -> bool {
        let examples = self
            .nodes
            .iter()
            .filter_map(|node| node["examples"].as_array());
        self.offers(text)
            || self.texts("default").any(|default| default == text)
            || examples.flatten().any(|example| example == text)
    }

    /// The types that are open to any value, and not narrowed to choices.
    pub fn open_types(&self) -> Vec<String> {
        let nodes = self.nodes.iter().filter_map(|node| node.as_object());
        let open = nodes.filter(|node| !node.contains_key("enum") && !node.contains_key("const"));
        open.flat_map(tree::types).collect()
    }

    pub fn has_type(&self, name: &str) -> bool {
        let nodes = self.nodes.iter().filter_map(|node| node.as_object());
        let types: Vec<String> = nodes.flat_map(tree::types).collect();
        let takes_any = !self.nodes.is_empty() && types.is_empty() && self.choices().is_empty();
        types.iter().any(|kind| kind == name) || (takes_any && name == "any")
    }

    pub fn declares(&self, key: &str) -> bool {
        let mut nodes = self.nodes.iter();
        nodes.any(|node| node["properties"].get(key).is_some())
    }

    pub fn takes_null(&self) -> bool {
        self.has_type("null") || self.choices().contains(&&Value::Null)
    }

    /// The format that the sketch draws as `text`.
    pub fn format_drawn_as(&self, text: &str) -> Option<&'s str> {
        self.texts("format")
            .find(|format| tree::format_pattern(format) == Some(text))
    }

    /// Whether the sketch names a definition so. Namesakes are numbered there.
    pub fn has_definition(&self, word: &str) -> bool {
        self.texts("$ref").any(|reference| {
            let number = word.strip_prefix(&sketch::type_name(reference));
            number.is_some_and(|number| number.chars().all(|c| c.is_ascii_digit()))
        })
    }

    pub fn descriptions(&self) -> impl Iterator<Item = String> {
        let lines = self.texts("description").map(sketch::in_one_line);
        lines.filter(|line| !line.is_empty())
    }

    /// Whether `note`, without its brackets, holds the description.
    pub fn is_described_in(&self, note: &str) -> bool {
        self.descriptions().any(|line| note.contains(&line))
    }
}

fn is_required(nodes: &[&Value], key: &str) -> bool {
    let lists = nodes.iter().filter_map(|node| node["required"].as_array());
    lists.flatten().any(|name| name == key)
}
