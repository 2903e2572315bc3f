//! What is taken from a logged URL. The rest of it may hold a key.

use super::factor::pattern;
use crate::provider::api::Api;
use reqwest::Url;

/// A URL's path alone.
pub fn path_of(url: &str) -> String {
    match parse(url) {
        Some(url) => url.path().into(),
        None => url.split(['?', '#']).next().unwrap_or_default().into(),
    }
}

/// What `--base-url` must be for a call to go where this one went, if the default will not do.
pub fn base_url(url: &str, api: &dyn Api) -> Option<String> {
    pattern!(
        CALL_PATH,
        r"(/chat/completions|/responses|/v1/messages|/api/chat|/v1\w*/models/[^/]+)/?$"
    );
    let url = parse(url)?;
    let origin = url.origin().ascii_serialization();
    let base = format!("{origin}{}", CALL_PATH.replace(url.path(), ""));
    let base = base.trim_end_matches('/');
    if base.replace("//localhost", "//127.0.0.1") == api.defaults().url {
        return None;
    }
    // Any other part of a query may be a key.
    match url.query_pairs().find(|(name, _)| name == "api-version") {
        Some((name, version)) => Some(format!("{base}?{name}={version}")),
        None => Some(base.into()),
    }
}

/// Nothing for a bare path, or for a shell variable in place of the host.
fn parse(url: &str) -> Option<Url> {
    if url.starts_with(['/', '$']) {
        return None;
    }
    let parsed = if url.contains("://") {
        Url::parse(url)
    } else {
        Url::parse(&format!("http://{url}"))
    };
    let is_host = |host: &str| url.contains(['.', ':']) && !host.contains('$');
    parsed
        .ok()
        .filter(|url| url.host_str().is_some_and(is_host))
}
