//! The Turns tab, and the rest of the whole request.

use super::*;

#[tokio::test]
async fn turns_are_edited_sent_and_saved() {
    let mut rig = Rig::small(&[GOOD], |_| {}).await;
    rig.shows(&["[Prompt]│Input│System│Turns│Sent"]);
    rig.press("<Left><Left>", "[assistant]").await;
    rig.press("<Enter>麦茶", "line 1: this text is in no turn")
        .await;
    rig.press(
        "<Home>[user]<Enter><End><Enter>[assistant]<Enter>{{ 1 +",
        "✗ line 4",
    )
    .await;
    rig.shows(&["Prompt│Input│System│[Turns✗]│Sent"]);
    rig.press(" 1 }}<C-s>", "Wrote task.toml").await;
    let saved = rig.read("order/task.toml");
    assert!(saved.starts_with("# mine") && saved.contains("[[messages]]"));

    rig.press("<Esc><F5>", "✓ valid").await;
    let messages = &rig.server.requests()[0].body["messages"];
    let turns = messages.as_array().unwrap();
    let example = turns
        .iter()
        .position(|turn| turn["content"] == "麦茶")
        .unwrap();
    assert_eq!(turns[example + 1]["content"], "2");
    rig.press("vz/麦茶<Enter>", "Match 1 of 1").await;
}

#[tokio::test]
async fn a_setting_that_the_provider_lacks_is_said_before_the_call() {
    let mut rig = Rig::small(&[], |_| {}).await;
    rig.rewrite("order/task.toml", &format!("{TASK}[model]\nseed = 7\n"))
        .await;
    assert!(!rig.screen().contains('⚠'));
    rig.press("manthropic:m<Enter>", "⚠").await;
    rig.shows(&["seed"]);
    assert!(rig.server.requests().is_empty());
}

#[tokio::test]
async fn logged_is_offered_for_a_case_with_a_reply() {
    let mut rig = Rig::small(&[], |_| {}).await;
    rig.press("m", "paste").await;
    assert!(!rig.screen().contains("logged"));
    rig.press("<Esc>", "").await;
    let case = serde_json::json!({"id": "tea", "input": "茶", "reply": GOOD});
    rig.rewrite("order/cases.jsonl", &case.to_string()).await;
    rig.press("m", "the reply in the log").await;
    rig.press("logged<Enter><F5>", "✓ valid").await;
    assert!(rig.server.requests().is_empty());
}
