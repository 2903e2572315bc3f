//! Anthropic's Messages API.

use super::Sign::{Code, Opening, Words};
use super::attached::{AttachmentRules, MB};
use super::draft::ALL_BUT_MINIMAL;
use super::inline::base64_of;
use super::reading::{
    OPEN_PARTS, ToolCall, append, items, keep, list, slot, text, usage, with_calls, written,
};
use super::writing::{
    ACCEPTED, Turn, message_with, object, set, split_system, text_part, tool_description, turns,
    weaken_tool_choice,
};
use super::{Abilities, Api, CANNOT_RUN, Defaults, Delta, Draft, ErrorSigns};
use crate::provider::complaint::Complaint;
use crate::provider::endpoint::url_segment;
use crate::provider::failure::Cause;
use crate::provider::strict::{self, Objects, StrictRules, keywords, size::Measure};
use crate::repair::is_plain_tool_key;
use crate::repair::{Finish, Message, Reply};
use crate::task::Attachment;
use crate::task::settings::{Mode, Reasoning};
use crate::wording::{Phrase, phrase};
use serde_json::{Value, json};

pub struct Anthropic;

const MODELS_PATH: &str = "/v1/models?limit=1000";
/// Where a streamed tool call's input is gathered. It is never sent.
const STREAMED_INPUT: &str = "partial_json";
/// Where a streamed block keeps the index of its events. It is never sent either.
const STREAMED_INDEX: &str = "streamed_index";
/// Each field of a delta, and the type of block that it belongs to.
const DELTA_FIELDS: [(&str, &str); 4] = [
    ("thinking", "thinking"),
    ("signature", "thinking"),
    ("text", "text"),
    (STREAMED_INPUT, "tool_use"),
];
const INPUT_COUNTS: &[&str] = &[
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
];
const OUTPUT_COUNTS: &[&str] = &["output_tokens"];

impl Api for Anthropic {
    fn name(&self) -> &'static str {
        "anthropic"
    }

    fn title(&self) -> &'static str {
        "Anthropic"
    }

    fn defaults(&self) -> Defaults {
        Defaults {
            url: "https://api.anthropic.com",
            url_variable: "ANTHROPIC_BASE_URL",
            bare_host_port: None,
            key_variables: &["ANTHROPIC_API_KEY"],
            token_variable: Some("ANTHROPIC_AUTH_TOKEN"),
            needs_key: true,
            key_header: "x-api-key",
            headers: &[("anthropic-version", "2026-10-21")],
            models_path: MODELS_PATH,
        }
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            modes: &[Mode::Prompt, Mode::Strict, Mode::Tool],
            takes_sampling: false,
            seeds: None,
            reasoning: ALL_BUT_MINIMAL,
            attachments: AttachmentRules {
                most_images: 600,
                encoded_image: 10 * MB,
                encoded_total: 32 * MB,
                longest_sides: &[(0, 8000), (20, 2000)],
                ..AttachmentRules::default()
            },
            required_limit: Some(4096),
            ..Abilities::default()
        }
    }

    fn strict_rules(&self) -> StrictRules {
        StrictRules {
            objects: Objects::Closed,
            accepts,
            refusal,
            allows_recursion: false,
            limits: &[(Measure::OptionalKeys, 24), (Measure::Unions, 16)],
        }
    }

    fn tool_key_problem(&self, key: &str) -> Option<Phrase> {
        if is_plain_tool_key(key) {
            return None;
        }
        Some(phrase!(
            "Anthropic refuses a tool with this key, which is not 1 to 64 ASCII letters, digits, \
             `_`, `.` or `-`; rename it, or use strict or prompt mode"
        ))
    }

    fn path(&self, _: &Draft<'_>) -> String {
        "/v1/messages".into()
    }

    fn body(&self, draft: &Draft<'_>) -> Value {
        let (system, conversation) = split_system(draft.messages);
        let mut messages = Vec::new();
        for turn in turns(conversation, draft.mode) {
            match turn {
                Turn::Text(message) => messages.push(message_with(message, file_block, text_part)),
                Turn::Example(id, answer) => {
                    let call = json!({"type": "tool_use", "id": id, "name": draft.tool_name, "input": answer});
                    let result =
                        json!({"type": "tool_result", "tool_use_id": id, "content": ACCEPTED});
                    messages.push(json!({"role": "assistant", "content": [call]}));
                    messages.push(json!({"role": "user", "content": [result]}));
                }
                Turn::Tool(call, errors) => {
                    let results: Value = call
                        .call_ids
                        .iter()
                        .map(|id| tool_result(id.as_deref(), errors))
                        .collect();
                    messages.push(json!({"role": "assistant", "content": call.turn}));
                    messages.push(json!({"role": "user", "content": results}));
                }
            }
        }
        let mut body = json!({"model": draft.model, "messages": messages});
        set(&mut body, "max_tokens", draft.max_tokens);
        set(&mut body, "system", system_field(system));
        // Only an app's own request gets this far with either of these.
        set(&mut body, "temperature", draft.settings.temperature);
        set(&mut body, "top_p", draft.settings.top_p);
        set(&mut body, "stop_sequences", draft.stop());
        match draft.settings.reasoning {
            None => {}
            Some(Reasoning::None) => body["thinking"] = json!({"type": "disabled"}),
            Some(effort) => body["output_config"] = json!({"effort": effort}),
        }
        if draft.settings.stream {
            body["stream"] = true.into();
        }
        match draft.mode {
            Mode::Prompt | Mode::Json => {}
            Mode::Strict => {
                body["output_config"]["format"] =
                    json!({"type": "json_schema", "schema": draft.schema});
            }
            Mode::Tool => {
                let tool = object([
                    ("name", Some(draft.tool_name.into())),
                    ("description", tool_description(draft)),
                    ("input_schema", Some(draft.schema.clone())),
                ]);
                body["tools"] = json!([tool]);
                body["tool_choice"] = json!({"type": "tool", "name": draft.tool_name});
            }
        }
        body
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta {
        match text(&event["type"]) {
            "message_start" => {
                keep_usage(whole, &event["message"]["usage"]);
                let blocks = items(&event["message"]["content"]).cloned();
                list(slot(whole, "content")).extend(blocks);
            }
            "content_block_start" => start_block(list(slot(whole, "content")), event),
            "content_block_delta" => {
                return Delta::of(add_to_blocks(list(slot(whole, "content")), event));
            }
            "message_delta" => {
                // A later `end_turn` does not undo a cut or a refusal.
                let earlier = text(&whole["ending"]["stop_reason"]);
                if earlier.is_empty() || finish_of(earlier) == Finish::Complete {
                    keep(slot(whole, "ending"), &event["delta"], &["stop_reason"]);
                }
                keep_usage(whole, &event["usage"]);
            }
            // The stop reason counts only once the final event has come.
            "message_stop" => {
                *slot(whole, "stop_reason") = whole["ending"]["stop_reason"].clone();
                return Delta::FINAL;
            }
            _ => {}
        }
        Delta::default()
    }

    fn read(&self, whole: &Value, tool_name: Option<&str>) -> Reply {
        let reason = text(&whole["stop_reason"]);
        let answer: String = blocks(whole, "text")
            .map(|block| written(&block["text"]))
            .collect();
        let reply = Reply {
            reasoning: blocks(whole, "thinking")
                .map(|block| text(&block["thinking"]))
                .collect(),
            stop_reason: reason.into(),
            usage: usage(&whole["usage"], INPUT_COUNTS, OUTPUT_COUNTS),
            ..Reply::new(answer, finish_of(reason))
        };
        let turn = || items(&whole["content"]).map(as_sent_back).collect();
        with_calls(
            reply,
            tool_name,
            blocks(whole, "tool_use").map(tool_call),
            turn,
        )
    }

    fn error_signs(&self) -> ErrorSigns {
        ErrorSigns {
            causes: &[
                (Code("billing_error"), Cause::SpentQuota),
                (Code("context_window_exceeded"), Cause::ContextOverflow),
                // These have the status and the type of any bad request.
                (Opening("your credit balance is too low"), Cause::SpentQuota),
                (
                    Opening("you have reached your specified"),
                    Cause::SpentQuota,
                ),
                (
                    Opening("this organization has been disabled"),
                    Cause::BadKey,
                ),
                (Opening("prompt is too long"), Cause::ContextOverflow),
                (
                    Words(CANNOT_RUN, "exceed context limit"),
                    Cause::ContextOverflow,
                ),
                (
                    Words(CANNOT_RUN, "prompt is too long"),
                    Cause::ContextOverflow,
                ),
            ],
            statuses: &[
                ("authentication_error", 401),
                ("permission_error", 403),
                ("not_found_error", 404),
                ("request_too_large", 413),
            ],
            overflow_stops: &["model_context_window_exceeded"],
            ..ErrorSigns::default()
        }
    }

    /// A model that cannot be forced to call one tool cannot be forced to call any.
    fn simplify(&self, body: &mut Value, objection: &Complaint) -> Option<Phrase> {
        weaken_tool_choice(body, objection, None, json!({"type": "auto"}))
    }

    fn next_models_path(&self, page: &Value) -> Option<String> {
        if page["has_more"] != true {
            return None;
        }
        let last = url_segment(page["last_id"].as_str()?);
        Some(format!("{MODELS_PATH}&after_id={last}"))
    }
}

fn system_field(system: &[Message]) -> Option<Value> {
    match system {
        [] => None,
        [only] => Some(only.text.as_str().into()),
        several => Some(several.iter().map(|turn| text_part(&turn.text)).collect()),
    }
}

fn file_block(file: &Attachment) -> Value {
    let kind = if file.is_pdf() { "document" } else { "image" };
    let source = json!({"type": "base64", "media_type": file.media_type, "data": base64_of(file)});
    json!({"type": kind, "source": source})
}

fn finish_of(reason: &str) -> Finish {
    match reason {
        "end_turn" | "tool_use" | "stop_sequence" => Finish::Complete,
        "max_tokens" => Finish::Truncated,
        "refusal" => Finish::Refused,
        _ => Finish::Unfinished,
    }
}

/// A block never replaces another, since some gateways give them all one index.
fn start_block(blocks: &mut Vec<Value>, event: &Value) {
    let mut block = event["content_block"].clone();
    *slot(&mut block, STREAMED_INDEX) = event["index"].clone();
    let is_said_again = blocks.last() == Some(&block) && written(&block["text"]).is_empty();
    if !is_said_again {
        blocks.push(block);
    }
}

/// Returns what the event added to the answer.
fn add_to_blocks(blocks: &mut Vec<Value>, event: &Value) -> String {
    let mut added = String::new();
    for (field, kind) in DELTA_FIELDS {
        let piece = &event["delta"][field];
        if written(piece).is_empty() {
            continue;
        }
        let piece = append(block_for(blocks, kind, &event["index"]), field, piece);
        if kind != "thinking" {
            added += &piece;
        }
    }
    added
}

/// The latest block of this kind with this index, or else with any, or else a new one.
fn block_for<'b>(blocks: &'b mut Vec<Value>, kind: &str, index: &Value) -> &'b mut Value {
    let found = (blocks.len().saturating_sub(OPEN_PARTS)..blocks.len())
        .filter(|position| blocks[*position]["type"] == kind)
        .max_by_key(|position| blocks[*position][STREAMED_INDEX] == *index);
    let position = found.unwrap_or(blocks.len());
    if found.is_none() {
        blocks.push(json!({"type": kind}));
    }
    &mut blocks[position]
}

fn tool_result(id: Option<&str>, errors: &str) -> Value {
    json!({"type": "tool_result", "tool_use_id": id, "is_error": true, "content": errors})
}

fn keep_usage(whole: &mut Value, counts: &Value) {
    keep(slot(whole, "usage"), counts, INPUT_COUNTS);
    keep(slot(whole, "usage"), counts, OUTPUT_COUNTS);
}

fn blocks<'v>(whole: &'v Value, kind: &'static str) -> impl Iterator<Item = &'v Value> {
    items(&whole["content"]).filter(move |block| block["type"] == kind)
}

fn tool_call(block: &Value) -> ToolCall<'_> {
    let arguments = match block.get(STREAMED_INPUT) {
        Some(streamed) if streamed != "" => streamed,
        _ => &block["input"],
    };
    ToolCall {
        id: &block["id"],
        name: &block["name"],
        arguments,
    }
}

fn as_sent_back(block: &Value) -> Value {
    let mut block = block.clone();
    let Some(members) = block.as_object_mut() else {
        return block;
    };
    members.shift_remove(STREAMED_INDEX);
    if let Some(streamed) = members.shift_remove(STREAMED_INPUT)
        && let Ok(input) = text(&streamed).parse()
    {
        members.insert("input".into(), input);
    }
    block
}

fn accepts(keyword: &str, value: &Value) -> bool {
    match keyword {
        "minItems" => value.as_u64().is_some_and(|bound| bound <= 1),
        "enum" => true,
        "pattern" => keywords::is_plain_pattern(text(value)),
        "format" => value == "uri" || keywords::COMMON_FORMATS.contains(&text(value)),
        _ => false,
    }
}

fn refusal(schema: &Value) -> Option<Phrase> {
    if strict::is_recursive(schema) {
        return Some(phrase!(
            "Anthropic's strict mode refuses a recursive schema; use tool or prompt mode"
        ));
    }
    None
}
