//! Reads a refused reply by the sketch's grammar, in one pass, for the places that are not plain data.

use super::diagnosis::unmarked;
use super::{LONGEST_KEY, MOST_SUSPECTS, Vocabulary};
use crate::issue::Span;
use crate::json::{Path, Step};
use crate::limits;
use crate::prompt::sketch;
use serde_json::Value;

/// One alternative, as in `string (optional)`.
pub(super) struct Term<'t> {
    pub atom: Atom<'t>,
    pub note: Option<&'t str>,
}

pub(super) enum Atom<'t> {
    Literal(Value),
    Container,
    Word(&'t str),
    /// `...` or `<name>`.
    Gap,
}

pub(super) enum Suspected<'t> {
    /// With any mark, but without its quotes.
    Key(String),
    Value(Vec<Term<'t>>),
    FurtherItems,
}

pub(super) struct Suspect<'t> {
    pub path: Path,
    pub span: Span,
    pub content: Suspected<'t>,
}

/// One outermost value.
pub(super) struct Stretch<'t> {
    span: Span,
    pub is_closed: bool,
    pub suspects: Vec<Suspect<'t>>,
}

impl Stretch<'_> {
    pub fn holds(&self, offset: usize) -> bool {
        (self.span.start..self.span.end).contains(&offset)
    }

    pub fn opens_line(&self, raw: &str) -> bool {
        let line = Span::of_line_at(raw, self.span.start);
        let lead = Span::new(line.start, self.span.start);
        lead.of(raw).trim().is_empty()
    }
}

/// The value that opens the reply, which may have no brackets, and each later one in brackets.
pub(super) fn stretches<'t>(
    raw: &'t str,
    vocabulary: &Vocabulary,
) -> impl Iterator<Item = Stretch<'t>> {
    let mut reader = SuspectReader {
        raw,
        at: 0,
        vocabulary,
        path: Path::default(),
        suspects: Vec::new(),
        is_closed: true,
    };
    let first = reader.first_line();
    first.into_iter().chain(std::iter::from_fn(move || {
        reader.take_while(|c| !matches!(c, '{' | '['));
        (!reader.rest().is_empty()).then(|| reader.stretch())
    }))
}

struct SuspectReader<'t, 'v> {
    raw: &'t str,
    at: usize,
    vocabulary: &'v Vocabulary,
    path: Path,
    suspects: Vec<Suspect<'t>>,
    is_closed: bool,
}

impl<'t> SuspectReader<'t, '_> {
    fn first_line(&mut self) -> Option<Stretch<'t>> {
        self.take_while(char::is_whitespace);
        if self.eat("```") {
            self.take_while(|c| c != '\n');
            self.take_while(char::is_whitespace);
        }
        let stretch = self.stretch();
        self.skip_blanks();
        let ends_line = self.rest().is_empty() || self.rest().starts_with(['\r', '\n']);
        if ends_line && !stretch.suspects.is_empty() {
            return Some(stretch);
        }
        self.at = 0;
        None
    }

    fn stretch(&mut self) -> Stretch<'t> {
        let start = self.at;
        self.is_closed = true;
        self.value();
        Stretch {
            span: Span::new(start, self.at),
            is_closed: self.is_closed,
            suspects: std::mem::take(&mut self.suspects),
        }
    }

    fn value(&mut self) {
        let start = self.at;
        if self.eat(sketch::further_items()) {
            self.skip_rest_of_entry();
            return self.keep(start, Suspected::FurtherItems);
        }
        let mut terms = Vec::new();
        let mut end = start;
        while let Some(atom) = self.atom() {
            end = self.at;
            self.skip_blanks();
            let note = self.note(end);
            if note.is_some() {
                end = self.at;
            }
            if terms.len() < MOST_SUSPECTS {
                terms.push(Term { atom, note });
            }
            if !self.eat_joiner() {
                break;
            }
        }
        // Whatever else follows makes it an expression, or words that lost their quotes.
        let has_note = terms.iter().any(|term| term.note.is_some());
        let has_more = !self.path.0.is_empty() && !self.skip_rest_of_entry().is_empty();
        if (has_note || !has_more) && self.is_suspect(&terms) {
            self.keep_span(Span::new(start, end), Suspected::Value(terms));
        }
    }

    fn is_suspect(&self, terms: &[Term<'_>]) -> bool {
        match terms {
            [] => false,
            [Term { atom, note: None }] => match atom {
                Atom::Literal(Value::String(text)) => self.vocabulary.may_be_copy(text),
                Atom::Literal(_) | Atom::Container => false,
                Atom::Word(_) | Atom::Gap => true,
            },
            _ => true,
        }
    }

    /// Takes a `|` or a `&`. Doubled, they are a program's operators.
    fn eat_joiner(&mut self) -> bool {
        let ahead = self.rest().trim_start();
        let Some(after) = ahead.strip_prefix(['|', '｜', '&']) else {
            return false;
        };
        if after.starts_with(['|', '&']) {
            return false;
        }
        self.at = self.raw.len() - after.trim_start().len();
        true
    }

    fn atom(&mut self) -> Option<Atom<'t>> {
        match self.rest().chars().next()? {
            '{' | '[' => self.container(),
            '"' | '\'' => return Some(Atom::Literal(self.string().into())),
            '<' => {
                self.take_while(|c| !matches!(c, '>' | '\n'));
                self.eat(">");
                return Some(Atom::Gap);
            }
            _ => return self.word(),
        }
        Some(Atom::Container)
    }

    fn word(&mut self) -> Option<Atom<'t>> {
        let word = self.take_while(|c| c.is_alphanumeric() || "_-.$…".contains(c));
        if word.is_empty() {
            return None;
        }
        if word.starts_with("..") || word.starts_with('…') {
            return Some(Atom::Gap);
        }
        if let Ok(literal) = word.parse() {
            return Some(Atom::Literal(literal));
        }
        // Models add these from TypeScript.
        self.eat("[]");
        self.eat("?");
        Some(Atom::Word(word))
    }

    fn string(&mut self) -> String {
        let quote = if self.eat("\"") { '"' } else { '\'' };
        if quote == '\'' {
            self.eat("'");
        }
        let mut is_escaped = false;
        let written = self.take_while(|c| {
            let is_inside = c != '\n' && (is_escaped || c != quote);
            is_escaped = !is_escaped && c == '\\';
            is_inside
        });
        self.eat(quote.encode_utf8(&mut [0; 4]));
        serde_json::from_str(&format!("\"{written}\"")).unwrap_or_else(|_| written.into())
    }

    /// The text in round brackets, set apart from the atom that ended at `atom_end`.
    fn note(&mut self, atom_end: usize) -> Option<&'t str> {
        if self.at == atom_end || !self.eat("(") {
            return None;
        }
        let mut depth = 1;
        let mut is_escaped = false;
        let note = self.take_while(|c| {
            match c {
                '(' if !is_escaped => depth += 1,
                ')' if !is_escaped => depth -= 1,
                _ => {}
            }
            is_escaped = !is_escaped && c == '\\';
            depth > 0 && c != '\n'
        });
        self.eat(")");
        Some(note)
    }

    fn container(&mut self) {
        if self.path.0.len() >= limits::NESTING {
            return self.give_up();
        }
        let is_object = self.eat("{");
        if !is_object {
            self.eat("[");
        }
        for index in 0.. {
            self.skip_to_entry();
            if self.eat("}") || self.eat("]") {
                return;
            }
            if self.rest().is_empty() {
                return self.give_up();
            }
            if is_object {
                self.member();
            } else {
                self.value_under(Step::Index(index));
            }
        }
    }

    fn member(&mut self) {
        let start = self.at;
        let key = self.key();
        if key.len() > LONGEST_KEY {
            return self.give_up();
        }
        let name = unmarked(&key).to_owned();
        let is_gap = key.starts_with(['<', '…']) || key.starts_with("..");
        if is_gap || name != key {
            self.keep(start, Suspected::Key(key));
        }
        let kept = self.suspects.len();
        if self.eat(":") {
            self.take_while(char::is_whitespace);
            self.value_under(Step::Key(name));
        } else {
            self.skip_rest_of_entry();
        }
        // What lies under a key that is not real has no path to name.
        if is_gap {
            self.suspects.truncate(kept);
        }
    }

    /// Reads up to the colon.
    fn key(&mut self) -> String {
        let mut key = String::new();
        if self.rest().starts_with(['"', '\'']) {
            key = self.string();
        } else if self.rest().starts_with('<') {
            // A pattern may hold any mark.
            let mut previous = ' ';
            let is_inside = |c| (std::mem::replace(&mut previous, c), c) != ('>', ':') && c != '\n';
            return self.take_while(is_inside).into();
        }
        key + self.take_while(|c| !":,{}[]\n".contains(c)).trim_end()
    }

    fn value_under(&mut self, step: Step) {
        self.path.0.push(step);
        self.value();
        self.path.0.pop();
    }

    fn skip_to_entry(&mut self) {
        self.take_while(|c| c.is_whitespace() || c == ',');
        while self.is_at_comment() {
            if self.eat("/*") {
                let length = self.rest().find("*/").map(|end| end + "*/".len());
                self.at += length.unwrap_or(self.rest().len());
            } else {
                self.take_while(|c| c != '\n');
            }
            self.take_while(|c| c.is_whitespace() || c == ',');
        }
    }

    fn is_at_comment(&self) -> bool {
        let openers = ["//", "/*", "# "];
        openers.iter().any(|one| self.rest().starts_with(one))
    }

    /// Goes to the next comma, closing bracket, comment or line. Returns what it passed.
    fn skip_rest_of_entry(&mut self) -> &'t str {
        self.skip_blanks();
        if self.is_at_comment() {
            return "";
        }
        let mut depth = 0;
        let passed = self.take_while(|c| {
            match c {
                '{' | '[' => depth += 1,
                '}' | ']' => depth -= 1,
                _ => {}
            }
            depth >= 0 && c != '\n' && (depth > 0 || c != ',')
        });
        passed.trim()
    }

    fn give_up(&mut self) {
        self.at = self.raw.len();
        self.is_closed = false;
    }

    fn keep(&mut self, start: usize, content: Suspected<'t>) {
        self.keep_span(Span::new(start, self.at), content);
    }

    fn keep_span(&mut self, span: Span, content: Suspected<'t>) {
        if self.suspects.len() < MOST_SUSPECTS {
            self.suspects.push(Suspect {
                path: self.path.clone(),
                span,
                content,
            });
        }
    }

    fn rest(&self) -> &'t str {
        self.raw.get(self.at..).unwrap_or_default()
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.rest().starts_with(text);
        if is_there {
            self.at += text.len();
        }
        is_there
    }

    fn skip_blanks(&mut self) {
        self.take_while(|c| c == ' ' || c == '\t');
    }

    fn take_while(&mut self, mut accepts: impl FnMut(char) -> bool) -> &'t str {
        let rest = self.rest();
        let (taken, _) = rest.split_at(rest.find(|c| !accepts(c)).unwrap_or(rest.len()));
        self.at += taken.len();
        taken
    }
}
