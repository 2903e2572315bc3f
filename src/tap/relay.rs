//! A response's body on its way to the app. Each piece goes on as it comes.

use super::recording::Recording;
use crate::provider::passage::cause_of;
use crate::wording::phrase;
use hyper::body::{Body, Bytes, Frame, SizeHint};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

/// The server drops it when the app hangs up, which ends the upstream's call and the recording.
pub struct Relay {
    body: reqwest::Body,
    recording: Option<Recording>,
    /// Why the upstream broke off, until the app is told.
    failure: Option<String>,
}

impl Relay {
    pub fn new(body: reqwest::Body, recording: Option<Recording>) -> Self {
        let mut relay = Self {
            body,
            recording,
            failure: None,
        };
        relay.complete_if_whole();
        relay
    }

    /// A body of a known length ends for the app with its last byte, so this comes before that.
    fn complete_if_whole(&mut self) {
        if self.body.is_end_stream() {
            self.complete();
        }
    }

    fn complete(&mut self) {
        if let Some(recording) = self.recording.take() {
            recording.complete();
        }
    }

    fn pass(&mut self, frame: &Frame<Bytes>) {
        if let (Some(recording), Some(data)) = (&mut self.recording, frame.data_ref()) {
            recording.add(data);
        }
        if frame.is_trailers() {
            self.complete();
        }
        self.complete_if_whole();
    }

    fn fail(&mut self, error: reqwest::Error) {
        let cause = phrase!("the response broke off: {error}", error = cause_of(error));
        if let Some(recording) = self.recording.take() {
            recording.fail(cause.clone());
        }
        self.failure = Some(cause.into());
    }
}

impl Body for Relay {
    type Data = Bytes;
    type Error = String;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, String>>> {
        if let Some(cause) = self.failure.take() {
            return Poll::Ready(Some(Err(cause)));
        }
        match ready!(Pin::new(&mut self.body).poll_frame(context)) {
            Some(Ok(frame)) => {
                self.pass(&frame);
                Poll::Ready(Some(Ok(frame)))
            }
            Some(Err(error)) => {
                self.fail(error);
                // On an error the server discards what it has not yet written, so it gets a turn.
                context.waker().wake_by_ref();
                Poll::Pending
            }
            None => {
                self.complete();
                Poll::Ready(None)
            }
        }
    }

    fn is_end_stream(&self) -> bool {
        self.failure.is_none() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
