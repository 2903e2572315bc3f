//! The functions that a rule can call. `x.f(y)` is `f(x, y)`.

use super::conversions;
use super::cost::{self, BYTES_COPIED_PER_STEP, StepMeter};
use super::errors::{Evaluated, mistake, unknown_syntax};
use super::patterns::PatternCache;
use super::values::{decimal, holds, huge_result, list, number, order, plain, string};
use crate::json::canonical;
use crate::named::{Named, named_enum};
use crate::text;
use crate::wording::{Phrase, counted, phrase};
use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::Value;
use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::RangeInclusive;

const STEPS_PER_SPLIT: usize = 4;

named_enum!(Function {
    Size = "size",
    Sum = "sum",
    Min = "min",
    Max = "max",
    Distinct = "distinct",
    Join = "join",
    Abs = "abs",
    Round = "round",
    Floor = "floor",
    Ceil = "ceil",
    Int = "int",
    Uint = "uint",
    Double = "double",
    Bool = "bool",
    Dyn = "dyn",
    String = "string",
    Contains = "contains",
    StartsWith = "startsWith",
    EndsWith = "endsWith",
    Matches = "matches",
    Split = "split",
    Replace = "replace",
    LowerAscii = "lowerAscii",
    UpperAscii = "upperAscii",
    Trim = "trim",
    Timestamp = "timestamp",
    Duration = "duration",
});

impl Function {
    /// The function that a call with so many arguments means, or what is wrong with the call.
    pub fn resolve(name: &str, arguments: usize) -> Result<Self, Phrase> {
        let Some(function) = Self::from_name(name) else {
            let known: Vec<&str> = Self::ALL.iter().map(|known| known.name()).collect();
            let advice = text::suggest(name, &known);
            return Err(phrase!(
                "there is no function `{name}`; {advice}",
                name,
                advice
            ));
        };
        let arity = function.arity();
        if !arity.contains(&arguments) {
            return Err(phrase!(
                "`{name}` takes {wanted}, counting the one before the dot; got {arguments}",
                name,
                wanted = counted!(arity.start(), "argument"),
                arguments
            ));
        }
        Ok(function)
    }

    fn arity(self) -> RangeInclusive<usize> {
        match self {
            Self::Min | Self::Max => 1..=9,
            Self::Join | Self::Round => 1..=2,
            Self::Contains | Self::StartsWith | Self::EndsWith | Self::Matches | Self::Split => {
                2..=2
            }
            Self::Replace => 3..=3,
            _ => 1..=1,
        }
    }

    pub fn apply(
        self,
        arguments: &[&Value],
        meter: &StepMeter,
        patterns: &PatternCache,
    ) -> Evaluated<Value> {
        let price = match self {
            Self::Size => cost::of_sizing,
            Self::Contains => cost::of_searching,
            _ => cost::of_reading,
        };
        meter.spend_on(arguments, price)?;
        match (self, arguments) {
            (Self::Size, [value]) => Ok(size(value)?.into()),
            (Self::Sum, [items]) => sum(list(items)?),
            (Self::Min, _) => self.extreme(arguments, Ordering::is_lt),
            (Self::Max, _) => self.extreme(arguments, Ordering::is_ge),
            (Self::Distinct, [items]) => Ok(distinct(list(items)?)),
            (Self::Join, [items]) => join(list(items)?, "", meter),
            (Self::Join, [items, separator]) => join(list(items)?, string(separator)?, meter),
            (Self::Contains, [container, item]) => Ok(holds(container, item)?.into()),

            (Self::Abs, [value]) => number(decimal(value)?.abs()),
            (Self::Round, [value]) => round(decimal(value)?, Decimal::ZERO),
            (Self::Round, [value, places]) => round(decimal(value)?, decimal(places)?),
            (Self::Floor, [value]) => number(decimal(value)?.floor()),
            (Self::Ceil, [value]) => number(decimal(value)?.ceil()),

            (Self::Int, [value]) => number(conversions::to_int(value)?),
            (Self::Uint, [value]) => number(conversions::to_uint(value)?),
            (Self::Double, [value]) => number(conversions::to_double(value)?),
            (Self::Bool, [value]) => Ok(conversions::to_bool(value)?.into()),
            (Self::String, [value]) => Ok(conversions::to_text(value).into()),
            (Self::Timestamp, [value]) => conversions::to_timestamp(value),
            (Self::Duration, [value]) => conversions::to_duration(value),
            (Self::Dyn, [value]) => Ok((*value).clone()),

            _ => self.apply_to_texts(arguments, meter, patterns),
        }
    }

    fn apply_to_texts(
        self,
        arguments: &[&Value],
        meter: &StepMeter,
        patterns: &PatternCache,
    ) -> Evaluated<Value> {
        let texts: Vec<&str> = arguments
            .iter()
            .map(|argument| string(argument))
            .collect::<Evaluated<_>>()?;
        match (self, texts.as_slice()) {
            (Self::StartsWith, [text, start]) => Ok(text.starts_with(start).into()),
            (Self::EndsWith, [text, end]) => Ok(text.ends_with(end).into()),
            (Self::Matches, [text, pattern]) => Ok(patterns.is_match(pattern, text, meter)?.into()),
            (Self::Split, [text, separator]) => split(text, separator, meter),
            (Self::Replace, [text, from, to]) => replace(text, from, to, meter),
            (Self::LowerAscii, [text]) => Ok(text.to_ascii_lowercase().into()),
            (Self::UpperAscii, [text]) => Ok(text.to_ascii_uppercase().into()),
            (Self::Trim, [text]) => Ok(text.trim().into()),
            _ => Err(unknown_syntax()),
        }
    }

    /// The winner among the arguments, or in the list that is the only one.
    fn extreme(self, arguments: &[&Value], wins: fn(Ordering) -> bool) -> Evaluated<Value> {
        let items: Vec<&Value> = match arguments {
            [items] => list(items)?.iter().collect(),
            several => several.to_vec(),
        };
        let mut items = items.into_iter();
        let Some(mut best) = items.next() else {
            return Err(mistake(phrase!(
                "`{function}` of an empty list has no value; test size() first",
                function = self
            )));
        };
        for item in items {
            if wins(order(item, best)?) {
                best = item;
            }
        }
        Ok(best.clone())
    }
}

fn size(value: &Value) -> Evaluated<usize> {
    match value {
        Value::String(text) => Ok(text.chars().count()),
        Value::Object(members) => Ok(members.len()),
        other => Ok(list(other)?.len()),
    }
}

fn sum(items: &[Value]) -> Evaluated<Value> {
    let terms: Vec<Decimal> = items.iter().map(decimal).collect::<Evaluated<_>>()?;
    let mut total = Decimal::ZERO;
    for term in terms {
        total = total.checked_add(term).ok_or_else(huge_result)?;
    }
    number(total)
}

fn distinct(items: &[Value]) -> Value {
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    for item in items {
        if seen.insert(canonical(item)) {
            kept.push(item.clone());
        }
    }
    Value::Array(kept)
}

fn join(items: &[Value], separator: &str, meter: &StepMeter) -> Evaluated<Value> {
    meter.spend(items.len() * separator.len() / BYTES_COPIED_PER_STEP)?;
    let texts: Vec<String> = items.iter().map(plain).collect();
    Ok(texts.join(separator).into())
}

fn round(value: Decimal, places: Decimal) -> Evaluated<Value> {
    let places = u32::try_from(places).map_err(|_| {
        mistake(phrase!(
            "`round` takes a number of decimal places from 0 up"
        ))
    })?;
    number(value.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero))
}

fn split(text: &str, separator: &str, meter: &StepMeter) -> Evaluated<Value> {
    meter.spend(STEPS_PER_SPLIT * text.matches(separator).count())?;
    if separator.is_empty() {
        return Ok(text.chars().map(String::from).collect());
    }
    Ok(text.split(separator).collect())
}

fn replace(text: &str, from: &str, to: &str, meter: &StepMeter) -> Evaluated<Value> {
    meter.spend(text.matches(from).count() * to.len() / BYTES_COPIED_PER_STEP)?;
    Ok(text.replace(from, to).into())
}
