//! Finds the fields of a body that change from call to call, and so make no other prompt.

use super::factor::fingerprint;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};

/// They say who called and when, and have no bearing on the reply.
const BOOKKEEPING: [&str; 9] = [
    "id",
    "request_id",
    "timestamp",
    "user",
    "metadata",
    "labels",
    "safety_identifier",
    "prompt_cache_key",
    "session_id",
];
/// They make the prompt, however many values they have.
const ESSENTIAL: [&str; 6] = [
    "model",
    "input",
    "prompt",
    "system",
    "instructions",
    "previous_response_id",
];
/// A field with more values is worked out for each call, as a random seed is.
const MOST_SETTINGS: usize = 20;
const MOST_FIELDS: usize = 200;

/// The values that each plain field has had, until they are too many.
#[derive(Default)]
pub struct FieldCensus(BTreeMap<String, BTreeSet<u64>>);

impl FieldCensus {
    pub fn see(&mut self, body: &Value) {
        for (name, value) in body.as_object().into_iter().flatten() {
            let is_plain = value.is_number() || value.is_string();
            let has_room = self.0.len() < MOST_FIELDS || self.0.contains_key(name);
            if is_plain && has_room && !ESSENTIAL.contains(&name.as_str()) {
                let values = self.0.entry(name.clone()).or_default();
                if values.len() <= MOST_SETTINGS {
                    values.insert(fingerprint(value));
                }
            }
        }
    }

    /// Takes those fields out of `body`.
    pub fn take_changing(&self, body: &mut Value) -> Map<String, Value> {
        let many = self.0.iter().filter(|(_, seen)| seen.len() > MOST_SETTINGS);
        let mut taken = Map::new();
        for name in many.map(|(name, _)| name.as_str()).chain(BOOKKEEPING) {
            let fields = body.as_object_mut();
            taken.extend(fields.and_then(|fields| fields.shift_remove_entry(name)));
        }
        taken
    }
}

/// Whether a task does better to leave the field out than to send the first call's value.
pub fn is_dispensable(name: &str) -> bool {
    !name.ends_with("tokens")
}
