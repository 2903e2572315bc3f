//! Cases from JSON Lines or a JSON array.

use super::reading::{
    CaseStream, DecodedText, at_line, attached_paths, numbered_case, require_decoded,
    with_attachments,
};
use super::splitter::Splitter;
use crate::issue::FaultKind;
use crate::json::cleanup;
use crate::task::Case;
use crate::text;
use crate::wording::{Phrase, phrase};
use serde_json::{Map, Value};
use std::path::{Path, PathBuf};

const KEYS: [&str; 7] = [
    "id",
    "input",
    "vars",
    "expect",
    "attach",
    "reply",
    "reply_was",
];

fn form() -> Phrase {
    phrase!("write each case as {{\"input\": \"…\"}}")
}

/// An array or a sequence of objects, however they are laid out in lines.
pub fn read(source: DecodedText, path: &Path, folder: PathBuf) -> CaseStream {
    let path = path.to_owned();
    let objects = Splitter::new(source).zip(1..);
    Box::new(objects.map(move |(object, number)| {
        let case = object.text.and_then(|text| parse_case(&text, number));
        let case = case.and_then(|case| with_attachments(case, &folder));
        case.map_err(|problem| at_line(&path, object.line, problem))
    }))
}

pub fn parse_case(text: &str, number: usize) -> Result<Case, Phrase> {
    let mut case = numbered_case(number);
    let mut has_input = false;
    for (key, value) in parse_object(text)? {
        match (key.trim().to_lowercase().as_str(), value) {
            ("id" | "vars" | "reply", Value::Null) => {}
            ("id", Value::String(id)) => case.id = id,
            ("id", Value::Number(id)) => case.id = id.to_string(),
            ("input", Value::String(input)) => {
                case.input = input;
                has_input = true;
            }
            ("vars", Value::Object(vars)) => case.vars = vars,
            ("blank", names) => {
                case.blank = serde_json::from_value(names)
                    .map_err(|_| phrase!("`blank` must be a list of the names of vars"))?;
            }
            ("expect", value) => case.expect = Some(value),
            ("attach", paths) => case.attach = attached_paths(paths)?,
            ("reply", Value::String(reply)) => case.reply = Some(reply),
            ("reply", value) => case.reply = Some(value.to_string()),
            ("reply_was", fault) => {
                case.reply_was = serde_json::from_value(fault).map_err(|_| {
                    phrase!(
                        "`reply_was` must be truncated, refused or unfinished; leave it out for a \
                         complete reply"
                    )
                })?;
            }
            (name @ ("id" | "input"), _) => {
                return Err(phrase!("`{name}` must be a string; put it in quotes", name));
            }
            ("vars", _) => return Err(phrase!("`vars` must be an object of names and values")),
            (other, _) => {
                let advice = text::suggest(other, &KEYS);
                return Err(phrase!(
                    "unknown key `{key}` (other values go under `vars`); {advice}",
                    key,
                    advice
                ));
            }
        }
    }
    if !has_input && case.attach.is_empty() {
        return Err(phrase!("`input` is missing; {form}", form = form()));
    }
    Ok(case)
}

fn parse_object(text: &str) -> Result<Map<String, Value>, Phrase> {
    require_decoded(text)?;
    match cleanup::strict(text).map(|document| document.value) {
        Ok(Value::Object(members)) => Ok(members),
        Ok(_) => Err(phrase!("this is not an object; {form}", form = form())),
        Err(_) if !text.starts_with('{') => {
            Err(phrase!("this is not a case; {form}", form = form()))
        }
        // This kind's message is a whole sentence. The others lack a subject.
        Err(fault) if fault.kind == FaultKind::Unexpected => Err(cleanup::why_not_strict(text)),
        Err(_) => Err(phrase!(
            "the case {message}",
            message = cleanup::why_not_strict(text)
        )),
    }
}
