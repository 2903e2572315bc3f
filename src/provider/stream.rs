//! Splits a streamed body into JSON events, whether it is server-sent events or one JSON a line.

use super::surrogates::Halves;
use serde_json::{Value, json};

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const IGNORED_FIELDS: [&[u8]; 3] = [b"id:", b"retry:", b":"];
/// What servers send to hold a connection open, as a line, as data or as an event's name.
const KEEP_ALIVES: [&[u8]; 4] = [b"ping", b"keep-alive", b"keepalive", b"heartbeat"];

#[derive(Default)]
pub struct Framer {
    /// Bytes, since a chunk may end inside a character.
    line: Vec<u8>,
    data: Vec<u8>,
    /// Lines that are no event: a bare error, or the body of a server that does not stream.
    stray: Vec<u8>,
    name: EventName,
    halves: Halves,
    /// Whether the last line ended in a carriage return, which a line feed may yet follow.
    is_after_return: bool,
}

/// What the event under way is named, whatever its data looks like.
#[derive(Default, PartialEq)]
enum EventName {
    #[default]
    Other,
    Error,
    KeepAlive,
}

#[derive(Debug, PartialEq)]
pub enum Frame {
    Event(Value),
    Done,
    /// Dropping it would leave a hole in the reply.
    Unreadable(String),
}

impl Framer {
    pub fn push(&mut self, chunk: &[u8]) -> Vec<Frame> {
        let mut frames = Vec::new();
        for piece in chunk.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            let ends_the_same_line = self.is_after_return && piece == b"\n";
            self.is_after_return = piece.ends_with(b"\r");
            if ends_the_same_line {
                continue;
            }
            self.line.extend_from_slice(piece);
            if self.is_after_return || piece.ends_with(b"\n") {
                self.end_line(&mut frames);
            }
        }
        frames
    }

    /// What was left when the body ended.
    pub fn finish(&mut self) -> Vec<Frame> {
        // One line break ends the last line, and another the last event.
        let mut frames = self.push(b"\r\r");
        frames.extend(self.take_stray());
        frames
    }

    /// Whether the events so far lack the second half of a character.
    pub fn is_inside_character(&self) -> bool {
        !self.halves.is_empty()
    }

    fn end_line(&mut self, frames: &mut Vec<Frame>) {
        let line = std::mem::take(&mut self.line);
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line);
        let line = line.trim_ascii();
        if let Some(data) = line.strip_prefix(b"data:") {
            // The stream may end before the body does, and must not leave these behind.
            frames.extend(self.take_stray());
            frames.extend(self.add_data(data.trim_ascii()));
            return;
        }
        if line.starts_with(b"{") {
            // An event that still waits for its blank line came first.
            frames.extend(self.take_whole_event());
        }
        frames.extend(self.add_other_line(line));
    }

    fn add_other_line(&mut self, line: &[u8]) -> Option<Frame> {
        if line.is_empty() {
            return self.end_event();
        }
        if let Some(error) = line.strip_prefix(b"error:") {
            return Some(as_error(parse(error, &mut self.halves)));
        }
        if let Some(name) = line.strip_prefix(b"event:") {
            let earlier = self.take_whole_event();
            self.name = match name.trim_ascii() {
                b"error" => EventName::Error,
                name if is_keep_alive(name) => EventName::KeepAlive,
                _ => EventName::Other,
            };
            return earlier;
        }
        if holds_no_reply(line) {
            return None;
        }
        if self.stray.is_empty()
            && line.starts_with(b"{")
            && let Frame::Event(event) = parse(line, &mut self.halves)
        {
            return Some(Frame::Event(event));
        }
        self.stray.extend_from_slice(line);
        self.stray.push(b'\n');
        None
    }

    fn take_stray(&mut self) -> Option<Frame> {
        if self.stray.is_empty() {
            return None;
        }
        Some(parse(&std::mem::take(&mut self.stray), &mut self.halves))
    }

    fn add_data(&mut self, data: &[u8]) -> Option<Frame> {
        let earlier = self.take_whole_event();
        let may_be_event = !self.data.is_empty() || data.contains(&b'{') || data == b"[DONE]";
        if may_be_event || !(self.name == EventName::KeepAlive || is_keep_alive(data)) {
            self.data.extend_from_slice(data);
            self.data.push(b'\n');
        }
        earlier
    }

    /// Some servers leave out the blank line between events.
    fn take_whole_event(&mut self) -> Option<Frame> {
        match parse(&self.data, &mut self.halves) {
            Frame::Unreadable(_) => None,
            whole => Some(self.close(whole)),
        }
    }

    fn end_event(&mut self) -> Option<Frame> {
        if self.data.trim_ascii().is_empty() {
            self.data.clear();
            self.name = EventName::Other;
            return None;
        }
        let frame = parse(&self.data, &mut self.halves);
        Some(self.close(frame))
    }

    fn close(&mut self, frame: Frame) -> Frame {
        self.data.clear();
        if std::mem::take(&mut self.name) == EventName::Error {
            as_error(frame)
        } else {
            frame
        }
    }
}

fn is_keep_alive(word: &[u8]) -> bool {
    KEEP_ALIVES.iter().any(|one| word.eq_ignore_ascii_case(one))
}

/// A comment, a keep-alive, or a field of the server's own that has no JSON in it.
fn holds_no_reply(line: &[u8]) -> bool {
    let is_in_name = |byte: &u8| byte.is_ascii_lowercase() || b"-_".contains(byte);
    let is_field = line.iter().find(|byte| !is_in_name(byte)) == Some(&b':');
    IGNORED_FIELDS.iter().any(|field| line.starts_with(field))
        || is_keep_alive(line)
        || (is_field && !line.contains(&b'{'))
}

/// `halves` changes only if the data is an event, since part of one may be tried first.
fn parse(data: &[u8], halves: &mut Halves) -> Frame {
    let data = data.trim_ascii();
    if data == b"[DONE]" {
        return Frame::Done;
    }
    match serde_json::from_slice(data) {
        Ok(event) => return Frame::Event(event),
        Err(error) if error.is_eof() => {}
        Err(_) => {
            let mut waiting = halves.clone();
            if let Ok(event) = serde_json::from_slice(&waiting.rejoin(data)) {
                *halves = waiting;
                return Frame::Event(event);
            }
        }
    }
    Frame::Unreadable(String::from_utf8_lossy(data).into())
}

/// Gives the usual shape to an error that only its field or its event's name marks as one.
fn as_error(frame: Frame) -> Frame {
    match frame {
        Frame::Event(event) if event["error"].is_null() => Frame::Event(json!({"error": event})),
        Frame::Unreadable(words) => Frame::Event(json!({"error": words})),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_the_same_wherever_the_body_is_split() {
        let body = ": ping\r\n\r\nevent: x\r\ndata: {\"a\":\r\ndata: \"日本\"}\r\n\r\n{\"b\": 1}\n\
            data: {bad\n\ndata: [DONE]\n\n{\n  \"error\": 1\n}"
            .as_bytes();
        for at in 0..=body.len() {
            let mut framer = Framer::default();
            let frames: Vec<Frame> = [
                framer.push(&body[..at]),
                framer.push(&body[at..]),
                framer.finish(),
            ]
            .into_iter()
            .flatten()
            .collect();
            assert_eq!(
                frames,
                [
                    Frame::Event(json!({"a": "日本"})),
                    Frame::Event(json!({"b": 1})),
                    Frame::Unreadable("{bad".into()),
                    Frame::Done,
                    Frame::Event(json!({"error": 1}))
                ]
            );
        }
    }
}
