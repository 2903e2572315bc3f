//! What `[score]` lets differ.

use crate::check::rules::selector::{self, covers};
use crate::error::{Error, Part, Result};
use crate::json::{Path, same};
use crate::task::Scoring;
use crate::text::fold;
use crate::wording::{Phrase, phrase};
use rust_decimal::Decimal;
use serde_json::{Number, Value};

type Selector = Vec<String>;

#[derive(Debug, Default)]
pub struct Latitude {
    ignored: Vec<Selector>,
    unordered: Vec<Selector>,
    loose: Vec<Selector>,
    /// The longest path first, since it says most.
    tolerances: Vec<(Selector, Decimal)>,
}

impl Latitude {
    pub fn new(scoring: &Scoring, schema: &Value) -> Result<Self> {
        let mistake = |key: &str, problem: Phrase| {
            Error::new(phrase!("`{key}` under [score]: {problem}", key, problem))
                .within(Part::Settings)
        };
        let parse = |key: &str, path: &str| {
            selector::parse(path, schema).map_err(|problem| mistake(key, problem))
        };
        let parse_all = |key: &str, paths: &[String]| -> Result<Vec<Selector>> {
            paths.iter().map(|path| parse(key, path)).collect()
        };
        let mut tolerances = Vec::new();
        for (path, amount) in &scoring.tolerance {
            let exact = amount.to_string().parse::<Decimal>().ok();
            let Some(exact) = exact.filter(Decimal::is_sign_positive) else {
                let problem = phrase!(
                    "{path} has {amount}; give a number of 0 or more",
                    path,
                    amount
                );
                return Err(mistake("tolerance", problem));
            };
            tolerances.push((parse("tolerance", path)?, exact));
        }
        tolerances.sort_by_key(|(tokens, _)| std::cmp::Reverse(tokens.len()));
        let ignored = parse_all("ignore", &scoring.ignore)?;
        if ignored.iter().any(Vec::is_empty) {
            let problem =
                phrase!("the whole value is ignored, so every answer would be right; name fields");
            return Err(mistake("ignore", problem));
        }
        Ok(Self {
            ignored,
            unordered: parse_all("unordered", &scoring.unordered)?,
            loose: parse_all("loose", &scoring.loose)?,
            tolerances,
        })
    }

    pub fn ignores(&self, path: &Path) -> bool {
        self.ignored.iter().any(|tokens| covers(tokens, path))
    }

    /// A list inside an unordered one keeps its order.
    pub fn is_unordered(&self, path: &Path) -> bool {
        let mut selectors = self.unordered.iter();
        selectors.any(|tokens| tokens.len() == path.0.len() && covers(tokens, path))
    }

    pub fn agree(&self, path: &Path, expect: &Value, got: &Value) -> bool {
        if same(expect, got) {
            return true;
        }
        match (expect, got) {
            (Value::String(expect), Value::String(got)) => {
                self.loose.iter().any(|tokens| covers(tokens, path)) && fold(expect) == fold(got)
            }
            (Value::Number(expect), Value::Number(got)) => {
                let mut tolerances = self.tolerances.iter();
                let allowed = tolerances.find(|(tokens, _)| covers(tokens, path));
                match (allowed, distance(expect, got)) {
                    (Some((_, allowed)), Some(distance)) => distance <= *allowed,
                    _ => false,
                }
            }
            _ => false,
        }
    }
}

/// In decimals, so that 19.99 is within 0.01 of 20.
fn distance(one: &Number, other: &Number) -> Option<Decimal> {
    Some(
        crate::json::decimal(one)?
            .checked_sub(crate::json::decimal(other)?)?
            .abs(),
    )
}
