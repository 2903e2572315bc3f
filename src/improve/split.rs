//! Deals the labelled cases out three ways, the same way each time.

use crate::error::{Result, bail};
use crate::task::Case;
use crate::text::fold;
use crate::wording::counted;
use serde_json::json;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// The paired test needs six cases that differ, and a third of these leaves room for that.
const FEWEST_CASES: usize = 24;
/// Choosing and the test each get a quarter of the cases, but at least a third up to this many.
const SMALL_PART: usize = 16;
const LARGEST_PART: usize = 200;

pub struct Split {
    pub examples: Vec<Case>,
    pub choosing: Vec<Case>,
    pub test: Vec<Case>,
}

impl Split {
    /// `others` are examples from a file of their own. Of cases with one input, choosing and the
    /// test take one, since its like would be no second piece of evidence, and the rest go unused.
    pub fn of(cases: &[Case], others: &[Case]) -> Result<Self> {
        // In the order of their hashes, which is as good as shuffled.
        let mut groups: BTreeMap<Vec<u8>, Vec<&Case>> = BTreeMap::new();
        for case in cases.iter().filter(|case| case.expect.is_some()) {
            groups.entry(input_hash(case)).or_default().push(case);
        }
        let total = groups.len();
        if total < FEWEST_CASES {
            bail!(
                "improve needs at least {fewest_cases} cases with an `expect` and different \
                 inputs, and the task has {total}; label {more}",
                fewest_cases = FEWEST_CASES,
                total,
                more = counted!(FEWEST_CASES - total, "more case")
            );
        }
        let part = (total / 4)
            .max((total / 3).min(SMALL_PART))
            .min(LARGEST_PART);
        let mut examples: Vec<Case> = others.to_vec();
        examples.retain(|other| !groups.contains_key(&input_hash(other)));
        let mut groups = groups.into_values();
        let mut take_part = || {
            groups
                .by_ref()
                .take(part)
                .map(|group| group[0].clone())
                .collect()
        };
        let test = take_part();
        let choosing = take_part();
        examples.extend(groups.flatten().cloned());
        Ok(Self {
            examples,
            choosing,
            test,
        })
    }
}

/// Equal for inputs that differ only in letter case, character width and spacing.
fn input_hash(case: &Case) -> Vec<u8> {
    let text = fold(&case.input);
    let files: Vec<&String> = case.attachments.iter().map(|file| &file.sha256).collect();
    let vars = text.is_empty().then_some(&case.vars);
    Sha256::digest(json!([text, files, vars]).to_string()).to_vec()
}
