//! From a model's name to the provider that serves it.

use super::api::{self, Api};
use super::endpoint::{Endpoint, Environment};
use super::http::Http;
use super::{Backend, Provider, WithoutHttp, strict};
use crate::error::{Error, Result, bail};
use crate::files::record::SavedRun;
use crate::named::Named;
use crate::task::config::Config;
use crate::task::settings::Settings;
use crate::text;
use crate::wording::Phrase;
use serde_json::Value;
use std::sync::Arc;

#[derive(Clone)]
pub struct Connector {
    pub config: Arc<Config>,
    pub base_url: Option<BaseUrl>,
    pub environment: Environment,
}

/// `--base-url`.
#[derive(Clone)]
pub struct BaseUrl {
    pub url: String,
    /// The provider that it was given for. Without one, it applies to any.
    pub provider: Option<String>,
}

impl BaseUrl {
    pub fn for_any_provider(url: &str) -> Self {
        Self {
            url: url.into(),
            provider: None,
        }
    }
}

/// How a model is reached.
enum Route {
    Http(&'static dyn Api),
    WithoutHttp(WithoutHttp),
}

/// `PROVIDER:NAME` as its two parts.
pub fn split_model(model: &str) -> (&str, &str) {
    model.split_once(':').unwrap_or((model, ""))
}

impl Connector {
    pub fn new(config: Config) -> Self {
        Self {
            config: Arc::new(config),
            base_url: None,
            environment: |name| std::env::var(name).ok(),
        }
    }

    /// The providers that speak HTTP: the user's endpoints, then the built-in ones.
    pub fn http_providers(&self) -> Vec<String> {
        let mut names: Vec<String> = self.config.endpoints.keys().cloned().collect();
        for name in api::names() {
            if !self.config.endpoints.contains_key(name) {
                names.push(name.into());
            }
        }
        names
    }

    /// The API that a model is reached by, if it is reached by HTTP.
    pub fn api_of(&self, model: &str) -> Result<Option<&'static dyn Api>> {
        match self.route(model)? {
            Route::Http(api) => Ok(Some(api)),
            Route::WithoutHttp(_) => Ok(None),
        }
    }

    /// What the schema that these settings send does not let the model write.
    pub fn schema_warnings(&self, settings: &Settings, schema: &Value) -> Vec<Phrase> {
        // A model or a schema that cannot be used at all is an error of the call.
        if let Ok(Some(api)) = self.api_of(&settings.model)
            && let Ok(Some(relaxed)) = strict::for_mode(schema, api, settings.mode)
        {
            return strict::summary(&relaxed.warnings);
        }
        Vec::new()
    }

    fn route(&self, model: &str) -> Result<Route> {
        let (provider, _) = split_model(model);
        let built_in = api::named(provider);
        if let Some(endpoint) = self.config.endpoints.get(provider) {
            return Ok(Route::Http(Endpoint::api_of(built_in, endpoint)));
        }
        if let Some(api) = built_in {
            return Ok(Route::Http(api));
        }
        if let Some(without_http) = WithoutHttp::from_name(provider) {
            return Ok(Route::WithoutHttp(without_http));
        }
        let http_providers = self.http_providers();
        let mut known: Vec<&str> = http_providers.iter().map(String::as_str).collect();
        known.extend(WithoutHttp::ALL.iter().map(|one| one.name()));
        bail!(
            "`{provider}` is not a provider (a model is PROVIDER:NAME, as in {example}); {advice}",
            provider,
            example = api::EXAMPLE_MODEL,
            advice = text::suggest(provider, &known)
        )
    }

    pub(super) fn endpoint(&self, model: &str) -> Result<Endpoint> {
        self.address(model)?.ready()
    }

    /// Whether a provider has what it needs to be tried: a key, or no need of one.
    pub fn is_ready(&self, provider: &str) -> bool {
        self.endpoint(provider).is_ok()
    }

    pub async fn models(&self, provider: &str) -> Result<Vec<String>> {
        let http = Http::new(self.endpoint(provider)?)?;
        http.models()
            .await
            .map_err(|failure| Error::new(failure.message))
    }

    pub fn connect(&self, settings: &Settings) -> Result<Provider> {
        let model = settings.model.as_str();
        let config_path = self.config.path.display();
        if model.is_empty() {
            bail!(
                "no model is chosen; pass one, as in --model {example} or --model local, or set \
                 `name` under [model] in the task or in {config_path}",
                example = api::EXAMPLE_MODEL,
                config_path
            );
        }
        let backend = self.backend(model)?;
        let price = self.config.prices.get(model).copied();
        if settings.max_cost.is_some() && price.is_none() && matches!(backend, Backend::Http(_)) {
            bail!(
                "a cost budget needs a price; add [prices.\"{model}\"] with `input` and `output` \
                 per million tokens to {config_path}",
                model,
                config_path
            );
        }
        Ok(Provider { backend, price })
    }

    fn backend(&self, model: &str) -> Result<Backend> {
        let (provider, name) = split_model(model);
        match self.route(model)? {
            Route::Http(_) if name.is_empty() => {
                bail!(
                    "the model has no name; write it as {provider}:NAME",
                    provider
                )
            }
            Route::Http(_) => Ok(Backend::Http(Arc::new(Http::new(self.endpoint(model)?)?))),
            Route::WithoutHttp(WithoutHttp::Paste) => Ok(Backend::Paste),
            Route::WithoutHttp(WithoutHttp::Logged) if name.is_empty() => Ok(Backend::Logged),
            Route::WithoutHttp(WithoutHttp::Logged) => {
                bail!("`logged` takes no name, since each case holds its reply; write it as logged")
            }
            Route::WithoutHttp(WithoutHttp::Replay) if name.is_empty() => {
                bail!("replay needs a saved run; write it as replay:FILE")
            }
            Route::WithoutHttp(WithoutHttp::Replay) => {
                let run = SavedRun::read(name.as_ref())?.run()?;
                Ok(Backend::Replay(Arc::new(run)))
            }
            #[cfg(feature = "local")]
            Route::WithoutHttp(WithoutHttp::Local) => {
                let cache = &self.config.cache_folder;
                let local = super::local::Local::new(name, cache, self.environment)?;
                Ok(Backend::Local(Arc::new(local)))
            }
            #[cfg(not(feature = "local"))]
            Route::WithoutHttp(WithoutHttp::Local) => {
                bail!(
                    "this build of reask has no `local` model; build it with the default features"
                )
            }
        }
    }
}
