//! How a task is run. Flags, the task file and the user's config each give a layer.

use crate::error::{Result, bail};
use serde::{Deserialize, Serialize};

/// An enum that is spelt the same in flags, files and on screen.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, clap::ValueEnum)]
        pub enum $name { $(#[serde(rename = $text)] #[value(name = $text)] $variant),+ }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(match self { $(Self::$variant => $text),+ })
            }
        }
    };
}
pub(crate) use choice;

choice!(
    /// How the provider is asked for JSON.
    Mode { Prompt = "prompt", Json = "json", Strict = "strict", Tool = "tool" }
);
choice!(
    /// What is sent after a reply fails.
    Strategy { Append = "append", Regenerate = "regenerate", Patch = "patch", Resample = "resample" }
);
choice!(OnTruncation { Grow = "grow", Continue = "continue", Stop = "stop" });
choice!(OnDamage { Warn = "warn", Reject = "reject" });
choice!(OnExhausted { Fail = "fail", Review = "review", Default = "default" });

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// `PROVIDER:NAME`, or empty when none is chosen.
    pub model: String,
    pub mode: Mode,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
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
    pub stream: Option<bool>,
    pub timeout_seconds: Option<f64>,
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
        macro_rules! set {
            ($layer:ident: $($field:ident),+) => { $(if let Some(value) = $layer.$field { self.$field = value.into(); })+ };
        }
        set!(model: mode, max_tokens, temperature, stream, timeout_seconds);
        set!(repair: max_attempts, strategy, on_truncation, on_damage, on_exhausted, require_approval);
        set!(repair: max_tokens_ceiling, transport_retries, max_total_tokens, max_seconds, max_cost);
        if let Some(name) = &model.name {
            self.model.clone_from(name);
        }
    }

    pub fn validate(&self) -> Result<()> {
        const DAY: f64 = 86_400.0;
        for (name, value, lowest, highest) in [
            (
                "max_attempts",
                Some(f64::from(self.max_attempts)),
                1.0,
                100.0,
            ),
            ("max_tokens", self.max_tokens.map(f64::from), 1.0, 1e7),
            (
                "max_total_tokens",
                self.max_total_tokens.map(|tokens| tokens as f64),
                1.0,
                1e12,
            ),
            ("temperature", self.temperature, 0.0, 2.0),
            (
                "transport_retries",
                Some(f64::from(self.transport_retries)),
                0.0,
                20.0,
            ),
            ("timeout_seconds", Some(self.timeout_seconds), 0.01, DAY),
            ("max_seconds", self.max_seconds, 0.01, DAY),
            ("max_cost", self.max_cost, 0.0, 1e9),
        ] {
            if let Some(value) = value.filter(|value| !(lowest..=highest).contains(value)) {
                bail!("{name} is {value}; give a value from {lowest} to {highest}");
            }
        }
        Ok(())
    }
}
