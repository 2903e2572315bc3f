//! A logged request is sent again as it was, and every edit to its task is sent too.

mod bodies;

use super::differences::first_body;
use super::*;
use crate::files::task_file::TaskFile;
use crate::provider::api::body_of;
use crate::provider::api::logged::{api_of_path, without_streaming};
use crate::repair::{Job, Loop, Role};
use crate::task::Attachment;
use crate::task::config::Config;
use crate::task::settings::{Mode, Reasoning};
use serde_json::{Value, json};
use std::sync::Arc;

const SDK_REQUESTS: &str = include_str!("../../../../tests/data/sdk-requests/bodies.jsonl");

/// With the path of each.
fn of_sdks() -> Vec<(String, LoggedRequest)> {
    let read = |line: &str| {
        let line: Value = line.parse().unwrap();
        let path = line["path"].as_str().unwrap();
        let logged = LoggedRequest::read(line["body"].clone(), Some(path)).unwrap();
        (path.to_owned(), logged)
    };
    SDK_REQUESTS.lines().map(read).collect()
}

fn with_random(count: u64) -> Vec<(String, LoggedRequest)> {
    let mut all = of_sdks();
    for (path, body) in (0..count).map(bodies::request) {
        all.push((path.into(), LoggedRequest::read(body, Some(path)).unwrap()));
    }
    all
}

fn bare(body: Value) -> LoggedRequest {
    LoggedRequest::read(body, None).unwrap()
}

/// By way of `task.toml`.
fn job_of(task: &TaskSpec) -> Arc<Job> {
    let task = TaskFile::of_task(task).task(&Config::default()).unwrap();
    Job::new(task).unwrap()
}

fn sent(task: &TaskSpec, case: &Case, logged: &LoggedRequest) -> Value {
    without_streaming(first_body(&job_of(task), case, logged).unwrap())
}

/// Each turn's role, text and number of files.
fn gist(messages: &[Message]) -> Vec<(Role, &str, usize)> {
    let turns = messages.iter().filter(|turn| !turn.text.is_empty());
    turns
        .map(|turn| (turn.role, turn.text.as_str(), turn.attachments.len()))
        .collect()
}

#[test]
fn a_logged_body_is_sent_again_as_it_was() {
    for (_, logged) in with_random(1000) {
        let (task, case) = whole_task(&logged);
        let job = job_of(&task);
        let body = without_streaming(first_body(&job, &case, &logged).unwrap());
        let expected = without_streaming(logged.body.clone());
        assert!(json::same(&body, &expected), "{body}\n{expected}");
        assert_eq!(differences(&job, &case, &logged), [""; 0]);
    }
}

#[test]
fn each_sdks_schema_and_api_are_found() {
    for (path, logged) in of_sdks() {
        let schema: Value = whole_task(&logged).0.schema.parse().unwrap();
        if logged.body["format"] != "json" {
            assert!(schema["properties"]["age"].is_object(), "{}", logged.body);
        }
        assert_eq!(api_of_path(&path).unwrap().name(), logged.api.name());
        assert_eq!(bare(logged.body.clone()).api.name(), logged.api.name());
    }
    for path in [
        "/v1/embeddings",
        "/v1/messages/count_tokens",
        "/v1/threads/t/messages",
    ] {
        assert!(api_of_path(path).is_none());
    }
}

#[test]
fn edited_texts_files_and_settings_are_sent() {
    let mut random = fastrand::Rng::with_seed(1);
    for (path, logged) in with_random(200) {
        let (mut task, mut case) = whole_task(&logged);
        if random.bool() {
            task.system = "New\nrules.".into();
        }
        if random.bool() {
            case.input = "Another.".into();
        }
        if random.bool() {
            let role = Role::Assistant;
            let content = "Noted.".into();
            task.messages.push(FixedTurn { role, content });
        }
        if random.bool() {
            let image = Attachment::new("a.png", "image/png", bodies::PNG.into());
            case.attachments = vec![image; random.usize(..4)];
        }
        task.settings.max_tokens = Some(123);
        task.settings.temperature = Some(0.5);
        task.settings.reasoning = Some(Reasoning::Medium);

        let body = sent(&task, &case, &logged);
        let again = LoggedRequest::read(body.clone(), Some(&path)).unwrap();
        let opening = Loop::new(job_of(&task), case).unwrap().opening();
        let all_text = |messages: &[Message]| {
            let texts: Vec<&str> = gist(messages).iter().map(|turn| turn.1).collect();
            texts.join("\n\n")
        };
        assert!(
            all_text(&again.messages).starts_with(&all_text(&opening)),
            "{body}"
        );
        let prompt = again.opening().2.unwrap();
        assert_eq!(
            prompt.attachments.len(),
            opening.last().unwrap().attachments.len()
        );
        assert_eq!(again.settings.max_tokens, Some(123), "{body}");
        assert_eq!(again.settings.temperature, Some(0.5), "{body}");
        assert_eq!(again.settings.reasoning, Some(Reasoning::Medium), "{body}");
        assert_calls_have_results(&again);
    }
}

fn assert_calls_have_results(request: &LoggedRequest) {
    let body = request.body.to_string().replace('_', "").to_lowercase();
    let results = [
        "\"role\":\"tool\"",
        "\"role\":\"function\"",
        "toolresult",
        "calloutput",
        "functionresponse",
    ];
    let has_result = results.iter().any(|sign| body.contains(sign));
    let has_call = request.messages.iter().any(|turn| turn.tool_turn.is_some());
    assert_eq!(has_call, has_result, "{}", request.body);
}

#[test]
fn an_edited_mode_schema_and_model_are_sent() {
    let schema = json!({
        "type": "object",
        "properties": {"edited": {"type": "string"}},
        "required": ["edited"],
        "additionalProperties": false,
    });
    for (path, logged) in with_random(100) {
        for mode in [Mode::Strict, Mode::Tool] {
            let (mut task, case) = whole_task(&logged);
            task.schema = schema.to_string();
            task.settings.mode = mode;
            task.settings.model = format!("{}:new", logged.api.name());
            let body = sent(&task, &case, &logged);
            let again = LoggedRequest::read(body.clone(), Some(&path)).unwrap();
            assert_eq!(again.settings.mode, mode, "{body}");
            assert_eq!(again.schema.as_ref(), Some(&schema), "{body}");
            assert!(body.get("model").is_none_or(|model| model == "new"));
            assert_calls_have_results(&again);
        }
    }
}

#[test]
fn repair_turns_follow_the_apps_own() {
    for (path, logged) in with_random(200) {
        let (task, case) = whole_task(&logged);
        let mut run = Loop::new(job_of(&task), case).unwrap();
        let mut call = run.call(run.plan().unwrap());
        let repairs = [
            Message::new(Role::Assistant, "{"),
            Message::new(Role::User, "Again."),
        ];
        call.request.messages.extend(repairs.clone());
        let body = body_of(logged.api, "m", "max_tokens", &call).unwrap();
        let again = LoggedRequest::read(body, Some(&path)).unwrap();
        let expected = [logged.messages.as_slice(), &repairs].concat();
        assert_eq!(gist(&again.messages), gist(&expected));
    }
}

#[test]
fn calls_that_differ_only_in_the_input_share_a_task() {
    let call = |input: &str, pages: usize| {
        let source =
            json!({"type": "base64", "media_type": "application/pdf", "data": "JVBERi0xLjQK"});
        let mut parts = vec![json!({"type": "document", "source": source}); pages];
        parts.push(json!({"type": "text", "text": input}));
        parts.push(json!({"type": "text", "text": "Extract it.\n"}));
        bare(
            json!({"model": "claude-x", "max_tokens": 9, "messages": [{"role": "user", "content": parts}]}),
        )
    };
    let texts = Texts {
        prompt: "{{ input }}\n\nExtract it.\n".into(),
        ..Texts::default()
    };
    let task = task_for(&call("one line", 1), texts.clone());
    let other = call("two\n\nparagraphs\n", 3);
    assert_eq!(task_for(&other, texts), task);
    let case = Case {
        attachments: other.messages[0].attachments.clone(),
        ..Case::of("two\n\nparagraphs\n")
    };
    assert_eq!(differences(&job_of(&task), &case, &other), [""; 0]);
}

#[test]
fn keys_and_stray_files_are_listed_and_never_copied() {
    let image = json!({"type": "input_image", "image_url": "data:image/png;base64,SECRET00"});
    let logged = bare(json!({
        "model": "m",
        "api_key": "SECRET",
        "api_base": "https://SECRET.example",
        "metadata": {"note": "sk-SECRET-0123456789abcdef"},
        "tools": [{"type": "mcp", "authorization": "SECRET", "headers": {"X": "SECRET"}}],
        "input": [
            {"role": "user", "content": [image, {"type": "input_text", "text": "Like this."}]},
            {"role": "user", "content": "Go."},
        ],
    }));
    let (task, case) = whole_task(&logged);
    let listed = differences(&job_of(&task), &case, &logged);
    let places: Vec<&str> = listed
        .iter()
        .map(|line| line.split(" is left out").next().unwrap())
        .collect();
    assert_eq!(
        places,
        [
            "/api_key",
            "/api_base",
            "/metadata/note",
            "/tools/0/authorization",
            "/tools/0/headers",
            "the file at /input/0/content/0",
        ]
    );
    assert!(!format!("{task:?}{listed:?}").contains("SECRET"));
}

#[test]
fn what_another_call_sent_otherwise_is_put_in_words() {
    let call = |user: &str, text: &str| {
        bare(json!({"model": "m", "user": user, "messages": [{"role": "user", "content": text}]}))
    };
    let (task, case) = whole_task(&call("a", "one"));
    assert_eq!(
        differences(&job_of(&task), &case, &call("b", "two")),
        [
            "/user is sent as \"a\"",
            "/messages/0/content is sent as \"one\"",
        ]
    );
}

#[test]
fn an_open_api_schema_is_checked_as_json_schema() {
    let colour = json!({"type": "STRING", "format": "enum", "enum": ["red"], "nullable": true});
    let schema = json!({"type": "ARRAY", "min_items": "1", "items": colour});
    let config = json!({"response_schema": schema});
    let logged = bare(json!({"contents": {"parts": {"text": "a"}}, "generation_config": config}));
    let colour = json!({"type": ["string", "null"], "enum": ["red", null]});
    assert_eq!(
        logged.schema,
        Some(json!({"type": "array", "minItems": 1, "items": colour}))
    );
}

#[test]
fn no_damaged_body_panics() {
    let mut random = fastrand::Rng::with_seed(2);
    let junk = [
        json!(null),
        json!(1),
        json!("x"),
        json!([]),
        json!({}),
        json!([[null]]),
    ];
    let mut compared = 0;
    for (path, mut body) in (0..600).map(bodies::request) {
        let mut spot = &mut body;
        while random.u8(..5) > 0 {
            let Some((step, _)) = random.choice(json::children(spot).collect::<Vec<_>>()) else {
                break;
            };
            spot = spot
                .pointer_mut(&json::Path::default().then(step).pointer())
                .unwrap();
        }
        *spot = random.choice(&junk).unwrap().clone();
        let Ok(logged) = LoggedRequest::read(body, Some(path)) else {
            continue;
        };
        let (task, case) = whole_task(&logged);
        let Ok(job) = Job::new(task) else { continue };
        // What is not listed is equal.
        if differences(&job, &case, &logged).is_empty() && !logged.settings.model.is_empty() {
            let body = without_streaming(first_body(&job, &case, &logged).unwrap());
            assert!(json::same(&body, &without_streaming(logged.body)));
            compared += 1;
        }
    }
    assert!(compared > 200, "{compared}");
}
