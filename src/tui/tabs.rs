//! The panes, and the tabs in each.

use super::widget::Syntax;
use crate::wording::{marked, tr, translated};

const RULE_EXAMPLE: &str = r#"
[[rules]]
path = "/age"
check = "value < 130"
message = "must be under 130""#;
const TURNS_EXAMPLE: &str = r#"
[user]
Two teas, please.
[assistant]
{"tea": 2}"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    Request,
    Contract,
    Output,
    Errors,
    Feedback,
}

/// With their titles, in the order in which they are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tab {
    Prompt,
    Input,
    System,
    Turns,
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
    pub const ALL: [Self; 17] = [
        Self::Prompt,
        Self::Input,
        Self::System,
        Self::Turns,
        Self::Sent,
        Self::Schema,
        Self::Rules,
        Self::Sketch,
        Self::Settings,
        Self::Raw,
        Self::Cleaned,
        Self::Diff,
        Self::Wire,
        Self::Scratch,
        Self::Paste,
        Self::Errors,
        Self::Feedback,
    ];

    /// The title in English.
    pub fn name(self) -> &'static str {
        match self {
            Self::Prompt => marked!("Prompt"),
            Self::Input => marked!("Input"),
            Self::System => marked!("System"),
            Self::Turns => marked!("Turns"),
            Self::Sent => marked!("Sent"),
            Self::Schema => marked!("Schema"),
            Self::Rules => marked!("Rules"),
            Self::Sketch => marked!("Sketch"),
            Self::Settings => marked!("Settings"),
            Self::Raw => marked!("Raw output"),
            Self::Cleaned => marked!("Cleaned"),
            Self::Diff => marked!("Diff"),
            Self::Wire => marked!("Wire"),
            Self::Scratch => marked!("Scratch"),
            Self::Paste => marked!("Paste"),
            Self::Errors => marked!("Errors"),
            Self::Feedback => marked!("Fed back to the model"),
        }
    }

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
        translated(self.name())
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
    pub fn when_empty(self) -> String {
        match self {
            Self::Rules => tr!("No rules. Enter edits; for example:") + RULE_EXAMPLE,
            Self::Turns => {
                tr!("No turns before the prompt. Enter edits; for example:") + TURNS_EXAMPLE
            }
            Self::Paste => tr!(
                "The request is on the clipboard, and under Sent. Paste the reply here, then \
                 press F5."
            ),
            Self::Sketch => tr!("schema_style is none, or the task has an error."),
            Self::Feedback => tr!("Nothing was sent back from here."),
            _ if self.kind() == TabKind::Saved => tr!("Empty. Enter edits it."),
            _ => String::new(),
        }
    }
}
