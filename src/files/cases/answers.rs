//! Answers that a table keeps under another name than `expect`.

use super::reading::VarsInUse;
use crate::task::Case;
use crate::wording::{Phrase, phrase};
use std::borrow::Borrow;
use std::collections::BTreeSet;

/// Names that can mean nothing else. `label`, `answer` or `output` could be anything.
const ANSWER_NAMES: [&str; 9] = [
    "expected",
    "expected_answer",
    "expected_json",
    "expected_output",
    "expected_response",
    "expected_result",
    "expected_value",
    "gold",
    "ground_truth",
];
const CASES_LOOKED_AT: usize = 1000;
const NAMES_SHOWN: usize = 8;

pub fn is_answer_name(name: &str) -> bool {
    ANSWER_NAMES.contains(&name)
}

/// A warning about the vars that nothing reads, in cases that have no answer to be scored by.
pub fn unscored_columns(
    cases: impl Iterator<Item = impl Borrow<Case>>,
    vars_in_use: VarsInUse<'_>,
) -> Option<Phrase> {
    let mut names = BTreeSet::new();
    let mut is_any_scored = false;
    for case in cases.take(CASES_LOOKED_AT) {
        let case = case.borrow();
        match case.expect {
            Some(_) => is_any_scored = true,
            None => names.extend(case.vars.keys().cloned()),
        }
    }
    // These are read by `--model logged`.
    names.retain(|name| name != "reply" && name != "reply_was");
    // Whoever has an `expect` knows of it, and keeps notes in the other columns.
    if is_any_scored {
        names.retain(|name| is_answer_name(name));
    }
    if names.is_empty() {
        return None;
    }
    let in_use = vars_in_use().ok()?;
    let unread = names.difference(&in_use).take(NAMES_SHOWN);
    let shown: Vec<String> = unread.map(|name| format!("`{name}`")).collect();
    if shown.is_empty() {
        return None;
    }
    Some(phrase!(
        "not scored, and read by no template or rule: {names}; to score answers, put them under \
         `expect` as JSON",
        names = shown.join(", ")
    ))
}
