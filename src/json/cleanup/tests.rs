use super::*;
use crate::json::{Locator, Path};
use crate::named::Named;
use fastrand::Rng;
use serde_json::json;

fn read(raw: &str) -> Result<Value, &'static str> {
    let fits = |value: &Value| value.is_array() || value.is_object();
    match clean(raw, &fits) {
        Ok(cleaned) if fits(&cleaned.document.value) => Ok(cleaned.document.value),
        Ok(_) => Err("scalar"),
        Err(fault) => Err(fault.kind.name()),
    }
}

#[test]
fn mends_form() {
    for (raw, expected) in [
        (
            r#"See [1] and {this}, [a link](x), - [ ] todo: {"a": 1} [2]"#,
            json!({"a": 1}),
        ),
        (r#"Scores lie in [0, 1). {"a": 1}"#, json!({"a": 1})),
        (
            r#"In the form {"a": <number>, "b": ...}: {"a": 1}"#,
            json!({"a": 1}),
        ),
        (
            r#"{"a": 1} has the form {a: number}, or {key: value}."#,
            json!({"a": 1}),
        ),
        (r#"Result for "x": {"a": 1}, as asked."#, json!({"a": 1})),
        ("The primes are [2, 3, 5].", json!([2, 3, 5])),
        ("None found: []", json!([])),
        ("```json[4]```", json!([4])),
        ("draft {\"a\": \"b\n</think>\n{\"a\": 1}", json!({"a": 1})),
        (
            "<Thinking>{\"a\": 2}</Thinking><answer>{\"a\": 1}</answer>",
            json!({"a": 1}),
        ),
        (
            "[THINK]{\"a\": 2}[/THINK][TOOL_CALLS][{\"a\": 1}]",
            json!([{"a": 1}]),
        ),
        (r#"Here: "{\"a\": [1,]}" done"#, json!({"a": [1]})),
        (
            "<why>Both fit.</why>\n<final_answer>[\"a\"]</final_answer>",
            json!(["a"]),
        ),
        (
            "<think>Hm.</think><tags>[\"a\"]</tags><|im_end|>",
            json!(["a"]),
        ),
        (r#"{"a": 1, "a": 1.0}"#, json!({"a": 1})),
        (
            r#"{'a': 'it's fine', 'b': 'don\'t', 'c': 'say "hi"'}"#,
            json!({"a": "it's fine", "b": "don't", "c": "say \"hi\""}),
        ),
        (
            r#"{"a": "He said "hi", then left", "b": "彼は"はい"と言った"}"#,
            json!({"a": "He said \"hi\", then left", "b": "彼は\"はい\"と言った"}),
        ),
        (
            r#"{"a": "a 15" screen", "b": "<a href="/x">y</a>", "c": "say "hi""}"#,
            json!({"a": "a 15\" screen", "b": "<a href=\"/x\">y</a>", "c": "say \"hi\""}),
        ),
        (
            "{“a”: “称为“慢”的”, “b\": 「値」、‘c’: ‘it’s’}",
            json!({"a": "称为“慢”的", "b": "値", "c": "it’s"}),
        ),
        (
            "{a: +1, b: 5., c: 0x1F, d: －１２．５, e: (1, 2)}",
            json!({"a": 1, "b": 5, "c": 31, "d": -12.5, "e": [1, 2]}),
        ),
        (
            "{\"a\": 1 # one\n b: \"x\" \"c\": [true false]}",
            json!({"a": 1, "b": "x", "c": [true, false]}),
        ),
        (
            r#"{{"a": {{"b": 1}}, "c": {"d": 2}}}"#,
            json!({"a": {"b": 1}, "c": {"d": 2}}),
        ),
    ] {
        assert!(
            read(raw).is_ok_and(|value| same(&value, &expected)),
            "{raw}: {:?}",
            read(raw)
        );
    }
}

#[test]
fn refuses_by_name() {
    for (raw, kind) in [
        ("", "empty"),
        ("I cannot, see [1, 2] or use {} or data[\"x\"].", "no_json"),
        (r#"{"a": 1} {"a"#, "cut_off"),
        ("{\"a\": 1}\n{", "cut_off"),
        ("```json\n{\"a\": [1]\n```", "cut_off"),
        (r#"{"tag": "</think>", "x": {"a": 1}"#, "cut_off"),
        (r#"{"a": 1} <think>but {"a": 2}"#, "reasoning_only"),
        (r#"{"a": [ /* items */ ]}"#, "placeholder"),
        (r#"{"a": <name>}"#, "placeholder"),
        (r#"{"a": 1, ...}"#, "placeholder"),
        (r#"{"a": -Infinity}"#, "non_finite"),
        (r#"[NaN, {"a": 1}]"#, "non_finite"),
        (r#"{"a": }"#, "missing_value"),
        ("[1,,2]", "missing_value"),
        (r#"{"a": "x "+b+" y"}"#, "expression"),
        ("{\"a\": 10 // 3\n}", "expression"),
        (r#"{"a": (5)}"#, "expression"),
        (r#"{"a": "x" or "y"}"#, "unexpected"),
        (r#"["a" "b"]"#, "unexpected"),
        ("[1 000]", "unexpected"),
        (r#"{a: foo, b: {"c": 1}"#, "unexpected"),
        (r#"{a: foo, b: {"c": 1}}"#, "unexpected"),
        (r#"Example: {"a": 0} Answer: {a: five}"#, "unexpected"),
        (
            r#"Example: {"a": 0} not {"b": 1}. Answer: {a: five}"#,
            "unexpected",
        ),
        (
            r#"Example: [{"a": 0}] not {"b": 1}. Answer: [{a: five}]"#,
            "unexpected",
        ),
        (r#"Example: [{"a": 0}] Answer: [{a: }]"#, "missing_value"),
        (r#"{"zip": 01234}"#, "bad_number"),
        (r#"{"on": 2024-01-02}"#, "bad_number"),
        (r#"{"a": "foo, "b": "bar"}"#, "ambiguous_quote"),
        (r#"["foo, "bar"]"#, "ambiguous_quote"),
        (r#"{"p": "C:\Users\new"}"#, "bad_escape"),
        (r#"{"p": "\ud83c"}"#, "bad_escape"),
        (r#"{"a": 1}, "b": 2}"#, "fragment"),
        (r#""items": [{"a": 1}]"#, "fragment"),
        (r#"{"a": 1}, {"a": 1}"#, "fragment"),
        (r#"{"a": 1}]"#, "fragment"),
        (r#"<name>Al</name><tags>["a"]</tags>"#, "fragment"),
        (r#"<name>Al</name><tags lang="en">["a"]</tags>"#, "fragment"),
        (r#"<name>Al</name><active/><tags>["a"]</tags>"#, "fragment"),
        (
            "<person>\n  <tags>[\"a\"]</tags>\n  <name>Al</name>\n</person>",
            "fragment",
        ),
        (&"[".repeat(200), "too_deep"),
    ] {
        assert_eq!(read(raw), Err(kind), "{raw}");
    }
}

#[test]
fn spans_reach_through_double_encoding() {
    let raw = r#"はい ```json
"{\"名\": \"\u5317\", \"n\": [1, 22]}"
```"#;
    let cleaned = clean(raw, &Value::is_object).unwrap();
    let mut locator = Locator::new(&cleaned.document);
    assert_eq!(
        locator.value(&Path::default().key("n").index(1)).of(raw),
        "22"
    );
    assert_eq!(
        locator.value(&Path::default().key("名")).of(raw),
        r#"\"\u5317\""#
    );
}

#[test]
fn spans_reach_through_every_way_to_quote_encoded_json() {
    for raw in [
        r#"u'{"名": 22}'"#,
        r#"'{"名": 22}'"#,
        r#"「{"名": 22}」"#,
        "```\nu'{\"名\": 22}'\n```",
        r#"{\"名\": 22}"#,
    ] {
        let cleaned = clean(raw, &Value::is_object).unwrap();
        assert_eq!(
            Locator::new(&cleaned.document)
                .value(&Path::default().key("名"))
                .of(raw),
            "22",
            "{raw}"
        );
    }
}

#[test]
fn strict_reading_names_what_cleanup_would_mend() {
    assert_eq!(
        strict("[1,]").unwrap_err().message,
        "is not plain JSON (trailing comma); remove it"
    );
    assert_eq!(strict("```\n[1]\n```").unwrap_err().span, Span::new(0, 3));
    assert_eq!(strict(" [1]\n").unwrap().value, json!([1]));
}

const PIECES: &[&str] = &[
    "a", "b c", "日本", "🍵", "\"", "'", "\\", "\n", ",", ":", "{", "}", "[", "]", "//", "/*",
    "```", "<think>", "</think>", "，", "“", "”", "„", "None", "...", " ", "1",
];

fn random_text(rng: &mut Rng) -> String {
    (0..rng.usize(0..5))
        .map(|_| PIECES[rng.usize(..PIECES.len())])
        .collect()
}

fn random_value(rng: &mut Rng, depth: usize) -> Value {
    // The root is a container, and the deepest values are scalars.
    let kinds = match depth {
        0 => 0..2,
        1..=3 => 0..6,
        _ => 2..6,
    };
    match rng.usize(kinds) {
        0 => (0..rng.usize(0..4))
            .map(|_| random_value(rng, depth + 1))
            .collect(),
        1 => Value::Object(
            (0..rng.usize(0..4))
                .map(|_| (random_text(rng), random_value(rng, depth + 1)))
                .collect(),
        ),
        2 => ["0", "-12", "1.50", "6e+2", "918273645546372819091827364554"][rng.usize(..5)]
            .parse()
            .unwrap(),
        3 => [json!(null), json!(true), json!(false)][rng.usize(..3)].clone(),
        _ => random_text(rng).into(),
    }
}

fn each_random_value(mut test: impl FnMut(&mut Rng, Value)) {
    for seed in 0..4000 {
        let mut rng = Rng::with_seed(seed);
        let value = random_value(&mut rng, 0);
        test(&mut rng, value);
    }
}

#[test]
fn valid_json_is_unchanged() {
    each_random_value(|_, value| {
        for text in [value.to_string(), format!("{value:#}")] {
            let cleaned = clean(&text, &|_| true).unwrap();
            assert_eq!(cleaned.document.value.to_string(), value.to_string());
            assert_eq!(cleaned.edits, [], "{text}");
        }
    });
}

#[test]
fn no_proper_prefix_is_accepted() {
    each_random_value(|rng, value| {
        let text = if rng.bool() {
            value.to_string()
        } else {
            format!("{value:#}")
        };
        for (end, _) in text.char_indices() {
            assert!(read(&text[..end]).is_err(), "{}", &text[..end]);
        }
    });
}

/// Writes `value` with random faults of form.
fn disfigure(value: &Value, rng: &mut Rng) -> String {
    let pick = |rng: &mut Rng, options: &[&str]| options[rng.usize(..options.len())].to_string();
    let join = |rng: &mut Rng, entries: Vec<String>| {
        let mut text = String::new();
        for (index, entry) in entries.iter().enumerate() {
            let is_last = index + 1 == entries.len();
            text += entry;
            text += &if is_last {
                pick(rng, &["", "", ",", " /* c */"])
            } else {
                pick(rng, &[",", ", ", "，", "\n", ", // c\n", ",\u{3000}"])
            };
        }
        text
    };
    match value {
        Value::Array(items) => {
            let entries = items.iter().map(|item| disfigure(item, rng)).collect();
            format!("[{}]", join(rng, entries))
        }
        Value::Object(members) => {
            let entries = members.iter().map(|(key, member)| {
                let is_bare = !key.is_empty() && key.chars().all(char::is_alphabetic) && rng.bool();
                let key = if is_bare {
                    key.clone()
                } else {
                    disfigure(&key.as_str().into(), rng)
                };
                key + &pick(rng, &[":", ": ", "："]) + &disfigure(member, rng)
            });
            let entries = entries.collect();
            format!("{{{}}}", join(rng, entries))
        }
        Value::String(text) => {
            let escaped = text.replace('\\', "\\\\");
            match rng.usize(..4) {
                0 => format!("'{}'", escaped.replace('\'', "\\'")),
                1 if !text.contains(['“', '”', '„', '"']) => format!("“{escaped}”"),
                2 => format!("\"{}\"", escaped.replace('"', "\\\"")),
                _ => value.to_string(),
            }
        }
        Value::Null => pick(rng, &["null", "None"]),
        Value::Bool(true) => pick(rng, &["true", "True"]),
        other => other.to_string(),
    }
}

#[test]
fn a_disfigured_value_comes_back_equal_or_is_refused() {
    let mut mended = 0;
    each_random_value(|rng, value| {
        let body = disfigure(&value, rng);
        let raw = [
            body.clone(),
            format!("はい:\n```json\n{body}\n```\n以上"),
            format!("<think>{{\"x\": 1}}</think>\n{body}"),
        ][rng.usize(..3)]
        .clone();
        if let Ok(found) = read(&raw) {
            assert_eq!(found, value, "{raw}");
            mended += 1;
        }
    });
    assert!(mended > 3800, "only {mended} of 4000 were mended");
}

#[test]
fn spans_lie_on_character_boundaries() {
    each_random_value(|rng, value| {
        let mut raw = disfigure(&value, rng);
        if rng.usize(..4) == 0 {
            raw = Value::from(raw).to_string();
        }
        for _ in 0..rng.usize(..3) {
            raw.insert_str(
                raw.floor_char_boundary(rng.usize(..=raw.len())),
                &random_text(rng),
            );
        }
        let spans = match clean(&raw, &|value| !value.is_string()) {
            Ok(cleaned) => {
                let children = cleaned
                    .document
                    .spans
                    .children
                    .iter()
                    .map(|child| child.value);
                cleaned
                    .edits
                    .iter()
                    .map(|edit| edit.span)
                    .chain(children)
                    .collect()
            }
            Err(fault) => vec![fault.span],
        };
        assert!(
            spans
                .iter()
                .all(|span| raw.get(span.start..span.end).is_some()),
            "{raw}: {spans:?}"
        );
    });
}
