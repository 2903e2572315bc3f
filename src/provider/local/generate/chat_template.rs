//! Writes a conversation in the form that the model was trained on.

use crate::prompt::template;
use crate::repair::Message;
use crate::{files, limits};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, Error, ErrorKind};
use serde_json::{Value, json};
use std::path::Path;

pub struct ChatTemplate {
    source: String,
    bos_token: String,
    eos_token: String,
}

impl ChatTemplate {
    /// The template in its own file, or else the one in `tokenizer_config.json`.
    pub fn find(folder: &Path, tokenizer_config: &Value) -> Option<Self> {
        let source = match files::read_text(&folder.join("chat_template.jinja")) {
            Ok(source) => source,
            Err(_) => configured_source(tokenizer_config)?.into(),
        };
        Some(Self {
            source,
            bos_token: token_text(&tokenizer_config["bos_token"]).into(),
            eos_token: token_text(&tokenizer_config["eos_token"]).into(),
        })
    }

    /// The text of the token that ends a turn.
    pub fn eos_token(&self) -> &str {
        &self.eos_token
    }

    pub fn render(&self, messages: &[Message]) -> Result<String, Error> {
        // Templates are written for the settings and the function that transformers gives them.
        let syntax = SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build()?;
        let mut environment = Environment::new();
        environment.set_syntax(syntax);
        environment.add_function("raise_exception", raise_exception);
        environment.set_fuel(Some(limits::TEMPLATE_STEPS));

        let messages: Value = messages
            .iter()
            .map(|message| json!({"role": message.role, "content": message.text}))
            .collect();
        let variables = json!({
            "messages": messages,
            "add_generation_prompt": true,
            "bos_token": self.bos_token,
            "eos_token": self.eos_token,
        });
        environment.render_str(&self.source, template::value(&variables))
    }
}

fn raise_exception(message: String) -> Result<String, Error> {
    Err(Error::new(ErrorKind::InvalidOperation, message))
}

/// The config holds one template, or a list of named ones, of which the first is taken.
fn configured_source(tokenizer_config: &Value) -> Option<&str> {
    let setting = &tokenizer_config["chat_template"];
    setting.as_str().or(setting[0]["template"].as_str())
}

/// A special token is given as its text, or as an object that holds the text.
fn token_text(token: &Value) -> &str {
    token
        .as_str()
        .or(token["content"].as_str())
        .unwrap_or_default()
}
