//! The sizes of a schema that providers put a limit on.

use crate::json::{Step, schema_tree as tree};
use crate::wording::{Phrase, phrase};
use serde_json::Value;

#[derive(Clone, Copy)]
pub enum Measure {
    Properties,
    /// Of objects inside one another, not counted through references.
    Levels,
    EnumValues,
    /// In the names of properties and definitions, and in the values of enums.
    Characters,
    OptionalKeys,
    Unions,
}

/// A warning for each limit that `schema` is past.
pub fn excesses(schema: &Value, limits: &[(Measure, usize)]) -> Vec<Phrase> {
    let mut warnings = Vec::new();
    for (measure, limit) in limits {
        let size = measure.of(schema);
        if size > *limit {
            warnings.push(phrase!(
                "has {size} {unit}, and the provider's published limit is {limit}; if the call is \
                 refused, use tool or prompt mode",
                size,
                unit = measure.unit(),
                limit
            ));
        }
    }
    warnings
}

/// The characters of the strings in an `enum`.
pub fn characters(options: &Value) -> usize {
    let options = options.as_array().into_iter().flatten();
    let strings = options.filter_map(Value::as_str);
    strings.map(|text| text.chars().count()).sum()
}

impl Measure {
    fn unit(self) -> Phrase {
        match self {
            Self::Properties => phrase!("properties"),
            Self::Levels => phrase!("levels of nesting"),
            Self::EnumValues => phrase!("enum values"),
            Self::Characters => phrase!("characters of names and enum values"),
            Self::OptionalKeys => phrase!("optional keys"),
            Self::Unions => phrase!("values of several types"),
        }
    }

    fn of(self, schema: &Value) -> usize {
        let mut size = 0;
        tree::walk(schema, &mut |path, node| match self {
            Self::Properties => size += names(node, "properties").count(),
            Self::Levels if node.get("properties").is_some() => {
                let descends = |step: &&Step| matches!(step, Step::Key(key) if key == "properties");
                size = size.max(1 + path.0.iter().filter(descends).count());
            }
            Self::Levels => {}
            Self::EnumValues => size += length(&node["enum"]),
            Self::Characters => {
                let all = names(node, "properties").chain(names(node, "$defs"));
                size += all.map(|name| name.chars().count()).sum::<usize>();
                size += characters(&node["enum"]);
            }
            Self::OptionalKeys => {
                let keys = names(node, "properties").count();
                size += keys.saturating_sub(length(&node["required"]));
            }
            Self::Unions => size += usize::from(node.get("anyOf").is_some()),
        });
        size
    }
}

fn names<'s>(node: &'s Value, keyword: &str) -> impl Iterator<Item = &'s String> {
    let members = node[keyword].as_object().into_iter().flatten();
    members.map(|(name, _)| name)
}

fn length(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}
