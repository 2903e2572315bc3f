//! The edits made to the file of cases, for undo, and the cases that labelling has passed.

use crate::files::amend::Revision;
use crate::tui::action::CaseContent;
use std::collections::HashSet;

/// Each step holds the whole file.
const STEPS_KEPT: usize = 100;

#[derive(Default)]
pub struct Labelling {
    /// Each with what it did, in words.
    steps: Vec<(Revision, String)>,
    /// Skipped, or labelled a moment ago and not yet read back.
    passed: HashSet<CaseContent>,
}

impl Labelling {
    pub fn note(&mut self, revision: Revision, deed: String) {
        if self.steps.len() == STEPS_KEPT {
            self.steps.remove(0);
        }
        self.steps.push((revision, deed));
    }

    pub fn take_last(&mut self) -> Option<(Revision, String)> {
        self.steps.pop()
    }

    pub fn pass(&mut self, case: CaseContent) {
        self.passed.insert(case);
    }

    pub fn has_passed(&self, case: CaseContent) -> bool {
        self.passed.contains(&case)
    }

    pub fn start_round(&mut self) {
        self.passed.clear();
    }
}
