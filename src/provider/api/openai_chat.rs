//! OpenAI's Chat Completions, and the servers that copy it: Azure, DeepSeek, Groq, llama.cpp,
//! OpenRouter and vLLM among them.

use super::reading::{ToolCall, append, item, items, keep, slot, text, usage, with_calls};
use super::writing::{TOOL_DESCRIPTION, Turn, plain_message, set, turns, weaken_tool_choice};
use super::{Abilities, Api, Defaults, Delta, Draft, ErrorSigns};
use crate::provider::strict::{Objects, StrictRules, keywords};
use crate::repair::{Finish, Reply, TOOL_NAME};
use crate::task::settings::Mode;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

pub struct Chat;

pub(super) const DEFAULTS: Defaults = Defaults {
    url: "https://api.openai.com/v1",
    url_variable: "OPENAI_BASE_URL",
    bare_host_port: None,
    key_variables: &["OPENAI_API_KEY"],
    needs_key: true,
    key_header: "authorization",
    headers: &[],
    models_path: "/models",
};

impl Api for Chat {
    fn name(&self) -> &'static str {
        "openai"
    }

    fn defaults(&self) -> Defaults {
        DEFAULTS
    }

    fn abilities(&self) -> Abilities {
        Abilities::default()
    }

    fn strict_rules(&self) -> StrictRules {
        StrictRules {
            objects: Objects::ClosedAndRequired,
            accepts,
            refusal: |_| None,
            allows_recursion: true,
            limits: super::openai_responses::STRICT_LIMITS,
        }
    }

    fn path(&self, _: &Draft<'_>) -> String {
        "/chat/completions".into()
    }

    fn body(&self, draft: &Draft<'_>) -> Value {
        let mut messages = Vec::new();
        for turn in turns(draft.messages) {
            match turn {
                Turn::Text(message) => messages.push(plain_message(message)),
                Turn::Tool(call, errors) => {
                    messages.push(call.turn.clone());
                    for id in &call.call_ids {
                        let id = id.as_deref().unwrap_or_default();
                        messages
                            .push(json!({"role": "tool", "tool_call_id": id, "content": errors}));
                    }
                }
            }
        }
        let mut body = json!({"model": draft.model, "messages": messages});
        set(&mut body, draft.limit_field, draft.max_tokens);
        set(&mut body, "temperature", draft.temperature);
        match draft.mode {
            Mode::Prompt => {}
            Mode::Json => body["response_format"] = json!({"type": "json_object"}),
            Mode::Strict => {
                body["response_format"] = json!({
                    "type": "json_schema",
                    "json_schema": {"name": TOOL_NAME, "strict": true, "schema": draft.schema},
                });
            }
            Mode::Tool => {
                body["tools"] = tools(draft.schema);
                body["tool_choice"] = json!({"type": "function", "function": {"name": TOOL_NAME}});
            }
        }
        if draft.stream {
            body["stream"] = true.into();
            body["stream_options"] = json!({"include_usage": true});
        }
        body
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta {
        keep(whole, event, &["usage"]);
        keep(whole, &event["x_groq"], &["usage"]);
        let choice = item(slot(whole, "choices"), &0.into());
        keep(choice, &event["choices"][0], &["finish_reason"]);
        let delta = &event["choices"][0]["delta"];
        let message = slot(choice, "message");
        let mut added = append(message, "content", &delta["content"]).to_owned();
        for key in ["refusal", "reasoning", "reasoning_content"] {
            append(message, key, &delta[key]);
        }
        for piece in items(&delta["tool_calls"]) {
            let call = item(slot(message, "tool_calls"), &piece["index"]);
            keep(call, piece, &["id", "type", "extra_content"]);
            let function = slot(call, "function");
            append(function, "name", &piece["function"]["name"]);
            added += append(function, "arguments", &piece["function"]["arguments"]);
        }
        // Usage may follow the finish reason, so the stream is read to its end.
        Delta::of(added)
    }

    fn read(&self, whole: &Value) -> Reply {
        let choice = &whole["choices"][0];
        let message = &choice["message"];
        let refusal = text(&message["refusal"]);
        let reason = if refusal.is_empty() {
            text(&choice["finish_reason"])
        } else {
            "refusal"
        };
        let finish = match reason {
            "stop" | "tool_calls" | "function_call" => Finish::Complete,
            "length" => Finish::Truncated,
            "content_filter" | "refusal" => Finish::Refused,
            _ => Finish::Unfinished,
        };
        let reasoning = message["reasoning_content"].as_str();
        let reply = Reply {
            reasoning: reasoning.unwrap_or(text(&message["reasoning"])).into(),
            stop_reason: reason.into(),
            usage: usage(&whole["usage"], &["prompt_tokens"], &["completion_tokens"]),
            ..Reply::new([text(&message["content"]), refusal].concat(), finish)
        };
        with_calls(reply, tool_calls(message), || as_sent_back(message))
    }

    fn error_signs(&self) -> ErrorSigns {
        ErrorSigns {
            spent_quota: &[
                "insufficient_quota",
                "credit_balance_exhausted",
                "spend_limit",
                "usage_limit_exceeded",
            ],
            context_overflow: &[
                "context_length_exceeded",
                "maximum context length",
                "exceed_context_size",
                "exceeds the available context",
            ],
            moderation: &["moderation", "flagged"],
            unusable_schema: &["grammar", "json schema conversion"],
            rate_limit: &["rate_limit"],
            bad_request: &["invalid_request"],
            passing_stops: &[
                "insufficient_system_resource",
                "aborted",
                "error",
                "schema_enforcement_failed",
            ],
            ..ErrorSigns::default()
        }
    }

    /// Groq's failed generation, and Azure's filtered prompt.
    fn reply_in_error(&self, body: &Value) -> Option<Reply> {
        let error = &body["error"];
        let code = error["code"].as_str()?;
        let reply = match code {
            "json_validate_failed" | "tool_use_failed" => {
                let generation = error["failed_generation"].as_str()?;
                if generation.starts_with("max completion tokens reached") {
                    Reply::new("", Finish::Truncated)
                } else {
                    Reply::new(generation, Finish::Complete)
                }
            }
            "content_filter" => Reply::new(text(&error["message"]), Finish::Refused),
            _ => return None,
        };
        Some(Reply {
            stop_reason: code.into(),
            ..reply
        })
    }

    fn unforce_tool(&self, body: &mut Value, complaint: &str) -> bool {
        weaken_tool_choice(body, complaint, "auto".into())
    }

    fn drops_connections(&self, response: &HeaderMap) -> bool {
        response
            .get("server")
            .is_some_and(|server| server == "llama.cpp")
    }

    /// OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
    fn limit_field(&self, host: &str) -> &'static str {
        if host.ends_with(".openai.com") || host.ends_with(".azure.com") {
            "max_completion_tokens"
        } else {
            "max_tokens"
        }
    }
}

pub(super) fn tools(schema: &Value) -> Value {
    json!([{
        "type": "function",
        "function": {"name": TOOL_NAME, "description": TOOL_DESCRIPTION, "parameters": schema},
    }])
}

pub(super) fn tool_calls(message: &Value) -> impl Iterator<Item = ToolCall<'_>> {
    items(&message["tool_calls"]).map(|call| ToolCall {
        id: &call["id"],
        arguments: &call["function"]["arguments"],
    })
}

/// Groq refuses fields that it does not know, and DeepSeek needs its reasoning back.
fn as_sent_back(message: &Value) -> Value {
    let mut turn = json!({"role": "assistant", "content": message["content"]});
    keep(
        &mut turn,
        message,
        &["reasoning_content", "reasoning_details", "tool_calls"],
    );
    turn
}

/// This API is spoken by OpenAI and by local servers, so it gets what both accept.
fn accepts(keyword: &str, value: &Value) -> bool {
    super::openai_responses::accepts(keyword, value) && fits_llama_cpp(keyword, value)
}

/// What llama.cpp can turn into a grammar.
pub(super) fn fits_llama_cpp(keyword: &str, value: &Value) -> bool {
    const MOST_REPEATS: u64 = 2000;
    match keyword {
        "minLength" | "maxLength" | "minItems" | "maxItems" => {
            value.as_u64().is_some_and(|bound| bound < MOST_REPEATS)
        }
        "pattern" => {
            let pattern = text(value);
            let unknown = ["(?", r"\w", r"\W", r"\s", r"\S", r"\D", r"\p", r"\P"];
            pattern.starts_with('^')
                && pattern.ends_with('$')
                && !keywords::uses_any(pattern, &unknown)
        }
        _ => true,
    }
}
