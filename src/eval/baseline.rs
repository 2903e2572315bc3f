//! The results of an earlier eval, to compare with.

use crate::check::Checker;
use crate::error::{Result, bail};
use crate::files::{self, cannot_read};
use crate::repair::Run;
use crate::score::tally::Tally;
use std::io::{BufRead, BufReader};
use std::path::Path;

/// One tally for each variant in an earlier `--out`. `checker` is today's, so that both sides are
/// scored alike.
pub fn read_baseline(path: &Path, checker: &Checker) -> Result<Vec<Tally>> {
    let mut tallies: Vec<Tally> = Vec::new();
    for (index, line) in BufReader::new(files::open(path)?).lines().enumerate() {
        let line = line.map_err(|error| cannot_read(path, &error))?;
        if line.trim().is_empty() {
            continue;
        }
        let Ok(run) = Run::from_json(&line) else {
            bail!(
                "{}, line {}: this is not a run record; give the --out of an earlier eval",
                path.display(),
                index + 1
            );
        };
        let mut fresh = Tally::new(&run.task.clone().unwrap_or_default(), false);
        if let Some(tally) = tallies
            .iter_mut()
            .find(|tally| tally.variant == fresh.variant)
        {
            tally.add(index, &run, checker);
        } else {
            fresh.add(index, &run, checker);
            tallies.push(fresh);
        }
    }
    if tallies.is_empty() {
        bail!(
            "{} holds no results; give the --out of an earlier eval",
            path.display()
        );
    }
    Ok(tallies)
}
