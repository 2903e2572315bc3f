//! A small language model in this process. Nothing here runs until a call is made.

mod download;
mod generate;
mod llama;
mod weights;

use super::endpoint::Environment;
use super::{Failure, FailureKind, LOCAL_DEFAULT, Notify, Progress, serverless};
use crate::error::{Result, bail};
use crate::repair::{Call, Reply, Trace, Usage};
use generate::{Generator, News};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio::sync::{Mutex, mpsc};

/// A small model can run on without end, so there is always a limit.
const DEFAULT_MAX_TOKENS: u32 = 1024;

pub struct Local {
    /// Where the config and the tokenizer are, or will be.
    folder: PathBuf,
    /// The address of the model's files, unless the user gave a folder.
    hub_url: Option<String>,
    name: String,
    quantised: PathBuf,
    generator: Arc<Mutex<Option<Generator>>>,
}

fn unusable(problem: impl std::fmt::Display) -> Failure {
    Failure::new(FailureKind::Account, problem.to_string())
}

/// Whether `name` is spelt as the hub's `OWNER/NAME`.
fn is_hub_id(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/')
        .is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}

impl Local {
    pub fn new(name: &str, cache: &Path, environment: Environment) -> Result<Self> {
        let name = if name.is_empty() {
            LOCAL_DEFAULT.unwrap_or_default()
        } else {
            name
        };
        let models = cache.join("models");
        let given = Path::new(name);
        if given.join("config.json").is_file() {
            return Ok(Self {
                folder: given.into(),
                hub_url: None,
                name: name.into(),
                quantised: models.join(format!("{}.gguf", weights::fingerprint(given))),
                generator: Arc::default(),
            });
        }
        if !is_hub_id(name) || given.exists() {
            bail!(
                "`{name}` is neither a Hugging Face id (OWNER/NAME) nor a folder that holds \
                 config.json; `local` alone gives the default model"
            );
        }
        let hub = environment("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let folder = models.join(name.replace('/', "--"));
        Ok(Self {
            hub_url: Some(format!("{}/{name}/resolve/main", hub.trim_end_matches('/'))),
            name: name.into(),
            quantised: folder.join("q8_0.gguf"),
            folder,
            generator: Arc::default(),
        })
    }

    fn is_cached(&self) -> bool {
        self.quantised.is_file()
    }

    pub async fn complete(
        &self,
        call: &Call,
        trace: &mut Trace,
        notify: Notify<'_>,
    ) -> Result<Reply, Failure> {
        trace.body = serverless::plain_body(&call.request);
        serverless::require_prompt_mode(&call.request)?;
        trace.default_limit = Some(DEFAULT_MAX_TOKENS);
        let max_tokens = call.request.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
        let temperature = call.settings.temperature.unwrap_or(0.0);
        let mut loaded = Arc::clone(&self.generator).lock_owned().await;
        if !self.is_cached()
            && let Some(url) = &self.hub_url
        {
            download::fetch(&self.name, url, &self.folder, notify).await?;
        }
        let folder = self.folder.clone();
        let quantised = self.quantised.clone();
        let is_downloaded = self.hub_url.is_some();
        let messages = call.request.messages.clone();
        // Cancelling drops the receiver, and the thread stops when it next has news.
        let (sender, mut news) = mpsc::unbounded_channel();
        let work = tokio::task::spawn_blocking(move || {
            let tell = |news: News| sender.send(news).map_err(|_| unusable("cancelled"));
            let generator = match &mut *loaded {
                Some(generator) => generator,
                empty => empty.insert(Generator::load(&folder, &quantised, is_downloaded, &tell)?),
            };
            generator.generate(&messages, max_tokens as usize, temperature, &tell)
        });
        while let Some(news) = news.recv().await {
            match news {
                News::Status(status) => notify(Progress::Status(status)),
                News::Prompt(prompt) => {
                    trace.body = json!({
                        "model": self.name,
                        "prompt": prompt,
                        "max_tokens": max_tokens,
                        "temperature": temperature,
                    });
                    notify(Progress::Sent(trace));
                }
                News::Text(text) => {
                    trace.received.text += &text;
                    notify(Progress::Text(&text));
                }
            }
        }
        let ending = work
            .await
            .map_err(|error| unusable(format!("the model failed: {error}")))??;
        Ok(Reply {
            stop_reason: ending.reason.into(),
            usage: Some(Usage {
                input: ending.prompt_tokens as u64,
                output: ending.output_tokens as u64,
            }),
            ..Reply::new(std::mem::take(&mut trace.received.text), ending.finish)
        })
    }
}
