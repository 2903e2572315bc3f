//! Rejoins a character whose two UTF-16 escapes came in different events. A gateway that cuts
//! text by UTF-16 units ends one string with `\ud83c`, and begins a later one with `\udf3b`.

use std::collections::VecDeque;

/// One event holds the same text in a few fields at most. Any more halves make it unreadable.
const MOST_WAITING: usize = 8;

/// First halves that wait for their second, each as its escape.
#[derive(Default, Clone)]
pub struct Halves(VecDeque<Vec<u8>>);

impl Halves {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes a first half off the end of each string, and puts it back before its second.
    pub fn rejoin(&mut self, json: &[u8]) -> Vec<u8> {
        let mut joined = Vec::new();
        let mut previous: &[u8] = b"";
        let mut rest = json;
        while !rest.is_empty() {
            let (token, after) = split_token(rest);
            let has_room = self.0.len() < MOST_WAITING;
            match code_unit(token) {
                Some(0xD800..=0xDBFF) if after.starts_with(b"\"") && has_room => {
                    self.0.push_back(token.into())
                }
                Some(0xDC00..=0xDFFF) if previous == b"\"" => {
                    joined.extend(self.0.pop_front().unwrap_or_default());
                    joined.extend(token);
                }
                _ => joined.extend(token),
            }
            previous = token;
            rest = after;
        }
        joined
    }
}

/// The first escape or byte, and what follows it.
fn split_token(json: &[u8]) -> (&[u8], &[u8]) {
    let length = match json {
        [b'\\', b'u', ..] => 6,
        [b'\\', ..] => 2,
        _ => 1,
    };
    json.split_at(length.min(json.len()))
}

fn code_unit(token: &[u8]) -> Option<u16> {
    let digits = str::from_utf8(token.strip_prefix(br"\u")?).ok()?;
    u16::from_str_radix(digits, 16).ok()
}
