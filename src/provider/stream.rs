//! Splits a streamed body into JSON events, whether it is server-sent events or one JSON a line.

use serde_json::Value;

const IGNORED_FIELDS: [&[u8]; 4] = [b"event:", b"id:", b"retry:", b":"];

#[derive(Default)]
pub struct Framer {
    /// Bytes, since a chunk may end inside a character.
    line: Vec<u8>,
    data: Vec<u8>,
    /// Lines that are no event: a bare error, or the body of a server that does not stream.
    stray: Vec<u8>,
}

#[derive(Debug, PartialEq)]
pub enum Frame {
    Event(Value),
    Done,
    /// Dropping it would leave a hole in the reply.
    Unreadable,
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
    pub fn finish(mut self) -> Vec<Frame> {
        // One line break ends the last line, and another the last event.
        let mut frames = self.push(b"\n\n");
        if !self.stray.is_empty() {
            frames.push(parse(&self.stray));
        }
        frames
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
        if IGNORED_FIELDS.iter().any(|field| line.starts_with(field)) {
            return None;
        }
        if self.stray.is_empty()
            && line.starts_with(b"{")
            && let Frame::Event(event) = parse(line)
        {
            return Some(Frame::Event(event));
        }
        self.stray.extend_from_slice(line);
        self.stray.push(b'\n');
        None
    }

    /// Returns the event before this line if it is whole, since some servers leave out the blank
    /// line between events.
    fn add_data(&mut self, data: &[u8]) -> Option<Frame> {
        let earlier = match parse(&self.data) {
            Frame::Unreadable => None,
            whole => {
                self.data.clear();
                Some(whole)
            }
        };
        self.data.extend_from_slice(data);
        self.data.push(b'\n');
        earlier
    }

    fn end_event(&mut self) -> Option<Frame> {
        let data = std::mem::take(&mut self.data);
        if data.trim_ascii().is_empty() {
            None
        } else {
            Some(parse(&data))
        }
    }
}

fn parse(data: &[u8]) -> Frame {
    if data.trim_ascii() == b"[DONE]" {
        return Frame::Done;
    }
    serde_json::from_slice(data).map_or(Frame::Unreadable, Frame::Event)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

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
                    Frame::Unreadable,
                    Frame::Done,
                    Frame::Event(json!({"error": 1}))
                ]
            );
        }
    }
}
