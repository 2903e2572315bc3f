//! However a reply is cut into events, and whatever a server's habits, it reads as the whole does.

use super::{Api, USUAL, named};
use crate::provider::stream::{Frame, Framer};
use crate::repair::{Finish, Reply, Slip, TOOL_NAME, Usage};
use fastrand::Rng;
use serde_json::{Value, json};

const SEEDS: u64 = 600;
/// These stand for 🌻's two UTF-16 units until an event is written, so a cut can fall between.
const HALVES: [(char, &str); 2] = [('\u{E000}', r"\ud83c"), ('\u{E001}', r"\udf3b")];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Numbering {
    ByCall,
    FromOne,
    ByPiece,
    AlwaysZero,
    Absent,
}

/// What the later pieces of a call have for an id, or for a name.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Later {
    Absent,
    Blank,
    Repeated,
    Fresh,
}

#[derive(Debug)]
struct Habits {
    numbering: Numbering,
    id: Later,
    name: Later,
    opens_without_arguments: bool,
    content_as_parts: bool,
    no_reason: Value,
    closes_with_stop: bool,
    separator: &'static str,
}

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn habits(rng: &mut Rng) -> Habits {
    use {Later::*, Numbering::*};
    let mut habits = Habits {
        numbering: pick(
            rng,
            &[ByCall, FromOne, ByPiece, AlwaysZero, Numbering::Absent],
        ),
        id: pick(rng, &[Later::Absent, Blank, Repeated, Fresh]),
        name: pick(rng, &[Later::Absent, Blank, Repeated]),
        opens_without_arguments: rng.bool(),
        content_as_parts: rng.bool(),
        no_reason: pick(rng, &[Value::Null, json!("")]),
        closes_with_stop: rng.bool(),
        separator: pick(rng, &["\n\n", "\r\n\r\n", "\n", "\n\n: ping\n\n"]),
    };
    // All three at once is just how separate calls look.
    if (habits.numbering, habits.id, habits.name) == (ByPiece, Fresh, Repeated) {
        habits.name = Blank;
    }
    habits
}

fn prose(rng: &mut Rng) -> String {
    let words = [
        "a", " ", "日本", "🌻", "}", "{", "\"", "\n", "\\", r"\ud83c",
    ];
    (0..rng.usize(1..9)).map(|_| pick(rng, &words)).collect()
}

fn object(rng: &mut Rng) -> String {
    json!({"text": prose(rng), "rows": [{}, {"n": rng.u8(..)}]}).to_string()
}

/// Pieces of any length, some of them empty.
fn cut(rng: &mut Rng, text: &str) -> Vec<String> {
    let longest = pick(rng, &[1, 4, 200]);
    let units: Vec<char> = text.replace('🌻', "\u{E000}\u{E001}").chars().collect();
    let mut rest = units.as_slice();
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rng.usize(..=longest).min(rest.len()));
        pieces.push(piece.iter().collect());
        rest = after;
    }
    pieces
}

fn read_stream(rng: &mut Rng, api: &dyn Api, events: &[Value], separator: &str) -> Reply {
    let mut body = String::new();
    for event in events {
        body += &format!("data: {event}{separator}");
    }
    for (stand_in, escape) in HALVES {
        body = body.replace(stand_in, escape);
    }
    let mut framer = Framer::default();
    let mut frames = Vec::new();
    for chunk in body.as_bytes().chunks(rng.usize(1..400)) {
        frames.extend(framer.push(chunk));
    }
    frames.extend(framer.finish());
    assert!(!framer.is_inside_character());
    let mut whole = Value::Null;
    for frame in frames {
        let Frame::Event(event) = frame else {
            panic!("{frame:?} in {body}");
        };
        api.absorb(&mut whole, &event);
    }
    api.read(&whole, Some(TOOL_NAME))
}

fn call_deltas(rng: &mut Rng, habits: &Habits, calls: &[Value]) -> Vec<Value> {
    let mut deltas = Vec::new();
    for (number, call) in calls.iter().enumerate() {
        let mut pieces = cut(rng, call["function"]["arguments"].as_str().unwrap());
        if habits.opens_without_arguments {
            pieces.insert(0, String::new());
        }
        for (place, arguments) in pieces.iter().enumerate() {
            let field = |habit, first: &Value| match habit {
                _ if place == 0 => first.clone(),
                Later::Absent => Value::Null,
                Later::Blank => json!(""),
                Later::Repeated => first.clone(),
                Later::Fresh => json!(format!("piece_{}", deltas.len())),
            };
            let index = match habits.numbering {
                Numbering::ByCall => Some(number),
                Numbering::FromOne => Some(number + 1),
                Numbering::ByPiece => Some(deltas.len()),
                Numbering::AlwaysZero => Some(0),
                Numbering::Absent => None,
            };
            let name = field(habits.name, &call["function"]["name"]);
            let id = field(habits.id, &call["id"]);
            let function = json!({"name": name, "arguments": arguments});
            deltas.push(json!({"tool_calls": [{"index": index, "id": id, "function": function}]}));
        }
    }
    deltas
}

fn chat_events(habits: &Habits, deltas: Vec<Value>, reason: &str, usage: &Value) -> Vec<Value> {
    let event = |delta, reason| json!({"choices": [{"delta": delta, "finish_reason": reason}]});
    let mut events = vec![json!({"choices": [], "usage": null})];
    for delta in deltas {
        events.push(event(delta, habits.no_reason.clone()));
    }
    events.push(event(json!({}), json!(reason)));
    let mut last = event(json!({}), habits.no_reason.clone());
    if habits.closes_with_stop && reason != "tool_calls" {
        last = event(json!({}), json!("stop"));
    }
    last["usage"] = usage.clone();
    events.push(last);
    events
}

fn assert_reads_as_whole(
    rng: &mut Rng,
    habits: &Habits,
    deltas: Vec<Value>,
    choice: Value,
) -> Reply {
    let usage = json!({"prompt_tokens": 20, "completion_tokens": 5});
    let events = chat_events(
        habits,
        deltas,
        choice["finish_reason"].as_str().unwrap(),
        &usage,
    );
    let streamed = read_stream(rng, USUAL, &events, habits.separator);
    let whole = USUAL.read(
        &json!({"choices": [choice], "usage": usage}),
        Some(TOOL_NAME),
    );
    assert_eq!(format!("{streamed:?}"), format!("{whole:?}"), "{habits:?}");
    assert_eq!(
        streamed.usage,
        Some(Usage {
            input: 20,
            output: 5
        })
    );
    streamed
}

#[test]
fn streamed_text_reads_as_the_whole_reply() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let habits = habits(rng);
        let thought = prose(rng);
        let answer = object(rng);
        let thinking =
            |text| json!({"type": "thinking", "thinking": [{"type": "text", "text": text}]});
        let mut deltas = Vec::new();
        for piece in cut(rng, &thought) {
            deltas.push(if habits.content_as_parts {
                json!({"content": [thinking(piece)]})
            } else {
                json!({"content": null, "reasoning_content": piece})
            });
        }
        for piece in cut(rng, &answer) {
            deltas.push(if habits.content_as_parts && rng.bool() {
                json!({"content": [{"type": "text", "text": piece}]})
            } else {
                json!({"content": piece, "tool_calls": []})
            });
        }
        let message = if habits.content_as_parts {
            json!({"content": [thinking(thought.clone()), {"type": "text", "text": answer}]})
        } else {
            json!({"content": answer, "reasoning_content": thought})
        };
        let endings = [
            ("stop", Finish::Complete),
            ("length", Finish::Truncated),
            ("content_filter", Finish::Refused),
            ("error", Finish::Unfinished),
        ];
        let (reason, finish) = pick(rng, &endings);
        let choice = json!({"message": message, "finish_reason": reason});
        let reply = assert_reads_as_whole(rng, &habits, deltas, choice);
        assert_eq!(
            (reply.text, reply.reasoning, reply.finish),
            (answer, thought, finish)
        );
    }
}

#[test]
fn streamed_calls_read_as_the_whole_reply() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let habits = habits(rng);
        let mut calls = Vec::new();
        let mut answers = Vec::new();
        for number in 0..rng.usize(1..4) {
            let name = pick(rng, &["answer", "answer", "search"]);
            let arguments = object(rng);
            let function = json!({"name": name, "arguments": arguments});
            calls.push(
                json!({"id": format!("call_{number}"), "type": "function", "function": function}),
            );
            if name == "answer" {
                answers.push(arguments);
            }
        }
        let thought = prose(rng);
        let detail = |text: &str| json!({"type": "reasoning.text", "text": text, "index": 0});
        let mut signed = detail("");
        signed["signature"] = "SIGNED".into();
        let sealed = json!({"type": "reasoning.encrypted", "data": "SEALED", "index": 0});
        let mut deltas = Vec::new();
        for piece in cut(rng, &thought) {
            deltas.push(json!({"reasoning": piece, "reasoning_details": [detail(&piece)]}));
        }
        deltas.push(json!({"reasoning_details": [signed, sealed]}));
        deltas.extend(call_deltas(rng, &habits, &calls));

        signed["text"] = thought.clone().into();
        let turn = json!({
            "role": "assistant",
            "content": null,
            "reasoning_details": [signed, sealed],
            "tool_calls": calls,
        });
        let mut choice = json!({"message": turn, "finish_reason": "tool_calls"});
        choice["message"]["reasoning"] = thought.into();
        let reply = assert_reads_as_whole(rng, &habits, deltas, choice);
        if answers.is_empty() {
            assert_eq!(reply.slip, Some(Slip::OtherTool("search".into())));
        } else {
            assert_eq!((reply.text, reply.slip), (answers.join("\n"), None));
        }
        let goes_back_as_a_call = answers.len() == calls.len();
        assert_eq!(
            reply.tool_turn.map(|sent| sent.turn),
            goes_back_as_a_call.then_some(turn)
        );
    }
}

#[test]
fn the_other_apis_join_their_pieces_too() {
    for seed in 0..SEEDS / 4 {
        let rng = &mut Rng::with_seed(seed);
        let answer = object(rng);
        let index = rng.u8(..2);
        let block = json!({"type": "text", "text": ""});
        let mut anthropic =
            vec![json!({"type": "content_block_start", "index": index, "content_block": block})];
        let mut gemini = Vec::new();
        let mut ollama = Vec::new();
        for piece in cut(rng, &answer) {
            anthropic.push(
                json!({"type": "content_block_delta", "index": index, "delta": {"text": piece}}),
            );
            gemini.push(json!({"candidates": [{"content": {"parts": [{"text": piece}]}}]}));
            ollama.push(json!({"message": {"content": piece}, "done": false}));
        }
        anthropic.push(json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}}));
        anthropic.push(json!({"type": "message_stop"}));
        gemini.push(json!({"candidates": [{"finishReason": "STOP"}]}));
        gemini.push(json!({"candidates": [{"finishReason": ""}]}));
        ollama.push(json!({"done": true, "done_reason": "stop"}));
        for (name, events) in [
            ("anthropic", anthropic),
            ("gemini", gemini),
            ("ollama", ollama),
        ] {
            let reply = read_stream(rng, named(name).unwrap(), &events, "\n\n");
            assert_eq!(
                (&reply.text, reply.finish),
                (&answer, Finish::Complete),
                "{name}"
            );
        }
    }
}

#[test]
fn a_responses_stream_reads_as_the_whole_whatever_it_leaves_out() {
    let api = named("openai-responses").unwrap();
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let answer = object(rng);
        let is_call = rng.bool();
        let item = |text: &str| {
            if is_call {
                json!({"type": "function_call", "name": "answer", "call_id": "c", "arguments": text})
            } else {
                json!({"type": "message", "content": [{"type": "output_text", "text": text}]})
            }
        };
        let kind = if is_call {
            "function_call_arguments"
        } else {
            "output_text"
        };
        let reasoning = json!({"type": "reasoning", "summary": []});
        let output = json!([reasoning, item(&answer)]);
        let done = |item| json!({"type": "response.output_item.done", "item": item});
        // Each bit stands for one of the three places in which the answer may come.
        let places = rng.u8(1..8);

        let mut events = Vec::new();
        if rng.bool() {
            events.push(done(&output[0]));
        }
        if rng.bool() {
            events.push(json!({"type": "response.output_item.added", "item": item("")}));
        }
        if places & 1 != 0 {
            for piece in cut(rng, &answer) {
                events.push(json!({"type": format!("response.{kind}.delta"), "delta": piece}));
            }
        }
        if places & 2 != 0 {
            events.push(done(&output[1]));
        }
        let (status, details, finish) = pick(
            rng,
            &[
                ("completed", Value::Null, Finish::Complete),
                (
                    "incomplete",
                    json!({"reason": "max_output_tokens"}),
                    Finish::Truncated,
                ),
            ],
        );
        let mut whole = json!({"status": status, "incomplete_details": details, "output": []});
        if places & 4 != 0 {
            whole["output"] = output.clone();
        }
        events.push(json!({"type": format!("response.{status}"), "response": whole}));
        whole["output"] = output;
        for reply in [
            read_stream(rng, api, &events, "\n\n"),
            api.read(&whole, Some(TOOL_NAME)),
        ] {
            assert_eq!((&reply.text, reply.finish), (&answer, finish), "{events:?}");
        }
    }
}
