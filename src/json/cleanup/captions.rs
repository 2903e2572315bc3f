//! The words that lead up to a value and call it something other than the answer.
//!
//! Only set phrases count. "Here is an example:" and "Sorry for the error:" lead to real answers.

use super::doubt::Odds;
use super::examples;
use super::lead::Lead;
use crate::issue::Span;
use crate::wording::for_model;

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
    /// The words would also suit a real answer.
    PossibleExample,
    Draft,
    Input,
    Error,
}

impl Caption {
    pub fn of(raw: &str, value: Span) -> Option<Self> {
        let lead = Lead::of(raw, value);
        match examples::announced(&lead, &raw[value.end..]) {
            Some(Odds::Certain) => Some(Self::Example),
            Some(Odds::Possible) => Self::heading(&lead).or(Some(Self::PossibleExample)),
            None => Self::heading(&lead),
        }
    }

    fn heading(lead: &Lead) -> Option<Self> {
        let words = telling_words(lead);
        match words[..] {
            ["example" | "例" | "出力例" | "回答例" | "示例"] => Some(Self::Example),
            // A model that was shown numbered examples may number its answer too.
            ["example" | "例", number] if number.parse::<u8>().is_ok() => {
                Some(Self::PossibleExample)
            }
            ["draft" | "下書き" | "草稿"]
            | ["first" | "initial", "guess" | "try" | "attempt" | "draft"] => Some(Self::Draft),
            ["input" | "入力" | "输入"] => Some(Self::Input),
            ["error"] if !lead.text().ends_with("the error") => Some(Self::Error),
            ["api" | "server" | "upstream", "error"] => Some(Self::Error),
            [name] | [_, name] if is_exception_name(name) => Some(Self::Error),
            _ if ends_with_status(&words) => Some(Self::Error),
            _ => None,
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Example | Self::PossibleExample => for_model!("an example"),
            Self::Draft => for_model!("a draft"),
            Self::Input => for_model!("the input"),
            Self::Error => for_model!("the body of an error"),
        }
    }
}

/// Whether the heading of `value` says that it replaces what came before.
pub(super) fn is_correction(raw: &str, value: Span) -> bool {
    let lead = Lead::of(raw, value);
    matches!(
        telling_words(&lead)[..],
        ["correction" | "corrected" | "actually" | "訂正" | "更正"]
    )
}

fn telling_words(lead: &Lead) -> Vec<&str> {
    let words = lead.words();
    words.filter(|word| !FILLERS.contains(word)).collect()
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
