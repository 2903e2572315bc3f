//! The catalogues of messages, held against each other and against the source.

use crate::layers::sources;
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Its keys are what clap makes of doc comments, so a test in `cli/help.rs` holds them.
const HELP_AREA: &str = "options";
const MODEL_AREA: &str = "model";

type Entries = BTreeMap<String, String>;

fn folder(language: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    root.join("assets/locales").join(language)
}

/// The entries of each area.
fn catalogues(language: &str) -> BTreeMap<String, Entries> {
    let mut areas = BTreeMap::new();
    for file in std::fs::read_dir(folder(language)).unwrap() {
        let path = file.unwrap().path();
        let mut entries = Entries::new();
        for message in polib::po_file::parse(&path).unwrap().messages() {
            entries.insert(message.msgid().into(), message.msgstr().unwrap().into());
        }
        areas.insert(path.file_stem().unwrap().to_str().unwrap().into(), entries);
    }
    areas
}

/// The gallery's captions are keys too, though they are not templates.
fn captions() -> Vec<String> {
    let gallery = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/gallery");
    let caption = Regex::new(r#"(?m)^(?:failure|remedy) = (".*")"#).unwrap();
    let mut captions = Vec::new();
    for file in std::fs::read_dir(gallery).unwrap() {
        let entry = std::fs::read_to_string(file.unwrap().path()).unwrap();
        for found in caption.captures_iter(&entry) {
            captions.push(serde_json::from_str(&found[1]).unwrap());
        }
    }
    captions
}

/// Fails on a template that could not be filled in.
fn placeholders(template: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let filled = strfmt::strfmt_map(template, |placeholder: strfmt::Formatter<'_, '_>| {
        names.insert(placeholder.key.to_owned());
        Ok(())
    });
    assert!(filled.is_ok(), "{template}: {filled:?}");
    names
}

/// One use of a macro of `wording`.
struct Use {
    name: String,
    key: String,
    /// What follows the literal, to the end of the file.
    rest: String,
}

fn uses() -> Vec<Use> {
    let names = "tr|phrase|bail|marked|for_model|marked_for_model";
    let message = Regex::new(&format!(r#"(?s)\b({names})!\(\s*("(?:[^"\\]|\\.)*")"#)).unwrap();
    let counted = Regex::new(r#"\bcounted!\([^"]*"([^"]*)""#).unwrap();
    let continuation = Regex::new(r"\\\n\s*").unwrap();
    let mut uses = Vec::new();
    for code in sources().into_values() {
        for found in message.captures_iter(&code) {
            let literal = continuation.replace_all(&found[2], "").replace('\n', "\\n");
            uses.push(Use {
                name: found[1].into(),
                key: serde_json::from_str(&literal).unwrap(),
                rest: code[found.get(0).unwrap().end()..].into(),
            });
        }
        for found in counted.captures_iter(&code) {
            uses.push(Use {
                name: "counted".into(),
                key: format!("{{number}} {}", &found[1]),
                rest: String::new(),
            });
        }
    }
    uses
}

#[test]
fn both_languages_have_the_same_keys_and_placeholders() {
    let (english, japanese) = (catalogues("en"), catalogues("ja"));
    assert!(english.keys().eq(japanese.keys()));
    let captions = captions();
    for (area, entries) in &japanese {
        assert!(english[area].keys().eq(entries.keys()), "{area}");
        for (key, translation) in entries {
            assert!(!translation.is_empty(), "{key}");
            if area != HELP_AREA && !captions.contains(key) {
                assert_eq!(placeholders(key), placeholders(translation), "{key}");
            }
        }
    }
}

#[test]
fn the_catalogues_have_each_message_of_the_source_once_and_no_other() {
    let mut in_catalogues = BTreeSet::new();
    for (area, entries) in catalogues("ja") {
        if area == HELP_AREA {
            continue;
        }
        for key in entries.into_keys() {
            let is_new = in_catalogues.insert((area == MODEL_AREA, key.clone()));
            assert!(is_new, "`{key}` is in two areas");
        }
    }
    let key_of = |one: Use| (one.name.ends_with("for_model"), one.key);
    let mut in_source: BTreeSet<_> = uses().into_iter().map(key_of).collect();
    in_source.extend(captions().into_iter().map(|caption| (false, caption)));
    let missing: Vec<_> = in_source.difference(&in_catalogues).collect();
    assert!(missing.is_empty(), "in no catalogue: {missing:#?}");
    let unused: Vec<_> = in_catalogues.difference(&in_source).collect();
    assert!(unused.is_empty(), "not in the source: {unused:#?}");
}

/// `format!` would take the value from the scope, but a translation could not.
#[test]
fn each_message_is_given_all_its_values_by_name() {
    let spec = Regex::new(r"\{\w*:").unwrap();
    for one in uses() {
        if one.name == "counted" || one.name.starts_with("marked") {
            continue;
        }
        let key = &one.key;
        assert!(!spec.is_match(&key.replace("{{", "")), "{key}");
        let values = names_of_values(&one.rest);
        assert_eq!(placeholders(key), values, "{key}");
    }
}

/// The name after each comma in `code`, up to the bracket that closes the call.
fn names_of_values(code: &str) -> BTreeSet<String> {
    static TOKEN: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"|'\\?.'|,\s*(\w+)|[(\[{}\])]"#).unwrap()
    });
    let mut names = BTreeSet::new();
    let mut depth = 0;
    for found in TOKEN.captures_iter(code) {
        match &found[0] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => break,
            ")" | "]" | "}" => depth -= 1,
            _ if depth == 0 => names.extend(found.get(1).map(|name| name.as_str().into())),
            _ => {}
        }
    }
    names
}
