//! Finds the answer in a reply and mends its form. It never invents, drops or alters data:
//! wherever a text has two readings, the reply is refused.
//!
//! [`clean_for`] works in five steps:
//!
//! 1. `candidates` scans the reply once. It skips `wrappers`, hands each opening bracket to the
//!    `parser`, and asks `context` whether the value found there could be the answer.
//! 2. `broken` refuses the reply if brackets that could not be read hold another answer.
//! 3. `encoded` and `calls` unwrap each candidate, and `records` makes a list of loose items.
//! 4. `choice` picks the answer among the candidates, by their `captions` and its `rivals`.
//! 5. `doubt` looks for signs that this value is not what the model meant.

mod asked;
mod broken;
mod calls;
mod candidates;
mod captions;
mod chars;
mod choice;
mod containers;
mod context;
mod doubt;
mod edit;
mod encoded;
mod escape;
mod examples;
mod fault;
mod forms;
mod garbled;
mod impostors;
mod latex;
mod lead;
mod number;
mod parser;
mod paths;
mod programs;
mod quotes;
mod records;
mod rivals;
mod string;
mod surroundings;
mod tags;
#[cfg(test)]
mod tests;
mod thousands;
mod trivia;
mod unexpected;
mod wrappers;

pub use asked::{Asked, Sought};
pub use edit::{Edit, EditKind};
pub use fault::Fault;

use super::{Document, same};
use crate::issue::{FaultKind, Span};
use crate::limits;
use crate::wording::{Phrase, for_model, translated_for_model};
use candidates::Candidates;
use parser::Parser;
use serde_json::Value;

/// The fault is boxed to keep small what every step of the parser returns.
type Parsed<T> = Result<T, Box<Fault>>;

/// A value, and the edits that reading it took.
#[derive(Debug, Clone)]
pub struct Cleaned {
    pub document: Document,
    pub edits: Vec<Edit>,
    /// What speaks against the value, though not enough to refuse it.
    pub warning: Option<Box<Fault>>,
}

impl Cleaned {
    /// With no warning.
    pub fn new(document: Document, edits: Vec<Edit>) -> Self {
        Self {
            document,
            edits,
            warning: None,
        }
    }

    fn value(&self) -> &Value {
        &self.document.value
    }

    fn span(&self) -> Span {
        self.document.spans.value
    }

    /// Moves every span from the text that was parsed to the text that holds it.
    fn remap(&mut self, offset: &impl Fn(usize) -> usize) {
        self.document.spans.remap(offset);
        for edit in &mut self.edits {
            edit.span = Span::new(offset(edit.span.start), offset(edit.span.end));
        }
    }
}

/// Reads the one answer in `raw`. Among several values, `fits` picks.
pub fn clean(raw: &str, fits: &dyn Fn(&Value) -> bool) -> Parsed<Cleaned> {
    let sought = Sought {
        fits,
        asked: &Asked::default(),
        tool: None,
    };
    clean_for(raw, sought)
}

/// The same, knowing more of what was asked.
pub fn clean_for(raw: &str, sought: Sought<'_>) -> Parsed<Cleaned> {
    if raw.len() > limits::TEXT_BYTES {
        let megabytes = limits::TEXT_BYTES >> 20;
        let message = for_model!("is larger than the limit of {megabytes} MB", megabytes);
        return Err(Fault::new(FaultKind::TooLarge, Span::default(), message));
    }
    let mut answer = match encoded::decode_without_quotes(raw, sought.fits) {
        Some(cleaned) => cleaned,
        None => find_answer(raw, sought)?,
    };
    let slight = doubt::weigh(raw, &answer, sought)?;
    answer.warning = answer.warning.or(slight);
    Ok(answer)
}

fn find_answer(raw: &str, sought: Sought<'_>) -> Parsed<Cleaned> {
    let Candidates {
        values,
        mut edits,
        unread,
    } = candidates::find(raw, sought.asked)?;
    broken::refuse(raw, &unread, &values, sought.asked)?;
    let values = values
        .into_iter()
        .map(|candidate| encoded::decode(raw, candidate, sought.fits))
        .map(|candidate| calls::unwrap(raw, candidate, sought))
        .collect::<Parsed<Vec<Cleaned>>>()?;
    let mut values = records::join(raw, values, &edits, sought)?;
    let chosen = choice::choose(raw, &values, sought)?;
    let answer = values.swap_remove(chosen.index);

    for other in &values {
        let kind = if same(other.value(), answer.value()) {
            EditKind::RepeatedAnswer
        } else {
            EditKind::OtherCandidate
        };
        edits.push(Edit::new(kind, other.span()));
    }
    edits.extend(answer.edits);
    edits.sort_by_key(|edit| edit.span.start);
    Ok(Cleaned {
        document: answer.document,
        edits,
        warning: chosen.warning,
    })
}

/// Reads `text` as JSON and nothing else: whatever cleanup would mend is the fault.
pub fn strict(text: &str) -> Parsed<Document> {
    if text.trim().is_empty() {
        let message = for_model!("is empty; give a JSON value");
        return Err(Fault::new(FaultKind::Empty, Span::default(), message));
    }
    let cleaned = match Parser::whole(text) {
        Ok(cleaned) => cleaned,
        // Cleanup's reading names a fence or prose, where the parser only sees a bad character.
        Err(fault) => clean(text, &|_| true).map_err(|_| fault)?,
    };
    for edit in &cleaned.edits {
        // JSON allows a member to be repeated.
        if edit.kind != EditKind::RepeatedMember {
            return Err(not_plain_json(edit));
        }
    }
    Ok(cleaned.document)
}

/// The message of the fault that [`strict`] finds in a text that a person wrote.
pub fn why_not_strict(text: &str) -> Phrase {
    Phrase::of_model_text(|| {
        strict(text)
            .err()
            .map(|fault| fault.message)
            .unwrap_or_default()
    })
}

fn not_plain_json(edit: &Edit) -> Box<Fault> {
    let advice = if edit.kind.removes() {
        for_model!("remove it")
    } else {
        for_model!("write it as plain JSON")
    };
    let message = for_model!(
        "is not plain JSON ({kind}); {advice}",
        kind = translated_for_model(edit.kind.name()),
        advice
    );
    Fault::new(FaultKind::NotJson, edit.span, message)
}
