//! Hangs up on a reply that runs on. It reads the text that every provider reports as it comes.

use super::Progress;
use crate::repair::{Brief, Call, CutBy, Finish, Reply, Role, Runaway};
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Mutex;
use std::task::Poll;

/// A text that came in fewer pieces is not being written as it is sent, so its end is at hand.
const FEWEST_PIECES: usize = 50;
/// The text is looked at each time that it has grown by this share, which keeps the work linear.
const LOOKS_PER_DOUBLING: usize = 8;

pub struct Watch<'c> {
    call: &'c Call,
    seen: Mutex<SeenText>,
}

#[derive(Default)]
struct SeenText {
    text: String,
    pieces: usize,
    /// The length at which the text is looked at next.
    next_look: usize,
    runs_on: bool,
}

impl<'c> Watch<'c> {
    pub fn new(call: &'c Call) -> Self {
        Self {
            call,
            seen: Mutex::default(),
        }
    }

    pub fn see(&self, progress: &Progress<'_>) {
        let Ok(mut seen) = self.seen.lock() else {
            return;
        };
        match progress {
            Progress::Sent(_) => *seen = SeenText::default(),
            Progress::Text(piece) => self.add(piece, &mut seen),
            _ => {}
        }
    }

    fn add(&self, piece: &str, seen: &mut SeenText) {
        seen.text += piece;
        seen.pieces += 1;
        let length = seen.text.len();
        // An alarm is checked at every piece, since the reply may yet move on.
        if length < seen.next_look && !seen.runs_on {
            return;
        }
        seen.next_look = length + length / LOOKS_PER_DOUBLING;
        let has_no_limit = self.call.request.max_tokens.is_none();
        let may_stop_repetition = has_no_limit && seen.pieces >= FEWEST_PIECES;
        seen.runs_on = Runaway::is_under_way(&seen.text, self.brief(), may_stop_repetition);
    }

    fn brief(&self) -> Brief<'_> {
        let messages = &self.call.request.messages;
        let first = messages.iter().find(|message| message.role == Role::User);
        Brief {
            schema: &self.call.schema,
            prompt: first.map_or("", |message| &message.text),
        }
    }

    /// What `work` gives, or nothing if the reply ran on. `work` is then dropped, which closes its
    /// connection or stops its thread. Whatever has arrived is read first.
    pub async fn over<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = pin!(work);
        poll_fn(|context| match work.as_mut().poll(context) {
            Poll::Ready(result) => Poll::Ready(Some(result)),
            Poll::Pending if self.seen.lock().is_ok_and(|seen| seen.runs_on) => Poll::Ready(None),
            Poll::Pending => Poll::Pending,
        })
        .await
    }
}

/// The reply of a call that was hung up on.
pub fn cut_short(text: String) -> Reply {
    Reply {
        cut_by: CutBy::Runaway,
        stop_reason: "reask hung up".into(),
        ..Reply::new(text, Finish::Truncated)
    }
}
