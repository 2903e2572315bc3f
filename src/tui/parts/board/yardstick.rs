//! The task on screen, as that by which every batch is judged.

use crate::files::task_file::TaskFile;
use crate::repair::{Job, Run};
use crate::task::{Attachment, Case, Shown, Vars};
use crate::text;
use crate::tui::action::CaseContent;
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

pub struct Yardstick {
    pub job: Arc<Job>,
    pub version: String,
    /// A column of notes or of labels is a var too, and editing it must not lose a result.
    vars_read: BTreeSet<String>,
    /// By flags, for every case.
    given_vars: Vars,
}

impl Yardstick {
    pub fn new(job: &Arc<Job>, given_vars: &Vars) -> Self {
        let vars_read = TaskFile::of_task(&job.task).vars_in_use();
        Self {
            job: Arc::clone(job),
            version: version_of(job),
            vars_read: vars_read.unwrap_or_default(),
            given_vars: given_vars.clone(),
        }
    }

    pub fn judges_like(&self, other: &Self) -> bool {
        self.job.task.judges_like(&other.job.task) && self.vars_read == other.vars_read
    }

    pub fn content_of_case(&self, case: &Case) -> CaseContent {
        let var = |name: &str| self.given_vars.get(name).or(case.vars.get(name));
        self.content(&case.input, &case.attachments, var)
    }

    pub fn content_of_run(&self, run: &Run) -> CaseContent {
        self.content(&run.input, &run.attachments, |name| run.vars.get(name))
    }

    fn content<'v>(
        &self,
        input: &str,
        files: &[Attachment],
        var: impl Fn(&str) -> Option<&'v Value>,
    ) -> CaseContent {
        let mut hasher = DefaultHasher::new();
        input.hash(&mut hasher);
        for file in files {
            file.sha256.hash(&mut hasher);
        }
        for name in &self.vars_read {
            // A run holds a blank cell as empty text.
            var(name).filter(|value| *value != "").hash(&mut hasher);
        }
        CaseContent(hasher.finish())
    }
}

/// It changes with all that can change an answer. Labels can do that only as examples.
pub fn version_of(job: &Job) -> String {
    let mut hash = Sha256::new_with_prefix(job.key(&Case::default(), &Shown::default(), 0));
    if let Some(examples) = &job.task.examples
        && examples.count > 0
    {
        hash.update(examples.to_string());
        let all = Shown {
            examples: examples.pool.cases().to_vec(),
            ..Shown::default()
        };
        hash.update(job.key(&Case::default(), &all, 0));
    }
    text::hex(&hash.finalize()[..8])
}
