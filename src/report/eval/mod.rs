//! An eval's results, in a file for each format.

mod csv;
mod html;
mod json;
mod junit;
mod text;

pub use html::{ReportSide, SideSheets, html_of};

use crate::named::named_enum;
use crate::score::tally::{Comparison, Tally};
use crate::text::{inert, inert_json};
use html::PageSide;

named_enum!(Format { Text = "text", Json = "json", Junit = "junit", Csv = "csv", Html = "html" });

/// What a format needs of each case, beside its counts. Each costs more memory than the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaseDetail {
    Nothing,
    Error,
    Attempts,
}

impl Format {
    pub fn detail(self) -> CaseDetail {
        match self {
            Self::Text | Self::Json => CaseDetail::Nothing,
            Self::Junit | Self::Csv => CaseDetail::Error,
            Self::Html => CaseDetail::Attempts,
        }
    }
}

pub struct Results<'r> {
    pub baseline: &'r [Tally],
    pub variants: &'r [Tally],
    /// For each of the baseline's tallies, and then each variant's. Only HTML reads them.
    pub sheets: Vec<&'r SideSheets>,
    /// Whether some cases were not run, or could not be read.
    pub incomplete: bool,
}

struct NamedTally<'r> {
    name: String,
    tally: &'r Tally,
}

/// A variant, held against another or against a baseline.
struct Matchup<'r> {
    variant: String,
    against: String,
    comparison: Comparison<'r>,
}

impl<'r> Results<'r> {
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => inert(&text::render(self)).into_owned(),
            Format::Json => inert_json(&format!("{:#}\n", json::render(self))).into_owned(),
            Format::Junit => junit::render(self),
            Format::Csv => csv::render(self),
            Format::Html => html::render(&self.page_sides(), self.incomplete),
        }
    }

    fn page_sides(&self) -> Vec<PageSide<'r>> {
        let mut sides = Vec::new();
        for (index, (column, sheets)) in self.columns().into_iter().zip(&self.sheets).enumerate() {
            sides.push(PageSide {
                name: column.name,
                tally: column.tally,
                sheets,
                against: self.opponent(index, column.tally),
            });
        }
        sides
    }

    /// The baseline's tallies, and then the variants'.
    fn columns(&self) -> Vec<NamedTally<'r>> {
        let mut columns = self.named_baseline();
        columns.extend(self.named_variants());
        columns
    }

    fn named_baseline(&self) -> Vec<NamedTally<'r>> {
        let mut named = Vec::new();
        for tally in self.baseline {
            let name = match self.baseline {
                [_] => "baseline".into(),
                _ => format!("baseline {}", self.distinction(tally))
                    .trim()
                    .into(),
            };
            named.push(NamedTally { name, tally });
        }
        named
    }

    fn named_variants(&self) -> Vec<NamedTally<'r>> {
        let mut named = Vec::new();
        for (index, tally) in self.variants.iter().enumerate() {
            let distinction = self.distinction(tally);
            let name = if !distinction.is_empty() {
                distinction
            } else if self.variants.len() > 1 {
                format!("{} {}", tally.variant.task, index + 1)
            } else {
                tally.variant.task.clone()
            };
            named.push(NamedTally { name, tally });
        }
        named
    }

    /// The parts of a tally's name that some other tally does not share.
    fn distinction(&self, tally: &Tally) -> String {
        let mut others: Vec<&Tally> = self.variants.iter().collect();
        // A lone baseline is just "baseline", so nothing need be told apart from it.
        if self.baseline.len() > 1 {
            others.extend(self.baseline);
        }
        let mut parts = Vec::new();
        for (index, part) in tally.variant.parts().into_iter().enumerate() {
            if others
                .iter()
                .any(|other| other.variant.parts()[index] != part)
            {
                parts.push(part);
            }
        }
        parts.join(" ")
    }

    /// The column that the one at `index` is held against: a variant's like in the baseline, or
    /// else the first of all.
    fn opponent(&self, index: usize, tally: &Tally) -> Option<usize> {
        if index == 0 || index < self.baseline.len() {
            return None;
        }
        let mut baseline = self.baseline.iter();
        let like = baseline.position(|old| old.variant == tally.variant);
        Some(like.unwrap_or(0))
    }

    fn matchups(&self) -> Vec<Matchup<'r>> {
        let columns = self.columns();
        let mut matchups = Vec::new();
        for (index, contender) in columns.iter().enumerate() {
            if let Some(opponent) = self.opponent(index, contender.tally) {
                let against = &columns[opponent];
                matchups.push(Matchup {
                    variant: contender.name.clone(),
                    against: against.name.clone(),
                    comparison: contender.tally.against(against.tally),
                });
            }
        }
        matchups
    }
}
