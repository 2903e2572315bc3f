//! Which requests the tap forwards, and with which headers.

use crate::provider::passage::Passage;
use hyper::header::{CONNECTION, HeaderMap};
use hyper::{Method, Uri};
use percent_encoding::percent_decode_str;

/// These are about one connection, so they end at the tap.
const HOP_BY_HOP: [&str; 9] = [
    "connection",
    "host",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

/// Each passage is at `/SECRET/NAME`.
pub struct Routes {
    pub secret: String,
    pub passages: Vec<Passage>,
}

impl Routes {
    pub fn path_of(&self, passage: &Passage) -> String {
        format!("/{}/{}", self.secret, passage.name)
    }

    /// The passage that a request is for, and the path and query to add to its upstream.
    pub fn find<'u>(&self, method: &Method, uri: &'u Uri) -> Option<(&Passage, &'u str)> {
        let names_a_host = method == Method::CONNECT || uri.authority().is_some();
        if names_a_host || climbs(uri.path()) {
            return None;
        }
        let target = uri.path_and_query()?.as_str();
        self.passages.iter().find_map(|passage| {
            let rest = target.strip_prefix(&self.path_of(passage))?;
            let is_whole_name = rest.is_empty() || rest.starts_with(['/', '?']);
            is_whole_name.then_some((passage, rest))
        })
    }
}

/// Whether a server could read any part of `path` as `..`.
fn climbs(path: &str) -> bool {
    let decoded = percent_decode_str(path).decode_utf8_lossy();
    decoded.split(['/', '\\', ';']).any(|part| part == "..")
}

/// The headers that are for the other end, in their order.
pub fn end_to_end(headers: &HeaderMap) -> HeaderMap {
    let mut own = HOP_BY_HOP.to_vec();
    for list in headers.get_all(CONNECTION) {
        own.extend(list.to_str().unwrap_or_default().split(',').map(str::trim));
    }
    let mut passed = HeaderMap::new();
    for (name, value) in headers {
        if !own
            .iter()
            .any(|own| own.eq_ignore_ascii_case(name.as_str()))
        {
            passed.append(name, value.clone());
        }
    }
    passed
}
