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
    let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let halves = [first, second];
    let forms = match provider {
        "openai" => chat(halves, ending),
        "openai-responses" => responses(halves, ending),
        "anthropic" => anthropic(halves, ending),
        "gemini" => gemini(halves, ending),
        _ => ollama(halves, ending),
    };
    if streams {
        stream(provider, &forms, ending)
    } else if ending == Ending::Error {
        forms.error.to_string()
    } else {
        forms.whole.to_string()
    }
}

/// One reply, in each form that a provider sends.
struct Forms {
    /// The unstreamed body.
    whole: Value,
    events: Vec<Value>,
    /// The events that end a stream that went well.
    closing: Vec<Value>,
    error: Value,
}

fn stream(provider: &str, forms: &Forms, ending: Ending) -> String {
    let mut text = String::new();
    for event in &forms.events {
        text += &frame(provider, event);
    }
    match ending {
        Ending::Cut => {}
        Ending::Error if provider == "gemini" => text += &format!("{:#}", forms.error),
        Ending::Error => text += &frame(provider, &forms.error),
        _ => {
            for event in &forms.closing {
                text += &frame(provider, event);
            }
            if provider == "openai" {
                text += "data: [DONE]\n\n";
            }
        }
    }
    text
}

fn frame(provider: &str, event: &Value) -> String {
    if provider == "ollama" {
        format!("{event}\n")
    } else if let Some(kind) = event["type"].as_str() {
        format!("event: {kind}\r\ndata: {event}\r\n\r\n")
    } else {
        format!(": keep-alive\n\ndata: {event}\n\n")
    }
}

/// A provider's words for why a reply ended.
struct Reasons {
    complete: &'static str,
    tool_call: &'static str,
    truncated: &'static str,
    refused: &'static str,
}

impl Reasons {
    fn of(&self, ending: Ending) -> Value {
        match ending {
            Ending::Complete => json!(self.complete),
            Ending::ToolCall => json!(self.tool_call),
            Ending::Truncated => json!(self.truncated),
            Ending::Refused => json!(self.refused),
            Ending::Unknown => json!("something_new"),
            Ending::Cut | Ending::Error => Value::Null,
        }
    }
}

fn chat(halves: [&str; 2], ending: Ending) -> Forms {
    let reasons = Reasons {
        complete: "stop",
        tool_call: "tool_calls",
        truncated: "length",
        refused: "content_filter",
    };
    let reason = reasons.of(ending);
    let is_tool = ending == Ending::ToolCall;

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
    let event = |delta: Value| json!({"choices": [{"delta": delta, "finish_reason": null}]});
    let mut events = vec![json!({"choices": []}), event(json!({"reasoning": "hmm"}))];
    events.extend(pieces.map(event));
    let closing = vec![
        json!({"choices": [{"delta": {}, "finish_reason": reason}]}),
        json!({"choices": [], "usage": usage}),
    ];
    Forms {
        whole: json!({"choices": [{"message": message, "finish_reason": reason}], "usage": usage}),
        events,
        closing,
        error: json!({"error": {"message": "Overloaded", "code": 502}}),
    }
}

fn responses(halves: [&str; 2], ending: Ending) -> Forms {
    let reasons = Reasons {
        complete: "completed",
        tool_call: "completed",
        truncated: "max_output_tokens",
        refused: "content_filter",
    };
    let reason = reasons.of(ending);
    let is_tool = ending == Ending::ToolCall;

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
    let details = if is_complete {
        Value::Null
    } else {
        json!({"reason": reason})
    };
    let whole = json!({
        "status": status,
        "error": null,
        "incomplete_details": details,
        "output": [reasoning, answer],
        "usage": {"input_tokens": 20, "output_tokens": 5},
    });
    let kind = if is_tool {
        "response.function_call_arguments.delta"
    } else {
        "response.output_text.delta"
    };
    let mut events = Vec::new();
    for half in halves {
        events.push(json!({"type": kind, "delta": half}));
    }
    for item in [reasoning, answer] {
        events.push(json!({"type": "response.output_item.done", "item": item}));
    }
    let closing = vec![json!({"type": format!("response.{status}"), "response": whole})];
    Forms {
        whole,
        events,
        closing,
        error: json!({"type": "error", "code": "server_error", "message": "Overloaded"}),
    }
}

fn anthropic(halves: [&str; 2], ending: Ending) -> Forms {
    let reasons = Reasons {
        complete: "end_turn",
        tool_call: "tool_use",
        truncated: "max_tokens",
        refused: "refusal",
    };
    let reason = reasons.of(ending);
    let is_tool = ending == Ending::ToolCall;

    let block = |input: Value, text: &str| {
        if is_tool {
            json!({"type": "tool_use", "id": "call_1", "name": "answer", "input": input})
        } else {
            json!({"type": "text", "text": text})
        }
    };
    let text = halves.concat();
    let content = json!([
        {"type": "thinking", "thinking": "hmm", "signature": "SIGNED"},
        block(text.parse().unwrap_or_default(), &text),
    ]);
    let usage = json!({"input_tokens": 15, "cache_read_input_tokens": 5, "output_tokens": 5});
    let delta = |index: u8, delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let piece = |half: &str| {
        if is_tool {
            delta(1, json!({"type": "input_json_delta", "partial_json": half}))
        } else {
            delta(1, json!({"type": "text_delta", "text": half}))
        }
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
    let closing = vec![
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}),
        json!({"type": "message_stop"}),
    ];
    Forms {
        whole: json!({"content": content, "stop_reason": reason, "usage": usage}),
        events,
        closing,
        error: json!({
            "type": "error",
            "error": {"type": "overloaded_error", "message": "Overloaded"},
        }),
    }
}

fn gemini(halves: [&str; 2], ending: Ending) -> Forms {
    let reasons = Reasons {
        complete: "STOP",
        tool_call: "STOP",
        truncated: "MAX_TOKENS",
        refused: "SAFETY",
    };
    let reason = reasons.of(ending);
    let is_tool = ending == Ending::ToolCall;

    let mut parts = vec![json!({"text": "hmm", "thought": true})];
    if is_tool {
        let arguments: Value = halves.concat().parse().unwrap();
        parts.push(json!({
            "functionCall": {"id": "call_1", "name": "answer", "args": arguments},
            "thoughtSignature": "SIGNED00",
        }));
    } else {
        parts.extend(halves.map(|half| json!({"text": half})));
    }
    let usage = json!({"promptTokenCount": 20, "candidatesTokenCount": 3, "thoughtsTokenCount": 2});
    let events = parts
        .iter()
        .map(|part| json!({"candidates": [{"content": {"parts": [part]}}]}))
        .collect();
    Forms {
        whole: json!({
            "candidates": [{"content": {"parts": parts}, "finishReason": reason}],
            "usageMetadata": usage,
        }),
        events,
        closing: vec![json!({"candidates": [{"finishReason": reason}], "usageMetadata": usage})],
        error: json!({"error": {"code": 503, "message": "Overloaded"}}),
    }
}

fn ollama(halves: [&str; 2], ending: Ending) -> Forms {
    let reasons = Reasons {
        complete: "stop",
        tool_call: "stop",
        truncated: "length",
        refused: "unload",
    };
    let reason = reasons.of(ending);
    let is_tool = ending == Ending::ToolCall;

    let message = |text: &str| {
        if is_tool {
            let arguments: Value = halves.concat().parse().unwrap();
            let call = json!({"function": {"name": "answer", "arguments": arguments}});
            json!({"role": "assistant", "content": "", "tool_calls": [call]})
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
    let event = |message: Value| json!({"message": message, "done": false});
    let mut events = vec![event(json!({"role": "assistant", "thinking": "hmm"}))];
    events.push(event(message(halves[0])));
    // A tool call comes whole, in one event.
    if !is_tool {
        events.push(event(message(halves[1])));
    }
    let mut whole = message(&halves.concat());
    whole["thinking"] = "hmm".into();
    Forms {
        whole: end(whole),
        events,
        closing: vec![end(json!({"content": ""}))],
        error: json!({"error": "Overloaded"}),
    }
}
