//! Turns the rows of a table into cases, whatever kind of file held them.

use super::answers::is_answer_name;
use super::cell::{self, DecimalMark};
use super::reading::{
    CaseOptions, attached_paths, numbered_case, require_within_limit, with_attachments,
};
use crate::named::Named;
use crate::task::Case;
use crate::task::case::ReplyFault;
use crate::wording::{Phrase, phrase};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// How far down the header may lie, under titles and blank rows.
pub const HEADER_SEARCH_ROWS: u64 = 50;

pub fn header_advice() -> Phrase {
    phrase!("add a header row such as id,input,expect")
}

/// The columns that are not vars.
const OWN_COLUMNS: [&str; 4] = ["id", "input", "expect", "vars"];

pub struct Columns {
    names: Vec<String>,
    /// The vars that the task reads. A task that does not compile may read any.
    in_use: Option<BTreeSet<String>>,
    /// A table of attachments needs none.
    input: Option<usize>,
    attach: Option<usize>,
    reply: Option<usize>,
    reply_was: Option<usize>,
    /// Where the attachments are.
    folder: PathBuf,
    /// A var's column that stands in for `expect`.
    answers: Option<usize>,
    decimal_mark: DecimalMark,
}

impl Columns {
    pub fn is_header(cells: &[&str]) -> bool {
        let mut names = cells.iter().map(|cell| column_name(cell));
        names.any(|name| name == "input" || name == "attach")
    }

    pub fn new(
        header: &[&str],
        decimal_mark: DecimalMark,
        path: &Path,
        options: &CaseOptions<'_>,
    ) -> Result<Self, Phrase> {
        let names: Vec<String> = header.iter().map(|cell| column_name(cell)).collect();
        let in_use = (options.vars_in_use)().ok();
        let position = |wanted: &str| names.iter().position(|name| name == wanted);
        // A column that the task reads is its var, whatever else the name can mean.
        let is_var = |name: &str| in_use.as_ref().is_some_and(|vars| vars.contains(name));
        let unless_var = |name: &str| position(name).filter(|_| !is_var(name));
        let input = position("input");
        let attach = unless_var("attach");
        if input.is_none() && attach.is_none() {
            return Err(phrase!(
                "no column is named `input`; {advice}",
                advice = header_advice()
            ));
        }
        let columns = Self {
            answers: in_use
                .as_ref()
                .and_then(|in_use| answers_column(&names, in_use)),
            reply: unless_var("reply"),
            reply_was: unless_var("reply_was"),
            folder: options.folder_of(path),
            names,
            in_use,
            input,
            attach,
            decimal_mark,
        };
        for (index, name) in columns.names.iter().enumerate() {
            let matters = columns.is_read(index) || is_answer_name(name);
            if matters && columns.names[..index].contains(name) {
                return Err(phrase!(
                    "the column `{name}` is there twice; rename one",
                    name
                ));
            }
        }
        Ok(columns)
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn knows_vars_in_use(&self) -> bool {
        self.in_use.is_some()
    }

    /// The column that holds the labels, under whatever name.
    pub fn labels(&self) -> Option<usize> {
        let expect = self.names.iter().position(|name| name == "expect");
        expect.or(self.answers)
    }

    /// What nothing reads cannot be misread, so it is never an error.
    pub fn is_read(&self, index: usize) -> bool {
        let name = self.names.get(index).map_or("", String::as_str);
        let is_in_use = self.in_use.as_ref().is_none_or(|vars| vars.contains(name));
        let is_own = OWN_COLUMNS.contains(&name) || name == "attach";
        !name.is_empty() && (is_in_use || is_own || self.answers == Some(index))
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

    pub fn case(&self, row: &[&str], number: usize) -> Result<Case, Phrase> {
        self.attach_files(self.case_as_written(row, number)?)
    }

    pub fn attach_files(&self, case: Case) -> Result<Case, Phrase> {
        with_attachments(case, &self.folder)
            .map_err(|problem| phrase!("in `attach`, {problem}", problem))
    }

    /// With the names of its attachments, which are not read yet.
    pub fn case_as_written(&self, row: &[&str], number: usize) -> Result<Case, Phrase> {
        require_within_limit(row.iter().map(|cell| cell.len()).sum())?;
        if self.input.is_some_and(|input| row.len() <= input) {
            return Err(phrase!(
                "ends before the `input` column; remove the row, or complete it"
            ));
        }
        let mut case = numbered_case(number);
        for (index, name) in self.names.iter().enumerate() {
            // Some programs leave off the blank cells that end a row.
            let cell = row.get(index).copied().unwrap_or_default();
            if self.attach == Some(index) {
                case.attach = paths_in(cell)?;
            } else if self.is_read(index) {
                self.fill(&mut case, name, cell)?;
            } else {
                self.keep_unread(&mut case, name, cell);
            }
            if self.answers == Some(index) && cell::starts_like_container(cell) {
                case.expect = Some(json_in(name, cell)?);
            }
        }
        let is_empty = case.input.is_empty() && case.attach.is_empty();
        if is_empty && row.iter().any(|cell| says_total(cell)) {
            return Err(phrase!(
                "has no input, and looks like a row of totals; remove it"
            ));
        }
        if self.input.is_none() && is_empty {
            return Err(phrase!(
                "attaches nothing, and has no input; fill it in, or remove it"
            ));
        }
        self.read_logged_reply(&mut case, row);
        Ok(case)
    }

    /// These columns are vars as well, because the keys of stored results hold them.
    fn read_logged_reply(&self, case: &mut Case, row: &[&str]) {
        let filled = |index: Option<usize>| row.get(index?).filter(|cell| !is_blank(cell));
        case.reply = filled(self.reply).map(|cell| cell.replace("\r\n", "\n"));
        if let Some(fault) = filled(self.reply_was) {
            // An unknown word cannot be an error in a column of notes, and must not be a pass.
            let known = ReplyFault::from_name(&fault.trim().to_lowercase());
            case.reply_was = Some(known.unwrap_or(ReplyFault::Unfinished));
        }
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

    fn fill(&self, case: &mut Case, column: &str, cell: &str) -> Result<(), Phrase> {
        match column {
            name if cell::is_spreadsheet_error(cell) => {
                return Err(phrase!(
                    "the `{name}` cell holds the error {cell}; mend it, or clear it",
                    name,
                    cell
                ));
            }
            "id" | "input" | "expect" | "vars" if is_blank(cell) => {}
            "id" => case.id = cell.trim().into(),
            "input" => case.input = cell.replace("\r\n", "\n"),
            "expect" => case.expect = Some(json_in(column, cell)?),
            "vars" => match json_in(column, cell)? {
                Value::Object(vars) => case.vars.extend(vars),
                _ => return Err(phrase!("the `vars` cell must be a JSON object")),
            },
            name if is_blank(cell) => case.blank.push(name.into()),
            name => {
                let value = cell::value(cell.trim(), self.decimal_mark)
                    .map_err(|problem| phrase!("in `{name}`, {problem}", name, problem))?;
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

/// A JSON list, or paths with a semicolon or a line break between them.
fn paths_in(cell: &str) -> Result<Vec<String>, Phrase> {
    if cell::starts_like_container(cell)
        && let Ok(list) = cell::json(cell)
    {
        return attached_paths(list);
    }
    let paths = cell.split([';', '；', '\n', '\r']).map(str::trim);
    Ok(paths
        .filter(|path| !path.is_empty())
        .map(String::from)
        .collect())
}

fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}

fn column_name(cell: &str) -> String {
    let name = cell.trim_start_matches('\u{feff}').trim().to_lowercase();
    name.replace(|c: char| c.is_whitespace() || c == '-', "_")
}

fn json_in(column: &str, cell: &str) -> Result<Value, Phrase> {
    cell::json(cell).map_err(|problem| {
        phrase!(
            "the `{column}` cell is not JSON: {problem}",
            column,
            problem
        )
    })
}

fn says_total(cell: &str) -> bool {
    matches!(
        cell.trim().to_lowercase().as_str(),
        "total" | "totals" | "合計"
    )
}
