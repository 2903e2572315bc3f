//! What the cases screen says of its batches.

use super::diff;
use crate::score::{self, Effort};
use crate::task::TaskSpec;
use crate::text::{count, duration};
use crate::tui::action::CaseFilter;
use crate::tui::parts::{BatchTotals, CaseBoard, Duel};
use jiff::Timestamp;

pub fn settings(task: &TaskSpec) -> String {
    let settings = &task.settings;
    let mut words = format!(
        "{} · {} mode · {}",
        settings.model, settings.mode, settings.strategy
    );
    if let Some(examples) = &task.examples {
        words += &format!(" · {examples}");
    }
    words
}

pub fn age(then: Timestamp, now: Timestamp) -> String {
    let minutes = now.duration_since(then).as_mins();
    match minutes {
        ..1 => "just now".into(),
        1..120 => format!("{minutes} min ago"),
        120..2880 => format!("{} h ago", minutes / 60),
        _ => format!("{} days ago", minutes / 1440),
    }
}

pub fn filter_name(filter: &CaseFilter) -> String {
    match filter {
        CaseFilter::All => "All cases".into(),
        CaseFilter::Failures => "Wrong or invalid".into(),
        CaseFilter::Wrong => "Valid but wrong".into(),
        CaseFilter::Invalid => "Invalid".into(),
        CaseFilter::Damaged => "Damaged by a repair".into(),
        CaseFilter::Unlabelled => "No label, most doubtful first".into(),
        CaseFilter::NotRun => "Not run".into(),
        CaseFilter::Fixed => "Fixed".into(),
        CaseFilter::Broken => "Broken".into(),
        CaseFilter::WrongAt(path) => format!("Wrong at {}", score::readable(path)),
        CaseFilter::ErrorAt(path) => format!("With an error at {}", score::readable(path)),
        CaseFilter::Picked(_) => "Picked to run".into(),
    }
}

pub fn effort_name(effort: Effort) -> &'static str {
    match effort {
        Effort::FirstTry => "✓ first try",
        Effort::AfterCleanup => "~ after cleanup",
        Effort::AfterRepair => "↻ after repair",
        Effort::Failed => "✗ failed",
    }
}

/// `right 21/30 · F1 0.81 · 7 wrong · 2 failed`.
pub fn results(totals: &BatchTotals) -> String {
    let mut facts = Vec::new();
    if totals.labelled > 0 {
        facts.push(format!("right {}/{}", totals.right, totals.labelled));
        facts.push(format!("F1 {:.2}", totals.fields.f1()));
        facts.push(format!("{} wrong", totals.wrong));
    }
    let failed = totals.with_effort(Effort::Failed);
    facts.push(format!("{failed} failed"));
    facts.push(format!(
        "{} repaired",
        totals.with_effort(Effort::AfterRepair)
    ));
    if totals.damaged > 0 {
        facts.push(format!("{} damaged", totals.damaged));
    }
    if totals.labelled < totals.cases {
        facts.push(format!("{} unlabelled", totals.cases - totals.labelled));
    }
    facts.join(" · ")
}

pub fn spending(totals: &BatchTotals) -> String {
    let mut facts = vec![count(totals.tokens, "token")];
    if totals.cost > 0.0 {
        facts.push(format!("cost {:.4}", totals.cost));
    }
    facts.push(format!("median {}", duration(totals.median_ms)));
    facts.join(" · ")
}

/// `right 18 → 21 · tokens 900 → 1200 · median 1.2 s → 1.4 s`.
pub fn movement(duel: &Duel) -> String {
    let Duel { now, was, .. } = duel;
    let mut facts = Vec::new();
    if now.labelled > 0 {
        facts.push(format!("right {} → {}", was.right, now.right));
    } else {
        let valid = |totals: &BatchTotals| totals.cases - totals.with_effort(Effort::Failed);
        facts.push(format!("valid {} → {}", valid(was), valid(now)));
    }
    facts.push(format!("tokens {} → {}", was.tokens, now.tokens));
    if was.cost + now.cost > 0.0 {
        facts.push(format!("cost {:.4} → {:.4}", was.cost, now.cost));
    }
    let (before, after) = (duration(was.median_ms), duration(now.median_ms));
    facts.push(format!("median {before} → {after}"));
    facts.join(" · ")
}

/// `Against batch 1, on 30 shared cases. d shows the change in Prompt`.
pub fn opponent(board: &CaseBoard) -> Option<String> {
    let baseline = board.baseline()?;
    let shared = count(board.duel()?.now.cases, "shared case");
    let mut words = format!("Against {}, on {shared}", baseline.note.name);
    if let Some((old, new)) = baseline.task().zip(board.shown()?.task()) {
        let changed = changed_parts(old, new);
        if !changed.is_empty() {
            words += &format!(" · d: {}", changed.join(", "));
        } else if baseline.note.version == board.shown()?.note.version {
            words += " · the same task";
        } else {
            words += " · other examples or validator";
        }
    }
    Some(words)
}

fn changed_parts(old: &TaskSpec, new: &TaskSpec) -> Vec<String> {
    let mut parts = Vec::new();
    let mut like_new = old.clone();
    if old.settings.model != new.settings.model {
        parts.push(format!("was {}", old.settings.model));
        like_new.settings.model = new.settings.model.clone();
    }
    let titles = diff::between_tasks(&like_new, new).into_iter();
    parts.extend(titles.map(|(title, _)| format!("{title} changed")));
    parts
}

/// The shown batch against its baseline, and the task on screen against that batch.
pub fn differences(board: &CaseBoard) -> String {
    let shown = board
        .shown()
        .and_then(|batch| Some((&*batch.note.name, batch.task()?)));
    let baseline = board
        .baseline()
        .and_then(|batch| Some((&*batch.note.name, batch.task()?)));
    let edited = board.job().map(|job| ("the task as it is now", &*job.task));
    let mut page = String::new();
    for (from, to) in [(baseline, shown), (shown, edited)] {
        let Some(((old_name, old), (new_name, new))) = from.zip(to) else {
            continue;
        };
        page += &format!("── From {old_name} to {new_name}\n");
        let changes = diff::between_tasks(old, new);
        if changes.is_empty() {
            page += "The task's text and settings are the same.\n";
        }
        for (title, lines) in changes {
            page += &format!("{title}\n{lines}");
        }
        page.push('\n');
    }
    page
}
