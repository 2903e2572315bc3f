//! What counts as right, field by field.

use crate::server::{Response, Server};
use crate::{Folder, Ran};
use serde_json::{Value, json};

const SCHEMA: &str = r#"{"type": "object", "required": ["must"], "properties": {
    "must": {"type": ["string", "null"]}, "may": {"type": ["string", "null"]}, "text": {"type": "string"},
    "total": {"type": "number"}, "list": {"type": "array"}}}"#;

/// Each pair is a label and the reply.
fn eval(score: &str, pairs: &[(Value, Value)], flags: &str) -> Ran {
    let folder = Folder::with_settings(&format!("[score]\n{score}"));
    folder.write("task/schema.json", SCHEMA);
    let mut lines = String::new();
    for (number, (expect, reply)) in pairs.iter().enumerate() {
        let case =
            json!({"input": number.to_string(), "expect": expect, "reply": reply.to_string()});
        lines += &format!("{case}\n");
    }
    folder.write("cases.jsonl", lines);
    folder.reask(&format!(
        "eval task --cases cases.jsonl --model logged {flags}"
    ))
}

fn counts(variant: &Value, path: &str) -> [u64; 4] {
    let mut fields = variant["fields"].as_array().unwrap().iter();
    let field = fields.find(|field| field["path"] == path).unwrap();
    ["correct", "wrong", "invented", "missed"].map(|name| field[name].as_u64().unwrap())
}

#[test]
fn each_fault_is_counted_and_agreeing_nulls_earn_nothing() {
    let pairs = [
        (
            json!({"must": "a", "total": 1}),
            json!({"must": "a", "total": 2, "text": "x"}),
        ),
        (json!({"must": null, "total": 1}), json!({"must": null})),
        (json!({"must": "a"}), json!("not valid")),
    ];
    let variant = &eval("", &pairs, "--json").exits(0).json()["variants"][0];
    assert_eq!(counts(variant, "/must"), [2, 0, 0, 1]);
    assert_eq!(counts(variant, "/total"), [0, 1, 0, 1]);
    assert_eq!(counts(variant, "/text"), [0, 0, 1, 0]);
    // One right, of three given and four expected.
    assert_eq!(variant["f1"], 2.0 / 7.0);
    eval("", &pairs, "")
        .says("field F1          0.29")
        .says("case 1: total: expected 1; got 2 (and 1 more)");
}

#[test]
fn what_may_differ_does_and_every_wrong_case_names_a_path() {
    let all = "ignore = ['/text']\nunordered = ['list']\nloose = ['/list/*/name']\n\
               tolerance = { '/total' = 0.01, '/list/*' = 1 }";
    let item = |name: &str, kind: &str| json!({"name": name, "kind": kind});
    for (score, expect, reply, reason) in [
        ("", json!({"may": null}), json!({}), ""),
        ("", json!({}), json!({"may": null}), ""),
        (
            "",
            json!({"text": null}),
            json!({}),
            "text: expected null; got nothing",
        ),
        (
            "",
            json!({"list": []}),
            json!({}),
            "list: expected []; got nothing",
        ),
        (
            "",
            json!({"list": [{}]}),
            json!({"list": []}),
            "list[0]: expected {}",
        ),
        (
            "",
            json!({"list": [1, 2]}),
            json!({"list": [2, 1]}),
            "list[0]: expected 1; got 2",
        ),
        (all, json!({"text": "a"}), json!({"text": "b"}), ""),
        (all, json!({"total": 20}), json!({"total": 19.99}), ""),
        (
            all,
            json!({"total": 20}),
            json!({"total": 19.989}),
            "total: expected 20",
        ),
        // Pairing the equal items would leave 1 with 3.
        (all, json!({"list": [2, 1]}), json!({"list": [2, 3]}), ""),
        (
            all,
            json!({"list": ["a", "a"]}),
            json!({"list": ["a"]}),
            "list[1]: expected \"a\"",
        ),
        (
            all,
            json!({"list": [item("ｶﾞｽ Co", "x"), item("b", "y")]}),
            json!({"list": [item("B", "y"), item("ガスco", "x")]}),
            "",
        ),
        (
            all,
            json!({"list": [item("a", "x"), item("b", "y")]}),
            json!({"list": [item("b", "Y"), item("a", "x")]}),
            "list[0].kind: expected \"y\"; got \"Y\"",
        ),
    ] {
        let mut pair = (expect, reply);
        pair.0["must"] = "m".into();
        pair.1["must"] = "m".into();
        let variant = &eval(score, &[pair.clone()], "--json").json()["variants"][0];
        assert_eq!(variant["correct"] == 1, reason.is_empty(), "{pair:?}");
        let given = variant["wrong_cases"][0]["reason"]
            .as_str()
            .unwrap_or_default();
        assert!(given.starts_with(reason), "{given}");
    }
    eval("", &[(json!({}), json!({"must": null}))], "").says("must: expected nothing; got null");
}

#[test]
fn a_long_unordered_list_is_paired_too() {
    let list: Vec<Value> = (0..3000).map(|n| json!({"id": n, "v": "a"})).collect();
    let mut reversed: Vec<Value> = list.iter().rev().cloned().collect();
    reversed[7]["v"] = "b".into();
    let pair = (
        json!({"must": null, "list": list}),
        json!({"must": null, "list": reversed}),
    );
    let variant = &eval("unordered = ['/list']", &[pair], "--json").json()["variants"][0];
    assert_eq!(counts(variant, "/list/*/v"), [2999, 1, 0, 0]);
}

#[test]
fn a_mistake_under_score_is_named() {
    for (score, words) in [
        ("ignore = ['/txet']", "did you mean `text`"),
        ("ignore = ['/']", "every answer would be right"),
        ("tolerance = { '/total' = -1 }", "0 or more"),
    ] {
        eval(score, &[(json!({}), json!({}))], "")
            .exits(2)
            .says(words);
    }
}

#[test]
fn a_small_difference_is_called_noise_and_a_large_one_is_not() {
    let folder = Folder::with_settings("cases = 'cases.jsonl'");
    folder.write_cases((0..10).map(|n| (format!("<{n}>"), json!({"n": 1}))));
    // A model is right on as many cases as its name says.
    let server = Server::new(|request, _| {
        let known: usize = request.body["model"].as_str().unwrap().parse().unwrap();
        let is_known = (0..known).any(|n| request.turns()[1].contains(&format!("<{n}>")));
        Response::chat(&json!({"n": u8::from(is_known)}).to_string())
    });
    let command = format!(
        "eval task --base-url {} --model openai:1 --model openai:4 --model openai:9",
        server.url
    );
    folder
        .reask(&command)
        .says("3 fixed, 0 broken: this may be noise (p = 0.250)")
        .says("8 fixed, 0 broken: a gain beyond chance (p = 0.008)");
    let changes = &folder.reask(&format!("{command} --json")).json()["changes"];
    assert_eq!(
        [&changes[0]["may_be_noise"], &changes[1]["may_be_noise"]],
        [true, false]
    );
}

#[test]
fn a_null_in_a_label_counts_under_right_no_more_than_a_field_left_out() {
    let row_of_may = |label: Value| {
        let pairs = [
            (label, json!({"must": "a"})),
            (json!({"must": "a", "may": "b"}), json!({"must": "a"})),
        ];
        let ran = eval("", &pairs, "");
        let mut rows = ran.out.lines().map(str::split_whitespace);
        let row = rows.find(|row| row.clone().next() == Some("may"));
        row.unwrap().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(row_of_may(json!({"must": "a"})), "may 0 0 0 1");
    assert_eq!(row_of_may(json!({"must": "a", "may": null})), "may 0 0 0 1");
}
