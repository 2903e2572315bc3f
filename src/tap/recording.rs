//! The copy of a call that is made while it passes.

use super::backlog::Backlog;
use super::{Exchange, ExchangeEnd};
use crate::wording::Phrase;
use hyper::body::Bytes;
use hyper::{HeaderMap, StatusCode};
use reqwest::Url;
use std::time::Instant;

/// The most that is kept of a request or of a response. A larger one still passes.
pub const KEPT_BYTES: usize = 64 << 20;

/// It joins the backlog when it is dropped, so a call that the app gives up on is seen too.
pub struct Recording {
    /// Taken only on the drop.
    exchange: Option<Exchange>,
    started: Instant,
    backlog: Backlog,
}

impl Recording {
    /// There is no `request_body` if it was too large to keep.
    pub fn begin(
        url: Url,
        request_headers: HeaderMap,
        request_body: Option<Bytes>,
        backlog: Backlog,
    ) -> Self {
        let end = match request_body {
            Some(_) => ExchangeEnd::AppLeft,
            None => ExchangeEnd::TooLarge,
        };
        let exchange = Exchange {
            url,
            request_headers,
            request_body: request_body.unwrap_or_default(),
            status: None,
            response_headers: HeaderMap::new(),
            response_body: Vec::new(),
            end,
            started: jiff::Timestamp::now(),
            first_byte_ms: None,
            ms: 0,
        };
        Self {
            exchange: Some(exchange),
            started: Instant::now(),
            backlog,
        }
    }

    pub fn answered(&mut self, status: StatusCode, headers: &HeaderMap) {
        let ms = self.ms();
        if let Some(exchange) = &mut self.exchange {
            exchange.status = Some(status.as_u16());
            exchange.response_headers = headers.clone();
            exchange.first_byte_ms = Some(ms);
            exchange.ms = ms;
        }
    }

    pub fn add(&mut self, data: &[u8]) {
        let ms = self.ms();
        let Some(exchange) = &mut self.exchange else {
            return;
        };
        // A call lasts until its last byte: an app may send its retry before the stream is closed.
        exchange.ms = ms;
        if exchange.response_body.len() + data.len() > KEPT_BYTES {
            exchange.end = ExchangeEnd::TooLarge;
            exchange.response_body = Vec::new();
        }
        if !matches!(exchange.end, ExchangeEnd::TooLarge) {
            exchange.response_body.extend_from_slice(data);
        }
    }

    pub fn complete(self) {
        self.end(ExchangeEnd::Whole);
    }

    pub fn fail(self, cause: Phrase) {
        self.end(ExchangeEnd::UpstreamFailed(cause));
    }

    fn end(mut self, end: ExchangeEnd) {
        if let Some(exchange) = &mut self.exchange
            && !matches!(exchange.end, ExchangeEnd::TooLarge)
        {
            exchange.end = end;
        }
    }

    fn ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if let Some(mut exchange) = self.exchange.take() {
            if exchange.status.is_none() {
                exchange.ms = self.ms();
            }
            self.backlog.push(exchange);
        }
    }
}
