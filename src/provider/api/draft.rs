//! What goes into a request, and whether an API can take it.

use super::attached::{self, AttachmentRules};
use super::{Api, writing};
use crate::named::Named;
use crate::repair::{Message, Role};
use crate::task::AppRequest;
use crate::task::settings::{Mode, Reasoning, Settings};
use crate::wording::{Phrase, phrase};
use serde_json::Value;
use std::ops::RangeInclusive;

fn remove_it() -> Phrase {
    phrase!("remove it from the flags, the task or the config")
}

/// All that goes into the body of one request.
pub struct Draft<'d> {
    pub model: &'d str,
    /// With every attachment's bytes in memory.
    pub messages: &'d [Message],
    pub mode: Mode,
    pub schema: &'d Value,
    /// The name of the tool, or of the response format.
    pub tool_name: &'d str,
    pub max_tokens: Option<u32>,
    pub limit_field: &'d str,
    /// For sampling, reasoning and streaming.
    pub settings: &'d Settings,
    /// Set if the request is an app's own, for this API.
    pub app: Option<&'d AppRequest>,
}

impl Draft<'_> {
    /// A value that reask chooses by itself, which an app's request does not get.
    pub fn by_default<T>(&self, value: T) -> Option<T> {
        match self.app {
            Some(_) => None,
            None => Some(value),
        }
    }

    pub fn stop(&self) -> Option<&[String]> {
        Some(self.settings.stop.as_slice()).filter(|stop| !stop.is_empty())
    }
}

pub struct Abilities {
    pub modes: &'static [Mode],
    /// Whether it takes `temperature` and `top_p`.
    pub takes_sampling: bool,
    /// Nothing, if it takes no seed.
    pub seeds: Option<RangeInclusive<i64>>,
    pub most_stops: usize,
    pub reasoning: &'static [Reasoning],
    /// Whether a system turn may follow another kind.
    pub takes_late_system: bool,
    pub attachments: AttachmentRules,
    /// A token limit to send when the user set none, for an API that requires one.
    pub required_limit: Option<u32>,
    /// Whether a stream's event has the shape of a whole reply, so that the two look alike.
    pub streams_whole_replies: bool,
}

impl Default for Abilities {
    fn default() -> Self {
        Self {
            modes: Mode::ALL,
            takes_sampling: true,
            seeds: Some(i64::MIN..=i64::MAX),
            most_stops: usize::MAX,
            reasoning: Reasoning::ALL,
            takes_late_system: true,
            attachments: AttachmentRules::default(),
            required_limit: None,
            streams_whole_replies: false,
        }
    }
}

/// For an API that has no `minimal`.
pub const ALL_BUT_MINIMAL: &[Reasoning] = &[
    Reasoning::None,
    Reasoning::Low,
    Reasoning::Medium,
    Reasoning::High,
];

/// The body to send, or what in the draft this API cannot do.
pub fn body_for(api: &dyn Api, draft: &Draft<'_>) -> Result<Value, Phrase> {
    let abilities = api.abilities();
    let title = api.title();
    // An app may use an older version of the API, or a server that takes more.
    if draft.app.is_none() {
        check_sampling(title, &abilities, draft.settings)?;
    }
    check_spelling(title, &abilities, draft.settings)?;
    if !abilities.modes.contains(&draft.mode) {
        let advice = any_of(abilities.modes.iter().map(|mode| mode.name()));
        return Err(phrase!(
            "{title} has no {mode} mode; use {advice}",
            title,
            mode = draft.mode,
            advice
        ));
    }
    let (_, later) = writing::split_system(draft.messages);
    if !abilities.takes_late_system && later.iter().any(|turn| turn.role == Role::System) {
        return Err(phrase!(
            "{title}'s API takes system text only before the other turns; move that turn to the \
             top of [[messages]], or give it the role `user`",
            title
        ));
    }
    attached::check(title, &abilities.attachments, draft.messages)?;
    Ok(api.body(draft))
}

/// Refuses what the API has a field for, and would turn down.
fn check_sampling(title: &str, abilities: &Abilities, settings: &Settings) -> Result<(), Phrase> {
    for (name, value) in [
        ("temperature", settings.temperature),
        ("top_p", settings.top_p),
    ] {
        if value.is_some() && !abilities.takes_sampling {
            return Err(phrase!(
                "{title}'s API takes no {name}; {advice}",
                title,
                name,
                advice = remove_it()
            ));
        }
    }
    let stops = settings.stop.len();
    let most = abilities.most_stops;
    if most > 0 && stops > most {
        return Err(phrase!(
            "{title}'s API takes at most {most} stop sequences, and `stop` has {stops}; remove \
             some",
            title,
            most,
            stops
        ));
    }
    if let Some(seed) = settings.seed
        && let Some(seeds) = &abilities.seeds
        && !seeds.contains(&seed)
    {
        return Err(phrase!(
            "seed is {seed}; give {title}'s API one from {start} to {end}",
            seed,
            title,
            start = seeds.start(),
            end = seeds.end()
        ));
    }
    Ok(())
}

/// Refuses what the API has no way to say.
fn check_spelling(title: &str, abilities: &Abilities, settings: &Settings) -> Result<(), Phrase> {
    if settings.seed.is_some() && abilities.seeds.is_none() {
        return Err(phrase!(
            "{title}'s API takes no seed; {advice}",
            title,
            advice = remove_it()
        ));
    }
    if !settings.stop.is_empty() && abilities.most_stops == 0 {
        return Err(phrase!(
            "{title}'s API takes no stop; {advice}",
            title,
            advice = remove_it()
        ));
    }
    if let Some(level) = settings.reasoning
        && !abilities.reasoning.contains(&level)
    {
        let advice = any_of(abilities.reasoning.iter().map(|level| level.name()));
        return Err(phrase!(
            "{title}'s API has no reasoning level `{level}`; use {advice}",
            title,
            level,
            advice
        ));
    }
    Ok(())
}

/// `a, b or c`.
pub fn any_of<'n>(names: impl Iterator<Item = &'n str>) -> Phrase {
    let mut others: Vec<&str> = names.collect();
    let last = others.pop().unwrap_or_default();
    if others.is_empty() {
        return last.into();
    }
    phrase!("{others} or {last}", others = others.join(", "), last)
}
