//! The record of what cleanup changed in a reply.

use crate::issue::Span;
use crate::wording::marked;
use serde::{Deserialize, Serialize};

/// One edit that cleanup made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub kind: EditKind,
    pub span: Span,
}

impl Edit {
    pub(in crate::json) fn new(kind: EditKind, span: Span) -> Self {
        Self { kind, span }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EditKind {
    CodeFence,
    Prose,
    Reasoning,
    AnswerAsReasoning,
    WrapperToken,
    OtherCandidate,
    RepeatedAnswer,
    RepeatedMember,
    TrailingComma,
    MissingComma,
    Comment,
    Quotes,
    FullWidth,
    PythonLiteral,
    BareKey,
    ControlCharacter,
    InvalidEscape,
    InnerQuote,
    InvisibleSpace,
    EndlessBlanks,
    DoubledBrace,
    NumberForm,
    DoubleEncoded,
    StandInNull,
    MapAsPairs,
    ToolCall,
    MissingList,
}

impl EditKind {
    /// What was found, in words.
    pub fn name(self) -> &'static str {
        match self {
            Self::CodeFence => marked!("code fence"),
            Self::Prose => marked!("prose"),
            Self::Reasoning => marked!("reasoning block"),
            Self::AnswerAsReasoning => marked!("answer sent as reasoning"),
            Self::WrapperToken => marked!("wrapper token"),
            Self::OtherCandidate => marked!("other JSON value"),
            Self::RepeatedAnswer => marked!("repeated answer"),
            Self::RepeatedMember => marked!("repeated member"),
            Self::TrailingComma => marked!("trailing comma"),
            Self::Comment => marked!("comment"),
            Self::InvisibleSpace => marked!("invisible space"),
            Self::EndlessBlanks => marked!("endless blanks after the value"),
            Self::DoubledBrace => marked!("doubled brace"),
            Self::StandInNull => marked!("null for an absent key"),
            Self::MapAsPairs => marked!("map written as pairs"),
            Self::ToolCall => marked!("tool call as text"),
            Self::MissingList => marked!("items without their list"),
            Self::MissingComma => marked!("missing comma"),
            Self::Quotes => marked!("non-JSON quotes"),
            Self::FullWidth => marked!("full-width punctuation"),
            Self::PythonLiteral => marked!("Python literal"),
            Self::BareKey => marked!("unquoted key"),
            Self::ControlCharacter => marked!("raw control character"),
            Self::InvalidEscape => marked!("invalid escape"),
            Self::InnerQuote => marked!("unescaped quote"),
            Self::NumberForm => marked!("loose number spelling"),
            Self::DoubleEncoded => marked!("double-encoded JSON"),
        }
    }

    /// Whether mending removes what was found, rather than rewrites it.
    pub fn removes(self) -> bool {
        match self {
            Self::CodeFence
            | Self::Prose
            | Self::Reasoning
            | Self::WrapperToken
            | Self::OtherCandidate
            | Self::RepeatedAnswer
            | Self::RepeatedMember
            | Self::TrailingComma
            | Self::Comment
            | Self::InvisibleSpace
            | Self::EndlessBlanks
            | Self::DoubledBrace
            | Self::ToolCall
            | Self::StandInNull => true,
            Self::MissingComma
            | Self::AnswerAsReasoning
            | Self::Quotes
            | Self::FullWidth
            | Self::PythonLiteral
            | Self::BareKey
            | Self::ControlCharacter
            | Self::InvalidEscape
            | Self::InnerQuote
            | Self::NumberForm
            | Self::DoubleEncoded
            | Self::MissingList
            | Self::MapAsPairs => false,
        }
    }
}
