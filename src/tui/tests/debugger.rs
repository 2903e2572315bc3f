use super::server::Response;
use super::*;

#[tokio::test]
async fn one_error_lights_up_in_four_places() {
    let mut rig = Rig::replying(&[BAD, &GOOD.replace('3', "30"), GOOD]);
    rig.press("<F5>", "[3 ✓ valid]").await;
    rig.press("<F7><F7><Tab>", "[1 ✗ schema ×2]").await;
    assert!(
        [
            r#""大""#,
            "1 size  must be",
            r#""enum": ["S", "M"]"#,
            "- size: must be"
        ]
        .iter()
        .all(|text| rig.lit().contains(text)),
        "{}",
        rig.lit()
    );
    rig.press("j", "^^^ 2").await;
    assert!(
        [r#""type": "integer""#, "- n: must be"]
            .iter()
            .all(|text| rig.lit().contains(text))
            && !rig.lit().contains("enum")
    );
    rig.press("]", "[Rules]").await;
    assert!(rig.lit().contains("value < 10"));
    rig.press("v", "[assistant]").await;
    assert_eq!(
        rig.bench.app.buffers[crate::tui::tabs::Tab::Sent]
            .text()
            .rsplit("[user]\n")
            .next()
            .unwrap(),
        rig.last_turn(1)
    );
}

#[tokio::test]
async fn a_reply_that_ran_on_is_named_and_its_feedback_is_shown() {
    let blanks = Response::stalled(&format!("{{{}", "\n".repeat(300)));
    let server = Server::scripted(vec![blanks, Response::chat(GOOD)]);
    let mut rig = Rig::new(server, "openai:m");
    rig.press("<F5>", "[2 ✓ valid]").await;
    rig.press("<F7>", "[1 ✗ runaway]").await;
    let screen = rig.screen();
    assert!(screen.contains("the reply ran on in blanks"), "{screen}");
    assert!(screen.contains("An earlier reply had"), "{screen}");
}

#[tokio::test]
async fn output_streams_in_while_keys_work_and_esc_cancels() {
    let mut rig = Rig::new(
        Server::scripted(vec![
            Response {
                headers: "retry-after: 1\r\n".into(),
                ..Response::new(429, "slow")
            },
            Response::stalled("{\"title\": \"途中"),
        ]),
        "openai:m",
    );
    rig.press("<F5>", "HTTP 429: slow; trying again in 1.0 s")
        .await;
    rig.press("", "途中").await;
    rig.press("<Enter>still ", "still Read").await;
    rig.press("<Esc>", "1 ✗ cancelled").await;
    assert!(rig.screen().contains("途中"));
}

#[tokio::test]
async fn a_step_holds_and_sends_the_feedback_as_edited_with_the_new_settings() {
    let mut rig = Rig::replying(&[BAD, HALF, GOOD]);
    rig.press("<F6>", "not sent yet").await;
    assert_eq!(rig.server.requests().len(), 1);
    rig.press(
        "<Enter><C-a>直して<Esc>Mjson<Enter>mopenai:other<Enter>",
        "edited, not sent yet",
    )
    .await;
    rig.press("<F6>", "✎ ─▶ [2 ✗ schema ⚠ damage] ─▶ paused")
        .await;
    let second = &rig.server.requests()[1].body;
    assert_eq!(
        (
            rig.last_turn(1).as_str(),
            &second["model"],
            &second["response_format"]["type"]
        ),
        ("直して", &"other".into(), &"json_object".into())
    );
    rig.press("sregen<Enter>", "An earlier reply had").await;
    rig.press("<F5>", "[3 ✓ valid").await;
    assert_eq!(
        rig.server.requests()[2].body["messages"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    let first = &rig.bench.app.runs.run().unwrap().attempts[0];
    assert!(
        first.feedback.as_deref() == Some("直して")
            && first
                .feedback_before_edit
                .as_ref()
                .unwrap()
                .starts_with("Your reply has")
    );
}

#[tokio::test]
async fn a_pause_keeps_its_edit_across_strategies_ends_on_a_schema_edit_and_is_stored_on_quit() {
    let mut rig = Rig::replying(&[BAD]);
    rig.press("<F6>", "Enter edits the feedback").await;
    rig.press(
        "<Enter><C-a>手書き<Esc>sresample<Enter>",
        "with no feedback",
    )
    .await;
    rig.press("spatch<Enter>", "手書き").await;
    rig.press("<Tab><Tab><Enter> ", "start a new run").await;
    rig.press("<C-q>y", "").await;
    let Rig { bench, folder, .. } = rig;
    bench.run().await.unwrap();
    assert_eq!(
        crate::history::History::open(&folder.path().join("home"))
            .unwrap()
            .run(1)
            .unwrap()
            .attempts
            .len(),
        1
    );
}

#[tokio::test]
async fn both_branches_stay_and_can_be_compared() {
    let mut rig = Rig::replying(&[BAD, HALF, HALF, GOOD]);
    rig.press("<F5>", "same reply twice").await;
    rig.press(
        "[[b<Enter><C-a>Use M.<F6>",
        "▶B 1 ✗ schema ×2 ✎ ─▶ [2 ✓ valid]",
    )
    .await;
    assert!(
        rig.screen()
            .contains(" A 1 ✗ schema ×2 ─▶ 2 ✗ schema ⚠ damage ─▶ 3 ✗ schema")
    );
    rig.press("dz", "Against branch A, attempt 2").await;
    assert!(rig.screen().contains("+ Use M."));
    rig.press("B", "▶A").await;
    for line in [
        "✓ fixed · n:",
        "✗ still there · size:",
        r#"⚠ damage · title: "お茶" → "茶""#,
        r#"~ n: "3" → 3"#,
    ] {
        rig.press("", line).await;
    }
    rig.press("[<Left>", "line 3: removed trailing comma").await;
}

#[tokio::test]
async fn the_wire_shows_both_sides_without_the_key() {
    let mut rig = Rig::replying(&[GOOD]);
    rig.press("<F5>", "✓ valid").await;
    rig.press("wzy", "authorization: Bearer $OPENAI_API_KEY")
        .await;
    assert!(
        ["status 200", "tokens 20 in, 5 out", "data: [DONE]"]
            .iter()
            .all(|text| rig.bench.host.clipboard.contains(text))
    );
    rig.press("Y", "Copied as curl").await;
    let curl = &rig.bench.host.clipboard;
    assert!(
        curl.contains("\"$OPENAI_API_KEY\"")
            && curl.contains(&rig.server.requests()[0].body.to_string())
            && !curl.contains("sk-test")
    );
}

#[tokio::test]
async fn editing_the_schema_or_rules_rechecks_with_no_call_and_the_record_stays() {
    let mut rig = Rig::replying(&[HALF, HALF]);
    rig.press("<F5>", "same reply twice").await;
    rig.press(
        "<Enter><Enter><End><Left><Left><Left>, \"大\"",
        "[2 ✓ valid]  (rechecked)",
    )
    .await;
    rig.press(
        "<Esc><Right><Enter><C-End><Left><Left><Back>",
        "[2 ✗ rule]  (rechecked)",
    )
    .await;
    rig.press("<Esc>o", "[2 ✗ schema]").await;
    assert_eq!(rig.server.requests().len(), 2);
}

#[tokio::test]
async fn a_scratch_copy_shows_what_would_pass() {
    let mut rig = Rig::replying(&[HALF, HALF]);
    rig.press("<F5>", "same reply twice").await;
    rig.press("x<Right><Right><Back>S", "Passed every check")
        .await;
    assert!(rig.screen().contains("of the scratch copy") && rig.screen().contains("[2 ✗ schema]"));
}

#[tokio::test]
async fn paste_runs_the_whole_loop_with_no_server() {
    let mut rig = Rig::new(Server::replying(&[]), "paste");
    rig.press("<F5>", "The request is copied").await;
    assert!(rig.bench.host.clipboard.contains("お茶を三つ"));
    rig.send(Event::Paste(BAD.into())).await;
    rig.press("<F5>", "2 … running").await;
    rig.press("", "The request is copied").await;
    assert!(rig.bench.host.clipboard.contains("- size: must be"));
    rig.send(Event::Paste(GOOD.into())).await;
    rig.press("<F5>", "[2 ✓ valid]").await;
}

#[tokio::test]
async fn with_no_model_a_picker_opens_and_the_choice_is_remembered() {
    let mut rig = Rig::new(
        Server::scripted(vec![
            Response::new(200, r#"{"data": [{"id": "big"}, {"id": "small"}]}"#),
            Response::chat(GOOD),
        ]),
        "",
    );
    rig.press("<F5>", "Choose a model").await;
    assert!(rig.screen().contains("ollama") && rig.screen().contains("paste"));
    rig.press("openai<Enter>", "Models of openai").await;
    rig.press("sm<Enter>", "✓ valid").await;
    rig.press("H", "1 attempt   order · openai:small").await;
    assert_eq!(
        rig.read("home/config.toml"),
        "[model]\nname = \"openai:small\"\n"
    );
    rig.press("<Enter>", "run 2/2").await;
}

#[tokio::test]
async fn a_run_is_saved_for_replay_and_exported() {
    let mut rig = Rig::replying(&[BAD, GOOD]);
    rig.press("<F5>", "✓ valid").await;
    for (command, name, text) in [
        ("replay", "run.json", "\"attempts\""),
        ("markdown", "run.md", "## Attempt 2: ✓ valid"),
        ("html", "run.html", "<mark>&quot;大&quot;</mark>"),
    ] {
        rig.press(
            &format!("<C-p>{command}<Enter>{}<Enter>", rig.path(name)),
            "Saved",
        )
        .await;
        assert!(rig.read(name).contains(text));
    }
    rig.press(
        &format!("<C-p>html<Enter>{}<Enter>", rig.path("run.json")),
        "Replace it?",
    )
    .await;
    rig.press(
        &format!("nmreplay:{}<Enter><F5>", rig.path("run.json")),
        "[2 ✓ valid]  (replayed)",
    )
    .await;
    assert_eq!(rig.server.requests().len(), 2);
}

#[tokio::test]
async fn a_result_is_corrected_in_review() {
    let mut rig = Rig::replying(&[HALF]);
    rig.press(
        "<C-p>go to settings<Enter><Enter><C-End>[repair]<Enter>on_exhausted = 'review'<Esc><F5>",
        "waits for review",
    )
    .await;
    rig.press("<C-p>review queue<Enter>", "review pending")
        .await;
    rig.press("<Enter>", "run 2/2").await;
    rig.press("A", "no valid value to approve").await;
    rig.press("C<Esc>C", "the correction is not valid").await;
    rig.press(&format!("<Enter><C-a>{GOOD}<Esc>C"), "Run 1 is corrected")
        .await;
}

#[tokio::test]
async fn a_doubt_about_a_valid_value_is_shown() {
    let reply = r#"{"title": "M\u0000ller", "size": "S", "n": 1}"#;
    let mut rig = Rig::new(Server::replying(&[reply]), "openai:m");
    rig.press("<F5>", "1 ✓ valid ⚠ doubtful").await;
    assert!(rig.screen().contains("Doubtful: title has the control"));
}
