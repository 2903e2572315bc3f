//! Reads the labelled cases that a task's examples are picked from.

use super::task_file::TaskFile;
use crate::error::{Error, Part, Result, bail};
use crate::task::{ExamplePool, TaskSpec};
use crate::wording::phrase;
use encoding_rs::Encoding;
use std::path::PathBuf;
use std::sync::Arc;

/// What came of reading them. A task with a mistake there still opens.
#[derive(Debug, Clone, PartialEq)]
pub struct ExamplesRead {
    /// As `[examples]` names it.
    pub file: Option<String>,
    pub pool: Result<Arc<ExamplePool>>,
}

impl TaskFile {
    pub fn read_examples(&mut self, file: Option<String>, encoding: &'static Encoding) {
        let pool = self.read_pool(file.as_deref(), encoding);
        self.examples = Some(ExamplesRead { file, pool });
    }

    /// For a flag that asks for examples, or for another encoding than the task was opened with.
    pub fn read_examples_as(&mut self, encoding: &'static Encoding) {
        let file = self.examples.take().and_then(|read| read.file);
        self.read_examples(file, encoding);
    }

    fn read_pool(
        &self,
        file: Option<&str>,
        encoding: &'static Encoding,
    ) -> Result<Arc<ExamplePool>> {
        let mut holder = self.clone();
        if let Some(file) = file {
            holder.cases_path = Some(self.folder().join(file));
            holder.sheet = None;
        }
        let Some(path) = &holder.cases_path else {
            bail!(
                "the task has no cases to take examples from; set `cases`, or `file` under \
                 [examples]"
            );
        };
        let mut cases = Vec::new();
        for case in holder.cases(encoding)? {
            cases.push(case.map_err(|error| {
                Error::new(phrase!("cannot read the examples: {error}", error))
            })?);
        }
        let pool = ExamplePool::new(cases);
        if pool.cases().is_empty() {
            bail!(
                "no case in {path} has an `expect`, so none can be an example; label some, with `count = 0` under [examples] until then",
                path = path.display()
            );
        }
        Ok(pool)
    }

    /// Of a file of their own.
    pub fn examples_path(&self) -> Option<PathBuf> {
        Some(self.folder().join(self.examples.as_ref()?.file.as_ref()?))
    }

    /// Whether `task` takes examples from a file that is not read yet.
    pub fn lacks_examples_of(&self, task: &TaskSpec) -> bool {
        let Some(wanted) = &task.examples else {
            return false;
        };
        wanted.count > 0
            && self
                .examples
                .as_ref()
                .is_none_or(|read| read.file != wanted.file)
    }

    pub fn supply_examples(&self, task: &mut TaskSpec) -> Result<()> {
        if self.lacks_examples_of(task) {
            return Err(
                Error::new(phrase!("the examples are still being read")).within(Part::Settings)
            );
        }
        if let Some(wanted) = &mut task.examples
            && wanted.count > 0
            && let Some(read) = &self.examples
        {
            wanted.pool = read
                .pool
                .clone()
                .map_err(|error| error.at(None).within(Part::Settings))?;
        }
        Ok(())
    }
}
