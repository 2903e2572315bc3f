use super::server::Response;
use super::*;

#[tokio::test]
async fn edits_undo_and_save_to_their_own_files() {
    let mut rig = Rig::replying(&[]);
    rig.press("<Enter>oops<C-z>注文: ", "注文: Read the order.")
        .await;
    rig.press("<Esc><Right>", "お茶を三つ").await;
    rig.send(Event::Paste("一\r\n".into())).await;
    rig.press(
        "<Tab><Enter><Right> <C-q>",
        "Unsaved edits in Prompt, Input, Schema",
    )
    .await;
    rig.press("n<C-s>", "Saved").await;
    assert!(!rig.bench.app.is_quitting && !rig.screen().contains("unsaved"));
    assert_eq!(
        rig.read("order/task.toml"),
        TASK.replace("Read", "注文: Read")
    );
    assert_eq!(rig.read("order/schema.json"), SCHEMA.replacen('{', "{ ", 1));
    assert!(
        rig.read("order/cases.jsonl")
            .starts_with("{\"id\":\"tea\",\"input\":\"一\\nお茶を三つ\"}\n{\"id\": \"cake\"")
    );
}

#[tokio::test]
async fn a_broken_schema_and_lint_show_in_place_while_typing() {
    let mut rig = Rig::replying(&[]);
    rig.press(
        "<Tab><Enter><Down><End>\"titel\": 1",
        "✗ line 2: the schema is not valid JSON",
    )
    .await;
    rig.press(",", "⚠ line 2: `titel` is not a keyword").await;
    rig.press(",<Tab><F5>", "✗ the schema is not valid JSON")
        .await;
    assert!(rig.server.requests().is_empty());
}

#[tokio::test]
async fn files_changed_outside_reload_without_losing_edits() {
    let mut rig = Rig::replying(&[]);
    rig.press("<Enter>My ", "My Read").await;
    std::fs::write(
        rig.path("order/schema.json"),
        SCHEMA.replace("title", "見出し"),
    )
    .unwrap();
    rig.press("", "Reloaded Schema").await;
    std::fs::write(
        rig.path("order/task.toml"),
        TASK.replace("Read", "Their").replace("10", "99"),
    )
    .unwrap();
    rig.press("", "Prompt changed on disk").await;
    rig.press("<C-s>", "Saved").await;
    assert_eq!(
        rig.read("order/task.toml"),
        TASK.replace("Read", "My Read").replace("10", "99")
    );
    rig.bench.host.editor_writes = "From the editor\n".into();
    rig.press("<C-e>", "From the editor").await;
    rig.press("<C-p>revert<Enter>", "My Read the order.").await;
}

#[tokio::test]
async fn earlier_runs_show_the_prompt_diff_and_can_be_restored() {
    let mut rig = Rig::replying(&[BAD, GOOD]);
    rig.press("<F5>", "[2 ✓ valid]").await;
    rig.press(
        "<C-p>go to prompt<Enter><Enter><C-a>Be exact.<Esc><F5>",
        "[1 ✓ valid]",
    )
    .await;
    for line in [
        "was valid after 2 attempts",
        "now valid after 1 attempt",
        "- Read the order.",
        "+ Be exact.",
    ] {
        rig.press(if line.starts_with("was") { "r" } else { "" }, line)
            .await;
    }
    rig.press("<Down><Enter>U", "Restored the prompt of run 1")
        .await;
    assert!(!rig.bench.app.has_unsaved_edits());
}

#[tokio::test]
async fn tasks_are_started_picked_and_copied() {
    let mut rig = Rig::replying(&[]);
    rig.press("ccake<Enter>", "ケーキ").await;
    std::fs::write(rig.path("example.json"), r#"{"色": "red"}"#).unwrap();
    rig.press(
        &format!(
            "<C-n>{}<Enter>e{}<Enter>",
            rig.path("fresh"),
            rig.path("example.json")
        ),
        "\"色\": {",
    )
    .await;
    rig.press("t", "Open a task").await;
    rig.press("invoice<Enter>", "Extract this invoice").await;
    rig.press("<Enter>Now: <C-s>", "This task is a sample")
        .await;
    rig.press(&format!("{}<Enter>", rig.path("mine")), "Saved")
        .await;
    assert!(
        rig.read("mine/task.toml").contains("Now: Extract")
            && rig.read("mine/cases.jsonl").contains("請求書")
    );
    assert!(rig.screen().starts_with(" mine ·"));
}

#[tokio::test]
async fn the_cases_screen_runs_filters_compares_and_opens() {
    let model = Server::new(|request, _| {
        Response::chat(
            if request.body.to_string().contains("ケーキ")
                && !request.body.to_string().contains("Better")
            {
                HALF
            } else {
                GOOD
            },
        )
    });
    let mut rig = Rig::new(model, "openai:m");
    rig.press("<F4><F5>", "2 of 2 run ").await;
    assert!(rig.screen().contains("\n ✓ ✗") && rig.screen().contains("2 size"));
    rig.press("psize<Enter>", "┏ With an error at size").await;
    assert!(!rig.screen().contains("✓ tea"));
    rig.press("ff<Enter>", "[1 ✗ schema] ─▶ 2 ✗ schema").await;
    rig.press(
        "<C-p>go to prompt<Enter><Enter>Better <F4>f<F5>",
        "cake  ▲ fixed",
    )
    .await;
    rig.press("", "valid 1 → 2").await;
}

#[tokio::test]
async fn one_key_saves_a_case_and_a_command_adds_the_edges() {
    let mut rig = Rig::replying(&[GOOD]);
    rig.press("<Right><Enter><C-a>新しい<Esc><F5>", "✓ valid")
        .await;
    rig.press("+", "Saved the case case-3").await;
    assert_eq!(
        rig.read("order/cases.jsonl").lines().last().unwrap(),
        r#"{"id":"case-3","input":"新しい","expect":{"title":"お茶","size":"M","n":3}}"#
    );
    rig.press("<C-p>edge<Enter>", "Added 5 edge cases").await;
    rig.press(
        "<C-p>go to input<Enter><Enter><C-a>別<C-s>",
        "The input is the case case-9",
    )
    .await;
    assert!(
        rig.read("order/cases.jsonl").lines().count() == 9
            && rig.read("order/cases.jsonl").contains("新しい")
    );
    rig.press("!<Tab><Right><Enter>[<Esc>+", "Not saved").await;
    assert!(rig.screen().contains("Input*"));
}

#[tokio::test]
async fn the_cases_screen_says_why_the_provider_served_nothing() {
    let refusal = |_: &_, _| Response::new(400, serde_json::json!({"error": "out of order"}));
    let mut rig = Rig::new(Server::new(refusal), "openai:m");
    rig.press("<F4><F5>", "2 of 2 run ").await;
    let screen = rig.screen();
    let status = screen.rsplit('┛').next().unwrap();
    assert!(status.contains("out of order"), "{screen}");
}
