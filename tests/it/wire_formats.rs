//! Each provider's replies, written from its docs and not from reask's own code.

use serde_json::{Value, json};

pub const PROVIDERS: [&str; 5] = [
    "openai",
    "openai-responses",
    "anthropic",
    "gemini",
    "ollama",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Complete,
    Truncated,
    Refused,
    Unknown,
    /// The final event never comes.
    Cut,
    /// An error after the status line.
    Error,
    ToolCall,
}

/// Every reply uses 20 tokens in and 5 out, and reasons with the word `hmm`.
pub fn body(provider: &str, text: &str, ending: Ending, streams: bool) -> String {
    let pick = |reasons: [&'static str; 4]| match ending {
        Ending::Complete => json!(reasons[0]),
        Ending::ToolCall => json!(reasons[1]),
        Ending::Truncated => json!(reasons[2]),
        Ending::Refused => json!(reasons[3]),
        Ending::Unknown => json!("something_new"),
        Ending::Cut | Ending::Error => Value::Null,
    };
    let halves: [&str; 2] = text
        .split_at(text.floor_char_boundary(text.len() / 2))
        .into();
    let is_tool = ending == Ending::ToolCall;
    let (whole, mut events, last, error) = match provider {
        "openai" => chat(
            halves,
            is_tool,
            pick(["stop", "tool_calls", "length", "content_filter"]),
        ),
        "openai-responses" => responses(
            halves,
            is_tool,
            pick([
                "completed",
                "completed",
                "max_output_tokens",
                "content_filter",
            ]),
        ),
        "anthropic" => anthropic(
            halves,
            is_tool,
            pick(["end_turn", "tool_use", "max_tokens", "refusal"]),
        ),
        "gemini" => gemini(
            halves,
            is_tool,
            pick(["STOP", "STOP", "MAX_TOKENS", "SAFETY"]),
        ),
        _ => ollama(halves, is_tool, pick(["stop", "stop", "length", "unload"])),
    };
    if !streams {
        return if ending == Ending::Error {
            error
        } else {
            whole
        }
        .to_string();
    }
    events.extend(if matches!(ending, Ending::Cut | Ending::Error) {
        Vec::new()
    } else {
        last
    });
    let frame = |event: &Value| match (provider, event["type"].as_str()) {
        ("ollama", _) => format!("{event}\n"),
        (_, Some(kind)) => format!("event: {kind}\r\ndata: {event}\r\n\r\n"),
        _ => format!(": keep-alive\n\ndata: {event}\n\n"),
    };
    let tail = match (ending, provider) {
        (Ending::Error, "gemini") => format!("{error:#}"),
        (Ending::Error, _) => frame(&error),
        (Ending::Cut, _) => String::new(),
        (_, "openai") => "data: [DONE]\n\n".into(),
        _ => String::new(),
    };
    events.iter().map(frame).collect::<String>() + &tail
}

/// The unstreamed body, the stream's events, its closing events, and an error.
type Forms = (Value, Vec<Value>, Vec<Value>, Value);

fn chat(halves: [&str; 2], is_tool: bool, reason: Value) -> Forms {
    let usage = json!({"prompt_tokens": 20, "completion_tokens": 5});
    let call = |arguments: &str| {
        json!({
            "id": "call_1",
            "type": "function",
            "function": {"name": "answer", "arguments": arguments},
        })
    };
    let mut message = if is_tool {
        json!({"role": "assistant", "content": null, "tool_calls": [call(&halves.concat())]})
    } else {
        json!({"role": "assistant", "content": halves.concat()})
    };
    message["reasoning"] = "hmm".into();
    let mut opening = call(halves[0]);
    opening["index"] = 0.into();
    let pieces = if is_tool {
        [
            json!({"tool_calls": [opening]}),
            json!({"tool_calls": [{"index": 0, "function": {"arguments": halves[1]}}]}),
        ]
    } else {
        halves.map(|half| json!({"content": half}))
    };
    let deltas = [json!({"reasoning": "hmm"})]
        .into_iter()
        .chain(pieces)
        .map(|delta| json!({"choices": [{"delta": delta, "finish_reason": null}]}));
    let last = vec![
        json!({"choices": [{"delta": {}, "finish_reason": reason}]}),
        json!({"choices": [], "usage": usage}),
    ];
    (
        json!({"choices": [{"message": message, "finish_reason": reason}], "usage": usage}),
        [json!({"choices": []})].into_iter().chain(deltas).collect(),
        last,
        json!({"error": {"message": "Overloaded", "code": 502}}),
    )
}

fn responses(halves: [&str; 2], is_tool: bool, reason: Value) -> Forms {
    let reasoning = json!({
        "type": "reasoning",
        "id": "rs_1",
        "summary": [{"type": "summary_text", "text": "hmm"}],
        "encrypted_content": "SIGNED",
    });
    let answer = if is_tool {
        json!({"type": "function_call", "call_id": "call_1", "name": "answer", "arguments": halves.concat()})
    } else {
        json!({"type": "message", "content": [{"type": "output_text", "text": halves.concat()}]})
    };
    let is_complete = reason == "completed";
    let status = if is_complete {
        "completed"
    } else if reason.is_null() {
        ""
    } else {
        "incomplete"
    };
    let whole = json!({"status": status, "error": null, "incomplete_details": (!is_complete).then(|| json!({"reason": reason})), "output": [reasoning, answer], "usage": {"input_tokens": 20, "output_tokens": 5}});
    let kind = if is_tool {
        "response.function_call_arguments.delta"
    } else {
        "response.output_text.delta"
    };
    let done =
        [reasoning, answer].map(|item| json!({"type": "response.output_item.done", "item": item}));
    let events = halves
        .map(|half| json!({"type": kind, "delta": half}))
        .into_iter()
        .chain(done)
        .collect();
    (
        whole.clone(),
        events,
        vec![json!({"type": format!("response.{status}"), "response": whole})],
        json!({"type": "error", "code": "server_error", "message": "Overloaded"}),
    )
}

fn anthropic(halves: [&str; 2], is_tool: bool, reason: Value) -> Forms {
    let block = |input: Value, text: &str| {
        if is_tool {
            json!({"type": "tool_use", "id": "call_1", "name": "answer", "input": input})
        } else {
            json!({"type": "text", "text": text})
        }
    };
    let content = json!([{
        "type": "thinking",
        "thinking": "hmm",
        "signature": "SIGNED",
    }, block(halves.concat().parse().unwrap_or_default(), &halves.concat())]);
    let usage = json!({"input_tokens": 15, "cache_read_input_tokens": 5, "output_tokens": 5});
    let delta = |index: u8, delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let piece = |half: &str| {
        delta(
            1,
            if is_tool {
                json!({"type": "input_json_delta", "partial_json": half})
            } else {
                json!({"type": "text_delta", "text": half})
            },
        )
    };
    let events = vec![
        json!({
            "type": "message_start",
            "message": {"usage": {"input_tokens": 15, "cache_read_input_tokens": 5, "output_tokens": 1}},
        }),
        json!({
            "type": "content_block_start",
            "index": 0,
            "content_block": {"type": "thinking", "thinking": "", "signature": ""},
        }),
        delta(0, json!({"type": "thinking_delta", "thinking": "hmm"})),
        delta(0, json!({"type": "signature_delta", "signature": "SIGNED"})),
        json!({"type": "ping"}),
        json!({"type": "content_block_start", "index": 1, "content_block": block(json!({}), "")}),
        piece(halves[0]),
        piece(halves[1]),
    ];
    let last = vec![
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}),
        json!({"type": "message_stop"}),
    ];
    (
        json!({"content": content, "stop_reason": reason, "usage": usage}),
        events,
        last,
        json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
    )
}

fn gemini(halves: [&str; 2], is_tool: bool, reason: Value) -> Forms {
    let call = || {
        json!({
            "functionCall": {"id": "call_1", "name": "answer", "args": halves.concat().parse::<Value>().unwrap()},
            "thoughtSignature": "SIGNED00",
        })
    };
    let parts: Vec<Value> = [json!({"text": "hmm", "thought": true})]
        .into_iter()
        .chain(if is_tool {
            vec![call()]
        } else {
            halves.map(|half| json!({"text": half})).into()
        })
        .collect();
    let usage = json!({"promptTokenCount": 20, "candidatesTokenCount": 3, "thoughtsTokenCount": 2});
    let events = parts
        .iter()
        .map(|part| json!({"candidates": [{"content": {"parts": [part]}}]}))
        .collect();
    let whole = json!({"candidates": [{"content": {"parts": parts}, "finishReason": reason}], "usageMetadata": usage});
    (
        whole,
        events,
        vec![json!({"candidates": [{"finishReason": reason}], "usageMetadata": usage})],
        json!({"error": {"code": 503, "message": "Overloaded"}}),
    )
}

fn ollama(halves: [&str; 2], is_tool: bool, reason: Value) -> Forms {
    let calls = || json!([{"function": {"name": "answer", "arguments": halves.concat().parse::<Value>().unwrap()}}]);
    let message = |text: &str| {
        if is_tool {
            json!({"role": "assistant", "content": "", "tool_calls": calls()})
        } else {
            json!({"role": "assistant", "content": text})
        }
    };
    let end = |message: Value| {
        json!({
            "message": message,
            "done": !reason.is_null(),
            "done_reason": reason,
            "prompt_eval_count": 20,
            "eval_count": 5,
        })
    };
    let pieces = [json!({"role": "assistant", "thinking": "hmm"})]
        .into_iter()
        .chain(
            halves
                .into_iter()
                .take(if is_tool { 1 } else { 2 })
                .map(message),
        );
    let mut whole = message(&halves.concat());
    whole["thinking"] = "hmm".into();
    (
        end(whole),
        pieces
            .map(|message| json!({"message": message, "done": false}))
            .collect(),
        vec![end(json!({"content": ""}))],
        json!({"error": "Overloaded"}),
    )
}
