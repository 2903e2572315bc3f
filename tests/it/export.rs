//! `reask export`: what it prints sends what `reask run` sends.
#![cfg(unix)]

use crate::server::{Request, Response, Server};
use crate::wire_formats::{self, Ending, PROVIDERS};
use crate::{Folder, REASK, Ran, finish};
use serde_json::{Value, json};

const NASTY: &str = "it's \"q\" \"\"\" ''' $(touch hit) `touch hit` ${x} $HOME \\n \\u0041 %s \\\n\
    EOF\nJSON\n*/ # // </script> \u{2028}\u{202e}\u{1b}[2J\r 日本語 😀 true null";
/// One pixel.
const PNG: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89\
    \0\0\0\rIDATx\xdac\xfc\xcf\xc0P\x0f\0\x04\x85\x01\x80\x84\xa9\x8c!\0\0\0\0IEND\xaeB`\x82";
const KEY: &str = "sk-a-secret-of-some-length";

fn nasty_task() -> Folder {
    let mut folder = Folder::new();
    for name in ["OPENAI", "ANTHROPIC", "GEMINI", "OLLAMA"] {
        folder = folder.with_variable(&format!("{name}_API_KEY"), KEY);
    }
    let text = Value::from(NASTY);
    let prompt = Value::from(format!("{NASTY} <{{{{ input }}}}> {{{{ input }}}}"));
    folder.write(
        "task/task.toml",
        format!(
            "system = {text}\nprompt = {prompt}\nschema = \"schema.json\"\n\
             messages = [{{role = \"user\", content = {text}}}, {{role = \"assistant\", content = \"1\"}}]\n\
             [model]\nmax_tokens = 30000\nreasoning = \"low\"\n"
        ),
    );
    let mut schema: Value = crate::SCHEMA.parse().unwrap();
    schema["description"] = text;
    schema["properties"]["note"]["format"] = "date".into();
    folder.write("task/schema.json", schema.to_string());
    folder.write("input", format!("{NASTY} {{{{ input }}}}\n"));
    folder.write("dot.png", PNG);
    folder
}

/// Gives these replies in turn, and then the last again.
fn serving(provider: &'static str, replies: &[(&'static str, Ending)]) -> Server {
    let replies = replies.to_vec();
    Server::new(move |request, number| {
        let (text, ending) = replies[number.min(replies.len() - 1)];
        let body = wire_formats::body(provider, text, ending, request.streams());
        let mut response = Response::new(200, body);
        if !request.streams() {
            response.headers += "content-type: application/json\r\n";
        }
        response
    })
}

fn flags(provider: &str, server: &Server, more: &str) -> String {
    let url = &server.url;
    format!("task --input-file input --model {provider}:m --base-url {url} {more}")
}

/// Without their headers' names, since Anthropic takes a key in either of two.
fn keys(request: &Request) -> Vec<&str> {
    let names = ["authorization", "x-api-key", "x-goog-api-key"];
    let values = names.into_iter().filter_map(|name| request.header(name));
    values
        .map(|value| value.trim_start_matches("bearer "))
        .collect()
}

#[track_caller]
fn assert_same(sent: &Request, by_reask: &Request) {
    assert_eq!(sent.body, by_reask.body);
    assert_eq!(sent.head.lines().next(), by_reask.head.lines().next());
    assert_eq!(sent.header("x-team"), by_reask.header("x-team"));
    assert_eq!(keys(sent), keys(by_reask));
}

fn run_curl(folder: &Folder, flags: &str) -> String {
    let script = folder
        .reask(&format!("export {flags} --format curl"))
        .exits(0)
        .out;
    assert!(!script.contains(KEY) && !script.contains('\x1b'));
    folder.write("call.sh", &script);
    finish(folder.command("sh").arg("call.sh"), "").exits(0);
    assert!(!folder.path("hit").exists());
    script
}

#[test]
fn json_and_curl_are_the_first_request() {
    let folder = nasty_task();
    for provider in PROVIDERS {
        let server = serving(provider, &[(r#"{"n": 1}"#, Ending::Complete)]);
        let flags = flags(provider, &server, "--mode strict --attach dot.png");
        let exported = folder.reask(&format!("export {flags}")).exits(0).json();
        assert!(server.requests().is_empty());
        folder.reask(&format!("run {flags}")).exits(0);
        assert!(run_curl(&folder, &flags).contains("_API_KEY\""));
        let requests = server.requests();
        assert_eq!(exported, requests[0].body);
        assert_same(&requests[1], &requests[0]);
    }
}

#[test]
fn curl_takes_a_body_too_large_for_an_argument() {
    let folder = nasty_task();
    folder.write("input", NASTY.repeat(2000));
    let server = Server::replying(&[r#"{"n": 1}"#]);
    let flags = flags("openai", &server, "");
    folder.reask(&format!("run {flags}")).exits(0);
    run_curl(&folder, &flags);
    assert_same(&server.requests()[1], &server.requests()[0]);
}

/// An endpoint with a key, a query, headers and a field of its own.
fn own_endpoint(server: &Server) -> Folder {
    let folder = nasty_task().with_variable("MY_KEY", "my-own-key-for-this-server");
    let config = format!(
        "[endpoints.mine]\nurl = \"{}/v1?api-version=1\"\nkey_env = \"MY_KEY\"\n\
         headers = {{ x-team = \"a'b\", x-api-key = \"{KEY}\" }}\nbody = {{ top_k = 5 }}\n",
        server.url
    );
    folder.write("home/config.toml", config);
    folder.with_variable("HEADER_X_API_KEY", KEY)
}

#[test]
fn a_secret_header_becomes_a_variable() {
    let server = Server::replying(&[r#"{"n": 1}"#]);
    let folder = own_endpoint(&server);
    folder.reask("run task --input a --model mine:m").exits(0);
    run_curl(&folder, "task --input a --model mine:m");
    assert_same(&server.requests()[1], &server.requests()[0]);
}

#[test]
fn it_needs_no_key_and_takes_the_first_case() {
    let folder = Folder::with_settings("cases = \"cases.jsonl\"\n");
    folder.write(
        "task/cases.jsonl",
        "{\"id\": \"one\", \"input\": \"three cats\"}\n",
    );
    let ran = folder
        .reask("export task --model anthropic:m --format curl")
        .exits(0);
    ran.says("first case, `one`")
        .says("three cats")
        .says("\"$ANTHROPIC_API_KEY\"");
    Folder::new()
        .reask("export task --model anthropic:m")
        .exits(2)
        .says("--input");
}

#[test]
fn a_model_with_no_request_is_refused() {
    for model in ["local", "paste", "replay:x"] {
        let ran = Folder::new().reask(&format!("export task --model {model} --format python"));
        ran.exits(2).prints("").says("makes no HTTP request");
    }
}

#[test]
fn a_program_says_only_what_it_leaves_out() {
    let export = "export task --model openai:m --format python";
    let plain = Folder::new().reask(export).exits(0).says("no cleanup");
    for words in ["rules", "your validator", "strategy", "template"] {
        assert!(!plain.out.contains(words), "{words}");
    }
    let folder = Folder::with_settings("[[rules]]\ncheck = \"output.n > 0\"\n");
    let ran = folder.reask(&format!("{export} --validator ./v --strategy patch"));
    ran.exits(0)
        .says("rules")
        .says("your validator")
        .says("strategy");

    let with_prompt = |prompt: &str| {
        folder.write(
            "task/task.toml",
            format!("prompt = '{prompt}'\nschema = 'schema.json'\n"),
        );
        folder.reask(export)
    };
    for prompt in [
        "{{ input | upper }}",
        "{{ input | trim }}",
        "{{ input[:500] }}",
    ] {
        with_prompt(prompt).exits(0).says("template does more");
    }
    with_prompt("{{ input | length }}")
        .exits(2)
        .says("never place the input");
}

/// Exports the task, and runs the program on the text of `input`.
fn run_program(folder: &Folder, format: &str, flags: &str, as_argument: bool) -> Ran {
    let mut export = folder.command(REASK);
    export.args(format!("export {flags} --format {format}").split_whitespace());
    let source = finish(&mut export, "").exits(0).out;
    assert!(!source.contains(KEY));
    let mut program;
    if format == "python" {
        folder.write("program.py", source);
        program = folder.command(&std::env::var("SDK_PYTHON").unwrap());
        program.arg("program.py");
    } else {
        link_modules(folder);
        folder.write("program.ts", source);
        program = folder.command("node");
        program.args(["--import", "tsx", "program.ts"]);
    }
    let input = folder.read("input");
    if as_argument {
        return finish(program.arg(input), "");
    }
    finish(&mut program, &input)
}

fn link_modules(folder: &Folder) {
    if !folder.path("node_modules").exists() {
        let modules = std::env::var("APPS_NODE_MODULES").unwrap();
        std::os::unix::fs::symlink(modules, folder.path("node_modules")).unwrap();
    }
}

fn programs_repair_and_fail_as_they_should(format: &str) {
    let folder = nasty_task();
    let good = r#"{"n": 2}"#;
    for provider in PROVIDERS {
        for (mode, ending) in [("strict", Ending::Complete), ("tool", Ending::ToolCall)] {
            let bad = r#"{"n": 1, "note": "soon"}"#;
            let server = serving(provider, &[(good, ending), (bad, ending), (good, ending)]);
            let flags = flags(
                provider,
                &server,
                &format!("--mode {mode} --attach dot.png"),
            );
            folder.reask(&format!("run {flags} --no-stream")).exits(0);
            let ran = run_program(&folder, format, &flags, mode == "tool").exits(0);
            assert_eq!(ran.json(), json!({"n": 2}));
            let requests = server.requests();
            assert_same(&requests[1], &requests[0]);
            let repair = requests[2].body.to_string();
            assert!(
                repair.contains("soon") && repair.contains("note: "),
                "{repair}"
            );
        }
        for ending in [Ending::Truncated, Ending::Refused] {
            let server = serving(provider, &[(good, ending)]);
            let ran = run_program(&folder, format, &flags(provider, &server, ""), true);
            ran.exits(1).prints("").says("cut off or refused");
        }
    }

    let bad = [
        "```json\n{}\n```",
        r#"{"n": NaN}"#,
        r#"{"n": null}"#,
        r#"{"n": 2, "note": null}"#,
    ];
    let server = serving("openai", &bad.map(|text| (text, Ending::Complete)));
    let folder = own_endpoint(&server);
    let flags = "task --input-file input --model mine:m --mode strict";
    run_program(&folder, format, flags, false)
        .exits(1)
        .prints("")
        .says("in 3 attempts");
    // In strict mode, this null stands for a key that is left out.
    assert_eq!(
        run_program(&folder, format, flags, false).exits(0).json(),
        json!({"n": 2})
    );
    folder.reask(&format!("run {flags} --no-stream")).exits(0);
    assert_same(&server.requests()[3], &server.requests()[4]);
}

#[test]
#[ignore = "needs SDK_PYTHON, with the four SDKs and jsonschema"]
fn python_programs_run() {
    programs_repair_and_fail_as_they_should("python");
}

#[test]
#[ignore = "needs node, and APPS_NODE_MODULES with the four SDKs, ajv and tsx"]
fn typescript_programs_run() {
    programs_repair_and_fail_as_they_should("typescript");
}

#[test]
#[ignore = "needs node, and APPS_NODE_MODULES with the four SDKs, ajv and typescript"]
fn typescript_programs_pass_the_type_check() {
    let folder = nasty_task();
    link_modules(&folder);
    let mut tsc = folder.command("node_modules/.bin/tsc");
    tsc.args(
        "--noEmit --strict --skipLibCheck --module preserve --target es2022 --types node"
            .split(' '),
    );
    for provider in PROVIDERS {
        for mode in ["prompt", "strict", "tool"] {
            let flags = format!("--model {provider}:m --mode {mode} --attach dot.png");
            let ran = folder.reask(&format!("export task --format typescript {flags}"));
            let name = format!("{provider}-{mode}.ts");
            folder.write(&name, ran.exits(0).out);
            tsc.arg(name);
        }
    }
    finish(&mut tsc, "").exits(0);
}
