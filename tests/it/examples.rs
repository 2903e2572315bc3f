//! Labelled cases as earlier turns.

use crate::Folder;
use crate::server::{Response, Server};
use crate::wire_formats::{Ending, PROVIDERS, body};
use serde_json::{Value, json};

const INPUTS: [&str; 5] = [
    "大阪の天気",
    "りんごを三つください",
    "RED apples",
    "みかんを二つください",
    "red　ａｐｐｌｅｓ",
];

fn folder(table: &str) -> Folder {
    let folder = Folder::with_settings(&format!("cases = 'cases.jsonl'\n{table}"));
    folder.write_cases(
        INPUTS
            .iter()
            .zip(1..)
            .map(|(input, n)| (input, json!({"note": "x", "n": n}))),
    );
    folder
}

fn shown(folder: &Folder, flags: &str) -> Value {
    let server = Server::replying(&[r#"{"n": 1}"#]);
    let run = folder
        .against(&server, &format!("run task --json {flags}"))
        .exits(0)
        .json();
    run["attempts"][0]["examples"].clone()
}

#[test]
fn the_fixed_part_comes_first_and_the_nearest_last_under_every_strategy() {
    for strategy in ["append", "regenerate", "patch", "resample"] {
        let server = Server::replying(&[r#"{"n": "x"}"#, r#"{"n": 1}"#]);
        let command = format!("run task --input りんごを一つください --strategy {strategy}");
        folder("[examples]\ncount = 2")
            .against(&server, &command)
            .exits(0);
        for request in server.requests() {
            let turns = request.turns();
            assert!(
                turns[0].starts_with("Be brief.\n\nReply with JSON only"),
                "{turns:?}"
            );
            let examples = [
                "Count.\n\nみかんを二つください",
                r#"{"n": 4, "note": "x"}"#,
                "Count.\n\nりんごを三つください",
                r#"{"n": 2, "note": "x"}"#,
            ];
            assert_eq!(turns[1..5], examples);
            assert!(
                turns[5].starts_with("Count.\n\nりんごを一つください")
                    && !turns[5].contains("shape")
            );
        }
    }
}

#[test]
fn a_case_is_never_shown_its_own_input() {
    let first = folder("[examples]\npick = 'first'");
    assert_eq!(shown(&first, "--case 3"), json!(["1", "2", "4"]));
    first.write("scan.pdf", "%PDF-1.4");
    assert_eq!(
        shown(&first, "--input redapples --attach scan.pdf"),
        json!(["1", "2", "4"])
    );
    assert_eq!(shown(&first, "--case 3 --examples 0"), Value::Null);
    assert_eq!(shown(&folder(""), "--case 2 --examples 1"), json!(["4"]));
}

/// Six cases have a `note`, and so do their labels. Eighteen, with other openings, have none.
fn orders(noted: &str, openings: [&str; 4]) -> Vec<(String, Value)> {
    let order = |number: usize| match number % 4 {
        0 => (
            format!("{}{noted}", openings[0]),
            json!({"n": number, "note": number.to_string()}),
        ),
        other => (openings[other].to_string(), json!({"n": number})),
    };
    let numbered = |number| {
        let (input, label) = order(number);
        (format!("{number} {input}"), label)
    };
    (1..=24).map(numbered).collect()
}

#[test]
fn matching_examples_have_the_fields_that_the_input_calls_for_though_others_are_nearer() {
    for (noted, openings) in [
        (
            ", and gift-wrap it",
            [
                "send tea",
                "send coffee by boat please",
                "send rice",
                "send salt",
            ],
        ),
        (
            "。贈り物用に包んでね",
            ["お茶を", "珈琲を船便で送ってください", "お米を", "お塩を"],
        ),
    ] {
        let folder = folder("[examples]\ncount = 3");
        folder.write_cases(orders(noted, openings));
        folder.write("input.txt", format!("{}{noted}", openings[1]));
        let with_notes = |pick: &str| {
            let ids = shown(&folder, &format!("--input-file input.txt --pick {pick}"));
            let ids: Vec<String> = serde_json::from_value(ids).unwrap();
            let has_note = |id: &String| id.parse::<usize>().unwrap() % 4 == 0;
            ids.iter().map(has_note).collect::<Vec<_>>()
        };
        assert_eq!(with_notes("matching"), [true; 3]);
        assert!(with_notes("nearest").contains(&false));
    }
}

#[test]
fn a_cases_own_label_plays_no_part_in_which_examples_match() {
    let folder = folder("[examples]\ncount = 6\npick = 'matching'");
    let mut cases = orders(", wrapped", ["tea", "coffee", "rice", "salt"]);
    cases.extend(["sugar", "SUGAR", "ｓｕｇａｒ"].map(|input| (input.into(), json!({"n": 0}))));
    folder.write_cases(cases.clone());
    let before = shown(&folder, "--case 25");
    for (_, label) in &mut cases[24..] {
        label["note"] = json!("x");
    }
    folder.write_cases(cases);
    assert_eq!(shown(&folder, "--case 25"), before);
    let ids = before.as_array().unwrap();
    assert_eq!(ids.len(), 6);
    assert!(
        ["25", "26", "27"]
            .iter()
            .all(|own| !ids.contains(&json!(own)))
    );
}

#[test]
fn matching_takes_any_label_and_any_number_of_cases() {
    let folder = folder("[examples]\npick = 'matching'");
    folder.write("task/schema.json", "{}");
    let labels = [
        json!([]),
        json!(7),
        json!(vec![json!({"a": [1, null]}); 500]),
    ];
    for count in 1..=labels.len() {
        folder.write_cases(
            ["x", "　！", &"長".repeat(9000)]
                .iter()
                .zip(labels[..count].to_vec()),
        );
        assert_eq!(shown(&folder, "--input y").as_array().unwrap().len(), count);
    }
}

#[test]
fn each_pick_is_a_column_of_an_eval_and_no_examples_is_one() {
    let server = Server::replying(&[r#"{"n": 1}"#]);
    let columns = |flags: &str| -> Vec<Value> {
        let command = format!("eval task --json --pick nearest --pick matching{flags}");
        let report = folder("").against(&server, &command).exits(0).json();
        let variants = report["variants"].as_array().unwrap();
        variants.iter().map(|one| one["examples"].clone()).collect()
    };
    assert_eq!(columns(""), ["8 nearest examples", "8 matching examples"]);
    assert_eq!(
        columns(" --examples 0 --examples 2"),
        ["no examples", "2 nearest examples", "2 matching examples"]
    );
}

#[test]
fn a_label_that_breaks_the_schema_is_named_and_never_shown() {
    let folder = folder("[examples]\nfile = 'more.csv'");
    folder.write(
        "task/more.csv",
        "id,input,expect\na,x,\"{\"\"n\"\": 1}\"\nb,y,{}\nc,z,\n",
    );
    assert_eq!(shown(&folder, "--case 1"), json!(["a"]));
    folder
        .reask("lint task")
        .exits(1)
        .says("case `b` is not shown as an example");
    folder.write("task/more.csv", "input\nx\n");
    folder
        .reask("run task --input x --model paste")
        .exits(2)
        .says("none can be an example");
}

#[test]
fn a_changed_label_reruns_only_the_cases_that_were_shown_it() {
    let folder = folder("[examples]\ncount = 1\npick = 'first'");
    let server = Server::replying(&[r#"{"n": 1}"#]);
    folder.against(&server, "eval task --out out").exits(0);
    let cases = folder.read("task/cases.jsonl");
    folder.write("task/cases.jsonl", cases.replace(r#""n":2"#, r#""n":9"#));
    folder
        .against(&server, "eval task --out out")
        .says("4 results taken");
    assert_eq!(server.requests().len(), 6);
    folder
        .against(&server, "eval task --examples 0 --examples 2")
        .says("2 first examples against no examples");
}

#[test]
fn strict_mode_shows_answers_that_fit_the_schema_sent_and_records_them() {
    let folder = folder("[examples]\n[model]\nmode = 'strict'");
    for (schema, label) in [
        (
            json!({"type": "object", "properties": {"a": {"type": "string"}, "m": {"type": "object", "additionalProperties": {"type": "integer"}}}}),
            json!({"m": {"k": 1}}),
        ),
        (
            json!({"type": "object", "additionalProperties": {"type": "integer"}}),
            json!({"k": 1}),
        ),
    ] {
        folder.write("task/schema.json", schema.to_string());
        folder.write_cases([("a", label.clone())]);
        // It answers as the example does.
        let server = Server::new(|request, _| Response::chat(request.turns()[2]));
        let run = folder
            .against(&server, "run task --input b --json")
            .exits(0)
            .json();
        let request = &server.requests()[0];
        let sent = &request.body["response_format"]["json_schema"]["schema"];
        assert!(
            jsonschema::is_valid(sent, &request.turns()[2].parse().unwrap()),
            "{:?}",
            request.turns()
        );
        assert_eq!(
            run["attempts"][0]["messages"][2]["text"],
            request.turns()[2]
        );
        assert_eq!(run["value"], label);
    }
}

/// Also held against the SDK's types.
pub fn tool_request(provider: &'static str) -> Value {
    let server = Server::new(move |request, _| {
        Response::new(
            200,
            body(provider, r#"{"n": 1}"#, Ending::ToolCall, request.streams()),
        )
    });
    let command = format!(
        "run task --case 2 --mode tool --examples 1 --model {provider}:m --base-url {}",
        server.url
    );
    folder("").reask(&command).exits(0);
    server.requests().remove(0).body
}

#[test]
fn tool_mode_shows_each_answer_as_a_call_with_its_result() {
    let places = [
        (
            "/messages/2/tool_calls/0/function/arguments",
            "/messages/3/tool_call_id",
        ),
        ("/input/1/arguments", "/input/2/output"),
        (
            "/messages/1/content/0/input",
            "/messages/2/content/0/tool_use_id",
        ),
        (
            "/contents/1/parts/0/functionCall/args",
            "/contents/2/parts/0/functionResponse",
        ),
        (
            "/messages/2/tool_calls/0/function/arguments",
            "/messages/3/tool_name",
        ),
    ];
    for (provider, (call, result)) in PROVIDERS.into_iter().zip(places) {
        let body = tool_request(provider);
        let answer = body.pointer(call).unwrap_or_else(|| panic!("{body}"));
        let answer = answer
            .as_str()
            .map_or(answer.clone(), |text| text.parse().unwrap());
        assert_eq!(answer, json!({"n": 4, "note": "x"}));
        assert!(
            body.pointer(result).is_some() && !body.to_string().contains("error"),
            "{body}"
        );
    }
}

#[test]
fn an_apps_request_keeps_its_form_around_them() {
    let form = r#"{"model": "<model>", "user": "u", "messages": [{"role": "developer", "content": "<system>"}, {"role": "user", "name": "me", "content": "<prompt>"}]}"#;
    let folder = folder(&format!(
        "[examples]\ncount = 1\n[request]\napi = 'openai'\nbody = '{form}'"
    ));
    folder.write(
        "task/task.toml",
        folder
            .read("task/task.toml")
            .replace("Count.", "{{ input }}"),
    );
    let server = Server::replying(&["no", r#"{"n": 1}"#]);
    folder.against(&server, "run task --case 2").exits(0);
    let repair = &server.requests()[1];
    assert_eq!(
        repair.turns()[..5],
        [
            "Be brief.",
            INPUTS[3],
            r#"{"n": 4, "note": "x"}"#,
            INPUTS[1],
            "no"
        ]
    );
    let messages = &repair.body["messages"];
    assert_eq!(
        [&messages[0]["role"], &messages[3]["name"]],
        ["developer", "me"]
    );
}

#[test]
fn an_exported_program_holds_them_and_says_so() {
    folder("[examples]\ncount = 1")
        .reask("export task --case 2 --format python --model openai:m")
        .exits(0)
        .says(INPUTS[3])
        .says("picked for this input");
}
