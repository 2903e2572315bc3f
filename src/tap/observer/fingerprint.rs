//! Hashes by which a request finds the earlier ones that it repeats or extends.

use crate::json;
use crate::provider::api::logged::LoggedRequest;
use crate::repair::{Message, Role};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Feedback that is added to a turn is looked for in so many bytes at its end.
const FEEDBACK_BYTES: usize = 16 << 10;

/// A start of a request, which may be the whole of an earlier one.
pub struct Stem<'r> {
    pub key: u64,
    /// What follows within the stem's last turn.
    pub added_text: &'r str,
    pub added_turns: &'r [Message],
}

/// Every stem, with the whole request first.
pub fn stems(request: &LoggedRequest) -> Vec<Stem<'_>> {
    let mut hasher = DefaultHasher::new();
    request.api.name().hash(&mut hasher);
    request.continues_response().hash(&mut hasher);
    request
        .schema
        .as_ref()
        .map(json::canonical)
        .hash(&mut hasher);
    let mut stems = Vec::new();
    let mut rest = request.messages.as_slice();
    while let Some((turn, later)) = rest.split_first() {
        begin_turn(turn, &mut hasher);
        if later.is_empty() {
            stems.extend(stems_inside(&turn.text, hasher.clone()));
        }
        hasher.write(turn.text.as_bytes());
        stems.push(Stem {
            key: hasher.finish(),
            added_text: "",
            added_turns: later,
        });
        rest = later;
    }
    if let Some(id) = request.continues_response() {
        let messages = request.messages.as_slice();
        let first = messages.iter().position(|turn| turn.role != Role::System);
        let stem = Stem {
            key: of_id(id),
            added_text: "",
            added_turns: messages.get(first.unwrap_or(0)..).unwrap_or_default(),
        };
        stems.insert(0, stem);
    }
    stems.reverse();
    stems
}

fn begin_turn(turn: &Message, hasher: &mut DefaultHasher) {
    // No text holds this byte.
    hasher.write_u8(0xff);
    std::mem::discriminant(&turn.role).hash(hasher);
    for file in &turn.attachments {
        file.sha256.hash(hasher);
    }
    turn.tool_turn
        .as_ref()
        .map(|call| &call.call_ids)
        .hash(hasher);
}

/// One for each blank near the end of `text`.
fn stems_inside(text: &str, mut hasher: DefaultHasher) -> Vec<Stem<'_>> {
    let start = text.floor_char_boundary(text.len().saturating_sub(FEEDBACK_BYTES));
    let (head, mut rest) = text.split_at(start);
    hasher.write(head.as_bytes());
    let mut stems = Vec::new();
    while let Some((end, _)) = rest.match_indices([' ', '\n']).find(|(at, _)| *at > 0) {
        let (word, after) = rest.split_at(end);
        hasher.write(word.as_bytes());
        stems.push(Stem {
            key: hasher.finish(),
            added_text: after,
            added_turns: &[],
        });
        rest = after;
    }
    stems
}

pub fn of_id(id: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    hasher.finish()
}

/// The same for a reply and its echo, though an app may parse the JSON and write it anew.
pub fn of_reply(text: &str) -> u64 {
    match text.parse() {
        Ok(value) => of_id(&json::canonical(&value)),
        Err(_) => of_id(text.trim()),
    }
}
