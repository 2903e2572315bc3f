//! A schema drawn as the shape of its answer. Shown a JSON Schema, small models answer with it.

mod drawing;
mod notes;
mod references;

pub use notes::{in_one_line, is_note, optional};
pub use references::type_name;

use crate::json::schema_tree as tree;
use crate::wording::{for_model, marked_for_model, translated_for_model};
use drawing::{Drawing, join_json};
use notes::begins_as;
use references::References;
use serde_json::{Map, Value};
use std::collections::HashSet;

/// A copy of a schema's keywords. Each is taken out as it is drawn, and those left become notes.
type Undrawn = Map<String, Value>;

/// Past this many references deep, definitions are named, so that no chain can exhaust the stack.
const INLINE_DEPTH: usize = 16;

const DEFINITION: &str = marked_for_model!("where {name} is {meaning}");
const EXAMPLE: &str = marked_for_model!("Example: {example}");
const KEY_PATTERN: &str = marked_for_model!("<key matching {pattern}>");

/// What leads the items that may follow those of a tuple.
pub fn further_items() -> &'static str {
    translated_for_model(marked_for_model!("then any number of"))
}

/// Whether `line` begins as the lines below a shape do.
pub fn is_line_below(line: &str) -> bool {
    begins_as(line, DEFINITION) || begins_as(line, EXAMPLE)
}

/// Whether `key` is what a sketch draws for keys that it cannot name.
pub fn is_stand_in_key(key: &str) -> bool {
    key == for_model!("<any key>") || begins_as(key, KEY_PATTERN)
}

pub fn sketch(root: &Value) -> String {
    let mut sketcher = Sketcher {
        root,
        references: References::count(root),
        depth: 0,
    };
    let mut text = sketcher.draw(root).with_notes();
    // Drawing one definition may name more.
    while let Some(definition) = sketcher.references.next_to_define() {
        let meaning = if sketcher.is_root(definition.schema) {
            for_model!("the whole shape above")
        } else {
            sketcher.draw(definition.schema).with_notes()
        };
        text.push('\n');
        text += &for_model!("where {name} is {meaning}", name = definition.name, meaning);
    }
    if let Some(Value::Array(examples)) = root.get("examples") {
        for example in examples {
            text.push('\n');
            text += &for_model!("Example: {example}", example);
        }
    }
    text
}

struct Sketcher<'s> {
    root: &'s Value,
    references: References<'s>,
    /// How many schemas are being drawn, one inside another.
    depth: usize,
}

impl Sketcher<'_> {
    fn is_root(&self, schema: &Value) -> bool {
        std::ptr::eq(schema, self.root)
    }

    fn draw(&mut self, schema: &Value) -> Drawing {
        let mut node = match schema {
            Value::Object(node) => node.clone(),
            Value::Bool(false) => return Drawing::of("never"),
            _ => return Drawing::any(),
        };
        // The root's examples come last, on lines of their own.
        if self.is_root(schema) {
            node.shift_remove("examples");
        }
        self.depth += 1;
        let mut others = self.merge_parts(&mut node);
        others.extend(self.draw_unions(&mut node));
        let own = self.draw_own(&mut node);
        self.depth -= 1;

        let mut drawing = own.intersect(others);
        drawing.prepend_notes(notes::of(node));
        drawing
    }

    /// Merges `$ref` and `allOf` into `node`. Draws what could not be merged and must also hold.
    fn merge_parts(&mut self, node: &mut Undrawn) -> Vec<Drawing> {
        let mut unmerged = Vec::new();
        let mut pending = Vec::new();
        let mut parts_taken = 0;
        // Merging a part may bring in its own `$ref` and `allOf`.
        loop {
            pending.extend(take_list(node, "allOf").into_iter().rev());
            if let Some(Value::String(reference)) = node.shift_remove("$ref") {
                match tree::target(self.root, &reference) {
                    Some(target)
                        if parts_taken < INLINE_DEPTH && self.inlines(&reference, target) =>
                    {
                        pending.push(target.clone());
                    }
                    Some(target) => {
                        let name = self.references.name(&reference, target);
                        unmerged.push(Drawing::of(name));
                    }
                    None => unmerged.push(Drawing::of(format!("<{reference}>"))),
                }
            }
            let Some(part) = pending.pop() else {
                return unmerged;
            };
            parts_taken += 1;
            if !tree::merge(node, &part) {
                unmerged.push(self.draw(&part));
            }
        }
    }

    /// Whether `target` is drawn in the place of `reference`, rather than named.
    fn inlines(&self, reference: &str, target: &Value) -> bool {
        let is_leaf = tree::children(target).is_empty() && target.get("$ref").is_none();
        if is_leaf {
            return true;
        }
        self.references.is_used_once(reference)
            && self.depth < INLINE_DEPTH
            && !self.is_root(target)
    }

    fn draw_unions(&mut self, node: &mut Undrawn) -> Vec<Drawing> {
        let mut unions = Vec::new();
        for keyword in ["anyOf", "oneOf"] {
            let mut branches = Vec::new();
            for branch in take_list(node, keyword) {
                branches.push(self.draw(&branch));
            }
            if !branches.is_empty() {
                unions.push(Drawing::union(branches));
            }
        }
        // A bare `object` would say nothing that the branches do not.
        let is_object = node.get("type").is_some_and(|kind| kind == "object");
        if !unions.is_empty() && is_object && !node.contains_key("properties") {
            node.shift_remove("type");
        }
        unions
    }

    /// Draws the literals that `node` allows, or else its types.
    fn draw_own(&mut self, node: &mut Undrawn) -> Drawing {
        let types = tree::types(node);
        node.shift_remove("type");
        let literals = match node.shift_remove("const") {
            Some(only) => vec![only],
            None => take_list(node, "enum"),
        };
        if !literals.is_empty() {
            return Drawing::of(join_json(&literals, " | "));
        }
        if types.is_empty() {
            return Drawing::any();
        }
        let mut drawings = Vec::new();
        for kind in types {
            drawings.push(match kind.as_str() {
                "object" => self.draw_object(node),
                "array" => self.draw_array(node),
                "string" => draw_string(node),
                _ => Drawing::of(kind),
            });
        }
        Drawing::union(drawings)
    }

    fn draw_object(&mut self, node: &mut Undrawn) -> Drawing {
        let mut members = self.draw_properties(node);
        for (pattern, schema) in take_map(node, "patternProperties") {
            let value = self.draw(&schema).with_notes();
            let key = for_model!("<key matching {pattern}>", pattern);
            members.push(format!("{key}: {value}"));
        }
        if let Some(schema) = node.shift_remove("additionalProperties")
            && schema.is_object()
        {
            let value = self.draw(&schema).with_notes();
            let key = for_model!("<any key>");
            members.push(format!("{key}: {value}"));
        }
        if members.is_empty() {
            return Drawing::of("object");
        }
        Drawing::enclosed('{', &members, '}')
    }

    /// `"key": value` for each key that is declared or required, unless it is forbidden.
    fn draw_properties(&mut self, node: &mut Undrawn) -> Vec<String> {
        let mut properties = take_map(node, "properties");
        let mut required = HashSet::new();
        for name in take_list(node, "required") {
            if let Value::String(name) = name {
                properties.entry(&name).or_insert(Value::Bool(true));
                required.insert(name);
            }
        }
        let mut members = Vec::new();
        for (name, schema) in properties {
            if schema == false {
                continue;
            }
            let mut value = self.draw(&schema);
            if !required.contains(&name) {
                value.prepend_notes(vec![optional().into()]);
            }
            members.push(format!("{}: {}", Value::String(name), value.with_notes()));
        }
        members
    }

    fn draw_array(&mut self, node: &mut Undrawn) -> Drawing {
        // Before 2020-12, the leading items were a list under `items`.
        let (leading, rest) = match node.shift_remove("items") {
            Some(Value::Array(leading)) => (leading, node.shift_remove("additionalItems")),
            rest => (take_list(node, "prefixItems"), rest),
        };
        let rest = rest.filter(|schema| *schema != false);
        if leading.is_empty() {
            let item = match rest {
                Some(schema) => self.draw(&schema),
                None => Drawing::any(),
            };
            return Drawing::of(format!("[{}]", item.with_notes()));
        }
        let mut items = Vec::new();
        for schema in leading {
            items.push(self.draw(&schema).with_notes());
        }
        if let Some(schema) = rest {
            let item = self.draw(&schema).with_notes();
            items.push(format!("{} {item}", further_items()));
        }
        Drawing::enclosed('[', &items, ']')
    }
}

fn draw_string(node: &mut Undrawn) -> Drawing {
    if let Some(Value::String(format)) = node.get("format")
        && let Some(pattern) = tree::format_pattern(format)
    {
        node.shift_remove("format");
        return Drawing::of(format!("\"{pattern}\""));
    }
    Drawing::of("string")
}

fn take_list(node: &mut Undrawn, keyword: &str) -> Vec<Value> {
    match node.shift_remove(keyword) {
        Some(Value::Array(items)) => items,
        _ => Vec::new(),
    }
}

fn take_map(node: &mut Undrawn, keyword: &str) -> Map<String, Value> {
    match node.shift_remove(keyword) {
        Some(Value::Object(members)) => members,
        _ => Map::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn keeps_descriptions_bounds_enums_references_unions_and_examples() {
        insta::assert_snapshot!(sketch(&json!({
            "type": "object",
            "properties": {
                "id": {"type": "integer", "minimum": 1, "exclusiveMaximum": 10, "description": "番号"},
                "day": {"type": ["string", "null"], "format": "date"},
                "tags": {"type": "array", "items": {"$ref": "#/$defs/tag"}, "uniqueItems": true},
                "pay": {"oneOf": [
                    {"properties": {"kind": {"const": "card"}, "last4": {"type": "string", "pattern": "^[0-9]{4}$"}}, "required": ["kind", "last4"]},
                    {"properties": {"kind": {"const": "cash"}}, "required": ["kind"]}]},
                "tree": {"$ref": "#/$defs/node"},
                "both": {"allOf": [{"properties": {"a": {"type": "number"}}, "required": ["a"]}, {"properties": {"b": {"not": {"const": 1}}}}]}
            },
            "required": ["id", "day", "pay", "tree", "both"],
            "$defs": {
                "tag": {"enum": ["a", "b"]},
                "node": {"type": "object", "properties": {"children": {"type": "array", "items": {"$ref": "#/$defs/node"}}}, "required": ["children"]}
            },
            "examples": [{"id": 1}]
        })));
    }

    #[test]
    fn references_that_fan_out_or_loop_stay_small() {
        let next = |level: usize| json!({"$ref": format!("#/$defs/d{}", (level + 1) % 60)});
        let definitions: Map<String, Value> = (0..60)
            .map(|level| {
                (
                    format!("d{level}"),
                    json!({"anyOf": [next(level), next(level)]}),
                )
            })
            .collect();
        assert!(sketch(&json!({"$ref": "#/$defs/d0", "$defs": definitions})).len() < 3000);
        assert_eq!(
            sketch(&json!({"type": "array", "items": {"$ref": "#"}})),
            "[Root]\nwhere Root is the whole shape above"
        );
    }
}
