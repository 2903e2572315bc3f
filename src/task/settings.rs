//! How a task is run. Flags, the task file and the user's config each give a layer.

use crate::error::{Result, bail};
use crate::named::named_enum;
use serde::{Deserialize, Deserializer, Serialize};
use std::ops::RangeInclusive;

named_enum!(
    /// How the provider is asked for JSON.
    Mode {
        Prompt = "prompt",
        Json = "json",
        Strict = "strict",
        Tool = "tool",
    }
);
named_enum!(
    /// What is sent after a reply fails.
    Strategy {
        Append = "append",
        Regenerate = "regenerate",
        Patch = "patch",
        Resample = "resample",
    }
);
named_enum!(
    /// How much a model may think before it answers.
    Reasoning { None = "none", Minimal = "minimal", Low = "low", Medium = "medium", High = "high" }
);
named_enum!(OnTruncation { Grow = "grow", Continue = "continue", Stop = "stop" });
named_enum!(OnDamage { Warn = "warn", Reject = "reject" });
named_enum!(OnExhausted { Fail = "fail", Review = "review", Default = "default" });

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// `PROVIDER:NAME`, or empty when none is chosen.
    pub model: String,
    pub mode: Mode,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<i64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stop: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub logprobs: bool,
    pub stream: bool,
    /// The longest silence from a server.
    pub timeout_seconds: f64,
    pub max_attempts: u32,
    pub strategy: Strategy,
    pub on_truncation: OnTruncation,
    pub on_damage: OnDamage,
    pub on_exhausted: OnExhausted,
    pub require_approval: bool,
    pub max_tokens_ceiling: u32,
    pub transport_retries: u32,
    pub max_total_tokens: Option<u64>,
    pub max_seconds: Option<f64>,
    pub max_cost: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: String::new(),
            mode: Mode::Prompt,
            max_tokens: None,
            temperature: None,
            top_p: None,
            seed: None,
            stop: Vec::new(),
            reasoning: None,
            logprobs: false,
            stream: true,
            timeout_seconds: 120.0,
            max_attempts: 3,
            strategy: Strategy::Append,
            on_truncation: OnTruncation::Grow,
            on_damage: OnDamage::Warn,
            on_exhausted: OnExhausted::Fail,
            require_approval: false,
            max_tokens_ceiling: 16_384,
            transport_retries: 2,
            max_total_tokens: None,
            max_seconds: None,
            max_cost: None,
        }
    }
}

/// The `[model]` table.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelLayer {
    pub name: Option<String>,
    pub mode: Option<Mode>,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub seed: Option<i64>,
    #[serde(default, deserialize_with = "stop_texts")]
    pub stop: Option<Vec<String>>,
    pub reasoning: Option<Reasoning>,
    pub logprobs: Option<bool>,
    pub stream: Option<bool>,
    pub timeout_seconds: Option<f64>,
}

fn stop_texts<'de, D: Deserializer<'de>>(given: D) -> Result<Option<Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "`stop` must be a string or a list of strings")]
    enum StopTexts {
        One(String),
        Several(Vec<String>),
    }
    Ok(Some(match StopTexts::deserialize(given)? {
        StopTexts::One(text) => vec![text],
        StopTexts::Several(texts) => texts,
    }))
}

/// The `[repair]` table.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RepairLayer {
    pub max_attempts: Option<u32>,
    pub strategy: Option<Strategy>,
    pub on_truncation: Option<OnTruncation>,
    pub on_damage: Option<OnDamage>,
    pub on_exhausted: Option<OnExhausted>,
    pub require_approval: Option<bool>,
    pub max_tokens_ceiling: Option<u32>,
    pub transport_retries: Option<u32>,
    pub max_total_tokens: Option<u64>,
    pub max_seconds: Option<f64>,
    pub max_cost: Option<f64>,
    pub feedback: Option<String>,
    pub default: Option<toml::Value>,
}

impl Settings {
    /// Lays what the two tables set over these settings.
    pub fn apply(&mut self, model: &ModelLayer, repair: &RepairLayer) {
        // Every field is named, so that a new one cannot be read and then ignored.
        let ModelLayer {
            name,
            mode,
            max_tokens,
            temperature,
            top_p,
            seed,
            stop,
            reasoning,
            logprobs,
            stream,
            timeout_seconds,
        } = model.clone();
        let RepairLayer {
            max_attempts,
            strategy,
            on_truncation,
            on_damage,
            on_exhausted,
            require_approval,
            max_tokens_ceiling,
            transport_retries,
            max_total_tokens,
            max_seconds,
            max_cost,
            feedback: _,
            default: _,
        } = *repair;
        lay(&mut self.model, name);
        lay(&mut self.mode, mode);
        lay(&mut self.max_tokens, max_tokens);
        lay(&mut self.temperature, temperature);
        lay(&mut self.top_p, top_p);
        lay(&mut self.seed, seed);
        lay(&mut self.stop, stop);
        lay(&mut self.reasoning, reasoning);
        lay(&mut self.logprobs, logprobs);
        lay(&mut self.stream, stream);
        lay(&mut self.timeout_seconds, timeout_seconds);
        lay(&mut self.max_attempts, max_attempts);
        lay(&mut self.strategy, strategy);
        lay(&mut self.on_truncation, on_truncation);
        lay(&mut self.on_damage, on_damage);
        lay(&mut self.on_exhausted, on_exhausted);
        lay(&mut self.require_approval, require_approval);
        lay(&mut self.max_tokens_ceiling, max_tokens_ceiling);
        lay(&mut self.transport_retries, transport_retries);
        lay(&mut self.max_total_tokens, max_total_tokens);
        lay(&mut self.max_seconds, max_seconds);
        lay(&mut self.max_cost, max_cost);
    }

    /// Whether a case's logged reply stands in for a model's.
    pub fn takes_logged_reply(&self) -> bool {
        self.model.split(':').next() == Some("logged")
    }

    pub fn validate(&self) -> Result<()> {
        const DAY: f64 = 86_400.0;
        let total_tokens = self.max_total_tokens.map(|tokens| tokens as f64);
        require("max_attempts", Some(self.max_attempts), 1.0..=100.0)?;
        require("max_tokens", self.max_tokens, 1.0..=1e7)?;
        require("max_total_tokens", total_tokens, 1.0..=1e12)?;
        require("temperature", self.temperature, 0.0..=2.0)?;
        require("top_p", self.top_p, 0.0..=1.0)?;
        require(
            "transport_retries",
            Some(self.transport_retries),
            0.0..=20.0,
        )?;
        require("timeout_seconds", Some(self.timeout_seconds), 0.01..=DAY)?;
        require("max_seconds", self.max_seconds, 0.01..=DAY)?;
        require("max_cost", self.max_cost, 0.0..=1e9)
    }
}

/// Replaces a setting if a layer gives it.
fn lay<T>(setting: &mut T, given: Option<impl Into<T>>) {
    if let Some(value) = given {
        *setting = value.into();
    }
}

fn require(name: &str, value: Option<impl Into<f64>>, range: RangeInclusive<f64>) -> Result<()> {
    if let Some(value) = value.map(Into::into)
        && !range.contains(&value)
    {
        let (lowest, highest) = range.into_inner();
        bail!(
            "{name} is {value}; give a value from {lowest} to {highest}",
            name,
            value,
            lowest,
            highest
        );
    }
    Ok(())
}
