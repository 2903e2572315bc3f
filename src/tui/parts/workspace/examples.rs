//! The examples of the task being edited. They are read in the background when it first asks.

use super::Workspace;
use crate::error::Result;
use crate::files::task_file::TaskFile;
use crate::repair::Job;
use crate::task::examples::Pick;
use crate::task::{ExamplePool, Examples, TaskSpec};
use crate::wording::{self};
use std::sync::Arc;

#[derive(Default)]
pub struct ExampleNeeds {
    /// The table as it is on screen, to notice an edit.
    own: Option<Option<Examples>>,
    lacking: Option<Examples>,
    requested: Option<Examples>,
    /// The schema and the pool that were last held against each other, and what was found.
    checked: Option<(String, Arc<ExamplePool>)>,
    warning: Option<String>,
}

impl ExampleNeeds {
    pub fn forget_request(&mut self) {
        self.requested = None;
    }

    /// Checking every label at every key would hold up typing.
    pub fn warning_of(&mut self, job: &Job) -> Option<String> {
        let pool = Arc::clone(&job.task.examples.as_ref()?.pool);
        let subject = Some((job.task.schema.clone(), pool));
        if subject != self.checked {
            self.checked = subject;
            self.warning = job.unfit_examples().map(wording::shown);
        }
        self.warning.clone()
    }
}

impl Workspace {
    pub fn override_examples(&mut self, count: usize) {
        self.overrides.examples.count = Some(count);
    }

    pub fn override_pick(&mut self, pick: Pick) {
        self.overrides.examples.pick = Some(pick);
    }

    pub(super) fn supply_examples(&mut self, task: &mut TaskSpec) -> Result<()> {
        let needs = &mut self.example_needs;
        let before = needs.own.replace(task.examples.clone());
        // An edit in the Settings tab is newer than any flag or picker.
        if let Some(before) = before {
            self.overrides
                .examples
                .yield_to_edit(before.as_ref(), task.examples.as_ref());
        }
        self.overrides.examples.apply(&mut task.examples);
        needs.lacking = None;
        if self.file.lacks_examples_of(task) {
            needs.lacking = task.examples.clone();
        }
        self.file.supply_examples(task)
    }

    /// The task, and the file that `[examples]` names, if that has yet to be read.
    pub fn take_unread_examples(&mut self) -> Option<(TaskFile, Option<String>)> {
        let needs = &mut self.example_needs;
        let lacking = needs.lacking.take()?;
        if needs.requested.as_ref() == Some(&lacking) {
            return None;
        }
        needs.requested = Some(lacking.clone());
        Some((self.file.clone(), lacking.file))
    }

    pub fn absorb_examples(&mut self, read: TaskFile) {
        if read.path == self.file.path {
            self.file.examples = read.examples;
            self.example_needs.forget_request();
        }
    }
}
