//! A message that may be both stored and shown, and so is held in both languages.

use super::{Unworded, language};
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::fmt::{self, Display};
use std::ops::{AddAssign, Deref};

thread_local! {
    /// Whether what is being formatted is for a person. `Display` has no parameter to say so.
    static IS_SHOWING: Cell<bool> = const { Cell::new(false) };
}

/// English as a `str`, in JSON and in `format!`. Only [`shown`] and `tr!` reach its translation.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Phrase {
    english: String,
    /// Absent when the interface is English, and for a text that has no translation.
    #[serde(skip)]
    translation: Option<Box<str>>,
}

/// `text` as a person is to read it, with each [`Phrase`] in the interface's language.
pub fn shown(text: impl Display) -> String {
    while_showing(|| text.to_string())
}

pub(super) fn while_showing<T>(write: impl FnOnce() -> T) -> T {
    with_showing(true, write)
}

fn with_showing<T>(is_showing: bool, write: impl FnOnce() -> T) -> T {
    let before = IS_SHOWING.replace(is_showing);
    let written = write();
    IS_SHOWING.set(before);
    written
}

impl Phrase {
    pub fn new(message: Unworded<'_>) -> Self {
        Self::in_both(|| message.in_english(), || message.for_person())
    }

    /// Any text, with the translations of the phrases in it: `Phrase::of(format_args!("{a}: {b}"))`.
    pub fn of(text: impl Display) -> Self {
        Self::in_both(|| text.to_string(), || shown(&text))
    }

    /// A text that was `marked!`.
    pub fn of_marked(english: &str) -> Self {
        Self::in_both(|| english.into(), || super::translated(english).into())
    }

    /// For a person, a text that is written with `for_model!`. `write` is run once a language.
    pub fn of_model_text(write: impl Fn() -> String) -> Self {
        let write_in = |language: language::Language| {
            let _speaking = language.speak();
            write()
        };
        Self::in_both(
            || write_in(language::Language::English),
            || write_in(language::interface()),
        )
    }

    pub fn counted(number: &dyn Display, key: &'static str, noun: &str) -> Self {
        let plural = if number.to_string() == "1" { "" } else { "s" };
        Self::new(Unworded {
            key,
            english: format_args!("{number} {noun}{plural}"),
            values: &[("number", number)],
        })
    }

    pub fn join<T: Display>(parts: &[T], separator: impl Display) -> Self {
        let write = || {
            let texts: Vec<String> = parts.iter().map(T::to_string).collect();
            texts.join(&separator.to_string())
        };
        Self::in_both(write, || while_showing(write))
    }

    /// With the same change to both languages.
    pub fn map(&self, change: impl Fn(&str) -> String) -> Self {
        Self {
            english: change(&self.english),
            translation: self.translation.as_deref().map(|text| change(text).into()),
        }
    }

    pub fn is_translated(&self) -> bool {
        self.translation.is_some()
    }

    pub fn as_str(&self) -> &str {
        &self.english
    }

    fn in_both(english: impl FnOnce() -> String, translate: impl FnOnce() -> String) -> Self {
        let mut phrase = Self::from(with_showing(false, english));
        if !language::interface().is_english() {
            phrase.translation = Some(translate().into());
        }
        phrase
    }
}

impl Display for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.translation {
            Some(translation) if IS_SHOWING.get() => formatter.pad(translation),
            _ => formatter.pad(&self.english),
        }
    }
}

impl<T: Display> AddAssign<T> for Phrase {
    fn add_assign(&mut self, more: T) {
        *self = Self::of(format_args!("{self}{more}"));
    }
}

impl fmt::Debug for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.english, formatter)
    }
}

impl Deref for Phrase {
    type Target = str;

    fn deref(&self) -> &str {
        &self.english
    }
}

/// A phrase that was read back from a record has lost its translation, and is still the same.
impl<T: AsRef<str> + ?Sized> PartialEq<T> for Phrase {
    fn eq(&self, other: &T) -> bool {
        self.english == other.as_ref()
    }
}

impl Eq for Phrase {}

impl AsRef<str> for Phrase {
    fn as_ref(&self) -> &str {
        &self.english
    }
}

impl From<String> for Phrase {
    fn from(english: String) -> Self {
        Self {
            english,
            translation: None,
        }
    }
}

impl From<&str> for Phrase {
    fn from(english: &str) -> Self {
        english.to_owned().into()
    }
}

impl From<Phrase> for String {
    fn from(phrase: Phrase) -> Self {
        phrase.english
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wording::{Language, counted, for_model, phrase, tr};

    #[test]
    fn a_phrase_is_english_until_it_is_shown() {
        Language::Japanese.show_in_this_test();
        let error = counted!(2, "case");
        let outer = phrase!("cannot start: {error}", error);
        assert_eq!(outer.to_string(), "cannot start: 2 cases");
        assert_eq!(serde_json::json!(outer), "cannot start: 2 cases");
        assert_eq!(shown(&outer), "起動できません: ケース 2 件");
        assert_eq!(tr!("cannot start: {error}", error), shown(&outer));
    }

    #[test]
    fn a_value_is_never_read_as_a_template_or_a_key() {
        Language::Japanese.show_in_this_test();
        for error in ["{error} {{", "none is defined"] {
            let text = tr!("cannot start: {error}", error);
            assert_eq!(text, format!("起動できません: {error}"));
        }
    }

    #[test]
    fn a_model_is_addressed_in_the_tasks_language_alone() {
        Language::Japanese.show_in_this_test();
        let line = || for_model!("Reply with JSON only.");
        assert_eq!(line(), "Reply with JSON only.");
        let speaking = Language::Japanese.speak();
        assert_eq!(line(), "JSON だけを返してください。");
        drop(speaking);
        assert_eq!(line(), "Reply with JSON only.");
    }
}
