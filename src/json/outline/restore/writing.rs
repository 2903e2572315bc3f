//! The other way: a value as a model is asked to write it, for an example's answer.

use super::{Restorer, StandIns};
use crate::json::outline::{FormId, NamedKey, Outline, ROOT_PAIRS, Structure};
use serde_json::{Map, Value, json};

impl StandIns {
    /// Values of `schema` with these stand-ins, and with their keys in the schema's order, which
    /// a grammar enforces. `sent` is the schema as the provider gets it.
    pub fn write(self, schema: &Value, sent: &Value, values: &[&Value]) -> Vec<Value> {
        let Some(outline) = self.outline_of(schema) else {
            return values.iter().copied().cloned().collect();
        };
        let wraps_root = outline.is_root_a_map() && sent["properties"].get(ROOT_PAIRS).is_some();
        let mut writer = AnswerWriter {
            stand_ins: self,
            reader: Restorer::new(&outline, StandIns::default()),
        };
        let mut written = Vec::new();
        for value in values {
            let value = writer.write(Some(Outline::ROOT), value);
            written.push(if wraps_root {
                json!({ROOT_PAIRS: value})
            } else {
                value
            });
        }
        written
    }
}

struct AnswerWriter<'o> {
    stand_ins: StandIns,
    /// Tells which alternative a plain value follows.
    reader: Restorer<'o>,
}

impl AnswerWriter<'_> {
    fn write(&mut self, form: Option<FormId>, value: &Value) -> Value {
        let structure = match form {
            Some(form) => self.reader.structure_written(form, value),
            None => Some(&Structure::Any),
        };
        match (structure, value) {
            (Some(Structure::Record { keys, .. }), Value::Object(members)) => {
                self.record(keys, members)
            }
            (Some(Structure::Map(values)), Value::Object(members)) => {
                self.map(Some(*values), members)
            }
            (Some(Structure::Any), Value::Object(members)) => self.map(None, members),
            (Some(Structure::List { first, rest }), Value::Array(items)) => {
                self.list(first, *rest, items)
            }
            (Some(Structure::Any), Value::Array(items)) => self.list(&[], None, items),
            _ => value.clone(),
        }
    }

    fn record(&mut self, keys: &[NamedKey<'_>], members: &Map<String, Value>) -> Value {
        let mut written = Map::new();
        for key in keys {
            if let Some(member) = members.get(key.name) {
                written.insert(key.name.into(), self.write(Some(key.form), member));
            } else if self.stand_ins.null_means_absent {
                written.insert(key.name.into(), Value::Null);
            }
        }
        for (name, member) in members {
            written.entry(name).or_insert_with(|| member.clone());
        }
        written.into()
    }

    fn map(&mut self, values: Option<FormId>, members: &Map<String, Value>) -> Value {
        let mut written = Map::new();
        for (name, member) in members {
            written.insert(name.clone(), self.write(values, member));
        }
        let would_be_ambiguous = written.is_empty() && self.reader.is_empty_list_ambiguous;
        if !self.stand_ins.maps_as_pairs || would_be_ambiguous {
            return written.into();
        }
        let [key, content] = self.reader.pair_names;
        let pair = |(name, member)| json!({key: name, content: member});
        written.into_iter().map(pair).collect()
    }

    fn list(&mut self, first: &[FormId], rest: Option<FormId>, items: &[Value]) -> Value {
        let mut written = Vec::new();
        for (position, item) in items.iter().enumerate() {
            written.push(self.write(first.get(position).copied().or(rest), item));
        }
        written.into()
    }
}
