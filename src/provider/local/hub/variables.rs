//! The environment variables that the hub's own tools read, with the same meanings.

use crate::provider::endpoint::Environment;
use std::path::{Path, PathBuf};

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";

/// Each is read when it is needed, so that the token is held nowhere else.
#[derive(Clone, Copy)]
pub struct HubVariables(pub Environment);

impl HubVariables {
    pub fn endpoint(self) -> String {
        self.first_set(&["HF_ENDPOINT"])
            .unwrap_or_else(|| DEFAULT_ENDPOINT.into())
    }

    pub fn token(self) -> Option<String> {
        self.first_set(&["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"])
    }

    pub fn is_offline(self) -> bool {
        let value = self.first_set(&["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"]);
        let value = value.unwrap_or_default().to_lowercase();
        matches!(value.as_str(), "1" | "on" | "yes" | "true")
    }

    /// The folder in which the hub's own tools keep the main branch of `model`.
    pub fn snapshot(self, model: &str) -> Option<PathBuf> {
        let name = format!("models--{}", model.replace('/', "--"));
        let repository = self.cache()?.join(name);
        let commit = std::fs::read_to_string(repository.join("refs/main")).ok()?;
        Some(repository.join("snapshots").join(commit.trim()))
    }

    fn cache(self) -> Option<PathBuf> {
        if let Some(cache) = self.folder(&["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"]) {
            return Some(cache);
        }
        if let Some(home) = self.folder(&["HF_HOME"]) {
            return Some(home.join("hub"));
        }
        let caches = match self.folder(&["XDG_CACHE_HOME"]) {
            Some(caches) => caches,
            None => self.home()?.join(".cache"),
        };
        Some(caches.join("huggingface/hub"))
    }

    fn folder(self, names: &[&str]) -> Option<PathBuf> {
        let value = self.first_set(names)?;
        match Path::new(&value).strip_prefix("~") {
            Ok(rest) => Some(self.home()?.join(rest)),
            Err(_) => Some(value.into()),
        }
    }

    fn home(self) -> Option<PathBuf> {
        self.first_set(&["HOME", "USERPROFILE"]).map(PathBuf::from)
    }

    /// A variable that is set to blanks counts as not set.
    fn first_set(self, names: &[&str]) -> Option<String> {
        names
            .iter()
            .filter_map(|name| self.0(name))
            .map(|value| value.trim().to_owned())
            .find(|value| !value.is_empty())
    }
}
