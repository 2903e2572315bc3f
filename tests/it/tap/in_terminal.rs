//! `reask tap -- COMMAND` in a pseudo-terminal.

use super::Upstream;
use super::command::{IDLE, call_as_app, url_of_app};
use crate::Folder;
use crate::terminal::Terminal;

#[test]
fn ctrl_c_is_left_to_the_command_and_the_summary_follows() {
    let folder = Folder::new();
    folder.write(
        "app",
        format!("trap 'echo INT >> seen; rm url' INT; {IDLE}; exit 0"),
    );
    let mut terminal = Terminal::open(&folder, "tap -- sh app");
    url_of_app(&folder);
    terminal.press("\x03", "no model call");
    terminal.assert_restored();
    assert_eq!(folder.read("seen"), "INT\n");
}

#[test]
fn watch_shows_the_commands_calls_and_ends_it_on_quitting() {
    let (folder, upstream) = (Folder::new(), Upstream::new());
    folder.write(
        "app",
        format!("trap 'echo ended; exit 1' TERM; echo begun >&2; {IDLE}"),
    );
    let flags = "--watch --log app.log --schema task/schema.json";
    let arguments = format!("tap --upstream {} {flags} -- sh app", upstream.url());
    let mut terminal = Terminal::open(&folder, &arguments);
    call_as_app(&folder, &upstream, r#"{"n": "three"}"#);
    terminal.press("", "three");
    terminal.press("q", "reask history");
    terminal.assert_restored();
    let log = folder.read("app.log");
    assert!(
        log.starts_with("begun\n") && log.ends_with("ended\n"),
        "{log}"
    );
}

#[test]
fn watch_stays_open_when_the_command_ends() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, "tap --watch --log app.log -- false");
    terminal.press("", "ended with status 1");
    terminal.press("q", "no model call");
    assert_eq!(terminal.child.wait().unwrap().exit_code(), 1);
}

#[test]
fn a_command_that_ends_well_is_no_warning() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, "tap --watch --log app.log -- true");
    terminal.press("", "The command is done");
    terminal.press("q", "no model call");
    assert_eq!(terminal.child.wait().unwrap().exit_code(), 0);
}
