//! Tells other prompts from one prompt with values in it, by the system text and the fixed turns.
//!
//! A prompt comes in few variants, each used again and again. A date, a name or a retrieved
//! passage comes in many.

use super::sentences::{sentences, without_data, without_names};
use super::{Drawn, Sorter, draw, fingerprint, pattern};
use std::collections::HashMap;

/// More variants than this are values.
const MOST_PROMPTS: usize = 30;
/// The same, for variants that differ only in a name or a number.
const MOST_NEAR_TWINS: usize = 3;
/// Among so few requests, a prompt may well be used only once.
const FEW_REQUESTS: usize = 8;

/// How much of a text is compared. Each is tried in turn.
#[derive(Clone, Copy)]
enum Lens {
    WithoutData,
    WithoutNames,
    /// Up to where a passage may begin.
    Lead,
    FirstSentence,
}

const LENSES: [Lens; 4] = [
    Lens::WithoutData,
    Lens::WithoutNames,
    Lens::Lead,
    Lens::FirstSentence,
];

impl Lens {
    fn key(self, text: &str) -> u64 {
        pattern!(PASSAGE_START, r"\n\s*\n|[:：>]\s*\n|: |：|\n[#<`-]");
        fingerprint(&match self {
            Self::WithoutData => without_data(text),
            Self::WithoutNames => without_names(text),
            Self::Lead => without_names(PASSAGE_START.split(text.trim()).next().unwrap_or(text)),
            Self::FirstSentence => without_names(sentences(text).next().map_or("", |s| s.text)),
        })
    }
}

#[derive(Default)]
pub struct VariantSorter {
    /// For each request and each of its fixed texts, the key under each lens.
    drawn: Drawn<Vec<[u64; 4]>>,
    /// For each fixed text. Nothing for one that does not tell prompts apart.
    chosen: Vec<Option<Lens>>,
}

impl Sorter for VariantSorter {
    fn see(&mut self, texts: &[String]) {
        let keys = |text: &String| LENSES.map(|lens| lens.key(text));
        draw(&mut self.drawn, texts, || {
            fixed(texts).iter().map(keys).collect()
        });
    }

    fn settle(&mut self) {
        let texts = self.drawn.values().next().map_or(0, Vec::len);
        for place in 0..texts {
            let lens = LENSES.into_iter().find(|lens| self.fits(*lens, place));
            self.chosen.push(lens);
        }
        self.drawn.clear();
    }

    fn key(&self, texts: &[String]) -> u64 {
        let pairs = self.chosen.iter().zip(fixed(texts));
        let keys = pairs.map(|(lens, text)| lens.map(|lens| lens.key(text)));
        fingerprint(&keys.collect::<Vec<_>>())
    }
}

impl VariantSorter {
    /// Whether the variants that `lens` shows are prompts. The system text has place 0.
    fn fits(&self, lens: Lens, place: usize) -> bool {
        let mut uses: HashMap<u64, usize> = HashMap::new();
        for keys in self.drawn.values().filter_map(|texts| texts.get(place)) {
            *uses.entry(keys[lens as usize]).or_default() += 1;
        }
        let requests = self.drawn.len();
        let once = uses.values().filter(|count| **count == 1).count();
        let are_reused = once * 2 <= requests;
        match lens {
            Lens::WithoutData => are_reused && uses.len() <= MOST_NEAR_TWINS,
            Lens::WithoutNames => are_reused && uses.len() <= MOST_PROMPTS,
            // An earlier turn that is new each time is a conversation's past.
            Lens::Lead | Lens::FirstSentence if place > 0 => false,
            Lens::Lead | Lens::FirstSentence => {
                (are_reused || requests <= FEW_REQUESTS) && uses.len() <= MOST_PROMPTS
            }
        }
    }
}

fn fixed(texts: &[String]) -> &[String] {
    texts.split_last().map_or(&[], |(_, fixed)| fixed)
}
