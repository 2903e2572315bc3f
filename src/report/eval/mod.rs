//! An eval's results, in a file for each format.

mod csv;
mod json;
mod junit;
mod text;

use crate::named::named_enum;
use crate::score::tally::{Comparison, Tally};
use crate::text::{inert, inert_json};

named_enum!(Format { Text = "text", Json = "json", Junit = "junit", Csv = "csv" });

impl Format {
    /// Whether it gives each case, with its error.
    pub fn lists_cases(self) -> bool {
        matches!(self, Self::Junit | Self::Csv)
    }
}

pub struct Results<'r> {
    pub baseline: &'r [Tally],
    pub variants: &'r [Tally],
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
        }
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

    /// Each variant against its like in the baseline, or else against the first of all the tallies.
    fn matchups(&self) -> Vec<Matchup<'r>> {
        let baseline = self.named_baseline();
        let variants = self.named_variants();
        let (first, contenders) = match (baseline.as_slice(), variants.as_slice()) {
            ([first, ..], all) => (first, all),
            ([], [first, rest @ ..]) => (first, rest),
            ([], []) => return Vec::new(),
        };
        let mut matchups = Vec::new();
        for contender in contenders {
            let like = baseline
                .iter()
                .find(|old| old.tally.variant == contender.tally.variant);
            let against = like.unwrap_or(first);
            matchups.push(Matchup {
                variant: contender.name.clone(),
                against: against.name.clone(),
                comparison: contender.tally.against(against.tally),
            });
        }
        matchups
    }
}
