//! The long loop, at 80x24: run the cases, label them, edit, compare, come back and hand over.

use super::server::Response;
use super::*;
use crate::files::record::SavedRuns;
use crate::tui::tabs::Tab;
use serde_json::json;

const WRONG: &str = r#"{"title": "三つ", "size": "S", "n": 3}"#;

fn case(id: &str, input: &str, label: Option<&str>) -> String {
    let mut case = json!({"id": id, "input": input});
    if let Some(label) = label {
        case["expect"] = label.parse().unwrap();
    }
    format!("{case}\n")
}

/// An edit of the prompt fixes `small` and breaks `large`.
fn model() -> Server {
    Server::new(|request, _| {
        let body = request.body.to_string();
        let is_wrong = match body.contains("Better") {
            true => body.contains("large"),
            false => body.contains("small"),
        };
        Response::chat(if is_wrong { WRONG } else { GOOD })
    })
}

async fn with_cases(server: Server, name: &str, cases: &str) -> Rig {
    let mut rig = Rig::new(server, "openai:m");
    rig.resize(80, 24).await;
    std::fs::write(rig.path(&format!("order/{name}")), cases).unwrap();
    std::fs::write(
        rig.path("order/task.toml"),
        TASK.replace("cases.jsonl", name),
    )
    .unwrap();
    rig.come_back().await;
    rig
}

async fn labelled(server: Server) -> Rig {
    let cases =
        ["plain", "small", "large"].map(|id| case(id, &format!("お茶を三つ {id}"), Some(GOOD)));
    with_cases(server, "gold.jsonl", &cases.concat()).await
}

impl Rig {
    /// Opens the task anew, which keeps nothing but what is on disk.
    async fn come_back(&mut self) {
        self.press("<C-o>", "Open a task").await;
        let keys = format!("{}<Enter>", self.path("order"));
        self.bench.app.focus.bring_to_front(Tab::Wire);
        self.press(&keys, "").await;
        while self.bench.app.focus.is_in_front(Tab::Wire) {
            self.turn().await;
        }
    }

    async fn run_batch(&mut self, keys: &str) {
        self.press(keys, "").await;
        while self.bench.app.cases.is_running() {
            self.turn().await;
        }
    }
}

#[tokio::test]
async fn every_wrong_field_is_listed_and_lit_with_its_place_in_the_input() {
    let mut rig = labelled(model()).await;
    rig.run_batch("<F4><F5>").await;
    rig.shows(&["right 2/3", "⚠ small  wrong ×2", "Wrong: size 1, title 1"]);
    rig.press("<Esc>W", "[1 ⚠ valid, wrong ×2]").await;
    rig.shows(&["1 title  expected \"お茶\"", "2 size  expected \"M\""]);
    assert!(!rig.screen().contains("Passed every check"));
    assert_eq!(rig.lit().matches("お茶").count(), 2, "{}", rig.lit());
    rig.press("<Down>", "").await;
    assert!(rig.lit().contains("\"S\"") && !rig.lit().contains("お茶"));
    rig.press("c<Down><Enter>", "(of another input)").await;
}

#[tokio::test]
async fn a_value_in_the_wrong_field_is_named() {
    let label = r#"{"title": "S", "size": "M", "n": 3}"#;
    let mut rig = with_cases(model(), "a.jsonl", &case("small", "small", Some(label))).await;
    rig.run_batch("<F4><F5>").await;
    rig.shows(&["title: expected \"S\"; got \"三つ\"; it went to size"]);
}

#[tokio::test]
async fn damage_that_lasts_is_marked_on_the_value_and_on_its_row() {
    let replies = [
        HALF,
        &HALF.replace('茶', "tea"),
        &GOOD.replace("お茶", "tea"),
    ];
    let mut rig = with_cases(
        Server::replying(&replies),
        "a.jsonl",
        &case("a", "茶", None),
    )
    .await;
    rig.run_batch("<F4><F5>").await;
    rig.shows(&["⚠ damage", "1 damaged"]);
    rig.press("<Enter>", "[3 ✓ valid ⚠ damage]").await;
    rig.shows(&["⚠ Damage: title"]);
}

#[tokio::test]
async fn an_edit_is_compared_case_by_case_and_outlives_the_program() {
    let mut rig = labelled(model()).await;
    rig.run_batch("<F4><F5>").await;
    rig.press(
        "nbefore<Enter><Esc><C-p>go to prompt<Enter><Enter>Better <C-s>",
        "Saved",
    )
    .await;
    rig.press("<F4>", "out of date").await;
    rig.run_batch("<F5>").await;
    rig.come_back().await;
    rig.press("<F4>", "1 fixed, 1 broken").await;
    rig.shows(&[
        "Against before, on 3 shared cases",
        "Prompt changed",
        "right 2 → 2",
    ]);
    assert!(!rig.screen().contains("out of date"));
    rig.press("pbroken<Enter>", "▼ broken").await;
    rig.shows(&["Now    {\"title\": \"三つ\"", "Was    {\"title\": \"お茶\""]);
    assert!(!rig.screen().contains("▲ fixed"));
    rig.press("d", "+ Better Read the order.").await;
    rig.press("<Esc><Enter>d", "Against before").await;
    rig.shows(&["~ size: \"M\" → \"S\""]);
    rig.press("<F4>B<Enter>", "before · 3 of 3 run · ⚠ out of date")
        .await;
    rig.shows(&["Against batch 2"]);
    assert_eq!(rig.server.requests().len(), 6);
}

#[tokio::test]
async fn a_changed_label_or_score_is_judged_again_on_both_sides_with_no_call() {
    let mut rig = labelled(model()).await;
    rig.run_batch("<F4><F5>").await;
    rig.run_batch("<F6>").await;
    rig.shows(&["right 2 → 2", "the same task"]);
    rig.press("WA", "has another label").await;
    rig.press("y", "right 3 → 3").await;
    rig.shows(&["none fixed and none broken"]);
    rig.press("u", "right 2 → 2").await;
    let task = rig.read("order/task.toml") + "[score]\nignore = [\"/title\", \"/size\"]\n";
    rig.rewrite("order/task.toml", &task).await;
    rig.shows(&["right 3 → 3"]);
    assert!(!rig.screen().contains("out of date"));
    assert_eq!(rig.server.requests().len(), 6);
}

#[tokio::test]
async fn a_batch_goes_on_where_it_stopped() {
    let server = Server::new(
        |request, number| match request.body.to_string().contains("large") {
            true if number < 3 => Response::stalled("{"),
            _ => Response::chat(GOOD),
        },
    );
    let mut rig = labelled(server).await;
    rig.press("<F4><F5>", "2 of 3 run").await;
    while rig.server.requests().len() < 3 {
        tokio::task::yield_now().await;
    }
    rig.press("<Esc>", "").await;
    rig.come_back().await;
    rig.press("<F4>", "2 of 3 run").await;
    rig.run_batch("<F5>").await;
    rig.shows(&["batch 1 · 3 of 3 run"]);
    assert_eq!(rig.server.requests().len(), 4);
}

#[tokio::test]
async fn only_the_listed_cases_are_run_and_only_those_are_compared() {
    let mut rig = labelled(model()).await;
    rig.run_batch("<F4><F5>").await;
    rig.run_batch("f<Esc><C-p>go to prompt<Enter><Enter>Better <F4><F5>")
        .await;
    assert_eq!(rig.server.requests().len(), 4);
    rig.shows(&["on 1 shared case", "right 0 → 1", "small  ▲ fixed"]);
    rig.press("f/LARGE<Enter>", "1/1").await;
    rig.shows(&["· large"]);
}

#[tokio::test]
async fn labels_go_into_a_table_most_doubtful_first_and_can_be_undone() {
    let table =
        "Orders\r\nid;input;note\r\na;お茶を三つ;\"x; y\"\r\nb;お茶を三つ、また;\r\nc;珈琲;z\r\n";
    let mut rig = with_cases(model(), "a.csv", table).await;
    rig.run_batch("<F4><F5>").await;
    rig.press("A", "Labelled a").await;
    rig.shows(&["▶✓ c", "? title \"お茶\" is not in the input"]);
    rig.press("=<Enter>", "title: type its value").await;
    rig.shows(&["珈琲"]);
    rig.press("珈琲<Enter><Enter>", "right 1/2").await;
    rig.shows(&["▶✓ b"]);
    let cases = rig.bench.app.workspace.cases();
    assert_eq!(cases[0].expect, Some(GOOD.parse().unwrap()));
    assert_eq!(cases[2].expect.as_ref().unwrap()["title"], "珈琲");
    rig.press("Rsecond<Enter>", "▶✓ second").await;
    rig.press("D", "2 of 2 run").await;
    rig.press("uuuu", "3 unlabelled").await;
    rig.shows(&["▶✓ a"]);
    assert_eq!(rig.read("order/a.csv"), table);
    assert_eq!(rig.server.requests().len(), 3);
}

#[tokio::test]
async fn a_label_that_breaks_the_schema_is_not_saved_until_it_is_mended() {
    let before = case("a", "お茶", None);
    let mut rig = with_cases(Server::replying(&[HALF; 3]), "a.jsonl", &before).await;
    rig.run_batch("<F4><F5>").await;
    rig.press("A", "✗ size").await;
    rig.press("n:<Enter>-<Enter>save<Enter>", "n: (absent)")
        .await;
    assert_eq!(rig.read("order/a.jsonl"), before);
    rig.press(
        "n:<Enter>4<Enter>title<Enter>12<Enter>size<Enter>M<Enter><Enter>",
        "right 0/1",
    )
    .await;
    let label = json!({"title": "12", "size": "M", "n": 4});
    assert_eq!(rig.bench.app.workspace.cases()[0].expect, Some(label));
}

#[tokio::test]
async fn an_edited_feedback_becomes_the_template() {
    let mut rig = Rig::small(&[HALF, GOOD, BAD, GOOD], |_| {}).await;
    rig.press("<F6>", "Paused").await;
    rig.press("<Enter><C-Home>Mind {{ this }}. <F6>", "2 ✓ valid")
        .await;
    rig.press("K<C-s>", "Wrote task.toml").await;
    rig.press("<F5>", "run 2/2").await;
    rig.press("", "2 ✓ valid").await;
    let feedback = rig.last_turn(3);
    assert!(
        feedback.starts_with("Mind {{ this }}. Your reply"),
        "{feedback}"
    );
    assert_eq!(feedback.matches("\n- ").count(), 2, "{feedback}");
}

#[tokio::test]
async fn a_chosen_model_mode_and_strategy_show_as_unsaved_and_save() {
    let mut rig = Rig::small(&[], |_| {}).await;
    rig.press("mopenai:other<Enter>Mjson<Enter>spatch<Enter>", "(unsaved)")
        .await;
    rig.press("<C-s>", "Wrote task.toml").await;
    let task = TaskFile::open(&rig.path("order")).unwrap();
    let settings = task.task(&Default::default()).unwrap().settings;
    assert_eq!(
        format!("{} {} {}", settings.model, settings.mode, settings.strategy),
        "openai:other json patch"
    );
    assert!(task.source.starts_with("# mine"));
}

#[tokio::test]
async fn the_added_text_can_be_changed() {
    let mut rig = Rig::small(&[GOOD], |_| {}).await;
    rig.press("O<Right>Hush. <F5>", "✓ valid").await;
    assert!(rig.last_turn(0).contains("Hush. Reply with JSON only"));
}

#[tokio::test]
async fn a_task_starts_from_a_pasted_example_and_its_schema_can_be_tidied() {
    let mut rig = Rig::small(&[], |_| {}).await;
    rig.press(
        &format!("<C-n>{}<Enter>p", rig.path("new")),
        "Paste or type",
    )
    .await;
    rig.send(Event::Paste("{\n \"品名\": \"茶\",\n}".into()))
        .await;
    rig.press("<Enter>", "品名").await;
    rig.press(
        "<Tab><Enter><C-a>{'type': 'object',}<C-p>format<Enter><C-s>",
        "Wrote",
    )
    .await;
    assert_eq!(
        rig.read("new/schema.json"),
        "{\n  \"type\": \"object\"\n}\n"
    );
}

#[tokio::test]
async fn the_report_has_the_labels_as_they_now_are() {
    let mut rig = labelled(model()).await;
    rig.run_batch("<F4><F5>").await;
    rig.press("=<Enter>玉露<Enter><Enter>", "right 1/3").await;
    rig.press(&format!("X{}<Enter>", rig.path("r.html")), "Saved")
        .await;
    assert!(rig.read("r.html").contains("玉露"));
}

#[tokio::test]
async fn the_results_of_a_released_eval_open_as_a_batch() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/v1/eval/out.jsonl");
    let file = SavedRuns::read(path.as_ref(), usize::MAX).unwrap();
    let runs = file.runs.len();
    let rig = Rig::small(&[], |launch| launch.first_view = FirstView::Records(file)).await;
    let batches = rig.bench.app.cases.batches();
    assert!(
        batches
            .iter()
            .map(|batch| batch.results().count())
            .sum::<usize>()
            == runs
    );
    rig.shows(&["All cases", "Now "]);
}

#[tokio::test]
async fn one_key_removes_each_invented_field() {
    let mut rig = with_cases(Server::replying(&[GOOD]), "a.jsonl", &case("a", "茶", None)).await;
    rig.run_batch("<F4><F5>").await;
    rig.press("=<Down><Del><Del>", "n: (absent)").await;
    rig.shows(&["title: \"お茶\"", "size: (absent)", "Del remove"]);
}

#[tokio::test]
async fn a_batch_that_was_not_served_is_not_compared_with() {
    let server = Server::new(|request, _| match request.body["model"] == "typo" {
        true => Response::new(400, json!({"error": "no such model"})),
        false => Response::chat(GOOD),
    });
    let mut rig = labelled(server).await;
    rig.run_batch("<F4><F5>").await;
    rig.run_batch("mopenai:typo<Enter><F5>").await;
    rig.shows(&["on 0 shared cases"]);
    rig.run_batch("mopenai:other<Enter><F5>").await;
    rig.shows(&["Against batch 1, on 3 shared cases", "was openai:m"]);
}

#[tokio::test]
async fn a_batch_is_deleted_with_its_runs() {
    let mut rig = labelled(model()).await;
    rig.run_batch("<F4><F5>").await;
    rig.press("H", "History").await;
    let app = &rig.bench.app;
    let mut history = crate::history::History::open(&app.connector().config.data_folder).unwrap();
    let home = app.workspace.home();
    history.delete(&[1, 2]).unwrap();
    let started = history.batches(&home).unwrap()[0].started;
    assert_eq!(history.runs_of_batch(started).unwrap().len(), 1);
    history.delete(&[3]).unwrap();
    assert_eq!(history.batches(&home).unwrap(), []);
}

#[tokio::test]
async fn a_mend_changes_one_field_of_the_label_whatever_is_on_screen() {
    let mut rig = labelled(model()).await;
    rig.run_batch("<F4><F5>").await;
    rig.press("<Esc>Wx<Esc>=n:<Enter>4<Enter><Enter>", "Labelled small")
        .await;
    let label = json!({"title": "お茶", "size": "M", "n": 4});
    assert_eq!(rig.bench.app.workspace.cases()[1].expect, Some(label));
}

#[tokio::test]
async fn keys_in_a_burst_each_act_on_what_the_one_before_left() {
    let before = "{\"input\": \"a\"}\n{\"input\": \"b\"}\n{\"input\": \"c\"}\nno case\n";
    let mut rig = with_cases(model(), "a.jsonl", before).await;
    rig.run_batch("<F4><F5>").await;
    rig.press("AAuuDD", "1 of 1 run").await;
    rig.shows(&["Deleted"]);
    assert_eq!(rig.read("order/a.jsonl"), "{\"input\": \"c\"}\nno case\n");
    rig.press("uu", "3 of 3 run").await;
    assert_eq!(rig.read("order/a.jsonl"), before);
}

#[tokio::test]
async fn a_batch_goes_on_while_the_prompt_is_edited_and_a_mistake_is_marked() {
    let mut rig = labelled(Server::new(|_, _| Response::stalled("{"))).await;
    rig.press("<F4><F5><F4><Enter>{{ <Esc><F4>", "has a mistake")
        .await;
    assert!(rig.bench.app.cases.is_running());
    rig.press("<Esc>", "The batch is stopped").await;
}

#[tokio::test]
async fn leaving_a_value_keeps_the_fields_that_were_mended() {
    let mut rig = with_cases(Server::replying(&[GOOD]), "a.jsonl", &case("a", "茶", None)).await;
    rig.run_batch("<F4><F5>").await;
    rig.press("=<Enter>玉露<Enter>size<Enter>S<Esc>", "title: \"玉露\"")
        .await;
    rig.press("save<Enter>", "Every case has a label").await;
    let label = json!({"title": "玉露", "size": "M", "n": 3});
    assert_eq!(rig.bench.app.workspace.cases()[0].expect, Some(label));
}

#[tokio::test]
async fn labelling_comes_back_to_a_skipped_case() {
    let cases = case("a", "お茶 a", None) + &case("b", "お茶 b", None);
    let mut rig = with_cases(model(), "a.jsonl", &cases).await;
    rig.run_batch("<F4><F5>").await;
    rig.press("SA", "Only cases that you skipped").await;
    rig.shows(&["▶✓ a"]);
}

#[tokio::test]
async fn the_panes_point_to_a_stored_batch() {
    let mut rig = labelled(model()).await;
    rig.shows(&["No run yet"]);
    rig.run_batch("<F4><F5>").await;
    rig.come_back().await;
    rig.press("", "F4 shows batch 1").await;
}

#[tokio::test]
async fn a_field_that_got_worse_is_named_though_its_case_was_wrong_already() {
    let label = r#"{"title": "お茶", "size": "S", "n": 3}"#;
    let cases = case("large", "large", Some(label)) + &case("plain", "plain", Some(label));
    let mut rig = with_cases(model(), "a.jsonl", &cases).await;
    rig.run_batch("<F4><F5>").await;
    rig.run_batch("<Esc><C-p>go to prompt<Enter><Enter>Better <F4><F5>")
        .await;
    rig.shows(&["none broken", "Newly wrong: title 1\n"]);
    rig.press("pnewly<Enter>", "Newly wrong at title").await;
    assert_eq!(rig.bench.app.cases.rows(), [0]);
}
