//! Where a request goes, and with which key. Only flags, the environment and the user's config
//! have a say in this, never a task file.

use super::api::{self, Api, Defaults};
use super::headers::Headers;
use crate::error::{Result, bail};
use crate::json;
use crate::repair::Wire;
use crate::task::config::EndpointConfig;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;
use reqwest::header::HeaderMap;
use std::net::{IpAddr, Ipv6Addr};

pub const HIDDEN: &str = "[key hidden]";
/// Local servers take any word as a key, and a word may well occur in a reply.
const SHORTEST_REAL_KEY: usize = 12;

/// Reads an environment variable.
pub type Environment = fn(&str) -> Option<String>;

/// Has no `Debug`, so that the key cannot be printed by accident.
pub struct Endpoint {
    pub api: &'static dyn Api,
    pub model: String,
    pub limit_field: String,
    pub extra_body: Option<serde_json::Value>,
    /// The variable that holds the key, or that should.
    pub key_variable: Option<String>,
    pub shown_headers: Vec<(String, String)>,
    pub headers: HeaderMap,
    base: Url,
    key: Option<String>,
    needs_key: bool,
}

/// `text` as one segment of a URL's path.
pub fn url_segment(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost",
    }
}

impl Endpoint {
    /// `built_in` is the API that has the provider's name, if one has.
    pub fn api_of(built_in: Option<&'static dyn Api>, config: &EndpointConfig) -> &'static dyn Api {
        let chosen = config
            .api
            .as_ref()
            .and_then(|name| api::named(name.get_ref()));
        chosen.or(built_in).unwrap_or(api::USUAL)
    }

    pub fn new(
        built_in: Option<&'static dyn Api>,
        config: &EndpointConfig,
        model: &str,
        base_url: Option<&str>,
        environment: Environment,
    ) -> Result<Self> {
        Self::even_without_key(built_in, config, model, base_url, environment)?.ready()
    }

    /// Fails if a call would lack the key that it needs.
    pub fn ready(self) -> Result<Self> {
        if self.needs_key
            && self.key.is_none()
            && let Some(name) = &self.key_variable
        {
            bail!(
                "{name} is not set; export your API key in it, or choose another model",
                name
            );
        }
        Ok(self)
    }

    /// Good for showing a request. A key that is needed is shown as its variable, set or not.
    pub fn even_without_key(
        built_in: Option<&'static dyn Api>,
        config: &EndpointConfig,
        model: &str,
        base_url: Option<&str>,
        environment: Environment,
    ) -> Result<Self> {
        let api = Self::api_of(built_in, config);
        let defaults = api.defaults();
        // A named endpoint gets neither the address nor the key of the provider that it copies.
        let url = match base_url.or(config.url.as_deref()) {
            Some(url) => url.to_owned(),
            None if built_in.is_some() => {
                variable(environment, defaults.url_variable).unwrap_or(defaults.url.into())
            }
            None => bail!("this endpoint has no `url` in the config; add one"),
        };
        let base = parse_url(&url.replace("{model}", &url_segment(model)), &defaults)?;
        let key_variable = match &config.key_env {
            Some(name) => Some(require_variable_name(name)?),
            None if built_in.is_some() => usual_key_variable(&defaults, environment),
            None => None,
        };
        let key = key_variable.and_then(|name| variable(environment, name));
        let is_usual_host = url.trim_end_matches('/') == defaults.url;
        let needs_key = config.key_env.is_some() || (defaults.needs_key && is_usual_host);
        let mut headers = keyless_headers(&defaults, config)?;
        if (needs_key || key.is_some())
            && let Some(variable) = key_variable
        {
            let usual_header = if defaults.token_variable == Some(variable) {
                "authorization"
            } else {
                defaults.key_header
            };
            let name = config.key_header.as_deref().unwrap_or(usual_header);
            headers.add_key(name, key.as_deref().unwrap_or_default(), variable)?;
        }
        let usual_limit_field = api.limit_field(base.host_str().unwrap_or_default());
        Ok(Self {
            api,
            model: model.into(),
            limit_field: config
                .limit_field
                .as_deref()
                .unwrap_or(usual_limit_field)
                .into(),
            extra_body: config
                .body
                .clone()
                .map(|table| json::from_toml(&table.into())),
            key_variable: key_variable.map(String::from),
            shown_headers: headers.shown,
            headers: headers.sent,
            base,
            key,
            needs_key,
        })
    }

    /// The base with `path` added, keeping the query of each.
    pub fn url(&self, path_and_query: &str) -> Url {
        let mut queries: Vec<&str> = self.base.query().into_iter().collect();
        let mut path = path_and_query;
        if let Some((before, query)) = path_and_query.split_once('?') {
            path = before;
            queries.push(query);
        }
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", self.base.path().trim_end_matches('/')));
        if !queries.is_empty() {
            url.set_query(Some(&queries.join("&")));
        }
        url
    }

    /// A URL as it may be shown: without a password or a key in its query.
    pub fn shown_url(&self, url: &Url) -> String {
        let mut url = url.clone();
        // These fail only on a URL that cannot hold either.
        let _ = url.set_password(None);
        let _ = url.set_username("");
        let mut shown = url.to_string();
        for (name, value) in url.query_pairs() {
            if name.to_lowercase().ends_with("key") && !value.is_empty() {
                shown = shown.replace(&format!("={value}"), &format!("={HIDDEN}"));
            }
        }
        self.hide(&shown)
    }

    /// The sending side of a call to `url`, as it may be shown.
    pub fn shown_wire(&self, url: &Url) -> Wire {
        Wire {
            url: self.shown_url(url),
            request_headers: self.shown_headers.clone(),
            key_variable: self.key_variable.clone(),
            ..Wire::default()
        }
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.base)
    }

    pub fn uses_tls(&self) -> bool {
        self.base.scheme() == "https"
    }

    /// The key, if it is long enough that finding it in a reply is no accident.
    pub fn secret(&self) -> Option<&str> {
        self.key
            .as_deref()
            .filter(|key| key.len() >= SHORTEST_REAL_KEY)
    }

    /// `text` without the key, which some servers echo.
    pub fn hide(&self, text: &str) -> String {
        match self.secret() {
            Some(key) => text
                .replace(key, HIDDEN)
                .replace(&key.replace('/', "\\/"), HIDDEN),
            None => text.into(),
        }
    }

    /// The same for an error's text, where even a short key is hidden.
    pub fn hide_in_error(&self, text: &str) -> String {
        match &self.key {
            Some(key) if key.len() > 3 => self.hide(text).replace(key, HIDDEN),
            _ => text.into(),
        }
    }
}

/// A variable that is set to blanks counts as not set.
fn variable(environment: Environment, name: &str) -> Option<String> {
    let value = environment(name)?.trim().to_owned();
    if value.is_empty() { None } else { Some(value) }
}

/// The first that is set, or else the one to ask the user for.
fn usual_key_variable(defaults: &Defaults, environment: Environment) -> Option<&'static str> {
    let names = defaults.key_variables;
    let set = names
        .iter()
        .chain(&defaults.token_variable)
        .find(|name| variable(environment, name).is_some());
    set.or(names.last()).copied()
}

fn require_variable_name(name: &str) -> Result<&str> {
    let is_spelt_as_one = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let looks_like_a_key = name.contains(char::is_lowercase) && name.len() > 30;
    if !is_spelt_as_one || looks_like_a_key {
        bail!("`key_env` in the config must be the name of an environment variable, not a key");
    }
    Ok(name)
}

fn keyless_headers(defaults: &Defaults, config: &EndpointConfig) -> Result<Headers> {
    let mut headers = Headers::default();
    headers.add_public("content-type", "application/json")?;
    for (name, value) in defaults.headers {
        headers.add_public(name, value)?;
    }
    for (name, value) in &config.headers {
        headers.add_from_config(name, value)?;
    }
    Ok(headers)
}

fn parse_url(text: &str, defaults: &Defaults) -> Result<Url> {
    let Some(usual_port) = defaults.bare_host_port else {
        return parse_http_url(text);
    };
    if let Some((scheme, address)) = text.split_once("://") {
        return parse_http_url(&format!("{scheme}://{}", with_host(address)));
    }
    let mut url = parse_http_url(&format!("http://{}", with_host(text)))?;
    // A parsed URL does not show port 80, since that is http's own.
    let host_and_port = text.split('/').next().unwrap_or_default();
    if url.port().is_none() && !host_and_port.ends_with(":80") {
        let _ = url.set_port(Some(usual_port));
    }
    Ok(url)
}

/// An address as a URL has it. A port alone means this machine.
fn with_host(address: &str) -> String {
    if address.parse::<Ipv6Addr>().is_ok() {
        format!("[{address}]")
    } else if address.starts_with(':') {
        format!("127.0.0.1{address}")
    } else {
        address.into()
    }
}

fn parse_http_url(text: &str) -> Result<Url> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => bail!(
            "the provider's address is not an http or https URL; write it as in \
             http://localhost:8080/v1"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environment(name: &str) -> Option<String> {
        let values = [
            ("OPENAI_API_KEY", "sk-openai-0123456789"),
            ("AZURE_KEY", "azure-0123456789"),
            ("OLLAMA_HOST", "box"),
        ];
        values
            .iter()
            .find(|(other, _)| *other == name)
            .map(|(_, value)| (*value).into())
    }

    #[test]
    fn azure_gets_its_own_path_query_header_and_limit_field() {
        let config: EndpointConfig = toml::from_str(
            "url = 'https://r.openai.azure.com/openai/deployments/{model}?api-version=1'
            key_env = 'AZURE_KEY'
            key_header = 'api-key'",
        )
        .unwrap();
        let endpoint = Endpoint::new(None, &config, "a/b", None, environment).unwrap();
        assert_eq!(
            endpoint.url("/chat/completions").as_str(),
            "https://r.openai.azure.com/openai/deployments/a%2Fb/chat/completions?api-version=1"
        );
        assert_eq!(endpoint.headers["api-key"], "azure-0123456789");
        assert_eq!(endpoint.shown_headers[1].1, "$AZURE_KEY");
        assert_eq!(endpoint.limit_field, "max_completion_tokens");
    }

    #[test]
    fn a_named_endpoint_never_borrows_openais_key() {
        let config = EndpointConfig {
            url: Some("http://localhost:8000/v1".into()),
            ..EndpointConfig::default()
        };
        assert!(
            !Endpoint::new(None, &config, "m", None, environment)
                .unwrap()
                .headers
                .contains_key("authorization")
        );
    }

    #[test]
    fn an_address_may_leave_out_its_scheme_host_or_port() {
        let defaults = api::named("ollama").unwrap().defaults();
        for (address, url) in [
            (":8123", "http://127.0.0.1:8123/"),
            ("http://:8123", "http://127.0.0.1:8123/"),
            ("::1", "http://[::1]:11434/"),
            ("box:80/llm", "http://box/llm"),
            ("https://box", "https://box/"),
        ] {
            assert_eq!(parse_url(address, &defaults).unwrap().as_str(), url);
        }
    }

    #[test]
    fn defaults_follow_each_sdk() {
        let built_in = |name| {
            Endpoint::new(
                api::named(name),
                &EndpointConfig::default(),
                "m",
                None,
                environment,
            )
        };
        assert_eq!(
            built_in("ollama").unwrap().url("/api/chat").as_str(),
            "http://box:11434/api/chat"
        );
        assert!(
            built_in("gemini")
                .err()
                .unwrap()
                .message
                .starts_with("GEMINI_API_KEY is not set")
        );
    }
}
