//! The part of a model's `config.json` that its weights do not show.

use crate::provider::api::MODEL_RUNNERS;
use candle_core::{Result, bail};
use serde::Deserialize;
use serde_json::Value;
use std::f32::consts::TAU;

const DEFAULT_ROPE_THETA: f32 = 10_000.0;

#[derive(Debug, Deserialize)]
pub struct LlamaConfig {
    model_type: String,
    pub hidden_size: usize,
    pub num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    pub rms_norm_eps: f32,
    rope_theta: Option<f32>,
    /// Version 5 of transformers calls it `rope_parameters`, and keeps `rope_theta` inside.
    #[serde(default, alias = "rope_parameters")]
    rope_scaling: Value,
    #[serde(default)]
    attention_bias: bool,
    #[serde(default)]
    mlp_bias: bool,
    pub max_position_embeddings: usize,
}

/// How attention is divided. Each group of query heads shares one head of keys and values.
#[derive(Debug, Clone, Copy)]
pub struct Heads {
    pub query_count: usize,
    pub key_value_count: usize,
    /// The features in one head.
    pub size: usize,
}

impl Heads {
    /// The features in one position's queries.
    pub fn query_width(self) -> usize {
        self.query_count * self.size
    }

    /// The features in one position's keys, or in its values.
    pub fn key_value_width(self) -> usize {
        self.key_value_count * self.size
    }

    fn are_possible(self) -> bool {
        let has_even_groups =
            self.query_count > 0 && self.query_count.is_multiple_of(self.key_value_count);
        let has_a_pair_to_rotate = self.size >= 2;
        has_even_groups && has_a_pair_to_rotate
    }
}

impl LlamaConfig {
    /// Fails for a model that cannot run here, before any time is spent on its weights.
    pub fn require_llama(&self) -> Result<()> {
        if self.model_type != "llama" || self.attention_bias || self.mlp_bias {
            bail!(
                "it is a `{}` model, and only plain Llama is built in; run it with {MODEL_RUNNERS}",
                self.model_type
            );
        }
        if !self.heads().are_possible() {
            bail!("its config.json has impossible head counts");
        }
        self.frequencies()?;
        Ok(())
    }

    pub fn heads(&self) -> Heads {
        let query_count = self.num_attention_heads;
        let default_size = self.hidden_size / query_count.max(1);
        Heads {
            query_count,
            key_value_count: self.num_key_value_heads.unwrap_or(query_count),
            size: self.head_dim.unwrap_or(default_size),
        }
    }

    /// The rotary embedding's angle per position, for each pair of a head's features.
    pub fn frequencies(&self) -> Result<Vec<f32>> {
        let size = self.heads().size;
        let theta = self
            .rope_theta
            .or(self.rope_setting("rope_theta"))
            .unwrap_or(DEFAULT_ROPE_THETA);
        let plain = (0..size / 2).map(|pair| theta.powf(-2.0 * pair as f32 / size as f32));
        match self.rope_type() {
            "default" => Ok(plain.collect()),
            "llama3" => Ok(plain.map(|plain| self.llama3_frequency(plain)).collect()),
            other => {
                bail!("its `{other}` rope scaling is not built in; run it with {MODEL_RUNNERS}")
            }
        }
    }

    /// Llama 3 lengthens its context by slowing the pairs that turn only a few times within the
    /// original one. Fast pairs keep their frequency, and those in between get a blend.
    fn llama3_frequency(&self, plain: f32) -> f32 {
        let setting = |name| self.rope_setting(name).unwrap_or(1.0);
        let low = setting("low_freq_factor");
        let high = setting("high_freq_factor");
        let turns_in_context = setting("original_max_position_embeddings") * plain / TAU;
        let kept = ((turns_in_context - low) / (high - low)).clamp(0.0, 1.0);
        plain * (kept + (1.0 - kept) / setting("factor"))
    }

    fn rope_type(&self) -> &str {
        self.rope_scaling["rope_type"]
            .as_str()
            .or(self.rope_scaling["type"].as_str())
            .unwrap_or("default")
    }

    fn rope_setting(&self, name: &str) -> Option<f32> {
        self.rope_scaling[name].as_f64().map(|value| value as f32)
    }
}
