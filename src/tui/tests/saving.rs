//! Nothing of the user's is replaced unless they chose that.

use super::*;

const LABELLED: &str = "{\"id\": \"tea\", \"input\": \"お茶\", \"expect\": {\"title\": \"茶\"}}\n";

async fn with_a_label() -> Rig {
    let mut rig = Rig::replying(&[GOOD]);
    crate::files::write_atomically(rig.path("order/cases.jsonl").as_ref(), LABELLED).unwrap();
    rig.press("", "Reloaded Input").await;
    rig
}

#[tokio::test]
async fn a_label_is_replaced_only_after_a_yes() {
    let mut rig = with_a_label().await;
    rig.press("<F5>", "valid, wrong").await;
    rig.press("+", "has another label").await;
    rig.press("<Enter>", "").await;
    assert_eq!(rig.read("order/cases.jsonl"), LABELLED);
    rig.press("+y", "Labelled tea").await;
    assert!(rig.read("order/cases.jsonl").contains("\"M\""));
    rig.press("u", "Undone").await;
    assert_eq!(rig.read("order/cases.jsonl"), LABELLED);
}

#[tokio::test]
async fn a_second_input_does_not_overwrite_the_first() {
    let mut rig = with_a_label().await;
    rig.press("<Right><Enter><C-a>one<C-s>", "the case case-2")
        .await;
    rig.press("<C-a>two<C-s>", "Replace the case case-2").await;
    rig.press("<Enter>", "the case case-3").await;
    rig.press("<C-a>three<C-s>r", "Saved").await;
    assert_eq!(
        rig.read("order/cases.jsonl"),
        format!(
            "{LABELLED}{}\n{}\n",
            r#"{"id":"case-2","input":"one"}"#, r#"{"id":"case-3","input":"three"}"#
        )
    );
}

#[tokio::test]
async fn a_prompt_can_be_saved_without_the_input_that_tried_it() {
    let mut rig = with_a_label().await;
    rig.press("<Enter>Now <Esc><Right><Enter><C-a>junk<C-s>", "task only")
        .await;
    rig.press("t", "Wrote task.toml in").await;
    assert!(rig.read("order/task.toml").contains("Now Read"));
    assert_eq!(rig.read("order/cases.jsonl"), LABELLED);
    assert!(rig.screen().contains("Input*") && rig.screen().contains("junk"));
}

#[tokio::test]
async fn a_paste_replaces_a_selection_that_is_longer_than_the_pane() {
    let mut rig = Rig::replying(&[]);
    rig.press("<Right><Enter><C-a>", "").await;
    rig.send(Event::Paste("line\n".repeat(60))).await;
    rig.press("<C-Home><C-a>", "").await;
    rig.send(Event::Paste("PP".into())).await;
    let input = rig.bench.app.buffers[crate::tui::tabs::Tab::Input].text();
    assert_eq!(input, "PP");
}

#[tokio::test]
async fn a_workbook_gives_its_cases_and_is_never_written() {
    let workbook = include_bytes!("../../../tests/data/workbooks/kept.xlsx");
    let mut rig = Rig::replying(&[GOOD]);
    std::fs::write(rig.path("order/cases.xlsx"), workbook).unwrap();
    let task = TASK.replace("cases.jsonl", "cases.xlsx");
    crate::files::write_atomically(rig.path("order/task.toml").as_ref(), &task).unwrap();
    rig.press("", "Reloaded").await;
    assert_eq!(rig.bench.app.workspace.cases()[2].input, "third");
    rig.press("<Right><Enter><C-a>one<C-s>", "only to a .jsonl")
        .await;
    let after = std::fs::read(rig.path("order/cases.xlsx")).unwrap();
    assert_eq!(after, workbook);
}

#[tokio::test]
async fn a_long_label_shows_where_it_differs() {
    let lead = "word ".repeat(240);
    let value =
        |end: &str| serde_json::json!({"title": format!("{lead}{end}"), "size": "M", "n": 3});
    let case = serde_json::json!({"id": "tea", "input": "tea", "expect": value("green")});
    let mut rig = Rig::replying(&[&value("black").to_string()]);
    rig.resize(80, 24).await;
    rig.rewrite("order/cases.jsonl", &case.to_string()).await;
    rig.press("<F5>", "valid, wrong").await;
    rig.press("+", r#"word green" → "…"#).await;
}

#[tokio::test]
async fn nothing_is_offered_that_a_table_cannot_take() {
    let mut rig = Rig::replying(&[GOOD]);
    let table = "id,input,expect\ntea,tea,\"{\"\"n\"\": 1}\"\n";
    std::fs::write(rig.path("order/cases.csv"), table).unwrap();
    let task = TASK.replace("cases.jsonl", "cases.csv");
    rig.rewrite("order/task.toml", &task).await;
    rig.press("<F5>", "valid, wrong").await;
    rig.press(
        "<C-p>go to input<Enter><Enter>more<Esc>+",
        "only to a .jsonl",
    )
    .await;
    assert!(!rig.screen().contains("Replace it?"));
}
