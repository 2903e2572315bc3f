//! The turns that a task puts between its system text and its prompt.

use crate::named::named_enum;
use serde::{Deserialize, Serialize};

named_enum!(Role { System = "system", User = "user", Assistant = "assistant" });

/// One of a task's `[[messages]]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FixedTurn {
    pub role: Role,
    /// A template, like the prompt.
    pub content: String,
}
