//! Saves cases among those that a file already holds.

use super::json::parse_case;
use crate::error::{Result, bail};
use crate::files::{read_text, write_atomically};
use crate::task::Case;
use std::path::Path;

/// Writes cases to a JSON Lines file. Each replaces the one with its id, or is added at the end.
/// Only a case among `seen` may be replaced.
pub fn save(path: &Path, cases: &[Case], seen: &[Case]) -> Result<()> {
    let mut lines = filled_lines(path)?;
    let Some(held) = case_of_each_line(path, &lines) else {
        bail!(
            "cases can be saved only to a .jsonl file of one case a line, and {} is not one; \
             edit it by hand",
            path.display()
        );
    };
    for case in cases {
        let line = serde_json::to_string(case).unwrap_or_default();
        match held.iter().position(|other| other.id == case.id) {
            Some(index) if seen.contains(&held[index]) => lines[index] = line,
            Some(_) => bail!(
                "{} has a case `{}` that is not loaded here, so it was not replaced; give that \
                 one another id, and save again",
                path.display(),
                case.id
            ),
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
fn case_of_each_line(path: &Path, lines: &[String]) -> Option<Vec<Case>> {
    if path.extension()? != "jsonl" {
        return None;
    }
    let mut cases = Vec::new();
    for (line, number) in lines.iter().zip(1..) {
        cases.push(parse_case(line, number).ok()?);
    }
    Some(cases)
}
