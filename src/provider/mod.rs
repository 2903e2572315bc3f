//! The places that replies come from.

pub mod api;
mod complaint;
mod connector;
mod echo;
mod endpoint;
mod failure;
mod headers;
mod http;
#[cfg(feature = "local")]
mod local;
pub mod passage;
mod preview;
mod reader;
mod stream;
pub mod strict;
mod surrogates;
mod wait;
mod watch;
mod without_http;

pub use connector::{BaseUrl, Connector, split_model};
pub use failure::{Failure, FailureKind};
pub use without_http::{WithoutHttp, plain_body};

use crate::repair::{Call, Reply, Retry, Run, Trace, Usage};
use crate::task::config::Price;
use http::Http;
use std::sync::Arc;
use tokio::sync::{mpsc, oneshot};
use watch::Watch;

/// The model behind `local`, in a build that has it.
pub const LOCAL_DEFAULT: Option<&str> = if cfg!(feature = "local") {
    Some("HuggingFaceTB/SmolLM2-360M-Instruct")
} else {
    None
};

/// What a front end may show while a call is in flight.
pub enum Progress<'p> {
    /// A request is going out, and any text from an earlier try is void.
    Sent(&'p Trace),
    Text(&'p str),
    Waiting(Retry),
    /// The user is to take this text to a chat window and bring back the reply.
    Paste(String, oneshot::Sender<String>),
    /// A question that needs a yes before the call can go on. Dropping the sender is a no.
    Consent(String, mpsc::UnboundedSender<bool>),
    /// Slow work that is not the reply: a download, or loading a model.
    Status(String),
}

pub type Notify<'n> = &'n (dyn Fn(Progress<'_>) + Sync);

/// Clones share their connections, their rate limit and their loaded model.
#[derive(Clone)]
pub struct Provider {
    backend: Backend,
    price: Option<Price>,
}

#[derive(Clone)]
enum Backend {
    Http(Arc<Http>),
    Replay(Arc<Run>),
    Paste,
    Logged,
    #[cfg(feature = "local")]
    Local(Arc<local::Local>),
}

impl Provider {
    /// The saved run that this provider plays, if it plays one.
    pub fn recording(&self) -> Option<&Run> {
        match &self.backend {
            Backend::Replay(run) => Some(run),
            _ => None,
        }
    }

    /// If the future is dropped, `trace` holds what had happened by then.
    pub async fn complete(
        &self,
        call: &Call,
        trace: &mut Trace,
        notify: Notify<'_>,
    ) -> Result<Reply, Failure> {
        let watch = Watch::new(call);
        let watched = |progress: Progress<'_>| {
            watch.see(&progress);
            notify(progress);
        };
        let Some(result) = watch.over(self.ask(call, trace, &watched)).await else {
            let text = std::mem::take(&mut trace.received.text);
            // The count would have come last, and a budget must not miss the dearest calls.
            self.charge(Some(Usage::estimate(&call.request.messages, &text)), trace);
            return Ok(watch::cut_short(text));
        };
        // A call that failed may have been charged for all the same.
        let usage = result.as_ref().unwrap_or(&trace.received).usage;
        self.charge(usage, trace);
        result
    }

    async fn ask(
        &self,
        call: &Call,
        trace: &mut Trace,
        notify: Notify<'_>,
    ) -> Result<Reply, Failure> {
        match &self.backend {
            Backend::Http(http) => http.complete(call, trace, notify).await,
            Backend::Replay(run) => without_http::replay(run, call, trace, notify),
            Backend::Paste => without_http::paste(call, trace, notify).await,
            Backend::Logged => without_http::logged(call, trace, notify),
            #[cfg(feature = "local")]
            Backend::Local(local) => local.complete(call, trace, notify).await,
        }
    }

    fn charge(&self, usage: Option<Usage>, trace: &mut Trace) {
        if let Some(price) = self.price
            && let Some(usage) = usage
        {
            trace.cost = Some(cost(usage, price));
        }
    }
}

fn cost(usage: Usage, price: Price) -> f64 {
    (usage.input as f64 * price.input + usage.output as f64 * price.output) / 1e6
}
