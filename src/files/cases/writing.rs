//! Saves cases among those that a file already holds.

use super::json::parse_case;
use super::workbook::is_workbook;
use crate::error::{Error, Result, bail};
use crate::files::{read_text, write_atomically};
use crate::task::Case;
use crate::wording::phrase;
use std::path::Path;

/// Writes cases to a JSON Lines file. Each replaces the one with its id, or is added at the end.
/// Only a case among `seen` may be replaced.
pub fn save(path: &Path, cases: &[Case], seen: &[Case]) -> Result<()> {
    require_savable(path)?;
    let mut lines = filled_lines(path)?;
    let Some(held) = case_of_each_line(&lines) else {
        return Err(not_savable(path));
    };
    for case in cases {
        let line = serde_json::to_string(case).unwrap_or_default();
        match held.iter().position(|other| other.id == case.id) {
            Some(index) if seen.iter().any(|seen| seen.as_written() == held[index]) => {
                lines[index] = line
            }
            Some(_) => bail!(
                "{path} has a case `{id}` that is not loaded here, so it was not replaced; give \
                 that one another id, and save again",
                path = path.display(),
                id = case.id
            ),
            None => lines.push(line),
        }
    }
    write_atomically(path, &(lines.join("\n") + "\n"))
}

/// As JSON Lines.
pub fn to_lines(cases: &[Case]) -> String {
    let line = |case| serde_json::to_string(case).unwrap_or_default() + "\n";
    cases.iter().map(line).collect()
}

/// A table or a workbook holds more than its cases, and writing it anew would lose the rest.
pub fn require_savable(path: &Path) -> Result<()> {
    if is_workbook(path) {
        return Err(not_savable(path));
    }
    require_savable_name(path)
}

pub fn require_savable_name(path: &Path) -> Result<()> {
    if path
        .extension()
        .is_none_or(|extension| extension != "jsonl")
    {
        return Err(not_savable(path));
    }
    Ok(())
}

fn not_savable(path: &Path) -> Error {
    Error::new(phrase!(
        "cases can be saved only to a .jsonl file of one case a line, and {path} is not one; add \
         the case there yourself, or use \"Save a copy of the task\"",
        path = path.display()
    ))
}

fn filled_lines(path: &Path) -> Result<Vec<String>> {
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let source = read_text(path)?;
    let lines = source.lines().filter(|line| !line.trim().is_empty());
    Ok(lines.map(String::from).collect())
}

/// Nothing unless each line is one case.
fn case_of_each_line(lines: &[String]) -> Option<Vec<Case>> {
    let mut cases = Vec::new();
    for (line, number) in lines.iter().zip(1..) {
        cases.push(parse_case(line, number).ok()?);
    }
    Some(cases)
}
