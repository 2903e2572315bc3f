//! What the cases screen says of its batches.

use super::diff;
use crate::score::{self, Effort};
use crate::task::TaskSpec;
use crate::text::duration;
use crate::tui::action::CaseFilter;
use crate::tui::parts::{BatchTotals, CaseBoard, Duel};
use crate::wording::{counted, marked, shown, tr};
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
        ..1 => tr!("just now"),
        1..120 => tr!("{minutes} min ago", minutes),
        120..2880 => tr!("{hours} h ago", hours = minutes / 60),
        _ => tr!("{days} days ago", days = minutes / 1440),
    }
}

pub fn filter_name(filter: &CaseFilter) -> String {
    match filter {
        CaseFilter::All => tr!("All cases"),
        CaseFilter::Failures => tr!("Wrong or invalid"),
        CaseFilter::Wrong => tr!("Valid but wrong"),
        CaseFilter::Invalid => tr!("Invalid"),
        CaseFilter::Damaged => tr!("Damaged by a repair"),
        CaseFilter::Unlabelled => tr!("No label, most doubtful first"),
        CaseFilter::NotRun => tr!("Not run"),
        CaseFilter::Fixed => tr!("Fixed"),
        CaseFilter::Broken => tr!("Broken"),
        CaseFilter::WrongAt(path) => tr!("Wrong at {path}", path = score::readable(path)),
        CaseFilter::NewlyWrongAt(path) => {
            tr!("Newly wrong at {path}", path = score::readable(path))
        }
        CaseFilter::ErrorAt(path) => tr!("With an error at {path}", path = score::readable(path)),
        CaseFilter::Picked(_) => tr!("Picked to run"),
    }
}

pub fn effort_name(effort: Effort) -> &'static str {
    match effort {
        Effort::FirstTry => marked!("✓ first try"),
        Effort::AfterCleanup => marked!("~ after cleanup"),
        Effort::AfterRepair => marked!("↻ after repair"),
        Effort::Failed => marked!("✗ failed"),
    }
}

/// `right 21/30 · F1 0.81 · 7 wrong · 2 failed`.
pub fn results(totals: &BatchTotals) -> String {
    let mut facts = Vec::new();
    if totals.labelled > 0 {
        facts.push(tr!(
            "right {right}/{labelled}",
            right = totals.right,
            labelled = totals.labelled
        ));
        facts.push(format!("F1 {:.2}", totals.fields.f1()));
        facts.push(tr!("{wrong} wrong", wrong = totals.wrong));
    }
    let failed = totals.with_effort(Effort::Failed);
    facts.push(tr!("{failed} failed", failed));
    facts.push(tr!(
        "{repaired} repaired",
        repaired = totals.with_effort(Effort::AfterRepair)
    ));
    if totals.damaged > 0 {
        facts.push(tr!("{damaged} damaged", damaged = totals.damaged));
    }
    if totals.labelled < totals.cases {
        facts.push(tr!(
            "{unlabelled} unlabelled",
            unlabelled = totals.cases - totals.labelled
        ));
    }
    facts.join(" · ")
}

pub fn spending(totals: &BatchTotals) -> String {
    let mut facts = vec![shown(counted!(totals.tokens, "token"))];
    if totals.cost > 0.0 {
        facts.push(tr!("cost {cost}", cost = format!("{:.4}", totals.cost)));
    }
    facts.push(tr!("median {time}", time = duration(totals.median_ms)));
    facts.join(" · ")
}

/// `right 18 → 21 · tokens 900 → 1200 · median 1.2 s → 1.4 s`.
pub fn movement(duel: &Duel) -> String {
    let Duel { now, was, .. } = duel;
    let mut facts = Vec::new();
    if now.labelled > 0 {
        facts.push(tr!(
            "right {before} → {after}",
            before = was.right,
            after = now.right
        ));
    } else {
        let valid = |totals: &BatchTotals| totals.cases - totals.with_effort(Effort::Failed);
        facts.push(tr!(
            "valid {before} → {after}",
            before = valid(was),
            after = valid(now)
        ));
    }
    facts.push(tr!(
        "tokens {before} → {after}",
        before = was.tokens,
        after = now.tokens
    ));
    if was.cost + now.cost > 0.0 {
        facts.push(tr!(
            "cost {before} → {after}",
            before = format!("{:.4}", was.cost),
            after = format!("{:.4}", now.cost)
        ));
    }
    let (before, after) = (duration(was.median_ms), duration(now.median_ms));
    facts.push(tr!("median {before} → {after}", before, after));
    facts.join(" · ")
}

/// `Against batch 1, on 30 shared cases · d: Prompt changed`.
pub fn opponent(board: &CaseBoard) -> Option<String> {
    let baseline = board.baseline()?;
    let shared = counted!(board.duel()?.now.cases, "shared case");
    let mut words = tr!(
        "Against {name}, on {shared}",
        name = baseline.note.name,
        shared
    );
    if let Some((old, new)) = baseline.task().zip(board.shown()?.task()) {
        let changed = changed_parts(old, new);
        if !changed.is_empty() {
            words += &format!(" · d: {}", changed.join(", "));
        } else if baseline.note.version == board.shown()?.note.version {
            words += &tr!(" · the same task");
        } else {
            words += &tr!(" · other examples or validator");
        }
    }
    Some(words)
}

fn changed_parts(old: &TaskSpec, new: &TaskSpec) -> Vec<String> {
    let mut parts = Vec::new();
    let mut like_new = old.clone();
    if old.settings.model != new.settings.model {
        parts.push(tr!("was {model}", model = old.settings.model));
        like_new.settings.model = new.settings.model.clone();
    }
    let titles = diff::between_tasks(&like_new, new).into_iter();
    parts.extend(titles.map(|(title, _)| tr!("{title} changed", title)));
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
    let now = tr!("the task as it is now");
    let edited = board.job().map(|job| (now.as_str(), &*job.task));
    let mut page = String::new();
    for (from, to) in [(baseline, shown), (shown, edited)] {
        let Some(((old_name, old), (new_name, new))) = from.zip(to) else {
            continue;
        };
        page += &tr!("── From {old_name} to {new_name}\n", old_name, new_name);
        let changes = diff::between_tasks(old, new);
        if changes.is_empty() {
            page += &tr!("The task's text and settings are the same.\n");
        }
        for (title, lines) in changes {
            page += &format!("{title}\n{lines}");
        }
        page.push('\n');
    }
    page
}
