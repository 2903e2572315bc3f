//! Writes the better task as an ordinary one, in a folder of its own.

use super::Improve;
use crate::error::{Result, bail};
use crate::files::examples::ExamplesRead;
use crate::files::task_file::{TASK_FILE, TaskFile};
use crate::files::{read_text, save, task_export};
use crate::task::{ExamplePool, TaskSpec};
use similar::TextDiff;
use std::collections::HashSet;
use std::path::Path;

/// Before any call, so that none is spent on a result that has nowhere to go.
pub fn require_free(out: &Path) -> Result<()> {
    let mut names = save::FILES_OF_A_COPY.iter();
    if out.is_file() || names.any(|name| out.join(name).exists()) {
        bail!(
            "{out} is taken, and nothing is overwritten; choose another folder",
            out = out.display()
        );
    }
    Ok(())
}

/// Returns the change, as a diff.
pub fn write(plan: &Improve, better: &TaskSpec) -> Result<String> {
    let original = &plan.file;
    let own = original.task(&plan.connector.config)?;
    let edited = TaskFile {
        source: task_export::rewrite(&original.source, &own, better)?,
        schema: better.schema.clone(),
        examples: better.examples.as_ref().map(|examples| {
            // Those that were tested come first, where `pick = "first"` finds them.
            let mut cases = examples.pool.cases().to_vec();
            let tested: HashSet<_> = examples
                .pool
                .cases()
                .iter()
                .map(|one| (&one.id, &one.input))
                .collect();
            let held_out = plan
                .cases
                .iter()
                .filter(|one| !tested.contains(&(&one.id, &one.input)));
            cases.extend(held_out.cloned());
            ExamplesRead {
                file: Some(save::EXAMPLES_FILE.into()),
                pool: Ok(ExamplePool::new(cases)),
            }
        }),
        ..original.clone()
    };
    save::copy_to(&plan.out, original, edited, plan.cases.clone())?;
    let written = read_text(&plan.out.join(TASK_FILE))?;
    Ok(diff(TASK_FILE, &original.source, &written)
        + &diff("schema.json", &original.schema, &better.schema))
}

fn diff(name: &str, before: &str, after: &str) -> String {
    let lines = TextDiff::from_lines(before, after);
    let mut diff = lines.unified_diff();
    diff.context_radius(2)
        .missing_newline_hint(false)
        .header(name, name)
        .to_string()
}
