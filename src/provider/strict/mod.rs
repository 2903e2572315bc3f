//! The part of a schema that a provider's strict mode accepts. Replies are always checked
//! against the original, so what is left out here is still enforced by the loop.

pub mod keywords;

use super::api::Api;
use crate::json::{Path, schema_tree as tree};
use crate::limits;
use serde_json::{Map, Value, json};
use std::collections::HashSet;

/// What one API's strict mode takes.
pub struct StrictRules {
    pub objects: Objects,
    /// Asked of each keyword that not every API takes.
    pub accepts: fn(keyword: &str, value: &Value) -> bool,
    /// Why a schema cannot be sent at all, with the next step.
    pub refusal: fn(schema: &Value) -> Option<&'static str>,
    /// Without `const`, it is sent as an `enum` of one.
    pub has_const: bool,
}

/// How an object's schema must be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Objects {
    AsWritten,
    /// With `additionalProperties: false`.
    Closed,
    /// Closed, and with every key required.
    ClosedAndRequired,
}

#[derive(Debug)]
pub struct Relaxed {
    pub schema: Value,
    /// Each difference from the original, at the keyword that it concerns.
    pub notes: Vec<(Path, String)>,
    /// Why the schema cannot be sent at all.
    pub refusal: Option<String>,
    pub null_means_absent: bool,
}

impl Relaxed {
    pub fn usable(self) -> Result<Self, String> {
        match self.refusal {
            Some(refusal) => Err(refusal),
            None => Ok(self),
        }
    }

    pub fn summary(&self) -> Vec<String> {
        self.notes
            .iter()
            .map(|(path, note)| format!("{}: {note}", path.pointer()))
            .collect()
    }
}

pub fn relax(original: &Value, api: &dyn Api) -> Relaxed {
    let rules = api.strict_rules();
    let mut schema = with_root_written_out(original);
    let mut notes = Vec::new();
    let mut objects = Vec::new();
    tree::walk_mut(&mut schema, &Path::default(), &mut |path, members| {
        let mut node = SchemaNode {
            members,
            path,
            notes: &mut notes,
        };
        node.merge_all_of(original);
        node.simplify_choices();
        node.isolate_reference();
        node.spell_out_literals(&rules);
        node.drop_unaccepted(&rules);
        if rules.objects != Objects::AsWritten && node.is_object() {
            node.close();
            objects.push(path.clone());
        }
    });
    let mut null_means_absent = false;
    if rules.objects == Objects::ClosedAndRequired {
        // Innermost first, since this moves what lies below.
        for path in objects.iter().rev() {
            if let Some(Value::Object(members)) = schema.pointer_mut(&path.pointer()) {
                let mut node = SchemaNode {
                    members,
                    path,
                    notes: &mut notes,
                };
                null_means_absent |= node.require_all();
            }
        }
    }
    Relaxed {
        schema,
        notes,
        refusal: (rules.refusal)(original).map(String::from),
        null_means_absent,
    }
}

/// What `node` refers to, if it is a reference.
fn referred<'s>(root: &'s Value, node: &'s Value) -> Option<&'s Value> {
    tree::target(root, node["$ref"].as_str()?)
}

/// No provider takes a root that is only a reference.
fn with_root_written_out(original: &Value) -> Value {
    let mut root = original.as_object().cloned().unwrap_or_default();
    if let Some(target) = referred(original, original) {
        root.shift_remove("$ref");
        tree::merge(&mut root, target);
    }
    root.into()
}

pub fn has_object_root(schema: &Value) -> bool {
    let root = referred(schema, schema).unwrap_or(schema);
    root.as_object()
        .is_some_and(|root| tree::types(root) == ["object"] || root.contains_key("allOf"))
}

pub fn is_recursive(schema: &Value) -> bool {
    leads_back(schema, schema, &mut Vec::new(), &mut HashSet::new())
}

/// Whether a reference under `node` leads to one of those that are being followed.
fn leads_back<'s>(
    root: &'s Value,
    node: &'s Value,
    following: &mut Vec<&'s str>,
    seen: &mut HashSet<&'s str>,
) -> bool {
    let mut references = Vec::new();
    tree::walk(node, &mut |_, one| references.extend(one["$ref"].as_str()));
    for reference in references {
        if following.contains(&reference) || following.len() > limits::NESTING {
            return true;
        }
        if seen.insert(reference)
            && let Some(target) = tree::target(root, reference)
        {
            following.push(reference);
            if leads_back(root, target, following, seen) {
                return true;
            }
            following.pop();
        }
    }
    false
}

/// One schema inside the whole, being rewritten.
struct SchemaNode<'n> {
    members: &'n mut Map<String, Value>,
    path: &'n Path,
    notes: &'n mut Vec<(Path, String)>,
}

impl SchemaNode<'_> {
    fn note(&mut self, keyword: &str, text: &str) {
        self.notes.push((self.path.key(keyword), text.into()));
    }

    fn has(&self, keyword: &str) -> bool {
        self.members.contains_key(keyword)
    }

    fn is_object(&self) -> bool {
        tree::types(self.members)
            .iter()
            .any(|name| name == "object")
    }

    /// Takes out the keywords that fail `is_kept`, and returns those that asserted something.
    fn keep_only(&mut self, is_kept: impl Fn(&str, &Value) -> bool) -> Vec<String> {
        let mut dropped = Vec::new();
        for (keyword, value) in std::mem::take(self.members) {
            if is_kept(&keyword, &value) {
                self.members.insert(keyword, value);
            } else if !tree::is_annotation(&keyword) {
                dropped.push(keyword);
            }
        }
        dropped
    }

    fn merge_all_of(&mut self, root: &Value) {
        let Some(Value::Array(parts)) = self.members.shift_remove("allOf") else {
            return;
        };
        let mut is_whole = true;
        for part in &parts {
            let merged = match referred(root, part) {
                // A part that refers on is left as a reference, so that merging cannot loop.
                Some(target) if !target.to_string().contains("$ref") => target,
                _ => part,
            };
            is_whole &= tree::merge(self.members, merged);
        }
        if is_whole {
            self.note("allOf", "merged into one schema");
        } else {
            self.note("allOf", "partly sent; reask checks it");
        }
    }

    /// Leaves at most a bare `anyOf`, which every provider takes.
    fn simplify_choices(&mut self) {
        if let Some(branches) = self.members.shift_remove("oneOf") {
            self.members.entry("anyOf").or_insert(branches);
            self.note("oneOf", "sent as anyOf");
        }
        if self.has("anyOf") && self.has("properties") {
            self.members.shift_remove("anyOf");
            self.note("anyOf", "not sent beside properties; reask checks it");
        }
        if self.has("anyOf") {
            self.members.shift_remove("type");
        }
    }

    fn isolate_reference(&mut self) {
        if !self.has("$ref") {
            return;
        }
        let is_kept =
            |keyword: &str, _: &Value| matches!(keyword, "$ref" | "$defs" | "definitions");
        for keyword in self.keep_only(is_kept) {
            self.note(&keyword, "not sent beside $ref; reask checks it");
        }
    }

    /// Some providers want a `type` everywhere, so it is written where it is only implied.
    fn spell_out_literals(&mut self, rules: &StrictRules) {
        if !rules.has_const
            && let Some(only) = self.members.shift_remove("const")
        {
            self.members.insert("enum".into(), json!([only]));
        }
        let lists_strings = match (self.members.get("enum"), self.members.get("const")) {
            (Some(Value::Array(options)), _) => options.iter().all(Value::is_string),
            (_, Some(only)) => only.is_string(),
            _ => false,
        };
        let implied = if lists_strings {
            Some("string".into())
        } else {
            tree::types(self.members).pop()
        };
        if !self.has("anyOf")
            && let Some(implied) = implied
        {
            self.members.entry("type").or_insert(implied.into());
        }
    }

    fn drop_unaccepted(&mut self, rules: &StrictRules) {
        let is_kept = |keyword: &str, value: &Value| {
            keywords::is_universal(keyword, value) || (rules.accepts)(keyword, value)
        };
        for keyword in self.keep_only(is_kept) {
            if tree::KEYWORDS.contains(&keyword.as_str()) {
                self.note(&keyword, "not sent; reask checks it");
            }
        }
        if let Some(Value::String(pattern)) = self.members.get_mut("pattern") {
            *pattern = keywords::without_digit_class(pattern);
        }
    }

    fn close(&mut self) {
        let before = self
            .members
            .insert("additionalProperties".into(), false.into());
        if before != Some(Value::Bool(false)) {
            self.note(
                "additionalProperties",
                "sent as false, so the model can add no other key",
            );
        }
        self.members.entry("properties").or_insert(json!({}));
    }

    /// Returns whether some optional key had to be made nullable.
    fn require_all(&mut self) -> bool {
        let required = match self.members.get("required") {
            Some(Value::Array(names)) => names.clone(),
            _ => Vec::new(),
        };
        let mut names = Vec::new();
        let mut optional = Vec::new();
        if let Some(Value::Object(properties)) = self.members.get_mut("properties") {
            for (name, schema) in properties {
                names.push(name.clone());
                if !required.iter().any(|other| other == name) {
                    optional.push(name.clone());
                    *schema = json!({"anyOf": [schema, {"type": "null"}]});
                }
            }
        }
        self.members.insert("required".into(), names.into());
        if optional.is_empty() {
            return false;
        }
        let note = format!(
            "{} sent as required and nullable; a null there is read as absent",
            optional.join(", ")
        );
        self.note("required", &note);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::provider::api::{self, APIS};

    #[test]
    fn each_provider_gets_its_own_subset_and_the_user_is_told() {
        let schema = json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "type": "object",
            "required": ["title", "kind"],
            "properties": {
                "title": {"type": "string", "maxLength": 5000, "pattern": "^\\d[\\d-]+$"},
                "kind": {
                    "oneOf": [{"const": "a"}, {"type": "integer", "minimum": 1, "not": {"const": 3}}],
                },
                "tags": {
                    "type": "array",
                    "items": {"type": "string", "format": "uri"},
                    "uniqueItems": true,
                    "minItems": 2,
                },
            },
        });
        let describe = |api: &dyn Api| {
            let relaxed = relax(&schema, api);
            format!(
                "{}\n{}\n{}\n\n",
                api.name(),
                relaxed.schema,
                relaxed.summary().join("\n")
            )
        };
        insta::assert_snapshot!(APIS.iter().copied().map(describe).collect::<String>());
    }

    #[test]
    fn what_cannot_be_sent_is_refused_with_advice() {
        let anthropic = api::named("anthropic").unwrap();
        let responses = api::named("openai-responses").unwrap();
        let outline = json!({
            "type": "object",
            "properties": {"children": {"type": "array", "items": {"$ref": "#"}}},
        });
        assert!(
            relax(&outline, anthropic)
                .usable()
                .unwrap_err()
                .contains("recursive")
        );
        assert!(relax(&outline, responses).usable().is_ok());
        assert!(
            relax(&json!({"type": "array"}), responses)
                .usable()
                .unwrap_err()
                .contains("object at the root")
        );
    }
}
