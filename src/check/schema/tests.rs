//! Schemas as people really have them.

use crate::check::{Checker, Facts, lint};
use crate::task::{TaskSpec, Vars};
use serde_json::{Value, json};

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

fn checker(schema: &Value) -> Checker {
    let task = TaskSpec {
        schema: format!("{schema:#}"),
        ..TaskSpec::default()
    };
    Checker::new(&task).unwrap_or_else(|error| panic!("{schema}: {error}"))
}

#[track_caller]
fn assert_tells_apart(schema: &Value, good: &[Value], bad: &[Value]) {
    let checker = checker(schema);
    let vars = Vars::new();
    let passes = |value: &Value| {
        let facts = Facts {
            input: "",
            vars: &vars,
        };
        checker
            .check(&value.to_string(), facts)
            .unwrap()
            .issues
            .is_empty()
    };
    for value in good {
        assert!(passes(value), "{schema} refuses {value}");
    }
    for value in bad {
        assert!(!passes(value), "{schema} passes {value}");
    }
}

fn warnings(schema: &Value) -> String {
    let warnings = lint::unchecked(&checker(schema).schema);
    warnings
        .iter()
        .map(|warning| format!("{warning}\n"))
        .collect()
}

#[test]
fn the_schema_inside_an_envelope_is_the_one_that_checks() {
    let inner =
        json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
    let named = json!({"name": "x", "strict": true, "schema": inner});
    let function = json!({"name": "x", "description": "y", "parameters": inner});
    for envelope in [
        named.clone(),
        json!({"type": "json_schema", "json_schema": named}),
        json!({"model": "m", "response_format": {"type": "json_schema", "json_schema": named}}),
        json!({"text": {"format": {"type": "json_schema", "schema": inner}}}),
        json!({"model": "m", "format": inner}),
        function.clone(),
        json!([{"type": "function", "function": function}]),
        json!({"tools": [{"name": "x", "input_schema": inner}]}),
    ] {
        assert_tells_apart(
            &envelope,
            &[json!({"n": 1})],
            &[json!({"n": "1"}), json!({})],
        );
        let place = checker(&envelope).schema.locate("/properties/n/type");
        assert_eq!(place.of(&format!("{envelope:#}")), r#""type": "integer""#);
        assert_eq!(warnings(&envelope), "");
    }
}

#[test]
fn openapi_and_older_spellings_mean_what_their_authors_meant() {
    let null = Value::Null;
    for (schema, good, bad) in [
        (
            json!({"type": "string", "nullable": true}),
            null.clone(),
            json!(1),
        ),
        (
            json!({"type": "string", "nullable": false}),
            json!("a"),
            null.clone(),
        ),
        (
            json!({"type": "string", "enum": ["a"], "nullable": true}),
            null.clone(),
            json!("b"),
        ),
        (
            json!({"$defs": {"n": {"type": "integer"}}, "$ref": "#/$defs/n", "nullable": true}),
            null,
            json!("a"),
        ),
        (
            json!({"minimum": 1, "exclusiveMinimum": true}),
            json!(2),
            json!(1),
        ),
        (
            json!({"maximum": 1, "exclusiveMaximum": false}),
            json!(1),
            json!(2),
        ),
        (
            json!({"items": [{"type": "string"}]}),
            json!(["a", 1]),
            json!([1]),
        ),
        (
            json!({"items": [{}], "additionalItems": false}),
            json!([1]),
            json!([1, 2]),
        ),
        (
            json!({"$schema": DRAFT_7, "format": "duration"}),
            json!("P1D"),
            json!("a day"),
        ),
        (
            json!({"$schema": DRAFT_7, "format": "uuid"}),
            json!("0e8f1c2a-7b3d-4e5f-9a6b-1c2d3e4f5a6b"),
            json!("7"),
        ),
        (
            json!({"$schema": DRAFT_7, "pattern": r"^\{\{[a-z}]{1,3}}}]$"}),
            json!("{{a}}]"),
            json!("{{abcd}}]"),
        ),
    ] {
        assert_tells_apart(&schema, &[good], &[bad]);
        assert_eq!(warnings(&schema), "");
    }
}

#[test]
fn a_wrapper_does_not_pass_because_every_key_is_optional() {
    let schema = json!({"type": "object", "properties": {"grams": {"type": "integer"}}});
    assert_tells_apart(
        &schema,
        &[
            json!({}),
            json!({"other": {"a": 1}}),
            json!({"grams": 1, "more": {"grams": 2}}),
        ],
        &[
            json!({"Parcel": {"grams": 8}}),
            json!({"data": {"grams": "x"}}),
        ],
    );
}

#[test]
fn what_goes_unchecked_is_said() {
    let beside = json!({"$schema": DRAFT_7, "definitions": {"n": {}}, "$ref": "#/definitions/n", "maximum": 8});
    assert!(warnings(&beside).contains("`maximum` is ignored beside `$ref`"));
    assert_eq!(checker(&beside).schema.value.get("maximum"), None);
    assert!(warnings(&json!({"$defs": {"n": {}}})).contains("any JSON passes"));
    let two_tools =
        json!({"tools": [{"parameters": {"type": "object"}}, {"parameters": {"type": "array"}}]});
    assert!(warnings(&two_tools).contains("any JSON passes"));
    assert!(warnings(&json!({"type": "string", "maxLenght": 1})).contains("maxLength"));
    assert_eq!(warnings(&json!({"type": "string", "example": "a"})), "");
}
