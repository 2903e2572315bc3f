//! The `[examples]` table: labelled cases, shown to the model as earlier turns.

use super::Case;
use crate::named::named_enum;
use crate::text;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

named_enum!(
    /// Which of the labelled cases are shown.
    Pick { Nearest = "nearest", First = "first" }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    /// The task's own cases, if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub count: usize,
    pub pick: Pick,
    /// The cases of that file. A record holds only those that were shown, in its messages.
    #[serde(skip)]
    pub pool: Arc<[Case]>,
}

/// `8 nearest examples`.
impl std::fmt::Display for Examples {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.count {
            0 => formatter.write_str("no examples"),
            count => formatter.write_str(&text::count(count, &format!("{} example", self.pick))),
        }
    }
}

impl Default for Examples {
    fn default() -> Self {
        Self {
            file: None,
            count: 8,
            pick: Pick::Nearest,
            pool: Arc::default(),
        }
    }
}
