//! Requests to Anthropic's Messages API.

use super::dialect::{Asking, BodyPlaces, Dialect, Knob, ToolChoice};
use super::spot::Spot;
use super::turns::{TurnPurpose, WireTurn};
use crate::provider::api::{Api, anthropic::Anthropic};
use crate::task::settings::Mode;
use serde_json::Value;

pub struct AnthropicRequests;

const OWN_FIELDS: [&str; 5] = [
    "system",
    "anthropic_version",
    "stop_sequences",
    "output_config",
    "output_format",
];

impl Dialect for AnthropicRequests {
    fn api(&self) -> &'static dyn Api {
        &Anthropic
    }

    fn places(&self) -> &'static BodyPlaces {
        &BodyPlaces {
            conversation: "messages",
            system: Some("system"),
            settings: &[
                (Knob::MaxTokens, &["max_tokens"]),
                (Knob::Temperature, &["temperature"]),
                (Knob::TopP, &["top_p"]),
                (Knob::Stop, &["stop_sequences"]),
                (Knob::Reasoning, &["output_config/effort", "thinking"]),
            ],
            format: &["output_config/format", "output_format"],
            tools: &["tools", "tool_choice"],
        }
    }

    /// A thread of OpenAI's has messages too, but not right below the version.
    fn serves(&self, path: &str) -> bool {
        path.ends_with("/v1/messages") || path == "/messages"
    }

    fn recognises(&self, body: &Spot<'_>) -> bool {
        let messages = body.at("messages").items();
        let tools = body.at("tools").items();
        let is_own_block = |block: &Spot<'_>| {
            block.at("source").is_given() || matches!(block.kind(), "tool_use" | "tool_result")
        };
        let mut blocks = messages.iter().flat_map(|turn| turn.at("content").items());
        let has_own_sign = OWN_FIELDS.iter().any(|key| body.at(key).is_given())
            || tools.iter().any(|tool| tool.at("input_schema").is_given())
            || blocks.any(|block| is_own_block(&block));
        // Gateways serve Claude through Chat Completions.
        let has_chat_sign = body.at("response_format").is_given()
            || body.at("max_completion_tokens").is_given()
            || tools.iter().any(|tool| tool.at("function").is_given())
            || messages
                .iter()
                .any(|turn| turn.at("role").text() == "system");
        let is_claude = body.at("model").text().starts_with("claude");
        !messages.is_empty() && (has_own_sign || (is_claude && !has_chat_sign))
    }

    fn turn<'v>(&self, item: &Spot<'v>) -> Option<WireTurn<'v>> {
        let mut turn = WireTurn::new(item.at("role").value.as_str()?);
        for block in item.at("content").items() {
            match block.kind() {
                "tool_use" => turn.add_call(&block.at("id"), block.at("input")),
                "tool_result" => {
                    turn.purpose = TurnPurpose::ToolResult;
                    for inner in block.at("content").items() {
                        add_block(&mut turn, &inner);
                    }
                }
                _ => add_block(&mut turn, &block),
            }
        }
        Some(turn)
    }

    fn tool_turn(&self, items: &[Spot<'_>]) -> Value {
        let blocks = items.iter().flat_map(|item| item.at("content").items());
        blocks.map(|block| block.value.clone()).collect()
    }

    fn format<'v>(&self, body: &Spot<'v>) -> Option<Asking<'v>> {
        let mut places = self.places().format.iter();
        places.find_map(|place| Asking::of(Mode::Strict, &body.at(place), "schema"))
    }

    fn tools<'v>(&self, body: &Spot<'v>) -> Vec<Asking<'v>> {
        let tools = body.at("tools").items().into_iter();
        tools
            .filter_map(|tool| Asking::of(Mode::Tool, &tool, "input_schema"))
            .collect()
    }

    fn tool_choice<'v>(&self, body: &Spot<'v>) -> ToolChoice<'v> {
        let choice = body.at("tool_choice");
        match choice.kind() {
            "tool" => ToolChoice::Named(choice.at("name")),
            "none" => ToolChoice::Forbidden,
            _ => ToolChoice::Free,
        }
    }
}

fn add_block<'v>(turn: &mut WireTurn<'v>, block: &Spot<'v>) {
    let source = block.at("source");
    match source.kind() {
        "base64" => {
            let media_type = source.at("media_type").given();
            turn.add_file(block, source.at("data"), media_type, None);
        }
        "text" => turn.add_text(&source.at("data")),
        _ => turn.add_text(block),
    }
}
