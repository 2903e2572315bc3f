//! The only part of the workbench that touches the terminal, the disk and the network.

mod calls;
mod disk;
mod event_loop;
mod picture;
mod previewer;
mod terminal;
mod typed_path;

pub use event_loop::Workbench;
pub use terminal::RealTerminal;

use super::message::AppMessage;
use crate::error::Result;
use crossterm::event::Event;
use tokio::sync::mpsc::UnboundedSender;

/// The terminal's input and its services. Tests have their own.
pub trait Host {
    /// Nothing once the input has closed or a signal says to stop.
    fn input(&mut self) -> impl Future<Output = Option<Event>>;

    /// An event that has already arrived.
    fn waiting_input(&mut self) -> Option<Event>;

    fn copy(&mut self, text: &str);

    fn set_mouse(&mut self, is_on: bool);

    /// Lets the user edit `text` in their own editor.
    fn edit(&mut self, text: &str, extension: &str) -> Result<String>;
}

/// The way back to the event loop from background work.
#[derive(Clone)]
struct Courier(UnboundedSender<AppMessage>);

impl Courier {
    fn send(&self, message: AppMessage) {
        // The workbench may have quit.
        let _ = self.0.send(message);
    }
}
