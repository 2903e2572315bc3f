//! The numbers in a text, in digits, in English words and in kanji. One that can be read in two
//! ways, such as `1,200`, is listed with both. Signs are left out.

use crate::issue::Span;
use crate::text::fold;
use rust_decimal::Decimal;

pub type Numeral = (Decimal, Span);

const SMALL_WORDS: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = [
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];
const OTHER_WORDS: [(&str, u64); 6] = [
    ("single", 1),
    ("once", 1),
    ("twice", 2),
    ("couple", 2),
    ("pair", 2),
    ("both", 2),
];
const SCALE_WORDS: [(&str, u64); 5] = [
    ("dozen", 12),
    ("hundred", 100),
    ("thousand", 1000),
    ("million", 1_000_000),
    ("billion", 1_000_000_000),
];
/// These count only straight after digits.
const SCALE_LETTERS: [(&str, u64); 3] = [("k", 1000), ("m", 1_000_000), ("bn", 1_000_000_000)];
const KANJI_DIGITS: &str = "〇一二三四五六七八九";
const KANJI_SCALES: [(char, u64); 6] = [
    ('十', 10),
    ('百', 100),
    ('千', 1000),
    ('万', 10_000),
    ('億', 100_000_000),
    ('兆', 1_000_000_000_000),
];
/// No number is written with more bytes.
const LONGEST_NUMERAL: usize = 100;

pub fn find(text: &str) -> Vec<Numeral> {
    let mut found = Vec::new();
    for span in runs(text, is_digit, |c| is_separator(c) && c != ' ') {
        add_digits(text, span, &mut found);
    }
    for span in runs(text, is_digit, is_separator) {
        if span.of(text).contains(' ') {
            found.extend(
                readings(span.of(text))
                    .into_iter()
                    .map(|value| (value, span)),
            );
        }
    }
    let is_kanji = |c| KANJI_DIGITS.contains(c) || kanji_scale(c).is_some();
    for span in runs(text, |c| is_digit(c) || is_kanji(c), is_point_or_comma) {
        if span.of(text).contains(is_kanji) {
            found.extend(in_kanji(span.of(text)).map(|value| (value, span)));
        }
    }
    add_words(text, &mut found);
    found.sort_by_key(|(_, span)| span.start);
    found
}

/// The values that digits with separators may stand for.
pub fn readings(written: &str) -> Vec<Decimal> {
    let mut values = Vec::from_iter(with_point(written, '.'));
    values.extend(with_point(written, ','));
    values
}

fn add_digits(text: &str, span: Span, found: &mut Vec<Numeral>) {
    let written = span.of(text);
    for value in readings(written) {
        found.push((value, span));
        if let Some((scale, end)) = scale_after(text, span.end) {
            found.extend(
                value
                    .checked_mul(scale)
                    .map(|value| (value, Span::new(span.start, end))),
            );
        }
    }
    // Such as a date, or a list.
    if with_point(written, '.').is_none() {
        for part in runs(written, is_digit, |_| false) {
            let span = Span::new(span.start + part.start, span.start + part.end);
            found.extend(with_point(span.of(text), '.').map(|value| (value, span)));
        }
    }
}

/// Nothing, unless the other marks set off groups of digits.
fn with_point(written: &str, point: char) -> Option<Decimal> {
    let plain = fold(&written.replace([' ', '\u{a0}', '\u{202f}'], "'"));
    let (whole, fraction) = plain.split_once(point).unwrap_or((&plain, "0"));
    let groups: Vec<&str> = whole.split(is_separator).collect();
    if let [first, middle @ .., last] = groups.as_slice() {
        // India groups by two, but for the last.
        let is_grouped = middle.iter().all(|group| matches!(group.len(), 2 | 3)) && last.len() == 3;
        if !is_grouped || first.len() > 3 || first.starts_with('0') {
            return None;
        }
    }
    format!("{}.{fraction}", groups.concat()).parse().ok()
}

/// What follows digits at `offset` and scales them, and where that ends.
fn scale_after(text: &str, offset: usize) -> Option<(Decimal, usize)> {
    let rest = text[offset..].trim_start_matches(' ');
    let start = text.len() - rest.len();
    if let Some(sign) = rest.chars().next().filter(|c| matches!(c, '%' | '％')) {
        return Some((Decimal::new(1, 2), start + sign.len_utf8()));
    }
    let word = rest.split(|c: char| !c.is_ascii_alphabetic()).next()?;
    let mut scales = SCALE_WORDS.iter().chain(&SCALE_LETTERS);
    let (_, scale) = scales.find(|(name, _)| word.eq_ignore_ascii_case(name))?;
    Some(((*scale).into(), start + word.len()))
}

/// Adds up a number that is spoken with scales, such as "two hundred thousand and five".
#[derive(Default)]
struct SpokenSum {
    /// What the large scales have taken.
    large: Decimal,
    /// What the small scales have taken since.
    small: Decimal,
    /// What no scale has taken yet.
    pending: Option<Decimal>,
}

impl SpokenSum {
    fn scale(&mut self, scale: u64, is_large: bool) -> Option<()> {
        let pending = self.pending.take();
        if is_large {
            let count = std::mem::take(&mut self.small).checked_add(pending.unwrap_or_default())?;
            let count = if count.is_zero() { Decimal::ONE } else { count };
            self.large = self.large.checked_add(count.checked_mul(scale.into())?)?;
        } else {
            let count = pending.unwrap_or(Decimal::ONE);
            self.small = self.small.checked_add(count.checked_mul(scale.into())?)?;
        }
        Some(())
    }

    fn total(&self) -> Option<Decimal> {
        self.large
            .checked_add(self.small)?
            .checked_add(self.pending.unwrap_or_default())
    }
}

fn in_kanji(written: &str) -> Option<Decimal> {
    let mut sum = SpokenSum::default();
    for piece in written.split_inclusive(|c| kanji_scale(c).is_some()) {
        let mut digits = String::new();
        for character in piece.chars().filter(|c| kanji_scale(*c).is_none()) {
            match KANJI_DIGITS.chars().position(|digit| digit == character) {
                Some(digit) => digits += &digit.to_string(),
                None => digits.push(character),
            }
        }
        if !digits.is_empty() {
            sum.pending = Some(with_point(&digits, '.')?);
        }
        if let Some(scale) = piece.chars().next_back().and_then(kanji_scale) {
            sum.scale(scale, scale >= 10_000)?;
        }
    }
    sum.total()
}

/// Each number word, and each phrase of them from its first word on.
fn add_words(text: &str, found: &mut Vec<Numeral>) {
    let mut phrase: Option<(Span, SpokenSum)> = None;
    for span in runs(text, |c| c.is_ascii_alphabetic(), |_| false) {
        let word = span.of(text).to_ascii_lowercase();
        let value = word_value(&word);
        let scale = SCALE_WORDS.iter().find(|(name, _)| *name == word);
        if value.is_none() && scale.is_none() {
            continue;
        }
        let goes_on = |(so_far, sum): &(Span, SpokenSum)| {
            let between = Span::new(so_far.end, span.start).of(text);
            let is_after_ten = |tens: Decimal| tens >= 20.into() && (tens % Decimal::TEN).is_zero();
            let has_room = value.is_none_or(|value| {
                sum.pending
                    .is_none_or(|pending| value < 10 && is_after_ten(pending))
            });
            matches!(between, " " | "-" | " and ") && has_room
        };
        let (so_far, mut sum) = phrase
            .take()
            .filter(goes_on)
            .unwrap_or((span, SpokenSum::default()));
        if let Some(value) = value {
            sum.pending = Some(sum.pending.unwrap_or_default() + Decimal::from(value));
        }
        if let Some((_, scale)) = scale {
            sum.scale(*scale, *scale >= 1000);
        }
        let whole = Span::new(so_far.start, span.end);
        found.extend(sum.total().map(|total| (total, whole)));
        phrase = Some((whole, sum));
    }
}

fn word_value(word: &str) -> Option<u64> {
    let small = SMALL_WORDS.into_iter().zip(0..);
    let tens = TENS.into_iter().zip((20..).step_by(10));
    let mut words = small.chain(tens).chain(OTHER_WORDS);
    words
        .find(|(name, _)| *name == word)
        .map(|(_, value)| value)
}

/// The longest runs of members, with single joiners between them.
fn runs(
    text: &str,
    is_member: impl Fn(char) -> bool,
    is_joiner: impl Fn(char) -> bool,
) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let mut open_at = None;
    for (offset, character) in text.char_indices() {
        let end = offset + character.len_utf8();
        match spans.last_mut() {
            Some(last) if is_member(character) && open_at == Some(offset) => last.end = end,
            Some(last) if is_joiner(character) && last.end == offset => {}
            _ if is_member(character) => spans.push(Span::new(offset, end)),
            _ => continue,
        }
        open_at = Some(end);
    }
    spans.retain(|span| span.end - span.start <= LONGEST_NUMERAL);
    spans
}

fn kanji_scale(character: char) -> Option<u64> {
    let (_, scale) = KANJI_SCALES.iter().find(|(name, _)| *name == character)?;
    Some(*scale)
}

fn is_digit(character: char) -> bool {
    matches!(character, '0'..='9' | '０'..='９')
}

fn is_point_or_comma(character: char) -> bool {
    matches!(character, '.' | ',' | '．' | '，')
}

fn is_separator(character: char) -> bool {
    is_point_or_comma(character) || matches!(character, '\'' | '’' | ' ' | '\u{a0}' | '\u{202f}')
}
