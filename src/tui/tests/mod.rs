//! Key strings through the real event loop, against a scripted server.

mod afternoon;
mod attachments;
mod debugger;
mod editing;
mod exporting;
mod first_minutes;
mod random;
mod right_answers;
mod saving;
#[allow(dead_code)]
#[path = "../../../tests/it/server.rs"]
mod server;
mod tap;
mod turns;
mod validator;
mod views;
mod warnings;

use super::world::{Host, Workbench};
use super::{FirstView, Launch, Opened, Overrides};
use crate::error::Result;
use crate::files::task_file::TaskFile;
use crate::history::Recorder;
use crate::provider::Connector;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::{Backend, TestBackend};
use ratatui::buffer::Cell;
use ratatui::layout::Position;
use server::Server;
use std::collections::VecDeque;
use std::time::Duration;

const SCHEMA: &str = "{\n  \"type\": \"object\",\n  \"properties\": {\n    \"title\": {\"type\": \"string\"},\n    \
    \"size\": {\"enum\": [\"S\", \"M\"]},\n    \"n\": {\"type\": \"integer\"}\n  },\n  \"required\": [\"title\", \
    \"size\", \"n\"],\n  \"additionalProperties\": false\n}\n";
const TASK: &str = "# mine\nprompt = \"Read the order.\"\nschema = \"schema.json\"\ncases = \
    \"cases.jsonl\"\n\n[[rules]]\npath = \"/n\"\ncheck = \"value < 10\"\n";
const CASES: &str =
    "{\"id\": \"tea\", \"input\": \"お茶を三つ\"}\n{\"id\": \"cake\", \"input\": \"ケーキ\"}\n";
const BAD: &str = "はい:\n{\"title\": \"お茶\",\n \"size\": \"大\", \"n\": \"3\",}";
const HALF: &str = r#"{"title": "茶", "size": "大", "n": 3}"#;
const GOOD: &str = r#"{"title": "お茶", "size": "M", "n": 3}"#;

#[derive(Default)]
struct FakeHost {
    events: VecDeque<Event>,
    clipboard: String,
    editor_writes: String,
}

impl Host for FakeHost {
    async fn input(&mut self) -> Option<Event> {
        match self.events.pop_front() {
            Some(event) => Some(event),
            None => std::future::pending().await,
        }
    }

    fn waiting_input(&mut self) -> Option<Event> {
        None
    }

    fn copy(&mut self, text: &str) {
        self.clipboard = text.into();
    }

    fn set_mouse(&mut self, _: bool) {}

    fn edit(&mut self, _: &str, _: &str) -> Result<String> {
        Ok(self.editor_writes.clone())
    }
}

struct Rig {
    bench: Workbench<TestBackend, FakeHost>,
    folder: tempfile::TempDir,
    server: Server,
}

impl Rig {
    fn replying(replies: &[&str]) -> Self {
        Self::new(Server::replying(replies), "openai:m")
    }

    fn new(server: Server, model: &str) -> Self {
        Self::launched(server, model, |_| {})
    }

    /// At 80x24.
    async fn small(replies: &[&str], adjust: impl FnOnce(&mut Launch)) -> Self {
        let mut rig = Self::launched(Server::replying(replies), "openai:m", adjust);
        rig.resize(80, 24).await;
        rig
    }

    fn launched(server: Server, model: &str, adjust: impl FnOnce(&mut Launch)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("order/task.toml", TASK),
            ("order/schema.json", SCHEMA),
            ("order/cases.jsonl", CASES),
        ] {
            crate::files::write_atomically(&folder.path().join(name), text).unwrap();
        }
        let config =
            crate::files::config::load_from_home(&folder.path().join("home"), &[]).unwrap();
        let recorder = Recorder::new(&config, false);
        // Every provider leads to the scripted server, and no real key is in sight.
        let environment =
            |name: &str| (name == "OPENAI_API_KEY").then(|| "sk-test-0123456789".into());
        let connector = Connector {
            base_url: Some(crate::provider::BaseUrl::for_any_provider(&server.url)),
            environment,
            ..Connector::new(config)
        };
        let mut overrides = Overrides::default();
        overrides.model.name = Some(model.into());
        let task = TaskFile::open(folder.path().join("order").to_str().unwrap()).unwrap();
        let mut launch = Launch {
            connector,
            overrides,
            opened: Opened::read(task),
            first_view: FirstView::Task,

            has_mouse: true,
            has_colour: true,
        };
        adjust(&mut launch);
        let terminal = Terminal::new(TestBackend::new(110, 34)).unwrap();
        Self {
            bench: Workbench::new(
                launch,
                terminal,
                FakeHost::default(),
                recorder,
                tokio::runtime::Handle::current(),
            )
            .unwrap(),
            folder,
            server,
        }
    }

    fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Changes a file from outside, and waits for the workbench to notice.
    async fn rewrite(&mut self, name: &str, text: &str) {
        crate::files::write_atomically(self.path(name).as_ref(), text).unwrap();
        self.press("", "Reloaded").await;
    }

    async fn send(&mut self, event: Event) {
        self.bench.host.events.push_back(event);
        while !self.bench.host.events.is_empty() {
            self.turn().await;
        }
    }

    /// A terminal blanks the cell that a wide glyph covers, and the test backend does not.
    async fn turn(&mut self) {
        self.bench.turn().await.unwrap();
        let backend = self.bench.terminal.backend_mut();
        let buffer = backend.buffer();
        let is_wide = |at: &Position| {
            !buffer[*at].symbol().is_ascii() && crate::text::width(buffer[*at].symbol()) > 1
        };
        let mut wide: Vec<Position> = buffer.area.positions().filter(is_wide).collect();
        wide.retain(|at| at.x + 1 < buffer.area.width);
        let blank = Cell::EMPTY;
        let blanks = wide.iter().map(|at| (at.x + 1, at.y, &blank));
        backend.draw(blanks).unwrap();
    }

    async fn resize(&mut self, width: u16, height: u16) {
        self.bench.terminal.backend_mut().resize(width, height);
        self.send(Event::Resize(width, height)).await;
    }

    /// Types `keys`, where `<F5>`, `<Enter>` and `<C-s>` name keys, and waits for `awaited` to show.
    async fn press(&mut self, keys: &str, awaited: &str) {
        for event in parse_keys(keys) {
            self.send(event).await;
        }
        let wait = async {
            while !self.screen().contains(awaited) {
                self.turn().await;
            }
        };
        if tokio::time::timeout(Duration::from_secs(20), wait)
            .await
            .is_err()
        {
            panic!("after {keys}, no `{awaited}` in\n{}", self.screen());
        }
    }

    fn rows(&self, is_wanted: impl Fn(&Cell) -> bool) -> Vec<String> {
        let buffer = self.bench.terminal.backend().buffer();
        let row = |cells: &[Cell]| {
            let mut covered = 0;
            let visible = cells.iter().filter(|cell| {
                let is_covered = covered > 0;
                covered = if is_covered {
                    covered - 1
                } else {
                    crate::text::width(cell.symbol()).saturating_sub(1)
                };
                !is_covered
            });
            visible
                .filter(|cell| is_wanted(cell))
                .map(|cell| cell.symbol())
                .collect::<String>()
                .trim_end()
                .to_owned()
        };
        buffer
            .content
            .chunks(usize::from(buffer.area.width).max(1))
            .map(row)
            .collect()
    }

    fn screen(&self) -> String {
        self.rows(|_| true).join("\n")
    }

    #[track_caller]
    fn shows(&self, texts: &[&str]) {
        let screen = self.screen();
        for text in texts {
            assert!(screen.contains(text), "no `{text}` in\n{screen}");
        }
    }

    /// The text in reverse video.
    fn lit(&self) -> String {
        self.rows(|cell| cell.modifier.contains(ratatui::style::Modifier::REVERSED))
            .concat()
    }

    fn last_turn(&self, request: usize) -> String {
        self.server.requests()[request].body["messages"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()["content"]
            .as_str()
            .unwrap()
            .into()
    }
}

fn parse_keys(keys: &str) -> Vec<Event> {
    let mut events = Vec::new();
    let mut rest = keys;
    while let Some(first) = rest.chars().next() {
        let (name, after) = rest
            .strip_prefix('<')
            .and_then(|named| named.split_once('>'))
            .unwrap_or(rest.split_at(first.len_utf8()));
        let (name, modifiers) = match name.strip_prefix("C-") {
            Some(name) => (name, KeyModifiers::CONTROL),
            None => (name, KeyModifiers::NONE),
        };
        let code = match name {
            "Enter" => KeyCode::Enter,
            "Esc" => KeyCode::Esc,
            "Tab" => KeyCode::Tab,
            "Back" => KeyCode::Backspace,
            "Del" => KeyCode::Delete,
            "Left" => KeyCode::Left,
            "Right" => KeyCode::Right,
            "Up" => KeyCode::Up,
            "Down" => KeyCode::Down,
            "Home" => KeyCode::Home,
            "End" => KeyCode::End,
            "PgDn" => KeyCode::PageDown,
            _ => name
                .strip_prefix('F')
                .and_then(|number| number.parse().ok())
                .map_or(KeyCode::Char(name.chars().next().unwrap()), KeyCode::F),
        };
        events.push(Event::Key(KeyEvent::new(code, modifiers)));
        rest = after;
    }
    events
}
