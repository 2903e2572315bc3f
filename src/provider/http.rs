//! Sends a call over HTTP, records both sides, and retries what may pass.

use super::api::{Api, Reply, Request};
use super::endpoint::Endpoint;
use super::failure::{Failure, FailureKind, error_of};
use super::reader::{RECORDED_BYTES, Reader, causes, silent, withheld};
use super::{Notify, Progress, strict};
use crate::error::{Error, Result};
use crate::repair::record::{Retry, Wire};
use crate::repair::{Attempt, Call, Finish};
use crate::task::settings::{Mode, Settings};
use reqwest::{Client, Url};
use serde_json::Value;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use tokio::time::{Instant, sleep_until, timeout};

pub struct Http {
    pub endpoint: Endpoint,
    client: Client,
    /// Takes over once the server shows itself as llama.cpp, which closes connections that it offered to keep.
    unpooled: OnceLock<Client>,
    /// Set by a rate limit, and obeyed by every call that shares this provider.
    quiet_until: Mutex<Instant>,
}

fn client(endpoint: &Endpoint, reuses_connections: bool) -> reqwest::Result<Client> {
    let mut builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("reask/", env!("CARGO_PKG_VERSION")));
    if !reuses_connections {
        builder = builder.pool_max_idle_per_host(0);
    }
    if endpoint.is_loopback() {
        builder = builder.no_proxy();
        if !endpoint.uses_tls() {
            // Loading the system's certificates takes longer than all the rest of start-up.
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build()
}

impl Http {
    pub fn new(endpoint: Endpoint) -> Result<Self> {
        let client = client(&endpoint, true).map_err(|error| {
            Error::new(format!(
                "cannot set up HTTP: {}; check the system's certificates and proxy variables",
                causes(&error)
            ))
        })?;
        Ok(Self {
            endpoint,
            client,
            unpooled: OnceLock::new(),
            quiet_until: Mutex::new(Instant::now()),
        })
    }

    fn api(&self) -> &'static dyn Api {
        self.endpoint.kind.api()
    }

    /// Builds the body into the attempt, and returns where it goes.
    pub fn prepare(&self, call: &mut Call) -> Result<Url, Failure> {
        let unsupported = |message: String| Failure::new(FailureKind::Unsupported, message);
        let (attempt, endpoint) = (&mut call.attempt, &self.endpoint);
        let mode = attempt.mode.unwrap_or(Mode::Prompt);
        let relaxed = match mode {
            Mode::Strict => Some(
                strict::relax(&call.schema, endpoint.kind)
                    .usable()
                    .map_err(unsupported)?,
            ),
            Mode::Tool if call.schema["type"] != "object" => {
                return Err(unsupported(
                    "tool mode needs a schema of `\"type\": \"object\"`; wrap it in one, or use another mode".into(),
                ));
            }
            _ => None,
        };
        if let Some(relaxed) = &relaxed {
            attempt.relaxed = relaxed.summary();
            attempt.null_means_absent = relaxed.null_means_absent;
        }
        attempt.max_tokens = attempt.max_tokens.or(self.api().required_limit());
        let schema = relaxed
            .as_ref()
            .map_or(&*call.schema, |relaxed| &relaxed.schema);
        let Settings {
            temperature,
            stream,
            ..
        } = call.settings;
        let request = Request {
            model: &endpoint.model,
            messages: &attempt.messages,
            mode,
            schema,
            max_tokens: attempt.max_tokens,
            temperature,
            stream,
            limit_field: &endpoint.limit_field,
        };
        let url = endpoint.url(&self.api().path(&request));
        attempt.request = self.api().body(&request).map_err(unsupported)?;
        if let Some(extra) = &endpoint.extra_body {
            fill_in(&mut attempt.request, extra);
        }
        Ok(url)
    }

    pub async fn complete(&self, call: &mut Call, notify: Notify<'_>) -> Result<(), Failure> {
        let url = self.prepare(call)?;
        let (attempt, settings) = (&mut call.attempt, &call.settings);
        let (mut idempotency_key, mut retries) = (new_idempotency_key(), 0);
        loop {
            while let Some(until) = self
                .quiet_until
                .lock()
                .ok()
                .map(|until| *until)
                .filter(|until| *until > Instant::now())
            {
                sleep_until(until).await;
            }
            let Err(mut failure) = self
                .send(&url, &idempotency_key, attempt, settings, notify)
                .await
            else {
                return Ok(());
            };
            failure.message = self.endpoint.hide_in_error(&failure.message);
            let mut wait = failure.backoff(retries);
            if self.unforce_tool(&failure, &mut attempt.request) {
                (idempotency_key, wait) = (new_idempotency_key(), Duration::ZERO);
                failure.message =
                    "this model cannot be forced to call a tool, so it is only offered one".into();
            } else if !failure.can_retry() {
                return Err(failure);
            } else if retries == settings.transport_retries {
                failure.message += &format!(
                    ". Gave up after {}; check that the server is up, or try later",
                    crate::text::count(retries + 1, "call")
                );
                return Err(failure);
            } else {
                retries += 1;
            }
            if let (FailureKind::RateLimit, Ok(mut until)) = (failure.kind, self.quiet_until.lock())
            {
                *until = (*until).max(Instant::now() + wait);
            }
            let retry = Retry {
                reason: failure.message,
                wait_ms: wait.as_millis() as u64,
            };
            attempt.retries.push(retry.clone());
            notify(Progress::Waiting(retry));
            tokio::time::sleep(wait).await;
        }
    }

    fn unforce_tool(&self, failure: &Failure, body: &mut Value) -> bool {
        let refuses_forcing = failure.kind == FailureKind::Request
            && failure
                .message
                .to_lowercase()
                .replace(' ', "_")
                .contains("tool_choice");
        match (
            self.api().unforced_tool_choice(),
            body.get_mut("tool_choice"),
        ) {
            (Some(weaker), Some(choice)) if refuses_forcing && *choice != weaker => {
                *choice = weaker;
                true
            }
            _ => false,
        }
    }

    async fn send(
        &self,
        url: &Url,
        idempotency_key: &str,
        attempt: &mut Attempt,
        settings: &Settings,
        notify: Notify<'_>,
    ) -> Result<(), Failure> {
        let endpoint = &self.endpoint;
        let request_headers = endpoint
            .shown_headers
            .iter()
            .cloned()
            .chain([("idempotency-key".into(), idempotency_key.into())])
            .collect();
        attempt.raw.clear();
        attempt.wire = Some(Wire {
            url: endpoint.shown_url(url),
            request_headers,
            key_variable: endpoint.key_variable.clone(),
            ..Wire::default()
        });
        notify(Progress::Sent(attempt));
        let (started, silence) = (
            Instant::now(),
            Duration::from_secs_f64(settings.timeout_seconds),
        );
        let request = self
            .unpooled
            .get()
            .unwrap_or(&self.client)
            .post(url.clone())
            .headers(endpoint.headers.clone())
            .header("idempotency-key", idempotency_key)
            .body(attempt.request.to_string());
        let mut response = timeout(silence, request.send())
            .await
            .map_err(|_| silent(silence))?
            .map_err(|error| self.unreachable(url, error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        if headers
            .get("server")
            .is_some_and(|server| server == "llama.cpp")
        {
            self.unpooled
                .get_or_init(|| client(endpoint, false).unwrap_or_else(|_| self.client.clone()));
        }
        let mut wire = attempt.wire.take().unwrap_or_default();
        (wire.status, wire.first_byte_ms) = (
            Some(status.as_u16()),
            Some(started.elapsed().as_millis() as u64),
        );
        let shown = headers.iter().filter(|(name, _)| *name != "set-cookie");
        wire.response_headers = shown
            .map(|(name, value)| {
                (
                    name.to_string(),
                    endpoint.hide(&String::from_utf8_lossy(value.as_bytes())),
                )
            })
            .collect();
        attempt.wire = Some(wire);

        let mut reader = Reader::new(endpoint, silence, started);
        let streams = settings.stream && status.is_success();
        let whole = if streams {
            reader.stream(&mut response, &mut attempt.raw, notify).await
        } else {
            reader.whole(&mut response).await
        };
        let body = String::from_utf8_lossy(&reader.body);
        if let Some(wire) = &mut attempt.wire {
            let shown = if status.is_success() {
                endpoint.hide(&body)
            } else {
                endpoint.hide_in_error(&body)
            };
            wire.body = shown[..shown.floor_char_boundary(RECORDED_BYTES)].into();
        }
        let key_variable = endpoint.key_variable.as_deref();
        let reply = match whole {
            Err(failure) if status.is_success() => Err(failure),
            _ if !status.is_success() => reply_in_error(&body).ok_or_else(|| {
                Failure::from_response(
                    Some(status.as_u16()),
                    &headers,
                    &endpoint.hide_in_error(&body),
                    key_variable,
                )
            }),
            whole => whole.and_then(|whole| match error_of(&whole) {
                Some(_) => reply_in_error(&whole.to_string()).ok_or_else(|| {
                    Failure::from_response(
                        None,
                        &headers,
                        &endpoint.hide_in_error(&whole.to_string()),
                        key_variable,
                    )
                }),
                None => Ok(self.api().read(&whole)),
            }),
        };
        self.record(reply, attempt)
    }

    fn record(&self, reply: Result<Reply, Failure>, attempt: &mut Attempt) -> Result<(), Failure> {
        let holds_key = |text: &str| self.endpoint.secret().is_some_and(|key| text.contains(key));
        let in_reply = |reply: &Reply| {
            holds_key(&reply.text)
                || holds_key(&reply.reasoning)
                || reply
                    .tool_turn
                    .as_ref()
                    .is_some_and(|call| holds_key(&call.turn.to_string()))
        };
        if reply.as_ref().is_ok_and(in_reply) {
            // Masking it would alter data, and in the events it may lie in pieces.
            attempt.raw.clear();
            attempt.wire.iter_mut().for_each(|wire| wire.body.clear());
            return Err(withheld());
        }
        let reply = reply?;
        if !reply.text.is_empty() || reply.finish.is_some() {
            attempt.raw = reply.text;
        }
        (attempt.reasoning, attempt.usage, attempt.tool_turn) =
            (reply.reasoning, reply.usage, reply.tool_turn);
        attempt.stop_reason = self.endpoint.hide(&reply.stop_reason);
        attempt.finish = reply
            .finish
            .ok_or_else(|| Failure::from_stop_reason(&attempt.stop_reason))?;
        Ok(())
    }

    fn unreachable(&self, url: &Url, error: reqwest::Error) -> Failure {
        Failure::new(
            FailureKind::Passing,
            format!(
                "cannot reach {}: {}",
                self.endpoint.shown_url(url),
                causes(&error.without_url())
            ),
        )
    }

    /// The names of the models that the provider offers.
    pub async fn models(&self) -> Result<Vec<String>, Failure> {
        let (url, silence) = (
            self.endpoint.url(self.api().defaults().models_path),
            Duration::from_secs(5),
        );
        let request = self
            .client
            .get(url.clone())
            .headers(self.endpoint.headers.clone())
            .timeout(silence);
        let mut response = request
            .send()
            .await
            .map_err(|error| self.unreachable(&url, error))?;
        let mut reader = Reader::new(&self.endpoint, silence, Instant::now());
        let listing = reader.whole(&mut response).await?;
        let models = listing["data"]
            .as_array()
            .or(listing["models"].as_array())
            .into_iter()
            .flatten();
        Ok(models
            .filter_map(|model| model["id"].as_str().or(model["name"].as_str()))
            .map(|name| self.endpoint.hide(name.trim_start_matches("models/")))
            .collect())
    }
}

/// Errors that are really replies: Groq's failed generation, and Azure's filtered prompt.
fn reply_in_error(body: &str) -> Option<Reply> {
    let body: Value = body.parse().ok()?;
    let code = body["error"]["code"].as_str()?;
    let (text, finish) = match code {
        "json_validate_failed" | "tool_use_failed" => {
            let text = body["error"]["failed_generation"].as_str()?;
            if text.starts_with("max completion tokens reached") {
                ("", Finish::Truncated)
            } else {
                (text, Finish::Complete)
            }
        }
        "content_filter" => (
            body["error"]["message"].as_str().unwrap_or_default(),
            Finish::Refused,
        ),
        _ => return None,
    };
    Some(Reply {
        text: text.into(),
        finish: Some(finish),
        stop_reason: code.into(),
        ..Reply::default()
    })
}

/// Adds the user's extra fields. What reask set stays, or the record would misstate the call.
fn fill_in(body: &mut Value, extra: &Value) {
    if let (Some(body), Some(extra)) = (body.as_object_mut(), extra.as_object()) {
        for (key, value) in extra {
            body.entry(key)
                .and_modify(|own| fill_in(own, value))
                .or_insert_with(|| value.clone());
        }
    }
}

fn new_idempotency_key() -> String {
    format!("{:032x}", fastrand::u128(..))
}
