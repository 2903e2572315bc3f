//! Differences as text: between attempts, between branches, and between runs.

use crate::check::damage::Damage;
use crate::files::task_file::TaskFile;
use crate::files::{task_text, turns_text};
use crate::issue::{Issue, Stage};
use crate::json::{self, brief};
use crate::repair::{Attempt, Run};
use crate::report;
use crate::task::TaskSpec;
use crate::text::clip;
use crate::tui::parts::{Runs, branch_name};
use crate::tui::tabs::Tab;
use crate::wording::{marked, shown, tr, translated};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};
use std::collections::HashSet;
use std::time::Duration;

const CHANGES_LISTED: usize = 500;
/// After this a rougher diff is shown, so that a key is not held up.
const DIFF_TIME: Duration = Duration::from_millis(50);

pub fn of_selected_attempt(runs: &Runs) -> Option<String> {
    let attempt = runs.attempt()?;
    let mut sections = vec![against_previous(runs, attempt)];
    for branch in 0..runs.branches().len() {
        if branch != runs.branch_index() {
            sections.extend(against_branch(runs, branch, attempt));
        }
    }
    Some(sections.join("\n"))
}

fn against_previous(runs: &Runs, attempt: &Attempt) -> String {
    let index = runs.attempt_index();
    if index > 0
        && let Some(before) = runs.shown(runs.branch_index(), index - 1)
    {
        let changes = between(before, attempt, &attempt.damage);
        return tr!("── Against attempt {index}\n{changes}", index, changes);
    }
    tr!("This is the first attempt, so there is none before it. Cleaned shows what cleanup did.\n")
}

/// Nothing where the two branches still share the attempt.
fn against_branch(runs: &Runs, branch: usize, ours: &Attempt) -> Option<String> {
    let attempts = &runs.branches()[branch].run().attempts;
    let index = runs.attempt_index().min(attempts.len().saturating_sub(1));
    let theirs = attempts.get(index)?;
    if theirs.messages == ours.messages && theirs.raw == ours.raw {
        return None;
    }
    let name = branch_name(branch);
    let mut section = tr!(
        "── Against branch {name}, attempt {number} ({verdict})\n{changes}",
        name,
        number = index + 1,
        verdict = theirs.label(),
        changes = between(theirs, ours, &[])
    );
    let asked = changed_lines(last_turn(theirs), last_turn(ours));
    if !asked.is_empty() {
        section += &tr!(
            "── What it was asked, against branch {name}\n{asked}",
            name,
            asked
        );
    }
    Some(section)
}

fn last_turn(attempt: &Attempt) -> &str {
    attempt.messages.last().map_or("", |message| &message.text)
}

fn between(before: &Attempt, after: &Attempt, damage: &[Damage]) -> String {
    let mut lines = changed_issues(before, after);
    match (before.value(), after.value()) {
        (Some(old), Some(new)) if json::same(old, new) => {
            lines.push(tr!("The value is the same."));
        }
        (Some(old), Some(new)) => lines.extend(changed_values(old, new, damage)),
        _ => lines.push(tr!(
            "── The raw text, since one did not parse\n{changes}",
            changes = changed_lines(&before.raw, &after.raw).trim_end()
        )),
    }
    lines.join("\n") + "\n"
}

fn changed_issues(before: &Attempt, after: &Attempt) -> Vec<String> {
    fn identity(issue: &Issue) -> (&str, &str) {
        (&issue.path, &issue.kind)
    }

    let earlier: HashSet<_> = before.issues.iter().map(identity).collect();
    let current: HashSet<_> = after.issues.iter().map(identity).collect();
    let failed_stage = after.failed_stage();
    let mut lines = Vec::new();
    for issue in &before.issues {
        if current.contains(&identity(issue)) {
            continue;
        }
        // A check that did not run has not been passed.
        let was_reached = match issue.stage {
            Stage::Validator => after.validator.is_some(),
            own => failed_stage.is_none_or(|stage| stage >= own),
        };
        if was_reached && after.value().is_some() {
            lines.push(tr!("✓ fixed · {issue}", issue));
        } else {
            lines.push(tr!("? not checked · {issue}", issue));
        }
    }
    for issue in &after.issues {
        if earlier.contains(&identity(issue)) {
            lines.push(tr!("✗ still there · {issue}", issue));
        } else {
            lines.push(tr!("✗ new · {issue}", issue));
        }
    }
    lines.truncate(CHANGES_LISTED);
    lines
}

pub fn changed_values(old: &Value, new: &Value, damage: &[Damage]) -> Vec<String> {
    let damaged: HashSet<&str> = damage.iter().map(|one| one.path.as_str()).collect();
    let mut lines = Vec::new();
    for change in json::diff::changes(old, new).iter().take(CHANGES_LISTED) {
        let (mut mark, what) = match (change.before, change.after) {
            (Some(old), Some(new)) => ("~", replacement(old, new)),
            (Some(old), None) => ("-", tr!("removed {value}", value = brief(old))),
            (None, Some(new)) => ("+", tr!("added {value}", value = brief(new))),
            (None, None) => continue,
        };
        if damaged.contains(change.path.pointer().as_str()) {
            mark = translated(marked!("⚠ damage ·"));
        }
        lines.push(format!("{mark} {}: {what}", change.path));
    }
    lines
}

/// Two long texts are shown from just before they part, or they would look the same.
fn replacement(old: &Value, new: &Value) -> String {
    const CONTEXT_CHARS: usize = 12;

    if let (Some(old), Some(new)) = (old.as_str(), new.as_str()) {
        let pairs = old.chars().zip(new.chars());
        let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
        if shared > 2 * CONTEXT_CHARS {
            let tail = |text: &str| {
                let rest: String = text.chars().skip(shared - CONTEXT_CHARS).collect();
                brief(&format!("…{rest}").into())
            };
            return format!("{} → {}", tail(old), tail(new));
        }
    }
    format!("{} → {}", brief(old), brief(new))
}

fn changed_lines(old: &str, new: &str) -> String {
    let old = format!("{}\n", old.trim_end());
    let new = format!("{}\n", new.trim_end());
    let diff = TextDiff::configure()
        .timeout(DIFF_TIME)
        .diff_lines(&old, &new);
    let changes = diff
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Equal);
    let mut text = String::new();
    for change in changes.take(CHANGES_LISTED) {
        let line = clip(change.value().trim_end(), 400);
        text += &format!("{} {line}\n", change.tag());
    }
    text
}

/// What was changed for a run, beside what became of it.
pub fn between_runs(before: Option<&Run>, run: &Run) -> String {
    let summary = shown(report::summary(run));
    let Some(before) = before else {
        let prompt = run.task.as_ref().map_or("", |task| &task.prompt);
        return tr!("{summary}\n── Prompt\n{prompt}", summary, prompt);
    };
    let task_of = |run: &Run| run.task.clone().unwrap_or_default();
    let mut sections = between_tasks(&task_of(before), &task_of(run));
    sections.push((Tab::Input.title(), changed_lines(&before.input, &run.input)));
    let mut changes = String::new();
    for (title, lines) in sections {
        if !lines.is_empty() {
            changes += &format!("── {title}\n{lines}");
        }
    }
    if changes.is_empty() {
        changes += &tr!("Nothing was changed.");
    }
    tr!(
        "was {before}\nnow {summary}\n{changes}",
        before = report::summary(before),
        summary,
        changes
    )
}

/// The title and the changed lines of each tab that differs.
pub fn between_tasks(old: &TaskSpec, new: &TaskSpec) -> Vec<(&'static str, String)> {
    let mut changes = Vec::new();
    for ((tab, old), (_, new)) in ingredients(old).into_iter().zip(ingredients(new)) {
        if old.trim_end() != new.trim_end() {
            changes.push((tab.title(), changed_lines(&old, &new)));
        }
    }
    changes
}

fn ingredients(task: &TaskSpec) -> [(Tab, String); 6] {
    let source = TaskFile::of_task(task).source;
    let pieces = task_text::split(&source);
    [
        (Tab::Prompt, pieces.prompt),
        (Tab::System, pieces.system),
        (Tab::Turns, turns_text::read(&source)),
        (Tab::Schema, task.schema.clone()),
        (Tab::Rules, pieces.rules),
        (Tab::Settings, pieces.settings),
    ]
}
