//! A file's bytes beside its text, so that an edit of the text changes no other byte, not even one
//! that could not be decoded.

use super::change::TextPatch;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub struct EncodedFile {
    bytes: Vec<u8>,
    text: String,
    encoding: &'static Encoding,
    /// Of the byte order mark.
    mark_length: usize,
    is_malformed: bool,
}

/// A place in both.
#[derive(Clone, Copy)]
struct FilePlace {
    in_text: usize,
    in_bytes: usize,
}

impl EncodedFile {
    pub fn new(bytes: Vec<u8>) -> Self {
        let (encoding, mark_length) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes[mark_length..]);
        Self {
            text: text.into_owned(),
            bytes,
            encoding,
            mark_length,
            is_malformed,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// A file that cannot all be decoded may be in another encoding, which only ASCII is safe in.
    pub fn can_take(&self, patches: &[TextPatch]) -> bool {
        !self.is_malformed || patches.iter().all(|patch| patch.text.is_ascii())
    }

    /// The patches do not overlap. Those at one place go in in their order.
    pub fn patched(&self, mut patches: Vec<TextPatch>) -> Self {
        patches.sort_by_key(|patch| patch.span.start);
        let mut bytes = self.bytes[..self.mark_length].to_vec();
        let mut copied = FilePlace {
            in_text: 0,
            in_bytes: self.mark_length,
        };
        for patch in patches {
            let start = self.advance(copied, patch.span.start);
            bytes.extend(&self.bytes[copied.in_bytes..start.in_bytes]);
            bytes.extend(self.encode(&patch.text));
            copied = self.advance(start, patch.span.end);
        }
        bytes.extend(&self.bytes[copied.in_bytes..]);
        Self::new(bytes)
    }

    fn advance(&self, from: FilePlace, offset: usize) -> FilePlace {
        let mut in_bytes = from.in_bytes;
        for c in self.text[from.in_text..offset].chars() {
            in_bytes += self.length_at(in_bytes, c);
        }
        FilePlace {
            in_text: offset,
            // A file of UTF-16 may end in half a character.
            in_bytes: in_bytes.min(self.bytes.len()),
        }
    }

    /// How many of the bytes at `offset` were decoded to `c`.
    fn length_at(&self, offset: usize, c: char) -> usize {
        if self.encoding != UTF_8 {
            return 2 * c.len_utf16();
        }
        if c == char::REPLACEMENT_CHARACTER {
            let ahead = &self.bytes[offset..self.bytes.len().min(offset + 4)];
            if let Some(chunk) = ahead.utf8_chunks().next()
                && chunk.valid().is_empty()
            {
                return chunk.invalid().len();
            }
        }
        c.len_utf8()
    }

    /// encoding_rs reads UTF-16, but does not write it.
    fn encode(&self, text: &str) -> Vec<u8> {
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into()
        }
    }
}
