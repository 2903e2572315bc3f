//! One layer of the model: attention, and then a feed-forward network.

use super::config::{Heads, LlamaConfig};
use super::math::{Positions, RmsNorm, add, attend, silu};
use crate::error::{Result, bail};
use crate::provider::local::matrix::Matrix;
use crate::provider::local::weights::QuantisedFile;

pub struct DecoderLayer {
    attention_norm: RmsNorm,
    feed_forward_norm: RmsNorm,
    attention: Attention,
    feed_forward: FeedForward,
}

impl DecoderLayer {
    pub fn load(file: &QuantisedFile, index: usize, config: &LlamaConfig) -> Result<Self> {
        let matrix = |name: &str| file.matrix(&format!("model.layers.{index}.{name}"));
        let norm = |name: &str| -> Result<RmsNorm> {
            Ok(RmsNorm {
                weights: file.vector(&format!("model.layers.{index}.{name}"))?,
                epsilon: config.rms_norm_eps,
            })
        };
        let layer = Self {
            attention_norm: norm("input_layernorm")?,
            feed_forward_norm: norm("post_attention_layernorm")?,
            attention: Attention {
                heads: config.heads(),
                query: matrix("self_attn.q_proj")?,
                key: matrix("self_attn.k_proj")?,
                value: matrix("self_attn.v_proj")?,
                output: matrix("self_attn.o_proj")?,
                keys: Vec::new(),
                values: Vec::new(),
            },
            feed_forward: FeedForward {
                gate: matrix("mlp.gate_proj")?,
                up: matrix("mlp.up_proj")?,
                down: matrix("mlp.down_proj")?,
            },
        };
        if !layer.attention.has_its_heads() {
            bail!("its config.json does not match its weights");
        }
        Ok(layer)
    }

    /// Adds this layer's part to `state`, which has a row for each of `positions`.
    pub fn apply(&mut self, state: &mut [f32], positions: &Positions) -> Result<()> {
        let normed = self.attention_norm.apply(state);
        add(state, &self.attention.apply(&normed, positions)?);

        let normed = self.feed_forward_norm.apply(state);
        add(state, &self.feed_forward.apply(&normed, positions.count)?);
        Ok(())
    }

    /// Forgets all but the first `count` positions.
    pub fn truncate(&mut self, count: usize) {
        let length = count * self.attention.heads.key_value_width();
        self.attention.keys.truncate(length);
        self.attention.values.truncate(length);
    }
}

struct Attention {
    heads: Heads,
    query: Matrix,
    key: Matrix,
    value: Matrix,
    output: Matrix,
    /// One row for each position read so far.
    keys: Vec<f32>,
    /// One row for each position read so far.
    values: Vec<f32>,
}

impl Attention {
    fn has_its_heads(&self) -> bool {
        self.query.rows == self.heads.query_width()
            && self.key.rows == self.heads.key_value_width()
            && self.value.rows == self.heads.key_value_width()
    }

    fn apply(&mut self, input: &[f32], positions: &Positions) -> Result<Vec<f32>> {
        let row_count = positions.count;

        let mut queries = self.query.multiply(input, row_count)?;
        positions.rotate(&mut queries, self.heads.size);

        let mut keys = self.key.multiply(input, row_count)?;
        positions.rotate(&mut keys, self.heads.size);
        self.keys.extend(keys);
        self.values.extend(self.value.multiply(input, row_count)?);

        let mixed = attend(&queries, &self.keys, &self.values, positions, self.heads);
        self.output.multiply(&mixed, row_count)
    }
}

struct FeedForward {
    gate: Matrix,
    up: Matrix,
    down: Matrix,
}

impl FeedForward {
    fn apply(&self, input: &[f32], row_count: usize) -> Result<Vec<f32>> {
        let gates = self.gate.multiply(input, row_count)?;
        let values = self.up.multiply(input, row_count)?;
        let gated: Vec<f32> = gates
            .into_iter()
            .zip(values)
            .map(|(gate, value)| silu(gate) * value)
            .collect();
        self.down.multiply(&gated, row_count)
    }
}
