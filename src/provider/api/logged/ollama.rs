//! Requests to Ollama's own API.

use super::dialect::{Asking, BodyPlaces, Dialect, Knob, ToolChoice};
use super::openai_chat::ChatRequests;
use super::spot::Spot;
use super::turns::WireTurn;
use crate::provider::api::{Api, ollama::Ollama};
use crate::task::settings::Mode;

pub struct OllamaRequests;

const OWN_FIELDS: [&str; 4] = ["options", "format", "keep_alive", "think"];

impl Dialect for OllamaRequests {
    fn api(&self) -> &'static dyn Api {
        &Ollama
    }

    fn places(&self) -> &'static BodyPlaces {
        &BodyPlaces {
            conversation: "messages",
            system: None,
            settings: &[
                (Knob::MaxTokens, &["options/num_predict"]),
                (Knob::Temperature, &["options/temperature"]),
                (Knob::TopP, &["options/top_p"]),
                (Knob::Seed, &["options/seed"]),
                (Knob::Stop, &["options/stop"]),
                (Knob::Reasoning, &["think"]),
            ],
            format: &["format"],
            tools: &["tools"],
        }
    }

    fn serves(&self, path: &str) -> bool {
        path.ends_with("/api/chat")
    }

    fn recognises(&self, body: &Spot<'_>) -> bool {
        let messages = body.at("messages").items();
        let has_own_sign = OWN_FIELDS.iter().any(|key| body.at(key).is_given())
            || messages.iter().any(|turn| turn.at("images").is_given());
        !messages.is_empty() && has_own_sign
    }

    fn turn<'v>(&self, item: &Spot<'v>) -> Option<WireTurn<'v>> {
        let mut turn = ChatRequests.turn(item)?;
        for image in item.at("images").items() {
            turn.add_file(&image, image.clone(), None, None);
        }
        Some(turn)
    }

    fn format<'v>(&self, body: &Spot<'v>) -> Option<Asking<'v>> {
        Asking::of(Mode::Strict, body, "format")
            .or((body.at("format").text() == "json").then_some(Asking::ANY_JSON))
    }

    fn tools<'v>(&self, body: &Spot<'v>) -> Vec<Asking<'v>> {
        ChatRequests.tools(body)
    }

    fn tool_choice<'v>(&self, _: &Spot<'v>) -> ToolChoice<'v> {
        ToolChoice::Free
    }

    /// Unlike the others, it streams unless it is told not to.
    fn streams(&self, body: &Spot<'_>, _: &str) -> bool {
        *body.at("stream").value != false
    }
}
