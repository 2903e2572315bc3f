//! What went wrong with a reply in a way that its text cannot show.

use crate::issue::{FaultKind, Issue, IssueKind, Span, Stage};
use crate::json::Path;
use crate::task::settings::Mode;
use crate::text::clip;
use crate::wording::for_model;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slip {
    /// The server filed the JSON under reasoning, and the text is taken from there.
    AnswerAsReasoning,
    /// The model reasoned, and gave no answer.
    OnlyReasoning,
    /// The text is the arguments of a call to the tool of this name.
    OtherTool(String),
    /// The text is the arguments of several calls, which may be pieces of one.
    BrokenCalls,
    /// The server checked the reply itself, and sent these words in its place.
    Rejected(String),
}

impl Slip {
    /// Why `text` is not the answer, whatever it holds. Nothing if it may be.
    pub fn issue(&self, text: &str, mode: Mode, tool: &str) -> Option<Issue> {
        let demand = match mode {
            Mode::Tool => for_model!("give the JSON in one call to `{tool}`", tool),
            Mode::Prompt | Mode::Json | Mode::Strict => {
                for_model!("give the JSON as the reply's text")
            }
        };
        let (kind, problem) = match self {
            Self::AnswerAsReasoning => return None,
            Self::OnlyReasoning => (
                FaultKind::ReasoningOnly,
                for_model!("is empty, and all that was written came as reasoning"),
            ),
            Self::OtherTool(name) => (
                FaultKind::WrongCall,
                for_model!(
                    "calls `{name}`, and there is no such tool",
                    name = clip(name, 80)
                ),
            ),
            Self::BrokenCalls => (
                FaultKind::WrongCall,
                for_model!("is several tool calls, and not all of them hold JSON"),
            ),
            Self::Rejected(words) => (
                FaultKind::Rejected,
                for_model!(
                    "was rejected by the server ({words})",
                    words = clip(words, 400)
                ),
            ),
        };
        Some(Path::default().issue(
            Stage::Syntax,
            IssueKind::Syntax(kind),
            Span::new(0, text.len()),
            for_model!("{problem}; {demand}", problem, demand),
        ))
    }

    /// The part of it that a server or a model wrote.
    pub fn words(&self) -> &str {
        match self {
            Self::OtherTool(words) | Self::Rejected(words) => words,
            Self::AnswerAsReasoning | Self::OnlyReasoning | Self::BrokenCalls => "",
        }
    }
}
