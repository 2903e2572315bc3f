//! Writes a conversation in the form that the model was trained on.

use super::dialect;
use crate::files;
use crate::prompt::template;
use crate::repair::Message;
use minijinja::Error;
use serde_json::{Map, Value, json};
use std::path::Path;

const SPECIAL_TOKENS: [&str; 7] = [
    "bos_token",
    "eos_token",
    "unk_token",
    "sep_token",
    "pad_token",
    "cls_token",
    "mask_token",
];

pub struct ChatTemplate {
    source: String,
    /// The text of each, by its name.
    special_tokens: Map<String, Value>,
}

impl ChatTemplate {
    /// The template in its own file, or else the one in `tokenizer_config.json`.
    pub fn find(folder: &Path, tokenizer_config: &Value) -> Option<Self> {
        let source = match files::read_text(&folder.join("chat_template.jinja")) {
            Ok(source) => source,
            Err(_) => configured_source(tokenizer_config)?.into(),
        };
        let mut special_tokens = Map::new();
        for name in SPECIAL_TOKENS {
            special_tokens.insert(name.into(), token_text(&tokenizer_config[name]).into());
        }
        Some(Self {
            source,
            special_tokens,
        })
    }

    /// The text of the token that ends a turn.
    pub fn eos_token(&self) -> &str {
        self.special_tokens["eos_token"]
            .as_str()
            .unwrap_or_default()
    }

    pub fn render(&self, messages: &[Message]) -> Result<String, Error> {
        let mut variables = Value::from(self.special_tokens.clone());
        variables["messages"] = messages
            .iter()
            .map(|message| json!({"role": message.role, "content": message.text}))
            .collect();
        variables["add_generation_prompt"] = true.into();
        // Templates ask whether these are none, which an undefined one is not.
        variables["tools"] = Value::Null;
        variables["documents"] = Value::Null;
        dialect::render(&self.source, template::value(&variables))
    }
}

/// The config holds one template, or a list of named ones.
fn configured_source(tokenizer_config: &Value) -> Option<&str> {
    let setting = &tokenizer_config["chat_template"];
    let Some(templates) = setting.as_array() else {
        return setting.as_str();
    };
    let default = templates.iter().find(|one| one["name"] == "default");
    default.or(templates.first())?["template"].as_str()
}

/// A special token is given as its text, or as an object that holds the text.
fn token_text(token: &Value) -> &str {
    token
        .as_str()
        .or(token["content"].as_str())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repair::Role;

    #[test]
    fn the_default_template_is_given_the_variables_of_transformers() {
        let source = "{{ pad_token }}{{ messages[0].content }}\
            {% if tools is not none %} with tools{% endif %}{{ eos_token }}";
        let config = json!({
            "chat_template": [
                {"name": "tool_use", "template": "other"},
                {"name": "default", "template": source},
            ],
            "pad_token": "<pad>",
            "eos_token": {"content": "</s>"},
        });
        let empty = tempfile::tempdir().unwrap();
        let template = ChatTemplate::find(empty.path(), &config).unwrap();
        let prompt = template.render(&[Message::new(Role::User, "Hi")]);
        assert_eq!(prompt.unwrap(), "<pad>Hi</s>");
    }
}
