//! A schema drawn as the shape of its answer. Shown a JSON Schema, small models answer with it.

use crate::json::schema_tree::{self as tree, is_annotation};
use serde_json::{Map, Value};
use std::collections::HashMap;

/// Past this many references deep, definitions are named, so that no chain can exhaust the stack.
const INLINE_DEPTH: usize = 16;
/// Models copy the layout that they are shown, and one line costs the fewest tokens.
const LONGEST_LINE: usize = 200;

pub fn sketch(root: &Value) -> String {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    tree::walk(root, &mut |_, node| {
        if let Some(reference) = node.get("$ref").and_then(Value::as_str) {
            *uses.entry(reference).or_default() += 1;
        }
    });
    let mut sketcher = Sketcher {
        root,
        uses,
        named: Vec::new(),
        names: HashMap::new(),
        depth: 0,
    };
    let mut text = sketcher.shape(root).with_notes();
    let mut next = 0;
    while let Some((name, target)) = sketcher.named.get(next).cloned() {
        let definition = if std::ptr::eq(target, root) {
            "the whole shape above".into()
        } else {
            sketcher.shape(target).with_notes()
        };
        text += &format!("\nwhere {name} is {definition}");
        next += 1;
    }
    for example in root
        .get("examples")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
    {
        text += &format!("\nExample: {example}");
    }
    text
}

#[derive(Default)]
struct Shape {
    text: String,
    notes: Vec<String>,
}

impl Shape {
    fn of(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            notes: Vec::new(),
        }
    }

    /// The notes go in brackets, not in a comment, which small models would copy.
    fn with_notes(self) -> String {
        if self.notes.is_empty() {
            self.text
        } else {
            format!("{} ({})", self.text, self.notes.join("; "))
        }
    }

    fn union(mut shapes: Vec<Self>) -> Self {
        match shapes.len() {
            1 => shapes.remove(0),
            _ => Self::of(
                shapes
                    .into_iter()
                    .map(Self::with_notes)
                    .collect::<Vec<_>>()
                    .join(" | "),
            ),
        }
    }
}

fn enclosed(open: char, entries: &[String], close: char) -> Shape {
    let line = entries.join(", ");
    if line.len() <= LONGEST_LINE && !line.contains('\n') {
        return Shape::of(format!("{open}{line}{close}"));
    }
    Shape::of(format!(
        "{open}\n  {}\n{close}",
        entries.join(",\n").replace('\n', "\n  ")
    ))
}

struct Sketcher<'s> {
    root: &'s Value,
    uses: HashMap<&'s str, usize>,
    named: Vec<(String, &'s Value)>,
    names: HashMap<*const Value, String>,
    depth: usize,
}

impl<'s> Sketcher<'s> {
    fn shape(&mut self, schema: &Value) -> Shape {
        let Some(node) = schema.as_object() else {
            return Shape::of(if *schema == false { "never" } else { "any" });
        };
        self.depth += 1;
        let mut node = node.clone();
        if std::ptr::eq(schema, self.root) {
            node.shift_remove("examples");
        }
        let mut others = self.flatten(&mut node);
        let mut shape = self.own_shape(&mut node);
        if shape.text == "any" && !others.is_empty() {
            shape = others.remove(0);
        }
        for mut other in others {
            shape.text += &format!(" & {}", other.text);
            shape.notes.append(&mut other.notes);
        }
        shape.notes.splice(0..0, notes(node));
        self.depth -= 1;
        shape
    }

    /// Merges `$ref` and `allOf` into `node`. Returns the shapes that must also hold.
    fn flatten(&mut self, node: &mut Map<String, Value>) -> Vec<Shape> {
        let (mut others, mut parts, mut merged) = (Vec::new(), Vec::new(), 0);
        loop {
            parts.extend(take_list(node, "allOf").into_iter().rev());
            if let Some(Value::String(reference)) = node.shift_remove("$ref") {
                match tree::target(self.root, &reference) {
                    Some(target)
                        if merged < INLINE_DEPTH && self.is_inlined(&reference, target) =>
                    {
                        parts.push(target.clone())
                    }
                    Some(target) => others.push(Shape::of(self.name(&reference, target))),
                    None => others.push(Shape::of(format!("<{reference}>"))),
                }
            }
            let Some(part) = parts.pop() else { break };
            merged += 1;
            if !tree::merge(node, &part) {
                others.push(self.shape(&part));
            }
        }
        for keyword in ["anyOf", "oneOf"] {
            let branches: Vec<Shape> = take_list(node, keyword)
                .iter()
                .map(|branch| self.shape(branch))
                .collect();
            if !branches.is_empty() {
                others.push(Shape::union(branches));
                if !node.contains_key("properties")
                    && node.get("type").is_some_and(|kind| kind == "object")
                {
                    node.shift_remove("type");
                }
            }
        }
        others
    }

    fn is_inlined(&self, reference: &str, target: &Value) -> bool {
        let is_leaf = tree::children(target).is_empty() && target.get("$ref").is_none();
        let is_used_once = self.uses.get(reference).is_some_and(|uses| *uses == 1);
        is_leaf || (is_used_once && self.depth < INLINE_DEPTH && !std::ptr::eq(target, self.root))
    }

    fn name(&mut self, reference: &str, target: &'s Value) -> String {
        if let Some(name) = self.names.get(&std::ptr::from_ref(target)) {
            return name.clone();
        }
        let last = reference
            .rsplit(['/', '#'])
            .next()
            .filter(|last| !last.is_empty())
            .unwrap_or("Root");
        let mut name = last.trim_end_matches(".json").to_owned();
        if let Some(first) = name.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        if self.named.iter().any(|(other, _)| *other == name) {
            name += &self.named.len().to_string();
        }
        self.names.insert(target, name.clone());
        self.named.push((name.clone(), target));
        name
    }

    fn own_shape(&mut self, node: &mut Map<String, Value>) -> Shape {
        let mut types = tree::types(node);
        node.shift_remove("type");
        let literals: Vec<Value> = node
            .shift_remove("const")
            .map_or_else(|| take_list(node, "enum"), |only| vec![only]);
        if !literals.is_empty() {
            return Shape::of(
                literals
                    .iter()
                    .map(Value::to_string)
                    .collect::<Vec<_>>()
                    .join(" | "),
            );
        }
        if types.is_empty() {
            types.push("any".into());
        }
        let shapes = types.into_iter().map(|kind| match kind.as_str() {
            "object" => self.object(node),
            "array" => self.array(node),
            "string" => match node
                .get("format")
                .and_then(Value::as_str)
                .and_then(tree::format_pattern)
            {
                Some(pattern) => node
                    .shift_remove("format")
                    .map(|_| Shape::of(format!("\"{pattern}\"")))
                    .unwrap_or_default(),
                None => Shape::of(kind),
            },
            _ => Shape::of(kind),
        });
        Shape::union(shapes.collect())
    }

    fn object(&mut self, node: &mut Map<String, Value>) -> Shape {
        let required = take_list(node, "required");
        let required: Vec<&str> = required.iter().filter_map(Value::as_str).collect();
        let mut properties = take_map(node, "properties");
        for name in &required {
            properties.entry(*name).or_insert(Value::Bool(true));
        }
        let required: std::collections::HashSet<&str> = required.into_iter().collect();
        let mut members: Vec<(String, Shape)> = Vec::new();
        for (name, schema) in properties.iter().filter(|(_, schema)| **schema != false) {
            let mut shape = self.shape(schema);
            if !required.contains(name.as_str()) {
                shape.notes.insert(0, "optional".into());
            }
            members.push((Value::from(name.as_str()).to_string(), shape));
        }
        for (pattern, schema) in take_map(node, "patternProperties") {
            members.push((format!("<key matching {pattern}>"), self.shape(&schema)));
        }
        if let Some(schema) = node
            .shift_remove("additionalProperties")
            .filter(Value::is_object)
        {
            members.push(("<any key>".into(), self.shape(&schema)));
        }
        let entries: Vec<String> = members
            .into_iter()
            .map(|(key, shape)| format!("{key}: {}", shape.with_notes()))
            .collect();
        if entries.is_empty() {
            Shape::of("object")
        } else {
            enclosed('{', &entries, '}')
        }
    }

    fn array(&mut self, node: &mut Map<String, Value>) -> Shape {
        let (fixed, rest) = match node.shift_remove("items") {
            Some(Value::Array(fixed)) => (fixed, node.shift_remove("additionalItems")),
            rest => (take_list(node, "prefixItems"), rest),
        };
        let rest = rest.filter(|rest| *rest != false);
        if fixed.is_empty() {
            return Shape::of(format!(
                "[{}]",
                self.shape(&rest.unwrap_or(Value::Bool(true))).with_notes()
            ));
        }
        let mut entries: Vec<String> = fixed
            .iter()
            .map(|item| self.shape(item).with_notes())
            .collect();
        entries.extend(
            rest.map(|rest| format!("then any number of {}", self.shape(&rest).with_notes())),
        );
        enclosed('[', &entries, ']')
    }
}

fn take_list(node: &mut Map<String, Value>, keyword: &str) -> Vec<Value> {
    if let Some(Value::Array(items)) = node.shift_remove(keyword) {
        items
    } else {
        Vec::new()
    }
}

fn take_map(node: &mut Map<String, Value>, keyword: &str) -> Map<String, Value> {
    if let Some(Value::Object(members)) = node.shift_remove(keyword) {
        members
    } else {
        Map::new()
    }
}

/// The keywords that a shape cannot draw, in words. None that constrains a value is dropped.
fn notes(mut node: Map<String, Value>) -> Vec<String> {
    let plain = |value: &Value| {
        value.as_str().map_or_else(
            || value.to_string(),
            |text| text.split_whitespace().collect::<Vec<_>>().join(" "),
        )
    };
    let mut notes: Vec<String> = node.shift_remove("description").iter().map(plain).collect();
    // Draft 4 marks a bound as exclusive with a flag beside it.
    for (flag, bound) in [
        ("exclusiveMinimum", "minimum"),
        ("exclusiveMaximum", "maximum"),
    ] {
        if node.get(flag).is_some_and(Value::is_boolean)
            && node.shift_remove(flag) == Some(Value::Bool(true))
        {
            let limit = node.shift_remove(bound);
            node.extend(limit.map(|limit| (flag.into(), limit)));
        }
    }
    for (low, high, unit) in [
        ("minimum", "maximum", ""),
        ("minLength", "maxLength", " characters"),
        ("minItems", "maxItems", " items"),
        ("minProperties", "maxProperties", " keys"),
    ] {
        notes.extend(match (node.shift_remove(low), node.shift_remove(high)) {
            (Some(low), Some(high)) => Some(format!("{low} to {high}{unit}")),
            (Some(low), None) => Some(format!("at least {low}{unit}")),
            (None, Some(high)) => Some(format!("at most {high}{unit}")),
            (None, None) => None,
        });
    }
    let mut others = Map::new();
    for (keyword, value) in node {
        match keyword.as_str() {
            "exclusiveMinimum" => notes.push(format!("above {value}")),
            "exclusiveMaximum" => notes.push(format!("below {value}")),
            "multipleOf" => notes.push(format!("a multiple of {value}")),
            "pattern" => notes.push(format!("matches {}", value.as_str().unwrap_or_default())),
            "format" => notes.push(format!("format: {}", plain(&value))),
            "uniqueItems" => notes.extend((value == true).then(|| "no duplicates".into())),
            "default" => notes.push(format!("default {value}")),
            "examples" => notes.push(format!(
                "e.g. {}",
                value
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(Value::to_string)
                    .collect::<Vec<_>>()
                    .join(", ")
            )),
            _ if is_annotation(&keyword)
                || !tree::KEYWORDS.contains(&keyword.as_str())
                || value == false => {}
            _ => drop(others.insert(keyword, value)),
        }
    }
    notes.extend(
        (!others.is_empty()).then(|| format!("must also satisfy {}", Value::Object(others))),
    );
    notes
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
