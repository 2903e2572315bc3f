//! What is counted about runs, in the same way for `eval`, `stats` and the workbench.

pub mod tally;

use crate::issue::Issue;
use crate::json::{Path, same};
use crate::named::named_enum;
use crate::repair::{Outcome, Run};

named_enum!(
    /// What it took to get a valid value.
    Effort { FirstTry = "first_try", AfterCleanup = "after_cleanup", AfterRepair = "after_repair", Failed = "failed" }
);

impl Effort {
    pub const ALL: [Self; 4] = [
        Self::FirstTry,
        Self::AfterCleanup,
        Self::AfterRepair,
        Self::Failed,
    ];

    pub fn of(run: &Run) -> Self {
        match run.attempts.as_slice() {
            _ if run.outcome != Outcome::Valid => Self::Failed,
            [only] if only.cleanups.is_empty() => Self::FirstTry,
            [_] => Self::AfterCleanup,
            _ => Self::AfterRepair,
        }
    }

    pub fn words(self) -> String {
        self.to_string().replace('_', " ")
    }
}

/// Whether the value is the expected one, if one is expected.
pub fn is_right(run: &Run) -> Option<bool> {
    run.expect
        .as_ref()
        .map(|expect| run.value.as_ref().is_some_and(|value| same(value, expect)))
}

/// An issue's pointer with `*` for each index.
pub fn folded(issue: &Issue) -> String {
    let is_index = |token: &str| {
        token.parse::<usize>().is_ok()
            && (issue.place.is_empty() || issue.place.contains(&format!("[{token}]")))
    };
    issue
        .path
        .split('/')
        .map(|token| if is_index(token) { "*" } else { token })
        .collect::<Vec<_>>()
        .join("/")
}

/// `/tasks/*/priority` as `tasks[*].priority`.
pub fn readable(folded: &str) -> String {
    let text: String = Path::tokens(folded)
        .map(|token| {
            if token == "*" {
                "[*]".into()
            } else {
                format!(".{token}")
            }
        })
        .collect();
    if text.is_empty() {
        "(root)".into()
    } else {
        text.trim_start_matches('.').into()
    }
}

pub fn share(count: usize, total: usize) -> f64 {
    count as f64 / total.max(1) as f64
}

/// Wilson's 95% interval, which stays honest for few cases and for shares near 0 or 1.
pub fn interval(count: usize, total: usize) -> (f64, f64) {
    const Z: f64 = 1.96;
    let (p, n) = (share(count, total), total.max(1) as f64);
    let (centre, spread) = (
        p + Z * Z / (2.0 * n),
        Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt(),
    );
    (
        ((centre - spread) / (1.0 + Z * Z / n)).max(0.0),
        ((centre + spread) / (1.0 + Z * Z / n)).min(1.0),
    )
}

/// A bar of `width` cells, filled to `share`.
pub fn bar(share: f64, width: usize) -> String {
    let filled = ((share * width as f64).ceil() as usize).min(width);
    "█".repeat(filled) + &"░".repeat(width - filled)
}

/// The most frequent entries, most first.
pub fn top<K: Ord + Clone>(
    counts: &std::collections::HashMap<K, usize>,
    limit: usize,
) -> Vec<(K, usize)> {
    let mut entries: Vec<(K, usize)> = counts
        .iter()
        .map(|(key, count)| (key.clone(), *count))
        .collect();
    entries.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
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
