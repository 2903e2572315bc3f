//! Asks the hub for one model's files, and tells a missing file from a busy or forbidding hub.

use super::HubVariables;
use crate::provider::complaint::{Complaint, error_of};
use crate::provider::endpoint::is_loopback;
use crate::provider::local::unusable;
use crate::provider::reader::causes;
use crate::provider::{Failure, Notify, Progress, wait};
use crate::repair::Retry;
use crate::text;
use crate::wording::{counted, phrase};
use reqwest::header::{self, HeaderName, HeaderValue};
use reqwest::{Client, ClientBuilder, Method, Response, StatusCode, Url, redirect};
use std::time::Duration;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const READ_TIMEOUT: Duration = Duration::from_secs(300);
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A hub that asks for a longer wait than this is treated as saying no.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MOST_REDIRECTS: usize = 10;
const ERROR_BYTES: usize = 16 * 1024;
/// Gives the reason where there is no body, as in the answer to a HEAD.
const ERROR_MESSAGE: HeaderName = HeaderName::from_static("x-error-message");
/// Those that the hub's own client tries again.
const BUSY_STATUSES: [u16; 6] = [408, 429, 500, 502, 503, 504];

/// Has no `Debug`, so that the token cannot be printed by accident.
pub struct Hub<'h> {
    model: &'h str,
    /// Of the model's files.
    base: Url,
    authorisation: Option<HeaderValue>,
    proxied: Client,
    direct: Client,
    retries: u32,
    notify: Notify<'h>,
}

/// What is asked of a file.
#[derive(Clone, Copy)]
pub enum Portion {
    Headers,
    Whole,
    BytesFrom(u64),
}

impl<'h> Hub<'h> {
    pub fn new(
        model: &'h str,
        variables: HubVariables,
        retries: u32,
        notify: Notify<'h>,
    ) -> Result<Self, Failure> {
        let endpoint = variables.endpoint();
        let base = format!("{}/{model}/resolve/main/", endpoint.trim_end_matches('/'));
        let base = match Url::parse(&base) {
            Ok(base) if matches!(base.scheme(), "http" | "https") => base,
            _ => {
                let problem =
                    phrase!("HF_ENDPOINT is not an http or https URL; mend it, or unset it");
                return Err(unusable(problem));
            }
        };
        Ok(Self {
            model,
            base,
            authorisation: variables.token().as_deref().map(bearer).transpose()?,
            proxied: client(Client::builder())?,
            direct: client(Client::builder().no_proxy())?,
            retries,
            notify,
        })
    }

    /// Nothing only if the hub says that there is no such file.
    pub async fn ask(&self, name: &str, portion: Portion) -> Result<Option<Response>, Failure> {
        let token = self.authorisation.as_ref();
        let mut response = self.ask_patiently(name, portion, token).await?;
        // A token that has expired must not shut the user out of a public model.
        if response.status() == StatusCode::UNAUTHORIZED && token.is_some() {
            response = self.ask_patiently(name, portion, None).await?;
        }
        match response.status() {
            status if status.is_success() => Ok(Some(response)),
            StatusCode::NOT_FOUND => Ok(None),
            status => {
                let words = self.words_in(response).await;
                Err(self.turned_down(name, status, &words))
            }
        }
    }

    pub fn lacks(&self, name: &str) -> Failure {
        unusable(phrase!(
            "{model} has no {name} on the hub. Check the id, and that the model has safetensors \
             weights and a tokenizer.json",
            model = self.model,
            name
        ))
    }

    /// The hub's reason for an error, without the token. Empty if it gives none.
    async fn words_in(&self, mut response: Response) -> String {
        let mut words = header_text(&response, ERROR_MESSAGE).to_owned();
        let mut body = Vec::new();
        while body.len() < ERROR_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend_from_slice(&chunk);
        }
        let body = String::from_utf8_lossy(&body);
        if body.parse().is_ok_and(|json| error_of(&json).is_some()) {
            words = Complaint::new(&body, "").words();
        }
        if let Some(authorisation) = &self.authorisation {
            let bearer = String::from_utf8_lossy(authorisation.as_bytes());
            words = words.replace(bearer.trim_start_matches("Bearer "), "$HF_TOKEN");
        }
        text::clip(words.trim_end_matches('.'), 400).to_string()
    }

    fn turned_down(&self, name: &str, status: StatusCode, words: &str) -> Failure {
        // The hub answers 401 for a model that does not exist, too.
        let advice = match (status.as_u16(), &self.authorisation) {
            (401 | 403, None) => {
                phrase!("Check the id; for a gated or private model, set HF_TOKEN")
            }
            (401 | 403, Some(_)) => {
                phrase!(
                    "Check the id and the token in HF_TOKEN; for a gated model, accept its terms \
                     on the hub"
                )
            }
            _ => phrase!("Check HF_ENDPOINT, or try later"),
        };
        let model = self.model;
        let mut problem = phrase!(
            "the hub answered HTTP {status} for {name} of {model}",
            status,
            name,
            model
        );
        if !words.is_empty() {
            problem += &format!(": {words}");
        }
        unusable(phrase!("{problem}. {advice}", problem, advice))
    }

    /// Asks again while the hub is busy.
    async fn ask_patiently(
        &self,
        name: &str,
        portion: Portion,
        token: Option<&HeaderValue>,
    ) -> Result<Response, Failure> {
        let mut retries = 0;
        loop {
            let response = self.follow(name, portion, token).await?;
            let status = response.status();
            if !BUSY_STATUSES.contains(&status.as_u16()) {
                return Ok(response);
            }
            let reason = phrase!("the hub is busy (HTTP {status} for {name})", status, name);
            let asked = wait::asked(response.headers(), &[]).unwrap_or_default();
            let wait = asked.max(FIRST_WAIT * (1 << retries.min(4)));
            if wait > LONGEST_WAIT {
                let seconds = wait.as_secs();
                return Err(unusable(phrase!(
                    "{reason}, and asks for a wait of {seconds} s; try again then",
                    reason,
                    seconds
                )));
            }
            if retries == self.retries {
                let requests = counted!(retries + 1, "request");
                return Err(unusable(phrase!(
                    "{reason}. Gave up after {requests}; try later, and the download resumes",
                    reason,
                    requests
                )));
            }
            let wait_ms = wait.as_millis() as u64;
            (self.notify)(Progress::Waiting(Retry { reason, wait_ms }));
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    /// The hub redirects to its file store. Each step is taken here, since each has its own
    /// answer to whether the token and the proxy apply.
    async fn follow(
        &self,
        name: &str,
        portion: Portion,
        token: Option<&HeaderValue>,
    ) -> Result<Response, Failure> {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push(name);
        }
        for _ in 0..=MOST_REDIRECTS {
            let response = self.send(&url, portion, token).await?;
            match redirect_target(&response, &url) {
                Some(target) => url = target,
                None => return Ok(response),
            }
        }
        Err(unusable(phrase!(
            "the hub redirects {name} more than {most_redirects} times; check HF_ENDPOINT",
            name,
            most_redirects = MOST_REDIRECTS
        )))
    }

    async fn send(
        &self,
        url: &Url,
        portion: Portion,
        token: Option<&HeaderValue>,
    ) -> Result<Response, Failure> {
        let client = if is_loopback(url) {
            &self.direct
        } else {
            &self.proxied
        };
        let mut request = match portion {
            Portion::Headers => client.request(Method::HEAD, url.clone()),
            Portion::Whole => client.get(url.clone()),
            Portion::BytesFrom(start) => client
                .get(url.clone())
                .header(header::RANGE, format!("bytes={start}-")),
        };
        // A mirror whose address holds a name and password is sent those instead.
        let takes_token = url.origin() == self.base.origin() && url.username().is_empty();
        if takes_token && let Some(token) = token {
            request = request.header(header::AUTHORIZATION, token);
        }
        request.send().await.map_err(|error| {
            unusable(phrase!(
                "cannot download the model: {cause}. Check the network; the download resumes \
                 where it stopped",
                cause = causes(&error.without_url())
            ))
        })
    }
}

fn client(builder: ClientBuilder) -> Result<Client, Failure> {
    builder
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT)
        .build()
        .map_err(|error| unusable(causes(&error)))
}

fn bearer(token: &str) -> Result<HeaderValue, Failure> {
    let mut value = HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| {
        unusable(phrase!(
            "HF_TOKEN holds a character that HTTP does not allow; retype it"
        ))
    })?;
    value.set_sensitive(true);
    Ok(value)
}

fn redirect_target(response: &Response, from: &Url) -> Option<Url> {
    let location = header_text(response, header::LOCATION);
    if !response.status().is_redirection() || location.is_empty() {
        return None;
    }
    from.join(location).ok()
}

/// Empty if the header is missing or is not text.
pub fn header_text(response: &Response, name: HeaderName) -> &str {
    let Some(value) = response.headers().get(name) else {
        return "";
    };
    value.to_str().unwrap_or_default()
}
