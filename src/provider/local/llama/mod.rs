//! The Llama architecture, as plain loops around the products in `matrix`.

mod config;
mod layer;
mod math;
#[cfg(test)]
mod tests;

pub use config::LlamaConfig;
pub use math::softmax;

use super::matrix::Matrix;
use super::weights::QuantisedFile;
use crate::error::{Result, bail};
use layer::DecoderLayer;
use math::{Positions, RmsNorm};
use std::path::Path;

pub struct Llama {
    config: LlamaConfig,
    frequencies: Vec<f32>,
    embedding: Matrix,
    layers: Vec<DecoderLayer>,
    norm: RmsNorm,
    /// Turns the last position's state into a score for each token.
    /// A model whose head is tied to its embedding has none.
    head: Option<Matrix>,
    /// The tokens whose keys and values are held.
    tokens: Vec<u32>,
}

impl Llama {
    pub fn load(config: LlamaConfig, path: &Path) -> Result<Self> {
        let file = QuantisedFile::open(path)?;
        let embedding = file.matrix("model.embed_tokens")?;
        let head = if file.contains("lm_head") {
            Some(file.matrix("lm_head")?)
        } else {
            None
        };
        let layers = (0..config.num_hidden_layers)
            .map(|index| DecoderLayer::load(&file, index, &config))
            .collect::<Result<_>>()?;
        let norm = RmsNorm {
            weights: file.vector("model.norm")?,
            epsilon: config.rms_norm_eps,
        };
        if norm.weights.len() != config.hidden_size || embedding.columns != config.hidden_size {
            bail!("its config.json does not match its weights");
        }
        Ok(Self {
            frequencies: config.frequencies()?,
            config,
            embedding,
            layers,
            norm,
            head,
            tokens: Vec::new(),
        })
    }

    /// How many tokens the prompt and the reply may have together.
    pub fn context_length(&self) -> usize {
        self.config.max_position_embeddings
    }

    /// Forgets what `prompt` does not begin with, and returns how many of its tokens are still
    /// known. A repair shares most of its prompt with the attempt before.
    pub fn rewind_to(&mut self, prompt: &[u32]) -> usize {
        let pairs = self.tokens.iter().zip(prompt);
        let shared = pairs.take_while(|(old, new)| old == new).count();
        // Scores are not kept, so the last token must be read again.
        let kept = shared.min(prompt.len().saturating_sub(1));
        for layer in &mut self.layers {
            layer.truncate(kept);
        }
        self.tokens.truncate(kept);
        kept
    }

    /// Reads one or more tokens, and returns the scores for the one after them.
    pub fn read(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        let positions = Positions::new(self.tokens.len(), tokens.len(), &self.frequencies);
        let mut state = Vec::new();
        for token in tokens {
            state.extend(self.embedding.row(*token as usize)?);
        }
        for layer in &mut self.layers {
            layer.apply(&mut state, &positions)?;
        }
        self.tokens.extend(tokens);

        let last_row = &state[state.len() - self.config.hidden_size..];
        let head = self.head.as_ref().unwrap_or(&self.embedding);
        head.multiply(&self.norm.apply(last_row), 1)
    }
}
