//! The settings that a body holds.

use super::dialect::{BodyPlaces, Knob};
use super::spot::Spot;
use crate::named::Named;
use crate::task::settings::{Reasoning, Settings};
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

pub fn first_given<'v>(body: &Spot<'v>, places: &[&str]) -> Option<Spot<'v>> {
    places.iter().find_map(|place| body.at(place).given())
}

/// Nothing, if the value is not one that the setting can hold.
pub fn with(settings: &Settings, knob: Knob, value: &Value) -> Option<Settings> {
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
