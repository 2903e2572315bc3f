//! From a conversation to streamed text, through the model's own chat template.

mod chat_template;
mod dialect;
mod load;
mod odds;
mod sampling;

pub use load::Description;
pub use sampling::Sampling;

use super::llama::Llama;
use crate::provider::{Failure, FailureKind};
use crate::repair::{CutBy, Finish, Message, Role, Usage};
use crate::wording::{phrase, tr};
use chat_template::ChatTemplate;
use odds::OddsLog;
use sampling::StopWatch;
use std::fmt::Display;
use tokenizers::Tokenizer;

/// The prompt is read in pieces of this many tokens, so that a cancel is soon noticed.
const PIECE_LENGTH: usize = 48;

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

pub struct Ending {
    pub finish: Finish,
    pub cut_by: CutBy,
    /// In the words that a server would use.
    pub reason: &'static str,
    pub usage: Usage,
    pub odds: OddsLog,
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
        sampling: &Sampling,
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
        let mut rng = sampling.rng();
        let mut watch = StopWatch::new(&sampling.stop);
        let mut odds = OddsLog::default();
        for written in 1..=limit {
            let raw_scores = sampling.logprobs.then(|| scores.clone());
            let token = sampling.pick(&mut scores, &mut rng);
            let is_last = self.stop_tokens.contains(&token);
            if !is_last {
                // Part of a character gives no text, but is still told, to notice a cancel.
                let text = decoder
                    .step(token)
                    .map_err(model_failed)?
                    .unwrap_or_default();
                if let Some(scores) = raw_scores {
                    odds.add(scores, token, &text, &self.tokenizer);
                }
                tell(News::Text(watch.add(&text)))?;
            }
            if is_last || watch.has_stopped {
                tell(News::Text(watch.rest()))?;
                return Ok(Ending {
                    finish: Finish::Complete,
                    cut_by: CutBy::default(),
                    reason: "stop",
                    usage: usage(written),
                    odds,
                });
            }
            if written < limit {
                scores = self.model.read(&[token]).map_err(model_failed)?;
            }
        }
        tell(News::Text(watch.rest()))?;
        Ok(Ending {
            finish: Finish::Truncated,
            cut_by,
            reason: "length",
            usage: usage(limit),
            odds,
        })
    }

    fn encode(&self, messages: &[Message], tell: Tell<'_>) -> Result<Vec<u32>, Failure> {
        let text = self
            .chat_template
            .render(messages)
            .map_err(|error| model_failed(phrase!("its chat template says: {error}", error)))?;
        require_system_turns(messages, &text)?;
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
            let message = phrase!(
                "the request has {length} tokens, and this model's context holds {context}; \
                 shorten the input, or use --strategy regenerate",
                length,
                context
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
            let status = tr!("Reading the prompt: {done} of {total} tokens", done, total);
            tell(News::Status(status))?;
            scores = self.model.read(piece).map_err(model_failed)?;
            done += piece.len();
        }
        Ok(scores)
    }
}

fn model_failed(problem: impl Display) -> Failure {
    Failure::new(
        FailureKind::Request,
        phrase!("the model failed: {error}", error = problem),
    )
}

/// Some chat templates skip a system turn that is not the first, and do not say so.
fn require_system_turns(messages: &[Message], prompt: &str) -> Result<(), Failure> {
    for turn in messages.iter().skip(1) {
        if turn.role == Role::System && !prompt.contains(turn.text.trim()) {
            let message = phrase!(
                "this model's chat template leaves out a system turn that is not the first; move \
                 its text into `system`, or give it the role `user`"
            );
            return Err(Failure::new(FailureKind::Unsupported, message));
        }
    }
    Ok(())
}
