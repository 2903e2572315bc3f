//! The marks that models put around an answer: fences, reasoning blocks and template tokens.

use super::EditKind;
use super::parser::is_word;

const REASONING_TAGS: &[&str] = &[
    "think",
    "thinking",
    "thought",
    "thoughts",
    "reasoning",
    "reflection",
    "scratchpad",
    "analysis",
    "seed:think",
    "inner_monologue",
    "思考",
    "推論",
];
/// An element named with one of these is the whole answer, whatever is beside it.
const ANSWER_WORDS: &[&str] = &[
    "answer", "final", "json", "output", "response", "result", "tool", "回答", "出力",
];
/// Reasoning marks that are not XML tags, each with what may end it.
const REASONING_MARKS: &[(&str, &[&str])] = &[
    ("<|channel|>analysis", &["<|end|>", "<|channel|>final"]),
    ("<|channel>thought", &["<channel|>"]),
    ("<|begin_of_thought|>", &["<|end_of_thought|>"]),
    ("<|START_THINKING|>", &["<|END_THINKING|>"]),
    ("<details type=\"reasoning\"", &["</details>"]),
    ("Thinking...\n", &["...done thinking."]),
    ("[THINK]", &["[/THINK]"]),
    ("◁think▷", &["◁/think▷"]),
    ("```thinking", &["\n```"]),
    ("```thought", &["\n```"]),
    ("```reasoning", &["\n```"]),
];

pub(super) enum Mark {
    /// Something to skip, and its length.
    Skip(EditKind, usize),
    /// The end of reasoning whose start was in the prompt, and its length.
    ReasoningEnd(usize),
    UnclosedReasoning,
}

/// The mark that `text` begins with.
pub(super) fn mark(text: &str) -> Option<Mark> {
    // What is left of gpt-oss's channel marks once special tokens are stripped.
    if text.starts_with("assistantfinal") {
        return Some(Mark::ReasoningEnd("assistantfinal".len()));
    }
    if let Some(token) = ["<![CDATA[", "]]>"]
        .iter()
        .find(|token| text.starts_with(**token))
    {
        return Some(Mark::Skip(EditKind::WrapperToken, token.len()));
    }
    if !text.starts_with(['<', '[', '`', '~', '◁', 'T']) {
        return None;
    }
    let reasoning = |end: Option<usize>| {
        Some(end.map_or(Mark::UnclosedReasoning, |end| {
            Mark::Skip(EditKind::Reasoning, end)
        }))
    };
    for (opener, closers) in REASONING_MARKS {
        if text.starts_with(opener) {
            let ends_at = |at: usize| {
                closers
                    .iter()
                    .find(|closer| text[at..].starts_with(**closer))
                    .map(|closer| at + closer.len())
            };
            return reasoning(text.char_indices().skip(1).find_map(|(at, _)| ends_at(at)));
        }
        if !opener.starts_with('`')
            && !opener.starts_with("<|channel|")
            && !opener.starts_with("<details")
            && text.starts_with(closers[0])
        {
            return Some(Mark::ReasoningEnd(closers[0].len()));
        }
    }
    if let Some(tag) = tag(text) {
        return match (tag.is_reasoning(), tag.closes) {
            (true, true) => Some(Mark::ReasoningEnd(tag.length)),
            (true, false) => reasoning(
                closing_tags(text)
                    .find(|(_, other)| other.name.eq_ignore_ascii_case(tag.name))
                    .map(|(at, other)| at + other.length),
            ),
            (false, _) => Some(Mark::Skip(EditKind::WrapperToken, tag.length)),
        };
    }
    fence(text)
        .map(|length| Mark::Skip(EditKind::CodeFence, length))
        .or_else(|| bracket_token(text).map(|length| Mark::Skip(EditKind::WrapperToken, length)))
}

/// Where the last closing reasoning tag that ends its line begins. One in a JSON string rarely does.
pub(super) fn last_reasoning_end(text: &str) -> Option<usize> {
    closing_tags(text)
        .filter(|(at, tag)| tag.is_reasoning() && text[at + tag.length..].starts_with(['\n', '\r']))
        .map(|(at, _)| at)
        .last()
}

/// Whether a value lies as the list does in `<name>Al</name><tags>[…]</tags>`.
pub(super) fn is_element_among_others(before: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end(), after.trim_start());
    let (Some((lead, opening)), Some(closing)) = (last_tag(before), tag(after)) else {
        return false;
    };
    let is_element = !opening.closes && closing.closes && opening.name == closing.name;
    let previous = closing_tags(lead)
        .last()
        .map(|(_, tag)| tag)
        .filter(|_| lead.trim_end().ends_with('>'));
    let next = tag(after[closing.length..].trim_start()).filter(|tag| !tag.closes);
    is_element && !opening.names_the_answer() && previous.iter().chain(&next).any(Tag::holds_data)
}

struct Tag<'t> {
    name: &'t str,
    closes: bool,
    length: usize,
}

impl Tag<'_> {
    fn is_reasoning(&self) -> bool {
        REASONING_TAGS
            .iter()
            .any(|name| name.eq_ignore_ascii_case(self.name))
    }

    fn names_the_answer(&self) -> bool {
        let name = self.name.to_lowercase();
        ANSWER_WORDS.iter().any(|word| name.contains(word))
    }

    /// Neither reasoning nor a template token.
    fn holds_data(&self) -> bool {
        !self.is_reasoning() && self.name.chars().all(is_word)
    }
}

/// `<answer>`, `</think>`, `<think step="1">` or `<|im_end|>`.
fn tag(text: &str) -> Option<Tag<'_>> {
    let body = text.strip_prefix('<')?;
    let (end, _) = body
        .char_indices()
        .take(60)
        .take_while(|(_, c)| !"<{[\n".contains(*c))
        .find(|(_, c)| *c == '>')?;
    let name = body[..end].trim_start_matches('/').split(' ').next()?;
    name.starts_with(|c: char| c.is_alphabetic() || "_|｜".contains(c))
        .then(|| Tag {
            name,
            closes: body.starts_with('/'),
            length: end + 2,
        })
}

/// The tag that `text` ends with, and what comes before it.
fn last_tag(text: &str) -> Option<(&str, Tag<'_>)> {
    let (lead, rest) = text.split_at(text.rfind('<')?);
    Some((lead, tag(rest).filter(|tag| tag.length == rest.len())?))
}

fn closing_tags(text: &str) -> impl Iterator<Item = (usize, Tag<'_>)> {
    text.match_indices("</")
        .filter_map(|(at, _)| Some((at, tag(&text[at..])?)))
}

/// Three or more backticks or tildes, and the language after them.
fn fence(text: &str) -> Option<usize> {
    if !text.starts_with("```") && !text.starts_with("~~~") {
        return None;
    }
    let after = text.trim_start_matches(['`', '~']);
    let language = if after.starts_with(|c: char| c.is_ascii_alphabetic()) {
        after.bytes().take_while(u8::is_ascii_alphanumeric).count()
    } else {
        0
    };
    Some(text.len() - after.len() + language)
}

/// `[RESULT]`, `[/INST]` or `[[ ## answer ## ]]`.
fn bracket_token(text: &str) -> Option<usize> {
    let near = &text[..text.floor_char_boundary(64)];
    if near.starts_with("[[ ##") {
        return near.find("## ]]").map(|at| at + 5);
    }
    let (body, _) = near.strip_prefix('[')?.split_once(']')?;
    let name = body.trim_start_matches('/');
    let is_token = name.len() > 1
        && name
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        && !["TRUE", "FALSE", "NULL"].contains(&name);
    is_token.then_some(body.len() + 2)
}
