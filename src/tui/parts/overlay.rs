//! What lies over the screen and takes its keys.

use super::Dialog;
use crate::tui::widget::{Buffer, Syntax};

pub enum Overlay {
    Nothing,
    Help(Box<Buffer>),
    Dialog(Box<Dialog>),
}

impl Overlay {
    pub fn open(&mut self, dialog: Dialog) {
        *self = Self::Dialog(Box::new(dialog));
    }

    pub fn open_help(&mut self, text: &str) {
        let mut help = Buffer::with(text);
        help.syntax = Syntax::Headed;
        *self = Self::Help(Box::new(help));
    }

    pub fn close(&mut self) {
        *self = Self::Nothing;
    }

    pub fn is_open(&self) -> bool {
        !matches!(self, Self::Nothing)
    }

    pub fn is_help(&self) -> bool {
        matches!(self, Self::Help(_))
    }

    pub fn dialog(&self) -> Option<&Dialog> {
        match self {
            Self::Dialog(dialog) => Some(dialog),
            Self::Nothing | Self::Help(_) => None,
        }
    }
}
