//! Cuts JSON text into objects without parsing it, so that a broken one costs only itself.

use super::reading::{DecodedText, require_within_limit};
use crate::limits;
use crate::wording::{Phrase, phrase};
use std::io::{self, Bytes, Read};

pub struct Splitter {
    bytes: Bytes<DecodedText>,
    line: u64,
    bytes_read: usize,
    /// A byte that was read, and belongs to the next object.
    held: Option<u8>,
}

/// The text of what should be one object.
pub struct ObjectText {
    pub line: u64,
    /// The offset of its first byte in the source.
    pub start: usize,
    pub text: Result<String, Phrase>,
}

impl Splitter {
    pub fn new(source: DecodedText) -> Self {
        Self {
            bytes: source.bytes(),
            line: 1,
            bytes_read: 0,
            held: None,
        }
    }

    fn next_byte(&mut self) -> Option<io::Result<u8>> {
        if let Some(byte) = self.held.take() {
            return Some(Ok(byte));
        }
        self.bytes_read += 1;
        self.bytes.next()
    }

    /// Reads no further, since a source that has failed may fail for ever.
    fn give_up(&mut self, error: &io::Error) -> ObjectText {
        let nothing: DecodedText = Box::new(io::empty());
        self.bytes = nothing.bytes();
        ObjectText {
            line: self.line,
            start: self.bytes_read,
            text: Err(Phrase::of(error)),
        }
    }
}

impl Iterator for Splitter {
    type Item = ObjectText;

    fn next(&mut self) -> Option<ObjectText> {
        let mut text = Vec::new();
        let mut first_line = self.line;
        let mut start = 0;
        let mut braces = Braces::default();
        while let Some(byte) = self.next_byte() {
            let byte = match byte {
                Ok(byte) => byte,
                Err(error) => return Some(self.give_up(&error)),
            };
            if byte == b'\n' {
                self.line += 1;
            }
            if text.is_empty() && lies_between_objects(byte) {
                first_line = self.line;
                continue;
            }
            if text.is_empty() {
                start = self.bytes_read - 1;
            }
            // An object that was never closed ends where a line opens the next.
            if byte == b'{' && ends_with_finished_line(&text) {
                self.held = Some(byte);
                break;
            }
            // One byte past the limit is enough to know that it was passed.
            if text.len() <= limits::TEXT_BYTES {
                text.push(byte);
            }
            if braces.ends_at(byte) {
                break;
            }
        }
        if text.is_empty() {
            return None;
        }
        Some(ObjectText {
            line: first_line,
            start,
            text: into_string(&text),
        })
    }
}

fn into_string(bytes: &[u8]) -> Result<String, Phrase> {
    require_within_limit(bytes.len())?;
    String::from_utf8(bytes.into()).map_err(|_| phrase!("the text is not UTF-8; save it as UTF-8"))
}

fn lies_between_objects(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'[' | b']' | b',')
}

/// Whether a line has just ended, with no sign that a value is to follow.
fn ends_with_finished_line(text: &[u8]) -> bool {
    text.ends_with(b"\n") && !matches!(text.trim_ascii_end().last(), Some(b'[' | b',' | b':'))
}

/// Counts the braces that are outside strings.
#[derive(Default)]
struct Braces {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Braces {
    /// Takes the next byte, and says whether it is the object's last.
    fn ends_at(&mut self, byte: u8) -> bool {
        match byte {
            b'\n' if self.in_string || self.depth == 0 => return true,
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' => self.is_escaped = self.in_string,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => {}
            b'{' => self.depth += 1,
            b'}' if self.depth <= 1 => return true,
            b'}' => self.depth -= 1,
            _ => {}
        }
        false
    }
}
