//! Makes a generator from the files in a model's folder.

use super::chat_template::ChatTemplate;
use super::{Generator, News, Tell};
use crate::files;
use crate::provider::Failure;
use crate::provider::local::llama::{Llama, LlamaConfig};
use crate::provider::local::model_files::{CONFIG, ModelFiles};
use crate::provider::local::{unusable, weights};
use crate::wording::{phrase, tr};
use serde_json::Value;
use std::fmt::Display;
use std::path::Path;
use tokenizers::Tokenizer;

const GENERATION_CONFIG: &str = "generation_config.json";

/// What a model's small files say. Reading it fails for a model that cannot run here.
pub struct Description {
    config: LlamaConfig,
    chat_template: ChatTemplate,
    stop_tokens: Vec<u32>,
}

impl Description {
    pub fn read(folder: &Path) -> Result<Self, Failure> {
        let config = read_json(folder, CONFIG)?;
        let llama_config = LlamaConfig::new(&config).map_err(|error| cannot_use(folder, error))?;
        let tokenizer_config = read_json(folder, "tokenizer_config.json")?;
        let Some(chat_template) = ChatTemplate::find(folder, &tokenizer_config) else {
            let problem = phrase!("it has no chat template; choose an instruction-tuned model");
            return Err(cannot_use(folder, problem));
        };
        // Models differ in which file names the token that ends a turn.
        let mut stop_tokens = eos_token_ids(&config);
        if folder.join(GENERATION_CONFIG).is_file() {
            stop_tokens.extend(eos_token_ids(&read_json(folder, GENERATION_CONFIG)?));
        }
        Ok(Self {
            config: llama_config,
            chat_template,
            stop_tokens,
        })
    }
}

impl Generator {
    /// Quantises the weights first, unless an earlier run has.
    pub fn load(model_files: &ModelFiles, tell: Tell<'_>) -> Result<Self, Failure> {
        let ModelFiles {
            folder, quantised, ..
        } = model_files;
        let Description {
            config,
            chat_template,
            mut stop_tokens,
        } = Description::read(folder)?;

        if !model_files.is_quantised() {
            quantise(folder, quantised, tell)?;
            model_files.delete_downloaded_weights();
        }

        tell(News::Status(tr!("Loading the model")))?;
        let model = Llama::load(config, quantised).map_err(|error| {
            let problem = phrase!(
                "{error}; deleting {quantised} makes it anew",
                error,
                quantised = quantised.display()
            );
            cannot_use(folder, problem)
        })?;
        let tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))
            .map_err(|error| cannot_use(folder, error))?;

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
    unusable(phrase!(
        "cannot use the model in {folder}: {problem}",
        folder,
        problem
    ))
}

fn read_json(folder: &Path, name: &str) -> Result<Value, Failure> {
    let text = files::read_text(&folder.join(name)).map_err(|error| cannot_use(folder, error))?;
    text.parse()
        .map_err(|error| cannot_use(folder, format!("{name}: {error}")))
}

fn quantise(folder: &Path, target: &Path, tell: Tell<'_>) -> Result<(), Failure> {
    let go_on = |done: usize| {
        let status = tr!("Quantising the model, once only: tensor {done}", done);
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
