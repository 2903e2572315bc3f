//! What must be known of a wire format to read its requests.

use super::spot::Spot;
use super::turns::WireTurn;
use super::{anthropic, gemini, ollama, openai_chat, openai_responses};
use crate::named::named_enum;
use crate::provider::api::Api;
use crate::task::settings::Mode;
use serde_json::Value;

/// A body is taken for the first whose signs it shows.
pub const DIALECTS: &[&dyn Dialect] = &[
    &gemini::GeminiRequests,
    &openai_responses::ResponsesRequests,
    &ollama::OllamaRequests,
    &anthropic::AnthropicRequests,
    &openai_chat::ChatRequests,
];

pub fn dialect_of(api: &dyn Api) -> Option<&'static dyn Dialect> {
    let mut all = DIALECTS.iter().copied();
    all.find(|dialect| dialect.api().name() == api.name())
}

pub trait Dialect: Sync {
    fn api(&self) -> &'static dyn Api;

    fn places(&self) -> &'static BodyPlaces;

    /// Whether a path, with no query, is that of a call that generates a reply.
    fn serves(&self, path: &str) -> bool;

    /// Whether a body with no path looks like this API's.
    fn recognises(&self, body: &Spot<'_>) -> bool;

    /// Reads one item of the conversation. Nothing, for one that is no turn, such as reasoning.
    fn turn<'v>(&self, item: &Spot<'v>) -> Option<WireTurn<'v>>;

    /// A turn that called a tool, in the form in which [`Api::read`] gives it.
    fn tool_turn(&self, items: &[Spot<'_>]) -> Value {
        items.last().map_or(Value::Null, |item| item.value.clone())
    }

    /// How the text of the reply is to be formatted, if that is said.
    fn format<'v>(&self, body: &Spot<'v>) -> Option<Asking<'v>>;

    /// Every tool that has a schema.
    fn tools<'v>(&self, body: &Spot<'v>) -> Vec<Asking<'v>>;

    fn tool_choice<'v>(&self, body: &Spot<'v>) -> ToolChoice<'v>;

    /// The JSON Schema that a schema of the body stands for.
    fn json_schema(&self, schema: &Spot<'_>) -> Value {
        schema.value.clone()
    }

    fn model_in_path(&self, _path: &str) -> Option<String> {
        None
    }

    fn streams(&self, body: &Spot<'_>, _path: &str) -> bool {
        *body.at("stream").value == true
    }
}

/// Where an API's bodies keep what a task holds.
pub struct BodyPlaces {
    pub conversation: &'static str,
    /// For an API that takes the system text apart.
    pub system: Option<&'static str>,
    pub settings: &'static [(Knob, &'static [&'static str])],
    /// The fields of `json` and `strict` mode.
    pub format: &'static [&'static str],
    /// The fields of `tool` mode.
    pub tools: &'static [&'static str],
}

named_enum!(
    /// A setting that is sent in the body.
    Knob {
        MaxTokens = "max_tokens",
        Temperature = "temperature",
        TopP = "top_p",
        Seed = "seed",
        Stop = "stop",
        Reasoning = "reasoning",
    }
);

/// One way in which a body asks for JSON.
#[derive(Clone)]
pub struct Asking<'v> {
    pub mode: Mode,
    pub schema: Option<Spot<'v>>,
    pub name: Option<Spot<'v>>,
}

impl<'v> Asking<'v> {
    pub const ANY_JSON: Self = Self {
        mode: Mode::Json,
        schema: None,
        name: None,
    };

    /// Nothing, unless `holder` has a schema under `key`.
    pub fn of(mode: Mode, holder: &Spot<'v>, key: &str) -> Option<Self> {
        let schema = holder.at(key);
        if !schema.value.is_object() {
            return None;
        }
        Some(Self {
            mode,
            schema: Some(schema),
            name: Some(holder.at("name")).filter(|name| name.value.is_string()),
        })
    }

    fn name(&self) -> &'v str {
        self.name.as_ref().map_or("", Spot::text)
    }
}

pub enum ToolChoice<'v> {
    Named(Spot<'v>),
    Free,
    Forbidden,
}

/// How pydantic-ai names the tool that ends a run. A union has one for each of its members.
const FINAL_TOOL: &str = "final_result";

/// How a body asks for its answer: by a forced tool, or else a format, or else an evident tool.
pub fn asking<'v>(dialect: &dyn Dialect, body: &Spot<'v>) -> Option<Asking<'v>> {
    let mut tools = dialect.tools(body);
    match dialect.tool_choice(body) {
        ToolChoice::Named(name) => {
            return tools.into_iter().find(|tool| tool.name() == name.text());
        }
        ToolChoice::Forbidden => tools.clear(),
        ToolChoice::Free => {}
    }
    if tools.len() > 1 {
        tools.retain(|tool| tool.name().starts_with(FINAL_TOOL));
    }
    let only_tool = tools.pop().filter(|_| tools.is_empty());
    dialect.format(body).or(only_tool)
}
