//! The words that lead up to a value and call it something other than the answer.
//!
//! Only set phrases count. "Here is an example:" and "Sorry for the error:" lead to real answers.

use crate::issue::Span;

/// How much of the text before a value is read. The bound keeps the scan linear.
const LEAD_BYTES: usize = 200;

/// These announce an example wherever in a sentence they stand.
const EXAMPLE_PHRASES: &[&str] = &[
    "for example",
    "for instance",
    "e.g.",
    "such as",
    "例えば",
    "たとえば",
    "例如",
    "比如",
];

/// The words that a heading may hold besides those that say what it heads.
const FILLERS: &[&str] = &[
    "a", "an", "the", "my", "of", "is", "was", "be", "would", "could", "valid", "json", "output",
    "answer", "response", "reply", "format",
];

/// The words that make the number after them an HTTP status.
const STATUS_WORDS: &[&str] = &["error", "http", "status", "failed"];

/// As many as in "Too Many Requests".
const MOST_WORDS_AFTER_STATUS: usize = 3;

/// The first words of the reasons that follow a status.
const REASON_WORDS: &[&str] = &[
    "bad",
    "unauthorized",
    "forbidden",
    "not",
    "too",
    "internal",
    "service",
    "gateway",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Caption {
    Example,
    Draft,
    Input,
    Error,
}

impl Caption {
    pub fn of(raw: &str, value: Span) -> Option<Self> {
        let start = raw.ceil_char_boundary(value.start.saturating_sub(LEAD_BYTES));
        let before = Span::new(start, value.start).of(raw).to_lowercase();
        let lead = without_layout(&before);
        let is_likened = before.trim_end_matches([' ', '`']).ends_with(" like");
        if is_likened || EXAMPLE_PHRASES.iter().any(|phrase| lead.ends_with(phrase)) {
            return Some(Self::Example);
        }

        let words: Vec<&str> = last_sentence(lead)
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty() && !FILLERS.contains(word))
            .collect();
        match words[..] {
            ["example" | "例" | "出力例" | "回答例" | "示例"] => Some(Self::Example),
            ["draft" | "下書き" | "草稿"]
            | ["first" | "initial", "guess" | "try" | "attempt" | "draft"] => Some(Self::Draft),
            ["input" | "入力" | "输入"] => Some(Self::Input),
            ["error"] if !lead.ends_with("the error") => Some(Self::Error),
            ["api" | "server" | "upstream", "error"] => Some(Self::Error),
            [name] | [_, name] if is_exception_name(name) => Some(Self::Error),
            _ if ends_with_status(&words) => Some(Self::Error),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Example => "an example",
            Self::Draft => "a draft",
            Self::Input => "the input",
            Self::Error => "the body of an error",
        }
    }
}

/// `before`, without the fence and the punctuation between its last word and the value.
fn without_layout(before: &str) -> &str {
    let mut lead = before.trim_end();
    let without_language = lead.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    if without_language.ends_with("```") {
        lead = without_language;
    }
    lead.trim_end_matches(|c: char| c.is_whitespace() || "`*:：,，、-".contains(c))
}

fn last_sentence(text: &str) -> &str {
    let after_stop = text.rsplit(". ").next().unwrap_or(text);
    let mut parts = after_stop.rsplit(['\n', '!', '?', ';', '。', '}', '>']);
    parts.next().unwrap_or(after_stop)
}

/// As in `RateLimitError`.
fn is_exception_name(word: &str) -> bool {
    let kind = word
        .strip_suffix("error")
        .or(word.strip_suffix("exception"));
    kind.is_some_and(|kind| kind.len() > 1)
}

/// As in `Error code: 429` and `503 Service Unavailable`.
fn ends_with_status(words: &[&str]) -> bool {
    let is_status = |word: &&str| matches!(word.parse(), Ok(400..600_u16));
    let Some(at) = words.iter().rposition(is_status) else {
        return false;
    };
    let before = &words[..at];
    let after = &words[at + 1..];
    let is_announced = before.iter().any(|word| STATUS_WORDS.contains(word));
    let has_reason = after
        .first()
        .is_some_and(|word| REASON_WORDS.contains(word));
    let is_presented = before.first() == Some(&"here");
    (is_announced || has_reason) && !is_presented && after.len() <= MOST_WORDS_AFTER_STATUS
}
