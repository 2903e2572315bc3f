//! Sends a call over HTTP, records both sides, and retries what may pass.

mod listing;

use super::api::{self, APIS};
use super::complaint::{Complaint, error_of};
use super::endpoint::Endpoint;
use super::failure::{Failure, FailureKind};
use super::reader::{RECORDED_BYTES, Reader, causes, no_reply_in, silent, withheld};
use super::{Notify, Progress, preview, strict};
use crate::error::{Error, Result};
use crate::repair::{Ask, Call, Finish, Reply, Retry, Trace, Wire, transcript};
use crate::task::Attachment;

use crate::wording::{Phrase, counted, phrase};
use reqwest::header::HeaderMap;
use reqwest::{Client, Response, Url};
use serde_json::Value;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use tokio::time::{Instant, sleep, sleep_until, timeout};

const IDEMPOTENCY_HEADER: &str = "idempotency-key";

pub struct Http {
    endpoint: Endpoint,
    client: Client,
    /// Takes over once the server shows itself as one that drops kept connections.
    unpooled: OnceLock<Client>,
    /// Set by a rate limit, and obeyed by every call that shares this provider.
    quiet_until: Mutex<Instant>,
}

/// What every try of one call has in common.
struct Delivery<'d> {
    url: Url,
    /// With the attachments' bytes, which the trace never gets.
    body: Value,
    files: Vec<Attachment>,
    idempotency_key: String,
    call: &'d Call,
    notify: Notify<'d>,
}

impl Delivery<'_> {
    fn files(&self) -> Vec<&Attachment> {
        self.files.iter().collect()
    }

    fn shown_body(&self) -> Value {
        let mut body = self.body.clone();
        api::without_bytes_of(&mut body, &self.files());
        body
    }
}

impl Http {
    pub fn new(endpoint: Endpoint) -> Result<Self> {
        let client = client_builder(&endpoint).build().map_err(|error| {
            Error::new(phrase!(
                "cannot set up HTTP: {cause}; check the system's certificates and proxy variables",
                cause = causes(&error)
            ))
        })?;
        Ok(Self {
            endpoint,
            client,
            unpooled: OnceLock::new(),
            quiet_until: Mutex::new(Instant::now()),
        })
    }

    pub async fn complete(
        &self,
        call: &Call,
        trace: &mut Trace,
        notify: Notify<'_>,
    ) -> Result<Reply, Failure> {
        let unsupported = |problem| Failure::new(FailureKind::Unsupported, problem);
        let mut delivery = self.prepare(call, trace, notify).map_err(unsupported)?;
        let mut retries = 0;
        loop {
            self.wait_out_rate_limit().await;
            let mut failure = match self.try_once(&delivery, trace).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            failure.message = failure.message.map(|message| {
                let message = self.endpoint.hide_in_error(message);
                api::without_echoes(&message, &delivery.files())
            });
            if let Some(objection) = &failure.objection
                && let Some(reason) = self.simplify(&mut delivery, objection)
            {
                trace.body = delivery.shown_body();
                delivery.idempotency_key = new_idempotency_key();
                pause(reason, Duration::ZERO, trace, notify).await;
                continue;
            }
            if !failure.can_retry() {
                return Err(failure);
            }
            if retries == call.settings.transport_retries {
                failure.message += phrase!(
                    ". Gave up after {calls}; check that the server is up, or try later",
                    calls = counted!(retries + 1, "call")
                );
                return Err(failure);
            }
            let wait = failure.backoff(retries);
            if failure.kind == FailureKind::RateLimit {
                self.hold_all_calls(wait);
            }
            pause(failure.message, wait, trace, notify).await;
            retries += 1;
        }
    }

    /// Builds the request, and logs it in the trace.
    fn prepare<'d>(
        &self,
        call: &'d Call,
        trace: &mut Trace,
        notify: Notify<'d>,
    ) -> Result<Delivery<'d>, Phrase> {
        let prepared = preview::prepare(&self.endpoint, call)?;
        let delivery = Delivery {
            url: self.endpoint.url(&prepared.path),
            body: prepared.body,
            files: prepared.files,
            idempotency_key: new_idempotency_key(),
            call,
            notify,
        };
        trace.body = delivery.shown_body();
        trace.default_limit = prepared.default_limit;
        trace.schema_warnings = prepared.warnings;
        trace.messages = prepared.messages;
        if let Some(relaxed) = prepared.relaxed {
            trace.relaxed = strict::summary(&relaxed.notes);
            trace.stand_ins = relaxed.stand_ins;
        }
        Ok(delivery)
    }

    /// An app's own request fails as it would for the app, bar what reask adds to stream it.
    fn simplify(&self, delivery: &mut Delivery<'_>, objection: &Complaint) -> Option<Phrase> {
        let api = self.endpoint.api;
        let reason = api.simplify_stream(&mut delivery.body, objection);
        if reason.is_some() || preview::app_for(api, &delivery.call.task).is_some() {
            return reason;
        }
        api.simplify(&mut delivery.body, objection)
    }

    fn hold_all_calls(&self, wait: Duration) {
        if let Ok(mut until) = self.quiet_until.lock() {
            *until = (*until).max(Instant::now() + wait);
        }
    }

    /// Another call may lengthen the wait while this one sleeps.
    async fn wait_out_rate_limit(&self) {
        while let Some(until) = self.end_of_rate_limit() {
            sleep_until(until).await;
        }
    }

    fn end_of_rate_limit(&self) -> Option<Instant> {
        let until = *self.quiet_until.lock().ok()?;
        if until > Instant::now() {
            Some(until)
        } else {
            None
        }
    }

    async fn try_once(&self, delivery: &Delivery<'_>, trace: &mut Trace) -> Result<Reply, Failure> {
        trace.received.text.clear();
        trace.wire = Some(self.outgoing_wire(delivery));
        (delivery.notify)(Progress::Sent(trace));
        let started = Instant::now();
        let silence = Duration::from_secs_f64(delivery.call.settings.timeout_seconds);
        let mut response = self.post(delivery, silence).await?;
        let status = response.status();
        let wire = trace.wire.get_or_insert_default();
        wire.status = Some(status.as_u16());
        wire.first_byte_ms = Some(started.elapsed().as_millis() as u64);
        wire.response_headers = self.shown_headers(response.headers());

        let mut reader = Reader::new(&self.endpoint, silence, started);
        let whole = if delivery.call.settings.stream && status.is_success() {
            let text = &mut trace.received.text;
            reader.stream(&mut response, text, delivery.notify).await
        } else {
            reader.whole(&mut response).await
        };
        let body = api::without_echoes(&String::from_utf8_lossy(&reader.body), &delivery.files());
        let headers = response.headers();
        if !status.is_success() {
            wire.body = recorded(&self.endpoint.hide_in_error(&body));
            let reply = self.read_error(delivery.call, Some(status.as_u16()), headers, &body)?;
            return self.accept(reply, trace, Failure::from_stop_reason);
        }
        wire.body = recorded(&self.endpoint.hide(&body));
        let whole = whole?;
        let reply = self.read_success(delivery.call, &whole, headers)?;
        let is_empty = reply.text.is_empty() && reply.reasoning.is_empty();
        let is_blank = is_empty && trace.received.text.is_empty();
        let has_ended = !delivery.call.settings.stream || self.endpoint.api.has_ended(&whole);
        self.accept(reply, trace, |reason| match reason {
            "" if is_blank => no_reply_in(&self.endpoint, &body),
            "" if has_ended => Failure::no_stop_reason(),
            reason => Failure::from_stop_reason(reason),
        })
    }

    fn outgoing_wire(&self, delivery: &Delivery<'_>) -> Wire {
        let mut wire = self.endpoint.shown_wire(&delivery.url);
        let key = delivery.idempotency_key.clone();
        wire.request_headers.push((IDEMPOTENCY_HEADER.into(), key));
        wire
    }

    async fn post(&self, delivery: &Delivery<'_>, silence: Duration) -> Result<Response, Failure> {
        let client = self.unpooled.get().unwrap_or(&self.client);
        let request = client
            .post(delivery.url.clone())
            .headers(self.endpoint.headers.clone())
            .header(IDEMPOTENCY_HEADER, &delivery.idempotency_key)
            .body(delivery.body.to_string());
        let response = timeout(silence, request.send())
            .await
            .map_err(|_| silent(silence))?
            .map_err(|error| self.unreachable(&delivery.url, error))?;
        // One server may speak several APIs, so each is asked.
        if APIS
            .iter()
            .any(|api| api.drops_connections(response.headers()))
        {
            self.unpooled.get_or_init(|| {
                let builder = client_builder(&self.endpoint).pool_max_idle_per_host(0);
                builder.build().unwrap_or_else(|_| self.client.clone())
            });
        }
        Ok(response)
    }

    fn shown_headers(&self, headers: &HeaderMap) -> Vec<(String, String)> {
        let mut shown = Vec::new();
        for (name, value) in headers {
            if name != "set-cookie" {
                let value = String::from_utf8_lossy(value.as_bytes());
                shown.push((name.to_string(), self.endpoint.hide(&value)));
            }
        }
        shown
    }

    /// A 200 may hold an error too.
    fn read_success(
        &self,
        call: &Call,
        whole: &Value,
        headers: &HeaderMap,
    ) -> Result<Reply, Failure> {
        if error_of(whole).is_some() {
            return self.read_error(call, None, headers, &whole.to_string());
        }
        Ok(self.endpoint.api.read(whole, Some(call.task.tool_name())))
    }

    fn read_error(
        &self,
        call: &Call,
        status: Option<u16>,
        headers: &HeaderMap,
        body: &str,
    ) -> Result<Reply, Failure> {
        if let Ok(parsed) = body.parse()
            && let Some(error) = error_of(&parsed)
            && let Some(reply) = api::reply_in_any_error(error, Some(call.task.tool_name()))
        {
            return Ok(reply);
        }
        Err(self.failure(status, headers, body, Some(call)))
    }

    fn failure(
        &self,
        status: Option<u16>,
        headers: &HeaderMap,
        body: &str,
        call: Option<&Call>,
    ) -> Failure {
        let mut users_text = String::new();
        let mut raised_limit = None;
        if let Some(call) = call {
            users_text = format!("{}\n{}", transcript(&call.request.messages), call.schema);
            if call.request.ask == Ask::Grow {
                raised_limit = call.request.max_tokens;
            }
        }
        let complaint = Complaint::new(&self.endpoint.hide_in_error(body), &users_text);
        let key_variable = self.endpoint.key_variable.as_deref();
        Failure::from_response(status, headers, complaint, key_variable, raised_limit)
    }

    /// Lets a reply through only if it is finished and does not hold the key. `explain` gives the
    /// failure for the stop reason of one that is unfinished.
    fn accept(
        &self,
        mut reply: Reply,
        trace: &mut Trace,
        explain: impl Fn(&str) -> Failure,
    ) -> Result<Reply, Failure> {
        if self.holds_key(&reply) {
            // Masking it would alter data, and in the events it may lie in pieces.
            trace.received.text.clear();
            if let Some(wire) = &mut trace.wire {
                wire.body.clear();
            }
            return Err(withheld());
        }
        reply.stop_reason = self.endpoint.hide(&reply.stop_reason);
        self.endpoint.api.explain_cut(&trace.body, &mut reply);
        if reply.finish != Finish::Unfinished {
            return Ok(reply);
        }
        // Some APIs give the whole text only in a last event, so the streamed text may be all.
        if reply.text.is_empty() {
            reply.text = std::mem::take(&mut trace.received.text);
        }
        let failure = explain(&reply.stop_reason);
        trace.received = reply;
        Err(failure)
    }

    fn holds_key(&self, reply: &Reply) -> bool {
        let Some(key) = self.endpoint.secret() else {
            return false;
        };
        let call = reply.tool_turn.as_ref().map(|call| call.turn.to_string());
        reply.text.contains(key)
            || reply.reasoning.contains(key)
            || reply.slip.iter().any(|slip| slip.words().contains(key))
            || call.is_some_and(|call| call.contains(key))
    }

    fn unreachable(&self, url: &Url, error: reqwest::Error) -> Failure {
        let message = phrase!(
            "cannot reach {url}: {cause}",
            url = self.endpoint.shown_url(url),
            cause = causes(&error.without_url())
        );
        Failure::new(FailureKind::Passing, message)
    }
}

fn client_builder(endpoint: &Endpoint) -> reqwest::ClientBuilder {
    let mut builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("reask/", env!("CARGO_PKG_VERSION")));
    if endpoint.is_loopback() {
        builder = builder.no_proxy();
        if !endpoint.uses_tls() {
            // Loading the system's certificates takes longer than all the rest of start-up.
            builder = builder.tls_certs_only([]);
        }
    }
    builder
}

/// Waits before a call is sent again, and says why.
async fn pause(reason: Phrase, wait: Duration, trace: &mut Trace, notify: Notify<'_>) {
    let retry = Retry {
        reason,
        wait_ms: wait.as_millis() as u64,
    };
    trace.retries.push(retry.clone());
    notify(Progress::Waiting(retry));
    sleep(wait).await;
}

fn recorded(body: &str) -> String {
    body[..body.floor_char_boundary(RECORDED_BYTES)].into()
}

fn new_idempotency_key() -> String {
    format!("{:032x}", fastrand::u128(..))
}
