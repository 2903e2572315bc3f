//! The regular expressions of `matches()`.

use super::cost::StepMeter;
use super::errors::{Evaluated, mistake};
use crate::wording::{Phrase, phrase};
use regex::Regex;
use std::cell::RefCell;
use std::collections::HashMap;

const STEPS_TO_COMPILE: usize = 10_000;

/// The patterns that a rule has used so far, so that each is compiled once.
#[derive(Default)]
pub struct PatternCache(RefCell<HashMap<String, Regex>>);

impl PatternCache {
    pub fn is_match(&self, pattern: &str, text: &str, meter: &StepMeter) -> Evaluated<bool> {
        let mut compiled = self.0.borrow_mut();
        if let Some(regex) = compiled.get(pattern) {
            return Ok(regex.is_match(text));
        }
        meter.spend(STEPS_TO_COMPILE)?;
        let regex = compile(pattern).map_err(mistake)?;
        let is_match = regex.is_match(text);
        compiled.insert(pattern.into(), regex);
        Ok(is_match)
    }
}

pub fn compile(pattern: &str) -> Result<Regex, Phrase> {
    Regex::new(&with_ascii_classes(pattern)).map_err(|error| {
        // The lines before the last draw the pattern, which is not the one that the user wrote.
        let report = error.to_string();
        let reason = report.lines().last().unwrap_or_default();
        phrase!(
            "the pattern {pattern} is not valid ({reason})",
            pattern,
            reason
        )
    })
}

/// CEL's patterns are RE2's, where `\d` is 0 to 9. The regex crate would let `３` pass.
fn with_ascii_classes(pattern: &str) -> String {
    let mut rewritten = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        if character == '\\'
            && let Some(escaped) = characters.next()
        {
            match ascii_class(escaped) {
                Some(class) => rewritten.push_str(class),
                None => rewritten.extend(['\\', escaped]),
            }
        } else {
            rewritten.push(character);
        }
    }
    rewritten
}

fn ascii_class(escaped: char) -> Option<&'static str> {
    match escaped {
        'd' => Some("[0-9]"),
        'D' => Some("[^0-9]"),
        'w' => Some("[0-9A-Za-z_]"),
        'W' => Some("[^0-9A-Za-z_]"),
        's' => Some(r"[\t\n\f\r\x20]"),
        'S' => Some(r"[^\t\n\f\r\x20]"),
        'b' => Some(r"(?-u:\b)"),
        'B' => Some(r"(?-u:\B)"),
        _ => None,
    }
}
