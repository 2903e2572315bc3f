//! Attaching, listing, previewing and saving files.

use super::*;
use ratatui::style::Color;

/// Red above, and clear below.
fn flag() -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 40, 40);
    encoder.set_color(png::ColorType::Rgba);
    let pixels = [[255, 0, 0, 255].repeat(800), [0; 4].repeat(800)].concat();
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&pixels)
        .unwrap();
    file
}

async fn drop_file(rig: &mut Rig, pasted: String, awaited: &str) {
    rig.press("@", "Attach which").await;
    rig.send(Event::Paste(pasted)).await;
    rig.press("<Enter>", awaited).await;
}

#[tokio::test]
async fn an_image_is_listed_drawn_sent_and_not_stored() {
    let mut rig = Rig::small(&[GOOD], |_| {}).await;
    let path = rig.path("請求 書.png");
    std::fs::write(&path, flag()).unwrap();
    drop_file(&mut rig, path.clone(), "▀▀▀").await;
    rig.shows(&["請求 書.png", "image/png", "お茶を三つ", "Input*"]);
    for colour in [Color::Rgb(255, 0, 0), Color::Rgb(255, 255, 255)] {
        assert!(rig.rows(|cell| cell.fg == colour).concat().contains("▀▀▀"));
    }
    rig.press("<F5>", "✓ valid").await;
    let body = rig.server.requests()[0].body.to_string();
    assert!(body.contains("data:image/png;base64,iVBOR"));

    rig.press("-<Enter>", "Removed").await;
    assert!(!rig.screen().contains("image/png") && !rig.bench.app.has_unsaved_edits());
    rig.press("H", "History").await;
    rig.press("<Enter>", "its bytes are not stored").await;
    drop_file(&mut rig, path, "▀▀▀").await;
    assert_eq!(rig.bench.app.workspace.attachments().len(), 1);
}

#[cfg(unix)]
#[tokio::test]
async fn a_path_is_taken_as_terminals_paste_it() {
    let mut rig = Rig::small(&[], |_| {}).await;
    let path = rig.path("my scan.pdf");
    std::fs::write(&path, "%PDF-1.4\n").unwrap();
    for pasted in [
        format!("'{path}' "),
        format!("\"{path}\""),
        path.replace(' ', "\\ "),
        format!("file://{}", path.replace(' ', "%20")),
    ] {
        drop_file(&mut rig, pasted, "application/pdf 9 B").await;
        rig.press("-<Enter>", "Removed my scan.pdf").await;
    }
    drop_file(&mut rig, "-".into(), "there is no file -").await;
    let text = rig.path("order/task.toml");
    drop_file(&mut rig, text, "not an image").await;
}

#[tokio::test]
async fn a_broken_image_is_a_note() {
    let mut rig = Rig::small(&[], |_| {}).await;
    let path = rig.path("cut.png");
    std::fs::write(&path, &flag()[..60]).unwrap();
    drop_file(&mut rig, path, "no preview: the image is broken").await;
    rig.shows(&["Attached cut.png"]);
}

#[tokio::test]
async fn a_saved_case_keeps_its_attachment() {
    let mut rig = Rig::small(&[], |_| {}).await;
    let path = rig.path("flag.png");
    std::fs::write(&path, flag()).unwrap();
    drop_file(&mut rig, path, "Attached").await;
    rig.press("<C-s>", "Saved").await;
    assert!(rig.read("order/cases.jsonl").contains("flag.png"));
    assert!(!rig.bench.app.has_unsaved_edits());
    rig.press("ccake<Enter>", "ケーキ").await;
    assert!(!rig.screen().contains("flag.png"));
    rig.press("ctea<Enter>", "▀▀▀").await;
}
