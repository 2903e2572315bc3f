//! Splits a streamed body into JSON events, whether it is server-sent events or one JSON a line.

use serde_json::Value;

#[derive(Default)]
pub struct Framer {
    /// Bytes, since a chunk may end inside a character.
    line: Vec<u8>,
    data: Vec<u8>,
    /// Lines that are no event: Gemini's bare error, or a whole body from a server that does not stream.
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
        let mut frames: Vec<Frame> = [self.end_line(), self.end_line()]
            .into_iter()
            .flatten()
            .collect();
        frames.extend((!self.stray.is_empty()).then(|| parse(&self.stray)));
        frames
    }

    fn end_line(&mut self) -> Option<Frame> {
        let line = std::mem::take(&mut self.line);
        let line = line.trim_ascii_end();
        if let Some(data) = line.strip_prefix(b"data:") {
            // Some servers leave out the blank line between events.
            let earlier = Some(parse(&self.data))
                .filter(|frame| *frame != Frame::Unreadable)
                .inspect(|_| self.data.clear());
            self.data.extend_from_slice(data);
            self.data.push(b'\n');
            return earlier;
        }
        if line.is_empty() {
            let data = std::mem::take(&mut self.data);
            return (!data.trim_ascii().is_empty()).then(|| parse(&data));
        }
        if ["event:", "id:", "retry:", ":"]
            .iter()
            .any(|field| line.starts_with(field.as_bytes()))
        {
            return None;
        }
        let event = Some(line)
            .filter(|line| self.stray.is_empty() && line.starts_with(b"{"))
            .map(parse)
            .filter(|frame| *frame != Frame::Unreadable);
        if event.is_none() {
            self.stray.extend_from_slice(line);
            self.stray.push(b'\n');
        }
        event
    }
}

fn parse(data: &[u8]) -> Frame {
    if data.trim_ascii() == b"[DONE]" {
        Frame::Done
    } else {
        serde_json::from_slice(data).map_or(Frame::Unreadable, Frame::Event)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn frames_are_the_same_wherever_the_body_is_split() {
        let body = ": ping\r\n\r\nevent: x\r\ndata: {\"a\":\r\ndata: \"日本\"}\r\n\r\n{\"b\": 1}\ndata: {bad\n\ndata: [DONE]\n\n{\n  \"error\": 1\n}".as_bytes();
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
