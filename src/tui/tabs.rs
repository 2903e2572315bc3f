//! The panes, and the tabs in each.

use super::widget::Syntax;
use crate::named::{Named, named_enum};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    Request,
    Contract,
    Output,
    Errors,
    Feedback,
}

named_enum!(
    /// With their titles, in the order in which they are shown.
    #[derive(PartialOrd, Ord)]
    Tab {
        Prompt = "Prompt",
        Input = "Input",
        System = "System",
        Turns = "Turns",
        Sent = "Sent",
        Schema = "Schema",
        Rules = "Rules",
        Sketch = "Sketch",
        Settings = "Settings",
        Raw = "Raw output",
        Cleaned = "Cleaned",
        Diff = "Diff",
        Wire = "Wire",
        Scratch = "Scratch",
        Paste = "Paste",
        Errors = "Errors",
        Feedback = "Fed back to the model",
    }
);

/// Where a tab's text comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TabKind {
    /// The user writes it, and it is saved with the task.
    Saved,
    /// The user writes it, and it is not kept.
    Typed,
    /// `content::text_of` works it out.
    Derived,
}

impl Pane {
    pub const ALL: [Self; 5] = [
        Self::Request,
        Self::Contract,
        Self::Output,
        Self::Errors,
        Self::Feedback,
    ];

    pub fn tabs(self) -> impl Iterator<Item = Tab> {
        Tab::all().filter(move |tab| tab.pane() == self)
    }

    pub fn first_tab(self) -> Tab {
        match self {
            Self::Request => Tab::Prompt,
            Self::Contract => Tab::Schema,
            Self::Output => Tab::Raw,
            Self::Errors => Tab::Errors,
            Self::Feedback => Tab::Feedback,
        }
    }
}

impl Tab {
    fn row(self) -> (Pane, TabKind, Syntax) {
        use TabKind::{Derived, Saved, Typed};
        match self {
            Self::Prompt => (Pane::Request, Saved, Syntax::Plain),
            Self::Input => (Pane::Request, Saved, Syntax::Plain),
            Self::System => (Pane::Request, Saved, Syntax::Plain),
            Self::Turns => (Pane::Request, Saved, Syntax::Plain),
            Self::Sent => (Pane::Request, Derived, Syntax::Plain),
            Self::Schema => (Pane::Contract, Saved, Syntax::Json),
            Self::Rules => (Pane::Contract, Saved, Syntax::Json),
            Self::Sketch => (Pane::Contract, Derived, Syntax::Json),
            Self::Settings => (Pane::Contract, Saved, Syntax::Json),
            Self::Raw => (Pane::Output, Derived, Syntax::Json),
            Self::Cleaned => (Pane::Output, Derived, Syntax::Json),
            Self::Diff => (Pane::Output, Derived, Syntax::Marked),
            Self::Wire => (Pane::Output, Derived, Syntax::Json),
            Self::Scratch => (Pane::Output, Typed, Syntax::Json),
            Self::Paste => (Pane::Output, Typed, Syntax::Json),
            Self::Errors => (Pane::Errors, Derived, Syntax::Marked),
            Self::Feedback => (Pane::Feedback, Derived, Syntax::Plain),
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied()
    }

    pub fn saved() -> impl Iterator<Item = Self> {
        Self::all().filter(|tab| tab.kind() == TabKind::Saved)
    }

    pub fn title(self) -> &'static str {
        self.name()
    }

    pub fn pane(self) -> Pane {
        let (pane, _, _) = self.row();
        pane
    }

    pub fn kind(self) -> TabKind {
        let (_, kind, _) = self.row();
        kind
    }

    pub fn syntax(self) -> Syntax {
        let (_, _, syntax) = self.row();
        syntax
    }

    /// Errors name lines in these.
    pub fn has_line_numbers(self) -> bool {
        matches!(
            self,
            Self::Schema | Self::Rules | Self::Settings | Self::Raw | Self::Scratch
        )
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
            Self::Rules => {
                "No rules. Enter edits; for example:\n\
                 [[rules]]\n\
                 path = \"/age\"\n\
                 check = \"value < 130\"\n\
                 message = \"must be under 130\""
            }
            Self::Turns => {
                "No turns before the prompt. Enter edits; for example:\n\
                 [user]\n\
                 Two teas, please.\n\
                 [assistant]\n\
                 {\"tea\": 2}"
            }
            Self::Paste => {
                "The request is on the clipboard, and under Sent. Paste the reply here, then \
                 press F5."
            }
            Self::Sketch => "schema_style is none, or the task has an error.",
            Self::Feedback => "Nothing was sent back from here.",
            _ if self.kind() == TabKind::Saved => "Empty. Enter edits it.",
            _ => "",
        }
    }
}
