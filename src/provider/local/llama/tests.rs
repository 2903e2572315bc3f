//! Holds the arithmetic to the logits that Hugging Face's transformers gives for three tiny
//! made-up models. `tests/data/llama/make_reference.py` makes them, and says how they differ.

use super::*;
use crate::provider::local::matrix::Entries;
use crate::provider::local::weights;
use serde::Deserialize;

/// The logits are about 1 in size, and only the order of the sums differs.
const F32_TOLERANCE: f32 = 2e-5;

/// Q8_0 rounds each value to 1/127 of the largest in its block, on both sides of every product.
/// The same rounding inside transformers moves these logits by up to 0.143. A wrong rotation, mask
/// or grouping of heads moves them by 1.9 or more.
const Q8_0_TOLERANCE: f32 = 0.2;

#[derive(Deserialize)]
struct Reference {
    prompt: Sequence,
    /// Begins with the prompt's first five tokens.
    branch: Sequence,
}

#[derive(Deserialize)]
struct Sequence {
    tokens: Vec<u32>,
    /// The scores after each token.
    logits: Vec<Vec<f32>>,
}

struct TinyModel {
    name: &'static str,
    llama: Llama,
    tolerance: f32,
}

impl TinyModel {
    fn load(name: &'static str, tolerance: f32) -> (Self, Reference) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/data/llama")
            .join(name);
        let read = |file: &str| std::fs::read_to_string(folder.join(file)).unwrap();
        let config = LlamaConfig::new(&read("config.json").parse().unwrap()).unwrap();

        let cache = tempfile::tempdir().unwrap();
        let quantised = cache.path().join("model.gguf");
        weights::quantise(&folder, &quantised, &|_| true).unwrap();
        let model = Self {
            name,
            llama: Llama::load(config, &quantised).unwrap(),
            tolerance,
        };
        (model, serde_json::from_str(&read("logits.json")).unwrap())
    }

    /// Reads `sequence` from `start` on, and checks the scores after each piece.
    fn check(&mut self, sequence: &Sequence, start: usize, piece_length: usize) {
        let mut read = start;
        for piece in sequence.tokens[start..].chunks(piece_length) {
            let scores = self.llama.read(piece).unwrap();
            read += piece.len();
            let logits = &sequence.logits[read - 1];
            assert_eq!(scores.len(), logits.len());
            for (score, logit) in scores.iter().zip(logits) {
                assert!(
                    (score - logit).abs() <= self.tolerance,
                    "{}, after {read} tokens: {score} should be {logit}",
                    self.name
                );
            }
        }
    }
}

fn tiny_models() -> [(TinyModel, Reference); 3] {
    [
        TinyModel::load("plain", F32_TOLERANCE),
        TinyModel::load("llama3", F32_TOLERANCE),
        TinyModel::load("q8_0", Q8_0_TOLERANCE),
    ]
}

#[test]
fn a_prompt_read_whole_gives_the_reference_logits() {
    for (mut model, Reference { prompt, .. }) in tiny_models() {
        model.check(&prompt, 0, prompt.tokens.len());
    }
}

#[test]
fn a_prompt_read_in_pieces_gives_the_reference_logits() {
    for (mut model, Reference { prompt, .. }) in tiny_models() {
        model.check(&prompt, 0, 5);
    }
}

#[test]
fn a_prompt_read_token_by_token_gives_the_reference_logits() {
    for (mut model, Reference { prompt, .. }) in tiny_models() {
        model.check(&prompt, 0, 1);
    }
}

#[test]
fn rewinding_keeps_only_what_the_next_prompt_begins_with() {
    for (mut model, Reference { prompt, branch }) in tiny_models() {
        model.check(&prompt, 0, prompt.tokens.len());

        assert_eq!(model.llama.rewind_to(&branch.tokens), 5);
        model.check(&branch, 5, 2);

        // The last token is read again, since its scores were not kept.
        let last = branch.tokens.len() - 1;
        assert_eq!(model.llama.rewind_to(&branch.tokens), last);
        model.check(&branch, last, 1);

        assert_eq!(model.llama.rewind_to(&[10, 12]), 0);
        model.check(&prompt, 0, 1);
    }
}

#[test]
fn only_the_model_that_fits_the_blocks_is_quantised() {
    for (model, _) in tiny_models() {
        let is_quantised = matches!(model.llama.embedding.entries, Entries::Quantised(_));
        assert_eq!(is_quantised, model.name == "q8_0", "{}", model.name);
    }
}

/// A cached model's original weights are deleted, so the file that a release wrote must still load.
#[test]
fn a_copy_quantised_by_candle_loads_and_a_cut_one_is_an_error() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/llama/q8_0");
    let config = std::fs::read_to_string(folder.join("config.json")).unwrap();
    let load = |path: &Path| Llama::load(LlamaConfig::new(&config.parse().unwrap())?, path);
    let released = folder.join("released.gguf");
    let (mut fresh, Reference { prompt, .. }) = TinyModel::load("q8_0", Q8_0_TOLERANCE);
    assert_eq!(
        load(&released).unwrap().read(&prompt.tokens).unwrap(),
        fresh.llama.read(&prompt.tokens).unwrap()
    );

    let bytes = std::fs::read(released).unwrap();
    let cut = tempfile::NamedTempFile::new().unwrap();
    for length in [3, 100, bytes.len() / 2] {
        std::fs::write(cut.path(), &bytes[..length]).unwrap();
        assert!(load(cut.path()).is_err());
    }
}
