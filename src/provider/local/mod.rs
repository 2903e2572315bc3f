//! A small language model in this process. Nothing here runs until a call is made.

mod generate;
mod gguf;
mod hub;
mod llama;
mod matrix;
mod model_files;
mod weights;

use super::endpoint::Environment;
use super::{Failure, FailureKind, LOCAL_DEFAULT, Notify, Progress, api, without_http};
use crate::error::Result;
use crate::repair::{Call, Message, Reply, Trace};
use crate::task::settings::Reasoning;
use crate::wording::{Phrase, phrase};
use generate::{Ending, Generator, News, Sampling};
use model_files::{ModelFiles, ModelSource};
use serde_json::json;
use std::path::Path;
use std::sync::Arc;
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::task::JoinHandle;

/// A small model can run on without end, so there is always a limit.
const DEFAULT_MAX_TOKENS: u32 = 1024;

pub struct Local {
    name: String,
    files: ModelFiles,
    /// Loaded by the first call. The lock makes calls take turns.
    generator: Arc<Mutex<Option<Generator>>>,
}

impl Local {
    pub fn new(name: &str, cache: &Path, environment: Environment) -> Result<Self> {
        let name = if name.is_empty() {
            LOCAL_DEFAULT.unwrap_or_default()
        } else {
            name
        };
        Ok(Self {
            name: name.into(),
            files: ModelFiles::locate(name, cache, environment)?,
            generator: Arc::default(),
        })
    }

    pub async fn complete(
        &self,
        call: &Call,
        trace: &mut Trace,
        notify: Notify<'_>,
    ) -> Result<Reply, Failure> {
        trace.body = without_http::plain_body(&call.request);
        without_http::require_prompt_mode(&call.request)?;
        require_no_more_than_text(call)?;
        trace.default_limit = Some(DEFAULT_MAX_TOKENS);
        let sampling = Sampling {
            max_tokens: call.request.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS) as usize,
            temperature: call.settings.temperature.unwrap_or(0.0),
            top_p: call.settings.top_p,
            seed: call.settings.seed,
            stop: call.settings.stop.clone(),
            logprobs: call.settings.logprobs,
        };

        let loaded = Arc::clone(&self.generator).lock_owned().await;
        if !self.files.is_quantised()
            && let ModelSource::Hub(variables) = self.files.source
        {
            let retries = call.settings.transport_retries;
            hub::fetch(&self.name, &self.files.folder, variables, retries, notify).await?;
        }

        let (sender, mut news) = mpsc::unbounded_channel();
        let messages = call.request.messages.clone();
        let work = self.spawn(loaded, messages, sampling.clone(), sender);
        while let Some(news) = news.recv().await {
            self.pass_on(news, &sampling, trace, notify);
        }
        let ending = work
            .await
            .map_err(|error| unusable(phrase!("the model failed: {error}", error)))??;
        let text = std::mem::take(&mut trace.received.text);
        Ok(Reply {
            logprobs: ending.odds.within(&text),
            cut_by: ending.cut_by,
            stop_reason: ending.reason.into(),
            usage: Some(ending.usage),
            ..Reply::new(text, ending.finish)
        })
    }

    /// Generates on a thread of its own. Cancelling drops the receiver, and the thread stops when
    /// it next has news.
    fn spawn(
        &self,
        mut loaded: OwnedMutexGuard<Option<Generator>>,
        messages: Vec<Message>,
        sampling: Sampling,
        sender: UnboundedSender<News>,
    ) -> JoinHandle<Result<Ending, Failure>> {
        let files = self.files.clone();
        tokio::task::spawn_blocking(move || {
            let tell = |news: News| sender.send(news).map_err(|_| unusable("cancelled"));
            let generator = match &mut *loaded {
                Some(generator) => generator,
                empty => empty.insert(Generator::load(&files, &tell)?),
            };
            generator.generate(&messages, &sampling, &tell)
        })
    }

    fn pass_on(&self, news: News, sampling: &Sampling, trace: &mut Trace, notify: Notify<'_>) {
        match news {
            News::Status(status) => notify(Progress::Status(status)),
            News::Prompt(prompt) => {
                trace.body = json!({
                    "model": self.name,
                    "prompt": prompt,
                    "max_tokens": sampling.max_tokens,
                    "temperature": sampling.temperature,
                });
                if let Some(top_p) = sampling.top_p {
                    trace.body["top_p"] = top_p.into();
                }
                if let Some(seed) = sampling.seed {
                    trace.body["seed"] = seed.into();
                }
                if !sampling.stop.is_empty() {
                    trace.body["stop"] = json!(sampling.stop);
                }
                if sampling.logprobs {
                    trace.body["logprobs"] = true.into();
                }
                notify(Progress::Sent(trace));
            }
            News::Text(text) => {
                trace.received.text += &text;
                notify(Progress::Text(&text));
            }
        }
    }
}

fn require_no_more_than_text(call: &Call) -> Result<(), Failure> {
    let refuse = |problem: Phrase| Err(Failure::new(FailureKind::Unsupported, problem));
    if let Some(file) = api::attachments(&call.request.messages).next() {
        return refuse(phrase!(
            "`local` reads only text, and {name} is attached; leave it out, or choose a provider \
             that takes images or PDFs",
            name = file.name
        ));
    }
    if let Some(level) = call.settings.reasoning
        && level != Reasoning::None
    {
        return refuse(phrase!(
            "`local` has no reasoning level `{level}`; remove it from the flags, the task or the \
             config",
            level
        ));
    }
    Ok(())
}

/// A failure that no other request to this model would escape.
fn unusable(problem: impl std::fmt::Display) -> Failure {
    Failure::new(FailureKind::Account, Phrase::of(problem))
}
