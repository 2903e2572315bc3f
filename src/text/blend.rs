//! Writes a text as a weighted sum of others, by ridge regression. Unlike a vote among the nearest,
//! it cancels what a neighbour has and the text lacks, with a negative share of another that has it.

use super::nearness::{LONGEST_TEXT, grams, hashes_of_runs};
use std::ops::RangeInclusive;

const SHAPE_LENGTHS: RangeInclusive<usize> = 2..=6;
/// Holds the shares near zero.
const RIDGE: f32 = 0.1;
/// More rounds of coordinate descent foretell labels no better.
const SWEEPS: usize = 8;
/// Bounds the time. Long texts are blended from fewer others.
const MOST_FEATURES: usize = 200_000;

/// A value for each feature. Its fixed size spares a check of each index.
type DenseVector = [f32; 1 << u16::BITS];

/// The runs of a text's characters and of its shape, as a vector of length 1.
#[derive(Debug)]
pub struct Profile {
    /// Hashed, and distinct.
    features: Vec<u16>,
    /// The value of each.
    height: f32,
}

impl Profile {
    pub fn of(text: &str) -> Self {
        let shapes = hashes_of_runs(&shape(text), SHAPE_LENGTHS);
        // Inverted, so that a shape is not taken for the letters that spell it.
        let hashes = grams(text)
            .into_iter()
            .chain(shapes.iter().map(|hash| !hash));
        let mut features: Vec<u16> = hashes.map(|hash| (hash ^ (hash >> 16)) as u16).collect();
        features.sort_unstable();
        features.dedup();
        Self {
            height: (features.len().max(1) as f32).sqrt().recip(),
            features,
        }
    }

    /// The share of each of `others` in this text. Those past the end of the list have none.
    pub fn shares_of<'p>(&self, others: impl Iterator<Item = &'p Self>) -> Vec<f32> {
        let mut features = 0;
        let has_room = |other: &&Self| {
            features += other.features.len();
            features <= MOST_FEATURES
        };
        let others: Vec<&Self> = others.take_while(has_room).collect();
        let mut unexplained: DenseVector = [0.0; _];
        self.add_to(&mut unexplained, 1.0);
        let mut shares = vec![0.0; others.len()];
        for _ in 0..SWEEPS {
            for (other, share) in others.iter().zip(&mut shares) {
                let step = (other.dot(&unexplained) - RIDGE * *share) / (1.0 + RIDGE);
                *share += step;
                other.add_to(&mut unexplained, -step);
            }
        }
        shares
    }

    fn dot(&self, vector: &DenseVector) -> f32 {
        let value = |at: &u16| vector[usize::from(*at)];
        // With a sum for each lane, no addition waits for the one before.
        let (fours, rest) = self.features.as_chunks::<4>();
        let mut sums = [0.0; 4];
        for four in fours {
            for (sum, at) in sums.iter_mut().zip(four) {
                *sum += value(at);
            }
        }
        let total: f32 = sums.into_iter().chain(rest.iter().map(value)).sum();
        total * self.height
    }

    fn add_to(&self, vector: &mut DenseVector, times: f32) {
        for at in &self.features {
            vector[usize::from(*at)] += times * self.height;
        }
    }
}

/// `Rain in Reno, NV at 10?` is `^Xx x Xx, XX x 0?$`. It tells of words that no other text has.
fn shape(text: &str) -> Vec<char> {
    let mut shape = vec!['^'];
    for character in text.chars().take(LONGEST_TEXT) {
        let class = class_of(character);
        if class == 'X' || shape.last() != Some(&class) {
            shape.push(class);
        }
    }
    shape.push('$');
    shape
}

pub(super) fn class_of(character: char) -> char {
    match character {
        'ぁ'..='ゟ' => 'あ',
        'ァ'..='ヿ' | 'ｦ'..='ﾟ' => 'ア',
        _ if character.is_uppercase() => 'X',
        _ if character.is_lowercase() => 'x',
        _ if character.is_numeric() => '0',
        _ if character.is_alphabetic() => '字',
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_keeps_capitals_digits_and_scripts() {
        let spelt = |text| shape(text).into_iter().collect::<String>();
        assert_eq!(spelt("Rain in Reno, NV at 10?"), "^Xx x Xx, XX x 0?$");
        assert_eq!(spelt("東京でｶﾞｽとメール　１２件"), "^字あアあア 0字$");
    }

    #[test]
    fn what_a_neighbour_has_too_much_is_taken_away() {
        let others = ["book a table with a cot", "with a cot", "zzz"].map(Profile::of);
        let shares = Profile::of("book a table").shares_of(others.iter());
        assert!(shares[0] > 0.5 && shares[1] < -0.1, "{shares:?}");
    }
}
