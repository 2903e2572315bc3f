//! XML-like tags around an answer, and what their names say.

use super::chars::is_word;

/// How far a tag's `>` is looked for. The bound keeps the scan linear.
const LONGEST_TAG_CHARS: usize = 60;

const REASONING_TAGS: &[&str] = &[
    "think",
    "thinking",
    "thought",
    "thoughts",
    "reasoning",
    "reflection",
    "scratchpad",
    "analysis",
    "inner_monologue",
    "思考",
    "推論",
];

/// These also mark reasoning as part of a name, as in `<thought_process>`.
const REASONING_WORDS: &[&str] = &[
    "think",
    "thinking",
    "thought",
    "thoughts",
    "reasoning",
    "scratchpad",
];

/// With one of these, such a name is a switch or a lone mark, as `<no_think>` is.
const SWITCH_WORDS: &[&str] = &["no", "off", "end", "mode", "budget", "effort"];

/// An element named with one of these is the whole answer, whatever is beside it.
const ANSWER_WORDS: &[&str] = &[
    "answer", "final", "json", "output", "response", "result", "tool", "回答", "出力",
];

/// `<answer>`, `</think>`, `<think step="1">` or `<|im_end|>`.
pub(super) struct Tag<'t> {
    pub name: &'t str,
    pub closes: bool,
    /// In bytes, with both angle brackets.
    pub length: usize,
}

impl<'t> Tag<'t> {
    /// The tag that `text` begins with.
    pub fn starting(text: &'t str) -> Option<Self> {
        let body = text.strip_prefix('<')?;
        let (end, _) = body
            .char_indices()
            .take(LONGEST_TAG_CHARS)
            .take_while(|(_, c)| !matches!(c, '<' | '{' | '[' | '\n'))
            .find(|(_, c)| *c == '>')?;
        let name = body[..end].trim_start_matches('/').split(' ').next()?;
        if !name.starts_with(|c: char| c.is_alphabetic() || matches!(c, '_' | '|' | '｜')) {
            return None;
        }
        Some(Self {
            name,
            closes: body.starts_with('/'),
            length: end + "<>".len(),
        })
    }

    /// The tag that `text` ends with.
    pub fn ending(text: &'t str) -> Option<Self> {
        let last = &text[text.rfind('<')?..];
        Self::starting(last).filter(|tag| tag.length == last.len())
    }

    pub fn is_reasoning(&self) -> bool {
        // Makers put a namespace first, as in `<mm:think>`.
        let name = self.name.rsplit(':').next().unwrap_or(self.name);
        if is_among(name, REASONING_TAGS) {
            return true;
        }
        let has = |words: &[&str]| name.split(['_', '-']).any(|word| is_among(word, words));
        has(REASONING_WORDS)
            && !has(SWITCH_WORDS)
            && name.chars().all(is_word)
            && !self.names_the_answer()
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

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| other.eq_ignore_ascii_case(word))
}

/// Where the first tag that closes `name` ends.
pub(super) fn end_of_element(text: &str, name: &str) -> Option<usize> {
    let (at, tag) = closing_tags(text).find(|(_, tag)| tag.name.eq_ignore_ascii_case(name))?;
    Some(at + tag.length)
}

/// Whether a value lies as the list does in `<name>Al</name><tags>[…]</tags>`.
pub(super) fn is_element_among_others(before: &str, after: &str) -> bool {
    let before = before.trim_end();
    let after = after.trim_start();
    let Some(opening) = Tag::ending(before) else {
        return false;
    };
    let Some(closing) = Tag::starting(after) else {
        return false;
    };
    let is_element = !opening.closes && closing.closes && opening.name == closing.name;
    if !is_element || opening.names_the_answer() {
        return false;
    }
    ends_with_data_element(&before[..before.len() - opening.length])
        || starts_with_data_element(&after[closing.length..])
}

fn ends_with_data_element(text: &str) -> bool {
    if !text.trim_end().ends_with('>') {
        return false;
    }
    let last = closing_tags(text).last();
    last.is_some_and(|(_, tag)| tag.holds_data())
}

fn starts_with_data_element(text: &str) -> bool {
    Tag::starting(text.trim_start()).is_some_and(|tag| !tag.closes && tag.holds_data())
}

/// Each closing tag in `text`, with where it begins.
pub(super) fn closing_tags(text: &str) -> impl Iterator<Item = (usize, Tag<'_>)> {
    text.match_indices("</")
        .filter_map(|(at, _)| Some((at, Tag::starting(&text[at..])?)))
}
