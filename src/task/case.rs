//! One input to a task.

use super::Vars;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Case {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    pub input: String,
    #[serde(skip_serializing_if = "Vars::is_empty")]
    pub vars: Vars,
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "crate::json::present"
    )]
    pub expect: Option<Value>,
}

impl Case {
    pub fn of(input: &str) -> Self {
        Self {
            input: input.into(),
            ..Self::default()
        }
    }
}
