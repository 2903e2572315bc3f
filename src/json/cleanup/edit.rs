//! The record of what cleanup changed in a reply.

use crate::issue::Span;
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
            Self::CodeFence => "code fence",
            Self::Prose => "prose",
            Self::Reasoning => "reasoning block",
            Self::AnswerAsReasoning => "answer sent as reasoning",
            Self::WrapperToken => "wrapper token",
            Self::OtherCandidate => "other JSON value",
            Self::RepeatedAnswer => "repeated answer",
            Self::RepeatedMember => "repeated member",
            Self::TrailingComma => "trailing comma",
            Self::Comment => "comment",
            Self::InvisibleSpace => "invisible space",
            Self::EndlessBlanks => "endless blanks after the value",
            Self::DoubledBrace => "doubled brace",
            Self::StandInNull => "null for an absent key",
            Self::MapAsPairs => "map written as pairs",
            Self::ToolCall => "tool call as text",
            Self::MissingList => "items without their list",
            Self::MissingComma => "missing comma",
            Self::Quotes => "non-JSON quotes",
            Self::FullWidth => "full-width punctuation",
            Self::PythonLiteral => "Python literal",
            Self::BareKey => "unquoted key",
            Self::ControlCharacter => "raw control character",
            Self::InvalidEscape => "invalid escape",
            Self::InnerQuote => "unescaped quote",
            Self::NumberForm => "loose number spelling",
            Self::DoubleEncoded => "double-encoded JSON",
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
