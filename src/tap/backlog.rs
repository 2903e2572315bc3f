//! The calls that wait for the observer. It has its own thread, so that it never holds up a call.

use super::Exchange;
use super::observer::{Observer, TapNews, TapSummary};
use crate::limits;
use crate::wording::{counted, tr};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

const WAITING_BYTES: usize = 256 << 20;
/// What a call is taken to need beside its bodies.
const HEAD_BYTES: usize = 8 << 10;

#[derive(Clone)]
pub struct Backlog {
    queue: mpsc::Sender<(Exchange, OwnedSemaphorePermit)>,
    /// A permit for each byte that may still be queued.
    room: Arc<Semaphore>,
    missed: Arc<AtomicUsize>,
}

impl Backlog {
    /// The summary comes once every copy of the backlog is dropped and its calls are seen.
    pub fn start(
        mut observer: Observer,
        news: UnboundedSender<TapNews>,
    ) -> std::io::Result<(Self, oneshot::Receiver<TapSummary>)> {
        let (queue, waiting) = mpsc::channel();
        let (finished, summary) = oneshot::channel();
        let backlog = Self {
            queue,
            room: Arc::new(Semaphore::new(WAITING_BYTES)),
            missed: Arc::default(),
        };
        let missed = backlog.missed.clone();
        let observe = move || {
            for (exchange, _room) in waiting {
                let seen = see(&mut observer, exchange);
                for item in seen.into_iter().chain(warning_of(&missed)) {
                    // Calls are recorded whether or not anyone watches.
                    let _ = news.send(item);
                }
            }
            let _ = finished.send(observer.finish());
        };
        std::thread::Builder::new()
            .name("observer".into())
            .stack_size(limits::STACK_BYTES)
            .spawn(observe)?;
        Ok((backlog, summary))
    }

    /// Never waits. A call for which there is no room is only counted.
    pub fn push(&self, exchange: Exchange) {
        let bytes = HEAD_BYTES + exchange.request_body.len() + exchange.response_body.len();
        let bytes = u32::try_from(bytes).unwrap_or(u32::MAX);
        let is_queued = match self.room.clone().try_acquire_many_owned(bytes) {
            Ok(room) => self.queue.send((exchange, room)).is_ok(),
            Err(_) => false,
        };
        if !is_queued {
            self.missed.fetch_add(1, Ordering::Relaxed);
        }
    }
}

fn see(observer: &mut Observer, exchange: Exchange) -> Vec<TapNews> {
    catch_unwind(AssertUnwindSafe(|| observer.see(exchange))).unwrap_or_else(|_| {
        let warning = tr!("a call passed, but a bug in reask kept it from being recorded");
        vec![TapNews::Warning(warning)]
    })
}

fn warning_of(missed: &AtomicUsize) -> Option<TapNews> {
    let calls = missed.swap(0, Ordering::Relaxed);
    if calls == 0 {
        return None;
    }
    Some(TapNews::Warning(tr!(
        "{calls} passed unrecorded, because {limit} MiB of calls were waiting to be checked; send \
         fewer at once, or use a faster validator",
        calls = counted!(calls, "call"),
        limit = WAITING_BYTES >> 20
    )))
}
