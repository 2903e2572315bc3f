//! The edits made to the file of cases, for undo, and the cases that labelling has passed.

use crate::files::amend::Revision;
use crate::tui::action::CaseContent;
use std::collections::HashSet;

const STEPS_KEPT: usize = 100;

/// What was done to a case.
pub struct Deed {
    pub words: String,
    /// Its index at the time.
    pub case: Option<usize>,
    pub is_first_label: bool,
}

/// What is to follow once a changed file has been read again.
pub struct ReadBack {
    pub notice: String,
    /// To the next case to label.
    pub goes_on: bool,
}

#[derive(Default)]
enum Writing {
    #[default]
    Nothing,
    Underway,
    BeingReadBack(ReadBack),
}

#[derive(Default)]
pub struct Labelling {
    steps: Vec<(Revision, Deed)>,
    passed: HashSet<CaseContent>,
    writing: Writing,
}

impl Labelling {
    /// Keys wait meanwhile, so that each acts on the cases as the one before left them.
    pub fn is_writing(&self) -> bool {
        !matches!(self.writing, Writing::Nothing)
    }

    pub fn await_write(&mut self) {
        self.writing = Writing::Underway;
    }

    pub fn await_reading(&mut self, then: ReadBack) {
        self.writing = Writing::BeingReadBack(then);
    }

    pub fn stop_waiting(&mut self) {
        self.writing = Writing::Nothing;
    }

    pub fn take_read_back(&mut self) -> Option<ReadBack> {
        match std::mem::take(&mut self.writing) {
            Writing::BeingReadBack(read_back) => Some(read_back),
            other => {
                self.writing = other;
                None
            }
        }
    }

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
