//! What the readers of every format share.

use crate::error::{Error, Result};
use crate::files::attachment;
use crate::limits;
use crate::task::Case;
use crate::wording::{Phrase, phrase};
use encoding_rs::Encoding;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::BufRead;
use std::path::{Path, PathBuf};

/// A case that cannot be read is an error of its own, and reading goes on after it.
pub type CaseStream = Box<dyn Iterator<Item = Result<Case>> + Send>;

/// A file's text, already decoded to UTF-8.
pub type DecodedText = Box<dyn BufRead + Send>;

/// The vars that the task's templates and rules read. It compiles them, so only a table asks.
pub type VarsInUse<'t> = &'t dyn Fn() -> Result<BTreeSet<String>>;

/// What a file of cases does not say about itself.
pub struct CaseOptions<'o> {
    pub encoding: &'static Encoding,
    pub sheet: Option<&'o str>,
    pub vars_in_use: VarsInUse<'o>,
    /// Where its attachments are, if not in its own folder. A pipe has none.
    pub folder: Option<&'o Path>,
}

impl CaseOptions<'_> {
    pub fn folder_of(&self, cases: &Path) -> PathBuf {
        self.folder
            .or(cases.parent())
            .unwrap_or(Path::new(""))
            .into()
    }
}

/// `case` with the files that its `attach` names.
pub fn with_attachments(mut case: Case, folder: &Path) -> Result<Case, Phrase> {
    for name in &case.attach {
        let file = attachment::read_within(folder, name).map_err(|error| error.message)?;
        case.attachments.push(file);
    }
    Ok(case)
}

/// The paths in an `attach` that is one or a list of them.
pub fn attached_paths(given: Value) -> Result<Vec<String>, Phrase> {
    let list = match given {
        Value::Null => return Ok(Vec::new()),
        Value::String(path) if path.trim().is_empty() => return Ok(Vec::new()),
        Value::String(path) => return Ok(vec![path]),
        list => list,
    };
    let problem = r#"`attach` must be a path or a list of paths, as in ["scans/1.pdf"]"#;
    serde_json::from_value(list).map_err(|_| problem.into())
}

/// A case goes by its number in the file until it gives an id.
pub fn numbered_case(number: usize) -> Case {
    Case {
        id: number.to_string(),
        ..Case::default()
    }
}

pub fn at_line(path: &Path, line: u64, problem: impl Display) -> Error {
    Error::new(phrase!(
        "{path}, line {line}: {error}",
        path = path.display(),
        line,
        error = problem
    ))
}

/// The decoder leaves a replacement character wherever bytes did not fit the encoding, and UTF-16
/// that is read as UTF-8 is full of NULs.
pub fn require_decoded(text: &str) -> Result<(), Phrase> {
    if text.contains([char::REPLACEMENT_CHARACTER, '\0']) {
        return Err(phrase!(
            "the text is not in the expected encoding; save it as UTF-8, or pass --encoding (such \
             as shift_jis) to `reask eval`"
        ));
    }
    Ok(())
}

pub fn require_within_limit(bytes: usize) -> Result<(), Phrase> {
    if bytes > limits::TEXT_BYTES {
        let megabytes = limits::TEXT_BYTES >> 20;
        return Err(phrase!(
            "the case is larger than the limit of {megabytes} MB; split it",
            megabytes
        ));
    }
    Ok(())
}
