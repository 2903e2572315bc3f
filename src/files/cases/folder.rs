//! Cases from a folder of text files, images and PDFs, one case each.

use super::reading::CaseStream;
use crate::error::Result;
use crate::files::{attachment, cannot_read, read_encoded, stem};
use crate::limits;
use crate::task::Case;
use encoding_rs::Encoding;
use std::path::Path;

pub fn read(folder: &Path, encoding: &'static Encoding) -> Result<CaseStream> {
    let entries = std::fs::read_dir(folder).map_err(|error| cannot_read(folder, &error))?;
    let mut paths = Vec::new();
    for entry in entries.flatten() {
        let path = entry.path();
        if !is_litter(&entry.file_name().to_string_lossy()) && path.is_file() {
            paths.push(path);
        }
    }
    paths.sort();
    let cases = paths
        .into_iter()
        .map(move |path| read_case(&path, encoding));
    Ok(Box::new(cases))
}

/// Whether an editor or a file manager, and not the user, put a file of this name there.
fn is_litter(name: &str) -> bool {
    name.starts_with(['.', '~'])
        || matches!(name.to_lowercase().as_str(), "thumbs.db" | "desktop.ini")
}

fn read_case(path: &Path, encoding: &'static Encoding) -> Result<Case> {
    let text = read_encoded(path, encoding, limits::TEXT_BYTES);
    // Text comes first, since some begins as an image does: "BMW" has the mark of a bitmap.
    let is_text = text.as_ref().is_ok_and(|text| !text.starts_with("%PDF-"));
    if !is_text && let Some(case) = case_that_attaches(path) {
        return Ok(case);
    }
    Ok(Case {
        id: stem(path),
        input: text?.replace("\r\n", "\n"),
        ..Case::default()
    })
}

fn case_that_attaches(path: &Path) -> Option<Case> {
    let name = path.file_name()?.to_str()?;
    Some(Case {
        id: stem(path),
        attachments: vec![attachment::read_within(path.parent()?, name).ok()?],
        ..Case::default()
    })
}
