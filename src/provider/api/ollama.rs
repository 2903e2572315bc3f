//! Ollama's own chat API.

use super::Sign::Words;
use super::attached::AttachmentRules;
use super::draft::ALL_BUT_MINIMAL;
use super::inline::base64_of;
use super::logprobs::{ListedToken, align};
use super::reading::{
    append, items, keep, or_from_reasoning, push, rejected, slot, text, usage, with_calls, written,
};
use super::writing::{ACCEPTED, Turn, plain_message, set, turns};
use super::{Abilities, Api, CANNOT_RUN, Defaults, Delta, Draft, ErrorSigns, openai_chat};
use crate::check::evidence::TokenOdds;
use crate::provider::failure::Cause;
use crate::provider::strict::{Objects, StrictRules, keywords};
use crate::repair::{CutBy, Finish, Message, Repetition, Reply};
use crate::task::settings::{Mode, Reasoning};
use serde_json::{Value, json};

pub struct Ollama;

impl Api for Ollama {
    fn name(&self) -> &'static str {
        "ollama"
    }

    fn defaults(&self) -> Defaults {
        Defaults {
            url: "http://127.0.0.1:11434",
            url_variable: "OLLAMA_HOST",
            bare_host_port: Some(11434),
            key_variables: &["OLLAMA_API_KEY"],
            token_variable: None,
            needs_key: false,
            key_header: "authorization",
            headers: &[],
            models_path: "/api/tags",
        }
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            reasoning: ALL_BUT_MINIMAL,
            attachments: AttachmentRules {
                types: &["image/png", "image/jpeg", "image/webp"],
                ..AttachmentRules::default()
            },
            ..Abilities::default()
        }
    }

    fn strict_rules(&self) -> StrictRules {
        StrictRules {
            objects: Objects::ClosedByDefault,
            accepts,
            refusal: |_| None,
            allows_recursion: true,
            limits: &[],
        }
    }

    fn path(&self, _: &Draft<'_>) -> String {
        "/api/chat".into()
    }

    fn body(&self, draft: &Draft<'_>) -> Value {
        let mut messages = Vec::new();
        for turn in turns(draft.messages, draft.mode) {
            match turn {
                Turn::Text(message) => messages.push(with_images(message)),
                Turn::Example(_, answer) => {
                    let call = json!({"function": {"name": draft.tool_name, "arguments": answer}});
                    messages
                        .push(json!({"role": "assistant", "content": "", "tool_calls": [call]}));
                    messages.push(
                        json!({"role": "tool", "tool_name": draft.tool_name, "content": ACCEPTED}),
                    );
                }
                Turn::Tool(call, errors) => {
                    messages.push(call.turn.clone());
                    for id in &call.call_ids {
                        let mut result = json!({"role": "tool", "tool_name": draft.tool_name, "content": errors});
                        set(&mut result, "tool_call_id", id.as_deref());
                        messages.push(result);
                    }
                }
            }
        }
        let mut body = json!({
            "model": draft.model,
            "messages": messages,
            "stream": draft.settings.stream,
        });
        // Without these two, Ollama silently drops what does not fit its context.
        set(&mut body, "truncate", draft.by_default(false));
        set(&mut body, "shift", draft.by_default(false));
        match draft.settings.reasoning {
            None => {}
            Some(Reasoning::None) => body["think"] = false.into(),
            Some(level) => body["think"] = json!(level),
        }
        let mut options = Value::Null;
        set(&mut options, "num_predict", draft.max_tokens);
        set(&mut options, "temperature", draft.settings.temperature);
        set(&mut options, "top_p", draft.settings.top_p);
        set(&mut options, "seed", draft.settings.seed);
        set(&mut options, "stop", draft.stop());
        if !options.is_null() {
            body["options"] = options;
        }
        match draft.mode {
            Mode::Prompt => {}
            Mode::Json => body["format"] = "json".into(),
            Mode::Strict => body["format"] = draft.schema.clone(),
            Mode::Tool => body["tools"] = openai_chat::tools(draft),
        }
        body
    }

    fn ask_for_logprobs(&self, body: &mut Value) -> bool {
        body["logprobs"] = true.into();
        body["top_logprobs"] = TokenOdds::ALTERNATIVES.into();
        true
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta {
        // A later `stop` does not undo a cut.
        if let "" | "stop" = text(&whole["done_reason"]) {
            keep(whole, event, &["done_reason"]);
        }
        keep(whole, event, &["done", "prompt_eval_count", "eval_count"]);
        for token in items(&event["logprobs"]) {
            push(slot(whole, "logprobs"), token.clone());
        }
        let piece = &event["message"];
        let message = slot(whole, "message");
        keep(message, piece, &["role"]);
        append(message, "thinking", &piece["thinking"]);
        for call in items(&piece["tool_calls"]) {
            push(slot(message, "tool_calls"), call.clone());
        }
        Delta {
            text: append(message, "content", &piece["content"]).into(),
            is_final: event["done"] == true,
        }
    }

    fn read(&self, whole: &Value, tool_name: Option<&str>) -> Reply {
        let message = &whole["message"];
        // On a run of identical tokens Ollama gives up with status 200 and `done: false`.
        let reason = if whole["done"] == true {
            text(&whole["done_reason"])
        } else {
            ""
        };
        let finish = match reason {
            "stop" => Finish::Complete,
            "length" => Finish::Truncated,
            _ => Finish::Unfinished,
        };
        let reply = Reply {
            reasoning: text(&message["thinking"]).into(),
            stop_reason: reason.into(),
            usage: usage(whole, &["prompt_eval_count"], &["eval_count"]),
            ..Reply::new(written(&message["content"]), finish)
        };
        let calls = openai_chat::tool_calls(message);
        let mut reply = with_calls(reply, tool_name, calls, || message.clone());
        reply.logprobs = align(
            &reply.text,
            items(&whole["logprobs"]).map(ListedToken::usual),
        );
        or_from_reasoning(reply)
    }

    fn has_ended(&self, whole: &Value) -> bool {
        whole["done"] == true
    }

    fn explain_cut(&self, body: &Value, reply: &mut Reply) {
        // A full context is `length` too, with fewer tokens written than were allowed.
        if reply.finish == Finish::Truncated
            && let Some(allowed) = body["options"]["num_predict"].as_u64()
            && let Some(usage) = reply.usage
            && usage.output < allowed
        {
            reply.cut_by = CutBy::Context;
        }
        let has_no_end = reply.finish == Finish::Unfinished && reply.stop_reason.is_empty();
        if has_no_end && ends_in_identical_tokens(&reply.text) {
            reply.finish = Finish::Truncated;
            reply.cut_by = CutBy::Runaway;
        }
    }

    fn error_signs(&self) -> ErrorSigns {
        ErrorSigns {
            causes: &[
                (
                    Words(CANNOT_RUN, "exceeds the context length"),
                    Cause::ContextOverflow,
                ),
                (Words(&[500], "invalid json schema"), Cause::UnusableSchema),
                (Words(&[500], "required for format"), Cause::UnusableSchema),
            ],
            ..ErrorSigns::default()
        }
    }

    /// Arguments that are not JSON come inside an error, which has no code.
    fn reply_in_error(&self, error: &Value, _tool_name: Option<&str>) -> Option<Reply> {
        let message = error.as_str().or(error["message"].as_str())?;
        let detail = message.strip_prefix("error parsing tool call")?;
        let quoted = detail.strip_prefix(": raw='");
        Some(match quoted.and_then(|rest| rest.rsplit_once("', err=")) {
            Some((arguments, _)) => Reply::new(arguments, Finish::Complete),
            None => rejected(message),
        })
    }
}

fn with_images(message: &Message) -> Value {
    let mut turn = plain_message(message);
    if !message.attachments.is_empty() {
        turn["images"] = message.attachments.iter().map(base64_of).collect();
    }
    turn
}

/// Whether `text` ends as a reply does that Ollama gave up on.
fn ends_in_identical_tokens(text: &str) -> bool {
    const FEWEST_REPEATS: usize = 30;
    let Some(Repetition { unit, times, .. }) = Repetition::at_end(text) else {
        return false;
    };
    // A token is a word or a run of marks, and not both.
    let token = unit.trim();
    let is_one_token =
        token.chars().all(char::is_alphanumeric) || !token.contains(char::is_alphanumeric);
    is_one_token && times >= FEWEST_REPEATS
}

/// Ollama enforces a schema with llama.cpp's grammars.
fn accepts(keyword: &str, value: &Value) -> bool {
    let is_known = match keyword {
        "prefixItems" | "minimum" | "maximum" => true,
        "minLength" | "maxLength" | "minItems" | "maxItems" => true,
        "exclusiveMinimum" | "exclusiveMaximum" => value.is_number(),
        "enum" => true,
        "pattern" => keywords::is_plain_pattern(text(value)),
        "format" => matches!(text(value), "date-time" | "time" | "date" | "uuid"),
        _ => false,
    };
    is_known && openai_chat::fits_llama_cpp(keyword, value)
}
