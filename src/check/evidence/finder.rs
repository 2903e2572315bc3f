//! Where a string or a number stands in a text.

use super::numerals::{self, Numeral};
use crate::issue::Span;
use crate::json;
use crate::text::{FoldedText, fold, is_in_word};
use rust_decimal::Decimal;
use serde_json::Value;
use std::cell::OnceCell;
use std::collections::HashSet;

/// A value that stands in more places than this is looked for no further.
const MOST_PLACES: usize = 100;

pub struct Finder<'t> {
    text: &'t str,
    folded: OnceCell<FoldedText>,
    numerals: OnceCell<Vec<Numeral>>,
    /// The places that were given out, so that equal values get one each where there are several.
    given: HashSet<(usize, usize)>,
}

impl<'t> Finder<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            folded: OnceCell::new(),
            numerals: OnceCell::new(),
            given: HashSet::new(),
        }
    }

    pub fn find(&mut self, value: &Value) -> Option<Span> {
        let places = match value {
            Value::String(text) => self.places_of_text(text),
            Value::Number(number) => match json::decimal(number) {
                Some(exact) => self.places_of_number(exact.abs()),
                None => self.places_of_text(number.as_str()),
            },
            _ => return None,
        };
        let mut unused = places
            .iter()
            .filter(|span| self.given.insert((span.start, span.end)));
        unused.next().or(places.first()).copied()
    }

    fn places_of_text(&self, wanted: &str) -> Vec<Span> {
        let needle = fold(wanted);
        if needle.is_empty() {
            return Vec::new();
        }
        let exact = self.text.match_indices(wanted);
        let mut places =
            self.whole_words(exact.map(|(start, _)| Span::new(start, start + wanted.len())));
        if places.is_empty() {
            let folded = self.folded.get_or_init(|| FoldedText::of(self.text));
            places = self.whole_words(folded.find(self.text, &needle));
        }
        // A number may be given as a string.
        if places.is_empty()
            && let Some(number) = numerals::readings(wanted).first()
        {
            places = self.places_of_number(*number);
        }
        places
    }

    fn whole_words(&self, places: impl Iterator<Item = Span>) -> Vec<Span> {
        let is_whole =
            |span: &Span| !is_in_word(self.text, span.start) && !is_in_word(self.text, span.end);
        places.filter(is_whole).take(MOST_PLACES).collect()
    }

    fn places_of_number(&self, wanted: Decimal) -> Vec<Span> {
        let numerals = self.numerals.get_or_init(|| numerals::find(self.text));
        let equal = numerals.iter().filter(|(value, _)| *value == wanted);
        equal.map(|(_, span)| *span).take(MOST_PLACES).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_found_however_it_is_written() {
        for (value, text, expected) in [
            (
                r#""abc商事""#,
                "先方はＡＢＣ　商事です",
                Some("ＡＢＣ　商事"),
            ),
            (r#""ガス""#, "東京ｶﾞｽ様", Some("ｶﾞｽ")),
            (r#""カ""#, "ｶﾞとガ", None),
            (r#""ｶ""#, "ｶﾞ", None),
            (r#""New York""#, "to NEW\n york.", Some("NEW\n york")),
            (r#""IN""#, "raining", None),
            (r#""1200""#, "¥1,200", Some("1,200")),
            ("1200", "合計１，２００円", Some("１，２００")),
            ("1234.5", "1.234,50 €", Some("1.234,50")),
            ("1234567", "1 234 567 or so", Some("1 234 567")),
            ("300", "on May 2 300 came", Some("300")),
            ("-5", "▲5", Some("5")),
            ("0.15", "15% off", Some("15%")),
            ("2500000", "$2.5 million", Some("2.5 million")),
            ("12000", "1万2千円", Some("1万2千")),
            ("15000", "1.5万円", Some("1.5万")),
            ("325", "三百二十五個", Some("三百二十五")),
            ("2026", "二〇二六年", Some("二〇二六")),
            (
                "121",
                "One hundred and twenty-one",
                Some("One hundred and twenty-one"),
            ),
            ("2", "one, two", Some("two")),
            ("3", "one and two", None),
            ("3", "2026.03.02", Some("03")),
            ("20", "in 2026", None),
            ("200", "1,200", None),
            ("5", "3.5", None),
            ("1e400", "1", None),
        ] {
            let value: Value = value.parse().unwrap();
            let found = Finder::new(text).find(&value).map(|span| span.of(text));
            assert_eq!(found, expected, "{value} in {text}");
        }
    }

    #[test]
    fn equal_values_get_a_place_each() {
        let mut finder = Finder::new("2 teas, 2 cakes");
        let starts = [(); 3].map(|()| finder.find(&2.into()).unwrap().start);
        assert_eq!(starts, [0, 8, 0]);
    }
}
