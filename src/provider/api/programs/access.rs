//! The address and the headers of a request, with a variable in place of each secret.

use crate::provider::endpoint::HIDDEN;
use crate::repair::Wire;

/// For a key that is part of the address.
const URL_KEY_VARIABLE: &str = "API_KEY";

/// Text, with perhaps the value of an environment variable inside it.
pub struct Spliced {
    pub before: String,
    /// Only letters, digits and `_`.
    pub variable: Option<String>,
    pub after: String,
}

impl Spliced {
    fn new(text: &str, stand_in: &str, variable: &str) -> Self {
        let (before, after) = text.split_once(stand_in).unwrap_or((text, ""));
        Self {
            before: before.into(),
            variable: text.contains(stand_in).then(|| variable.into()),
            after: after.into(),
        }
    }

    pub fn url(wire: &Wire) -> Self {
        Self::new(&wire.url, HIDDEN, URL_KEY_VARIABLE)
    }

    /// A secret from the config is read from a variable that is named after its header.
    pub fn headers(wire: &Wire) -> Vec<(&str, Self)> {
        let mut headers = Vec::new();
        for (name, value) in &wire.request_headers {
            let spliced = match &wire.key_variable {
                Some(key) if value.ends_with(&format!("${key}")) => {
                    Self::new(value, &format!("${key}"), key)
                }
                _ => Self::new(value, HIDDEN, &variable_for(name)),
            };
            headers.push((name.as_str(), spliced));
        }
        headers
    }
}

fn variable_for(header: &str) -> String {
    let name = header.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("HEADER_{}", name.to_uppercase())
}
