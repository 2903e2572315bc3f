//! The user's own config, and the folders that reask keeps things in.

use super::{locate, parse_toml, read_text, write_atomically};
use crate::error::{Error, Result, bail};
use crate::provider::Price;
use crate::provider::endpoint::EndpointConfig;
use crate::settings::{ModelLayer, RepairLayer, Settings, choice};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

choice!(
    /// How much of each run is stored.
    HistoryLevel { Full = "full", Metadata = "metadata", Off = "off" }
);

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    version: Option<u32>,
    pub history: Option<HistoryLevel>,
    pub mouse: Option<bool>,
    pub model: ModelLayer,
    pub repair: RepairLayer,
    pub endpoints: BTreeMap<String, EndpointConfig>,
    pub prices: BTreeMap<String, Price>,
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    pub data_folder: PathBuf,
    #[serde(skip)]
    pub cache_folder: PathBuf,
}

impl Config {
    pub fn load() -> Result<Self> {
        if let Some(home) = std::env::var_os("REASK_HOME").filter(|home| !home.is_empty()) {
            return Self::in_home(home.as_ref());
        }
        let Some(folders) = directories::ProjectDirs::from("", "", "reask") else {
            bail!("there is no home folder; set REASK_HOME to a folder for reask's files")
        };
        Self::in_folders(
            folders.config_dir(),
            folders.data_local_dir(),
            folders.cache_dir(),
        )
    }

    pub fn in_home(home: &Path) -> Result<Self> {
        Self::in_folders(home, home, &home.join("cache"))
    }

    fn in_folders(config: &Path, data: &Path, cache: &Path) -> Result<Self> {
        let path = config.join("config.toml");
        let source = if path.exists() {
            read_text(&path)?
        } else {
            String::new()
        };
        // The line is named but not shown: a key may have been put there by mistake.
        let in_config = |error: Error| {
            let (line, _) = crate::text::line_column(&source, error.span.unwrap_or_default().start);
            Error::new(format!("{}, line {line}: {error}", path.display()))
        };
        require_version(&source, VERSION).map_err(|error| locate(&error, &path, ""))?;
        let config: Self = parse_toml(&source).map_err(in_config)?;
        Ok(Self {
            path,
            data_folder: data.into(),
            cache_folder: cache.into(),
            ..config
        })
    }

    /// The settings of a task that sets none.
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.apply(&self.model, &self.repair);
        settings
    }

    /// Makes `model` the default, leaving the rest of the file as the user wrote it.
    pub fn remember_model(&self, model: &str) -> Result<()> {
        let source = if self.path.exists() {
            read_text(&self.path)?
        } else {
            String::new()
        };
        let mut document = super::task_text::document(&source)
            .map_err(|error| locate(&error.at(None), &self.path, ""))?;
        if let Some(table) = document
            .entry("model")
            .or_insert(toml_edit::table())
            .as_table_like_mut()
        {
            table.insert("name", toml_edit::value(model));
        }
        write_atomically(&self.path, &document.to_string())
    }
}

/// Refuses a file from a later reask, before its new keys are taken for mistakes.
pub(super) fn require_version(source: &str, newest: u32) -> Result<()> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    match toml::from_str(source) {
        Ok(Header { version }) if version > newest => {
            bail!(
                "the file is of version {version}, and this reask reads up to {newest}; upgrade reask"
            )
        }
        _ => Ok(()),
    }
}
