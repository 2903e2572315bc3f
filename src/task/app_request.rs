//! The `[request]` table: how an app's request differs from the one that reask would build.

use super::settings::Mode;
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
    /// How `body` asks for JSON. In any other mode, reask asks in its own way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// The app's body as JSON text, with a blank such as `"<prompt>"` for all that the rest of the
    /// task holds. Without one, the body is reask's own.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub body: String,
}

impl AppRequest {
    /// Whether the app's own way to ask, and so its schema as written, holds in this mode.
    pub fn asks_in(&self, mode: Mode) -> bool {
        self.mode.is_none_or(|own| own == mode)
    }
}
