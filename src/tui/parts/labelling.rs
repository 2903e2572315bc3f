//! The edits made to the file of cases, for undo, and the cases that labelling has passed.

use crate::files::amend::Revision;
use crate::tui::action::CaseContent;
use std::collections::HashSet;

/// Each step holds the whole file.
const STEPS_KEPT: usize = 100;

/// What was done to a case.
pub struct Deed {
    pub words: String,
    /// Its index at the time.
    pub case: Option<usize>,
}

#[derive(Default)]
pub struct Labelling {
    steps: Vec<(Revision, Deed)>,
    /// Skipped, or labelled a moment ago and not yet read back.
    passed: HashSet<CaseContent>,
}

impl Labelling {
    pub fn note(&mut self, revision: Revision, deed: Deed) {
        if self.steps.len() == STEPS_KEPT {
            self.steps.remove(0);
        }
        self.steps.push((revision, deed));
    }

    pub fn take_last(&mut self) -> Option<(Revision, Deed)> {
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
