//! The panes, the tabs in each, and the buffer behind every tab.

use super::widget::{Buffer, Syntax};
use std::ops::{Index, IndexMut};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    Request,
    Contract,
    Output,
    Errors,
    Feedback,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Prompt,
    Input,
    System,
    Sent,
    Schema,
    Rules,
    Sketch,
    Settings,
    Raw,
    Cleaned,
    Diff,
    Wire,
    Scratch,
    Paste,
    Errors,
    Feedback,
}

/// In the order of `Tab`.
const TABS: [(Tab, &str, Pane, Syntax); 16] = [
    (Tab::Prompt, "Prompt", Pane::Request, Syntax::Plain),
    (Tab::Input, "Input", Pane::Request, Syntax::Plain),
    (Tab::System, "System", Pane::Request, Syntax::Plain),
    (Tab::Sent, "Sent", Pane::Request, Syntax::Plain),
    (Tab::Schema, "Schema", Pane::Contract, Syntax::Json),
    (Tab::Rules, "Rules", Pane::Contract, Syntax::Json),
    (Tab::Sketch, "Sketch", Pane::Contract, Syntax::Json),
    (Tab::Settings, "Settings", Pane::Contract, Syntax::Json),
    (Tab::Raw, "Raw output", Pane::Output, Syntax::Json),
    (Tab::Cleaned, "Cleaned", Pane::Output, Syntax::Json),
    (Tab::Diff, "Diff", Pane::Output, Syntax::Marked),
    (Tab::Wire, "Wire", Pane::Output, Syntax::Json),
    (Tab::Scratch, "Scratch", Pane::Output, Syntax::Json),
    (Tab::Paste, "Paste", Pane::Output, Syntax::Json),
    (Tab::Errors, "Errors", Pane::Errors, Syntax::Marked),
    (
        Tab::Feedback,
        "Fed back to the model",
        Pane::Feedback,
        Syntax::Plain,
    ),
];

impl Pane {
    pub const ALL: [Self; 5] = [
        Self::Request,
        Self::Contract,
        Self::Output,
        Self::Errors,
        Self::Feedback,
    ];

    pub fn tabs(self) -> impl Iterator<Item = Tab> {
        TABS.iter()
            .filter(move |(_, _, pane, _)| *pane == self)
            .map(|(tab, ..)| *tab)
    }
}

impl Tab {
    /// What each pane opens on.
    pub const FIRST: [Self; 5] = [
        Self::Prompt,
        Self::Schema,
        Self::Raw,
        Self::Errors,
        Self::Feedback,
    ];
    /// The tabs whose text is saved to files.
    pub const SAVED: [Self; 6] = [
        Self::Prompt,
        Self::Input,
        Self::System,
        Self::Schema,
        Self::Rules,
        Self::Settings,
    ];

    pub fn title(self) -> &'static str {
        TABS[self as usize].1
    }

    pub fn pane(self) -> Pane {
        TABS[self as usize].2
    }

    /// For `$EDITOR`'s syntax colours.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Schema | Self::Scratch | Self::Cleaned => ".json",
            Self::Rules | Self::Settings => ".toml",
            _ => ".txt",
        }
    }

    /// What an empty tab says.
    pub fn when_empty(self) -> &'static str {
        match self {
            Self::Prompt | Self::Input | Self::System | Self::Schema | Self::Settings => {
                "Empty. Enter edits it."
            }
            Self::Rules => {
                "No rules. Enter edits; for example:\n[[rules]]\npath = \"/age\"\ncheck = \"value < 130\"\nmessage \
                 = \"must be under 130\""
            }
            Self::Paste => {
                "The request is on the clipboard, and under Sent. Paste the reply here, then press F5."
            }
            Self::Sketch => "schema_style is none, or the task has an error.",
            Self::Feedback => "Nothing was sent back from here.",
            _ => "",
        }
    }
}

pub struct Buffers([Buffer; TABS.len()]);

impl Default for Buffers {
    fn default() -> Self {
        Self(TABS.map(|(_, _, _, syntax)| {
            let mut buffer = Buffer::default();
            buffer.syntax = syntax;
            buffer
        }))
    }
}

impl Index<Tab> for Buffers {
    type Output = Buffer;

    fn index(&self, tab: Tab) -> &Buffer {
        &self.0[tab as usize]
    }
}

impl IndexMut<Tab> for Buffers {
    fn index_mut(&mut self, tab: Tab) -> &mut Buffer {
        &mut self.0[tab as usize]
    }
}
