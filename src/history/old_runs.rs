//! Version 1 did not say whether a run was right. A run that was kept whole can still be judged.

use crate::check::Checker;
use crate::repair::Run;
use crate::score;
use crate::task::TaskSpec;
use rusqlite::{Connection, params};
use std::sync::Arc;

/// Only the newest are looked at, since other processes wait meanwhile.
const MOST_RUNS: i64 = 10_000;

pub fn judge(connection: &Connection) -> rusqlite::Result<()> {
    let mut newest = connection.prepare("SELECT id, record FROM runs ORDER BY id DESC LIMIT ?")?;
    let mut rows = newest.query([MOST_RUNS])?;
    let mut last_task = None;
    let mut verdicts = Vec::new();
    while let Some(row) = rows.next()? {
        // A record that is absent or damaged stays unjudged.
        if let Ok(record) = row.get::<_, String>(1)
            && let Ok(run) = Run::from_json(&record)
            && let Some(is_right) = is_right(&run, &mut last_task)
        {
            verdicts.push((row.get::<_, i64>(0)?, is_right));
        }
    }
    let mut update = connection.prepare("UPDATE runs SET correct = ? WHERE id = ?")?;
    for (id, is_right) in verdicts {
        update.execute(params![is_right, id])?;
    }
    Ok(())
}

/// The runs of an eval lie together, so the last task's checker is kept.
fn is_right(run: &Run, last_task: &mut Option<(Arc<TaskSpec>, Checker)>) -> Option<bool> {
    run.expect.as_ref()?;
    let task = run.task.as_ref()?;
    if !last_task
        .as_ref()
        .is_some_and(|(last, _)| last.judges_like(task))
    {
        *last_task = Some((Arc::clone(task), Checker::new(task).ok()?));
    }
    let (_, checker) = last_task.as_ref()?;
    score::is_right(checker, run)
}
