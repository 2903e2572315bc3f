//! The settings that a body holds.

use super::blank;
use super::dialect::{BodyPlaces, Dialect, Knob};
use super::spot::{self, Spot};
use crate::json;
use crate::named::Named;
use crate::provider::api::{Draft, body_for};
use crate::task::AppRequest;
use crate::task::settings::{Mode, Reasoning, Settings};
use serde::Deserialize;
use serde_json::Value;

/// Takes each value that a setting can hold, and leaves the others.
pub fn read(places: &BodyPlaces, body: &Spot<'_>, settings: &mut Settings) {
    for (knob, places) in places.settings {
        if let Some(spot) = first_given(body, places)
            && let Some(changed) = with(settings, *knob, spot.value)
        {
            *settings = changed;
        }
    }
}

fn first_given<'v>(body: &Spot<'v>, places: &[&str]) -> Option<Spot<'v>> {
    places.iter().find_map(|place| body.at(place).given())
}

/// Nothing, if the value is not one that the setting can hold.
fn with(settings: &Settings, knob: Knob, value: &Value) -> Option<Settings> {
    let mut settings = settings.clone();
    match knob {
        Knob::MaxTokens => settings.max_tokens = Some(value.as_u64()?.try_into().ok()?),
        Knob::Temperature => settings.temperature = Some(value.as_f64()?),
        Knob::TopP => settings.top_p = Some(value.as_f64()?),
        Knob::Seed => settings.seed = Some(value.as_i64()?),
        Knob::Stop => settings.stop = Vec::deserialize(value).ok()?,
        Knob::Reasoning => settings.reasoning = Some(reasoning_of(value)?),
    }
    settings.validate().ok()?;
    Some(settings)
}

fn reasoning_of(value: &Value) -> Option<Reasoning> {
    if *value == false || *value == 0 || value["type"] == "disabled" {
        return Some(Reasoning::None);
    }
    Reasoning::from_name(&value.as_str()?.to_lowercase())
}

/// Leaves a blank for each setting that would be sent just as the app sent it, and gives those.
/// Any other stays in the form as it is.
pub fn blank(dialect: &dyn Dialect, form: &mut Value) -> Settings {
    let mut settings = Settings::default();
    for (knob, places) in dialect.places().settings {
        let Some(changed) = first_given(&Spot::root(form), places)
            .and_then(|spot| with(&settings, *knob, spot.value))
        else {
            continue;
        };
        let mut blanked = form.clone();
        for place in *places {
            if Spot::root(form).at(place).is_given() {
                spot::put(&mut blanked, place, blank::of(&[knob.name()]).into());
            }
        }
        let mut again = blanked.clone();
        fill(*knob, places, &own_body(dialect, &changed), &mut again);
        if json::same(&again, form) {
            *form = blanked;
            settings = changed;
        }
    }
    settings
}

/// Null, if the API has no way to say these settings.
fn own_body(dialect: &dyn Dialect, settings: &Settings) -> Value {
    let api = dialect.api();
    let draft = Draft {
        model: "",
        messages: &[],
        mode: Mode::Prompt,
        schema: &Value::Null,
        tool_name: "",
        max_tokens: settings.max_tokens,
        limit_field: api.limit_field(""),
        settings,
        app: Some(&AppRequest::default()),
    };
    body_for(api, &draft).unwrap_or_default()
}

/// A setting that is set replaces whatever the form says of it. One that is not loses its blank.
pub fn fill(knob: Knob, places: &[&str], own: &Value, body: &mut Value) {
    let blank = blank::of(&[knob.name()]);
    let is_blank = |body: &Value, place: &str| Spot::root(body).at(place).text() == blank;
    let own = Spot::root(own);
    let setting = first_given(&own, places);
    // The limit has two names for one value, and the app's is kept.
    let keeps_name = knob == Knob::MaxTokens && places.iter().any(|place| is_blank(body, place));
    for place in places {
        let value = if keeps_name {
            setting.clone().filter(|_| is_blank(body, place))
        } else {
            own.at(place).given()
        };
        let is_overruled = setting.is_some() && Spot::root(body).at(place).is_given();
        if let Some(value) = value {
            spot::put(body, place, value.value.clone());
        } else if is_overruled || is_blank(body, place) {
            spot::clear(body, place);
        }
    }
}
