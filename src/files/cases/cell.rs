//! The value of a var that was given as text.

use jiff::civil::Date;
use serde_json::Value;

/// JSON if the text is JSON, and text if not.
pub fn loose_value(text: &str) -> Value {
    match text.parse() {
        // `1E5` is more often a code than a number.
        Ok(Value::Number(_)) if text.contains(['e', 'E']) => text.into(),
        Ok(value) => value,
        Err(_) => text.into(),
    }
}

/// Undoes what a spreadsheet does to a cell: `TRUE`, and dates in the local spelling.
/// What could be read in two ways is refused.
pub fn value(cell: &str, separator: u8) -> Result<Value, String> {
    if is_local_number(cell, separator) {
        return Err(format!(
            "{cell} has a separator that may mark thousands or decimals; write it as in 1200 or \
             1.2, or in double quotes as text"
        ));
    }
    match cell {
        "TRUE" => return Ok(true.into()),
        "FALSE" => return Ok(false.into()),
        _ => {}
    }
    match read_date(cell) {
        DateReading::Certain(date) => Ok(date.to_string().into()),
        DateReading::Ambiguous => Err(format!(
            "{cell} may have the day or the month first; write dates as YYYY-MM-DD"
        )),
        DateReading::NotADate => Ok(loose_value(cell)),
    }
}

/// `1,5`, `1 200` or `1.200,50`; and `1.200` where the file is not comma-separated.
fn is_local_number(cell: &str, separator: u8) -> bool {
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
    let is_plain_decimal = groups.len() == 2 && cell.contains('.') && separator == b',';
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

fn calendar_date(year: i16, month: i16, day: i16) -> Option<Date> {
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}
