//! A run that grows as the app's calls come.

use super::checks::Judged;
use super::fingerprint;
use super::link::{CallResult, Link, LooseEnd};
use super::remarks;
use super::seen::{SeenAnswer, SeenCall};
use super::warnings::TapWarnings;
use crate::repair::{Ask, Finish, Loop, Outcome, Reply, Request, Retry, Run, Trace};
use crate::text::clip;
use crate::validator;
use crate::wording::{Phrase, counted, phrase};
use jiff::Timestamp;

/// An app that polls with one failing request would otherwise make one endless run.
const MOST_CALLS: usize = 50;

pub struct GrowingRun {
    pub number: usize,
    /// Its id in history.
    pub row: Option<i64>,
    /// The last call's is last. Those before it were overtaken.
    pub ends: Vec<LooseEnd>,
    pub last_seen: Timestamp,
    pub bytes: usize,
    state: Loop,
    obstacle: Option<Phrase>,
    opening_key: u64,
    calls: usize,
    /// The transport retries that the next attempt will show.
    retries: Vec<Retry>,
}

impl GrowingRun {
    pub fn begin(number: usize, judged: Judged, call: &SeenCall, key: u64) -> Self {
        let mut state = judged.state;
        state.run.started = Some(call.started);
        Self {
            number,
            row: None,
            ends: Vec::new(),
            last_seen: call.ended,
            bytes: 0,
            state,
            obstacle: judged.obstacle,
            opening_key: key,
            calls: 0,
            retries: Vec::new(),
        }
    }

    pub fn run(&self) -> &Run {
        &self.state.run
    }

    pub fn is_full(&self) -> bool {
        self.calls >= MOST_CALLS
    }

    /// The stems that a later request may find it by.
    pub fn keys(&self) -> Vec<u64> {
        let mut keys = vec![self.opening_key];
        for end in &self.ends {
            keys.push(end.key);
            keys.extend(end.ids.iter().map(|id| fingerprint::of_id(id)));
        }
        keys
    }

    /// The app has answered the reply at `end`, so what seemed to be resamples of it were other
    /// calls with the same prompt. They become a run with this `number`.
    pub fn split_after(&mut self, end: usize, number: usize) -> Option<Self> {
        let answered = self.ends.get_mut(end)?;
        let started = answered.overtaken.take()?;
        let kept = answered.attempts;
        let mut state = self.state.clone();
        state.run.started = Some(started);
        state.run.attempts = self.state.run.attempts.split_off(kept);
        self.state.run.unfinished = None;
        stand_alone(&mut state.run);
        let mut ends = self.ends.split_off(end + 1);
        for end in &mut ends {
            end.attempts -= kept;
        }
        let calls = self.calls.saturating_sub(kept);
        let bytes = self.bytes / self.calls * calls;
        self.calls -= calls;
        self.bytes -= bytes;
        Some(Self {
            number,
            row: None,
            calls,
            bytes,
            ends,
            state,
            obstacle: None,
            retries: std::mem::take(&mut self.retries),
            ..*self
        })
    }

    /// Records what the app made of the last call. Returns why it makes this one.
    pub fn follow(&mut self, link: Link, call: &SeenCall) -> Ask {
        let Some(mut last) = self.ends.pop() else {
            return Ask::First;
        };
        let Some(ask) = link.ask else {
            return self.retry_after_outage(&last, call);
        };
        if last.result == CallResult::Detour {
            let unfinished = self.state.run.unfinished.take();
            return unfinished.map_or(ask, |detour| detour.ask);
        }
        let job = &self.state.job;
        let Some(attempt) = self.state.run.attempts.last_mut() else {
            return ask;
        };
        attempt.feedback = link.feedback;
        if last.has_passed() {
            remarks::add_rejection(job, attempt);
        }
        let has_more_room = call.request.settings.max_tokens > attempt.max_tokens;
        if ask == Ask::Resample && last.result == CallResult::CutOff && has_more_room {
            return Ask::Grow;
        }
        if ask == Ask::Resample && last.key == self.opening_key {
            last.overtaken = Some(call.started);
            self.ends.push(last);
        }
        ask
    }

    fn retry_after_outage(&mut self, last: &LooseEnd, call: &SeenCall) -> Ask {
        let run = &mut self.state.run;
        let failed = run.unfinished.take().unwrap_or_default();
        let wait = call.started.duration_since(last.ended).as_millis();
        let reason = run.reason_to_show();
        run.set_reason(Phrase::default());
        self.retries.push(Retry {
            reason,
            wait_ms: wait.try_into().unwrap_or_default(),
        });
        failed.ask
    }

    pub fn add(&mut self, call: &SeenCall, key: u64, ask: Ask, warnings: &mut TapWarnings) {
        self.calls += 1;
        self.bytes += call.bytes;
        self.last_seen = call.ended;
        if let Some(result) = self.take_answer(call, ask, warnings) {
            let attempts = self.run().attempts.len();
            self.ends.push(LooseEnd::new(call, key, result, attempts));
        }
    }

    /// Nothing, if no later call can go on from this one.
    fn take_answer(
        &mut self,
        call: &SeenCall,
        ask: Ask,
        warnings: &mut TapWarnings,
    ) -> Option<CallResult> {
        let request = call.as_request(ask);
        let mut trace = Trace {
            retries: self.retries.clone(),
            ..call.trace.clone()
        };
        let (outcome, reason, result) = match (&call.answer, &self.obstacle) {
            (SeenAnswer::Reply(reply), None) => {
                self.retries.clear();
                return self.judge(request, trace, reply.clone(), call.is_masked, warnings);
            }
            (SeenAnswer::Reply(_), Some(obstacle)) => (Outcome::Invalid, obstacle.clone(), None),
            (SeenAnswer::OtherTool(name, _), _) => {
                let reason = phrase!(
                    "the model called `{name}` and has not answered",
                    name = clip(name, 80)
                );
                (Outcome::Cancelled, reason, Some(CallResult::Detour))
            }
            (SeenAnswer::Outage(reason), _) => {
                let result = Some(CallResult::Outage);
                (Outcome::ProviderError, reason.clone(), result)
            }
            (SeenAnswer::Denial(reason), _) => (Outcome::ProviderError, reason.clone(), None),
            (SeenAnswer::Unreadable(reason), _) => (Outcome::Cancelled, reason.clone(), None),
        };
        if let Some(reply) = call.reply() {
            trace.received = reply.clone();
        }
        self.state.abandon(request, trace, outcome, reason);
        result
    }

    fn judge(
        &mut self,
        request: Request,
        trace: Trace,
        reply: Reply,
        is_masked: bool,
        warnings: &mut TapWarnings,
    ) -> Option<CallResult> {
        let state = &mut self.state;
        state.settings.mode = request.mode;
        if let Err(error) = state.receive(request, trace, reply) {
            warnings.add(phrase!("a reply was not checked: {error}", error));
            return None;
        }
        if let Err(error) = validate(state) {
            warnings.add(validator::cause_of(&error));
            state.end_unvalidated(Outcome::Invalid, error.message);
            return None;
        }
        remarks::add_warnings(state.run.attempts.last_mut()?, is_masked);
        let (result, outcome, reason) = standing(&state.run)?;
        state.end(outcome, reason);
        Some(result)
    }
}

fn validate(state: &mut Loop) -> crate::error::Result<()> {
    let Some((last, earlier)) = state.run.attempts.split_last_mut() else {
        return Ok(());
    };
    if state.job.awaiting_validator(last).is_none() {
        return Ok(());
    }
    validator::blocking(validator::judge(
        &state.job,
        &state.run.input,
        earlier,
        last,
    ))
}

/// How the run ends, if the app tries no more. The loop's own advice is about reask's settings.
fn standing(run: &Run) -> Option<(CallResult, Outcome, Phrase)> {
    let last = run.attempts.last()?;
    if last.is_valid() {
        let mut result = CallResult::Passed;
        if !last.cleanups.is_empty() {
            result = CallResult::PassedAfterCleanup;
        }
        return Some((result, Outcome::Valid, Phrase::default()));
    }
    Some(match last.finish {
        Finish::Truncated => {
            let reason =
                phrase!("the reply was cut off; raise the app's token limit, or ask for less");
            (CallResult::CutOff, Outcome::Truncated, reason)
        }
        Finish::Refused => {
            let reason = phrase!(
                "the model or its filter refused ({stop_reason})",
                stop_reason = last.stop_reason
            );
            (CallResult::Failed, Outcome::Refused, reason)
        }
        Finish::Complete | Finish::Unfinished => {
            (CallResult::Failed, Outcome::Invalid, no_valid_reply(run))
        }
    })
}

fn no_valid_reply(run: &Run) -> Phrase {
    phrase!(
        "the app had no valid reply in {attempts}; mend the prompt or the schema where the errors \
         point",
        attempts = counted!(run.attempts.len(), "attempt")
    )
}

/// Takes out of a run what it had from the attempts that no longer come before it.
fn stand_alone(run: &mut Run) {
    if let Some(first) = run.attempts.first_mut().or(run.unfinished.as_mut()) {
        first.ask = Ask::First;
    }
    let mut attempts = run.attempts.iter_mut();
    if let Some(baseline) = attempts.find(|attempt| attempt.value().is_some()) {
        baseline.damage.clear();
    }
    if run.outcome == Outcome::Invalid && run.unfinished.is_none() {
        run.set_reason(no_valid_reply(run));
    }
}
