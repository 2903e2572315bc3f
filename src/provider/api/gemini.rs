//! Google's Gemini API.

use super::*;
use crate::repair::TOOL_NAME;
use serde_json::json;

pub struct Gemini;

impl Api for Gemini {
    fn defaults(&self) -> Defaults {
        Defaults {
            url: "https://generativelanguage.googleapis.com",
            url_variable: "GOOGLE_GEMINI_BASE_URL",
            key_variables: &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
            key_header: "x-goog-api-key",
            headers: &[],
            models_path: "/v1/models",
        }
    }

    fn path(&self, request: &Request<'_>) -> String {
        let version = if request.model.ends_with("-latest") {
            "v1beta"
        } else {
            "v1"
        };
        let method = if request.stream {
            "streamGenerateContent?alt=sse"
        } else {
            "generateContent"
        };
        format!(
            "/{version}/models/{}:{method}",
            crate::provider::endpoint::url_segment(request.model.trim_start_matches("models/"))
        )
    }

    fn body(&self, request: &Request<'_>) -> Result<Value, String> {
        let (system, messages) = split_system(request.messages);
        let contents = turns(messages).into_iter().flat_map(|turn| match turn {
            Turn::Text(message) => {
                let role = if message.role == Role::Assistant {
                    "model"
                } else {
                    "user"
                };
                vec![json!({"role": role, "parts": [{"text": message.text}]})]
            }
            Turn::Tool(call, errors) => {
                let results = call.call_ids.iter().map(|id| {
                    let mut result = json!({"name": TOOL_NAME, "response": {"error": errors}});
                    set(&mut result, "id", id.as_deref());
                    json!({"functionResponse": result})
                });
                vec![
                    json!({"role": "model", "parts": call.turn}),
                    json!({"role": "user", "parts": results.collect::<Value>()}),
                ]
            }
        });
        let (mut body, mut config) = (
            json!({"contents": contents.collect::<Value>()}),
            Value::Null,
        );
        set(
            &mut body,
            "systemInstruction",
            system.map(|text| json!({"parts": [{"text": text}]})),
        );
        set(&mut config, "maxOutputTokens", request.max_tokens);
        set(&mut config, "temperature", request.temperature);
        set(
            &mut config,
            "responseMimeType",
            matches!(request.mode, Mode::Json | Mode::Strict).then_some("application/json"),
        );
        set(
            &mut config,
            "responseJsonSchema",
            (request.mode == Mode::Strict).then(|| request.schema.clone()),
        );
        set(
            &mut body,
            "generationConfig",
            config.is_object().then_some(config),
        );
        if request.mode == Mode::Tool {
            body["tools"] = json!([{
                "functionDeclarations": [{"name": TOOL_NAME, "description": TOOL_DESCRIPTION, "parametersJsonSchema": request.schema}],
            }]);
            body["toolConfig"] = json!({"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": [TOOL_NAME]}});
        }
        Ok(body)
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta {
        keep(whole, event, &["usageMetadata", "promptFeedback"]);
        let (from, candidate) = (
            &event["candidates"][0],
            item(slot(whole, "candidates"), &0.into()),
        );
        keep(candidate, from, &["finishReason"]);
        for part in items(&from["content"]["parts"]) {
            *item(slot(slot(candidate, "content"), "parts"), &Value::Null) = part.clone();
        }
        Delta {
            text: part_text(from, false),
            is_final: false,
        }
    }

    fn read(&self, whole: &Value) -> Reply {
        let (candidate, blocked) = (
            &whole["candidates"][0],
            whole["promptFeedback"]["blockReason"].as_str(),
        );
        let reason = blocked.unwrap_or(text(&candidate["finishReason"]));
        let finish = match reason {
            _ if blocked.is_some() => Some(Finish::Refused),
            "STOP" => Some(Finish::Complete),
            "MAX_TOKENS" | "CONTINUATION" => Some(Finish::Truncated),
            "SAFETY"
            | "RECITATION"
            | "LANGUAGE"
            | "BLOCKLIST"
            | "PROHIBITED_CONTENT"
            | "SPII"
            | "ESCALATION"
            | "MODEL_ARMOR"
            | "PUP_LIMITED_DISABLED" => Some(Finish::Refused),
            _ => None,
        };
        let reply = Reply {
            text: part_text(candidate, false),
            reasoning: part_text(candidate, true),
            finish,
            stop_reason: reason.into(),
            usage: usage(
                &whole["usageMetadata"],
                &["promptTokenCount"],
                &["candidatesTokenCount", "thoughtsTokenCount"],
            ),
            tool_turn: None,
        };
        let parts = &candidate["content"]["parts"];
        reply.with_calls(
            || parts.clone(),
            items(parts)
                .filter_map(|part| part.get("functionCall"))
                .map(|call| (&call["id"], &call["args"])),
        )
    }
}

fn part_text(candidate: &Value, thoughts: bool) -> String {
    items(&candidate["content"]["parts"])
        .filter(|part| (part["thought"] == true) == thoughts)
        .map(|part| text(&part["text"]))
        .collect()
}
