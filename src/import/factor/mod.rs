//! From many texts to the prompts that they were made with. Nothing here reads or writes a file.
//!
//! Whichever way these guesses go, a task's texts and its cases put together are the logged texts.

mod edges;
mod frame;
mod instructions;
mod sentences;
#[cfg(test)]
mod tests;
mod variants;

pub use frame::{Beside, Framing, PromptFrame};
pub use instructions::InstructionSorter;
pub use sentences::first_instruction;
pub use variants::VariantSorter;

use std::hash::{DefaultHasher, Hash, Hasher};

/// The most requests of one group that a guess is based on.
const SAMPLE: usize = 500;

/// Divides a group of requests. Each is the list of its texts, and the user's last is the last.
pub trait Sorter: Default {
    /// Is shown every request, and then [`Self::settle`] is called.
    fn see(&mut self, texts: &[String]);

    fn settle(&mut self);

    /// The same for requests that belong together.
    fn key(&self, texts: &[String]) -> u64;
}

pub fn fingerprint(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What was noted of some different requests: those with the lowest hashes, which is a fair draw
/// that does not depend on their order.
type Drawn<T> = std::collections::BTreeMap<u64, T>;

fn draw<T>(drawn: &mut Drawn<T>, texts: &[String], note: impl FnOnce() -> T) {
    let hash = fingerprint(&texts);
    let is_full = drawn.len() == SAMPLE;
    if is_full && drawn.last_key_value().is_some_and(|(last, _)| *last < hash) {
        return;
    }
    drawn.entry(hash).or_insert_with(note);
    if drawn.len() > SAMPLE {
        drawn.pop_last();
    }
}

/// Compiles a pattern once, when it is first used.
macro_rules! pattern {
    ($name:ident, $source:expr) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("a valid pattern"));
    };
}
pub(super) use pattern;
