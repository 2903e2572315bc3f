//! Makes a generator from the files in a model's folder.

use super::chat_template::ChatTemplate;
use super::{Generator, News, Tell};
use crate::files;
use crate::provider::Failure;
use crate::provider::local::llama::{Llama, LlamaConfig};
use crate::provider::local::model_files::ModelFiles;
use crate::provider::local::{unusable, weights};
use serde_json::Value;
use std::fmt::Display;
use std::path::Path;
use tokenizers::Tokenizer;

impl Generator {
    /// Quantises the weights first, unless an earlier run has.
    pub fn load(model_files: &ModelFiles, tell: Tell<'_>) -> Result<Self, Failure> {
        let ModelFiles {
            folder, quantised, ..
        } = model_files;
        let config = read_json(folder, "config.json")?;
        let tokenizer_config = read_json(folder, "tokenizer_config.json")?;
        let llama_config = llama_config(folder, &config)?;
        let Some(chat_template) = ChatTemplate::find(folder, &tokenizer_config) else {
            let problem = "it has no chat template; choose an instruction-tuned model";
            return Err(cannot_use(folder, problem));
        };

        if !model_files.is_quantised() {
            quantise(folder, quantised, tell)?;
            model_files.delete_downloaded_weights();
        }

        tell(News::Status("Loading the model".into()))?;
        let model = Llama::load(llama_config, quantised).map_err(|error| {
            let problem = format!("{error}; deleting {} makes it anew", quantised.display());
            cannot_use(folder, problem)
        })?;
        let tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))
            .map_err(|error| cannot_use(folder, error))?;

        // Models differ in which file names the token that ends a turn.
        let mut stop_tokens = eos_token_ids(&config);
        if let Ok(generation_config) = read_json(folder, "generation_config.json") {
            stop_tokens.extend(eos_token_ids(&generation_config));
        }
        if let Some(id) = tokenizer.token_to_id(chat_template.eos_token()) {
            stop_tokens.push(id);
        }

        Ok(Self {
            model,
            tokenizer,
            chat_template,
            stop_tokens,
        })
    }
}

fn cannot_use(folder: &Path, problem: impl Display) -> Failure {
    let folder = folder.display();
    unusable(format!("cannot use the model in {folder}: {problem}"))
}

fn read_json(folder: &Path, name: &str) -> Result<Value, Failure> {
    let text = files::read_text(&folder.join(name)).map_err(|error| cannot_use(folder, error))?;
    text.parse()
        .map_err(|error| cannot_use(folder, format!("{name}: {error}")))
}

fn llama_config(folder: &Path, config: &Value) -> Result<LlamaConfig, Failure> {
    let config: LlamaConfig = serde_json::from_str(&config.to_string()).map_err(|error| {
        let problem = format!("its config.json is not a Llama's ({error})");
        cannot_use(folder, problem)
    })?;
    config
        .require_llama()
        .map_err(|error| cannot_use(folder, error))?;
    Ok(config)
}

fn quantise(folder: &Path, target: &Path, tell: Tell<'_>) -> Result<(), Failure> {
    let go_on = |done: usize| {
        let status = format!("Quantising the model, once only: tensor {done}");
        tell(News::Status(status)).is_ok()
    };
    weights::quantise(folder, target, &go_on).map_err(|error| cannot_use(folder, error))
}

/// `eos_token_id` is one id or a list of them.
fn eos_token_ids(config: &Value) -> Vec<u32> {
    let ids = match &config["eos_token_id"] {
        Value::Array(ids) => ids.as_slice(),
        id => std::slice::from_ref(id),
    };
    ids.iter()
        .filter_map(Value::as_u64)
        .filter_map(|id| u32::try_from(id).ok())
        .collect()
}
