//! The Llama architecture. candle does the quantised products, which are nearly all of the work;
//! the rest is plain loops, which saves building candle-transformers and its hundred other models.

mod config;
mod layer;
mod math;
#[cfg(test)]
mod tests;

pub use config::LlamaConfig;
pub use math::softmax;

use super::weights::QuantisedFile;
use candle_core::quantized::QMatMul;
use candle_core::{Device, Module, Result, Tensor, bail};
use config::Heads;
use layer::DecoderLayer;
use math::{Positions, RmsNorm};
use std::path::Path;

pub struct Llama {
    config: LlamaConfig,
    frequencies: Vec<f32>,
    embedding: QMatMul,
    layers: Vec<DecoderLayer>,
    norm: RmsNorm,
    /// Turns the last position's state into a score for each token.
    head: QMatMul,
    /// The tokens whose keys and values are held.
    tokens: Vec<u32>,
}

impl Llama {
    pub fn load(config: LlamaConfig, path: &Path) -> Result<Self> {
        let file = QuantisedFile::open(path)?;
        let embedding = file.matrix("model.embed_tokens")?;
        // A model whose head is tied to its embedding stores only the embedding.
        let head = if file.contains("lm_head") {
            file.matrix("lm_head")?
        } else {
            embedding.clone()
        };
        let layers = (0..config.num_hidden_layers)
            .map(|index| DecoderLayer::load(&file, index, &config))
            .collect::<Result<_>>()?;
        let norm = RmsNorm {
            weights: file.vector("model.norm")?,
            epsilon: config.rms_norm_eps,
        };
        if norm.weights.len() != config.hidden_size || !has_heads(&file, config.heads()) {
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
        let ids = Tensor::new(tokens, &Device::Cpu)?;
        let mut state = self.embedding.embedding(&ids)?.flatten_all()?.to_vec1()?;
        for layer in &mut self.layers {
            layer.apply(&mut state, &positions)?;
        }
        self.tokens.extend(tokens);

        let last_row = &state[state.len() - self.config.hidden_size..];
        multiply(&self.head, &to_rows(self.norm.apply(last_row), 1)?)
    }
}

/// Whether the first layer's projections are as wide as `heads` says.
fn has_heads(file: &QuantisedFile, heads: Heads) -> bool {
    let width = |name: &str| file.row_count(&format!("model.layers.0.self_attn.{name}"));
    width("q_proj") == Some(heads.query_width())
        && width("k_proj") == Some(heads.key_value_width())
        && width("v_proj") == Some(heads.key_value_width())
}

fn to_rows(values: Vec<f32>, row_count: usize) -> Result<Tensor> {
    Tensor::from_vec(values, (row_count, ()), &Device::Cpu)
}

fn multiply(matrix: &QMatMul, rows: &Tensor) -> Result<Vec<f32>> {
    matrix.forward(rows)?.flatten_all()?.to_vec1()
}
