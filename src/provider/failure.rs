//! Why a call gave no reply, and whether sending it again can help.

use super::api::{self, APIS, ErrorSigns};
use super::complaint::Complaint;
use super::wait;
use crate::text::clip;
use crate::wording::{Phrase, phrase};
use reqwest::header::HeaderMap;
use std::time::Duration;

/// A server that asks for a longer wait than this is treated as saying no.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

fn overflow_advice() -> Phrase {
    phrase!(
        "The request does not fit the model's context; shorten the input, lower max_tokens, use \
         --strategy regenerate, or give the server a larger context"
    )
}

fn no_retry_advice() -> Phrase {
    phrase!(
        "The server says not to send it again (x-should-retry); see the provider's status page \
         and your limits there"
    )
}

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub message: Phrase,
    pub kind: FailureKind,
    /// The wait that the server asked for.
    pub wait: Option<Duration>,
    /// What the server found wrong with the request, which might go through in a simpler form.
    pub(super) objection: Option<Box<Complaint>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    Passing,
    RateLimit,
    /// Final for this input. Another may succeed.
    Request,
    /// Final for every input: the key, the quota, the model's name or the address.
    Account,
    /// The user asked for something that this provider cannot do.
    Unsupported,
}

/// What lies behind an error from a server.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    SpentQuota,
    NoCredit,
    BadKey,
    /// The account lacks something that the provider demands, such as billing in its region.
    Ineligible,
    NotFound,
    Redirect,
    ContextOverflow,
    /// Over a limit on one request that is not the model's context.
    TooLarge,
    Moderation,
    UnusableSchema,
    BadRequest,
    RateLimit,
    Outage,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<Phrase>) -> Self {
        Self {
            message: message.into(),
            kind,
            wait: None,
            objection: None,
        }
    }

    pub fn can_retry(&self) -> bool {
        matches!(self.kind, FailureKind::Passing | FailureKind::RateLimit)
    }

    /// For a reply whose stop reason is missing, unknown or an error.
    pub fn from_stop_reason(reason: &str) -> Self {
        if reason.is_empty() {
            return Self::new(
                FailureKind::Passing,
                phrase!("the reply ended without its final event, so it may be cut off"),
            );
        }
        if signs(|signs| signs.overflow_stops).any(|stop| *stop == reason) {
            let message = phrase!(
                "the model stopped with `{reason}`. {advice}",
                reason,
                advice = overflow_advice()
            );
            return Self::new(FailureKind::Request, message);
        }
        if signs(|signs| signs.passing_stops).any(|stop| *stop == reason) {
            let message = phrase!("the provider gave up on the reply (`{reason}`)", reason);
            return Self::new(FailureKind::Passing, message);
        }
        let message = phrase!(
            "the provider stopped with `{reason}`, which does not mean a finished reply. See the \
             provider's docs for that reason",
            reason = clip(reason, 80)
        );
        Self::new(FailureKind::Request, message)
    }

    /// For a reply that came to its end, and has no stop reason.
    pub fn no_stop_reason() -> Self {
        let message = phrase!(
            "the server gave no stop reason, so the reply may be cut off; if it never gives one, \
             update it"
        );
        Self::new(FailureKind::Passing, message)
    }

    /// For an error status, or for an error inside a 200, which has no `status`. `raised_limit` is
    /// the token limit, if reask has just raised it and changed nothing else.
    pub fn from_response(
        status: Option<u16>,
        headers: &HeaderMap,
        complaint: Complaint,
        key_variable: Option<&str>,
        raised_limit: Option<u32>,
    ) -> Self {
        let cause = Cause::of(status, &complaint);
        let mut kind = cause.kind();
        let mut advice = cause.advice(key_variable);
        if let Some(limit) = raised_limit
            && matches!(
                cause,
                Cause::BadRequest | Cause::ContextOverflow | Cause::TooLarge
            )
        {
            advice = phrase!(
                "The reply was cut off, so reask raised max_tokens to {limit}, which the server \
                 refuses; set max_tokens_ceiling to the most that it takes, use --on-truncation \
                 continue, or ask for less",
                limit
            );
        }
        // The headers of a 200 were sent before the error was known.
        let retry_hint = status.and(headers.get("x-should-retry"));
        match (retry_hint.map(|hint| hint.as_bytes()), kind) {
            (Some(b"true"), FailureKind::Request | FailureKind::Account) => {
                kind = FailureKind::Passing;
            }
            (Some(b"false"), FailureKind::Passing) => {
                kind = FailureKind::Request;
                advice = no_retry_advice();
            }
            (Some(b"false"), FailureKind::RateLimit) => {
                kind = FailureKind::Account;
                advice = no_retry_advice();
            }
            _ => {}
        }
        let source = match status {
            Some(status) => phrase!("HTTP {status}", status),
            None => phrase!("error in the reply"),
        };
        let words = clip(&complaint.words(), 400).into_owned();
        let message = phrase!("{source}: {words}. {advice}", source, words, advice);
        let message = message.map(|text| text.trim_end_matches(['.', '。', ' ', ':']).into());
        let mut failure = Self::new(kind, message);
        failure.wait = wait::asked(headers, complaint.errors());
        // A gateway answers 404 when none of its providers takes a field.
        if matches!(cause, Cause::BadRequest | Cause::NotFound) {
            failure.objection = Some(Box::new(complaint));
        }
        if failure.can_retry()
            && let Some(wait) = failure.wait
            && wait > LONGEST_WAIT
        {
            let message = phrase!(
                "{message}. The server asks for a wait of {seconds} s; try again then",
                message = failure.message,
                seconds = wait.as_secs()
            );
            return Self::new(FailureKind::Account, message);
        }
        failure
    }

    /// How long to wait before retry number `retry`, from 0.
    pub fn backoff(&self, retry: u32) -> Duration {
        if let Some(asked) = self.wait {
            return asked;
        }
        // Jitter keeps parallel workers from coming back together.
        let jitter = 1.0 - fastrand::f64() / 4.0;
        Duration::from_millis(500 << retry.min(4)).mul_f64(jitter)
    }
}

/// One kind of sign, from every API: a gateway passes on the errors of the vendors behind it.
fn signs<T: 'static>(kind: fn(ErrorSigns) -> &'static [T]) -> impl Iterator<Item = &'static T> {
    APIS.iter().flat_map(move |api| kind(api.error_signs()))
}

/// The status that an error inside a 200 stands for.
fn implied_status(complaint: &Complaint) -> u16 {
    if let Some(status) = complaint.status() {
        return status;
    }
    signs(|signs| signs.statuses)
        .find(|(code, _)| complaint.has_code(code))
        .map_or(500, |(_, status)| *status)
}

impl Cause {
    fn of(status: Option<u16>, complaint: &Complaint) -> Self {
        let status = status.unwrap_or_else(|| implied_status(complaint));
        let shown = signs(|signs| signs.causes)
            .filter(|(sign, _)| complaint.shows(*sign, status))
            .min_by_key(|(sign, _)| sign.is_in_words());
        if let Some((_, cause)) = shown {
            return *cause;
        }
        match status {
            300..=399 => Self::Redirect,
            401 | 403 => Self::BadKey,
            402 => Self::NoCredit,
            404 => Self::NotFound,
            413 => Self::TooLarge,
            429 => Self::RateLimit,
            408 | 409 | 500.. => Self::Outage,
            _ => Self::BadRequest,
        }
    }

    fn kind(self) -> FailureKind {
        match self {
            Self::SpentQuota
            | Self::NoCredit
            | Self::BadKey
            | Self::Ineligible
            | Self::NotFound
            | Self::Redirect => FailureKind::Account,
            Self::ContextOverflow
            | Self::TooLarge
            | Self::Moderation
            | Self::UnusableSchema
            | Self::BadRequest => FailureKind::Request,
            Self::RateLimit => FailureKind::RateLimit,
            Self::Outage => FailureKind::Passing,
        }
    }

    fn advice(self, key_variable: Option<&str>) -> Phrase {
        match self {
            Self::SpentQuota => {
                phrase!(
                    "The quota or credit is used up, so waiting will not help; see the provider's \
                     billing page"
                )
            }
            Self::NoCredit => phrase!("Add credit at the provider"),
            Self::BadKey => {
                let place = match key_variable {
                    Some(name) => name.into(),
                    None => phrase!("the variable that `key_env` names"),
                };
                phrase!(
                    "Check the key in {place}, and that it may use this model",
                    place
                )
            }
            Self::Ineligible => phrase!("Check the account's billing and region at the provider"),
            Self::NotFound => api::not_found_advice(),
            Self::Redirect => {
                phrase!(
                    "reask follows no redirect, so that a key cannot; give the final address as \
                     the base URL"
                )
            }
            Self::ContextOverflow => overflow_advice(),
            Self::TooLarge => {
                phrase!(
                    "The request is larger than the provider or your plan allows, so waiting will \
                     not help; shorten the input, lower max_tokens, or use --strategy regenerate"
                )
            }
            Self::Moderation => phrase!("Change the input"),
            Self::UnusableSchema => {
                phrase!("The server cannot enforce this schema; try --mode prompt")
            }
            Self::BadRequest => {
                phrase!(
                    "Check the mode and settings against this model; `reask lint --model …` \
                     checks the schema"
                )
            }
            // These are sent again, and advice follows only if that fails.
            Self::RateLimit | Self::Outage => Phrase::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backoff_doubles_with_jitter() {
        let failure = Failure::new(FailureKind::Passing, "");
        assert!((375..=500).contains(&failure.backoff(0).as_millis()));
        assert!((1500..=2000).contains(&failure.backoff(2).as_millis()));
        assert!(failure.backoff(20).as_millis() <= 8000);
    }
}
