//! From a conversation to streamed text, through the model's own chat template.

mod chat_template;
mod dialect;
mod load;

pub use load::Description;

use super::llama::{Llama, softmax};
use crate::provider::{Failure, FailureKind};
use crate::repair::{CutBy, Finish, Message, Usage};
use chat_template::ChatTemplate;
use std::fmt::Display;
use tokenizers::Tokenizer;

/// The prompt is read in pieces of this many tokens, so that a cancel is soon noticed.
const PIECE_LENGTH: usize = 48;
/// Below this temperature, the likeliest token is always taken.
const LOWEST_TEMPERATURE: f64 = 0.01;

/// What the model's thread tells the caller as it works.
pub enum News {
    Status(String),
    /// The conversation as the chat template wrote it.
    Prompt(String),
    /// More of the reply.
    Text(String),
}

/// Fails once the call is cancelled.
type Tell<'t> = &'t dyn Fn(News) -> Result<(), Failure>;

#[derive(Clone, Copy)]
pub struct Sampling {
    pub max_tokens: usize,
    pub temperature: f64,
}

pub struct Ending {
    pub finish: Finish,
    pub cut_by: CutBy,
    /// In the words that a server would use.
    pub reason: &'static str,
    pub usage: Usage,
}

pub struct Generator {
    model: Llama,
    tokenizer: Tokenizer,
    chat_template: ChatTemplate,
    stop_tokens: Vec<u32>,
}

impl Generator {
    pub fn generate(
        &mut self,
        messages: &[Message],
        sampling: Sampling,
        tell: Tell<'_>,
    ) -> Result<Ending, Failure> {
        let prompt = self.encode(messages, tell)?;
        let room = self.room_after(&prompt)?;
        let (limit, cut_by) = if room <= sampling.max_tokens {
            (room, CutBy::Context)
        } else {
            (sampling.max_tokens, CutBy::TokenLimit)
        };
        let mut scores = self.read_prompt(&prompt, tell)?;
        let usage = |written: usize| Usage {
            input: prompt.len() as u64,
            output: written as u64,
        };

        let skip_special_tokens = true;
        let mut decoder = self.tokenizer.decode_stream(skip_special_tokens);
        for written in 1..=limit {
            let token = pick(&mut scores, sampling.temperature);
            if self.stop_tokens.contains(&token) {
                return Ok(Ending {
                    finish: Finish::Complete,
                    cut_by: CutBy::default(),
                    reason: "stop",
                    usage: usage(written),
                });
            }
            // Part of a character gives no text, but is still told, to notice a cancel.
            let text = decoder.step(token).map_err(model_failed)?;
            tell(News::Text(text.unwrap_or_default()))?;
            if written < limit {
                scores = self.model.read(&[token]).map_err(model_failed)?;
            }
        }
        Ok(Ending {
            finish: Finish::Truncated,
            cut_by,
            reason: "length",
            usage: usage(limit),
        })
    }

    fn encode(&self, messages: &[Message], tell: Tell<'_>) -> Result<Vec<u32>, Failure> {
        let text = self
            .chat_template
            .render(messages)
            .map_err(|error| model_failed(format!("its chat template says: {error}")))?;
        // The template has written them already.
        let add_special_tokens = false;
        let encoding = self
            .tokenizer
            .encode_fast(text.as_str(), add_special_tokens)
            .map_err(model_failed)?;
        tell(News::Prompt(text))?;
        Ok(encoding.get_ids().to_vec())
    }

    /// How many tokens of reply fit in the model's context.
    fn room_after(&self, prompt: &[u32]) -> Result<usize, Failure> {
        let context = self.model.context_length();
        let length = prompt.len();
        if length == 0 || length >= context {
            let message = format!(
                "the request has {length} tokens, and this model's context holds {context}; \
                 shorten the input, or use --strategy regenerate"
            );
            return Err(Failure::new(FailureKind::Request, message));
        }
        Ok(context - length)
    }

    /// Returns the scores for the reply's first token.
    fn read_prompt(&mut self, prompt: &[u32], tell: Tell<'_>) -> Result<Vec<f32>, Failure> {
        let total = prompt.len();
        let mut done = self.model.rewind_to(prompt);
        let mut scores = Vec::new();
        for piece in prompt[done..].chunks(PIECE_LENGTH) {
            let status = format!("Reading the prompt: {done} of {total} tokens");
            tell(News::Status(status))?;
            scores = self.model.read(piece).map_err(model_failed)?;
            done += piece.len();
        }
        Ok(scores)
    }
}

fn model_failed(problem: impl Display) -> Failure {
    Failure::new(FailureKind::Request, format!("the model failed: {problem}"))
}

/// The likeliest token, or with a temperature, one drawn by its probability. Overwrites `scores`.
fn pick(scores: &mut [f32], temperature: f64) -> u32 {
    let likeliest = likeliest(scores);
    if temperature < LOWEST_TEMPERATURE {
        return likeliest;
    }

    for score in scores.iter_mut() {
        *score /= temperature as f32;
    }
    softmax(scores);
    let mut left = fastrand::f32();
    for (token, chance) in (0..).zip(scores.iter()) {
        left -= chance;
        if left < 0.0 {
            return token;
        }
    }
    // Rounding can leave the chances just short of 1.
    likeliest
}

fn likeliest(scores: &[f32]) -> u32 {
    let tokens = (0..).zip(scores);
    match tokens.max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        Some((token, _)) => token,
        None => 0,
    }
}
