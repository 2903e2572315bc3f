//! The `[examples]` table: labelled cases, shown to the model as earlier turns.

use super::{Case, ExamplePool};
use crate::named::named_enum;
use crate::wording::phrase;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

named_enum!(
    /// Which of the labelled cases are shown.
    Pick { Nearest = "nearest", Matching = "matching", Hinted = "hinted", First = "first" }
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
    /// `is_fit` is asked by a case's number in the pool.
    pub fn pick_for(&self, case: &Case, is_fit: impl Fn(usize) -> bool) -> Shown {
        if self.count == 0 {
            return Shown::default();
        }
        self.pool.show(case, self.pick, self.count, is_fit)
    }
}

/// What one case is shown of the labelled ones.
#[derive(Debug, Clone, Default)]
pub struct Shown {
    /// In the order in which they are sent.
    pub examples: Vec<Case>,
    pub hints: Hints,
}

/// The known terms of each input, as they are sent. An input with none has empty text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hints {
    pub examples: Vec<String>,
    pub input: String,
}

impl Hints {
    /// With no term at all, the request is that of `matching`, and so are its key and record.
    pub(super) fn new(examples: Vec<String>, input: String) -> Self {
        if input.is_empty() && examples.iter().all(String::is_empty) {
            return Self::default();
        }
        Self { examples, input }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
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
