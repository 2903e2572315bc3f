//! The cases that an eval's arguments name.

use crate::cli::args::EvalArgs;
use crate::cli::setup;
use crate::error::{Result, bail};
use crate::files::cases::{self, CaseOptions, CaseStream};
use crate::files::{self, task_file::TaskFile};
use crate::task::{Attachment, Case, Vars};
use crate::wording::Phrase;
use encoding_rs::Encoding;
use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::Path;
use tempfile::{NamedTempFile, TempPath};

/// Cases that can be read any number of times.
pub struct EvalInput<'a> {
    home: CaseHome<'a>,
    tasks: &'a [TaskFile],
    encoding: &'static Encoding,
    sheet: Option<&'a str>,
    vars: Vars,
    attachments: Vec<Attachment>,
}

enum CaseHome<'a> {
    Task(&'a TaskFile),
    Given(&'a Path),
    /// A pipe can be read only once.
    CopyOfPipe(TempPath),
    /// A workbook is slow to unpack, and is read whole in any case.
    Unpacked(Vec<Result<Case>>),
}

impl<'a> EvalInput<'a> {
    /// Without `--cases`, the cases are those of the first task.
    pub fn new(args: &'a EvalArgs, tasks: &'a [TaskFile]) -> Result<Self> {
        // clap requires at least one task.
        let task = &tasks[0];
        let encoding = encoding_named(&args.encoding)?;
        let home = match &args.cases {
            None => CaseHome::Task(task),
            Some(path) if path.is_file() || path.is_dir() => CaseHome::Given(path),
            Some(path) => {
                let copy = copy_to_file(files::open(path)?);
                CaseHome::CopyOfPipe(copy.map_err(|error| files::cannot_read(path, &error))?)
            }
        };
        let mut sheet = args.sheet.as_deref();
        if args.cases.is_none() {
            sheet = sheet.or(task.sheet.as_deref());
        }
        let mut input = Self {
            home,
            tasks,
            encoding,
            sheet,
            vars: setup::vars(&args.common.vars)?,
            attachments: setup::attachments(&args.common)?,
        };
        if input.path().is_some_and(cases::is_workbook) {
            input.home = CaseHome::Unpacked(input.as_written()?.collect());
        }
        Ok(input)
    }

    fn path(&self) -> Option<&Path> {
        match &self.home {
            CaseHome::Task(task) => task.cases_path.as_deref(),
            CaseHome::Given(path) => Some(path),
            CaseHome::CopyOfPipe(path) => Some(path),
            CaseHome::Unpacked(_) => None,
        }
    }

    /// From the first, each with the `--var` flags laid over its own vars, and with the files of
    /// `--attach`.
    pub fn cases(&self) -> Result<CaseStream> {
        let cases = self.as_written()?;
        let vars = self.vars.clone();
        let attachments = self.attachments.clone();
        Ok(Box::new(cases.map(move |case| {
            let mut case = case?;
            case.vars.extend(vars.clone());
            case.add_attachments(&attachments);
            Ok(case)
        })))
    }

    fn as_written(&self) -> Result<CaseStream> {
        let options = CaseOptions {
            encoding: self.encoding,
            sheet: self.sheet,
            vars_in_use: &|| self.vars_in_use(),
            folder: None,
        };
        match &self.home {
            CaseHome::Task(task) => task.cases_with(&options),
            CaseHome::Given(path) => cases::open(path, &options),
            CaseHome::CopyOfPipe(path) => {
                let folder = Some(Path::new(""));
                cases::open(path, &CaseOptions { folder, ..options })
            }
            CaseHome::Unpacked(cases) => Ok(Box::new(cases.clone().into_iter())),
        }
    }

    fn vars_in_use(&self) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for task in self.tasks {
            names.extend(task.vars_in_use()?);
        }
        Ok(names)
    }

    pub fn unscored_columns(&self) -> Result<Option<Phrase>> {
        let cases = self.as_written()?.flatten();
        Ok(cases::unscored_columns(cases, &|| self.vars_in_use()))
    }

    pub fn has_text(&self) -> Result<bool> {
        Ok(self.cases()?.flatten().any(|case| !case.input.is_empty()))
    }

    pub fn has_expect(&self) -> Result<bool> {
        Ok(self.cases()?.flatten().any(|case| case.expect.is_some()))
    }
}

/// With its examples, if it or a flag asks for any.
pub fn open_task(task: &str, args: &EvalArgs) -> Result<TaskFile> {
    let mut file = TaskFile::open(task)?;
    let needs_reading = match &file.examples {
        Some(read) => read.pool.is_err(),
        None => !args.examples.is_empty() || !args.pick.is_empty(),
    };
    if needs_reading {
        // `--encoding` is that of the cases that are run.
        let mut encoding = encoding_rs::UTF_8;
        if args.cases.is_none() {
            encoding = encoding_named(&args.encoding)?;
        }
        file.read_examples_as(encoding);
    }
    Ok(file)
}

fn encoding_named(name: &str) -> Result<&'static Encoding> {
    // Windows' name for it, which the web's list of labels lacks.
    let label = name.to_lowercase().replace("cp932", "shift_jis");
    match Encoding::for_label(label.as_bytes()) {
        Some(encoding) => Ok(encoding),
        None => bail!(
            "`{name}` is not an encoding; try utf-8, shift_jis, euc-jp or windows-1252",
            name
        ),
    }
}

fn copy_to_file(mut source: impl Read) -> io::Result<TempPath> {
    let mut file = NamedTempFile::new()?;
    io::copy(&mut source, &mut file)?;
    Ok(file.into_temp_path())
}
