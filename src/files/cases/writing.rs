//! Saves cases among those that a file already holds.

use super::json::parse_case;
use crate::error::{Result, bail};
use crate::files::{read_text, write_atomically};
use crate::task::Case;
use std::path::Path;

/// Writes cases to a JSON Lines file. Each replaces the one with its id, or is added at the end.
pub fn save(path: &Path, cases: &[Case]) -> Result<()> {
    let mut lines = filled_lines(path)?;
    let Some(ids) = id_of_each_line(path, &lines) else {
        bail!(
            "cases can be saved only to a .jsonl file of one case a line, and {} is not one; \
             edit it by hand",
            path.display()
        );
    };
    for case in cases {
        let line = serde_json::to_string(case).unwrap_or_default();
        match ids.iter().position(|id| *id == case.id) {
            Some(index) => lines[index] = line,
            None => lines.push(line),
        }
    }
    write_atomically(path, &(lines.join("\n") + "\n"))
}

fn filled_lines(path: &Path) -> Result<Vec<String>> {
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let source = read_text(path)?;
    let lines = source.lines().filter(|line| !line.trim().is_empty());
    Ok(lines.map(String::from).collect())
}

/// Nothing unless the file is JSON Lines, by its name and in every line.
fn id_of_each_line(path: &Path, lines: &[String]) -> Option<Vec<String>> {
    if path.extension()? != "jsonl" {
        return None;
    }
    let mut ids = Vec::new();
    for (line, number) in lines.iter().zip(1..) {
        ids.push(parse_case(line, number).ok()?.id);
    }
    Some(ids)
}
