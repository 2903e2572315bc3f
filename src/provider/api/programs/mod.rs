//! Each provider's part of an exported program.

mod access;
mod client;
mod language;

pub use access::Spliced;
pub use language::ProgramLanguage;

use super::{Api, Preview};
use crate::error::{Result, bail};
use serde_json::{Map, Value};

/// How a program calls one API through its official SDK.
pub struct Sdk {
    api: &'static str,
    /// How the part of the URL begins that the SDK adds to its base.
    path: &'static str,
    /// For Python and TypeScript. Each fills the blocks of the template `program`.
    templates: [&'static str; 2],
    /// The fields that the Python SDK takes by name, if it takes the rest as `extra_body`.
    python_fields: Option<&'static str>,
}

macro_rules! sdk {
    ($api:literal, $path:literal, $python_fields:expr) => {
        Sdk {
            api: $api,
            path: $path,
            templates: [
                include_str!(concat!("../../../../assets/export/", $api, ".py.jinja")),
                include_str!(concat!("../../../../assets/export/", $api, ".ts.jinja")),
            ],
            python_fields: $python_fields,
        }
    };
}

const CHAT_FIELDS: &str = "model messages max_tokens max_completion_tokens temperature top_p seed \
    stop reasoning_effort response_format tools tool_choice parallel_tool_calls stream";
const RESPONSES_FIELDS: &str = "model input instructions store max_output_tokens temperature top_p \
    reasoning text tools tool_choice parallel_tool_calls include stream";
const MESSAGES_FIELDS: &str = "model messages max_tokens system stop_sequences thinking \
    output_config tools tool_choice stream";

const SDKS: &[Sdk] = &[
    sdk!("openai", "/chat/completions", Some(CHAT_FIELDS)),
    sdk!("openai-responses", "/responses", Some(RESPONSES_FIELDS)),
    sdk!("anthropic", "/v1/messages", Some(MESSAGES_FIELDS)),
    sdk!("gemini", "/models/", None),
    sdk!("ollama", "/api/chat", None),
];

impl Sdk {
    pub fn of(api: &dyn Api) -> Result<&'static Self> {
        match SDKS.iter().find(|sdk| sdk.api == api.name()) {
            Some(sdk) => Ok(sdk),
            None => bail!(
                "reask writes no program for {title}; use --format curl",
                title = api.title()
            ),
        }
    }

    pub fn template(&self, language: ProgramLanguage) -> &'static str {
        let [python, typescript] = self.templates;
        language.pick(python, typescript)
    }

    /// The source of the arguments that make its client.
    pub fn client(&self, language: ProgramLanguage, preview: &Preview) -> Result<String> {
        client::arguments(language, preview, self.path)
    }

    /// What the program hands to the SDK, for it to send `body`.
    pub fn request(&self, language: ProgramLanguage, body: Value) -> Value {
        let (ProgramLanguage::Python, Some(fields), Value::Object(members)) =
            (language, self.python_fields, &body)
        else {
            return body;
        };
        let (mut named, extra): (Map<_, _>, Map<_, _>) = members
            .clone()
            .into_iter()
            .partition(|(key, _)| fields.split(' ').any(|field| field == key));
        if !extra.is_empty() {
            named.insert("extra_body".into(), extra.into());
        }
        named.into()
    }
}
