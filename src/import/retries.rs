//! Tells an app's retries from its first calls.

use super::factor::fingerprint;
use crate::json;
use crate::provider::api::logged::LoggedRequest;
use crate::repair::Role;
use serde_json::Value;
use std::collections::HashMap;

/// A retry is looked for among at least this many calls before it.
const WINDOW: usize = 5000;

/// Recent conversations, each with its reply if the log has it. Both are kept as hashes.
#[derive(Default)]
pub struct RecentCalls {
    newer: HashMap<u64, Option<u64>>,
    older: HashMap<u64, Option<u64>>,
}

impl RecentCalls {
    /// Takes note of a call, and says whether it goes on from an earlier one.
    pub fn is_retry(&mut self, request: &LoggedRequest, reply: Option<&str>) -> bool {
        let mut so_far = fingerprint(&(&request.settings.model, &request.schema_name));
        let mut is_retry = false;
        for message in &request.messages {
            is_retry |= match self.newer.get(&so_far).or(self.older.get(&so_far)) {
                // With another answer than the model gave, the earlier turns are an example.
                Some(Some(reply)) if message.role == Role::Assistant => {
                    *reply == gist(&message.text)
                }
                earlier => earlier.is_some(),
            };
            let files: Vec<&str> = message.attachments.iter().map(|a| &*a.sha256).collect();
            so_far = fingerprint(&(so_far, message.role as u8, &message.text, files));
        }
        if self.newer.len() == WINDOW {
            self.older = std::mem::take(&mut self.newer);
        }
        let reply = reply.map(gist);
        // The same call may have had several replies, and a retry may follow any of them.
        let known = self.newer.entry(so_far).or_insert(reply);
        if *known != reply {
            *known = None;
        }
        is_retry
    }
}

/// An app may strip a reply's fence, or parse it and print it again, before it sends it back.
fn gist(reply: &str) -> u64 {
    match json::cleanup::clean(reply, &|_: &Value| true) {
        Ok(cleaned) => fingerprint(&json::canonical(&cleaned.document.value)),
        Err(_) => fingerprint(&reply.trim()),
    }
}
