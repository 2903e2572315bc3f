//! From a conversation to streamed text, through the model's own chat template.

use super::llama::{Llama, Shape, softmax};
use super::{unusable, weights};
use crate::prompt::template;
use crate::provider::{Failure, FailureKind};
use crate::repair::{Finish, Message};
use crate::{files, limits};
use serde_json::{Value, json};
use std::path::Path;
use tokenizers::Tokenizer;

/// The prompt is read in pieces of this many tokens, so that a cancel is soon noticed.
const PIECE: usize = 48;

pub enum News {
    Status(String),
    Prompt(String),
    Text(String),
}

/// Fails once the call is cancelled.
type Tell<'t> = &'t dyn Fn(News) -> Result<(), Failure>;

pub struct Ending {
    pub finish: Finish,
    pub reason: &'static str,
    pub prompt_tokens: usize,
    pub output_tokens: usize,
}

pub struct Generator {
    model: Llama,
    tokenizer: Tokenizer,
    chat_template: String,
    tokenizer_config: Value,
    stop_tokens: Vec<u32>,
}

impl Generator {
    pub fn load(
        folder: &Path,
        quantised: &Path,
        is_downloaded: bool,
        tell: Tell<'_>,
    ) -> Result<Self, Failure> {
        let cannot = |problem: &dyn std::fmt::Display| {
            unusable(format!(
                "cannot use the model in {}: {problem}",
                folder.display()
            ))
        };
        let read = |name: &str| {
            files::read_text(&folder.join(name))
                .map_err(|error| cannot(&error))?
                .parse::<Value>()
                .map_err(|error| cannot(&format!("{name}: {error}")))
        };
        let (config, tokenizer_config) = (read("config.json")?, read("tokenizer_config.json")?);
        let shape: Shape = serde_json::from_str(&config.to_string())
            .map_err(|error| cannot(&format!("its config.json is not a Llama's ({error})")))?;
        shape.require_llama().map_err(|error| cannot(&error))?;
        let listed = &tokenizer_config["chat_template"];
        let chat_template = files::read_text(&folder.join("chat_template.jinja"))
            .ok()
            .or(listed
                .as_str()
                .or(listed[0]["template"].as_str())
                .map(String::from));
        let chat_template = chat_template
            .ok_or_else(|| cannot(&"it has no chat template; choose an instruction-tuned model"))?;
        if !quantised.is_file() {
            let go_on = |done: usize| {
                tell(News::Status(format!(
                    "Quantising the model, once only: tensor {done}"
                )))
                .is_ok()
            };
            weights::quantise(folder, quantised, &go_on).map_err(|error| cannot(&error))?;
            weights::files(folder)
                .into_iter()
                .filter(|_| is_downloaded)
                .for_each(|file| drop(std::fs::remove_file(file)));
        }
        tell(News::Status("Loading the model".into()))?;
        let model = Llama::load(shape, quantised).map_err(|error| {
            cannot(&format!(
                "{error}; deleting {} makes it anew",
                quantised.display()
            ))
        })?;
        let tokenizer =
            Tokenizer::from_file(folder.join("tokenizer.json")).map_err(|error| cannot(&error))?;
        let named = [&config, &read("generation_config.json").unwrap_or_default()]
            .map(|config| config["eos_token_id"].clone());
        let ids = named
            .iter()
            .flat_map(|ids| {
                ids.as_array()
                    .map_or(std::slice::from_ref(ids), Vec::as_slice)
            })
            .filter_map(|id| u32::try_from(id.as_u64()?).ok());
        let stop_tokens = ids
            .chain(tokenizer.token_to_id(special(&tokenizer_config, "eos_token")))
            .collect();
        Ok(Self {
            model,
            tokenizer,
            chat_template,
            tokenizer_config,
            stop_tokens,
        })
    }

    fn prompt(&self, messages: &[Message]) -> Result<String, minijinja::Error> {
        let mut environment = minijinja::Environment::new();
        environment.set_fuel(Some(limits::TEMPLATE_STEPS));
        environment.set_syntax(
            minijinja::syntax::SyntaxConfig::builder()
                .trim_blocks(true)
                .lstrip_blocks(true)
                .build()?,
        );
        environment.add_function("raise_exception", |message: String| {
            Err::<String, _>(minijinja::Error::new(
                minijinja::ErrorKind::InvalidOperation,
                message,
            ))
        });
        let messages: Value = messages
            .iter()
            .map(|message| json!({"role": message.role, "content": message.text}))
            .collect();
        let [first, last] =
            ["bos_token", "eos_token"].map(|name| special(&self.tokenizer_config, name));
        environment.render_str(
            &self.chat_template,
            template::value(
                &json!({"messages": messages, "add_generation_prompt": true, "bos_token": first, "eos_token": last}),
            ),
        )
    }

    pub fn generate(
        &mut self,
        messages: &[Message],
        max_tokens: usize,
        temperature: f64,
        tell: Tell<'_>,
    ) -> Result<Ending, Failure> {
        let failed = |problem: &dyn std::fmt::Display| {
            Failure::new(FailureKind::Request, format!("the model failed: {problem}"))
        };
        let text = self
            .prompt(messages)
            .map_err(|error| failed(&format!("its chat template says: {error}")))?;
        let prompt = self
            .tokenizer
            .encode_fast(text.as_str(), false)
            .map_err(|error| failed(&error))?
            .get_ids()
            .to_vec();
        tell(News::Prompt(text))?;
        let Some(room) = self
            .model
            .shape
            .max_position_embeddings
            .checked_sub(prompt.len())
            .filter(|room| *room > 0 && !prompt.is_empty())
        else {
            let message = format!(
                "the request has {} tokens, and this model's context holds {}; shorten the input, or use --strategy \
                 regenerate",
                prompt.len(),
                self.model.shape.max_position_embeddings
            );
            return Err(Failure::new(FailureKind::Request, message));
        };
        let (known, mut scores) = (self.model.rewind_to(&prompt), Vec::new());
        for (number, piece) in prompt[known..].chunks(PIECE).enumerate() {
            tell(News::Status(format!(
                "Reading the prompt: {} of {} tokens",
                known + number * PIECE,
                prompt.len()
            )))?;
            scores = self.model.read(piece).map_err(|error| failed(&error))?;
        }
        let (mut decoder, limit) = (self.tokenizer.decode_stream(true), max_tokens.min(room));
        for written in 1..=limit {
            let token = pick(scores, temperature);
            if self.stop_tokens.contains(&token) {
                return Ok(Ending {
                    finish: Finish::Complete,
                    reason: "stop",
                    prompt_tokens: prompt.len(),
                    output_tokens: written,
                });
            }
            tell(News::Text(
                decoder
                    .step(token)
                    .map_err(|error| failed(&error))?
                    .unwrap_or_default(),
            ))?;
            scores = if written < limit {
                self.model.read(&[token]).map_err(|error| failed(&error))?
            } else {
                Vec::new()
            };
        }
        Ok(Ending {
            finish: Finish::Truncated,
            reason: "length",
            prompt_tokens: prompt.len(),
            output_tokens: limit,
        })
    }
}

fn special<'c>(tokenizer_config: &'c Value, name: &str) -> &'c str {
    tokenizer_config[name]
        .as_str()
        .or(tokenizer_config[name]["content"].as_str())
        .unwrap_or_default()
}

/// The likeliest token, or with a temperature, one drawn by its probability.
fn pick(mut scores: Vec<f32>, temperature: f64) -> u32 {
    let likeliest = scores
        .iter()
        .zip(0..)
        .max_by(|a, b| a.0.total_cmp(b.0))
        .map_or(0, |(_, token)| token);
    if temperature < 0.01 {
        return likeliest;
    }
    scores
        .iter_mut()
        .for_each(|score| *score /= temperature as f32);
    softmax(&mut scores);
    let mut left = fastrand::f32();
    let reaches = |(chance, _): &(&f32, u32)| {
        left -= **chance;
        left < 0.0
    };
    scores
        .iter()
        .zip(0..)
        .find(reaches)
        .map_or(likeliest, |(_, token)| token)
}
