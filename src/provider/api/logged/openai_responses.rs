//! Requests to OpenAI's Responses API.

use super::dialect::{Asking, BodyPlaces, Dialect, Knob, ToolChoice};
use super::spot::Spot;
use super::turns::WireTurn;
use crate::provider::api::{Api, openai_responses::Responses};
use crate::task::settings::Mode;
use serde_json::Value;

pub struct ResponsesRequests;

impl Dialect for ResponsesRequests {
    fn api(&self) -> &'static dyn Api {
        &Responses
    }

    fn places(&self) -> &'static BodyPlaces {
        &BodyPlaces {
            conversation: "input",
            system: Some("instructions"),
            settings: &[
                (Knob::MaxTokens, &["max_output_tokens"]),
                (Knob::Temperature, &["temperature"]),
                (Knob::TopP, &["top_p"]),
                (Knob::Reasoning, &["reasoning/effort"]),
            ],
            format: &["text/format"],
            tools: &["tools", "tool_choice", "parallel_tool_calls"],
        }
    }

    fn serves(&self, path: &str) -> bool {
        path.ends_with("/responses")
    }

    /// A request for embeddings has an `input` too.
    fn recognises(&self, body: &Spot<'_>) -> bool {
        let is_for_embeddings =
            body.at("model").text().contains("embed") || body.at("encoding_format").is_given();
        body.at("input").is_given() && !body.at("messages").is_given() && !is_for_embeddings
    }

    fn turn<'v>(&self, item: &Spot<'v>) -> Option<WireTurn<'v>> {
        let (role, content) = match item.kind() {
            _ if item.value.is_string() => ("user", item.clone()),
            "function_call" => {
                let mut turn = WireTurn::new("assistant");
                turn.add_call(&item.at("call_id"), item.at("arguments"));
                return Some(turn);
            }
            "function_call_output" => ("tool", item.at("output")),
            _ => (item.at("role").value.as_str()?, item.at("content")),
        };
        let mut turn = WireTurn::new(role);
        for part in content.items() {
            turn.add_text(&part);
            turn.add_url(&part, part.at("image_url"));
            let name = part.at("filename").given();
            turn.add_file(&part, part.at("file_data"), None, name);
        }
        Some(turn)
    }

    fn tool_turn(&self, items: &[Spot<'_>]) -> Value {
        items.iter().map(|item| item.value.clone()).collect()
    }

    fn format<'v>(&self, body: &Spot<'v>) -> Option<Asking<'v>> {
        let format = body.at("text/format");
        Asking::of(Mode::Strict, &format, "schema")
            .or((format.kind() == "json_object").then_some(Asking::ANY_JSON))
    }

    fn tools<'v>(&self, body: &Spot<'v>) -> Vec<Asking<'v>> {
        let tools = body.at("tools").items().into_iter();
        tools
            .filter_map(|tool| Asking::of(Mode::Tool, &tool, "parameters"))
            .collect()
    }

    fn tool_choice<'v>(&self, body: &Spot<'v>) -> ToolChoice<'v> {
        match body.at("tool_choice/name").given() {
            Some(name) => ToolChoice::Named(name),
            None if body.at("tool_choice").text() == "none" => ToolChoice::Forbidden,
            None => ToolChoice::Free,
        }
    }
}
