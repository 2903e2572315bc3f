//! The workbench.

pub mod app;
mod calls;
mod commands;
mod effect;
mod event_loop;
mod tabs;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod view;
mod widget;

use crate::error::{Error, Result};
use crate::history::Recorder;
use app::App;
use event_loop::Workbench;
use ratatui::{Terminal, backend::CrosstermBackend};

pub async fn run(mut app: App, recorder: Recorder) -> Result<()> {
    let cannot = |error: std::io::Error| Error::new(format!("cannot start the workbench: {error}"));
    app.has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    // The theme drops the colours itself, and keeps reverse video.
    crossterm::style::force_color_output(true);
    let workers = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .thread_stack_size(crate::limits::STACK_BYTES)
        .enable_all()
        .build()
        .map_err(cannot)?;
    let session = async {
        let screen = terminal::Screen::take(app.has_mouse)?;
        let terminal = Terminal::new(CrosstermBackend::new(std::io::BufWriter::with_capacity(
            1 << 16,
            std::io::stdout(),
        )))
        .map_err(cannot)?;
        Workbench::new(app, terminal, screen, recorder, workers.handle().clone())?
            .run()
            .await
    };
    let result = session.await;
    workers.shutdown_background();
    result
}
