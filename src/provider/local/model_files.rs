//! Where the files of the model that a user named are, or will be.

use super::hub::HubVariables;
use super::weights;
use crate::error::{Result, bail};
use crate::provider::endpoint::Environment;
use std::path::{Path, PathBuf};

pub const CONFIG: &str = "config.json";
/// The files that a model needs beside its weights.
pub const REQUIRED: [&str; 3] = [CONFIG, "tokenizer.json", "tokenizer_config.json"];
pub const OPTIONAL: [&str; 2] = ["generation_config.json", "chat_template.jinja"];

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
    /// One that the user named, or that the hub's own tools filled.
    UserFolder,
    Hub(HubVariables),
}

impl ModelFiles {
    /// `name` is a folder, or else an id on the hub.
    pub fn locate(name: &str, cache: &Path, environment: Environment) -> Result<Self> {
        let models = cache.join("models");
        let given = Path::new(name);
        if given.join(CONFIG).is_file() {
            return Ok(Self::in_user_folder(given.into(), &models));
        }
        if !is_hub_id(name) || given.exists() {
            bail!(
                "`{name}` is neither a Hugging Face id (OWNER/NAME) nor a folder that holds \
                 config.json; `local` alone gives the default model",
                name
            );
        }
        let variables = HubVariables(environment);
        let folder = models.join(name.replace('/', "--"));
        let own = Self {
            source: ModelSource::Hub(variables),
            quantised: folder.join("q8_0.gguf"),
            folder,
        };
        if !own.is_quantised()
            && let Some(snapshot) = variables.snapshot(name)
            && has_whole_model(&snapshot)
        {
            return Ok(Self::in_user_folder(snapshot, &models));
        }
        Ok(own)
    }

    fn in_user_folder(folder: PathBuf, models: &Path) -> Self {
        Self {
            source: ModelSource::UserFolder,
            quantised: models.join(format!("{}.gguf", weights::fingerprint(&folder))),
            folder,
        }
    }

    pub fn is_quantised(&self) -> bool {
        self.quantised.is_file()
    }

    /// Frees the room that downloaded weights take. A user's own are left alone.
    pub fn delete_downloaded_weights(&self) {
        if let ModelSource::Hub(_) = self.source {
            for file in weights::files(&self.folder) {
                // A file that stays does no harm.
                let _ = std::fs::remove_file(file);
            }
        }
    }
}

pub fn has_whole_model(folder: &Path) -> bool {
    let mut needed = weights::files(folder);
    needed.extend(REQUIRED.map(|name| folder.join(name)));
    needed.iter().all(|file| file.is_file())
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
