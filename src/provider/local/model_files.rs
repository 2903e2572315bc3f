//! Where the files of the model that a user named are, or will be.

use super::weights;
use crate::error::{Result, bail};
use crate::provider::endpoint::Environment;
use std::path::{Path, PathBuf};

const DEFAULT_HUB: &str = "https://huggingface.co";

#[derive(Clone)]
pub struct ModelFiles {
    pub source: ModelSource,
    /// Holds the config, the tokenizer and the original weights.
    pub folder: PathBuf,
    /// Always in the cache, since a user's folder is never written to.
    pub quantised: PathBuf,
}

#[derive(Clone)]
pub enum ModelSource {
    UserFolder,
    Hub { url: String },
}

impl ModelFiles {
    /// `name` is a folder, or else an id on the hub.
    pub fn locate(name: &str, cache: &Path, environment: Environment) -> Result<Self> {
        let models = cache.join("models");
        let given = Path::new(name);
        if given.join("config.json").is_file() {
            return Ok(Self {
                source: ModelSource::UserFolder,
                folder: given.into(),
                quantised: models.join(format!("{}.gguf", weights::fingerprint(given))),
            });
        }
        if !is_hub_id(name) || given.exists() {
            bail!(
                "`{name}` is neither a Hugging Face id (OWNER/NAME) nor a folder that holds \
                 config.json; `local` alone gives the default model"
            );
        }
        let hub = environment("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_HUB.into());
        let url = format!("{}/{name}/resolve/main", hub.trim_end_matches('/'));
        let folder = models.join(name.replace('/', "--"));
        Ok(Self {
            source: ModelSource::Hub { url },
            quantised: folder.join("q8_0.gguf"),
            folder,
        })
    }

    pub fn is_quantised(&self) -> bool {
        self.quantised.is_file()
    }

    /// Frees the room that downloaded weights take. A user's own are left alone.
    pub fn delete_downloaded_weights(&self) {
        if let ModelSource::Hub { .. } = self.source {
            for file in weights::files(&self.folder) {
                // A file that stays does no harm.
                let _ = std::fs::remove_file(file);
            }
        }
    }
}

/// Whether `name` is spelt as the hub's `OWNER/NAME`.
fn is_hub_id(name: &str) -> bool {
    let Some((owner, model)) = name.split_once('/') else {
        return false;
    };
    is_id_part(owner) && is_id_part(model)
}

fn is_id_part(part: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    part.starts_with(|c: char| c.is_ascii_alphanumeric()) && part.chars().all(is_allowed)
}
