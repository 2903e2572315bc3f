//! The labelled cases that examples and hints come from.

use super::examples::Pick;
use super::glossary::{Glossary, KnownTerm, as_hint};
use super::matching::{self, Likeness};
use super::{Case, Hints, Shown};
use crate::text::{self, NearIndex, Neighbour};
use serde_json::Value;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// Matching examples are picked among this many of the nearest.
const NEIGHBOURS: usize = 200;

/// Labelled cases, ready to be picked from.
#[derive(Debug, Default)]
pub struct ExamplePool {
    cases: Vec<Case>,
    /// Each case's input, folded.
    texts: Vec<String>,
    index: NearIndex,
    /// Of each case, once it has been a neighbour.
    likenesses: Vec<OnceLock<Likeness>>,
    glossary: OnceLock<Glossary>,
}

impl ExamplePool {
    /// Of those that have a label.
    pub fn new(mut cases: Vec<Case>) -> Arc<Self> {
        cases.retain(|case| case.expect.is_some());
        Arc::new(Self {
            texts: cases.iter().map(|case| text::fold(&case.input)).collect(),
            index: NearIndex::new(cases.iter().map(content)),
            likenesses: cases.iter().map(|_| OnceLock::new()).collect(),
            glossary: OnceLock::new(),
            cases,
        })
    }

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// A case with the same input is no example, and has no say in any hint.
    pub(super) fn show(
        &self,
        case: &Case,
        pick: Pick,
        count: usize,
        is_fit: impl Fn(usize) -> bool,
    ) -> Shown {
        let own_text = text::fold(&case.input);
        let allows = |number: usize| {
            let example = &self.cases[number];
            let is_own = self.texts[number] == own_text && differs_only_by_flags(example, case);
            !is_own && is_fit(number)
        };
        let mut hints = Hints::default();
        let numbers: Vec<usize> = match pick {
            Pick::First => {
                let allowed = (0..self.cases.len()).filter(|number| allows(*number));
                allowed.take(count).collect()
            }
            Pick::Nearest => {
                let nearest_first = self.index.pick(&content(case), count, allows);
                nearest_first.into_iter().rev().collect()
            }
            Pick::Matching => self.matching(&content(case), &[], count, allows),
            Pick::Hinted => {
                let terms = self.glossary().terms_in(&case.input, allows);
                let numbers = self.matching(&content(case), &terms, count, allows);
                let hint = |number: &usize| self.hint_of_example(*number, allows);
                hints = Hints::new(numbers.iter().map(hint).collect(), as_hint(&terms));
                numbers
            }
        };
        let example = |number: usize| self.cases[number].clone();
        Shown {
            examples: numbers.into_iter().map(example).collect(),
            hints,
        }
    }

    /// Its own label has no say, so that the model sees hints that are as partial as the last.
    fn hint_of_example(&self, number: usize, allows: impl Fn(usize) -> bool) -> String {
        let counts = |other: usize| self.texts[other] != self.texts[number] && allows(other);
        as_hint(&self.glossary().terms_in(&self.cases[number].input, counts))
    }

    /// The numbers of up to `count` cases, the best last. Nearness settles the order of those that
    /// have the same fields.
    fn matching(
        &self,
        text: &str,
        terms: &[KnownTerm<'_>],
        count: usize,
        allows: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let allowed = self.index.neighbours(text).filter(|one| allows(one.number));
        let neighbours: Vec<Neighbour> = allowed.take(NEIGHBOURS.max(count)).collect();
        let likeness = |one: &Neighbour| self.likeness(one.number);
        let likenesses: Vec<&Likeness> = neighbours.iter().map(likeness).collect();
        let agreements = matching::agreements(text, terms, &likenesses);
        let mut merits = Vec::new();
        for (one, agreement) in neighbours.iter().zip(agreements) {
            merits.push((agreement + one.nearness, one.number));
        }
        merits.sort_by(|a, b| b.0.total_cmp(&a.0));
        merits.truncate(count);
        merits.into_iter().rev().map(|(_, number)| number).collect()
    }

    fn likeness(&self, number: usize) -> &Likeness {
        let case = &self.cases[number];
        let label = case.expect.as_ref().unwrap_or(&Value::Null);
        self.likenesses[number].get_or_init(|| Likeness::of(&content(case), label))
    }

    fn glossary(&self) -> &Glossary {
        self.glossary.get_or_init(|| Glossary::of(&self.cases))
    }
}

impl PartialEq for ExamplePool {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.cases == other.cases
    }
}

/// Of two cases with the same text. Flags may add files to a case and replace its vars.
fn differs_only_by_flags(example: &Case, case: &Case) -> bool {
    let has_files = example
        .attachments
        .iter()
        .all(|file| case.attachments.contains(file));
    let has_vars = example
        .vars
        .iter()
        .all(|(name, value)| case.vars.get(name) == Some(value));
    let has_text = !case.input.trim().is_empty();
    example.id == case.id || (has_files && (has_text || has_vars))
}

/// What a case is compared by: its input, or else its vars.
fn content(case: &Case) -> Cow<'_, str> {
    if case.input.trim().is_empty() {
        return serde_json::to_string(&case.vars).unwrap_or_default().into();
    }
    case.input.as_str().into()
}
