//! Numbers, kept as digits so that none is ever rounded.

use super::parser::Parser;
use super::{EditKind, Fault, Parsed};
use crate::issue::{FaultKind, Span};
use crate::text;
use crate::wording::for_model;
use serde_json::Number;

/// How far above its ASCII form a full-width character lies.
const FULL_WIDTH_OFFSET: u32 = '０' as u32 - '0' as u32;

/// Whether a number may begin with `c`.
pub(super) fn starts(c: char) -> bool {
    matches!(to_ascii(c), '0'..='9' | '-' | '+' | '.')
}

impl Parser<'_> {
    pub fn number(&mut self) -> Parsed<Number> {
        let token = self.next_while(|c| starts(c) || c.is_ascii_alphabetic() || c == '_');
        if let Ok(number) = token.parse() {
            self.at += token.len();
            return Ok(number);
        }
        let after = &self.rest()[token.len()..];
        if !starts_with_thousands(after)
            && let Some(number) = respell(token)
        {
            self.skip_as(EditKind::NumberForm, token.len());
            return Ok(number);
        }

        let has_digit = token.contains(|c| to_ascii(c).is_ascii_digit());
        let ellipsis = token.find("..");
        if has_digit && ellipsis.is_none() && !after.is_empty() {
            return Err(bad_number(token, self.at));
        }
        // This is a placeholder, a word such as `+Infinity`, or cut off: go to what shows which.
        if let Some(ellipsis) = ellipsis {
            self.at += ellipsis;
        } else if token.starts_with('+') {
            self.at += 1;
        }
        Err(self.unexpected(&for_model!("a JSON number")))
    }
}

fn bad_number(token: &str, start: usize) -> Box<Fault> {
    let message = for_model!(
        "is {token}, which is not a JSON number; write a plain number, or a string in quotes",
        token = text::clip(token, 40)
    );
    let span = Span::new(start, start + token.len());
    Fault::new(FaultKind::BadNumber, span, message)
}

/// The ASCII digit, sign or point that a character stands for.
fn to_ascii(c: char) -> char {
    match c {
        '０'..='９' | '．' | '＋' | '－' => {
            char::from_u32(u32::from(c) - FULL_WIDTH_OFFSET).unwrap_or(c)
        }
        '−' => '-',
        other => other,
    }
}

/// Whether `text` begins as `，０００` does, where the comma may be part of the number before it.
fn starts_with_thousands(text: &str) -> bool {
    let Some(group) = text.strip_prefix(['，', ',']) else {
        return false;
    };
    let digits = group.chars().take_while(|c| matches!(c, '０'..='９'));
    digits.count() == 3
}

/// The JSON spelling of a loose number. Leading zeros have none: `010` may be octal or an id.
fn respell(token: &str) -> Option<Number> {
    let token: String = token.chars().map(to_ascii).collect();
    let sign = if token.starts_with('-') { "-" } else { "" };
    let unsigned = token.strip_prefix(['-', '+']).unwrap_or(&token);
    if let Some(hex) = unsigned.strip_prefix("0x")
        && hex.bytes().all(|byte| byte.is_ascii_hexdigit())
    {
        let magnitude = u128::from_str_radix(hex, 16).ok()?;
        return format!("{sign}{magnitude}").parse().ok();
    }

    let digits = without_underscores(unsigned)?;
    let exponent_start = digits.find(['e', 'E']).unwrap_or(digits.len());
    let (mantissa, exponent) = digits.split_at(exponent_start);
    let mantissa = match mantissa.split_once('.') {
        Some(("", "")) => return None,
        Some(("", fraction)) => format!("0.{fraction}"),
        Some((whole, "")) => format!("{whole}.0"),
        _ => mantissa.into(),
    };
    if !mantissa.starts_with(is_digit) {
        return None;
    }
    format!("{sign}{mantissa}{exponent}").parse().ok()
}

/// `1_000` as `1000`, or nothing unless every underscore is between two digits.
fn without_underscores(number: &str) -> Option<String> {
    for (at, _) in number.match_indices('_') {
        if !number[..at].ends_with(is_digit) || !number[at + 1..].starts_with(is_digit) {
            return None;
        }
    }
    Some(number.replace('_', ""))
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}
