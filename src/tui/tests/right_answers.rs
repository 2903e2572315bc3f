//! Examples, sources, doubts, scores and the search for a better task, at 80x24.

use super::server::Response;
use super::*;
use crate::tui::tabs::Tab;
use serde_json::json;

async fn with_labels(server: Server) -> Rig {
    let mut rig = Rig::new(server, "openai:m");
    rig.resize(80, 24).await;
    let label: serde_json::Value = GOOD.parse().unwrap();
    let case = |n| {
        format!(
            "{}\n",
            json!({"id": format!("c{n}"), "input": format!("お茶を三つ、{n}番へ"), "expect": label})
        )
    };
    let cases: String = (10..40).map(case).collect();
    crate::files::write_atomically(rig.path("order/cases.jsonl").as_ref(), &cases).unwrap();
    rig.rewrite("order/task.toml", &TASK.replace("Read the", "Take the"))
        .await;
    rig.press("c<Enter>", "10番へ").await;
    rig
}

fn needs_examples() -> Server {
    Server::new(|request, _| match request.turns().len() {
        1 => Response::chat(r#"{"title": "珈琲", "size": "S", "n": 3}"#),
        _ => Response::chat(GOOD),
    })
}

#[tokio::test]
async fn examples_are_marked_and_a_branch_from_a_record_keeps_them() {
    let mut rig = with_labels(Server::replying(&[HALF, GOOD])).await;
    rig.press("<Left>E2<Enter>", "after 2 examples").await;
    rig.press("vz", "[user, example c").await;
    rig.press("z<F5>", "2 ✓ valid").await;
    rig.press("H", "2 attempts  order").await;
    rig.press("<Enter>", "[1 ✗ schema]").await;
    rig.press("bsresample<Enter><F6>", "").await;
    while rig.server.requests().len() < 3 {
        rig.bench.turn().await.unwrap();
    }
    let requests = rig.server.requests();
    assert_eq!(requests[0].turns().len(), 6);
    assert_eq!(requests[2].turns(), requests[0].turns());
}

#[tokio::test]
async fn known_terms_show_under_the_prompt_and_a_branch_from_a_record_keeps_them() {
    let mut rig = with_labels(Server::replying(&[HALF, GOOD])).await;
    rig.press("<Left>E2<Enter>", "after 2 examples").await;
    rig.press("Ewhich<Enter>", "the terms that your labels know")
        .await;
    let hint = r#"Known terms: {"title": "お茶"}"#;
    rig.press("<Down><Down><Enter>z", hint).await;
    rig.press("z<F5>", "2 ✓ valid").await;
    rig.press("H", "2 attempts  order").await;
    rig.press("<Enter>", "[1 ✗ schema]").await;
    rig.press("bsregenerate<Enter><F6>", "").await;
    while rig.server.requests().len() < 3 {
        rig.bench.turn().await.unwrap();
    }
    let requests = rig.server.requests();
    let (first, branch) = (requests[0].turns(), requests[2].turns());
    assert!(first[1].ends_with(hint) && branch[5].contains(hint));
    assert_eq!(branch[..5], first[..5]);
}

#[tokio::test]
async fn a_chosen_pick_is_written_into_settings_with_the_count_in_use() {
    for (count, written) in [("", 8), ("E2<Enter>", 2)] {
        let mut rig = with_labels(needs_examples()).await;
        rig.press(&format!("<Left>{count}"), "").await;
        while rig.bench.app.workspace.job().is_none() {
            rig.bench.turn().await.unwrap();
        }
        rig.press("Ewhich<Enter>", "the fields it likely needs")
            .await;
        rig.press("<Down><Enter>", &format!("after {written} examples"))
            .await;
        let settings = rig.bench.app.buffers[Tab::Settings].text();
        let table: toml::Table = settings.parse().unwrap();
        assert_eq!(table["examples"]["pick"].as_str(), Some("matching"));
        assert_eq!(table["examples"]["count"].as_integer(), Some(written));
    }
}

#[tokio::test]
async fn a_selected_value_is_lit_in_the_input_and_an_absent_one_is_doubted() {
    let mut rig = with_labels(needs_examples()).await;
    rig.press("<F5>", "? title \"珈琲\" is not in the input")
        .await;
    rig.shows(&["1 title  expected \"お茶\"", "2 size  expected \"M\""]);
    rig.press(".", "title \"珈琲\" has no place in the input")
        .await;
    rig.press(",", "n 3 is on line 1 of the input").await;
    assert!(rig.lit().contains('三') && rig.lit().contains('3') && !rig.lit().contains('茶'));
    rig.press("<Esc>", "").await;
    assert!(!rig.lit().contains('三'));
}

#[tokio::test]
async fn unlikely_tokens_are_shaded_and_show_their_alternatives() {
    let (before, after) = GOOD.split_once('M').unwrap();
    let unsure =
        json!({"token": "M", "logprob": -1.0, "top_logprobs": [{"token": "S", "logprob": -0.7}]});
    let tokens = json!([{"token": before, "logprob": 0}, unsure, {"token": after, "logprob": 0}]);
    let choice = json!({"message": {"content": GOOD}, "finish_reason": "stop", "logprobs": {"content": tokens}});
    let server = Server::scripted(vec![Response::new(200, json!({"choices": [choice]}))]);
    let mut rig = Rig::launched(server, "openai:m", |launch| {
        launch.overrides.model.logprobs = Some(true)
    });
    rig.resize(80, 24).await;
    rig.press("<F5>", "? size \"M\" was unlikely").await;
    assert_eq!(
        rig.rows(|cell| cell.bg == ratatui::style::Color::Yellow)
            .concat(),
        "M"
    );
    rig.press("))", "The token \"M\" had 37%, beside \"S\" 50%.")
        .await;
}

#[tokio::test]
async fn the_cases_screen_counts_fields_and_tests_an_edit() {
    let mut rig = with_labels(needs_examples()).await;
    rig.press("<F4><F5>", "30 of 30 run · openai").await;
    rig.shows(&["F1 0.33", "Wrong: size 30, title 30"]);
    rig.press("E2<Enter>", "").await;
    while rig.bench.app.workspace.job().is_none() {
        rig.bench.turn().await.unwrap();
    }
    rig.press("<F5>", "30 fixed, 0 broken: a gain beyond chance")
        .await;
}

#[tokio::test]
async fn a_search_shows_its_progress_stops_goes_on_and_opens_its_result() {
    let server = Server::new(|request, number| match (number, request.turns().len()) {
        (12, _) => Response::stalled("{"),
        (_, 1) => Response::chat(r#"{"title": "珈琲", "size": "S", "n": 3}"#),
        _ => Response::chat(GOOD),
    });
    let mut rig = with_labels(server).await;
    let keys = format!("I200<Enter><Enter>{}<Enter>", rig.path("better"));
    rig.press(&keys, "16/200 calls · Comparing").await;
    rig.press("<Esc><Esc>", "The search is stopped").await;
    rig.press(&keys, "Open the better task").await;
    rig.shows(&["10 fixed, 0 broken"]);
    rig.press("<Enter>", "after 8 examples").await;
    rig.shows(&["better ·"]);
}

#[tokio::test]
async fn a_repair_that_repeats_its_error_names_the_strategy_to_try() {
    let mut rig = Rig::small(&[HALF, &HALF.replace('大', "小")], |_| {}).await;
    rig.press("<F6>", "Paused").await;
    rig.press("<F6>", "repeated its error (enum at size); try strategy")
        .await;
}
