//! The workbench in Japanese, in a pseudo-terminal of 80 columns.

use crate::Folder;
use crate::server::Server;
use crate::terminal::Terminal;
use serde_json::json;

const F4: &str = "\x1bOS";
const F5: &str = "\x1b[15~";
const CTRL_P: &str = "\x10";

fn in_japanese() -> Folder {
    Folder::with_settings("cases = 'cases.jsonl'").with_variable("REASK_LANG", "ja")
}

#[test]
fn the_gallery_and_the_palette_are_japanese_and_english_names_still_match() {
    let folder = in_japanese();
    let mut terminal = Terminal::open(&folder, "");
    for text in ["F1 ヘルプ", "生の出力", "実際のモデルが", "構文"] {
        terminal.press("", text);
    }
    terminal.press(&format!("{CTRL_P}戦略"), "▶ 戦略を選ぶ");
    terminal.press("\r", "失敗したパスだけを求める");
    terminal.press(&format!("{CTRL_P}help"), "▶ ヘルプ");
    terminal.press("\r", "呼び出しを中止");
    terminal.press("\x11", "");
    terminal.assert_restored();
}

#[test]
fn cases_are_run_and_labelled_in_japanese_and_stored_as_in_english() {
    let folder = in_japanese();
    folder.write_cases([("one", json!({"n": 1}))]);
    let server = Server::replying(&[r#"{"n": 2}"#]);
    let arguments = format!("task --model openai:m --base-url {}", server.url);
    let mut terminal = Terminal::open(&folder, &arguments);
    terminal.press("", "F1 ヘルプ");
    terminal.press(F4, "すべてのケース");
    terminal.press(F5, "期待値 1、実際 2");
    terminal.press("", "batch 1");
    terminal.press("A", "置き換えますか");
    terminal.press("y", "1 にラベルを付けました");
    terminal.press("\x11", "");
    terminal.assert_restored();
    assert!(folder.read("task/cases.jsonl").is_ascii());
    assert!(folder.reask("history --json").exits(0).out.is_ascii());
}
