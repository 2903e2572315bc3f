//! The arguments with which each SDK's client reaches the server that reask would.

use super::{ProgramLanguage, Spliced};
use crate::error::{Result, bail};
use crate::provider::api::Preview;
use reqwest::Url;

/// The SDKs insist on a key, and would else send the provider's own to any server.
const NO_KEY: &str = "none";

/// Names, each with the source of its value, if it has one.
type ClientOptions = Vec<(&'static str, Option<String>)>;

/// `path` is how the API's own part of the URL begins.
pub fn arguments(language: ProgramLanguage, preview: &Preview, path: &str) -> Result<String> {
    let (base, query) = split_url(language, preview, path)?;
    let api = preview.api.name();
    let key_name = language.pick("api_key", "apiKey");
    let (key, headers) = key_and_headers(language, preview);
    let url = Some(language.string(&base));
    let own_url = url.clone().filter(|_| base != preview.api.defaults().url);
    if query.is_some() && matches!(api, "gemini" | "ollama") {
        bail!("the SDK cannot send the query in the endpoint's URL; use --format curl");
    }
    let options = match api {
        "ollama" => vec![("host", url), ("headers", headers)],
        "gemini" => {
            let (base, version) = base.rsplit_once('/').unwrap_or_default();
            let http = given(vec![
                (
                    language.pick("base_url", "baseUrl"),
                    Some(language.string(base)),
                ),
                (
                    language.pick("api_version", "apiVersion"),
                    Some(language.string(version)),
                ),
                ("headers", headers),
                (
                    language.pick("extra_body", "extraBody"),
                    Some("request".into()),
                ),
            ]);
            let http_name = language.pick("http_options", "httpOptions");
            vec![(key_name, key), (http_name, Some(language.mapping(&http)))]
        }
        _ => vec![
            (language.pick("base_url", "baseURL"), own_url),
            (key_name, key),
            (language.pick("default_headers", "defaultHeaders"), headers),
            (language.pick("default_query", "defaultQuery"), query),
        ],
    };
    Ok(language.arguments(&given(options)))
}

fn given(options: ClientOptions) -> Vec<(&'static str, String)> {
    let options = options.into_iter();
    options
        .filter_map(|(name, source)| Some((name, source?)))
        .collect()
}

/// The base URL, and the source of its query.
fn split_url(
    language: ProgramLanguage,
    preview: &Preview,
    path: &str,
) -> Result<(String, Option<String>)> {
    let url = &preview.wire.url;
    if Spliced::url(&preview.wire).variable.is_some() {
        bail!(
            "the endpoint's URL holds a key; name its variable with `key_env`, or use --format \
             curl"
        );
    }
    let address = url.split('?').next().unwrap_or_default();
    let (Some((base, _)), Ok(parsed)) = (address.rsplit_once(path), Url::parse(url)) else {
        bail!("the SDK cannot call {url}; use --format curl", url);
    };
    let pairs: Vec<_> = parsed.query_pairs().collect();
    let mut query = Vec::new();
    for (name, value) in &pairs {
        query.push((name.as_ref(), language.string(value)));
    }
    Ok((base.into(), mapping_if_any(language, &query)))
}

/// The source of the key, and of the headers that the SDK does not send by itself.
fn key_and_headers(
    language: ProgramLanguage,
    preview: &Preview,
) -> (Option<String>, Option<String>) {
    let defaults = preview.api.defaults();
    let key_variable = preview.wire.key_variable.as_deref();
    let mut key = match key_variable {
        Some(variable) => Some(language.variable_or(variable, NO_KEY)),
        None => Some(language.string(NO_KEY)),
    };
    let takes_key = preview.api.name() != "ollama";
    let mut headers = Vec::new();
    for (name, value) in Spliced::headers(&preview.wire) {
        let variable = value.variable.as_deref();
        let is_key = variable.is_some() && variable == key_variable;
        if is_key && variable == defaults.token_variable {
            // The SDK reads this variable too.
            key = None;
        } else if is_key && takes_key && name == defaults.key_header {
            key = variable.map(|variable| language.variable(variable));
        } else if name != "content-type" && !defaults.headers.contains(&(name, &value.before)) {
            headers.push((name, source_of(language, &value)));
        }
    }
    (key, mapping_if_any(language, &headers))
}

fn source_of(language: ProgramLanguage, value: &Spliced) -> String {
    let text = language.string(&value.before);
    match &value.variable {
        Some(variable) => format!("{text} + {}", language.variable(variable)),
        None => text,
    }
}

fn mapping_if_any(language: ProgramLanguage, members: &[(&str, String)]) -> Option<String> {
    (!members.is_empty()).then(|| language.mapping(members))
}
