//! Messages in English and Japanese, the gettext way: the English in the source is the key.
//!
//! Who reads a message decides its language, and so its macro:
//!
//! | Reader | Macro | Gives | Language |
//! | --- | --- | --- | --- |
//! | A person, now | [`tr!`] | `String` | The interface's |
//! | A person or a program | [`phrase!`], `bail!`, [`counted!`] | [`Phrase`] | English, and the interface's once it is shown |
//! | A model | [`for_model!`] | `String` | The task's, whatever the interface's is |
//!
//! Each takes a literal as `format!` does, and then every value by name. A placeholder is a plain
//! `{name}`, so round or pad a value before passing it:
//!
//! ```text
//! tr!("saved {name} in {folder}", name, folder = folder.display())
//! ```
//!
//! A [`Phrase`], and so an `Error`, is English in `format!` and in JSON. It is in the interface's
//! language as a value of `tr!`, or through [`shown`]. Use `tr!` only for text that is never
//! stored or printed as JSON.
//!
//! In a constant table, write [`marked!`] around the English, and call [`translated`] where it is
//! shown.
//!
//! The catalogues are `assets/locales/ja/AREA.po`, each with its English keys in
//! `assets/locales/en/AREA.pot`. All areas are read as one, so a key belongs in only one of them.
//! Only `model.po` stands apart. `tests/it/catalogues.rs` holds them against the source.

mod bilingual;
mod catalogue;
mod language;

pub use bilingual::{Phrase, shown};
pub use language::{Language, interface, set_interface};

use catalogue::Audience;
use std::collections::HashMap;
use std::fmt::{self, Display};

/// The interface's wording of a text that was [`marked!`].
pub fn translated(english: &str) -> &str {
    catalogue::find(Audience::Person, language::interface(), english).unwrap_or(english)
}

/// The task's wording of a text that was [`marked_for_model!`], or else [`marked!`].
pub fn translated_for_model(english: &str) -> &str {
    let find = |audience| catalogue::find(audience, language::of_task(), english);
    let found = find(Audience::Model).or_else(|| find(Audience::Person));
    found.unwrap_or(english)
}

/// What the macros make of a message.
#[derive(Clone, Copy)]
pub struct Unworded<'m> {
    pub key: &'static str,
    pub english: fmt::Arguments<'m>,
    pub values: &'m [(&'static str, &'m dyn Display)],
}

impl Unworded<'_> {
    pub fn for_person(self) -> String {
        bilingual::while_showing(|| {
            self.translation_for_person()
                .unwrap_or_else(|| self.in_english())
        })
    }

    pub fn for_model(self) -> String {
        let template = catalogue::find(Audience::Model, language::of_task(), self.key);
        let translation = template.and_then(|template| self.fill(template));
        translation.unwrap_or_else(|| self.in_english())
    }

    fn in_english(self) -> String {
        fmt::format(self.english)
    }

    fn translation_for_person(self) -> Option<String> {
        self.fill(catalogue::find(
            Audience::Person,
            language::interface(),
            self.key,
        )?)
    }

    fn fill(self, template: &str) -> Option<String> {
        let mut values = HashMap::new();
        for (name, value) in self.values {
            values.insert(name.to_string(), value.to_string());
        }
        strfmt::strfmt(template, &values).ok()
    }
}

/// Hands a message to `$word`. The compiler checks its English against its values.
macro_rules! worded {
    (@value $name:ident) => { $name };
    (@value $name:ident = $value:expr) => { $value };
    ($word:path, $text:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        // As in `assert_eq!`, a match keeps the values' temporaries alive.
        match ($(&$crate::wording::worded!(@value $name $(= $value)?),)*) {
            ($($name,)*) => $word($crate::wording::Unworded {
                key: $text,
                english: format_args!($text $(, $name = $name)*),
                values: &[$((stringify!($name), &$name)),*],
            }),
        }
    };
}

/// A message in the interface's language.
macro_rules! tr {
    ($($message:tt)+) => {
        $crate::wording::worded!($crate::wording::Unworded::for_person, $($message)+)
    };
}

/// A message that is English until it is shown.
macro_rules! phrase {
    ($($message:tt)+) => {
        $crate::wording::worded!($crate::wording::Phrase::new, $($message)+)
    };
}

/// A message in the language that [`Language::speak`] has set.
macro_rules! for_model {
    ($($message:tt)+) => {
        $crate::wording::worded!($crate::wording::Unworded::for_model, $($message)+)
    };
}

/// `1 error`, `2 errors`, as a [`Phrase`]. Its key is `{number} error`.
macro_rules! counted {
    ($number:expr, $noun:literal) => {
        $crate::wording::Phrase::counted(&$number, concat!("{number} ", $noun), $noun)
    };
}

/// Changes nothing, and tells the catalogues' test of a text for [`translated`].
macro_rules! marked {
    ($text:literal) => {
        $text
    };
}

/// The same, for [`translated_for_model`].
macro_rules! marked_for_model {
    ($text:literal) => {
        $text
    };
}

pub(crate) use {counted, for_model, marked, marked_for_model, phrase, tr, worded};
