//! Drives the loop for one input: makes the calls that it plans, and keeps the clock.

use crate::error::{Error, Result};
use crate::provider::{Failure, FailureKind, Notify, Provider};
use crate::repair::{Call, Loop, Next, Outcome};
use std::future::Future;
use std::time::{Duration, Instant};

/// How one call ended.
#[derive(Debug)]
pub enum Step {
    /// The reply was judged, and the loop has more to say.
    Answered,
    /// The run has ended without a reply, on this failure if there was one.
    Ended(Option<Failure>),
}

/// Makes one call and hands the reply to the loop. An error is the user's mistake.
pub async fn step(
    state: &mut Loop,
    mut call: Call,
    provider: &Provider,
    notify: Notify<'_>,
    cancel: impl Future<Output = ()>,
) -> Result<Step> {
    state.run.started.get_or_insert_with(jiff::Timestamp::now);
    if let Some(recording) = provider.recording().filter(|_| state.run.label.is_empty()) {
        state.run.label = if recording.label.is_empty() {
            "replayed".into()
        } else {
            recording.label.clone()
        };
    }
    let time_left = state.settings.max_seconds.map(|cap| {
        Duration::from_secs_f64(cap).saturating_sub(Duration::from_millis(state.run.ms()))
    });
    let started = Instant::now();
    let result = tokio::select! {
        biased;
        () = cancel => Err((Outcome::Cancelled, "cancelled".into())),
        result = provider.complete(&mut call, notify) => Ok(result),
        () = tokio::time::sleep(time_left.unwrap_or(Duration::MAX)) => {
            let cap = state.settings.max_seconds.unwrap_or_default();
            let reason = format!("max_seconds is {cap}, and the time ran out during a call; raise it, or ask for less");
            Err((Outcome::OverBudget, reason))
        }
    };
    let mut attempt = call.attempt;
    if provider.recording().is_none() {
        attempt.ms = started.elapsed().as_millis() as u64;
    }
    match result {
        Ok(Ok(())) => state.receive(attempt).map(|()| Step::Answered),
        Ok(Err(failure)) => {
            state.abandon(attempt, Outcome::ProviderError, failure.message.clone());
            if failure.kind == FailureKind::Unsupported {
                Err(Error::new(failure.message))
            } else {
                Ok(Step::Ended(Some(failure)))
            }
        }
        Err((outcome, reason)) => {
            state.abandon(attempt, outcome, reason);
            Ok(Step::Ended(None))
        }
    }
}

/// Runs the loop to its end. `on_step` sees it after each call is planned and each reply is judged.
pub async fn run(
    state: &mut Loop,
    provider: &Provider,
    notify: Notify<'_>,
    mut on_step: impl FnMut(&Loop),
    cancel: impl Future<Output = ()>,
) -> Result<Option<Failure>> {
    let mut cancel = std::pin::pin!(cancel);
    loop {
        let call = match state.next()? {
            Next::Ask(plan) => state.call(plan),
            Next::Stop(outcome, reason) => {
                state.end(outcome, reason);
                return Ok(None);
            }
        };
        on_step(state);
        if let Step::Ended(failure) = step(state, call, provider, notify, &mut cancel).await? {
            return Ok(failure);
        }
        on_step(state);
    }
}
