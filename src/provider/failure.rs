//! Why a call gave no reply, and whether sending it again can help.

use crate::text::clip;
use reqwest::header::HeaderMap;
use serde_json::Value;
use std::time::Duration;

/// A server that asks for a longer wait than this is treated as saying no.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

const QUOTA_MARKS: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit",
    "usage_limit_exceeded",
    "perday",
    "billing_error",
];
const OVERFLOW_MARKS: &[&str] = &[
    "context_length_exceeded",
    "prompt is too long",
    "input token count",
    "maximum context length",
    "exceed_context_size",
    "context_window_exceeded",
    "exceeds the context length",
    "exceeds the available context",
];
/// A local server answers 500 to a schema that it cannot turn into a grammar, every time.
const GRAMMAR_MARKS: &[&str] = &[
    "grammar",
    "json schema conversion",
    "invalid json schema",
    "required for format",
];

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
        match reason {
            "" => Self::new(
                FailureKind::Passing,
                "the reply ended without its final event",
            ),
            "model_context_window_exceeded" => Self::new(
                FailureKind::Request,
                format!("the model stopped with `{reason}`. {OVERFLOW_ADVICE}"),
            ),
            "insufficient_system_resource"
            | "aborted"
            | "error"
            | "MALFORMED_FUNCTION_CALL"
            | "MALFORMED_RESPONSE"
            | "schema_enforcement_failed" => Self::new(
                FailureKind::Passing,
                format!("the provider gave up on the reply (`{reason}`)"),
            ),
            _ => Self::new(
                FailureKind::Request,
                format!(
                    "the provider stopped with `{}`, which does not mean a finished reply. See the provider's docs \
                     for that reason",
                    clip(reason, 80)
                ),
            ),
        }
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
        let said = error
            .as_str()
            .or(error["message"].as_str())
            .or(error["detail"].as_str())
            .unwrap_or(body)
            .trim();
        let lowered = body.to_lowercase();
        let mentions = |marks: &[&str]| marks.iter().any(|mark| lowered.contains(mark));
        let implied = || match error["code"]
            .as_u64()
            .and_then(|code| u16::try_from(code).ok())
        {
            Some(code) => code,
            None if mentions(&["rate_limit"]) => 429,
            None if mentions(&["authentication_error"]) => 401,
            None if mentions(&["invalid_request", "invalid_prompt"]) => 400,
            None => 500,
        };
        let key_advice = format!(
            "Check the key in {}, and that it may use this model",
            key_variable.unwrap_or("the variable that `key_env` names")
        );
        let (kind, advice) = match status.unwrap_or_else(implied) {
            _ if mentions(QUOTA_MARKS) => (
                FailureKind::Account,
                "The quota or credit is used up, so waiting will not help; see the provider's billing page",
            ),
            _ if mentions(OVERFLOW_MARKS) => (FailureKind::Request, OVERFLOW_ADVICE),
            402 => (FailureKind::Account, "Add credit at the provider"),
            403 if mentions(&["moderation", "flagged"]) => {
                (FailureKind::Request, "Change the input")
            }
            401 | 403 => (FailureKind::Account, key_advice.as_str()),
            400 if mentions(&["api_key_invalid", "api key not valid"]) => {
                (FailureKind::Account, key_advice.as_str())
            }
            404 => (
                FailureKind::Account,
                "Check the model's name (for Ollama, `ollama pull` it) and the base URL, which ends in /v1 only for \
                 OpenAI's API",
            ),
            300..=399 => (
                FailureKind::Account,
                "reask follows no redirect, so that a key cannot; give the final address as the base URL",
            ),
            429 => (FailureKind::RateLimit, ""),
            500 if mentions(GRAMMAR_MARKS) => (
                FailureKind::Request,
                "The server cannot enforce this schema; try --mode prompt",
            ),
            408 | 409 | 500..
                if headers
                    .get("x-should-retry")
                    .is_none_or(|value| value != "false") =>
            {
                (FailureKind::Passing, "")
            }
            _ => (
                FailureKind::Request,
                "Check the mode and settings against this model; `reask lint --model …` checks the schema",
            ),
        };
        let source = status.map_or_else(
            || "error in the reply".into(),
            |status| format!("HTTP {status}"),
        );
        let message = [
            format!("{source}: {}", clip(said, 400).trim_end_matches('.')),
            advice.into(),
        ]
        .join(". ");
        let failure = Self {
            message: message.trim_end_matches(['.', ' ', ':']).into(),
            kind,
            wait: asked_wait(headers, error),
        };
        match failure
            .wait
            .filter(|wait| *wait > LONGEST_WAIT && failure.can_retry())
        {
            Some(wait) => Self::new(
                FailureKind::Account,
                format!(
                    "{}. The server asks for a wait of {} s; try again then",
                    failure.message,
                    wait.as_secs()
                ),
            ),
            None => failure,
        }
    }

    /// How long to wait before retry number `retry`, from 0.
    pub fn backoff(&self, retry: u32) -> Duration {
        // Jitter keeps parallel workers from coming back together.
        self.wait.unwrap_or_else(|| {
            Duration::from_millis(500 << retry.min(4)).mul_f64(1.0 - fastrand::f64() / 4.0)
        })
    }
}

const OVERFLOW_ADVICE: &str = "The request does not fit the model's context; shorten the input, lower max_tokens, \
    use --strategy regenerate, or give the server a larger context";

/// The error that a body or a stream event reports, in any provider's shape.
pub fn error_of(body: &Value) -> Option<&Value> {
    let body = body.get(0).unwrap_or(body);
    [
        &body["error"],
        &body["response"]["error"],
        &body["choices"][0]["error"],
    ]
    .into_iter()
    .find(|error| !error.is_null())
    .or((body["type"] == "error").then_some(body))
}

fn asked_wait(headers: &HeaderMap, error: &Value) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let until = |date: &str| {
        Some(
            jiff::Timestamp::now()
                .duration_until(jiff::fmt::rfc2822::parse(date).ok()?.timestamp())
                .as_secs_f64(),
        )
    };
    let in_body = || {
        error["details"]
            .as_array()?
            .iter()
            .find_map(|detail| number(detail["retryDelay"].as_str()?.trim_end_matches('s')))
    };
    let seconds = header("retry-after-ms")
        .and_then(number)
        .map(|ms| ms / 1000.0)
        .or_else(|| header("retry-after").and_then(|value| number(value).or_else(|| until(value))))
        .or_else(in_body)?;
    Duration::try_from_secs_f64(seconds.clamp(0.0, 1e9)).ok()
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
