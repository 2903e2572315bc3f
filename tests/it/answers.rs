//! Which text of a reply is taken as the answer, and which never is.

mod echoes;
mod repeats;

use crate::server::{Response, Server};
use crate::{Folder, SCHEMA};
use serde_json::{Value, json};

/// No key is required, and others are allowed.
const LAX: &str = r#"{"type": "object", "properties": {"name": {"type": "string"}, "n": {}}}"#;
const RECORDS: &str = r#"{"type": "array", "items": {"properties": {"n": {"type": "integer"}}}}"#;
const NUMBERS: &str = r#"{"type": "array", "items": {"type": "number"}}"#;
const PERSON: &str = r#"{"type": "object", "required": ["name", "age"],
    "properties": {"name": {"type": "string"}, "age": {"type": "integer"}}}"#;
const MIRA: &str = r#"{"name": "Mira", "age": 52}"#;

fn check(schema: &str, reply: &str) -> Value {
    let task = reask::Task::from_schema(schema).unwrap();
    serde_json::to_value(task.check(reply, "").unwrap()).unwrap()
}

#[track_caller]
fn accepts(schema: &str, expected: Value, replies: &[&str]) {
    for reply in replies {
        let run = check(schema, reply);
        let attempt = &run["attempts"][0];
        assert_eq!(run["value"], expected, "{reply}: {}", attempt["issues"]);
        assert_eq!(attempt["warnings"], Value::Null, "{reply}");
    }
}

#[track_caller]
fn refuses(schema: &str, kind: &str, replies: &[&str]) {
    for reply in replies {
        let run = check(schema, reply);
        assert_eq!(run.get("value"), None, "{reply}");
        assert_eq!(run["attempts"][0]["issues"][0]["kind"], kind, "{reply}");
    }
}

/// The reply is plain JSON, and is output as it is.
#[track_caller]
fn warns(schema: &str, kind: &str, reply: &str) {
    let run = check(schema, reply);
    assert_eq!(run["value"], reply.parse::<Value>().unwrap());
    assert_eq!(run["attempts"][0]["warnings"][0]["kind"], kind, "{reply}");
}

/// A reply whose `note` is written as `written`.
fn noting(written: &str) -> String {
    format!(r#"{{"n": 1, "note": "{written}"}}"#)
}

#[test]
fn a_value_that_fits_is_not_taken_beside_a_broken_answer() {
    let unreadable = [
        r#"Result: {n: seven}, in the form {"n": 0}"#,
        r#"{note: none, N: seven} or rather {"n": 0}"#,
        r#"{"n": 0} is the form, so {remark: hm, n: seven}"#,
    ];
    refuses(SCHEMA, "unexpected", &unreadable);
    let hidden = [
        "Maybe {\"n\": 2}. The label stops at [\" and so on.\nSo {\"n\": 7}",
        r#"{"n": 2} [Correction: {"n": 7}]"#,
        r#"Maybe {"n": 2}, but it stops at [" so {"n": 7, "no"#,
        r#"{n seven} or {"n": 0}"#,
        r#"{"n": 0} is the form, so {N 7, note none}"#,
        r#"{n = 7} or {"n": 0}"#,
    ];
    for reply in hidden {
        assert_eq!(check(SCHEMA, reply).get("value"), None, "{reply}");
    }
    let misfits = [
        r#"I get {"n": "seven"}, in the form {"n": 0}"#,
        r#"{"n": 0, "note": ""} is the form. I get {"note": "seven"}"#,
        r#"{"n": 0} is the form. I get {"result": {"n": 7}}"#,
        r#"{"n": 0} is the form. I get {"N": 7}"#,
        r#"{"n": 0} Correction: {"count": 7}"#,
        r#"{"n": 0} is the form. I get [{"n": 7}]"#,
    ];
    refuses(SCHEMA, "competing", &misfits);
    let lists = [
        "Answer: [six, seven]\nThe form:\n[0, 0, 0]",
        "[0, 0, 0]\nis the form, and I get\n[\"6\", \"7\"]",
    ];
    refuses(NUMBERS, "competing", &lists);
    refuses(RECORDS, "competing", &[r#"[{"n": 0}] so [{"n": "7"}]"#]);
}

#[test]
fn forms_and_remarks_beside_the_answer_do_no_harm() {
    let replies = [
        r#"In the form {n: int, note: str}: {"n": 7}"#,
        r#"I filled in {n here} and {n and note}: {"n": 7}"#,
        r#"From {"N": "7"} I get {"n": 7}"#,
        r#"The rule {color: red} occurs often: {"n": 7}"#,
        r#"[note: counted twice] I filled in {n}: {"n": 7}"#,
        r#"Given {"n": "<count>"}, I get {"n": 7}"#,
        r#"First try: {"n": "7"}. Mended: {"n": 7}"#,
        r#"Input: {"n": "seven"} Output: {"n": 7}"#,
        "The sign says [\"seven\" or so], hence\n```json\n{\"n\": 7}\n```",
        r#"{"n": 7} as in ['six' and one more]"#,
    ];
    accepts(SCHEMA, json!({"n": 7}), &replies);
    let before_list = [r#"It says ["seven" or so], hence [{"n": 7}]"#];
    accepts(RECORDS, json!([{"n": 7}]), &before_list);
    let pair = ["The [lat, lon] pair, from [the map](x): [6, 7]"];
    accepts(NUMBERS, json!([6, 7]), &pair);
    let in_list = [r#"["six" or so] is [6, 7, 8]"#, r#"["a" b, {"n": 7}]"#];
    refuses(NUMBERS, "unexpected", &in_list);
    refuses(SCHEMA, "unexpected", &in_list);
}

#[test]
fn a_value_that_is_called_something_else_is_not_the_answer() {
    let others = [
        r#"I cannot count them. For example, {"n": 0} would be valid."#,
        "The text has no count.\n\n**Example output:**\n```json\n{\"n\": 0}\n```",
        r#"I get {"count": 7}, like {"n": 0}"#,
        r#"First guess: {"n": 2}. No, it is seven."#,
        r#"数えられません。例えば {"n": 0} の形です。"#,
        r#"Error code: 429 - {'n': 30}"#,
        "HTTP/1.1 503 Service Unavailable\n\n{\"n\": 30}",
        r#"client.RateLimitError: {"n": 30}"#,
    ];
    refuses(SCHEMA, "not_answer", &others);
    let answers = [
        r#"Here is an example: {"n": 7}"#,
        r#"Sorry for the error: {"n": 7}"#,
        r#"It would look like this: {"n": 7}"#,
        r#"Of the 404 people: {"n": 7}"#,
        r#"Draft: {"n": 7}. Final: {"n": 7}"#,
    ];
    accepts(SCHEMA, json!({"n": 7}), &answers);
}

fn fenced(before: &str, after: &str) -> String {
    format!("{before}\n```json\n{MIRA}\n```\n{after}")
}

#[test]
fn an_explanation_may_quote_pieces_and_show_code() {
    for reply in [
        fenced(r#"I changed `{"age": "52"}` to an integer:"#, ""),
        fenced(r#"The mistake was `{"age": "fifty"}`, now mended."#, ""),
        fenced(
            "",
            r#"If the age were unknown I would use `{"age": null}`."#,
        ),
        fenced("", r#"Before, I had {"name": "Mira", "age": "old"}."#),
        fenced("", "```js\nconst o = { name: data.name };\n```"),
        fenced("", "```python\nsave({\"kind\": \"a\", \"age\": age})\n```"),
    ] {
        accepts(PERSON, MIRA.parse().unwrap(), &[&reply]);
    }
    for correction in [
        r#"Oops, use `{"age": 53}` instead."#,
        r#"No age is given, so it would be `{"age": null}`."#,
        "```js\nsave({name: 'Mira', age: 53});\n```",
        "```js\nconst mended = {name: Ola, age: nine};\n```",
        "```js\n{name: 'Ola', age: data.age}\n```",
    ] {
        let run = check(PERSON, &fenced("", correction));
        assert_eq!(run.get("value"), None, "{correction}");
    }
}

#[test]
fn a_supposed_answer_is_refused_or_doubted() {
    for (before, after) in [
        (
            "I cannot find a person. A valid answer would look like:",
            "",
        ),
        (
            "Here is an example of the expected format:",
            "Please provide the text.",
        ),
        (
            "For example, if the text were \"Mira is 52\", the output would be:",
            "",
        ),
        ("例えば、以下のようになります。", ""),
        ("<example>", "</example>"),
    ] {
        let bare = format!("{before}\n{MIRA}\n{after}");
        refuses(PERSON, "not_answer", &[&bare, &fenced(before, after)]);
    }
    for (before, after) in [
        ("Example 1:", ""),
        ("The age cannot be text, so a valid answer would be:", ""),
        ("Nobody is named. If there were someone, I'd return:", ""),
        ("", "This is just an example."),
    ] {
        let run = check(PERSON, &fenced(before, after));
        assert_eq!(run["value"]["age"], 52, "{before}{after}");
        assert_eq!(run["attempts"][0]["warnings"][0]["kind"], "not_answer");
    }
    for before in [
        "Following the format of the example:",
        "If you would like JSON, here it is:",
        "I cannot find an address, so the output would look like this:",
        "Some things were left out. For example, the address.",
        "For example, she gives her age. So the answer is:",
    ] {
        accepts(PERSON, MIRA.parse().unwrap(), &[&fenced(before, "")]);
    }
}

#[test]
fn the_only_key_of_a_map_is_not_called_needless() {
    let untyped = r#"{"additionalProperties": {"type": "integer"}}"#;
    refuses(untyped, "type", &[r#"{"a": [1]}"#, r#"{"a": {"b": 1}}"#]);
    let typed = r#"{"type": "object", "additionalProperties": {"type": "integer"}}"#;
    refuses(typed, "type", &[r#"{"a": {}}"#]);
    refuses(typed, "wrapped", &[r#"{"counts": {"a": 1}}"#]);
    refuses(r#"{"required": ["n"]}"#, "required", &[r#"{"a": [1]}"#]);
    refuses(NUMBERS, "wrapped", &[r#"{"a": []}"#]);
}

#[test]
fn an_eval_names_its_doubtful_values() {
    let folder = Folder::with_settings("cases = 'cases.jsonl'");
    let cases = "{\"id\": \"odd\", \"input\": \"@odd\"}\n{\"id\": \"fine\", \"input\": \"x\"}\n";
    folder.write("task/cases.jsonl", cases);
    let server = Server::new(|request, _| {
        let is_odd = request.body.to_string().contains("@odd");
        Response::chat(&noting(if is_odd { r"a \to b" } else { "plain" }))
    });
    let text = folder
        .against(&server, "eval task --out out.jsonl")
        .exits(0)
        .out
        .clone();
    assert!(text.contains("case odd: note: has \\to"), "{text}");
    assert!(!text.contains("case fine"), "{text}");

    let resumed = folder.against(&server, "eval task --out out.jsonl --json");
    let report: Value = resumed.out.parse().unwrap();
    let doubtful = report["variants"][0]["doubtful"].as_array().unwrap();
    assert_eq!(doubtful.len(), 1);
    assert_eq!(doubtful[0]["id"], "odd");
}

#[test]
fn a_lax_schema_does_not_let_other_things_pass_for_the_answer() {
    let others = [
        r#"{"error": {"message": "Slow down", "code": 429}}"#,
        r#"{"type": "error", "error": {"type": "overloaded", "message": "Later"}}"#,
        r#"{"detail": "Not Found"}"#,
        r#"The upstream said {"retry_after": 30}"#,
        r#"{"name": "extract", "arguments": {"name": "Elm Hall"}}"#,
    ];
    refuses(LAX, "not_answer", &others);
    refuses(LAX, "wrapped", &[r#"Sure: {"Hall": {"name": "Elm"}}"#]);
    warns(LAX, "not_answer", r#"{"retry_after": 30}"#);
    warns("{}", "not_answer", r#"{"error": {"message": "Slow down"}}"#);

    let error = json!({"error": {"message": "Disk full"}});
    let about_errors = r#"{"properties": {"error": {"type": "object"}}}"#;
    accepts(about_errors, error.clone(), &[&error.to_string()]);
    accepts(LAX, json!({}), &["Nothing found: {}"]);
}

#[test]
fn reasoning_is_known_by_any_of_its_marks() {
    for (opener, closer) in [
        ("<ab:think>", "</ab:think>"),
        ("<thought_process>", "</thought_process>"),
        ("<acme_think>", "</acme_think>"),
        ("<|think|>", "<|/think|>"),
        ("", "</ab:think>"),
        ("", "\n...done thinking."),
        ("Thinking...\r\n", "\r\n...done thinking."),
    ] {
        for draft in [r#"{"n": 2}"#, r#"{"n": 2 or 3}"#] {
            let thought = format!("{opener}Is it {draft}?{closer}\n");
            refuses(SCHEMA, "no_json", &[&format!("{thought}No idea.")]);
            accepts(
                SCHEMA,
                json!({"n": 7}),
                &[&format!("{thought}{{\"n\": 7}}")],
            );
        }
    }
    refuses(SCHEMA, "reasoning_only", &[r#"<ab:think>{"n": 2} or"#]);
    accepts(SCHEMA, json!({"n": 7}), &[r#"<no_think>{"n": 7}"#]);
}

#[test]
fn an_escape_that_ate_a_letter_is_refused() {
    for written in [
        r"\frac{a}{b}",
        r"2 \times 3",
        r"\beta decay",
        r"if $a \ne b$",
        r"5 \text{kg}",
        r"C:\reports",
        r"saved in D:\temp",
        r"$\nu = 3$",
        r"$$a \neq b$$",
        r"\\pi \times 2",
        r"lib\tests\run.sh",
        r"..\node_modules",
        r"\\host\new\results",
        r"%LOCALAPPDATA%\npm",
        r"D:\\Work\new",
        r"caf\u0000e9",
        r"M\u000fcller",
    ] {
        refuses(SCHEMA, "bad_escape", &[&noting(written)]);
    }
    let run = check("{}", r#"{"steps": ["a", "\theta"]}"#);
    assert_eq!(run["attempts"][0]["issues"][0]["place"], "steps[1]");
    refuses("{}", "bad_escape", &[r#"{"\theta": 1}"#]);
    for written in [
        r"it\u0019s",
        r"a \to b",
        r"docs\report.txt",
        r"D:\tdog",
        r"SALES\nina",
        r"in C:\\Users\tom",
        r"$\\pi \ne 3$",
        r"h\nu_{0}",
        r"lib\tests",
    ] {
        warns(SCHEMA, "bad_escape", &noting(written));
    }
}

#[test]
fn escapes_that_were_meant_are_kept() {
    for written in [
        r"\\frac{a}{b} \\times c",
        r"name\text\tsize",
        r"list:\tan apple",
        r"d) $5\ne) $6",
        r"Q:\nwhy?\nPlan C:\nwait",
        r"So:\n$$\ne^{i\\pi} = -1\n$$",
        r"$$\nu^2 = 3\n$$",
        r"$x$\ne = 2, so $y$",
        r"the file\nexists",
        r"x = 1\neq = solve(x)",
        r"if ok {\n\top(x)\n}",
        r"cd C:\\Users\ndir",
        r"echo %PATH%\necho done",
        r"ERROR\ntimeout",
        r"\u001b[1mbold",
        r"\u0000",
    ] {
        let reply = noting(written);
        accepts(SCHEMA, reply.parse().unwrap(), &[&reply]);
    }
}

#[test]
fn commas_that_may_group_digits_are_not_passed_over() {
    let grouped = ["[3,400, 12,750.5,]", "```\n[\n  900,\n  1,200,300\n]\n```"];
    refuses(NUMBERS, "bad_number", &grouped);
    warns(NUMBERS, "bad_number", "[3,400, 12,750]");
    let plain = ["[255,128,100,]", "[255, 128, 100,]", "[255,128,100]"];
    accepts(NUMBERS, json!([255, 128, 100]), &plain);
    accepts(NUMBERS, json!([1, 2, 300, 4]), &["[1,2,300, 4,]"]);
}

#[test]
fn records_without_their_list_are_joined_if_nothing_can_be_missing() {
    let whole = [
        "{\"n\": 1}\n{\"n\": 2}",
        "The rows:\n```jsonl\n{n: 1} {n: 2}\n```",
    ];
    accepts(RECORDS, json!([{"n": 1}, {"n": 2}]), &whole);
    let unsure = [
        "{\"n\": 1}\n{\"n\": 2}\nand 28 more",
        "{\"n\": 1} or else {\"n\": 2}",
        "{\"n\": 1}\n{\"n\": 1}",
    ];
    refuses(RECORDS, "fragment", &unsure);
    refuses(RECORDS, "cut_off", &["{\"n\": 1}\n{\"n\": 2}\n{\"n"]);
    let run = check(RECORDS, "{\"n\": 1}\n{\"n\": true}");
    let issue = &run["attempts"][0]["issues"][0];
    assert_eq!(issue["place"], "[1].n");
    assert_eq!(issue["span"], json!([15, 19]));
}

#[test]
fn an_opening_brace_written_twice_is_mended() {
    let doubled = [
        "{\n{\"n\": 7}",
        "{{\"n\": 7}",
        "```json\n{ {\"n\": 7} }\n```",
    ];
    accepts(SCHEMA, json!({"n": 7}), &doubled);
    accepts(LAX, json!({"n": {"a": 1}}), &["{\n{\"n\": {\"a\": 1}}"]);
    let more = ["{\n{\"n\": 7},", "{\n{\"n\": 7}\n{\"n\": 7}"];
    refuses(SCHEMA, "unexpected", &more);
}

#[test]
fn mismatched_quotes_with_one_reading_are_mended() {
    let curly = [
        "{\n  \"note\": \"plum”,\r\n  \"n\": 1\n}",
        "{\n  \"n\": 1,\n  \"note\": \"plum”\n}",
        "{\"note\": \"plum”, \"n\": 1}",
    ];
    accepts(SCHEMA, json!({"note": "plum", "n": 1}), &curly);
    accepts("{}", json!(["a", "b"]), &["[\n\"a”,\n\"b”\n]"]);
    let unclosed = [
        "{\"note\": \"a “plum”,\n\"n\": 1}",
        "{\"note\": \"about 27”,\n\"n\": 1}",
    ];
    refuses(SCHEMA, "ambiguous_quote", &unclosed);

    for note in ["Sie rief „halt\", dann „los\" und ging", "Er sagt „ja\""] {
        accepts(SCHEMA, json!({"n": 1, "note": note}), &[&noting(note)]);
    }
    refuses(SCHEMA, "ambiguous_quote", &[&noting("„ja\" or \"nein")]);
}

#[test]
fn in_tool_mode_a_call_written_as_text_gives_its_arguments() {
    let folder = Folder::new();
    folder.write("task/schema.json", LAX);
    for call in [
        r#"{"name": "answer", "arguments": {"n": 7}}"#,
        r#"<tool_call>{"name": "functions.answer", "parameters": {"n": 7}}</tool_call>"#,
        r#"[{"type": "function", "function": {"name": "answer", "arguments": "{\"n\": 7}"}}]"#,
    ] {
        folder
            .against(&Server::replying(&[call]), "run task --input x --mode tool")
            .exits(0)
            .prints(r#"{"n":7}"#)
            .says("tool call as text");
    }
    for (wrong, error) in [
        (r#"{"name": "find", "args": {"q": 2}}"#, "no such tool"),
        (r#"<function=find>{"n": 2}</function>"#, "no such tool"),
        (
            r#"{"name": "answer", "args": {"n": 2}} {"name": "answer", "args": {"n": 3}}"#,
            "two different answers",
        ),
    ] {
        let server = Server::replying(&[wrong, r#"answer({"n": 7})"#]);
        folder
            .against(&server, "run task --input x --mode tool")
            .prints(r#"{"n":7}"#)
            .says(error);
    }
}

#[test]
fn a_schema_that_describes_calls_gets_them() {
    let folder = Folder::new();
    let schema = r#"{"type": "object", "properties": {"name": {}, "arguments": {}}}"#;
    folder.write("task/schema.json", schema);
    let call = r#"{"name":"find","arguments":{"name":"x"}}"#;
    folder
        .against(&Server::replying(&[call]), "run task --input x --mode tool")
        .prints(call);
}

#[test]
fn a_warning_reaches_the_console() {
    Folder::new()
        .piping("check --task task", &noting(r"M\u0000ller"))
        .exits(0)
        .says("warning: note: has the control character");
}
