//! Lines up the tokens that a server lists with the text of its reply.

use super::reading::{items, text};
use crate::check::evidence::TokenOdds;
use crate::issue::Span;
use memchr::memmem;
use serde_json::Value;

/// Servers leave out the tokens of a character that takes several. The next token is looked for
/// within this many bytes.
const LONGEST_GAP: usize = 48;

pub struct ListedToken {
    bytes: Vec<u8>,
    logprob: f64,
    alternatives: Vec<(String, f64)>,
}

impl ListedToken {
    /// An entry with its `token` and its log-probability under `key`, as each alternative has too.
    pub fn read(entry: &Value, alternatives: &Value, key: &str) -> Self {
        let listed = items(&entry["bytes"]).filter_map(Value::as_u64);
        let mut bytes: Vec<u8> = listed.filter_map(|byte| byte.try_into().ok()).collect();
        if bytes.is_empty() {
            bytes = text(&entry["token"]).into();
        }
        // Some servers leave out a zero.
        let logprob = |entry: &Value| entry[key].as_f64().unwrap_or(0.0);
        let others = items(alternatives).take(TokenOdds::ALTERNATIVES);
        Self {
            bytes,
            logprob: logprob(entry),
            alternatives: others
                .map(|one| (text(&one["token"]).into(), logprob(one)))
                .collect(),
        }
    }

    /// In the form that most APIs share.
    pub fn usual(entry: &Value) -> Self {
        Self::read(entry, &entry["top_logprobs"], "logprob")
    }
}

/// The list may also hold the model's thinking, and its closing token.
pub fn align(reply: &str, tokens: impl Iterator<Item = ListedToken>) -> Vec<TokenOdds> {
    let tokens: Vec<ListedToken> = tokens.filter(|token| !token.bytes.is_empty()).collect();
    let listed: Vec<u8> = tokens
        .iter()
        .flat_map(|token| &token.bytes)
        .copied()
        .collect();
    let reply = reply.as_bytes();
    let reply_start = memmem::rfind(&listed, reply);
    let mut aligned = Vec::new();
    let mut offset = 0;
    for token in tokens {
        let length = token.bytes.len();
        let span = match reply_start {
            Some(start) => {
                let in_reply = |offset: usize| offset.saturating_sub(start).min(reply.len());
                offset += length;
                Span::new(in_reply(offset - length), in_reply(offset))
            }
            None => {
                let near = &reply[offset..reply.len().min(offset + LONGEST_GAP + length)];
                let Some(gap) = memmem::find(near, &token.bytes) else {
                    continue;
                };
                offset += gap + length;
                Span::new(offset - length, offset)
            }
        };
        if span.start < span.end {
            aligned.push(TokenOdds {
                span,
                logprob: token.logprob,
                alternatives: token.alternatives,
            });
        }
    }
    aligned
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn spans(reply: &str, tokens: &[Value]) -> Vec<[usize; 2]> {
        let aligned = align(reply, tokens.iter().map(ListedToken::usual));
        aligned.into_iter().map(|token| token.span.into()).collect()
    }

    #[test]
    fn thinking_split_characters_and_lost_tokens_shift_nothing() {
        let token = |text: &str| json!({"token": text});
        let thought = ["<think>", "[1]", "</think>\n[", "1", "]<end>"].map(token);
        assert_eq!(spans("[1]", &thought), [[0, 1], [1, 2], [2, 3]]);
        let split = [
            json!({"token": "?", "bytes": [230, 151]}),
            json!({"bytes": [165]}),
        ];
        assert_eq!(spans("日", &split), [[0, 2], [2, 3]]);
        let lost = ["\"", "\u{fffd}", "a\""].map(token);
        assert_eq!(spans("\"日a\"", &lost), [[0, 1], [4, 6]]);
    }
}
