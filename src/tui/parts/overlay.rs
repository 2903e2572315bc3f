//! What lies over the screen and takes its keys.

use super::Dialog;
use crate::tui::widget::{Buffer, Syntax};

pub enum Overlay {
    Nothing,
    /// Text to read.
    Page(PageKind, Box<Buffer>),
    Dialog(Box<Dialog>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PageKind {
    Help,
    /// What differs between the tasks of two batches.
    Differences,
    /// How a search for a better task stands.
    Improving,
    /// How to reach the tap, and its warnings.
    Tap,
}

impl Overlay {
    pub fn open(&mut self, dialog: Dialog) {
        *self = Self::Dialog(Box::new(dialog));
    }

    pub fn open_page(&mut self, kind: PageKind, text: &str) {
        let mut page = Buffer::with(text);
        page.syntax = Syntax::Headed;
        *self = Self::Page(kind, Box::new(page));
    }

    pub fn close(&mut self) {
        *self = Self::Nothing;
    }

    pub fn is_open(&self) -> bool {
        !matches!(self, Self::Nothing)
    }

    pub fn shows(&self, wanted: PageKind) -> bool {
        matches!(self, Self::Page(kind, _) if *kind == wanted)
    }

    pub fn dialog(&self) -> Option<&Dialog> {
        match self {
            Self::Dialog(dialog) => Some(dialog),
            Self::Nothing | Self::Page(..) => None,
        }
    }
}
