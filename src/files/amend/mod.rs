//! Changes one case in the user's own file, and leaves every other byte as it was.

mod change;
mod encoded;
mod json;
mod revision;
mod table;
#[cfg(test)]
mod tests;

pub use change::Amendment;
pub use revision::Revision;

use super::cases::{self, CaseOptions};
use super::read_bytes;
use super::task_file::TaskFile;
use crate::error::{Result, bail};
use crate::limits;
use crate::task::Case;
use crate::wording::{Phrase, phrase};
use change::{HeldCase, TextPatch};
use encoded::EncodedFile;
use json::JsonCases;
use std::path::Path;
use table::TableCases;

fn save_a_copy() -> Phrase {
    phrase!("use \"Save a copy of the task\", and change the case there")
}

/// `seen` is the case as it was loaded. If the file no longer has it so, nothing is written.
pub fn amend(file: &TaskFile, seen: &Case, amendment: &Amendment) -> Result<Revision> {
    let path = amendable_path(file)?;
    let options = CaseOptions {
        encoding: encoding_rs::UTF_8,
        sheet: None,
        vars_in_use: &|| file.vars_in_use(),
        folder: None,
    };
    let in_file = |problem: Phrase| crate::files::in_file(path, problem);

    let old = EncodedFile::new(read_bytes(path, limits::TEXT_BYTES)?);
    let layout = CaseLayout::read(old.text(), path, &options)?;
    let target = find(layout.cases(), seen).map_err(in_file)?;
    if let Amendment::Rename(id) = amendment {
        require_free(id.trim(), layout.cases(), target).map_err(in_file)?;
    }
    let patches = layout.patches(target, amendment).map_err(in_file)?;
    if !old.can_take(&patches) {
        return Err(in_file(phrase!(
            "nothing was written, as the file is not all UTF-8; save it as UTF-8"
        )));
    }

    let new = old.patched(patches);
    let read_back = CaseLayout::read(new.text(), path, &options)?;
    require_as_meant(layout.cases(), read_back.cases(), target, amendment).map_err(in_file)?;
    Revision::write(path, old.bytes(), new.bytes())
}

fn amendable_path(file: &TaskFile) -> Result<&Path> {
    if file.is_built_in {
        bail!(
            "{name} has no files of its own; {advice}",
            name = file.name,
            advice = save_a_copy()
        );
    }
    let Some(path) = &file.cases_path else {
        bail!("this task has no file of cases; save the input as a case first");
    };
    let shown = path.display();
    if path.is_dir() {
        bail!(
            "{path} is a folder of files, which reask does not change; {advice}",
            path = shown,
            advice = save_a_copy()
        );
    }
    if cases::is_workbook(path) {
        bail!(
            "{path} is a workbook, which reask does not change; {advice}",
            path = shown,
            advice = save_a_copy()
        );
    }
    Ok(path)
}

/// A file's cases, and where each stands in its text.
enum CaseLayout<'t> {
    Json(JsonCases<'t>),
    Table(TableCases<'t>),
}

impl<'t> CaseLayout<'t> {
    fn read(text: &'t str, path: &Path, options: &CaseOptions<'_>) -> Result<Self> {
        if cases::is_json(path, text.as_bytes()) {
            Ok(Self::Json(JsonCases::read(text)))
        } else {
            Ok(Self::Table(TableCases::read(text, path, options)?))
        }
    }

    fn cases(&self) -> &[HeldCase] {
        match self {
            Self::Json(json) => &json.cases,
            Self::Table(table) => &table.cases,
        }
    }

    fn patches(&self, target: usize, amendment: &Amendment) -> Result<Vec<TextPatch>, Phrase> {
        match self {
            Self::Json(json) => json.patches(target, amendment),
            Self::Table(table) => table.patches(target, amendment),
        }
    }
}

/// A case with no id has its number for one, so it is not taken for its twin. Twins that share an
/// id are alike in every way, and the first will do.
fn find(cases: &[HeldCase], seen: &Case) -> Result<usize, Phrase> {
    let seen = seen.as_written();
    let found = cases
        .iter()
        .position(|held| held.case.as_ref() == Ok(&seen));
    found.ok_or_else(|| {
        phrase!(
            "the case `{id}` was changed or removed since it was loaded, so nothing was written; \
             look at it as it is now, and try again",
            id = seen.id
        )
    })
}

fn require_free(id: &str, cases: &[HeldCase], target: usize) -> Result<(), Phrase> {
    if id.is_empty() {
        return Err(phrase!("an id cannot be blank; type one"));
    }
    if id.contains(char::is_control) {
        return Err(phrase!(
            "an id cannot hold a tab, a line break or the like; type another"
        ));
    }
    for (index, held) in cases.iter().enumerate() {
        if index != target && held.case.as_ref().is_ok_and(|case| case.id == id) {
            return Err(phrase!(
                "the case on line {line} has the id `{id}` already; choose another",
                line = held.line,
                id
            ));
        }
    }
    Ok(())
}

/// The last word on an edit: the file's own reader must find that change, and no other.
fn require_as_meant(
    before: &[HeldCase],
    after: &[HeldCase],
    target: usize,
    amendment: &Amendment,
) -> Result<(), Phrase> {
    let mut after = after.iter().map(|held| &held.case);
    for (index, old) in before.iter().enumerate() {
        if index == target && matches!(amendment, Amendment::Delete) {
            continue;
        }
        let is_as_meant = match (&old.case, after.next()) {
            (Ok(old), Some(Ok(new))) if index == target => amendment.turns(old, new),
            (Ok(old), Some(Ok(new))) => amendment.spares(old, new),
            (Err(_), Some(Err(_))) => true,
            (_, Some(Err(problem))) => {
                let line = old.line;
                return Err(phrase!(
                    "nothing was written, as line {line} would not read back: {problem}",
                    line,
                    problem
                ));
            }
            _ => false,
        };
        if !is_as_meant {
            return Err(would_be_misread(old));
        }
    }
    match after.next() {
        Some(_) => Err(would_be_misread(&before[target])),
        None => Ok(()),
    }
}

fn would_be_misread(held: &HeldCase) -> Phrase {
    let line = held.line;
    match &held.case {
        Ok(_) => phrase!(
            "nothing was written, as line {line} would not read back as meant; make this change \
             in the file yourself",
            line
        ),
        Err(problem) => {
            phrase!(
                "nothing was written, as line {line} must be mended first: {problem}",
                line,
                problem
            )
        }
    }
}
