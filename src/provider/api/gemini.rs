//! Google's Gemini API.

use super::Sign::{Code, Opening, Words};
use super::attached::{AttachmentRules, MB, PDF};
use super::inline::base64_of;
use super::logprobs::{ListedToken, align};
use super::reading::{
    ToolCall, as_rejected, first, is_first_choice, items, keep, push, slot, text, usage,
    with_calls, written,
};
use super::writing::{
    ACCEPTED, Turn, object, parts_of, set, split_system, tool_description, turns,
};
use super::{Abilities, Api, CANNOT_RUN, Defaults, Delta, Draft, ErrorSigns};
use crate::check::evidence::TokenOdds;
use crate::named::Named;
use crate::provider::endpoint::url_segment;
use crate::provider::failure::Cause;
use crate::provider::strict::{Objects, StrictRules};
use crate::provider::wait::parse_seconds;
use crate::repair::{Finish, Message, Reply, Role};
use crate::task::Attachment;
use crate::task::settings::{Mode, Reasoning};
use serde_json::{Value, json};
use std::time::Duration;

pub struct Gemini;

const MODELS_PATH: &str = "/v1/models?pageSize=1000";
/// The model's slips, which the server keeps to itself.
pub(super) const BAD_CALLS: &[&str] = &["MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"];
const REFUSALS: &[&str] = &[
    "SAFETY",
    "RECITATION",
    "LANGUAGE",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "ESCALATION",
    "MODEL_ARMOR",
    "PUP_LIMITED_DISABLED",
];

impl Api for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn defaults(&self) -> Defaults {
        Defaults {
            url: "https://generativelanguage.googleapis.com",
            url_variable: "GOOGLE_GEMINI_BASE_URL",
            bare_host_port: None,
            key_variables: &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
            token_variable: None,
            needs_key: true,
            key_header: "x-goog-api-key",
            headers: &[],
            models_path: MODELS_PATH,
        }
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            seeds: Some(i32::MIN.into()..=i32::MAX.into()),
            most_stops: 5,
            takes_late_system: false,
            attachments: AttachmentRules {
                types: &[
                    "image/png",
                    "image/jpeg",
                    "image/webp",
                    "image/heic",
                    "image/heif",
                    PDF,
                ],
                pdf: 50 * MB,
                encoded_total: 100 * MB,
                ..AttachmentRules::default()
            },
            streams_whole_replies: true,
            ..Abilities::default()
        }
    }

    fn strict_rules(&self) -> StrictRules {
        StrictRules {
            objects: Objects::AsWritten,
            accepts,
            refusal: |_| None,
            allows_recursion: true,
            limits: &[],
        }
    }

    fn path(&self, draft: &Draft<'_>) -> String {
        let version = if draft.model.ends_with("-latest") {
            "v1beta"
        } else {
            "v1"
        };
        let method = if draft.settings.stream {
            "streamGenerateContent?alt=sse"
        } else {
            "generateContent"
        };
        let model = url_segment(super::bare_model_name(draft.model));
        format!("/{version}/models/{model}:{method}")
    }

    fn body(&self, draft: &Draft<'_>) -> Value {
        let (system, messages) = split_system(draft.messages);
        let mut body = json!({"contents": contents(messages, draft)});
        if !system.is_empty() {
            let parts: Value = system.iter().map(|turn| text_part(&turn.text)).collect();
            body["systemInstruction"] = json!({"parts": parts});
        }
        let config = generation_config(draft);
        if !config.is_null() {
            body["generationConfig"] = config;
        }
        if draft.mode == Mode::Tool {
            let function = object([
                ("name", Some(draft.tool_name.into())),
                ("description", tool_description(draft)),
                ("parametersJsonSchema", Some(draft.schema.clone())),
            ]);
            body["tools"] = json!([{"functionDeclarations": [function]}]);
            body["toolConfig"]["functionCallingConfig"] =
                json!({"mode": "ANY", "allowedFunctionNames": [draft.tool_name]});
        }
        body
    }

    fn ask_for_logprobs(&self, body: &mut Value) -> bool {
        // An app's own request may have it in the other spelling.
        let is_snake_case = body.get("generation_config").is_some();
        let config = slot(
            body,
            if is_snake_case {
                "generation_config"
            } else {
                "generationConfig"
            },
        );
        *slot(config, "responseLogprobs") = true.into();
        *slot(config, "logprobs") = TokenOdds::ALTERNATIVES.into();
        true
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta {
        keep(whole, event, &["usageMetadata"]);
        if whole["promptFeedback"]["blockReason"].is_null() {
            keep(whole, event, &["promptFeedback"]);
        }
        let candidate = first(slot(whole, "candidates"));
        let mut added = String::new();
        for piece in items(&event["candidates"]).filter(|piece| is_first_choice(piece)) {
            // A later `STOP` does not undo a cut or a refusal.
            if let "" | "STOP" | "FINISH_REASON_UNSPECIFIED" = text(&candidate["finishReason"]) {
                keep(candidate, piece, &["finishReason"]);
            }
            keep(candidate, piece, &["finishMessage"]);
            for part in parts(piece) {
                push(slot(slot(candidate, "content"), "parts"), part.clone());
            }
            for key in ["chosenCandidates", "topCandidates"] {
                for token in items(&piece["logprobsResult"][key]) {
                    push(slot(slot(candidate, "logprobsResult"), key), token.clone());
                }
            }
            added += &answer(piece);
        }
        Delta::of(added)
    }

    fn read(&self, whole: &Value, tool_name: Option<&str>) -> Reply {
        let candidate = &whole["candidates"][0];
        let block_reason = whole["promptFeedback"]["blockReason"].as_str();
        let reason = block_reason.unwrap_or(text(&candidate["finishReason"]));
        let finish = match reason {
            _ if block_reason.is_some() || REFUSALS.contains(&reason) => Finish::Refused,
            "STOP" => Finish::Complete,
            "MAX_TOKENS" | "CONTINUATION" => Finish::Truncated,
            _ => Finish::Unfinished,
        };
        let thoughts = parts(candidate).filter(|part| part["thought"] == true);
        let reply = Reply {
            reasoning: thoughts.map(|part| text(&part["text"])).collect(),
            stop_reason: reason.into(),
            usage: usage(
                &whole["usageMetadata"],
                &["promptTokenCount"],
                &["candidatesTokenCount", "thoughtsTokenCount"],
            ),
            ..Reply::new(answer(candidate), finish)
        };
        if BAD_CALLS.contains(&reason) {
            return as_rejected(reply, candidate["finishMessage"].as_str().unwrap_or(reason));
        }
        let calls = parts(candidate)
            .filter_map(|part| part.get("functionCall"))
            .map(|call| ToolCall {
                id: &call["id"],
                name: &call["name"],
                arguments: &call["args"],
            });
        let turn = || candidate["content"]["parts"].clone();
        let mut reply = with_calls(reply, tool_name, calls, turn);
        reply.logprobs = align(&reply.text, tokens(&candidate["logprobsResult"]));
        reply
    }

    fn error_signs(&self) -> ErrorSigns {
        ErrorSigns {
            causes: &[
                (Code("perday"), Cause::SpentQuota),
                (Code("api_key_invalid"), Cause::BadKey),
                (Code("failed_precondition"), Cause::Ineligible),
                (Opening("api key not valid"), Cause::BadKey),
                (
                    Words(CANNOT_RUN, "input token count"),
                    Cause::ContextOverflow,
                ),
            ],
            passing_stops: &["MALFORMED_RESPONSE"],
            ..ErrorSigns::default()
        }
    }

    fn next_models_path(&self, page: &Value) -> Option<String> {
        let token = text(&page["nextPageToken"]);
        if token.is_empty() {
            return None;
        }
        Some(format!("{MODELS_PATH}&pageToken={}", url_segment(token)))
    }

    fn wait_in_error(&self, error: &Value) -> Option<Duration> {
        items(&error["details"])
            .filter_map(|detail| detail["retryDelay"].as_str())
            .find_map(|delay| parse_seconds(delay.trim_end_matches('s')))
    }
}

/// Null if nothing is set.
fn generation_config(draft: &Draft<'_>) -> Value {
    let settings = draft.settings;
    let mut config = Value::Null;
    set(&mut config, "maxOutputTokens", draft.max_tokens);
    set(&mut config, "temperature", settings.temperature);
    set(&mut config, "topP", settings.top_p);
    set(&mut config, "seed", settings.seed);
    set(&mut config, "stopSequences", draft.stop());
    set(
        &mut config,
        "thinkingConfig",
        settings.reasoning.map(thinking),
    );
    if matches!(draft.mode, Mode::Json | Mode::Strict) {
        config["responseMimeType"] = "application/json".into();
    }
    if draft.mode == Mode::Strict {
        config["responseJsonSchema"] = draft.schema.clone();
    }
    config
}

fn thinking(level: Reasoning) -> Value {
    match level {
        Reasoning::None => json!({"thinkingBudget": 0}),
        level => json!({"thinkingLevel": level.name().to_uppercase()}),
    }
}

fn text_part(text: &str) -> Value {
    json!({"text": text})
}

fn file_part(file: &Attachment) -> Value {
    json!({"inlineData": {"mimeType": file.media_type, "data": base64_of(file)}})
}

fn contents(messages: &[Message], draft: &Draft<'_>) -> Vec<Value> {
    let tool_name = draft.tool_name;
    let mut contents = Vec::new();
    for turn in turns(messages, draft.mode) {
        match turn {
            Turn::Text(message) => {
                let role = if message.role == Role::Assistant {
                    "model"
                } else {
                    "user"
                };
                let parts = parts_of(message, file_part, text_part);
                contents.push(json!({"role": role, "parts": parts}));
            }
            Turn::Example(_, answer) => {
                let call = json!({"functionCall": {"name": tool_name, "args": answer}});
                let result = json!({"name": tool_name, "response": {"output": ACCEPTED}});
                contents.push(json!({"role": "model", "parts": [call]}));
                contents.push(json!({"role": "user", "parts": [{"functionResponse": result}]}));
            }
            Turn::Tool(call, errors) => {
                let mut results = Vec::new();
                for id in &call.call_ids {
                    let mut result = json!({"name": tool_name, "response": {"error": errors}});
                    set(&mut result, "id", id.as_deref());
                    results.push(json!({"functionResponse": result}));
                }
                contents.push(json!({"role": "model", "parts": call.turn}));
                contents.push(json!({"role": "user", "parts": results}));
            }
        }
    }
    contents
}

fn parts(candidate: &Value) -> impl Iterator<Item = &Value> {
    items(&candidate["content"]["parts"])
}

fn tokens(result: &Value) -> impl Iterator<Item = ListedToken> {
    let chosen = items(&result["chosenCandidates"]).enumerate();
    chosen.map(|(position, token)| {
        let alternatives = &result["topCandidates"][position]["candidates"];
        ListedToken::read(token, alternatives, "logProbability")
    })
}

fn answer(candidate: &Value) -> String {
    parts(candidate)
        .filter(|part| part["thought"] != true)
        .map(|part| written(&part["text"]))
        .collect()
}

fn accepts(keyword: &str, value: &Value) -> bool {
    match keyword {
        "prefixItems" | "minimum" | "maximum" | "minItems" | "maxItems" | "format" => true,
        "enum" => items(value).all(|option| option.is_string() || option.is_number()),
        _ => false,
    }
}
