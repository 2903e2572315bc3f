//! One layer of the model: attention, and then a feed-forward network.

use super::config::{Heads, LlamaConfig};
use super::math::{Positions, RmsNorm, add, attend, silu};
use super::{multiply, to_rows};
use crate::provider::local::weights::QuantisedFile;
use candle_core::Result;
use candle_core::quantized::QMatMul;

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
        Ok(Self {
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
        })
    }

    /// Adds this layer's part to `state`, which has a row for each of `positions`.
    pub fn apply(&mut self, state: &mut [f32], positions: &Positions) -> Result<()> {
        let normed = self.attention_norm.apply(state);
        add(state, &self.attention.apply(normed, positions)?);

        let normed = self.feed_forward_norm.apply(state);
        add(state, &self.feed_forward.apply(normed, positions.count)?);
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
    query: QMatMul,
    key: QMatMul,
    value: QMatMul,
    output: QMatMul,
    /// One row for each position read so far.
    keys: Vec<f32>,
    /// One row for each position read so far.
    values: Vec<f32>,
}

impl Attention {
    fn apply(&mut self, input: Vec<f32>, positions: &Positions) -> Result<Vec<f32>> {
        let input = to_rows(input, positions.count)?;

        let mut queries = multiply(&self.query, &input)?;
        positions.rotate(&mut queries, self.heads.size);

        let mut keys = multiply(&self.key, &input)?;
        positions.rotate(&mut keys, self.heads.size);
        self.keys.extend(keys);
        self.values.extend(multiply(&self.value, &input)?);

        let mixed = attend(&queries, &self.keys, &self.values, positions, self.heads);
        multiply(&self.output, &to_rows(mixed, positions.count)?)
    }
}

struct FeedForward {
    gate: QMatMul,
    up: QMatMul,
    down: QMatMul,
}

impl FeedForward {
    fn apply(&self, input: Vec<f32>, row_count: usize) -> Result<Vec<f32>> {
        let input = to_rows(input, row_count)?;
        let gates = multiply(&self.gate, &input)?;
        let values = multiply(&self.up, &input)?;
        let gated = gates
            .into_iter()
            .zip(values)
            .map(|(gate, value)| silu(gate) * value)
            .collect();
        multiply(&self.down, &to_rows(gated, row_count)?)
    }
}
