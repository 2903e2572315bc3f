//! The real terminal. It is restored on every way out: return, error, panic and signal.

use super::Host;
use crate::error::{Error, Result, bail};
use crate::files;
use crate::wording::phrase;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event,
};
use crossterm::terminal::{
    EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{clipboard::CopyToClipboard, cursor, execute};
use futures_util::StreamExt;
use std::io::{Write, stdout};
use std::pin::Pin;
use std::process::Command;

pub struct RealTerminal {
    /// Dropped while `$EDITOR` runs, or it would take the editor's keys.
    events: Option<crossterm::event::EventStream>,
    stop: Pin<Box<dyn Future<Output = ()>>>,
    has_mouse: bool,
}

fn restore() {
    let _ = execute!(
        stdout(),
        DisableMouseCapture,
        DisableBracketedPaste,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = disable_raw_mode();
}

impl RealTerminal {
    pub fn take(has_mouse: bool) -> Result<Self> {
        let earlier_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            earlier_hook(panic);
            // A panic on a worker would otherwise leave the app drawing on a restored terminal.
            std::process::exit(101);
        }));
        let cannot = |error: std::io::Error| {
            Error::new(phrase!(
                "cannot use this terminal: {error}; `reask run` needs none",
                error
            ))
        };
        let mut terminal = Self {
            events: None,
            stop: Box::pin(stop_signal().map_err(cannot)?),
            has_mouse,
        };
        terminal.enter().map_err(cannot)?;
        Ok(terminal)
    }

    fn enter(&mut self) -> std::io::Result<()> {
        enable_raw_mode()?;
        execute!(stdout(), EnterAlternateScreen)?;
        // An old Windows console has no bracketed paste, and works without it.
        let _ = execute!(stdout(), EnableBracketedPaste);
        self.set_mouse(self.has_mouse);
        self.events = Some(crossterm::event::EventStream::new());
        Ok(())
    }
}

impl Drop for RealTerminal {
    fn drop(&mut self) {
        restore();
    }
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [
        SignalKind::terminate(),
        SignalKind::hangup(),
        SignalKind::interrupt(),
        SignalKind::quit(),
    ];
    let mut signals = kinds
        .into_iter()
        .map(signal)
        .collect::<std::io::Result<Vec<_>>>()?;
    Ok(std::future::poll_fn(move |context| {
        if signals
            .iter_mut()
            .any(|signal| signal.poll_recv(context).is_ready())
        {
            std::task::Poll::Ready(())
        } else {
            std::task::Poll::Pending
        }
    }))
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

impl Host for RealTerminal {
    async fn input(&mut self) -> Option<Event> {
        tokio::select! {
            () = &mut self.stop => None,
            event = self.events.as_mut()?.next() => event?.ok(),
        }
    }

    fn waiting_input(&mut self) -> Option<Event> {
        // Polling the stream itself here would hand it a waker that wakes nothing.
        if crossterm::event::poll(std::time::Duration::ZERO).ok()? {
            crossterm::event::read().ok()
        } else {
            None
        }
    }

    fn copy(&mut self, text: &str) {
        let _ = execute!(stdout(), CopyToClipboard::to_clipboard_from(text));
    }

    fn set_mouse(&mut self, is_on: bool) {
        self.has_mouse = is_on;
        let _ = if is_on {
            execute!(stdout(), EnableMouseCapture)
        } else {
            execute!(stdout(), DisableMouseCapture)
        };
    }

    fn edit(&mut self, text: &str, extension: &str) -> Result<String> {
        let editor = ["VISUAL", "EDITOR"].into_iter().find_map(|name| {
            std::env::var(name)
                .ok()
                .filter(|value| !value.trim().is_empty())
        });
        let Some(editor) = editor else {
            bail!("No editor is set. Export EDITOR, as in EDITOR=nano, and start reask again.")
        };
        let failed = |error: std::io::Error| {
            Error::new(phrase!(
                "Cannot run `{editor}`: {error}. Check EDITOR.",
                editor,
                error
            ))
        };
        let mut file = tempfile::Builder::new()
            .prefix("reask-")
            .suffix(extension)
            .tempfile()
            .map_err(failed)?;
        file.write_all(text.as_bytes()).map_err(failed)?;
        let path = file.into_temp_path();
        self.events = None;
        restore();
        let status = editor_command(&editor).arg(&path).status();
        self.enter().map_err(failed)?;
        if !status.map_err(failed)?.success() {
            bail!(
                "`{editor}` ended with an error, so nothing was changed.",
                editor
            );
        }
        files::read_text(&path)
    }
}

/// `EDITOR` may hold arguments. The file's name is passed apart, never through the shell's parser.
fn editor_command(editor: &str) -> Command {
    if cfg!(unix) {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{editor} \"$1\""), "sh"]);
        command
    } else {
        let mut command = Command::new("cmd");
        command.args(["/C", editor]);
        command
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    const IS_CHILD: &str = "REASK_TEST_PANIC";

    /// Runs itself again in a pseudo-terminal, where it takes the screen and panics.
    #[tokio::test]
    async fn the_terminal_is_restored_before_a_panic_is_reported() {
        if std::env::var_os(IS_CHILD).is_some() {
            std::mem::forget(super::RealTerminal::take(true).unwrap());
            panic!("on purpose");
        }
        let pair = portable_pty::native_pty_system()
            .openpty(portable_pty::PtySize::default())
            .unwrap();
        let mut command = portable_pty::CommandBuilder::new(std::env::current_exe().unwrap());
        command.args(["--nocapture", "restored_before_a_panic"]);
        command.env(IS_CHILD, "1");
        command.env("RUST_BACKTRACE", "0");
        let mut child = pair.slave.spawn_command(command).unwrap();
        drop(pair.slave);
        let mut output = Vec::new();
        let mut parser = vt100::Parser::default();
        let _ = pair
            .master
            .try_clone_reader()
            .unwrap()
            .read_to_end(&mut output);
        parser.process(&output);
        assert_eq!(child.wait().unwrap().exit_code(), 101);
        assert!(
            String::from_utf8_lossy(&output).contains("\x1b[?1049h")
                && !parser.screen().alternate_screen()
        );
        assert!(parser.screen().contents().contains("on purpose"));
    }
}
