//! A mistake or a lint, placed in the tab that holds it.

use crate::error::{Error, Part};
use crate::files::{task_text, turns_text};
use crate::issue::Span;
use crate::json::cleanup;
use crate::text::line_column;
use crate::tui::parts::Buffers;
use crate::tui::tabs::Tab;
use crate::wording::{shown, tr};

#[derive(Clone)]
pub struct Problem {
    pub tab: Tab,
    pub span: Option<Span>,
    pub message: String,
    pub kind: ProblemKind,
}

/// The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    Mistake,
    /// The schema checks less than it says.
    Unchecked,
    Advice,
}

impl Problem {
    /// A mistake whose tab is known already.
    pub(super) fn in_tab(tab: Tab, error: Error) -> Self {
        Self {
            tab,
            span: error.span,
            message: shown(error.message),
            kind: ProblemKind::Mistake,
        }
    }

    pub fn mistake(error: Error, buffers: &Buffers) -> Self {
        match error.part {
            Some(Part::Prompt) => Self::in_tab(Tab::Prompt, error),
            Some(Part::System) => Self::in_tab(Tab::System, error),
            Some(Part::Input) => Self::in_tab(Tab::Input, error.at(None)),
            Some(Part::Schema) => Self::in_schema(error, buffers[Tab::Schema].text()),
            Some(rule @ Part::Rule(_)) => {
                let span = task_text::span_of(buffers[Tab::Rules].text(), rule, None);
                Self::in_tab(Tab::Rules, error.at(span))
            }
            Some(Part::Turn(index)) => {
                let span = turns_text::span_of(buffers[Tab::Turns].text(), index, error.span);
                Self::in_tab(Tab::Turns, error.at(span))
            }
            Some(Part::Settings) | None => Self::in_tab(Tab::Settings, error.at(None)),
        }
    }

    fn in_schema(error: Error, schema: &str) -> Self {
        let mut problem = Self::in_tab(Tab::Schema, error);
        if cleanup::strict(schema).is_err() && cleanup::clean(schema, &|_| true).is_ok() {
            problem.message += &tr!(", or use \"Mend and format this JSON\" in Ctrl+P");
        }
        problem
    }

    pub(super) fn lint(kind: ProblemKind, finding: Error, buffers: &Buffers) -> Self {
        Self {
            kind,
            ..Self::mistake(finding, buffers)
        }
    }

    /// The message, after the number of its line.
    pub fn describe(&self, buffers: &Buffers) -> String {
        let Some(span) = self.span else {
            return self.message.clone();
        };
        let (line, _) = line_column(buffers[self.tab].text(), span.start);
        tr!("line {line}: {message}", line, message = self.message)
    }

    /// Whether it keeps the task from running.
    pub fn is_fatal(&self) -> bool {
        self.kind == ProblemKind::Mistake
    }
}
