//! The part of a model's `config.json` that its weights do not show.

use crate::error::{Result, bail};
use crate::provider::api::MODEL_RUNNERS;
use crate::wording::{Phrase, phrase};
use serde::Deserialize;
use serde_json::Value;
use std::f32::consts::TAU;

#[derive(Debug, Deserialize)]
#[serde(default)]
pub struct LlamaConfig {
    pub hidden_size: usize,
    pub num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    hidden_act: String,
    pub rms_norm_eps: f32,
    rope_theta: Option<f32>,
    rope_scaling: Value,
    /// What version 5 of transformers writes in place of the two above.
    rope_parameters: Value,
    attention_bias: bool,
    mlp_bias: bool,
    quantization_config: Value,
    pub max_position_embeddings: usize,
}

const DEFAULT_ROPE_THETA: f32 = 10_000.0;

/// What transformers assumes for a key that is left out.
impl Default for LlamaConfig {
    fn default() -> Self {
        Self {
            hidden_size: 4096,
            num_hidden_layers: 32,
            num_attention_heads: 32,
            num_key_value_heads: None,
            head_dim: None,
            hidden_act: "silu".into(),
            rms_norm_eps: 1e-6,
            rope_theta: None,
            rope_scaling: Value::Null,
            rope_parameters: Value::Null,
            attention_bias: false,
            mlp_bias: false,
            quantization_config: Value::Null,
            max_position_embeddings: 2048,
        }
    }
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
    pub fn new(json: &Value) -> Result<Self> {
        match json["model_type"].as_str() {
            Some("llama") => {}
            Some(other) => bail!(
                "it is a `{other}` model, and only Llama is built in; run it with {runners}",
                other,
                runners = Phrase::of_marked(MODEL_RUNNERS)
            ),
            None => bail!("its config.json has no `model_type`; choose a Llama model"),
        }
        let config: Self = match serde_json::from_str(&json.to_string()) {
            Ok(config) => config,
            Err(error) => bail!("its config.json is not a Llama's ({error})", error),
        };
        if let Some(setting) = config.unsupported_setting() {
            bail!(
                "its config.json sets {setting}, which is not built in; run it with {runners}",
                setting,
                runners = Phrase::of_marked(MODEL_RUNNERS)
            );
        }
        if !config.heads().are_possible() {
            bail!("its config.json has impossible head counts");
        }
        config.frequencies()?;
        Ok(config)
    }

    /// One that calls for other arithmetic than there is here.
    fn unsupported_setting(&self) -> Option<Phrase> {
        if !matches!(self.hidden_act.as_str(), "silu" | "swish") {
            return Some(phrase!(
                "`hidden_act` to `{hidden_act}`",
                hidden_act = self.hidden_act
            ));
        }
        if self.attention_bias {
            return Some("`attention_bias`".into());
        }
        if self.mlp_bias {
            return Some("`mlp_bias`".into());
        }
        if !self.quantization_config.is_null() {
            return Some("`quantization_config`".into());
        }
        None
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
            .rope_setting("rope_theta")
            .or(self.rope_theta)
            .unwrap_or(DEFAULT_ROPE_THETA);
        let plain = (0..size / 2).map(|pair| theta.powf(-2.0 * pair as f32 / size as f32));
        match self.rope_type() {
            "default" => Ok(plain.collect()),
            "llama3" => plain.map(|plain| self.llama3_frequency(plain)).collect(),
            other => {
                bail!(
                    "its `{other}` rope scaling is not built in; run it with {runners}",
                    other,
                    runners = Phrase::of_marked(MODEL_RUNNERS)
                )
            }
        }
    }

    /// Llama 3 lengthens its context by slowing the pairs that turn only a few times within the
    /// original one. Fast pairs keep their frequency, and those in between get a blend.
    fn llama3_frequency(&self, plain: f32) -> Result<f32> {
        let required = |name: &str| match self.rope_setting(name) {
            Some(value) => Ok(value),
            None => bail!(
                "its config.json has `llama3` rope scaling with no `{name}`",
                name
            ),
        };
        let low = required("low_freq_factor")?;
        let high = required("high_freq_factor")?;
        let original_context = self
            .rope_setting("original_max_position_embeddings")
            .unwrap_or(self.max_position_embeddings as f32);
        let turns_in_context = original_context * plain / TAU;
        let kept = ((turns_in_context - low) / (high - low)).clamp(0.0, 1.0);
        Ok(plain * (kept + (1.0 - kept) / required("factor")?))
    }

    /// Of a config that has both, transformers takes the older one unless it is empty.
    fn rope(&self) -> &Value {
        match self.rope_scaling.as_object() {
            Some(settings) if !settings.is_empty() => &self.rope_scaling,
            _ => &self.rope_parameters,
        }
    }

    fn rope_type(&self) -> &str {
        self.rope()["rope_type"]
            .as_str()
            .or(self.rope()["type"].as_str())
            .unwrap_or("default")
    }

    fn rope_setting(&self, name: &str) -> Option<f32> {
        self.rope()[name].as_f64().map(|value| value as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn config(mut json: Value) -> Result<LlamaConfig> {
        json["model_type"] = "llama".into();
        json["head_dim"] = 4.into();
        LlamaConfig::new(&json)
    }

    #[test]
    fn a_key_that_is_left_out_has_the_default_of_transformers() {
        let config = config(json!({})).unwrap();
        assert_eq!(config.rms_norm_eps, 1e-6);
        assert_eq!(config.max_position_embeddings, 2048);
    }

    #[test]
    fn the_rope_keys_have_the_precedence_that_transformers_gives_them() {
        let inner = json!({"rope_type": "default", "rope_theta": 16.0});
        for json in [
            json!({"rope_theta": 16.0, "rope_scaling": null, "rope_parameters": null}),
            json!({"rope_scaling": null, "rope_parameters": inner}),
            json!({"rope_scaling": {}, "rope_parameters": inner}),
            json!({"rope_theta": 100.0, "rope_parameters": inner}),
            json!({"rope_scaling": inner, "rope_parameters": {"rope_type": "yarn"}}),
        ] {
            let frequencies = config(json.clone()).unwrap().frequencies().unwrap();
            assert_eq!(frequencies, [1.0, 0.25], "{json}");
        }
    }

    #[test]
    fn other_arithmetic_is_refused_by_name() {
        for (json, named) in [
            (json!({"hidden_act": "gelu"}), "`hidden_act` to `gelu`"),
            (json!({"attention_bias": true}), "`attention_bias`"),
            (json!({"mlp_bias": true}), "`mlp_bias`"),
            (json!({"quantization_config": {}}), "`quantization_config`"),
            (json!({"rope_parameters": {"rope_type": "yarn"}}), "`yarn`"),
            (
                json!({"rope_scaling": {"type": "llama3"}}),
                "`low_freq_factor`",
            ),
        ] {
            let message = config(json).unwrap_err().to_string();
            assert!(message.contains(named), "{message}");
        }
        assert!(config(json!({"hidden_act": "swish"})).is_ok());
        let other = LlamaConfig::new(&json!({"model_type": "gpt2", "hidden_size": null}));
        assert!(other.unwrap_err().to_string().contains("`gpt2` model"));
    }
}
