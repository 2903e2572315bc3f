//! What came of a search, for people and for programs.

use super::Marks;
use crate::score::PairedTest;
use crate::text::count;
use serde_json::{Value, json};
use std::path::PathBuf;

pub struct Improvement {
    pub ending: SearchEnd,
    pub calls: u64,
    /// How many cases served as examples, and how many for choosing.
    pub parts: (usize, usize),
    /// A line for each candidate.
    pub log: Vec<String>,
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

    pub fn verdict(&self) -> String {
        match &self.ending {
            SearchEnd::TooFewCalls(fewest) => {
                format!(
                    "Not tried: a search and its test need a budget of at least {fewest} calls."
                )
            }
            SearchEnd::NothingBetter => {
                "No gain: nothing beat the task on the choosing cases, so no test \
                was run and nothing was written. Try a larger budget, or a teacher."
                    .into()
            }
            SearchEnd::NotShown => {
                "No gain that the test supports, so nothing was written. With more \
                labelled cases and calls, a small gain can show."
                    .into()
            }
            SearchEnd::Written { folder, .. } => {
                format!("Improved. The new task is in {}.", folder.display())
            }
        }
    }

    /// The verdict, the test and the change.
    pub fn text(&self) -> String {
        let mut text = self.verdict() + "\n";
        if self.after.cases > 0 {
            text += &format!(
                "\nOn {} that the search never saw\n",
                count(self.after.cases, "test case")
            );
            for (name, marks) in [("before", self.before), ("after ", self.after)] {
                text += &format!(
                    "  {name}  {marks}, {} tokens a call\n",
                    marks.tokens_a_call()
                );
            }
            text += &format!("  {}\n", self.test);
        }
        if let SearchEnd::Written { diff, .. } = &self.ending {
            text += &format!("\n{diff}");
        }
        let (examples, choosing) = self.parts;
        let calls = count(self.calls, "call");
        text + &format!(
            "\n{calls}, with {examples} cases as examples and {choosing} for choosing.\n"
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
