//! The errors of an invalid value, under each way in which subschemas apply.

use super::Schema;
use crate::check::damage;
use crate::issue::{Issue, Span};
use crate::limits;
use crate::task::TaskSpec;
use serde_json::{Map, Value, json};

fn issues(schema: &Value, value: &Value) -> Vec<Issue> {
    let task = TaskSpec {
        schema: schema.to_string(),
        ..TaskSpec::default()
    };
    let schema = Schema::new(&task).unwrap();
    schema.check(value, &mut |_, _| Span::default()).unwrap()
}

fn messages(schema: &Value, value: &Value) -> Vec<String> {
    issues(schema, value).iter().map(Issue::to_string).collect()
}

#[test]
fn every_subschema_that_applies_is_heard_and_no_other() {
    let text = json!({"type": "string"});
    let draft_7 = "http://json-schema.org/draft-07/schema#";
    for (mut schema, value, wanted) in [
        (
            json!({"properties": {"a": text}, "patternProperties": {"^[ab]": {"minimum": 2}}, "additionalProperties": {"maximum": 0}}),
            json!({"a": 1, "b": 3, "c": 1}),
            vec![
                "/a /properties/a/type",
                "/a /patternProperties/^[ab]/minimum",
                "/c /additionalProperties/maximum",
            ],
        ),
        (
            json!({"prefixItems": [text, {}], "items": false}),
            json!([1, 2, 3]),
            vec!["/0 /prefixItems/0/type", "/2 /items"],
        ),
        (
            json!({"$schema": draft_7, "prefixItems": [false], "items": [{}], "additionalItems": text}),
            json!([1, 2]),
            vec!["/1 /additionalItems/type"],
        ),
        (
            json!({"items": {"if": {"minimum": 5}, "then": {"maximum": 6}, "else": text}}),
            json!([1, 6, 7]),
            vec!["/0 /items/else/type", "/2 /items/then/maximum"],
        ),
        (
            json!({"dependencies": {"a": ["b"], "c": {"required": ["d"]}}, "dependentSchemas": {"e": false}}),
            json!({"a": 1, "c": 1}),
            vec!["/b /dependencies", "/d /dependencies/c/required"],
        ),
        (
            json!({"$defs": {"a b": {"$id": "inner", "$ref": "#/$defs/t", "$defs": {"t": text}}, "t": {}}, "items": {"$ref": "inner"}}),
            json!([1]),
            vec!["/0 /$defs/a b/$defs/t/type"],
        ),
        (
            json!({"$dynamicAnchor": "node", "type": "array", "items": {"$dynamicRef": "#node"}}),
            json!([1]),
            vec!["/0 /type", "/0 /const"],
        ),
        (
            json!({"$defs": {"k": {"maxLength": 1}}, "propertyNames": {"$ref": "#/$defs/k"}, "not": {"required": ["ab"]}}),
            json!({"ab": 1}),
            vec!["/ab /$defs/k/maxLength", " /not"],
        ),
        (
            json!({"allOf": [{"properties": {"a": text}}], "unevaluatedProperties": false}),
            json!({"a": 1, "b": 1}),
            vec!["/a /allOf/0/properties/a/type", "/b /unevaluatedProperties"],
        ),
        (
            json!({"items": {"oneOf": [{"minimum": 1}, {"maximum": 2}]}}),
            json!([0, 1]),
            vec!["/1 /items/oneOf"],
        ),
    ] {
        // With this error found, the validator is not asked for those that the walk missed.
        schema["const"] = json!(0);
        let mut found: Vec<String> = issues(&schema, &value)
            .into_iter()
            .map(|issue| format!("{} {}", issue.path, issue.schema_path.unwrap()))
            .collect();
        let mut wanted = [wanted, vec![" /const"]].concat();
        found.sort();
        wanted.sort();
        assert_eq!(found, wanted, "{schema}");
    }
}

#[test]
fn a_dynamic_reference_leads_where_the_way_to_it_says() {
    let item = |kind: &str| json!({"item": {"$dynamicAnchor": "item", "type": kind}});
    let schema = json!({"$ref": "numbers", "$defs": {
        "numbers": {"$id": "numbers", "$ref": "list", "$defs": item("number")},
        "list": {"$id": "list", "items": {"$dynamicRef": "#item"}, "$defs": item("null")},
    }});
    assert_eq!(
        messages(&schema, &json!([1, null])),
        ["[1]: must be a number; got null"]
    );
}

#[test]
fn a_missing_tag_offers_each_value_once_even_if_one_is_part_of_another() {
    let version = |number: u32| json!({"properties": {"v": {"const": number}}, "required": ["v"]});
    let schema = json!({"anyOf": [version(10), version(1), version(10)]});
    assert_eq!(
        messages(&schema, &json!({})),
        ["v: is missing; give 10 or 1"]
    );
}

#[test]
fn of_many_misnamed_keys_the_first_get_their_names_and_none_is_told_just_to_go() {
    let keys = |stem: &str| -> Map<String, Value> {
        (0..6000)
            .map(|n| (format!("{stem}{n}"), json!({})))
            .collect()
    };
    let schema = json!({"properties": keys("ab"), "additionalProperties": false});
    let found = messages(&schema, &keys("ac").into());
    assert_eq!(
        found[19],
        r#"ac19: is not an allowed key; rename it to "ab19""#
    );
    assert_eq!(
        found[5999],
        "ac5999: is not an allowed key; rename or remove it"
    );
}

#[test]
fn mending_the_errors_past_the_limit_is_no_damage_but_dropping_them_is() {
    let count = limits::ERRORS + 3;
    let before = json!(vec![1; count]);
    let found = issues(&json!({"items": {"type": "string"}}), &before);
    assert_eq!(found.len(), limits::ERRORS + 1);
    assert_eq!(Issue::count(&found), count);
    let after = json!(vec!["one"; count - 1]);
    let damage = damage::find(&before, &found, &after);
    assert_eq!(damage.len(), 1);
    assert_eq!(damage[0].kind, damage::DamageKind::Removed);
}
