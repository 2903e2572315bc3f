//! The `[examples]` table: labelled cases, shown to the model as earlier turns.

use super::Case;
use super::matching::{self, Likeness};
use crate::named::named_enum;
use crate::text::{self, NearIndex, Neighbour};
use crate::wording::phrase;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// Matching examples are picked among this many of the nearest.
const NEIGHBOURS: usize = 200;

named_enum!(
    /// Which of the labelled cases are shown.
    Pick { Nearest = "nearest", Matching = "matching", First = "first" }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    /// The task's own cases, if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub count: usize,
    pub pick: Pick,
    /// The cases of that file. A record holds only those that were shown.
    #[serde(skip)]
    pub pool: Arc<ExamplePool>,
}

/// What flags and pickers lay over the table. Either one turns examples on.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ExamplesLayer {
    pub count: Option<usize>,
    pub pick: Option<Pick>,
}

impl ExamplesLayer {
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// Gives up what an edit of the table has changed, and all if the table is gone.
    pub fn yield_to_edit(&mut self, before: Option<&Examples>, after: Option<&Examples>) {
        let Some(after) = after else {
            if before.is_some() {
                *self = Self::default();
            }
            return;
        };
        if before.map(|table| table.count) != Some(after.count) {
            self.count = None;
        }
        if before.map_or(Pick::Nearest, |table| table.pick) != after.pick {
            self.pick = None;
        }
    }

    pub fn apply(self, examples: &mut Option<Examples>) {
        if let Some(count) = self.count {
            examples.get_or_insert_default().count = count;
        }
        if let Some(pick) = self.pick {
            examples.get_or_insert_default().pick = pick;
        }
    }
}

/// `8 nearest examples`.
impl std::fmt::Display for Examples {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.count {
            0 => phrase!("no examples").fmt(formatter),
            1 => phrase!("1 {pick} example", pick = self.pick).fmt(formatter),
            count => phrase!("{count} {pick} examples", count, pick = self.pick).fmt(formatter),
        }
    }
}

impl Default for Examples {
    fn default() -> Self {
        Self {
            file: None,
            count: 8,
            pick: Pick::Nearest,
            pool: Arc::default(),
        }
    }
}

impl Examples {
    /// In the order in which they are shown. A case is never shown one with its own input.
    pub fn pick_for(&self, case: &Case, is_fit: impl Fn(&Case) -> bool) -> Vec<&Case> {
        let pool = &self.pool;
        let own_text = text::fold(&case.input);
        let allows = |number: usize| {
            let example = &pool.cases[number];
            let is_own = pool.texts[number] == own_text && differs_only_by_flags(example, case);
            !is_own && is_fit(example)
        };
        let numbers: Vec<usize> = match self.pick {
            Pick::First => {
                let allowed = (0..pool.cases.len()).filter(|number| allows(*number));
                allowed.take(self.count).collect()
            }
            Pick::Nearest => {
                let nearest_first = pool.index.pick(&content(case), self.count, allows);
                nearest_first.into_iter().rev().collect()
            }
            Pick::Matching => {
                let best_first = pool.matching(&content(case), self.count, allows);
                best_first.into_iter().rev().collect()
            }
        };
        numbers
            .into_iter()
            .map(|number| &pool.cases[number])
            .collect()
    }
}

/// Of two cases with the same text. Flags may add files to a case and replace its vars.
fn differs_only_by_flags(example: &Case, case: &Case) -> bool {
    let has_files = example
        .attachments
        .iter()
        .all(|file| case.attachments.contains(file));
    let has_vars = example
        .vars
        .iter()
        .all(|(name, value)| case.vars.get(name) == Some(value));
    let has_text = !case.input.trim().is_empty();
    example.id == case.id || (has_files && (has_text || has_vars))
}

/// What a case is compared by: its input, or else its vars.
fn content(case: &Case) -> Cow<'_, str> {
    if case.input.trim().is_empty() {
        return serde_json::to_string(&case.vars).unwrap_or_default().into();
    }
    case.input.as_str().into()
}

/// Labelled cases, ready to be picked from.
#[derive(Debug, Default)]
pub struct ExamplePool {
    cases: Vec<Case>,
    /// Each case's input, folded.
    texts: Vec<String>,
    index: NearIndex,
    /// Of each case, once it has been a neighbour.
    likenesses: Vec<OnceLock<Likeness>>,
}

impl ExamplePool {
    /// Of those that have a label.
    pub fn new(mut cases: Vec<Case>) -> Arc<Self> {
        cases.retain(|case| case.expect.is_some());
        Arc::new(Self {
            texts: cases.iter().map(|case| text::fold(&case.input)).collect(),
            index: NearIndex::new(cases.iter().map(content)),
            likenesses: cases.iter().map(|_| OnceLock::new()).collect(),
            cases,
        })
    }

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// The numbers of up to `count` cases, the best first. Nearness settles which of those that
    /// have the same fields come first.
    fn matching(&self, text: &str, count: usize, allows: impl Fn(usize) -> bool) -> Vec<usize> {
        let allowed = self.index.neighbours(text).filter(|one| allows(one.number));
        let neighbours: Vec<Neighbour> = allowed.take(NEIGHBOURS.max(count)).collect();
        let likeness = |one: &Neighbour| self.likeness(one.number);
        let likenesses: Vec<&Likeness> = neighbours.iter().map(likeness).collect();
        let mut merits = Vec::new();
        for (one, agreement) in neighbours
            .iter()
            .zip(matching::agreements(text, &likenesses))
        {
            merits.push((agreement + one.nearness, one.number));
        }
        merits.sort_by(|a, b| b.0.total_cmp(&a.0));
        merits.truncate(count);
        merits.into_iter().map(|(_, number)| number).collect()
    }

    fn likeness(&self, number: usize) -> &Likeness {
        let case = &self.cases[number];
        let label = case.expect.as_ref().unwrap_or(&Value::Null);
        self.likenesses[number].get_or_init(|| Likeness::of(&content(case), label))
    }
}

impl PartialEq for ExamplePool {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.cases == other.cases
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_yields_only_to_an_edit_of_its_own_key() {
        let (count, pick) = (Some(3), Some(Pick::Matching));
        let table = |text: &str| Some(toml::from_str::<Examples>(text).unwrap());
        for (before, after, left) in [
            (None, None, (count, pick)),
            (None, table("count = 4"), (None, pick)),
            (table(""), table("pick = 'first'"), (count, None)),
            (table(""), table("file = 'more.csv'"), (count, pick)),
            (table(""), None, (None, None)),
        ] {
            let mut layer = ExamplesLayer { count, pick };
            layer.yield_to_edit(before.as_ref(), after.as_ref());
            assert_eq!((layer.count, layer.pick), left, "{after:?}");
        }
    }
}
