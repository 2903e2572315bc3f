//! Requests to OpenAI's Chat Completions, and to the servers that copy it.

use super::dialect::{Asking, BodyPlaces, Dialect, Knob, ToolChoice};
use super::spot::Spot;
use super::turns::WireTurn;
use crate::provider::api::{Api, openai_chat::Chat};
use crate::task::settings::Mode;

pub struct ChatRequests;

impl Dialect for ChatRequests {
    fn api(&self) -> &'static dyn Api {
        &Chat
    }

    fn places(&self) -> &'static BodyPlaces {
        &BodyPlaces {
            conversation: "messages",
            system: None,
            settings: &[
                (Knob::MaxTokens, &["max_completion_tokens", "max_tokens"]),
                (Knob::Temperature, &["temperature"]),
                (Knob::TopP, &["top_p"]),
                (Knob::Seed, &["seed"]),
                (Knob::Stop, &["stop"]),
                (Knob::Reasoning, &["reasoning_effort"]),
            ],
            format: &["response_format"],
            tools: &[
                "tools",
                "tool_choice",
                "parallel_tool_calls",
                "functions",
                "function_call",
            ],
        }
    }

    fn serves(&self, path: &str) -> bool {
        path.ends_with("/chat/completions")
    }

    fn recognises(&self, body: &Spot<'_>) -> bool {
        body.at("messages").is_given()
    }

    fn turn<'v>(&self, item: &Spot<'v>) -> Option<WireTurn<'v>> {
        let mut turn = WireTurn::new(item.at("role").value.as_str()?);
        for part in item.at("content").items() {
            turn.add_text(&part);
            turn.add_url(&part, part.at("image_url"));
            turn.add_url(&part, part.at("image_url/url"));
            let name = part.at("file/filename").given();
            turn.add_file(&part, part.at("file/file_data"), None, name);
            turn.add_file(&part, part.at("input_audio/data"), None, None);
        }
        for call in item.at("tool_calls").items() {
            turn.add_call(&call.at("id"), call.at("function/arguments"));
        }
        if let Some(call) = item.at("function_call").given() {
            turn.add_call(&call.at("id"), call.at("arguments"));
        }
        Some(turn)
    }

    fn format<'v>(&self, body: &Spot<'v>) -> Option<Asking<'v>> {
        let format = body.at("response_format");
        // llama.cpp and a few others take the schema beside the type.
        Asking::of(Mode::Strict, &format.at("json_schema"), "schema")
            .or(Asking::of(Mode::Strict, &format, "schema"))
            .or((format.kind() == "json_object").then_some(Asking::ANY_JSON))
    }

    fn tools<'v>(&self, body: &Spot<'v>) -> Vec<Asking<'v>> {
        let tools = body.at("tools").items();
        let functions = tools.iter().map(|tool| tool.at("function"));
        functions
            .chain(body.at("functions").items())
            .filter_map(|function| Asking::of(Mode::Tool, &function, "parameters"))
            .collect()
    }

    fn tool_choice<'v>(&self, body: &Spot<'v>) -> ToolChoice<'v> {
        for place in ["tool_choice/function/name", "function_call/name"] {
            if let Some(name) = body.at(place).given() {
                return ToolChoice::Named(name);
            }
        }
        if body.at("tool_choice").text() == "none" || body.at("function_call").text() == "none" {
            return ToolChoice::Forbidden;
        }
        ToolChoice::Free
    }

    /// Azure names a deployment.
    fn model_in_path(&self, path: &str) -> Option<String> {
        let (_, rest) = path.split_once("/deployments/")?;
        Some(rest.split_once('/')?.0.into())
    }
}
