use super::*;
use Outcome::{Invalid, ProviderError, Valid};

/// A failed reply and its repair, in one API's own words.
fn repaired(path: &str, requests: [Value; 2], response: impl Fn(&str) -> Value) -> Run {
    let mut bench = Bench::new();
    bench.call(path, &requests[0], response(BAD));
    bench.call(path, &requests[1], response(GOOD));
    let mut closed = bench.close();
    assert_eq!(closed.shape(), [(Valid, 2)], "{}", requests[1]);
    let run = closed.runs.remove(0);
    assert_eq!(run.attempts[0].issues[0].path, "/n");
    assert!(
        run.attempts[0]
            .feedback
            .as_ref()
            .unwrap()
            .contains("n is no integer")
    );
    assert_eq!(run.attempts[1].request, requests[1]);
    assert_eq!(run.value, Some(json!({"n": 1})));
    run
}

fn parsed(text: &str) -> Value {
    text.parse().unwrap()
}

#[test]
fn a_chat_is_repaired_in_every_way_that_apps_have() {
    let first = user("Count.");
    for (retry, ask) in [
        (
            vec![first.clone(), assistant(BAD), user(FEEDBACK)],
            Ask::Append,
        ),
        (
            vec![first.clone(), assistant(r#"{"n":"one"}"#), user(FEEDBACK)],
            Ask::Append,
        ),
        (vec![first.clone(), user(FEEDBACK)], Ask::Regenerate),
        (
            vec![user(&format!("Count.\n\n{FEEDBACK}"))],
            Ask::Regenerate,
        ),
    ] {
        let run = repaired(CHAT, [strict(&[user("Count.")]), strict(&retry)], says);
        assert_eq!(run.attempts[0].feedback.as_deref(), Some(FEEDBACK));
        assert_eq!((run.attempts[1].ask, run.input.as_str()), (ask, "Count."));
    }
    let retry = [
        first.clone(),
        tool_call("a", "Count", BAD),
        tool_result("a", FEEDBACK),
    ];
    let response = |text: &str| completion(&tool_call("a", "Count", text));
    repaired(CHAT, [with_tool(&[first]), with_tool(&retry)], response);
}

fn anthropic(messages: &[Value]) -> Value {
    json!({"model": "m", "max_tokens": 9, "messages": messages,
        "tools": [{"name": "Count", "input_schema": schema()}],
        "tool_choice": {"type": "tool", "name": "Count"}})
}

fn tool_use(text: &str) -> Value {
    let block = json!({"type": "tool_use", "id": "t1", "name": "Count", "input": parsed(text)});
    json!({"role": "assistant", "content": [block], "stop_reason": "tool_use"})
}

fn error_result(text: &str) -> Value {
    let block =
        json!({"type": "tool_result", "tool_use_id": "t1", "content": text, "is_error": true});
    json!({"role": "user", "content": [block]})
}

#[test]
fn retries_are_grouped_in_the_other_apis() {
    let retry = [user("Count."), tool_use(BAD), error_result(FEEDBACK)];
    repaired(
        "/v1/messages",
        [anthropic(&retry[..1]), anthropic(&retry)],
        tool_use,
    );

    let format = json!({"format": {"type": "json_schema", "name": "Count", "schema": schema()}});
    let first = json!({"model": "m", "input": "Count.", "text": format});
    let response = |text: &str| {
        let content = json!([{"type": "output_text", "text": text}]);
        let message = json!({"type": "message", "id": "msg_1", "content": content});
        json!({"output": [message], "id": "resp_1", "status": "completed"})
    };
    for retry in [
        json!({"model": "m", "input": FEEDBACK, "previous_response_id": "resp_1", "text": format}),
        json!({"model": "m", "input": [user("Count."), assistant(BAD), user(FEEDBACK)], "text": format}),
    ] {
        repaired("/v1/responses", [first.clone(), retry], response);
    }

    let turn = |role, text: &str| json!({"role": role, "parts": [{"text": text}]});
    let config = json!({"responseMimeType": "application/json", "responseJsonSchema": schema()});
    let request = |turns: &[Value]| json!({"contents": turns, "generationConfig": config});
    let turns = [
        turn("user", "Count."),
        turn("model", BAD),
        turn("user", FEEDBACK),
    ];
    let run = repaired(
        "/v1beta/models/g:generateContent",
        [request(&turns[..1]), request(&turns)],
        |text| json!({"candidates": [{"content": turn("model", text), "finishReason": "STOP"}]}),
    );
    assert_eq!(run.attempts[0].model, "gemini:g");

    let request = |turns: &[Value]| json!({"model": "m", "messages": turns, "format": schema()});
    let turns = [user("Count."), assistant(BAD), user(FEEDBACK)];
    repaired(
        "/api/chat",
        [request(&turns[..1]), request(&turns)],
        |text| json!({"message": assistant(text), "done": true, "done_reason": "stop"}),
    );
}

#[test]
fn the_same_request_is_a_resample_only_after_a_failure() {
    let mut bench = Bench::new();
    for reply in [BAD, BAD, GOOD, GOOD] {
        bench.call(CHAT, &strict(&[user("Count.")]), says(reply));
    }
    bench.call(CHAT, &strict(&[user("Count a")]), says(BAD));
    bench.call(CHAT, &strict(&[user("Count a and b")]), says(GOOD));
    let closed = bench.close();
    assert_eq!(
        closed.shape(),
        [(Valid, 3), (Valid, 1), (Invalid, 1), (Valid, 1)]
    );
    assert_eq!(closed.runs[0].attempts[2].ask, Ask::Resample);
    assert_eq!(closed.runs[0].attempts[0].feedback, None);
    assert_eq!(
        closed.summary,
        "6 calls · 4 runs\n2 valid at first try · 1 repaired · 1 failed\n\
         repair rate 50% (2 of 4 runs needed a repair)\ntop error paths: n ×3"
    );
}

#[test]
fn a_transport_retry_is_no_attempt() {
    let mut bench = Bench::new();
    let first = strict(&[user("Count.")]);
    let retry = strict(&[user("Count."), assistant(BAD), user(FEEDBACK)]);
    bench.fail(&first, 429);
    bench.fail(&first, 503);
    bench.call(CHAT, &first, says(BAD));
    bench.fail(&retry, 500);
    bench.call(CHAT, &retry, says(GOOD));
    bench.fail(&first, 401);
    bench.fail(&first, 500);
    bench.fail(&first, 500);
    let closed = bench.close();
    assert_eq!(
        closed.shape(),
        [(Valid, 2), (ProviderError, 0), (ProviderError, 0)]
    );
    let retries: Vec<usize> = (closed.runs.iter().flat_map(Run::calls))
        .map(|call| call.retries.len())
        .collect();
    assert_eq!(retries, [2, 1, 0, 1]);
    let run = &closed.runs[0];
    assert!(run.attempts[0].retries[0].reason.contains("429: busy"));
    assert_eq!(run.attempts[0].retries[0].wait_ms, CALL_MS);
    assert_eq!(run.attempts[1].ask, Ask::Append);
    assert!(run.unfinished.is_none());
}

#[test]
fn a_value_that_the_app_rejects_is_not_the_result() {
    let feedback = "Validation Error found:\n1 validation error for Count\nn\n  Value error, too \
                    few [type=value_error, input_value=1]\nRecall the function correctly";
    let mut bench = Bench::new();
    bench.call(CHAT, &strict(&[user("Count.")]), says(GOOD));
    bench.fail(
        &strict(&[user("Count."), assistant(GOOD), user(feedback)]),
        400,
    );
    let retry = [user("Count."), tool_use(GOOD), error_result("too few")];
    bench.call("/v1/messages", &anthropic(&retry[..1]), tool_use(GOOD));
    bench.call("/v1/messages", &anthropic(&retry), tool_use(r#"{"n": 2}"#));
    let closed = bench.close();
    assert_eq!(closed.shape(), [(ProviderError, 1), (Valid, 2)]);
    assert_eq!(closed.runs[0].value, None);
    let attempt = &closed.runs[0].attempts[0];
    assert_eq!(
        attempt.issues[0].to_string(),
        "n: the app rejected this: Value error, too few"
    );
    assert_eq!(attempt.issues[0].span.of(&attempt.raw), "1");
    assert_eq!(closed.runs[1].value, Some(json!({"n": 2})));
    assert!(closed.runs[1].attempts[1].damage.is_empty());
}

#[test]
fn a_next_turn_is_a_new_run_and_plain_chat_is_none() {
    let mut bench = Bench::new();
    let turns = [
        user("Count."),
        assistant(GOOD),
        user("Now the errors in this log."),
    ];
    bench.call(CHAT, &strict(&turns[..1]), says(GOOD));
    bench.call(CHAT, &strict(&turns), says(GOOD));
    bench.call(
        CHAT,
        &json!({"model": "m", "messages": [user("Hi")]}),
        says("Hello"),
    );
    let closed = bench.close();
    assert_eq!(closed.shape(), [(Valid, 1), (Valid, 1)]);
    assert!(
        closed
            .summary
            .starts_with("3 calls · 2 runs · 1 call for chat")
    );
}

#[test]
fn an_agents_other_tools_are_no_failures() {
    let tool =
        |name| json!({"type": "function", "function": {"name": name, "parameters": schema()}});
    let turns = [
        user("Count."),
        tool_call("a", "look", "{}"),
        tool_result("a", "sheep"),
        tool_call("b", "final_result", BAD),
        tool_result("b", FEEDBACK),
        tool_call("c", "look", "{}"),
        tool_result("c", "one sheep"),
        tool_call("d", "final_result", GOOD),
    ];
    let mut bench = Bench::new();
    for sent in [1, 3, 5, 7] {
        let tools = [tool("look"), tool("final_result")];
        let request = json!({"model": "m", "messages": turns[..sent], "tools": tools});
        bench.call(CHAT, &request, completion(&turns[sent]));
    }
    let request = json!({"model": "m", "messages": turns[..3], "tools": [tool("look")]});
    bench.call(CHAT, &request, says("One sheep."));
    let closed = bench.close();
    assert_eq!(closed.shape(), [(Valid, 2)]);
    assert_eq!(
        closed.runs[0].attempts[0].feedback.as_deref(),
        Some(FEEDBACK)
    );
    assert_eq!(closed.runs[0].task_name(), "Count");
}

/// Each first call may end before the next begins, and so look like a resample of it.
#[test]
fn fifty_with_one_prompt_keep_their_own_retries() {
    for (seed, differs_in_text) in [(1, true), (2, true), (3, false), (4, false)] {
        let mut order: Vec<usize> = (0..50).chain(0..50).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut order);
        let mut bench = Bench::new();
        let mut begun = Vec::new();
        for number in order {
            let id = format!("call_{number}");
            let mut failed = tool_call(&id, "Count", BAD);
            if differs_in_text {
                failed = assistant(&format!(r#"{{"n": "{number}"}}"#));
            }
            let turns = [user("Count."), failed, tool_result(&id, &id)];
            if begun.contains(&number) {
                let fixed = tool_call("x", "Count", &json!({"n": number}).to_string());
                bench.call(CHAT, &with_tool(&turns), completion(&fixed));
            } else {
                bench.call(CHAT, &with_tool(&turns[..1]), completion(&turns[1]));
                begun.push(number);
            }
        }
        let closed = bench.close();
        assert_eq!(closed.shape(), [(Valid, 2); 50]);
        for run in &closed.runs {
            let number = &run.value.as_ref().unwrap()["n"];
            let first = &run.attempts[0];
            let own = [format!("call_{number}\""), format!("\\\"{number}\\\"")];
            let body = &first.wire.as_ref().unwrap().body;
            assert!(
                own.iter().any(|mark| body.contains(mark)),
                "{number} {body}"
            );
            assert_eq!((first.ask, first.damage.len()), (Ask::First, 0));
        }
    }
}

#[test]
fn calls_that_overlap_are_no_resamples() {
    let mut bench = Bench::new();
    let started = bench.now;
    for reply in [BAD, GOOD] {
        let exchange = bench.exchange(CHAT, &strict(&[user("Count.")]), says(reply));
        bench.see(Exchange {
            started,
            ..exchange
        });
    }
    assert_eq!(bench.close().shape(), [(Invalid, 1), (Valid, 1)]);
}

#[test]
fn old_runs_leave_memory_and_each_is_written_once() {
    let total = open_runs::MOST_RUNS + 5;
    let mut bench = Bench::with(|options| options.no_history = true);
    let out = bench.folder.path().join("out.jsonl");
    let lines = || std::fs::read_to_string(&out).unwrap().lines().count();
    for number in 0..total {
        bench.call(CHAT, &strict(&[user(&number.to_string())]), says(GOOD));
    }
    assert_eq!(lines(), 5);
    bench.now += jiff::SignedDuration::from_hours(1);
    bench.call(CHAT, &strict(&[user("last")]), says(GOOD));
    assert_eq!(lines(), total);
    assert_eq!(bench.close().runs.len(), total + 1);
}
