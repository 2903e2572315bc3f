//! OpenAI's Chat Completions, and the servers that copy it: Azure, DeepSeek, Groq, llama.cpp,
//! OpenRouter and vLLM among them.

use super::attached::{AttachmentRules, MB};
use super::gemini::BAD_CALLS;
use super::inline::data_url;
use super::logprobs::{ListedToken, align};
use super::reading::{
    ToolCall, as_rejected, items, keep, or_from_reasoning, text, usage_with_total, with_calls,
    written,
};
use super::writing::{
    ACCEPTED, Turn, message_with, object, set, text_part, tool_description, turns,
    weaken_tool_choice,
};
use super::{Abilities, Api, Defaults, Delta, Draft, ErrorSigns, chat_errors, chat_stream};
use crate::check::evidence::TokenOdds;
use crate::json::one_line;
use crate::named::Named;
use crate::provider::complaint::Complaint;
use crate::provider::strict::{Objects, StrictRules, keywords};
use crate::repair::{Finish, Reply};
use crate::task::Attachment;
use crate::task::settings::Mode;
use crate::wording::{Phrase, phrase};
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

pub struct Chat;

pub(super) const DEFAULTS: Defaults = Defaults {
    url: "https://api.openai.com/v1",
    url_variable: "OPENAI_BASE_URL",
    bare_host_port: None,
    key_variables: &["OPENAI_API_KEY"],
    token_variable: None,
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
        Abilities {
            most_stops: 4,
            attachments: attachment_rules(),
            ..Abilities::default()
        }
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
        for turn in turns(draft.messages, draft.mode) {
            match turn {
                Turn::Text(message) => messages.push(message_with(message, file_part, text_part)),
                Turn::Example(id, answer) => {
                    let function = json!({"name": draft.tool_name, "arguments": one_line(&answer)});
                    let call = json!({"id": id, "type": "function", "function": function});
                    messages
                        .push(json!({"role": "assistant", "content": null, "tool_calls": [call]}));
                    messages.push(json!({"role": "tool", "tool_call_id": id, "content": ACCEPTED}));
                }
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
        set(&mut body, "temperature", draft.settings.temperature);
        set(&mut body, "top_p", draft.settings.top_p);
        set(&mut body, "seed", draft.settings.seed);
        set(&mut body, "stop", draft.stop());
        let effort = draft.settings.reasoning.map(Named::name);
        set(&mut body, "reasoning_effort", effort);
        match draft.mode {
            Mode::Prompt => {}
            Mode::Json => body["response_format"] = json!({"type": "json_object"}),
            Mode::Strict => {
                body["response_format"] = json!({
                    "type": "json_schema",
                    "json_schema": {"name": draft.tool_name, "strict": true, "schema": draft.schema},
                });
            }
            Mode::Tool => {
                body["tools"] = tools(draft);
                body["tool_choice"] =
                    json!({"type": "function", "function": {"name": draft.tool_name}});
            }
        }
        if draft.settings.stream {
            body["stream"] = true.into();
            body["stream_options"] = json!({"include_usage": true});
        }
        body
    }

    fn ask_for_logprobs(&self, body: &mut Value) -> bool {
        body["logprobs"] = true.into();
        body["top_logprobs"] = TokenOdds::ALTERNATIVES.into();
        true
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta {
        // Usage may follow the finish reason, so the stream is read to its end.
        Delta::of(chat_stream::absorb(whole, event))
    }

    fn read(&self, whole: &Value, tool_name: Option<&str>) -> Reply {
        let choice = chat_stream::choice_of(whole);
        let message = &choice["message"];
        let content = Content::of(&message["content"]);
        let refusal = content.refusal + text(&message["refusal"]);
        let reason = if refusal.is_empty() {
            stop_reason(choice)
        } else {
            "refusal"
        };
        let thoughts = [
            text(&message["reasoning_content"]),
            text(&message["reasoning"]),
            &content.thinking,
        ];
        let reasoning = thoughts.into_iter().find(|thought| !thought.is_empty());
        let reply = Reply {
            reasoning: reasoning.unwrap_or_default().into(),
            stop_reason: reason.into(),
            usage: usage_with_total(&whole["usage"], "prompt_tokens", "completion_tokens"),
            ..Reply::new(content.answer + &refusal, finish_of(reason))
        };
        if BAD_CALLS.contains(&reason) {
            return as_rejected(reply, reason);
        }
        let mut reply = with_calls(reply, tool_name, tool_calls(message), || {
            as_sent_back(message)
        });
        // A result has to name its call, so a call without an id goes back as text.
        if tool_calls(message).any(|call| text(call.id).is_empty()) {
            reply.tool_turn = None;
        }
        let tokens = items(&choice["logprobs"]["content"]).map(ListedToken::usual);
        reply.logprobs = align(&reply.text, tokens);
        or_from_reasoning(reply)
    }

    fn error_signs(&self) -> ErrorSigns {
        chat_errors::SIGNS
    }

    fn reply_in_error(&self, error: &Value, tool_name: Option<&str>) -> Option<Reply> {
        chat_errors::reply_in(error, tool_name)
    }

    fn simplify(&self, body: &mut Value, objection: &Complaint) -> Option<Phrase> {
        weaken_tool_choice(body, objection, Some("required".into()), "auto".into())
    }

    fn simplify_stream(&self, body: &mut Value, objection: &Complaint) -> Option<Phrase> {
        if (objection.is_about("stream_options") || objection.is_about("include_usage"))
            && let Some(fields) = body.as_object_mut()
            && fields.shift_remove("stream_options").is_some()
        {
            return Some(phrase!(
                "the server refuses stream_options, so it is left out and tokens may go uncounted"
            ));
        }
        None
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

/// Why a choice ended. A gateway may hide a cut or a bad call behind `stop` or `error`, and give
/// the engine's own reason beside that or after a colon.
pub(super) fn stop_reason(choice: &Value) -> &str {
    let reason = text(&choice["finish_reason"]).trim();
    let (reason, detail) = reason.split_once(": ").unwrap_or((reason, ""));
    for own in [text(&choice["native_finish_reason"]), detail] {
        let is_cut = matches!(finish_of(own), Finish::Truncated | Finish::Refused);
        if BAD_CALLS.contains(&own) || (is_cut && finish_of(reason) == Finish::Complete) {
            return own;
        }
    }
    if reason == "null" { "" } else { reason }
}

/// Servers pass on the reasons of the engines behind them, in either case.
pub(super) fn finish_of(reason: &str) -> Finish {
    match reason.to_lowercase().as_str() {
        "stop" | "eos" | "eos_token" | "end" | "end_turn" | "stop_sequence" => Finish::Complete,
        "tool_calls" | "tool_call" | "tool_use" | "function_call" => Finish::Complete,
        "length" | "max_tokens" => Finish::Truncated,
        "content_filter" | "refusal" | "safety" | "recitation" => Finish::Refused,
        _ => Finish::Unfinished,
    }
}

/// A message's content, which is a text or, as from Mistral, a list of parts.
#[derive(Default)]
pub(super) struct Content {
    pub answer: String,
    pub thinking: String,
    pub refusal: String,
}

impl Content {
    pub fn of(content: &Value) -> Self {
        let mut sorted = Self::default();
        let is_part = content.get("type").or(content.get("text")).is_some();
        match content {
            Value::Array(_) => sorted.add(content),
            Value::Object(members) if is_part || members.is_empty() => sorted.add(content),
            other => sorted.answer = written(other).into(),
        }
        sorted
    }

    fn add(&mut self, part: &Value) {
        for inner in items(part) {
            self.add(inner);
        }
        self.answer += text(part);
        match text(&part["type"]) {
            "text" | "output_text" | "" => self.answer += &written(&part["text"]),
            "refusal" => self.refusal += text(&part["refusal"]),
            "thinking" | "reasoning" => {
                for key in ["thinking", "reasoning", "summary", "text"] {
                    self.thinking += &Self::of(&part[key]).answer;
                }
            }
            _ => {}
        }
    }
}

pub(super) fn attachment_rules() -> AttachmentRules {
    AttachmentRules {
        most_images: 1500,
        pdf: 50 * MB,
        all_pdfs: 50 * MB,
        encoded_total: 512 * MB,
        ..AttachmentRules::default()
    }
}

fn file_part(file: &Attachment) -> Value {
    if file.is_pdf() {
        json!({"type": "file", "file": {"filename": file.name, "file_data": data_url(file)}})
    } else {
        json!({"type": "image_url", "image_url": {"url": data_url(file)}})
    }
}

pub(super) fn tools(draft: &Draft<'_>) -> Value {
    let function = object([
        ("name", Some(draft.tool_name.into())),
        ("description", tool_description(draft)),
        ("parameters", Some(draft.schema.clone())),
    ]);
    json!([{"type": "function", "function": function}])
}

pub(super) fn tool_calls(message: &Value) -> impl Iterator<Item = ToolCall<'_>> {
    let listed = items(&message["tool_calls"]).map(|call| (&call["id"], &call["function"]));
    let legacy = has_legacy_call(message).then(|| (&Value::Null, &message["function_call"]));
    listed.chain(legacy).map(|(id, function)| ToolCall {
        id,
        name: &function["name"],
        arguments: &function["arguments"],
    })
}

/// Whether a call comes only as `function_call`, the field that `tool_calls` replaced.
pub(super) fn has_legacy_call(message: &Value) -> bool {
    let call = &message["function_call"];
    let is_given = |key| !written(&call[key]).is_empty();
    message["tool_calls"][0].is_null() && (is_given("name") || is_given("arguments"))
}

/// Groq refuses fields that it does not know, and DeepSeek needs its reasoning back.
fn as_sent_back(message: &Value) -> Value {
    let mut turn = json!({"role": "assistant", "content": null});
    if !message["content"].is_null() {
        turn["content"] = Content::of(&message["content"]).answer.into();
    }
    keep(
        &mut turn,
        message,
        &["reasoning_content", "reasoning_details"],
    );
    turn["tool_calls"] = items(&message["tool_calls"])
        .map(call_as_sent_back)
        .collect();
    turn
}

/// A request needs the `type` that some replies lack, and has no place for their `index`.
fn call_as_sent_back(call: &Value) -> Value {
    let arguments = written(&call["function"]["arguments"]);
    let mut sent = json!({
        "id": call["id"],
        "type": "function",
        "function": {"name": call["function"]["name"], "arguments": arguments},
    });
    keep(&mut sent, call, &["extra_content"]);
    sent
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
