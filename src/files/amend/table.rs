//! Edits one row of a CSV or TSV file, with the separator, padding and quoting that it has.

use super::change::{Amendment, HeldCase, TextPatch, escaped, whole_lines};
use crate::error::Result;
use crate::files::cases::{
    CaseOptions, CellPadding, TableReader, cell_spans, is_answer_name, starts_like_container,
    starts_like_formula,
};
use crate::issue::Span;
use crate::json;
use crate::wording::{Phrase, phrase};
use serde_json::Value;
use std::collections::BTreeSet;
use std::io::Cursor;
use std::path::Path;

pub struct TableCases<'t> {
    text: &'t str,
    pub cases: Vec<HeldCase>,
    /// For each case, the index of its row.
    case_rows: Vec<usize>,
    /// The cells of every row, from the header down.
    rows: Vec<Vec<Span>>,
    names: Vec<String>,
    labels: Option<usize>,
    /// Which column is the label depends on the vars that the task reads.
    task_compiles: bool,
    separator: char,
    padding: &'static str,
}

impl<'t> TableCases<'t> {
    pub fn read(text: &'t str, path: &Path, options: &CaseOptions<'_>) -> Result<Self> {
        let mut reader = TableReader::open(Box::new(Cursor::new(text.to_owned())), path, options)?;
        let mut cases = Vec::new();
        let mut case_rows = Vec::new();
        while let Some(row) = reader.next_row() {
            case_rows.push(row.index);
            cases.push(HeldCase {
                line: row.line,
                case: row.case,
            });
        }
        let header = &reader.header;
        let names = reader.columns.names().to_vec();
        let is_padded = names.len() > 1 && header.padding() == CellPadding::Space;
        let start = start_of_line(text, header.line);
        Ok(Self {
            text,
            cases,
            case_rows,
            rows: cell_spans(text, start, header.separator, header.padding()),
            labels: reader.columns.labels(),
            task_compiles: reader.columns.knows_vars_in_use(),
            separator: match names.len() {
                1 => usual_separator(path),
                _ => header.separator.into(),
            },
            padding: if is_padded { " " } else { "" },
            names,
        })
    }

    pub fn patches(&self, target: usize, amendment: &Amendment) -> Result<Vec<TextPatch>, Phrase> {
        let row = self.case_rows[target];
        if row >= self.rows.len() {
            return Err(phrase!("a quote in the header is never closed; close it"));
        }
        match amendment {
            Amendment::Label(label) => self.label(row, label),
            Amendment::Rename(id) => self.rename(row, id.trim()),
            Amendment::Delete => {
                let span = self.span_of(row);
                let lines = whole_lines(self.text, span).unwrap_or(span);
                Ok(vec![TextPatch::remove(lines)])
            }
        }
    }

    fn label(&self, row: usize, label: &Value) -> Result<Vec<TextPatch>, Phrase> {
        let cell = escaped(&json::one_line(label));
        let Some(column) = self.labels else {
            // A new `expect` would hide the labels that are in that column.
            if !self.task_compiles
                && let Some(name) = self.names.iter().find(|name| is_answer_name(name))
            {
                return Err(phrase!(
                    "while the task has a mistake, it is not known whether `{name}` holds the \
                     labels; mend the task, and try again",
                    name
                ));
            }
            return Ok(self.add_column("expect", row, &cell));
        };
        let name = &self.names[column];
        if name != "expect" && !starts_like_container(&cell) {
            return Err(phrase!(
                "only an object or an array counts as a label in the column `{name}`; rename the \
                 column to `expect`",
                name
            ));
        }
        Ok(vec![self.set_cell(row, column, &cell)])
    }

    fn rename(&self, row: usize, id: &str) -> Result<Vec<TextPatch>, Phrase> {
        if starts_like_formula(id) {
            return Err(phrase!(
                "a spreadsheet would run `{id}` as a formula; start the id with a letter or a \
                 digit",
                id
            ));
        }
        match self.names.iter().position(|name| name == "id") {
            Some(column) => Ok(vec![self.set_cell(row, column, id)]),
            None => Ok(self.add_column("id", row, id)),
        }
    }

    fn set_cell(&self, row: usize, column: usize, content: &str) -> TextPatch {
        let cells = &self.rows[row];
        let padding = if column == 0 { "" } else { self.padding };
        let old = cells.get(column);
        let was_quoted = old.is_some_and(|old| self.is_quoted(*old));
        let cell = if was_quoted || self.needs_quotes(content) {
            quoted(content)
        } else {
            content.into()
        };
        if let Some(old) = old {
            return TextPatch::replace(*old, format!("{padding}{cell}"));
        }
        // Some programs leave off the blank cells that end a row.
        let gap = format!("{}{padding}", self.separator).repeat(column + 1 - cells.len());
        TextPatch::insert(self.span_of(row).end, gap + &cell)
    }

    /// At the end, so that no other column moves. Each full row gets a blank cell, and stays full.
    fn add_column(&self, name: &str, row: usize, content: &str) -> Vec<TextPatch> {
        let column = self.names.len();
        let mut patches = Vec::new();
        let mut case_rows = BTreeSet::new();
        let mut unreadable_rows = BTreeSet::new();
        for (index, held) in self.case_rows.iter().zip(&self.cases) {
            case_rows.insert(*index);
            if held.case.is_err() {
                unreadable_rows.insert(*index);
            }
        }
        for (index, cells) in self.rows.iter().enumerate() {
            if unreadable_rows.contains(&index) {
                continue;
            }
            let span = self.span_of(index);
            let written = span.of(self.text);
            // In a lone column the separator was text.
            if column == 1 && written.contains(self.separator) && !self.is_quoted(span) {
                patches.push(TextPatch::replace(span, quoted(written)));
            }
            // The header comes again where two tables were joined.
            let is_header = !case_rows.contains(&index) && written.contains(char::is_alphabetic);
            if index == row {
                patches.push(self.set_cell(index, column, content));
            } else if is_header {
                patches.push(self.set_cell(index, column, name));
            } else if cells.len() == column {
                patches.push(TextPatch::insert(span.end, self.separator.into()));
            }
        }
        patches
    }

    fn needs_quotes(&self, content: &str) -> bool {
        let quotes_every_cell = self.rows[0].iter().all(|name| self.is_quoted(*name));
        if quotes_every_cell || content.contains(self.separator) || content.starts_with('"') {
            return true;
        }
        content.contains('"') && !self.leaves_quotes_bare()
    }

    /// As in a TSV that a script wrote by joining cells with tabs.
    fn leaves_quotes_bare(&self) -> bool {
        let mut cells = self.rows.iter().flatten();
        self.separator == '\t' && !cells.any(|cell| self.is_quoted(*cell))
    }

    fn is_quoted(&self, cell: Span) -> bool {
        let written = cell.of(self.text);
        let unpadded = written.strip_prefix(self.padding).unwrap_or(written);
        unpadded.starts_with('"')
    }

    /// Without its line break.
    fn span_of(&self, row: usize) -> Span {
        let cells = &self.rows[row];
        Span::new(cells[0].start, cells[cells.len() - 1].end)
    }
}

fn quoted(content: &str) -> String {
    format!("\"{}\"", content.replace('"', "\"\""))
}

/// For a table of one column, which shows none.
fn usual_separator(path: &Path) -> char {
    let extension = path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("csv") {
        ','
    } else {
        '\t'
    }
}

/// Lines count from 1, and end as the reader's do: at CR, LF or both.
fn start_of_line(text: &str, line: u64) -> usize {
    let mut rest = text;
    for _ in 1..line {
        rest = rest.trim_start_matches(|c| c != '\r' && c != '\n');
        rest = rest.strip_prefix('\r').unwrap_or(rest);
        rest = rest.strip_prefix('\n').unwrap_or(rest);
    }
    text.len() - rest.len()
}
