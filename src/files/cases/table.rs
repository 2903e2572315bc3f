//! Cases from CSV and TSV, as spreadsheets save them.

use super::cell;
use super::quotes::QuoteWatch;
use super::reading::{
    CaseStream, DecodedText, at_line, numbered_case, require_decoded, require_within_limit,
};
use crate::error::{Result, bail};
use crate::json::cleanup;
use crate::task::Case;
use csv::{Position, StringRecord};
use serde_json::Value;
use std::io::{BufRead, Cursor, Read};
use std::path::Path;

/// How far down the header may lie, under titles and blank rows.
const HEADER_SEARCH_LINES: u64 = 50;
const HEADER_LINE_BYTES: u64 = 1 << 20;
const SEPARATORS: [u8; 4] = *b",\t;|";
/// For a lone column, in which commas are text. No spreadsheet writes this character.
const NO_SEPARATOR: u8 = 0x1f;
/// A row added after the last. If it turns up inside a cell, a quote was left open, which the csv
/// crate would let pass.
const END_MARK: &str = "\u{4}end";
const STRAY_QUOTE: &str = "a quote that opens a cell here does not close at that cell's end, so \
    marks would vanish or rows would merge; put quotes around the whole cell, and double each \
    quote inside it";

pub fn read(mut source: DecodedText, path: &Path) -> Result<CaseStream> {
    let header = TableHeader::find(&mut source, path)?;
    if let Some(name) = header.repeated_column() {
        let problem = format!("the column `{name}` is there twice; rename one");
        return Err(at_line(path, header.line, problem));
    }
    let marked = source.chain(Cursor::new(format!("\n{END_MARK}")));
    let watched = QuoteWatch::new(marked, header.separator);
    let mut rows = rows(watched, header.separator);
    let path = path.to_owned();
    let mut number = 0;
    Ok(Box::new(std::iter::from_fn(move || {
        let row = rows.find(|row| !row.as_ref().is_ok_and(is_filler))?;
        number += 1;
        let row_end = rows.reader().position().byte();
        let has_stray_quote = rows.reader_mut().get_mut().take_stray_before(row_end);
        let row = match row {
            Ok(row) => row,
            Err(error) => {
                return Some(Err(at_line(&path, header.line_of(error.position()), error)));
            }
        };
        let case = if has_stray_quote || header.swallows_rows(&row) {
            Err(STRAY_QUOTE.into())
        } else {
            header.case(&row, number)
        };
        Some(case.map_err(|problem| at_line(&path, header.line_of(row.position()), problem)))
    })))
}

fn rows<R: Read>(source: R, separator: u8) -> csv::StringRecordsIntoIter<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(source)
        .into_records()
}

fn is_filler(row: &StringRecord) -> bool {
    row.get(0) == Some(END_MARK) || row.iter().all(is_blank)
}

fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}

struct TableHeader {
    line: u64,
    separator: u8,
    columns: Vec<String>,
    input_column: usize,
}

impl TableHeader {
    /// Reads up to and including the header, which is the first line with an `input` column.
    fn find(source: &mut DecodedText, path: &Path) -> Result<Self> {
        for line in 1..=HEADER_SEARCH_LINES {
            let bytes = read_line(source);
            require_decoded(&String::from_utf8_lossy(&bytes))
                .map_err(|problem| at_line(path, line, problem))?;
            for separator in SEPARATORS {
                if let Some(header) = Self::parse(&bytes, separator, line) {
                    return Ok(header);
                }
            }
        }
        bail!(
            "{}: no column is named `input` in the first {HEADER_SEARCH_LINES} lines; add a \
             header row such as id,input,expect",
            path.display()
        )
    }

    fn parse(bytes: &[u8], mut separator: u8, line: u64) -> Option<Self> {
        let cells = rows(bytes, separator).flatten().next()?;
        let columns: Vec<String> = cells.iter().map(column_name).collect();
        let input_column = columns.iter().position(|name| name == "input")?;
        if columns.len() == 1 {
            separator = NO_SEPARATOR;
        }
        Some(Self {
            line,
            separator,
            columns,
            input_column,
        })
    }

    fn repeated_column(&self) -> Option<&str> {
        for (index, name) in self.columns.iter().enumerate() {
            if !name.is_empty() && self.columns[..index].contains(name) {
                return Some(name);
            }
        }
        None
    }

    /// The line in the file. The csv crate counts from below the header.
    fn line_of(&self, position: Option<&Position>) -> u64 {
        self.line + position.map_or(0, Position::line)
    }

    /// Two stray quotes can pair up. A spreadsheet's cell holds no tab, so one that holds a line
    /// break and then a tab has taken in the next row.
    fn swallows_rows(&self, row: &StringRecord) -> bool {
        let holds_a_row = |cell: &str| {
            cell.lines()
                .skip(1)
                .any(|line| line.trim_start().contains('\t'))
        };
        self.separator == b'\t'
            && !row.as_slice().ends_with(END_MARK)
            && row.iter().any(holds_a_row)
    }

    fn case(&self, row: &StringRecord, number: usize) -> Result<Case, String> {
        self.require_sound(row)?;
        let mut case = numbered_case(number);
        for (column, cell) in self.columns.iter().zip(row) {
            if !column.is_empty() && !is_blank(cell) {
                self.fill(&mut case, column, cell)?;
            }
        }
        if case.input.is_empty() && row.iter().any(says_total) {
            return Err("has no input, and looks like a row of totals; remove it".into());
        }
        Ok(case)
    }

    fn require_sound(&self, row: &StringRecord) -> Result<(), String> {
        let text = row.as_slice();
        require_decoded(text)?;
        if text.ends_with(END_MARK) {
            let problem =
                "a quote opened here is never closed; close it, and double any quote inside a cell";
            return Err(problem.into());
        }
        require_within_limit(text.len())?;
        // The first column may be a nameless index.
        for (index, cell) in row.iter().enumerate().skip(1) {
            let is_nameless = self.columns.get(index).is_none_or(String::is_empty);
            if is_nameless && !is_blank(cell) {
                return Err(format!(
                    "has {} cells, and some have no header; put quotes around a cell that holds \
                     the separator",
                    row.len()
                ));
            }
        }
        if row.len() <= self.input_column {
            return Err("ends before the `input` column; remove the row, or complete it".into());
        }
        Ok(())
    }

    fn fill(&self, case: &mut Case, column: &str, cell: &str) -> Result<(), String> {
        match column {
            "id" => case.id = cell.trim().into(),
            "input" => case.input = cell.replace("\r\n", "\n"),
            "expect" => case.expect = Some(json_in(column, cell)?),
            "vars" => match json_in(column, cell)? {
                Value::Object(vars) => case.vars.extend(vars),
                _ => return Err("the `vars` cell must be a JSON object".into()),
            },
            "expected" => {
                let problem = "the column `expected` would be taken for a var; name it `expect`";
                return Err(problem.into());
            }
            name => {
                let value = cell::value(cell.trim(), self.separator)
                    .map_err(|problem| format!("in `{name}`, {problem}"))?;
                case.vars.insert(name.into(), value);
            }
        }
        Ok(())
    }
}

/// Unlike `BufRead::read_line`, this also ends a line at a lone CR, as old Macs do.
fn read_line(source: &mut DecodedText) -> Vec<u8> {
    let mut line = Vec::new();
    let mut ending = None;
    let bytes = source.by_ref().take(HEADER_LINE_BYTES).bytes();
    for byte in bytes.map_while(std::io::Result::ok) {
        if matches!(byte, b'\r' | b'\n') {
            ending = Some(byte);
            break;
        }
        line.push(byte);
    }
    if ending == Some(b'\r') && source.fill_buf().is_ok_and(|rest| rest.starts_with(b"\n")) {
        source.consume(1);
    }
    line
}

fn column_name(cell: &str) -> String {
    cell.trim().to_lowercase().replace([' ', '-'], "_")
}

fn json_in(column: &str, cell: &str) -> Result<Value, String> {
    match cleanup::strict(cell) {
        Ok(document) => Ok(document.value),
        Err(fault) => Err(format!(
            "the `{column}` cell is not JSON: {}",
            fault.message
        )),
    }
}

fn says_total(cell: &str) -> bool {
    matches!(
        cell.trim().to_lowercase().as_str(),
        "total" | "totals" | "合計"
    )
}
