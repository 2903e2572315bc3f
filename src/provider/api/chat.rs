//! OpenAI's Chat Completions, and the servers that copy it.

use super::*;
use crate::repair::TOOL_NAME;
use serde_json::json;

pub struct Chat;

pub(super) const DEFAULTS: Defaults = Defaults {
    url: "https://api.openai.com/v1",
    url_variable: "OPENAI_BASE_URL",
    key_variables: &["OPENAI_API_KEY"],
    key_header: "authorization",
    headers: &[],
    models_path: "/models",
};

pub(super) fn tools(schema: &Value) -> Value {
    json!([{"type": "function", "function": {"name": TOOL_NAME, "description": TOOL_DESCRIPTION, "parameters": schema}}])
}

impl Api for Chat {
    fn defaults(&self) -> Defaults {
        DEFAULTS
    }

    fn path(&self, _: &Request<'_>) -> String {
        "/chat/completions".into()
    }

    fn body(&self, request: &Request<'_>) -> Result<Value, String> {
        let messages = turns(request.messages).into_iter().flat_map(|turn| match turn {
            Turn::Text(message) => vec![plain_message(message)],
            Turn::Tool(call, errors) => {
                let results = call.call_ids.iter().map(
                    |id| json!({"role": "tool", "tool_call_id": id.as_deref().unwrap_or_default(), "content": errors}),
                );
                std::iter::once(call.turn.clone()).chain(results).collect()
            }
        });
        let mut body = json!({"model": request.model, "messages": messages.collect::<Value>()});
        set(&mut body, request.limit_field, request.max_tokens);
        set(&mut body, "temperature", request.temperature);
        match request.mode {
            Mode::Prompt => {}
            Mode::Json => body["response_format"] = json!({"type": "json_object"}),
            Mode::Strict => {
                body["response_format"] = json!({
                    "type": "json_schema",
                    "json_schema": {"name": TOOL_NAME, "strict": true, "schema": request.schema},
                })
            }
            Mode::Tool => {
                body["tools"] = tools(request.schema);
                body["tool_choice"] = json!({"type": "function", "function": {"name": TOOL_NAME}});
            }
        }
        if request.stream {
            body["stream"] = true.into();
            body["stream_options"] = json!({"include_usage": true});
        }
        Ok(body)
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta {
        keep(whole, event, &["usage"]);
        keep(whole, &event["x_groq"], &["usage"]);
        let (from, choice) = (
            &event["choices"][0],
            item(slot(whole, "choices"), &0.into()),
        );
        keep(choice, from, &["finish_reason"]);
        let (delta, message) = (&from["delta"], slot(choice, "message"));
        let mut added = append(message, "content", &delta["content"]).to_owned();
        for key in ["refusal", "reasoning", "reasoning_content"] {
            append(message, key, &delta[key]);
        }
        for piece in items(&delta["tool_calls"]) {
            let call = item(slot(message, "tool_calls"), &piece["index"]);
            keep(call, piece, &["id", "type", "extra_content"]);
            append(slot(call, "function"), "name", &piece["function"]["name"]);
            added += append(
                slot(call, "function"),
                "arguments",
                &piece["function"]["arguments"],
            );
        }
        // Usage may follow the finish reason, so the stream is read to its end.
        Delta {
            text: added,
            is_final: false,
        }
    }

    fn read(&self, whole: &Value) -> Reply {
        let choice = &whole["choices"][0];
        let (message, reason) = (&choice["message"], text(&choice["finish_reason"]));
        let refusal = text(&message["refusal"]);
        let reason = if refusal.is_empty() {
            reason
        } else {
            "refusal"
        };
        let finish = match reason {
            "stop" | "tool_calls" | "function_call" => Some(Finish::Complete),
            "length" => Some(Finish::Truncated),
            "content_filter" | "refusal" => Some(Finish::Refused),
            _ => None,
        };
        let turn = || {
            // Groq refuses fields that it does not know, and DeepSeek needs its reasoning back.
            let mut turn = json!({"role": "assistant", "content": message["content"]});
            keep(
                &mut turn,
                message,
                &["reasoning_content", "reasoning_details", "tool_calls"],
            );
            turn
        };
        let reply = Reply {
            text: [text(&message["content"]), refusal].concat(),
            reasoning: message["reasoning_content"]
                .as_str()
                .unwrap_or(text(&message["reasoning"]))
                .into(),
            finish,
            stop_reason: reason.into(),
            usage: usage(&whole["usage"], &["prompt_tokens"], &["completion_tokens"]),
            tool_turn: None,
        };
        reply.with_calls(
            turn,
            items(&message["tool_calls"]).map(|call| (&call["id"], &call["function"]["arguments"])),
        )
    }

    fn unforced_tool_choice(&self) -> Option<Value> {
        Some("auto".into())
    }
}
