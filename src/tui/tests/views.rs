use super::*;
use crate::tui::commands;
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};

#[tokio::test]
async fn screens() {
    let mut rig = Rig::replying(&[]);
    rig.resize(80, 24).await;
    insta::assert_snapshot!("before_a_run", rig.screen());
    rig.press("Fbad-enum<Enter>", "scripted").await;
    insta::assert_snapshot!("error_80x24", rig.screen());
    rig.press("<C-p>cop", "Copy").await;
    insta::assert_snapshot!("palette_over_wide_text", rig.screen());
    rig.press("<Esc>", "").await;
    rig.resize(44, 14).await;
    insta::assert_snapshot!("narrow", rig.screen());
    rig.resize(140, 40).await;
    rig.press("Fmoney<Enter>b", "paused").await;
    insta::assert_snapshot!("branch_140x40", rig.screen());
}

#[tokio::test(start_paused = true)]
async fn the_gallery_plays_by_itself_until_a_key() {
    let mut rig = Rig::replying(&[]);
    rig.press("<C-p>play<Enter>", "Playing the gallery").await;
    rig.press("", "[2 ✓ valid").await;
    rig.press("", "code fence").await;
    rig.press("x>", "pleasantries").await;
    assert!(!rig.screen().contains("Playing"));
}

#[tokio::test]
async fn search_zoom_and_the_mouse() {
    let mut rig = Rig::replying(&[BAD, GOOD]);
    rig.press("<F5>", "✓ valid").await;
    let click = |rig: &Rig, text: &str| {
        let (row, line) = rig
            .screen()
            .lines()
            .enumerate()
            .find_map(|(row, line)| Some((row, line.split_once(text)?.0.to_owned())))
            .unwrap();
        Event::Mouse(MouseEvent {
            kind: MouseEventKind::Down(MouseButton::Left),
            column: crate::text::width(&line) as u16,
            row: row as u16,
            modifiers: KeyModifiers::NONE,
        })
    };
    for (target, awaited) in [("1 ✗", "[1 ✗"), ("2 n ", "^^^ 2"), ("Sketch", "[Sketch]")] {
        rig.send(click(&rig, target)).await;
        rig.press("", awaited).await;
    }
    rig.press("z/json<Enter>", "Match 1 of 1").await;
    assert!(rig.lit() == "JSON" && !rig.screen().contains("Raw output"));
    rig.press("<C-p>mouse<Enter>", "The mouse is off").await;
    rig.send(click(&rig, "Rules")).await;
    assert!(rig.screen().contains("[Sketch]"));
}

#[tokio::test]
async fn escape_sequences_are_inert_in_every_pane() {
    let mut rig = Rig::replying(&["\x1b[2J{\"\\u001b\u{9b}\": \"\x07\"}"]);
    rig.press("<F5>", "same reply twice").await;
    assert!(rig.screen().contains("␛[2J"));
    for keys in ["", "v", "d", "w", "<Left><Left>", "r"] {
        rig.press(keys, "").await;
        assert!(!rig.screen().contains(|c: char| c.is_control() && c != '\n'));
    }
}

#[test]
fn the_manual_lists_every_key() {
    let page = include_str!("../../../docs/keys.md");
    for command in commands::all().filter(|command| !command.keys.is_empty()) {
        let keys: Vec<String> = command.keys.iter().map(|key| format!("`{key}`")).collect();
        assert!(
            page.contains(&format!("| {} | {} |", keys.join(" "), command.name)),
            "docs/keys.md lacks {}",
            command.name
        );
    }
}
