//! What an app asks for in words: JSON, or a correction.

use crate::repair::{Message, Role};
use regex::Regex;
use std::sync::LazyLock;

struct Phrases(LazyLock<Option<Regex>>);

impl Phrases {
    fn are_in(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

macro_rules! phrases {
    ($pattern:expr) => {
        Phrases(LazyLock::new(|| {
            Regex::new(concat!("(?ix-u)", $pattern)).ok()
        }))
    };
}

static JSON: Phrases = phrases!("json");

static JSON_WANTED: Phrases = phrases!(
    r"\b(reply|respond|answer|return|output|give|produce|emit|provide|extract|convert)\b
        (?u:[^.?!\n]){0,60}\bjson\b
    | \b(as|only|valid|strict)\ json\b
    | \bjson\ only\b"
);

/// A user's next question may well hold `error` or `fix`, so one word is not enough.
static REJECTION: Phrases = phrases!(
    r#"validation[\ _](errors?|failed) | failed\ (the\ )?validation | retry_feedback
    | \b(value|assertion|zod|validation|jsondecode|syntax)\ ?error[,:]
    | ^\s*\{\s*"error"\s*:
    | \bfix\ (the|these|those|this)\ (following\ )?errors?\b
    | \b(correct|fix)\ (your|the)\ (json|reply|response|answer|output)\b
    | \bcorrected\ json\b
    | (^|[.!:;\n])\s*(please\ )?(fix\ (it|this|that)\ and\ )?(try\ again|retry)\s*([.!:\n]|with|$)
    | \binvalid\ (json|reply|response|answer|output)\b
    | \bnot\ valid\ json\b
    | \b(that|your\ (previous\ |last\ )?(json|reply|response|answer|output)
        | the\ (previous|last)\ (json|reply|response|answer|output))
        \ (is|was|has\ been)\ (invalid|not\ valid|rejected)
    | \byour\ (previous\ |last\ )?(json|reply|response|answer|output)
        \ (failed|did\ not|does\ not|is\ wrong|was\ wrong|had)"#
);

static COMPLAINT: Phrases = phrases!(
    r"\b(errors?|invalid|failed|wrong|missing|required|must|expected|fix|previous|pars\w+)\b"
);

static TOOL_ERROR: Phrases = phrases!(r"^\s*(error|invalid|rejected)\b");

static CONTINUATION: Phrases = phrases!(r"\b(continue|go\ on)\b");

/// Words in any language count if the model, too, took them as asking for JSON.
pub fn asks_for_json(messages: &[Message], reply: &str) -> bool {
    let system = messages.iter().filter(|turn| turn.role == Role::System);
    let reply = reply.trim_start();
    let is_json = reply.starts_with(['{', '[']) || reply.starts_with("```json");
    let mut turns = system.chain(messages.last());
    turns.any(|turn| JSON_WANTED.are_in(&turn.text) || (is_json && JSON.are_in(&turn.text)))
}

pub fn is_rejection(feedback: &str) -> bool {
    REJECTION.are_in(feedback)
}

/// A weaker sign, for after a reply that is known to be at fault.
pub fn is_complaint(feedback: &str) -> bool {
    COMPLAINT.are_in(feedback)
}

/// Of a tool's result, which no person wrote.
pub fn is_tool_error(result: &str) -> bool {
    TOOL_ERROR.are_in(result)
}

pub fn mentions_json(feedback: &str) -> bool {
    JSON.are_in(feedback)
}

pub fn asks_to_continue(feedback: &str) -> bool {
    CONTINUATION.are_in(feedback)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rejection_is_told_from_a_next_question() {
        for feedback in [
            "Validation Error found:\n1 validation error for User",
            "Correct your JSON ONLY RESPONSE, based on the following errors:",
            "<pyai:retry_feedback>\nToo young\n</pyai:retry_feedback>",
            r#"{"error":"Too young"}"#,
            "Too young\n\nFix the errors and try again.",
            "The total is not the sum of the lines. Please try again.",
            "Your previous answer was rejected: no such city",
        ] {
            assert!(is_rejection(feedback), "{feedback}");
        }
        for question in [
            "Now do the same for Bob, 41",
            "Error 500 when I log in, and when I try again it hangs. Can you fix it?",
            "My card is invalid",
            "Final result processed.\n\n次はボブ",
        ] {
            assert!(!is_rejection(question), "{question}");
        }
    }

    #[test]
    fn talk_about_json_does_not_ask_for_it() {
        let asks = |text, reply| asks_for_json(&[Message::new(Role::User, text)], reply);
        assert!(asks("Reply with a JSON object.", "No."));
        assert!(asks("JSONで答えて", "{\"n\": "));
        assert!(!asks("What is JSON?", "A format, as in {\"n\": 1}."));
    }
}
