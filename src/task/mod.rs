//! A task as data: everything a run needs, with no reference to files.

pub mod case;
pub mod config;
pub mod settings;

pub use case::Case;

use crate::named::named_enum;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use settings::Settings;
use std::collections::BTreeMap;

pub type Vars = Map<String, Value>;

/// A prompt, a schema, rules and settings, as the user wrote them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskSpec {
    pub(crate) name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) system: String,
    pub(crate) prompt: String,
    /// The schema as written, so that places in it can be shown.
    pub(crate) schema: String,
    /// The files that `$ref` names, by path from the schema's folder.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) schema_files: BTreeMap<String, String>,
    pub(crate) schema_style: SchemaStyle,
    pub(crate) assert_formats: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) max_input_chars: Option<usize>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub(crate) vars: Vars,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) rules: Vec<Rule>,
    /// The user's own feedback template.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) feedback: Option<String>,
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "crate::json::present"
    )]
    pub(crate) default: Option<Value>,
    pub(crate) settings: Settings,
}

impl TaskSpec {
    /// Whether the two would give any reply the same verdict.
    pub fn checks_like(&self, other: &Self) -> bool {
        self.schema == other.schema
            && self.schema_files == other.schema_files
            && self.rules == other.rules
            && self.vars == other.vars
            && self.assert_formats == other.assert_formats
    }
}

impl Default for TaskSpec {
    fn default() -> Self {
        Self {
            name: String::new(),
            system: String::new(),
            prompt: String::new(),
            schema: "{}".into(),
            schema_files: BTreeMap::new(),
            schema_style: SchemaStyle::Sketch,
            assert_formats: true,
            max_input_chars: None,
            vars: Vars::new(),
            rules: Vec::new(),
            feedback: None,
            default: None,
            settings: Settings::default(),
        }
    }
}

named_enum!(
    /// How the schema is shown to the model.
    SchemaStyle { Sketch = "sketch", Json = "json", None = "none" }
);

/// A business rule as the user wrote it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    pub check: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Whether deleting the failing item is a fair repair.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub may_remove: Option<bool>,
}
