//! `reask tap -- COMMAND`.

use super::{Connection, Upstream, records, signal};
use crate::wire_formats::{self, Ending};
use crate::{Folder, REASK, wait_until};
use std::net::TcpStream;

/// The end of a script that has said that it is ready. It gives up if its test has gone.
pub const IDLE: &str = "echo $OPENAI_BASE_URL > url; while [ -e url ]; do sleep 0.02; done";

/// The address that the app was given, once it idles.
pub fn url_of_app(folder: &Folder) -> String {
    wait_until("the app", || {
        folder.path("url").exists() && folder.read("url").ends_with('\n')
    });
    folder.read("url").trim().into()
}

pub fn call_as_app(folder: &Folder, upstream: &Upstream, reply: &str) {
    let url = url_of_app(folder);
    let (host, base) = url["http://".len()..].split_once('/').unwrap();
    let body = r#"{"model": "m", "messages": [{"role": "user", "content": "Count."}]}"#;
    let mut app = Connection::of(TcpStream::connect(host).unwrap()).sending(format!(
        "POST /{base}/chat/completions HTTP/1.1\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    ));
    let reply = wire_formats::body("openai", reply, Ending::Complete, false);
    upstream.answer(200, &reply);
    app.message();
}

#[test]
fn the_command_has_the_terminals_streams_and_gives_the_exit_code() {
    let folder = Folder::new();
    folder.write("app", "cat; echo \"$1\"; echo complaint >&2; exit 7");
    folder
        .piping("tap -- sh app --out", "typed\n")
        .exits(7)
        .prints("typed\n--out")
        .says("complaint")
        .says("no model call came through");
    folder.write("app", "kill -s KILL $$");
    folder.reask("tap -- sh app").exits(137);
    folder.reask("tap -- printenv NO_PROXY").exits(1);
}

#[test]
fn a_mistake_is_told_before_the_command_starts() {
    let (folder, taken) = (Folder::new(), Upstream::new());
    folder.write("bad.json", r#"{"type": 3}"#);
    let port = format!("--port {}", taken.0.local_addr().unwrap().port());
    for (flags, words) in [
        ("--upstream ftp://127.0.0.1", "--upstream: "),
        ("--schema bad.json", "bad.json"),
        ("--task nowhere", "nowhere"),
        ("--out task", "cannot write task"),
        ("--watch", "needs a terminal"),
        (&port, "choose another --port"),
    ] {
        let ran = folder.reask(&format!("tap {flags} -- touch started"));
        ran.exits(2).says(words);
        assert!(!folder.path("started").exists(), "{flags}");
    }
    folder
        .reask("tap -- no-such-app")
        .exits(2)
        .says("cannot find the command `no-such-app`");
}

#[test]
fn a_signal_reaches_the_command_and_the_runs_are_complete_at_the_end() {
    for name in ["TERM", "INT"] {
        let folder = Folder::with_settings("[[rules]]\ncheck = 'value.n > 5'");
        let upstream = Upstream::new();
        folder.write("app", format!("trap 'exit 9' {name}; {IDLE}"));
        let mut tap = folder
            .command(REASK)
            .args(["tap", "--upstream", &upstream.url()])
            .args("--task task --no-history --out runs.jsonl -- sh app".split(' '))
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        call_as_app(&folder, &upstream, r#"{"n": 3}"#);
        signal(&tap, name);
        assert_eq!(tap.wait().unwrap().code(), Some(9));
        let runs = records(&folder);
        assert_eq!(runs[0]["attempts"][0]["issues"][0]["stage"], "rule");
        assert!(!folder.path("home/history.sqlite").exists());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn nohup_holds_for_the_tap_and_its_command() {
    let folder = Folder::new();
    let mut command = folder.command("nohup");
    command.args([
        REASK,
        "tap",
        "--",
        "sh",
        "-c",
        "kill -s HUP $PPID $$; echo alive",
    ]);
    crate::finish(&mut command, "").exits(0).prints("alive");
}
