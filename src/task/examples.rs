//! The `[examples]` table: labelled cases, shown to the model as earlier turns.

use super::Case;
use crate::named::named_enum;
use crate::text::{self, NearIndex};
use crate::wording::phrase;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

named_enum!(
    /// Which of the labelled cases are shown.
    Pick { Nearest = "nearest", First = "first" }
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
}

impl ExamplePool {
    /// Of those that have a label.
    pub fn new(mut cases: Vec<Case>) -> Arc<Self> {
        cases.retain(|case| case.expect.is_some());
        Arc::new(Self {
            texts: cases.iter().map(|case| text::fold(&case.input)).collect(),
            index: NearIndex::new(cases.iter().map(content)),
            cases,
        })
    }

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }
}

impl PartialEq for ExamplePool {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.cases == other.cases
    }
}
