//! Fills the turns of a form. A text that no longer fits its blanks is sent in reask's own way.

use super::blank::{self, TextBlank};
use super::dialect::Dialect;
use super::spot::{self, Spot};
use super::turns::{InlineFile, TurnPurpose, WireTurn, prompt_position, turns_of};
use crate::provider::api::Draft;
use crate::repair::{Message, Role};
use crate::task::{Attachment, FixedTurn};
use crate::wording::{Phrase, phrase};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use serde_json::Value;

pub struct Filling<'f> {
    pub dialect: &'f dyn Dialect,
    pub draft: &'f Draft<'f>,
    pub form: &'f Value,
    /// The body as reask built it.
    pub own: &'f Value,
    pub examples: &'f [Message],
}

/// Something for each of the system text, the fixed turns and the prompt.
struct Thirds<T> {
    system: T,
    turns: T,
    prompt: T,
}

impl<'t, T> Thirds<&'t [T]> {
    fn cut(all: &'t [T], turns_start: usize, prompt_start: usize) -> Self {
        let (before, prompt) = all.split_at(prompt_start.min(all.len()));
        let (system, turns) = before.split_at(turns_start.min(before.len()));
        Self {
            system,
            turns,
            prompt,
        }
    }
}

impl Filling<'_> {
    pub fn fill(&self, fixed: &[FixedTurn], body: &mut Value) -> Result<(), Phrase> {
        let all_blanks = turns_of(self.dialect, &Spot::root(self.form));
        let blanks = self.thirds_of_form(&all_blanks)?;
        let opening = opening_of(self.draft.messages, fixed);
        let prompt_start = opening.len().saturating_sub(1);
        let turns_start = prompt_start.saturating_sub(fixed.len());
        let texts = Thirds::cut(opening, turns_start, prompt_start);
        let fits = self.fill_blanks(&blanks, &texts, body);

        let app_items = self.items(body);
        let system_end = blanks.system.last().map_or(0, |turn| turn.items.end);
        let app_prompt = blanks.prompt.first().map_or(0, |turn| turn.items.start);
        let app = Thirds::cut(&app_items, system_end, app_prompt);
        let own_items = self.items(self.own);
        let (own_opening, repairs) = own_items.split_at(self.items_in(opening, &own_items));
        let own_prompt = own_opening.len().saturating_sub(1);
        let own = Thirds::cut(
            own_opening,
            own_prompt.saturating_sub(fixed.len()),
            own_prompt,
        );

        let places = self.dialect.places();
        if let Some(place) = places.system
            && !fits.system
        {
            spot::copy(body, self.own, place);
        }
        let is_lone = !Spot::root(body).at(places.conversation).value.is_array();
        let needs_own_system = !fits.system && !own.system.is_empty();
        let examples = self.items_of(self.examples);
        let has_more_turns = !fixed.is_empty() || !examples.is_empty() || !repairs.is_empty();
        let needs_list = needs_own_system || has_more_turns;
        if is_lone && fits.prompt && !needs_list {
            return Ok(());
        }
        let items = [
            if fits.system { app.system } else { own.system },
            if fits.turns { app.turns } else { own.turns },
            &examples,
            // A bare string is no item of a list.
            if fits.prompt && app.prompt.iter().all(Value::is_object) {
                app.prompt
            } else {
                own.prompt
            },
            repairs,
        ];
        spot::put(body, places.conversation, items.concat().into());
        Ok(())
    }

    /// Whatever follows the prompt, such as a prefill, has no blanks and is sent as it stands.
    fn thirds_of_form<'t, 'v>(
        &self,
        turns: &'t [WireTurn<'v>],
    ) -> Result<Thirds<&'t [WireTurn<'v>]>, Phrase> {
        let Some(opening) = prompt_position(turns).and_then(|prompt| turns.get(..=prompt)) else {
            let place = self.dialect.places().conversation;
            return Err(phrase!(
                "`body` under [request] has no user's turn in `{place}`; add one whose text is \
                 \"<prompt>\"",
                place
            ));
        };
        for text in opening.iter().flat_map(|turn| &turn.texts) {
            if text.value.as_str().and_then(TextBlank::read).is_none() {
                return Err(phrase!(
                    "`body` under [request] has a text at {pointer}; move it to `system`, \
                     [[messages]] or `prompt`, and leave a blank such as \"<prompt>\"",
                    pointer = text.pointer
                ));
            }
        }
        let has_system = opening
            .first()
            .is_some_and(|turn| turn.role == Role::System);
        Ok(Thirds::cut(opening, has_system.into(), opening.len() - 1))
    }

    /// Says which of the three could be filled.
    fn fill_blanks(
        &self,
        blanks: &Thirds<&[WireTurn<'_>]>,
        texts: &Thirds<&[Message]>,
        body: &mut Value,
    ) -> Thirds<bool> {
        let mut fits = Thirds {
            system: fill_turns(blanks.system, texts.system, body),
            turns: fill_turns(blanks.turns, texts.turns, body),
            prompt: fill_turns(blanks.prompt, texts.prompt, body),
        };
        if texts.system.is_empty() {
            fits.system = blanks.system.iter().all(|turn| turn.text().is_empty());
        }
        let uses_tool = |turn: &WireTurn<'_>| turn.purpose != TurnPurpose::Talk;
        let has_tools = |body| Spot::root(body).at("tools").is_given();
        if blanks.turns.iter().any(uses_tool) && has_tools(self.form) && !has_tools(body) {
            fits.turns = false;
        }
        // A tool's result cannot be sent without its call, nor the call without it.
        if blanks.prompt.iter().any(uses_tool) && fits.turns != fits.prompt {
            (fits.turns, fits.prompt) = (false, false);
        }
        // Some APIs take every leading system turn as part of the system text.
        let leads = texts.turns.first().map(|turn| turn.role);
        if leads == Some(Role::System) && fits.system != fits.turns {
            (fits.system, fits.turns) = (false, false);
            fits.prompt &= !blanks.prompt.iter().any(uses_tool);
        }
        fits
    }

    fn items(&self, body: &Value) -> Vec<Value> {
        let conversation = Spot::root(body).at(self.dialect.places().conversation);
        let items = conversation.items().into_iter();
        items.map(|item| item.value.clone()).collect()
    }

    /// How many of reask's own items the opening takes.
    fn items_in(&self, opening: &[Message], own_items: &[Value]) -> usize {
        let later = self.draft.messages.get(opening.len()..).unwrap_or_default();
        own_items.len().saturating_sub(self.items_of(later).len())
    }

    /// These turns as reask would send them.
    fn items_of(&self, messages: &[Message]) -> Vec<Value> {
        if messages.is_empty() {
            return Vec::new();
        }
        let draft = Draft {
            messages,
            ..*self.draft
        };
        self.items(&self.dialect.api().body(&draft))
    }
}

/// The messages up to the prompt. A system text that renders as nothing is not among them.
fn opening_of<'m>(messages: &'m [Message], fixed: &[FixedTurn]) -> &'m [Message] {
    let is_system = |role: &Role| *role == Role::System;
    let sent = messages.iter().map(|turn| turn.role).take_while(is_system);
    let written = fixed.iter().map(|turn| turn.role).take_while(is_system);
    let has_system = sent.count() > written.count();
    let count = usize::from(has_system) + fixed.len() + 1;
    messages.get(..count).unwrap_or(messages)
}

fn fill_turns(blanks: &[WireTurn<'_>], messages: &[Message], body: &mut Value) -> bool {
    let mut pairs = blanks.iter().zip(messages);
    blanks.len() == messages.len()
        && pairs.all(|(turn, message)| fill_turn(turn, message, body).is_some())
}

fn fill_turn(turn: &WireTurn<'_>, message: &Message, body: &mut Value) -> Option<()> {
    // An empty text beside a file is refused by some, so it is sent only if the app sent one.
    let is_emptied = message.text.is_empty() && !turn.text().is_empty();
    if turn.role != message.role || is_emptied {
        return None;
    }
    let blanks = turn.texts.iter().map(|text| TextBlank::read(text.text()));
    let values = blank::deal(&message.text, &blanks.collect::<Option<Vec<_>>>()?)?;
    for (text, value) in turn.texts.iter().zip(values) {
        spot::replace(body, &text.pointer, value);
    }
    if turn.files.is_empty() && !message.attachments.is_empty() {
        return None;
    }
    // From the last, which takes all that are left, so that the places of the others hold.
    let mut attachments = message.attachments.as_slice();
    for (position, file) in turn.files.iter().enumerate().rev() {
        let (earlier, taken) = attachments.split_at(position.min(attachments.len()));
        let parts = taken.iter().map(|attachment| file_part(file, attachment));
        spot::splice(body, &file.part.pointer, parts.collect::<Option<_>>()?)?;
        attachments = earlier;
    }
    Some(())
}

fn file_part(file: &InlineFile<'_>, attachment: &Attachment) -> Option<Value> {
    let (opening, blank) = file.split();
    let words = blank::words(blank).filter(|words| words.contains(&blank::kind_of(attachment)))?;
    let alphabet = if words.contains(&blank::URL_SAFE) {
        URL_SAFE
    } else {
        STANDARD
    };
    let mut data = opening.replace(blank::MEDIA_TYPE, &attachment.media_type);
    data += &alphabet.encode(attachment.bytes()?);
    let mut part = file.part.value.clone();
    let within = |spot: &Spot<'_>| spot.pointer.replacen(&file.part.pointer, "", 1);
    spot::replace(&mut part, &within(&file.data), data);
    for spot in file.media_type.iter().chain(&file.name) {
        match spot.text() {
            blank::MEDIA_TYPE => spot::replace(&mut part, &within(spot), &*attachment.media_type),
            blank::NAME => spot::replace(&mut part, &within(spot), &*attachment.name),
            _ => {}
        }
    }
    Some(part)
}
