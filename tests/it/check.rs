use crate::Folder;
use serde_json::{Value, json};

#[test]
fn check_cleans_unless_told_not_to_and_keeps_every_digit() {
    let folder = Folder::new();
    let reply = "```json\n{\"note\": \"a\", \"n\": 918273645546372819091827364554,}\n```";
    folder
        .piping("check --schema task/schema.json", reply)
        .exits(0)
        .prints(r#"{"note":"a","n":918273645546372819091827364554}"#)
        .says("trailing comma");
    folder
        .piping("check --task task --no-cleanup", reply)
        .exits(1)
        .prints("")
        .says("<stdin>:1:1");
    let run = folder
        .piping("check --task task --json", "{}")
        .exits(1)
        .json();
    assert_eq!(
        (
            &run["outcome"],
            run.get("value"),
            &run["attempts"][0]["issues"][0]["path"]
        ),
        (&json!("invalid"), None, &json!("/n"))
    );
}

#[test]
fn a_reference_reaches_files_in_the_tasks_folder_and_no_others() {
    let folder = Folder::new();
    folder.write(
        "task/schema.json",
        r#"{"$id": "https://example.com/s.json", "items": {"$ref": "parts/item.json"}}"#,
    );
    folder.write(
        "task/parts/item.json",
        r##"{"properties": {"n": {"$ref": "../数.json#/$defs/small"}, "next": {"$ref": "#"}}}"##,
    );
    folder.write("task/数.json", r#"{"$defs": {"small": {"maximum": 9}}}"#);
    folder
        .piping("check --task task", r#"[{"next": {"n": 10}}]"#)
        .exits(1)
        .says("[0].next.n: must be at most 9");
    folder.write("secret.json", "{}");
    folder.write("task/schema.json", r#"{"$ref": "../secret.json"}"#);
    folder
        .piping("check --task task", "{}")
        .exits(2)
        .says("not a file in the task's folder");
}

#[test]
fn each_draft_is_read_by_its_own_rules() {
    let folder = Folder::new();
    for schema in [
        json!({"$schema": "http://json-schema.org/draft-04/schema#", "items": {"maximum": 5, "exclusiveMaximum": true}}),
        json!({"$schema": "http://json-schema.org/draft-06/schema#", "items": {"exclusiveMaximum": 5}}),
        json!({"$schema": "https://json-schema.org/draft/2019-09/schema", "items": [{"exclusiveMaximum": 5}]}),
    ] {
        folder.write("s.json", schema.to_string());
        folder
            .piping("check --schema s.json", "[5]")
            .exits(1)
            .says("[0]: must be below 5");
    }
}

#[test]
fn every_sample_lints_clean_and_accepts_what_its_cases_expect() {
    let samples: Vec<_> = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sample_schemas"))
        .unwrap()
        .flatten()
        .collect();
    assert_eq!(samples.len(), 6);
    let folder = Folder::new();
    for sample in samples {
        let name = sample.file_name().into_string().unwrap();
        folder.reask(&format!("lint {name}")).exits(0);
        let cases = std::fs::read_to_string(sample.path().join("cases.jsonl")).unwrap();
        for line in cases.lines() {
            let case: Value = line.parse().unwrap();
            if let Some(expect) = case.get("expect") {
                let id = case["id"].as_str().unwrap();
                let arguments = format!("check --task {name} --case {id}");
                folder.piping(&arguments, &expect.to_string()).exits(0);
            }
        }
    }
}

#[test]
fn the_samples_rules_catch_what_they_are_for() {
    let task = |title: &str, assignee: &str, day: &str| {
        json!({
            "title": title,
            "assignee": assignee,
            "due_date": day,
            "priority": "low",
        })
    };
    let invoice = json!({
        "vendor": "Other",
        "date": null,
        "items": [{"name": "a", "quantity": 3, "unit_price": 0.1}],
        "subtotal": 0.4,
        "discount": 1,
        "total": 0,
    });
    let section = json!({"heading": "a", "sections": []});
    for (arguments, reply, paths) in [
        (
            "meeting_tasks --case launch",
            json!({"tasks": [task("a", "Priya", "2026-03-02"), task("a", "佐藤", "2026-03-01")]}),
            "/tasks/0/assignee /tasks/1/title /tasks/1/due_date",
        ),
        (
            "invoice --case cents",
            invoice,
            "/vendor /subtotal /discount /total",
        ),
        (
            "review --case delighted",
            json!({"rating": 5, "sentiment": "negative", "quote": "other"}),
            "/rating /quote",
        ),
        (
            "ticket_triage --case outage",
            json!({"ticket": {"kind": "billing", "invoice_id": "INV-1"}, "needs_reply": true}),
            "/ticket/invoice_id",
        ),
        (
            "outline --case guide",
            json!({"sections": [section, section]}),
            "/sections/1/heading",
        ),
        (
            "refund_tool --case small --var limit=20",
            json!({"action": "refund", "order_id": "A-1042", "amount": 20.01, "reason": "late"}),
            "/action",
        ),
    ] {
        let run = Folder::new()
            .piping(
                &format!("check --json --task {arguments}"),
                &reply.to_string(),
            )
            .exits(1)
            .json();
        assert_eq!(
            run["attempts"][0]["issues"]
                .as_array()
                .unwrap()
                .iter()
                .map(|issue| issue["path"].as_str().unwrap())
                .collect::<Vec<_>>()
                .join(" "),
            paths
        );
    }
}

#[test]
fn lint_places_each_finding_and_lists_what_a_provider_drops() {
    let folder = Folder::new();
    folder.write(
        "task/schema.json",
        "{\n\"type\": \"string\", \"maxLenght\": 3}",
    );
    folder
        .reask("lint task")
        .exits(1)
        .says("did you mean `maxLength`?\n --> task/schema.json:2:19");
    folder
        .reask("lint review --model anthropic:m")
        .exits(0)
        .says("properties.rating.maximum not sent");
    folder
        .reask("lint outline --model anthropic:m")
        .exits(1)
        .says("recursive");
}

#[test]
fn an_ignored_keyword_is_told_by_check_run_and_eval() {
    let folder = Folder::new();
    folder.write(
        "task/schema.json",
        r#"{"type": "object", "requierd": ["n"]}"#,
    );
    folder.write("cases.csv", "input\na\n");
    let server = crate::server::Server::replying(&["{}"]);
    let warning = "`requierd` is not a keyword";
    folder
        .piping("check --task task", "{}")
        .exits(0)
        .says(warning)
        .prints("{}");
    folder
        .against(&server, "run task --input a")
        .exits(0)
        .says(warning);
    let both = "eval task --cases cases.csv --strategy append --strategy patch";
    assert_eq!(
        folder.against(&server, both).err.matches(warning).count(),
        1
    );
}

#[test]
fn a_large_value_is_printed_whole_and_inert() {
    let value = serde_json::json!(vec!["見積\u{9b}🍵"; 30_000]);
    let folder = Folder::new();
    folder.write("any.json", "{}");
    folder.write("reply.txt", value.to_string());
    let ran = folder.reask("check --schema any.json reply.txt").exits(0);
    assert!(!ran.out.contains('\u{9b}'));
    assert_eq!(ran.json(), value);
}
