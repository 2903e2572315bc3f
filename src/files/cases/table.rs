//! Cases from CSV and TSV, as spreadsheets save them.

use super::cell::DecimalMark;
use super::columns::{Columns, HEADER_SEARCH_ROWS, header_advice};
use super::quotes::{CellPadding, QuoteWatch};
use super::reading::{CaseOptions, CaseStream, DecodedText, at_line, require_decoded};
use crate::error::{Result, bail};
use crate::task::Case;
use crate::wording::{Phrase, phrase};
use csv::{Position, StringRecord};
use std::io::{BufRead, Chain, Cursor, Read};
use std::path::Path;

const HEADER_LINE_BYTES: u64 = 1 << 20;
const SEPARATORS: [u8; 4] = *b",\t;|";
/// For a lone column, in which commas are text. No spreadsheet writes this character.
const NO_SEPARATOR: u8 = 0x1f;
/// A row added after the last. If it turns up inside a cell, a quote was left open, which the csv
/// crate would let pass.
const END_MARK: &str = "\u{4}end";

fn stray_quote() -> Phrase {
    phrase!(
        "a quote that opens a cell here does not close at that cell's end, so marks would vanish \
         or rows would merge; put quotes around the whole cell, and double each quote inside it"
    )
}

pub fn read(source: DecodedText, path: &Path, options: &CaseOptions<'_>) -> Result<CaseStream> {
    let mut table = TableReader::open(source, path, options)?;
    let path = path.to_owned();
    Ok(Box::new(std::iter::from_fn(move || {
        let row = table.next_row()?;
        let case = row.case.and_then(|case| table.columns.attach_files(case));
        Some(case.map_err(|problem| at_line(&path, row.line, problem)))
    })))
}

pub struct TableReader {
    pub header: TableHeader,
    pub columns: Columns,
    rows: csv::StringRecordsIntoIter<QuoteWatch<Chain<DecodedText, Cursor<String>>>>,
    rows_read: usize,
    cases_read: usize,
}

/// A row that should hold a case.
pub struct CaseRow {
    pub line: u64,
    /// The header is row 0, and empty lines do not count.
    pub index: usize,
    /// Its attachments are not read yet.
    pub case: Result<Case, Phrase>,
}

impl TableReader {
    pub fn open(mut source: DecodedText, path: &Path, options: &CaseOptions<'_>) -> Result<Self> {
        let header = TableHeader::find(&mut source, path)?;
        let columns = Columns::new(&cells(&header.row), header.decimal_mark(), path, options)
            .map_err(|problem| at_line(path, header.line, problem))?;
        let marked = source.chain(Cursor::new(format!("\n{END_MARK}")));
        let watched = QuoteWatch::new(marked, header.separator, header.padding());
        Ok(Self {
            rows: rows(watched, header.separator),
            header,
            columns,
            rows_read: 0,
            cases_read: 0,
        })
    }

    pub fn next_row(&mut self) -> Option<CaseRow> {
        let row = self.skip_fillers()?;
        self.cases_read += 1;
        let row_end = self.rows.reader().position().byte();
        let has_stray_quote = self.rows.reader_mut().get_mut().take_stray_before(row_end);
        let position = match &row {
            Ok(row) => row.position(),
            Err(error) => error.position(),
        };
        let case = match &row {
            Err(error) => Err(Phrase::of(error)),
            Ok(row) if has_stray_quote || self.header.swallows_rows(row) => Err(stray_quote()),
            Ok(row) => require_sound(row, &self.columns)
                .and_then(|()| self.columns.case_as_written(&cells(row), self.cases_read)),
        };
        Some(CaseRow {
            line: self.header.line_of(position),
            index: self.rows_read,
            case,
        })
    }

    fn skip_fillers(&mut self) -> Option<csv::Result<StringRecord>> {
        let is_filler = |row: &StringRecord| {
            row.get(0) == Some(END_MARK) || self.columns.is_filler(&cells(row))
        };
        for row in &mut self.rows {
            self.rows_read += 1;
            if !row.as_ref().is_ok_and(is_filler) {
                return Some(row);
            }
        }
        None
    }
}

fn rows<R: Read>(source: R, separator: u8) -> csv::StringRecordsIntoIter<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(source)
        .into_records()
}

fn cells(row: &StringRecord) -> Vec<&str> {
    row.iter().collect()
}

fn require_sound(row: &StringRecord, columns: &Columns) -> Result<(), Phrase> {
    let text = row.as_slice();
    require_decoded(text)?;
    if text.ends_with(END_MARK) {
        let problem = phrase!(
            "a quote opened here is never closed; close it, and double any quote inside a cell"
        );
        return Err(problem);
    }
    if columns.cell_without_header(&cells(row)).is_some() {
        return Err(phrase!(
            "has {count} cells, and some have no header; put quotes around a cell that holds the \
             separator",
            count = row.len()
        ));
    }
    Ok(())
}

pub struct TableHeader {
    pub line: u64,
    pub separator: u8,
    row: StringRecord,
}

impl TableHeader {
    /// Reads up to and including the header, which is the first line with an `input` column.
    fn find(source: &mut DecodedText, path: &Path) -> Result<Self> {
        for line in 1..=HEADER_SEARCH_ROWS {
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
            "{path}: no column is named `input` in the first {limit} lines; {advice}",
            path = path.display(),
            limit = HEADER_SEARCH_ROWS,
            advice = header_advice()
        )
    }

    fn parse(bytes: &[u8], mut separator: u8, line: u64) -> Option<Self> {
        let row = rows(bytes, separator).flatten().next()?;
        if !Columns::is_header(&cells(&row)) {
            return None;
        }
        if row.len() == 1 {
            separator = NO_SEPARATOR;
        }
        Some(Self {
            line,
            separator,
            row,
        })
    }

    /// Only the header can tell, since an input may well start with a space.
    pub fn padding(&self) -> CellPadding {
        let mut later_names = self.row.iter().skip(1);
        if later_names.all(|name| name.starts_with(' ')) {
            CellPadding::Space
        } else {
            CellPadding::Nothing
        }
    }

    fn decimal_mark(&self) -> DecimalMark {
        match self.separator {
            b',' => DecimalMark::Point,
            _ => DecimalMark::Unknown,
        }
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
