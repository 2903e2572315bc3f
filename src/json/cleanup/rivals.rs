//! Tells another try at the answer from a value that only explains it. Neither fits the schema.

use super::Cleaned;
use super::asked::Asked;
use super::captions::{self, Caption};
use super::choice::record_of;
use super::context::Around;
use super::forms::is_form;
use super::lead::Lead;
use crate::json::same;
use serde_json::{Map, Value};
use std::collections::HashMap;

/// Right before a value, these say that it has been given up.
const DISCARDING_PHRASES: &[&str] = &[" changed", " replaced", " had", "instead of", "rather than"];

/// The value that fits, to hold the others against.
pub(super) struct Rivalry<'r> {
    raw: &'r str,
    answer: &'r Cleaned,
    asked: &'r Asked,
    /// What the answer gives for each key that it has or may have, by the key's letters.
    answered: HashMap<String, Option<&'r Value>>,
    is_set_apart: bool,
}

impl<'r> Rivalry<'r> {
    pub fn new(raw: &'r str, answer: &'r Cleaned, asked: &'r Asked) -> Self {
        let mut answered = HashMap::new();
        for key in &asked.keys {
            answered.insert(letters(key), None);
        }
        for (key, value) in record_of(answer.value()).into_iter().flatten() {
            answered.insert(letters(key), Some(value));
        }
        Self {
            raw,
            answer,
            asked,
            answered,
            is_set_apart: Around::new(raw, answer.span()).is_set_apart(),
        }
    }

    /// Whether `other` answers the same question, with other data.
    pub fn is_rival(&self, other: &Cleaned) -> bool {
        if is_form(other.value()) || same(other.value(), self.answer.value()) {
            return false;
        }
        if !self.precedes_answer(other) && captions::is_correction(self.raw, other.span()) {
            return true;
        }
        self.contradicts(other.value())
            && matches!(
                Caption::of(self.raw, other.span()),
                None | Some(Caption::PossibleExample)
            )
            && !self.is_aside(other)
    }

    /// Whether the model quotes `other` to say what it changed, or what it would write otherwise.
    pub fn is_aside(&self, other: &Cleaned) -> bool {
        if !self.is_set_apart || other.span() == self.answer.span() {
            return false;
        }
        let lead = Lead::of(self.raw, other.span());
        let is_discarded = DISCARDING_PHRASES
            .iter()
            .any(|phrase| lead.text().ends_with(phrase));
        let is_quoted = lead.before.ends_with(" `");
        // After the answer, a piece of one may be a correction.
        let leads_to_answer = is_quoted && self.precedes_answer(other) && self.is_piece(other);
        is_discarded || lead.is_counterfactual() || leads_to_answer
    }

    fn precedes_answer(&self, other: &Cleaned) -> bool {
        other.span().start < self.answer.span().start
    }

    fn is_piece(&self, other: &Cleaned) -> bool {
        match (other.value(), record_of(self.answer.value())) {
            (Value::Object(piece), Some(whole)) => piece.len() < whole.len(),
            _ => false,
        }
    }

    fn contradicts(&self, other: &Value) -> bool {
        match (other, self.answer.value()) {
            (Value::Array(items), Value::Array(answer_items)) => {
                let (Some(item), Some(answer_item)) = (items.first(), answer_items.first()) else {
                    return items.iter().any(|item| self.asked.names_a_key_of(item));
                };
                match (item.as_object(), answer_item.as_object()) {
                    (Some(record), Some(_)) => record.keys().any(|key| self.given(key).is_some()),
                    (None, None) => item.is_array() == answer_item.is_array(),
                    _ => false,
                }
            }
            (_, Value::Object(_)) => {
                let differs = |value: &Value| {
                    record_of(value).is_some_and(|record| self.differs_at_a_key(record))
                };
                differs(other) || only_member(other).is_some_and(differs)
            }
            _ => false,
        }
    }

    /// What the answer gives for `key`, however that is spelt.
    fn given(&self, key: &str) -> Option<&'r Value> {
        let exact = self.answer.value().get(key);
        exact.or_else(|| *self.answered.get(&letters(key))?)
    }

    fn differs_at_a_key(&self, record: &Map<String, Value>) -> bool {
        record.iter().any(|(key, value)| match self.given(key) {
            Some(given) => !same_but_for_quotes(value, given) && !is_form(value),
            None => self.answered.contains_key(&letters(key)) && !is_form(value),
        })
    }
}

/// The same for `first_name` and `FirstName`.
fn letters(key: &str) -> String {
    key.to_lowercase().replace(['_', '-', ' '], "")
}

/// `"34"` says nothing against 34.
fn same_but_for_quotes(value: &Value, given: &Value) -> bool {
    match (value, given) {
        (Value::String(text), Value::Number(number))
        | (Value::Number(number), Value::String(text)) => text == number.as_str(),
        _ => same(value, given),
    }
}

/// What may be the answer under a needless key.
fn only_member(value: &Value) -> Option<&Value> {
    let members = value.as_object()?;
    if members.len() != 1 {
        return None;
    }
    members.values().next()
}
