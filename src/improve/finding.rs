//! What came of a search, for people and for programs.

use super::Marks;
use crate::score::PairedTest;
use crate::wording::{Phrase, counted, phrase, shown, tr};

use serde_json::{Value, json};
use std::path::PathBuf;

pub struct Improvement {
    pub ending: SearchEnd,
    pub calls: u64,
    /// How many cases served as examples, and how many for choosing.
    pub parts: (usize, usize),
    /// A line for each candidate.
    pub log: Vec<Phrase>,
    /// On the test cases.
    pub before: Marks,
    pub after: Marks,
    pub test: PairedTest,
}

pub enum SearchEnd {
    /// With the fewest calls that would do.
    TooFewCalls(u64),
    NothingBetter,
    NotShown,
    Written {
        folder: PathBuf,
        diff: String,
    },
}

impl Improvement {
    pub fn folder(&self) -> Option<&PathBuf> {
        match &self.ending {
            SearchEnd::Written { folder, .. } => Some(folder),
            _ => None,
        }
    }

    pub fn verdict(&self) -> Phrase {
        match &self.ending {
            SearchEnd::TooFewCalls(fewest) => {
                phrase!(
                    "Not tried: a search and its test need a budget of at least {fewest} calls.",
                    fewest
                )
            }
            SearchEnd::NothingBetter => {
                phrase!(
                    "No gain: nothing beat the task on the choosing cases, so no test was run and \
                     nothing was written. Try a larger budget, or a teacher."
                )
            }
            SearchEnd::NotShown => {
                phrase!(
                    "No gain that the test supports, so nothing was written. With more labelled \
                     cases and calls, a small gain can show."
                )
            }
            SearchEnd::Written { folder, .. } => {
                phrase!(
                    "Improved. The new task is in {folder}.",
                    folder = folder.display()
                )
            }
        }
    }

    /// The verdict, the test and the change.
    pub fn text(&self) -> String {
        let mut text = shown(self.verdict()) + "\n";
        if self.after.cases > 0 {
            text += &tr!(
                "\nOn {cases} that the search never saw\n",
                cases = counted!(self.after.cases, "test case")
            );
            for (name, marks) in [(tr!("before"), self.before), (tr!("after "), self.after)] {
                text += &tr!(
                    "  {name}  {marks}, {tokens} tokens a call\n",
                    name,
                    marks,
                    tokens = marks.tokens_a_call()
                );
            }
            text += &format!("  {}\n", shown(self.test));
        }
        if let SearchEnd::Written { diff, .. } = &self.ending {
            text += &format!("\n{diff}");
        }
        let (examples, choosing) = self.parts;
        let calls = counted!(self.calls, "call");
        text + &tr!(
            "\n{calls}, with {examples} cases as examples and {choosing} for choosing.\n",
            calls,
            examples,
            choosing
        )
    }

    pub fn json(&self) -> Value {
        let diff = match &self.ending {
            SearchEnd::Written { diff, .. } => Some(diff),
            _ => None,
        };
        let was_tested = self.after.cases > 0;
        let f1 = |marks: Marks| was_tested.then(|| marks.fields.f1());
        json!({
            "improved": self.folder().is_some(),
            "calls": self.calls,
            "test": {"cases": self.after.cases, "before": self.before.right, "after": self.after.right},
            "f1": {"before": f1(self.before), "after": f1(self.after)},
            "p_value": self.test.p_value(),
            "tokens_a_call": {"before": self.before.tokens_a_call(), "after": self.after.tokens_a_call()},
            "verdict": self.verdict(),
            "tried": self.log,
            "diff": diff,
        })
    }
}
