//! A value in a record that is not built until it is wanted.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use std::fmt;
use std::sync::OnceLock;

/// Building each attempt's value is the slowest part of opening a large record, and most are never
/// looked at. It may hold no value, which is not the same as `null`.
#[derive(Clone, Default)]
pub struct LazyValue {
    /// As read from a record. Empty if the value came built.
    json: Vec<u8>,
    built: OnceLock<Option<Value>>,
}

impl LazyValue {
    pub fn get(&self) -> Option<&Value> {
        // Only empty bytes fail, since the rest were written by serde_json.
        let build = || serde_json::from_slice(&self.json).ok();
        self.built.get_or_init(build).as_ref()
    }

    pub fn is_absent(&self) -> bool {
        self.get().is_none()
    }
}

impl From<Option<Value>> for LazyValue {
    fn from(value: Option<Value>) -> Self {
        Self {
            json: Vec::new(),
            built: OnceLock::from(value),
        }
    }
}

impl fmt::Debug for LazyValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(formatter)
    }
}

impl PartialEq for LazyValue {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

#[cfg(test)]
impl PartialEq<Option<Value>> for LazyValue {
    fn eq(&self, other: &Option<Value>) -> bool {
        self.get() == other.as_ref()
    }
}

impl Serialize for LazyValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for LazyValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut json = Vec::new();
        serde_transcode::transcode(deserializer, &mut serde_json::Serializer::new(&mut json))
            .map_err(D::Error::custom)?;
        Ok(Self {
            json,
            built: OnceLock::new(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_and_writes_as_a_plain_value_does() {
        for text in [
            "null",
            r#"{"b":1.50,"a":[123456789012345678901234567890,-1,1e+400]}"#,
            r#""お茶\n\"""#,
        ] {
            let lazy: LazyValue = serde_json::from_str(text).unwrap();
            assert_eq!(lazy, Some(text.parse::<Value>().unwrap()));
            assert_eq!(serde_json::to_string(&lazy).unwrap(), text);
        }
        assert!(LazyValue::default().is_absent());
    }
}
