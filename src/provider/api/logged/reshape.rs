//! From the form in `[request]` to a body. Where the two disagree, the rest of the task wins.

use super::conversation::Filling;
use super::dialect::{self, Dialect, dialect_of};
use super::form::{STREAMING, places_of_content};
use super::spot::{self, Spot};
use super::{blank, knobs, secrets};
use crate::json;
use crate::provider::api::{Api, Draft};
use crate::task::TaskSpec;
use crate::task::settings::Mode;
use crate::wording::{Phrase, phrase};
use serde_json::Value;

/// Makes a body that reask built for `api` into the one that the app sends.
pub fn reshape(
    api: &dyn Api,
    task: &TaskSpec,
    draft: &Draft<'_>,
    body: &mut Value,
) -> Result<(), Phrase> {
    let (Some(app), Some(dialect)) = (draft.app, dialect_of(api)) else {
        return Ok(());
    };
    if app.body.trim().is_empty() {
        return Ok(());
    }
    // The form has no blanks for examples, so they are put in once it is filled.
    let turns = draft.messages.iter().cloned();
    let (examples, others): (Vec<_>, Vec<_>) = turns.partition(|turn| turn.example.is_some());
    let draft = &Draft {
        messages: &others,
        ..*draft
    };
    if !examples.is_empty() {
        *body = api.body(draft);
    }
    let own = &*body;
    let form = read_form(dialect, &app.body)?;
    let mut filled = form.clone();
    if own.get("model").or(form.get("model")).is_some() {
        spot::put(&mut filled, "model", draft.model.into());
    }
    for field in STREAMING {
        spot::copy(&mut filled, own, field);
    }
    for (knob, places) in dialect.places().settings {
        knobs::fill(*knob, places, own, &mut filled);
    }
    fill_asking(dialect, draft, own, &mut filled);
    let filling = Filling {
        dialect,
        draft,
        form: &form,
        own,
        examples: &examples,
    };
    filling.fill(&task.messages, &mut filled)?;
    *body = filled;
    Ok(())
}

fn read_form(dialect: &dyn Dialect, text: &str) -> Result<Value, Phrase> {
    let advice = phrase!("mend it, or remove it to send reask's own form");
    let mut form = match text.parse::<Value>() {
        Ok(form) if form.is_object() => form,
        Ok(_) => {
            return Err(phrase!(
                "`body` under [request] is no object; {advice}",
                advice
            ));
        }
        Err(error) => {
            return Err(phrase!(
                "`body` under [request] is not JSON ({error}); {advice}",
                error,
                advice
            ));
        }
    };
    let spared = places_of_content(dialect, &Spot::root(&form));
    if let Some(pointer) = secrets::remove(&mut form, &spared).first() {
        return Err(phrase!(
            "`body` under [request] has {pointer}, and a task may hold no key, header or address; \
             move it to the endpoint's `extra_body` in your config",
            pointer
        ));
    }
    Ok(form)
}

/// Keeps the app's way to ask for JSON while it has the task's mode and schema.
fn fill_asking(dialect: &dyn Dialect, draft: &Draft<'_>, own: &Value, body: &mut Value) {
    for mode in [Mode::Strict, Mode::Tool] {
        for place in places_of_mode(dialect, mode) {
            let pointer = Spot::root(body).at(place).pointer;
            if let Some(field) = body.pointer_mut(&pointer) {
                fill_schema_and_name(field, draft);
            }
        }
    }
    let asking = dialect::asking(dialect, &Spot::root(body));
    let mode = asking.as_ref().map_or(Mode::Prompt, |asking| asking.mode);
    let schema = asking.and_then(|asking| asking.schema);
    let is_tasks = |schema| json::same(&dialect.json_schema(&schema), draft.schema);
    if mode == draft.mode && schema.is_none_or(is_tasks) {
        return;
    }
    let formats = dialect.places().format.iter();
    for place in formats.chain(places_of_mode(dialect, mode)) {
        spot::clear(body, place);
    }
    for place in places_of_mode(dialect, draft.mode) {
        spot::copy(body, own, place);
    }
}

fn places_of_mode(dialect: &dyn Dialect, mode: Mode) -> &'static [&'static str] {
    match mode {
        Mode::Prompt => &[],
        Mode::Json | Mode::Strict => dialect.places().format,
        Mode::Tool => dialect.places().tools,
    }
}

fn fill_schema_and_name(value: &mut Value, draft: &Draft<'_>) {
    match value {
        Value::String(text) if text == blank::SCHEMA => *value = draft.schema.clone(),
        Value::String(text) if text == blank::NAME => *value = draft.tool_name.into(),
        Value::Array(items) => {
            for item in items {
                fill_schema_and_name(item, draft);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                // These hold the app's own words, which may look like a blank.
                if key != "description" && key != "properties" {
                    fill_schema_and_name(member, draft);
                }
            }
        }
        _ => {}
    }
}
