//! The value or the token of a reply that the user is looking into.

use crate::issue::Span;
use crate::json::Path;

#[derive(Default)]
pub struct Probe {
    /// The reply that `values` are of.
    reply: String,
    /// Each with its place in the reply, in reading order.
    values: Vec<(Path, Span)>,
    selected: Option<Probed>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Probed {
    Value(usize),
    Token(usize),
}

impl Probe {
    pub fn is_on(&self, reply: &str) -> bool {
        self.reply == reply
    }

    pub fn start(&mut self, reply: &str, values: Vec<(Path, Span)>) {
        self.reply = reply.into();
        self.values = values;
        self.selected = None;
    }

    pub fn values(&self) -> &[(Path, Span)] {
        &self.values
    }

    pub fn selected(&self) -> Option<Probed> {
        self.selected
    }

    pub fn select(&mut self, probed: Probed) {
        self.selected = Some(probed);
    }

    pub fn clear(&mut self) {
        self.selected = None;
    }
}
