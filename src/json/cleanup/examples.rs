//! The sentences by which a model shows what an answer would be, without giving one.

use super::doubt::Odds;
use super::lead::{Lead, last_sentence};
use super::tags::Tag;

/// How much of the text after a value is read. The bound keeps the scan linear.
const TAIL_BYTES: usize = 100;

/// These announce an example, right before a value or at the start of its sentence.
const EXAMPLE_PHRASES: &[&str] = &[
    "for example",
    "for instance",
    "e.g.",
    "such as",
    "例えば",
    "たとえば",
    "例如",
    "比如",
];

/// With one of these, a sentence that gives an example is about the value.
const POINTERS: &[&str] = &[
    " would ",
    " could ",
    " like",
    "following",
    "以下",
    "次の",
    "如下",
];

const FORM_WORDS: &[&str] = &["format", "structure", "schema"];

/// These speak of some answer, where "the" would speak of this one.
const ANY_ANSWER: &[&str] = &["a valid ", "a correct ", "a typical "];

/// Only the model's own: "the age cannot be a string" leads to a real answer.
const INABILITIES: &[&str] = &[
    "i cannot",
    "i can't",
    "i can’t",
    "i could not",
    "i couldn't",
    "m unable",
];

/// What takes back the value before it.
const DISCLAIMERS: &[&str] = &[
    "just an example",
    "only an example",
    "please provide the text",
    "please provide the input",
];

/// Whether the value between `lead` and `after` is given as an example.
pub(super) fn announced(lead: &Lead, after: &str) -> Option<Odds> {
    let text = lead.text();
    let is_likened = lead.before.trim_end_matches([' ', '`']).ends_with(" like");
    let follows_phrase = EXAMPLE_PHRASES.iter().any(|phrase| text.ends_with(phrase));
    let is_tagged =
        Tag::ending(text).is_some_and(|tag| !tag.closes && tag.name.contains("example"));
    if is_likened || follows_phrase || is_tagged {
        return Some(Odds::Certain);
    }

    let sentence = last_sentence(text.trim_end_matches(['.', '。'])).trim_start();
    let opens_with_phrase = EXAMPLE_PHRASES
        .iter()
        .any(|phrase| sentence.starts_with(phrase));
    let is_closed = text.ends_with('.');
    if opens_with_phrase && !is_closed && has_any(sentence, POINTERS) {
        return Some(Odds::Certain);
    }
    let shows_form = sentence.contains("an example of") && has_any(sentence, FORM_WORDS);
    let is_supposed =
        lead.is_counterfactual() || (sentence.contains(" would ") && has_any(sentence, ANY_ANSWER));
    if shows_form || is_supposed || sentence.contains("with placeholder") {
        // Either sign alone may come with a real answer.
        if has_any(text, INABILITIES) || is_disclaimed(after) {
            return Some(Odds::Certain);
        }
        return Some(Odds::Possible);
    }
    let runs_into_value = opens_with_phrase && !text.ends_with(['.', '。']);
    (runs_into_value || is_disclaimed(after)).then_some(Odds::Possible)
}

fn is_disclaimed(after: &str) -> bool {
    let near = &after[..after.floor_char_boundary(TAIL_BYTES)];
    near.contains(' ') && has_any(&near.to_ascii_lowercase(), DISCLAIMERS)
}

fn has_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}
