//! OpenAI's Responses API.

use super::*;
use crate::repair::TOOL_NAME;
use serde_json::json;

pub struct Responses;

impl Api for Responses {
    fn defaults(&self) -> Defaults {
        chat::DEFAULTS
    }

    fn path(&self, _: &Request<'_>) -> String {
        "/responses".into()
    }

    fn body(&self, request: &Request<'_>) -> Result<Value, String> {
        let (system, messages) = split_system(request.messages);
        let input = turns(messages).into_iter().flat_map(|turn| match turn {
            Turn::Text(message) => vec![plain_message(message)],
            Turn::Tool(call, errors) => {
                let results = call.call_ids.iter().map(
                    |id| json!({"type": "function_call_output", "call_id": id, "output": errors}),
                );
                items(&call.turn).cloned().chain(results).collect()
            }
        });
        // The provider would otherwise keep every reply.
        let mut body =
            json!({"model": request.model, "input": input.collect::<Value>(), "store": false});
        set(&mut body, "instructions", system);
        set(&mut body, "max_output_tokens", request.max_tokens);
        set(&mut body, "temperature", request.temperature);
        set(&mut body, "stream", request.stream.then_some(true));
        match request.mode {
            Mode::Prompt => {}
            Mode::Json => body["text"] = json!({"format": {"type": "json_object"}}),
            Mode::Strict => {
                body["text"] = json!({
                    "format": {"type": "json_schema", "name": TOOL_NAME, "strict": true, "schema": request.schema},
                })
            }
            Mode::Tool => {
                body["tools"] = json!([{
                    "type": "function",
                    "name": TOOL_NAME,
                    "description": TOOL_DESCRIPTION,
                    "strict": false,
                    "parameters": request.schema,
                }]);
                body["tool_choice"] = json!({"type": "function", "name": TOOL_NAME});
                // With nothing stored, reasoning can only be echoed in this form.
                body["include"] = json!(["reasoning.encrypted_content"]);
            }
        }
        Ok(body)
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta {
        match text(&event["type"]) {
            "response.output_text.delta" | "response.function_call_arguments.delta" => {
                return Delta {
                    text: text(&event["delta"]).into(),
                    is_final: false,
                };
            }
            "response.output_item.done" => {
                *item(slot(whole, "output"), &Value::Null) = event["item"].clone()
            }
            "response.completed" | "response.incomplete" | "response.failed" => {
                keep(
                    whole,
                    &event["response"],
                    &["status", "incomplete_details", "error", "usage"],
                );
                if whole["output"].is_null() {
                    keep(whole, &event["response"], &["output"]);
                }
                return Delta {
                    is_final: true,
                    ..Delta::default()
                };
            }
            _ => {}
        }
        Delta::default()
    }

    fn read(&self, whole: &Value) -> Reply {
        let output =
            |kind: &'static str| items(&whole["output"]).filter(move |item| item["type"] == kind);
        let parts = || {
            output("message")
                .filter(|message| message["phase"] != "commentary")
                .flat_map(|message| items(&message["content"]))
        };
        let refused = parts().any(|part| part["type"] == "refusal");
        let reason = if refused {
            "refusal"
        } else {
            whole["incomplete_details"]["reason"]
                .as_str()
                .unwrap_or(text(&whole["status"]))
        };
        let finish = match reason {
            "completed" => Some(Finish::Complete),
            "max_output_tokens" => Some(Finish::Truncated),
            "content_filter" | "refusal" => Some(Finish::Refused),
            _ => None,
        };
        let thoughts = output("reasoning")
            .flat_map(|item| items(&item["summary"]).chain(items(&item["content"])));
        let reply = Reply {
            text: parts()
                .flat_map(|part| [text(&part["text"]), text(&part["refusal"])])
                .collect(),
            reasoning: thoughts.map(|part| text(&part["text"])).collect(),
            finish,
            stop_reason: reason.into(),
            usage: usage(&whole["usage"], &["input_tokens"], &["output_tokens"]),
            tool_turn: None,
        };
        reply.with_calls(
            || whole["output"].clone(),
            output("function_call").map(|call| (&call["call_id"], &call["arguments"])),
        )
    }
}
