//! Requests to Google's Gemini API.

use super::dialect::{Asking, BodyPlaces, Dialect, Knob, ToolChoice};
use super::open_api;
use super::spot::Spot;
use super::turns::{TurnPurpose, WireTurn};
use crate::provider::api::{Api, gemini::Gemini};
use crate::task::settings::Mode;
use serde_json::Value;

pub struct GeminiRequests;

const STREAMING_METHOD: &str = ":streamGenerateContent";

impl Dialect for GeminiRequests {
    fn api(&self) -> &'static dyn Api {
        &Gemini
    }

    fn places(&self) -> &'static BodyPlaces {
        &BodyPlaces {
            conversation: "contents",
            system: Some("systemInstruction"),
            settings: &[
                (Knob::MaxTokens, &["generationConfig/maxOutputTokens"]),
                (Knob::Temperature, &["generationConfig/temperature"]),
                (Knob::TopP, &["generationConfig/topP"]),
                (Knob::Seed, &["generationConfig/seed"]),
                (Knob::Stop, &["generationConfig/stopSequences"]),
                (
                    Knob::Reasoning,
                    &[
                        "generationConfig/thinkingConfig/thinkingLevel",
                        "generationConfig/thinkingConfig/thinkingBudget",
                    ],
                ),
            ],
            format: &[
                "generationConfig/responseMimeType",
                "generationConfig/responseJsonSchema",
                "generationConfig/responseSchema",
            ],
            tools: &["tools", "toolConfig"],
        }
    }

    fn serves(&self, path: &str) -> bool {
        path.ends_with(":generateContent") || path.ends_with(STREAMING_METHOD)
    }

    fn recognises(&self, body: &Spot<'_>) -> bool {
        body.at("contents").is_given()
    }

    fn turn<'v>(&self, item: &Spot<'v>) -> Option<WireTurn<'v>> {
        let mut turn = WireTurn::new(item.at("role").text());
        for part in item.at("parts").given()?.items() {
            if let Some(call) = part.at("functionCall").given() {
                turn.add_call(&call.at("id"), call.at("args"));
            } else if let Some(result) = part.at("functionResponse/response").given() {
                turn.purpose = TurnPurpose::ToolResult;
                turn.texts.push(text_of_result(result));
            } else if let Some(file) = part.at("inlineData").given() {
                turn.add_file(&part, file.at("data"), file.at("mimeType").given(), None);
            } else if *part.at("thought").value != true {
                turn.add_text(&part);
            }
        }
        Some(turn)
    }

    fn tool_turn(&self, items: &[Spot<'_>]) -> Value {
        let parts = items.iter().flat_map(|item| item.at("parts").items());
        parts.map(|part| part.value.clone()).collect()
    }

    fn format<'v>(&self, body: &Spot<'v>) -> Option<Asking<'v>> {
        let config = body.at("generationConfig");
        let wants_json = config.at("responseMimeType").text() == "application/json";
        Asking::of(Mode::Strict, &config, "responseJsonSchema")
            .or(Asking::of(Mode::Strict, &config, "responseSchema"))
            .or(wants_json.then_some(Asking::ANY_JSON))
    }

    fn tools<'v>(&self, body: &Spot<'v>) -> Vec<Asking<'v>> {
        let asking = |function: Spot<'v>| {
            let mut keys = ["parametersJsonSchema", "parameters"].into_iter();
            keys.find_map(|key| Asking::of(Mode::Tool, &function, key))
        };
        let tools = body.at("tools").items().into_iter();
        tools
            .flat_map(|tool| tool.at("functionDeclarations").items())
            .filter_map(asking)
            .collect()
    }

    fn tool_choice<'v>(&self, body: &Spot<'v>) -> ToolChoice<'v> {
        let config = body.at("toolConfig/functionCallingConfig");
        if config.at("mode").text().eq_ignore_ascii_case("none") {
            return ToolChoice::Forbidden;
        }
        match config.at("allowedFunctionNames").items().as_slice() {
            [only] => ToolChoice::Named(only.clone()),
            _ => ToolChoice::Free,
        }
    }

    fn json_schema(&self, schema: &Spot<'_>) -> Value {
        if schema.pointer.ends_with("JsonSchema") || schema.pointer.ends_with("json_schema") {
            return schema.value.clone();
        }
        open_api::to_json_schema(schema.value)
    }

    fn model_in_path(&self, path: &str) -> Option<String> {
        let (_, rest) = path.rsplit_once("/models/")?;
        Some(rest.rsplit_once(':')?.0.into())
    }

    fn streams(&self, _: &Spot<'_>, path: &str) -> bool {
        path.ends_with(STREAMING_METHOD)
    }
}

/// A result must be an object, so a text comes as its only member.
fn text_of_result(result: Spot<'_>) -> Spot<'_> {
    let is_alone = result.value.as_object().is_some_and(|all| all.len() == 1);
    for key in ["error", "output", "result", "return_value", "content"] {
        if is_alone && result.at(key).value.is_string() {
            return result.at(key);
        }
    }
    result
}
