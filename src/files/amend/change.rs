//! What can be done to a case, and the edits of text that do it.

use crate::files::cases::is_answer_name;
use crate::issue::Span;
use crate::json;
use crate::task::Case;
use crate::text::inert_json;
use crate::wording::Phrase;
use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub enum Amendment {
    /// Sets `expect`.
    Label(Value),
    Rename(String),
    Delete,
}

impl Amendment {
    /// Whether `new` is what this makes of `old`.
    pub(super) fn turns(&self, old: &Case, new: &Case) -> bool {
        let mut meant = old.clone();
        match self {
            Self::Label(label) => {
                let read_back = new.expect.as_ref();
                if !read_back.is_some_and(|read| json::same(read, label)) {
                    return false;
                }
                meant.expect = new.expect.clone();
            }
            Self::Rename(id) => meant.id = id.trim().into(),
            Self::Delete => return false,
        }
        without_answers(meant) == without_answers(new.clone())
    }

    /// Whether another case is as it was. One with no id moves up when one above it is deleted.
    pub(super) fn spares(&self, old: &Case, new: &Case) -> bool {
        if *self == Self::Delete && old.id != new.id {
            let mut renumbered = old.clone();
            renumbered.id.clone_from(&new.id);
            return renumbered == *new;
        }
        old == new
    }
}

/// A column such as `expected` is a var as well as the label.
fn without_answers(mut case: Case) -> Case {
    case.vars.retain(|name, _| !is_answer_name(name));
    case.blank.retain(|name| !is_answer_name(name));
    case
}

/// A case as its file has it, or why it cannot be read.
pub struct HeldCase {
    pub line: u64,
    pub case: Result<Case, Phrase>,
}

/// New text in place of a span.
pub struct TextPatch {
    pub span: Span,
    pub text: String,
}

impl TextPatch {
    pub fn replace(span: Span, text: String) -> Self {
        Self { span, text }
    }

    pub fn insert(offset: usize, text: String) -> Self {
        Self::replace(Span::new(offset, offset), text)
    }

    pub fn remove(span: Span) -> Self {
        Self::replace(span, String::new())
    }
}

/// Escapes what an editor would hide or take for a line break, and the character that the readers
/// take for a sign of the wrong encoding.
pub fn escaped(json: &str) -> String {
    inert_json(json).replace(char::REPLACEMENT_CHARACTER, "\\ufffd")
}

/// The lines that hold `span` and one line break, if nothing else is on them. A file that ends
/// with no line break still does without them.
pub fn whole_lines(text: &str, span: Span) -> Option<Span> {
    let before = text[..span.start].trim_end_matches([' ', '\t']);
    let after = text[span.end..].trim_start_matches([' ', '\t']);
    let mut breaks = ["\r\n", "\n", "\r"].into_iter();
    let break_before = breaks.clone().find(|ending| before.ends_with(ending));
    if break_before.is_none() && !before.is_empty() {
        return None;
    }
    if after.is_empty() {
        let start = before.len() - break_before.map_or(0, str::len);
        return Some(Span::new(start, text.len()));
    }
    let break_after = breaks.find(|ending| after.starts_with(ending))?;
    let end = text.len() - after.len() + break_after.len();
    Some(Span::new(before.len(), end))
}
