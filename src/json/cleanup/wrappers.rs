//! What models put around an answer: fences, reasoning blocks and template tokens.

use super::EditKind;
use super::tags::{self, Tag};

/// How far the end of a token such as `[RESULT]` is looked for. The bound keeps the scan linear.
const LONGEST_TOKEN_BYTES: usize = 64;

/// What is left of gpt-oss's channel marks once special tokens are stripped.
const STRIPPED_FINAL_CHANNEL: &str = "assistantfinal";

/// What a model's command line prints after the reasoning. Its opener is easily lost in copying.
const DONE_THINKING: &str = "...done thinking.";

const CDATA_TOKENS: &[&str] = &["<![CDATA[", "]]>"];

/// The ways to mark reasoning, other than XML tags.
const REASONING_MARKS: &[ReasoningMarks] = &[
    ReasoningMarks::new("<|channel|>analysis", &["<|end|>", "<|channel|>final"]),
    ReasoningMarks::new("<|channel>thought", &["<channel|>"]),
    ReasoningMarks::new("<|think|>", &["<|/think|>", "<|end|>"]),
    ReasoningMarks::new("<|begin_of_thought|>", &["<|end_of_thought|>"]),
    ReasoningMarks::new("<|START_THINKING|>", &["<|END_THINKING|>"]),
    ReasoningMarks::new("<details type=\"reasoning\"", &["</details>"]),
    ReasoningMarks::new("Thinking...\n", &[DONE_THINKING]),
    ReasoningMarks::new("[THINK]", &["[/THINK]"]),
    ReasoningMarks::new("◁think▷", &["◁/think▷"]),
    ReasoningMarks::new("```thinking", &["\n```"]),
    ReasoningMarks::new("```thought", &["\n```"]),
    ReasoningMarks::new("```reasoning", &["\n```"]),
];

/// The closers that mean nothing else, and so end reasoning even with no opener in the reply.
const LONE_CLOSERS: &[&str] = &[
    "<channel|>",
    "<|end_of_thought|>",
    "<|END_THINKING|>",
    "[/THINK]",
    "◁/think▷",
    DONE_THINKING,
];

/// What starts a reasoning block, and what may end it.
struct ReasoningMarks {
    opener: &'static str,
    closers: &'static [&'static str],
}

impl ReasoningMarks {
    const fn new(opener: &'static str, closers: &'static [&'static str]) -> Self {
        Self { opener, closers }
    }

    /// The length of the block that `text` begins with, or nothing if it is never closed.
    fn block_length(&self, text: &str) -> Option<usize> {
        for (at, _) in text.char_indices().skip(1) {
            if let Some(length) = prefix_length(&text[at..], self.closers) {
                return Some(at + length);
            }
        }
        None
    }
}

/// Text that is around the answer and no part of it. Lengths are in bytes.
pub(super) enum Wrapper {
    Skip {
        kind: EditKind,
        length: usize,
    },
    /// The end of reasoning whose start was in the prompt.
    ReasoningEnd {
        length: usize,
    },
    UnclosedReasoning,
}

impl Wrapper {
    /// The wrapper that `text` begins with.
    pub fn starting(text: &str) -> Option<Self> {
        if text.starts_with(STRIPPED_FINAL_CHANNEL) {
            let length = STRIPPED_FINAL_CHANNEL.len();
            return Some(Self::ReasoningEnd { length });
        }
        if let Some(length) = prefix_length(text, CDATA_TOKENS) {
            return Some(Self::token(length));
        }
        // This runs at every character of prose, and all that follows begins with one of these.
        if !text.starts_with(['<', '[', '`', '~', '◁', 'T']) && !text.starts_with(DONE_THINKING) {
            return None;
        }
        for marks in REASONING_MARKS {
            if text.starts_with(marks.opener) {
                return Some(Self::reasoning(marks.block_length(text)));
            }
        }
        if let Some(length) = prefix_length(text, LONE_CLOSERS) {
            return Some(Self::ReasoningEnd { length });
        }
        if let Some(tag) = Tag::starting(text) {
            return Some(Self::from_tag(&tag, text));
        }
        if let Some(length) = fence_length(text) {
            let kind = EditKind::CodeFence;
            return Some(Self::Skip { kind, length });
        }
        bracket_token_length(text).map(Self::token)
    }

    /// `text` begins with `tag`.
    fn from_tag(tag: &Tag<'_>, text: &str) -> Self {
        if !tag.is_reasoning() {
            Self::token(tag.length)
        } else if tag.closes {
            Self::ReasoningEnd { length: tag.length }
        } else {
            Self::reasoning(tags::end_of_element(text, tag.name))
        }
    }

    fn token(length: usize) -> Self {
        let kind = EditKind::WrapperToken;
        Self::Skip { kind, length }
    }

    fn reasoning(length: Option<usize>) -> Self {
        let kind = EditKind::Reasoning;
        match length {
            Some(length) => Self::Skip { kind, length },
            None => Self::UnclosedReasoning,
        }
    }
}

/// Where the last mark that closes reasoning and ends its line begins.
/// One in a JSON string rarely ends its line.
pub(super) fn last_reasoning_end(text: &str) -> Option<usize> {
    let tags = tags::closing_tags(text)
        .filter(|(_, tag)| tag.is_reasoning())
        .map(|(at, tag)| (at, tag.length));
    let others = LONE_CLOSERS
        .iter()
        .flat_map(|closer| text.match_indices(closer))
        .map(|(at, closer)| (at, closer.len()));
    tags.chain(others)
        .filter(|(at, length)| text[at + length..].starts_with(['\n', '\r']))
        .map(|(at, _)| at)
        .max()
}

/// The length of the first of `prefixes` that `text` begins with.
fn prefix_length(text: &str, prefixes: &[&str]) -> Option<usize> {
    let prefix = prefixes.iter().find(|prefix| text.starts_with(**prefix))?;
    Some(prefix.len())
}

/// Three or more backticks or tildes, and the language after them.
fn fence_length(text: &str) -> Option<usize> {
    if !text.starts_with("```") && !text.starts_with("~~~") {
        return None;
    }
    let mut after = text.trim_start_matches(['`', '~']);
    if after.starts_with(|c: char| c.is_ascii_alphabetic()) {
        after = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    }
    Some(text.len() - after.len())
}

/// `[RESULT]`, `[/INST]` or `[[ ## answer ## ]]`.
fn bracket_token_length(text: &str) -> Option<usize> {
    let near = &text[..text.floor_char_boundary(LONGEST_TOKEN_BYTES)];
    if near.starts_with("[[ ##") {
        let closer = "## ]]";
        return Some(near.find(closer)? + closer.len());
    }
    let (body, _) = near.strip_prefix('[')?.split_once(']')?;
    let name = body.trim_start_matches('/');
    let is_capitals = name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_literal = matches!(name, "TRUE" | "FALSE" | "NULL");
    if name.len() < 2 || !is_capitals || is_literal {
        return None;
    }
    Some(body.len() + "[]".len())
}
