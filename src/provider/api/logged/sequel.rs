//! What a request says of the call before it, and of the reply that it expects.

use super::LoggedRequest;
use serde_json::Value;

/// The members that hold the conversation, in one API or another.
pub const CONVERSATION_FIELDS: [&str; 3] = ["messages", "input", "contents"];

impl LoggedRequest {
    /// The id of an earlier response, where the server keeps the conversation.
    pub fn continues_response(&self) -> Option<&str> {
        self.body.get("previous_response_id")?.as_str()
    }

    pub fn offers_tool(&self, name: &str) -> bool {
        let lists = ["tools", "functions"].map(|field| &self.body[field]);
        lists.into_iter().any(|tools| declares(tools, name))
    }

    /// Whether the model may answer in text, whatever tools it has.
    pub fn may_skip_tools(&self) -> bool {
        let choice = &self.body["tool_choice"];
        let kind = choice.as_str().or(choice["type"].as_str());
        let is_chosen = kind.is_some_and(|kind| !matches!(kind, "auto" | "none"));
        let is_any = [
            "/toolConfig/functionCallingConfig/mode",
            "/tool_config/function_calling_config/mode",
        ]
        .into_iter()
        .filter_map(|pointer| self.body.pointer(pointer)?.as_str())
        .any(|mode| mode.eq_ignore_ascii_case("any"));
        !is_chosen && !is_any && !self.body["function_call"].is_object()
    }

    /// Whether the last turn is a tool's result that is marked as an error.
    pub fn ends_in_tool_error(&self) -> bool {
        let last = self.body["messages"].as_array().and_then(|all| all.last());
        let blocks = last.and_then(|turn| turn["content"].as_array());
        let mut blocks = blocks.into_iter().flatten();
        blocks
            .next_back()
            .is_some_and(|last| last["is_error"] == true)
    }
}

fn declares(tools: &Value, name: &str) -> bool {
    match tools {
        Value::Array(tools) => tools.iter().any(|tool| declares(tool, name)),
        Value::Object(tool) => {
            let wrappers = ["function", "functionDeclarations", "function_declarations"];
            let mut inner = wrappers.into_iter().filter_map(|key| tool.get(key));
            tools["name"] == name || inner.any(|inner| declares(inner, name))
        }
        _ => false,
    }
}
