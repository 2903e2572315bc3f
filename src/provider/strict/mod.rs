//! A schema in the form that a provider's strict mode or tool takes. Every value that the original
//! accepts can be written in that form, or a note says at which path it cannot. Replies are always
//! checked against the original, so what is left out here is still enforced by the loop.

pub mod keywords;
pub mod size;
#[cfg(test)]
mod tests;
mod writer;

use super::api::Api;
use crate::json::outline::{Outline, RootChoice, StandIns};
use crate::json::{Path, schema_tree as tree};
use crate::task::settings::Mode;
use crate::wording::{Phrase, phrase};
use serde_json::Value;
use std::collections::HashSet;

/// What one API's strict mode takes.
pub struct StrictRules {
    pub objects: Objects,
    /// Asked of each keyword that not every API takes.
    pub accepts: fn(keyword: &str, value: &Value) -> bool,
    pub allows_recursion: bool,
    /// Why the schema to send cannot be sent at all, with the next step.
    pub refusal: fn(schema: &Value) -> Option<Phrase>,
    /// The published limits, for the schema to send.
    pub limits: &'static [(size::Measure, usize)],
}

/// How an object's schema must be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Objects {
    AsWritten,
    /// The server takes an object that names keys as closed, unless it says otherwise.
    ClosedByDefault,
    /// With `additionalProperties: false`.
    Closed,
    /// Closed, and with every key required.
    ClosedAndRequired,
}

#[derive(Debug, Default)]
pub struct Relaxed {
    pub schema: Value,
    /// Each difference from the original, at the keyword that it concerns.
    pub notes: Vec<(Path, Phrase)>,
    /// What the author asked for and the model cannot write, or the provider may refuse.
    pub warnings: Vec<(Path, Phrase)>,
    pub stand_ins: StandIns,
}

/// One line for each note or warning.
pub fn summary(remarks: &[(Path, Phrase)]) -> Vec<Phrase> {
    let mut lines = Vec::new();
    for (path, remark) in remarks {
        if path.0.is_empty() {
            lines.push(phrase!("the root: {remark}", remark));
        } else {
            lines.push(Phrase::of(format_args!("{}: {remark}", path.pointer())));
        }
    }
    lines
}

/// What is sent of `original`, if this mode sends a schema. An error says why none can be.
pub fn for_mode(original: &Value, api: &dyn Api, mode: Mode) -> Result<Option<Relaxed>, Phrase> {
    match mode {
        Mode::Strict => relax(original, api).map(Some),
        Mode::Tool => for_tool(original, api).map(Some),
        Mode::Json | Mode::Prompt => Ok(None),
    }
}

fn relax(original: &Value, api: &dyn Api) -> Result<Relaxed, Phrase> {
    let rules = api.strict_rules();
    let root_choice = if rules.objects == Objects::ClosedAndRequired {
        RootChoice::Fold
    } else {
        RootChoice::Keep
    };
    let mut relaxed = rewrite(original, &rules, root_choice)?;
    for excess in size::excesses(&relaxed.schema, rules.limits) {
        relaxed.warnings.push((Path::default(), excess));
    }
    Ok(relaxed)
}

/// A tool takes a schema as written, except that its root must be one plain object.
fn for_tool(original: &Value, api: &dyn Api) -> Result<Relaxed, Phrase> {
    let rules = StrictRules {
        objects: Objects::AsWritten,
        accepts: keywords::holds_no_schema,
        allows_recursion: true,
        refusal: tool_refusal,
        limits: &[],
    };
    let combines = ["anyOf", "oneOf", "allOf", "$ref", "not"]
        .iter()
        .any(|keyword| original.get(keyword).is_some());
    let mut relaxed = if combines || original["type"] != "object" {
        rewrite(original, &rules, RootChoice::Fold)?
    } else {
        Relaxed {
            schema: original.clone(),
            ..Relaxed::default()
        }
    };
    let properties = relaxed.schema["properties"].as_object();
    for (name, _) in properties.into_iter().flatten() {
        if let Some(problem) = api.tool_key_problem(name) {
            let path = Path::default().key("properties").key(name);
            relaxed.warnings.push((path, problem));
        }
    }
    Ok(relaxed)
}

fn tool_refusal(schema: &Value) -> Option<Phrase> {
    if has_object_root(schema) {
        return None;
    }
    Some(phrase!(
        "tool mode needs a schema of `\"type\": \"object\"`; wrap it in one, or use another mode"
    ))
}

fn rewrite(original: &Value, rules: &StrictRules, root: RootChoice) -> Result<Relaxed, Phrase> {
    let Ok(outline) = Outline::of(original, root) else {
        let problem = phrase!(
            "the schema combines too many choices to be rewritten for the provider; use prompt \
             mode"
        );
        return Err(problem);
    };
    if outline.forms[Outline::ROOT].alternatives.is_empty() {
        return Err(phrase!(
            "no value fits the schema; look for types or lists that exclude each other"
        ));
    }
    let relaxed = writer::write(&outline, rules);
    match (rules.refusal)(&relaxed.schema) {
        Some(refusal) => Err(refusal),
        None => Ok(relaxed),
    }
}

/// Of a schema to send.
pub fn has_object_root(schema: &Value) -> bool {
    schema["type"] == "object"
}

/// Of a schema to send, whose references all name the root or a definition.
pub fn is_recursive(schema: &Value) -> bool {
    let definitions = schema["$defs"].as_object().into_iter().flatten();
    let mut waiting: Vec<(String, Vec<&str>)> = vec![("#".into(), references(schema))];
    for (name, definition) in definitions {
        waiting.push((format!("#/$defs/{name}"), references(definition)));
    }
    // Take away those that refer to nothing that is left. Only loops remain.
    loop {
        let left: HashSet<String> = waiting.iter().map(|(name, _)| name.clone()).collect();
        waiting.retain(|(_, targets)| targets.iter().any(|target| left.contains(*target)));
        if waiting.len() == left.len() {
            return !waiting.is_empty();
        }
    }
}

fn references(schema: &Value) -> Vec<&str> {
    let mut found = Vec::new();
    tree::walk(schema, &mut |_, node| found.extend(node["$ref"].as_str()));
    found
}
