//! The real binary in a pseudo-terminal.

use crate::server::{Response, Server};
use crate::{Folder, REASK, wait_until};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use std::io::Write;
use std::sync::{Arc, Mutex};

pub struct Terminal {
    screen: Arc<Mutex<vt100::Parser>>,
    keyboard: Box<dyn Write + Send>,
    pub child: Box<dyn Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub fn open(folder: &Folder, arguments: &str) -> Self {
        let pair = portable_pty::native_pty_system()
            .openpty(PtySize {
                rows: 24,
                cols: 80,
                ..PtySize::default()
            })
            .unwrap();
        let mut command = CommandBuilder::new(REASK);
        command.env_clear();
        for (name, value) in folder.command(REASK).get_envs() {
            command.env(name, value.unwrap());
        }
        command.cwd(folder.path(""));
        command.args(arguments.split_whitespace());

        let screen = Arc::new(Mutex::new(vt100::Parser::new(24, 80, 0)));
        let parser = screen.clone();
        let mut output = pair.master.try_clone_reader().unwrap();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                parser.lock().unwrap().process(&bytes[..length]);
            }
        });
        Self {
            screen,
            keyboard: pair.master.take_writer().unwrap(),
            child: pair.slave.spawn_command(command).unwrap(),
            pty: pair.master,
        }
    }

    fn screen(&self) -> vt100::Screen {
        self.screen.lock().unwrap().screen().clone()
    }

    #[track_caller]
    pub fn press(&mut self, keys: &str, awaited: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        wait_until(awaited, || self.screen().contents().contains(awaited));
    }

    pub fn assert_restored(&mut self) {
        assert!(self.child.wait().unwrap().success());
        wait_until("the main screen", || {
            !self.screen().alternate_screen() && !self.screen().hide_cursor()
        });
        assert!(
            !self.screen().bracketed_paste()
                && self.screen().mouse_protocol_mode() == vt100::MouseProtocolMode::None
        );
        assert!(format!("{:?}", self.pty.get_termios().unwrap().local_flags).contains("ICANON"));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = self.child.kill();
        }
    }
}

#[test]
fn bare_reask_opens_a_recording_to_step_through() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, "");
    terminal.press("", "F1 help");
    assert!(
        ["recording", "[1 ✗", "Raw output", "Fed back to the model"]
            .iter()
            .all(|text| terminal.screen().contents().contains(text))
    );
    terminal.press("\x1b[19~", "[2 ✓ valid]");
    terminal.press("q", "");
    terminal.assert_restored();
}

#[test]
fn japanese_is_typed_run_and_saved_with_the_cursor_where_an_ime_needs_it() {
    let folder = Folder::new();
    let server = Server::replying(&[r#"{"n": "三"}"#, r#"{"n": 3}"#]);
    let mut terminal = Terminal::open(
        &folder,
        &format!("task --model openai:m --base-url {}", server.url),
    );
    terminal.press("", "F1 help");
    terminal.press("\r数える\x1b[200~。\x1b[201~", "数える。Count.");
    wait_until("the cursor", || {
        terminal.screen().cursor_position() == (3, 10) && !terminal.screen().hide_cursor()
    });
    terminal.press("\x12", "2 ✓ valid");
    terminal.press("\x11", "Unsaved edits in Prompt");
    terminal.press("s", "");
    terminal.assert_restored();
    assert!(
        folder
            .read("task/task.toml")
            .contains("prompt = \"数える。Count.\"")
    );
    folder.reask("history").says("2 attempts");
}

#[test]
fn a_large_record_opens_whole_or_not_at_all() {
    let folder = Folder::new();
    let note = "long ".repeat(200_000);
    let replies = format!("{{\"note\": \"{note}\"}}\n.\n{{\"n\": 1}}\n");
    let arguments = "run task --input 手紙 --model paste --json";
    let record = folder.piping(arguments, &replies).exits(0).out;
    assert!(record.len() > 2 << 20);
    folder.write("run.json", &record);
    let mut terminal = Terminal::open(&folder, "run.json");
    terminal.press("", "[1 ✗");
    terminal.press("\x1b[19~", "[2 ✓ valid");
    terminal.press("\t\tl", "手紙");
    terminal.press("q", "");
    terminal.assert_restored();

    folder.write("run.json", record.replace(r#""ask":"append""#, "broken"));
    let mut terminal = Terminal::open(&folder, "run.json");
    terminal.press("", "run.json is not a run record");
    assert_eq!(terminal.child.wait().unwrap().exit_code(), 2);
    assert!(!terminal.screen().alternate_screen());
}

#[test]
fn the_terminal_is_restored_after_a_signal() {
    for signal in ["-TERM", "-HUP", "-INT"] {
        let folder = Folder::new();
        let mut terminal = Terminal::open(&folder, "task");
        terminal.press("", "F1 help");
        let kill = format!("kill {signal} {}", terminal.child.process_id().unwrap());
        let status = folder.command("sh").args(["-c", &kill]).status().unwrap();
        assert!(status.success());
        terminal.assert_restored();
    }
}

#[test]
fn an_eval_shows_its_progress_and_resumes_after_ctrl_c() {
    let folder = Folder::new();
    folder.write("cases.csv", "input\na\nb\nc\n");
    let server = Server::new(|_, number| {
        if number == 1 {
            Response::stalled("")
        } else {
            Response::chat(r#"{"n": 1}"#)
        }
    });
    let arguments = format!(
        "eval task --cases cases.csv --jobs 1 --out out.jsonl --model openai:m --base-url {}",
        server.url
    );
    let mut terminal = Terminal::open(&folder, &arguments);
    terminal.press("", " 1/3");
    wait_until("the second call", || server.requests().len() == 2);
    terminal.press("\x03", "the same command resumes");
    assert_eq!(terminal.child.wait().unwrap().exit_code(), 130);
    folder
        .reask(&arguments)
        .exits(0)
        .says("1 result taken from --out");
    assert_eq!(
        (
            folder.read("out.jsonl").lines().count(),
            server.requests().len()
        ),
        (3, 4)
    );
}

#[test]
fn the_users_editor_gets_the_terminal_and_gives_it_back() {
    let folder = Folder::new().with_variable("EDITOR", "sh ./editor.sh");
    folder.write(
        "editor.sh",
        "printf 'type here'; read line; echo \"$line\" > \"$1\"",
    );
    let mut terminal = Terminal::open(&folder, "task");
    terminal.press("", "F1 help");
    terminal.press("e", "type here");
    terminal.press("new words\r", "Prompt*");
    terminal.press("?", "Cancel the call");
    terminal.press("x", "new words");
}

#[test]
fn no_color_leaves_reverse_video_and_no_colour() {
    let folder = Folder::new().with_variable("NO_COLOR", "1");
    let mut terminal = Terminal::open(&folder, "");
    terminal.press("", "F1 help");
    let screen = terminal.screen();
    let mut cells = Vec::new();
    for row in 0..24 {
        for column in 0..80 {
            cells.extend(screen.cell(row, column));
        }
    }
    assert!(
        cells
            .iter()
            .all(|cell| cell.fgcolor() == vt100::Color::Default)
            && cells.iter().any(|cell| cell.inverse())
    );
}

#[test]
fn a_flag_attaches_a_file_and_a_file_of_runs_opens() {
    let folder = Folder::new();
    folder.write("scan.pdf", "%PDF-1.4\n");
    let mut terminal = Terminal::open(&folder, "task --input 請求書 --attach scan.pdf");
    terminal.press("", "F1 help");
    terminal.press("l", "application/pdf 9 B");
    terminal.press("q", "");
    terminal.assert_restored();

    let mut records = String::new();
    for input in ["一通目", "二通目"] {
        let arguments = format!("run task --input {input} --model paste --json");
        let record = folder.piping(&arguments, "{\"n\": 1}\n").exits(0).out;
        let record: serde_json::Value = serde_json::from_str(&record).unwrap();
        records += &format!("{record}\n");
    }
    folder.write("runs.JSONL", records);
    let mut terminal = Terminal::open(&folder, "runs.JSONL");
    terminal.press("", "一通目");
    terminal.press(">", "二通目");
    terminal.press("q", "");
    terminal.assert_restored();
}
