//! What a save writes, and where: the task, its schema, its cases and its input.

use super::attachment_copies::AttachmentCopies;
use super::task_file::{TASK_FILE, TaskFile, TaskTable};
use super::{cases, init, read_text, task_text, write_atomically};
use crate::error::{Error, Result, bail};
use crate::task::Case;
use crate::task::case::unused_id;
use std::path::{Path, PathBuf};

const CASES_FILE: &str = "cases.jsonl";
pub const EXAMPLES_FILE: &str = "examples.jsonl";
const SCHEMA_FILE: &str = "schema.json";
pub const FILES_OF_A_COPY: [&str; 4] = [TASK_FILE, SCHEMA_FILE, CASES_FILE, EXAMPLES_FILE];

/// A task as the user has edited it, beside what was read from disk.
pub struct EditedTask {
    pub on_disk: TaskFile,
    pub edited: TaskFile,
    pub cases: Vec<Case>,
    /// The case that the input came from.
    pub case: Case,
    pub input: String,
    pub input_file: Option<PathBuf>,
    pub is_input_edited: bool,
}

#[derive(Clone)]
pub enum Destination {
    InPlace,
    NewFolder(PathBuf),
}

/// Cases to write along with the task.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "there is one for each save")]
pub enum Addition {
    Nothing,
    /// The task's own input, as this case.
    Input(Case),
    Others(Vec<Case>),
}

/// What becomes of an edited input that has no file of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InputFate {
    NewCase,
    OverItsCase,
    NotSaved,
}

pub struct SavePlan {
    pub task: EditedTask,
    pub destination: Destination,
    pub addition: Addition,
    pub input_fate: InputFate,
}

pub struct Saved {
    /// Every file that was written.
    pub written: Vec<PathBuf>,
    /// Of the task file.
    pub path: PathBuf,
    /// The case that the input now is.
    pub case: Case,
    /// Whether that case was written only so that the input would not be lost.
    pub is_input_rescued: bool,
    /// The text of the input's own file, if it has one.
    pub input: Option<String>,
}

impl SavePlan {
    pub fn write(self) -> Result<Saved> {
        let rescued = self.rescued_input();
        let is_input_rescued = rescued.is_some();
        let mut task = self.task;
        let (mut added, written_input) = match self.addition {
            Addition::Nothing => (Vec::new(), rescued),
            Addition::Input(case) => (Vec::new(), Some(case)),
            Addition::Others(cases) => (cases, rescued),
        };
        let is_input_written = written_input.is_some();
        added.extend(written_input);

        let (path, mut written) = match &self.destination {
            Destination::InPlace => (task.edited.path.clone(), task.write_in_place(&mut added)?),
            Destination::NewFolder(folder) => {
                (folder.join(TASK_FILE), task.write_copy(folder, &mut added)?)
            }
        };
        let written_input = added.pop().filter(|_| is_input_written);
        let mut input = None;
        if let Some(input_file) = &task.input_file {
            if task.is_input_edited {
                write_atomically(input_file, &task.input)?;
                written.push(input_file.clone());
            }
            input = Some(task.input.clone());
        }
        if self.input_fate == InputFate::NotSaved {
            task.input = task.case.input.clone();
            if let Some(origin) = task.origin() {
                task.case.attachments = origin.attachments.clone();
            }
        }
        let case = written_input.unwrap_or(Case {
            input: task.input,
            ..task.case
        });
        Ok(Saved {
            written,
            path,
            case,
            is_input_rescued,
            input,
        })
    }

    /// An input that no file would hold after this save is kept as a case.
    fn rescued_input(&self) -> Option<Case> {
        let task = &self.task;
        if matches!(self.addition, Addition::Input(_)) || task.input_file.is_some() {
            return None;
        }
        let origin = task.origin();
        let is_copy = matches!(self.destination, Destination::NewFolder(_));
        let is_empty = task.input.is_empty() && task.case.attachments.is_empty();
        let is_left_behind = is_copy && origin.is_none() && !is_empty;
        if !task.is_input_edited && !is_left_behind {
            return None;
        }
        let id = match (self.input_fate, task.replaceable_case()) {
            (InputFate::NotSaved, _) => return None,
            (InputFate::OverItsCase, Some(case)) => case.id.clone(),
            _ => unused_id(&task.cases),
        };
        let mut case = Case {
            id,
            input: task.input.clone(),
            expect: None,
            ..task.case.clone()
        };
        // A logged reply stays with its own case, and is no answer to a new input.
        if case.id != task.case.id && task.is_input_edited {
            case.reply = None;
            case.reply_was = None;
        }
        Some(case)
    }
}

impl EditedTask {
    /// The stored case that the input came from.
    fn origin(&self) -> Option<&Case> {
        self.cases
            .iter()
            .find(|known| known.id == self.case.id && known.input == self.case.input)
    }

    /// A case with an `expect` is never overwritten.
    pub fn replaceable_case(&self) -> Option<&Case> {
        self.origin().filter(|origin| origin.expect.is_none())
    }

    /// Why no case can be saved in place, if the name of the file tells. It reads no file.
    pub fn refusal_of_cases(&self) -> Option<Error> {
        let named = TaskTable::parse(&self.edited.source).ok()?.cases?;
        cases::require_savable_name(&self.on_disk.folder().join(named)).err()
    }

    /// Nothing where only the user can say.
    pub fn plain_input_fate(&self) -> Option<InputFate> {
        if !self.is_input_edited || self.input_file.is_some() {
            return Some(InputFate::NewCase);
        }
        let has_other_edits =
            self.edited.source != self.on_disk.source || self.edited.schema != self.on_disk.schema;
        match self.replaceable_case() {
            // Text was only added, so none is lost.
            Some(case) if self.input.contains(&case.input) => Some(InputFate::OverItsCase),
            Some(_) => None,
            // The input may have served only to try those edits.
            None if has_other_edits => None,
            None => Some(InputFate::NewCase),
        }
    }

    /// Returns the files that it wrote.
    fn write_in_place(&mut self, added: &mut [Case]) -> Result<Vec<PathBuf>> {
        let named = TaskTable::parse(&self.edited.source)?.cases;
        if let Some(named) = &named
            && !added.is_empty()
        {
            // Before any file is written, so that a refusal leaves no half of a save.
            cases::require_savable(&self.on_disk.folder().join(named))?;
        }
        if named.is_none() && !added.is_empty() {
            self.set_key("cases", CASES_FILE)?;
        }
        let on_disk = &self.on_disk;
        let cases_path = on_disk.folder().join(named.unwrap_or(CASES_FILE.into()));
        let copies = AttachmentCopies::plan(cases_path.parent().unwrap_or(Path::new("")), added)?;
        let mut written = Vec::new();
        for (path, old, new) in [
            (&on_disk.schema_path, &on_disk.schema, &self.edited.schema),
            (&on_disk.path, &on_disk.source, &self.edited.source),
        ] {
            if old != new {
                replace(path, old, new)?;
                written.push(path.clone());
            }
        }
        if !added.is_empty() {
            written.extend(copies.write()?);
            cases::save(&cases_path, added, &self.cases)?;
            written.push(cases_path);
        }
        Ok(written)
    }

    /// Returns the files that it wrote.
    fn write_copy(&mut self, folder: &Path, added: &mut [Case]) -> Result<Vec<PathBuf>> {
        self.set_key("schema", SCHEMA_FILE)?;
        self.set_key("cases", CASES_FILE)?;
        for case in added.iter().cloned() {
            match self.cases.iter_mut().find(|known| known.id == case.id) {
                Some(known) => *known = case,
                None => self.cases.push(case),
            }
        }
        let mut copies = AttachmentCopies::plan(folder, &mut self.cases)?;
        for case in added {
            if let Some(planned) = self.cases.iter().find(|known| known.id == case.id) {
                case.attach = planned.attach.clone();
            }
        }
        let mut others = self.edited.schema_files.clone();
        if let Some(mut examples) = self.examples_apart() {
            copies.add(&mut examples)?;
            others.insert(EXAMPLES_FILE.into(), cases::to_lines(&examples));
            let mut document = task_text::document(&self.edited.source)?;
            document["examples"]["file"] = toml_edit::value(EXAMPLES_FILE);
            self.edited.source = document.to_string();
        }
        let task = &self.edited;
        let lines = cases::to_lines(&self.cases);
        init::write_new(folder, [&task.source, &task.schema, &lines], &others)?;
        let names = [TASK_FILE, SCHEMA_FILE, CASES_FILE]
            .into_iter()
            .chain(others.keys().map(String::as_str));
        let paths = names.map(|name| folder.join(name));
        Ok(paths.chain(copies.write()?).collect())
    }

    /// The task's examples, unless they are among its cases.
    fn examples_apart(&self) -> Option<Vec<Case>> {
        TaskTable::parse(&self.edited.source).ok()?.examples?;
        let read = self.edited.examples.as_ref()?;
        if read.file.is_none() && self.on_disk.cases_path.is_some() {
            return None;
        }
        Some(read.pool.as_ref().ok()?.cases().to_vec())
    }

    fn set_key(&mut self, key: &str, name: &str) -> Result<()> {
        let mut document = task_text::document(&self.edited.source)?;
        // Writing the same value again would drop the comment beside it.
        if document.get(key).and_then(toml_edit::Item::as_str) != Some(name) {
            document[key] = toml_edit::value(name);
        }
        self.edited.source = document.to_string();
        Ok(())
    }
}

/// Writes a changed task and its cases to a new folder.
pub fn copy_to(
    folder: &Path,
    on_disk: &TaskFile,
    edited: TaskFile,
    cases: Vec<Case>,
) -> Result<()> {
    let mut task = EditedTask {
        on_disk: on_disk.clone(),
        edited,
        cases,
        case: Case::default(),
        input: String::new(),
        input_file: None,
        is_input_edited: false,
    };
    task.write_copy(folder, &mut []).map(drop)
}

/// Writes `new` over a file that held `old` when it was read, unless someone else has changed it.
fn replace(path: &Path, old: &str, new: &str) -> Result<()> {
    if path.exists() && read_text(path)? != old {
        bail!(
            "Not saved: {path} has changes from outside that are not loaded. Mend that file, or \
             use \"Save a copy of the task\".",
            path = path.display()
        );
    }
    write_atomically(path, new)
}

#[cfg(test)]
mod tests;
