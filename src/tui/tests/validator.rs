//! The user's own program, as the last stage.
#![cfg(unix)]

use super::*;
use std::sync::Arc;

const REFUSES_TEA: &str =
    r#"if grep -q お茶\"; then echo '[{"path": "/title", "message": "品切れ"}]'; exit 1; fi"#;
const COFFEE: &str = r#"{"title": "珈琲", "size": "M", "n": 3}"#;

async fn validated_by(command: &str, replies: &[&str]) -> Rig {
    Rig::small(replies, |launch| {
        let config = Arc::get_mut(&mut launch.connector.config).unwrap();
        config.validator = Some(command.into());
    })
    .await
}

#[tokio::test]
async fn its_errors_are_lit_and_only_its_own_pass_gets_a_tick() {
    let mut rig = validated_by(REFUSES_TEA, &[GOOD, COFFEE]).await;
    rig.press("<F6>", "rules ✓ › validator ✗").await;
    assert!(rig.lit().contains("\"お茶\"") && rig.lit().contains("品切れ"));
    rig.press("<F6>", "validator ✓").await;
    rig.press("x", "validator ?").await;
    assert!(!rig.screen().contains("✓ Passed"));
    rig.press("", "✓ Passed every check").await;
    rig.press("<C-a>", "").await;
    rig.send(Event::Paste(GOOD.into())).await;
    rig.press("", "validator ✗").await;
    rig.shows(&["品切れ"]);
}

#[tokio::test]
async fn a_recheck_does_not_pass_a_value_that_it_never_saw() {
    let mut rig = validated_by("echo Br\"\"oken >&2; exit 3", &[HALF]).await;
    rig.press("<F6>", "validator –").await;
    rig.rewrite("order/schema.json", &SCHEMA.replace("\"S\"", "\"大\""))
        .await;
    rig.shows(&["[1 ⚠ not validated]", "validator ?"]);
    rig.press("", "Broken").await;
    rig.shows(&["[1 ⚠ not validated]"]);
}

#[tokio::test]
async fn a_crash_is_shown_with_its_cause() {
    let mut rig = validated_by("echo No\"\"Module >&2; exit 3", &[GOOD]).await;
    rig.press("<F5>", "NoModule").await;
    rig.press("<Tab>", "NoModule").await;
    assert!(!rig.screen().contains('✓'));
}
