//! The providers that make no HTTP request.

use super::{Failure, FailureKind, Notify, Progress, split_model};
use crate::named::{Named, named_enum};
use crate::repair::{Call, Finish, Outcome, Reply, Request, Run, Trace, transcript};
use crate::task::settings::Mode;
use crate::text;
use serde_json::{Value, json};
use tokio::sync::oneshot;

named_enum!(WithoutHttp { Local = "local", Replay = "replay", Paste = "paste" });

impl WithoutHttp {
    /// The one that `PROVIDER:NAME` names, if it names one.
    pub fn of(model: &str) -> Option<Self> {
        Self::from_name(split_model(model).0)
    }
}

/// What the record shows as sent, where there is no wire format.
pub fn plain_body(request: &Request) -> Value {
    json!({"model": request.model, "messages": request.messages})
}

pub(super) fn require_prompt_mode(request: &Request) -> Result<(), Failure> {
    if request.mode == Mode::Prompt {
        return Ok(());
    }
    let (provider, _) = split_model(&request.model);
    let message = format!(
        "`{provider}` has no {} mode; use --mode prompt",
        request.mode
    );
    Err(Failure::new(FailureKind::Unsupported, message))
}

pub(super) async fn paste(
    request: &Request,
    trace: &mut Trace,
    notify: Notify<'_>,
) -> Result<Reply, Failure> {
    trace.body = plain_body(request);
    require_prompt_mode(request)?;
    notify(Progress::Sent(trace));
    let (sender, pasted) = oneshot::channel();
    notify(Progress::Paste(transcript(&request.messages), sender));
    match pasted.await {
        Ok(text) => Ok(Reply::new(text, Finish::Complete)),
        Err(_) => Err(Failure::new(FailureKind::Account, "no reply was pasted")),
    }
}

/// Only the replies are taken from the record. The request and the verdict are made anew.
pub(super) fn replay(
    run: &Run,
    call: &Call,
    trace: &mut Trace,
    notify: Notify<'_>,
) -> Result<Reply, Failure> {
    trace.body = plain_body(&call.request);
    notify(Progress::Sent(trace));
    let saved = run.attempts.get(call.number);
    let Some(saved) = saved.filter(|saved| saved.finish != Finish::Unfinished) else {
        let message = format!(
            "the saved run has {} and no more; choose a live model to go on",
            text::count(run.attempts.len(), "attempt")
        );
        return Err(Failure::new(FailureKind::Request, message));
    };
    trace.ms = saved.ms;
    trace.retries = saved.retries.clone();
    trace.stand_ins = saved.stand_ins();
    let mut reply = saved.own_reply();
    // A record that says only how it ended must not have its last reply accepted.
    let is_last = call.number + 1 == run.attempts.len();
    if is_last && reply.finish == Finish::Complete {
        reply.finish = match run.outcome {
            Outcome::Truncated => Finish::Truncated,
            Outcome::Refused => Finish::Refused,
            _ => Finish::Complete,
        };
    }
    Ok(reply)
}
