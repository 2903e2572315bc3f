//! What the user must know is on a small screen with no scrolling.

use super::*;

async fn small(replies: &[&str], schema: &str) -> Rig {
    let mut rig = Rig::replying(replies);
    rig.resize(80, 24).await;
    rig.rewrite("order/schema.json", schema).await;
    rig
}

#[tokio::test]
async fn ignored_keywords_are_named_before_and_after_a_run() {
    let schema = r#"{"type": "object", "required": ["n"], "properties": {
        "title": {"type": "string", "maxlength": 1},
        "n": {"type": "integer", "minimun": 5}}}"#;
    let mut rig = small(&[GOOD], schema).await;
    for (keys, awaited) in [("", "line 2: `maxlength`"), ("<F5>", "not all is checked")] {
        rig.press(keys, awaited).await;
        let screen = rig.screen();
        assert!(screen.contains("Schema: `maxlength`"), "{screen}");
        assert!(screen.contains("Schema: `minimun`"), "{screen}");
    }
}

#[tokio::test]
async fn what_strict_mode_cannot_write_is_said_before_the_call() {
    let schema = r#"{"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}},
        "additionalProperties": {"type": "string"}}"#;
    let mut rig = small(&[], schema).await;
    assert!(!rig.screen().contains("In strict mode"));
    rig.press("Mstrict<Enter>", "⚠ In strict mode").await;
    assert!(rig.server.requests().is_empty());
}

#[tokio::test]
async fn errors_take_the_rows_that_the_reply_leaves_blank() {
    let message = format!("{}So top up.", "Too low. ".repeat(25));
    let refusal = server::Response::new(400, serde_json::json!({"error": {"message": message}}));
    let mut rig = Rig::new(Server::scripted(vec![refusal]), "openai:m");
    rig.resize(80, 24).await;
    rig.press("<F5>", "up.").await;
}
