//! Past a limit, the refusal names it. Each case runs under a cap on memory and processor time,
//! far above what it needs and far below what quadratic work would take.

use crate::server::{Delivery, Response, Server};
use crate::{Folder, REASK, Ran, finish};
use serde_json::{Value, json};

fn capped(folder: &Folder, arguments: &str) -> Ran {
    if !cfg!(target_os = "linux") {
        return folder.reask(arguments);
    }
    finish(
        folder.command("sh").args([
            "-c",
            &format!("ulimit -d 1500000; ulimit -t 60; exec '{REASK}' {arguments}"),
        ]),
        "",
    )
}

fn check(schema: &str, reply: &str) -> Ran {
    let folder = Folder::new();
    folder.write("task/schema.json", schema);
    folder.write("reply.txt", reply);
    capped(&folder, "check reply.txt --task task")
}

#[test]
fn past_a_limit_the_refusal_names_it() {
    check("{}", &" ".repeat(33 << 20))
        .exits(2)
        .says("limit of 32 MB");
    check("{}", &"[".repeat(1_000_000))
        .exits(1)
        .says("limit of 100");
    check(
        &json!({"description": "x".repeat(3 << 20)}).to_string(),
        "1",
    )
    .exits(2)
    .says("limit of 2 MB");
    check(
        r#"{"pattern": "^(a|aa)+\\1(?=b)"}"#,
        &format!("\"{}\"", "a".repeat(99)),
    )
    .exits(2)
    .says("limit of 1000000 steps");
    check(
        r##"{"$defs": {"a": {"$ref": "#/$defs/b"}, "b": {"allOf": [{"$ref": "#/$defs/a"}]}}, "$ref": "#/$defs/a"}"##,
        "1",
    )
    .exits(2)
    .says("without end");
    let folder = Folder::with_settings(
        "[[rules]]\ncheck = 'value.all(a, value.all(b, size(value + value) > 0))'",
    );
    folder.write("task/schema.json", "{}");
    folder.write("reply.txt", json!(vec![1; 9000]).to_string());
    capped(&folder, "check reply.txt --task task")
        .exits(2)
        .says("limit of 20000000 steps");
    folder.write(
        "task/task.toml",
        "schema = 'schema.json'\nprompt = \"{% for a in range(9999) %}{{ input }}{% endfor %}\"",
    );
    capped(&folder, "run task --input-file reply.txt --model paste")
        .exits(2)
        .says("limit of 1000000 steps");
}

#[test]
fn below_the_limits_nothing_is_quadratic() {
    const ANSWER: &str = "\n{\"n\": 1}";
    for noise in [
        "{ x ",
        "{",
        "} ",
        "[a ",
        "[0, 1) ",
        "<a ",
        "<|",
        "\"{",
        "\"[\\\"",
        "```\n",
        "</think>\n",
        "[1] ",
        "{a: b} ",
        "{\"m\": 2} ",
        "{\"m\": 2} {a: b} ",
        "[[a] {b} ",
        "[\"a\" b] ",
        "Input: {\"n\": \"a\"} ",
        "...done thinking.\n",
        "{\"m\": 2}```js f({a: b})```",
        "x",
    ] {
        let ran = check(crate::SCHEMA, &(noise.repeat(300_000) + ANSWER));
        assert!(
            ran.out == "{\"n\":1}\n" || ran.code == 1,
            "{noise}: {}",
            ran.code
        );
    }
    for piece in ["„a\" ", "“a”\n", "\\to $", "a\\tea\\rb"] {
        let note = piece.repeat(300_000);
        let ran = check(crate::SCHEMA, &format!(r#"{{"note": "{note}", "n": 1}}"#));
        assert!(ran.code == 0 || ran.code == 1, "{piece}: {}", ran.code);
    }
    check(crate::SCHEMA, &("a { b c ".repeat(300_000) + ANSWER)).exits(0);
    let many: String = (0..100_000)
        .map(|number| format!("{{\"m\": {number}}}\n"))
        .collect();
    check(crate::SCHEMA, &(many + ANSWER)).exits(0);
    let wide: serde_json::Map<_, _> = (0..100_000)
        .map(|number| (format!("k{number}"), json!(1)))
        .collect();
    check(crate::SCHEMA, &json!(wide).to_string())
        .exits(1)
        .says("99981 more errors");
    check(
        r#"{"uniqueItems": true, "items": {"multipleOf": 0.1, "maximum": 5}}"#,
        "[1e999999999, 1e-999999999]",
    )
    .exits(1);
    check(
        r##"{"items": {"$ref": "#"}}"##,
        &("[".repeat(100) + &"]".repeat(100)),
    )
    .exits(0);
}

#[test]
fn a_wrong_leaf_of_a_deep_tree_is_found_under_any_kind_of_recursion() {
    let args = json!({"type": "array", "items": {"$ref": "#/$defs/node"}});
    let branches = |op: fn(&str) -> Value, closed_by: &str| {
        let branch = |name| json!({"type": "object", "properties": {"op": op(name), "args": args}, closed_by: false});
        ["and", "or", "not"].map(branch)
    };
    let tagged = |name: &str| json!({"const": name});
    let untagged = |name: &str| json!({"enum": [name, "other"]});
    let mut tree = json!(5);
    for _ in 0..45 {
        tree = json!({"op": "and", "args": [tree]});
    }
    for node in [
        json!({"anyOf": branches(tagged, "additionalProperties")}),
        json!({"oneOf": branches(tagged, "unevaluatedProperties")}),
        json!({"anyOf": branches(untagged, "additionalProperties")}),
        json!({"allOf": branches(|_| json!({}), "additionalProperties")}),
    ] {
        let schema = json!({"$ref": "#/$defs/node", "$defs": {"node": node}});
        let leaf = ["args[0]"; 45].join(".");
        check(&schema.to_string(), &tree.to_string())
            .exits(1)
            .says(&format!("{leaf}: must be an object; got 5"));
    }
}

#[test]
fn errors_past_the_limit_are_counted() {
    let names: Vec<String> = (0..50).map(|number| format!("k{number}")).collect();
    let schema = json!({"anyOf": [{"items": {"required": names}}, {"type": "null"}]});
    check(
        &schema.to_string(),
        &json!(vec![json!({}); 100_000]).to_string(),
    )
    .exits(1)
    .says("4999980 more errors; --json lists them up to the limit of 100000");
    // Each error would hold this key twice.
    let reply = json!({"k".repeat(100_000): vec![1; 100_000]});
    let schema = r#"{"type": "object", "additionalProperties": {"items": {"type": "string"}}}"#;
    check(schema, &reply.to_string())
        .exits(1)
        .says("99980 more errors");
}

#[test]
fn the_limits_on_references_are_named() {
    let chain = |length: usize| {
        // Backwards, so that each link is met after those that it leads to.
        let mut links = json!({"d0": {"type": "object"}});
        for number in 1..length {
            links[format!("d{number}")] = json!({"$ref": format!("#/$defs/d{}", number - 1)});
        }
        let last = json!({"$ref": format!("#/$defs/d{}", length - 1)});
        let schemas = [
            json!({"$defs": links, "properties": {"a": last}}),
            json!({"properties": {"a": last}, "$defs": links}),
        ];
        schemas.map(|schema| check(&schema.to_string(), r#"{"a": 1}"#))
    };
    for ran in chain(200) {
        ran.exits(1).says("a: must be an object");
    }
    for ran in chain(201) {
        ran.exits(2).says("limit of 200 references");
    }
    let with_files = |count: usize| {
        let folder = Folder::new();
        let mut parts = Vec::new();
        for number in 0..count {
            folder.write(&format!("task/part{number}.json"), "{}");
            parts.push(json!({"$ref": format!("part{number}.json")}));
        }
        folder.write("task/schema.json", json!({"allOf": parts}).to_string());
        folder.write("reply.txt", "1");
        capped(&folder, "check reply.txt --task task")
    };
    with_files(200).exits(0);
    with_files(201)
        .exits(2)
        .says("more files than the limit of 200");
}

#[test]
fn explaining_a_rule_does_not_use_up_its_steps() {
    let folder = Folder::with_settings("[[rules]]\npath = '/*'\ncheck = '!(value in earlier)'");
    folder.write("task/schema.json", "{}");
    folder.write("reply.txt", json!(vec![1; 20_000]).to_string());
    capped(&folder, "check reply.txt --task task")
        .exits(1)
        .says("19979 more errors");
}

#[test]
fn a_server_that_stalls_drips_or_never_ends_is_cut_off() {
    let folder = Folder::with_settings("[repair]\ntransport_retries = 0");
    let token = Response::stalled(&"x".repeat(1 << 20));
    for (response, flags, words) in [
        (
            Response::stalled("{"),
            "--timeout 0.2",
            "sent nothing for 0.2 s",
        ),
        (
            Response::new(200, ": ping\n\n").delivered(Delivery::Endless),
            "--timeout 1",
            "did not end within 10 s",
        ),
        (token.delivered(Delivery::Endless), "", "limit of 32 MB"),
    ] {
        let url = Server::scripted(vec![response]).url;
        let arguments =
            format!("run task --input x --no-history --model openai:m --base-url {url} {flags}");
        capped(&folder, &arguments).exits(3).says(words);
    }
}
