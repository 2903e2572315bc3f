//! From a logged body to the form that `[request]` holds: the same body, with blanks.

use super::blank::{self, TextBlank};
use super::dialect::{self, Dialect, ToolChoice};
use super::spot::{self, Spot};
use super::turns::{InlineFile, WireTurn, prompt_position, turns_of};
use super::{LoggedRequest, knobs, secrets};
use crate::json;
use crate::provider::api::reading::written;
use crate::repair::Role;
use crate::task::AppRequest;
use crate::task::settings::Settings;
use crate::wording::{Phrase, phrase};
use serde_json::Value;

/// The fields that follow `stream` under `[model]`, whatever the app sent.
pub const STREAMING: [&str; 2] = ["stream", "stream_options"];

impl LoggedRequest {
    /// The `[request]` and the settings that send this body again. `is_fixed` tells whether a
    /// part of a text is the same for every input.
    pub fn form(&self, is_fixed: &dyn Fn(&str) -> bool) -> (AppRequest, Settings) {
        let dialect = self.dialect();
        let (kept, _) = self.keepable();
        let root = Spot::root(&kept);
        let mut form = kept.clone();
        if root.at("model").is_given() {
            spot::put(&mut form, "model", blank::MODEL.into());
        }
        blank_asking(dialect, &root, &mut form);
        blank_turns(&turns_of(dialect, &root), is_fixed, &mut form);
        let settings = Settings {
            model: self.settings.model.clone(),
            mode: self.settings.mode,
            stream: self.settings.stream,
            ..knobs::blank(dialect, &mut form)
        };
        let request = AppRequest {
            api: self.api.name().into(),
            name: self.schema_name.clone(),
            mode: Some(settings.mode),
            body: json::pretty(&form) + "\n",
        };
        (request, settings)
    }

    /// The body without its streaming fields and what a task cannot hold, and the latter in words.
    pub fn keepable(&self) -> (Value, Vec<Phrase>) {
        let dialect = self.dialect();
        let root = Spot::root(&self.body);
        let mut body = without_streaming(self.body.clone());
        let mut lost = Vec::new();
        for pointer in secrets::remove(&mut body, &places_of_content(dialect, &root)) {
            lost.push(phrase!(
                "{pointer} is left out: a task holds no key, header or address",
                pointer
            ));
        }
        let files = stray_files(&turns_of(dialect, &root));
        for (pointer, reason) in &files {
            lost.push(phrase!(
                "the file at {pointer} is left out: {reason}",
                pointer,
                reason
            ));
        }
        for (pointer, _) in files.iter().rev() {
            if spot::splice(&mut body, pointer, Vec::new()).is_none() {
                spot::clear_pointer(&mut body, pointer);
            }
        }
        (body, lost)
    }
}

pub fn without_streaming(mut body: Value) -> Value {
    for field in STREAMING {
        spot::clear(&mut body, field);
    }
    body
}

/// Where a body holds what the model reads, as against what the server does.
pub fn places_of_content(dialect: &dyn Dialect, body: &Spot<'_>) -> Vec<String> {
    let places = dialect.places();
    let mut spots = vec![body.at(places.conversation)];
    spots.extend(places.system.map(|place| body.at(place)));
    let askings = dialect.tools(body).into_iter().chain(dialect.format(body));
    spots.extend(askings.filter_map(|asking| asking.schema));
    spots.into_iter().map(|spot| spot.pointer).collect()
}

/// The place of each file that no case can hold, and why.
fn stray_files(turns: &[WireTurn<'_>]) -> Vec<(String, Phrase)> {
    let prompt = prompt_position(turns);
    let mut stray = Vec::new();
    for (position, turn) in turns.iter().enumerate() {
        for file in &turn.files {
            let pointer = file.part.pointer.clone();
            if Some(position) != prompt {
                stray.push((
                    pointer,
                    phrase!("only the user's last turn takes attachments"),
                ));
            } else if file.attachment(0).is_none() {
                stray.push((pointer, phrase!("it is not an image or a PDF")));
            }
        }
    }
    stray
}

fn blank_asking(dialect: &dyn Dialect, body: &Spot<'_>, form: &mut Value) {
    let Some(asking) = dialect::asking(dialect, body) else {
        return;
    };
    // A schema in another spelling stays, and is sent for as long as it says what the task's does.
    if let Some(schema) = asking.schema
        && dialect.json_schema(&schema) == *schema.value
    {
        spot::replace(form, &schema.pointer, blank::SCHEMA);
        // Some libraries give it as the format, beside the forced tool.
        if let Some(again) = dialect.format(body).and_then(|format| format.schema)
            && again.value == schema.value
        {
            spot::replace(form, &again.pointer, blank::SCHEMA);
        }
    }
    if let Some(name) = asking.name {
        spot::replace(form, &name.pointer, blank::NAME);
        if let ToolChoice::Named(chosen) = dialect.tool_choice(body) {
            spot::replace(form, &chosen.pointer, blank::NAME);
        }
    }
}

fn blank_turns(turns: &[WireTurn<'_>], is_fixed: &dyn Fn(&str) -> bool, form: &mut Value) {
    let Some(prompt) = prompt_position(turns) else {
        return;
    };
    let mut number = 0;
    for (position, turn) in turns.iter().enumerate().take(prompt + 1) {
        if position == prompt {
            blank_texts(turn, "prompt", is_fixed, form);
            blank_files(&turn.files, form);
        } else if position == 0 && turn.role == Role::System {
            blank_texts(turn, "system", is_fixed, form);
        } else {
            number += 1;
            blank_texts(turn, &format!("message {number}"), is_fixed, form);
        }
    }
}

fn blank_texts(
    turn: &WireTurn<'_>,
    label: &str,
    is_fixed: &dyn Fn(&str) -> bool,
    form: &mut Value,
) {
    if turn.text().is_empty() {
        return;
    }
    let varies = |part: &Spot<'_>| !is_fixed(&written(part.value));
    let last = turn.texts.len().saturating_sub(1);
    let open_part = turn.texts.iter().rposition(varies).unwrap_or(last);
    for (position, part) in turn.texts.iter().enumerate() {
        let lines = written(part.value).split('\n').count();
        let blank = TextBlank {
            lines: (position != open_part).then_some(lines),
            is_json: !part.value.is_string(),
        };
        spot::replace(form, &part.pointer, blank.written(label));
    }
}

fn blank_files(files: &[InlineFile<'_>], form: &mut Value) {
    for file in files {
        blank_file(file, form);
    }
    // The last blank takes any number of files, so cases with more or fewer pages share a form.
    for pair in files.windows(2).rev() {
        let [before, last] = pair else { return };
        let part = &last.part.pointer;
        let is_repeat = form.pointer(&before.part.pointer) == form.pointer(part);
        if !is_repeat || next_item(&before.part.pointer).as_ref() != Some(part) {
            return;
        }
        spot::splice(form, part, Vec::new());
    }
}

fn next_item(pointer: &str) -> Option<String> {
    let (list, index) = pointer.rsplit_once('/')?;
    Some(format!("{list}/{}", index.parse::<usize>().ok()? + 1))
}

/// A type or a name that is not the file's own stays as the app wrote it.
fn blank_file(file: &InlineFile<'_>, form: &mut Value) {
    let Some(attachment) = file.attachment(0) else {
        return;
    };
    let (opening, base64) = file.split();
    let mut words = vec![blank::kind_of(&attachment)];
    if base64.contains(['-', '_']) {
        words.push(blank::URL_SAFE);
    }
    let opening = opening.replace(&attachment.media_type, blank::MEDIA_TYPE);
    spot::replace(form, &file.data.pointer, opening + &blank::of(&words));
    for (spot, own, blank) in [
        (&file.media_type, &attachment.media_type, blank::MEDIA_TYPE),
        (&file.name, &attachment.name, blank::NAME),
    ] {
        if let Some(spot) = spot
            && spot.text() == own
        {
            spot::replace(form, &spot.pointer, blank);
        }
    }
}
