//! What the errors of OpenAI, and of the servers that copy its API, say of their cause.

use super::Sign::{Code, Field, Opening, WholeCode, Words};
use super::reading::{is_our_tool, rejected, text};
use super::{CANNOT_RUN, ErrorSigns};
use crate::provider::failure::Cause;
use crate::repair::{Finish, Reply, Slip};
use serde_json::Value;

pub const PASSING_STOPS: &[&str] = &[
    "insufficient_system_resource",
    "abort",
    "aborted",
    "error",
    "network_error",
    "schema_enforcement_failed",
];

pub const OVERFLOW_STOPS: &[&str] = &["model_length"];

/// How llama.cpp's errors begin when it cannot read what the model wrote. They have no code.
const UNPARSED_REPLIES: [&str; 2] = [
    "Failed to parse tool call arguments as JSON",
    "Failed to parse input at pos",
];

pub const SIGNS: ErrorSigns = ErrorSigns {
    causes: &[
        // OpenRouter's 402 while other calls hold the balance.
        (Code("in_flight_budget"), Cause::RateLimit),
        (Code("openrouter_key_limit"), Cause::SpentQuota),
        (Code("insufficient_quota"), Cause::SpentQuota),
        (Code("credit_balance_exhausted"), Cause::SpentQuota),
        (Code("billing_"), Cause::SpentQuota),
        (Code("spend_limit"), Cause::SpentQuota),
        (Code("usage_limit_exceeded"), Cause::SpentQuota),
        // LiteLLM, Moonshot, DashScope and MiniMax.
        (Code("budget_exceeded"), Cause::SpentQuota),
        (Opening("budget has been exceeded"), Cause::SpentQuota),
        (Code("exceeded_current_quota"), Cause::SpentQuota),
        (Code("arrearage"), Cause::NoCredit),
        (Opening("insufficient balance"), Cause::NoCredit),
        (Code("invalid_api_key"), Cause::BadKey),
        // xAI, Mistral and OpenRouter answer 400 to these.
        (Opening("incorrect api key provided"), Cause::BadKey),
        (WholeCode("invalid_model"), Cause::NotFound),
        (Words(&[400], "is not a valid model id"), Cause::NotFound),
        // One request is over the limit for a whole minute, under the code of any rate limit.
        (Words(&[429], "request too large"), Cause::TooLarge),
        (Code("model_not_found"), Cause::NotFound),
        (Code("model_decommissioned"), Cause::NotFound),
        (Code("context_length_exceeded"), Cause::ContextOverflow),
        (Code("exceed_context_size"), Cause::ContextOverflow),
        (
            Words(CANNOT_RUN, "maximum context length"),
            Cause::ContextOverflow,
        ),
        (
            Words(CANNOT_RUN, "exceeds the available context"),
            Cause::ContextOverflow,
        ),
        // OpenRouter's moderation and guardrails answer 403 to one input.
        (Code("content_policy_violation"), Cause::Moderation),
        (Code("refusal"), Cause::Moderation),
        (Field("/metadata/flagged_input"), Cause::Moderation),
        (Field("/metadata/reasons"), Cause::Moderation),
        (Field("/metadata/patterns"), Cause::Moderation),
        (Words(&[403], "request blocked"), Cause::Moderation),
        (Words(&[403], "guardrail"), Cause::Moderation),
        (Words(&[403], "moderation"), Cause::Moderation),
        (Words(&[403], "flagged"), Cause::Moderation),
        (Words(&[500], "grammar"), Cause::UnusableSchema),
        (
            Words(&[500], "json schema conversion"),
            Cause::UnusableSchema,
        ),
    ],
    statuses: &[
        ("rate_limit", 429),
        ("invalid_request", 400),
        ("badrequest", 400),
    ],
    overflow_stops: OVERFLOW_STOPS,
    passing_stops: PASSING_STOPS,
};

/// llama.cpp's unparsed reply, Groq's failed generation, and Azure's filtered prompt.
pub fn reply_in(error: &Value, tool_name: Option<&str>) -> Option<Reply> {
    let message = text(&error["message"]);
    let is_unparsed = UNPARSED_REPLIES
        .iter()
        .any(|start| message.starts_with(start));
    if is_unparsed && error["failed_generation"].is_null() {
        return Some(rejected(message));
    }
    let code = error["code"].as_str()?;
    let reply = match code {
        "json_validate_failed" | "tool_use_failed" => failed_generation(error, tool_name),
        "output_parse_failed" => rejected(text(&error["message"])),
        "content_filter" => Reply::new(text(&error["message"]), Finish::Refused),
        _ => return None,
    };
    Some(Reply {
        stop_reason: code.into(),
        ..reply
    })
}

fn failed_generation(error: &Value, tool_name: Option<&str>) -> Reply {
    let generation = text(&error["failed_generation"]);
    if generation.trim().is_empty() {
        return rejected(text(&error["message"]));
    }
    if generation.starts_with("max completion tokens reached") {
        return Reply::new("", Finish::Truncated);
    }
    let mut reply = Reply::new(generation, Finish::Complete);
    if error["code"] == "tool_use_failed"
        && let Some(name) = tool_named_in(generation)
        && tool_name.is_some_and(|ours| !is_our_tool(&name, ours))
    {
        reply.slip = Some(Slip::OtherTool(name));
    }
    reply
}

/// Models write a call as `<function=NAME>…`, or as an object with its name and arguments.
fn tool_named_in(generation: &str) -> Option<String> {
    if let Some(rest) = generation.trim_start().strip_prefix("<function=") {
        let mut words = rest.split(['>', '{', '[', '(', '=', ' ', '\n']);
        return words.next().map(String::from);
    }
    let call: Value = generation.parse().ok()?;
    call.get("arguments").or(call.get("parameters"))?;
    call["name"].as_str().map(String::from)
}
