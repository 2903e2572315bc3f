//! What `eval --format html` writes. `tests/browser` tests what a browser makes of it.

use crate::Folder;
use crate::server::{Response, Server};
use serde_json::{Value, json};

const DATA_START: &str = r#"<script type="application/json" id="data">"#;

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(DATA_START).unwrap();
    rest.split_once("</script>").unwrap().0.parse().unwrap()
}

/// Each lit piece of a text, as `light text`.
fn lights(text: &Value) -> Vec<String> {
    let mut lights = Vec::new();
    for piece in text.as_array().unwrap() {
        if let (Some(light), Some(text)) = (piece["light"].as_str(), piece["text"].as_str()) {
            lights.push(format!("{light} {text}"));
        }
    }
    lights
}

fn folder(cases: &[(&str, Value)]) -> Folder {
    let folder = Folder::with_settings("cases = 'cases.jsonl'");
    folder.write_cases(cases.iter().cloned());
    folder
}

/// The page's data on the only run of the only case.
fn only_run(folder: &Folder, replies: &[&str], flags: &str) -> Value {
    let arguments = format!("eval task --format html {flags}");
    let ran = folder.against(&Server::replying(replies), &arguments);
    data(&ran.exits(0).out)["cases"][0]["runs"][0][0].take()
}

#[test]
fn a_case_has_its_errors_feedback_wrong_fields_and_lasting_damage_lit() {
    let folder = folder(&[("Seven for 太郎.", json!({"n": 7, "note": "Taro"}))]);
    let replies = [
        r#"{"n": "7", "note": "太郎"}"#,
        r#"{"n": 7.5, "note": "Taro"}"#,
        "Here: {\"n\": 8, \"note\": \"Taro\"}",
    ];
    let run = only_run(&folder, &replies, "");
    assert_eq!(run["judgement"], "wrong");
    assert_eq!(lights(&run["attempts"][0]["reply"]), [r#"error "7""#]);
    let feedback = run["attempts"][0]["feedback"][0].as_str().unwrap();
    assert!(feedback.contains("n: must be an integer"), "{feedback}");
    for text in [&run["answer"], &run["attempts"][2]["reply"]] {
        assert_eq!(lights(text), ["wrong 8", r#"damage "note": "Taro""#]);
    }
    let wrong = &run["wrong"][0];
    assert_eq!([&wrong["expected"], &wrong["got"]], ["7", "8"]);
    assert_eq!(lights(&wrong["source"]), ["source Seven"]);
    assert_eq!(
        run["damage"][0]["text"],
        r#"note changed from "太郎" to "Taro""#
    );
}

#[test]
fn every_wrong_field_is_listed_and_lit() {
    let folder = folder(&[("x", json!({"a": 1, "gone": 2, "list": [1, 2]}))]);
    folder.write("task/schema.json", r#"{"type": "object"}"#);
    let run = only_run(&folder, &[r#"{"a": 5, "list": [1], "extra": true}"#], "");
    let wrong = run["wrong"].as_array().unwrap();
    let places: Vec<&Value> = wrong.iter().map(|field| &field["place"]).collect();
    assert_eq!(places, ["a", "gone", "list[1]", "extra"]);
    assert_eq!(
        lights(&run["attempts"][0]["reply"]),
        ["wrong 5", "missed ]", r#"wrong "extra": true"#, "missed }"]
    );
}

#[test]
fn after_a_patch_the_wrong_field_is_lit_in_the_accepted_value() {
    let folder = folder(&[("x", json!({"n": 1, "note": "a"}))]);
    let replies = [r#"{"n": "1", "note": "b"}"#, r#"{"n": 1}"#];
    let run = only_run(&folder, &replies, "--strategy patch");
    assert_eq!(lights(&run["answer"]), [r#"wrong "b""#]);
    assert_eq!(lights(&run["attempts"][1]["reply"]), [""; 0]);
}

#[test]
fn a_resumed_eval_gives_the_same_page_with_no_call() {
    let folder = folder(&[("a", json!({"n": 1})), ("b", json!({"n": 2}))]);
    let server = Server::replying(&["none", r#"{"n": 1}"#]);
    let arguments = "eval task --format html --out out.jsonl --jobs 1";
    let first = folder.against(&server, arguments).exits(0);
    let again = folder.against(&server, arguments).says("2 results taken");
    assert_eq!(server.requests().len(), 3);
    assert_eq!(data(&again.out)["cases"].as_array().unwrap().len(), 2);
    assert!(again.out == first.out);
}

#[test]
fn the_cases_marked_fixed_and_broken_are_those_that_the_test_counts() {
    let inputs: Vec<String> = (0..30).map(|number| format!("case {number}")).collect();
    let mut lines = String::new();
    for (index, input) in inputs.iter().chain(&inputs[..4]).enumerate() {
        let mut case = json!({"input": input});
        if index % 3 > 0 {
            case["expect"] = json!({"n": 1});
        }
        lines += &format!("{case}\n");
    }
    let folder = folder(&[]);
    folder.write("task/cases.jsonl", lines);
    let server = Server::new(|_, number| {
        let replies = [r#"{"n": 1}"#, r#"{"n": 2}"#, "no"];
        Response::chat(replies[fastrand::Rng::with_seed(number as u64).usize(..3)])
    });
    let eval = "eval task --max-attempts 1 --jobs 1";
    folder.against(&server, &format!("{eval} --out old.jsonl"));
    let eval = format!("{eval} --repeat 2 --out new.jsonl --baseline old.jsonl");
    let counts = folder.against(&server, &format!("{eval} --json")).json();
    let page = folder.against(&server, &format!("{eval} --format html"));
    let cases = data(&page.out)["cases"].take();
    let cases = cases.as_array().unwrap();
    assert_eq!(cases.len(), 30);
    for change in ["fixed", "broken"] {
        let marked = cases.iter().filter(|case| case["changes"][1] == change);
        let marked = marked.count();
        assert!(marked > 0);
        assert_eq!(counts["changes"][0][change], marked);
        assert!(page.out.contains(&format!("See the {marked} {change}")));
    }
}

#[test]
fn a_mended_label_holds_for_the_baseline_too_and_the_edit_is_shown() {
    let folder = folder(&[("a", json!({"n": 2}))]);
    let server = Server::replying(&[r#"{"n": 1}"#]);
    folder.against(&server, "eval task --out old.jsonl");
    folder.write_cases([("a", json!({"n": 1}))]);
    let task = folder.read("task/task.toml").replace("Count", "Add");
    folder.write("task/task.toml", task);
    folder
        .against(&server, "eval task --baseline old.jsonl")
        .says("none fixed and none broken");
    folder
        .against(&server, "eval task --baseline old.jsonl --format html")
        .says("None fixed and none broken")
        .says(r#"<div class="removed">Count.</div>"#)
        .says(r#"<div class="added">Add.</div>"#);
}

#[test]
fn an_eval_that_stopped_early_says_so() {
    let folder = folder(&[("a", json!({"n": 1})), ("b", json!({"n": 1}))]);
    let server = Server::replying(&[r#"{"n": 1}"#]);
    let whole = folder.against(&server, "eval task --format html");
    assert!(!whole.exits(0).out.contains("incomplete"));
    folder
        .against(&server, "eval task --format html --jobs 1 --budget-calls 1")
        .exits(1)
        .says("This eval is incomplete.");
}

#[test]
fn text_stays_text_and_a_huge_reply_is_clipped() {
    const ODD: &str = "</script><!--<img src=x>\u{2028}\u{202e}\u{1b}\u{9b}\0{{ 1 }}";
    let folder = folder(&[]);
    let case = json!({"id": ODD, "input": ODD, "vars": {"v": ODD}, "expect": {"n": 1, ODD: ODD}});
    folder.write("task/cases.jsonl", case.to_string());
    let prompt = json!(ODD.replace("{{ 1 }}", ""));
    let task = format!("prompt = {prompt}\nschema = 'schema.json'\ncases = 'cases.jsonl'");
    folder.write("task/task.toml", task);
    let numbers: String = (0..100_000).map(|number| format!("{number} ")).collect();
    let first = json!({"n": ODD, "note": numbers, ODD: 1}).to_string();
    let server = Server::replying(&[&first, &json!({"n": 1, "note": ODD}).to_string()]);
    let page = folder.against(&server, "eval task --format html").exits(0);
    let page = page.out;
    assert_eq!(page.matches("</script>").count(), 2);
    for text in [
        "<!--", "<img", "\u{2028}", "\u{202e}", "\u{1b}", "\u{9b}", "\0",
    ] {
        assert!(!page.contains(text), "{text:?}");
    }
    assert!(page.len() < 100_000);
    let case = &data(&page)["cases"][0];
    assert_eq!(
        case["input"],
        json!(["</script><!--<img src=x>␤⇠␛�␀{{ 1 }}"])
    );
    let reply = &case["runs"][0][0]["attempts"][0]["reply"];
    assert!(reply.to_string().contains("left_out"));
    assert_eq!(lights(reply).len(), 2);
}
