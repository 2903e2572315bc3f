//! The two languages in force: the interface's, and that of the task whose model is addressed.

use crate::named::{Named, named_enum};
use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::OnceLock;

named_enum!(
    #[derive(Default)]
    Language {
        #[default]
        English = "en",
        Japanese = "ja",
    }
);

/// Only the binary sets it, so the library and the unit tests are English under any locale.
static INTERFACE: OnceLock<Language> = OnceLock::new();

thread_local! {
    static OF_TASK: Cell<Language> = const { Cell::new(Language::English) };
    #[cfg(test)]
    static INTERFACE_OF_TEST: Cell<Option<Language>> = const { Cell::new(None) };
}

impl Language {
    /// The language of a locale such as `ja`, `ja-JP` or `ja_JP.UTF-8`, if reask has it.
    pub fn of_locale(locale: &str) -> Option<Self> {
        let code = locale.split(['_', '-', '.', '@']).next()?;
        Self::from_name(&code.to_ascii_lowercase())
    }

    pub fn is_english(&self) -> bool {
        *self == Self::English
    }

    /// Makes this the language of `for_model!` on this thread, until the guard is dropped. That
    /// spares every parser and check a parameter. Do not hold the guard across an `await`.
    #[must_use]
    pub fn speak(self) -> Speaking {
        Speaking {
            before: OF_TASK.replace(self),
            not_send: PhantomData,
        }
    }

    /// Makes this the interface's language for the rest of one test.
    #[cfg(test)]
    pub fn show_in_this_test(self) {
        INTERFACE_OF_TEST.set(Some(self));
    }
}

pub struct Speaking {
    before: Language,
    not_send: PhantomData<*const ()>,
}

impl Drop for Speaking {
    fn drop(&mut self) {
        OF_TASK.set(self.before);
    }
}

pub fn set_interface(language: Language) {
    INTERFACE.get_or_init(|| language);
}

pub fn interface() -> Language {
    #[cfg(test)]
    if let Some(language) = INTERFACE_OF_TEST.get() {
        return language;
    }
    INTERFACE.get().copied().unwrap_or_default()
}

pub fn of_task() -> Language {
    OF_TASK.get()
}
