//! Numbers, kept as digits so that none is ever rounded.

use super::parser::Parser;
use super::{EditKind, Fault, Parsed};
use crate::issue::{FaultKind, Span};
use crate::text;
use serde_json::{Number, Value};

fn narrow(c: char) -> char {
    match c {
        '０'..='９' | '．' | '＋' | '－' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '−' => '-',
        other => other,
    }
}

pub(super) fn starts(c: char) -> bool {
    matches!(narrow(c), '0'..='9' | '-' | '+' | '.')
}

impl Parser<'_> {
    pub fn number(&mut self) -> Parsed<Value> {
        let (start, rest) = (self.at, self.rest());
        let length = rest
            .find(|c: char| !(starts(c) || c.is_ascii_alphabetic() || c == '_'))
            .unwrap_or(rest.len());
        let token = &rest[..length];
        if let Ok(number) = token.parse::<Number>() {
            self.at += length;
            return Ok(Value::Number(number));
        }
        let group = rest[length..].strip_prefix(['，', ',']).map(|after| {
            after
                .chars()
                .take_while(|c| ('０'..='９').contains(c))
                .count()
        });
        if let Some(number) = respell(token).filter(|_| group != Some(3)) {
            self.at += length;
            self.edited(EditKind::NumberForm, start);
            return Ok(Value::Number(number));
        }
        if length == rest.len()
            || token.contains("..")
            || !token.contains(|c: char| narrow(c).is_ascii_digit())
        {
            self.at += token
                .find("..")
                .unwrap_or(usize::from(token.starts_with('+')));
            return Err(self.unexpected("a JSON number"));
        }
        let message = format!(
            "is {}, which is not a JSON number; write a plain number, or a string in quotes",
            text::clip(token, 40)
        );
        Err(Fault::new(
            FaultKind::BadNumber,
            Span::new(start, start + length),
            message,
        ))
    }
}

/// The JSON spelling of a loose number. Leading zeros have none: `010` may be octal or an id.
fn respell(token: &str) -> Option<Number> {
    let token: String = token.chars().map(narrow).collect();
    let sign = if token.starts_with('-') { "-" } else { "" };
    let unsigned = token.strip_prefix(['-', '+']).unwrap_or(&token);
    if let Some(hex) = unsigned
        .strip_prefix("0x")
        .filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))
    {
        return format!("{sign}{}", u128::from_str_radix(hex, 16).ok()?)
            .parse()
            .ok();
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let groups: Vec<&str> = unsigned.split('_').collect();
    if groups
        .windows(2)
        .any(|pair| !pair[0].ends_with(is_digit) || !pair[1].starts_with(is_digit))
    {
        return None;
    }
    let digits = groups.concat();
    let (mantissa, exponent) = digits.split_at(digits.find(['e', 'E']).unwrap_or(digits.len()));
    let mantissa = match mantissa.split_once('.') {
        Some(("", "")) => return None,
        Some(("", fraction)) => format!("0.{fraction}"),
        Some((whole, "")) => format!("{whole}.0"),
        _ => mantissa.into(),
    };
    mantissa
        .starts_with(is_digit)
        .then(|| format!("{sign}{mantissa}{exponent}").parse().ok())?
}
