//! The sketch's words inside strings, where they are JSON and may even pass the schema.

use super::diagnosis::{self, Copied, Echo, TYPE_WORDS};
use super::expected::Expected;
use super::{LONGEST_KEY, MOST_SUSPECTS};
use crate::json::{Path, Step, schema_tree as tree};
use crate::prompt::sketch;
use serde_json::Value;
use std::collections::HashSet;

/// The texts that one schema's sketch holds, so that plain data costs no search of the schema.
#[derive(Debug)]
pub struct Vocabulary(HashSet<String>);

impl Vocabulary {
    pub fn of(root: &Value) -> Self {
        let mut words: HashSet<String> = TYPE_WORDS.map(String::from).into();
        tree::walk(root, &mut |_, node| {
            let pattern = node["format"].as_str().and_then(tree::format_pattern);
            words.extend(pattern.map(String::from));
            words.extend(node["description"].as_str().map(sketch::in_one_line));
            words.extend(node["$ref"].as_str().map(sketch::type_name));
        });
        Self(words)
    }

    pub(super) fn may_be_copy(&self, text: &str) -> bool {
        text.ends_with(')') || text.contains('|') || is_dots(text) || self.0.contains(bare(text))
    }
}

pub(super) fn find(root: &Value, vocabulary: &Vocabulary, value: &Value, input: &str) -> Vec<Echo> {
    let mut search = CopySearch {
        root,
        vocabulary,
        input,
        steps: Vec::new(),
        suspects: 0,
        found: Vec::new(),
    };
    search.visit(value);
    search.found
}

/// A step that borrows its key, since most paths are never needed.
enum BorrowedStep<'v> {
    Key(&'v str),
    Index(usize),
}

struct CopySearch<'v> {
    root: &'v Value,
    vocabulary: &'v Vocabulary,
    input: &'v str,
    steps: Vec<BorrowedStep<'v>>,
    suspects: usize,
    found: Vec<Echo>,
}

impl<'v> CopySearch<'v> {
    fn visit(&mut self, value: &'v Value) {
        match value {
            Value::String(text) if self.vocabulary.may_be_copy(text) => {
                self.examine(|root, path, input| of_text(root, path, text, input));
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.steps.push(BorrowedStep::Index(index));
                    self.visit(item);
                    self.steps.pop();
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    self.visit_member(key, member);
                }
            }
            _ => {}
        }
    }

    fn visit_member(&mut self, key: &'v str, member: &'v Value) {
        if key.len() > LONGEST_KEY {
            return;
        }
        let found_before = self.found.len();
        if key.ends_with(['>', '?', ')']) {
            self.examine(|root, parent, input| {
                let echo = diagnosis::of_key(root, parent, key).filter(|_| !input.contains(key))?;
                let path = parent.key(key);
                Some(Echo { path, ..echo })
            });
        }
        if self.found.len() == found_before {
            self.steps.push(BorrowedStep::Key(key));
            self.visit(member);
            self.steps.pop();
        }
    }

    fn examine(&mut self, diagnose: impl Fn(&Value, &Path, &str) -> Option<Echo>) {
        self.suspects += 1;
        if self.suspects > MOST_SUSPECTS {
            return;
        }
        let steps = self.steps.iter().map(|step| match step {
            BorrowedStep::Key(key) => Step::Key((*key).into()),
            BorrowedStep::Index(index) => Step::Index(*index),
        });
        let path = Path(steps.collect());
        self.found.extend(diagnose(self.root, &path, self.input));
    }
}

/// The echo that the string `text` is, unless the schema or the input offers it as data.
pub(super) fn of_text(root: &Value, path: &Path, text: &str, input: &str) -> Option<Echo> {
    let expected = Expected::at(root, path);
    let is_item = matches!(path.0.last(), Some(Step::Index(_)));
    let copied = if is_item && is_dots(text) {
        Copied::Gap
    } else {
        copied_in(text, &expected)?
    };
    if expected.suggests(text) || is_in_input(text, input) {
        return None;
    }
    Some(Echo::in_quotes(path, copied, &expected))
}

fn copied_in<'t>(text: &'t str, expected: &Expected<'t>) -> Option<Copied<'t>> {
    if expected.descriptions().any(|line| line == text) {
        return Some(Copied::Description);
    }
    let noted = text
        .strip_suffix(')')
        .and_then(|text| text.split_once(" ("));
    let head = noted.map_or(text, |(head, _)| head);
    let pieces: Vec<&str> = head.split('|').map(bare).collect();
    if let [only] = pieces.as_slice()
        && let Some(copied) = word_of_sketch(only, expected)
    {
        return Some(copied);
    }
    let is_drawn =
        |piece: &&str| expected.offers(piece) || word_of_sketch(piece, expected).is_some();
    let ends_in_null = pieces.last() == Some(&"null") && expected.takes_null();
    if pieces.len() > 1 && (ends_in_null || pieces.iter().all(is_drawn)) {
        return Some(Copied::Alternatives);
    }
    let (_, note) = noted?;
    let is_note = expected.is_described_in(note)
        || (expected.is_optional && note.split(';').next() == Some(sketch::optional()))
        || (expected.offers(head) && sketch::is_note(note));
    is_note.then_some(Copied::Note)
}

fn word_of_sketch<'t>(word: &'t str, expected: &Expected<'t>) -> Option<Copied<'t>> {
    if let Some(format) = expected.format_drawn_as(word) {
        return Some(Copied::Pattern(format));
    }
    let is_type = word != "null" && expected.has_type(word);
    // A list's sketch, put in quotes, names the type of its items.
    if is_type || (TYPE_WORDS.contains(&word) && expected.has_type("array")) {
        return Some(Copied::Type(word));
    }
    // A definition of text, such as `Name`, is drawn in place, and its name may well be data.
    let is_definition = expected.has_definition(word) && !expected.has_type("string");
    is_definition.then_some(Copied::Definition(word))
}

/// Without the spaces, quotes and brackets around it.
fn bare(text: &str) -> &str {
    text.trim_matches([' ', '"', '\'', '[', ']', '<', '>'])
}

fn is_dots(text: &str) -> bool {
    matches!(text, "..." | "…")
}

/// In any letter case, since a model may lower a word that opened a sentence.
fn is_in_input(text: &str, input: &str) -> bool {
    input.contains(text) || input.to_lowercase().contains(&text.to_lowercase())
}
