//! HTTP archives (HAR), read one entry at a time.

use super::{LogText, Receive, not_json};
use crate::error::{Error, Result};
use crate::import::entry::{Found, LogEntry, LoggedAnswer, Whence};
use crate::import::factor::pattern;
use crate::provider::api::{decode_inline, logged::api_of_path};
use crate::wording::phrase;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

pub fn begins(start: &str) -> bool {
    pattern!(OPENING, r#"^\s*\{\s*"log"\s*:\s*\{"#);
    OPENING.is_match(start)
}

pub fn read(source: LogText, receive: Receive<'_>) -> Result<()> {
    let mut entries = ArchiveEntries {
        receive,
        count: 0,
        stopped_by: None,
    };
    let descent = Descent {
        keys: &["log", "entries"],
        entries: &mut entries,
    };
    let result = descent.deserialize(&mut serde_json::Deserializer::from_reader(source));
    if let Some(error) = entries.stopped_by {
        return Err(error);
    }
    if let Err(error) = result {
        let cause = if error.is_data() {
            phrase!("this is not laid out as in a HAR file")
        } else {
            not_json(&error)
        };
        let problem = phrase!("{cause}, so nothing after it was read", cause);
        (entries.receive)(Whence::Entry(entries.count + 1), Found::Bad(problem))?;
    }
    Ok(())
}

struct ArchiveEntries<'r> {
    receive: Receive<'r>,
    count: u64,
    stopped_by: Option<Error>,
}

/// Goes down by `keys` to the list of entries, and keeps nothing else.
struct Descent<'d, 'r> {
    keys: &'static [&'static str],
    entries: &'d mut ArchiveEntries<'r>,
}

impl<'de> DeserializeSeed<'de> for Descent<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        if self.keys.is_empty() {
            from.deserialize_seq(self)
        } else {
            from.deserialize_map(self)
        }
    }
}

impl<'de> Visitor<'de> for Descent<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a HAR file")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            match self.keys.split_first() {
                Some((sought, keys)) if *sought == key => members.next_value_seed(Descent {
                    keys,
                    entries: self.entries,
                })?,
                _ => drop(members.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let entries = self.entries;
        while let Some(entry) = items.next_element::<Value>()? {
            entries.count += 1;
            if let Err(error) = (entries.receive)(Whence::Entry(entries.count), call_in(&entry)) {
                entries.stopped_by = Some(error);
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}

fn call_in(entry: &Value) -> Found {
    let request = &entry["request"];
    let method = request["method"].as_str().unwrap_or_default();
    if !method.eq_ignore_ascii_case("POST") {
        return Found::OtherTraffic;
    }
    let url = request["url"].as_str().unwrap_or_default();
    let is_for_a_model = api_of_path(url).is_some();
    let body = content(&request["postData"]).map(|bytes| serde_json::from_slice::<Value>(&bytes));
    let body = match body {
        Some(Ok(body)) if is_for_a_model || body.get("model").is_some() => body,
        _ if !is_for_a_model => return Found::OtherTraffic,
        Some(Err(error)) => {
            return Found::Bad(phrase!("in the body, {error}", error = not_json(&error)));
        }
        _ => {
            return Found::Bad(phrase!(
                "the request's body was not saved; export with content"
            ));
        }
    };
    let response = content(&entry["response"]["content"]).unwrap_or_default();
    let mut call = LogEntry::of(body, Some(url));
    call.answer = LoggedAnswer::Response(String::from_utf8_lossy(&response).into_owned());
    Found::Call(Box::new(call))
}

fn content(holder: &Value) -> Option<Vec<u8>> {
    let text = holder["text"].as_str()?;
    if holder["encoding"] == "base64" {
        return decode_inline(text);
    }
    Some(text.into())
}
