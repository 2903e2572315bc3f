//! Attachments' bytes as requests carry them, and the note that is stored in their place.

use crate::task::Attachment;
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use regex::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;

const NOTE_START: &str = "[bytes not stored: ";
/// Where the APIs keep their turns.
const CONVERSATIONS: [&str; 3] = ["messages", "input", "contents"];
/// What may hold parts, inside a turn. Nothing else is entered, since it may be the user's data.
const HOLDERS: [&str; 5] = [
    "content",
    "parts",
    "output",
    "functionResponse",
    "function_response",
];
/// Where a part may have its bytes.
const PLACES: [&str; 7] = [
    "/image_url/url",
    "/image_url",
    "/file/file_data",
    "/file_data",
    "/input_audio/data",
    "/inlineData/data",
    "/inline_data/data",
];

pub fn base64_of(file: &Attachment) -> String {
    BASE64_STANDARD.encode(file.bytes().unwrap_or_default())
}

pub fn data_url(file: &Attachment) -> String {
    format!("data:{};base64,{}", file.media_type, base64_of(file))
}

/// The bytes in a data URL or in bare base64. One SDK writes the URL-safe alphabet.
pub fn decode_inline(text: &str) -> Option<Vec<u8>> {
    let (_, encoded) = split_prefix(text);
    let mut plain = encoded.replace('-', "+").replace('_', "/");
    plain.retain(|c| c != '=' && !c.is_ascii_whitespace());
    let bytes = BASE64_STANDARD_NO_PAD.decode(plain).ok()?;
    Some(bytes).filter(|bytes| !bytes.is_empty())
}

/// A data URL's `data:…,`, if there is one, and the rest.
fn split_prefix(text: &str) -> (&str, &str) {
    match text.find(',') {
        Some(comma) if text.starts_with("data:") => text.split_at(comma + 1),
        _ => ("", text),
    }
}

/// Puts a note in place of every inline attachment in a request's body, of any API.
pub fn without_bytes(body: &mut Value) {
    without_bytes_of(body, &[]);
}

/// The same, with names from `known`.
pub fn without_bytes_of(body: &mut Value, known: &[&Attachment]) {
    for key in CONVERSATIONS {
        if let Some(turns) = body.get_mut(key) {
            note_parts(turns, known);
        }
    }
}

/// Whether a body has a note where it had bytes.
pub fn lacks_bytes(body: &Value) -> bool {
    match body {
        Value::String(text) => split_prefix(text).1.starts_with(NOTE_START),
        Value::Array(items) => items.iter().any(lacks_bytes),
        Value::Object(members) => members.values().any(lacks_bytes),
        _ => false,
    }
}

fn note_parts(part: &mut Value, known: &[&Attachment]) {
    if let Value::Array(parts) = part {
        for part in parts {
            note_parts(part, known);
        }
        return;
    }
    let names = [&part["filename"], &part["file"]["filename"]];
    let name = names.into_iter().find_map(Value::as_str).map(String::from);
    for place in PLACES {
        if let Some(Value::String(data)) = part.pointer_mut(place) {
            replace_with_note(data, name.as_deref(), known);
        }
    }
    if part["source"]["type"] == "base64"
        && let Some(Value::String(data)) = part.pointer_mut("/source/data")
    {
        replace_with_note(data, None, known);
    }
    if let Some(Value::Array(images)) = part.get_mut("images") {
        for image in images {
            if let Value::String(data) = image {
                replace_with_note(data, None, known);
            }
        }
    }
    for key in HOLDERS {
        if let Some(inner) = part.get_mut(key) {
            note_parts(inner, known);
        }
    }
    if let Some(inner) = part.pointer_mut("/source/content") {
        note_parts(inner, known);
    }
}

fn replace_with_note(data: &mut String, name: Option<&str>, known: &[&Attachment]) {
    let (prefix, encoded) = split_prefix(data);
    let is_link = prefix.is_empty() && encoded.contains("://");
    if is_link || encoded.is_empty() || encoded.starts_with(NOTE_START) {
        return;
    }
    // What does not decode is no less private.
    let bytes = decode_inline(encoded).unwrap_or_else(|| encoded.into());
    let mut file = Attachment::new(name.unwrap_or_default(), "", bytes);
    if name.is_none()
        && let Some(same) = known.iter().find(|other| other.sha256 == file.sha256)
    {
        file.name = same.name.clone();
    }
    *data = format!("{prefix}{}", note(&file));
}

fn note(file: &Attachment) -> String {
    let facts = format!("{} bytes, sha256 {}", file.size, file.sha256);
    if file.name.is_empty() {
        return format!("{NOTE_START}{facts}]");
    }
    format!("{NOTE_START}{}, {facts}]", file.name)
}

/// What a server said, without any part of `files` that it hands back.
pub fn without_echoes(said: &str, files: &[&Attachment]) -> String {
    /// Each search reads all the files, so past this many a run is taken for an echo unseen.
    const MOST_SEARCHES: usize = 200;
    static RUN: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?:[A-Za-z0-9+/]|\\/){40,}=*").ok());
    let Some(run) = RUN.as_ref().filter(|_| !files.is_empty()) else {
        return said.into();
    };
    let mut encoded = Vec::new();
    let mut searches = 0;
    let replaced = run.replace_all(said, |found: &Captures<'_>| {
        if encoded.is_empty() {
            encoded = files.iter().map(|file| base64_of(file)).collect();
        }
        searches += 1;
        // The first letters may belong to an escape, such as `\n`.
        let letters = found[0].chars().filter(|c| *c != '\\');
        let sample: String = letters.skip(8).take(32).collect();
        if searches > MOST_SEARCHES || encoded.iter().any(|whole| whole.contains(&sample)) {
            return format!("{NOTE_START}an attachment]");
        }
        found[0].to_owned()
    });
    replaced.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn either_alphabet_decodes_with_or_without_a_prefix() {
        for text in ["+/8=", "-_8", "data:image/png;base64,+/\n8="] {
            assert_eq!(decode_inline(text), Some(vec![0xfb, 0xff]));
        }
        assert_eq!(decode_inline("https://example.com/a.png"), None);
    }

    #[test]
    fn links_text_and_data_that_look_like_attachments_stay() {
        let url = "data:image/png;base64,AAAA";
        let original = json!({
            "messages": [{"content": [
                {"type": "text", "text": url},
                {"type": "image_url", "image_url": {"url": "https://example.com/a.png"}},
                {"type": "document", "source": {"type": "text", "data": "AAAA"}},
                {"type": "tool_use", "input": {"images": ["AAAA"], "image_url": url}},
            ]}],
            "format": {"examples": [{"images": ["AAAA"]}]},
        });
        let mut body = original.clone();
        without_bytes(&mut body);
        assert_eq!(body, original);
    }

    #[test]
    fn a_note_is_written_once_even_inside_a_tools_result() {
        let image = json!({"type": "image", "source": {"type": "base64", "data": "AAAA"}});
        let mut body = json!({"messages": [{"content": [{"content": [image]}]}]});
        without_bytes(&mut body);
        let once = body.clone();
        without_bytes(&mut body);
        assert!(lacks_bytes(&body));
        assert_eq!(body, once);
    }
}
