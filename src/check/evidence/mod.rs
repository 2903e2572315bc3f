//! What speaks for or against each field of a value that may well be valid.

mod finder;
mod numerals;
mod odds;

pub use finder::Finder;
pub use odds::{TokenOdds, least_likely, unlikely_values};

use super::{Checker, Facts};
use crate::issue::Span;
use crate::json::{self, Path, schema_tree as tree};
use crate::named::named_enum;
use crate::wording::{Phrase, phrase};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Only the first fields of a value are looked at, and fewer if each takes a search of a long input.
const MOST_FIELDS: usize = 2000;
const MOST_BYTES_SEARCHED: usize = 256 << 20;

/// Where a field's value stands in the input.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub path: String,
    pub span: Span,
}

/// A reason to look at a field. It never fails a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FieldDoubt {
    pub path: String,
    pub kind: FieldDoubtKind,
}

named_enum!(FieldDoubtKind { NotInInput = "not_in_input", Unlikely = "unlikely" });

impl FieldDoubt {
    /// `name "Mira" is not in the input`.
    pub fn describe(&self, root: &Value) -> Phrase {
        let path = Path::from_pointer(&self.path, root);
        let value = path.get(root).map(json::brief).unwrap_or_default();
        match self.kind {
            FieldDoubtKind::NotInInput => {
                phrase!("{path} {value} is not in the input", path, value)
            }
            FieldDoubtKind::Unlikely => {
                phrase!("{path} {value} was unlikely to the model", path, value)
            }
        }
    }
}

impl Checker {
    /// Where each string and number stands in the input, and a doubt for each that should and does
    /// not.
    pub fn trace(&self, value: &Value, facts: Facts<'_>) -> (Vec<Source>, Vec<FieldDoubt>) {
        let mut sources = Vec::new();
        let mut doubts = Vec::new();
        if facts.input.trim().is_empty() {
            return (sources, doubts);
        }
        let vars = vars_as_text(facts);
        let mut in_input = Finder::new(facts.input);
        let mut in_vars = Finder::new(&vars);
        let most = MOST_FIELDS.min(MOST_BYTES_SEARCHED / (facts.input.len() + vars.len()));
        for (path, field) in json::leaves(value).take(most) {
            if let Some(span) = in_input.find(field) {
                sources.push(Source {
                    path: path.pointer(),
                    span,
                });
            } else if self.should_be_in_input(&path, field) && in_vars.find(field).is_none() {
                doubts.push(FieldDoubt {
                    path: path.pointer(),
                    kind: FieldDoubtKind::NotInInput,
                });
            }
        }
        (sources, doubts)
    }

    fn should_be_in_input(&self, path: &Path, field: &Value) -> bool {
        let is_text = field.as_str().is_some_and(|text| !text.trim().is_empty());
        if !(is_text || field.is_number()) || self.latitude.ignores(path) {
            return false;
        }
        let root = self.schema.value.as_ref();
        let mut schemas = vec![root];
        for step in &path.0 {
            schemas = tree::descend(root, schemas, step);
        }
        let is_exempt = |schema: &Value| {
            let mut choices = schema["enum"]
                .as_array()
                .into_iter()
                .flatten()
                .chain(schema.get("const"));
            choices.any(|choice| json::same(choice, field))
                || (is_text && schema["format"].is_string())
        };
        !tree::alternatives(root, schemas).into_iter().any(is_exempt)
    }
}

fn vars_as_text(facts: Facts<'_>) -> String {
    let mut text = String::new();
    for (_, field) in facts.vars.values().flat_map(json::leaves) {
        match field {
            Value::String(words) => text += words,
            other => text += &other.to_string(),
        }
        text += ";\n";
    }
    text
}
