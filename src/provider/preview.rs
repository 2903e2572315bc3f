//! A request as it is sent. A call and a preview both get theirs from here.

use super::api::{self, Api, Draft};
use super::endpoint::Endpoint;
use super::strict::{self, Relaxed};
use super::{Connector, split_model};
use crate::error::{Error, Result, bail};
use crate::files;
use crate::json::{self, outline::StandIns};
use crate::repair::{Ask, Call, Message, Wire};
use crate::task::settings::Mode;
use crate::task::{AppRequest, Attachment, TaskSpec};
use crate::wording::{Phrase, phrase};
use serde_json::Value;
use std::borrow::Cow;

/// What a call would send.
pub struct Preview {
    pub api: &'static dyn Api,
    /// The URL and the headers. A key appears only as the name of its variable.
    pub wire: Wire,
    /// With the bytes of any attachment.
    pub body: Value,
}

/// A request that is ready to go.
pub(super) struct Prepared {
    pub path: String,
    pub body: Value,
    /// With their bytes in memory.
    pub files: Vec<Attachment>,
    pub default_limit: Option<u32>,
    /// The rewritten schema, in a mode that has one.
    pub relaxed: Option<Relaxed>,
    pub warnings: Vec<Phrase>,
    /// The conversation, if it is not the call's own.
    pub messages: Option<Vec<Message>>,
}

/// Where a request goes, as far as that shapes its body.
struct Recipient<'d> {
    api: &'d dyn Api,
    model: &'d str,
    limit_field: &'d str,
    extra_body: Option<&'d Value>,
}

/// The body exactly as it would be sent, or what in the call this API cannot do.
pub fn body_of(
    api: &dyn Api,
    model_name: &str,
    limit_field: &str,
    call: &Call,
) -> Result<Value, Phrase> {
    let recipient = Recipient {
        api,
        model: model_name,
        limit_field,
        extra_body: None,
    };
    Ok(recipient.prepare(call)?.body)
}

pub(super) fn prepare(endpoint: &Endpoint, call: &Call) -> Result<Prepared, Phrase> {
    let recipient = Recipient {
        api: endpoint.api,
        model: &endpoint.model,
        limit_field: &endpoint.limit_field,
        extra_body: endpoint.extra_body.as_ref(),
    };
    recipient.prepare(call)
}

/// The task's `[request]`, if it is for this API.
pub(super) fn app_for<'t>(api: &dyn Api, task: &'t TaskSpec) -> Option<&'t AppRequest> {
    task.request.as_ref().filter(|app| app.api == api.name())
}

/// Says so, if the task has a `[request]` that `provider` does not get.
fn left_out(provider: &str, task: &TaskSpec) -> Option<Phrase> {
    let app = task.request.as_ref().filter(|app| app.api != provider)?;
    Some(phrase!(
        "[request] is for the `{app}` API and is left out, so `{provider}` gets the task in \
         reask's usual form",
        app = app.api,
        provider
    ))
}

impl Recipient<'_> {
    fn ask_for_logprobs(&self, mode: Mode, body: &mut Value) -> Result<(), Phrase> {
        let advice = phrase!("remove `logprobs` from the flags, the task or the config");
        if !self.api.ask_for_logprobs(body) {
            return Err(phrase!(
                "{title}'s API gives no logprobs; {advice}",
                title = self.api.title(),
                advice
            ));
        }
        if mode == Mode::Tool {
            return Err(phrase!(
                "a tool call comes with no logprobs; use another mode, or {advice}",
                advice
            ));
        }
        Ok(())
    }

    fn prepare(&self, call: &Call) -> Result<Prepared, Phrase> {
        let app = app_for(self.api, &call.task);
        let mut relaxed = None;
        let mut default_limit = None;
        if !app.is_some_and(|app| app.asks_in(call.request.mode)) {
            relaxed = strict::for_mode(&call.schema, self.api, call.request.mode)?;
        }
        if app.is_none() {
            default_limit = self.api.abilities().required_limit;
        }
        let rewritten = relaxed.as_ref().and_then(|sent| with_stand_ins(call, sent));
        let messages = with_bytes(rewritten.as_ref().unwrap_or(&call.request.messages))?;
        let draft = Draft {
            model: self.model,
            messages: &messages,
            mode: call.request.mode,
            schema: relaxed.as_ref().map_or(&call.schema, |sent| &sent.schema),
            tool_name: call.task.tool_name(),
            max_tokens: call.request.max_tokens.or(default_limit),
            limit_field: self.limit_field,
            settings: &call.settings,
            app,
        };
        let mut body = api::body_for(self.api, &draft)?;
        api::logged::reshape(self.api, &call.task, &draft, &mut body)?;
        if call.settings.logprobs {
            self.ask_for_logprobs(call.request.mode, &mut body)?;
        }
        if let Some(extra) = self.extra_body {
            fill_in(&mut body, extra);
        }
        let mut warnings = Vec::from_iter(left_out(self.api.name(), &call.task));
        if let Some(relaxed) = &relaxed {
            warnings.extend(strict::summary(&relaxed.warnings));
        }
        Ok(Prepared {
            path: self.api.path(&draft),
            body,
            files: api::attachments(&messages).cloned().collect(),
            default_limit,
            relaxed,
            warnings,
            messages: rewritten,
        })
    }
}

/// The conversation with the examples' answers in the form that the schema sent asks for.
fn with_stand_ins(call: &Call, sent: &Relaxed) -> Option<Vec<Message>> {
    let request = &call.request;
    // Any other call goes on from turns that were sent before.
    let is_fresh = matches!(request.ask, Ask::First | Ask::Resample | Ask::Regenerate);
    if !is_fresh || request.examples.is_empty() || sent.stand_ins == StandIns::default() {
        return None;
    }
    let mut messages = request.messages.clone();
    for answer in messages.iter_mut().filter(|turn| turn.is_example_answer()) {
        let label = answer.text.parse().ok()?;
        let written = sent.stand_ins.write(&call.schema, &sent.schema, &[&label]);
        answer.text = json::one_line(written.first()?);
    }
    Some(messages)
}

/// The conversation with every attachment's bytes in memory.
fn with_bytes(messages: &[Message]) -> Result<Cow<'_, [Message]>, Phrase> {
    if api::attachments(messages).next().is_none() {
        return Ok(Cow::Borrowed(messages));
    }
    let mut messages = messages.to_vec();
    for message in &mut messages {
        files::attachment::load(&mut message.attachments).map_err(|error| error.message)?;
    }
    Ok(Cow::Owned(messages))
}

/// Adds the user's extra fields. What reask set stays, or the record would misstate the call.
fn fill_in(body: &mut Value, extra: &Value) {
    let (Value::Object(body), Value::Object(extra)) = (body, extra) else {
        return;
    };
    for (key, value) in extra {
        if let Some(own) = body.get_mut(key) {
            fill_in(own, value);
        } else {
            body.insert(key.clone(), value.clone());
        }
    }
}

impl Connector {
    /// Needs no key, and makes no call.
    pub fn preview(&self, call: &Call) -> Result<Preview> {
        let endpoint = self.address_of_model(&call.request.model)?;
        let prepared = prepare(&endpoint, call).map_err(Error::new)?;
        Ok(Preview {
            api: endpoint.api,
            wire: endpoint.shown_wire(&endpoint.url(&prepared.path)),
            body: prepared.body,
        })
    }

    /// What to say before any call: what is left out of the task, and what the schema that is
    /// sent does not let the model write.
    pub fn request_warnings(&self, task: &TaskSpec, schema: &Value) -> Vec<Phrase> {
        let settings = &task.settings;
        let Ok(Some(api)) = self.api_of(&settings.model) else {
            return Vec::new();
        };
        let mut warnings = Vec::from_iter(left_out(api.name(), task));
        if !app_for(api, task).is_some_and(|app| app.asks_in(settings.mode)) {
            for warning in self.schema_warnings(settings, schema) {
                warnings.push(phrase!(
                    "in {mode} mode, {warning}",
                    mode = settings.mode,
                    warning
                ));
            }
        }
        warnings
    }

    fn address_of_model(&self, model: &str) -> Result<Endpoint> {
        let (provider, name) = split_model(model);
        let example = api::EXAMPLE_MODEL;
        if model.is_empty() {
            bail!(
                "no model is chosen; pass one, as in --model {example}",
                example
            );
        }
        if self.api_of(model)?.is_none() {
            bail!(
                "`{provider}` makes no HTTP request; pass a model that does, such as {example}",
                provider,
                example
            );
        }
        if name.is_empty() {
            bail!(
                "the model has no name; write it as {provider}:NAME",
                provider
            );
        }
        self.address(model)
    }

    /// The endpoint of `model`, even if its key is not set.
    pub(super) fn address(&self, model: &str) -> Result<Endpoint> {
        let (provider, name) = split_model(model);
        let given = self.base_url.as_ref();
        let base_url = given
            .filter(|base| base.provider.as_ref().is_none_or(|own| own == provider))
            .map(|base| base.url.as_str());
        let config = self.config.endpoints.get(provider).cloned();
        Endpoint::even_without_key(
            api::named(provider),
            &config.unwrap_or_default(),
            name,
            base_url,
            self.environment,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repair::{Request, Role};
    use crate::task::config::Config;
    use crate::task::settings::Settings;
    use serde_json::json;

    fn call_with(file: Attachment) -> Call {
        let mut message = Message::new(Role::User, "Read it.");
        message.attachments.push(file);
        Call {
            request: Request {
                ask: Ask::First,
                model: "anthropic:m".into(),
                mode: Mode::Prompt,
                max_tokens: None,
                messages: vec![message],
                examples: Vec::new(),
                patch_paths: Vec::new(),
            },
            number: 0,
            schema: json!({}).into(),
            settings: Settings::default(),
            task: TaskSpec::default().into(),
            logged: None,
        }
    }

    #[test]
    fn a_preview_needs_no_key_but_needs_the_bytes() {
        let mut connector = Connector::new(Config::default());
        connector.environment = |_| None;
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.pdf"), "%PDF-1").unwrap();
        let file = files::attachment::read_within(folder.path(), "a.pdf").unwrap();

        let preview = connector.preview(&call_with(file.clone())).unwrap();
        let key = ("x-api-key".into(), "$ANTHROPIC_API_KEY".into());
        assert!(preview.wire.request_headers.contains(&key));
        assert!(preview.wire.url.ends_with("/v1/messages"));
        let source = &preview.body["messages"][0]["content"][0]["source"];
        assert_eq!(source["data"], "JVBERi0x");

        let recorded = serde_json::from_value(json!(file)).unwrap();
        let error = connector.preview(&call_with(recorded)).err().unwrap();
        assert!(error.message.contains("attach the file again"));
    }
}
