//! Where a request goes, and with which key. Only flags, the environment and the user's config
//! have a say in this, never a task file.

use super::api::ApiKind;
use crate::error::{Error, Result, bail};
use crate::named::Named;
use crate::task::config::EndpointConfig;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

pub const HIDDEN: &str = "[key hidden]";
/// Local servers take stand-in keys such as `ollama`, which may well occur in a reply.
const SHORTEST_REAL_KEY: usize = 12;

/// Reads an environment variable.
pub type Environment = fn(&str) -> Option<String>;

/// Has no `Debug`, so that the key cannot be printed by accident.
pub struct Endpoint {
    pub kind: ApiKind,
    pub model: String,
    pub limit_field: String,
    pub extra_body: Option<serde_json::Value>,
    /// The variable that holds the key, or that should.
    pub key_variable: Option<String>,
    /// The headers as they may be shown.
    pub shown_headers: Vec<(String, String)>,
    pub headers: HeaderMap,
    base: Url,
    key: Option<String>,
}

/// `text` as one segment of a URL's path.
pub fn url_segment(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

impl Endpoint {
    /// `built_in` is the API of that name, if the provider is one of reask's own.
    pub fn new(
        built_in: Option<ApiKind>,
        config: &EndpointConfig,
        model: &str,
        base_url: Option<&str>,
        environment: Environment,
    ) -> Result<Self> {
        let kind = config
            .api
            .as_ref()
            .and_then(|api| ApiKind::from_name(api.get_ref()))
            .or(built_in)
            .unwrap_or(ApiKind::Chat);
        let defaults = kind.api().defaults();
        let variable = |name: &str| {
            environment(name)
                .map(|value| value.trim().to_owned())
                .filter(|value| !value.is_empty())
        };
        // A named endpoint gets neither the address nor the key of the provider whose API it copies.
        let usual_url = built_in
            .map(|_| variable(defaults.url_variable).unwrap_or_else(|| defaults.url.into()));
        let Some(url) = base_url
            .map(String::from)
            .or(config.url.clone())
            .or(usual_url)
        else {
            bail!("this endpoint has no `url` in the config; add one")
        };
        let base = parse_url(&url.replace("{model}", &url_segment(model)), kind)?;
        let usual_variable = built_in.and(
            defaults
                .key_variables
                .iter()
                .find(|name| variable(name).is_some())
                .or(defaults.key_variables.last()),
        );
        let key_variable = config
            .key_env
            .clone()
            .or(usual_variable.map(|name| (*name).into()));
        if config.key_env.as_ref().is_some_and(|name| {
            !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                || name.contains(char::is_lowercase) && name.len() > 30
        }) {
            bail!("`key_env` in the config must be the name of an environment variable, not a key");
        }
        let key = key_variable.as_deref().and_then(variable);
        let is_hosted_default =
            kind != ApiKind::Ollama && url.trim_end_matches('/') == defaults.url;
        if let Some(name) = key_variable
            .as_ref()
            .filter(|_| key.is_none() && (is_hosted_default || config.key_env.is_some()))
        {
            bail!("{name} is not set; export your API key in it, or choose another model");
        }
        // OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
        let is_openai = base
            .host_str()
            .is_some_and(|host| host.ends_with(".openai.com") || host.ends_with(".azure.com"));
        let limit_field = config.limit_field.clone().unwrap_or_else(|| {
            if is_openai {
                "max_completion_tokens"
            } else {
                "max_tokens"
            }
            .into()
        });
        let extra_body = config
            .body
            .clone()
            .map(|table| crate::json::from_toml(&table.into()));
        let mut endpoint = Self {
            kind,
            model: model.into(),
            limit_field,
            extra_body,
            key_variable,
            shown_headers: Vec::new(),
            headers: HeaderMap::new(),
            base,
            key,
        };
        for (name, value) in [("content-type", "application/json")]
            .iter()
            .chain(defaults.headers)
        {
            endpoint.add_header(name, value, value)?;
        }
        for (name, value) in &config.headers {
            let is_secret = ["auth", "key", "token", "secret", "cookie"]
                .iter()
                .any(|word| name.to_lowercase().contains(word));
            endpoint.add_header(name, value, if is_secret { HIDDEN } else { value })?;
        }
        if let (Some(key), Some(variable)) = (endpoint.key.clone(), endpoint.key_variable.clone()) {
            let header = config.key_header.as_deref().unwrap_or(defaults.key_header);
            let scheme = if header.eq_ignore_ascii_case("authorization") {
                "Bearer "
            } else {
                ""
            };
            endpoint.add_header(
                header,
                &format!("{scheme}{key}"),
                &format!("{scheme}${variable}"),
            )?;
        }
        Ok(endpoint)
    }

    fn add_header(&mut self, name: &str, value: &str, shown: &str) -> Result<()> {
        let (Ok(header), Ok(mut value)) =
            (HeaderName::try_from(name), HeaderValue::try_from(value))
        else {
            bail!(
                "the header `{name}: {shown}` holds a character that HTTP does not allow; retype it"
            );
        };
        value.set_sensitive(value != shown);
        self.shown_headers
            .retain(|(other, _)| other != header.as_str());
        self.shown_headers
            .push((header.as_str().into(), shown.into()));
        self.headers.insert(header, value);
        Ok(())
    }

    /// The base with `path` added, keeping the query of each.
    pub fn url(&self, path: &str) -> Url {
        let (path, query) = path
            .split_once('?')
            .map_or((path, None), |(path, query)| (path, Some(query)));
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", self.base.path().trim_end_matches('/')));
        let queries: Vec<&str> = self.base.query().into_iter().chain(query).collect();
        url.set_query((!queries.is_empty()).then(|| queries.join("&")).as_deref());
        url
    }

    /// A URL as it may be shown: without a password or a key in its query.
    pub fn shown_url(&self, url: &Url) -> String {
        let mut url = url.clone();
        let _ = (url.set_password(None), url.set_username(""));
        let keys = url
            .query_pairs()
            .filter(|(name, value)| name.to_lowercase().ends_with("key") && !value.is_empty());
        self.hide(&keys.fold(url.to_string(), |shown, (_, key)| {
            shown.replace(&format!("={key}"), &format!("={HIDDEN}"))
        }))
    }

    pub fn is_loopback(&self) -> bool {
        let host = self
            .base
            .host_str()
            .unwrap_or_default()
            .trim_matches(['[', ']']);
        host == "localhost"
            || host
                .parse::<std::net::IpAddr>()
                .is_ok_and(|address| address.is_loopback() || address.is_unspecified())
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
        self.key
            .as_deref()
            .filter(|key| key.len() > 3)
            .map_or_else(|| text.into(), |key| self.hide(text).replace(key, HIDDEN))
    }
}

fn parse_url(text: &str, kind: ApiKind) -> Result<Url> {
    let has_scheme = text.contains("://");
    let url = if has_scheme || kind != ApiKind::Ollama {
        Url::parse(text)
    } else {
        Url::parse(&format!("http://{text}"))
    };
    let advice = || {
        Error::new(
            "the provider's address is not an http or https URL; write it as in http://localhost:8080/v1",
        )
    };
    let mut url = url
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(advice)?;
    // OLLAMA_HOST may be a bare host.
    if !has_scheme && url.port().is_none() && !text.ends_with(":80") {
        let _ = url.set_port(Some(11434));
    }
    Ok(url)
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
        let config: EndpointConfig = toml::from_str("url = 'https://r.openai.azure.com/openai/deployments/{model}?api-version=1'\nkey_env = 'AZURE_KEY'\nkey_header = 'api-key'").unwrap();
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
    fn defaults_follow_each_sdk() {
        let built_in = |kind| {
            Endpoint::new(
                Some(kind),
                &EndpointConfig::default(),
                "m",
                None,
                environment,
            )
        };
        assert_eq!(
            built_in(ApiKind::Ollama).unwrap().url("/api/chat").as_str(),
            "http://box:11434/api/chat"
        );
        assert!(
            built_in(ApiKind::Gemini)
                .err()
                .unwrap()
                .message
                .starts_with("GEMINI_API_KEY is not set")
        );
    }
}
