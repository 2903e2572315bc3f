//! One exchange, read into what a record holds. No key gets past this file.

use super::encoding::decoded;
use super::secrets::Secrets;
use crate::limits;
use crate::provider::api::{self, logged::LoggedRequest};
use crate::repair::{Ask, Finish, Reply, Request, Slip, TOOL_NAME, Trace, Wire};
use crate::tap::{Exchange, ExchangeEnd};
use crate::task::config::Config;
use crate::task::settings::Mode;
use crate::text::clip;
use crate::wording::{Phrase, phrase};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

const RECORDED_BYTES: usize = 4 << 20;
const ERROR_CHARS: usize = 400;
/// The official SDKs count their own tries of one call here, from 0.
const TRY_HEADER: &str = "x-stainless-retry-count";

pub struct SeenCall {
    pub request: LoggedRequest,
    pub answer: SeenAnswer,
    pub trace: Trace,
    pub started: Timestamp,
    pub ended: Timestamp,
    /// Whether an SDK says that it has not sent this call before.
    pub is_first_try: bool,
    /// Whether the reply held a key, and so is not recorded as it was.
    pub is_masked: bool,
    /// About how much memory its record takes.
    pub bytes: usize,
}

pub enum SeenAnswer {
    Reply(Reply),
    /// A call to one of the app's other tools.
    OtherTool(String, Reply),
    /// The provider gave no reply, and another try may get one.
    Outage(Phrase),
    /// The provider turned the request down.
    Denial(Phrase),
    /// The app may have had a reply, but reask cannot read it.
    Unreadable(Phrase),
}

impl SeenCall {
    pub fn read(exchange: &Exchange, config: &Config, tap_secret: &str) -> Result<Self, Phrase> {
        let mut body = request_body(exchange)?;
        let secrets = Secrets::of(exchange, &body, tap_secret);
        secrets.hide_in_body(&mut body);
        let url = secrets.shown_url(&exchange.url);
        let request = LoggedRequest::read(body, Some(&url))?;

        let response = match exchange.end {
            ExchangeEnd::TooLarge => Err(phrase!("too large to keep")),
            _ => decoded(&exchange.response_headers, &exchange.response_body),
        };
        let bytes = response.as_deref().unwrap_or_default();
        let text = String::from_utf8_lossy(bytes);
        let read = api::reply_in_response(request.api, Some(answer_tool(&request)), bytes);
        let mut reply = read.clone().unwrap_or_default();
        let is_masked = mask(&mut reply, &secrets);

        let mut trace = trace_of(exchange, &request, &secrets, url);
        trace.cost = cost(&reply, &request, config);
        let mut shown = String::new();
        // In a stream's events, a key may lie in pieces.
        if !is_masked {
            shown = shown_response(&text, read.is_ok(), &request, &secrets);
        }
        let answer = match (&response, read) {
            (Err(cause), _) if is_success(exchange) => {
                let cause = cause.map(|cause| secrets.hide_in_error(cause));
                SeenAnswer::Unreadable(phrase!(
                    "a reply was not checked: its body is {cause}",
                    cause
                ))
            }
            (_, Ok(_)) if reply.finish != Finish::Unfinished => answer_in(reply, &request),
            (_, read) => {
                let words = match read {
                    Ok(_) => unfinished(&reply),
                    // Hidden before it is cut short, so that no part of a key is left.
                    Err(_) => error_words(&request, &shown),
                };
                trace.received = reply;
                failure(exchange, &words, &secrets)
            }
        };
        shown.truncate(shown.floor_char_boundary(RECORDED_BYTES));
        shown.shrink_to_fit();
        let bytes = 3 * (exchange.request_body.len() + shown.len());
        trace.wire.get_or_insert_default().body = shown;

        let took = SignedDuration::from_millis(exchange.ms.try_into().unwrap_or_default());
        let tries = exchange.request_headers.get(TRY_HEADER);
        Ok(Self {
            request,
            answer,
            trace,
            started: exchange.started,
            ended: exchange
                .started
                .checked_add(took)
                .unwrap_or(exchange.started),
            is_first_try: tries.is_some_and(|tries| tries == "0"),
            is_masked,
            bytes,
        })
    }

    pub fn reply(&self) -> Option<&Reply> {
        match &self.answer {
            SeenAnswer::Reply(reply) | SeenAnswer::OtherTool(_, reply) => Some(reply),
            _ => None,
        }
    }

    /// Whether the model chose to talk or to use a tool, where it was free to.
    pub fn is_no_answer(&self) -> bool {
        let request = &self.request;
        match &self.answer {
            SeenAnswer::OtherTool(..) => true,
            SeenAnswer::Reply(reply) => {
                let is_talk = reply.tool_turn.is_none() && !reply.text.contains('{');
                is_talk && request.settings.mode == Mode::Tool && request.may_skip_tools()
            }
            _ => false,
        }
    }

    pub fn as_request(&self, ask: Ask) -> Request {
        let settings = &self.request.settings;
        Request {
            ask,
            model: settings.model.clone(),
            mode: settings.mode,
            max_tokens: settings.max_tokens,
            messages: self.request.messages.clone(),
            examples: Vec::new(),
            patch_paths: Vec::new(),
        }
    }
}

fn request_body(exchange: &Exchange) -> Result<Value, Phrase> {
    if matches!(exchange.end, ExchangeEnd::TooLarge) && exchange.request_body.is_empty() {
        return Err(phrase!("its body is too large to keep"));
    }
    // The name of an encoding is the app's own, and no key.
    let bytes = decoded(&exchange.request_headers, &exchange.request_body)
        .map_err(|cause| phrase!("its body is {cause}", cause))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    match serde_json::from_slice(bytes) {
        Ok(body) if depth(&body) <= limits::NESTING => Ok(body),
        Ok(_) => Err(phrase!(
            "its body is over {limit} levels deep",
            limit = limits::NESTING
        )),
        Err(_) => Err(phrase!("its body is not JSON")),
    }
}

/// A record that held a deeper body would not open.
fn depth(value: &Value) -> usize {
    let below = crate::json::children(value).map(|(_, child)| depth(child));
    below.max().map_or(0, |deepest| deepest + 1)
}

fn answer_tool(request: &LoggedRequest) -> &str {
    match &request.schema_name {
        Some(name) if request.settings.mode == Mode::Tool => name,
        _ => TOOL_NAME,
    }
}

fn answer_in(reply: Reply, request: &LoggedRequest) -> SeenAnswer {
    match &reply.slip {
        Some(Slip::OtherTool(name)) if request.offers_tool(name) => {
            SeenAnswer::OtherTool(name.clone(), reply)
        }
        _ => SeenAnswer::Reply(reply),
    }
}

fn is_success(exchange: &Exchange) -> bool {
    exchange
        .status
        .is_some_and(|status| (200..300).contains(&status))
}

fn unfinished(reply: &Reply) -> Phrase {
    match reply.stop_reason.as_str() {
        "" => phrase!("the reply ended before its stop reason"),
        reason => phrase!("the reply stopped for `{reason}`", reason),
    }
}

fn error_words(request: &LoggedRequest, response: &str) -> Phrase {
    let read = api::reply_in_response(request.api, None, response.as_bytes());
    read.err().unwrap_or_default()
}

fn failure(exchange: &Exchange, words: &Phrase, secrets: &Secrets) -> SeenAnswer {
    let words = words.map(|words| clip(words, ERROR_CHARS).into());
    match (exchange.status, &exchange.end) {
        (Some(status), _) if !is_success(exchange) => {
            let reason = phrase!(
                "the provider answered with status {status}: {words}",
                status,
                words
            );
            if matches!(status, 408 | 409 | 429 | 500..) {
                SeenAnswer::Outage(reason)
            } else {
                SeenAnswer::Denial(reason)
            }
        }
        (_, ExchangeEnd::UpstreamFailed(cause)) => {
            SeenAnswer::Outage(cause.map(|cause| secrets.hide_in_error(cause)))
        }
        (_, ExchangeEnd::AppLeft) => {
            SeenAnswer::Outage(phrase!("the app hung up before the reply was whole"))
        }
        (_, ExchangeEnd::Whole | ExchangeEnd::TooLarge) => SeenAnswer::Outage(words),
    }
}

fn trace_of(exchange: &Exchange, request: &LoggedRequest, secrets: &Secrets, url: String) -> Trace {
    let mut body = request.body.clone();
    api::without_bytes(&mut body);
    let wire = Wire {
        url,
        request_headers: secrets.request_headers(&exchange.request_headers),
        status: exchange.status,
        response_headers: secrets.response_headers(&exchange.response_headers),
        first_byte_ms: exchange.first_byte_ms,
        ..Wire::default()
    };
    Trace {
        body,
        wire: Some(wire),
        ms: exchange.ms,
        ..Trace::default()
    }
}

fn shown_response(
    text: &str,
    is_reply: bool,
    request: &LoggedRequest,
    secrets: &Secrets,
) -> String {
    if is_reply {
        return secrets.hide(text);
    }
    let files = request.messages.iter().flat_map(|turn| &turn.attachments);
    let files: Vec<_> = files.collect();
    secrets.hide_in_error(&api::without_echoes(text, &files))
}

fn cost(reply: &Reply, request: &LoggedRequest, config: &Config) -> Option<f64> {
    let price = config.prices.get(&request.settings.model)?;
    let usage = reply.usage?;
    Some((usage.input as f64 * price.input + usage.output as f64 * price.output) / 1e6)
}

/// Returns whether the model's own words held a key.
fn mask(reply: &mut Reply, secrets: &Secrets) -> bool {
    reply.stop_reason = secrets.hide(&reply.stop_reason);
    if let Some(Slip::OtherTool(words) | Slip::Rejected(words)) = &mut reply.slip {
        *words = secrets.hide(words);
    }
    let mut is_masked = false;
    if let Some(call) = &mut reply.tool_turn {
        let before = call.turn.clone();
        secrets.hide_in_value(&mut call.turn);
        is_masked = call.turn != before;
    }
    for text in [&mut reply.text, &mut reply.reasoning] {
        let hidden = secrets.hide(text);
        is_masked |= hidden != *text;
        *text = hidden;
    }
    is_masked
}
