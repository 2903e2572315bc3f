//! Cases from one sheet of a workbook: Excel's `.xlsx`, `.xlsm`, `.xlsb` and `.xls`, or `.ods`.

use super::cell::DecimalMark;
use super::columns::{Columns, HEADER_SEARCH_ROWS, header_advice};
use super::reading::{CaseOptions, CaseStream};
use super::sheet::{Book, CaseSheet};
use crate::error::{Error, Result, bail};
use crate::files::read_bytes;
use crate::task::Case;
use crate::wording::{Phrase, phrase};
use crate::{limits, text};
use calamine::{Data, Range, Reader, SheetType, SheetVisible};
use std::io::{Cursor, Read};
use std::path::Path;

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// Of `.xls`, and of any workbook with a password.
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

/// By its first bytes, since a name may mislead and a pipe's copy has none.
pub fn is_workbook(path: &Path) -> bool {
    let mut start = [0; 4];
    let read_start = |mut file: std::fs::File| file.read_exact(&mut start);
    path.is_file()
        && std::fs::File::open(path).and_then(read_start).is_ok()
        && [ZIP_SIGNATURE, COMPOUND_FILE_SIGNATURE].contains(&start.as_slice())
}

pub fn read(path: &Path, options: &CaseOptions<'_>) -> Result<CaseStream> {
    let bytes = read_bytes(path, limits::TEXT_BYTES)?;
    let Ok(mut book) = calamine::open_workbook_auto_from_rs(Cursor::new(bytes.as_slice())) else {
        bail!(
            "{path} cannot be opened as a workbook: it is damaged, has a password, or is another \
             kind of file; save it as .xlsx with no password, or as CSV UTF-8",
            path = path.display()
        );
    };
    let in_file = |problem: Phrase| crate::files::in_file(path, problem);
    let found = find_table(&mut book, options.sheet).map_err(in_file)?;
    let sheet = CaseSheet::read(&mut book, &found.name, found.cells, found.header_row)
        .map_err(|error| in_file(damaged(&found.name, &error)))?;
    let at_row = |row: u32, problem: Phrase| {
        let file = path.display();
        let number = row + 1;
        Error::new(phrase!(
            "{file}, sheet {name}, row {number}: {problem}",
            file,
            name = found.name,
            number,
            problem
        ))
    };

    let columns = sheet
        .row(found.header_row, &|_| true)
        .and_then(|header| Columns::new(&borrowed(&header), DecimalMark::Point, path, options))
        .map_err(|problem| at_row(found.header_row, problem))?;
    let mut cases = Vec::new();
    for row in found.header_row + 1..=sheet.last_row() {
        let case = match sheet.row(row, &|index| columns.is_read(index)) {
            Ok(cells) if columns.is_filler(&borrowed(&cells)) => continue,
            Ok(cells) => case(&columns, &borrowed(&cells), cases.len() + 1),
            Err(problem) => Err(problem),
        };
        cases.push(case.map_err(|problem| at_row(row, problem)));
    }
    Ok(Box::new(cases.into_iter()))
}

fn case(columns: &Columns, cells: &[&str], number: usize) -> Result<Case, Phrase> {
    let case = columns.case(cells, number)?;
    // Beside an input it is a note. Without one, it may be the input in the wrong place.
    if case.input.is_empty()
        && case.attach.is_empty()
        && let Some(index) = columns.cell_without_header(cells)
    {
        return Err(phrase!(
            "`{cell}` is in a column with no header; name the column, or clear the cell",
            cell = text::clip(cells[index], 40)
        ));
    }
    Ok(case)
}

fn borrowed(cells: &[String]) -> Vec<&str> {
    cells.iter().map(String::as_str).collect()
}

struct FoundTable {
    name: String,
    cells: Range<Data>,
    header_row: u32,
}

/// The one sheet that has an `input` column.
fn find_table(book: &mut Book<'_>, chosen: Option<&str>) -> Result<FoundTable, Phrase> {
    let names = sheets_to_search(book, chosen)?;
    let mut tables = Vec::new();
    for name in &names {
        let cells = book
            .worksheet_range(name)
            .map_err(|error| damaged(name, &error))?;
        if let Some(header_row) = header_row(&cells) {
            tables.push(FoundTable {
                name: name.clone(),
                cells,
                header_row,
            });
        }
    }
    if tables.len() > 1 {
        let names: Vec<&str> = tables.iter().map(|table| table.name.as_str()).collect();
        return Err(phrase!(
            "several sheets have an `input` column ({names}); choose one with sheet = \"NAME\" in \
             the task, or with --sheet in `reask eval`",
            names = names.join(", ")
        ));
    }
    tables.pop().ok_or_else(|| {
        phrase!(
            "no column is named `input` in the first {limit} rows of {sheets}; {advice}",
            limit = HEADER_SEARCH_ROWS,
            sheets = Phrase::join(&names, phrase!(" or ")),
            advice = header_advice()
        )
    })
}

/// A hidden sheet is read only by name.
fn sheets_to_search(book: &Book<'_>, chosen: Option<&str>) -> Result<Vec<String>, Phrase> {
    let mut all = Vec::new();
    let mut visible = Vec::new();
    for sheet in book.sheets_metadata() {
        if sheet.typ != SheetType::WorkSheet {
            continue;
        }
        all.push(sheet.name.as_str());
        if sheet.visible == SheetVisible::Visible {
            visible.push(sheet.name.clone());
        }
    }
    let Some(chosen) = chosen else {
        return Ok(visible);
    };
    // No two sheets' names differ only in case.
    let is_chosen = |name: &&&str| name.to_lowercase() == chosen.to_lowercase();
    match all.iter().find(is_chosen) {
        Some(name) => Ok(vec![name.to_string()]),
        None => Err(phrase!(
            "there is no sheet `{chosen}`; {advice}",
            chosen,
            advice = text::suggest(chosen, &all)
        )),
    }
}

fn header_row(cells: &Range<Data>) -> Option<u32> {
    let (first_row, _) = cells.start()?;
    let top = cells.rows().take(HEADER_SEARCH_ROWS as usize);
    for (row, number) in top.zip(first_row..) {
        let texts: Vec<String> = row.iter().map(Data::to_string).collect();
        if Columns::is_header(&borrowed(&texts)) {
            return Some(number);
        }
    }
    None
}

fn damaged(sheet: &str, error: &calamine::Error) -> Phrase {
    phrase!(
        "the sheet {sheet} cannot be read ({error}); save it again, or as CSV UTF-8",
        sheet,
        error
    )
}
