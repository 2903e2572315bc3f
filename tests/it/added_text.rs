//! The text that reask adds to a request, and the task keys that change it.

use crate::Folder;
use crate::server::Server;
use serde_json::Value;

fn record(settings: &str) -> Value {
    let server = Server::replying(&[r#"{"n":3}"#]);
    let folder = Folder::with_settings(settings);
    let ran = folder.against(&server, "run task --input x --json");
    ran.exits(0).json()
}

fn prompt_of(record: &Value) -> &str {
    let prompt = &record["attempts"][0]["messages"][1];
    prompt["text"].as_str().unwrap()
}

#[test]
fn output_rules_replace_the_standard_sentences_or_turn_them_off() {
    let standard = record("");
    let own = record("output_rules = \"Only {{ JSON }}:\\n\"");
    let off = record("output_rules = \"\"");
    let lead = "Reply with JSON only, in this shape:\n";
    assert!(prompt_of(&standard).contains(lead));
    assert_eq!(
        prompt_of(&own),
        prompt_of(&standard).replace(lead, "Only {{ JSON }}:\n")
    );
    assert_eq!(prompt_of(&off), prompt_of(&standard).replace(lead, ""));

    assert_eq!(standard["task"].get("output_rules"), None);
    assert_eq!(off["task"]["output_rules"], "");
    assert_ne!(standard["key"], off["key"]);
    assert_ne!(own["key"], off["key"]);
}

#[test]
fn output_rules_are_sent_alone_when_no_shape_is() {
    let alone = record("output_rules = \"JSON!\"\nschema_style = \"none\"");
    assert_eq!(prompt_of(&alone), "Count.\n\nx\n\nJSON!");
}
