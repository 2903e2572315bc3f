//! Tells a rewrite that has learnt a case by heart.

use crate::check::evidence::Finder;
use crate::json;
use crate::task::{Case, TaskSpec};
use crate::text::fold;
use std::collections::{HashMap, HashSet};

/// In bytes, without spaces: about five words, or eight characters of Japanese.
const LONGEST_COINCIDENCE: usize = 24;
/// A whole input, or a value, is the case's own text from this length on.
const SHORTEST_COPY: usize = 6;

/// A case whose text is in `rewrite`, and was not in the task before.
pub fn copied_case<'c>(rewrite: &str, task: &TaskSpec, cases: &'c [Case]) -> Option<&'c Case> {
    let known = fold(&[task.system.as_str(), &task.prompt, &task.schema].join("\n"));
    let folded = fold(rewrite);
    let old_passages: HashSet<&[u8]> = passages(&known).collect();
    let new_passages: HashSet<&[u8]> = passages(&folded)
        .filter(|one| !old_passages.contains(one))
        .collect();
    let is_new =
        |text: &str| text.len() >= SHORTEST_COPY && folded.contains(text) && !known.contains(text);

    // A value that many cases have is the task's vocabulary, and no one case's text.
    let mut holders: HashMap<&str, usize> = HashMap::new();
    for value in cases.iter().flat_map(texts_in_label) {
        *holders.entry(value).or_default() += 1;
    }
    let mut finder = Finder::new(rewrite);
    cases.iter().find(|case| {
        let input = fold(&case.input);
        let mut own_values = texts_in_label(case).filter(|value| holders.get(value) == Some(&1));
        is_new(&input)
            || passages(&input).any(|passage| new_passages.contains(passage))
            || own_values.any(|value| is_new(&fold(value)) && finder.find(&value.into()).is_some())
    })
}

fn passages(text: &str) -> impl Iterator<Item = &[u8]> {
    text.as_bytes().windows(LONGEST_COINCIDENCE)
}

fn texts_in_label(case: &Case) -> impl Iterator<Item = &str> {
    let fields = case.expect.iter().flat_map(json::leaves);
    fields.filter_map(|(_, value)| value.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_passage_or_a_rare_value_is_a_copy_and_the_tasks_own_words_are_not() {
        let cases = [
            (
                "Please send two large teas to the third floor",
                "Hanako Mori",
                "delivery",
            ),
            (
                "来週の火曜日に大阪支社へ届けてください",
                "大阪支社",
                "delivery",
            ),
        ]
        .map(|(input, name, kind)| Case {
            expect: Some(json!({"name": name, "kind": kind})),
            ..Case::of(input)
        });
        let task = TaskSpec {
            prompt: "Read the order, for 大阪支社.".into(),
            ..TaskSpec::default()
        };
        for (rewrite, is_copy) in [
            ("As in: SEND TWO LARGE TEAS TO THE THIRD one", true),
            ("例：来週の火曜日に大阪", true),
            ("Names look like hanako mori.", true),
            ("Say whether it is a delivery, for 大阪支社.", false),
        ] {
            assert_eq!(
                copied_case(rewrite, &task, &cases).is_some(),
                is_copy,
                "{rewrite}"
            );
        }
    }
}
