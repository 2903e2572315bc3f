//! One call that passed through the proxy.

use crate::wording::Phrase;
use hyper::HeaderMap;
use hyper::body::Bytes;

/// Both sides as they passed, so the address and the headers may hold the app's keys.
pub struct Exchange {
    /// Where it was forwarded to.
    pub url: reqwest::Url,
    pub request_headers: HeaderMap,
    pub request_body: Bytes,
    /// None, if the upstream gave no answer.
    pub status: Option<u16>,
    pub response_headers: HeaderMap,
    /// Still in its content encoding.
    pub response_body: Vec<u8>,
    pub end: ExchangeEnd,
    pub started: jiff::Timestamp,
    pub first_byte_ms: Option<u64>,
    pub ms: u64,
}

pub enum ExchangeEnd {
    Whole,
    /// The app stopped listening, as some do once a stream has given its last event.
    AppLeft,
    UpstreamFailed(Phrase),
    /// It passed whole, but was too large to keep.
    TooLarge,
}
