//! Finds the text that a reply ends by writing again and again.

use crate::issue::Span;

/// Fewer than this is no pattern yet.
const FEWEST_TIMES: usize = 5;
/// How much of the end is searched for a pattern. It is then followed back as far as it goes.
const WINDOW_BYTES: usize = 16 << 10;
/// What an item, a line or a sentence ends with, from the most telling.
const ENDINGS: [&str; 6] = ["},", "],", ",", "\n", ".", "。"];

#[derive(Debug, PartialEq)]
pub struct Repetition {
    /// What is repeated.
    pub unit: String,
    pub times: usize,
    pub span: Span,
}

impl Repetition {
    /// The longest one. The last unit may be cut anywhere.
    pub fn at_end(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        let backwards: Vec<u8> = bytes.iter().rev().take(WINDOW_BYTES).copied().collect();
        let period = period_of_start(&backwards)?;
        let mut start = bytes.len() - period;
        while start > 0 && bytes[start - 1] == bytes[start - 1 + period] {
            start -= 1;
        }
        let start = text.ceil_char_boundary(start);
        Some(Self {
            unit: whole_unit(text.get(start..start + 2 * period)?, period)?.into(),
            times: (text.len() - start) / period,
            span: Span::new(start, text.len()),
        })
    }

    pub fn bytes(&self) -> usize {
        self.span.end - self.span.start
    }

    /// The values in the unit, without keys, quotes and brackets.
    pub fn values(&self) -> Vec<&str> {
        let mut values = Vec::new();
        for piece in self.unit.split([',', '\n', '{', '}', '[', ']']) {
            let value = piece.rsplit_once("\":").map_or(piece, |(_, value)| value);
            let value = value.trim().trim_matches('"');
            if !value.is_empty() {
                values.push(value);
            }
        }
        values
    }
}

/// The period of the longest start of `bytes` that repeats often enough. A start's period is its
/// length less its border, which is the longest text that it both begins and ends with.
fn period_of_start(bytes: &[u8]) -> Option<usize> {
    let mut borders = vec![0; bytes.len()];
    let mut found = None;
    for end in 1..bytes.len() {
        let mut border = borders[end - 1];
        while border > 0 && bytes[end] != bytes[border] {
            border = borders[border - 1];
        }
        if bytes[end] == bytes[border] {
            border += 1;
        }
        borders[end] = border;
        let length = end + 1;
        let period = length - border;
        if length >= FEWEST_TIMES * period {
            found = Some(period);
        }
    }
    found
}

/// Out of a unit written twice, the one that begins where a reader would have it begin.
fn whole_unit(twice: &str, period: usize) -> Option<&str> {
    let after = |ending: &&str| Some(twice.find(ending)? + ending.len());
    let start = ENDINGS.iter().find_map(after).unwrap_or(0) % period;
    twice.get(start..start + period)
}
