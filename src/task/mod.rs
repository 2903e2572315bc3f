//! A task as data: everything a run needs, with no reference to files.

pub mod app_request;
mod attachment;
pub mod case;
pub mod config;
pub mod examples;
mod glossary;
mod matching;
mod pool;
mod scoring;
pub mod settings;
mod turn;
mod validator;

pub use app_request::AppRequest;
pub use attachment::{Attachment, Whereabouts};
pub use case::Case;
pub use examples::{Examples, ExamplesLayer, Hints, Shown};
pub use pool::ExamplePool;
pub use scoring::Scoring;
pub use turn::{FixedTurn, Role};
pub use validator::Validator;

use crate::error::Part;
use crate::named::named_enum;
use crate::wording::Language;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use settings::Settings;
use std::collections::BTreeMap;

/// The name of the tool that a model calls in `tool` mode, unless an app has its own.
pub const TOOL_NAME: &str = "answer";

pub type Vars = Map<String, Value>;

/// A prompt, a schema, rules and settings, as the user wrote them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskSpec {
    pub(crate) name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) system: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) messages: Vec<FixedTurn>,
    pub(crate) prompt: String,
    /// The schema as written, so that places in it can be shown.
    pub(crate) schema: String,
    /// The files that `$ref` names, by path from the schema's folder.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) schema_files: BTreeMap<String, String>,
    pub(crate) schema_style: SchemaStyle,
    /// The user's own sentences before the schema's shape. An empty text turns them off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) output_rules: Option<String>,
    /// Of all that reask says to the model.
    #[serde(skip_serializing_if = "Language::is_english")]
    pub(crate) language: Language,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) request: Option<AppRequest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) examples: Option<Examples>,
    #[serde(skip_serializing_if = "Scoring::is_exact")]
    pub(crate) score: Scoring,
    #[serde(skip)]
    pub(crate) validator: Option<Validator>,
}

impl TaskSpec {
    /// The name of the tool, or of the response format.
    pub fn tool_name(&self) -> &str {
        let own = self.request.as_ref().and_then(|app| app.name.as_deref());
        own.unwrap_or(TOOL_NAME)
    }

    /// The templates of a first call, in the order in which they are sent.
    pub(crate) fn templates(&self) -> Vec<(Part, Role, &str)> {
        let mut templates = vec![(Part::System, Role::System, self.system.as_str())];
        for (index, turn) in self.messages.iter().enumerate() {
            templates.push((Part::Turn(index), turn.role, &turn.content));
        }
        templates.push((Part::Prompt, Role::User, &self.prompt));
        templates
    }

    /// Whether the two would give any reply the same verdict.
    pub fn checks_like(&self, other: &Self) -> bool {
        self.schema == other.schema
            && self.schema_files == other.schema_files
            && self.rules == other.rules
            && self.vars == other.vars
            && self.assert_formats == other.assert_formats
            && self.validator == other.validator
            && self.language == other.language
    }

    /// Whether the same replies are also right under both.
    pub(crate) fn judges_like(&self, other: &Self) -> bool {
        self.checks_like(other) && self.score == other.score
    }
}

impl Default for TaskSpec {
    fn default() -> Self {
        Self {
            name: String::new(),
            system: String::new(),
            messages: Vec::new(),
            prompt: String::new(),
            schema: "{}".into(),
            schema_files: BTreeMap::new(),
            schema_style: SchemaStyle::Sketch,
            output_rules: None,
            language: Language::English,
            assert_formats: true,
            max_input_chars: None,
            vars: Vars::new(),
            rules: Vec::new(),
            feedback: None,
            default: None,
            settings: Settings::default(),
            request: None,
            examples: None,
            score: Scoring::default(),
            validator: None,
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
