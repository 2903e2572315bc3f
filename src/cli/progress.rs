//! A call's progress on the console, and the questions that it may ask.

use super::console;
use crate::provider::Progress;
use crate::report::diagnostics;
use crate::wording::tr;
use std::io::{self, IsTerminal};
use tokio::sync::{mpsc, oneshot};

/// `agreed` is `--yes`. Answers are read on a thread of their own, so that Ctrl+C is still heard.
pub fn show(progress: Progress<'_>, agreed: bool) {
    match progress {
        Progress::Sent(_) | Progress::Text(_) => {}
        Progress::Status(line) => console::status(&line),
        Progress::Waiting(retry) => console::warning(diagnostics::retry(&retry)),
        Progress::Paste(request, reply) => ask_for_paste(&request, reply),
        Progress::Consent(question, answer) => {
            if agreed || !io::stdin().is_terminal() {
                let _ = answer.send(agreed);
            } else {
                ask_for_consent(&question, answer);
            }
        }
    }
}

fn ask_for_paste(request: &str, reply: oneshot::Sender<String>) {
    console::tell(&tr!(
        "── Copy this to a chat window\n{request}\n── Paste the reply, and end with a line that \
         holds only a full stop\n",
        request
    ));
    std::thread::spawn(move || {
        let lines: Vec<String> = io::stdin()
            .lines()
            .map_while(io::Result::ok)
            .take_while(|line| line != ".")
            .collect();
        if !lines.is_empty() {
            let _ = reply.send(lines.join("\n"));
        }
    });
}

fn ask_for_consent(question: &str, answer: mpsc::UnboundedSender<bool>) {
    console::tell(&format!("{question} [y/N] "));
    std::thread::spawn(move || {
        let agrees = match io::stdin().lines().next() {
            Some(Ok(line)) => line.trim().starts_with(['y', 'Y']),
            _ => false,
        };
        let _ = answer.send(agrees);
    });
}
