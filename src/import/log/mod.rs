//! Reads a log of any format, told by its content, one call at a time.

mod archive;
mod curl;
mod line;
mod replies;
mod shell;

pub use replies::Replies;

use super::entry::{Found, Whence};
use crate::error::{Result, bail};
use crate::files::cases::Splitter;
use crate::wording::{Phrase, phrase};
use crate::{files, limits};
use serde_json::Value;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

/// Enough of a file to tell its format.
const START_BYTES: u64 = 4096;

/// Is given all that a log holds, in order. An error ends the reading.
pub type Receive<'r> = &'r mut dyn FnMut(Whence, Found) -> Result<()>;

type LogText = Box<dyn BufRead + Send>;

pub fn read(path: &Path, receive: Receive<'_>) -> Result<()> {
    let (start, source) = open(path)?;
    if archive::begins(&start) {
        return archive::read(source, receive);
    }
    if curl::begins(&start) {
        return curl::read(&whole_text(source, path)?, path, receive);
    }
    objects(source, &mut |whence, object| match object {
        Ok(object) => receive(whence, line::read(object)),
        Err(problem) => receive(whence, Found::Bad(problem)),
    })
}

/// How the text starts, and all of it. Bytes that are not UTF-8 are left for the reader to name.
fn open(path: &Path) -> Result<(String, LogText)> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(files::open(path)?);
    let mut start = Vec::new();
    let read = (&mut decoder).take(START_BYTES).read_to_end(&mut start);
    read.map_err(|error| files::cannot_read(path, &error))?;
    if start.starts_with(b"\x1f\x8b") || start.starts_with(b"PK\x03\x04") {
        bail!(
            "{path} is compressed; unpack it first",
            path = path.display()
        );
    }
    let text = String::from_utf8_lossy(&start).into_owned();
    let source = BufReader::new(Cursor::new(start).chain(decoder));
    Ok((text, Box::new(source)))
}

fn whole_text(source: LogText, path: &Path) -> Result<String> {
    let mut text = String::new();
    let mut limited = source.take(limits::TEXT_BYTES as u64 + 1);
    let read = limited.read_to_string(&mut text);
    read.map_err(|error| files::cannot_read(path, &error))?;
    if text.len() > limits::TEXT_BYTES {
        let megabytes = limits::TEXT_BYTES >> 20;
        bail!(
            "{path} is larger than the limit of {limit} MB; split it",
            path = path.display(),
            limit = megabytes
        );
    }
    Ok(text)
}

/// Each object of JSON Lines or of an array, however they are laid out in lines.
fn objects(
    source: LogText,
    receive: &mut dyn FnMut(Whence, Result<Value, Phrase>) -> Result<()>,
) -> Result<()> {
    for object in Splitter::new(source) {
        let whence = Whence::Line(object.line);
        let text = match object.text {
            Ok(text) => text,
            Err(problem) => {
                receive(whence, Err(problem))?;
                continue;
            }
        };
        match serde_json::from_str(&text) {
            Ok(value) => receive(whence, Ok(value))?,
            Err(error) if !is_an_object_a_line(&text) => receive(whence, Err(not_json(&error)))?,
            // A line that was cut off after a comma has taken the next with it.
            Err(_) => {
                for (line, number) in text.lines().zip(object.line..) {
                    if !line.trim().is_empty() {
                        let value = serde_json::from_str(line).map_err(|error| not_json(&error));
                        receive(Whence::Line(number), value)?;
                    }
                }
            }
        }
    }
    Ok(())
}

fn is_an_object_a_line(text: &str) -> bool {
    text.lines()
        .all(|line| line.starts_with('{') || line.trim().is_empty())
}

/// serde_json's words never quote the text, which may hold a key.
fn not_json(error: &serde_json::Error) -> Phrase {
    if error.is_eof() {
        return phrase!("the JSON is cut off before its end");
    }
    let words = error.to_string();
    let cause = words.split(" at line ").next().unwrap_or_default();
    phrase!("this is not JSON ({cause})", cause)
}
