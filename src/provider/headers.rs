//! A request's headers, as they are sent and as they may be shown.

use super::endpoint::HIDDEN;
use crate::error::{Result, bail};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

/// A header whose name holds one of these is taken to carry a secret.
const SECRET_WORDS: [&str; 5] = ["auth", "key", "token", "secret", "cookie"];

#[derive(Default)]
pub struct Headers {
    pub sent: HeaderMap,
    pub shown: Vec<(String, String)>,
}

impl Headers {
    pub fn add_public(&mut self, name: &str, value: &str) -> Result<()> {
        self.add(name, value, value)
    }

    pub fn add_from_config(&mut self, name: &str, value: &str) -> Result<()> {
        let lowered = name.to_lowercase();
        let is_secret = SECRET_WORDS.iter().any(|word| lowered.contains(word));
        self.add(name, value, if is_secret { HIDDEN } else { value })
    }

    /// The key is shown as the variable that it came from.
    pub fn add_key(&mut self, name: &str, key: &str, variable: &str) -> Result<()> {
        let scheme = if name.eq_ignore_ascii_case("authorization") {
            "Bearer "
        } else {
            ""
        };
        self.add(
            name,
            &format!("{scheme}{key}"),
            &format!("{scheme}${variable}"),
        )
    }

    fn add(&mut self, name: &str, value: &str, shown: &str) -> Result<()> {
        let (Ok(header), Ok(mut value)) =
            (HeaderName::try_from(name), HeaderValue::try_from(value))
        else {
            bail!(
                "the header `{name}: {value}` holds a character that HTTP does not allow; retype \
                 it",
                name,
                value = shown
            );
        };
        value.set_sensitive(value != shown);
        self.shown.retain(|(other, _)| other != header.as_str());
        self.shown.push((header.as_str().into(), shown.into()));
        self.sent.insert(header, value);
        Ok(())
    }
}
