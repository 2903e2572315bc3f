//! What many texts begin and end with, cut back to where a person would have put a blank.

use super::pattern;
use super::sentences::{instructs, is_substantial, sentences};

/// Marks that an app puts around an input.
const PAIRS: [(&str, &str); 8] = [
    ("\"\"\"", "\"\"\""),
    ("```", "```"),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("“", "”"),
    ("「", "」"),
    ("『", "』"),
];

/// What stands between the edges.
#[derive(Clone, Copy, PartialEq)]
pub enum GapKind {
    /// Free text, whose first and last words may be shared by chance.
    Input,
    /// A value within a sentence, such as a date or a name.
    Value,
}

pub struct Edges {
    start: String,
    end: String,
    shortest: usize,
    pub longest: usize,
}

impl Edges {
    pub fn of(text: &str) -> Self {
        Self {
            start: text.into(),
            end: text.into(),
            shortest: text.len(),
            longest: text.len(),
        }
    }

    pub fn see(&mut self, text: &str) {
        let start = shared_length(self.start.chars(), text.chars());
        self.start.truncate(start);
        let end = shared_length(self.end.chars().rev(), text.chars().rev());
        self.end.drain(..self.end.len() - end);
        self.shortest = self.shortest.min(text.len());
        self.longest = self.longest.max(text.len());
    }

    /// The text, if it was the same each time.
    pub fn constant(&self) -> Option<&str> {
        (self.start.len() == self.longest).then_some(&self.start)
    }

    /// What comes before the part that varies, and what comes after it.
    pub fn cut(&self, kind: GapKind) -> (&str, &str) {
        let before = before(&self.start, kind);
        // In the shortest text, the two may overlap.
        let overlap = (before.len() + self.end.len()).saturating_sub(self.shortest);
        let (_, end) = self.end.split_at(self.end.ceil_char_boundary(overlap));
        let after = after(end, kind);
        self.quoted(before, after, end).unwrap_or((before, after))
    }

    /// The edges with the quotes, if every input is in the same ones.
    fn quoted<'e>(&'e self, before: &str, after: &str, end: &'e str) -> Option<(&'e str, &'e str)> {
        let opened = self.start.strip_prefix(before)?;
        let closed = end.strip_suffix(after)?.trim_end_matches(['.', '。']);
        let (open, close) = PAIRS
            .iter()
            .find(|(open, close)| opened.starts_with(open) && closed.ends_with(close))?;
        let start = self.start.get(..before.len() + open.len())?;
        let end = end.get(closed.len() - close.len()..)?;
        (start.len() + end.len() <= self.shortest).then_some((start, end))
    }
}

fn shared_length(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    let shared = left.zip(right).take_while(|(left, right)| left == right);
    shared.map(|(letter, _)| letter.len_utf8()).sum()
}

fn before(shared: &str, kind: GapKind) -> &str {
    pattern!(BREAK, r"\n|:[ \t]+|：[ 　]*|<[\w-]+>|[.!?][ \t]+|[。！？]");
    pattern!(WORD_END, r"^(?s:.*)[\s、(（「\x22]");
    pattern!(BEFORE_NUMBER, r"^[^\x00-\x7f]+[:]?");
    let shared = outside_data(shared);
    let mut cut = 0;
    for found in BREAK.find_iter(shared) {
        let (text, _) = shared.split_at(found.end());
        let last = sentences(text).last().map_or("", |sentence| sentence.text);
        // As in `Dr. `, which ends no sentence.
        let is_short = found.as_str().starts_with('.') && !last.contains(' ');
        if !is_short {
            cut = found.end();
        }
    }
    let (kept, rest) = shared.split_at(cut);
    let has_prompt = !kept.trim().is_empty();
    if kind == GapKind::Value || (!has_prompt && instructs(rest)) {
        cut += WORD_END.find(rest).map_or(0, |words| words.end());
        let (_, word) = shared.split_at(cut);
        // Japanese has no space between `今日は` and its date.
        if let Some(words) = BEFORE_NUMBER.find(word)
            && word
                .split_at(words.end())
                .1
                .starts_with(|c: char| c.is_ascii_digit())
        {
            cut += words.end();
        }
    } else if let Some(colon) = rest.find(':')
        && instructs(rest.split_at(colon).0)
    {
        cut += colon + 1;
    }
    shared.split_at(cut).0
}

/// Up to a bracket that is never closed, since it opens JSON that is the input.
fn outside_data(shared: &str) -> &str {
    let mut open = Vec::new();
    for (place, letter) in shared.char_indices() {
        match letter {
            '{' | '[' => open.push(place),
            '}' | ']' => drop(open.pop()),
            _ => {}
        }
    }
    pattern!(DATA_START, r#"^[\[{]\s*([\[{]\s*)*""#);
    let mut splits = open.into_iter().map(|place| shared.split_at(place));
    let data = splits.find(|(_, rest)| DATA_START.is_match(rest));
    data.map_or(shared, |(before, _)| before)
}

fn after(shared: &str, kind: GapKind) -> &str {
    pattern!(BREAK, r"\r?\n|</[\w-]+>|[ \t]+|[.,!?)。、！？）」]");
    let shared = past_data(shared);
    for found in BREAK.find_iter(shared) {
        let (passed, rest) = shared.split_at(found.start());
        let (_, beyond) = shared.split_at(found.end());
        let mark = found.as_str();
        if mark.ends_with(['\n', '>']) {
            return rest;
        }
        if kind == GapKind::Value {
            // A point or a comma may be within a number.
            if !beyond.starts_with(|next: char| next.is_ascii_alphanumeric()) || mark == " " {
                return rest;
            }
            continue;
        }
        let next = sentences(beyond).next().map_or("", |next| next.text);
        let is_instruction = is_substantial(next) && instructs(next);
        if is_instruction && matches!(mark, "。" | "！" | "？" | "」") {
            return beyond;
        }
        let ends_sentence = passed.is_empty() || passed.ends_with(['.', '!', '?', '"']);
        if is_instruction && mark.trim().is_empty() && ends_sentence {
            return rest;
        }
    }
    ""
}

/// After the last bracket that closes what was opened in the part that varies.
fn past_data(shared: &str) -> &str {
    let mut depth = 0_usize;
    let mut rest = shared;
    for (place, letter) in shared.char_indices() {
        match letter {
            '{' | '[' => depth += 1,
            '}' | ']' if depth == 0 => rest = shared.split_at(place + 1).1,
            '}' | ']' => depth -= 1,
            _ => {}
        }
    }
    rest
}
