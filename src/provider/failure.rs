//! Why a call gave no reply, and whether sending it again can help.

use super::api::{self, APIS, ErrorSigns};
use crate::text::clip;
use reqwest::header::HeaderMap;
use serde_json::Value;
use std::time::Duration;

/// A server that asks for a longer wait than this is treated as saying no.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

const OVERFLOW_ADVICE: &str = "The request does not fit the model's context; shorten the input, \
    lower max_tokens, use --strategy regenerate, or give the server a larger context";

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub message: String,
    pub kind: FailureKind,
    /// The wait that the server asked for.
    pub wait: Option<Duration>,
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
#[derive(Clone, Copy)]
enum Cause {
    SpentQuota,
    NoCredit,
    BadKey,
    NotFound,
    Redirect,
    ContextOverflow,
    Moderation,
    UnusableSchema,
    BadRequest,
    RateLimit,
    Outage,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            kind,
            wait: None,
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
                "the reply ended without its final event",
            );
        }
        if signs(|signs| signs.overflow_stops).any(|stop| stop == reason) {
            let message = format!("the model stopped with `{reason}`. {OVERFLOW_ADVICE}");
            return Self::new(FailureKind::Request, message);
        }
        if signs(|signs| signs.passing_stops).any(|stop| stop == reason) {
            let message = format!("the provider gave up on the reply (`{reason}`)");
            return Self::new(FailureKind::Passing, message);
        }
        let message = format!(
            "the provider stopped with `{}`, which does not mean a finished reply. See the \
             provider's docs for that reason",
            clip(reason, 80)
        );
        Self::new(FailureKind::Request, message)
    }

    /// For an error status, or for an error inside a 200, which has no `status`.
    pub fn from_response(
        status: Option<u16>,
        headers: &HeaderMap,
        body: &str,
        key_variable: Option<&str>,
    ) -> Self {
        let parsed: Value = body.parse().unwrap_or_default();
        let error = error_of(&parsed).unwrap_or(&parsed);
        let cause = Cause::of(status, headers, error, &body.to_lowercase());
        let source = match status {
            Some(status) => format!("HTTP {status}"),
            None => "error in the reply".into(),
        };
        let words = clip(servers_words(error).unwrap_or(body).trim(), 400);
        let message = format!(
            "{source}: {}. {}",
            words.trim_end_matches('.'),
            cause.advice(key_variable)
        );
        let failure = Self {
            message: message.trim_end_matches(['.', ' ', ':']).into(),
            kind: cause.kind(),
            wait: asked_wait(headers, error),
        };
        if failure.can_retry()
            && let Some(wait) = failure.wait
            && wait > LONGEST_WAIT
        {
            let message = format!(
                "{}. The server asks for a wait of {} s; try again then",
                failure.message,
                wait.as_secs()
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
fn signs(kind: fn(ErrorSigns) -> &'static [&'static str]) -> impl Iterator<Item = &'static str> {
    APIS.iter()
        .copied()
        .flat_map(move |api| kind(api.error_signs()))
        .copied()
}

impl Cause {
    fn of(status: Option<u16>, headers: &HeaderMap, error: &Value, lowered_body: &str) -> Self {
        let shows = |kind| signs(kind).any(|sign| lowered_body.contains(sign));
        if shows(|signs| signs.spent_quota) {
            return Self::SpentQuota;
        }
        if shows(|signs| signs.context_overflow) {
            return Self::ContextOverflow;
        }
        let code = error["code"]
            .as_u64()
            .and_then(|code| u16::try_from(code).ok());
        let status = match status.or(code) {
            Some(status) => status,
            None if shows(|signs| signs.rate_limit) => 429,
            None if shows(|signs| signs.unauthorised) => 401,
            None if shows(|signs| signs.bad_request) => 400,
            None => 500,
        };
        let forbids_retry = headers
            .get("x-should-retry")
            .is_some_and(|value| value == "false");
        match status {
            300..=399 => Self::Redirect,
            400 if shows(|signs| signs.bad_key) => Self::BadKey,
            403 if shows(|signs| signs.moderation) => Self::Moderation,
            401 | 403 => Self::BadKey,
            402 => Self::NoCredit,
            404 => Self::NotFound,
            429 => Self::RateLimit,
            500 if shows(|signs| signs.unusable_schema) => Self::UnusableSchema,
            408 | 409 | 500.. if !forbids_retry => Self::Outage,
            _ => Self::BadRequest,
        }
    }

    fn kind(self) -> FailureKind {
        match self {
            Self::SpentQuota | Self::NoCredit | Self::BadKey | Self::NotFound | Self::Redirect => {
                FailureKind::Account
            }
            Self::ContextOverflow | Self::Moderation | Self::UnusableSchema | Self::BadRequest => {
                FailureKind::Request
            }
            Self::RateLimit => FailureKind::RateLimit,
            Self::Outage => FailureKind::Passing,
        }
    }

    fn advice(self, key_variable: Option<&str>) -> String {
        let advice = match self {
            Self::SpentQuota => {
                "The quota or credit is used up, so waiting will not help; see the provider's \
                 billing page"
            }
            Self::NoCredit => "Add credit at the provider",
            Self::BadKey => {
                let place = key_variable.unwrap_or("the variable that `key_env` names");
                return format!("Check the key in {place}, and that it may use this model");
            }
            Self::NotFound => api::NOT_FOUND_ADVICE,
            Self::Redirect => {
                "reask follows no redirect, so that a key cannot; give the final address as the \
                 base URL"
            }
            Self::ContextOverflow => OVERFLOW_ADVICE,
            Self::Moderation => "Change the input",
            Self::UnusableSchema => "The server cannot enforce this schema; try --mode prompt",
            Self::BadRequest => {
                "Check the mode and settings against this model; `reask lint --model …` checks \
                 the schema"
            }
            // These are sent again, and advice follows only if that fails.
            Self::RateLimit | Self::Outage => "",
        };
        advice.into()
    }
}

/// The error that a body or a stream event reports, in any provider's shape.
pub fn error_of(body: &Value) -> Option<&Value> {
    let body = body.get(0).unwrap_or(body);
    for error in [
        &body["error"],
        &body["response"]["error"],
        &body["choices"][0]["error"],
    ] {
        if !error.is_null() {
            return Some(error);
        }
    }
    if body["type"] == "error" {
        Some(body)
    } else {
        None
    }
}

fn servers_words(error: &Value) -> Option<&str> {
    [error, &error["message"], &error["detail"]]
        .into_iter()
        .find_map(Value::as_str)
}

fn asked_wait(headers: &HeaderMap, error: &Value) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    if let Some(ms) = header("retry-after-ms").and_then(parse_number) {
        return seconds(ms / 1000.0);
    }
    if let Some(value) = header("retry-after")
        && let Some(wait) = parse_seconds(value).or_else(|| time_until(value))
    {
        return Some(wait);
    }
    APIS.iter().find_map(|api| api.wait_in_error(error))
}

fn time_until(date: &str) -> Option<Duration> {
    let then = jiff::fmt::rfc2822::parse(date).ok()?.timestamp();
    seconds(jiff::Timestamp::now().duration_until(then).as_secs_f64())
}

pub fn parse_seconds(text: &str) -> Option<Duration> {
    seconds(parse_number(text)?)
}

fn parse_number(text: &str) -> Option<f64> {
    text.trim().parse().ok()
}

fn seconds(count: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(count.clamp(0.0, 1e9)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(status: u16, header: (&'static str, &str), body: &str) -> Failure {
        Failure::from_response(
            Some(status),
            &HeaderMap::from_iter([(header.0.parse().unwrap(), header.1.parse().unwrap())]),
            body,
            None,
        )
    }

    #[test]
    fn the_servers_wait_is_read_in_every_spelling() {
        for (header, body, ms) in [
            (("retry-after", "2"), "", 2000),
            (("retry-after", "0.5"), "", 500),
            (("retry-after-ms", "30"), "", 30),
            (("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"), "", 0),
            (
                ("x", ""),
                r#"{"error": {"details": [{"retryDelay": "20s"}]}}"#,
                20_000,
            ),
        ] {
            assert_eq!(
                failure(429, header, body).backoff(0),
                Duration::from_millis(ms)
            );
        }
        assert!(!failure(429, ("retry-after", "3600"), "").can_retry());
    }

    #[test]
    fn backoff_doubles_with_jitter() {
        let failure = failure(503, ("x", ""), "");
        assert!((375..=500).contains(&failure.backoff(0).as_millis()));
        assert!((1500..=2000).contains(&failure.backoff(2).as_millis()));
        assert!(failure.backoff(20).as_millis() <= 8000);
    }
}
