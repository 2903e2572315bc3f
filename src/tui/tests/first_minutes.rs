//! What a newcomer meets first, at 80x24: the gallery, and panes with little room.

use super::*;
use crate::gallery;

const LEFT_COLUMNS: usize = 37;

async fn in_gallery(name: &str) -> Rig {
    let first_view = FirstView::Exhibit(name.into());
    let mut rig = Rig::small(&[], |launch| launch.first_view = first_view).await;
    rig.press("", "").await;
    rig
}

impl Rig {
    /// The entry on screen, and the index of its attempt.
    fn place_in_gallery(&self) -> (String, usize) {
        let runs = &self.bench.app.runs;
        (runs.exhibit().unwrap().name.clone(), runs.attempt_index())
    }

    /// The rows inside the pane whose top border holds `title`.
    fn pane_rows(&self, title: &str) -> Vec<String> {
        let screen = self.screen();
        let is_top = |row: &str| row.contains(title) && row.contains(['╭', '┏']);
        let mut rows = screen.lines().skip_while(|row| !is_top(row));
        let top = rows.next().unwrap();
        let is_left = crate::text::width(top.split(title).next().unwrap()) < LEFT_COLUMNS;
        let side = |row: &str| {
            let mut column = 0;
            let mut kept = String::new();
            for c in row.chars() {
                if (column < LEFT_COLUMNS) == is_left {
                    kept.push(c);
                }
                column += crate::text::width(&c.to_string());
            }
            kept
        };
        let inside = rows
            .map(side)
            .take_while(|row| !row.starts_with(['╰', '┗']));
        let borders = ['│', '┃', '█', ' '];
        inside.map(|row| row.trim_matches(borders).into()).collect()
    }
}

#[tokio::test]
async fn one_key_passes_every_attempt_of_every_entry_and_says_when_it_starts_again() {
    let mut story = Vec::new();
    for name in gallery::names() {
        let run = gallery::exhibit(name).unwrap().play().unwrap().run;
        story.extend((0..run.attempts.len()).map(|index| (name.to_owned(), index)));
    }
    let mut rig = in_gallery(gallery::WELCOME).await;
    for place in &story {
        assert_eq!(rig.place_in_gallery(), *place);
        assert!(!rig.screen().contains("That was the"));
        rig.press(">", "").await;
    }
    rig.shows(&["That was the last entry"]);
    assert_eq!(rig.place_in_gallery(), story[0]);

    rig.press("<", "That was the first entry").await;
    for place in story.iter().rev().take(4) {
        assert_eq!(rig.place_in_gallery(), *place);
        rig.press("<", "").await;
    }
}

#[tokio::test]
async fn an_entry_is_found_by_its_description_and_opens_on_its_point() {
    let mut rig = in_gallery(gallery::WELCOME).await;
    rig.press("Fdamage", "extra-key").await;
    rig.press("<Enter>", "Damage:").await;
    assert_eq!(rig.place_in_gallery(), ("damaging-repair".into(), 1));
    rig.press("F429<Enter>", "").await;
    assert_eq!(rig.place_in_gallery(), ("rate-limit".into(), 0));
}

#[tokio::test]
async fn a_valid_answer_is_shown_to_be_wrong() {
    let rig = in_gallery("valid-but-wrong").await;
    assert!(rig.bench.app.runs.run().unwrap().value.is_some());
    assert!(rig.bench.app.workspace.case().expect.is_some());
    let errors = rig.pane_rows("Errors").join(" ");
    for words in ["tasks[0].assignee", "\"Maya\"", "\"Tom\""] {
        assert!(errors.contains(words), "{}", rig.screen());
    }
}

#[tokio::test]
async fn damage_is_shown_to_its_end_beside_a_long_reply() {
    let long = |title: &str, size: &str, n: u8| {
        let gap = "\n".repeat(20);
        format!("{{\"title\": \"{title}\",{gap}\"size\": \"{size}\", \"n\": {n}}}")
    };
    let replies = [long("山田太郎", "大", 3), long("Taro Yamada", "XL", 7)];
    let mut rig = Rig::small(&[&replies[0], &replies[1]], |_| {}).await;
    rig.press("<F6>", "Paused").await;
    rig.press("<F6>", "⚠ damage").await;
    let errors = rig.pane_rows("Errors").join(" ");
    for words in ["Taro Yamada", "3 to 7"] {
        assert!(errors.contains(words), "{}", rig.screen());
    }
}

#[tokio::test]
async fn on_a_pause_the_reply_keeps_a_useful_height() {
    let reply = "{\n\"title\": 1,\n\"size\": \"大\",\n\"n\": \"3\",\n\"a\": 1,\n\"b\": 2\n}";
    let mut rig = Rig::small(&[reply], |_| {}).await;
    rig.press("<F6>", "Paused").await;
    for (title, least) in [("Raw output", 6), ("Errors", 3), ("Fed back", 4)] {
        assert!(rig.pane_rows(title).len() >= least, "{}", rig.screen());
    }
}

#[tokio::test]
async fn lints_take_two_rows_until_their_pane_is_focused_and_then_all_can_be_read() {
    let schema = r#"{"type": "object", "required": ["n"], "additionalProperties": false,
        "properties": {"title": {"type": "string", "maxlength": 1},
        "n": {"type": "integer", "minimun": 5}}}"#;
    let mut rig = Rig::small(&[], |_| {}).await;
    rig.rewrite("order/schema.json", schema).await;
    let rows = rig.pane_rows("[Schema]");
    let lint = &rows[rows.iter().position(|row| row.contains("⚠ line")).unwrap()..];
    assert_eq!(lint.len(), 2, "{}", rig.screen());
    assert!(lint[1].ends_with("(+1)"), "{}", rig.screen());

    rig.press("<Tab>", "z zooms").await;
    rig.press("z", "⚠ line 3: `minimun`").await;
    rig.shows(&["⚠ line 2: `maxlength`"]);
}

#[tokio::test]
async fn the_input_gives_its_length_and_names_what_cannot_be_seen() {
    let input = "お茶\u{200b}を\u{202e}三つ";
    let case = crate::task::Case::of(input);
    let mut rig = Rig::small(&[], |launch| launch.opened.case = Some(case)).await;
    rig.press("<Right>", "7 characters").await;
    rig.shows(&["お茶<200b>を<202e>三つ"]);
}

#[tokio::test]
async fn the_prompt_shows_what_reask_adds_or_says_that_it_does() {
    let mut rig = Rig::small(&[], |_| {}).await;
    let added = rig.bench.app.workspace.unsent().unwrap().added_text();
    let dimmed = rig.rows(|cell| cell.modifier.contains(ratatui::style::Modifier::DIM));
    assert!(dimmed.concat().contains("Reply with JSON only"));
    assert!(!dimmed.concat().contains("Read the order"));
    let unspaced = |text: &str| text.split_whitespace().collect::<String>();
    let shown = unspaced(&rig.pane_rows("[Prompt]").concat());
    assert!(shown.ends_with(&unspaced(&added)), "{}", rig.screen());
    assert!(!rig.screen().contains("v shows"));

    let longer = format!("<Enter>{}<Esc>", "more<Enter>".repeat(4));
    rig.press(&longer, "v shows the rest").await;
    rig.shows(&["added by reask"]);
    rig.press(&longer, "reask adds text; v shows it").await;
    assert!(!rig.screen().contains("added by reask"));
}
