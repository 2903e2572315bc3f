//! OpenAI's Responses API.

use super::inline::data_url;
use super::logprobs::{ListedToken, align};
use super::reading::{ToolCall, items, list, slot, text, usage_with_total, with_calls, written};
use super::responses_stream::{self, is_incomplete};
use super::writing::{
    ACCEPTED, Turn, message_with, object, set, tool_description, turns, weaken_tool_choice,
};
use super::{Abilities, Api, Defaults, Delta, Draft, ErrorSigns, openai_chat};
use crate::check::evidence::TokenOdds;
use crate::json::one_line;
use crate::provider::complaint::Complaint;
use crate::provider::strict::size::{self, Measure};
use crate::provider::strict::{self, Objects, StrictRules, keywords};
use crate::repair::{Finish, Message, Reply, Role};
use crate::task::Attachment;
use crate::task::settings::Mode;
use crate::wording::{Phrase, phrase};
use serde_json::{Value, json};

pub struct Responses;

impl Api for Responses {
    fn name(&self) -> &'static str {
        "openai-responses"
    }

    fn defaults(&self) -> Defaults {
        openai_chat::DEFAULTS
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            seeds: None,
            most_stops: 0,
            attachments: openai_chat::attachment_rules(),
            ..Abilities::default()
        }
    }

    fn strict_rules(&self) -> StrictRules {
        StrictRules {
            objects: Objects::ClosedAndRequired,
            accepts,
            refusal,
            allows_recursion: true,
            limits: STRICT_LIMITS,
        }
    }

    fn path(&self, _: &Draft<'_>) -> String {
        "/responses".into()
    }

    fn body(&self, draft: &Draft<'_>) -> Value {
        let (system, messages) = split_instructions(draft);
        let mut input = Vec::new();
        for turn in turns(messages, draft.mode) {
            match turn {
                Turn::Text(message) => input.push(message_with(
                    message,
                    |file| file_part(file, draft),
                    text_part,
                )),
                Turn::Example(id, answer) => {
                    input.push(json!({
                        "type": "function_call",
                        "call_id": id,
                        "name": draft.tool_name,
                        "arguments": one_line(&answer),
                    }));
                    input.push(
                        json!({"type": "function_call_output", "call_id": id, "output": ACCEPTED}),
                    );
                }
                Turn::Tool(call, errors) => {
                    input.extend(items(&call.turn).cloned());
                    for id in &call.call_ids {
                        input.push(json!({
                            "type": "function_call_output",
                            "call_id": id,
                            "output": errors,
                        }));
                    }
                }
            }
        }
        let mut body = json!({"model": draft.model, "input": input});
        // The provider would otherwise keep every reply.
        set(&mut body, "store", draft.by_default(false));
        set(&mut body, "instructions", system);
        set(&mut body, "max_output_tokens", draft.max_tokens);
        set(&mut body, "temperature", draft.settings.temperature);
        set(&mut body, "top_p", draft.settings.top_p);
        if let Some(effort) = draft.settings.reasoning {
            body["reasoning"] = json!({"effort": effort});
        }
        if draft.settings.stream {
            body["stream"] = true.into();
        }
        match draft.mode {
            Mode::Prompt => {}
            Mode::Json => body["text"] = json!({"format": {"type": "json_object"}}),
            Mode::Strict => {
                body["text"]["format"] = json!({
                    "type": "json_schema",
                    "name": draft.tool_name,
                    "strict": true,
                    "schema": draft.schema,
                });
            }
            Mode::Tool => {
                body["tools"] = json!([tool(draft)]);
                body["tool_choice"] = json!({"type": "function", "name": draft.tool_name});
                // With nothing stored, reasoning can only be echoed in this form.
                let include = json!(["reasoning.encrypted_content"]);
                set(&mut body, "include", draft.by_default(include));
            }
        }
        body
    }

    fn ask_for_logprobs(&self, body: &mut Value) -> bool {
        list(slot(body, "include")).push("message.output_text.logprobs".into());
        body["top_logprobs"] = TokenOdds::ALTERNATIVES.into();
        true
    }

    fn absorb(&self, whole: &mut Value, event: &Value) -> Delta {
        responses_stream::absorb(whole, event)
    }

    fn read(&self, whole: &Value, tool_name: Option<&str>) -> Reply {
        let mut answer = String::new();
        let mut is_refusal = false;
        let mut tokens = Vec::new();
        for message in output(whole, "message").filter(|message| message["phase"] != "commentary") {
            for part in items(&message["content"]) {
                answer += &written(&part["text"]);
                answer += text(&part["refusal"]);
                tokens.extend(items(&part["logprobs"]));
                is_refusal |= part["type"] == "refusal";
            }
        }
        let has_cut_item = items(&whole["output"]).any(is_incomplete);
        let ending = whole["incomplete_details"]["reason"].as_str();
        let reason = match ending.unwrap_or(text(&whole["status"])) {
            _ if is_refusal => "refusal",
            "completed" if has_cut_item => "incomplete",
            ending => ending,
        };
        let finish = match reason {
            "incomplete" if has_cut_item => Finish::Truncated,
            "completed" => Finish::Complete,
            "max_output_tokens" => Finish::Truncated,
            "content_filter" | "refusal" => Finish::Refused,
            _ => Finish::Unfinished,
        };
        let thoughts = output(whole, "reasoning")
            .flat_map(|item| items(&item["summary"]).chain(items(&item["content"])));
        let reply = Reply {
            reasoning: thoughts.map(|part| text(&part["text"])).collect(),
            stop_reason: reason.into(),
            usage: usage_with_total(&whole["usage"], "input_tokens", "output_tokens"),
            ..Reply::new(answer, finish)
        };
        let calls = output(whole, "function_call").map(|call| ToolCall {
            id: &call["call_id"],
            name: &call["name"],
            arguments: &call["arguments"],
        });
        let mut reply = with_calls(reply, tool_name, calls, || whole["output"].clone());
        if tokens.is_empty() {
            tokens.extend(items(&whole[responses_stream::TOKENS]));
        }
        reply.logprobs = align(&reply.text, tokens.into_iter().map(ListedToken::usual));
        reply
    }

    fn error_signs(&self) -> ErrorSigns {
        ErrorSigns {
            statuses: &[("invalid_prompt", 400)],
            ..ErrorSigns::default()
        }
    }

    fn simplify(&self, body: &mut Value, objection: &Complaint) -> Option<Phrase> {
        weaken_tool_choice(body, objection, Some("required".into()), "auto".into())
    }
}

/// The first turn, if it is system text, and the rest. `input` takes any other system turn.
fn split_instructions<'d>(draft: &Draft<'d>) -> (Option<&'d str>, &'d [Message]) {
    let Some((first, rest)) = draft.messages.split_first() else {
        return (None, draft.messages);
    };
    // This mode needs the word in `input`.
    let lacks_word = draft.mode == Mode::Json && !rest.iter().any(mentions_json);
    if first.role != Role::System || lacks_word {
        return (None, draft.messages);
    }
    (Some(&first.text), rest)
}

fn text_part(text: &str) -> Value {
    json!({"type": "input_text", "text": text})
}

fn file_part(file: &Attachment, draft: &Draft<'_>) -> Value {
    if file.is_pdf() {
        return json!({"type": "input_file", "filename": file.name, "file_data": data_url(file)});
    }
    let mut part = json!({"type": "input_image", "image_url": data_url(file)});
    set(&mut part, "detail", draft.by_default("auto"));
    part
}

fn tool(draft: &Draft<'_>) -> Value {
    object([
        ("type", Some("function".into())),
        ("name", Some(draft.tool_name.into())),
        ("description", tool_description(draft)),
        ("strict", draft.by_default(false.into())),
        ("parameters", Some(draft.schema.clone())),
    ])
}

fn mentions_json(message: &Message) -> bool {
    message.text.to_lowercase().contains("json")
}

fn output<'v>(whole: &'v Value, kind: &'static str) -> impl Iterator<Item = &'v Value> {
    items(&whole["output"]).filter(move |item| item["type"] == kind)
}

const MOST_ENUM_VALUES: usize = 1000;

pub(super) const STRICT_LIMITS: &[(Measure, usize)] = &[
    (Measure::Properties, 5000),
    (Measure::Levels, 10),
    (Measure::EnumValues, MOST_ENUM_VALUES),
    (Measure::Characters, 120_000),
];

fn is_small_enum(options: &Value) -> bool {
    let count = items(options).count();
    count <= 250 || (count <= MOST_ENUM_VALUES && size::characters(options) <= 15_000)
}

pub(super) fn accepts(keyword: &str, value: &Value) -> bool {
    match keyword {
        "minimum" | "maximum" | "multipleOf" => true,
        "minLength" | "maxLength" | "minItems" | "maxItems" => true,
        "exclusiveMinimum" | "exclusiveMaximum" => value.is_number(),
        "enum" => is_small_enum(value),
        "pattern" => keywords::is_plain_pattern(text(value)),
        "format" => keywords::COMMON_FORMATS.contains(&text(value)),
        _ => false,
    }
}

fn refusal(schema: &Value) -> Option<Phrase> {
    if strict::has_object_root(schema) {
        return None;
    }
    Some(phrase!(
        "OpenAI's strict mode needs an object at the root; wrap the schema in one, or use prompt \
         mode"
    ))
}
