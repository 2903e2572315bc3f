//! The `[score]` table: how a value is compared with `expect`.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Paths are written as in rules.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scoring {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// Lists whose items are paired by best match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unordered: Vec<String>,
    /// Texts in which letter case, character width and spacing make no difference.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loose: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tolerance: BTreeMap<String, f64>,
}

impl Scoring {
    pub fn is_exact(&self) -> bool {
        *self == Self::default()
    }
}
