//! Splits a streamed body into JSON events, whether it is server-sent events or one JSON a line.

use super::surrogates::Halves;
use serde_json::{Value, json};

const IGNORED_FIELDS: [&[u8]; 3] = [b"id:", b"retry:", b":"];

#[derive(Default)]
pub struct Framer {
    /// Bytes, since a chunk may end inside a character.
    line: Vec<u8>,
    data: Vec<u8>,
    /// Lines that are no event: a bare error, or the body of a server that does not stream.
    stray: Vec<u8>,
    /// Whether the event under way is named `error`, whatever its data looks like.
    is_error: bool,
    halves: Halves,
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
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                frames.extend(self.end_line());
            }
        }
        frames
    }

    /// What was left when the body ended.
    pub fn finish(&mut self) -> Vec<Frame> {
        // One line break ends the last line, and another the last event.
        let mut frames = self.push(b"\n\n");
        if !self.stray.is_empty() {
            frames.push(parse(&self.stray, &mut self.halves));
        }
        frames
    }

    /// Whether the events so far lack the second half of a character.
    pub fn is_inside_character(&self) -> bool {
        !self.halves.is_empty()
    }

    fn end_line(&mut self) -> Option<Frame> {
        let line = std::mem::take(&mut self.line);
        let line = line.trim_ascii_end();
        if let Some(data) = line.strip_prefix(b"data:") {
            return self.add_data(data);
        }
        if line.is_empty() {
            return self.end_event();
        }
        if let Some(error) = line.strip_prefix(b"error:") {
            return Some(as_error(parse(error, &mut self.halves)));
        }
        if let Some(name) = line.strip_prefix(b"event:") {
            let earlier = self.take_whole_event();
            self.is_error = name.trim_ascii() == b"error";
            return earlier;
        }
        if IGNORED_FIELDS.iter().any(|field| line.starts_with(field)) {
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

    fn add_data(&mut self, data: &[u8]) -> Option<Frame> {
        let earlier = self.take_whole_event();
        self.data.extend_from_slice(data);
        self.data.push(b'\n');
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
            self.is_error = false;
            return None;
        }
        let frame = parse(&self.data, &mut self.halves);
        Some(self.close(frame))
    }

    fn close(&mut self, frame: Frame) -> Frame {
        self.data.clear();
        if std::mem::take(&mut self.is_error) {
            as_error(frame)
        } else {
            frame
        }
    }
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
