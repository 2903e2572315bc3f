//! The providers that make no HTTP request.

use super::{Failure, FailureKind, Notify, Progress, split_model};
use crate::named::{Named, named_enum};
use crate::repair::{Call, Finish, Outcome, Reply, Request, Run, Trace, transcript};
use crate::task::settings::Mode;

use crate::wording::{Phrase, counted, phrase};
use serde_json::{Value, json};
use tokio::sync::oneshot;

named_enum!(WithoutHttp { Local = "local", Replay = "replay", Paste = "paste", Logged = "logged" });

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
    let message = phrase!(
        "`{provider}` has no {mode} mode; use --mode prompt",
        provider,
        mode = request.mode
    );
    Err(Failure::new(FailureKind::Unsupported, message))
}

/// A chat window takes text, and has no settings.
fn require_pastable(call: &Call) -> Result<(), Failure> {
    let refuse = |message: Phrase| Err(Failure::new(FailureKind::Unsupported, message));
    let mut files = call
        .request
        .messages
        .iter()
        .flat_map(|turn| &turn.attachments);
    if let Some(file) = files.next() {
        return refuse(phrase!(
            "`paste` takes no attachments, and {name} is attached; leave it out, or choose a \
             provider that takes images or PDFs",
            name = file.name
        ));
    }
    let settings = &call.settings;
    for (name, is_set) in [
        ("top_p", settings.top_p.is_some()),
        ("seed", settings.seed.is_some()),
        ("stop", !settings.stop.is_empty()),
        ("reasoning", settings.reasoning.is_some()),
        ("logprobs", settings.logprobs),
    ] {
        if is_set {
            return refuse(phrase!(
                "`paste` cannot set {name} in a chat window; remove it from the flags, the task \
                 or the config",
                name
            ));
        }
    }
    require_prompt_mode(&call.request)
}

pub(super) async fn paste(
    call: &Call,
    trace: &mut Trace,
    notify: Notify<'_>,
) -> Result<Reply, Failure> {
    let request = &call.request;
    trace.body = plain_body(request);
    require_pastable(call)?;
    notify(Progress::Sent(trace));
    let (sender, pasted) = oneshot::channel();
    notify(Progress::Paste(transcript(&request.messages), sender));
    match pasted.await {
        Ok(text) => Ok(Reply::new(text, Finish::Complete)),
        Err(_) => Err(Failure::new(
            FailureKind::Account,
            phrase!("no reply was pasted"),
        )),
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
        let message = phrase!(
            "the saved run has {attempts} and no more; choose a live model to go on",
            attempts = counted!(run.attempts.len(), "attempt")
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

/// The reply that the case was imported with.
pub(super) fn logged(call: &Call, trace: &mut Trace, notify: Notify<'_>) -> Result<Reply, Failure> {
    trace.body = plain_body(&call.request);
    notify(Progress::Sent(trace));
    call.logged.clone().ok_or_else(|| {
        let message = phrase!(
            "this case has no logged `reply`; import a log that has the responses, or choose a \
             live model"
        );
        Failure::new(FailureKind::Request, message)
    })
}
