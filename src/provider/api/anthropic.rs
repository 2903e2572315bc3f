//! Anthropic's Messages API.

use super::*;
use crate::repair::TOOL_NAME;
use serde_json::json;

pub struct Anthropic;

/// Where a streamed tool call's input is gathered. It is never sent.
const STREAMED_INPUT: &str = "partial_json";

impl Api for Anthropic {
    fn defaults(&self) -> Defaults {
        Defaults {
            url: "https://api.anthropic.com",
            url_variable: "ANTHROPIC_BASE_URL",
            key_variables: &["ANTHROPIC_API_KEY"],
            key_header: "x-api-key",
            headers: &[("anthropic-version", "2026-10-21")],
            models_path: "/v1/models",
        }
    }

    fn path(&self, _: &Request<'_>) -> String {
        "/v1/messages".into()
    }

    fn body(&self, request: &Request<'_>) -> Result<Value, String> {
        if request.temperature.is_some() {
            return Err("Anthropic's API takes no temperature; remove it from the flags, the task or the config".into());
        }
        let (system, messages) = split_system(request.messages);
        let messages = turns(messages).into_iter().flat_map(|turn| match turn {
            Turn::Text(message) => vec![plain_message(message)],
            Turn::Tool(call, errors) => {
                let results = call
                    .call_ids
                    .iter()
                    .map(|id| json!({"type": "tool_result", "tool_use_id": id, "is_error": true, "content": errors}));
                vec![
                    json!({"role": "assistant", "content": call.turn}),
                    json!({"role": "user", "content": results.collect::<Value>()}),
                ]
            }
        });
        let mut body = json!({"model": request.model, "messages": messages.collect::<Value>(), "max_tokens": request.max_tokens});
        set(&mut body, "system", system);
        set(&mut body, "stream", request.stream.then_some(true));
        match request.mode {
            Mode::Prompt => {}
            Mode::Json => {
                return Err("Anthropic has no json mode; use prompt, strict or tool".into());
            }
            Mode::Strict => {
                body["output_config"] =
                    json!({"format": {"type": "json_schema", "schema": request.schema}})
            }
            Mode::Tool => {
                body["tools"] = json!([{"name": TOOL_NAME, "description": TOOL_DESCRIPTION, "input_schema": request.schema}]);
                body["tool_choice"] = json!({"type": "tool", "name": TOOL_NAME});
            }
        }
        Ok(body)
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta {
        const COUNTS: &[&str] = &[
            "input_tokens",
            "cache_creation_input_tokens",
            "cache_read_input_tokens",
            "output_tokens",
        ];
        let delta = &event["delta"];
        match text(&event["type"]) {
            "message_start" => keep(slot(whole, "usage"), &event["message"]["usage"], COUNTS),
            "content_block_start" => {
                *item(slot(whole, "content"), &event["index"]) = event["content_block"].clone()
            }
            "content_block_delta" => {
                let block = item(slot(whole, "content"), &event["index"]);
                append(block, "thinking", &delta["thinking"]);
                append(block, "signature", &delta["signature"]);
                let added = [
                    append(block, "text", &delta["text"]),
                    append(block, STREAMED_INPUT, &delta["partial_json"]),
                ];
                return Delta {
                    text: added.concat(),
                    is_final: false,
                };
            }
            "message_delta" => {
                keep(slot(whole, "ending"), delta, &["stop_reason"]);
                keep(slot(whole, "usage"), &event["usage"], COUNTS);
            }
            // The stop reason counts only once the final event has come.
            "message_stop" => {
                *slot(whole, "stop_reason") = whole["ending"]["stop_reason"].clone();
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
        let blocks = |kind: &'static str| {
            items(&whole["content"]).filter(move |block| block["type"] == kind)
        };
        let reason = text(&whole["stop_reason"]);
        let finish = match reason {
            "end_turn" | "tool_use" | "stop_sequence" => Some(Finish::Complete),
            "max_tokens" => Some(Finish::Truncated),
            "refusal" => Some(Finish::Refused),
            _ => None,
        };
        let as_sent_back = |block: &Value| {
            let mut block = block.clone();
            let streamed = block
                .as_object_mut()
                .and_then(|members| members.shift_remove(STREAMED_INPUT));
            set(
                &mut block,
                "input",
                streamed.and_then(|input| text(&input).parse::<Value>().ok()),
            );
            block
        };
        let reply = Reply {
            text: blocks("text").map(|block| text(&block["text"])).collect(),
            reasoning: blocks("thinking")
                .map(|block| text(&block["thinking"]))
                .collect(),
            finish,
            stop_reason: reason.into(),
            usage: usage(
                &whole["usage"],
                &[
                    "input_tokens",
                    "cache_creation_input_tokens",
                    "cache_read_input_tokens",
                ],
                &["output_tokens"],
            ),
            tool_turn: None,
        };
        let calls = blocks("tool_use").map(|call| {
            (
                &call["id"],
                call.get(STREAMED_INPUT)
                    .filter(|input| *input != "")
                    .unwrap_or(&call["input"]),
            )
        });
        reply.with_calls(
            || items(&whole["content"]).map(as_sent_back).collect(),
            calls,
        )
    }

    fn required_limit(&self) -> Option<u32> {
        Some(4096)
    }

    fn unforced_tool_choice(&self) -> Option<Value> {
        Some(json!({"type": "auto"}))
    }
}
