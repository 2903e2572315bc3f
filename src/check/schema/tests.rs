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
        json!({"contents": [], "generationConfig": {"responseSchema": inner}}),
        json!({"generation_config": {"response_json_schema": inner}}),
        json!({"functionDeclarations": [function]}),
        json!({"tools": [{"function_declarations": [function]}]}),
        json!({"toolConfig": {"tools": [{"toolSpec": {"inputSchema": {"json": inner}}}]}}),
        json!({"name": "x", "outputSchema": inner}),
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

#[test]
fn of_two_schemas_in_an_envelope_the_unused_one_is_named() {
    let tool = json!({"outputSchema": {"type": "array"}, "inputSchema": {"type": "object"}});
    assert_tells_apart(&tool, &[json!({})], &[json!([])]);
    assert!(warnings(&tool).starts_with("`outputSchema` is ignored"));
    let field = json!({"config": {"type": "object", "properties": {}}, "json": {"type": "string"}});
    assert!(warnings(&field).contains("any JSON passes"));
}

#[test]
fn types_in_capitals_are_read_with_their_quoted_integers() {
    let item = json!({"type": "INTEGER", "format": "enum", "enum": ["7"], "nullable": true});
    let list = json!({"type": "ARRAY", "maxItems": "2", "items": item});
    let object = json!({"type": "OBJECT", "properties": {"a": list}, "propertyOrdering": ["a"]});
    let request = json!({"generationConfig": {"responseSchema": object}});
    assert_tells_apart(
        &request,
        &[json!({"a": [7, null]})],
        &[json!({"a": [8]}), json!({"a": [7, 7, 7]}), json!([])],
    );
    assert_eq!(warnings(&request), "");
}

#[test]
fn a_keyword_is_called_ignored_in_just_the_drafts_that_ignore_it() {
    let drafts = [
        "http://json-schema.org/draft-04/schema#",
        "http://json-schema.org/draft-06/schema#",
        DRAFT_7,
        "https://json-schema.org/draft/2019-09/schema",
        "https://json-schema.org/draft/2020-12/schema",
    ];
    let (list, object) = (json!([1, 1]), json!({"a": 1}));
    let text = json!({"type": "string"});
    for (limits, breach) in [
        (json!({"const": 1}), &list),
        (json!({"contains": text}), &list),
        (json!({"contains": {}, "maxContains": 1}), &list),
        (json!({"maxContains": 1}), &list),
        (json!({"prefixItems": [text]}), &list),
        (json!({"additionalItems": false}), &list),
        (json!({"items": {}, "additionalItems": false}), &list),
        (json!({"unevaluatedItems": false}), &list),
        (json!({"if": {}, "then": text}), &list),
        (json!({"then": text}), &list),
        (json!({"if": text}), &list),
        (json!({"propertyNames": {"maxLength": 0}}), &object),
        (json!({"dependencies": {"a": ["b"]}}), &object),
        (json!({"dependentRequired": {"a": ["b"]}}), &object),
        (json!({"dependentSchemas": {"a": text}}), &object),
        (json!({"unevaluatedProperties": false}), &object),
    ] {
        for draft in drafts {
            let schema = json!({"$schema": draft, "allOf": [limits]});
            let passes = checker(&schema).schema.fits(breach);
            assert_eq!(warnings(&schema).contains("is ignored"), passes, "{schema}");
        }
    }
}

#[test]
fn an_ignored_keyword_in_another_file_is_said() {
    let task = TaskSpec {
        schema: json!({"$schema": DRAFT_7, "items": {"$ref": "pair.json"}}).to_string(),
        schema_files: [("pair.json".into(), r#"{"prefixItems": [{}]}"#.into())].into(),
        ..TaskSpec::default()
    };
    let warnings = lint::unchecked(&Checker::new(&task).unwrap().schema);
    assert!(
        warnings[0]
            .message
            .starts_with("in pair.json, `prefixItems` is ignored")
    );
}

#[test]
fn a_format_is_warned_of_only_if_it_promises_a_check_that_nothing_makes() {
    for quiet in [
        json!({"type": "string", "format": "cuid", "pattern": "^c"}),
        json!({"type": "string", "format": "ends_with", "allOf": [{"pattern": "a$"}]}),
        json!({"type": "string", "format": "password"}),
        json!({"type": "string", "format": "uuid4"}),
        json!({"type": ["integer", "null"], "format": "int32"}),
        json!({"type": "number", "format": "double"}),
    ] {
        assert_eq!(warnings(&quiet), "");
    }
    for (kind, format, said) in [
        ("string", "datetime", "did you mean `date-time`?"),
        ("string", "phone", "add a `pattern`"),
        ("integer", "date", "for strings only"),
    ] {
        assert!(warnings(&json!({"type": kind, "format": format})).contains(said));
    }
}

#[test]
fn pydantics_uuids_and_addresses_are_checked() {
    assert_tells_apart(
        &json!({"format": "uuid4"}),
        &[json!("0e8f1c2a-7b3d-4e5f-9a6b-1c2d3e4f5a6b")],
        &[
            json!("0e8f1c2a-7b3d-1e5f-9a6b-1c2d3e4f5a6b"),
            json!("0e8f1c2a-7b3d-4e5f-0a6b-1c2d3e4f5a6b"),
            json!("a-b-4-9"),
        ],
    );
    let address = json!({"format": "ipvanyaddress"});
    assert_tells_apart(
        &address,
        &[json!("::1"), json!("10.0.0.1")],
        &[json!("10.0.0")],
    );
}
