//! The runs of all sides, gathered by case, as the page's script reads them.

use super::PageSide;
use super::lit::{self, LitText};
use super::sheet::{CaseText, Judgement, RunSheet};
use crate::named::named_enum;
use serde::Serialize;
use std::cmp::Ordering;
use std::collections::HashMap;

named_enum!(PairedChange { Fixed = "fixed", Broken = "broken" });

#[derive(Serialize)]
pub struct PageCases<'s> {
    sides: Vec<ListedSide>,
    cases: Vec<ListedCase<'s>>,
}

#[derive(Serialize)]
struct ListedSide {
    name: String,
    against: Option<usize>,
}

/// Repeats are one case, and so are two ids for one input, as they are in a comparison.
#[derive(Serialize)]
struct ListedCase<'s> {
    input: &'s LitText,
    vars: &'s Option<LitText>,
    attachments: &'s [String],
    /// More than one only if the runs disagree on it.
    labels: Vec<&'s LitText>,
    /// These two have an item for each side.
    runs: Vec<Vec<&'s RunSheet>>,
    changes: Vec<Option<PairedChange>>,
}

impl<'s> PageCases<'s> {
    pub fn of(sides: &[PageSide<'s>]) -> Self {
        let mut cases = Vec::new();
        let mut places = HashMap::new();
        // The last side first, since today's cases set the order, not a baseline's.
        for (index, side) in sides.iter().enumerate().rev() {
            let mut runs: Vec<&RunSheet> = side.sheets.runs.iter().collect();
            runs.sort_by_key(|run| run.position);
            for run in runs {
                let place = *places.entry(run.case.hash).or_insert(cases.len());
                if place == cases.len() {
                    cases.push(ListedCase::new(&run.case, sides.len()));
                }
                cases[place].add(index, run);
            }
        }
        for case in &mut cases {
            for (side, runs) in sides.iter().zip(&case.runs) {
                let before = side.against.map(|other| &case.runs[other]);
                case.changes.push(before.and_then(|old| change(old, runs)));
            }
        }
        let listed = |side: &PageSide<'_>| ListedSide {
            name: lit::line(&side.name),
            against: side.against,
        };
        Self {
            sides: sides.iter().map(listed).collect(),
            cases,
        }
    }
}

impl<'s> ListedCase<'s> {
    fn new(text: &'s CaseText, sides: usize) -> Self {
        Self {
            input: &text.input,
            vars: &text.vars,
            attachments: &text.attachments,
            labels: Vec::new(),
            runs: vec![Vec::new(); sides],
            changes: Vec::new(),
        }
    }

    fn add(&mut self, side: usize, run: &'s RunSheet) {
        if let Some(label) = &run.case.label
            && !self.labels.contains(&label)
        {
            self.labels.push(label);
        }
        self.runs[side].push(run);
    }
}

/// As the paired test counts it: by being right if both sides have a label, and else by being valid.
fn change(before: &[&RunSheet], now: &[&RunSheet]) -> Option<PairedChange> {
    let has_label = |runs: &[&RunSheet]| runs.iter().any(|run| run.case.label.is_some());
    let must_be_right = has_label(before) && has_label(now);
    let succeeded = |run: &&&RunSheet| match run.judgement {
        Judgement::Right => true,
        Judgement::Valid | Judgement::Wrong => !must_be_right,
        Judgement::Failed => false,
    };
    let successes = |runs: &[&RunSheet]| runs.iter().filter(succeeded).count();
    match (successes(now) * before.len()).cmp(&(successes(before) * now.len())) {
        Ordering::Greater => Some(PairedChange::Fixed),
        Ordering::Less => Some(PairedChange::Broken),
        Ordering::Equal => None,
    }
}
