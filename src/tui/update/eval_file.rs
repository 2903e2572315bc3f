//! Opening what `reask eval --out` wrote, as batches.

use super::{batches, task};
use crate::error::Result;
use crate::files::record::SavedRuns;
use crate::files::task_file::TaskFile;
use crate::repair::{Job, Run};
use crate::score::tally::VariantName;
use crate::task::{Case, ExamplePool, TaskSpec};
use crate::tui::app::{App, Stale};
use crate::tui::parts::{CaseBatch, Opened};
use crate::wording::{counted, tr};
use std::collections::HashSet;
use std::sync::Arc;

pub fn open(app: &mut App, file: SavedRuns) {
    if let Err(error) = try_to_open(app, file.runs) {
        app.complain(tr!("These results cannot be opened: {error}", error));
    } else if let Some(fault) = file.faults.first() {
        let lines = counted!(file.faults.len(), "line");
        app.complain(tr!("Skipped {lines}. {fault}", lines, fault));
    }
}

fn try_to_open(app: &mut App, runs: Vec<Run>) -> Result<()> {
    let cases = cases_of(&runs);
    let variants = by_variant(runs);
    let Some((last, _)) = variants.last() else {
        return Ok(());
    };
    let opened = Opened {
        cases,
        ..Opened::read(TaskFile::of_task(last))
    };
    task::open(app, opened);
    let is_alone = variants.len() == 1;
    let names = names_of(&variants);
    for (name, (task, runs)) in names.into_iter().zip(variants) {
        let job = Job::new(TaskSpec::clone(&task))?;
        let note = batches::new_note(app, &job, Some(name));
        app.cases.push(CaseBatch::new(note, Some(runs)));
    }
    // As `reask eval` does, it holds a variant against the first.
    let shown = app.cases.shown_index();
    app.cases.show(shown, (!is_alone).then_some(0));
    app.focus.show_cases();
    app.touch(Stale::Content);
    Ok(())
}

/// By what sets each apart, or else by the task's name and a number.
fn names_of(variants: &[(Arc<TaskSpec>, Vec<Run>)]) -> Vec<String> {
    let all: Vec<VariantName> = variants
        .iter()
        .map(|(task, _)| VariantName::of(task))
        .collect();
    let mut names = Vec::new();
    for (index, own) in all.iter().enumerate() {
        let mut parts = Vec::new();
        for (place, part) in own.parts().into_iter().enumerate() {
            if all.iter().any(|other| other.parts()[place] != part) {
                parts.push(part.to_owned());
            }
        }
        if parts.is_empty() {
            parts.push(own.task.clone());
        }
        let earlier_twins = all[..index].iter().filter(|other| *other == own).count();
        if earlier_twins > 0 {
            parts.push(format!("({})", earlier_twins + 1));
        }
        names.push(parts.join(" "));
    }
    names
}

fn cases_of(runs: &[Run]) -> Vec<Case> {
    let mut seen = HashSet::new();
    let firsts = runs.iter().filter(|run| seen.insert((&run.id, &run.input)));
    firsts.map(Run::case).collect()
}

/// The repeats of a case go into batches of their own, since a batch has one run for each case.
fn by_variant(runs: Vec<Run>) -> Vec<(Arc<TaskSpec>, Vec<Run>)> {
    let mut variants: Vec<(Arc<TaskSpec>, Vec<Run>)> = Vec::new();
    let pool = all_examples(&runs);
    let mut placed = HashSet::new();
    for run in runs {
        let task = task_of(&run, &pool);
        let mut index = 0;
        loop {
            if index == variants.len() {
                variants.push((Arc::clone(&task), Vec::new()));
            }
            let (own, runs) = &mut variants[index];
            if *own == task && placed.insert((index, run.id.clone(), run.input.clone())) {
                runs.push(run);
                break;
            }
            index += 1;
        }
    }
    variants
}

/// Each record holds only the examples that its own case was shown.
fn all_examples(runs: &[Run]) -> Arc<ExamplePool> {
    let mut seen = HashSet::new();
    let shown = runs.iter().flat_map(|run| &run.examples);
    let firsts = shown.filter(|case| seen.insert((&case.id, &case.input)));
    ExamplePool::new(firsts.cloned().collect())
}

fn task_of(run: &Run, pool: &Arc<ExamplePool>) -> Arc<TaskSpec> {
    let mut task = run.task.clone().unwrap_or_default();
    if task.examples.is_some()
        && let Some(examples) = &mut Arc::make_mut(&mut task).examples
    {
        examples.pool = Arc::clone(pool);
    }
    task
}
