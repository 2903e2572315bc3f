//! Gets a model's files from Hugging Face, or from a mirror of it.

mod client;
mod download;
mod variables;

pub use download::fetch;
pub use variables::HubVariables;
