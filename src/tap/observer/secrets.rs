//! An app's keys, found wherever a call carries them, and kept out of all that is recorded.

use crate::provider::api::logged::sequel::CONVERSATION_FIELDS;
use crate::tap::Exchange;
use base64::Engine;
use hyper::HeaderMap;
use percent_encoding::percent_decode_str;
use regex::Regex;
use reqwest::Url;
use serde_json::Value;
use std::sync::LazyLock;

const HIDDEN: &str = "[key hidden]";
/// Stands for a value that may or may not be a key.
const NOT_STORED: &str = "[not stored]";
/// A shorter key, such as `test`, may well be a word of the prompt.
const SHORTEST_REAL_KEY: usize = 12;
const SHORTEST_KEY_WITH_DIGITS: usize = 8;
const SHORTEST_KEY_IN_ERROR: usize = 4;

const SECRET_WORDS: [&str; 8] = [
    "auth",
    "key",
    "token",
    "secret",
    "cookie",
    "password",
    "credential",
    "sig",
];
const SECRET_FIELD_ENDS: [&str; 7] = [
    "apikey",
    "accesskey",
    "authorization",
    "token",
    "secret",
    "password",
    "cookie",
];
const PUBLIC_HEADERS: [&str; 3] = ["content-type", "accept", "user-agent"];
const PUBLIC_HEADER_ENDS: [&str; 2] = ["-version", "-beta"];
const PUBLIC_HEADER_START: &str = "x-stainless-";
/// These are about the bytes on one connection, and would break a request that is copied.
const TRANSPORT_HEADERS: [&str; 7] = [
    "host",
    "connection",
    "content-length",
    "content-encoding",
    "transfer-encoding",
    "accept-encoding",
    "expect",
];
const PUBLIC_QUERIES: [&str; 3] = ["alt", "api-version", "beta"];

/// The providers' keys, which a prompt may hold though the call is made with another.
static KEY_SHAPE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u:\b)(sk-[A-Za-z0-9_-]{32,}|AIza[A-Za-z0-9_-]{35})").ok());

#[derive(Default)]
pub struct Secrets {
    /// Longest first, since one may hold another.
    keys: Vec<String>,
    /// The values of headers that reask does not know.
    suspects: Vec<String>,
}

impl Secrets {
    pub fn of(exchange: &Exchange, body: &Value, tap_secret: &str) -> Self {
        let mut secrets = Self::default();
        secrets.add(tap_secret);
        secrets.add_headers(&exchange.request_headers);
        secrets.add_url(&exchange.url);
        for (name, value) in body.as_object().into_iter().flatten() {
            if !CONVERSATION_FIELDS.contains(&name.as_str()) {
                secrets.add_field(name, value);
            }
        }
        secrets.keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        secrets
    }

    fn add(&mut self, key: &str) {
        let decoded = percent_decode_str(key).decode_utf8_lossy();
        for spelling in [key, &decoded, &key.replace('/', "\\/")] {
            let is_known = self.keys.iter().any(|known| known == spelling);
            if spelling.len() >= SHORTEST_KEY_IN_ERROR && !is_known {
                self.keys.push(spelling.into());
            }
        }
    }

    /// A key, perhaps after a scheme such as `Bearer`.
    fn add_credential(&mut self, value: &str) {
        let (scheme, key) = value.trim().split_once(' ').unwrap_or(("", value));
        self.add(key.trim());
        if scheme.eq_ignore_ascii_case("basic")
            && let Ok(pair) = base64::prelude::BASE64_STANDARD.decode(key.trim())
        {
            for part in String::from_utf8_lossy(&pair).splitn(2, ':') {
                self.add(part);
            }
        }
    }

    fn add_headers(&mut self, headers: &HeaderMap) {
        for (name, value) in pairs(headers) {
            if name == "cookie" {
                for (_, value) in value.split(';').filter_map(|one| one.split_once('=')) {
                    self.add(value.trim());
                }
            } else if is_secret_name(&name) {
                self.add_credential(&value);
            } else if !is_public(&name) && !is_transport(&name) && is_real(&value) {
                self.suspects.push(value);
            }
        }
    }

    fn add_url(&mut self, url: &Url) {
        self.add(url.username());
        self.add(url.password().unwrap_or_default());
        let query = url.query().unwrap_or_default();
        for (name, value) in query.split('&').filter_map(|one| one.split_once('=')) {
            if is_secret_name(name) {
                self.add(value);
            } else if !PUBLIC_QUERIES.contains(&name) && is_real(value) {
                self.suspects.push(value.into());
            }
        }
    }

    fn add_field(&mut self, name: &str, value: &Value) {
        match value {
            Value::String(text) if is_secret_field(name) => self.add_credential(text),
            Value::Array(items) => {
                for item in items {
                    self.add_field("", item);
                }
            }
            Value::Object(members) => {
                for (name, member) in members {
                    self.add_field(name, member);
                }
            }
            _ => {}
        }
    }

    /// For what a user or a model wrote.
    pub fn hide(&self, text: &str) -> String {
        let mut text = match &*KEY_SHAPE {
            Some(shape) => shape.replace_all(text, HIDDEN).into_owned(),
            None => text.into(),
        };
        for key in &self.keys {
            if is_real(key) && text.contains(key) {
                text = text.replace(key, HIDDEN);
            }
        }
        text
    }

    /// For what a server wrote, where even a short key is hidden.
    pub fn hide_in_error(&self, text: &str) -> String {
        let mut text = self.hide(text);
        for key in self.keys.iter().chain(&self.suspects) {
            text = text.replace(key, HIDDEN);
        }
        text
    }

    pub fn hide_in_value(&self, value: &mut Value) {
        match value {
            Value::String(text) if !is_file(text) => *text = self.hide(text),
            Value::Array(items) => {
                for item in items {
                    self.hide_in_value(item);
                }
            }
            Value::Object(members) => {
                for (name, mut member) in std::mem::take(members) {
                    self.hide_in_value(&mut member);
                    members.insert(self.hide(&name), member);
                }
            }
            _ => {}
        }
    }

    /// Also hides a field such as `api_key`, however short its value.
    pub fn hide_in_body(&self, body: &mut Value) {
        self.hide_in_value(body);
        for (name, value) in body.as_object_mut().into_iter().flatten() {
            if value.is_string() && is_secret_field(name) {
                *value = HIDDEN.into();
            }
        }
    }

    pub fn shown_url(&self, url: &Url) -> String {
        let mut queries = Vec::new();
        for pair in url.query().into_iter().flat_map(|query| query.split('&')) {
            queries.push(match pair.split_once('=') {
                Some((name, _)) if PUBLIC_QUERIES.contains(&name) => pair.into(),
                Some((name, _)) => format!("{name}={}", stand_in(name)),
                None => NOT_STORED.into(),
            });
        }
        let mut shown = url.origin().ascii_serialization() + url.path();
        if !queries.is_empty() {
            shown += &format!("?{}", queries.join("&"));
        }
        self.hide(&shown)
    }

    /// Only the headers that are known to be harmless keep their values.
    pub fn request_headers(&self, headers: &HeaderMap) -> Vec<(String, String)> {
        let mut shown = Vec::new();
        for (name, value) in pairs(headers) {
            if is_public(&name) {
                shown.push((name, self.hide(&value)));
            } else if !is_transport(&name) {
                let value = stand_in(&name).into();
                shown.push((name, value));
            }
        }
        shown
    }

    pub fn response_headers(&self, headers: &HeaderMap) -> Vec<(String, String)> {
        let mut shown = Vec::new();
        for (name, value) in pairs(headers) {
            // A rate limit's headers count tokens of another kind.
            if is_secret_name(&name) && !name.contains("tokens") {
                shown.push((name, NOT_STORED.into()));
            } else {
                shown.push((name, self.hide_in_error(&value)));
            }
        }
        shown
    }
}

fn pairs(headers: &HeaderMap) -> impl Iterator<Item = (String, String)> {
    headers.iter().map(|(name, value)| {
        let value = String::from_utf8_lossy(value.as_bytes());
        (name.to_string(), value.into_owned())
    })
}

fn stand_in(name: &str) -> &'static str {
    if is_secret_name(name) {
        HIDDEN
    } else {
        NOT_STORED
    }
}

/// Whether finding it in a prompt or a reply is no accident.
fn is_real(key: &str) -> bool {
    let has_digit = key.contains(|c: char| c.is_ascii_digit());
    key.len() >= SHORTEST_REAL_KEY || (has_digit && key.len() >= SHORTEST_KEY_WITH_DIGITS)
}

/// Enough base64 holds the shape of a key by chance.
fn is_file(text: &str) -> bool {
    const SHORTEST_FILE: usize = 1024;
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/-_=".contains(&byte);
    let data = match text.split_once(',') {
        Some((start, data)) if start.starts_with("data:") => data,
        _ => text,
    };
    data.len() >= SHORTEST_FILE && data.bytes().all(is_base64)
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

fn is_secret_field(name: &str) -> bool {
    let name = name.to_lowercase().replace(['_', '-'], "");
    SECRET_FIELD_ENDS.iter().any(|end| name.ends_with(end))
}

fn is_public(name: &str) -> bool {
    let is_listed = PUBLIC_HEADERS.contains(&name)
        || name.starts_with(PUBLIC_HEADER_START)
        || PUBLIC_HEADER_ENDS.iter().any(|end| name.ends_with(end));
    is_listed && !is_secret_name(name)
}

fn is_transport(name: &str) -> bool {
    TRANSPORT_HEADERS.contains(&name)
}
