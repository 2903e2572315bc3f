//! Reads one response within the limits on time and size.

use super::api::Api;
use super::endpoint::Endpoint;
use super::failure::{Failure, FailureKind, error_of};
use super::stream::{Frame, Framer};
use super::{Notify, Progress};
use crate::limits;
use reqwest::Response;
use serde_json::Value;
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
    ) -> Result<Option<impl AsRef<[u8]> + use<>>, Failure> {
        let next = timeout_at(
            self.deadline.min(Instant::now() + self.silence),
            response.chunk(),
        )
        .await;
        if Instant::now() >= self.deadline {
            let seconds = (self.silence * SILENCES_PER_REPLY).as_secs_f64();
            return Err(Failure::new(
                FailureKind::Request,
                format!(
                    "the reply did not end within {seconds} s. Set max_tokens, or raise timeout_seconds"
                ),
            ));
        }
        let broke_off = |error: reqwest::Error| {
            Failure::new(
                FailureKind::Passing,
                format!("the reply broke off: {}", causes(&error.without_url())),
            )
        };
        let chunk = next.map_err(|_| silent(self.silence))?.map_err(broke_off)?;
        self.received += chunk.as_ref().map_or(0, |chunk| chunk.len());
        if self.received > limit {
            Err(too_large())
        } else {
            Ok(chunk)
        }
    }

    pub async fn whole(&mut self, response: &mut Response) -> Result<Value, Failure> {
        while let Some(chunk) = self.chunk(response, 2 * limits::TEXT_BYTES).await? {
            self.body.extend_from_slice(chunk.as_ref());
        }
        serde_json::from_slice(&self.body).map_err(|_| unreadable())
    }

    /// Gathers events into the shape of a whole reply. An error event is returned as the reply.
    pub async fn stream(
        &mut self,
        response: &mut Response,
        text: &mut String,
        notify: Notify<'_>,
    ) -> Result<Value, Failure> {
        let (api, secret) = (self.endpoint.kind.api(), self.endpoint.secret());
        // Text is held here until it cannot be the start of the key, so a cancelled call records none of it.
        let (mut framer, mut whole, mut held) =
            (Some(Framer::default()), Value::Null, String::new());
        while let Some(open) = &mut framer {
            let frames = match self.chunk(response, STREAM_BYTES).await? {
                Some(chunk) => {
                    self.body
                        .extend_from_slice(if self.body.len() < RECORDED_BYTES + 1024 {
                            chunk.as_ref()
                        } else {
                            &[]
                        });
                    open.push(chunk.as_ref())
                }
                None => framer.take().map(Framer::finish).unwrap_or_default(),
            };
            let mut has_ended = false;
            for frame in frames {
                match frame {
                    Frame::Unreadable => return Err(unreadable()),
                    Frame::Done => has_ended = true,
                    // A server may ignore `stream` and answer in one piece.
                    Frame::Event(event)
                        if error_of(&event).is_some()
                            || (whole.is_null() && is_whole_reply(api, &event)) =>
                    {
                        return Ok(event);
                    }
                    Frame::Event(event) => {
                        let delta = api.absorb(&mut whole, &event);
                        held += &delta.text;
                        has_ended |= delta.is_final;
                    }
                }
            }
            if text.len() > limits::TEXT_BYTES {
                return Err(too_large());
            }
            if secret.is_some_and(|key| held.contains(key)) {
                self.body.clear();
                return Err(withheld());
            }
            let safe = safe_length(&held, secret);
            if safe > 0 {
                notify(Progress::Text(&held[..safe]));
                text.extend(held.drain(..safe));
            }
            if has_ended {
                // Reading the end of the body lets the connection be used again.
                let _ = timeout(Duration::from_millis(20), response.chunk()).await;
                break;
            }
        }
        Ok(whole)
    }
}

fn is_whole_reply(api: &dyn Api, event: &Value) -> bool {
    let reply = api.read(event);
    reply.finish.is_some() && !reply.text.is_empty() && event.get("candidates").is_none()
}

/// How much of `text` can be shown, holding back an end that may grow into the key.
fn safe_length(text: &str, secret: Option<&str>) -> usize {
    let Some(key) = secret else { return text.len() };
    let mut tail = text.len().saturating_sub(key.len())..text.len();
    tail.find(|at| text.get(*at..).is_some_and(|rest| key.starts_with(rest)))
        .unwrap_or(text.len())
}

pub fn withheld() -> Failure {
    Failure::new(
        FailureKind::Request,
        "the reply held your API key, so it is withheld. Check what this server does with requests",
    )
}

pub fn silent(silence: Duration) -> Failure {
    Failure::new(
        FailureKind::Passing,
        format!(
            "the server sent nothing for {} s (timeout_seconds)",
            silence.as_secs_f64()
        ),
    )
}

fn unreadable() -> Failure {
    Failure::new(
        FailureKind::Passing,
        "the server's answer is not this API's JSON; check the base URL",
    )
}

fn too_large() -> Failure {
    Failure::new(
        FailureKind::Request,
        format!(
            "the reply is larger than the limit of {} MB. Set max_tokens",
            limits::TEXT_BYTES >> 20
        ),
    )
}

/// The innermost cause, which is the one that says something.
pub fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .last()
        .map(ToString::to_string)
        .unwrap_or_default()
}
