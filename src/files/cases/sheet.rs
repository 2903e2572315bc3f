//! A sheet's cells as the text that a clean CSV file would hold.

use super::number_format;
use crate::wording::{Phrase, phrase};
use calamine::{Data, Dimensions, ExcelDateTime, Range, Reader, Sheets, StyleRange};
use std::io::Cursor;

/// Past this, a float does not hold every whole number.
const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
const SECONDS_IN_A_DAY: f64 = 86_400.0;

pub type Book<'b> = Sheets<Cursor<&'b [u8]>>;

/// A row and a column, each from 0.
type CellAddress = (u32, u32);

pub struct CaseSheet {
    cells: Range<Data>,
    /// calamine reads styles from `.xlsx` only.
    styles: StyleRange,
    formulas: Range<String>,
}

impl CaseSheet {
    pub fn read(
        book: &mut Book<'_>,
        name: &str,
        cells: Range<Data>,
        header_row: u32,
    ) -> Result<Self, calamine::Error> {
        let mut sheet = Self {
            cells,
            styles: StyleRange::empty(),
            formulas: Range::empty(),
        };
        let merged = match book {
            Sheets::Xlsx(book) => {
                sheet.styles = book.worksheet_style(name)?;
                sheet.formulas = book.worksheet_formula(name)?;
                book.merge_cells_by_sheet_name(name)?
            }
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(name)?,
            Sheets::Xlsb(_) | Sheets::Ods(_) => Vec::new(),
        };
        for region in merged {
            if region.start.0 > header_row {
                sheet.fill_down(region);
            }
        }
        Ok(sheet)
    }

    /// A cell that is merged over several rows belongs to each, but is stored in the first.
    fn fill_down(&mut self, region: Dimensions) {
        let (top, column) = region.start;
        let Some(value) = self.cells.get_value(region.start).cloned() else {
            return;
        };
        for row in top + 1..=region.end.0.min(self.last_row()) {
            // A row that is otherwise empty only makes the one above it taller.
            let is_filled = |column| {
                !matches!(
                    self.cells.get_value((row, column)),
                    None | Some(Data::Empty)
                )
            };
            if self.columns().any(is_filled) {
                self.cells.set_value((row, column), value.clone());
            }
        }
    }

    /// A formula with no result lies outside the range of the cells.
    pub fn last_row(&self) -> u32 {
        let (last, _) = self
            .cells
            .end()
            .max(self.formulas.end())
            .unwrap_or_default();
        last
    }

    fn columns(&self) -> std::ops::RangeInclusive<u32> {
        let (_, first) = self.cells.start().unwrap_or_default();
        let (_, last) = self.cells.end().unwrap_or_default();
        first..=last
    }

    /// Only a cell whose place in the row `is_read` can be an error.
    pub fn row(&self, row: u32, is_read: &dyn Fn(usize) -> bool) -> Result<Vec<String>, Phrase> {
        let mut texts = Vec::new();
        for (index, column) in self.columns().enumerate() {
            match self.text((row, column)) {
                Ok(text) => texts.push(text),
                Err(problem) if is_read(index) => {
                    let letters = column_letters(column);
                    return Err(phrase!(
                        "the cell {letters}{row} {problem}",
                        letters,
                        row = row + 1,
                        problem
                    ));
                }
                Err(_) => texts.push(self.stored((row, column)).to_string()),
            }
        }
        Ok(texts)
    }

    fn stored(&self, address: CellAddress) -> &Data {
        self.cells.get_value(address).unwrap_or(&Data::Empty)
    }

    fn text(&self, address: CellAddress) -> Result<String, Phrase> {
        match self.stored(address) {
            Data::Empty if self.has_formula(address) => Err(phrase!(
                "has a formula that was never calculated; open the workbook in a spreadsheet \
                 program, and save it"
            )),
            Data::Error(error) => Err(phrase!(
                "holds the error {error}; mend it, or clear it",
                error
            )),
            Data::Float(number) if number.abs() > LARGEST_EXACT => Err(phrase!(
                "has more digits than a workbook keeps of a number; format it as text, and type \
                 it again"
            )),
            Data::Float(number) => Ok(number_format::apply(digits(*number), self.format(address))),
            Data::DateTime(moment) => Ok(date_or_time(moment)),
            Data::DateTimeIso(moment) => Ok(moment.trim_end_matches("T00:00:00").into()),
            other => Ok(other.to_string()),
        }
    }

    fn has_formula(&self, address: CellAddress) -> bool {
        let formula = self.formulas.get_value(address);
        formula.is_some_and(|formula| !formula.is_empty())
    }

    fn format(&self, address: CellAddress) -> &str {
        let style = self.styles.get(address);
        match style.and_then(|style| style.number_format.as_ref()) {
            Some(format) => &format.format_code,
            None => "",
        }
    }
}

/// A spreadsheet shows 15 significant digits, so that 0.1 + 0.2 is 0.3.
fn digits(number: f64) -> String {
    if number.fract() == 0.0 {
        return number.to_string();
    }
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    rounded.to_string()
}

/// A time of day is stored as a moment of day 0.
fn date_or_time(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let sign = if days < 0.0 { "-" } else { "" };
        let seconds = (days.abs() * SECONDS_IN_A_DAY).round() as u64;
        let minutes = seconds / 60;
        return format!(
            "{sign}{:02}:{:02}:{:02}",
            minutes / 60,
            minutes % 60,
            seconds % 60
        );
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    if (hour, minute, second) == (0, 0, 0) {
        return date;
    }
    format!("{date}T{hour:02}:{minute:02}:{second:02}")
}

fn column_letters(column: u32) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    match column / 26 {
        0 => last.into(),
        before => format!("{}{last}", column_letters(before - 1)),
    }
}
