//! The workbench on a live tap, and on a file of records.

use super::*;
use crate::files::record::SavedRuns;
use crate::repair::{Finish, Job, Loop, Origin, Outcome, Reply, Run, Trace};
use crate::tap::observer::TapNews;
use crate::task::{Case, TaskSpec};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

const ADDRESS: &str = "http://127.0.0.1:40123/0123456789abcdef0123456789abcdef/provider-name/v1";

/// A run as the tap would make it.
fn tapped(input: &str, replies: &[&str]) -> Run {
    let mut task = TaskSpec {
        name: "Order".into(),
        system: "注文を読む".into(),
        prompt: "{{ input }}".into(),
        schema: SCHEMA.into(),
        ..TaskSpec::default()
    };
    task.settings.model = "openai:app".into();
    let mut state = Loop::new(Job::new(task).unwrap(), Case::of(input)).unwrap();
    for reply in replies {
        let plan = state.plan().unwrap();
        let request = state.call(plan).request;
        let reply = Reply::new(*reply, Finish::Complete);
        state.receive(request, Trace::default(), reply).unwrap();
    }
    match replies.last() {
        Some(&GOOD) => state.end(Outcome::Valid, String::new()),
        _ => state.end(Outcome::Invalid, "the app has not tried again"),
    }
    if replies.len() > 1 {
        state.run.attempts[0].feedback = Some("Fix it, please".into());
    }
    state.run.origin = Origin::Tapped;
    state.run
}

struct Tap(UnboundedSender<TapNews>);

impl Tap {
    fn call(&self, number: usize, input: &str, replies: &[&str]) {
        let run = Box::new(tapped(input, replies));
        self.0.send(TapNews::Run { number, run }).unwrap();
    }
}

async fn on_a_tap(replies: &[&str]) -> (Rig, Tap) {
    let (sender, news) = unbounded_channel();
    let variables = vec![("SOME_BASE_URL".into(), ADDRESS.into())];
    let rig = Rig::small(replies, |launch| {
        launch.first_view = FirstView::Tap { news, variables };
        launch.overrides = Overrides::default();
    });
    (rig.await, Tap(sender))
}

#[tokio::test]
async fn the_variables_can_be_read_whole_copied_and_shown_again() {
    let (mut rig, tap) = on_a_tap(&[]).await;
    assert!(rig.screen().lines().any(|row| row == ADDRESS));
    rig.press("y", "Copied").await;
    let exports = format!("export SOME_BASE_URL={ADDRESS}\n");
    assert_eq!(rig.bench.host.clipboard, exports);
    rig.press("<F5>", "nothing to run").await;

    tap.call(0, "お茶", &[GOOD]);
    rig.press("", "✓ valid").await;
    tap.0
        .send(TapNews::Warning("the disk is full".into()))
        .unwrap();
    rig.press("", "the disk is full").await;
    rig.press("V", "SOME_BASE_URL").await;
    rig.shows(&["⚠ the disk is full", "⚠ 1"]);
    rig.press("q", "").await;
    assert!(rig.bench.app.is_quitting);
}

#[tokio::test]
async fn a_run_grows_and_the_newest_is_followed_until_the_user_moves() {
    let (mut rig, tap) = on_a_tap(&[]).await;
    tap.call(0, "一杯目", &[HALF]);
    rig.press("", "run 1/1 · 1 call · live").await;
    assert!(rig.lit().contains("\"大\""));
    tap.call(0, "一杯目", &[HALF, GOOD]);
    rig.press("", "2 ✓ valid").await;
    rig.shows(&[
        "一杯目",
        "Fed back by your app",
        "Fix it, please",
        "2 calls",
    ]);

    tap.call(1, "二杯目", &[GOOD]);
    rig.press("", "二杯目").await;
    rig.press("<", "一杯目").await;
    tap.call(2, "三杯目", &[HALF]);
    rig.press("", "run 1/3 · 4 calls · held").await;
    rig.press("L", "3 ✗ invalid   1 attempt  Order  三杯目")
        .await;
    rig.press("二<Enter>", "run 2/3").await;
    rig.press("f", "run 3/3 · 4 calls · live").await;
    rig.press("f", "held").await;
    tap.call(3, "四杯目", &[GOOD]);
    rig.press("", "run 3/4").await;
    rig.press("H", "No runs are stored").await;
}

#[tokio::test]
async fn a_new_run_never_takes_the_place_of_an_edit() {
    let (mut rig, tap) = on_a_tap(&[]).await;
    tap.call(0, "一杯目", &[HALF]);
    rig.press("", "一杯目").await;
    rig.press("<Tab><Tab><Enter>熱い<Esc>", "熱い").await;
    tap.call(0, "一杯目", &[HALF, GOOD]);
    tap.call(1, "二杯目", &[GOOD]);
    rig.press("", "run 1/2").await;
    rig.shows(&["熱い", "2 ✓ valid"]);
    rig.press(">", "Unsaved edits in Input").await;
    rig.press("nT", "now your task").await;
    assert!(rig.bench.app.has_unsaved_edits());
}

#[tokio::test]
async fn one_key_makes_a_task_to_rerun_and_save() {
    let (mut rig, tap) = on_a_tap(&[GOOD]).await;
    tap.call(0, "一杯目", &[HALF]);
    rig.press("", "T take as task").await;
    rig.press("T", "now your task").await;
    tap.call(1, "二杯目", &[GOOD]);
    rig.press("", "tap: 2 runs").await;
    rig.press("<Enter><End>こと<F5>", "✓ valid").await;
    let body = &rig.server.requests()[0].body;
    assert_eq!(body["model"], "app");
    assert!(body.to_string().contains("注文を読むこと"));
    assert!(rig.last_turn(0).contains("一杯目"));

    let keys = format!("<C-s>{}<Enter>", rig.path("mine"));
    rig.press(&keys, "Saved").await;
    assert!(rig.read("mine/task.toml").contains("注文を読むこと"));
    assert!(rig.read("mine/cases.jsonl").contains("一杯目"));
}

#[tokio::test]
async fn a_branch_says_whose_feedback_it_sends() {
    let (mut rig, tap) = on_a_tap(&[GOOD]).await;
    tap.call(0, "一杯目", &[HALF, HALF]);
    rig.press("", "2 calls").await;
    rig.press("b", "reask's").await;
    tap.call(1, "二杯目", &[GOOD]);
    rig.press("<F6>", "2 ✓ valid").await;
    rig.shows(&["Fed back to the model", "一杯目"]);
}

#[tokio::test]
async fn a_tapped_run_in_history_opens_with_its_own_task() {
    let mut rig = Rig::small(&[], |launch| {
        let mut recorder = Recorder::new(&launch.connector.config, false);
        recorder
            .store(&mut tapped("一杯目", &[HALF, GOOD]))
            .unwrap();
    })
    .await;
    rig.press("H", "History").await;
    rig.press("<Enter>", "Fix it, please").await;
    rig.press("T", "注文を読む").await;
    rig.press("<C-s>", "which folder?").await;
}

#[tokio::test]
async fn a_file_of_records_opens_as_a_list_and_names_a_bad_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("runs.jsonl");
    let first = tapped("一杯目", &[HALF, GOOD]).to_json();
    let second = tapped("二杯目", &[GOOD]).to_json();
    std::fs::write(&path, format!("\u{feff}{first}\r\n\r\n{{oops\r\n{second}")).unwrap();
    let file = SavedRuns::read(&path, 10).unwrap();
    assert!(file.faults[0].contains("line 3"));
    let mut rig = Rig::small(&[], |launch| launch.first_view = FirstView::Records(file)).await;
    rig.shows(&["run 1/2", "一杯目", "Skipped 1 line"]);
    rig.press(">", "二杯目").await;
    assert_eq!(SavedRuns::read(&path, 1).unwrap().unread, 2);
}
