use super::*;
use crate::json::cleanup;
use crate::json::outline::NullKeys;
use crate::provider::api::{self, APIS};
use fastrand::Rng;
use serde_json::{Map, json};

fn strict(schema: &Value, api: &str) -> Relaxed {
    relax(schema, api::named(api).unwrap()).unwrap()
}

fn restored(schema: &Value, relaxed: &Relaxed, reply: &Value) -> Value {
    let reply = cleanup::clean(&reply.to_string(), &|_| true).unwrap();
    let restored = relaxed.stand_ins.restore(schema, &reply, NullKeys::Keep);
    restored.unwrap().document.value
}

fn holding(field: Value) -> Value {
    json!({
        "type": "object",
        "properties": {"x": field},
        "required": ["x"],
        "additionalProperties": false,
    })
}

#[test]
fn each_provider_gets_its_own_subset_and_the_user_is_told() {
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "required": ["title", "kind"],
        "properties": {
            "title": {"type": "string", "maxLength": 5000, "pattern": "^\\d[\\d-]+$"},
            "kind": {
                "oneOf": [{"const": "a"}, {"type": "integer", "minimum": 1, "not": {"const": 3}}],
            },
            "tags": {
                "type": "array",
                "items": {"type": "string", "format": "uri"},
                "uniqueItems": true,
                "minItems": 2,
            },
        },
    });
    let describe = |api: &dyn Api| {
        let relaxed = relax(&schema, api).unwrap();
        let notes = Phrase::join(&summary(&relaxed.notes), "\n");
        format!("{}\n{}\n{notes}\n\n", api.name(), relaxed.schema)
    };
    insta::assert_snapshot!(APIS.iter().copied().map(describe).collect::<String>());
}

#[test]
fn what_cannot_be_sent_is_refused_with_advice() {
    let anthropic = api::named("anthropic").unwrap();
    let responses = api::named("openai-responses").unwrap();
    let tree = json!({
        "type": "object",
        "properties": {"children": {"type": "array", "items": {"$ref": "#"}}},
    });
    assert!(relax(&tree, anthropic).unwrap_err().contains("recursive"));
    assert!(relax(&tree, responses).is_ok());
    let refusal = relax(&json!({"type": "array"}), responses).unwrap_err();
    assert!(refusal.contains("object at the root"));

    let mut doubling = json!({"$ref": "#/$defs/0", "$defs": {"40": {"type": "object"}}});
    for level in 0..40 {
        let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
        doubling["$defs"][level.to_string()] = json!({"anyOf": [next, next]});
    }
    let refusal = relax(&doubling, responses).unwrap_err();
    assert!(refusal.contains("too many choices"));
}

#[test]
fn what_cannot_be_written_is_a_warning_at_its_path() {
    let warnings =
        |field, api| Phrase::join(&summary(&strict(&holding(field), api).warnings), "\n");
    let mixed = json!({"properties": {"a": {"type": "string"}}, "additionalProperties": true});
    assert!(warnings(mixed.clone(), "openai").starts_with("/properties/x/additionalProperties: "));
    assert_eq!(warnings(mixed, "gemini"), "");
    for anything in [
        json!({}),
        json!({"type": "object"}),
        json!({"type": "array"}),
    ] {
        assert!(warnings(anything.clone(), "anthropic").starts_with("/properties/x: "));
        assert_eq!(warnings(anything, "openai"), "");
    }
}

#[test]
fn a_published_limit_is_kept_or_named() {
    let codes: Vec<String> = (0..1200).map(|code| format!("c{code}")).collect();
    let relaxed = strict(&holding(json!({"enum": codes})), "openai-responses");
    assert_eq!(relaxed.schema["properties"]["x"], json!({"type": "string"}));

    let deep = |levels| (0..levels).fold(json!({"type": "string"}), |inner, _| holding(inner));
    assert!(strict(&deep(10), "openai-responses").warnings.is_empty());
    let warnings = strict(&deep(11), "openai-responses").warnings;
    assert!(warnings[0].1.contains("11 levels"));

    let mut wide = json!({"type": "object"});
    for code in &codes[..25] {
        wide["properties"][code] = json!({"type": "string"});
    }
    assert!(
        strict(&wide, "anthropic").warnings[0]
            .1
            .contains("25 optional")
    );
}

#[test]
fn a_choice_or_a_map_at_the_root_becomes_one_object() {
    let pet = |kind: &str, key: &str| {
        json!({
            "properties": {"kind": {"const": kind}, key: {"type": "integer"}},
            "required": ["kind", key],
            "additionalProperties": false,
        })
    };
    let pets = json!({"oneOf": [pet("cat", "lives"), pet("dog", "tricks")]});
    let relaxed = strict(&pets, "openai-responses");
    let reply = json!({"kind": "dog", "lives": null, "tricks": 3});
    assert!(jsonschema::is_valid(&relaxed.schema, &reply));
    let dog = json!({"kind": "dog", "tricks": 3});
    assert_eq!(restored(&pets, &relaxed, &reply), dog);
    let tool = for_tool(&pets, api::named("anthropic").unwrap()).unwrap();
    assert!(tool.schema.get("anyOf").is_none() && jsonschema::is_valid(&tool.schema, &dog));

    let counts = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let relaxed = strict(&counts, "openai-responses");
    let reply = json!({"pairs": [{"key": "釘", "value": 4}]});
    assert!(jsonschema::is_valid(&relaxed.schema, &reply));
    assert_eq!(restored(&counts, &relaxed, &reply), json!({"釘": 4}));
}

/// Makes up a schema together with a value that fits it.
struct Inventor {
    rng: Rng,
    components: Map<String, Value>,
}

impl Inventor {
    fn invent(&mut self, depth: usize) -> (Value, Value) {
        if depth == 0 {
            return self.scalar();
        }
        let (schema, value) = self.invent(depth - 1);
        let (other, other_value) = self.invent(depth - 1);
        let name = self.rng.choice(["key", "a", "名前"]).unwrap();
        let is_empty = self.rng.u8(..5) == 0;
        let pair = json!({"type": "object", "properties": {name: schema, "value": other}});
        let both = json!({name: value, "value": other_value});
        match self.rng.u8(..15) {
            0 if is_empty => (json!({"type": "array", "items": schema}), json!([])),
            0 => (json!({"type": "array", "items": schema}), json!([value])),
            1 => {
                let map = json!({"type": "object", "additionalProperties": schema});
                (
                    map,
                    if is_empty {
                        json!({})
                    } else {
                        json!({name: value})
                    },
                )
            }
            2 => (
                json!({"patternProperties": {"^.": schema}, "additionalProperties": false}),
                json!({name: value}),
            ),
            3 => (json!({"type": ["object", "null"]}), both),
            4 => (json!({"title": "Anything"}), value),
            5 => (pair, json!({name: value})),
            6 => (json!({"anyOf": [other, {"not": {}}, schema]}), value),
            7 => (self.referred(schema), value),
            8 => {
                let mut extended = self.referred(json!({"properties": {name: schema}}));
                extended["properties"] = json!({"value": other});
                extended["required"] = json!([name, "value"]);
                (extended, both)
            }
            9 => {
                let base = self.referred(json!({"allOf": [{"properties": {name: schema}}]}));
                (
                    json!({"allOf": [base, {"properties": {"value": other}}]}),
                    both,
                )
            }
            10 => (
                json!({"prefixItems": [schema, other], "minItems": 2, "maxItems": 2}),
                json!([value, other_value]),
            ),
            11 => {
                let conditional = json!({
                    "properties": {name: schema},
                    "if": {"required": [name]},
                    "then": {"properties": {"value": other}, "required": ["value"]},
                });
                (conditional, both)
            }
            12 => (
                json!({"properties": {name: schema}, "required": [name, "value"]}),
                both,
            ),
            13 => (json!({"enum": [1, value]}), value),
            _ => (pair, both),
        }
    }

    fn scalar(&mut self) -> (Value, Value) {
        let scalars = [
            (json!({"type": "string", "minLength": 1}), json!("x")),
            (json!({"type": "integer", "minimum": 2}), json!(2)),
            (json!({"type": ["number", "boolean"]}), json!(true)),
            (
                json!({"type": ["string", "null"], "enum": ["a", null]}),
                json!(null),
            ),
            (json!({"const": 1.5}), json!(1.5)),
        ];
        self.rng.choice(scalars).unwrap()
    }

    fn referred(&mut self, schema: Value) -> Value {
        let name = self.components.len().to_string();
        self.components.insert(name.clone(), schema);
        json!({"$ref": format!("#/components/{name}")})
    }
}

/// The ways that a model held to `node` could write `value`. It knows only the schema sent.
fn spellings(root: &Value, node: &Value, value: &Value) -> Vec<Value> {
    if let Some(reference) = node["$ref"].as_str() {
        return spellings(root, root.pointer(&reference[1..]).unwrap(), value);
    }
    if let Some(branches) = node["anyOf"].as_array() {
        let each = branches.iter().flat_map(|one| spellings(root, one, value));
        return each.collect();
    }
    let Some(kind) = node["type"].as_str() else {
        return vec![value.clone()];
    };
    let is_pairs = kind == "array" && node.get("description").is_some();
    match value {
        Value::Array(items) if kind == "array" && !is_pairs => {
            let mut lists = vec![Vec::new()];
            for (position, item) in items.iter().enumerate() {
                let schema = node["prefixItems"].get(position).unwrap_or(&node["items"]);
                lists = extended(&lists, &spellings(root, schema, item));
            }
            lists.into_iter().map(Value::from).collect()
        }
        Value::Object(members) if is_pairs => {
            if members.is_empty() && node.get("minItems").is_some() {
                return Vec::new();
            }
            let names = node["items"]["required"].as_array().unwrap();
            let [key, content] = [0, 1].map(|position| names[position].as_str().unwrap());
            let pairs = members
                .iter()
                .map(|(name, one)| json!({key: name, content: one}));
            let list = json!({"type": "array", "items": node["items"]});
            spellings(root, &list, &pairs.collect())
        }
        Value::Object(members) if kind == "object" => {
            let mut members = members.clone();
            for name in node["required"].as_array().into_iter().flatten() {
                members.entry(name.as_str().unwrap()).or_insert(Value::Null);
            }
            let mut lists = vec![Vec::new()];
            for (name, member) in &members {
                let schema = node["properties"].get(name);
                let schema = schema.unwrap_or(&node["additionalProperties"]);
                if *schema == false {
                    return Vec::new();
                }
                lists = extended(&lists, &spellings(root, schema, member));
            }
            let object = |list: Vec<Value>| members.keys().cloned().zip(list).collect();
            lists.into_iter().map(object).collect()
        }
        Value::Array(_) | Value::Object(_) => Vec::new(),
        _ if kind == "array" || kind == "object" => Vec::new(),
        scalar if jsonschema::is_valid(node, scalar) => vec![scalar.clone()],
        _ => Vec::new(),
    }
}

fn extended(lists: &[Vec<Value>], endings: &[Value]) -> Vec<Vec<Value>> {
    let mut longer = Vec::new();
    for list in lists {
        for ending in endings {
            longer.push([list.clone(), vec![ending.clone()]].concat());
        }
    }
    longer
}

/// Where every key must be written, a null key and an absent one cannot be told apart.
fn without_null_keys(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_null_keys).collect(),
        Value::Object(members) => members
            .iter()
            .filter(|(_, member)| !member.is_null())
            .map(|(name, member)| (name.clone(), without_null_keys(member)))
            .collect(),
        scalar => scalar.clone(),
    }
}

fn assert_within_rules(sent: &Value, rules: &StrictRules) {
    let structural = "type properties required additionalProperties items anyOf $ref $defs title \
                      description";
    tree::walk(sent, &mut |path, node| {
        let members = node.as_object().unwrap();
        for (keyword, value) in members {
            let is_structural = structural.split(' ').any(|known| known == keyword);
            assert!(is_structural || (rules.accepts)(keyword, value), "{path}");
        }
        if let Some(reference) = node["$ref"].as_str() {
            assert!(reference == "#" || reference.matches('/').count() == 2);
            assert!(members.len() == 1 && sent.pointer(&reference[1..]).is_some());
        }
        if matches!(rules.objects, Objects::AsWritten | Objects::ClosedByDefault) {
            return;
        }
        let forms = [
            node["type"].is_string(),
            node["anyOf"].is_array(),
            node["$ref"].is_string(),
        ];
        assert_eq!(forms.iter().filter(|has| **has).count(), 1, "{path}");
        assert!(node["type"] != "array" || node["items"].is_object());
        assert!(node["type"] != "object" || node["additionalProperties"] == false);
        if node["type"] == "object" && rules.objects == Objects::ClosedAndRequired {
            let names: Vec<&String> = node["properties"].as_object().unwrap().keys().collect();
            assert_eq!(node["required"], json!(names));
        }
    });
}

#[test]
fn every_valid_value_can_be_written_and_comes_back_the_same_or_the_user_is_warned() {
    let mut written = 0;
    for seed in 0..600 {
        let mut inventor = Inventor {
            rng: Rng::with_seed(seed),
            components: Map::new(),
        };
        let (field, content) = inventor.invent(3);
        let mut schema = holding(field);
        schema["components"] = inventor.components.into();
        let value = json!({"x": content});
        let original = jsonschema::validator_for(&schema).unwrap();
        assert!(original.is_valid(&value), "{schema}\n{value}");

        for api in APIS {
            let relaxed = relax(&schema, *api).unwrap();
            let sent = &relaxed.schema;
            assert_within_rules(sent, &api.strict_rules());
            let enforced = jsonschema::validator_for(sent).unwrap();
            let comes_back = spellings(sent, sent, &value).iter().any(|reply| {
                let back = restored(&schema, &relaxed, reply);
                let is_same = back == value
                    || (relaxed.stand_ins.null_means_absent
                        && without_null_keys(&back) == without_null_keys(&value));
                enforced.is_valid(reply) && original.is_valid(&back) && is_same
            });
            // Only a provider without recursion has a reason to warn of these schemas.
            let is_warned = !api.strict_rules().allows_recursion && !relaxed.warnings.is_empty();
            assert!(
                comes_back || is_warned,
                "seed {seed}, {}\n{schema}\n{value}\n{sent}",
                api.name()
            );
            written += usize::from(comes_back);
        }
    }
    assert!(written > 2700, "{written}");
}
