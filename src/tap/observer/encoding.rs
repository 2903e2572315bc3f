//! Undoes a body's content encoding, for the record alone.

use crate::limits;
use crate::wording::{Phrase, phrase};
use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use hyper::HeaderMap;
use hyper::header::CONTENT_ENCODING;
use std::borrow::Cow;
use std::io::{ErrorKind, Read};

const MOST_BYTES: usize = 4 * limits::TEXT_BYTES;

/// The error completes "the body is …".
pub fn decoded<'b>(headers: &HeaderMap, body: &'b [u8]) -> Result<Cow<'b, [u8]>, Phrase> {
    let mut body = Cow::Borrowed(body);
    for header in headers.get_all(CONTENT_ENCODING).iter().rev() {
        let names = String::from_utf8_lossy(header.as_bytes()).to_lowercase();
        for name in names.rsplit(',').map(str::trim) {
            if !matches!(name, "" | "identity") && !body.is_empty() {
                body = undo(name, &body)?.into();
            }
        }
    }
    Ok(body)
}

fn undo(name: &str, body: &[u8]) -> Result<Vec<u8>, Phrase> {
    match name {
        "gzip" | "x-gzip" => read(name, MultiGzDecoder::new(body)),
        // HTTP means zlib by this name, and some servers mean what is inside it.
        "deflate" => {
            read(name, ZlibDecoder::new(body)).or_else(|_| read(name, DeflateDecoder::new(body)))
        }
        _ => Err(phrase!(
            "encoded as `{name}`, and reask reads only gzip and deflate; have the app send \
             `Accept-Encoding: gzip`",
            name
        )),
    }
}

fn read(name: &str, decoder: impl Read) -> Result<Vec<u8>, Phrase> {
    let mut bytes = Vec::new();
    match decoder.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes) {
        Ok(length) if length > MOST_BYTES => Err(phrase!(
            "larger than the limit of {limit} MB",
            limit = MOST_BYTES >> 20
        )),
        Ok(_) => Ok(bytes),
        // An app may hang up after a stream's last event, before the encoding's own end.
        Err(error) if error.kind() == ErrorKind::UnexpectedEof && !bytes.is_empty() => Ok(bytes),
        Err(error) => Err(phrase!(
            "not the {name} that its header says ({error})",
            name,
            error
        )),
    }
}
