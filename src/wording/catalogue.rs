//! The translations that are built in, read when they are first needed.

use super::Language;
use include_dir::{Dir, include_dir};
use polib::po_file;
use std::collections::HashMap;
use std::sync::LazyLock;

static JAPANESE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/locales/ja");
const MODEL_FILE: &str = "model.po";

type Translations = HashMap<String, String>;

static FOR_PERSON: LazyLock<Translations> = LazyLock::new(|| read(Audience::Person));
static FOR_MODEL: LazyLock<Translations> = LazyLock::new(|| read(Audience::Model));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Person,
    Model,
}

pub fn find(audience: Audience, language: Language, key: &str) -> Option<&'static str> {
    let translations = match (language, audience) {
        (Language::English, _) => return None,
        (Language::Japanese, Audience::Person) => &FOR_PERSON,
        (Language::Japanese, Audience::Model) => &FOR_MODEL,
    };
    translations.get(key).map(String::as_str)
}

fn read(audience: Audience) -> Translations {
    let mut translations = Translations::new();
    for file in JAPANESE.files() {
        if file.path().ends_with(MODEL_FILE) != (audience == Audience::Model) {
            continue;
        }
        // The catalogues' test fails on a file that does not parse.
        let Ok(catalogue) = po_file::parse_from_reader(file.contents()) else {
            continue;
        };
        for message in catalogue.messages() {
            if let Ok(translation) = message.msgstr() {
                translations.insert(message.msgid().into(), translation.into());
            }
        }
    }
    translations
}
