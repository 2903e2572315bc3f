//! The value of a cell, or of a var that was given as text.

use crate::json::cleanup::{self, EditKind};
use crate::wording::{Phrase, phrase};
use jiff::civil::Date;
use serde_json::Value;

/// A spreadsheet shortens a long id to a form such as `1.23457E+11`, which is not its value.
const SHORTENED_EXPONENT: i32 = 11;
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
const MONTH_NAME_FORMATS: [&str; 5] =
    ["%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"];

#[derive(Clone, Copy, PartialEq)]
pub enum DecimalMark {
    Point,
    /// A file that is not comma-separated may come from where `1.200` is over a thousand.
    Unknown,
}

/// JSON if the text is JSON, and text if not.
pub fn loose_value(text: &str) -> Value {
    match text.parse() {
        // `1E5` is more often a code than a number.
        Ok(Value::Number(_)) if text.contains(['e', 'E']) => text.into(),
        Ok(value) => value,
        Err(_) => text.into(),
    }
}

/// A cell of JSON, also as Python prints a value or as a spreadsheet curls its quotes.
pub fn json(cell: &str) -> Result<Value, Phrase> {
    if let Some(flag) = boolean(cell.trim()) {
        return Ok(flag.into());
    }
    match cleanup::strict(cell) {
        Ok(document) => Ok(document.value),
        Err(_) => respelt(cell).ok_or_else(|| cleanup::why_not_strict(cell)),
    }
}

/// The value of a cell that differs from JSON only in how it spells quotes, keys and literals.
fn respelt(cell: &str) -> Option<Value> {
    let cleaned = cleanup::clean(cell, &|_| true).ok()?;
    let is_spelling = |kind| {
        matches!(
            kind,
            EditKind::Quotes
                | EditKind::PythonLiteral
                | EditKind::BareKey
                | EditKind::FullWidth
                | EditKind::TrailingComma
                | EditKind::InvisibleSpace
                | EditKind::ControlCharacter
        )
    };
    if !cleaned.edits.iter().all(|edit| is_spelling(edit.kind)) {
        return None;
    }
    Some(cleaned.document.value)
}

pub fn starts_like_container(cell: &str) -> bool {
    cell.trim_start().starts_with(['{', '['])
}

/// Whether a spreadsheet would run this cell.
pub fn starts_like_formula(cell: &str) -> bool {
    cell.starts_with('\t') || cell.trim_start().starts_with(FORMULA_STARTS)
}

/// As spreadsheets and Python write them.
fn boolean(cell: &str) -> Option<bool> {
    match cell {
        "TRUE" | "True" => Some(true),
        "FALSE" | "False" => Some(false),
        _ => None,
    }
}

/// Undoes what a spreadsheet does to a cell: `TRUE`, and numbers and dates in the local spelling.
/// What could be read in two ways is refused.
pub fn value(cell: &str, decimal_mark: DecimalMark) -> Result<Value, Phrase> {
    if let Some(flag) = boolean(cell) {
        return Ok(flag.into());
    }
    if starts_like_container(cell)
        && let Ok(container) = json(cell)
    {
        return Ok(container);
    }
    let narrowed: String = cell.chars().map(narrow).collect();
    if is_local_number(&narrowed, decimal_mark) {
        return Err(phrase!(
            "{cell} has a separator that may mark thousands or decimals; write it as in 1200 or \
             1.2, or in double quotes as text",
            cell
        ));
    }
    match read_date(&narrowed) {
        DateReading::Certain(date) => Ok(date.to_string().into()),
        DateReading::Ambiguous => Err(phrase!(
            "{cell} may have the day or the month first; write dates as YYYY-MM-DD",
            cell
        )),
        DateReading::NotADate => Ok(number(&narrowed).unwrap_or_else(|| loose_value(cell))),
    }
}

/// The ASCII form of a full-width digit or sign, or of a typeset minus.
fn narrow(character: char) -> char {
    match character {
        '０'..='９' => char::from(b'0' + (character as u32 - '０' as u32) as u8),
        '．' => '.',
        '／' => '/',
        '－' | '−' => '-',
        other => other,
    }
}

/// Programs write an exponent with a sign and two digits, as in `1.5E+03`, which a code has not.
fn number(cell: &str) -> Option<Value> {
    if let Some((_, exponent)) = cell.split_once(['e', 'E']) {
        let is_signed = exponent.starts_with(['+', '-']) && exponent.len() > 2;
        if !is_signed || exponent.parse::<i32>().ok()? >= SHORTENED_EXPONENT {
            return None;
        }
    }
    cell.parse().ok().map(Value::Number)
}

pub fn is_spreadsheet_error(cell: &str) -> bool {
    matches!(
        cell.trim(),
        "#DIV/0!" | "#N/A" | "#NAME?" | "#NULL!" | "#NUM!" | "#REF!" | "#VALUE!"
    )
}

/// `1,5`, `1 200` or `1.200,50`; and `1.200` where the decimal mark is not known.
fn is_local_number(cell: &str, decimal_mark: DecimalMark) -> bool {
    let groups: Vec<&str> = cell
        .trim_start_matches('-')
        .split([',', '.', ' ', '\u{a0}', '\u{202f}'])
        .collect();
    let [first, second, ..] = groups[..] else {
        return false;
    };
    if !groups.iter().all(|group| is_digits(group)) {
        return false;
    }
    if groups.len() == 2 && cell.contains(',') {
        return true;
    }
    let has_thousands = first.len() <= 3 && !first.starts_with('0') && second.len() == 3;
    let is_plain_decimal =
        groups.len() == 2 && cell.contains('.') && decimal_mark == DecimalMark::Point;
    let is_ip_address = groups.len() == 4 && !cell.contains([',', ' ']);
    has_thousands && !is_plain_decimal && !is_ip_address
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

enum DateReading {
    Certain(Date),
    Ambiguous,
    NotADate,
}

fn read_date(cell: &str) -> DateReading {
    if let Some(date) = date_with_month_name(cell) {
        return DateReading::Certain(date);
    }
    let parts: Vec<&str> = cell
        .trim_end_matches(" 00:00:00")
        .trim_end_matches(" 0:00")
        .trim_end_matches('日')
        .split(['/', '-', '.', '年', '月'])
        .collect();
    let numbers: Option<Vec<i16>> = parts.iter().map(|part| part.parse().ok()).collect();
    let Some(&[first, second, third]) = numbers.as_deref() else {
        return DateReading::NotADate;
    };
    // A phone number such as 011-0012-3456 has three parts too.
    if parts.iter().filter(|part| part.trim().len() > 2).count() > 1 {
        return DateReading::NotADate;
    }
    let starts_with_year = parts[0].len() == 4;
    let ends_with_year = parts[2].len() == 4;
    let date = if starts_with_year {
        calendar_date(first, second, third)
    } else if !ends_with_year {
        None
    } else if first > 12 || first == second {
        calendar_date(third, second, first)
    } else if second > 12 {
        calendar_date(third, first, second)
    } else {
        return DateReading::Ambiguous;
    };
    match date {
        Some(date) => DateReading::Certain(date),
        None => DateReading::NotADate,
    }
}

/// A year of two digits has no century, so it stays text.
fn date_with_month_name(cell: &str) -> Option<Date> {
    let year = cell.get(cell.len().checked_sub(4)?..)?;
    if !is_digits(year) || !cell.contains(char::is_alphabetic) {
        return None;
    }
    let mut formats = MONTH_NAME_FORMATS.iter();
    formats.find_map(|format| Date::strptime(format, cell).ok())
}

fn calendar_date(year: i16, month: i16, day: i16) -> Option<Date> {
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_cell_with_one_reading_gets_it_and_any_other_stays_text() {
        let read = |cell| value(cell, DecimalMark::Point).unwrap();
        for (cell, meant) in [
            ("１２．５", json!(12.5)),
            ("−7", json!(-7)),
            ("1.2345E+03", json!(1234.5)),
            ("1e-05", json!(0.00001)),
            ("２０２６年３月２日", json!("2026-03-02")),
            ("2 Mar 2026", json!("2026-03-02")),
            ("March 2, 2026", json!("2026-03-02")),
        ] {
            assert!(crate::json::same(&read(cell), &meant), "{cell}");
        }
        for cell in [
            "1E5",
            "1E-5",
            "1.23457E+11",
            "００７",
            "第１章",
            "2-Mar-26",
            "011-0012-3456",
            "[1] ibid.",
        ] {
            assert_eq!(read(cell), cell);
        }
    }
}
