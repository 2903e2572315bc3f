//! Cases from CSV and TSV, as spreadsheets save them.

use super::cases::{CaseStream, FIELDS, Source, at_line, require_decoded};
use crate::error::{Result, bail};
use crate::limits;
use crate::task::Case;
use serde_json::Value;
use std::io::{BufRead, Read};
use std::path::Path;

/// How far down the header may lie, under titles and blank rows.
const HEADER_SEARCH_LINES: u64 = 50;
/// A row added after the last. If it turns up inside a cell, a quote was left open.
const END_MARK: &str = "\u{4}end";

fn reader<R: Read>(source: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(source)
}

fn column_name(cell: &str) -> String {
    cell.trim().to_lowercase().replace([' ', '-'], "_")
}

pub fn read(mut source: Source, path: &Path) -> Result<CaseStream> {
    let (header_line, separator, columns) = find_header(&mut source, path)?;
    if let Some(twice) = columns
        .iter()
        .enumerate()
        .find(|(index, name)| !name.is_empty() && columns[..*index].contains(name))
    {
        return Err(at_line(
            path,
            header_line,
            format!("the column `{}` is there twice; rename one", twice.1),
        ));
    }
    let rows = reader(
        source.chain(std::io::Cursor::new(format!("\n{END_MARK}"))),
        separator,
    )
    .into_records();
    let is_data = |row: &csv::StringRecord| {
        row.get(0) != Some(END_MARK) && row.iter().any(|cell| !cell.trim().is_empty())
    };
    let path = path.to_owned();
    Ok(Box::new(
        rows.filter(move |row| row.as_ref().map_or(true, is_data))
            .zip(1..)
            .map(move |(row, number)| {
                let row = row.map_err(|error| {
                    at_line(
                        &path,
                        header_line + error.position().map_or(0, csv::Position::line),
                        &error,
                    )
                })?;
                case(&columns, &row, number, separator).map_err(|problem| {
                    at_line(
                        &path,
                        header_line + row.position().map_or(0, csv::Position::line),
                        problem,
                    )
                })
            }),
    ))
}

/// The first row with an `input` column is the header, and whatever splits it so is the separator.
fn find_header(source: &mut Source, path: &Path) -> Result<(u64, u8, Vec<String>)> {
    for number in 1..=HEADER_SEARCH_LINES {
        let mut line = Vec::new();
        let mut bytes = source
            .by_ref()
            .take(1 << 20)
            .bytes()
            .map_while(std::io::Result::ok);
        // Old Macs end a line with a lone CR.
        if bytes.find(|byte| {
            matches!(byte, b'\r' | b'\n') || {
                line.push(*byte);
                false
            }
        }) == Some(b'\r')
            && source.fill_buf().is_ok_and(|next| next.starts_with(b"\n"))
        {
            source.consume(1);
        }
        require_decoded(&String::from_utf8_lossy(&line))
            .map_err(|problem| at_line(path, number, problem))?;
        for separator in *b",\t;|" {
            let columns: Vec<String> = reader(&line[..], separator)
                .into_records()
                .flatten()
                .next()
                .iter()
                .flatten()
                .map(column_name)
                .collect();
            if columns.iter().any(|name| name == "input") {
                // A lone column has no separator, so commas in it are text.
                return Ok((
                    number,
                    if columns.len() == 1 { 0x1f } else { separator },
                    columns,
                ));
            }
        }
    }
    bail!(
        "{}: no column is named `input` in the first {HEADER_SEARCH_LINES} lines; add a header row such as \
         id,input,expect",
        path.display()
    )
}

fn case(
    columns: &[String],
    row: &csv::StringRecord,
    number: usize,
    separator: u8,
) -> Result<Case, String> {
    require_decoded(row.as_slice())?;
    if row.as_slice().ends_with(END_MARK) {
        return Err(
            "a quote opened here is never closed; close it, and double any quote inside a cell"
                .into(),
        );
    }
    if row.as_slice().len() > limits::TEXT_BYTES {
        return Err(format!(
            "the case is larger than the limit of {} MB; split it",
            limits::TEXT_BYTES >> 20
        ));
    }
    let is_headless = |index: usize| columns.get(index).is_none_or(String::is_empty);
    if row
        .iter()
        .enumerate()
        .any(|(index, cell)| index > 0 && is_headless(index) && !cell.trim().is_empty())
    {
        return Err(format!(
            "has {} cells, and some have no header; put quotes around a cell that holds the separator",
            row.len()
        ));
    }
    if columns
        .iter()
        .position(|name| name == "input")
        .is_some_and(|index| index >= row.len())
    {
        return Err("ends before the `input` column; remove the row, or complete it".into());
    }
    let mut case = Case {
        id: number.to_string(),
        ..Case::default()
    };
    for (name, cell) in columns
        .iter()
        .zip(row)
        .filter(|(name, cell)| !name.is_empty() && !cell.trim().is_empty())
    {
        let json = || crate::json::cleanup::strict(cell).map(|document| document.value);
        match name.as_str() {
            "id" => case.id = cell.trim().into(),
            "input" => case.input = cell.replace("\r\n", "\n"),
            "expect" | "vars" => {
                match json()
                    .map_err(|fault| format!("the `{name}` cell is not JSON: {}", fault.message))?
                {
                    value if name == "expect" => case.expect = Some(value),
                    Value::Object(vars) => case.vars.extend(vars),
                    _ => return Err("the `vars` cell must be a JSON object".into()),
                }
            }
            "expected" => {
                return Err(format!(
                    "the column `expected` would be taken for a var; name it `{}`",
                    FIELDS[3]
                ));
            }
            _ => drop(
                case.vars.insert(
                    name.clone(),
                    variable(cell.trim(), separator)
                        .map_err(|problem| format!("in `{name}`, {problem}"))?,
                ),
            ),
        }
    }
    if case.input.is_empty()
        && row
            .iter()
            .any(|cell| ["total", "totals", "合計"].contains(&cell.trim().to_lowercase().as_str()))
    {
        return Err("has no input, and looks like a row of totals; remove it".into());
    }
    Ok(case)
}

/// A var's text as a value: JSON if it is JSON, and text if not.
pub fn loose_value(text: &str) -> Value {
    // `1E5` is more often a code than a number.
    text.parse()
        .ok()
        .filter(|value: &Value| !value.is_number() || !text.contains(['e', 'E']))
        .unwrap_or_else(|| text.into())
}

/// `1,5`, `1 200` or `1.200,50`; and `1.200` where the file is not comma-separated.
fn is_local_number(cell: &str, separator: u8) -> bool {
    let groups: Vec<&str> = cell
        .trim_start_matches('-')
        .split([',', '.', ' ', '\u{a0}', '\u{202f}'])
        .collect();
    let is_digits = groups
        .iter()
        .all(|group| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit()));
    let has_thousands = groups[0].len() <= 3
        && !groups[0].starts_with('0')
        && groups.get(1).is_some_and(|group| group.len() == 3);
    let is_plain = groups.len() == 2 && cell.contains('.') && separator == b',';
    let is_address = groups.len() == 4 && !cell.contains([',', ' ']);
    is_digits
        && ((has_thousands && !is_plain && !is_address)
            || (groups.len() == 2 && cell.contains(',')))
}

/// Undoes what a spreadsheet does to a cell: `TRUE`, and dates in the local spelling.
fn variable(cell: &str, separator: u8) -> Result<Value, String> {
    if is_local_number(cell, separator) {
        return Err(format!(
            "{cell} has a separator that may mark thousands or decimals; write it as in 1200 or 1.2, or in double \
             quotes as text"
        ));
    }
    if matches!(cell, "TRUE" | "FALSE") {
        return Ok((cell == "TRUE").into());
    }
    let parts: Vec<&str> = cell
        .trim_end_matches(" 00:00:00")
        .trim_end_matches(" 0:00")
        .trim_end_matches('日')
        .split(['/', '-', '.', '年', '月'])
        .collect();
    let numbers: Option<Vec<i16>> = parts.iter().map(|part| part.parse().ok()).collect();
    let (year, month, day) = match numbers.as_deref() {
        Some(&[year, month, day]) if parts[0].len() == 4 => (year, month, day),
        Some(&[day, month, year]) if parts[2].len() == 4 && (day > 12 || day == month) => {
            (year, month, day)
        }
        Some(&[month, day, year]) if parts[2].len() == 4 && day > 12 => (year, month, day),
        Some(&[_, _, _]) if parts[2].len() == 4 => {
            return Err(format!(
                "{cell} may have the day or the month first; write dates as YYYY-MM-DD"
            ));
        }
        _ => return Ok(loose_value(cell)),
    };
    let date = i8::try_from(month)
        .ok()
        .zip(i8::try_from(day).ok())
        .and_then(|(month, day)| jiff::civil::Date::new(year, month, day).ok());
    Ok(date.map_or_else(|| cell.into(), |date| date.to_string().into()))
}
