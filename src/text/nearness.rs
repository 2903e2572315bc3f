//! Finds the texts most like another by the runs of characters that they share, so it needs no
//! spaces between words.
//!
//! The nearest is that of TF-IDF. Each further pick favours what the earlier picks did not share
//! with the text, so that together they cover all of it.

use super::fold::push_folded;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

const GRAM_LENGTHS: RangeInclusive<usize> = 2..=4;
/// A text is known by this many of its first characters.
pub(super) const LONGEST_TEXT: usize = 2000;
/// A search looks at the rarest grams, up to this many, and up to this many of their entries.
const MOST_GRAMS: usize = 600;
const MOST_ENTRIES: usize = 600_000;
/// For many neighbours, whose order matters less, and which take time to weigh afterwards.
const MOST_ENTRIES_FOR_NEIGHBOURS: usize = 120_000;
/// The picks are made among this many times as many of the nearest.
const SHORTLIST: usize = 5;
/// What is left of a gram's weight each time that a pick has it.
const ONCE_COVERED: f32 = 0.5;

#[derive(Debug, Default)]
pub struct NearIndex {
    /// Sorted, so that the texts with one gram stand together.
    entries: Vec<GramEntry>,
    /// Of each text's vector.
    lengths: Vec<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct GramEntry {
    gram: u32,
    text: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct Neighbour {
    pub number: usize,
    /// From 0 to 1: the cosine, over the grams that the search looked at.
    pub nearness: f32,
}

impl NearIndex {
    pub fn new(texts: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let mut entries = Vec::new();
        let mut count = 0;
        for (text, number) in texts.zip(0..) {
            let entry = |gram| GramEntry { gram, text: number };
            entries.extend(grams(text.as_ref()).into_iter().map(entry));
            count += 1;
        }
        entries.sort_unstable();
        let mut squares = vec![0.0_f32; count];
        for holders in entries.chunk_by(|one, other| one.gram == other.gram) {
            let weight = weight(holders.len(), count);
            for holder in holders {
                squares[holder.text as usize] += weight;
            }
        }
        let lengths = squares
            .iter()
            .map(|square| square.sqrt().max(1.0))
            .collect();
        Self { entries, lengths }
    }

    /// All the texts, the nearest first.
    pub fn neighbours(&self, text: &str) -> impl Iterator<Item = Neighbour> {
        let shared = self.shared_grams(text, MOST_ENTRIES_FOR_NEIGHBOURS);
        self.ranked(&shared, &self.weights(&shared))
    }

    /// The numbers of up to `count` texts that are allowed, the nearest first.
    pub fn pick(
        &self,
        text: &str,
        count: usize,
        mut allows: impl FnMut(usize) -> bool,
    ) -> Vec<usize> {
        let shared = self.shared_grams(text, MOST_ENTRIES);
        let mut weights = self.weights(&shared);
        let ranked = self
            .ranked(&shared, &weights)
            .map(|neighbour| neighbour.number);
        let shortlist = ranked.filter(|number| allows(*number));
        let mut left: Vec<Shortlisted> = shortlist
            .take(count.saturating_mul(SHORTLIST))
            .enumerate()
            .map(|(rank, number)| Shortlisted::new(rank, number, &shared))
            .collect();

        let mut picked = Vec::new();
        while picked.len() < count {
            let merit = |one: &Shortlisted| {
                let sum: f32 = one.grams.iter().map(|gram| weights[*gram]).sum();
                sum / self.lengths[one.number]
            };
            let merits = left.iter().map(merit).enumerate();
            // Of equals, this takes the first.
            let Some((best, _)) = merits.min_by(|(_, a), (_, b)| b.total_cmp(a)) else {
                break;
            };
            let best = left.remove(best);
            for gram in &best.grams {
                weights[*gram] *= ONCE_COVERED;
            }
            picked.push(best);
        }
        picked.sort_by_key(|one| one.rank);
        picked.into_iter().map(|one| one.number).collect()
    }

    /// For each gram of `text`, the entries of the texts that have it.
    fn shared_grams(&self, text: &str, most_entries: usize) -> Vec<&[GramEntry]> {
        let mut shared = Vec::new();
        for gram in grams(text) {
            let start = self.entries.partition_point(|entry| entry.gram < gram);
            let end = self.entries.partition_point(|entry| entry.gram <= gram);
            if start < end {
                shared.push(&self.entries[start..end]);
            }
        }
        shared.sort_by_key(|holders| holders.len());
        shared.truncate(MOST_GRAMS);
        let mut entries = 0;
        shared.retain(|holders| {
            entries += holders.len();
            entries <= most_entries
        });
        shared
    }

    fn weights(&self, shared: &[&[GramEntry]]) -> Vec<f32> {
        let weigh = |holders: &&[GramEntry]| weight(holders.len(), self.lengths.len());
        shared.iter().map(weigh).collect()
    }

    /// A heap, since few are taken. Of equals, the earlier text comes first.
    fn ranked(
        &self,
        shared: &[&[GramEntry]],
        weights: &[f32],
    ) -> impl Iterator<Item = Neighbour> + use<> {
        let own_length = weights.iter().sum::<f32>().sqrt().max(1.0);
        let mut scores = vec![0.0_f32; self.lengths.len()];
        for (holders, weight) in shared.iter().zip(weights) {
            for holder in *holders {
                scores[holder.text as usize] += weight;
            }
        }
        // No score is negative, so their bits are in the same order as they are.
        let pairs = scores.iter().zip(&self.lengths);
        let bits = pairs.map(|(score, length)| (score / length).to_bits());
        let mut heap: BinaryHeap<(u32, Reverse<usize>)> = bits.zip((0..).map(Reverse)).collect();
        std::iter::from_fn(move || {
            let (bits, Reverse(number)) = heap.pop()?;
            let nearness = f32::from_bits(bits) / own_length;
            Some(Neighbour { number, nearness })
        })
    }
}

struct Shortlisted {
    rank: usize,
    number: usize,
    /// Indices among the shared grams.
    grams: Vec<usize>,
}

impl Shortlisted {
    fn new(rank: usize, number: usize, shared: &[&[GramEntry]]) -> Self {
        let has = |gram: &usize| {
            let found = shared[*gram].binary_search_by_key(&number, |entry| entry.text as usize);
            found.is_ok()
        };
        let grams = (0..shared.len()).filter(has).collect();
        Self {
            rank,
            number,
            grams,
        }
    }
}

/// What a gram adds when two texts share it: the square of its inverse document frequency.
fn weight(holders: usize, texts: usize) -> f32 {
    let rarity = ((1 + texts) as f32 / (1 + holders) as f32).ln() + 1.0;
    rarity * rarity
}

/// The hashes of the distinct grams.
pub(super) fn grams(text: &str) -> Vec<u32> {
    let mut folded = String::from(" ");
    for character in text.chars().take(LONGEST_TEXT).chain([' ']) {
        if character.is_whitespace() && !folded.ends_with(' ') {
            folded.push(' ');
        }
        push_folded(character, &mut folded);
    }
    let characters: Vec<char> = folded.chars().collect();
    hashes_of_runs(&characters, GRAM_LENGTHS)
}

pub(super) fn hashes_of_runs(characters: &[char], lengths: RangeInclusive<usize>) -> Vec<u32> {
    let mut hashes = Vec::new();
    for length in lengths {
        let runs = characters.windows(length);
        hashes.extend(runs.map(|run| hash_of(run.iter().copied())));
    }
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// FNV-1a, which no release of Rust can change.
pub fn hash_of(characters: impl Iterator<Item = char>) -> u32 {
    let mix = |hash: u32, character: char| (hash ^ u32::from(character)).wrapping_mul(0x0100_0193);
    characters.fold(0x811c_9dc5, mix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picks_cover_the_text_rather_than_repeat_each_other() {
        let texts = [
            "cancel the booking",
            "a table for dinner in the garden",
            "a table for dinner in the garden!",
            "and a cot, for our baby",
        ];
        let index = NearIndex::new(texts.iter());
        let asked = "a table for dinner in the garden, and a cot for a baby";
        let picked = index.pick(asked, 2, |_| true);
        assert!(picked[0] != 3 && picked[1] == 3, "{picked:?}");
        assert_eq!(index.pick(asked, 9, |number| number != 1).len(), 3);
    }

    #[test]
    fn words_need_no_spaces_and_no_one_width() {
        let index = NearIndex::new(["大阪の天気", "東京でガスを止める", "ＡＢＣ商事"].iter());
        assert_eq!(index.pick("ｶﾞｽを止めたい", 1, |_| true), [1]);
        assert_eq!(index.pick("abc", 1, |_| true), [2]);
    }
}
