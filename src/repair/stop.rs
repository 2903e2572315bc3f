//! When the loop stops, and the reason that the user is given.

use super::{Attempt, CutBy, Finish, Loop, Outcome, Usage, logged};
use crate::issue::{FaultKind, Issue, IssueKind, Stage};
use crate::task::settings::{Mode, OnTruncation, Strategy};
use crate::text::clip;
use crate::wording::{Phrase, counted, phrase};
use std::collections::HashSet;

/// The schema's errors that a server cannot make while it holds a reply to the schema.
const RULED_OUT_BY_STRICT: [&str; 7] = [
    "type",
    "enum",
    "const",
    "required",
    "additionalProperties",
    "schema_echo",
    "wrapped",
];

impl Loop {
    /// The reason is empty for a valid outcome.
    pub fn reason_to_stop(&self) -> Option<(Outcome, Phrase)> {
        let last = self.run.attempts.last()?;
        if last.is_valid() {
            return Some((Outcome::Valid, Phrase::default()));
        }
        if self.settings.takes_logged_reply() {
            return Some(logged::ending(last));
        }
        let stop = match last.finish {
            Finish::Refused => Some((Outcome::Refused, refusal(last))),
            Finish::Truncated => self
                .hopeless_cut(last)
                .map(|reason| (Outcome::Truncated, reason)),
            Finish::Complete | Finish::Unfinished => self
                .hopeless_errors()
                .map(|reason| (Outcome::Invalid, reason)),
        };
        stop.or_else(|| Some((Outcome::OverBudget, self.with_advice(self.spent_budget()?))))
    }

    /// If the attempt at `index` repeats the reply before it, or one of its errors, says so and
    /// names what to try.
    pub fn repetition_advice(&self, index: usize) -> Option<Phrase> {
        let [.., before, last] = self.run.attempts.get(..=index)? else {
            return None;
        };
        let repeated = repeated_errors(before, last);
        let first = repeated.first()?;
        let remedy = self.remedy(last, &repeated);
        if is_same_reply(before, last) {
            return Some(phrase!("the repair repeated its reply; {remedy}", remedy));
        }
        let place = clip(&first.place, 60);
        let kind = &first.kind;
        Some(phrase!(
            "the repair repeated its error ({kind} at {place}); {remedy}",
            kind,
            place,
            remedy
        ))
    }

    fn with_advice(&self, reason: Phrase) -> Phrase {
        let last = self.run.attempts.len().saturating_sub(1);
        match self.repetition_advice(last) {
            Some(advice) => phrase!("{reason}. Also, {advice}", reason, advice),
            None => reason,
        }
    }

    /// What to try, now that the present strategy has left the `repeated` errors in `last`.
    fn remedy(&self, last: &Attempt, repeated: &[&Issue]) -> Phrase {
        let is_greedy = self.settings.temperature == Some(0.0);
        let strategy = match self.settings.strategy {
            Strategy::Append | Strategy::Patch if is_greedy => {
                phrase!("try strategy regenerate, which leaves the bad reply out")
            }
            Strategy::Regenerate if is_greedy => {
                phrase!("try strategy append, which shows the model its reply")
            }
            Strategy::Resample if is_greedy => {
                phrase!(
                    "resampling cannot help at temperature 0, so raise that or try strategy append"
                )
            }
            Strategy::Resample => phrase!("try strategy append, which tells the model its errors"),
            Strategy::Append | Strategy::Patch | Strategy::Regenerate => {
                phrase!("try strategy resample, which asks afresh")
            }
        };
        let is_strict = last.mode.unwrap_or(self.settings.mode) == Mode::Strict;
        if !is_strict
            && repeated
                .first()
                .is_some_and(|issue| strict_rules_out(issue))
        {
            return phrase!(
                "{strategy}, or mode strict, which rules this error out",
                strategy
            );
        }
        strategy
    }

    fn has_attempts_left(&self) -> bool {
        self.run.attempts.len() < self.settings.max_attempts as usize
    }

    fn hopeless_cut(&self, cut: &Attempt) -> Option<Phrase> {
        if let Some(runaway) = cut.runaway() {
            return self.hopeless_runaway(runaway);
        }
        if cut.cut_by == CutBy::Context {
            return Some(full_context(cut));
        }
        let is_at_ceiling = cut.limit_that_cut() >= self.settings.max_tokens_ceiling;
        let advice = if self.settings.on_truncation == OnTruncation::Stop {
            phrase!("ask for less, or raise max_tokens")
        } else if !self.has_attempts_left() {
            phrase!("no attempts are left; raise max_tokens, or ask for less")
        } else if is_at_ceiling && !self.continues(cut) {
            phrase!("the limit has reached max_tokens_ceiling; raise that, or ask for less")
        } else {
            return None;
        };
        let cause = if cut.raw.trim().is_empty() {
            phrase!("reasoning used the whole token limit and left no answer")
        } else {
            phrase!("the reply was cut off by the token limit")
        };
        Some(phrase!("{cause}; {advice}", cause, advice))
    }

    fn hopeless_runaway(&self, runaway: &Issue) -> Option<Phrase> {
        let is_stuck = matches!(
            self.run.attempts.as_slice(),
            [.., before, last] if before.raw == last.raw && before.issues == last.issues
        );
        let may_ask_again = self.settings.on_truncation != OnTruncation::Stop;
        if may_ask_again && self.has_attempts_left() && !is_stuck {
            return None;
        }
        let cause = &runaway.message;
        Some(phrase!(
            "{cause}; change the prompt, the mode or the temperature. If the answer is meant to \
             be so, set a max_tokens that holds it all",
            cause
        ))
    }

    fn hopeless_errors(&self) -> Option<Phrase> {
        if let [.., before, last] = self.run.attempts.as_slice()
            && is_same_reply(before, last)
        {
            let remedy = self.remedy(last, &repeated_errors(before, last));
            return Some(phrase!(
                "the model gave the same reply twice running, so the loop stopped; {remedy}",
                remedy
            ));
        }
        if self.has_attempts_left() {
            return None;
        }
        Some(self.with_advice(phrase!(
            "no valid reply in {attempts}; mend the prompt or the schema where the errors point, \
             or raise max_attempts",
            attempts = counted!(self.run.attempts.len(), "attempt")
        )))
    }

    fn spent_budget(&self) -> Option<Phrase> {
        let attempts = &self.run.attempts;
        let tokens: f64 = attempts.iter().map(tokens_or_estimate).sum();
        let seconds = self.run.ms() as f64 / 1000.0;
        let cost: f64 = attempts.iter().filter_map(|attempt| attempt.cost).sum();
        let token_cap = self.settings.max_total_tokens.map(|cap| cap as f64);
        for (name, cap, spent) in [
            ("max_total_tokens", token_cap, tokens),
            ("max_seconds", self.settings.max_seconds, seconds),
            ("max_cost", self.settings.max_cost, cost),
        ] {
            if let Some(cap) = cap
                && spent >= cap
            {
                let spent = (spent * 1e6).round() / 1e6;
                return Some(phrase!(
                    "{name} is {cap}, and {spent} is spent; raise it, or ask for less",
                    name,
                    cap,
                    spent
                ));
            }
        }
        None
    }
}

fn is_same_reply(before: &Attempt, last: &Attempt) -> bool {
    before.raw == last.raw
        && before.finish == Finish::Complete
        // Of a reply that slipped, the text is not the whole.
        && before.slip.is_none()
        && last.slip.is_none()
}

/// The errors of `last` that `before` had too, of the same kind and at the same path.
fn repeated_errors<'a>(before: &Attempt, last: &'a Attempt) -> Vec<&'a Issue> {
    let issues = before.issues.iter();
    let earlier: HashSet<_> = issues.map(|one| (&one.kind, &one.path, one.rule)).collect();
    let is_repeated = |one: &&Issue| earlier.contains(&(&one.kind, &one.path, one.rule));
    last.issues.iter().filter(is_repeated).collect()
}

fn strict_rules_out(issue: &Issue) -> bool {
    // A reply that is held to the schema may still run on, or end before its answer.
    let is_about_length = issue.is(IssueKind::Runaway)
        || [
            FaultKind::CutOff,
            FaultKind::Empty,
            FaultKind::ReasoningOnly,
            FaultKind::TooLarge,
        ]
        .into_iter()
        .any(|kind| issue.is(IssueKind::Syntax(kind)));
    match issue.stage {
        Stage::Syntax => !is_about_length,
        Stage::Schema => RULED_OUT_BY_STRICT.contains(&issue.kind.as_str()),
        Stage::Rule | Stage::Validator => false,
    }
}

fn full_context(cut: &Attempt) -> Phrase {
    let cause = if cut.raw.trim().is_empty() {
        phrase!("reasoning used the whole of the model's context and left no answer")
    } else {
        phrase!("the reply was cut off because the model's context is full")
    };
    phrase!(
        "{cause}, so a higher max_tokens cannot help; shorten the input, use --strategy \
         regenerate, or give the model a larger context",
        cause
    )
}

fn refusal(attempt: &Attempt) -> Phrase {
    let mut reason = phrase!(
        "the model or its filter refused ({stop_reason})",
        stop_reason = attempt.stop_reason
    );
    if !attempt.raw.is_empty() {
        reason += format!(": {}", clip(&attempt.raw, 200));
    }
    reason += phrase!(". Asking again will not help; change the prompt or the input");
    reason
}

/// A server that reports no usage must not lift the cap.
fn tokens_or_estimate(attempt: &Attempt) -> f64 {
    if attempt.usage.is_some() {
        return attempt.tokens() as f64;
    }
    let usage = Usage::estimate(&attempt.messages, &attempt.raw);
    (usage.input + usage.output) as f64
}
