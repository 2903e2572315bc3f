//! Holds the body that a case would send against the one that was logged.

use crate::json::{self, diff::Change};
use crate::provider::api::body_of;
use crate::provider::api::logged::{LoggedRequest, without_streaming};
use crate::provider::split_model;
use crate::repair::{Job, Loop};
use crate::task::Case;
use crate::wording::{Phrase, phrase};
use serde_json::Value;
use std::sync::Arc;

/// Each place where the first body of this case is not the logged one, in words.
pub fn differences(job: &Arc<Job>, case: &Case, logged: &LoggedRequest) -> Vec<Phrase> {
    let (expected, mut found) = logged.keepable();
    let mut sent = match first_body(job, case, logged) {
        Ok(body) => without_streaming(body),
        Err(reason) => {
            found.push(phrase!("it cannot be sent: {reason}", reason));
            return found;
        }
    };
    let (model, logged_model) = (&job.task.settings.model, &logged.settings.model);
    if let Some(fields) = sent.as_object_mut()
        && logged_model.is_empty()
    {
        // A fine-tuning line names no model, so any will do.
        fields.shift_remove("model");
    } else if sent.get("model").is_none() && split_model(model).1 != split_model(logged_model).1 {
        found.push(phrase!("the model is {model}", model));
    }
    found.extend(json::diff::changes(&expected, &sent).iter().map(in_words));
    found
}

pub(super) fn first_body(
    job: &Arc<Job>,
    case: &Case,
    logged: &LoggedRequest,
) -> Result<Value, Phrase> {
    let mut run = Loop::new(Arc::clone(job), case.clone()).map_err(|error| error.message)?;
    let plan = run.plan().map_err(|error| error.message)?;
    let call = run.call(plan);
    let (_, model) = split_model(&call.request.model);
    body_of(logged.api, model, logged.api.limit_field(""), &call)
}

/// What was logged is not told, so that all the calls that differ at one place share a line.
fn in_words(change: &Change<'_>) -> Phrase {
    let place = change.path.pointer();
    match (change.before, change.after) {
        (Some(Value::String(logged)), Some(Value::String(sent))) => {
            let sent = from_first_difference(logged, sent);
            phrase!("{place} is sent as {sent}", place, sent)
        }
        (Some(_), Some(sent)) => {
            phrase!("{place} is sent as {sent}", place, sent = json::brief(sent))
        }
        (Some(_), None) => phrase!("{place} is left out", place),
        (None, sent) => {
            let sent = json::brief(sent.unwrap_or(&Value::Null));
            phrase!("{place} is added, as {sent}", place, sent)
        }
    }
}

/// Two long texts may begin alike for more than a message shows.
fn from_first_difference(logged: &str, sent: &str) -> String {
    const CONTEXT: usize = 30;
    let pairs = logged.chars().zip(sent.chars());
    let skipped = pairs
        .take_while(|(a, b)| a == b)
        .count()
        .saturating_sub(CONTEXT);
    let mut rest = String::from(if skipped > 0 { "…" } else { "" });
    rest.extend(sent.chars().skip(skipped));
    json::brief(&rest.into())
}
