//! The real binary, end to end. The ignored tests need outside things, and `.ci/run` runs them.

mod added_text;
mod answers;
mod attachments_sent;
mod catalogues;
mod check;
mod data;
mod docs;
mod doubts;
mod eval;
mod exact;
mod examples;
mod export;
mod failures;
mod first_replies;
mod hints;
mod history;
mod html_report;
mod import;
mod improve;
mod japanese;
#[cfg(unix)]
mod japanese_workbench;
mod keys;
mod layers;
mod limits;
mod live;
#[cfg(feature = "local")]
mod local;
mod pieces;
mod providers;
mod run;
mod runaway;
mod scores;
mod server;
mod streams;
mod strict;
mod suites;
mod tap;
mod tap_apps;
mod tap_runs;
#[cfg(unix)]
mod terminal;
mod validator;
mod whole_request;
mod wire_formats;
mod wrong_runs;

use serde_json::Value;
use server::Server;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const REASK: &str = env!("CARGO_BIN_EXE_reask");
const SCHEMA: &str = r#"{"type": "object", "properties": {"n": {"type": "integer"}, "note": {"type": "string"}}, "required": ["n"], "additionalProperties": false}"#;

/// A user's folder, with a task named `task` and reask's own files under `home`.
struct Folder {
    root: tempfile::TempDir,
    environment: Vec<(String, String)>,
}

#[derive(Debug)]
struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        Self::with_settings("")
    }

    fn with_settings(settings: &str) -> Self {
        let folder = Self {
            root: tempfile::tempdir().unwrap(),
            environment: Vec::new(),
        };
        folder.write(
            "task/task.toml",
            format!(
                "system = \"Be brief.\"\nprompt = \"Count.\"\nschema = \"schema.json\"\n{settings}"
            ),
        );
        folder.write("task/schema.json", SCHEMA);
        folder
    }

    fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Each is an input and its label. Their ids count from 1.
    fn write_cases(&self, cases: impl IntoIterator<Item = (impl ToString, Value)>) {
        let mut lines = String::new();
        for ((input, expect), id) in cases.into_iter().zip(1..) {
            let case = serde_json::json!({"id": id.to_string(), "input": input.to_string(), "expect": expect});
            lines += &format!("{case}\n");
        }
        self.write("task/cases.jsonl", lines);
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap()).into_owned()
    }

    /// No key or address of the person who runs the tests gets through.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let needed =
            std::env::vars().filter(|(name, _)| matches!(name.as_str(), "PATH" | "SYSTEMROOT"));
        command
            .current_dir(self.root.path())
            .env_clear()
            .envs(needed)
            .env("REASK_HOME", self.path("home"))
            // Outside Linux, the locale does not come from the environment.
            .env("REASK_LANG", "en")
            .envs(self.environment.clone());
        command
    }

    /// `arguments` are split at spaces.
    fn reask(&self, arguments: &str) -> Ran {
        self.piping(arguments, "")
    }

    fn piping(&self, arguments: &str, stdin: &str) -> Ran {
        finish(
            self.command(REASK).args(arguments.split_whitespace()),
            stdin,
        )
    }

    fn against(&self, server: &Server, arguments: &str) -> Ran {
        self.reask(&format!(
            "{arguments} --model openai:m --base-url {}",
            server.url
        ))
    }
}

fn finish(command: &mut Command, stdin: &str) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
    let output = child.wait_with_output().unwrap();
    Ran {
        code: output.status.code().unwrap_or(-1),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Ran {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{:.2000}\n{:.2000}", self.out, self.err);
        self
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        assert!(
            self.err.contains(words) || self.out.contains(words),
            "no `{words}` in\n{:.3000}\n{:.3000}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    fn prints(self, out: &str) -> Self {
        assert_eq!(self.out.trim_end(), out, "{}", self.err);
        self
    }

    #[track_caller]
    fn json(&self) -> Value {
        self.out.parse().unwrap_or_else(|_| panic!("{self:?}"))
    }
}

#[track_caller]
fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !is_so() {
        assert!(
            started.elapsed().as_secs() < 60,
            "gave up waiting for {what}"
        );
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}
