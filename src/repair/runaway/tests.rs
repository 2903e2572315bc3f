use super::*;
use serde_json::json;

fn found(text: &str, schema: &Value, prompt: &str) -> Option<Runaway> {
    Runaway::in_cut_text(text, CutBy::TokenLimit, Brief { schema, prompt })
}

fn found_unasked(text: &str) -> Option<Runaway> {
    found(text, &json!({}), "List them.")
}

#[test]
fn a_loop_is_found_wherever_it_is_cut() {
    for (start, unit, named) in [
        (r#"{"tags": ["oak", "#, r#""fern", "#, r#""fern","#),
        ("[", r#"{"a": 1, "b": "x"},"#, r#"{"a": 1, "b": "x"},"#),
        (r#"{"note": "Well."#, " It is so.", "It is so."),
        (r#"{"note": "はい。"#, "そうです。", "そうです。"),
        (r#"{"n": 1."#, "0", "0"),
        (r#"{"note": "a"#, "😀", "😀"),
    ] {
        for (cut, _) in unit.char_indices() {
            let text = format!("{start}{}{}", unit.repeat(150), &unit[..cut]);
            let Some(Runaway::Repeats(repetition)) = found_unasked(&text) else {
                panic!("no loop in {text}");
            };
            assert_eq!(repetition.unit.trim(), named);
            assert!((150..=151).contains(&repetition.times), "{repetition:?}");
        }
    }
}

#[test]
fn blanks_are_found_and_indentation_is_not() {
    for blanks in ["\n".repeat(20), " \t".repeat(100), "\r\n  ".repeat(30)] {
        let span = Span::new(5, 5 + blanks.len());
        let text = format!("{{\"a\":{blanks}");
        assert_eq!(found_unasked(&text), Some(Runaway::Blanks(span)));
    }
    assert_eq!(
        found_unasked(&format!("{{\"a\":\n{}", " ".repeat(80))),
        None
    );
    assert_eq!(found_unasked(""), None);
}

#[test]
fn a_long_answer_is_no_loop() {
    let rows: String = (0..300)
        .map(|id| format!(r#"{{"id": {id}, "state": "open"}}, "#))
        .collect();
    assert_eq!(found_unasked(&format!("[{rows}")), None);
    assert_eq!(found_unasked(&format!("[{rows}{}", "0, ".repeat(90))), None);
}

#[test]
fn a_repetition_that_was_asked_for_is_no_loop() {
    let zeros = format!("[{}", "0, ".repeat(200));
    let sized = |size| json!({"properties": {"row": {"allOf": [{"minItems": size}]}}});
    assert_eq!(found(&zeros, &sized(500), ""), None);
    assert!(found(&zeros, &sized(3), "").is_some());
    assert!(found(&zeros, &json!({"maxLength": 500}), "").is_some());

    let rule = format!("\"{}", "-".repeat(200));
    assert_eq!(found(&rule, &json!({"maxLength": 500}), ""), None);
    assert_eq!(found(&rule, &json!({}), &"-".repeat(300)), None);

    let states = format!("[{}", r#"{"state": "up"}, "#.repeat(200));
    assert_eq!(found(&states, &json!({}), &"up ".repeat(300)), None);
    assert_eq!(found(&states, &json!({}), &"fine\n".repeat(300)), None);
    assert!(found(&states, &json!({}), "The state is up.").is_some());
}

#[test]
fn a_reply_that_is_still_coming_gets_far_more_patience() {
    let brief = Brief {
        schema: &json!({}),
        prompt: "",
    };
    let is_stopped = |start: &str, unit: &str, times| {
        Runaway::is_under_way(&format!("{start}{}", unit.repeat(times)), brief, true)
    };
    assert!(!is_stopped("{", "\n", 199));
    assert!(is_stopped("{", "\n", 200));
    assert!(is_stopped("{", " ", 2000));
    assert!(!is_stopped(r#"{"a": "\""#, " ", 20_000));
    assert!(!is_stopped("[", "0, ", 20_000));
    assert!(is_stopped("[", "0, ", 22_000));
}
