//! Picks the examples whose labels have the fields that a case's answer will likely have.
//!
//! A small model copies which fields its examples fill, and the nearest input often has others.
//! The forecast is made from the neighbours alone, so a case's own label plays no part in it.

use super::glossary::KnownTerm;
use crate::json::leaves;
use crate::text::{Profile, hash_of};
use serde_json::Value;
use std::collections::HashMap;

/// A trait that fewer neighbours have, such as most names, cannot be foretold.
const FEWEST_HOLDERS: usize = 3;
/// A label is known by this many of its first fields.
const MOST_FIELDS: usize = 100;
/// What a common value counts, where a field counts 1.
const VALUE_WEIGHT: f32 = 0.5;
/// Added for each field, since a small model leaves out more than its examples do.
const FIELD_BONUS: f32 = 0.3;

/// A labelled case, as it is compared.
#[derive(Debug)]
pub struct Likeness {
    profile: Profile,
    traits: Vec<Trait>,
}

/// That a label fills a field, or gives it a certain value. In a list, each repeat is a new trait.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Trait {
    field: u32,
    value: Option<u32>,
    repeat: usize,
}

impl Likeness {
    pub fn of(text: &str, label: &Value) -> Self {
        let mut traits: Vec<Trait> = Vec::new();
        let filled = leaves(label).filter(|(_, value)| !value.is_null());
        for (path, value) in filled.take(MOST_FIELDS) {
            let field = hash_of(path.folded().chars());
            for value in [None, Some(hash_of(value.to_string().chars()))] {
                let is_same = |earlier: &&Trait| earlier.field == field && earlier.value == value;
                let repeat = traits.iter().filter(is_same).count();
                traits.push(Trait {
                    field,
                    value,
                    repeat,
                });
            }
        }
        Self {
            profile: Profile::of(text),
            traits,
        }
    }
}

/// For each neighbour, how much better than an empty label its own agrees with the forecast for
/// `text`, in squared error. One field that is surely wanted adds 1, and one surely not takes 1.
/// The field of a known term is surely wanted.
pub fn agreements(text: &str, terms: &[KnownTerm<'_>], neighbours: &[&Likeness]) -> Vec<f32> {
    let shares = Profile::of(text).shares_of(neighbours.iter().map(|one| &one.profile));
    let mut supports: HashMap<Trait, Support> = HashMap::new();
    for (place, neighbour) in neighbours.iter().enumerate() {
        for one in &neighbour.traits {
            let support = supports.entry(*one).or_default();
            support.holders += 1;
            support.share += shares.get(place).unwrap_or(&0.0);
        }
    }
    // The part of the text that no neighbour explains is taken to be like the average one.
    let unexplained = 1.0 - shares.iter().sum::<f32>();
    let known: Vec<u32> = terms
        .iter()
        .map(|term| hash_of(term.field.chars()))
        .collect();
    let gain = |one: &Trait| {
        let terms_of_field = known.iter().filter(|field| **field == one.field).count();
        if one.value.is_none() && one.repeat < terms_of_field {
            return 1.0 + FIELD_BONUS;
        }
        let support = &supports[one];
        if support.holders < FEWEST_HOLDERS {
            return 0.0;
        }
        let usual = support.holders as f32 / neighbours.len() as f32;
        let chance = (support.share + unexplained * usual).clamp(0.0, 1.0);
        let lead = 2.0 * chance - 1.0;
        match one.value {
            None => lead + FIELD_BONUS,
            Some(_) => lead * VALUE_WEIGHT,
        }
    };
    let agreement = |neighbour: &&Likeness| neighbour.traits.iter().map(gain).sum();
    neighbours.iter().map(agreement).collect()
}

#[derive(Default)]
struct Support {
    holders: usize,
    /// Theirs in the text, together.
    share: f32,
}
