//! The user's own config, which applies to every task. `files::config` reads it.

use super::Validator;
use super::settings::{ModelLayer, RepairLayer, Settings};
use crate::named::named_enum;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

named_enum!(
    /// How much of each run is stored.
    HistoryLevel {
        Full = "full",
        Metadata = "metadata",
        Off = "off",
    }
);

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub version: Option<u32>,
    pub history: Option<HistoryLevel>,
    pub mouse: Option<bool>,
    pub model: ModelLayer,
    pub repair: RepairLayer,
    pub endpoints: BTreeMap<String, EndpointConfig>,
    pub prices: BTreeMap<String, Price>,
    /// Commands, by the name of the task that each checks.
    pub validators: BTreeMap<String, String>,
    pub validator_seconds: Option<f64>,
    /// `--validator`, which is for any task.
    #[serde(skip)]
    pub validator: Option<String>,
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    pub data_folder: PathBuf,
    #[serde(skip)]
    pub cache_folder: PathBuf,
}

impl Config {
    pub fn validator_for(&self, task_name: &str) -> Option<Validator> {
        let command = self.validator.as_ref().or(self.validators.get(task_name))?;
        Some(Validator {
            command: command.clone(),
            seconds: self.validator_seconds.unwrap_or(Validator::USUAL_SECONDS),
        })
    }

    /// The settings of a task that sets none.
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.apply(&self.model, &self.repair);
        settings
    }
}

/// An `[endpoints.NAME]` table.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EndpointConfig {
    /// The name of a wire format, with its place in the file for an error about it.
    pub api: Option<toml::Spanned<String>>,
    pub url: Option<String>,
    pub key_env: Option<String>,
    pub key_header: Option<String>,
    pub limit_field: Option<String>,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// Merged into every request body.
    pub body: Option<toml::Table>,
}

/// The user's own price for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
}
