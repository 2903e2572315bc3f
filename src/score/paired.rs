//! Whether two variants differ by more than noise, judged on the same cases.

use crate::wording::phrase;
use std::cmp::Ordering;
use std::fmt;

const SIGNIFICANCE: f64 = 0.05;

/// McNemar's exact test. Only the cases on which the two disagree say anything.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PairedTest {
    pub fixed: usize,
    pub broken: usize,
}

impl PairedTest {
    /// With one case, as it came out now against before.
    pub fn add(&mut self, change: Ordering) {
        match change {
            Ordering::Greater => self.fixed += 1,
            Ordering::Less => self.broken += 1,
            Ordering::Equal => {}
        }
    }

    /// How often a fair coin would split the disagreements at least this unevenly, either way.
    pub fn p_value(self) -> f64 {
        let tosses = self.fixed + self.broken;
        // In logarithms, since 2 to the power of a few thousand is out of range.
        let mut log_chance = -(tosses as f64) * std::f64::consts::LN_2;
        let mut tail = 0.0;
        for heads in 0..=self.fixed.min(self.broken) {
            tail += log_chance.exp();
            log_chance += ((tosses - heads) as f64 / (heads + 1) as f64).ln();
        }
        (2.0 * tail).min(1.0)
    }

    /// What follows `p`: `= 0.031`, or `< 0.001`.
    pub fn p_in_words(self) -> String {
        match self.p_value() {
            ..0.001 => "< 0.001".into(),
            chance => format!("= {chance:.3}"),
        }
    }

    pub fn may_be_noise(self) -> bool {
        self.p_value() >= SIGNIFICANCE
    }

    pub fn shows_gain(self) -> bool {
        self.fixed > self.broken && !self.may_be_noise()
    }
}

impl fmt::Display for PairedTest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { fixed, broken } = *self;
        if fixed + broken == 0 {
            return phrase!("none fixed and none broken").fmt(formatter);
        }
        let reading = if self.may_be_noise() {
            phrase!("this may be noise")
        } else if fixed > broken {
            phrase!("a gain beyond chance")
        } else {
            phrase!("a loss beyond chance")
        };
        phrase!(
            "{fixed} fixed, {broken} broken: {reading} (p {chance})",
            fixed,
            broken,
            reading,
            chance = self.p_in_words()
        )
        .fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p_values_are_those_of_the_binomial_distribution() {
        for (fixed, broken, expected) in [
            (0, 0, 1.0),
            (5, 0, 2.0 / 32.0),
            (0, 6, 2.0 / 64.0),
            (8, 2, 112.0 / 1024.0),
            (4, 4, 1.0),
            (3000, 3000, 1.0),
            (3000, 0, 0.0),
        ] {
            let found = PairedTest { fixed, broken }.p_value();
            assert!((found - expected).abs() < 1e-9, "{fixed} {broken} {found}");
        }
    }
}
