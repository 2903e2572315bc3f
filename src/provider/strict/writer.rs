//! Writes an outline as a schema, within one provider's rules.

use super::{Objects, Relaxed, StrictRules, keywords};
use crate::json::Path;
use crate::json::outline::{
    Alternative, FormId, Keyword, NamedKey, OtherKeys, Outline, ROOT_PAIRS, Structure,
};
use crate::wording::{Phrase, phrase};
use serde_json::{Map, Value, json};
use std::collections::{HashMap, HashSet};

/// A form deeper than this becomes a definition, so that no chain of references nests without end.
const DEEPEST_INLINE: usize = 20;
const ANY_VALUE: &str = "any_value";
const PAIRS_DESCRIPTION: &str = "An object, written as a list of its keys and their values.";

struct SchemaWriter<'w> {
    outline: &'w Outline<'w>,
    rules: &'w StrictRules,
    /// How many places each form stands in.
    uses: Vec<usize>,
    pair_names: [&'static str; 2],
    is_empty_list_ambiguous: bool,
    /// The forms that were referred to, in that order, with their names under `$defs`.
    defined: Vec<(FormId, String)>,
    positions: HashMap<FormId, usize>,
    refers_to_any_value: bool,
    depth: usize,
    result: Relaxed,
}

pub fn write(outline: &Outline<'_>, rules: &StrictRules) -> Relaxed {
    let mut writer = SchemaWriter {
        outline,
        rules,
        uses: uses(outline),
        pair_names: outline.pair_names(),
        is_empty_list_ambiguous: outline.is_empty_list_ambiguous(),
        defined: Vec::new(),
        positions: HashMap::new(),
        refers_to_any_value: false,
        depth: 0,
        result: Relaxed::default(),
    };
    let mut schema = if writer.wraps_root() {
        closed_object([(ROOT_PAIRS, writer.form(Outline::ROOT, &Path::default()))])
    } else {
        writer.written_out(Outline::ROOT)
    };
    let definitions = writer.definitions();
    if !definitions.is_empty() {
        schema["$defs"] = definitions.into();
    }
    let mut result = writer.result;
    // One subschema may be part of several forms.
    for remarks in [&mut result.notes, &mut result.warnings] {
        let mut seen = HashSet::new();
        remarks.retain(|(path, remark)| seen.insert((path.clone(), remark.to_string())));
    }
    Relaxed { schema, ..result }
}

impl SchemaWriter<'_> {
    fn note(&mut self, path: Path, text: Phrase) {
        self.result.notes.push((path, text));
    }

    fn closes_objects(&self) -> bool {
        matches!(
            self.rules.objects,
            Objects::Closed | Objects::ClosedAndRequired
        )
    }

    fn wraps_root(&self) -> bool {
        self.closes_objects() && self.outline.is_root_a_map()
    }

    fn definitions(&mut self) -> Map<String, Value> {
        let mut definitions = Map::new();
        // Writing one may refer to more.
        while let Some((id, name)) = self.defined.get(definitions.len()).cloned() {
            definitions.insert(name, self.written_out(id));
        }
        if self.refers_to_any_value {
            let any_value = reference_to(ANY_VALUE);
            let mut branches = scalars();
            branches.push(json!({"type": "array", "items": any_value}));
            branches.push(self.pairs(any_value));
            branches.push(closed_object([]));
            definitions.insert(ANY_VALUE.into(), json!({"anyOf": branches}));
        }
        definitions
    }

    /// A form inside the schema at `parent`: written out, or as a reference.
    fn form(&mut self, id: FormId, parent: &Path) -> Value {
        let Some(path) = &self.outline.forms[id].path else {
            return self.any_value(parent);
        };
        let is_small = |one: &Alternative<'_>| {
            one.literals.is_none() && matches!(one.structure, Structure::Any | Structure::Scalar(_))
        };
        let is_small = self.outline.forms[id].alternatives.iter().all(is_small);
        if is_small || (self.uses[id] == 1 && self.depth < DEEPEST_INLINE) {
            return self.written_out(id);
        }
        if id == Outline::ROOT && !self.wraps_root() {
            return json!({"$ref": "#"});
        }
        let position = *self.positions.entry(id).or_insert(self.defined.len());
        if position == self.defined.len() {
            let name = self.unused_name(path);
            self.defined.push((id, name));
        }
        reference_to(&self.defined[position].1)
    }

    /// The name in the original where that is plain and free, since the model may read it.
    fn unused_name(&self, path: &Path) -> String {
        let last = Path::tokens(&path.pointer()).last().unwrap_or_default();
        let name = last.replace(|c: char| !c.is_ascii_alphanumeric(), "");
        if name.is_empty() || self.defined.iter().any(|(_, other)| *other == name) {
            return format!("{name}_{}", self.defined.len());
        }
        name
    }

    fn written_out(&mut self, id: FormId) -> Value {
        let form = &self.outline.forms[id];
        self.depth += 1;
        let mut branches = Vec::new();
        for alternative in &form.alternatives {
            let mut written = self.alternative(alternative);
            for label in &alternative.labels {
                if form.labels.iter().all(|own| own.value != label.value) {
                    label_schema(&mut written, label.name, label.value);
                }
            }
            branches.push(written);
        }
        self.depth -= 1;
        let mut schema = union(branches);
        for label in &form.labels {
            label_schema(&mut schema, label.name, label.value);
        }
        schema
    }

    fn alternative(&mut self, alternative: &Alternative<'_>) -> Value {
        let path = &alternative.path;
        let mut schema = match &alternative.structure {
            Structure::Any => self.any_value(path),
            Structure::Scalar(name) => json!({"type": name}),
            Structure::List { first, rest } => self.list(alternative, first, *rest),
            Structure::Map(values) => self.map(path, *values),
            Structure::Record { keys, others } => self.record(path, keys, *others),
        };
        if alternative.is_type_implied {
            let text =
                phrase!("is missing, so only the type that the other keywords suggest is sent");
            self.note(path.key("type"), text);
        }
        if let Some(literals) = &alternative.literals
            && schema["type"] != "null"
        {
            let options: Value = literals.iter().copied().cloned().collect();
            if keywords::lists_scalars(&options) && (self.rules.accepts)("enum", &options) {
                schema["enum"] = options;
            } else {
                self.note(path.key("enum"), phrase!("not sent; reask checks it"));
            }
        }
        for limit in &alternative.limits {
            self.add_limit(&mut schema, limit);
        }
        schema
    }

    fn add_limit(&mut self, schema: &mut Value, limit: &Keyword<'_>) {
        let Keyword { path, name, value } = limit;
        if *name == "oneOf" {
            self.note(path.key(name), phrase!("sent as anyOf"));
            return;
        }
        let has_room = schema.get("type").is_some() && schema.get(name).is_none();
        if !has_room || !(self.rules.accepts)(name, value) {
            if schema.get(name) != Some(value) {
                self.note(path.key(name), phrase!("not sent; reask checks it"));
            }
            return;
        }
        schema[name] = match value {
            Value::String(text) if *name == "pattern" => keywords::without_digit_class(text).into(),
            other => Value::clone(other),
        };
    }

    fn any_value(&mut self, path: &Path) -> Value {
        if !self.closes_objects() {
            return json!({});
        }
        if self.rules.allows_recursion {
            self.refers_to_any_value = true;
            return reference_to(ANY_VALUE);
        }
        let warning = phrase!(
            "allows any value, but the model can write no object there, and no list in a list; \
             describe the value, or use tool or prompt mode"
        );
        self.result.warnings.push((path.clone(), warning));
        let mut branches = scalars();
        branches.push(json!({"type": "array", "items": {"anyOf": scalars()}}));
        json!({"anyOf": branches})
    }

    fn list(&mut self, list: &Alternative<'_>, first: &[FormId], rest: Option<FormId>) -> Value {
        let mut items = Vec::new();
        for id in first.iter().chain(&rest) {
            items.push(self.form(*id, &list.path));
        }
        // Servers read `prefixItems` as a list of exactly that length.
        let demands_all = |limit: &Keyword<'_>| {
            limit.name == "minItems" && limit.value.as_u64() >= Some(first.len() as u64)
        };
        let is_tuple = !first.is_empty() && rest.is_none() && list.limits.iter().any(demands_all);
        if is_tuple && (self.rules.accepts)("prefixItems", &Value::Null) {
            return json!({"type": "array", "prefixItems": items});
        }
        if !first.is_empty() {
            let text = phrase!("sent as one schema for all items; reask checks their order");
            self.note(list.path.key("prefixItems"), text);
        }
        json!({"type": "array", "items": union(items)})
    }

    fn map(&mut self, path: &Path, values: FormId) -> Value {
        let values = self.form(values, path);
        if !self.closes_objects() {
            return json!({"type": "object", "additionalProperties": true_if_empty(values)});
        }
        let text =
            phrase!("sent as a list of key and value pairs, which is turned back into an object");
        self.note(path.clone(), text);
        let mut pairs = self.pairs(values);
        if !self.is_empty_list_ambiguous {
            return pairs;
        }
        pairs["minItems"] = 1.into();
        json!({"anyOf": [pairs, closed_object([])]})
    }

    fn pairs(&mut self, values: Value) -> Value {
        self.result.stand_ins.maps_as_pairs = true;
        let [key, value] = self.pair_names;
        let pair = closed_object([(key, json!({"type": "string"})), (value, values)]);
        json!({"type": "array", "description": PAIRS_DESCRIPTION, "items": pair})
    }

    fn record(&mut self, path: &Path, keys: &[NamedKey<'_>], others: OtherKeys) -> Value {
        let requires_all = self.rules.objects == Objects::ClosedAndRequired;
        let mut properties = Map::new();
        let mut required = Vec::new();
        let mut made_nullable = Vec::new();
        for key in keys {
            if self.outline.forms[key.form].alternatives.is_empty() {
                continue;
            }
            let mut schema = self.form(key.form, path);
            if requires_all && !key.is_required {
                made_nullable.push(key.name);
                schema = union(vec![schema, json!({"type": "null"})]);
            }
            if let Some(description) = key.description {
                label_schema(&mut schema, "description", description);
            }
            if requires_all || key.is_required {
                required.push(key.name);
            }
            properties.insert(key.name.into(), schema);
        }
        if !made_nullable.is_empty() {
            self.result.stand_ins.null_means_absent = true;
            let text = phrase!(
                "{keys} sent as required and nullable; a null there is read as absent",
                keys = made_nullable.join(", ")
            );
            self.note(path.key("required"), text);
        }
        let mut schema = json!({"type": "object", "properties": properties, "required": required});
        if let Some(others) = self.other_keys(path, others) {
            schema["additionalProperties"] = others;
        }
        schema
    }

    /// The `additionalProperties` of an object that names some keys.
    fn other_keys(&mut self, path: &Path, others: OtherKeys) -> Option<Value> {
        let path = path.key("additionalProperties");
        match (others, self.rules.objects) {
            (OtherKeys::Forbidden, _) => Some(false.into()),
            (OtherKeys::Unmentioned, Objects::AsWritten) => None,
            (OtherKeys::Unmentioned, Objects::ClosedByDefault) => {
                self.note(
                    path,
                    phrase!("read as false, so the model can add no other key"),
                );
                None
            }
            (OtherKeys::Unmentioned, _) => {
                self.note(
                    path,
                    phrase!("sent as false, so the model can add no other key"),
                );
                Some(false.into())
            }
            (OtherKeys::Wanted(values), Objects::AsWritten | Objects::ClosedByDefault) => {
                Some(true_if_empty(self.form(values, &path)))
            }
            (OtherKeys::Wanted(_), _) => {
                let warning = phrase!(
                    "the model can write only the named keys, so the others will be missing; \
                         put them in an object of their own, or use tool or prompt mode"
                );
                self.result.warnings.push((path, warning));
                Some(false.into())
            }
        }
    }
}

fn uses(outline: &Outline<'_>) -> Vec<usize> {
    let mut uses = vec![0; outline.forms.len()];
    uses[Outline::ROOT] = 1;
    for structure in outline.structures() {
        for id in structure.inner_forms() {
            uses[id] += 1;
        }
    }
    uses
}

fn reference_to(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

fn scalars() -> Vec<Value> {
    let names = ["string", "number", "boolean", "null"];
    names.iter().map(|name| json!({"type": name})).collect()
}

fn closed_object<const N: usize>(members: [(&str, Value); N]) -> Value {
    let mut properties = Map::new();
    for (name, schema) in members {
        properties.insert(name.into(), schema);
    }
    let required: Vec<&String> = properties.keys().collect();
    json!({
        "type": "object",
        "required": required,
        "properties": properties,
        "additionalProperties": false,
    })
}

fn true_if_empty(schema: Value) -> Value {
    if schema == json!({}) {
        return true.into();
    }
    schema
}

/// No provider takes anything beside a `$ref`.
fn label_schema(schema: &mut Value, keyword: &str, label: &Value) {
    if schema.get("$ref").is_none() && label.is_string() {
        schema[keyword] = label.clone();
    }
}

/// One flat `anyOf`, or the only branch.
fn union(branches: Vec<Value>) -> Value {
    let mut flat = Vec::new();
    for mut branch in branches {
        match branch.get_mut("anyOf").map(Value::take) {
            Some(Value::Array(inner)) => flat.extend(inner),
            _ => flat.push(branch),
        }
    }
    let mut seen = HashSet::new();
    flat.retain(|branch| seen.insert(branch.clone()));
    if flat.len() > 1 {
        return json!({"anyOf": flat});
    }
    // Where no value fits, any will do, since the checks refuse it.
    flat.pop().unwrap_or_else(|| json!({"type": "null"}))
}
