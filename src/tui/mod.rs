//! The workbench.
//!
//! A key or news from outside becomes a message. `update` applies it to the `parts` of the `App`,
//! and may queue effects. `world` carries those out, and their results come back as messages.
//! Before each frame, `content` works out the text of the tabs, and `view` draws it.

mod action;
mod app;
mod commands;
mod content;
mod effect;
mod key;
mod message;
mod parts;
mod tabs;
#[cfg(test)]
mod tests;
mod theme;
mod update;
mod view;
mod widget;
mod world;

pub use app::{FirstView, Launch};
pub use parts::{Opened, Overrides, RUNS_KEPT};

use crate::error::{Error, Result};
use crate::history::Recorder;
use crate::limits;
use crate::wording::phrase;
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use std::io::BufWriter;
use tokio::runtime::{Builder, Handle};
use world::{RealTerminal, Workbench};

/// Enough for a whole frame, so that it reaches the terminal in one write.
const FRAME_BYTES: usize = 1 << 16;

pub async fn run(launch: Launch, recorder: Recorder) -> Result<()> {
    let workers = Builder::new_multi_thread()
        .worker_threads(1)
        .thread_stack_size(limits::STACK_BYTES)
        .enable_all()
        .build()
        .map_err(cannot_start)?;
    let result = run_on_terminal(launch, recorder, workers.handle().clone()).await;
    workers.shutdown_background();
    result
}

async fn run_on_terminal(launch: Launch, recorder: Recorder, workers: Handle) -> Result<()> {
    // The theme obeys NO_COLOR itself, and keeps reverse video.
    crossterm::style::force_color_output(true);
    let host = RealTerminal::take(launch.has_mouse)?;
    let output = BufWriter::with_capacity(FRAME_BYTES, std::io::stdout());
    let terminal = Terminal::new(CrosstermBackend::new(output)).map_err(cannot_start)?;
    let workbench = Workbench::new(launch, terminal, host, recorder, workers)?;
    workbench.run().await
}

fn cannot_start(error: std::io::Error) -> Error {
    Error::new(phrase!("cannot start the workbench: {error}", error))
}
