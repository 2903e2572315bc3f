//! Drives the loop for one input: makes the calls that it plans, and keeps the clock.

use crate::error::{Error, Result};
use crate::provider::{Failure, FailureKind, Notify, Provider};
use crate::repair::{Call, Loop, Next, Origin, Outcome, Reply, Trace};
use crate::task::settings::OnExhausted;
use crate::validator;
use crate::wording::phrase;
use std::pin::pin;
use std::time::{Duration, Instant};

/// Where a run stands after a call.
#[derive(Debug)]
pub enum Standing {
    /// The reply was judged, and the loop has more to say.
    Answered,
    /// The run has ended.
    Ended,
    /// The run has ended, because the provider gave no reply.
    Unserved(Failure),
}

/// The moments at which [`run`] shows the loop to its caller.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    BeforeCall,
    AfterVerdict,
}

#[allow(clippy::large_enum_variant, reason = "there is one for each call")]
enum CallEnd {
    Replied(Reply),
    Failed(Failure),
    Cancelled,
    OutOfTime,
}

/// Runs the loop to its end, and returns the provider's failure if that is what ended it.
pub async fn run(
    state: &mut Loop,
    provider: &Provider,
    notify: Notify<'_>,
    mut observe: impl FnMut(Moment, &Loop),
    cancel: impl Future<Output = ()>,
) -> Result<Option<Failure>> {
    let mut cancel = pin!(cancel);
    loop {
        let call = match state.next()? {
            Next::Ask(plan) => state.call(plan),
            Next::Stop(outcome, reason) => {
                state.end(outcome, reason);
                return Ok(None);
            }
        };
        observe(Moment::BeforeCall, state);
        match step(state, call, provider, notify, &mut cancel).await? {
            Standing::Answered => observe(Moment::AfterVerdict, state),
            Standing::Ended => return Ok(None),
            Standing::Unserved(failure) => return Ok(Some(failure)),
        }
    }
}

/// Makes one call and hands the reply to the loop. An error is the user's mistake.
pub async fn step(
    state: &mut Loop,
    mut call: Call,
    provider: &Provider,
    notify: Notify<'_>,
    cancel: impl Future<Output = ()>,
) -> Result<Standing> {
    let mut cancel = pin!(cancel);
    note_start(state, provider);
    if let Standing::Ended = validate_default(state, &mut cancel).await? {
        return Ok(Standing::Ended);
    }
    if let Some(recording) = provider.recording() {
        recording.restore_request(&mut call);
    }
    let mut trace = Trace::default();
    let started = Instant::now();
    let end = tokio::select! {
        biased;
        () = &mut cancel => CallEnd::Cancelled,
        result = provider.complete(&call, &mut trace, notify) => {
            result.map_or_else(CallEnd::Failed, CallEnd::Replied)
        }
        () = tokio::time::sleep(time_left(state)) => CallEnd::OutOfTime,
    };
    // A replayed call keeps the time that it took when it was recorded.
    if provider.recording().is_none() {
        trace.ms = started.elapsed().as_millis() as u64;
    }
    match end {
        CallEnd::Replied(reply) => {
            state.receive(call.request, trace, reply)?;
            if let Some(recording) = provider.recording()
                && let Some(recorded) = recording.attempts.get(call.number)
                && let Some(last) = state.run.attempts.last_mut()
            {
                last.keep_apps_rejection(recorded);
            }
            validate_reply(state, cancel).await
        }
        CallEnd::Failed(failure) => {
            let reason = failure.message.clone();
            state.abandon(call.request, trace, Outcome::ProviderError, reason);
            if failure.kind == FailureKind::Unsupported {
                return Err(Error::new(failure.message));
            }
            Ok(Standing::Unserved(failure))
        }
        CallEnd::Cancelled => {
            state.abandon(
                call.request,
                trace,
                Outcome::Cancelled,
                phrase!("cancelled"),
            );
            Ok(Standing::Ended)
        }
        CallEnd::OutOfTime => {
            let cap = state.settings.max_seconds.unwrap_or_default();
            let reason = phrase!(
                "max_seconds is {cap}, and the time ran out during a call; raise it, or ask for \
                 less",
                cap
            );
            state.abandon(call.request, trace, Outcome::OverBudget, reason);
            Ok(Standing::Ended)
        }
    }
}

/// Before the first call, so that none is spent on a task whose default the validator refuses.
async fn validate_default(state: &mut Loop, cancel: impl Future<Output = ()>) -> Result<Standing> {
    let is_first_call = state.run.attempts.len() == state.run.branched_after.unwrap_or(0);
    if !is_first_call || state.settings.on_exhausted != OnExhausted::Default {
        return Ok(Standing::Answered);
    }
    let check = validator::require_valid_default(&state.job.task, &state.run.input);
    match unless_cancelled(check, cancel).await {
        Some(Ok(())) => Ok(Standing::Answered),
        Some(Err(error)) => {
            state.end(Outcome::Invalid, error.message.clone());
            state.run.default = None;
            Err(error)
        }
        None => {
            state.end(Outcome::Cancelled, phrase!("cancelled"));
            Ok(Standing::Ended)
        }
    }
}

/// The last check, on a reply that passed the rest.
async fn validate_reply(state: &mut Loop, cancel: impl Future<Output = ()>) -> Result<Standing> {
    let Some((last, earlier)) = state.run.attempts.split_last_mut() else {
        return Ok(Standing::Answered);
    };
    let check = validator::judge(&state.job, &state.run.input, earlier, last);
    match unless_cancelled(check, cancel).await {
        Some(Ok(())) => Ok(Standing::Answered),
        Some(Err(error)) => {
            state.end_unvalidated(Outcome::Invalid, error.message.clone());
            Err(error)
        }
        None => {
            let reason = phrase!("cancelled while the validator ran");
            state.end_unvalidated(Outcome::Cancelled, reason);
            Ok(Standing::Ended)
        }
    }
}

async fn unless_cancelled<T>(
    work: impl Future<Output = T>,
    cancel: impl Future<Output = ()>,
) -> Option<T> {
    tokio::select! {
        // With no validator the work is done at once, and a late cancel must not undo the reply.
        biased;
        result = work => Some(result),
        () = cancel => None,
    }
}

fn note_start(state: &mut Loop, provider: &Provider) {
    let run = &mut state.run;
    run.started.get_or_insert_with(jiff::Timestamp::now);
    if run.origin.is_live()
        && let Some(recording) = provider.recording()
    {
        run.origin = match &recording.origin {
            Origin::Live => Origin::Replayed,
            stored => stored.clone(),
        };
    }
}

fn time_left(state: &Loop) -> Duration {
    let Some(cap) = state.settings.max_seconds else {
        return Duration::MAX;
    };
    Duration::from_secs_f64(cap).saturating_sub(Duration::from_millis(state.run.ms()))
}
