//! The key that an eval resumes by, from a written list of what can change an answer.
//!
//! Users' `--out` files hold these keys, so the bytes that are hashed must stay as they are.
//! The patterns below name every field, and a new one does not compile until it is placed:
//! with `unless` and its default if it can change an answer, and as `_` if it cannot. A task that
//! does not use the new setting then keeps its keys. `tests/it/keys.rs` pins them.

use crate::json::canonical;
use crate::task::settings::Settings;
use crate::task::{Attachment, Case, Rule, Shown, TaskSpec, Vars};
use crate::text;
use serde::Serialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

const KEY_BYTES: usize = 16;

/// Has hashed the task, so that each case costs only its own text.
#[derive(Debug)]
pub struct KeyMaker {
    task: Sha256,
    takes_logged_reply: bool,
}

impl KeyMaker {
    pub fn new(task: &TaskSpec) -> Self {
        Self {
            task: Sha256::new_with_prefix(hashed_task(task).to_string()),
            takes_logged_reply: task.settings.takes_logged_reply(),
        }
    }

    /// Of the examples, only those that this case is shown can change its answer.
    pub fn key(&self, case: &Case, shown: &Shown, sample: usize) -> String {
        let Shown { examples, hints } = shown;
        let Case {
            id: _,
            input,
            vars,
            blank: _,
            expect: _,
            attach: _,
            attachments,
            reply,
            reply_was,
        } = case;
        let mut hash = self.task.clone();
        hash.update(json!([input, canonical(&vars.clone().into()), sample]).to_string());
        let mut list = HashedList::default();
        list.unless_default("attachments", &hashes(attachments));
        list.unless_default(
            "examples",
            &examples.iter().map(hashed_example).collect::<Vec<_>>(),
        );
        list.unless_default("hints", hints);
        if self.takes_logged_reply {
            list.unless_default("reply", reply);
            list.unless_default("reply_was", reply_was);
        }
        if !list.0.is_empty() {
            hash.update(Value::from(list.0).to_string());
        }
        let hash = hash.finalize();
        text::hex(&hash[..KEY_BYTES])
    }
}

fn hashes(files: &[Attachment]) -> Vec<&String> {
    files.iter().map(|file| &file.sha256).collect()
}

fn hashed_example(example: &Case) -> Value {
    json!([
        example.input,
        example.vars,
        example.expect,
        hashes(&example.attachments)
    ])
}

fn hashed_task(task: &TaskSpec) -> Value {
    let TaskSpec {
        name: _,
        system,
        messages,
        prompt,
        schema,
        schema_files,
        schema_style,
        output_rules,
        language,
        assert_formats,
        max_input_chars,
        vars,
        rules,
        feedback,
        default,
        settings,
        request,
        examples: _,
        score: _,
        validator,
    } = task;
    let rules: Vec<Value> = rules.iter().map(hashed_rule).collect();
    let mut list = HashedList::default();
    list.placeholder("name", "");
    list.unless_default("system", system);
    list.always("prompt", prompt);
    list.always("schema", schema);
    list.unless_default("schema_files", schema_files);
    list.always("schema_style", schema_style);
    list.always("assert_formats", assert_formats);
    list.unless_default("max_input_chars", max_input_chars);
    list.unless_default("vars", &hashed_vars(vars));
    list.unless_default("rules", &rules);
    list.unless_default("feedback", feedback);
    list.unless_default("default", default);
    list.always("settings", hashed_settings(settings));
    list.unless_default("messages", messages);
    list.unless_default("request", request);
    let command = validator.as_ref().map(|validator| &validator.command);
    list.unless_default("validator", &command);
    list.unless_default("output_rules", output_rules);
    list.unless_default("language", language);
    list.0.into()
}

/// Version 1 read a task's decimals as floats, and so hashed `19.90` as `19.9`.
fn hashed_vars(vars: &Vars) -> Vars {
    let hashed = |(name, value): (&String, &Value)| (name.clone(), with_floats(value));
    vars.iter().map(hashed).collect()
}

fn with_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => json!(number.as_f64()),
        Value::Array(items) => items.iter().map(with_floats).collect(),
        Value::Object(members) => hashed_vars(members).into(),
        other => other.clone(),
    }
}

fn hashed_rule(rule: &Rule) -> Value {
    let Rule {
        path,
        check,
        message,
        may_remove,
    } = rule;
    let mut list = HashedList::default();
    list.unless_default("path", path);
    list.always("check", check);
    list.unless_default("message", message);
    list.unless_default("may_remove", may_remove);
    list.0.into()
}

fn hashed_settings(settings: &Settings) -> Value {
    let Settings {
        model,
        mode,
        max_tokens,
        temperature,
        top_p,
        seed,
        stop,
        reasoning,
        logprobs,
        stream: _,
        timeout_seconds: _,
        max_attempts,
        strategy,
        on_truncation,
        on_damage,
        on_exhausted,
        require_approval,
        max_tokens_ceiling,
        transport_retries: _,
        max_total_tokens,
        max_seconds,
        max_cost,
    } = settings;
    let mut list = HashedList::default();
    list.always("model", model);
    list.always("mode", mode);
    list.always("max_tokens", max_tokens);
    list.always("temperature", temperature);
    list.placeholder("stream", true);
    list.placeholder("timeout_seconds", 120.0);
    list.always("max_attempts", max_attempts);
    list.always("strategy", strategy);
    list.always("on_truncation", on_truncation);
    list.always("on_damage", on_damage);
    list.always("on_exhausted", on_exhausted);
    list.always("require_approval", require_approval);
    list.always("max_tokens_ceiling", max_tokens_ceiling);
    list.placeholder("transport_retries", 2);
    list.always("max_total_tokens", max_total_tokens);
    list.always("max_seconds", max_seconds);
    list.always("max_cost", max_cost);
    list.unless_default("top_p", top_p);
    list.unless_default("seed", seed);
    list.unless_default("stop", stop);
    list.unless_default("reasoning", reasoning);
    list.unless_default("logprobs", logprobs);
    list.0.into()
}

#[derive(Default)]
struct HashedList(Map<String, Value>);

impl HashedList {
    /// Only for what version 1 hashed. Another use would change every key.
    fn always(&mut self, name: &str, value: impl Serialize) {
        self.0.insert(name.into(), json!(value));
    }

    /// Version 1 hashed this fixed value in the place of a setting that cannot change an answer.
    fn placeholder(&mut self, name: &str, value: impl Serialize) {
        self.always(name, value);
    }

    /// For a setting whose default is to be absent or empty.
    fn unless_default<T: Serialize + Default + PartialEq>(&mut self, name: &str, value: &T) {
        self.unless(name, value, &T::default());
    }

    /// For a setting with any default, which `usual` is.
    fn unless<T: Serialize + PartialEq>(&mut self, name: &str, value: &T, usual: &T) {
        if value != usual {
            self.always(name, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_setting_is_hashed_only_once_it_is_set() {
        let mut list = HashedList::default();
        list.unless_default("top_p", &None::<f64>);
        list.unless_default("stop", &Vec::<String>::new());
        list.unless("examples", &8, &8);
        assert!(list.0.is_empty());
        list.unless_default("seed", &Some(0));
        assert_eq!(Value::from(list.0), json!({"seed": 0}));
    }
}
