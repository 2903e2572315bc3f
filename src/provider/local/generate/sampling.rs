//! Choosing each token, and ending a reply at a stop sequence.

use crate::provider::local::llama::softmax;
use fastrand::Rng;

/// Below this temperature, the likeliest token is always taken.
const LOWEST_TEMPERATURE: f64 = 0.01;

#[derive(Clone, Default)]
pub struct Sampling {
    pub max_tokens: usize,
    pub temperature: f64,
    pub top_p: Option<f64>,
    pub seed: Option<i64>,
    pub stop: Vec<String>,
    pub logprobs: bool,
}

impl Sampling {
    pub fn rng(&self) -> Rng {
        match self.seed {
            Some(seed) => Rng::with_seed(seed.cast_unsigned()),
            None => Rng::new(),
        }
    }

    /// The likeliest token, or with a temperature, one drawn by its probability. Overwrites `scores`.
    pub fn pick(&self, scores: &mut [f32], rng: &mut Rng) -> u32 {
        let likeliest = likeliest(scores);
        if self.temperature < LOWEST_TEMPERATURE {
            return likeliest;
        }

        for score in scores.iter_mut() {
            *score /= self.temperature as f32;
        }
        softmax(scores);
        let mut chances: Vec<(u32, f32)> = (0..).zip(scores.iter().copied()).collect();
        let mut total = 1.0;
        if let Some(top_p) = self.top_p {
            total = keep_likeliest(&mut chances, top_p as f32);
        }
        let mut left = rng.f32() * total;
        for (token, chance) in chances {
            left -= chance;
            if left < 0.0 {
                return token;
            }
        }
        // Rounding can leave the chances just short of their total.
        likeliest
    }
}

/// Keeps the fewest tokens whose chances reach `share`, and returns what they add up to.
fn keep_likeliest(chances: &mut Vec<(u32, f32)>, share: f32) -> f32 {
    chances.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let mut total = 0.0;
    let last = chances.iter().position(|(_, chance)| {
        total += chance;
        total >= share
    });
    if let Some(last) = last {
        chances.truncate(last + 1);
    }
    total
}

fn likeliest(scores: &[f32]) -> u32 {
    let tokens = (0..).zip(scores);
    match tokens.max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        Some((token, _)) => token,
        None => 0,
    }
}

/// Holds back the end of a reply while it may grow into a stop sequence.
pub struct StopWatch<'s> {
    stop: &'s [String],
    held: String,
    pub has_stopped: bool,
}

impl<'s> StopWatch<'s> {
    pub fn new(stop: &'s [String]) -> Self {
        Self {
            stop,
            held: String::new(),
            has_stopped: false,
        }
    }

    /// Returns the text that is now sure to be a part of the reply.
    pub fn add(&mut self, text: &str) -> String {
        self.held += text;
        let stops = self.stop.iter().filter(|stop| !stop.is_empty());
        if let Some(start) = stops.filter_map(|stop| self.held.find(stop)).min() {
            self.has_stopped = true;
            self.held.truncate(start);
            return self.rest();
        }
        let mut starts = self.held.char_indices().map(|(start, _)| start);
        let unsure = starts.find(|start| self.may_grow_into_stop(&self.held[*start..]));
        let sure = unsure.unwrap_or(self.held.len());
        self.held.drain(..sure).collect()
    }

    /// What is still held when the reply ends.
    pub fn rest(&mut self) -> String {
        std::mem::take(&mut self.held)
    }

    fn may_grow_into_stop(&self, end: &str) -> bool {
        self.stop.iter().any(|stop| stop.starts_with(end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    fn draws(top_p: Option<f64>, seed: i64) -> Vec<u32> {
        let sampling = Sampling {
            temperature: 1.0,
            top_p,
            seed: Some(seed),
            ..Sampling::default()
        };
        let mut rng = sampling.rng();
        let scores = [0.2, 0.5, 0.3].map(f32::ln);
        (0..200)
            .map(|_| sampling.pick(&mut scores.clone(), &mut rng))
            .collect()
    }

    #[test]
    fn top_p_keeps_the_fewest_tokens_that_reach_it() {
        let seen = |top_p| BTreeSet::from_iter(draws(top_p, 1));
        assert_eq!(seen(None), [0, 1, 2].into());
        assert_eq!(seen(Some(1.0)), [0, 1, 2].into());
        assert_eq!(seen(Some(0.7)), [1, 2].into());
        assert_eq!(seen(Some(0.0)), [1].into());
    }

    #[test]
    fn a_seed_repeats_its_draws() {
        assert_eq!(draws(None, -7), draws(None, -7));
        assert_ne!(draws(None, -7), draws(None, 8));
    }

    #[test]
    fn a_stop_sequence_may_span_tokens_and_a_false_start_is_kept() {
        let stop = ["終わり".to_owned()];
        let mut watch = StopWatch::new(&stop);
        let told = ["a終", "点b終", "わ", "りc"].map(|token| watch.add(token));
        assert_eq!(told, ["a", "終点b", "", ""]);
        assert!(watch.has_stopped);
    }
}
