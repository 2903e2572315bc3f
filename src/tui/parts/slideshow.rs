//! The gallery playing by itself.

use super::Ticket;

#[derive(Default)]
pub struct Slideshow {
    playing: Option<Ticket>,
}

impl Slideshow {
    pub fn start(&mut self, ticket: Ticket) {
        self.playing = Some(ticket);
    }

    pub fn stop(&mut self) {
        self.playing = None;
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    /// A timer from a show that was stopped must not move the next one on.
    pub fn awaits(&self, ticket: Ticket) -> bool {
        self.playing == Some(ticket)
    }
}
