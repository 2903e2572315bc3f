//! The `[request]` table: how an app's request differs from the one that reask would build.

use serde::{Deserialize, Serialize};

/// A task that has one sends its texts and its schema as they are written, with nothing added.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AppRequest {
    /// The wire format that the app speaks.
    pub api: String,
    /// The app's name for its tool or its response format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}
