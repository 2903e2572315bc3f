//! Standard output, for results, and standard error, for all else.

use crate::error::{Result, bail};
use crate::report::diagnostics::{Diagnostic, DiagnosticLabel};
use crate::text;
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

const JSON_BUFFER_BYTES: usize = 64 << 10;
const WIPE_LINE: &str = "\r\x1b[K";
/// A status line that wrapped could not be wiped.
const STATUS_CHARS: usize = 78;

/// Whether a status line stands on the terminal, to be wiped before the next message.
static HAS_STATUS: AtomicBool = AtomicBool::new(false);

/// Writes results. A reader that has closed the pipe has what it wanted.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    unless_reader_left(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

fn unless_reader_left(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            bail!("cannot write the output: {error}", error)
        }
        _ => Ok(()),
    }
}

pub fn print_text(text: &str) -> Result<()> {
    print(&text::inert(text))
}

/// Indented for a person, and one line for a program.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    if !io::stdout().is_terminal() {
        return print_json_line(value);
    }
    let json = serde_json::to_string_pretty(value).unwrap_or_default();
    print(&text::inert_json(&(json + "\n")))
}

/// Written as it is made, since a value may be huge.
pub fn print_json_line(value: &impl Serialize) -> Result<()> {
    let write = || {
        let mut out = BufWriter::with_capacity(JSON_BUFFER_BYTES, InertJson(io::stdout().lock()));
        serde_json::to_writer(&mut out, value)?;
        out.write_all(b"\n")?;
        out.flush()
    };
    unless_reader_left(write())
}

/// serde_json writes whole characters, and a `BufWriter` never splits what it is given at once.
struct InertJson<W>(W);

impl<W: Write> Write for InertJson<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let json = str::from_utf8(bytes).map_err(io::Error::other)?;
        self.0.write_all(text::inert_json(json).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes a message as it is, with no label and no line feed added.
pub fn tell(message: &str) {
    clear_status();
    write_stderr(&text::inert(message));
}

pub fn error(message: impl Display) {
    report([Diagnostic::error(message)]);
}

pub fn warning(message: impl Display) {
    report([Diagnostic::warning(message)]);
}

pub fn note(message: impl Display) {
    report([Diagnostic::note(message)]);
}

/// Writes diagnostics, with their labels coloured on a terminal.
pub fn report(diagnostics: impl IntoIterator<Item = Diagnostic>) {
    let mut out = String::new();
    for diagnostic in diagnostics {
        if let Some(label) = diagnostic.label {
            out += &coloured(label);
            out += ": ";
        }
        out += &text::inert(&diagnostic.text);
        out += "\n";
    }
    clear_status();
    write_stderr(&out);
}

fn coloured(label: DiagnosticLabel) -> String {
    const RED: u8 = 31;
    const YELLOW: u8 = 33;
    const CYAN: u8 = 36;
    if !has_colour() {
        return label.to_string();
    }
    let colour = match label {
        DiagnosticLabel::Error | DiagnosticLabel::Issue(_) => RED,
        DiagnosticLabel::Warning | DiagnosticLabel::Damage | DiagnosticLabel::Wrong => YELLOW,
        DiagnosticLabel::Note => CYAN,
    };
    format!("\x1b[1;{colour}m{label}\x1b[0m")
}

fn has_colour() -> bool {
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    io::stderr().is_terminal() && !is_refused
}

/// Shows a line that the next one replaces. Only on a terminal.
pub fn status(line: &str) {
    if io::stderr().is_terminal() {
        HAS_STATUS.store(true, Ordering::Relaxed);
        let line = text::clip(line, STATUS_CHARS);
        write_stderr(&format!("{WIPE_LINE}{}", text::inert(&line)));
    }
}

pub fn clear_status() {
    if HAS_STATUS.swap(false, Ordering::Relaxed) {
        write_stderr(WIPE_LINE);
    }
}

/// A failure here has nowhere to be reported.
fn write_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Ends on Ctrl+C.
pub async fn interrupted() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}
