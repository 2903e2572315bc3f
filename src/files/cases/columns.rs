//! Turns the rows of a table into cases, whatever kind of file held them.

use super::answers::is_answer_name;
use super::cell::{self, DecimalMark};
use super::reading::{CaseOptions, numbered_case, require_within_limit};
use crate::task::Case;
use serde_json::Value;
use std::collections::BTreeSet;

/// How far down the header may lie, under titles and blank rows.
pub const HEADER_SEARCH_ROWS: u64 = 50;
pub const HEADER_ADVICE: &str = "add a header row such as id,input,expect";

/// The columns that are not vars.
const OWN_COLUMNS: [&str; 4] = ["id", "input", "expect", "vars"];

pub struct Columns {
    names: Vec<String>,
    /// The vars that the task reads. A task that does not compile may read any.
    in_use: Option<BTreeSet<String>>,
    input: usize,
    /// A var's column that stands in for `expect`.
    answers: Option<usize>,
    decimal_mark: DecimalMark,
}

impl Columns {
    pub fn is_header(cells: &[&str]) -> bool {
        cells.iter().any(|cell| column_name(cell) == "input")
    }

    pub fn new(
        header: &[&str],
        decimal_mark: DecimalMark,
        options: &CaseOptions<'_>,
    ) -> Result<Self, String> {
        let names: Vec<String> = header.iter().map(|cell| column_name(cell)).collect();
        let Some(input) = names.iter().position(|name| name == "input") else {
            return Err(format!("no column is named `input`; {HEADER_ADVICE}"));
        };
        let in_use = (options.vars_in_use)().ok();
        let columns = Self {
            answers: in_use
                .as_ref()
                .and_then(|in_use| answers_column(&names, in_use)),
            names,
            in_use,
            input,
            decimal_mark,
        };
        for (index, name) in columns.names.iter().enumerate() {
            let matters = columns.is_read(index) || is_answer_name(name);
            if matters && columns.names[..index].contains(name) {
                return Err(format!("the column `{name}` is there twice; rename one"));
            }
        }
        Ok(columns)
    }

    /// What nothing reads cannot be misread, so it is never an error.
    pub fn is_read(&self, index: usize) -> bool {
        let name = self.names.get(index).map_or("", String::as_str);
        let is_in_use = self.in_use.as_ref().is_none_or(|vars| vars.contains(name));
        !name.is_empty()
            && (is_in_use || OWN_COLUMNS.contains(&name) || self.answers == Some(index))
    }

    /// A blank row, or the header again, as where two tables were joined.
    pub fn is_filler(&self, row: &[&str]) -> bool {
        let repeats = |(cell, name): (&&str, &String)| column_name(cell) == *name;
        let is_header = row.len() > 1
            && row.len() == self.names.len()
            && row.iter().zip(&self.names).all(repeats);
        is_header || row.iter().all(|cell| is_blank(cell))
    }

    /// The place of a filled cell under no name. The first column may be a nameless index.
    pub fn cell_without_header(&self, row: &[&str]) -> Option<usize> {
        let is_nameless = |index: usize| self.names.get(index).is_none_or(String::is_empty);
        let first_named = (0..self.names.len()).find(|index| !is_nameless(*index))?;
        (0..row.len()).find(|index| {
            let is_index = *index == 0 || *index + 1 == first_named;
            is_nameless(*index) && !is_index && !is_blank(row[*index])
        })
    }

    pub fn case(&self, row: &[&str], number: usize) -> Result<Case, String> {
        require_within_limit(row.iter().map(|cell| cell.len()).sum())?;
        if row.len() <= self.input {
            return Err("ends before the `input` column; remove the row, or complete it".into());
        }
        let mut case = numbered_case(number);
        for (index, name) in self.names.iter().enumerate() {
            // Some programs leave off the blank cells that end a row.
            let cell = row.get(index).copied().unwrap_or_default();
            if self.is_read(index) {
                self.fill(&mut case, name, cell)?;
            } else {
                self.keep_unread(&mut case, name, cell);
            }
            if self.answers == Some(index) && cell::starts_like_container(cell) {
                case.expect = Some(json_in(name, cell)?);
            }
        }
        if case.input.is_empty() && row.iter().any(|cell| says_total(cell)) {
            return Err("has no input, and looks like a row of totals; remove it".into());
        }
        Ok(case)
    }

    /// A cell that has a sure value gets it even so, because the case's key holds it.
    fn keep_unread(&self, case: &mut Case, column: &str, cell: &str) {
        if column.is_empty() {
            return;
        }
        let mut name = column.to_owned();
        let is_repeated = self.names.iter().filter(|other| *other == column).count() > 1;
        // No template can spell such a name.
        while is_repeated && case.vars.contains_key(&name) {
            name += " (again)";
        }
        if self.fill(case, &name, cell).is_err() {
            case.vars.insert(name, cell.trim().into());
        }
    }

    fn fill(&self, case: &mut Case, column: &str, cell: &str) -> Result<(), String> {
        match column {
            name if cell::is_spreadsheet_error(cell) => {
                return Err(format!(
                    "the `{name}` cell holds the error {cell}; mend it, or clear it"
                ));
            }
            "id" | "input" | "expect" | "vars" if is_blank(cell) => {}
            "id" => case.id = cell.trim().into(),
            "input" => case.input = cell.replace("\r\n", "\n"),
            "expect" => case.expect = Some(json_in(column, cell)?),
            "vars" => match json_in(column, cell)? {
                Value::Object(vars) => case.vars.extend(vars),
                _ => return Err("the `vars` cell must be a JSON object".into()),
            },
            name if is_blank(cell) => case.blank.push(name.into()),
            name => {
                let value = cell::value(cell.trim(), self.decimal_mark)
                    .map_err(|problem| format!("in `{name}`, {problem}"))?;
                case.vars.insert(name.into(), value);
            }
        }
        Ok(())
    }
}

/// A column that the task reads, as a judge's prompt reads `expected_output`, is not its answer.
fn answers_column(names: &[String], in_use: &BTreeSet<String>) -> Option<usize> {
    if names.iter().any(|name| name == "expect") {
        return None;
    }
    let mut candidates: Vec<usize> = (0..names.len()).collect();
    candidates.retain(|index| is_answer_name(&names[*index]));
    candidates.retain(|index| !in_use.contains(&names[*index]));
    match candidates[..] {
        [only] => Some(only),
        _ => None,
    }
}

fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}

fn column_name(cell: &str) -> String {
    let name = cell.trim_start_matches('\u{feff}').trim().to_lowercase();
    name.replace(|c: char| c.is_whitespace() || c == '-', "_")
}

fn json_in(column: &str, cell: &str) -> Result<Value, String> {
    cell::json(cell).map_err(|problem| format!("the `{column}` cell is not JSON: {problem}"))
}

fn says_total(cell: &str) -> bool {
    matches!(
        cell.trim().to_lowercase().as_str(),
        "total" | "totals" | "合計"
    )
}
