//! A small language model in this process. Nothing here runs until a call is made.

mod download;
mod generate;
mod llama;
mod weights;

use super::endpoint::Environment;
use super::{Failure, FailureKind, LOCAL_DEFAULT, Notify, Progress, plain_request};
use crate::error::{Result, bail};
use crate::repair::Call;
use crate::repair::record::Usage;
use generate::{Generator, News};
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

impl Local {
    pub fn new(name: &str, cache: &Path, environment: Environment) -> Result<Self> {
        let name = if name.is_empty() {
            LOCAL_DEFAULT.unwrap_or_default()
        } else {
            name
        };
        let is_part = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let models = cache.join("models");
        let (folder, hub_url, quantised) = if Path::new(name).join("config.json").is_file() {
            (
                PathBuf::from(name),
                None,
                models.join(format!("{}.gguf", weights::fingerprint(name.as_ref()))),
            )
        } else if name
            .split_once('/')
            .is_some_and(|(owner, model)| is_part(owner) && is_part(model))
            && !Path::new(name).exists()
        {
            let (hub, folder) = (
                environment("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
                models.join(name.replace('/', "--")),
            );
            (
                folder.clone(),
                Some(format!("{}/{name}/resolve/main", hub.trim_end_matches('/'))),
                folder.join("q8_0.gguf"),
            )
        } else {
            bail!(
                "`{name}` is neither a Hugging Face id (OWNER/NAME) nor a folder that holds config.json; `local` \
                 alone gives the default model"
            );
        };
        Ok(Self {
            folder,
            hub_url,
            name: name.into(),
            quantised,
            generator: Arc::default(),
        })
    }

    pub async fn complete(&self, call: &mut Call, notify: Notify<'_>) -> Result<(), Failure> {
        let (attempt, temperature) = (&mut call.attempt, call.settings.temperature);
        plain_request(attempt)?;
        let max_tokens = *attempt.max_tokens.get_or_insert(DEFAULT_MAX_TOKENS);
        let mut slot = Arc::clone(&self.generator).lock_owned().await;
        if let Some(url) = self.hub_url.as_ref().filter(|_| !self.quantised.is_file()) {
            download::fetch(&self.name, url, &self.folder, notify).await?;
        }
        let (sender, mut news) = mpsc::unbounded_channel();
        let (folder, quantised, is_downloaded, messages) = (
            self.folder.clone(),
            self.quantised.clone(),
            self.hub_url.is_some(),
            attempt.messages.clone(),
        );
        // Cancelling drops the receiver, and the thread stops when it next has news.
        let work = tokio::task::spawn_blocking(move || {
            let tell = |news: News| sender.send(news).map_err(|_| unusable("cancelled"));
            let generator = match &mut *slot {
                Some(generator) => generator,
                empty => empty.insert(Generator::load(&folder, &quantised, is_downloaded, &tell)?),
            };
            generator.generate(
                &messages,
                max_tokens as usize,
                temperature.unwrap_or(0.0),
                &tell,
            )
        });
        while let Some(news) = news.recv().await {
            match news {
                News::Status(status) => notify(Progress::Status(status)),
                News::Prompt(prompt) => {
                    attempt.request = serde_json::json!({
                        "model": self.name,
                        "prompt": prompt,
                        "max_tokens": max_tokens,
                        "temperature": temperature.unwrap_or(0.0),
                    });
                    notify(Progress::Sent(attempt));
                }
                News::Text(text) => {
                    attempt.raw += &text;
                    notify(Progress::Text(&text));
                }
            }
        }
        let ending = work
            .await
            .map_err(|error| unusable(format!("the model failed: {error}")))??;
        (attempt.finish, attempt.stop_reason) = (ending.finish, ending.reason.into());
        attempt.usage = Some(Usage {
            input: ending.prompt_tokens as u64,
            output: ending.output_tokens as u64,
        });
        Ok(())
    }
}
