//! The places that replies come from.

pub mod api;
pub mod endpoint;
mod failure;
mod http;
#[cfg(feature = "local")]
mod local;
mod reader;
mod stream;
pub mod strict;

pub use failure::{Failure, FailureKind};

use crate::error::{Error, Result, bail};
use crate::files::{self};
use crate::named::Named;
use crate::repair::record::{Retry, transcript};
use crate::repair::{Attempt, Call, Finish, Run};
use crate::task::config::Config;
use crate::task::config::{EndpointConfig, Price};
use crate::task::settings::{Mode, Settings};
use crate::text;
use api::ApiKind;
use endpoint::{Endpoint, Environment};
use http::Http;
use serde_json::json;
use std::sync::Arc;
use tokio::sync::oneshot;

/// The model behind `local`, in a build that has it.
pub const LOCAL_DEFAULT: Option<&str> = if cfg!(feature = "local") {
    Some("HuggingFaceTB/SmolLM2-360M-Instruct")
} else {
    None
};

/// What a front end may show while a call is in flight.
pub enum Progress<'p> {
    /// A request is going out, and any text from an earlier try is void.
    Sent(&'p Attempt),
    Text(&'p str),
    Waiting(Retry),
    /// The user is to take this text to a chat window and bring back the reply.
    Paste(String, oneshot::Sender<String>),
    /// A question that needs a yes before the call can go on.
    Consent(String, tokio::sync::mpsc::UnboundedSender<bool>),
    /// Slow work that is not the reply: a download, or loading a model.
    Status(String),
}

pub type Notify<'n> = &'n (dyn Fn(Progress<'_>) + Sync);

#[derive(Clone)]
pub struct Provider {
    source: Source,
    price: Option<Price>,
}

#[derive(Clone)]
enum Source {
    Http(Arc<Http>),
    Replay(Arc<Run>),
    Paste,
    #[cfg(feature = "local")]
    Local(Arc<local::Local>),
}

/// What decides where a model's name leads.
#[derive(Clone)]
pub struct Connector {
    pub config: Arc<Config>,
    /// `--base-url`, and the provider that it was given for, if one was named.
    pub base_url: Option<(String, Option<String>)>,
    pub environment: Environment,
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
        let built_in = ApiKind::ALL
            .iter()
            .map(ToString::to_string)
            .filter(|name| !self.config.endpoints.contains_key(name));
        self.config
            .endpoints
            .keys()
            .cloned()
            .chain(built_in)
            .collect()
    }

    /// The API that a model is reached by, if it is reached by HTTP.
    pub fn api_of(&self, model: &str) -> Result<Option<ApiKind>> {
        let (provider, _) = split_model(model);
        let built_in = ApiKind::from_name(provider);
        if let Some(named) = self.config.endpoints.get(provider) {
            return Ok(Some(
                named
                    .api
                    .as_ref()
                    .and_then(|api| ApiKind::from_name(api.get_ref()))
                    .or(built_in)
                    .unwrap_or(ApiKind::Chat),
            ));
        }
        const OTHERS: [&str; 3] = ["local", "replay", "paste"];
        if built_in.is_none() && !OTHERS.contains(&provider) {
            let names = self.http_providers();
            let known: Vec<&str> = names.iter().map(String::as_str).chain(OTHERS).collect();
            bail!(
                "`{provider}` is not a provider (a model is PROVIDER:NAME, as in ollama:qwen3); {}",
                text::suggest(provider, &known)
            );
        }
        Ok(built_in)
    }

    fn endpoint(&self, model: &str) -> Result<Endpoint> {
        let (provider, name) = split_model(model);
        let base_url = self
            .base_url
            .as_ref()
            .filter(|(_, given_for)| given_for.as_ref().is_none_or(|other| other == provider));
        let config = self
            .config
            .endpoints
            .get(provider)
            .cloned()
            .unwrap_or_else(EndpointConfig::default);
        Endpoint::new(
            ApiKind::from_name(provider),
            &config,
            name,
            base_url.map(|(url, _)| url.as_str()),
            self.environment,
        )
    }

    /// Whether a provider has what it needs to be tried: a key, or no need of one.
    pub fn is_ready(&self, provider: &str) -> bool {
        self.endpoint(provider).is_ok()
    }

    pub async fn models(&self, provider: &str) -> Result<Vec<String>> {
        Http::new(self.endpoint(provider)?)?
            .models()
            .await
            .map_err(|failure| Error::new(failure.message))
    }

    pub fn connect(&self, settings: &Settings) -> Result<Provider> {
        let model = settings.model.as_str();
        if model.is_empty() {
            bail!(
                "no model is chosen; pass one, as in --model ollama:qwen3 or --model local, or set `name` under \
                 [model] in the task or in {}",
                self.config.path.display()
            );
        }
        let source = match (self.api_of(model)?, split_model(model)) {
            (Some(_), (provider, "")) => {
                bail!("the model has no name; write it as {provider}:NAME")
            }
            (Some(_), _) => Source::Http(Arc::new(Http::new(self.endpoint(model)?)?)),
            (_, ("paste", _)) => Source::Paste,
            (_, ("replay", "")) => bail!("replay needs a saved run; write it as replay:FILE"),
            (_, ("replay", file)) => Source::Replay(Arc::new(files::read_run(file.as_ref())?)),
            #[cfg(feature = "local")]
            (_, (_, name)) => Source::Local(Arc::new(local::Local::new(
                name,
                &self.config.cache_folder,
                self.environment,
            )?)),
            #[cfg(not(feature = "local"))]
            _ => bail!(
                "this build of reask has no `local` model; build it with the default features"
            ),
        };
        let price = self.config.prices.get(model).copied();
        if settings.max_cost.is_some() && price.is_none() && matches!(source, Source::Http(_)) {
            bail!(
                "a cost budget needs a price; add [prices.\"{model}\"] with `input` and `output` per million tokens \
                 to {}",
                self.config.path.display()
            );
        }
        Ok(Provider { source, price })
    }
}

impl Provider {
    /// The saved run that this provider plays, if it plays one.
    pub fn recording(&self) -> Option<&Run> {
        if let Source::Replay(run) = &self.source {
            Some(run)
        } else {
            None
        }
    }

    /// Fills in the call's attempt. If the future is dropped, the attempt holds what had come.
    pub async fn complete(&self, call: &mut Call, notify: Notify<'_>) -> Result<(), Failure> {
        let result = match &self.source {
            Source::Http(http) => http.complete(call, notify).await,
            Source::Replay(run) => replay(run, call, notify),
            #[cfg(feature = "local")]
            Source::Local(local) => local.complete(call, notify).await,
            Source::Paste => paste(&mut call.attempt, notify).await,
        };
        let cost = self.price.zip(call.attempt.usage).map(|(price, usage)| {
            (usage.input as f64 * price.input + usage.output as f64 * price.output) / 1e6
        });
        call.attempt.cost = cost;
        result
    }
}

/// The request of a provider that has no wire format, and so no mode but `prompt`.
fn plain_request(attempt: &mut Attempt) -> Result<(), Failure> {
    attempt.request = json!({"model": attempt.model, "messages": attempt.messages});
    match attempt.mode {
        Some(Mode::Prompt) | None => Ok(()),
        Some(mode) => Err(Failure::new(
            FailureKind::Unsupported,
            format!(
                "`{}` has no {mode} mode; use --mode prompt",
                split_model(&attempt.model).0
            ),
        )),
    }
}

async fn paste(attempt: &mut Attempt, notify: Notify<'_>) -> Result<(), Failure> {
    plain_request(attempt)?;
    notify(Progress::Sent(attempt));
    let (sender, reply) = oneshot::channel();
    notify(Progress::Paste(transcript(&attempt.messages), sender));
    attempt.raw = reply
        .await
        .map_err(|_| Failure::new(FailureKind::Account, "no reply was pasted"))?;
    Ok(())
}

/// Only the replies are taken from the record. The request and the verdict are made anew.
pub fn replay(run: &Run, call: &mut Call, notify: Notify<'_>) -> Result<(), Failure> {
    let attempt = &mut call.attempt;
    attempt.request = json!({"model": attempt.model, "messages": attempt.messages});
    notify(Progress::Sent(attempt));
    let Some(saved) = run
        .attempts
        .get(call.number)
        .filter(|saved| saved.finish != Finish::Unfinished)
    else {
        let message = format!(
            "the saved run has {} and no more; choose a live model to go on",
            text::count(run.attempts.len(), "attempt")
        );
        return Err(Failure::new(FailureKind::Request, message));
    };
    attempt.raw = saved
        .raw
        .get(saved.continued_at.unwrap_or(0)..)
        .unwrap_or_default()
        .into();
    (
        attempt.finish,
        attempt.usage,
        attempt.ms,
        attempt.null_means_absent,
    ) = (saved.finish, saved.usage, saved.ms, saved.null_means_absent);
    // A record that says only how it ended must not have its last reply accepted.
    if call.number + 1 == run.attempts.len() && saved.finish == Finish::Complete {
        attempt.finish = match run.outcome {
            crate::repair::Outcome::Truncated => Finish::Truncated,
            crate::repair::Outcome::Refused => Finish::Refused,
            _ => Finish::Complete,
        };
    }
    (attempt.stop_reason, attempt.reasoning) = (saved.stop_reason.clone(), saved.reasoning.clone());
    (attempt.tool_turn, attempt.retries) = (saved.tool_turn.clone(), saved.retries.clone());
    Ok(())
}
