//! The cases that an eval's arguments name.

use crate::cli::args::EvalArgs;
use crate::cli::setup;
use crate::error::{Result, bail};
use crate::files::cases::{self, CaseStream};
use crate::files::{self, task_file::TaskFile};
use crate::task::Vars;
use encoding_rs::Encoding;
use std::io::{self, Read};
use std::path::Path;
use tempfile::{NamedTempFile, TempPath};

/// Cases that can be read any number of times.
pub struct EvalInput<'a> {
    home: CaseHome<'a>,
    encoding: &'static Encoding,
    vars: Vars,
}

enum CaseHome<'a> {
    Task(&'a TaskFile),
    Given(&'a Path),
    /// A pipe can be read only once.
    CopyOfPipe(TempPath),
}

impl<'a> EvalInput<'a> {
    /// Without `--cases`, the cases are those of `task`.
    pub fn new(args: &'a EvalArgs, task: &'a TaskFile) -> Result<Self> {
        let encoding = encoding_named(&args.encoding)?;
        let home = match &args.cases {
            None => CaseHome::Task(task),
            Some(path) if path.is_file() || path.is_dir() => CaseHome::Given(path),
            Some(path) => {
                let copy = copy_to_file(files::open(path)?);
                CaseHome::CopyOfPipe(copy.map_err(|error| files::cannot_read(path, &error))?)
            }
        };
        Ok(Self {
            home,
            encoding,
            vars: setup::vars(&args.common.vars)?,
        })
    }

    /// From the first, each with the `--var` flags laid over its own vars.
    pub fn cases(&self) -> Result<CaseStream> {
        let cases = match &self.home {
            CaseHome::Task(task) => task.cases(self.encoding)?,
            CaseHome::Given(path) => cases::open(path, self.encoding)?,
            CaseHome::CopyOfPipe(path) => cases::open(path, self.encoding)?,
        };
        let vars = self.vars.clone();
        Ok(Box::new(cases.map(move |case| {
            let mut case = case?;
            case.vars.extend(vars.clone());
            Ok(case)
        })))
    }

    pub fn has_expect(&self) -> Result<bool> {
        Ok(self.cases()?.flatten().any(|case| case.expect.is_some()))
    }
}

fn encoding_named(name: &str) -> Result<&'static Encoding> {
    // Windows' name for it, which the web's list of labels lacks.
    let label = name.to_lowercase().replace("cp932", "shift_jis");
    match Encoding::for_label(label.as_bytes()) {
        Some(encoding) => Ok(encoding),
        None => bail!("`{name}` is not an encoding; try utf-8, shift_jis, euc-jp or windows-1252"),
    }
}

fn copy_to_file(mut source: impl Read) -> io::Result<TempPath> {
    let mut file = NamedTempFile::new()?;
    io::copy(&mut source, &mut file)?;
    Ok(file.into_temp_path())
}
