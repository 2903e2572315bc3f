//! Reads one response within the limits on time and size.

use super::api::Api;
use super::complaint::error_of;
use super::endpoint::Endpoint;
use super::failure::{Failure, FailureKind};
use super::stream::{BYTE_ORDER_MARK, Frame, Framer};
use super::{Notify, Progress};
use crate::limits;
use crate::repair::Finish;
use crate::text::clip;
use crate::wording::phrase;
use reqwest::Response;
use serde_json::Value;
use std::ops::Deref;
use std::time::Duration;
use tokio::time::{Instant, timeout, timeout_at};

/// A whole reply may take this many times the longest silence, so that a drip is cut off too.
const SILENCES_PER_REPLY: u32 = 10;
/// Events wrap each token in far more bytes than it has.
const STREAM_BYTES: usize = 4 * limits::TEXT_BYTES;
pub const RECORDED_BYTES: usize = 4 << 20;

pub struct Reader<'e> {
    endpoint: &'e Endpoint,
    silence: Duration,
    deadline: Instant,
    /// What has come, for the record.
    pub body: Vec<u8>,
    received: usize,
}

impl<'e> Reader<'e> {
    pub fn new(endpoint: &'e Endpoint, silence: Duration, started: Instant) -> Self {
        Self {
            endpoint,
            silence,
            deadline: started + silence * SILENCES_PER_REPLY,
            body: Vec::new(),
            received: 0,
        }
    }

    async fn chunk(
        &mut self,
        response: &mut Response,
        limit: usize,
    ) -> Result<Option<impl Deref<Target = [u8]> + use<>>, Failure> {
        let patience = self.deadline.min(Instant::now() + self.silence);
        let next = timeout_at(patience, response.chunk()).await;
        if Instant::now() >= self.deadline {
            return Err(too_slow(self.silence * SILENCES_PER_REPLY));
        }
        let chunk = next.map_err(|_| silent(self.silence))?.map_err(broke_off)?;
        self.received += chunk.as_ref().map_or(0, |chunk| chunk.len());
        if self.received > limit {
            return Err(too_large());
        }
        Ok(chunk)
    }

    pub async fn whole(&mut self, response: &mut Response) -> Result<Value, Failure> {
        while let Some(chunk) = self.chunk(response, 2 * limits::TEXT_BYTES).await? {
            self.body.extend_from_slice(&chunk);
        }
        let body = self.body.strip_prefix(BYTE_ORDER_MARK);
        serde_json::from_slice(body.unwrap_or(&self.body))
            .map_err(|_| unreadable(self.endpoint, &String::from_utf8_lossy(&self.body)))
    }

    /// Gathers events into the shape of a whole reply, and their text into `text` as it comes.
    /// An error event is returned as the reply.
    pub async fn stream(
        &mut self,
        response: &mut Response,
        text: &mut String,
        notify: Notify<'_>,
    ) -> Result<Value, Failure> {
        let mut framer = Framer::default();
        let mut gathered = Gathered::default();
        loop {
            let chunk = self.chunk(response, STREAM_BYTES).await?;
            let frames = match &chunk {
                Some(chunk) => {
                    self.record(chunk);
                    framer.push(chunk)
                }
                None => framer.finish(),
            };
            for frame in frames {
                match gathered.add(self.endpoint.api, frame) {
                    Gathering::GoesOn => {}
                    Gathering::Whole(reply) => return Ok(reply),
                    Gathering::Unreadable(data) => return Err(unreadable(self.endpoint, &data)),
                }
            }
            if text.len() > limits::TEXT_BYTES {
                return Err(too_large());
            }
            self.release(&mut gathered.held, text, notify)?;
            if gathered.has_ended {
                // Reading the end of the body lets the connection be used again.
                let _ = timeout(Duration::from_millis(20), response.chunk()).await;
            }
            if gathered.has_ended || chunk.is_none() {
                if framer.is_inside_character() {
                    return Err(half_a_character());
                }
                return Ok(gathered.whole);
            }
        }
    }

    /// Keeps a little more than the record takes, so that a key across the cut is still found.
    fn record(&mut self, chunk: &[u8]) {
        if self.body.len() < RECORDED_BYTES + 1024 {
            self.body.extend_from_slice(chunk);
        }
    }

    /// Moves to `text` all of `held` that cannot be a part of the key.
    fn release(
        &mut self,
        held: &mut String,
        text: &mut String,
        notify: Notify<'_>,
    ) -> Result<(), Failure> {
        let safe = match self.endpoint.secret() {
            Some(key) if held.contains(key) => {
                self.body.clear();
                return Err(withheld());
            }
            Some(key) => length_before_start_of(key, held),
            None => held.len(),
        };
        if safe > 0 {
            notify(Progress::Text(&held[..safe]));
            text.extend(held.drain(..safe));
        }
        Ok(())
    }
}

/// A stream's events so far.
#[derive(Default)]
pub struct Gathered {
    pub whole: Value,
    /// Text waits here until it cannot be the start of the key, so a cancelled call shows none.
    held: String,
    has_ended: bool,
}

pub enum Gathering {
    GoesOn,
    /// An event that stands for the whole reply: an error, or the answer of a server that ignored
    /// `stream`.
    Whole(Value),
    Unreadable(String),
}

impl Gathered {
    pub fn add(&mut self, api: &dyn Api, frame: Frame) -> Gathering {
        match frame {
            Frame::Unreadable(data) => return Gathering::Unreadable(data),
            Frame::Done => self.has_ended = true,
            Frame::Event(Value::Null) => {}
            // A gateway may gather the events into one list.
            Frame::Event(Value::Array(events)) => {
                for event in events {
                    match self.add(api, Frame::Event(event)) {
                        Gathering::GoesOn => {}
                        end => return end,
                    }
                }
            }
            Frame::Event(event) if !event.is_object() => {
                return Gathering::Unreadable(event.to_string());
            }
            Frame::Event(event) => {
                let is_first = self.whole.is_null();
                if error_of(&event).is_some() || (is_first && is_whole_reply(api, &event)) {
                    return Gathering::Whole(event);
                }
                let delta = api.absorb(&mut self.whole, &event);
                self.held += &delta.text;
                self.has_ended |= delta.is_final;
            }
        }
        Gathering::GoesOn
    }
}

fn is_whole_reply(api: &dyn Api, event: &Value) -> bool {
    if api.abilities().streams_whole_replies {
        return false;
    }
    let reply = api.read(event, None);
    reply.finish != Finish::Unfinished && (!reply.text.is_empty() || reply.slip.is_some())
}

/// The length of `text` without an end that may grow into `key`.
fn length_before_start_of(key: &str, text: &str) -> usize {
    let may_begin_at = |at: &usize| text.get(*at..).is_some_and(|rest| key.starts_with(rest));
    let earliest = text.len().saturating_sub(key.len());
    (earliest..text.len())
        .find(may_begin_at)
        .unwrap_or(text.len())
}

fn too_slow(limit: Duration) -> Failure {
    let message = phrase!(
        "the reply did not end within {seconds} s. Set max_tokens, or raise timeout_seconds",
        seconds = limit.as_secs_f64()
    );
    Failure::new(FailureKind::Request, message)
}

fn broke_off(error: reqwest::Error) -> Failure {
    let message = phrase!(
        "the reply broke off: {cause}",
        cause = causes(&error.without_url())
    );
    Failure::new(FailureKind::Passing, message)
}

pub fn withheld() -> Failure {
    Failure::new(
        FailureKind::Request,
        phrase!(
            "the reply held your API key, so it is withheld. Check what this server does with \
             requests"
        ),
    )
}

pub fn silent(silence: Duration) -> Failure {
    Failure::new(
        FailureKind::Passing,
        phrase!(
            "the server sent nothing for {seconds} s (timeout_seconds)",
            seconds = silence.as_secs_f64()
        ),
    )
}

fn unreadable(endpoint: &Endpoint, data: &str) -> Failure {
    let message = phrase!(
        "the server's answer is not this API's JSON (`{data}`); check the base URL",
        data = start_of(endpoint, data)
    );
    Failure::new(FailureKind::Passing, message)
}

/// For a body in which the API finds no text and no stop reason.
pub fn no_reply_in(endpoint: &Endpoint, body: &str) -> Failure {
    let message = phrase!(
        "the server's answer holds no reply in this API's form (`{body}`)",
        body = start_of(endpoint, body)
    );
    Failure::new(FailureKind::Passing, message)
}

fn start_of(endpoint: &Endpoint, data: &str) -> String {
    let shown = endpoint.hide_in_error(data);
    let words: Vec<&str> = shown.split_whitespace().take(100).collect();
    clip(&words.join(" "), 200).to_string()
}

fn half_a_character() -> Failure {
    Failure::new(
        FailureKind::Passing,
        phrase!(
            "the stream held only half of a character (a lone UTF-16 surrogate); try --no-stream"
        ),
    )
}

fn too_large() -> Failure {
    Failure::new(
        FailureKind::Request,
        phrase!(
            "the reply is larger than the limit of {limit} MB. Set max_tokens",
            limit = limits::TEXT_BYTES >> 20
        ),
    )
}

/// The innermost cause, which is the one that says something.
pub fn causes(mut error: &(dyn std::error::Error + 'static)) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
