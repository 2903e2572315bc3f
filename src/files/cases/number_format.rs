//! What a cell's number format adds to its digits that is part of the data.

/// A code such as `060-0001` as it is shown, or a number with the zeros of `0.00`. It never rounds.
pub fn apply(digits: String, format: &str) -> String {
    if digits.starts_with('-') {
        return digits;
    }
    as_code(&digits, format).unwrap_or_else(|| padded(digits, format))
}

fn padded(digits: String, format: &str) -> String {
    if !format.chars().all(|c| c == '0' || c == '.') {
        return digits;
    }
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let (before, after) = format.split_once('.').unwrap_or((format, ""));
    let whole = format!("{whole:0>width$}", width = before.len());
    let fraction = format!("{fraction:0<width$}", width = after.len());
    if fraction.is_empty() {
        return whole;
    }
    format!("{whole}.{fraction}")
}

#[derive(Clone, Copy, PartialEq)]
enum FormatSlot {
    /// `0`: a digit, or else a zero.
    Padded,
    /// `#`: a digit, or else nothing.
    Optional,
    Literal(char),
}

impl FormatSlot {
    fn is_digit(&self) -> bool {
        !matches!(self, Self::Literal(_))
    }
}

/// A format makes a code if it has leading zeros, or marks between its digits. `0"kg"` does not.
fn as_code(digits: &str, format: &str) -> Option<String> {
    let number: u64 = digits.parse().ok()?;
    let section = format.split(';').find(|part| applies(part, number))?;
    let slots = slots(section)?;
    let first = slots.iter().position(FormatSlot::is_digit)?;
    let last = slots.iter().rposition(FormatSlot::is_digit)?;
    if slots[first..last]
        .iter()
        .all(|slot| *slot == FormatSlot::Optional)
    {
        return None;
    }
    let mut unplaced = digits.chars().rev();
    let mut reversed = Vec::new();
    for (index, slot) in slots.iter().enumerate().rev() {
        match slot {
            FormatSlot::Padded => reversed.push(unplaced.next().unwrap_or('0')),
            FormatSlot::Optional => reversed.extend(unplaced.next()),
            FormatSlot::Literal(mark) => reversed.push(*mark),
        }
        if index == first {
            reversed.extend(&mut unplaced);
        }
    }
    Some(reversed.iter().rev().collect())
}

/// A section may have a condition, as in `[<=9999]000-00`.
fn applies(section: &str, number: u64) -> bool {
    let mut conditions = section.split('[').skip(1).filter_map(|rest| {
        let (condition, _) = rest.split_once(']')?;
        let (sign, bound) = condition.split_at(condition.find(|c: char| c.is_ascii_digit())?);
        let bound: u64 = bound.parse().ok()?;
        match sign {
            "<" => Some(number < bound),
            "<=" => Some(number <= bound),
            ">" => Some(number > bound),
            ">=" => Some(number >= bound),
            "=" => Some(number == bound),
            _ => None,
        }
    });
    conditions.next().unwrap_or(true)
}

/// Nothing for the format of a quantity: one with decimals, thousands, a percentage and the like.
fn slots(section: &str) -> Option<Vec<FormatSlot>> {
    let mut slots = Vec::new();
    let mut marks = section.chars();
    while let Some(mark) = marks.next() {
        match mark {
            '0' => slots.push(FormatSlot::Padded),
            '#' => slots.push(FormatSlot::Optional),
            '\\' => slots.push(FormatSlot::Literal(marks.next()?)),
            '"' => slots.extend(
                marks
                    .by_ref()
                    .take_while(|c| *c != '"')
                    .map(FormatSlot::Literal),
            ),
            // A condition or a colour, and room left for alignment.
            '[' => _ = marks.find(|c| *c == ']'),
            '_' | '*' => _ = marks.next(),
            '.' | ',' | '%' | '/' | '?' | '@' | 'E' | 'e' => return None,
            other => slots.push(FormatSlot::Literal(other)),
        }
    }
    Some(slots)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_read_as_shown_and_a_quantity_as_its_value() {
        let postcode = r"[<=999]000;[<=9999]000\-00;000\-0000";
        let phone = r"[<=9999999]###\-####;\(###\)\ ###\-####";
        for (digits, format, text) in [
            ("600001", "000-0000", "060-0001"),
            ("600001", postcode, "060-0001"),
            ("60", postcode, "060"),
            ("9012345678", "000-0000-0000", "090-1234-5678"),
            ("2125550100", phone, "(212) 555-0100"),
            ("42", r#""INV-"0000"#, "INV-0042"),
            ("123456", "00-00", "1234-56"),
            ("501", "00000_ ;[Red]-00000", "00501"),
            ("19.9", "0.00", "19.90"),
            ("1.5", "000-0000", "1.5"),
            ("5", r#"0"kg""#, "5"),
            ("1200", "$#,##0", "1200"),
            ("1", "00%", "1"),
            ("7", "General", "7"),
        ] {
            assert_eq!(apply(digits.into(), format), text, "{format}");
        }
    }
}
