//! What the tap needs of a provider: where its calls go, and a client that passes them on.

use super::api::{APIS, Api};
use super::endpoint::{Endpoint, Environment};
use super::reader::causes;
use crate::error::{Error, Result};
use crate::task::config::EndpointConfig;
use crate::wording::{Phrase, phrase};
use reqwest::header::HeaderMap;
use reqwest::{Body, Client, Method, Response, Url};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tokio::sync::OnceCell;

/// Many servers close an idle connection after five seconds, and a call sent just then is lost.
const IDLE_TIME: Duration = Duration::from_secs(4);

/// The way from one SDK to the server that it would have called.
pub struct Passage {
    /// That of the first API that this SDK speaks.
    pub name: &'static str,
    /// Where the SDK looks for its address.
    pub variable: &'static str,
    /// An address that one SDK cannot use must not stop an app that uses another.
    endpoint: Result<Endpoint>,
    pooled: OnceCell<Client>,
    unpooled: OnceCell<Client>,
    drops_connections: AtomicBool,
}

impl Passage {
    /// One for each SDK. `upstream` is `--upstream`, which beats the SDK's variable.
    pub fn all(upstream: Option<&str>, environment: Environment) -> Vec<Self> {
        let mut passages: Vec<Self> = Vec::new();
        for api in APIS {
            let variable = api.defaults().url_variable;
            if !passages.iter().any(|other| other.variable == variable) {
                passages.push(Self::new(*api, upstream, environment));
            }
        }
        passages
    }

    fn new(api: &'static dyn Api, upstream: Option<&str>, environment: Environment) -> Self {
        let defaults = api.defaults();
        let variable = defaults.url_variable;
        let own = environment(variable).filter(|url| !url.trim().is_empty());
        let (source, url) = match upstream {
            Some(url) => ("--upstream", url),
            None => (variable, own.as_deref().unwrap_or(defaults.url)),
        };
        // A named endpoint has its API's spelling of an address, and never looks for a key.
        let config = EndpointConfig {
            api: Some(toml::Spanned::new(0..0, api.name().into())),
            ..EndpointConfig::default()
        };
        let endpoint = Endpoint::new(None, &config, "", Some(url.trim()), |_| None);
        Self {
            name: api.name(),
            variable,
            endpoint: endpoint
                .map_err(|error| Error::new(Phrase::of(format_args!("{source}: {error}")))),
            pooled: OnceCell::new(),
            unpooled: OnceCell::new(),
            drops_connections: AtomicBool::new(false),
        }
    }

    /// Why no call can go this way.
    pub fn problem(&self) -> Option<&Error> {
        self.endpoint.as_ref().err()
    }

    fn endpoint(&self) -> Result<&Endpoint> {
        self.endpoint.as_ref().map_err(Error::clone)
    }

    pub fn url(&self, path_and_query: &str) -> Result<Url> {
        Ok(self.endpoint()?.url(path_and_query))
    }

    /// Waits as long as the server takes, and follows no redirect.
    pub async fn send(
        &self,
        method: Method,
        url: Url,
        headers: HeaderMap,
        body: Body,
    ) -> Result<Response> {
        // Any other part of the address may hold a key.
        let origin = url.origin().ascii_serialization();
        let request = self.client().await?.request(method, url);
        let sent = request.headers(headers).body(body).send().await;
        let response = sent.map_err(|error| {
            Error::new(phrase!(
                "cannot reach {origin}: {error}; check that the server is up, or name another \
                 with --upstream",
                origin,
                error = cause_of(error)
            ))
        })?;
        let headers = response.headers();
        if APIS.iter().any(|api| api.drops_connections(headers)) {
            self.drops_connections.store(true, Ordering::Relaxed);
        }
        Ok(response)
    }

    async fn client(&self) -> Result<&Client> {
        let (client, idle_connections) = if self.drops_connections.load(Ordering::Relaxed) {
            (&self.unpooled, 0)
        } else {
            (&self.pooled, usize::MAX)
        };
        client
            .get_or_try_init(|| self.new_client(idle_connections))
            .await
    }

    async fn new_client(&self, idle_connections: usize) -> Result<Client> {
        let endpoint = self.endpoint()?;
        let mut builder = Client::builder()
            .http1_only()
            .redirect(reqwest::redirect::Policy::none())
            .pool_idle_timeout(IDLE_TIME)
            .pool_max_idle_per_host(idle_connections);
        if endpoint.is_loopback() {
            builder = builder.no_proxy();
            if !endpoint.uses_tls() {
                builder = builder.tls_certs_only([]);
            }
        }
        let cannot = |cause: String| {
            Error::new(phrase!(
                "cannot set up HTTP: {cause}; check the system's certificates and proxy variables",
                cause
            ))
        };
        // Loading the system's certificates would hold up the calls to other servers.
        let built = tokio::task::spawn_blocking(|| builder.build()).await;
        built
            .map_err(|error| cannot(error.to_string()))?
            .map_err(|error| cannot(cause_of(error)))
    }
}

/// Without the address, which may hold a key.
pub fn cause_of(error: reqwest::Error) -> String {
    causes(&error.without_url())
}
