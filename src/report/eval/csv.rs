//! An eval's results as CSV, with a row for each case of each variant.

use super::{Matchup, Results};
use crate::files::cases::starts_like_formula;
use crate::score::{self, tally::CaseScore};
use crate::text;
use std::collections::HashMap;

const COLUMNS: [&str; 10] = [
    "variant", "id", "outcome", "result", "correct", "calls", "tokens", "ms", "error", "change",
];

pub fn render(results: &Results<'_>) -> String {
    // Writing to memory cannot fail.
    let bytes = write(results).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn write(results: &Results<'_>) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS)?;
    let matchups = results.matchups();
    for variant in results.named_variants() {
        let changes = changes_by_id(&matchups, &variant.name);
        for row in variant.tally.ordered() {
            let change = changes.get(&*row.id).copied().unwrap_or_default();
            writer.write_record(cells(&variant.name, row, change))?;
        }
    }
    Ok(writer.into_inner().map_err(|error| error.into_error())?)
}

fn changes_by_id<'r>(matchups: &[Matchup<'r>], variant: &str) -> HashMap<&'r str, &'static str> {
    let mut changes = HashMap::new();
    if let Some(matchup) = matchups.iter().find(|matchup| matchup.variant == variant) {
        changes.extend(matchup.comparison.better.iter().map(|id| (*id, "better")));
        changes.extend(matchup.comparison.worse.iter().map(|id| (*id, "worse")));
    }
    changes
}

fn cells(variant: &str, row: &CaseScore, change: &str) -> [String; COLUMNS.len()] {
    let correct = match row.is_right {
        Some(is_right) => is_right.to_string(),
        None => String::new(),
    };
    [
        as_text(variant),
        as_text(&row.id),
        score::outcome_name(row.outcome).into(),
        row.effort.to_string(),
        correct,
        row.calls.to_string(),
        row.tokens.to_string(),
        row.ms.to_string(),
        as_text(row.error.as_deref().unwrap_or_default()),
        change.into(),
    ]
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_text(cell: &str) -> String {
    let shown = text::inert(cell);
    if starts_like_formula(cell) {
        format!("'{shown}")
    } else {
        shown.into_owned()
    }
}
