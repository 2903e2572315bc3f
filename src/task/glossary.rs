//! The terms that labels copy from their inputs, and the field that each one usually fills.
//!
//! A few examples cannot hold every term that the cases know, such as that `hail` is a condition.

use super::Case;
use crate::json::leaves;
use crate::text::is_in_compound;
use aho_corasick::{AhoCorasick, Match};
use serde_json::Value;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

/// In characters. A longer value will not come again.
const LONGEST_TERM: usize = 60;
/// A term is judged by this many of the first cases whose inputs have it.
const MOST_SIGHTINGS: usize = 50;
/// For one text, the first so many.
const MOST_TERMS: usize = 20;

#[derive(Debug, Default)]
pub struct Glossary {
    /// Absent if there are more terms than it can hold.
    searcher: Option<AhoCorasick>,
    /// Of each term.
    sightings: Vec<Vec<Sighting>>,
}

/// A case whose input has a term.
#[derive(Debug, Clone)]
struct Sighting {
    case: usize,
    /// Where its label has the term, if it does.
    field: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KnownTerm<'t> {
    /// A pointer, with `*` for each index.
    pub field: &'t str,
    pub text: &'t str,
}

impl Glossary {
    pub fn of(cases: &[Case]) -> Self {
        let labels: Vec<HashMap<&str, String>> = cases.iter().map(fields_by_term).collect();
        let terms: BTreeSet<&str> = labels.iter().flat_map(HashMap::keys).copied().collect();
        let mut glossary = Self {
            searcher: AhoCorasick::new(&terms).ok(),
            sightings: vec![Vec::new(); terms.len()],
        };
        for (number, (case, fields)) in cases.iter().zip(&labels).enumerate() {
            for place in glossary.places_in(&case.input) {
                let sightings = &mut glossary.sightings[place.pattern()];
                let is_new = sightings.last().is_none_or(|last| last.case != number);
                if is_new && sightings.len() < MOST_SIGHTINGS {
                    sightings.push(Sighting {
                        case: number,
                        field: fields.get(&case.input[place.range()]).cloned(),
                    });
                }
            }
        }
        glossary
    }

    /// The terms in `text`, by field. Only the cases that `counts` allows have a say. A term that
    /// stands inside a longer one is left out.
    pub fn terms_in<'t>(
        &'t self,
        text: &'t str,
        mut counts: impl FnMut(usize) -> bool,
    ) -> Vec<KnownTerm<'t>> {
        let mut places = self.places_in(text);
        places.sort_by_key(|place| (place.start(), Reverse(place.end())));
        let mut usual_fields = HashMap::new();
        let mut terms = Vec::new();
        let mut covered = 0;
        for place in places {
            if place.end() <= covered || terms.len() == MOST_TERMS {
                continue;
            }
            let judge = || usual_field(&self.sightings[place.pattern()], &mut counts);
            let Some(field) = *usual_fields.entry(place.pattern()).or_insert_with(judge) else {
                continue;
            };
            covered = place.end();
            let text = &text[place.range()];
            let term = KnownTerm { field, text };
            if !terms.contains(&term) {
                terms.push(term);
            }
        }
        terms.sort_by_key(|term| term.field);
        terms
    }

    /// Letter case counts, since `IN` is a state and `in` is not.
    fn places_in(&self, text: &str) -> Vec<Match> {
        let Some(searcher) = &self.searcher else {
            return Vec::new();
        };
        let is_whole = |place: &Match| {
            !is_in_compound(text, place.start()) && !is_in_compound(text, place.end())
        };
        let places = searcher.find_overlapping_iter(text);
        places.filter(is_whole).collect()
    }
}

/// The strings of a case's label that its input has too.
fn fields_by_term(case: &Case) -> HashMap<&str, String> {
    let mut fields = HashMap::new();
    for (path, value) in case.expect.iter().flat_map(leaves) {
        if let Value::String(term) = value
            && !path.0.is_empty()
            && (1..=LONGEST_TERM).contains(&term.trim().chars().count())
            && case.input.contains(term)
        {
            fields.insert(term.as_str(), path.folded());
        }
    }
    fields
}

/// The field that a term fills in more than half of the cases whose inputs have it.
fn usual_field(sightings: &[Sighting], mut counts: impl FnMut(usize) -> bool) -> Option<&str> {
    let counted: Vec<&Sighting> = sightings.iter().filter(|one| counts(one.case)).collect();
    let mut votes: HashMap<&str, usize> = HashMap::new();
    for field in counted.iter().flat_map(|one| &one.field) {
        *votes.entry(field).or_default() += 1;
    }
    let has_majority = |(_, votes): &(&str, usize)| 2 * votes > counted.len();
    votes.into_iter().find(has_majority).map(|(field, _)| field)
}

/// `{"city": "Reno", "tags/*": "hail"}`, and nothing for no terms. A field may come twice.
pub fn as_hint(terms: &[KnownTerm<'_>]) -> String {
    if terms.is_empty() {
        return String::new();
    }
    let member = |term: &KnownTerm<'_>| {
        let field = term.field.strip_prefix('/').unwrap_or(term.field);
        format!("{}: {}", Value::from(field), Value::from(term.text))
    };
    let members: Vec<String> = terms.iter().map(member).collect();
    format!("{{{}}}", members.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_term_is_a_whole_word_that_mostly_fills_one_field() {
        let cases = [
            ("hail in Reno", json!({"sky": "hail", "city": "Reno"})),
            (
                "snow IN New York",
                json!({"state": "IN", "city": "New York"}),
            ),
            ("York, snow", json!({"city": "York", "sky": "snow"})),
            ("to York", json!({"city": "York"})),
            (
                "東京都の\"霧\"",
                json!({"at": [{"name": "東京都"}], "sky": "\"霧\""}),
            ),
            ("Boise", json!({"city": "Boston", "note": "", "n": 5})),
            ("fog", json!("fog")),
        ];
        let cases = cases.map(|(input, label)| Case {
            expect: Some(label),
            ..Case::of(input)
        });
        let glossary = Glossary::of(&cases);
        for (text, hint) in [
            ("hail, hail at Reno?", r#"{"city": "Reno", "sky": "hail"}"#),
            ("in Thailand", ""),
            ("New York", r#"{"city": "New York"}"#),
            ("York IN", r#"{"city": "York", "state": "IN"}"#),
            ("Reno or York", r#"{"city": "Reno", "city": "York"}"#),
            ("東京都庁", ""),
            ("snow", ""),
            ("Boston fog 5", ""),
            (
                "明日の東京都は\"霧\"",
                r#"{"at/*/name": "東京都", "sky": "\"霧\""}"#,
            ),
        ] {
            assert_eq!(as_hint(&glossary.terms_in(text, |_| true)), hint, "{text}");
        }
        let without_the_second = glossary.terms_in("snow New York", |case| case != 1);
        let hint = r#"{"city": "York", "sky": "snow"}"#;
        assert_eq!(as_hint(&without_the_second), hint);
    }
}
