//! What was copied at one place, and the words that mend it. They never show the sketch's form,
//! which a small model would copy again.

use super::expected::Expected;
use super::quoted;
use super::suspects::{Atom, Suspect, Suspected, Term};
use crate::check::schema::allowed::MOST_LISTED;
use crate::issue::{FaultKind, Issue, IssueKind, Span, Stage};
use crate::json::Path;
use crate::prompt::sketch;
use crate::wording::for_model;
use serde_json::Value;
use std::collections::HashSet;

pub(super) const TYPE_WORDS: [&str; 8] = [
    "string", "integer", "number", "boolean", "object", "array", "any", "never",
];

#[derive(Clone, Copy)]
pub(super) enum Copied<'t> {
    Alternatives,
    Type(&'t str),
    Definition(&'t str),
    /// The letters that stand for this format.
    Pattern(&'t str),
    Note,
    Description,
    Gap,
    FurtherItems,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Certainty {
    Sure,
    /// Cleanup names it well enough, so it is listed only beside a sure one.
    MereGap,
    /// It is JSON, so it too is listed only beside a sure one.
    MayBeData,
}

pub(super) struct Echo {
    pub path: Path,
    pub is_key: bool,
    pub kind: FaultKind,
    pub certainty: Certainty,
    pub message: String,
}

impl Echo {
    fn new(path: &Path, kind: FaultKind, message: String) -> Self {
        Self {
            path: path.clone(),
            is_key: false,
            kind,
            certainty: Certainty::Sure,
            message,
        }
    }

    pub fn in_quotes(path: &Path, copied: Copied<'_>, expected: &Expected<'_>) -> Self {
        Self {
            certainty: Certainty::MayBeData,
            ..Self::new(path, FaultKind::Placeholder, message(copied, expected))
        }
    }

    fn gap(path: &Path) -> Self {
        Self {
            certainty: Certainty::MereGap,
            ..Self::new(path, FaultKind::Placeholder, gap_message())
        }
    }

    pub fn is_sure(&self) -> bool {
        self.certainty == Certainty::Sure
    }

    pub fn into_issue(self, stage: Stage, span: Span) -> Issue {
        let kind = IssueKind::Syntax(self.kind);
        self.path.issue(stage, kind, span, self.message)
    }
}

fn gap_message() -> String {
    for_model!("is a placeholder; write out the real data, or leave it out")
}

pub(super) fn of_suspect(root: &Value, suspect: &Suspect<'_>, input: &str) -> Option<Echo> {
    let path = &suspect.path;
    match &suspect.content {
        Suspected::Key(key) if key.starts_with(['.', '…']) => Some(Echo::gap(path)),
        Suspected::Key(key) => of_key(root, path, key).filter(|_| !input.contains(key)),
        Suspected::FurtherItems => {
            let message = message(Copied::FurtherItems, &Expected::at(root, path));
            Some(Echo::new(path, FaultKind::Unexpected, message))
        }
        Suspected::Value(terms) => match terms.as_slice() {
            [Term { atom, note: None }] => match atom {
                Atom::Literal(Value::String(text)) => quoted::of_text(root, path, text, input),
                Atom::Gap => Some(Echo::gap(path)),
                _ => of_terms(root, path, terms),
            },
            _ => of_terms(root, path, terms),
        },
    }
}

fn of_terms(root: &Value, path: &Path, terms: &[Term<'_>]) -> Option<Echo> {
    let expected = Expected::at(root, path);
    let first = terms.first()?;
    let is_note = |note: &str| sketch::is_note(note) || expected.is_described_in(note);
    let copied = match &first.atom {
        _ if terms.len() > 1 => {
            are_alternatives(terms, &expected).then_some(Copied::Alternatives)?
        }
        Atom::Word(word) => word_of_sketch(word, &expected)?,
        _ if !first.note.is_some_and(is_note) => return None,
        Atom::Literal(Value::String(text)) => {
            let format = expected.format_drawn_as(text);
            format.map_or(Copied::Note, Copied::Pattern)
        }
        _ => Copied::Note,
    };
    let mut message = message(copied, &expected);
    let has_note = terms.iter().any(|term| term.note.is_some());
    if has_note && !matches!(copied, Copied::Note) {
        message += &for_model!("; leave out the note in round brackets");
    }
    // Only what cleanup would call an expression needs a kind of its own.
    let kind = match (&first.atom, copied) {
        (Atom::Gap, _) => FaultKind::Placeholder,
        (Atom::Literal(_) | Atom::Container, Copied::Alternatives) => FaultKind::SketchEcho,
        _ => FaultKind::Unexpected,
    };
    Some(Echo::new(path, kind, message))
}

/// `4 | 1` is a sum of bits unless the schema offers those numbers, and `a | b` is one always.
fn are_alternatives(terms: &[Term<'_>], expected: &Expected<'_>) -> bool {
    terms.iter().any(|term| match &term.atom {
        Atom::Literal(Value::Number(number)) => expected.offers(&number.to_string()),
        Atom::Word(word) => expected.offers(word) || word_of_sketch(word, expected).is_some(),
        Atom::Literal(_) | Atom::Container | Atom::Gap => true,
    })
}

fn word_of_sketch<'t>(word: &'t str, expected: &Expected<'t>) -> Option<Copied<'t>> {
    // Such a word has only lost its quotes.
    if expected.offers(word) {
        return None;
    }
    if TYPE_WORDS.contains(&word) {
        return Some(Copied::Type(word));
    }
    let pattern = expected.format_drawn_as(word).map(Copied::Pattern);
    pattern.or(expected
        .has_definition(word)
        .then_some(Copied::Definition(word)))
}

/// `key` without a mark that calls it optional.
pub(super) fn unmarked(key: &str) -> &str {
    let name = key.strip_suffix('?').or_else(|| {
        let marked = key.strip_suffix(')')?.strip_suffix(sketch::optional())?;
        marked.strip_suffix('(')
    });
    name.map_or(key, str::trim_end)
}

/// The echo that `key` is, in the object at `parent`.
pub(super) fn of_key(root: &Value, parent: &Path, key: &str) -> Option<Echo> {
    let name = unmarked(key);
    let declares = |name| Expected::at(root, parent).declares(name);
    let echo = if sketch::is_stand_in_key(key) {
        let message = for_model!(
            "copies the sketch's stand-in for a key; write each real key from the text in double \
             quotes, with its value"
        );
        Echo::new(parent, FaultKind::Placeholder, message)
    } else if name != key && declares(name) && !declares(key) {
        let message = for_model!(
            "copies the sketch's mark of an optional key; write the key as {name} alone",
            name = Value::from(name)
        );
        let kind = if key.ends_with('?') {
            FaultKind::SketchEcho
        } else {
            FaultKind::Unexpected
        };
        Echo::new(&parent.key(name), kind, message)
    } else {
        return None;
    };
    Some(Echo {
        is_key: true,
        ..echo
    })
}

fn message(copied: Copied<'_>, expected: &Expected<'_>) -> String {
    let or_null = if expected.takes_null() {
        for_model!(", or null if the text gives none")
    } else {
        String::new()
    };
    let advice = |otherwise: String| choice(expected).unwrap_or(otherwise + &or_null);
    match copied {
        Copied::Alternatives => {
            let advice = advice(for_model!(
                "choose one, and write only its value from the text"
            ));
            for_model!("copies the sketch's alternatives; {advice}", advice)
        }
        Copied::Type(word) => {
            let value = match word {
                "boolean" => for_model!("true or false"),
                _ => for_model!("the value from the text"),
            };
            let advice = advice(for_model!(
                "write {value} in place of the word {word}",
                value,
                word
            ));
            for_model!("copies the sketch's type; {advice}", advice)
        }
        Copied::Definition(name) => for_model!(
            "copies the sketch's name for a shape; write out the data from the text in place of \
             the word {name}{or_null}",
            name,
            or_null
        ),
        Copied::Pattern(format) => for_model!(
            "copies the sketch's pattern; write the {format} from the text with digits in place \
             of the letters{or_null}",
            format,
            or_null
        ),
        Copied::Description => {
            let advice = advice(for_model!("write the value from the text in its place"));
            for_model!("copies the sketch's description; {advice}", advice)
        }
        Copied::Note => {
            for_model!(
                "copies the sketch's note; give the value alone, with nothing in round brackets"
            )
        }
        Copied::FurtherItems => {
            for_model!(
                "copies the sketch's words for further items; write each item from the text, or \
                 end the list"
            )
        }
        Copied::Gap => gap_message(),
    }
}

/// `choose one of "a", "b" or null`, if the schema allows only what it lists.
fn choice(expected: &Expected<'_>) -> Option<String> {
    let mut choices: Vec<String> = expected.choices().iter().map(ToString::to_string).collect();
    for kind in expected.open_types() {
        match kind.as_str() {
            "null" => choices.push(kind),
            "boolean" if !choices.is_empty() => choices.extend(["true".into(), "false".into()]),
            _ => return None,
        }
    }
    let mut seen = HashSet::new();
    choices.retain(|choice| seen.insert(choice.clone()));
    let mut last = choices.pop()?;
    if choices.is_empty() {
        return Some(for_model!("write {last}", last));
    }
    if choices.len() > MOST_LISTED {
        last = for_model!("{count} more", count = choices.len() + 1 - MOST_LISTED);
        choices.truncate(MOST_LISTED);
    }
    Some(for_model!(
        "choose one of {choices} or {last}",
        choices = choices.join(", "),
        last
    ))
}
