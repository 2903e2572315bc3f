//! Standard output, standard error, and the questions that a headless call may ask.

use crate::error::{Result, bail};
use crate::provider::Progress;
use crate::report::diagnostics;
use crate::text;
use std::io::{BufRead, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

/// Whether a status line stands on the terminal, to be wiped before the next message.
static HAS_STATUS: AtomicBool = AtomicBool::new(false);

/// Writes results. A reader that has closed the pipe has what it wanted.
pub fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            bail!("cannot write the output: {error}")
        }
        _ => Ok(()),
    }
}

pub fn print_text(text: &str) -> Result<()> {
    print(&text::inert(text))
}

/// Indented for a person, and one line for a program.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let json = if std::io::stdout().is_terminal() {
        serde_json::to_string_pretty(value)
    } else {
        serde_json::to_string(value)
    };
    print(&text::inert_json(&(json.unwrap_or_default() + "\n")))
}

/// Writes diagnostics, with their labels coloured on a terminal.
pub fn tell(message: &str) {
    let has_colour = std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let colour = |line: &str| {
        let code = [("error", 31), ("warning", 33), ("note", 36)]
            .into_iter()
            .find(|(label, _)| has_colour && line.starts_with(label));
        code.zip(line.split_once(':')).map_or_else(
            || line.into(),
            |((_, code), (label, rest))| format!("\x1b[1;{code}m{label}\x1b[0m:{rest}"),
        )
    };
    let wipe = if HAS_STATUS.swap(false, Ordering::Relaxed) {
        "\r\x1b[K"
    } else {
        ""
    };
    let _ = write!(
        std::io::stderr(),
        "{wipe}{}",
        text::inert(message)
            .split_inclusive('\n')
            .map(colour)
            .collect::<String>()
    );
}

/// Shows a line that the next one replaces. Only on a terminal.
pub fn status(line: &str) {
    if std::io::stderr().is_terminal() {
        HAS_STATUS.store(true, Ordering::Relaxed);
        let _ = write!(
            std::io::stderr(),
            "\r\x1b[K{}",
            text::inert(&text::clip(line, 78))
        );
    }
}

/// Shows a call's progress, and puts its questions to the user. `agreed` is `--yes`.
pub fn show(progress: Progress<'_>, agreed: bool) {
    match progress {
        Progress::Sent(_) | Progress::Text(_) => {}
        Progress::Status(line) => status(&line),
        Progress::Waiting(retry) => tell(&format!("warning: {}\n", diagnostics::retry(&retry))),
        Progress::Paste(request, reply) => {
            tell(&format!(
                "── Copy this to a chat window\n{request}\n── Paste the reply, and end with a line that holds only \
                 a full stop\n"
            ));
            std::thread::spawn(move || {
                let lines: Vec<String> = std::io::stdin()
                    .lock()
                    .lines()
                    .map_while(std::io::Result::ok)
                    .take_while(|line| line != ".")
                    .collect();
                (!lines.is_empty()).then(|| reply.send(lines.join("\n")))
            });
        }
        Progress::Consent(_, answer) if agreed || !std::io::stdin().is_terminal() => {
            answer.send(agreed).unwrap_or(())
        }
        Progress::Consent(question, answer) => {
            tell(&format!("{question} [y/N] "));
            std::thread::spawn(move || {
                answer.send(std::io::stdin().lines().next().is_some_and(|line| {
                    line.is_ok_and(|line| line.trim().to_lowercase().starts_with('y'))
                }))
            });
        }
    }
}

/// Ends on Ctrl+C.
pub async fn interrupted() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}
