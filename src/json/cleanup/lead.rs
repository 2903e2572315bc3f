//! The prose that leads up to a value.

use crate::issue::Span;

/// How much of the text before a value is read. The bound keeps the scan linear.
const LEAD_BYTES: usize = 200;

pub(super) struct Lead {
    /// In lower case, up to the value itself.
    pub before: String,
    text_end: usize,
    sentence_start: usize,
}

impl Lead {
    pub fn of(raw: &str, value: Span) -> Self {
        let start = raw.ceil_char_boundary(value.start.saturating_sub(LEAD_BYTES));
        let before = Span::new(start, value.start).of(raw).to_lowercase();
        let text = without_layout(&before);
        Self {
            text_end: text.len(),
            sentence_start: text.len() - last_sentence(text).len(),
            before,
        }
    }

    /// Up to the last word.
    pub fn text(&self) -> &str {
        &self.before[..self.text_end]
    }

    /// The sentence that the value is part of.
    pub fn sentence(&self) -> &str {
        &self.before[self.sentence_start..self.text_end]
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        let words = self.sentence().split(|c: char| !c.is_alphanumeric());
        words.filter(|word| !word.is_empty())
    }

    /// As in "if the age were unknown, I would write", but not "if you would like".
    pub fn is_counterfactual(&self) -> bool {
        let mut words = self.words();
        self.sentence().contains("if ")
            && words.any(|word| word == "if")
            && words.any(|word| matches!(word, "were" | "was" | "had" | "said"))
            && words.any(|word| matches!(word, "would" | "d" | "could"))
    }
}

/// `before`, without the fence and the punctuation between its last word and the value.
fn without_layout(before: &str) -> &str {
    let mut lead = before.trim_end();
    let without_language = lead.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    if without_language.ends_with("```") {
        lead = without_language;
    }
    lead.trim_end_matches(|c: char| c.is_whitespace() || "`*:：,，、-".contains(c))
}

pub(super) fn last_sentence(text: &str) -> &str {
    let after_stop = text.rsplit(". ").next().unwrap_or(text);
    let mut parts = after_stop.rsplit(['\n', '!', '?', ';', '。', '}', '>']);
    parts.next().unwrap_or(after_stop)
}
