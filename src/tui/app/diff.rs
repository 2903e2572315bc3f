//! Differences as text: between attempts, between branches, and between prompts.

use super::runs::{Runs, branch_name};
use crate::json::{self, brief};
use crate::repair::{Attempt, Run};
use crate::report;
use std::collections::HashSet;

const CHANGES_LISTED: usize = 500;

pub fn of_selected_attempt(runs: &Runs) -> String {
    let Some(attempt) = runs.attempt() else {
        return String::new();
    };
    let mut sections = Vec::new();
    match runs.index.checked_sub(1).and_then(|index| runs.shown(runs.branch, index)) {
        Some(before) => sections.push(format!("── Against attempt {}\n{}", runs.index, between(before, attempt, true))),
        None => sections
            .push("This is the first attempt, so there is none before it. Cleaned shows what cleanup did.\n".into()),
    }
    for (number, other) in runs
        .branches()
        .iter()
        .enumerate()
        .filter(|(number, _)| *number != runs.branch)
    {
        let index = runs
            .index
            .min(other.state.run.attempts.len().saturating_sub(1));
        if let Some(theirs) = other
            .state
            .run
            .attempts
            .get(index)
            .filter(|theirs| theirs.messages != attempt.messages || theirs.raw != attempt.raw)
        {
            let feedback = |attempt: &Attempt| {
                attempt
                    .messages
                    .last()
                    .map(|message| message.text.clone())
                    .unwrap_or_default()
            };
            let asked = changed_lines(&feedback(theirs), &feedback(attempt));
            let asked = if asked.is_empty() {
                asked
            } else {
                format!(
                    "── What it was asked, against branch {}\n{asked}",
                    branch_name(number)
                )
            };
            sections.push(format!(
                "── Against branch {}, attempt {} ({})\n{}{asked}",
                branch_name(number),
                index + 1,
                theirs.verdict(),
                between(theirs, attempt, false)
            ));
        }
    }
    sections.join("\n")
}

fn between(before: &Attempt, after: &Attempt, marks_damage: bool) -> String {
    let identities = |attempt: &'_ Attempt| {
        attempt
            .issues
            .iter()
            .map(|issue| (issue.path.clone(), issue.kind.clone()))
            .collect::<HashSet<_>>()
    };
    let (was, is) = (identities(before), identities(after));
    let mut lines = Vec::new();
    for issue in before
        .issues
        .iter()
        .filter(|issue| !is.contains(&(issue.path.clone(), issue.kind.clone())))
    {
        // A check that did not run has not been passed.
        let was_checked = after.parsed.is_some()
            && after
                .failed_stage()
                .is_none_or(|stage| stage >= issue.stage);
        lines.push(format!(
            "{} · {issue}",
            if was_checked {
                "✓ fixed"
            } else {
                "? not checked"
            }
        ));
    }
    lines.extend(after.issues.iter().map(|issue| {
        format!(
            "✗ {} · {issue}",
            if was.contains(&(issue.path.clone(), issue.kind.clone())) {
                "still there"
            } else {
                "new"
            }
        )
    }));
    lines.truncate(CHANGES_LISTED);
    let damaged: HashSet<&str> = after
        .damage
        .iter()
        .filter(|_| marks_damage)
        .map(|damage| damage.path.as_str())
        .collect();
    match (&before.parsed, &after.parsed) {
        (Some(old), Some(new)) if json::same(old, new) => {
            lines.push("The value is the same.".into())
        }
        (Some(old), Some(new)) => lines.extend(
            json::diff::changes(old, new)
                .iter()
                .take(CHANGES_LISTED)
                .map(|change| {
                    let (mark, what) = match (change.before, change.after) {
                        (Some(old), Some(new)) => ("~", format!("{} → {}", brief(old), brief(new))),
                        (Some(old), None) => ("-", format!("removed {}", brief(old))),
                        (None, new) => {
                            ("+", format!("added {}", new.map(brief).unwrap_or_default()))
                        }
                    };
                    format!(
                        "{} {}: {what}",
                        if damaged.contains(change.path.pointer().as_str()) {
                            "⚠ damage ·"
                        } else {
                            mark
                        },
                        change.path
                    )
                }),
        ),
        _ => lines.push(format!(
            "── The raw text, since one did not parse\n{}",
            changed_lines(&before.raw, &after.raw).trim_end()
        )),
    }
    lines.join("\n") + "\n"
}

fn changed_lines(old: &str, new: &str) -> String {
    let (old, new) = (
        format!("{}\n", old.trim_end()),
        format!("{}\n", new.trim_end()),
    );
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_millis(50))
        .diff_lines(&old, &new);
    let changes = diff
        .iter_all_changes()
        .filter(|change| change.tag() != similar::ChangeTag::Equal)
        .take(CHANGES_LISTED);
    changes
        .map(|change| {
            format!(
                "{} {}\n",
                change.tag(),
                crate::text::clip(change.value().trim_end(), 400)
            )
        })
        .collect()
}

/// What was changed for a run, beside what became of it.
pub fn between_runs(before: Option<&Run>, run: &Run) -> String {
    let texts = |run: &Run| {
        let task = run.task.clone().unwrap_or_default();
        let rules = task
            .rules
            .iter()
            .map(|rule| format!("{} {}\n", rule.path, rule.check))
            .collect();
        let settings = format!(
            "{}\n{} mode\n{}",
            task.settings.model, task.settings.mode, task.settings.strategy
        );
        [
            ("Prompt", task.prompt.clone()),
            ("System", task.system.clone()),
            ("Schema", task.schema.clone()),
            ("Rules", rules),
            ("Settings", settings),
            ("Input", run.input.clone()),
        ]
    };
    let Some(before) = before else {
        return format!("{}\n── Prompt\n{}", report::summary(run), texts(run)[0].1);
    };
    let section = |((title, old), (_, new)): ((&str, String), (&str, String))| {
        Some(changed_lines(&old, &new))
            .filter(|lines| !lines.is_empty())
            .map(|lines| format!("── {title}\n{lines}"))
    };
    let changes: String = texts(before)
        .into_iter()
        .zip(texts(run))
        .filter_map(section)
        .collect();
    format!(
        "was {}\nnow {}\n{}",
        report::summary(before),
        report::summary(run),
        if changes.is_empty() {
            "Nothing was changed."
        } else {
            &changes
        }
    )
}
