//! What is counted about runs, in the same way for `eval`, `stats` and the workbench.

mod fields;
mod paired;
pub mod tally;

pub use fields::FieldScore;
pub use paired::PairedTest;

use crate::check::Checker;
use crate::check::expect::GradedField;
use crate::issue::Issue;
use crate::json::Path;
use crate::named::named_enum;
use crate::repair::{Outcome, Run};
use crate::wording::{Phrase, phrase};
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

named_enum!(
    /// What it took to get a valid value.
    Effort {
        FirstTry = "first_try",
        AfterCleanup = "after_cleanup",
        AfterRepair = "after_repair",
        Failed = "failed",
    }
);

impl Effort {
    pub const ALL: [Self; 4] = [
        Self::FirstTry,
        Self::AfterCleanup,
        Self::AfterRepair,
        Self::Failed,
    ];

    pub fn of(run: &Run) -> Self {
        if run.outcome != Outcome::Valid {
            return Self::Failed;
        }
        match run.attempts.as_slice() {
            [only] if only.cleanups.is_empty() => Self::FirstTry,
            [_] => Self::AfterCleanup,
            _ => Self::AfterRepair,
        }
    }

    pub fn words(self) -> Phrase {
        match self {
            Self::FirstTry => phrase!("first try"),
            Self::AfterCleanup => phrase!("after cleanup"),
            Self::AfterRepair => phrase!("after repair"),
            Self::Failed => phrase!("failed"),
        }
    }
}

/// An outcome as one word, as a run record spells it.
pub fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Valid => "valid",
        Outcome::Invalid => "invalid",
        Outcome::Truncated => "truncated",
        Outcome::Refused => "refused",
        Outcome::OverBudget => "over_budget",
        Outcome::ProviderError => "provider_error",
        Outcome::Cancelled => "cancelled",
    }
}

/// Of its input, vars and files. Runs that share it are of one case, in a comparison and a report.
pub fn case_hash(run: &Run) -> u64 {
    let files: Vec<&String> = run.attachments.iter().map(|file| &file.sha256).collect();
    BuildHasherDefault::<DefaultHasher>::default().hash_one((&run.input, &run.vars, files))
}

/// Whether the value is the expected one, if one is expected.
pub fn is_right(checker: &Checker, run: &Run) -> Option<bool> {
    Some(!graded(checker, run)?.iter().any(GradedField::differs))
}

/// Nothing, if no value is expected.
pub fn graded<'r>(checker: &Checker, run: &'r Run) -> Option<Vec<GradedField<'r>>> {
    Some(checker.grade(run.expect.as_ref()?, run.value.as_ref()))
}

/// An issue's pointer with `*` for each index.
pub fn folded(issue: &Issue) -> String {
    let tokens: Vec<&str> = issue
        .path
        .split('/')
        .map(|token| if is_index(issue, token) { "*" } else { token })
        .collect();
    tokens.join("/")
}

/// A pointer spells the index 3 and the key "3" alike. The issue's place does not.
fn is_index(issue: &Issue, token: &str) -> bool {
    token.parse::<usize>().is_ok()
        && (issue.place.is_empty() || issue.place.contains(&format!("[{token}]")))
}

/// `/tasks/*/priority` as `tasks[*].priority`.
pub fn readable(folded: &str) -> String {
    let mut text = String::new();
    for token in Path::tokens(folded) {
        if token == "*" {
            text += "[*]";
        } else {
            text += &format!(".{token}");
        }
    }
    if text.is_empty() {
        return "(root)".into();
    }
    text.trim_start_matches('.').into()
}

pub fn share(count: usize, total: usize) -> f64 {
    count as f64 / total.max(1) as f64
}

/// Wilson's 95% interval, which stays honest for few cases and for shares near 0 or 1.
pub fn interval(count: usize, total: usize) -> (f64, f64) {
    const Z: f64 = 1.96;
    let p = share(count, total);
    let n = total.max(1) as f64;
    let centre = p + Z * Z / (2.0 * n);
    let spread = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
    let scale = 1.0 + Z * Z / n;
    let low = (centre - spread) / scale;
    let high = (centre + spread) / scale;
    (low.max(0.0), high.min(1.0))
}

/// A bar of `width` cells, filled to `share`.
pub fn bar(share: f64, width: usize) -> String {
    let filled = ((share * width as f64).ceil() as usize).min(width);
    "█".repeat(filled) + &"░".repeat(width - filled)
}

/// The most frequent entries, most first. Ties are in the order of their keys.
pub fn top<K: Ord + Clone>(counts: &HashMap<K, usize>, limit: usize) -> Vec<(K, usize)> {
    let mut entries: Vec<(K, usize)> = counts
        .iter()
        .map(|(key, count)| (key.clone(), *count))
        .collect();
    entries.sort_by(|(a_key, a_count), (b_key, b_count)| (b_count, a_key).cmp(&(a_count, b_key)));
    entries.truncate(limit);
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_published_wilson_values() {
        let rounded = |(low, high): (f64, f64)| ((low * 1000.0).round(), (high * 1000.0).round());
        assert_eq!(rounded(interval(10, 20)), (299.0, 701.0));
        assert_eq!(rounded(interval(20, 20)), (839.0, 1000.0));
    }

    #[test]
    fn only_indices_are_folded() {
        let issue = Path::default().key("t").index(3).key("2026").issue(
            crate::issue::Stage::Schema,
            crate::issue::IssueKind::Required,
            Default::default(),
            String::new(),
        );
        assert_eq!(folded(&issue), "/t/*/2026");
        assert_eq!(readable(&folded(&issue)), "t[*].2026");
    }
}
