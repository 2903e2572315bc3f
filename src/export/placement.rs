//! Where the input goes in a request, found by building one around a marker.

use crate::error::{Error, Result, bail};
use crate::provider::api::programs::ProgramLanguage;
use serde_json::Value;

/// Digits, which most filters leave as they are.
const MARKER: &str = "7319648205591";
/// The digit after a marker, where an input's last line break merges with the blank line that
/// reask puts after it, and where it does not.
const MERGED: char = '2';
const WHOLE: char = '1';
/// Text that a filter, a slice or an escape would change.
const PROBE: &str = " Aa <b> & \"c\", 'd'\\ é 日本語.\n\n\te ";
const LONG_PROBE_REPEATS: usize = 5000;

/// A request's body, with a marker wherever the input stands.
pub struct Placement {
    pub body: Value,
    /// Whether the templates do no more with the input than place it.
    pub is_plain: bool,
    marker: String,
}

impl Placement {
    /// `body_for` builds the request for any input.
    pub fn find(own_input: &str, body_for: impl Fn(&str) -> Result<Value>) -> Result<Self> {
        let own_body = body_for(own_input)?.to_string();
        let mut marker = MARKER.to_owned();
        while own_body.contains(&marker) {
            marker.push('4');
        }
        let marked = body_for(&marker)
            .map(|body| body.to_string())
            .unwrap_or_default();
        if !marked.contains(&marker) {
            bail!(
                "the task's templates never place the input whole, so a program could not take \
                 one; write {{{{ input }}}} in the prompt, or use --format json or curl"
            );
        }
        let with_break = body_for(&format!("{marker}\n")).unwrap_or_default();
        let marked = with_endings(&marked, &with_break.to_string(), &marker);
        let mut placement = Self {
            body: serde_json::from_str(&marked).map_err(|error| Error::new(error.to_string()))?,
            is_plain: true,
            marker,
        };
        let long = PROBE.repeat(LONG_PROBE_REPEATS) + "\n";
        for input in [own_input, PROBE, "x", &long] {
            if !input.is_empty() && body_for(input).ok() != placement.filled(input) {
                placement.is_plain = false;
            }
        }
        Ok(placement)
    }

    fn filled(&self, input: &str) -> Option<Value> {
        let marker = &self.marker;
        let merged = input.strip_suffix('\n').unwrap_or(input);
        let text = self.body.to_string();
        let text = text.replace(&format!("{marker}{WHOLE}"), &escaped(input));
        let text = text.replace(&format!("{marker}{MERGED}"), &escaped(merged));
        serde_json::from_str(&text).ok()
    }

    /// A string that holds the input, as a sum of its parts and the variable `text`.
    pub fn source(&self, language: ProgramLanguage, value: &Value) -> Option<String> {
        let (first, rest) = value.as_str()?.split_once(&self.marker)?;
        let mut terms = vec![language.string(first)];
        for piece in rest.split(&self.marker) {
            let mut after = piece.chars();
            if after.next() == Some(MERGED) {
                let merged =
                    language.pick(r#"text.removesuffix("\n")"#, r#"text.replace(/\n$/, "")"#);
                terms.push(merged.into());
            } else {
                terms.push("text".into());
            }
            terms.push(language.string(after.as_str()));
        }
        terms.retain(|term| term != "\"\"");
        Some(terms.join(" + "))
    }
}

/// `marked`, with a digit after each marker that says what becomes of a line break there.
fn with_endings(marked: &str, with_break: &str, marker: &str) -> String {
    let mut pieces = marked.split(marker);
    let mut others = with_break.split(marker).skip(1);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        text += marker;
        text.push(if others.next() == Some(piece) {
            MERGED
        } else {
            WHOLE
        });
        text += piece;
    }
    text
}

/// `text` as it stands inside a JSON string.
fn escaped(text: &str) -> String {
    let mut quoted = Value::from(text).to_string();
    quoted.pop();
    quoted.split_off(1)
}
