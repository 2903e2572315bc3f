use super::*;
use crate::json::same;
use crate::task::Vars;
use serde_json::json;

fn task(schema: &Value) -> TaskSpec {
    TaskSpec {
        schema: schema.to_string(),
        ..TaskSpec::default()
    }
}

fn check(schema: &Value, raw: &str) -> Report {
    Checker::new(&task(schema))
        .unwrap()
        .check(
            raw,
            Facts {
                input: "",
                vars: &Vars::new(),
            },
        )
        .unwrap()
}

fn messages(schema: &Value, raw: &str) -> Vec<String> {
    check(schema, raw)
        .issues
        .iter()
        .map(Issue::to_string)
        .collect()
}

#[test]
fn every_cleanup_case_is_mended_or_refused_as_labelled() {
    let files = [
        include_str!("../../tests/data/cleanup-cases.jsonl"),
        include_str!("../../tests/data/cleanup-cases-hard.jsonl"),
    ];
    let cases: Vec<Value> = files
        .iter()
        .flat_map(|file| file.lines())
        .map(|line| line.parse().unwrap())
        .collect();
    assert!(cases.len() > 350);
    for case in cases {
        let report = check(
            case.get("schema")
                .unwrap_or(&json!({"type": ["object", "array"]})),
            case["text"].as_str().unwrap(),
        );
        assert_eq!(
            report.issues.is_empty(),
            case["expect"] == "accept",
            "{}: {:?}",
            case["id"],
            report.issues
        );
        assert!(
            !report.issues.is_empty() || same(&report.document.unwrap().value, &case["value"]),
            "{}",
            case["id"]
        );
    }
}

fn person() -> Value {
    json!({"type": "object", "additionalProperties": false, "required": ["name", "born"], "properties": {
        "name": {"type": "string", "maxLength": 3}, "born": {"type": ["string", "null"], "format": "date"},
        "age": {"type": "integer", "minimum": 0}, "size": {"enum": ["S", "M", "L", "XL"]},
        "tags": {"type": "array", "uniqueItems": true}}})
}

#[test]
fn messages_give_the_place_what_is_allowed_and_what_came() {
    assert_eq!(
        messages(
            &person(),
            r#"{"name": "山田太郎", "age": "3", "size": "XS", "tags": [1, 2, 1.0], "borm": 1, "x": 2}"#
        ),
        [
            r#"name: must have at most 3 characters; got 4 in "山田太郎""#,
            r#"age: must be an integer; got "3""#,
            r#"size: must be one of "S", "M", "L", "XL"; got "XS""#,
            "tags[2]: must not repeat item 0; got 1.0",
            r#"borm: is not an allowed key; rename it to "born""#,
            "x: is not an allowed key; remove it",
            "born: is missing; give a real date as YYYY-MM-DD or null",
        ]
    );
    assert_eq!(
        messages(&person(), r#"{"name": "", "born": "2026-02-30"}"#),
        [r#"born: must be a real date as YYYY-MM-DD, or null; got "2026-02-30""#]
    );
}

#[test]
fn spans_point_into_the_raw_reply_through_cleanup() {
    let raw = "はい。\n```json\n{name：'名', born: None, // 不明\n age: -1, 他: [1,],}\n```";
    let issues = check(&person(), raw).issues;
    assert_eq!(
        issues
            .iter()
            .map(|issue| (issue.path.as_str(), issue.span.of(raw)))
            .collect::<Vec<_>>(),
        [("/age", "-1"), ("/他", "他: [1,]")]
    );
    assert_eq!(
        issues[0].schema_path.as_deref(),
        Some("/properties/age/minimum")
    );
}

#[test]
fn unions_report_the_closest_branch() {
    let branch = |kind: &str, field: &str| {
        json!({
            "type": "object",
            "properties": {"kind": {"const": kind}, field: {"type": "integer"}},
            "required": ["kind", field],
        })
    };
    let schema = json!({"oneOf": [branch("bug", "severity"), branch("billing", "amount"), {"type": "null"}]});
    assert_eq!(
        messages(
            &schema,
            r#"{"kind": "billing", "severity": 1, "amount": "9"}"#
        ),
        [r#"amount: must be an integer; got "9""#]
    );
    assert_eq!(
        messages(&schema, r#"{"kind": "other"}"#),
        [r#"kind: must be one of "bug", "billing"; got "other""#]
    );
    assert!(
        messages(&schema, "{}").contains(&r#"kind: is missing; give "bug" or "billing""#.into())
    );
    assert_eq!(
        messages(&schema, "[]"),
        ["(root): must be an object or null; got []"]
    );
}

#[test]
fn an_echo_and_a_wrapper_are_named() {
    let lax = json!({"type": "object", "properties": {"a": {"type": "string"}}});
    for (schema, raw, kind) in [
        (person(), person().to_string(), "schema_echo"),
        (lax.clone(), lax.to_string(), "schema_echo"),
        (
            person(),
            r#"{"result": {"name": "a", "born": null}}"#.into(),
            "wrapped",
        ),
    ] {
        assert_eq!(
            check(&schema, &raw)
                .issues
                .iter()
                .map(|issue| issue.kind.as_str())
                .collect::<Vec<_>>(),
            [kind]
        );
    }
}

#[test]
fn a_broken_schema_is_shown_where_it_is() {
    for (schema, place, words) in [
        (r#"{"type": "object",}"#, ",", "trailing comma"),
        (
            r#"{"properties": {"a": {"type": "strng"}}}"#,
            r#""strng""#,
            r#""string""#,
        ),
        (r#"{"pattern": "("}"#, r#""(""#, "regular expression"),
        (
            r##"{"items": {"$ref": "#/$defs/x"}}"##,
            r##""$ref": "#/$defs/x""##,
            "points at nothing",
        ),
        (
            r#"{"$ref": "http://127.0.0.1:9/s.json"}"#,
            r#""$ref": "http://127.0.0.1:9/s.json""#,
            "never fetches",
        ),
        (
            r#"{"$ref": "other.json"}"#,
            r#""$ref": "other.json""#,
            "not a file",
        ),
        (
            r##"{"anyOf": [{"$ref": "#"}]}"##,
            r##""$ref": "#""##,
            "without end",
        ),
    ] {
        let error = Checker::new(&TaskSpec {
            schema: schema.into(),
            ..TaskSpec::default()
        })
        .unwrap_err();
        assert!(error.message.contains(words), "{schema}: {error}");
        assert_eq!(error.span.unwrap().of(schema), place);
    }
}

#[test]
fn a_patterns_digits_are_ascii() {
    for pattern in [r"^\d$", r"^[\d-]$", r"^\w$", r"^(?!0)\d$"] {
        let schema = Checker::new(&task(&json!({"pattern": pattern})))
            .unwrap()
            .schema;
        assert!(
            schema.fits(&json!("3")) && !schema.fits(&json!("３")),
            "{pattern}"
        );
    }
}

#[test]
fn a_costly_pattern_is_the_schemas_fault() {
    let checker = Checker::new(&task(&json!({"pattern": "^(a|aa)+\\1(?=b)"}))).unwrap();
    let error = checker
        .check(
            &format!("\"{}\"", "a".repeat(60)),
            Facts {
                input: "",
                vars: &Vars::new(),
            },
        )
        .unwrap_err();
    assert!(error.message.contains("backtracks"), "{error}");
}

#[test]
fn formats_can_be_turned_off() {
    let task = TaskSpec {
        assert_formats: false,
        ..task(&json!({"format": "date"}))
    };
    assert!(
        Checker::new(&task)
            .unwrap()
            .schema
            .fits(&json!("2026-02-30"))
    );
}

#[test]
fn lint_finds_each_silent_mistake_at_its_place() {
    let schema = r#"{"type": "object", "required": ["nmae"], "additionalProperties": false, "properties": {
        "name": {"type": "string", "maxLenght": 3, "examples": [1]},
        "age": {"type": "integer", "minimum": 9, "maximum": 1, "maxLength": 3, "pattern": "x"},
        "open": {"properties": {"a": {}}},
        "both": {"allOf": [{"properties": {"a": {}}, "additionalProperties": false}, {"properties": {"b": {}}}]}}}"#;
    let task = TaskSpec {
        schema: schema.into(),
        prompt: "{{ inptu }} {{ maybe | default(1) }} {input} {{input}}".into(),
        ..TaskSpec::default()
    };
    let findings = lint::lint(&task, &Checker::new(&task).unwrap(), &Vars::new());
    let text = |error: &crate::Error| {
        if error.part == Some(crate::error::Part::Prompt) {
            &task.prompt
        } else {
            &task.schema
        }
    };
    insta::assert_snapshot!(
        findings
            .iter()
            .map(|error| format!("{}\n    {error}\n", error.span.unwrap().of(text(error))))
            .collect::<String>()
    );
}

#[test]
fn lint_finds_a_misspelt_field_in_a_rule() {
    let schema = r#"{"properties": {"total": {}}, "required": [], "additionalProperties": false}"#;
    let rule = crate::task::Rule {
        check: "output.totl > output.total".into(),
        ..Default::default()
    };
    let task = TaskSpec {
        schema: schema.into(),
        rules: vec![rule],
        ..TaskSpec::default()
    };
    let findings = lint::lint(&task, &Checker::new(&task).unwrap(), &Vars::new());
    assert_eq!(findings.len(), 1);
    assert!(
        findings[0].to_string().contains("did you mean `total`"),
        "{}",
        findings[0]
    );
}
