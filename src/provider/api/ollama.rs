//! Ollama's own chat API.

use super::*;
use crate::repair::TOOL_NAME;
use serde_json::json;

pub struct Ollama;

impl Api for Ollama {
    fn defaults(&self) -> Defaults {
        Defaults {
            url: "http://127.0.0.1:11434",
            url_variable: "OLLAMA_HOST",
            key_variables: &["OLLAMA_API_KEY"],
            key_header: "authorization",
            headers: &[],
            models_path: "/api/tags",
        }
    }

    fn path(&self, _: &Request<'_>) -> String {
        "/api/chat".into()
    }

    fn body(&self, request: &Request<'_>) -> Result<Value, String> {
        let messages = turns(request.messages)
            .into_iter()
            .flat_map(|turn| match turn {
                Turn::Text(message) => vec![plain_message(message)],
                Turn::Tool(call, errors) => {
                    let results = call.call_ids.iter().map(|id| {
                        let mut result =
                            json!({"role": "tool", "tool_name": TOOL_NAME, "content": errors});
                        set(&mut result, "tool_call_id", id.as_deref());
                        result
                    });
                    std::iter::once(call.turn.clone()).chain(results).collect()
                }
            });
        // Without the last two, Ollama silently drops what does not fit its context.
        let mut body = json!({
            "model": request.model,
            "messages": messages.collect::<Value>(),
            "stream": request.stream,
            "truncate": false,
            "shift": false,
        });
        let mut options = Value::Null;
        set(&mut options, "num_predict", request.max_tokens);
        set(&mut options, "temperature", request.temperature);
        set(&mut body, "options", options.is_object().then_some(options));
        match request.mode {
            Mode::Prompt => {}
            Mode::Json => body["format"] = "json".into(),
            Mode::Strict => body["format"] = request.schema.clone(),
            Mode::Tool => body["tools"] = chat::tools(request.schema),
        }
        Ok(body)
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta {
        keep(
            whole,
            event,
            &["done", "done_reason", "prompt_eval_count", "eval_count"],
        );
        let (from, message) = (&event["message"], slot(whole, "message"));
        keep(message, from, &["role"]);
        append(message, "thinking", &from["thinking"]);
        for call in items(&from["tool_calls"]) {
            *item(slot(message, "tool_calls"), &Value::Null) = call.clone();
        }
        Delta {
            text: append(message, "content", &from["content"]).into(),
            is_final: event["done"] == true,
        }
    }

    fn read(&self, whole: &Value) -> Reply {
        // On a run of identical tokens Ollama gives up with status 200 and `done: false`.
        let (message, reason) = (
            &whole["message"],
            if whole["done"] == true {
                text(&whole["done_reason"])
            } else {
                ""
            },
        );
        let finish = match reason {
            "stop" => Some(Finish::Complete),
            "length" => Some(Finish::Truncated),
            _ => None,
        };
        let reply = Reply {
            text: text(&message["content"]).into(),
            reasoning: text(&message["thinking"]).into(),
            finish,
            stop_reason: reason.into(),
            usage: usage(whole, &["prompt_eval_count"], &["eval_count"]),
            tool_turn: None,
        };
        reply.with_calls(
            || message.clone(),
            items(&message["tool_calls"]).map(|call| (&call["id"], &call["function"]["arguments"])),
        )
    }
}
